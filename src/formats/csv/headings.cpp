#include "formats/csv/headings.hpp"

#include "core/text.hpp"

namespace carom {

std::string plain_heading(std::string_view heading) {
  std::string name = to_lower(heading.substr(0, heading.find_first_of("([")));
  std::erase_if(
      name, [](char letter) { return std::string_view(" _-.*:\n\xc2\xa0").find(letter) != std::string_view::npos; });
  for (const std::string_view prefix : {"position", "pos"}) {
    if (name.starts_with(prefix) && name.size() == prefix.size() + 1) name.erase(0, prefix.size());
  }
  for (const std::string_view prefix : {"velocity", "vel"}) {
    if (name.starts_with(prefix) && name.size() == prefix.size() + 1) name.replace(0, prefix.size(), "v");
  }
  for (const std::string_view prefix : {"angularvelocity", "angularvel", "angvel", "omega", "spin", "ω", "Ω"}) {
    if (name == prefix) return "spin";
    if (name.starts_with(prefix) && name.size() == prefix.size() + 1) name.replace(0, prefix.size(), "w");
  }
  return name;
}

}  // namespace carom
