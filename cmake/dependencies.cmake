# Finds the libraries, and names all that are missing or too old at once.
# A compiler from a conda environment needs that environment's libraries, and none of the system's.
set(conda_prefix "$ENV{CONDA_PREFIX}")
cmake_path(IS_PREFIX conda_prefix "${CMAKE_CXX_COMPILER}" compiler_is_condas)
if(conda_prefix AND compiler_is_condas)
  list(PREPEND CMAKE_PREFIX_PATH ${conda_prefix})
endif()

set(missing_debian "")
set(missing_conda "")
set(too_old "")

# The version is compared here, since find_package would also refuse a later major version, such as Eigen 5.
macro(carom_find name least_version debian conda)
  find_package(${name} QUIET ${ARGN})
  string(TOUPPER ${name} upper_name)
  set(found_version "${${name}_VERSION}")
  if(NOT found_version)
    set(found_version "${${upper_name}_VERSION_STRING}") # Where CMake's older modules put it.
  endif()
  if(NOT ${name}_FOUND)
    string(APPEND missing_debian " ${debian}")
    string(APPEND missing_conda " ${conda}")
  elseif(found_version AND found_version VERSION_LESS ${least_version})
    string(APPEND too_old "  ${name} is ${found_version}, and must be ${least_version} or later\n")
  endif()
endmacro()

set(least_GNU 12)
set(least_Clang 16) # The first that lets a lambda capture a structured binding.
if(DEFINED least_${CMAKE_CXX_COMPILER_ID} AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS least_${CMAKE_CXX_COMPILER_ID})
  string(APPEND too_old "  The compiler is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, and must be "
                        "${least_${CMAKE_CXX_COMPILER_ID}} or later\n")
endif()
# The least versions of the libraries are Debian 12's, which are the oldest that the tests run with.
carom_find(BZip2 1.0.8 libbz2-dev bzip2)
carom_find(CLI11 2.1 libcli11-dev cli11)
carom_find(Eigen3 3.4 libeigen3-dev eigen NO_MODULE)
carom_find(fmt 9.1 libfmt-dev fmt)
carom_find(HDF5 1.10.8 libhdf5-dev hdf5 COMPONENTS C HL)
carom_find(hwy 1.0.3 libhwy-dev libhwy)
carom_find(ICU 72 libicu-dev icu COMPONENTS uc)
carom_find(nlohmann_json 3.11 nlohmann-json3-dev nlohmann_json)
carom_find(pugixml 1.13 libpugixml-dev pugixml)
carom_find(TBB 2021.8 libtbb-dev tbb-devel)
carom_find(tomlplusplus 3.3 libtomlplusplus-dev tomlplusplus)
if(CAROM_BUILD_PYTHON)
  carom_find(Python 3.11 python3-dev python 3.11 COMPONENTS Interpreter Development.Module)
endif()
if(missing_debian)
  message(FATAL_ERROR "Carom needs libraries that are missing.\n"
                      "  On Debian or Ubuntu: sudo apt-get install${missing_debian}\n"
                      "  Without root, from conda-forge (see environment.yml):${missing_conda}")
endif()
if(too_old)
  message(FATAL_ERROR "Some of what Carom needs is too old here.\n${too_old}"
                      "  environment.yml gets all of it from conda-forge, without root; see docs/python.md")
endif()

find_package(Threads REQUIRED)
# For `carom live` alone. Debian's package has only a file for pkg-config, whose flags must be used.
find_package(httplib CONFIG QUIET)
find_package(PkgConfig QUIET)
if(httplib_FOUND AND httplib_VERSION VERSION_GREATER_EQUAL 0.11)
  set(carom_http_library httplib::httplib)
elseif(PkgConfig_FOUND)
  pkg_check_modules(cpp_httplib QUIET IMPORTED_TARGET cpp-httplib>=0.11)
  if(cpp_httplib_FOUND)
    set(carom_http_library PkgConfig::cpp_httplib)
  endif()
endif()

if(CAROM_USE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 COMPONENTS CXX)
endif()
