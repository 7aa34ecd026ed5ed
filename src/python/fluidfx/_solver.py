"""What the solvers share."""

import ctypes

from . import _native
from ._handle import Configured
from ._native import POINTER, Vec3
from .particles import Particles
from .shape import Load, Shape


class Colliding(Configured):
    """Has shapes as obstacles."""

    def add_collider(self, shape: Shape) -> None:
        """Make `shape` a wall, and keep it alive. Each step or build reads its pose anew."""
        add = _native.fallible(f"{self._prefix}_add_collider", POINTER, POINTER)
        add(self, Shape._checked("shape", shape))

    def remove_collider(self, shape: Shape) -> None:
        """Take away a shape that was added."""
        remove = _native.fallible(f"{self._prefix}_remove_collider", POINTER, POINTER)
        remove(self, Shape._checked("shape", shape))


class Solver(Colliding):
    """Pushes on its colliders."""

    def collider_force(self, shape: Shape) -> Load:
        """Return the last step's mean force in N, and torque in N m about the shape's position."""
        get = _native.fallible(f"{self._prefix}_get_collider_force", *[POINTER] * 4)
        force, torque = Vec3(), Vec3()
        get(self, Shape._checked("shape", shape), ctypes.byref(force), ctypes.byref(torque))
        return Load(force.unpack(), torque.unpack())

    def move_bodies(self) -> None:
        """Give each collider with mass its pose and velocity at the end of the last step.

        Such bodies rest on the walls of a liquid's domain. Any other contact is the caller's.
        """
        _native.fallible(f"{self._prefix}_move_bodies", POINTER)(self)


class LiquidSolver(Solver):
    """Moves any particle set inside its domain and round its colliders."""

    def step(self, particles: Particles, dt: float) -> None:
        """Advance the liquid by exactly `dt` seconds."""
        step = _native.fallible(f"{self._prefix}_step", POINTER, POINTER, ctypes.c_double)
        self._step(step, Particles._checked("particles", particles), _native.number("dt", dt))
