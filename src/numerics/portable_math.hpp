#pragma once

#include "core/random.hpp"

// The C library's log, exp and cbrt differ in the last bit between versions and processors, and chaos magnifies one
// bit. These use only operations that IEEE 754 fixes, and are good to a few units in the last place.
namespace carom {

/// The natural logarithm of a positive, finite number.
double portable_log(double value);

/// Of any number.
double portable_exp(double value);

/// The angle, from 0 to pi/2, that has this sine and cosine.
double quadrant_angle(double sine, double cosine);

/// The square (`degree` 2) or cube (3) root of a positive, finite number; `degree` 1 returns it.
double portable_root(double value, int degree);

/// The largest power of two that does not exceed a positive value. Infinity stays.
double floor_power_of_two(double value);

/// Rounds a number from 0 up down to its three leading bits, which gives four steps for each doubling.
double floor_to_three_bits(double value);

/// A draw from the standard normal distribution.
double draw_normal(RandomStream& random);

}  // namespace carom
