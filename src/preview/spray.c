/* Tells spray from the body of the water by how many particles share the space round each.
 *
 * Blobs have to be large to close up into a surface, which would make every lone drop a ball of
 * deep water. Spray is drawn smaller, and paler, as real spray is. */
#include "core/memory.h"
#include "exec/parallel.h"
#include "preview/dots.h"

#include <string.h>

#define SPRAY_SHRINKAGE 0.38f
#define SPRAY_WHITENESS 0.55f

/* Counts in cells two spacings wide. A grid too large for the table wraps round it, which at worst
 * mistakes a few drops for water. */
typedef struct census {
    uint32_t *counts;
    uint32_t mask, row, layer;
    ffx_vec3 origin;
    float per_metre;
} census;

static ffx_status lay_out(const ffx_drawing *drawing, census *grid)
{
    const ffx_particles *set = drawing->set;
    ffx_context *context = drawing->preview->handle.context;
    const float cell = 2 * set->config.spacing;
    ffx_box box = ffx_points_bounds(context, set->position, set->count);
    /* The cells stay put from frame to frame, so still water does not flicker. */
    const ffx_vec3 first = v3_add_scaled(v3_all(-1), box.lower, 1 / cell);
    box.lower = v3_scale(v3(floorf(first.x), floorf(first.y), floorf(first.z)), cell);
    const float columns = clamp_f((box.upper.x - box.lower.x) / cell, 0, 1e6f);
    const float rows = clamp_f((box.upper.y - box.lower.y) / cell, 0, 1e6f);

    size_t length = 1 << 17;
    while (length < 2 * set->count)
        length *= 2;
    FFX_TRY(FFX_RESERVE(context, drawing->preview->crowding, length));
    memset(drawing->preview->crowding, 0, length * sizeof(uint32_t));
    const uint32_t row = ((uint32_t)columns + 2) | 1, layer = row * (((uint32_t)rows + 2) | 1);
    *grid = (census){
        drawing->preview->crowding, (uint32_t)(length - 1), row, layer, box.lower, 1 / cell};
    return FFX_OK;
}

/* The cell that holds `point`, when the grid is moved by `shift` cells, and where in it that is. */
static inline uint32_t locate(const census *grid, ffx_vec3 point, float shift, ffx_vec3 *within)
{
    ffx_vec3 place = v3_add_scaled(v3_all(-shift), v3_sub(point, grid->origin), grid->per_metre);
    place = v3_min(v3_max(place, v3_all(0)), v3_all(1e9f));
    const int x = (int)place.x, y = (int)place.y, z = (int)place.z;
    *within = v3_sub(place, v3((float)x, (float)y, (float)z));
    return (uint32_t)x + (uint32_t)y * grid->row + (uint32_t)z * grid->layer;
}

static inline float along_row(const census *grid, uint32_t cell, float share)
{
    const float left = (float)grid->counts[cell & grid->mask];
    return left + share * ((float)grid->counts[(cell + 1) & grid->mask] - left);
}

static inline float across_layer(const census *grid, uint32_t cell, ffx_vec3 share)
{
    const float low = along_row(grid, cell, share.x);
    return low + share.y * (along_row(grid, cell + grid->row, share.x) - low);
}

/* Particles a cell: at most 1 for a lone one, and 2^dimensions within the water. */
static inline float crowd_at(const census *grid, ffx_vec3 point, int dimensions)
{
    ffx_vec3 share;
    const uint32_t cell = locate(grid, point, 0.5f, &share);
    const float back = across_layer(grid, cell, share);
    const float front = across_layer(grid, cell + grid->layer, share);
    return dimensions == 2 ? back + front : back + share.z * (front - back);
}

ffx_status ffx_preview_mark_spray(const ffx_drawing *drawing)
{
    const ffx_particles *set = drawing->set;
    const ffx_dots dots = drawing->preview->dots;
    census grid;
    FFX_TRY(lay_out(drawing, &grid));

    FFX_PARALLEL_FOR(drawing->preview->handle.context, set->count)
    for (size_t i = 0; i < set->count; i++) {
        ffx_vec3 within;
        const uint32_t cell = locate(&grid, v3_load(set->position, i), 0, &within);
        __atomic_fetch_add(&grid.counts[cell & grid.mask], 1, __ATOMIC_RELAXED);
    }

    FFX_PARALLEL_FOR(drawing->preview->handle.context, set->count)
    for (size_t i = 0; i < set->count; i++) {
        if (dots.radius[i] == 0)
            continue;
        const float crowd = crowd_at(&grid, v3_load(set->position, i), set->config.dimensions);
        const float spray = clamp_f(2 - crowd, 0, 1);
        dots.radius[i] = max_f(dots.radius[i] * (1 - SPRAY_SHRINKAGE * spray), FFX_SMALLEST_DOT);
        dots.white[i] = max_f(dots.white[i], SPRAY_WHITENESS * spray);
    }
    return FFX_OK;
}
