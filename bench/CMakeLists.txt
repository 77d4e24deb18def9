find_package(benchmark REQUIRED)

add_executable(carom_bench fluids.cpp)
target_link_libraries(carom_bench PRIVATE carom_engine carom_hybrid carom_workflow benchmark::benchmark_main)
