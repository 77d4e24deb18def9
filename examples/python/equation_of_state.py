"""The pressure of hard spheres at five densities, with error bars from four replicas each."""

import numpy as np

import carom

sweep = carom.run(
    {
        "t_end": 40,
        "measure_from": 10,  # The lattice has melted by then.
        "box": {"dimensions": 3},
        "species": {"count": 500},
        "ensemble": {"replicas": 4, "grid": {"box.packing_fraction": [0.1, 0.2, 0.3, 0.35, 0.4]}},
    }
)

ax = carom.plot.sweep(sweep, "compressibility")
phi = np.linspace(0, 0.42)
ax.plot(phi, (1 + phi + phi**2 - phi**3) / (1 - phi) ** 3, ":", label="Carnahan and Starling")
ax.legend()
ax.figure.savefig("equation_of_state.png")
