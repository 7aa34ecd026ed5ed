/* Lays a cloth out for the device.
 *
 * A spring's level is one more than that of the last spring before it, in the CPU's order, with
 * which it shares a vertex. Solving level by level therefore gives what the CPU's sweep gives. */
#include "cloth/cloth_device.h"

#include "core/memory.h"

#include <string.h>

_Static_assert((int)FFX_ANY_TILE == (int)FFX_MAX_SPRING_TILES, "A flag for each tile.");

typedef struct draft {
    ffx_context *context;
    const ffx_cloth *cloth;
    ffx_cloth_layout *layout;
    uint32_t *keys, *reached;
    ffx_sort sort;
    ffx_hinge *hinges;
    uint32_t *tables;
    uint32_t length; /* Of the tables. */
} draft;

static ffx_status append(draft *work, const uint32_t *list, size_t count, uint32_t *offset)
{
    FFX_TRY(FFX_GROW(work->context, work->tables, work->length + count + 1));
    memcpy(work->tables + work->length, list, count * sizeof *list);
    *offset = work->length;
    work->length += (uint32_t)count;
    return FFX_OK;
}

static ffx_status append_sort(draft *work, const ffx_sort *sort, size_t key_count, uint32_t *starts,
                              uint32_t *order)
{
    FFX_TRY(append(work, sort->start, key_count + 1, starts));
    return append(work, sort->order, sort->start[key_count], order);
}

/* The places of `sort` that hold the band's springs, while that has them by slot. */
static ffx_range springs_of_band(const draft *work, size_t band)
{
    const ffx_springs *springs = &work->cloth->springs;
    if (work->layout->band_count == 1)
        return (ffx_range){0, springs->count};
    return (ffx_range){work->sort.start[springs->tiles[band].begin * FFX_GROUP],
                       work->sort.start[springs->tiles[band].end * FFX_GROUP]};
}

static ffx_status find_levels(draft *work, ffx_sort *solving)
{
    const ffx_springs *springs = &work->cloth->springs;
    const uint32_t bands = work->layout->band_count;
    uint32_t band_starts[FFX_MAX_SPRING_TILES + 1] = {0}, levels = 0;
    for (size_t band = 0; band < bands; band++) {
        const ffx_range range = springs_of_band(work, band);
        for (size_t k = range.begin; k < range.end; k++) {
            const ffx_spring *spring = &springs->list[work->sort.order[k]];
            uint32_t *a = &work->reached[spring->a], *b = &work->reached[spring->b];
            const uint32_t level = (uint32_t)max_z(max_z(*a, *b), band_starts[band]);
            work->keys[work->sort.order[k]] = level;
            *a = *b = level + 1;
            levels = (uint32_t)max_z(levels, level + 1);
        }
        band_starts[band + 1] = levels;
    }
    FFX_TRY(ffx_sort_by_key(work->context, solving, work->keys, springs->count, levels));
    FFX_TRY(append(work, solving->start, levels + 1, &work->layout->level_starts));
    return append(work, band_starts, bands + 1, &work->layout->band_starts);
}

static ffx_status find_owners(draft *work, uint32_t *spare_count)
{
    const ffx_springs *springs = &work->cloth->springs;
    ffx_cloth_layout *layout = work->layout;
    const uint32_t bands = layout->band_count;
    for (size_t i = 0; i < layout->vertex_count; i++)
        work->keys[i] = bands;
    for (size_t band = springs->phase_start[springs->phase_count - 1]; band < bands; band++) {
        const ffx_range range = springs_of_band(work, band);
        for (size_t k = range.begin; k < range.end; k++) {
            const ffx_spring *spring = &springs->list[work->sort.order[k]];
            work->keys[spring->a] = work->keys[spring->b] = (uint32_t)band;
        }
    }
    FFX_TRY(
        ffx_sort_by_key(work->context, &work->sort, work->keys, layout->vertex_count, bands + 1));
    *spare_count = layout->vertex_count - work->sort.start[bands];
    return append_sort(work, &work->sort, bands + 1, &layout->owned_starts, &layout->owned);
}

/* A second difference is a hinge of three vertices. */
static uint32_t list_grid_hinges(const ffx_cloth *cloth, ffx_hinge *hinges)
{
    const ffx_springs *springs = &cloth->springs;
    const size_t rows = springs->block_count / springs->strip, columns = cloth->vertex_count / rows;
    uint32_t count = 0;
    for (size_t axis = 0; axis < 2; axis++) {
        const uint32_t next = axis ? (uint32_t)columns : 1;
        for (uint32_t i = 0; i < cloth->vertex_count; i++) {
            const float share =
                cloth->bending.shares[axis][ffx_woven_place(springs, i / columns, i % columns)];
            if (share > 0)
                hinges[count++] = (ffx_hinge){{i, i - next, i + next, i}, {-2, 1, 1, 0}, 0, share};
        }
    }
    return count;
}

static uint32_t list_mesh_hinges(const ffx_cloth *cloth, ffx_hinge *hinges)
{
    for (size_t h = 0; h < cloth->bending.hinge_count; h++) {
        hinges[h] = cloth->bending.hinges[h];
        for (size_t k = 0; k < 4; k++)
            hinges[h].place[k] = cloth->springs.vertex_at[hinges[h].place[k]];
    }
    return (uint32_t)cloth->bending.hinge_count;
}

/* On the device a hinge's places are vertices. */
static ffx_status find_hinges(draft *work)
{
    const ffx_cloth *cloth = work->cloth;
    ffx_cloth_layout *layout = work->layout;
    const bool woven = cloth->springs.strip > 0;
    const uint32_t count = layout->vertex_count;
    FFX_TRY(FFX_RESERVE(work->context, work->hinges,
                        woven ? 2 * (size_t)count : cloth->bending.hinge_count));
    layout->hinge_count = (woven ? list_grid_hinges : list_mesh_hinges)(cloth, work->hinges);

    const size_t corners = 4 * (size_t)layout->hinge_count;
    FFX_TRY(FFX_RESERVE(work->context, work->keys, corners));
    for (size_t corner = 0; corner < corners; corner++) {
        const ffx_hinge *hinge = &work->hinges[corner / 4];
        work->keys[corner] = hinge->weight[corner % 4] != 0 ? hinge->place[corner % 4] : count;
    }
    FFX_TRY(ffx_sort_by_key(work->context, &work->sort, work->keys, corners, count + 1));
    return append_sort(work, &work->sort, count, &layout->hinge_starts, &layout->hinge_corners);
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

static ffx_status lay_out(draft *work, ffx_gpu_cloth *mirror)
{
    const ffx_springs *springs = &work->cloth->springs;
    ffx_cloth_layout *layout = work->layout;
    const size_t slots = springs->tiles[springs->tile_count - 1].end * FFX_GROUP;
    FFX_TRY(FFX_RESERVE(work->context, work->keys, max_z(springs->count, layout->vertex_count)));
    FFX_TRY(FFX_RESERVE(work->context, work->reached, layout->vertex_count));
    FFX_TRY(ffx_sort_by_key(work->context, &work->sort, springs->slot, springs->count, slots));
    FFX_TRY(find_levels(work, &mirror->solving));
    FFX_TRY(find_owners(work, &mirror->spare_count));
    FFX_TRY(find_hinges(work));
    FFX_TRY(append_sort(work, &work->cloth->topology.corners, layout->vertex_count,
                        &layout->face_starts, &layout->face_corners));
    FFX_TRY(ffx_buffer_upload(mirror->gpu, &mirror->tables, work->length * sizeof *work->tables,
                              work->tables));
    FFX_TRY(ffx_buffer_upload(mirror->gpu, &mirror->hinges,
                              layout->hinge_count * sizeof *work->hinges, work->hinges));
    return upload_faces(mirror);
}

ffx_status ffx_gpu_cloth_lay_out(ffx_gpu_cloth *mirror, bool whole)
{
    const ffx_cloth *cloth = mirror->cloth;
    mirror->layout = (ffx_cloth_layout){
        .vertex_count = (uint32_t)cloth->vertex_count,
        .spring_count = (uint32_t)cloth->springs.count,
        .band_count = whole ? 1 : (uint32_t)cloth->springs.tile_count,
    };
    draft work = {.context = cloth->handle.context, .cloth = cloth, .layout = &mirror->layout};
    const ffx_status status = lay_out(&work, mirror);
    ffx_free(work.keys);
    ffx_free(work.reached);
    ffx_sort_free(&work.sort);
    ffx_free(work.hinges);
    ffx_free(work.tables);
    return status;
}
