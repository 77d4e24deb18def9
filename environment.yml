# All that `pip install .` needs, without root. See docs/python.md.
name: carom
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - bzip2
  - cli11
  - cpp-httplib
  - eigen
  - fmt
  - hdf5
  - icu
  - libhwy
  - nlohmann_json
  - pugixml
  - tbb-devel
  - tomlplusplus
  - zlib # cpp-httplib's CMake file looks for its headers.
  - python>=3.11
  - pip
  - h5py
  - matplotlib-base
  - numpy
  - pandas
  - xarray
