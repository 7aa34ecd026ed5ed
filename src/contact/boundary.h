/* A movable boundary: all that a liquid solver knows of cloth.
 *
 * It is a two-sided surface of triangles, covered with samples. Its owner keeps the arrays up to
 * date, and the solver drives it through the operations. */
#ifndef FFX_CONTACT_BOUNDARY_H
#define FFX_CONTACT_BOUNDARY_H

#include "bodies/colliders.h"
#include "core/context.h"
#include "exec/parallel.h"
#include "geometry/bvh/bvh.h"
#include "math/vec.h"

typedef struct ffx_boundary ffx_boundary;

typedef struct ffx_boundary_operations {
    /* Renews the samples where the surface has changed, and sets their positions and areas. Their
     * number and arrays may change. */
    ffx_status (*resample)(ffx_boundary *boundary);
    /* Remembers the state for `rewind`, and sets `marked_position`. */
    void (*mark)(ffx_boundary *boundary);
    void (*rewind)(ffx_boundary *boundary);
    /* Advances the surface by `dt` seconds under `force` and its own forces. */
    ffx_status (*advance)(ffx_boundary *boundary, double dt);
    /* Applies an impulse in N s to a vertex. */
    void (*push)(ffx_boundary *boundary, uint32_t vertex, ffx_vec3 impulse);
} ffx_boundary_operations;

/* Statistics that the solver adds to: contact substeps, CCD corrections, and lists of samples that
 * overflowed. */
typedef struct ffx_boundary_counts {
    uint64_t substeps, corrections, crowded;
} ffx_boundary_counts;

struct ffx_boundary {
    const ffx_boundary_operations *operations;
    float friction;        /* 0 is free slip. */
    double stable_substep; /* The longest stable substep in seconds, under its own forces alone. */
    ffx_boundary_counts counts;

    /* The colliders and walls that the surface meets. The solver sets them before its first `mark`.
     * After each `mark` it places the colliders at the end of the time that it will advance
     * through. */
    ffx_colliders *colliders; /* May be NULL. The surface pushes them. */
    ffx_box domain;           /* Infinite where there is no wall. */

    size_t vertex_count, triangle_count;
    ffx_triangle *triangles;
    ffx_vec3 *position, *marked_position, *velocity;
    float *inverse_mass; /* 0 at a pinned vertex. */
    ffx_vec3 *force;     /* Newtons. The solver writes it. */

    ffx_bvh tree;    /* A BVH over the triangles' sweeps from marked_position to position. */
    ffx_box *sweeps; /* Per triangle: the bounds of that sweep, which is a leaf of `tree`. */

    bool sampled; /* The liquid feels samples, and not only contacts. */
    size_t sample_count;
    float *sample_position[3], *sample_area; /* As of the last `resample`. Areas are in m^2. */
};

/* The rate at which liquid loses its slip on the boundary, in sqrt(g / spacing). It is 10 at full
 * friction. */
static inline float ffx_boundary_slip_decay(const ffx_boundary *boundary)
{
    return boundary->friction / (1 - 0.9f * boundary->friction);
}

/* Sets the colliders and the domain, and refits `tree`. It comes first in a solver's step. */
void ffx_boundary_begin(const ffx_context *context, ffx_boundary *boundary,
                        ffx_colliders *colliders, ffx_box domain);

/* Refits `tree`, which the owner has built, to the motion since the mark. */
void ffx_boundary_sweep(const ffx_context *context, ffx_boundary *boundary);

/* Whether a triangle, as it is now, lies between two points. Safe on worker threads. */
bool ffx_boundary_separates(const ffx_boundary *boundary, ffx_vec3 a, ffx_vec3 b);

/* The highest speed of a vertex within `region`. */
float ffx_boundary_speed(const ffx_boundary *boundary, ffx_box region);

#endif
