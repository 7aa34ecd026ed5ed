"""Couple MuJoCo (pip install mujoco): an arm pours from a cup, and crates float and collide.

MuJoCo moves every body and solves all joints and contacts. Each frame the liquid is given the
bodies' poses and velocities, and returns its loads. It is told nothing of what holds them.
"""

import argparse
import sys
from dataclasses import dataclass
from itertools import pairwise

import mujoco
import numpy as np

import fluidfx as fx

ROOM = ((0, 0, 0), (0.72, 0.9, 0.36))
DEPTH, SPACING = 0.144, 0.012  # Metres.
RADIUS, HEIGHT = 0.066, 0.16  # Of the cup, which hangs in the wrist by its middle.
FPS, SECONDS = 30, 5
CRATE = 0.06  # Half its width. It is half as high as wide.

# y is up. Only the crates collide, with each other and with the tank.
WORLD = f"""
<mujoco>
  <option gravity="0 -9.81 0" timestep="{1 / FPS / 16}" integrator="implicitfast"/>
  <default>
    <geom contype="0" conaffinity="0"/>
    <joint axis="0 0 1" armature="0.02"/>
    <default class="solid"><geom contype="1" conaffinity="1" friction="0.3"/></default>
  </default>
  <worldbody>
    <geom class="solid" type="plane" size="0 0 1" zaxis="0 1 0"/>
    <geom class="solid" type="plane" size="0 0 1" zaxis="1 0 0"/>
    <geom class="solid" type="plane" size="0 0 1" zaxis="0 0 1"/>
    <geom class="solid" type="plane" size="0 0 1" zaxis="-1 0 0" pos="{ROOM[1][0]} 0 0"/>
    <geom class="solid" type="plane" size="0 0 1" zaxis="0 0 -1" pos="0 0 {ROOM[1][2]}"/>
    <body name="upper arm" pos="-0.25 0.3 0.09" gravcomp="1">
      <joint name="shoulder"/>
      <geom type="capsule" fromto="0 0 0 0.12 0.25 0" size="0.018"/>
      <body name="forearm" pos="0.12 0.25 0" gravcomp="1">
        <joint name="elbow"/>
        <geom type="capsule" fromto="0 0 0 0.22 -0.15 0" size="0.018"/>
        <body name="cup" pos="0.22 -0.15 0.09">
          <joint name="wrist"/>
          <inertial pos="0 0 0" mass="0.15" diaginertia="6e-4 6e-4 6e-4"/>
        </body>
      </body>
    </body>
    <body name="light crate" pos="0.36 {DEPTH + 0.03} 0.17">
      <freejoint/>
      <geom class="solid" type="box" size="{CRATE} {CRATE / 2} {CRATE}" density="250"/>
    </body>
    <body name="heavy crate" pos="0.51 {DEPTH + 0.03} 0.2" euler="0 15 0">
      <freejoint/>
      <geom class="solid" type="box" size="{CRATE} {CRATE / 2} {CRATE}" density="600"/>
    </body>
  </worldbody>
  <actuator>
    <position joint="shoulder" kp="400" kv="30"/>
    <position joint="elbow" kp="300" kv="15"/>
    <position joint="wrist" kp="30" kv="1.5"/>
  </actuator>
</mujoco>
"""


@dataclass
class Link:
    """A body of MuJoCo's, and its shape in the liquid. Both have the same frame."""

    model: mujoco.MjModel
    data: mujoco.MjData
    name: str
    shape: fx.Shape

    def give_mass(self) -> None:
        body, axes = self.model.body(self.name), np.zeros(9)
        mujoco.mju_quat2Mat(axes, body.iquat)
        rotation = axes.reshape(3, 3)
        self.shape.set_mass(body.mass[0], body.ipos, rotation @ np.diag(body.inertia) @ rotation.T)

    def give_state(self) -> None:
        body, velocity = self.data.body(self.name), np.zeros(6)
        mujoco.mj_objectVelocity(
            self.model, self.data, mujoco.mjtObj.mjOBJ_XBODY, body.id, velocity, 0
        )
        self.shape.set_pose(body.xpos, np.roll(body.xquat, -1))  # MuJoCo puts w first.
        self.shape.set_velocity(velocity[3:], velocity[:3])

    def take_load(self, solver: fx.Flip | fx.Sph) -> None:
        body = self.data.body(self.name)
        force, torque = solver.collider_force(self.shape)
        # MuJoCo wants the torque about the centre of mass.
        body.xfrc_applied = [*force, *(torque - np.cross(body.xipos - body.xpos, force))]


def make_cup(sides: int = 24) -> fx.Shape:
    angles = np.arange(sides) * 2 * np.pi / sides
    rings = [
        np.column_stack([RADIUS * np.cos(angles), np.full(sides, y), RADIUS * np.sin(angles)])
        for y in (-HEIGHT / 2, HEIGHT / 2)
    ]
    here, beside = np.arange(sides), (np.arange(sides) + 1) % sides
    wall = np.column_stack([here, here + sides, beside + sides, beside])
    mesh = fx.Mesh.polygons(np.vstack(rings), [*wall.flat, *here], [4] * sides + [sides])
    return fx.Shape.mesh(mesh, shell=True)


def joint_targets(time: float) -> list[float]:
    """Hold still for a second, then reach over the tank and tip the cup."""
    reach, tip = (1 - np.cos(np.pi * np.clip([time - 1, (time - 1.3) / 1.5], 0, 1))) / 2
    return [-0.25 * reach, 0.25 * reach, -2.1 * tip]


def crates_touch(model: mujoco.MjModel, data: mujoco.MjData) -> bool:
    """The tank belongs to the world, which is body 0."""
    return bool(model.geom_bodyid[data.contact.geom].all(axis=1).any())


def draw(path: str, water: fx.Particles, links: list[Link]) -> None:
    preview = fx.Preview(width=720, height=540)
    preview.frame_box(((-0.27, 0, 0), (0.72, 0.58, 0.36)), direction=(-0.25, -0.45, -1))
    preview.draw_tank(((0, 0, 0), (0.72, 0.24, 0.36)))
    data = links[0].data
    joints = [data.body("upper arm").xpos, data.body("forearm").xpos]
    joints.append(data.body("cup").xpos - (0, 0, 0.09))
    for start, end in pairwise(joints):
        preview.draw_shape(fx.Shape.capsule(start, end, 0.018), color=(0.4, 0.4, 0.45))
    for link in links:
        preview.draw_shape(link.shape, color=(0.85, 0.6, 0.3))
    preview.draw_particles(water, radius=0.7 * water.spacing)
    preview.write(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="the PNG file to write, of the middle of the pour")
    parser.add_argument("--sph", action="store_true", help="use SPH in place of FLIP")
    arguments = parser.parse_args()

    model = mujoco.MjModel.from_xml_string(WORLD)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    half = np.array([CRATE, CRATE / 2, CRATE])
    cup = Link(model, data, "cup", make_cup())
    crates = [
        Link(model, data, f"{kind} crate", fx.Shape.box(-half, half)) for kind in ("light", "heavy")
    ]
    links = [cup, *crates]
    solver = fx.Sph(domain=ROOM) if arguments.sph else fx.Flip(domain=ROOM)
    for link in links:
        link.give_mass()
        link.give_state()
        solver.add_collider(link.shape)

    water, middle = fx.Particles(spacing=SPACING), data.body("cup").xpos
    bottom, top = middle + np.outer([-HEIGHT / 2, HEIGHT / 4], (0, 1, 0))
    water.fill(fx.Shape.cylinder(bottom, top, RADIUS - 0.002))
    poured = len(water) * SPACING**3 * water.density * 9.81
    water.fill(fx.Shape.box((0, 0, 0), (ROOM[1][0], DEPTH, ROOM[1][2])))

    loads, heights, bumps = [], [], 0
    for frame in range(SECONDS * FPS):
        solver.step(water, 1 / FPS)
        for link in links:
            link.take_load(solver)
        loads.append([solver.collider_force(link.shape).force[1] for link in links])
        data.ctrl = joint_targets(frame / FPS)
        mujoco.mj_step(model, data, nstep=16)
        mujoco.mj_forward(model, data)  # A step leaves the bodies' poses one substep old.
        for link in links:
            link.give_state()
        heights.append([crate.shape.pose.position[1] for crate in crates])
        bumps += crates_touch(model, data)
        if frame == int(2.2 * FPS):
            draw(arguments.picture, water, links)

    held, last = -np.mean(loads[FPS // 2 : FPS], axis=0), np.mean(loads[-FPS:], axis=0)
    print(f"The cup's water weighs {poured:.2f} N.")
    print(f"The arm bears {held[0]:.2f} N of it, and after pouring {-last[0]:.2f} N.")
    for crate, lift, height in zip(crates, last[1:], np.mean(heights[-FPS:], axis=0), strict=True):
        weight = 9.81 * crate.shape.mass
        print(f"The {crate.name} weighs {weight:.2f} N, and gets {lift:.2f} N at {height:.3f} m.")
    print(f"The crates touched for {bumps / FPS:.2f} s.")


if __name__ == "__main__":
    try:
        main()
    except fx.Error as error:
        sys.exit(str(error))
