"""A hard-sphere crystal beside its melt, and the pressure at which the two coexist."""

import matplotlib.pyplot as plt

import carom

run = carom.run("coexistence")

# The interfaces add their tension to the pressure across the box, so only that along it is the bulk's.
tensor = run.summary["pressure_tensor"]
print(f"P = {tensor['mean'][2][2]:.3f}, with the error {tensor['error'][2][2]}")

figure, (above, below) = plt.subplots(2, figsize=(7, 6), layout="constrained")
carom.plot.snapshot(run, color="crystal", ax=above)
carom.plot.order(run, "crystal_fraction", ax=below)
figure.savefig("coexistence.png")
