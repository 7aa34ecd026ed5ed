/* Lists the faces that a collider covers beside liquid. */
#include "flip/row_wide.h"
#include "flip/solids.h"

#include "core/memory.h"

/* A bit for each cell of a grid row that is an unknown of the pressure equation. */
FFX_INLINE unsigned unknowns_of(const ffx_flip *flip, size_t row)
{
    unsigned bits = 0;
    FOR_PARTS (part)
        bits |= wide_bits(row_load(flip->poisson.levels[0].inverse_diagonal,
                                   flip->poisson_row_of[row], part) > 0)
                << part;
    return bits;
}

/* The same for their LOWER neighbours. */
FFX_INLINE unsigned unknowns_below(const ffx_flip *flip, size_t row, int axis, unsigned own)
{
    const unsigned next = unknowns_of(flip, flip->grid.rows.items[row].next[axis][LOWER]);
    return axis > 0 ? next : (own << 1 | next >> (ROW - 1)) & 0xff;
}

static uint32_t mark_contacts(const ffx_flip *flip, size_t row)
{
    const flip_solids *solids = &flip->solids;
    uint32_t count = 0, touching = 0;
    const unsigned own = solids->near[row] ? unknowns_of(flip, row) : 0;
    for (int axis = 0; solids->near[row] && axis < flip->scales.dimensions; axis++) {
        unsigned faces = 0;
        FOR_PARTS (part)
            faces |= wide_bits(row_load(solids->cover[axis], row, part) != 0) << part;
        faces &= own | unknowns_below(flip, row, axis, own);
        touching |= faces << ROW * axis;
        count += ffx_set_bit_count[faces];
    }
    solids->touching[row] = touching;
    return count;
}

/* The cell's index in the pressure equation, or 0 if it has no part in it. */
FFX_INLINE uint32_t unknown_of(const ffx_flip *flip, size_t cell)
{
    const uint32_t unknown = flip->poisson_row_of[cell / ROW] * ROW + (uint32_t)(cell % ROW);
    return flip->poisson.levels[0].inverse_diagonal[unknown] > 0 ? unknown : 0;
}

static void find_wall(const ffx_flip *flip, const size_t sides[2], flip_contact *contact)
{
    for (int side = LOWER; side <= UPPER; side++) {
        flip_wall wall;
        if (!contact->cells[side] || !ffx_flip_wall_between(flip, sides[side], sides[!side], &wall))
            continue;
        const float reach =
            v3_get(v3_sub(wall.point, contact->point), contact->axis) / flip->scales.cell_size;
        contact->slivers[side] = clamp_f(0.5f + (side == LOWER ? reach : -reach), 0, 1);
        contact->wall_normal = wall.normal;
        contact->collider = wall.collider;
    }
}

static void list_contacts(const ffx_flip *flip, size_t row, flip_contact *to)
{
    const flip_solids *solids = &flip->solids;
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        unsigned lanes = solids->touching[row] >> ROW * axis & 0xff;
        if (!lanes)
            continue;
        const ffx_vec3 first = flip_face_point(flip, row * ROW, axis);
        float room[3]; /* In cells, up to the domain's far walls, which may cut a face. */
        for (int along = 0; along < 3; along++)
            room[along] = along == axis ? INFINITY
                                        : flip->scales.extent[along] -
                                              flip_cells_from_corner(flip, row * ROW, along);
        const float across = clamp_f(room[1], 0, 1) * clamp_f(room[2], 0, 1);
        for (; lanes; lanes &= lanes - 1, to++) {
            const int lane = __builtin_ctz(lanes);
            const size_t cell = row * ROW + (size_t)lane,
                         lower = ffx_cell_beside(&flip->grid.rows, cell, axis, LOWER);
            *to = (flip_contact){
                .cells = {unknown_of(flip, lower), unknown_of(flip, cell)},
                .collider = solids->nearest[flip_nearer_cell(flip, cell, lower)],
                .axis = axis,
                .cover = solids->cover[axis][cell] * across * clamp_f(room[0] - (float)lane, 0, 1),
                .point = {first.x + (float)lane * flip->scales.cell_size, first.y, first.z},
                .face = (uint32_t)cell,
            };
            if (solids->walled[cell] >> axis & 1)
                find_wall(flip, (size_t[]){lower, cell}, to);
        }
    }
}

ffx_status FFX_KERNEL(ffx_flip_find_contacts)(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    flip_solids *solids = &flip->solids;
    const size_t end = flip->grid.rows.end;
    solids->contact_count = 0;
    if (flip->colliders.count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, solids->row_contacts, end));
    FFX_TRY(FFX_RESERVE(context, solids->touching, end));
    FFX_PARALLEL_FOR(context, 2 * end)
    for (size_t row = 0; row < end; row++)
        solids->row_contacts[row] = mark_contacts(flip, row);
    const size_t count = ffx_prefix_sum(context, solids->row_contacts, end);
    FFX_TRY(FFX_RESERVE(context, solids->contacts, count));
    FFX_PARALLEL_FOR(context, 4 * end)
    for (size_t row = 1; row < end; row++)
        list_contacts(flip, row, solids->contacts + solids->row_contacts[row]);
    solids->contact_count = count;
    return FFX_OK;
}
