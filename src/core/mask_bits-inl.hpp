// A source file that Highway compiles for several instruction sets includes this once for each, after highway.h, so it
// has no include guard.

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

/// A mask of up to 16 lanes as a number, in which bit k stands for lane k.
template <class Tag>
HWY_INLINE std::uint32_t bits_of(Tag tag, hwy::HWY_NAMESPACE::Mask<Tag> mask) {
  constexpr std::size_t lanes = hwy::HWY_NAMESPACE::MaxLanes(Tag());
  static_assert(lanes <= 16);
  std::array<std::uint8_t, 8> bytes{};
  hwy::HWY_NAMESPACE::StoreMaskBits(tag, mask, bytes.data());
  // The bytes are read one by one, because a load that is wider than the store before it would have to wait.
  return lanes > 8 ? bytes[0] | std::uint32_t{bytes[1]} << 8U : bytes[0];
}

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
