/* Cuts the bricks that the grid's rows need, and keeps those whose colliders have not moved. */
#include "grid/cut_cells/brick.h"

#include "core/memory.h"
#include "exec/parallel.h"

#include <stdatomic.h>
#include <string.h>

typedef struct ffx_brick_task {
    int32_t corner[3];   /* Its first element, from the domain's corner. */
    uint32_t grid_tile;  /* The brick's tile in the grid's rows. */
    uint32_t tile, part; /* Its tile in the cache, and its number within that. */
    ffx_brick last;      /* The same brick in the last cache. */
    bool done;
} brick_task;

static uint64_t signature_of_frame(const ffx_grid_frame *frame)
{
    uint32_t words[sizeof *frame / sizeof(uint32_t)];
    memcpy(words, frame, sizeof words);
    uint64_t signature = 0;
    for (size_t n = 0; n < FFX_COUNT_OF(words); n++)
        signature = hash_u64(signature + words[n]);
    return signature;
}

static uint64_t signature_of(const ffx_grid *grid, const ffx_colliders *colliders, ffx_box bounds)
{
    uint64_t signature = 0;
    for (uint32_t cursor = 0, i; ffx_colliders_next(colliders, bounds, &cursor, &i);)
        signature = hash_u64(hash_u64(signature + i) + colliders->items[i].revision) | 1;
    return signature ? hash_u64(signature + grid->cut.frame_signature) | 1 : 0;
}

static void corner_of_tile(uint64_t key, int32_t corner[3])
{
    for (int axis = 0; axis < 3; axis++)
        corner[axis] = (int32_t)ffx_tile_coordinate(key, axis) * ROW - FIRST_CELL;
}

/* A hash of all that the cut nodes depend on: the rows, in their order, and the colliders
 * in them. */
static uint64_t signature_of_layout(const ffx_grid *grid, const ffx_colliders *colliders)
{
    uint64_t signature = 0;
    for (size_t tile = 0; tile < grid->rows.tiles.count; tile++) {
        int32_t corner[3];
        corner_of_tile(grid->rows.tiles.keys[tile], corner);
        signature = hash_u64(signature + grid->rows.tiles.keys[tile]);
        signature = hash_u64(signature + grid->rows.masks[tile]);
        signature += signature_of(grid, colliders, ffx_brick_bounds(&grid->frame, corner, ROW));
    }
    return hash_u64(signature) | 1;
}

/* Adds a task for each brick of a tile that has rows, if a collider is near the tile. */
static ffx_status list_bricks(ffx_grid *grid, const ffx_colliders *colliders, uint32_t grid_tile,
                              size_t *count)
{
    ffx_cut_cells *cut = &grid->cut;
    const uint64_t key = grid->rows.tiles.keys[grid_tile];
    int32_t corner[3];
    corner_of_tile(key, corner);
    uint32_t cursor = 0, any;
    if (!ffx_colliders_next(colliders, ffx_brick_bounds(&grid->frame, corner, ROW), &cursor, &any))
        return FFX_OK;

    const uint32_t tile = (uint32_t)cut->cache.tiles.count;
    const uint32_t last = cut->last_cache.tiles.count
                              ? ffx_tile_table_find(&cut->last_cache.tiles, key)
                              : FFX_NO_TILE;
    FFX_TRY(FFX_GROW(grid->context, cut->cache.bricks, tile + 1));
    FFX_TRY(FFX_GROW(grid->context, cut->tasks, *count + 8));
    FFX_TRY(ffx_tile_table_insert(grid->context, &cut->cache.tiles, key));
    for (uint32_t part = 0; part < 8; part++) {
        const int32_t x = (int32_t)(part & 1) * BRICK, y = (int32_t)(part >> 1 & 1) * BRICK,
                      z = (int32_t)(part >> 2) * BRICK;
        cut->cache.bricks[tile][part] = (ffx_brick){0};
        if (grid->rows.masks[grid_tile] >> (ROW * z + y) & 0x0f0f0f0fu)
            cut->tasks[(*count)++] = (brick_task){
                .corner = {corner[0] + x, corner[1] + y, corner[2] + z},
                .grid_tile = grid_tile,
                .tile = tile,
                .part = part,
                .last = last == FFX_NO_TILE ? (ffx_brick){0} : cut->last_cache.bricks[last][part]};
    }
    return FFX_OK;
}

static size_t cut_brick(const ffx_grid *grid, const ffx_colliders *colliders,
                        const brick_task *task, ffx_crossings *brick)
{
    const ffx_box bounds = ffx_brick_bounds(&grid->frame, task->corner, BRICK);
    ffx_crossings_begin(brick, &grid->frame, task->corner);
    for (int axis = 0; axis < 3; axis++)
        if (brick->least[axis] > brick->most[axis])
            return 0;
    for (uint32_t cursor = 0, i; ffx_colliders_next(colliders, bounds, &cursor, &i);)
        ffx_crossings_add(brick, bounds, &colliders->items[i].posed, i);
    return ffx_crossings_to_pieces(brick);
}

/* Sets `first_record` for a brick's elements. */
static void index_records(const ffx_grid *grid, const brick_task *task, ffx_brick brick)
{
    const ffx_cut_cells *cut = &grid->cut;
    const uint32_t *rows = grid->rows.numbers + (size_t)task->grid_tile * TILE_ROWS +
                           (task->corner[2] & BRICK) * ROW + (task->corner[1] & BRICK);
    for (uint32_t at = brick.first; at < brick.first + brick.count;
         at += cut->cache.records[at].record_count) {
        const int element = cut->cache.records[at].element;
        const size_t row = rows[element / (BRICK * BRICK) * ROW + element / BRICK % BRICK];
        if (row)
            cut->first_record[row * ROW + (size_t)((task->corner[0] & BRICK) + element % BRICK)] =
                at;
    }
}

typedef struct cut_job {
    const ffx_grid *grid;
    const ffx_colliders *colliders;
    atomic_size_t *used; /* The records asked for, including those that did not fit. */
} cut_job;

/* Cuts a brick, or copies it from the last cache. It stays undone if its records do not fit. */
static void run_task(const void *opaque, size_t index, size_t worker)
{
    const cut_job *job = opaque;
    const ffx_grid *grid = job->grid;
    const ffx_colliders *colliders = job->colliders;
    const ffx_cut_cells *cut = &grid->cut;
    brick_task *task = &cut->tasks[index];
    if (task->done)
        return;
    ffx_crossings *scratch = &cut->crossings[worker];
    ffx_brick brick = {.signature = signature_of(
                           grid, colliders, ffx_brick_bounds(&grid->frame, task->corner, BRICK))};
    const ffx_piece *records = scratch->records;
    if (brick.signature != task->last.signature) {
        brick.count = (uint32_t)cut_brick(grid, colliders, task, scratch);
    } else if (task->last.count > 0) {
        brick.count = task->last.count;
        records = cut->last_cache.records + task->last.first;
    }
    if (brick.count > 0) {
        const size_t first =
            atomic_fetch_add_explicit(job->used, brick.count, memory_order_relaxed);
        if (first + brick.count > cut->cache.capacity)
            return;
        brick.first = (uint32_t)first;
        memcpy(cut->cache.records + first, records, brick.count * sizeof *records);
        index_records(grid, task, brick);
    }
    cut->cache.bricks[task->tile][task->part] = brick;
    task->done = true;
}

/* Workers may not allocate, so bricks that did not fit are cut again after the cache has grown. */
static ffx_status run_tasks(ffx_grid *grid, const ffx_colliders *colliders, size_t count)
{
    ffx_cut_cells *cut = &grid->cut;
    FFX_TRY(FFX_RESERVE(grid->context, cut->crossings, (size_t)ffx_thread_count(grid->context)));
    size_t wanted = max_z(cut->last_cache.capacity, 1);
    for (size_t first_free = 1;;) {
        FFX_TRY(FFX_GROW(grid->context, cut->cache.records, wanted));
        cut->cache.capacity = max_z(cut->cache.capacity, wanted);
        atomic_size_t used = first_free;
        ffx_parallel_tasks(grid->context, count, 64 * count, run_task,
                           &(cut_job){grid, colliders, &used});
        if (used <= cut->cache.capacity)
            return FFX_OK;
        first_free = cut->cache.capacity;
        wanted = used + used / 4 + BRICK_ELEMENTS * MAX_RECORDS;
    }
}

static ffx_status cut_all_bricks(ffx_grid *grid, const ffx_colliders *colliders)
{
    ffx_cut_cells *cut = &grid->cut;
    cut->cut_node_count = 0;
    FFX_SWAP(cut->cache, cut->last_cache);
    FFX_TRY(ffx_tile_table_clear(grid->context, &cut->cache.tiles));
    size_t count = 0;
    for (uint32_t tile = 0; tile < grid->rows.tiles.count; tile++)
        FFX_TRY(list_bricks(grid, colliders, tile, &count));
    if (count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(grid->context, cut->first_record, grid->rows.end * ROW));
    memset(cut->first_record, 0, grid->rows.end * ROW * sizeof *cut->first_record);
    FFX_TRY(run_tasks(grid, colliders, count));
    return ffx_grid_find_cut_nodes(grid);
}

ffx_status ffx_grid_cut(ffx_grid *grid, const ffx_colliders *colliders)
{
    ffx_cut_cells *cut = &grid->cut;
    const uint64_t last_layout = cut->layout_signature;
    cut->layout_signature = cut->virtual_count = cut->irregular_count = cut->patch_count = 0;
    if (colliders->count == 0) {
        cut->cut_node_count = 0;
        return FFX_OK;
    }
    cut->frame_signature = signature_of_frame(&grid->frame);
    const uint64_t layout = signature_of_layout(grid, colliders);
    if (layout != last_layout)
        FFX_TRY(cut_all_bricks(grid, colliders));
    cut->layout_signature = layout;
    ffx_grid_clear_cut_nodes(grid);
    return FFX_OK;
}

static void free_cache(ffx_cut_cache *cache)
{
    ffx_tile_table_free(&cache->tiles);
    ffx_free(cache->bricks);
    ffx_free(cache->records);
}

void ffx_cut_cells_free(ffx_cut_cells *cut)
{
    free_cache(&cut->cache);
    free_cache(&cut->last_cache);
    void *const arrays[] = {
        cut->crossings, cut->tasks,         cut->first_record,   cut->cut_element_bits,
        cut->cut_nodes, cut->cut_node_bits, cut->first_cut_node, cut->occupied,
        cut->reached,   cut->virtual_nodes, cut->irregular,      cut->patches,
        cut->overhangs, cut->has_virtual,   cut->hat_integrals,  cut->first_patch};
    for (size_t n = 0; n < FFX_COUNT_OF(arrays); n++)
        ffx_free(arrays[n]);
}
