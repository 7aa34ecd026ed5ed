"""Newton's VBD with self-contact, as the newton_*.py scripts set it up.

Needs `pip install newton warp-lang` (tested with 1.9.0 and 1.20.1). Warp runs CPU kernels on
one thread. Substeps, iterations and contact stiffness are those of Newton's cloth_twist example.
With its default of 2 rings, neighbouring triangles cross in the drape; with 1 they do not.
A frame is replayed as a captured graph, as there, so neither Python nor compiling is timed.
"""

import argparse
from collections.abc import Callable

import newton
import numpy as np
import warp as wp

AREAL_DENSITY = 0.2
FRICTION = 0.4
LAME = 375.0  # Both parameters, in N/m: a Young's modulus of 1000 N/m.
HINGE_STIFFNESS = 1e-3  # About 2e-5 N m over an edge's length.
CONTACT_STIFFNESS = 1e3
CONTACT_DAMPING = 0.1
SUBSTEPS_PER_SECOND = 600
NAME = f"Newton {newton.__version__} VBD, Warp {wp.__version__}"


def parse_options(description: str, frames: int, fps: int) -> argparse.Namespace:
    substeps = 2 * round(SUBSTEPS_PER_SECOND / fps / 2)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--frames", type=int, default=frames)
    parser.add_argument("--substeps", type=int, default=substeps, help="a frame; even")
    parser.add_argument("--iterations", type=int, default=4)
    parser.add_argument("--gap", type=float, default=0.005, help="of the search, in m; caps speed")
    parser.add_argument("--buffer", type=int, default=32, help="pairs a vertex; more are dropped")
    parser.add_argument("--rings", type=int, default=1, help="of neighbours that never collide")
    args = parser.parse_args()
    if args.substeps % 2:
        parser.error("--substeps must be even, so that a frame ends in the state it began in")
    return args


def cloth_builder(
    vertices: np.ndarray, triangles: np.ndarray, thickness: float
) -> newton.ModelBuilder:
    wp.set_device("cpu")
    builder = newton.ModelBuilder(up_axis=newton.Axis.Y)
    builder.add_cloth_mesh(
        pos=wp.vec3(),
        rot=wp.quat_identity(),
        scale=1.0,
        vel=wp.vec3(),
        vertices=[wp.vec3(*point) for point in vertices],
        indices=triangles.ravel().tolist(),
        density=AREAL_DENSITY,
        tri_ke=LAME,
        tri_ka=LAME,
        tri_kd=2e-4,
        edge_ke=HINGE_STIFFNESS,
        edge_kd=0.0,
        particle_radius=thickness,
    )
    return builder


def simulation(
    builder: newton.ModelBuilder, thickness: float, fps: int, args: argparse.Namespace
) -> tuple[Callable[[], object], Callable[[], np.ndarray]]:
    """Return a function that steps a frame, and one that gives the positions."""
    builder.color(include_bending=True)
    model = builder.finalize()
    model.soft_contact_ke = CONTACT_STIFFNESS
    model.soft_contact_kd = CONTACT_DAMPING
    model.soft_contact_mu = FRICTION
    solver = newton.solvers.SolverVBD(
        model,
        iterations=args.iterations,
        particle_enable_self_contact=True,
        particle_self_contact_margin=thickness,
        particle_self_contact_gap=args.gap,
        particle_topological_contact_filter_threshold=args.rings,
        particle_vertex_contact_buffer_size=args.buffer,
        particle_edge_contact_buffer_size=2 * args.buffer,
    )
    states = model.state(), model.state()
    control = model.control()
    pipeline = newton.CollisionPipeline(model)
    contacts = pipeline.contacts()

    with wp.ScopedCapture() as capture:
        solver.rebuild_bvh(states[0])
        for substep in range(args.substeps):
            before, after = states[substep % 2], states[1 - substep % 2]
            before.clear_forces()
            pipeline.collide(before, contacts)
            solver.step(before, after, control, contacts, 1 / (fps * args.substeps))

    # The graph uses the arrays of these, but does not keep them alive.
    owners = (solver, states, control, pipeline, contacts)

    def step() -> object:
        wp.capture_launch(capture.graph)
        return owners

    positions = states[0].particle_q
    assert positions is not None
    return step, positions.numpy
