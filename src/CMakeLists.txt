# The modules, from the lowest layer to the highest. Each one's CMakeLists.txt says what it holds and what it may use.
foreach(module core numerics formats/text scenario/schema collide
               particles/state particles/validation particles/measure particles/schedule particles/protocol
               particles/start particles analysis
               hybrid models equations ensemble
               results formats scenario run viewer live cli)
  add_subdirectory(${module})
endforeach()
carom_check_layers()

if(CAROM_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # This guides the fuzzer through the code that reads files. The engines go without, since it slows them.
  foreach(module formats_text scenario_schema equations results formats scenario run)
    target_compile_options(carom_module_${module} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  # The sanitized tests spend next to no time in these, and without optimisation they compile in about half the time.
  foreach(module viewer live cli)
    target_compile_options(carom_module_${module} PRIVATE -O0)
  endforeach()
endif()

# Users link this. It exports the public headers' names alone; the command and the tests link the modules.
add_library(carom SHARED)
add_library(carom::carom ALIAS carom)
carom_link_modules(carom run)
add_dependencies(carom carom_layers)
target_include_directories(carom INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(carom PUBLIC cxx_std_20)
# Later releases promise the same source interface, not the same binary one.
set_target_properties(carom PROPERTIES VERSION ${PROJECT_VERSION}
                                       SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

add_executable(carom_cli cli/main.cpp cli/ranks.cpp)
carom_link_modules(carom_cli cli)
if(MPI_FOUND)
  target_link_libraries(carom_cli PRIVATE MPI::MPI_CXX)
  target_compile_definitions(carom_cli PRIVATE CAROM_HAS_MPI)
endif()
# To Ninja, "carom" is this file and not the library's target. Building either name thus gives all that is installed.
add_dependencies(carom_cli carom)
set_target_properties(carom_cli PROPERTIES OUTPUT_NAME carom RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(CAROM_BUILD_PYTHON)
  add_subdirectory(python)
endif()
