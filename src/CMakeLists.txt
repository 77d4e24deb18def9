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
