/* Builds the tables of ffx_cloth_layout, which the device needs in place of the CPU's batches.
 *
 * This is level scheduling. A spring's level is one more than that of the last spring before it, in
 * the CPU's order, with which it shares a vertex. Solving level by level therefore gives what the
 * CPU's sweep gives. */
#include "cloth/cloth_device.h"

#include "core/memory.h"

#include <string.h>

_Static_assert((int)FFX_ANY_TILE == (int)FFX_MAX_SPRING_TILES, "A flag for each tile.");

typedef struct table_builder {
    ffx_context *context;
    const ffx_cloth *cloth;
    ffx_cloth_layout *layout;
    uint32_t *keys, *next_level;
    ffx_sort sort;
    ffx_hinge *hinges;
    uint32_t *tables;
    uint32_t length; /* Of the tables. */
} table_builder;

static ffx_status append(table_builder *builder, const uint32_t *list, size_t count,
                         uint32_t *offset)
{
    FFX_TRY(FFX_GROW(builder->context, builder->tables, builder->length + count + 1));
    memcpy(builder->tables + builder->length, list, count * sizeof *list);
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

/* Lists a grid's second differences as hinges of three vertices, and returns their number. */
static uint32_t list_grid_hinges(const ffx_cloth *cloth, ffx_hinge *hinges)
{
    const ffx_springs *springs = &cloth->springs;
    const size_t rows = springs->block_count / springs->blocks_per_row,
                 columns = cloth->vertex_count / rows;
    uint32_t count = 0;
    for (size_t axis = 0; axis < 2; axis++) {
        const uint32_t next = axis ? (uint32_t)columns : 1;
        for (uint32_t i = 0; i < cloth->vertex_count; i++) {
            const float scale =
                cloth->bending
                    .scales[axis][ffx_interleaved_index(springs, i / columns, i % columns)];
            if (scale > 0)
                hinges[count++] = (ffx_hinge){{i, i - next, i + next, i}, {-2, 1, 1, 0}, 0, scale};
        }
    }
    return count;
}

static uint32_t list_mesh_hinges(const ffx_cloth *cloth, ffx_hinge *hinges)
{
    for (size_t h = 0; h < cloth->bending.hinge_count; h++) {
        hinges[h] = cloth->bending.hinges[h];
        for (size_t k = 0; k < 4; k++)
            hinges[h].index[k] = cloth->springs.vertex_at[hinges[h].index[k]];
    }
    return (uint32_t)cloth->bending.hinge_count;
}

/* On the device a hinge's indices are those of vertices, not of packed vertices. */
static ffx_status find_hinges(table_builder *builder)
{
    const ffx_cloth *cloth = builder->cloth;
    ffx_cloth_layout *layout = builder->layout;
    const bool interleaved = cloth->springs.blocks_per_row > 0;
    const uint32_t count = layout->vertex_count;
    FFX_TRY(FFX_RESERVE(builder->context, builder->hinges,
                        interleaved ? 2 * (size_t)count : cloth->bending.hinge_count));
    layout->hinge_count =
        (interleaved ? list_grid_hinges : list_mesh_hinges)(cloth, builder->hinges);

    const size_t corners = 4 * (size_t)layout->hinge_count;
    FFX_TRY(FFX_RESERVE(builder->context, builder->keys, corners));
    for (size_t corner = 0; corner < corners; corner++) {
        const ffx_hinge *hinge = &builder->hinges[corner / 4];
        builder->keys[corner] = hinge->weight[corner % 4] != 0 ? hinge->index[corner % 4] : count;
    }
    FFX_TRY(ffx_sort_by_key(builder->context, &builder->sort, builder->keys, corners, count + 1));
    return append_sort(builder, &builder->sort, count, &layout->hinge_starts,
                       &layout->hinge_corners);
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
    const size_t slots = springs->tiles[springs->tile_count - 1].end * FFX_GROUP;
    FFX_TRY(
        FFX_RESERVE(builder->context, builder->keys, max_z(springs->count, layout->vertex_count)));
    FFX_TRY(FFX_RESERVE(builder->context, builder->next_level, layout->vertex_count));
    FFX_TRY(
        ffx_sort_by_key(builder->context, &builder->sort, springs->slot, springs->count, slots));
    FFX_TRY(find_levels(builder, &mirror->springs_by_level));
    FFX_TRY(find_owners(builder, &mirror->unowned_count));
    FFX_TRY(find_hinges(builder));
    FFX_TRY(append_sort(builder, &builder->cloth->topology.corners, layout->vertex_count,
                        &layout->face_starts, &layout->face_corners));
    FFX_TRY(ffx_buffer_upload(mirror->gpu, &mirror->tables,
                              builder->length * sizeof *builder->tables, builder->tables));
    FFX_TRY(ffx_buffer_upload(mirror->gpu, &mirror->hinges,
                              layout->hinge_count * sizeof *builder->hinges, builder->hinges));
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
    table_builder builder = {
        .context = cloth->handle.context, .cloth = cloth, .layout = &mirror->layout};
    const ffx_status status = lay_out(&builder, mirror);
    ffx_free(builder.keys);
    ffx_free(builder.next_level);
    ffx_sort_free(&builder.sort);
    ffx_free(builder.hinges);
    ffx_free(builder.tables);
    return status;
}
