#pragma once

#include <string_view>

namespace carom::viewer {

/// The page, before and after its data.
struct PageTemplate {
  std::string_view head;
  std::string_view tail;
};

/// The build writes this function.
PageTemplate page_template();

}  // namespace carom::viewer
