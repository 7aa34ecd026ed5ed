/* What passes between the liquid and the colliders: the flow that they displace, and the pressure
 * on them. One is the transpose of the other, so momentum is kept. */
#include "flip/flip.h"

#include "core/memory.h"
#include "core/parallel.h"

/* The cell's index in the pressure equation, or 0 if it has no part in it. */
static uint32_t unknown_of(const ffx_flip *flip, size_t cell)
{
    const uint32_t unknown = flip->poisson_row_of[cell / ROW] * ROW + (uint32_t)(cell % ROW);
    return flip->poisson.levels[0].inverse_diagonal[unknown] > 0 ? unknown : 0;
}

static flip_contact contact_at(const ffx_flip *flip, size_t cell, size_t lower, int axis)
{
    const flip_solids *solids = &flip->solids;
    const size_t nearer =
        lower >= ROW && solids->distance[lower] < solids->distance[cell] ? lower : cell;
    flip_contact contact = {
        .cells = {unknown_of(flip, lower), unknown_of(flip, cell)},
        .collider = solids->nearest[nearer],
        .axis = axis,
        .cover = solids->cover[axis][cell],
    };
    float point[3];
    for (int along = 0; along < 3; along++) {
        const int32_t at = flip->grid.rows.items[cell / ROW].cell[along] +
                           (along == 0 ? (int32_t)(cell % ROW) : 0);
        point[along] = flip_world(flip, along, at + (along == axis ? 0 : 0.5));
        if (along != axis) /* A wall may cut the face. */
            contact.cover *= clamp_f(flip->scales.extent[along] - (float)(at - FIRST_CELL), 0, 1);
    }
    contact.point = v3(point[0], point[1], point[2]);
    return contact;
}

/* Counts a row's contacts, and stores them unless `to` is NULL. */
static uint32_t scan_row(const ffx_flip *flip, size_t row, flip_contact *to)
{
    uint32_t count = 0;
    for (unsigned lanes = flip->solids.near[row]; lanes; lanes &= lanes - 1) {
        const size_t cell = row * ROW + (size_t)__builtin_ctz(lanes);
        for (int axis = 0; axis < flip->scales.dimensions; axis++) {
            const size_t lower = ffx_cell_beside(&flip->grid.rows, cell, axis, LOWER);
            if (flip->solids.cover[axis][cell] == 0 ||
                !(unknown_of(flip, cell) || unknown_of(flip, lower)))
                continue;
            if (to)
                to[count] = contact_at(flip, cell, lower, axis);
            count++;
        }
    }
    return count;
}

ffx_status ffx_flip_find_contacts(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    flip_solids *solids = &flip->solids;
    const size_t end = flip->grid.rows.end;
    solids->contact_count = 0;
    if (flip->colliders.count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, solids->row_contacts, end));
    FFX_PARALLEL_FOR(context, 4 * end)
    for (size_t row = 0; row < end; row++)
        solids->row_contacts[row] = scan_row(flip, row, NULL);
    const size_t count = ffx_prefix_sum(context, solids->row_contacts, end);
    FFX_TRY(FFX_RESERVE(context, solids->contacts, count));
    FFX_PARALLEL_FOR(context, 4 * end)
    for (size_t row = 1; row < end; row++)
        scan_row(flip, row, solids->contacts + solids->row_contacts[row]);
    solids->contact_count = count;
    return FFX_OK;
}

void ffx_flip_add_collider_flux(ffx_flip *flip)
{
    float *inflow = flip->poisson.levels[0].b;
    for (size_t i = 0; flip->solid_speed > 0 && i < flip->solids.contact_count; i++) {
        const flip_contact *contact = &flip->solids.contacts[i];
        const ffx_solid *solid = &flip->colliders.items[contact->collider].solid;
        const float flux =
            contact->cover * v3_get(ffx_solid_velocity(solid, contact->point), contact->axis);
        inflow[contact->cells[LOWER]] -= flux;
        inflow[contact->cells[UPPER]] += flux;
    }
    inflow[0] = 0;
}

void ffx_flip_load_colliders(ffx_flip *flip)
{
    const float *pressure = flip->poisson.solution;
    for (size_t i = 0; i < flip->solids.contact_count; i++) {
        const flip_contact *contact = &flip->solids.contacts[i];
        ffx_collider *collider = &flip->colliders.items[contact->collider];
        const float push =
            contact->cover * (pressure[contact->cells[LOWER]] - pressure[contact->cells[UPPER]]);
        ffx_impulse_add_at(&collider->impulse, &collider->solid, contact->point,
                           v3_along(contact->axis, push * (float)flip->scales.cell_mass));
    }
}
