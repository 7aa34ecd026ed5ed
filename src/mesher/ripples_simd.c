/* Finds each vertex's displacement, as the mean of the cylinders that contain it. The cylinders
 * fill the lanes. */
#include "exec/parallel.h"
#include "math/wide.h"
#include "mesher/ripples.h"
#include "spatial/cell_walk.h"

/* The least divisor of the weighted mean, a fifth of the usual sum of the cylinders' weights. Where
 * the sum is lower, the waves fade out. */
#define MIN_WEIGHT 0.6f

typedef struct cylinder_sums {
    wide weight;
    wide3 shift, velocity;
} cylinder_sums;

FFX_INLINE void add_cylinders(const ffx_ripples *ripples, wide3 vertex, ffx_run run,
                              cylinder_sums *sums)
{
    const float across_scale = 1 / (ripples->radius * ripples->radius);
    const float along_scale = 1 / (FFX_CYLINDER_DEPTH * FFX_CYLINDER_DEPTH);
    for (uint32_t k = run.begin; k < run.end; k += FFX_LANES) {
        const wide3 offset = wide3_sub(vertex, wide3_load(ripples->centre, k));
        const wide3 normal = wide3_load(ripples->normal, k);
        const wide along = wide3_dot(offset, normal);
        const wide core = 1 - (wide3_dot(offset, offset) - along * along) * across_scale;
        const wide taper = 1 - along * along * along_scale;
        const wide_int contains = (core > 0) & (taper > 0) & wide_before(k, run.end);
        if (!wide_bits(contains))
            continue;
        /* Following half the wave's slope to the vertex restores what averaging takes off the
         * crests. */
        const wide height = wide_load(ripples->height + k) +
                            0.5f * wide3_dot(wide3_load(ripples->slope, k), offset);
        const wide weight = core * core * taper, share = weight * taper;
        sums->weight += wide_keep(contains, weight);
        sums->shift = wide3_add_scaled(sums->shift, normal, wide_keep(contains, share * height));
        sums->velocity = wide3_add_scaled(
            sums->velocity, normal, wide_keep(contains, share * wide_load(ripples->rate + k)));
    }
}

FFX_INLINE ffx_vec3 total_of(wide3 v, float scale)
{
    return v3_scale(v3(wide_sum(v.x), wide_sum(v.y), wide_sum(v.z)), scale);
}

typedef struct sample_job {
    const ffx_ripples *ripples;
    const ffx_mesh *mesh;
} sample_job;

static void sample_range(const void *data, ffx_range range)
{
    const sample_job *job = data;
    const ffx_ripples *ripples = job->ripples;
    const ffx_mesh *mesh = job->mesh;
    ffx_cell_walk walk = {0};
    ffx_cell last = {0};
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_vec3 vertex = v3_scale(mesh->vertices[i], 1 / ripples->unit);
        const ffx_cell cell = ffx_cells_locate(&ripples->cells, vertex);
        if (cell.x != last.x || cell.y != last.y || cell.z != last.z)
            ffx_cell_walk_to(&ripples->cells, &walk, last = cell, 1);
        cylinder_sums sums = {0};
        for (int r = 0; r < FFX_NEAR_RUNS; r++)
            add_cylinders(ripples, wide3_set(vertex), walk.runs[r], &sums);
        const float scale = ripples->unit / max_f(wide_sum(sums.weight), MIN_WEIGHT);
        ripples->shifts[i] = total_of(sums.shift, scale);
        ripples->velocities[i] = total_of(sums.velocity, scale);
    }
}

void FFX_SIMD_FUNCTION(ffx_ripples_sample)(const ffx_context *context, const ffx_ripples *ripples,
                                           const ffx_mesh *mesh)
{
    ffx_parallel_for(context, 0, mesh->vertex_count, mesh->vertex_count, sample_range,
                     &(sample_job){ripples, mesh});
}
