/* Transfers near cloth. A particle exchanges only with the cells whose centres are on its own side
 * (after Hu et al. 2018, "A moving least squares material point method with displacement
 * discontinuity"), and within each of them with the two faces of each axis. */
#include "flip/flip.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "math/wide.h"

/* A particle with this much weight in liquid cells moves with the liquid alone. */
static const float WET_WEIGHT = 0.2f;

enum {
    CHUNK = 256 /* The list of particles near cloth grows by this many. */
};

/* Elements near cloth */

static void join_corners(const flip_cloth_lookup *lookup, flip_cloth_element *element)
{
    unsigned open[3] = {0}; /* By axis: the corners whose UPPER face is not cut. */
    for (int corner = 0; corner < 8; corner++) {
        const unsigned cut_mask = lookup[element->cells[corner]].cut_mask;
        element->cut_corners |= (uint8_t)((cut_mask != 0) << corner);
        for (int axis = 0; axis < 3; axis++)
            open[axis] |= (~((unsigned)corner >> axis | cut_mask >> (2 * axis + UPPER)) & 1)
                          << corner;
    }
    for (unsigned left = 0xff; left;) {
        unsigned group = left & -left;
        for (unsigned before = 0; before != group;) {
            before = group;
            for (int axis = 0; axis < 3; axis++)
                group |= (group & open[axis]) << (1 << axis) | (group >> (1 << axis) & open[axis]);
        }
        left &= ~group;
        for (unsigned corners = group; corners; corners &= corners - 1)
            element->joined[__builtin_ctz(corners)] = (uint8_t)group;
    }
}

static flip_cloth_element *element_at(ffx_flip *flip, size_t cell)
{
    flip_cloth *cloth = &flip->cloth;
    if (!cloth->lookup[cell].element) {
        flip_cloth_element *element = &cloth->elements[cloth->element_count++];
        *element = (flip_cloth_element){.cells = {(uint32_t)cell}};
        for (int axis = 0; axis < 3; axis++)
            for (int corner = 0; corner < 1 << axis; corner++)
                element->cells[corner + (1 << axis)] = (uint32_t)ffx_cell_beside(
                    &flip->grid.rows, element->cells[corner], axis, UPPER);
        join_corners(cloth->lookup, element);
        cloth->lookup[cell].element = (uint32_t)cloth->element_count;
    }
    return &cloth->elements[cloth->lookup[cell].element - 1];
}

/* Makes sure that the given corners of an element have one-sided cells. */
static ffx_status add_one_sided_cells(ffx_flip *flip, flip_cloth_element *element, unsigned corners)
{
    flip_cloth *cloth = &flip->cloth;
    FFX_TRY(FFX_GROW(flip->handle.context, cloth->one_sided_cells, cloth->one_sided_count + 8));
    for (; corners; corners &= corners - 1) {
        const int corner = __builtin_ctz(corners);
        const uint32_t cell = element->cells[corner];
        flip_cloth_lookup *entry = &cloth->lookup[cell];
        if (!entry->one_sided && cell >= ROW) {
            entry->one_sided = (uint32_t)cloth->one_sided_count++;
            cloth->one_sided_cells[entry->one_sided] = (flip_one_sided_cell){
                .cell = cell, .cut_mask = entry->cut_mask, .centre = flip_cell_point(flip, cell)};
        }
        element->one_sided_cells[corner] = entry->one_sided;
    }
    return FFX_OK;
}

FFX_INLINE quad corner_offset(int corner)
{
    return (quad){(float)(corner & 1), (float)(corner >> 1 & 1), (float)(corner >> 2), 0};
}

/* Which side of the cloth a particle is on */

/* The plane of the cloth near a particle. `height` is the particle's distance above it,
 * in cells. */
typedef struct plane {
    ffx_vec3 normal;
    float height;
} plane;

static plane plane_of_cut_face(const flip_cut_face *cut_face, const flip_cloth_element *element,
                               ffx_vec3 offset)
{
    int corner = 0;
    while (corner < 7 && element->cells[corner] != cut_face->cells[LOWER])
        corner++;
    const quad lower = corner_offset(corner);
    const ffx_vec3 point =
        v3_add(v3(lower[0], lower[1], lower[2]), v3_along(cut_face->axis, cut_face->fraction));
    const float height = v3_dot(v3_sub(offset, point), cut_face->normal);
    return (plane){v3_scale(cut_face->normal, height < 0 ? -1 : 1), fabsf(height)};
}

/* The corners on a particle's side: those connected to the nearest one that lies well in front of
 * the cloth. */
static unsigned visible_corners(const ffx_flip *flip, const flip_cloth_element *element,
                                const flip_near_particle *near)
{
    if (element->joined[0] == 0xff)
        return 0xff;
    const flip_cloth *cloth = &flip->cloth;
    const ffx_penalty *penalty = &cloth->penalty;
    const ffx_vec3 offset = {near->offset[0], near->offset[1], near->offset[2]};
    plane planes[2];
    int count = 0;
    for (size_t k = near->contact;
         count < 2 && k < penalty->count && penalty->particle[k] == near->particle; k++)
        planes[count++] =
            (plane){v3_load(penalty->normal, k), penalty->gap[k] / flip->scales.cell_size};
    if (count == 0)
        planes[count++] = plane_of_cut_face(
            &cloth->cut_faces[cloth->lookup[element->cells[0]].cut_face - 1], element, offset);

    float clear[8] = {0.25f, 0.25f, 0.25f, 0.25f, 0.25f, 0.25f, 0.25f, 0.25f};
    for (int n = 0; n < count; n++) {
        const ffx_vec3 normal = planes[n].normal;
        const float base = planes[n].height - v3_dot(offset, normal);
        FFX_UNROLL
        for (int corner = 0; corner < 8; corner++)
            clear[corner] =
                min_f(clear[corner], base + (corner & 1 ? normal.x : 0) +
                                         (corner & 2 ? normal.y : 0) + (corner & 4 ? normal.z : 0));
    }
    unsigned visible = 0;
    float best = 0;
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const float score = clear[corner] * near->weight[corner];
        visible = score > best ? element->joined[corner] : visible;
        best = max_f(score, best);
    }
    return visible;
}

/* Moves the weight of the corners behind the cloth to the visible ones with cut faces, whose cells
 * reach up to the cloth. */
static void hide_corners(flip_near_particle *near, unsigned visible, unsigned cut_corners)
{
    float hidden = 0, at_cloth = 0;
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        hidden += near->weight[corner] * (float)(~visible >> corner & 1);
        at_cloth += near->weight[corner] * (float)((visible & cut_corners) >> corner & 1);
    }
    const float factors[3] = {0, 1, at_cloth > 0 ? 1 + hidden / at_cloth : 1};
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++)
        near->weight[corner] *=
            factors[(visible >> corner & 1) + ((visible & cut_corners) >> corner & 1)];
}

/* To the grid */

/* By axis: a particle's position between a corner's LOWER faces (0) and its UPPER ones (1). */
FFX_INLINE quad position_in_cell(const flip_near_particle *near, int corner)
{
    const quad position = quad_load(near->offset) + 0.5f - corner_offset(corner);
    const __typeof__(position > 0) low = position > 0, high = position < 1;
    return (quad)(((__typeof__(low))position & low & high) |
                  ((__typeof__(low))(1 - (quad){0}) & ~high));
}

static void splat(const ffx_flip *flip, const flip_near_particle *near)
{
    const flip_cloth_element *element = &flip->cloth.elements[near->element];
    const ffx_vec3 v = v3_load(flip->set->velocity, near->particle);
    const quad velocity = {v.x, v.y, v.z, 0};
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        flip_one_sided_cell *one_sided =
            &flip->cloth.one_sided_cells[element->one_sided_cells[corner]];
        const quad whole = near->weight[corner] - (quad){0},
                   upper = whole * position_in_cell(near, corner);
        const quad weights[2] = {whole - upper, upper};
        FFX_UNROLL
        for (int side = LOWER; side <= UPPER; side++) {
            quad_store(one_sided->weight[side], quad_load(one_sided->weight[side]) + weights[side]);
            quad_store(one_sided->velocity[side],
                       quad_load(one_sided->velocity[side]) + weights[side] * velocity);
        }
    }
}

static void weigh_corners(flip_near_particle *near, const int32_t cell[3], const int32_t last[3])
{
    float weights[3][2];
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float upper = clamp_f(near->offset[axis], 0, cell[axis] < last[axis] ? 1 : 0);
        weights[axis][LOWER] = 1 - upper;
        weights[axis][UPPER] = upper;
    }
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++)
        near->weight[corner] =
            weights[0][corner & 1] * weights[1][corner >> 1 & 1] * weights[2][corner >> 2];
}

static ffx_status add_near_particle(ffx_flip *flip, flip_near_particle *near, size_t cell)
{
    flip_cloth *cloth = &flip->cloth;
    flip_cloth_element *element = element_at(flip, cell);
    const unsigned visible = visible_corners(flip, element, near);
    if (visible && !element->one_sided_cells[__builtin_ctz(visible)])
        FFX_TRY(add_one_sided_cells(flip, element, visible));
    hide_corners(near, visible, element->cut_corners);
    near->visible = visible;
    near->element = (uint32_t)(element - cloth->elements);
    splat(flip, near);
    cloth->near_count++;
    return FFX_OK;
}

static ffx_status clear_lists(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    flip_cloth *cloth = &flip->cloth;
    const size_t particles = flip->set->count,
                 elements = min_z(12 * cloth->cut_face_count, particles);
    FFX_TRY(FFX_RESERVE(context, cloth->owner, particles));
    FFX_TRY(FFX_RESERVE(context, cloth->elements, elements));
    FFX_TRY(FFX_RESERVE(context, cloth->one_sided_cells, 1));
    cloth->one_sided_cells[0] = (flip_one_sided_cell){0};
    cloth->one_sided_count = 1;
    cloth->element_count = cloth->near_count = 0;
    return FFX_OK;
}

ffx_status FFX_SIMD_FUNCTION(ffx_flip_to_one_sided_cells)(ffx_flip *flip)
{
    flip_cloth *cloth = &flip->cloth;
    const ffx_penalty *penalty = &cloth->penalty;
    FFX_TRY(clear_lists(flip));
    const float scale = 1 / flip->scales.cell_size;
    float origin[3];
    int32_t first[3], last[3]; /* The domain's first and last cell, counted from `origin`. */
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = flip_world(flip, axis, cloth->origin[axis] + 0.5);
        first[axis] = FIRST_CELL - cloth->origin[axis];
        last[axis] = first[axis] + flip->grid.frame.axes[axis].last;
    }

    uint64_t tile = UINT64_MAX;
    const uint32_t *rows = NULL;
    for (size_t i = 0, k = 0; cloth->cut_face_count > 0 && i < flip->set->count; i++) {
        float offset[3];
        int32_t cell[3];
        uint32_t at[3];
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            /* The caller may have put a particle outside the domain. */
            const float along = clamp_f((flip->set->position[axis][i] - origin[axis]) * scale,
                                        (float)(first[axis] - 1), (float)(last[axis] + 1));
            cell[axis] = max_i(min_i((int32_t)floorf(along), last[axis] - 1), first[axis]);
            offset[axis] = along - (float)cell[axis];
            at[axis] = (uint32_t)(cell[axis] + cloth->origin[axis]);
        }
        const uint64_t key = ffx_tile_key(at[0] / ROW, at[1] / ROW, at[2] / ROW);
        if (!rows || key != tile)
            rows = ffx_rows_of_tile(&flip->grid.rows, tile = key);
        const size_t index = (size_t)rows[at[2] % ROW * ROW + at[1] % ROW] * ROW + at[0] % ROW;
        cloth->owner[i] = (uint32_t)index;
        if (index < ROW || !cloth->lookup[index].cut_face)
            continue;

        while (k < penalty->count && penalty->particle[k] < i)
            k++;
        if (cloth->near_count % CHUNK == 0)
            FFX_TRY(
                FFX_GROW(flip->handle.context, cloth->near_particles, cloth->near_count + CHUNK));
        flip_near_particle *near = &cloth->near_particles[cloth->near_count];
        *near = (flip_near_particle){.offset = {offset[0], offset[1], offset[2]},
                                     .particle = (uint32_t)i,
                                     .contact = k < penalty->count && penalty->particle[k] == i
                                                    ? (uint32_t)k
                                                    : FFX_BVH_NONE};
        weigh_corners(near, cell, last);
        FFX_TRY(add_near_particle(flip, near, index));
    }
    return FFX_OK;
}

/* From the grid */

static void copy_uncut_faces(const ffx_flip *flip, flip_one_sided_cell *one_sided)
{
    const ffx_grid *grid = &flip->grid;
    one_sided->liquid = grid->liquid_fraction[one_sided->cell] >= SURFACE_FRACTION;
    for (int n = 0; one_sided->liquid && n < 6; n++) {
        if (one_sided->cut_mask >> n & 1)
            continue;
        const size_t face = ffx_grid_face(grid, one_sided->cell, n);
        const float wet = grid->wet[n / 2][face], scale = wet > 0 ? 1 / wet : 0;
        one_sided->change[n % 2][n / 2] = scale * grid->change[n / 2][face];
        one_sided->advection[n % 2][n / 2] = scale * grid->advection[n / 2][face];
    }
}

FFX_INLINE quad mix_faces(const float faces[2][4], quad position)
{
    return quad_load(faces[LOWER]) + position * (quad_load(faces[UPPER]) - quad_load(faces[LOWER]));
}

static void move_near_particle(const ffx_flip *flip, const flip_near_particle *near,
                               float flip_ratio)
{
    const flip_cloth *cloth = &flip->cloth;
    const flip_cloth_element *element = &cloth->elements[near->element];
    quad change = {0}, advection = {0};
    float wet = 0;
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const flip_one_sided_cell *one_sided =
            &cloth->one_sided_cells[element->one_sided_cells[corner]];
        const float weight = near->weight[corner] * (float)one_sided->liquid;
        const quad position = position_in_cell(near, corner);
        change += weight * mix_faces(one_sided->change, position);
        advection += weight * mix_faces(one_sided->advection, position);
        wet += weight;
    }
    /* The fraction of the particle that is not in liquid is spray, and flies freely. */
    const size_t i = near->particle;
    const float scale = 1 / max_f(wet, WET_WEIGHT), liquid = wet * scale;
    const ffx_vec3 from = v3_load(cloth->start, i), before = v3_load(cloth->start_velocity, i);
    const ffx_vec3 flight =
        v3_scale(v3_add_scaled(before, flip->body_acceleration, flip->dt), 1 - liquid);
    const ffx_vec3 gain = {change[0], change[1], change[2]},
                   flow = {advection[0], advection[1], advection[2]};
    v3_store(flip->set->velocity, i,
             v3_add_scaled(v3_add_scaled(flight, before, liquid * flip_ratio), gain, scale));
    v3_store(flip->set->position, i,
             v3_add_scaled(from, v3_add_scaled(flight, flow, scale), flip->dt));
    for (int n = 0; flip->affine && n < 9; n++)
        flip->affine->columns[n][i] = 0;
}

static void move_near_particles(const void *job, ffx_range range)
{
    const ffx_flip *flip = job;
    const float flip_ratio = flip_blend_ratio(flip);
    for (size_t n = range.begin; n < range.end; n++)
        move_near_particle(flip, &flip->cloth.near_particles[n], flip_ratio);
}

void FFX_SIMD_FUNCTION(ffx_flip_from_one_sided_cells)(ffx_flip *flip)
{
    const flip_cloth *cloth = &flip->cloth;
    for (size_t n = 1; n < cloth->one_sided_count; n++)
        copy_uncut_faces(flip, &cloth->one_sided_cells[n]);
    ffx_parallel_for(flip->handle.context, 0, cloth->near_count, cloth->near_count,
                     move_near_particles, flip);
}
