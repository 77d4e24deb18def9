// The part of an ImageWatch that runs in vector lanes. A source file that Highway compiles for several instruction sets
// includes this once for each, after lanes-inl.hpp.

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

/// The stretch of time that one prediction covers in a periodic box.
struct Outlook {
  /// `rate` is the largest relative speed along a periodic axis, divided by the room along that axis.
  HWY_INLINE Outlook(Lanes now, Lanes rate) {
    const Lanes half = 1.0 / maximum(rate, 1e-100);
    // Both times are rounded down, so that neither half of the stretch is longer than this.
    middle = (now + half) * (1 - 0x1p-52);
    end = where(rate > 0.0, maximum((middle + half) * (1 - 0x1p-52), next_instant(now)), never);
  }

  /// When the nearest image is chosen, and when the ball must predict again.
  Lanes middle;
  Lanes end;
};

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
