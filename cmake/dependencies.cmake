# Finds the libraries, and names the packages of all that are missing at once.
# A compiler from a conda environment needs that environment's libraries, and none of the system's.
set(conda_prefix "$ENV{CONDA_PREFIX}")
cmake_path(IS_PREFIX conda_prefix "${CMAKE_CXX_COMPILER}" compiler_is_condas)
if(conda_prefix AND compiler_is_condas)
  list(PREPEND CMAKE_PREFIX_PATH ${conda_prefix})
endif()

set(missing_debian "")
set(missing_conda "")

macro(carom_expect is_found debian conda)
  if(NOT ${is_found})
    string(APPEND missing_debian " ${debian}")
    string(APPEND missing_conda " ${conda}")
  endif()
endmacro()

macro(carom_find name debian conda)
  find_package(${name} QUIET ${ARGN})
  carom_expect(${name}_FOUND ${debian} ${conda})
endmacro()

carom_find(CLI11 libcli11-dev cli11)
carom_find(Eigen3 libeigen3-dev eigen NO_MODULE)
carom_find(fmt libfmt-dev fmt)
carom_find(HDF5 libhdf5-dev hdf5 COMPONENTS C HL)
carom_find(hwy libhwy-dev libhwy)
carom_find(nlohmann_json nlohmann-json3-dev nlohmann_json)
carom_find(TBB libtbb-dev tbb-devel)
carom_find(tomlplusplus libtomlplusplus-dev tomlplusplus)
if(CAROM_BUILD_PYTHON)
  carom_find(Python python3-dev python 3.11 COMPONENTS Interpreter Development.Module)
endif()
if(missing_debian)
  message(FATAL_ERROR "Carom needs libraries that are missing.\n"
                      "  On Debian or Ubuntu: sudo apt-get install${missing_debian}\n"
                      "  Without root, from conda-forge (see environment.yml):${missing_conda}")
endif()

find_package(Threads REQUIRED)
# For `carom live` alone. Debian's package has only a file for pkg-config, whose flags must be used.
find_package(httplib CONFIG QUIET)
find_package(PkgConfig QUIET)
if(httplib_FOUND)
  set(carom_http_library httplib::httplib)
elseif(PkgConfig_FOUND)
  pkg_check_modules(cpp_httplib QUIET IMPORTED_TARGET cpp-httplib)
  if(cpp_httplib_FOUND)
    set(carom_http_library PkgConfig::cpp_httplib)
  endif()
endif()

if(CAROM_USE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
