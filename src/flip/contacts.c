/* What passes between the liquid and the colliders: the flow that they displace, and the pressure
 * on them. One is the transpose of the other, so momentum is kept. */
#include "flip/solids.h"

#include "core/parallel.h"

/* The velocity that the pressure gives a cell's mass of the collider, along the contact's axis. */
static float push_at(const flip_contact *contact, const float *pressure)
{
    return contact->cover * (pressure[contact->cells[LOWER]] - pressure[contact->cells[UPPER]]);
}

static void add_push(const ffx_flip *flip, const flip_contact *contact, float push,
                     ffx_impulse *sum)
{
    const ffx_vec3 arm =
        v3_sub(contact->point, flip->colliders.items[contact->collider].solid.position);
    const int axis = contact->axis, next = (axis + 1) % 3, last = (axis + 2) % 3;
    const double impulse = push * flip->scales.cell_mass;
    sum->linear[axis] += impulse;
    sum->angular[next] += last < flip->scales.dimensions ? v3_get(arm, last) * impulse : 0;
    sum->angular[last] -= next < flip->scales.dimensions ? v3_get(arm, next) * impulse : 0;
}

/* Sums a push into the first thread's tally, which is otherwise empty during the solve. */
static void gather_push(const ffx_flip *flip, const flip_contact *contact, float push)
{
    add_push(flip, contact, push, &flip->solids.tallies[contact->collider].impulse);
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
    const ffx_blocks blocks = ffx_blocks_of(flip->solids.contact_count, 1024);
    FFX_PARALLEL_FOR(flip->handle.context, blocks.total / 2)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        ffx_impulse sum = {0};
        for (size_t i = range.begin; i < range.end; i++) {
            const flip_contact *contact = &flip->solids.contacts[i];
            float push = push_at(contact, flip->poisson.solution);
            if (flip_is_thin_wall(contact) && !is_on_body(flip, contact))
                push += push_of_slivers(flip, contact, true);
            add_push(flip, contact, push, &sum);
            if (i + 1 == range.end || contact[1].collider != contact->collider) {
                ffx_flip_tally_impulse(flip, contact->collider, &sum, 0);
                sum = (ffx_impulse){0};
            }
        }
    }
    ffx_flip_settle_tallies(flip);
}
