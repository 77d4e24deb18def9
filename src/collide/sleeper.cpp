#include "collide/sleeper.hpp"

#include <cmath>

#include "collide/level_floor.hpp"
#include "collide/pair.hpp"
#include "collide/rebound.hpp"
#include "collide/surface.hpp"

namespace carom {

bool hit_sleeper(const CollidingBall& ball, const CollidingBall& sleeper, double contact_factor, double time,
                 const Vec3& shift, const EpochParameters& epoch) {
  const ContactLaw<double>& law = epoch.materials->of_pair(ball.species, sleeper.species);
  const Surface surface{.origin = sleeper.flight.position};
  const Vec3 normal = surface.outward(surface.offset_of(position_at(ball.flight, time, epoch), shift, epoch));
  const double closing = std::abs(dot(velocity_at(ball.flight, time, epoch), normal));
  const double change = (1 + scalar::restitution_at(law, closing, 1.0)) * closing + 2 * law.extra_speed;
  // A slow wall can crush a ball against a sleeper with hits that stay soft, and come ever faster without end.
  const bool is_crushed = scalar::follows_at_once(ball.flight.time, time, closing, ball.flight.radius);
  if (is_crushed || change * ball.mass > epoch.wake_speed * (ball.mass + sleeper.mass) ||
      lies_on_level_floor(sleeper.flight, sleeper.species, epoch))
    return collide(ball, sleeper, contact_factor, time, shift, epoch).guarded;

  sleeper.flight.time = time;
  const bool guarded = surface.bounce(ball, &law, time, shift, epoch, contact_factor).guarded;
  ball.flight.velocity = scalar::kept_awake(ball.flight.velocity, epoch);
  return guarded;
}

}  // namespace carom
