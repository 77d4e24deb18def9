"""Matplotlib figures of results.

Each function draws on `ax`, or on a new figure, and returns the axes: `snapshot(run).figure.savefig("balls.png")`.
"""

from carom.plot._analyses import (
    chains,
    clusters,
    displacement,
    order,
    profile,
    rdf,
    scattering,
    speeds,
    structure_factor,
    transport,
    vacf,
)
from carom.plot._animation import animate
from carom.plot._balls import snapshot
from carom.plot._contacts import contacts
from carom.plot._curves import observables, phase_portrait
from carom.plot._field import field
from carom.plot._sweep import sweep

__all__ = [
    "animate",
    "chains",
    "clusters",
    "contacts",
    "displacement",
    "field",
    "observables",
    "order",
    "phase_portrait",
    "profile",
    "rdf",
    "scattering",
    "snapshot",
    "speeds",
    "structure_factor",
    "sweep",
    "transport",
    "vacf",
]
