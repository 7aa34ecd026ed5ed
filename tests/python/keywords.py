"""Never run. `make lint` has mypy check it, and fails if an ignored line is no longer an error."""

import numpy as np

import fluidfx as fx

tank = ((0, 0, 0), (1, 1, 1))
sheet = fx.Mesh.grid((0, 0, 0), (1, 0, 0), (0, 0, 1), 2, 2)

flip = fx.Flip(domain=tank, gravity=np.zeros(3), transfer="apic", context=fx.Context())
flip.gravity = [0, 0, -9.81]
down: float = flip.gravity[2]
fx.Cloth(sheet, friction=0.5, context=None)
fx.Mesher(domain=None)
fx.Shape.mesh(sheet, shell=True)
fx.Preview().draw_particles(fx.Particles(spacing=0.1), look="spheres")
shot = {"flip": flip, "water": fx.Particles(), "rock": fx.Shape.box(*tank)}
fx.save("shot.ffx", shot)

fx.Flip()  # type: ignore[call-arg]
fx.Flip(domain=tank, gravty=(0, 0, 0))  # type: ignore[call-arg]
fx.Flip(domain=tank, transfer="apik")  # type: ignore[arg-type]
fx.Cloth(sheet, friction="high")  # type: ignore[arg-type]
fx.Cloth(friction=0.5)  # type: ignore[call-arg]
fx.Shape.mesh(sheet, shel=True)  # type: ignore[call-arg]
flip.max_iterations = 0.5  # type: ignore[assignment]
