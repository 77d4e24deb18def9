find_package(benchmark REQUIRED)

add_executable(carom_bench analyses.cpp main.cpp members.cpp memory.cpp projection.cpp rates.cpp swaps.cpp
                           workloads.cpp)
target_compile_definitions(carom_bench PRIVATE REFERENCE="${PROJECT_SOURCE_DIR}/tests/reference/pendulum_sweep.txt")
target_include_directories(carom_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(carom_bench PRIVATE benchmark::benchmark)
carom_link_modules(carom_bench run)
carom_unify(carom_bench)
