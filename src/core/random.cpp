#include "core/random.hpp"

#include <Random123/philox.h>

#include <algorithm>

namespace carom {

std::uint64_t RandomStream::bits() {
  if (used_ == block_.size()) {
    const auto block = r123::Philox4x64()({{counter_[0], counter_[1], counter_[2], counter_[3]}}, {{key_[0], key_[1]}});
    std::copy_n(block.begin(), block_.size(), block_.begin());
    ++counter_[0];
    used_ = 0;
  }
  return block_[used_++];
}

}  // namespace carom
