"""Reads a run's frames and event log, and works out from the log what happened at each contact."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pytest

PAIR, WALL, OBSTACLE, KICK, IMPOSED, SLEEP, WAKE = range(7)
SOLID = {2: 1 / 2, 3: 2 / 5}


class Units(NamedTuple):
    """A grain's diameter and mass, and the acceleration of gravity."""

    length: float = 1.0
    mass: float = 1.0
    gravity: float = 1.0

    @property
    def time(self):
        return (self.length / self.gravity) ** 0.5

    @property
    def speed(self):
        return self.length / self.time

    @property
    def energy(self):
        return self.mass * self.speed**2

    def lengths(self, *values):
        return (np.array(values) * self.length).tolist()

    def speeds(self, *values):
        return (np.array(values) * self.speed).tolist()

    @property
    def grain(self):
        """The keys of a species of such grains."""
        return f"radius = {self.length / 2}, mass = {self.mass}"


REDUCED = Units()
# A glass bead of one millimetre, on Earth.
SI = Units(length=1e-3, mass=1.3e-6, gravity=9.81)
in_both_units = pytest.mark.parametrize("units", [REDUCED, SI], ids=["reduced", "SI"])


def dot(first, second):
    return (first * second).sum(axis=-1)


def norm(vectors):
    return np.linalg.norm(vectors, axis=-1)


class Run:
    """The summary and the result file of one run."""

    def __init__(self, carom, text, settings=None):
        self.summary = carom.json("run", carom.write(text), "--threads", 1, settings=settings)
        self.data = carom.datasets(self.summary["output"])
        self.dimensions, self.count = self.summary["dimensions"], self.summary["particles"]
        self.time = self.data["observables/collisions/time"]
        self.mass, self.species = (self.data[f"particles/trajectory/{name}"] for name in ("mass", "species"))
        self.radius = self.data["final_state/radius"]
        self.sides = np.diag(self.data["particles/trajectory/box/edges/value"][0])
        self.volume = self.sides.prod()

    def frames(self, field):
        return self.data[f"particles/trajectory/{field}/value"]

    def observable(self, name):
        return self.data[f"observables/{name}/value"]

    @property
    def unwrapped(self):
        return self.frames("position") + self.frames("image") * self.sides

    @property
    def spins(self):
        """The frames' angular velocities, which a system of smooth balls does not store."""
        stored = "particles/trajectory/angular_velocity/value" in self.data
        return self.frames("angular_velocity") if stored else np.zeros((len(self.time), self.count, 3))

    def moments(self, inertia=None):
        """Each ball's moment of inertia, given I / (m r^2) of each species. By default the balls are solid."""
        share = SOLID[self.dimensions] if inertia is None else np.array(inertia)[self.species]
        return share * self.mass * self.radius**2

    @cached_property
    def log(self):
        rows = self.data["parameters/events_committed"]
        columns = [path for path in self.data if path.startswith("events/") and "@" not in path]
        columns.remove("events/axis")
        log = {path.removeprefix("events/"): self.data[path][:rows] for path in columns}
        return {"angular_velocity": np.zeros((rows, 3)), "partner_angular_velocity": np.zeros((rows, 3))} | log

    def nearest_image(self, offset):
        """This is also right between walls, for two things that touch."""
        return offset - self.sides * np.round(offset / self.sides)


@dataclass
class Arrivals:
    """How the balls come to the logged events. Each array has the event, and then the particle and its partner."""

    position: np.ndarray
    velocity: np.ndarray
    spin: np.ndarray


def arrivals(run, gravity=(0, 0, 0), drag=0):
    """Lets each ball fly from the first frame or from its latest event to its next one."""
    log, gravity = run.log, np.array(gravity)
    rows = len(log["time"])
    balls = np.stack([log["particle"], np.where(log["kind"] == PAIR, log["partner"], -1)], axis=1).ravel()
    order = np.argsort(np.concatenate([np.arange(run.count), balls]), kind="stable")
    previous = np.empty_like(order)
    previous[order] = np.roll(order, 1)

    def latest(start, own, partners):
        both = np.stack([own, partners], axis=1).reshape(2 * rows, -1)
        return np.concatenate([start, both])[previous[run.count :]].reshape(rows, 2, -1)

    span = log["time"][:, None, None] - latest(np.zeros((run.count, 1)), log["time"], log["time"])
    position = latest(run.unwrapped[0], log["position"], log["partner_position"])
    velocity = latest(run.frames("velocity")[0], log["velocity"], log["partner_velocity"])
    spin = latest(run.spins[0], log["angular_velocity"], log["partner_angular_velocity"])
    real = (balls >= 0).reshape(rows, 2, 1)
    span = span * real
    decay, clock = np.exp(-drag * span), -np.expm1(-drag * span) / drag if drag else span
    position = position + velocity * clock + gravity * span**2 / 2
    return Arrivals(position * real, (velocity * decay + gravity * span) * real, spin * decay * real)


@dataclass
class Contacts:
    """The collisions of a log. Arrays of both bodies have the event first, and the body second. A wall or an obstacle
    is a second body with an inverse mass of 0. The normal points from the second body to the first."""

    time: np.ndarray
    kind: np.ndarray
    particle: np.ndarray
    partner: np.ndarray
    normal: np.ndarray
    arm: np.ndarray
    inverse_mass: np.ndarray
    inverse_moment: np.ndarray
    velocity_before: np.ndarray
    velocity_after: np.ndarray
    spin_before: np.ndarray
    spin_after: np.ndarray

    def __len__(self):
        return len(self.time)

    def __getitem__(self, chosen):
        return Contacts(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def meeting(self):
        return -dot(self.velocity_before[:, 0] - self.velocity_before[:, 1], self.normal)

    @property
    def parting(self):
        return dot(self.velocity_after[:, 0] - self.velocity_after[:, 1], self.normal)

    @property
    def impulse(self):
        """The momentum that the first body gains."""
        return (self.velocity_after - self.velocity_before)[:, 0] / self.inverse_mass[:, :1]

    @property
    def separation(self):
        return self.normal * self.arm.sum(axis=1, keepdims=True)


def surface_normal(run, kind, index, position):
    if kind == WALL:
        return np.eye(3)[index // 2] * (-1) ** (index % 2)
    shape, first, second = (run.data[f"parameters/obstacles/{name}"][index] for name in ("shape", "first", "second"))
    if shape == 2:
        return second / norm(second)
    if shape == 0:
        offset = run.nearest_image(position - first)
    else:
        half = (second - first) / 2
        offset = run.nearest_image(position - first - half)
        offset = offset - half * np.clip(offset @ half / (half @ half), -1, 1)
    return offset / norm(offset)


def contacts(run, inertia=None, gravity=(0, 0, 0), drag=0):
    before = arrivals(run, gravity, drag)
    hits = run.log["kind"] <= OBSTACLE
    log = {name: column[hits] for name, column in run.log.items()}
    pair = log["kind"] == PAIR
    balls = np.stack([log["particle"], np.where(pair, log["partner"], 0)], axis=1)
    movable = np.stack([np.ones_like(pair), pair], axis=1)

    # The point of contact divides the line of centres as the radii do, also at a non-additive contact distance.
    offset = run.nearest_image(log["position"] - log["partner_position"])
    for row in np.flatnonzero(~pair):
        normal = surface_normal(run, log["kind"][row], log["partner"][row], log["position"][row])
        offset[row] = normal * run.radius[log["particle"][row]]
    radii = run.radius[balls] * movable
    return Contacts(
        *(log[name] for name in ("time", "kind", "particle", "partner")),
        normal=offset / norm(offset)[:, None],
        arm=radii * (norm(offset) / radii.sum(axis=1))[:, None],
        inverse_mass=movable / run.mass[balls],
        inverse_moment=movable / run.moments(inertia)[balls],
        velocity_before=before.velocity[hits],
        velocity_after=np.stack([log["velocity"], log["partner_velocity"]], axis=1),
        spin_before=before.spin[hits],
        spin_after=np.stack([log["angular_velocity"], log["partner_angular_velocity"]], axis=1),
    )


def assert_material(hits, restitution=1.0, beta=-1.0, friction=np.inf, extra_speed=0.0, least=10):
    """Checks the collisions against Walton's rule, and returns which of them slid at Coulomb's limit."""
    assert len(hits) >= least
    normal, meeting = hits.normal, hits.meeting
    rim = np.cross((hits.arm[..., None] * hits.spin_before).sum(axis=1), normal)
    slip = hits.velocity_before[:, 0] - hits.velocity_before[:, 1] - rim + meeting[:, None] * normal
    normal_mass = 1 / hits.inverse_mass.sum(axis=1)
    tangential_mass = 1 / (hits.inverse_mass + hits.arm**2 * hits.inverse_moment).sum(axis=1)
    push = normal_mass * ((1 + restitution) * meeting + 2 * extra_speed)
    with np.errstate(divide="ignore"):
        coulomb = -1 + friction * push / (tangential_mass * norm(slip))
    impulse = push[:, None] * normal - ((1 + np.minimum(beta, coulomb)) * tangential_mass)[:, None] * slip

    velocity = hits.velocity_before + (hits.inverse_mass * [1, -1])[..., None] * impulse[:, None]
    spin = hits.spin_before - (hits.arm * hits.inverse_moment)[..., None] * np.cross(normal, impulse)[:, None]
    # The normal comes from positions, whose rounding is up to a thousand times that of a velocity.
    rounding = 1e-10 * abs(velocity).max()
    np.testing.assert_allclose(hits.velocity_after, velocity, rtol=0, atol=rounding)
    np.testing.assert_allclose(hits.spin_after, spin, rtol=0, atol=rounding / hits.arm.max())
    return coulomb < beta


def head_on_restitutions(carom, speeds, material):
    """Measures the restitution of pairs that meet at these speeds. Each starts in contact, in a lane of its own."""
    rows = [
        f"{3 + side},{2 * lane + 1},{speed * (0.5 - side)!r},0"
        for lane, speed in enumerate(speeds.tolist())
        for side in (0, 1)
    ]
    carom.write("\n".join(["x,y,vx,vy", *rows, ""]), "lanes.csv")
    text = f"""t_end = {0.1 / speeds.max()}
        box.size = [8, {2 * len(speeds) + 2}]
        start.file = "lanes.csv"
        collisions = {{ {material}, elastic_speed = 0 }}
        output.frame_interval = 0"""
    velocity = Run(carom, text).frames("velocity")[-1, :, 0]
    return (velocity[1::2] - velocity[::2]) / speeds


def assert_estimate(estimate, expected, rel):
    """The error bar must be small enough for the tolerance to mean something."""
    assert estimate["mean"] == pytest.approx(expected, rel=rel)
    assert estimate["error"] < rel * abs(expected) / 3
