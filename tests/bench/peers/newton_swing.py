"""Time Newton's VBD with self-contact on the scene of swing.py. Prints one line of JSON."""

import json

import newton
import newton_vbd as vbd
import swing


def main() -> None:
    args = vbd.parse_options("Newton's VBD on a swinging sheet", swing.FRAMES, swing.FPS)
    builder = vbd.cloth_builder(swing.vertices(), swing.triangles(), swing.THICKNESS)
    for pin in swing.PINS:
        builder.particle_mass[pin] = 0.0
        builder.particle_flags[pin] &= ~newton.ParticleFlags.ACTIVE

    step, positions = vbd.simulation(builder, swing.THICKNESS, swing.FPS, args)
    result = swing.measure(step, positions, args.frames)
    print(json.dumps({"peer": vbd.NAME, "settings": vars(args), **result}))


if __name__ == "__main__":
    main()
