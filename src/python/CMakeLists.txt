# Debian 12's pybind11 is too old for NumPy 2, so it is the one that this Python has.
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir OUTPUT_VARIABLE pybind11_hint
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 2.12 CONFIG REQUIRED HINTS ${pybind11_hint})

pybind11_add_module(carom_python NO_EXTRAS analyses.cpp module.cpp runs.cpp stepping.cpp unlocked.cpp ../cli/ranks.cpp)
carom_link_modules(carom_python cli)
carom_unify(carom_python)
set(package ${PROJECT_BINARY_DIR}/python/carom)
set_target_properties(carom_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS carom_python DESTINATION carom)
else()
  # With these links, build/python is a place to import the package from.
  file(MAKE_DIRECTORY ${package})
  # A module that has been renamed would leave a dangling link behind.
  file(GLOB old_links ${package}/*.py)
  foreach(link IN LISTS old_links)
    file(REMOVE ${link})
  endforeach()
  file(GLOB entries CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/carom/*.py)
  foreach(entry IN LISTS entries ITEMS ${PROJECT_SOURCE_DIR}/python/carom/plot)
    cmake_path(GET entry FILENAME name)
    file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
