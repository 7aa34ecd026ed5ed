"""Time Newton's VBD with self-contact on the scene of drape.py. Prints one line of JSON.

Needs `pip install newton warp-lang` (tested with 1.9.0 and 1.20.1). Warp runs CPU kernels on
one thread. Substeps, iterations and contact stiffness are those of Newton's cloth_twist example.
With its default of 2 rings, neighbouring triangles cross in this scene; with 1 they do not.
A frame is replayed as a captured graph, as there, so neither Python nor compiling is timed.
"""

import argparse
import json

import drape
import newton
import warp as wp

LAME = 375.0  # Both parameters, in N/m: a Young's modulus of 1000 N/m.
HINGE_STIFFNESS = 1e-3  # About 2e-5 N m over an edge's length.
CONTACT_STIFFNESS = 1e3
CONTACT_DAMPING = 0.1


def build_model() -> newton.Model:
    builder = newton.ModelBuilder(up_axis=newton.Axis.Y)
    solid = newton.ModelBuilder.ShapeConfig(
        ke=CONTACT_STIFFNESS, kd=CONTACT_DAMPING, mu=drape.FRICTION
    )
    builder.add_ground_plane(cfg=solid)
    place = wp.transform(wp.vec3(*drape.SPHERE_CENTRE), wp.quat_identity())
    builder.add_shape_sphere(-1, xform=place, radius=drape.SPHERE_RADIUS, cfg=solid)
    builder.add_cloth_mesh(
        pos=wp.vec3(),
        rot=wp.quat_identity(),
        scale=1.0,
        vel=wp.vec3(),
        vertices=[wp.vec3(*point) for point in drape.vertices()],
        indices=drape.triangles().ravel().tolist(),
        density=drape.AREAL_DENSITY,
        tri_ke=LAME,
        tri_ka=LAME,
        tri_kd=2e-4,
        edge_ke=HINGE_STIFFNESS,
        edge_kd=0.0,
        particle_radius=drape.THICKNESS,
    )
    builder.color(include_bending=True)
    model = builder.finalize()
    model.soft_contact_ke = CONTACT_STIFFNESS
    model.soft_contact_kd = CONTACT_DAMPING
    model.soft_contact_mu = drape.FRICTION
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description="Newton's VBD on a draped sphere")
    parser.add_argument("--frames", type=int, default=drape.FRAMES)
    parser.add_argument("--substeps", type=int, default=10, help="a frame; even")
    parser.add_argument("--iterations", type=int, default=4)
    parser.add_argument("--gap", type=float, default=0.005, help="of the search, in m; caps speed")
    parser.add_argument("--buffer", type=int, default=32, help="pairs a vertex; more are dropped")
    parser.add_argument("--rings", type=int, default=1, help="of neighbours that never collide")
    args = parser.parse_args()
    if args.substeps % 2:
        parser.error("--substeps must be even, so that a frame ends in the state it began in")

    wp.set_device("cpu")
    model = build_model()
    solver = newton.solvers.SolverVBD(
        model,
        iterations=args.iterations,
        particle_enable_self_contact=True,
        particle_self_contact_margin=drape.THICKNESS,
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
            solver.step(before, after, control, contacts, 1 / (drape.FPS * args.substeps))

    positions = states[0].particle_q
    assert positions is not None
    result = drape.measure(
        lambda: wp.capture_launch(capture.graph),
        positions.numpy,
        drape.triangles(),
        args.frames,
    )
    name = f"Newton {newton.__version__} VBD, Warp {wp.__version__}"
    print(json.dumps({"solver": name, "settings": vars(args), **result}))


if __name__ == "__main__":
    main()
