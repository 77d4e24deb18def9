find_package(benchmark REQUIRED)

add_executable(carom_bench members.cpp projection.cpp rates.cpp workloads.cpp)
target_compile_definitions(carom_bench PRIVATE REFERENCE="${PROJECT_SOURCE_DIR}/tests/reference/pendulum_sweep.txt")
target_link_libraries(carom_bench PRIVATE carom_engine carom_hybrid carom_workflow benchmark::benchmark_main)
