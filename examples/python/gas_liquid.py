"""The densities at which the square-well liquid and its vapour coexist, at T = 1.15."""

import matplotlib.pyplot as plt
import numpy as np

import carom

run = carom.run("gas-liquid")
length, area = run.box_size[2], run.box_size[0] * run.box_size[1]
measured = np.flatnonzero(run.times >= run.summary["measured_from"])

# The slab wanders, so each frame is seen from its centre: the direction of the mean position on the periodic circle.
angles = 2 * np.pi * run.positions[measured[0] :, :, 2] / length
centres = np.angle(np.exp(1j * angles).mean(axis=1, keepdims=True))
depths = abs(np.angle(np.exp(1j * (angles - centres)))) * length / (2 * np.pi)

# Both phases are measured well away from the interfaces. The errors come from eight stretches of the run.
densities = {}
for phase, (low, high) in {"liquid": (0, 5), "vapour": (length / 2 - 6, length / 2)}.items():
    in_frames = ((depths >= low) & (depths <= high)).sum(axis=1) / (2 * (high - low) * area)
    stretches = [part.mean() for part in np.array_split(in_frames, 8)]
    densities[phase] = in_frames.mean()
    print(f"{phase}: {densities[phase]:.4f} ± {np.std(stretches, ddof=1) / 8**0.5:.4f}")

counts, edges = np.histogram(depths, bins=50, range=(0, length / 2))
figure, ax = plt.subplots(figsize=(6, 3.5), layout="constrained")
ax.stairs(counts / (len(depths) * 2 * np.diff(edges) * area), edges, baseline=None, label="Carom")
ax.hlines([0.538, 0.0972], 0, length / 2, colors="0.5", linestyles="dashed", label="Monte Carlo")
ax.set(xlabel="distance from the middle of the slab", ylabel="density", ylim=(0, 0.6))
ax.legend()
figure.savefig("gas_liquid.png")
