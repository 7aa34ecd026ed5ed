/* The smoothing kernels, the equation of state, and the density of a wall.
 *
 * The functions are plain arithmetic on SPH_REAL, which the including file may define as the wide
 * float. Kernels lack their constant factors. With q = r / h, `nearness` is max(1 - q, 0) and
 * `nearness2` is max(1 - q^2, 0). The device compiles this too. */
#ifndef FFX_SPH_KERNEL_MATH_H
#define FFX_SPH_KERNEL_MATH_H

#ifndef SPH_REAL
#define SPH_REAL float
#endif

/* Poly6 and spiky are from Müller, Charypar and Gross 2003. */
static inline SPH_REAL poly6(SPH_REAL nearness2)
{
    return nearness2 * nearness2 * nearness2;
}

/* The gradient of poly6 is minus this, times the offset, over h^2. */
static inline SPH_REAL poly6_slope(SPH_REAL nearness2)
{
    return 6.0f * nearness2 * nearness2;
}

/* Minus the spiky kernel's derivative by q, without its factor of 3. */
static inline SPH_REAL spiky_slope(SPH_REAL nearness)
{
    return nearness * nearness;
}

/* The cubic spline (Monaghan 1992). `core` is max(1/2 - q, 0). */
static inline SPH_REAL cubic(SPH_REAL nearness, SPH_REAL core)
{
    return 2.0f * nearness * nearness * nearness - 8.0f * core * core * core;
}

/* Minus the cubic spline's derivative by q. */
static inline SPH_REAL cubic_slope(SPH_REAL nearness, SPH_REAL core)
{
    return 6.0f * nearness * nearness - 24.0f * core * core;
}

/* The kernel of viscosity. It is so broad that a cubic lattice is nearly as viscous along its axes
 * as along its diagonals, and as a disordered packing. */
static inline SPH_REAL viscous_weight(SPH_REAL nearness2)
{
    return nearness2 * (nearness2 + 0.3f);
}

/* Tait's pressure over rho c^2, with the exponent 7 (Becker and Teschner 2007). */
static inline SPH_REAL tait(SPH_REAL compression)
{
    const SPH_REAL density = 1.0f + compression, cube = density * density * density;
    return (cube * cube * density - 1.0f) * (1.0f / 7);
}

/* The density that a solid adds, in place of the particle's mirror image. `depth` is 0 at one
 * spacing from the surface, and 1 at half a spacing, where the result must equal `layer`, the
 * density that one layer of liquid adds. */
static inline SPH_REAL wall_density(SPH_REAL depth, float layer)
{
    return depth * depth * depth * ((4.0f * layer - 0.5f) + (0.5f - 3.0f * layer) * depth);
}

/* The fall of wall_density per spacing of distance. At depth 1 this is 1, so the wall bears the
 * true pressure. */
static inline SPH_REAL wall_slope(SPH_REAL depth, float layer)
{
    return depth * depth * ((24.0f * layer - 3.0f) + (4.0f - 24.0f * layer) * depth);
}

/* Between opposed solids that add more than this share of the rest density, a layer of liquid does
 * not fit. `slope2` is their summed slope per spacing, squared. */
#define PINCHING_DENSITY 0.45f
#define IS_PINCHED(density, slope2) (((density) > PINCHING_DENSITY) & ((slope2) < 1))

#endif
