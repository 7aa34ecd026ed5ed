"""Time Newton's VBD with self-contact on the scene of drape.py. Prints one line of JSON."""

import json

import drape
import newton
import newton_vbd as vbd
import warp as wp


def main() -> None:
    args = vbd.parse_options("Newton's VBD on a draped sphere", drape.FRAMES, drape.FPS)
    builder = vbd.cloth_builder(drape.vertices(), drape.triangles(), drape.THICKNESS)
    solid = newton.ModelBuilder.ShapeConfig(
        ke=vbd.CONTACT_STIFFNESS, kd=vbd.CONTACT_DAMPING, mu=drape.FRICTION
    )
    builder.add_ground_plane(cfg=solid)
    place = wp.transform(wp.vec3(*drape.SPHERE_CENTRE), wp.quat_identity())
    builder.add_shape_sphere(-1, xform=place, radius=drape.SPHERE_RADIUS, cfg=solid)

    step, positions = vbd.simulation(builder, drape.THICKNESS, drape.FPS, args)
    result = drape.measure(step, positions, drape.triangles(), args.frames)
    print(json.dumps({"solver": vbd.NAME, "settings": vars(args), **result}))


if __name__ == "__main__":
    main()
