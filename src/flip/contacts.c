/* What passes between the liquid and the colliders: the flow that they displace, and the pressure
 * on them. One is the transpose of the other, so momentum is kept. */
#include "flip/solids.h"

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
    flip_contact contact = {
        .cells = {unknown_of(flip, lower), unknown_of(flip, cell)},
        .collider = flip->solids.nearest[flip_nearer_cell(flip, cell, lower)],
        .axis = axis,
        .cover = flip->solids.cover[axis][cell],
        .point = flip_face_point(flip, cell, axis),
        .face = (uint32_t)cell,
    };
    for (int along = 0; along < 3; along++) /* A wall of the domain may cut the face. */
        if (along != axis)
            contact.cover *= clamp_f(
                flip->scales.extent[along] - flip_cells_from_corner(flip, cell, along), 0, 1);
    const size_t sides[2] = {lower, cell};
    for (int side = LOWER; side <= UPPER && flip->solids.walled[cell] >> axis & 1; side++) {
        flip_wall wall;
        if (!contact.cells[side] || !ffx_flip_wall_between(flip, sides[side], sides[!side], &wall))
            continue;
        const float reach =
            v3_get(v3_sub(wall.point, contact.point), axis) / flip->scales.cell_size;
        contact.slivers[side] = clamp_f(0.5f + (side == LOWER ? reach : -reach), 0, 1);
        contact.wall_normal = wall.normal;
        contact.collider = wall.collider;
    }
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

/* The velocity that the pressure gives a cell's mass of the collider, along the contact's axis. */
static float push_at(const flip_contact *contact, const float *pressure)
{
    return contact->cover * (pressure[contact->cells[LOWER]] - pressure[contact->cells[UPPER]]);
}

/* Sums a push into the first thread's tally, which is otherwise empty during the solve. */
static void gather_push(const ffx_flip *flip, const flip_contact *contact, float push)
{
    const ffx_vec3 arm =
        v3_sub(contact->point, flip->colliders.items[contact->collider].solid.position);
    const int axis = contact->axis, next = (axis + 1) % 3, last = (axis + 2) % 3;
    const double impulse = push * flip->scales.cell_mass;
    ffx_impulse *sum = &flip->solids.tallies[contact->collider].impulse;
    sum->linear[axis] += impulse;
    sum->angular[next] += last < flip->scales.dimensions ? v3_get(arm, last) * impulse : 0;
    sum->angular[last] -= next < flip->scales.dimensions ? v3_get(arm, next) * impulse : 0;
}

/* The term J M^-1 J^T of Batty, Bertails and Bridson 2007. With it a body of any lightness is
 * stable, because the liquid that it must push aside is part of the same solve. */
double ffx_flip_yield_to_pressure(void *user, const float *pressure, float *image)
{
    const ffx_flip *flip = user;
    const flip_solids *solids = &flip->solids;
    const ffx_collider *colliders = flip->colliders.items;
    const flip_contact *const end = solids->contacts + solids->contact_count;
    for (const flip_contact *contact = solids->contacts; contact < end; contact++)
        gather_push(flip, contact, push_at(contact, pressure));
    for (size_t i = 0; i < flip->colliders.count; i++) {
        solids->twists[i] = ffx_collider_response(&colliders[i], &solids->tallies[i].impulse);
        solids->tallies[i] = (flip_tally){0};
    }
    double work = 0;
    for (const flip_contact *contact = solids->contacts; contact < end; contact++) {
        const ffx_twist *twist = &solids->twists[contact->collider];
        const ffx_vec3 arm = v3_sub(contact->point, colliders[contact->collider].solid.position);
        const int axis = contact->axis, next = (axis + 1) % 3, last = (axis + 2) % 3;
        const float speed = (float)(twist->linear[axis] + twist->angular[next] * v3_get(arm, last) -
                                    twist->angular[last] * v3_get(arm, next));
        image[contact->cells[LOWER]] += contact->cover * speed;
        image[contact->cells[UPPER]] -= contact->cover * speed;
        work += (double)speed * push_at(contact, pressure);
    }
    image[0] = 0;
    return work;
}

/* A thin wall lies up to a cell beyond the last centre, and also holds the liquid in between. That
 * takes the same push as the liquid one face further in; before the solve, the push at rest. */
static float push_of_slivers(const ffx_flip *flip, const flip_contact *contact, bool solved)
{
    const flip_grid *grid = &flip->grid;
    const int axis = contact->axis;
    float push = 0;
    for (int side = LOWER; side <= UPPER; side++) {
        if (contact->slivers[side] == 0)
            continue;
        const size_t beside = ffx_cell_beside(&grid->rows, contact->face, axis, side);
        const float load =
            solved ? -grid->change[axis][beside] : v3_get(flip->scales.gravity, axis) * flip->dt;
        push += contact->slivers[side] * grid->open[axis][beside] * load;
    }
    return push;
}

static bool is_on_body(const ffx_flip *flip, const flip_contact *contact)
{
    return ffx_collider_has_mass(&flip->colliders.items[contact->collider]);
}

/* A body must take this load before the solve, which would otherwise move the liquid for a velocity
 * that the body does not keep. */
void ffx_flip_load_bodies_with_slivers(ffx_flip *flip)
{
    if (!flip_has_bodies(flip))
        return;
    for (size_t i = 0; i < flip->solids.contact_count; i++) {
        const flip_contact *contact = &flip->solids.contacts[i];
        if (flip_is_thin_wall(contact) && is_on_body(flip, contact))
            gather_push(flip, contact, push_of_slivers(flip, contact, false));
    }
    ffx_flip_settle_tallies(flip);
}

void ffx_flip_add_collider_flux(ffx_flip *flip)
{
    if (flip->solid_speed == 0 && !flip_has_bodies(flip))
        return;
    float *inflow = flip->poisson.levels[0].b;
    for (size_t i = 0; i < flip->solids.contact_count; i++) {
        const flip_contact *contact = &flip->solids.contacts[i];
        const ffx_solid *solid = &flip->colliders.items[contact->collider].solid;
        /* Each cell takes the velocity at its own centre. Then only the surface displaces liquid,
         * and not the inside of a solid that swells. */
        for (int side = LOWER; side <= UPPER; side++) {
            const float sign = side == LOWER ? -1 : 1;
            if (!contact->cells[side])
                continue;
            const ffx_vec3 centre =
                v3_add(contact->point, v3_along(contact->axis, sign * flip->scales.cell_size / 2));
            inflow[contact->cells[side]] +=
                sign * contact->cover * v3_get(ffx_solid_velocity(solid, centre), contact->axis);
        }
    }
}

void ffx_flip_load_colliders(ffx_flip *flip)
{
    for (size_t i = 0; i < flip->solids.contact_count; i++) {
        const flip_contact *contact = &flip->solids.contacts[i];
        float push = push_at(contact, flip->poisson.solution);
        if (flip_is_thin_wall(contact) && !is_on_body(flip, contact))
            push += push_of_slivers(flip, contact, true);
        gather_push(flip, contact, push);
    }
    ffx_flip_settle_tallies(flip);
}
