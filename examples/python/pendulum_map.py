"""How often the pendulum's string catches on the pin, from 40,000 starts."""

import carom

grid = {"alpha0": {"from": -1.5, "to": 0.25, "count": 200}, "omega0": {"from": -6, "to": 6, "count": 200}}
outcomes = carom.run({"model": "pendulum", "t_end": 20, "ensemble": {"grid": grid}})

carom.plot.sweep(outcomes, "catch_count").figure.savefig("pendulum_map.png")
