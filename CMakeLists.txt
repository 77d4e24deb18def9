cmake_minimum_required(VERSION 3.25)
project(carom VERSION 0.1.0 DESCRIPTION "Parallel event-driven particle simulator" LANGUAGES C CXX)

option(CAROM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CAROM_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(CAROM_BUILD_PYTHON "Build the Python package, for Python_EXECUTABLE" OFF)
option(CAROM_USE_MPI "Let the command share ensembles over MPI ranks, if MPI is found" ON)
option(CAROM_UNITY_BUILD "Compile each module as one unit, which is several times faster" ON)
option(CAROM_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
set(CAROM_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/dependencies.cmake)

# What every target of ours is compiled with.
add_library(carom_options INTERFACE)
target_include_directories(carom_options INTERFACE include src)
# A fused multiply-add rounds once, not twice, so contraction would tie the results to the processor.
target_compile_options(carom_options INTERFACE -ffp-contract=off -fno-fast-math -fno-math-errno)
target_compile_options(carom_options INTERFACE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                                               $<$<BOOL:${CAROM_WARNINGS_AS_ERRORS}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(carom_options INTERFACE -Wno-restrict) # False alarms in std::string: GCC bug 105329.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  target_compile_options(carom_options INTERFACE -Wno-deprecated-declarations) # Inside GCC 12's std::stable_sort.
  # A request to unroll a loop is only a hint, which Clang declines where a sanitizer's checks have grown the loop.
  target_compile_options(carom_options INTERFACE -Wno-pass-failed)
endif()
if(CAROM_SANITIZE)
  target_compile_options(carom_options INTERFACE -fsanitize=${CAROM_SANITIZE} -fno-sanitize-recover=all)
  if(CAROM_SANITIZE MATCHES undefined AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    # These checks guard nearly every access. As traps, without a message of their own, they compile a third faster.
    target_compile_options(carom_options INTERFACE -fsanitize-trap=null,alignment,object-size,pointer-overflow)
  endif()
  target_compile_definitions(carom_options INTERFACE _GLIBCXX_ASSERTIONS)
  target_link_options(carom_options INTERFACE -fsanitize=${CAROM_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/unify.cmake)
include(cmake/modules.cmake)
add_subdirectory(src)
if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()

if(CAROM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CAROM_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
