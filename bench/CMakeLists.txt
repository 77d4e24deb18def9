find_package(benchmark REQUIRED)

add_executable(carom_bench analyses.cpp main.cpp members.cpp memory.cpp projection.cpp rates.cpp swaps.cpp
                           workloads.cpp)
target_compile_definitions(carom_bench PRIVATE REFERENCE="${PROJECT_SOURCE_DIR}/tests/reference/pendulum_sweep.txt")
target_include_directories(carom_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(carom_bench PRIVATE benchmark::benchmark)
carom_link_modules(carom_bench run)
carom_unify(carom_bench)

# Only the comparison with Odeint needs Boost, which tools/bench installs. Odeint gets every instruction of this machine.
find_package(Boost CONFIG QUIET)
if(Boost_FOUND)
  add_library(carom_bench_odeint OBJECT valve_odeint.cpp)
  target_compile_options(carom_bench_odeint PRIVATE -march=native)
  target_compile_features(carom_bench_odeint PRIVATE cxx_std_20)
  target_link_libraries(carom_bench_odeint PRIVATE Boost::headers)
  target_sources(carom_bench PRIVATE valve.cpp)
  target_link_libraries(carom_bench PRIVATE carom_bench_odeint)
endif()
