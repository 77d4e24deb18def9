# The rules of pairs, walls, obstacles and heat baths, as pure functions of flights.
carom_module(USES numerics LIBRARIES hwy::hwy
             PUBLIC_HEADERS particles/conditions.hpp particles/material.hpp particles/obstacle.hpp particles/system.hpp)
