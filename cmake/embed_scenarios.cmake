# Writes a source file that defines embedded_scenarios(). The build runs again when a scenario changes.
function(carom_embed_scenarios output)
  file(GLOB paths CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/scenarios/*.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  set(entries "")
  list(TRANSFORM paths REPLACE "^.*/([^/]*)\\.toml$" "\\1" OUTPUT_VARIABLE names)
  list(SORT names)
  foreach(name IN LISTS names)
    file(READ ${PROJECT_SOURCE_DIR}/data/scenarios/${name}.toml text)
    string(APPEND entries "      {\"${name}\", R\"toml(${text})toml\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include <array>

#include "scenario/embedded.hpp"

std::span<const carom::EmbeddedFile> carom::embedded_scenarios() {
  static constexpr auto files = std::to_array<EmbeddedFile>({
@entries@  });
  return files;
}
]])
endfunction()
