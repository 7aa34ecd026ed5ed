/* The mean of the columns that hold each vertex. The columns fill the lanes. */
#include "exec/parallel.h"
#include "math/wide.h"
#include "mesher/ripples.h"
#include "spatial/cell_walk.h"

#define LEAST_WEIGHT 0.6f /* A fifth of the usual. With less, the waves fade out. */

typedef struct column_sums {
    wide weight;
    wide3 shift, speed;
} column_sums;

FFX_INLINE void add_columns(const ffx_ripples *ripples, wide3 vertex, ffx_run run,
                            column_sums *sums)
{
    const float across_scale = 1 / (ripples->radius * ripples->radius);
    const float along_scale = 1 / (FFX_COLUMN_DEPTH * FFX_COLUMN_DEPTH);
    for (uint32_t k = run.begin; k < run.end; k += FFX_LANES) {
        const wide3 offset = wide3_sub(vertex, wide3_load(ripples->middle, k));
        const wide3 normal = wide3_load(ripples->normal, k);
        const wide along = wide3_dot(offset, normal);
        const wide core = 1 - (wide3_dot(offset, offset) - along * along) * across_scale;
        const wide taper = 1 - along * along * along_scale;
        const wide_int held = (core > 0) & (taper > 0) & wide_before(k, run.end);
        if (!wide_bits(held))
            continue;
        /* Half the slope gives back what a mean would take off the crests. */
        const wide height = wide_load(ripples->height + k) +
                            0.5f * wide3_dot(wide3_load(ripples->slope, k), offset);
        const wide weight = core * core * taper, share = weight * taper;
        sums->weight += wide_keep(held, weight);
        sums->shift = wide3_add_scaled(sums->shift, normal, wide_keep(held, share * height));
        sums->speed = wide3_add_scaled(sums->speed, normal,
                                       wide_keep(held, share * wide_load(ripples->rate + k)));
    }
}

FFX_INLINE ffx_vec3 total_of(wide3 v, float scale)
{
    return v3_scale(v3(wide_sum(v.x), wide_sum(v.y), wide_sum(v.z)), scale);
}

void FFX_KERNEL(ffx_ripples_sample)(const ffx_context *context, const ffx_ripples *ripples,
                                    const ffx_mesh *mesh)
{
    const ffx_blocks blocks = ffx_blocks_of(mesh->vertex_count, 1024);
    FFX_PARALLEL_TASKS(context, mesh->vertex_count)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        ffx_cell_walk walk = {0};
        ffx_cell last = {0};
        for (size_t i = range.begin; i < range.end; i++) {
            const ffx_vec3 vertex = v3_scale(mesh->vertices[i], 1 / ripples->unit);
            const ffx_cell cell = ffx_cells_locate(&ripples->cells, vertex);
            if (cell.x != last.x || cell.y != last.y || cell.z != last.z)
                ffx_cell_walk_to(&ripples->cells, &walk, last = cell, 1);
            column_sums sums = {0};
            for (int r = 0; r < FFX_NEAR_RUNS; r++)
                add_columns(ripples, wide3_set(vertex), walk.runs[r], &sums);
            const float scale = ripples->unit / max_f(wide_sum(sums.weight), LEAST_WEIGHT);
            ripples->shifts[i] = total_of(sums.shift, scale);
            ripples->speeds[i] = total_of(sums.speed, scale);
        }
    }
}
