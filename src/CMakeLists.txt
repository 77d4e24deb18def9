# The modules that move particles. They neither parse nor print.
add_library(carom_engine OBJECT
  analysis/analysis.cpp
  analysis/ball_parts.cpp
  analysis/diffusion.cpp
  analysis/msd.cpp
  analysis/profile.cpp
  analysis/rdf.cpp
  analysis/sample_times.cpp
  analysis/speeds.cpp
  analysis/sums_by_time.cpp
  core/archive.cpp
  core/control_groups.cpp
  core/random.cpp
  core/version.cpp
  core/workers.cpp
  numerics/block_series.cpp
  numerics/exact_sum.cpp
  numerics/polynomial.cpp
  numerics/portable_math.cpp
  numerics/series_error.cpp
  numerics/series_spectra.cpp
  collide/contact_table.cpp
  collide/flight.cpp
  collide/heat_bath.cpp
  collide/obstacle_field.cpp
  collide/pair_kernel.cpp
  collide/surface.cpp
  collide/wall.cpp
  particles/block_averages.cpp
  particles/epochs.cpp
  particles/event_log.cpp
  particles/geometry.cpp
  particles/growth.cpp
  particles/guard_control.cpp
  particles/motion.cpp
  particles/overlap_grid.cpp
  particles/pressure_gauge.cpp
  particles/scales.cpp
  particles/setting_faults.cpp
  particles/simulation.cpp
  particles/solo_events.cpp
  particles/state.cpp
  particles/state_archive.cpp
  particles/sums.cpp
  particles/validation.cpp
  particles/wall_changes.cpp
  particles/reference/cell_hash.cpp
  particles/reference/reference_scheduler.cpp
  particles/start/crystal_flaws.cpp
  particles/start/grown.cpp
  particles/start/lattice.cpp
  particles/start/occupied_spacing.cpp
  particles/start/placement.cpp
  particles/start/placer.cpp
  particles/start/recipe.cpp
  particles/start/regrow.cpp
  particles/start/separation.cpp
  particles/start/site_domain.cpp
  particles/start/velocities.cpp
  particles/tiled/bucket_queue.cpp
  particles/tiled/collider.cpp
  particles/tiled/departure.cpp
  particles/tiled/key_sort.cpp
  particles/tiled/neighbourhood.cpp
  particles/tiled/pass.cpp
  particles/tiled/predictor.cpp
  particles/tiled/shell_grid.cpp
  particles/tiled/shell_search.cpp
  particles/tiled/sketch_scan.cpp
  particles/tiled/tiled_scheduler.cpp
  particles/tiled/tiling.cpp)
target_link_libraries(carom_engine PUBLIC carom_options fmt::fmt PRIVATE Eigen3::Eigen hwy::hwy TBB::tbb)
target_compile_definitions(carom_engine PRIVATE CAROM_VERSION="${PROJECT_VERSION}")

# The hybrid models, their integrator, and what ensembles of any model share.
add_library(carom_hybrid OBJECT
  ensemble/common_bins.cpp
  ensemble/in_order.cpp
  ensemble/layout.cpp
  ensemble/sampling.cpp
  ensemble/statistics.cpp
  hybrid/compiled_model.cpp
  hybrid/expression.cpp
  hybrid/integrator.cpp
  hybrid/lane_crossing.cpp
  hybrid/lanes.cpp
  hybrid/linear_flow.cpp
  hybrid/model.cpp
  hybrid/program.cpp
  hybrid/roster.cpp
  models/bouncing_ball.cpp
  models/pendulum.cpp
  models/price.cpp
  models/registry.cpp
  models/stairs.cpp)
target_link_libraries(carom_hybrid PUBLIC carom_options fmt::fmt PRIVATE Eigen3::Eigen hwy::hwy TBB::tbb)

# From a scenario's text to a result on the disk.
include(${PROJECT_SOURCE_DIR}/cmake/embed_scenarios.cmake)
carom_embed_scenarios(${CMAKE_CURRENT_BINARY_DIR}/embedded_scenarios.cpp)
add_library(carom_workflow OBJECT
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_scenarios.cpp
  core/resources.cpp
  core/text.cpp
  export/csv.cpp
  export/formats.cpp
  export/frame_choice.cpp
  export/gsd.cpp
  export/lammps.cpp
  export/packings.cpp
  export/sink.cpp
  export/xdmf.cpp
  export/xyz.cpp
  import/counted_frames.cpp
  import/csv.cpp
  import/dynamo.cpp
  import/dynamo_ranges.cpp
  import/gsd.cpp
  import/h5md.cpp
  import/h5md_frame.cpp
  import/lammps_data.cpp
  import/lammps_dump.cpp
  import/lammps_outline.cpp
  import/lammps_styles.cpp
  import/recognition.cpp
  import/sph.cpp
  import/start_file.cpp
  import/type_columns.cpp
  import/xyz.cpp
  import/xyzd.cpp
  io/analysis_writer.cpp
  io/checkpoint.cpp
  io/ensemble_reader.cpp
  io/ensemble_writer.cpp
  io/event_writer.cpp
  io/frame_columns.cpp
  io/h5md_writer.cpp
  io/hdf5.cpp
  io/name_words.cpp
  io/named_arrays.cpp
  io/obstacle_rows.cpp
  io/record_list.cpp
  io/replica_statistics.cpp
  io/result_contents.cpp
  io/result_file.cpp
  io/result_table.cpp
  io/row_series.cpp
  io/run_parts.cpp
  io/segment_merge.cpp
  io/table_column.cpp
  io/text_file.cpp
  io/text_table.cpp
  io/track_writer.cpp
  io/trajectory.cpp
  io/typed_number.cpp
  io/word_lines.cpp
  scenario/analysis_reader.cpp
  scenario/box_reader.cpp
  scenario/conditions_reader.cpp
  scenario/distribution_reader.cpp
  scenario/ensemble_plan.cpp
  scenario/file_box.cpp
  scenario/file_species.cpp
  scenario/file_start.cpp
  scenario/frame_plan.cpp
  scenario/key_reference.cpp
  scenario/keys.cpp
  scenario/member_table.cpp
  scenario/model_keys.cpp
  scenario/obstacle_reader.cpp
  scenario/overrides.cpp
  scenario/particle_keys.cpp
  scenario/particle_scenario.cpp
  scenario/resumption.cpp
  scenario/scenario.cpp
  scenario/setting.cpp
  scenario/size_reader.cpp
  scenario/species_reader.cpp
  scenario/stage_reader.cpp
  scenario/start_reader.cpp
  scenario/swept_key.cpp
  scenario/toml_reader.cpp
  scenario/value.cpp
  run/analysis_columns.cpp
  run/derived_file.cpp
  run/ensemble_job.cpp
  run/ensemble_recorder.cpp
  run/ensemble_run.cpp
  run/ensemble_summary.cpp
  run/export.cpp
  run/helpers.cpp
  run/hybrid_members.cpp
  run/info.cpp
  run/member_folder.cpp
  run/member_stock.cpp
  run/member_work.cpp
  run/merge.cpp
  run/output_file.cpp
  run/particle_course.cpp
  run/particle_footprint.cpp
  run/particle_members.cpp
  run/particle_record.cpp
  run/particle_run.cpp
  run/particle_summary.cpp
  run/point_table.cpp
  run/resuming.cpp
  run/run.cpp
  run/stepper.cpp
  run/stored_start.cpp)
target_link_libraries(carom_workflow PUBLIC carom_options fmt::fmt HDF5::HDF5 ${HDF5_C_HL_LIBRARIES}
                                     PRIVATE BZip2::BZip2 ICU::uc nlohmann_json::nlohmann_json pugixml::pugixml
                                             tomlplusplus::tomlplusplus)

if(CAROM_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Guides the fuzzer. The engines go without, since it slows them.
  target_compile_options(carom_workflow PRIVATE -fsanitize=fuzzer-no-link)
endif()

foreach(library carom_engine carom_hybrid carom_workflow)
  carom_unify(${library})
endforeach()

# Users link this. It exports the public headers' names alone; the command and the tests link the objects.
add_library(carom SHARED)
add_library(carom::carom ALIAS carom)
target_link_libraries(carom PRIVATE carom_engine carom_hybrid carom_workflow)
target_include_directories(carom INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(carom PUBLIC cxx_std_20)
# Later releases promise the same source interface, not the same binary one.
set_target_properties(carom PROPERTIES VERSION ${PROJECT_VERSION}
                                       SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The command line and its viewer, which the Python package holds too. Each adds cli/ranks.cpp, with MPI or without.
include(${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake)
carom_embed_page(${CMAKE_CURRENT_BINARY_DIR}/embedded_page.cpp)
add_library(carom_commands OBJECT
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_page.cpp
  cli/commands.cpp
  cli/launcher.cpp
  cli/progress_meter.cpp
  cli/sharing.cpp
  cli/stop_signals.cpp
  live/live.cpp
  live/live_hybrid.cpp
  live/live_particles.cpp
  live/particle_settings.cpp
  viewer/ensemble_data.cpp
  viewer/frame_packer.cpp
  viewer/hybrid_data.cpp
  viewer/page.cpp
  viewer/particle_data.cpp
  viewer/rerun.cpp
  viewer/table_data.cpp
  viewer/view.cpp)
target_link_libraries(carom_commands PRIVATE carom_workflow CLI11::CLI11 nlohmann_json::nlohmann_json)
if(carom_http_library)
  target_sources(carom_commands PRIVATE live/loopback_server.cpp)
  target_link_libraries(carom_commands PRIVATE ${carom_http_library} Threads::Threads)
else()
  target_sources(carom_commands PRIVATE live/no_server.cpp)
endif()
carom_unify(carom_commands)

add_executable(carom_cli cli/main.cpp cli/ranks.cpp)
target_link_libraries(carom_cli PRIVATE carom_commands carom_engine carom_hybrid carom_workflow)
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
