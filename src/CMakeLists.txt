# The modules that move particles. They neither parse nor print.
add_library(carom_engine OBJECT
  core/random.cpp
  core/version.cpp
  core/workers.cpp
  numerics/block_series.cpp
  numerics/exact_sum.cpp
  numerics/portable_math.cpp
  collide/flight.cpp
  collide/kernels.cpp
  particles/geometry.cpp
  particles/motion.cpp
  particles/overlap_grid.cpp
  particles/pressure_gauge.cpp
  particles/simulation.cpp
  particles/state.cpp
  particles/sums.cpp
  particles/validation.cpp
  particles/reference/cell_hash.cpp
  particles/reference/reference_scheduler.cpp
  particles/start/lattice.cpp
  particles/start/placement.cpp
  particles/start/recipe.cpp
  particles/start/site_domain.cpp
  particles/start/velocities.cpp
  particles/tiled/neighbourhood.cpp
  particles/tiled/pass.cpp
  particles/tiled/predictor.cpp
  particles/tiled/shell_grid.cpp
  particles/tiled/tiled_scheduler.cpp
  particles/tiled/tiling.cpp)
target_link_libraries(carom_engine PUBLIC carom_options fmt::fmt PRIVATE Eigen3::Eigen hwy::hwy TBB::tbb)
target_include_directories(carom_engine SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
set_source_files_properties(core/version.cpp PROPERTIES COMPILE_DEFINITIONS CAROM_VERSION="${PROJECT_VERSION}")

# From a scenario's text to a result on the disk.
include(${PROJECT_SOURCE_DIR}/cmake/embed_scenarios.cmake)
carom_embed_scenarios(${CMAKE_CURRENT_BINARY_DIR}/embedded_scenarios.cpp)
add_library(carom_workflow OBJECT
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_scenarios.cpp
  core/resources.cpp
  core/text.cpp
  io/h5md_contents.cpp
  io/h5md_writer.cpp
  io/hdf5.cpp
  io/row_series.cpp
  io/start_file.cpp
  io/text_file.cpp
  io/text_table.cpp
  io/typed_number.cpp
  scenario/box_reader.cpp
  scenario/file_species.cpp
  scenario/frame_plan.cpp
  scenario/key_reference.cpp
  scenario/keys.cpp
  scenario/overrides.cpp
  scenario/particle_keys.cpp
  scenario/particle_scenario.cpp
  scenario/scenario.cpp
  scenario/setting.cpp
  scenario/start_reader.cpp
  scenario/toml_reader.cpp
  scenario/value.cpp
  run/info.cpp
  run/output_file.cpp
  run/particle_summary.cpp
  run/run.cpp)
target_link_libraries(carom_workflow PUBLIC carom_options fmt::fmt HDF5::HDF5
                                     PRIVATE nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)

# Users link this. It exports the public headers' names alone; the command and the tests link the objects.
add_library(carom SHARED)
add_library(carom::carom ALIAS carom)
target_link_libraries(carom PRIVATE carom_engine carom_workflow)
target_include_directories(carom INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(carom PUBLIC cxx_std_20)
# Later releases promise the same source interface, not the same binary one.
set_target_properties(carom PROPERTIES VERSION ${PROJECT_VERSION}
                                       SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

add_executable(carom_cli cli/main.cpp cli/progress_meter.cpp)
target_link_libraries(carom_cli PRIVATE carom_engine carom_workflow CLI11::CLI11)
set_target_properties(carom_cli PROPERTIES OUTPUT_NAME carom RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
