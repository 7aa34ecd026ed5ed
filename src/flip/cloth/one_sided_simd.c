/* Transfers near cloth. A particle trades only with the cells whose centres are on its own side
 * (after Hu et al. 2018, "A moving least squares material point method with displacement
 * discontinuity"), and within each of them with the two faces of each axis. */
#include "flip/flip.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "math/wide.h"

/* A particle with this much weight in liquid cells moves with the liquid alone. */
static const float WET_WEIGHT = 0.2f;

enum {
    CHUNK = 256 /* Bystanders that are given room at once. */
};

/* Cubes */

static void join_corners(const flip_cloth_mark *marks, flip_cube *cube)
{
    unsigned open[3] = {0}; /* By axis: the corners with a whole edge to their UPPER side. */
    for (int corner = 0; corner < 8; corner++) {
        const unsigned parted = marks[cube->cells[corner]].parted;
        cube->lined |= (uint8_t)((parted != 0) << corner);
        for (int axis = 0; axis < 3; axis++)
            open[axis] |= (~((unsigned)corner >> axis | parted >> (2 * axis + UPPER)) & 1)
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
            cube->joined[__builtin_ctz(corners)] = (uint8_t)group;
    }
}

static flip_cube *cube_at(ffx_flip *flip, size_t cell)
{
    flip_cloth *cloth = &flip->cloth;
    if (!cloth->marks[cell].cube) {
        flip_cube *cube = &cloth->cubes[cloth->cube_count++];
        *cube = (flip_cube){.cells = {(uint32_t)cell}};
        for (int axis = 0; axis < 3; axis++)
            for (int corner = 0; corner < 1 << axis; corner++)
                cube->cells[corner + (1 << axis)] =
                    (uint32_t)ffx_cell_beside(&flip->grid.rows, cube->cells[corner], axis, UPPER);
        join_corners(cloth->marks, cube);
        cloth->marks[cell].cube = (uint32_t)cloth->cube_count;
    }
    return &cloth->cubes[cloth->marks[cell].cube - 1];
}

static ffx_status line_corners(ffx_flip *flip, flip_cube *cube, unsigned corners)
{
    flip_cloth *cloth = &flip->cloth;
    FFX_TRY(FFX_GROW(flip->handle.context, cloth->linings, cloth->lining_count + 8));
    for (; corners; corners &= corners - 1) {
        const int corner = __builtin_ctz(corners);
        const uint32_t cell = cube->cells[corner];
        flip_cloth_mark *mark = &cloth->marks[cell];
        if (!mark->lining && cell >= ROW) {
            mark->lining = (uint32_t)cloth->lining_count++;
            cloth->linings[mark->lining] = (flip_lining){
                .cell = cell, .parted = mark->parted, .centre = flip_cell_point(flip, cell)};
        }
        cube->linings[corner] = mark->lining;
    }
    return FFX_OK;
}

FFX_INLINE quad corner_offset(int corner)
{
    return (quad){(float)(corner & 1), (float)(corner >> 1 & 1), (float)(corner >> 2), 0};
}

/* Sides */

/* The cloth as a particle sees it. It is `height` cells above. */
typedef struct plane {
    ffx_vec3 normal;
    float height;
} plane;

static plane plane_of_parting(const flip_parting *parting, const flip_cube *cube, ffx_vec3 offset)
{
    int corner = 0;
    while (corner < 7 && cube->cells[corner] != parting->cells[LOWER])
        corner++;
    const quad lower = corner_offset(corner);
    const ffx_vec3 point =
        v3_add(v3(lower[0], lower[1], lower[2]), v3_along(parting->axis, parting->fraction));
    const float height = v3_dot(v3_sub(offset, point), parting->normal);
    return (plane){v3_scale(parting->normal, height < 0 ? -1 : 1), fabsf(height)};
}

/* The corners that are joined to the nearest one that lies well in front of the cloth. */
static unsigned visible_corners(const ffx_flip *flip, const flip_cube *cube,
                                const flip_bystander *one)
{
    if (cube->joined[0] == 0xff)
        return 0xff;
    const flip_cloth *cloth = &flip->cloth;
    const ffx_penalty *penalty = &cloth->penalty;
    const ffx_vec3 offset = {one->offset[0], one->offset[1], one->offset[2]};
    plane planes[2];
    int count = 0;
    for (size_t k = one->contact;
         count < 2 && k < penalty->count && penalty->particle[k] == one->particle; k++)
        planes[count++] =
            (plane){v3_load(penalty->normal, k), penalty->gap[k] / flip->scales.cell_size};
    if (count == 0)
        planes[count++] = plane_of_parting(
            &cloth->partings[cloth->marks[cube->cells[0]].parting - 1], cube, offset);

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
        const float score = clear[corner] * one->weight[corner];
        visible = score > best ? cube->joined[corner] : visible;
        best = max_f(score, best);
    }
    return visible;
}

/* The cells at the cloth reach up to it, so they get the weight of those behind it. */
static void hide_corners(flip_bystander *one, unsigned visible, unsigned lined)
{
    float hidden = 0, heirs = 0;
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        hidden += one->weight[corner] * (float)(~visible >> corner & 1);
        heirs += one->weight[corner] * (float)((visible & lined) >> corner & 1);
    }
    const float factors[3] = {0, 1, heirs > 0 ? 1 + hidden / heirs : 1};
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++)
        one->weight[corner] *= factors[(visible >> corner & 1) + ((visible & lined) >> corner & 1)];
}

/* To the grid */

/* How far a point is from a corner's LOWER faces to its UPPER ones. */
FFX_INLINE quad way_through(const flip_bystander *one, int corner)
{
    const quad way = quad_load(one->offset) + 0.5f - corner_offset(corner);
    const __typeof__(way > 0) low = way > 0, high = way < 1;
    return (quad)(((__typeof__(low))way & low & high) | ((__typeof__(low))(1 - (quad){0}) & ~high));
}

static void splat(const ffx_flip *flip, const flip_bystander *one)
{
    const flip_cube *cube = &flip->cloth.cubes[one->cube];
    const ffx_vec3 v = v3_load(flip->set->velocity, one->particle);
    const quad velocity = {v.x, v.y, v.z, 0};
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        flip_lining *lining = &flip->cloth.linings[cube->linings[corner]];
        const quad whole = one->weight[corner] - (quad){0},
                   upper = whole * way_through(one, corner);
        const quad shares[2] = {whole - upper, upper};
        FFX_UNROLL
        for (int side = LOWER; side <= UPPER; side++) {
            quad_store(lining->weight[side], quad_load(lining->weight[side]) + shares[side]);
            quad_store(lining->velocity[side],
                       quad_load(lining->velocity[side]) + shares[side] * velocity);
        }
    }
}

static void weigh_corners(flip_bystander *one, const int32_t cell[3], const int32_t last[3])
{
    float shares[3][2];
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float upper = clamp_f(one->offset[axis], 0, cell[axis] < last[axis] ? 1 : 0);
        shares[axis][LOWER] = 1 - upper;
        shares[axis][UPPER] = upper;
    }
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++)
        one->weight[corner] =
            shares[0][corner & 1] * shares[1][corner >> 1 & 1] * shares[2][corner >> 2];
}

static ffx_status add_bystander(ffx_flip *flip, flip_bystander *one, size_t cell)
{
    flip_cloth *cloth = &flip->cloth;
    flip_cube *cube = cube_at(flip, cell);
    const unsigned visible = visible_corners(flip, cube, one);
    if (visible && !cube->linings[__builtin_ctz(visible)])
        FFX_TRY(line_corners(flip, cube, visible));
    hide_corners(one, visible, cube->lined);
    one->visible = visible;
    one->cube = (uint32_t)(cube - cloth->cubes);
    splat(flip, one);
    cloth->bystander_count++;
    return FFX_OK;
}

static ffx_status clear_lists(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    flip_cloth *cloth = &flip->cloth;
    const size_t particles = flip->set->count, cubes = min_z(12 * cloth->parting_count, particles);
    FFX_TRY(FFX_RESERVE(context, cloth->home, particles));
    FFX_TRY(FFX_RESERVE(context, cloth->cubes, cubes));
    FFX_TRY(FFX_RESERVE(context, cloth->linings, 1));
    cloth->linings[0] = (flip_lining){0};
    cloth->lining_count = 1;
    cloth->cube_count = cloth->bystander_count = 0;
    return FFX_OK;
}

ffx_status FFX_KERNEL(ffx_flip_to_lining)(ffx_flip *flip)
{
    flip_cloth *cloth = &flip->cloth;
    const ffx_penalty *penalty = &cloth->penalty;
    FFX_TRY(clear_lists(flip));
    const float scale = 1 / flip->scales.cell_size;
    float origin[3];
    int32_t first[3], last[3]; /* The cells in the domain, from the origin. */
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = flip_world(flip, axis, cloth->origin[axis] + 0.5);
        first[axis] = FIRST_CELL - cloth->origin[axis];
        last[axis] = first[axis] + flip->grid.frame.axes[axis].last;
    }

    uint64_t tile = UINT64_MAX;
    const uint32_t *rows = NULL;
    for (size_t i = 0, k = 0; cloth->parting_count > 0 && i < flip->set->count; i++) {
        float offset[3];
        int32_t cell[3];
        uint32_t at[3];
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            /* The caller may have put a particle anywhere. */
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
        cloth->home[i] = (uint32_t)index;
        if (index < ROW || !cloth->marks[index].parting)
            continue;

        while (k < penalty->count && penalty->particle[k] < i)
            k++;
        if (cloth->bystander_count % CHUNK == 0)
            FFX_TRY(
                FFX_GROW(flip->handle.context, cloth->bystanders, cloth->bystander_count + CHUNK));
        flip_bystander *one = &cloth->bystanders[cloth->bystander_count];
        *one = (flip_bystander){.offset = {offset[0], offset[1], offset[2]},
                                .particle = (uint32_t)i,
                                .contact = k < penalty->count && penalty->particle[k] == i
                                               ? (uint32_t)k
                                               : FFX_BVH_NONE};
        weigh_corners(one, cell, last);
        FFX_TRY(add_bystander(flip, one, index));
    }
    return FFX_OK;
}

/* From the grid */

static void copy_whole_faces(const ffx_flip *flip, flip_lining *lining)
{
    const ffx_grid *grid = &flip->grid;
    lining->liquid = grid->liquid_fraction[lining->cell] >= SURFACE_FRACTION;
    for (int n = 0; lining->liquid && n < 6; n++) {
        if (lining->parted >> n & 1)
            continue;
        const size_t face = ffx_grid_face(grid, lining->cell, n);
        const float wet = grid->wet[n / 2][face], scale = wet > 0 ? 1 / wet : 0;
        lining->change[n % 2][n / 2] = scale * grid->change[n / 2][face];
        lining->carry[n % 2][n / 2] = scale * grid->advection[n / 2][face];
    }
}

FFX_INLINE quad mix_faces(const float faces[2][4], quad way)
{
    return quad_load(faces[LOWER]) + way * (quad_load(faces[UPPER]) - quad_load(faces[LOWER]));
}

static void move_bystander(const ffx_flip *flip, const flip_bystander *one, float kept)
{
    const flip_cloth *cloth = &flip->cloth;
    const flip_cube *cube = &cloth->cubes[one->cube];
    quad change = {0}, carry = {0};
    float wet = 0;
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const flip_lining *lining = &cloth->linings[cube->linings[corner]];
        const float weight = one->weight[corner] * (float)lining->liquid;
        const quad way = way_through(one, corner);
        change += weight * mix_faces(lining->change, way);
        carry += weight * mix_faces(lining->carry, way);
        wet += weight;
    }
    /* The rest of it is spray, which flies freely. */
    const size_t i = one->particle;
    const float scale = 1 / max_f(wet, WET_WEIGHT), share = wet * scale;
    const ffx_vec3 from = v3_load(cloth->start, i), before = v3_load(cloth->start_velocity, i);
    const ffx_vec3 flight =
        v3_scale(v3_add_scaled(before, flip->scales.gravity, flip->dt), 1 - share);
    const ffx_vec3 gain = {change[0], change[1], change[2]}, flow = {carry[0], carry[1], carry[2]};
    v3_store(flip->set->velocity, i,
             v3_add_scaled(v3_add_scaled(flight, before, share * kept), gain, scale));
    v3_store(flip->set->position, i,
             v3_add_scaled(from, v3_add_scaled(flight, flow, scale), flip->dt));
    for (int n = 0; flip->affine && n < 9; n++)
        flip->affine->columns[n][i] = 0;
}

void FFX_KERNEL(ffx_flip_from_lining)(ffx_flip *flip)
{
    const flip_cloth *cloth = &flip->cloth;
    const float kept = flip_kept_share(flip);
    for (size_t n = 1; n < cloth->lining_count; n++)
        copy_whole_faces(flip, &cloth->linings[n]);
    FFX_PARALLEL_FOR(flip->handle.context, cloth->bystander_count)
    for (size_t n = 0; n < cloth->bystander_count; n++)
        move_bystander(flip, &cloth->bystanders[n], kept);
}
