#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "carom/core/export.hpp"
#include "carom/particles/system.hpp"

namespace carom {

/// A scenario as written in TOML. Values are checked when it is used. Every member throws InputError.
class CAROM_API Scenario {
 public:
  /// A file or, if there is no such file, a built-in scenario.
  static Scenario load(const std::string& path_or_name);

  /// File paths in the text are relative to the working directory.
  static Scenario parse(std::string_view toml);

  /// A copy with one key changed, as by `--set KEY=VALUE`.
  [[nodiscard]] Scenario with(std::string_view key, std::string_view value) const;

  /// The particles at time zero, to start a Simulation from.
  [[nodiscard]] ParticleSystem particle_system() const;

  /// Private to the library.
  struct Document;
  [[nodiscard]] const Document& document() const { return *document_; }

 private:
  explicit Scenario(Document document);

  std::shared_ptr<const Document> document_;
};

struct BuiltInScenario {
  std::string name;
  /// One line.
  std::string description;
  /// Commented TOML, to start a scenario of one's own from.
  std::string text;
};

/// In alphabetical order.
CAROM_API std::vector<BuiltInScenario> built_in_scenarios();

/// Throws InputError, with the nearest name, if there is no such scenario.
CAROM_API BuiltInScenario built_in_scenario(std::string_view name);

/// Every key of a model's scenarios, with its values, default and meaning, in Markdown.
CAROM_API std::string scenario_key_reference(std::string_view model = "particles");

}  // namespace carom
