/* Finds the tiles that the surface may pass through, and reserves their arrays. */
#include "mesher/mesher.h"

#include "core/memory.h"
#include "exec/parallel.h"

#include <stdlib.h>

/* No surface lies farther than this from a particle, in spacings. */
#define SURFACE_REACH 1.5f

static float tile_size(const ffx_mesher *mesher)
{
    return FFX_BRICK * mesher->spacing;
}

static uint64_t neighbour_key(uint64_t key, int which)
{
    for (int axis = 0; axis < 3; axis++)
        key += (uint64_t)(int64_t)ffx_neighbour_tile_offset(which, axis) << axis * FFX_TILE_BITS;
    return key;
}

static void locate_tile(const ffx_mesher *mesher, uint64_t key, ffx_mesher_tile *tile)
{
    const float size = tile_size(mesher);
    for (int axis = 0; axis < 3; axis++) {
        /* The bins' origin follows the liquid, and its rounding must not move the grid. */
        const double first = round(v3_get(mesher->bins.origin, axis) / (double)size);
        tile->corner[axis] = (first + ffx_tile_coordinate(key, axis) - FFX_CENTRE_CELL) * size;
    }
    const ffx_vec3 centre = ffx_tile_point(tile, size, 0.5f, 0.5f, 0.5f);
    const float reach = 2.7f * size; /* Over half a halo's diagonal. */
    tile->near_box = !box_contains(box_expand(mesher->walls.box, -1.5f * size), centre);
    tile->near_collider = ffx_mesher_walls_distance(&mesher->walls, centre, reach, NULL) < reach;
    const float shell_reach = 1.2f * size; /* Over half the tile's diagonal plus two spacings. */
    tile->near_shell = ffx_colliders_distance(&mesher->walls.shells, centre, shell_reach, NULL,
                                              NULL) < shell_reach;
}

/* Bit n is set if the surface of the tile's particles may reach neighbours[n]. */
static uint32_t tiles_needed(const ffx_mesher *mesher, const ffx_particle_view *particles,
                             uint64_t key, ffx_run run)
{
    ffx_mesher_tile tile;
    locate_tile(mesher, key, &tile);
    if (tile.near_collider) /* The blurs need the solid fraction, which only tiles hold. */
        return (1u << FFX_TILE_NEIGHBOURS) - 1;

    ffx_box bounds = box_empty();
    for (uint32_t k = run.begin; k < run.end; k++)
        bounds = box_include(bounds, v3_load(particles->position, mesher->bins.sort.order[k]));
    const float reach = SURFACE_REACH + mesher->cell_size / mesher->spacing;
    uint32_t needed = 1u << FFX_OWN_TILE;
    for (int axis = 0, shift = 1; axis < 3; axis++, shift *= 3) {
        const float lower =
            ffx_tile_along(&tile, mesher->spacing, axis, v3_get(bounds.lower, axis));
        const float upper =
            ffx_tile_along(&tile, mesher->spacing, axis, v3_get(bounds.upper, axis));
        needed |= (lower < reach ? needed >> shift : 0) |
                  (upper > FFX_BRICK - reach ? needed << shift : 0);
    }
    return needed;
}

/* The tile key of a bin. Bins are numbered as the sort's keys are. */
static uint64_t key_of_bin(const ffx_cells *bins, size_t bin)
{
    return bins->strips.keys[bin / FFX_STRIP] + bin % FFX_STRIP;
}

static ffx_status check_extent(const ffx_mesher *mesher, uint64_t key)
{
    for (int axis = 0; axis < 3; axis++) {
        if (abs((int)ffx_tile_coordinate(key, axis) - FFX_CENTRE_CELL) >= FFX_MAX_CELL_OFFSET)
            return ffx_fail(FFX_ERROR_LIMIT,
                            "a particle lies over %g m from the bulk of the liquid, which is too "
                            "far for its spacing; remove the strays",
                            FFX_MAX_CELL_OFFSET * (double)tile_size(mesher));
    }
    return FFX_OK;
}

typedef struct bin_job {
    const ffx_mesher *mesher;
    const ffx_particle_view *particles;
} bin_job;

static void find_needed_tiles(const void *data, ffx_range range)
{
    const bin_job *job = data;
    const ffx_mesher *mesher = job->mesher;
    const uint32_t *start = mesher->bins.sort.start;
    for (size_t bin = range.begin; bin < range.end; bin++) {
        const ffx_run run = {start[bin], start[bin + 1]};
        mesher->needed[bin] =
            run.begin < run.end
                ? tiles_needed(mesher, job->particles, key_of_bin(&mesher->bins, bin), run)
                : 0;
    }
}

static ffx_status list_tiles(ffx_mesher *mesher, const ffx_particle_view *particles)
{
    ffx_context *context = mesher->handle.context;
    const ffx_cells *bins = &mesher->bins;
    const size_t bin_count = bins->strips.count * FFX_STRIP;
    FFX_TRY(FFX_RESERVE(context, mesher->needed, bin_count));
    ffx_parallel_for(context, 0, bin_count, particles->count, find_needed_tiles,
                     &(bin_job){mesher, particles});
    FFX_TRY(ffx_tile_table_clear(context, &mesher->table));
    for (size_t bin = 0; bin < bin_count; bin++) {
        const uint64_t key = key_of_bin(bins, bin);
        if (mesher->needed[bin])
            FFX_TRY(check_extent(mesher, key));
        for (uint32_t rest = mesher->needed[bin]; rest; rest &= rest - 1)
            FFX_TRY(ffx_tile_table_insert(context, &mesher->table,
                                          neighbour_key(key, __builtin_ctz(rest))));
    }
    ffx_tile_table_sort(&mesher->table);
    mesher->tile_count = mesher->table.count;
    return FFX_RESERVE(context, mesher->tiles, mesher->tile_count);
}

static void initialise_tiles(const void *job, ffx_range range)
{
    const ffx_mesher *mesher = job;
    for (size_t number = range.begin; number < range.end; number++) {
        const uint64_t key = mesher->table.keys[number];
        const int32_t x = (int32_t)ffx_tile_coordinate(key, 0);
        ffx_mesher_tile *tile = &mesher->tiles[number];
        *tile = (ffx_mesher_tile){
            .particles = ffx_cells_row(&mesher->bins, x, x, (int32_t)ffx_tile_coordinate(key, 1),
                                       (int32_t)ffx_tile_coordinate(key, 2)),
        };
        locate_tile(mesher, key, tile);
        for (int which = 0; which < FFX_TILE_NEIGHBOURS; which++)
            tile->neighbours[which] =
                ffx_tile_table_find(&mesher->table, neighbour_key(key, which));
    }
}

static ffx_status reserve_grids(ffx_mesher *mesher, size_t particle_count)
{
    ffx_context *context = mesher->handle.context;
    const size_t count = mesher->tile_count, rows = count * (size_t)(mesher->cells * mesher->cells);
    uint32_t splat_count = 0;
    for (ffx_mesher_tile *tile = mesher->tiles; tile < mesher->tiles + count; tile++)
        tile->splat = tile->particles.begin < tile->particles.end ? splat_count++ : FFX_NO_TILE;
    FFX_TRY(ffx_check_budget(
        context, ffx_shortfall(mesher->splats, splat_count * sizeof(ffx_splat)) +
                     6 * ffx_shortfall(mesher->liquid_fraction, count * sizeof(ffx_brick)) +
                     ffx_shortfall(mesher->inside, rows * sizeof *mesher->inside)));
    FFX_TRY(FFX_RESERVE(context, mesher->splats, splat_count));
    FFX_TRY(FFX_RESERVE(context, mesher->liquid_fraction, count));
    FFX_TRY(
        FFX_RESERVE(context, mesher->solid_fraction, mesher->walls.colliders.count ? count : 0));
    FFX_TRY(FFX_RESERVE(context, mesher->narrow, count));
    FFX_TRY(FFX_RESERVE(context, mesher->broad, count));
    FFX_TRY(FFX_RESERVE(context, mesher->detail, count));
    FFX_TRY(FFX_RESERVE(context, mesher->excess, count));
    FFX_TRY(FFX_RESERVE(context, mesher->level, count));
    FFX_TRY(FFX_RESERVE(context, mesher->metaballs, particle_count));
    FFX_TRY(FFX_RESERVE(context, mesher->inside, rows));
    FFX_TRY(FFX_RESERVE(context, mesher->cut_rows, rows));
    mesher->scratch_length = ffx_mesher_scratch_length(mesher->cells);
    return FFX_RESERVE(context, mesher->scratch,
                       mesher->scratch_length * (size_t)ffx_thread_count(context));
}

ffx_status ffx_mesher_find_tiles(ffx_mesher *mesher, const ffx_particle_view *particles)
{
    FFX_TRY(ffx_cells_build(mesher->handle.context, &mesher->bins, particles->position,
                            particles->count, tile_size(mesher)));
    FFX_TRY(list_tiles(mesher, particles));
    ffx_parallel_for(mesher->handle.context, 0, mesher->tile_count, 16 * mesher->tile_count,
                     initialise_tiles, mesher);
    return reserve_grids(mesher, particles->count);
}

void ffx_mesher_free_tiles(ffx_mesher *mesher)
{
    ffx_cells_free(&mesher->bins);
    ffx_tile_table_free(&mesher->table);
    void *const arrays[] = {mesher->needed,          mesher->tiles,          mesher->splats,
                            mesher->liquid_fraction, mesher->solid_fraction, mesher->narrow,
                            mesher->broad,           mesher->detail,         mesher->level,
                            mesher->metaballs,       mesher->cut_rows,       mesher->inside,
                            mesher->excess,          mesher->scratch};
    for (size_t i = 0; i < FFX_COUNT_OF(arrays); i++)
        ffx_free(arrays[i]);
}
