"""Matplotlib figures of results.

Each function draws on `ax`, or on a new figure, and returns the axes: `snapshot(run).figure.savefig("balls.png")`.
"""

from carom.plot._animation import animate
from carom.plot._balls import snapshot
from carom.plot._curves import displacement, observables, phase_portrait, rdf
from carom.plot._sweep import sweep

__all__ = ["animate", "displacement", "observables", "phase_portrait", "rdf", "snapshot", "sweep"]
