/* What the SIMD kernels on the surface points share: loads, weights and a plane fit. Each lane is a
 * point that walks its own neighbours. Lanes of dead points and of padding compute finite values
 * that are never used. */
#ifndef FFX_TURBULENCE_STENCIL_H
#define FFX_TURBULENCE_STENCIL_H

#include "math/wide.h"
#include "turbulence/surface.h"

typedef struct wide4 {
    wide3 xyz;
    wide w;
} wide4;

FFX_INLINE wide4 gather_fields(const float *base, size_t stride, const uint32_t *row)
{
    wide fields[4];
    wide_gather4(base, stride, row, fields);
    return (wide4){{fields[0], fields[1], fields[2]}, fields[3]};
}

FFX_INLINE wide4 load_fields(const float *base, size_t stride)
{
    static const uint32_t lanes[FFX_GROUP] = {0, 1, 2, 3, 4, 5, 6, 7};
    return gather_fields(base, stride, lanes);
}

FFX_INLINE wide4 gather_vec4(const ffx_vec4 *vectors, const uint32_t *row)
{
    return gather_fields((const float *)vectors, 4, row);
}

FFX_INLINE wide4 load_vec4(const ffx_vec4 *first)
{
    return load_fields((const float *)first, 4);
}

FFX_INLINE void store_vec4(ffx_vec4 *first, wide3 xyz, wide w)
{
    wide_store4((float *)first, 4, xyz.x, xyz.y, xyz.z, w);
}

FFX_INLINE ffx_vec3 lane_of(wide3 v, int lane)
{
    return v3(v.x[lane], v.y[lane], v.z[lane]);
}

/* 1 / length from a squared length. It stays finite, so a zero vector scales to zero. */
FFX_INLINE wide inverse_length(wide squared)
{
    return 1 / wide_sqrt(wide_max(squared, wide_set(1e-16f)));
}

FFX_INLINE wide3 unit(wide3 v)
{
    return wide3_scale(v, inverse_length(wide3_dot(v, v)));
}

/* From each point to one of its neighbours. */
typedef struct edge {
    wide3 offset;
    wide squared, length;
} edge;

FFX_INLINE edge edge_to(const ffx_surface *surface, wide3 from, const uint32_t *row)
{
    const wide3 offset = wide3_sub(gather_vec4(surface->packed_positions, row).xyz, from);
    const wide squared = wide3_dot(offset, offset);
    return (edge){offset, squared, wide_sqrt(squared)};
}

/* The paper's triangular kernel. */
FFX_INLINE wide hat(edge to, float inverse_radius)
{
    return wide_positive_part(1 - to.length * inverse_radius);
}

/* Zeroes the weight of neighbours that face the other way: they lie on the far side of thin liquid.
 */
FFX_INLINE wide same_sheet(wide weight, wide3 normal, wide3 other_normal)
{
    return wide_keep(wide3_dot(normal, other_normal) > 0, weight);
}

/* A weighted least-squares fit of z = slope . (u, v) + z0 over a tangent plane, in which the point
 * itself has weight 1 and z = 0. */
typedef struct plane_fit {
    wide3 u_axis, v_axis;
    wide total, u, v, uu, uv, vv, z, uz, vz; /* Weighted sums. */
} plane_fit;

typedef struct wide2 {
    wide u, v;
} wide2;

/* The frame is that of Duff et al. 2017, "Building an orthonormal basis, revisited". */
FFX_INLINE plane_fit fit_begin(wide3 n)
{
    const wide sign = wide_select(n.z < 0, wide_set(-1), wide_set(1));
    const wide a = -1 / (sign + n.z), b = n.x * n.y * a;
    return (plane_fit){.u_axis = {1 + sign * n.x * n.x * a, sign * b, -sign * n.x},
                       .v_axis = {b, sign + n.y * n.y * a, -n.y},
                       .total = wide_set(1)};
}

FFX_INLINE wide2 fit_coordinates(const plane_fit *fit, wide3 offset)
{
    return (wide2){wide3_dot(offset, fit->u_axis), wide3_dot(offset, fit->v_axis)};
}

FFX_INLINE void fit_add(plane_fit *fit, wide2 at, wide z, wide weight)
{
    const wide u = weight * at.u, v = weight * at.v;
    fit->total += weight;
    fit->u += u;
    fit->v += v;
    fit->uu += u * at.u;
    fit->uv += u * at.v;
    fit->vv += v * at.v;
    fit->z += weight * z;
    fit->uz += u * z;
    fit->vz += v * z;
}

/* Solves C x = right, where C is the covariance of the points' (u, v). Gives 0 if they are too few,
 * or nearly in a line. */
FFX_INLINE wide2 fit_solve(const plane_fit *fit, wide2 right)
{
    const wide uu = fit->uu - fit->u * fit->u / fit->total;
    const wide uv = fit->uv - fit->u * fit->v / fit->total;
    const wide vv = fit->vv - fit->v * fit->v / fit->total;
    const wide determinant = uu * vv - uv * uv;
    const wide_int solvable = determinant > 0.02f * (uu + vv) * (uu + vv) + 1e-12f;
    const wide scale = wide_keep(solvable, 1 / determinant);
    return (wide2){(vv * right.u - uv * right.v) * scale, (uu * right.v - uv * right.u) * scale};
}

/* The unit normal of the fitted plane, where z was measured along `normal`. */
FFX_INLINE wide3 fit_normal(const plane_fit *fit, wide3 normal)
{
    const wide mean = fit->z / fit->total;
    const wide2 slope = fit_solve(fit, (wide2){fit->uz - fit->u * mean, fit->vz - fit->v * mean});
    normal = wide3_add_scaled(normal, fit->u_axis, -slope.u);
    return unit(wide3_add_scaled(normal, fit->v_axis, -slope.v));
}

#endif
