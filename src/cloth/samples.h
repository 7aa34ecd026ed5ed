/* Boundary samples: points fixed to a cloth's vertices, edges and triangles by barycentric weights,
 * through which a liquid feels it. They follow the cloth, and have no motion of their own. */
#ifndef FFX_CLOTH_SAMPLES_H
#define FFX_CLOTH_SAMPLES_H

#include "cloth/cloth.h"
#include "cloth/sample_math.h"

/* A point fixed to the cloth. The vertices that it does not need repeat the first. */
typedef struct ffx_sample_point {
    uint32_t vertex[3];
    float weight[3]; /* Barycentric. */
} ffx_sample_point;

/* The samples of one cloth: first those on vertices, then on edges, then inside triangles. A zeroed
 * set is ready for use. Arrays may move in ffx_cloth_samples_update. */
typedef struct ffx_cloth_samples {
    size_t count;
    ffx_sample_point *points;

    /* The spacing in metres for which `edge_parts` and `shapes` were made, or 0. Only those two
     * depend on the cloth's history. */
    float spacing;
    uint32_t *edge_parts;      /* Per edge: the number of segments between its samples. */
    ffx_sampled_shape *shapes; /* Of the triangles, when their interiors were sampled. */
    uint32_t *first;           /* The first sample of each vertex, edge and triangle. */
} ffx_cloth_samples;

/* Samples the cloth at `spacing` metres, or resamples the edges and triangles that have changed too
 * much since. It is cheap when none has. After a failure (FFX_ERROR_LIMIT beyond
 * FFX_MAX_CLOTH_SAMPLES, or memory) the set is empty. Memory comes from the cloth's context. */
ffx_status ffx_cloth_samples_update(ffx_cloth_samples *samples, const ffx_cloth *cloth,
                                    float spacing);

/* Forgets how edges and triangles were divided, so that the caller may fill in `edge_parts` and
 * `shapes`. */
ffx_status ffx_cloth_samples_reset(ffx_cloth_samples *samples, const ffx_cloth *cloth,
                                   float spacing);

/* FFX_ERROR_LIMIT if that many samples, at `spacing` metres, are more than is allowed. */
ffx_status ffx_cloth_samples_check(uint64_t total, float spacing);

/* Interpolates the cloth's `position` or `velocity` at each sample, into three columns. */
void ffx_cloth_samples_blend(const ffx_cloth_samples *samples, const ffx_cloth *cloth,
                             const ffx_vec4 *on_vertices, float *const columns[3]);

/* Gives each sample its share of the cloth's present area, in m^2. */
void ffx_cloth_samples_weigh(const ffx_cloth_samples *samples, const ffx_cloth *cloth, float *area);

void ffx_cloth_samples_free(ffx_cloth_samples *samples);

#endif
