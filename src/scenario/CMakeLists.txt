# Turns a scenario's text into a checked description of what to run.
carom_module(USES formats models equations PUBLIC_HEADERS scenario/scenario.hpp)

include(${PROJECT_SOURCE_DIR}/cmake/embed_scenarios.cmake)
carom_embed_scenarios(${CMAKE_CURRENT_BINARY_DIR}/embedded_scenarios.cpp)
target_sources(carom_module_scenario PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_scenarios.cpp)
