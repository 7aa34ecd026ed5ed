/* One FLIP step. `substep` is the algorithm of Zhu and Bridson 2005, "Animating sand as a fluid",
 * with the variational pressure solve of Batty, Bertails and Bridson 2007. */
#include "flip/flip.h"

#include "core/substeps.h"
#include "geometry/shape.h"

/* In sqrt(g cell_size): the speed up to which a waterline is kept level. */
static const float CALM_SPEED = 0.08f;

static ffx_status choose_length(ffx_flip *flip, ffx_substeps *time, double longest)
{
    FFX_TRY(ffx_substeps_next(flip->handle.context, time, longest, flip->config.max_substep));
    flip->time_left = (float)(time->total - time->done - time->length);
    /* The drift correction divides by dt, so it must not be 0. */
    flip->dt = max_f((float)time->length, 1e-12f * flip->scales.wave_time);
    return FFX_OK;
}

static ffx_status choose_stable_length(ffx_flip *flip, ffx_substeps *time)
{
    FFX_TRY(choose_length(flip, time, ffx_flip_stable_substep(flip, time->total - time->done)));
    ffx_flip_choose_quantum(flip);
    ffx_stages_lap(&flip->stages, STAGE_SORT);
    return FFX_OK;
}

/* Shortens the substep to the limit from the velocity gradient. With cloth it keeps its length,
 * because the contacts are already set up for that, and it is short anyway. */
static ffx_status shorten_for_accuracy(ffx_flip *flip, ffx_substeps *time)
{
    const double accurate = ffx_flip_accurate_substep(flip);
    if (accurate < time->length && !flip->cloth.boundary)
        FFX_TRY(choose_length(flip, time, accurate));
    return FFX_OK;
}

static ffx_status push_apart(ffx_flip *flip)
{
    const bool near_cloth = flip->cloth.boundary && flip->config.push_apart_passes > 0;
    if (near_cloth)
        FFX_TRY(ffx_flip_cloth_save_state(flip));
    FFX_TRY(FFX_DISPATCH(flip->handle.context, ffx_flip_push_apart)(flip));
    ffx_flip_apply_impulses(flip);
    if (near_cloth)
        FFX_TRY(ffx_flip_cloth_undo_crossings(flip));
    ffx_stages_lap(&flip->stages, STAGE_PUSH_APART);
    return FFX_OK;
}

/* Sorts the particles, lays out the grid around them, and cuts it by the colliders. */
static ffx_status build_grid(ffx_flip *flip)
{
    FFX_TRY(FFX_DISPATCH(flip->handle.context, ffx_flip_sort)(flip));
    FFX_TRY(ffx_flip_lay_out_grid(flip));
    ffx_stages_lap(&flip->stages, STAGE_SORT);
    FFX_TRY(ffx_grid_cut(&flip->grid, &flip->colliders));
    FFX_TRY(ffx_flip_locate_particles(flip));
    FFX_TRY(ffx_grid_find_open_fractions(&flip->grid));
    ffx_stages_lap(&flip->stages, STAGE_BOUNDARIES);
    return FFX_OK;
}

static ffx_status transfer_to_grid(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    FFX_TRY(FFX_DISPATCH(context, ffx_flip_to_grid)(flip));
    FFX_DISPATCH(context, ffx_grid_divide_momentum)(&flip->grid);
    ffx_stages_lap(&flip->stages, STAGE_TO_GRID);
    return FFX_OK;
}

static ffx_status fit_grid_to_cloth(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    FFX_TRY(ffx_flip_find_cut_faces(flip));
    ffx_stages_lap(&flip->stages, STAGE_BOUNDARIES);
    FFX_TRY(ffx_penalty_find(context, &flip->cloth.penalty, flip->cloth.boundary, flip->set));
    ffx_stages_lap(&flip->stages, STAGE_CONTACT);
    FFX_TRY(FFX_DISPATCH(context, ffx_flip_to_one_sided_cells)(flip));
    ffx_flip_fit_one_sided_cells(flip);
    ffx_stages_lap(&flip->stages, STAGE_SIDES);
    return FFX_OK;
}

/* Finds the liquid's level set from the particles' volume. */
static ffx_status find_surface(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    ffx_grid *grid = &flip->grid;
    if (flip->cloth.boundary)
        FFX_TRY(fit_grid_to_cloth(flip));
    FFX_DISPATCH(context, ffx_grid_find_liquid_fraction)(grid);
    const ffx_waterline waterline = {v3_scale(v3_unit(flip->scales.gravity), -1),
                                     flip->scales.wall_error, flip_wave_speed(flip),
                                     CALM_SPEED * flip_wave_speed(flip)};
    FFX_TRY(ffx_grid_close_pockets(grid, waterline.up));
    if (v3_length(flip->scales.gravity) > 0) {
        FFX_TRY(FFX_DISPATCH(context, ffx_grid_level_under_bodies)(grid, &flip->colliders,
                                                                   waterline.up));
        FFX_TRY(FFX_DISPATCH(context, ffx_grid_level_waterline)(grid, waterline));
    }
    FFX_DISPATCH(context, ffx_grid_find_level_set)(grid);
    if (flip->cloth.boundary)
        ffx_flip_load_interface_pressure(flip);
    ffx_stages_lap(&flip->stages, STAGE_BOUNDARIES);
    return FFX_OK;
}

static void extrapolate_velocity(ffx_flip *flip)
{
    FFX_DISPATCH(flip->handle.context, ffx_grid_extrapolate_velocity)(&flip->grid);
    ffx_stages_lap(&flip->stages, STAGE_EXTRAPOLATE);
}

static ffx_status assemble_pressure_equation(ffx_flip *flip)
{
    /* The faces that cloth cuts are open while the patches are found, or the cloth would count as a
     * collider's surface. */
    ffx_flip_close_cut_faces(flip, false);
    FFX_TRY(ffx_grid_find_wall_patches(&flip->grid));
    ffx_flip_close_cut_faces(flip, true);
    FFX_TRY(ffx_grid_find_overhangs(&flip->grid, &flip->colliders));
    FFX_TRY(FFX_DISPATCH(flip->handle.context, ffx_flip_assemble)(flip));
    ffx_grid_open_overhangs(&flip->grid);
    ffx_stages_lap(&flip->stages, STAGE_BOUNDARIES);
    return FFX_OK;
}

/* Body forces: a new one goes here.
 *
 * A uniform acceleration is added to `body_acceleration`. The projection adds that to every face,
 * and the transfer to particles adds it to spray. A force that varies in space instead adds
 * acceleration times dt to the particles' velocities, in apply_particle_forces.
 *
 * These stages follow `scales.gravity` alone, and not `body_acceleration`:
 * - the waterline's up direction (find_surface);
 * - the limit on the substep from surface waves (time_step.c);
 * - the hydrostatic part of the pressure on cloth (cloth/interface_pressure.c);
 * - the first flight of newly emitted particles (admit_emitted);
 * - the fall of colliders with mass (below);
 * - whether liquid stays attached to an animated collider (pressure/wall_forces.c);
 * - the lead of the stored velocities in free fall (FLIP_FALL_ATTRIBUTE).
 * The scales of time and speed, such as `scales.wave_time`, also come from gravity alone. */
static void apply_body_forces(ffx_flip *flip, double length)
{
    flip->body_acceleration = flip->scales.gravity;
    ffx_colliders_apply_gravity(&flip->colliders, flip->scales.gravity, length);
}

/* Makes the velocity divergence-free, and applies the pressure to the colliders. */
static ffx_status project(ffx_flip *flip)
{
    FFX_TRY(FFX_DISPATCH(flip->handle.context, ffx_flip_project)(flip));
    if (flip->cloth.boundary)
        FFX_TRY(ffx_flip_sum_supports(flip));
    ffx_stages_lap(&flip->stages, STAGE_PRESSURE);
    return FFX_OK;
}

static void correct_density_drift(ffx_flip *flip)
{
    FFX_DISPATCH(flip->handle.context, ffx_flip_correct_drift)(flip);
    ffx_stages_lap(&flip->stages, STAGE_DRIFT);
}

static void move_colliders(ffx_flip *flip, double now)
{
    flip->solid_speed = ffx_colliders_max_speed(&flip->colliders, flip->scales.particle_bounds);
    ffx_colliders_place(&flip->colliders, now);
}

/* Adds the particles that emitters have released by `now`, in free flight from their nozzles. */
static void admit_emitted(ffx_flip *flip, double now)
{
    ffx_particles *set = flip->set;
    const size_t first = set->count, first_queued = flip->emission.released;
    ffx_emission_queue_release(&flip->emission, set, now, now);
    for (size_t i = first; i < set->count; i++) {
        const float age = (float)(now - flip->emission.queue[first_queued + (i - first)].delay);
        const ffx_vec3 position = v3_load(set->position, i), velocity = v3_load(set->velocity, i);
        v3_store(set->position, i, v3_add_scaled(position, flip->scales.gravity, age * age / 2));
        v3_store(set->velocity, i, v3_add_scaled(velocity, flip->scales.gravity, age));
        const ffx_vec3 nozzle = v3_add_scaled(position, velocity, -age);
        ffx_flip_collide_static(flip, 0, i, nozzle);
        if (flip->cloth.boundary) {
            v3_store(flip->cloth.start, i, nozzle);
            v3_store(flip->cloth.start_velocity, i, velocity);
        }
    }
}

/* Corrects the particles that have moved as if there were no cloth, and advances the cloth. */
static ffx_status move_with_cloth(ffx_flip *flip, double now, double length)
{
    ffx_stages_lap(&flip->stages, STAGE_TO_PARTICLES);
    if (flip->set->count > 0) {
        FFX_DISPATCH(flip->handle.context, ffx_flip_from_one_sided_cells)(flip);
        ffx_flip_correct_momentum(flip);
    }
    ffx_stages_lap(&flip->stages, STAGE_SIDES);
    FFX_TRY(ffx_flip_cloth_solve_contacts(flip, length));
    ffx_stages_lap(&flip->stages, STAGE_CONTACT);
    admit_emitted(flip, now);
    FFX_TRY(ffx_flip_cloth_undo_crossings(flip));
    ffx_stages_lap(&flip->stages, STAGE_CROSSING);
    return FFX_OK;
}

/* Blends the grid's velocity into the particles', and advects them until `now`. */
static ffx_status transfer_to_particles_and_advect(ffx_flip *flip, double now, double length)
{
    if (flip->cloth.boundary)
        FFX_TRY(ffx_flip_cloth_save_state(flip));
    move_colliders(flip, now);
    if (flip->set->count > 0)
        FFX_DISPATCH(flip->handle.context, ffx_flip_to_particles)(flip);
    if (flip->cloth.boundary)
        FFX_TRY(move_with_cloth(flip, now, length));
    else
        admit_emitted(flip, now);
    ffx_flip_apply_impulses(flip);
    ffx_stages_lap(&flip->stages, STAGE_TO_PARTICLES);
    return FFX_OK;
}

/* Forces that act on each particle separately. The next substep's projection removes any divergence
 * that they add. */
static void apply_particle_forces(ffx_flip *flip)
{
    FFX_DISPATCH(flip->handle.context, ffx_flip_apply_friction)(flip);
    ffx_stages_lap(&flip->stages, STAGE_FORCES);
}

static ffx_status substep(ffx_flip *flip, ffx_substeps *time)
{
    const bool has_liquid = flip->set->count > 0;
    FFX_TRY(choose_stable_length(flip, time));
    if (has_liquid) {
        FFX_TRY(push_apart(flip));
        FFX_TRY(build_grid(flip));
        FFX_TRY(transfer_to_grid(flip));
        FFX_TRY(find_surface(flip));
        extrapolate_velocity(flip);
        FFX_TRY(assemble_pressure_equation(flip));
        FFX_TRY(shorten_for_accuracy(flip, time));
    }
    apply_body_forces(flip, time->length);
    if (has_liquid) {
        FFX_TRY(project(flip));
        correct_density_drift(flip);
    }
    FFX_TRY(transfer_to_particles_and_advect(flip, time->done + time->length, time->length));
    apply_particle_forces(flip);
    return FFX_OK;
}

static ffx_status run_substeps(ffx_flip *flip, double dt)
{
    ffx_substeps time = {.total = dt, .elements = flip->set->count + flip->emission.count};
    while (time.done < dt) {
        FFX_TRY(substep(flip, &time));
        ffx_substeps_complete(&time);
        flip->stats.substeps = time.count;
        flip->stats.advanced = time.done;
    }
    return FFX_OK;
}

ffx_status ffx_flip_check_step(ffx_flip *flip, const ffx_particles *particles, double dt)
{
    FFX_REQUIRE(flip);
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_check_not_negative("dt", dt));
    FFX_TRY(ffx_flip_resolve_scales(&flip->config, particles, &flip->scales));
    if (flip->config.pressure_solver == FFX_PRESSURE_GAUSS_SEIDEL &&
        ffx_colliders_have_mass(&flip->colliders))
        return ffx_fail(FFX_ERROR_UNSUPPORTED, "pressure_solver is Gauss-Seidel, which cannot move "
                                               "a collider with mass; use multigrid");
    return FFX_OK;
}

/* Sets up what lasts for one step. */
static ffx_status begin_step(ffx_flip *flip, ffx_particles *particles, ffx_boundary *boundary,
                             double dt)
{
    FFX_TRY(ffx_particles_write_access(particles));
    flip->set = particles;
    flip->affine = flip->free_fall = NULL;
    flip->has_bodies = ffx_colliders_have_mass(&flip->colliders);
    flip->has_rough_colliders = false;
    for (size_t i = 0; i < flip->colliders.count; i++)
        flip->has_rough_colliders |= flip->colliders.items[i].shape->friction > 0;
    FFX_TRY(ffx_flip_reserve_impulses(flip));
    if (!boundary)
        FFX_TRY(
            ffx_particles_ensure_attribute(particles, FLIP_FALL_ATTRIBUTE, 1, &flip->free_fall));
    if (flip->config.transfer == FFX_TRANSFER_APIC)
        FFX_TRY(ffx_particles_ensure_attribute(particles, FLIP_AFFINE_ATTRIBUTE, 9, &flip->affine));
    flip->cloth.boundary = boundary;
    if (boundary)
        FFX_TRY(ffx_flip_cloth_begin(flip));
    flip->emission.standoff = flip->scales.cell_size;
    return ffx_colliders_begin_step(&flip->colliders, dt, flip->scales.dimensions);
}

ffx_status ffx_flip_advance(ffx_flip *flip, ffx_particles *particles, ffx_boundary *boundary,
                            double dt)
{
    flip->stats = (ffx_flip_stats){.converged = 1};
    ffx_stages_start(&flip->stages);
    FFX_TRY(ffx_flip_check_extent(&flip->scales));
    if (dt == 0)
        return FFX_OK;

    FFX_TRY(begin_step(flip, particles, boundary, dt));
    ffx_status status = ffx_emission_queue_begin(&flip->emission, particles, flip->config.domain,
                                                 &flip->colliders, &flip->stats.removed);
    if (status == FFX_OK) {
        status = run_substeps(flip, dt);
        ffx_flip_apply_impulses(flip); /* A substep that failed may have left some. */
        ffx_emission_queue_end(&flip->emission, particles, flip->stats.advanced);
    }
    ffx_colliders_end_step(&flip->colliders, flip->stats.advanced);
    return ffx_particles_recover(particles, status);
}

ffx_status ffx_flip_step(ffx_flip *flip, ffx_particles *particles, double dt)
{
    FFX_ENTER();
    FFX_TRY(ffx_flip_check_step(flip, particles, dt));
    return ffx_flip_advance(flip, particles, NULL, dt);
}
