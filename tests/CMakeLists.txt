find_package(Catch2 REQUIRED)

# Each suite belongs to one set, which is its CTest label and the name of a preset of tools/test: quick, slow or heavy.
# `seconds` is a rough duration, by which CTest starts the longest suites first.
function(carom_suite name set seconds)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${set} COST ${seconds})
endfunction()

add_library(carom_test_support OBJECT support/all_pairs.cpp support/heat_store_rule.cpp support/main.cpp
                                      support/random_cases.cpp support/random_flows.cpp support/random_grains.cpp
                                      support/random_sticky.cpp)
target_include_directories(carom_test_support PUBLIC .)
target_link_libraries(carom_test_support PUBLIC carom_module_particles Catch2::Catch2)
# This is Catch2's own runner, which takes far longer to optimise than it ever runs.
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(carom_race_tests particles/race_test.cpp)
target_link_libraries(carom_race_tests PRIVATE carom_test_support Threads::Threads)
carom_link_modules(carom_race_tests particles)
carom_suite(races quick 3 carom_race_tests)
if(CAROM_SANITIZE MATCHES thread)
  return() # The other tests use oneTBB, whose synchronisation ThreadSanitizer cannot see.
endif()

# Every *_test.cpp is part of one program, which is compiled as two units so that both cores are busy.
file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(REMOVE_ITEM tests particles/race_test.cpp)
add_executable(carom_tests ${tests})
target_link_libraries(carom_tests PRIVATE carom_test_support)
carom_link_modules(carom_tests run)
carom_unify(carom_tests)
list(FILTER tests INCLUDE REGEX "^particles/")
set_source_files_properties(${tests} PROPERTIES UNITY_GROUP UnifiedSource_particles)

# Without libFuzzer it is only compiled, so that the linters see it.
add_library(carom_fuzz_entry OBJECT fuzz/hdf5_edits.cpp fuzz/parsers.cpp fuzz/stored_files.cpp)
target_include_directories(carom_fuzz_entry PRIVATE .)
target_compile_definitions(carom_fuzz_entry PRIVATE STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/stored")
target_link_libraries(carom_fuzz_entry PRIVATE carom_module_cli)
carom_unify(carom_fuzz_entry)
if(CAROM_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_executable(carom_fuzz ${PROJECT_SOURCE_DIR}/src/cli/ranks.cpp)
  target_link_libraries(carom_fuzz PRIVATE carom_fuzz_entry -fsanitize=fuzzer)
  carom_link_modules(carom_fuzz cli)
  carom_suite(fuzz quick 70 ${PROJECT_SOURCE_DIR}/tools/fuzz -runs=5000 -max_total_time=10)
endif()

if(NOT CAROM_SANITIZE)
  add_library(carom_disk_faults MODULE support/disk_faults.cpp)
  target_link_libraries(carom_disk_faults PRIVATE ${CMAKE_DL_LIBS})
  add_library(carom_no_locks MODULE support/no_locks.cpp)
endif()

set(CAROM_TEST_PYTHON "" CACHE FILEPATH "A Python with tests/requirements.txt, for the command line's tests")
function(carom_pytest name set seconds)
  if(CAROM_TEST_PYTHON)
    carom_suite(${name} ${set} ${seconds} ${CAROM_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider ${ARGN})
    set(environment CAROM=$<TARGET_FILE:carom_cli> CAROM_PACKAGE=${PROJECT_BINARY_DIR}/python
                    CAROM_SANITIZE=${CAROM_SANITIZE} CAROM_HAS_MPI=${MPI_FOUND})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  endif()
endfunction()

# The suites of every build. The random tests run here with few cases.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
# "others" takes every test case without one of these tags, so that none is left out.
carom_suite(others quick 10 carom_tests "~[physics]~[same-bits]~[properties]")
carom_suite(same-bits quick 30 carom_tests "[same-bits]")
carom_suite(properties quick 5 carom_tests "[properties]")
set_tests_properties(same-bits PROPERTIES ENVIRONMENT CAROM_TEST_EFFORT=0.03)
set_tests_properties(properties PROPERTIES ENVIRONMENT CAROM_TEST_EFFORT=0.01)
# Resuming takes half of the command's tests, so it is a suite of its own, which a second core can run.
carom_pytest(resume quick 130 ${here}/cli/test_resume.py)
carom_pytest(cli quick 140 ${here}/cli --ignore=${here}/cli/test_resume.py --ignore=${here}/cli/test_crashes.py
             --ignore=${here}/cli/defaults --ignore=${here}/cli/grains --ignore=${here}/cli/flow
             --ignore=${here}/cli/sticky --ignore=${here}/cli/typed)
if(CAROM_BUILD_PYTHON)
  carom_pytest(python quick 40 ${here}/python -m "not heavy and not slow")
  carom_pytest(python-slow slow 30 ${here}/python -m slow)
  carom_pytest(other-programs heavy 30 ${here}/python -m heavy --ignore=${here}/python/test_packaging.py)
  carom_pytest(packaging heavy 120 ${here}/python/test_packaging.py)
endif()
if(CAROM_SANITIZE)
  return()
endif()

# The suites of the release build alone. Most run the same code as those above, for longer.
carom_suite(same-bits-full slow 180 carom_tests "[same-bits]")
set_tests_properties(same-bits-full PROPERTIES ENVIRONMENT CAROM_TEST_EFFORT=0.35)
carom_suite(properties-full slow 30 carom_tests "[properties]")
carom_suite(physics slow 120 carom_tests "[physics]")
carom_pytest(defaults slow 90 ${here}/cli/defaults)
carom_pytest(grains slow 40 ${here}/cli/grains)
carom_pytest(flow slow 90 ${here}/cli/flow)
carom_pytest(sticky slow 170 ${here}/cli/sticky)
carom_pytest(crashes slow 140 ${here}/cli/test_crashes.py)
carom_pytest(typed quick 30 ${here}/cli/typed)
carom_pytest(browser quick 60 ${here}/browser -m "not slow")
carom_pytest(browser-slow slow 70 ${here}/browser -m slow)
carom_pytest(manual quick 30 ${here}/manual -m "not heavy")
carom_pytest(fresh-checkout heavy 120 ${here}/manual -m heavy)
carom_pytest(tools quick 10 ${here}/tools)
carom_suite(install quick 5 ${CMAKE_COMMAND} -DBUILD_DIR=${PROJECT_BINARY_DIR} -DSOURCE_DIR=${PROJECT_SOURCE_DIR}
                            -DCOMPILER=${CMAKE_CXX_COMPILER} -P ${here}/install/example.cmake)
