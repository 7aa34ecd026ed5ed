/* Contact between particles and cloth, solved after the pressure projection and advection. */
#include "flip/flip.h"

#include "core/memory.h"
#include "math/box.h"

#include <string.h>

/* In particle spacings: how far liquid near cloth may move in a substep. */
#define MAX_TRAVEL 1.5f
/* In cells: how far liquid may sink into cloth while the pressure there builds up. */
#define MAX_SINKING 0.2

ffx_status ffx_flip_cloth_begin(ffx_flip *flip)
{
    flip_cloth *cloth = &flip->cloth;
    FFX_TRY(ffx_penalty_prepare(&cloth->penalty, flip->set, flip->scales.gravity));
    FFX_TRY(ffx_particles_ensure_attribute(flip->set, "ffx.cloth_pressure", 1,
                                           &cloth->previous_pressure));
    ffx_boundary_begin(flip->handle.context, cloth->boundary, &flip->colliders,
                       flip->config.domain);
    return FFX_OK;
}

/* The pressure-weighted mean of the interface pressure: near the highest, but set by no single
 * particle. */
static double high_pressure(const ffx_flip *flip)
{
    const float *pressure = flip->cloth.previous_pressure->columns[0];
    double sum = 0, squares = 0;
    for (size_t i = 0; i < flip->set->count; i++) {
        const double p = max_f(pressure[i], 0);
        sum += p;
        squares += p * p;
    }
    return sum > 0 ? squares / sum : 0;
}

/* The shortest time in which a particle could get `travel` metres into `bounds`. */
static double time_to_enter(const ffx_particles *set, ffx_box bounds, float travel)
{
    float rate2 = 0;
    for (size_t i = 0; i < set->count; i++) {
        const ffx_vec3 velocity = v3_load(set->velocity, i);
        const float speed2 = v3_dot(velocity, velocity);
        if (speed2 <= rate2 * travel * travel)
            continue;
        const float distance =
            travel + sqrtf(ffx_box_distance_squared(bounds, v3_load(set->position, i)));
        rate2 = max_f(rate2, speed2 / (distance * distance));
    }
    return 1 / sqrt((double)rate2);
}

double ffx_flip_cloth_max_substep(const ffx_flip *flip)
{
    const ffx_particles *set = flip->set;
    const ffx_boundary *boundary = flip->cloth.boundary;
    const float spacing = set->config.spacing, h = flip->scales.cell_size;
    const float travel = MAX_TRAVEL * spacing;
    ffx_box bounds = box_empty();
    for (size_t a = 0; a < boundary->vertex_count; a++)
        bounds = box_include(bounds, boundary->position[a]);
    const ffx_box wet =
        box_expand(ffx_points_bounds(flip->handle.context, set->position, set->count), h);
    /* Loose cloth whips about faster than any liquid follows, so its speed counts for half. */
    const double speed = max_f(flip->emission.max_speed, ffx_boundary_speed(boundary, wet) / 2);
    return fmin(fmin(time_to_enter(set, bounds, travel), travel / speed),
                sqrt(MAX_SINKING * h * spacing / high_pressure(flip)));
}

ffx_status ffx_flip_cloth_save_state(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    flip_cloth *cloth = &flip->cloth;
    const ffx_particles *set = flip->set;
    const size_t capacity = set->count + flip->emission.count - flip->emission.released + FFX_GROUP;
    FFX_TRY(FFX_RESERVE(context, cloth->shifts, 4 * capacity));
    for (int axis = 0; axis < 3; axis++) {
        FFX_TRY(FFX_RESERVE(context, cloth->start[axis], capacity));
        FFX_TRY(FFX_RESERVE(context, cloth->start_velocity[axis], capacity));
        if (set->count == 0)
            continue;
        memcpy(cloth->start[axis], set->position[axis], set->count * sizeof(float));
        memcpy(cloth->start_velocity[axis], set->velocity[axis], set->count * sizeof(float));
    }
    cloth->boundary->operations->mark(cloth->boundary);
    return FFX_OK;
}

static ffx_status rewind_on_failure(ffx_flip *flip, ffx_status status)
{
    if (status == FFX_OK)
        return FFX_OK;
    const flip_cloth *cloth = &flip->cloth;
    cloth->boundary->operations->rewind(cloth->boundary);
    for (size_t i = 0; i < flip->set->count; i++) {
        v3_store(flip->set->position, i, v3_load(cloth->start, i));
        v3_store(flip->set->velocity, i, v3_load(cloth->start_velocity, i));
    }
    return status;
}

static void keep_out_of_solids(const ffx_flip *flip, size_t particle)
{
    if (flip->colliders.count > 0 ||
        !box_contains(flip->scales.particle_bounds, v3_load(flip->set->position, particle)))
        ffx_flip_collide(flip, 0, particle, v3_load(flip->cloth.start, particle));
}

ffx_status ffx_flip_cloth_solve_contacts(ffx_flip *flip, double dt)
{
    flip_cloth *cloth = &flip->cloth;
    ffx_penalty *penalty = &cloth->penalty;
    const ffx_particles *set = flip->set;
    if (set->count == 0) /* Without particles, the stage that finds the contacts was skipped. */
        FFX_TRY(ffx_penalty_find(flip->handle.context, penalty, cloth->boundary, set));
    /* A particle is advected by the grid's velocity, so the contacts need the difference between
     * its move and the move that its own velocity would give. */
    for (size_t k = 0; k < penalty->count; k++) {
        const size_t i = penalty->particle[k];
        const ffx_vec3 move = v3_sub(v3_load(set->position, i), v3_load(cloth->start, i));
        const ffx_vec3 shift = v3_add_scaled(move, v3_load(set->velocity, i), -flip->dt);
        memcpy(cloth->shifts + 4 * i, &shift, sizeof shift);
    }
    const float rate = sqrtf(penalty->units.weight / penalty->units.spacing);
    const ffx_flow flow = {.dt = dt,
                           .velocity = set->velocity,
                           .shifts = cloth->shifts,
                           .friction_rate = ffx_boundary_slip_decay(cloth->boundary) * rate};
    FFX_TRY(rewind_on_failure(
        flip, ffx_penalty_exchange(flip->handle.context, penalty, cloth->boundary, &flow)));
    if (set->count == 0)
        return FFX_OK;

    ffx_flip_store_interface_pressure(flip);
    for (size_t k = 0; k < penalty->count; k++) {
        const size_t i = penalty->particle[k];
        v3_store(set->position, i,
                 v3_add_scaled(v3_load(set->position, i), v3_load(penalty->change, k), flip->dt));
    }
    for (size_t k = 0; k < penalty->count; k++)
        keep_out_of_solids(flip, penalty->particle[k]);
    for (size_t n = 0; n < cloth->near_count; n++)
        if (cloth->near_particles[n].contact == FFX_BVH_NONE)
            keep_out_of_solids(flip, cloth->near_particles[n].particle);
    return FFX_OK;
}

ffx_status ffx_flip_cloth_undo_crossings(ffx_flip *flip)
{
    flip_cloth *cloth = &flip->cloth;
    const ffx_particles *set = flip->set;
    const ffx_ccd_motion motion = {.boundary = cloth->boundary,
                                   .count = set->count,
                                   .spacing = set->config.spacing,
                                   .mass = ffx_particle_mass(set),
                                   .start = cloth->start,
                                   .position = set->position,
                                   .velocity = set->velocity};
    float shift;
    FFX_TRY(rewind_on_failure(
        flip, ffx_particle_ccd_enforce(flip->handle.context, &cloth->ccd, &motion, &shift)));
    /* Where cloth presses a particle into a solid, the solid wins. */
    for (size_t i = 0; shift > 0 && i < set->count; i++)
        if (cloth->ccd.candidates[i / FFX_GROUP] >> i % FFX_GROUP & 1)
            keep_out_of_solids(flip, i);
    return FFX_OK;
}

void ffx_flip_cloth_free(flip_cloth *cloth)
{
    ffx_penalty_free(&cloth->penalty);
    ffx_particle_ccd_free(&cloth->ccd);
    for (int axis = 0; axis < 3; axis++) {
        ffx_free(cloth->start[axis]);
        ffx_free(cloth->start_velocity[axis]);
    }
    ffx_free(cloth->shifts);
    ffx_free(cloth->vertices);
    ffx_free(cloth->lookup);
    ffx_free(cloth->owner);
    ffx_free(cloth->component_of);
    ffx_free(cloth->balances);
    ffx_free(cloth->cut_faces);
    ffx_free(cloth->one_sided_cells);
    ffx_free(cloth->elements);
    ffx_free(cloth->near_particles);
}
