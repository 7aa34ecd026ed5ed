/* Tells spray from the body of the water by the number density of particles.
 *
 * Sprites have to be large to close up into a surface, which would make every lone drop a ball of
 * deep water. Spray is drawn smaller, and paler, as real spray is. */
#include "core/memory.h"
#include "exec/parallel.h"
#include "preview/sprites.h"

#include <string.h>

#define SPRAY_SHRINKAGE 0.38f
#define SPRAY_WHITENESS 0.55f

/* Counts of particles in cells two spacings wide. A grid too large for the table wraps around it,
 * which at worst mistakes a few drops for water. */
typedef struct density_grid {
    uint32_t *counts;
    uint32_t mask, row, layer;
    ffx_vec3 origin;
    float per_metre;
} density_grid;

static ffx_status lay_out(const ffx_drawing *drawing, density_grid *grid)
{
    const ffx_particle_view *set = drawing->set;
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
    FFX_TRY(FFX_RESERVE(context, drawing->preview->cell_counts, length));
    memset(drawing->preview->cell_counts, 0, length * sizeof(uint32_t));
    const uint32_t row = ((uint32_t)columns + 2) | 1, layer = row * (((uint32_t)rows + 2) | 1);
    *grid = (density_grid){
        drawing->preview->cell_counts, (uint32_t)(length - 1), row, layer, box.lower, 1 / cell};
    return FFX_OK;
}

/* The cell that holds `point`, when the grid is moved by `shift` cells, and where in it that is. */
static inline uint32_t locate(const density_grid *grid, ffx_vec3 point, float shift,
                              ffx_vec3 *within)
{
    ffx_vec3 place = v3_add_scaled(v3_all(-shift), v3_sub(point, grid->origin), grid->per_metre);
    place = v3_min(v3_max(place, v3_all(0)), v3_all(1e9f));
    const int x = (int)place.x, y = (int)place.y, z = (int)place.z;
    *within = v3_sub(place, v3((float)x, (float)y, (float)z));
    return (uint32_t)x + (uint32_t)y * grid->row + (uint32_t)z * grid->layer;
}

static inline float along_row(const density_grid *grid, uint32_t cell, float share)
{
    const float left = (float)grid->counts[cell & grid->mask];
    return left + share * ((float)grid->counts[(cell + 1) & grid->mask] - left);
}

static inline float across_layer(const density_grid *grid, uint32_t cell, ffx_vec3 share)
{
    const float low = along_row(grid, cell, share.x);
    return low + share.y * (along_row(grid, cell + grid->row, share.x) - low);
}

/* Particles per cell, interpolated: at most 1 at a lone one, and 2^dimensions within the water. */
static inline float density_at(const density_grid *grid, ffx_vec3 point, int dimensions)
{
    ffx_vec3 share;
    const uint32_t cell = locate(grid, point, 0.5f, &share);
    const float back = across_layer(grid, cell, share);
    const float front = across_layer(grid, cell + grid->layer, share);
    return dimensions == 2 ? back + front : back + share.z * (front - back);
}

typedef struct spray_job {
    const ffx_drawing *drawing;
    density_grid grid;
} spray_job;

static void count_particles(const void *data, ffx_range range)
{
    const spray_job job = *(const spray_job *)data;
    float *const *position = job.drawing->set->position;
    for (size_t i = range.begin; i < range.end; i++) {
        ffx_vec3 within;
        const uint32_t cell = locate(&job.grid, v3_load(position, i), 0, &within);
        __atomic_fetch_add(&job.grid.counts[cell & job.grid.mask], 1, __ATOMIC_RELAXED);
    }
}

static void shrink_spray(const void *data, ffx_range range)
{
    const spray_job job = *(const spray_job *)data;
    const ffx_particle_view *set = job.drawing->set;
    const ffx_sprites sprites = job.drawing->preview->sprites;
    for (size_t i = range.begin; i < range.end; i++) {
        if (sprites.radius[i] == 0)
            continue;
        const float density =
            density_at(&job.grid, v3_load(set->position, i), set->config.dimensions);
        const float spray = clamp_f(2 - density, 0, 1);
        sprites.radius[i] =
            max_f(sprites.radius[i] * (1 - SPRAY_SHRINKAGE * spray), FFX_MIN_SPRITE_RADIUS);
        sprites.whiteness[i] = max_f(sprites.whiteness[i], SPRAY_WHITENESS * spray);
    }
}

ffx_status ffx_preview_mark_spray(const ffx_drawing *drawing)
{
    const ffx_context *context = drawing->preview->handle.context;
    const size_t count = drawing->set->count;
    spray_job job = {.drawing = drawing};
    FFX_TRY(lay_out(drawing, &job.grid));
    ffx_parallel_for(context, 0, count, count, count_particles, &job);
    ffx_parallel_for(context, 0, count, count, shrink_spray, &job);
    return FFX_OK;
}
