/* Builds the tables of ffx_cloth_layout, which the device needs in place of the CPU's batches.
 *
 * This is level scheduling. A spring's level is one more than that of the last spring before it, in
 * the CPU's order, with which it shares a vertex. Solving level by level therefore gives what the
 * CPU's sweep gives. */
#include "cloth/cloth_device.h"

#include "core/memory.h"

#include <string.h>

_Static_assert((int)FFX_ANY_TILE == (int)FFX_MAX_SPRING_TILES, "A flag for each tile.");

#define WORDS_OF(record) (sizeof(record) / sizeof(uint32_t))

typedef struct table_builder {
    ffx_context *context;
    const ffx_cloth *cloth;
    ffx_cloth_layout *layout;
    uint32_t *keys, *next_level;
    ffx_sort sort;
    ffx_hinge *hinges;
    ffx_bending_layout bending;
    uint32_t *tables;
    uint32_t length; /* Of the tables. */
} table_builder;

/* Appends `count` words of 4 bytes. */
static ffx_status append(table_builder *builder, const void *list, size_t count, uint32_t *offset)
{
    if (count >= UINT32_MAX - builder->length)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the cloth's tables need over 16 GB on the device; use a coarser mesh");
    FFX_TRY(FFX_GROW(builder->context, builder->tables, builder->length + count + 1));
    if (count > 0)
        memcpy(builder->tables + builder->length, list, count * sizeof *builder->tables);
    *offset = builder->length;
    builder->length += (uint32_t)count;
    return FFX_OK;
}

static ffx_status append_sort(table_builder *builder, const ffx_sort *sort, size_t key_count,
                              uint32_t *starts, uint32_t *order)
{
    FFX_TRY(append(builder, sort->start, key_count + 1, starts));
    return append(builder, sort->order, sort->start[key_count], order);
}

/* The range of a tile's springs in builder->sort, which must be sorted by slot. */
static ffx_range springs_of_tile(const table_builder *builder, size_t tile)
{
    const ffx_springs *springs = &builder->cloth->springs;
    if (builder->layout->tile_count == 1)
        return (ffx_range){0, springs->count};
    return (ffx_range){builder->sort.start[springs->tiles[tile].begin * FFX_GROUP],
                       builder->sort.start[springs->tiles[tile].end * FFX_GROUP]};
}

static ffx_status find_levels(table_builder *builder, ffx_sort *springs_by_level)
{
    const ffx_springs *springs = &builder->cloth->springs;
    const uint32_t tiles = builder->layout->tile_count;
    uint32_t tile_starts[FFX_MAX_SPRING_TILES + 1] = {0}, levels = 0;
    for (size_t tile = 0; tile < tiles; tile++) {
        const ffx_range range = springs_of_tile(builder, tile);
        for (size_t k = range.begin; k < range.end; k++) {
            const ffx_spring *spring = &springs->list[builder->sort.order[k]];
            uint32_t *a = &builder->next_level[spring->a], *b = &builder->next_level[spring->b];
            const uint32_t level = (uint32_t)max_z(max_z(*a, *b), tile_starts[tile]);
            builder->keys[builder->sort.order[k]] = level;
            *a = *b = level + 1;
            levels = (uint32_t)max_z(levels, level + 1);
        }
        tile_starts[tile + 1] = levels;
    }
    FFX_TRY(
        ffx_sort_by_key(builder->context, springs_by_level, builder->keys, springs->count, levels));
    FFX_TRY(append(builder, springs_by_level->start, levels + 1, &builder->layout->level_starts));
    return append(builder, tile_starts, tiles + 1, &builder->layout->tile_starts);
}

/* Lists each vertex under its owner: the tile of the last phase that touches it, and so finishes
 * its substep. */
static ffx_status find_owners(table_builder *builder, uint32_t *unowned_count)
{
    const ffx_springs *springs = &builder->cloth->springs;
    ffx_cloth_layout *layout = builder->layout;
    const uint32_t tiles = layout->tile_count;
    for (size_t i = 0; i < layout->vertex_count; i++)
        builder->keys[i] = tiles;
    for (size_t tile = springs->phase_start[springs->phase_count - 1]; tile < tiles; tile++) {
        const ffx_range range = springs_of_tile(builder, tile);
        for (size_t k = range.begin; k < range.end; k++) {
            const ffx_spring *spring = &springs->list[builder->sort.order[k]];
            builder->keys[spring->a] = builder->keys[spring->b] = (uint32_t)tile;
        }
    }
    FFX_TRY(ffx_sort_by_key(builder->context, &builder->sort, builder->keys, layout->vertex_count,
                            tiles + 1));
    *unowned_count = layout->vertex_count - builder->sort.start[tiles];
    return append_sort(builder, &builder->sort, tiles + 1, &layout->owned_starts, &layout->owned);
}

/* Lists a grid's finite differences as hinges, and returns their number. Their weights have the
 * root of the stiffness in them. */
static uint32_t list_grid_hinges(const ffx_cloth *cloth, ffx_hinge *hinges)
{
    const ffx_springs *springs = &cloth->springs;
    const uint32_t columns = (uint32_t)springs->grid_columns;
    uint32_t count = 0;
    for (size_t kind = 0; kind < FFX_GRID_DIFFERENCES; kind++) {
        const uint32_t next = kind == FFX_ALONG_ROW ? 1 : columns;
        for (uint32_t i = 0; i < cloth->vertex_count; i++) {
            const size_t index = ffx_interleaved_index(springs, i / columns, i % columns);
            const float w = sqrtf(cloth->bending.scales[kind][index]);
            if (w > 0 && kind == FFX_TWIST)
                hinges[count++] = (ffx_hinge){.index = {i, i + 1, i + next, i + next + 1},
                                              .weight = {w, -w, -w, w}};
            else if (w > 0)
                hinges[count++] =
                    (ffx_hinge){.index = {i, i - next, i + next, i}, .weight = {-2 * w, w, w, 0}};
        }
    }
    return count;
}

static uint32_t list_mesh_hinges(const ffx_cloth *cloth, ffx_hinge *hinges)
{
    for (size_t h = 0; h < cloth->bending.hinges.count; h++) {
        const ffx_hinge_batch *batch = &cloth->bending.hinges.batches[h / FFX_GROUP];
        const size_t lane = h % FFX_GROUP;
        hinges[h] = (ffx_hinge){.rest_cosine = batch->rest_cosine[lane],
                                .rest_sine = batch->rest_sine[lane],
                                .greatest_gradient = batch->greatest_gradient[lane]};
        for (size_t k = 0; k < 4; k++)
            hinges[h].index[k] = cloth->springs.vertex_at[batch->index[k][lane]];
    }
    return (uint32_t)cloth->bending.hinges.count;
}

/* On the device a hinge's indices are those of vertices, not of packed vertices. */
static ffx_status find_hinges(table_builder *builder)
{
    const ffx_cloth *cloth = builder->cloth;
    const ffx_hinges *hinges = &cloth->bending.hinges;
    ffx_bending_layout *bending = &builder->bending;
    const uint32_t count = builder->layout->vertex_count;
    const bool is_grid = cloth->springs.blocks_per_row > 0;
    bending->is_grid = is_grid;
    FFX_TRY(FFX_RESERVE(builder->context, builder->hinges,
                        is_grid ? FFX_GRID_DIFFERENCES * (size_t)count : hinges->count));
    bending->hinge_count = (is_grid ? list_grid_hinges : list_mesh_hinges)(cloth, builder->hinges);

    const size_t corners = 4 * (size_t)bending->hinge_count;
    FFX_TRY(FFX_RESERVE(builder->context, builder->keys, corners));
    for (size_t corner = 0; corner < corners; corner++)
        builder->keys[corner] = builder->hinges[corner / 4].index[corner % 4];
    FFX_TRY(ffx_sort_by_key(builder->context, &builder->sort, builder->keys, corners, count));
    FFX_TRY(append_sort(builder, &builder->sort, count, &builder->layout->hinge_starts,
                        &builder->layout->hinge_corners));
    if (is_grid)
        return FFX_OK;
    FFX_TRY(append(builder, hinges->row_starts, hinges->batch_count + 1, &bending->row_starts));
    return append(builder, hinges->stiffness,
                  hinges->row_starts[hinges->batch_count] * WORDS_OF(ffx_stiffness_batch),
                  &bending->stiffness);
}

static ffx_status find_wrinkles(table_builder *builder, const ffx_sort *springs_by_level)
{
    const ffx_springs *springs = &builder->cloth->springs;
    const ffx_wrinkles *wrinkles = &builder->cloth->bending.wrinkles;
    ffx_bending_layout *bending = &builder->bending;
    uint32_t offset;
    builder->layout->hinge_count =
        bending->hinge_count + (uint32_t)wrinkles->batch_count * FFX_GROUP;
    bending->triangle_batches = (uint32_t)wrinkles->triangle_batches;
    bending->wrinkle_batches = builder->length;
    for (size_t k = 0; k < wrinkles->batch_count; k++) {
        ffx_wrinkle_batch batch = wrinkles->batches[k];
        for (size_t corner = 0; corner < 4; corner++)
            for (size_t lane = 0; lane < FFX_GROUP; lane++)
                batch.index[corner][lane] = springs->vertex_at[batch.index[corner][lane]];
        FFX_TRY(append(builder, &batch, WORDS_OF(batch), &offset));
    }
    bending->spring_faces = builder->length;
    for (size_t s = 0; s < springs->count && !bending->is_grid; s++) {
        const uint32_t slot = springs->slot[springs_by_level->order[s]];
        const uint32_t entries[] = {wrinkles->faces[0][slot], wrinkles->faces[1][slot]};
        FFX_TRY(append(builder, entries, 2, &offset));
    }
    return FFX_OK;
}

static ffx_status upload_faces(ffx_gpu_cloth *mirror)
{
    const ffx_cloth_topology *topology = &mirror->cloth->topology;
    ffx_gpu_face *faces = mirror->staging;
    for (size_t t = 0; t < topology->triangle_count; t++) {
        const ffx_triangle triangle = topology->triangles[t];
        faces[t] = (ffx_gpu_face){{triangle.a, triangle.b, triangle.c}, topology->rest_area[t]};
    }
    return ffx_buffer_upload(mirror->gpu, &mirror->faces, topology->triangle_count * sizeof *faces,
                             faces);
}

static ffx_status lay_out(table_builder *builder, ffx_gpu_cloth *mirror)
{
    const ffx_springs *springs = &builder->cloth->springs;
    ffx_cloth_layout *layout = builder->layout;
    const size_t slots = ffx_spring_slot_count(springs);
    FFX_TRY(
        FFX_RESERVE(builder->context, builder->keys, max_z(springs->count, layout->vertex_count)));
    FFX_TRY(FFX_RESERVE(builder->context, builder->next_level, layout->vertex_count));
    FFX_TRY(
        ffx_sort_by_key(builder->context, &builder->sort, springs->slot, springs->count, slots));
    FFX_TRY(find_levels(builder, &mirror->springs_by_level));
    FFX_TRY(find_owners(builder, &mirror->unowned_count));
    FFX_TRY(find_hinges(builder));
    FFX_TRY(find_wrinkles(builder, &mirror->springs_by_level));
    memcpy(builder->tables, &builder->bending, sizeof builder->bending);
    FFX_TRY(append_sort(builder, &builder->cloth->topology.corners, layout->vertex_count,
                        &layout->face_starts, &layout->face_corners));
    FFX_TRY(ffx_buffer_upload(mirror->gpu, &mirror->tables,
                              builder->length * sizeof *builder->tables, builder->tables));
    FFX_TRY(ffx_buffer_upload(mirror->gpu, &mirror->hinges,
                              builder->bending.hinge_count * sizeof *builder->hinges,
                              builder->hinges));
    return upload_faces(mirror);
}

ffx_status ffx_gpu_cloth_lay_out(ffx_gpu_cloth *mirror, bool whole)
{
    const ffx_cloth *cloth = mirror->cloth;
    mirror->layout = (ffx_cloth_layout){
        .vertex_count = (uint32_t)cloth->vertex_count,
        .spring_count = (uint32_t)cloth->springs.count,
        .tile_count = whole ? 1 : (uint32_t)cloth->springs.tile_count,
    };
    table_builder builder = {.context = cloth->handle.context,
                             .cloth = cloth,
                             .layout = &mirror->layout,
                             .length = WORDS_OF(ffx_bending_layout)};
    const ffx_status status = lay_out(&builder, mirror);
    ffx_free(builder.keys);
    ffx_free(builder.next_level);
    ffx_sort_free(&builder.sort);
    ffx_free(builder.hinges);
    ffx_free(builder.tables);
    return status;
}
