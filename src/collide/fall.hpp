#pragma once

#include "collide/epoch_parameters.hpp"

namespace carom {

/// How long it takes until a falling particle touches a ball that stands still, or `never`. The particle begins at
/// `offset` from that ball's centre, and their contact distance is `contact` + `swelling` t. The epoch must have
/// gravity.
double delay_to_fixed_ball(const Vec3& offset, const Vec3& velocity, double contact, double swelling,
                           const EpochParameters& epoch);

/// How long it takes until a point leaves a ball around the origin, whose radius is `room` - `swelling` t. The point
/// begins at `offset`. The result may be `never` if that takes more than `longest`.
double delay_to_leave_ball(const Vec3& offset, const Vec3& velocity, const Vec3& gravity, double room, double swelling,
                           double longest);

}  // namespace carom
