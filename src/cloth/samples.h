/* Boundary samples: points fixed to a cloth's vertices, edges and triangles by barycentric weights,
 * through which a liquid feels it. They have no state of their own. */
#ifndef FFX_CLOTH_SAMPLES_H
#define FFX_CLOTH_SAMPLES_H

#include "cloth/cloth.h"

enum {
    FFX_MAX_CLOTH_SAMPLES = 1 << 24
};

/* The shape that a triangle had when its interior was sampled, in sample spacings. */
typedef struct ffx_sampled_shape {
    float side[3], height;
} ffx_sampled_shape;

/* The samples of one cloth: first those on vertices, then on edges, then inside triangles. A zeroed
 * set is ready for use. Arrays may move in ffx_cloth_samples_update. */
typedef struct ffx_cloth_samples {
    size_t count;
    uint32_t *vertex;   /* Three per sample; those that it does not need repeat the first. */
    float *weight;      /* Three per sample, with a sum of 1. */
    uint32_t *triangle; /* One that the sample lies on. */
    uint64_t layouts;   /* Goes up whenever the above change. */

    /* Set by ffx_cloth_samples_place. */
    float *position[3], *velocity[3];
    float *inverse_mass; /* Sum of weight^2 / mass: its response to an impulse on it alone. */

    float spacing;
    uint32_t *edge_parts;
    ffx_sampled_shape *shapes;
    uint32_t *first; /* The first sample of each vertex, edge and triangle. */
    uint32_t *keys;
    ffx_sort shares; /* At each vertex, the indices into `weight` that are its own and not 0. */
} ffx_cloth_samples;

/* Samples the cloth at `spacing` metres, or resamples the edges and triangles that have changed too
 * much since. It is cheap when none has. After a failure (FFX_ERROR_LIMIT beyond
 * FFX_MAX_CLOTH_SAMPLES, or memory) the set is empty. Memory comes from the cloth's context. */
ffx_status ffx_cloth_samples_update(ffx_cloth_samples *samples, const ffx_cloth *cloth,
                                    float spacing);

/* Sets position, velocity and inverse_mass from the vertices. */
void ffx_cloth_samples_place(ffx_cloth_samples *samples, const ffx_cloth *cloth);

/* Overwrites `on_vertices` with each vertex's share of the forces, or impulses, on the samples.
 * Total force, torque and power are kept. */
void ffx_cloth_samples_gather(const ffx_cloth_samples *samples, const ffx_cloth *cloth,
                              float *const on_samples[3], ffx_vec3 *on_vertices);

/* The same for one number per sample, such as a mass. */
void ffx_cloth_samples_gather_scalar(const ffx_cloth_samples *samples, const ffx_cloth *cloth,
                                     const float *on_samples, float *on_vertices);

void ffx_cloth_samples_free(ffx_cloth_samples *samples);

#endif
