#include "carom/core/version.hpp"

namespace carom {

std::string_view version() { return CAROM_VERSION; }

}  // namespace carom
