/* Contact between the free surface and a body, within the pressure solve.
 *
 * Each overhang has one more unknown: the pressure on it, which is also that at the top of the
 * liquid under it. It is not negative, the liquid does not pass the overhang within the substep,
 * and one of the two is tight. An active set method solves this. A contact that does not touch is
 * a free surface, and its unknown is 0. */
#include "flip/pressure/pressure.h"

#include "core/memory.h"
#include "grid/grid_wide.h"

static float coefficient_of(const ffx_flip *flip, size_t n)
{
    return flip->grid.cut.overhangs[n].area / flip->pressure.contacts[n].layer;
}

/* Couples a contact's node to its unknown if it is `touching`, and otherwise to the air. */
static void set_touching(ffx_flip *flip, size_t n, bool touching)
{
    flip_pressure *pressure = &flip->pressure;
    poisson_entry *entry = &pressure->poisson.entries[pressure->first_contact_entry + n];
    float *dirichlet = &pressure->poisson.levels[0].dirichlet[entry->unknowns[0]];
    const float coefficient = coefficient_of(flip, n);
    pressure->contacts[n].touching = touching;
    entry->value = touching ? coefficient : 0;
    *dirichlet += touching ? -coefficient : coefficient;
    /* Rounding must not leave a trace of free surface. */
    *dirichlet = *dirichlet < 1e-5f * coefficient ? 0 : *dirichlet;
}

/* Whether the gap would close in this substep, if the liquid kept its speed and the body fell. */
static bool may_touch(const ffx_flip *flip, size_t n)
{
    const ffx_overhang *at = &flip->grid.cut.overhangs[n];
    const ffx_wall_patch *patch = &flip->grid.cut.patches[at->patch];
    const ffx_vec3 wall = v3_add_scaled(
        ffx_posed_velocity(&flip->colliders.items[patch->collider].posed, patch->point),
        flip->scales.gravity, flip->dt);
    const float approach =
        at->sign * (flip->grid.velocity[at->axis][at->face] - v3_get(wall, at->axis));
    return flip->pressure.contacts[n].gap * flip->scales.cell_size <= max_f(approach, 0) * flip->dt;
}

ffx_status ffx_flip_add_contacts(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    flip_pressure *pressure = &flip->pressure;
    ffx_poisson *poisson = &pressure->poisson;
    const size_t count = grid->cut.overhang_count;
    if (count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(flip->handle.context, pressure->contacts, count));
    FFX_TRY(FFX_GROW(flip->handle.context, poisson->entries, poisson->entry_count + count));
    pressure->first_contact_entry = poisson->entry_count;
    for (size_t n = 0; n < count; n++) {
        const ffx_overhang *at = &grid->cut.overhangs[n];
        const float inverse = inverse_theta(wide_set(grid->level_set[at->node]),
                                            wide_set(grid->level_set[at->air]))[0];
        const float layer = min_f(1 / inverse, at->height);
        pressure->contacts[n] = (flip_contact){layer, at->height - layer, inverse, 0, false};
        poisson->entries[poisson->entry_count++] = (poisson_entry){
            {(uint32_t)flip_unknown_of(flip, at->node), (uint32_t)(pressure->first_contact + n)},
            0};
        set_touching(flip, n, false);
        if (may_touch(flip, n))
            set_touching(flip, n, true);
    }
    return FFX_OK;
}

void ffx_flip_set_contact_inflows(ffx_flip *flip)
{
    const flip_pressure *pressure = &flip->pressure;
    const ffx_vec3 gain = flip_body_force_gain(flip);
    for (size_t n = 0; n < flip->grid.cut.overhang_count; n++) {
        const ffx_overhang *at = &flip->grid.cut.overhangs[n];
        flip_contact *contact = &pressure->contacts[n];
        const float speed =
            at->sign * (flip->grid.velocity[at->axis][at->face] + v3_get(gain, at->axis));
        contact->inflow = at->area * (speed - contact->gap * flip->scales.cell_size / flip->dt) -
                          pressure->wall_flows[at->patch].outflow;
        pressure->poisson.levels[0].b[pressure->first_contact + n] =
            contact->touching ? contact->inflow : 0;
    }
}

/* The flow that would pass a contact that does not touch. It needs the bodies' responses. */
static float excess_flow(const ffx_flip *flip, size_t n)
{
    const ffx_cut_cells *cut = &flip->grid.cut;
    const float below =
        flip->pressure.poisson.solution[flip_unknown_of(flip, cut->overhangs[n].node)];
    return flip->pressure.contacts[n].inflow + coefficient_of(flip, n) * below -
           (float)ffx_flip_response_outflow(flip, &cut->patches[cut->overhangs[n].patch]);
}

/* Zeroes the unknowns of the contacts that have opened, and updates the residual for the bodies. */
static void remove_suction(ffx_flip *flip)
{
    const ffx_poisson *poisson = &flip->pressure.poisson;
    const poisson_level *level = &poisson->levels[0];
    float *removed = memset(poisson->direction, 0, level->rows.end * ROW * sizeof(float));
    for (size_t n = 0; n < flip->grid.cut.overhang_count; n++) {
        const size_t own = flip->pressure.first_contact + n;
        const bool touching = flip->pressure.contacts[n].touching;
        /* The body term skips the unknowns without a diagonal. The matrix's update sets it right.
         */
        level->inverse_diagonal[own] = touching;
        if (!touching)
            FFX_SWAP(removed[own], poisson->solution[own]);
    }
    ffx_flip_apply_body_term(flip, removed, level->b);
}

bool ffx_flip_update_contacts(ffx_flip *flip)
{
    const ffx_cut_cells *cut = &flip->grid.cut;
    const flip_pressure *pressure = &flip->pressure;
    float *const residual = pressure->poisson.levels[0].b;
    const float *solution = pressure->poisson.solution;
    if (cut->overhang_count == 0)
        return false;
    ffx_flip_find_body_responses(flip, solution);
    bool changed = false;
    for (size_t n = 0; n < cut->overhang_count; n++) {
        const size_t own = pressure->first_contact + n;
        const bool touched = pressure->contacts[n].touching;
        const float excess = touched ? 0 : excess_flow(flip, n);
        if (touched ? solution[own] >= 0 : excess <= 0)
            continue;
        residual[own] = excess;
        residual[flip_unknown_of(flip, cut->overhangs[n].node)] -=
            coefficient_of(flip, n) * solution[own];
        set_touching(flip, n, !touched);
        changed = true;
    }
    if (changed)
        remove_suction(flip);
    return changed;
}

flip_contact_gradient ffx_flip_contact_gradient(const ffx_flip *flip, size_t overhang)
{
    const ffx_overhang *at = &flip->grid.cut.overhangs[overhang];
    const flip_contact *contact = &flip->pressure.contacts[overhang];
    const float *solution = flip->pressure.poisson.solution;
    const float below = solution[flip_unknown_of(flip, at->node)];
    const float free = at->sign * below * contact->inverse_theta;
    const float covered =
        at->sign * (below - solution[flip->pressure.first_contact + overhang]) / contact->layer;
    return (flip_contact_gradient){free, free + (covered - free) * at->area / at->open};
}
