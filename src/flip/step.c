/* One FLIP step. */
#include "flip/flip.h"

#include "core/memory.h"
#include "core/substeps.h"
#include "geometry/shape.h"
#include "particles/recover.h"

/* The strain that a substep may bring, for each cell of max_cfl. Shear and eddies bear much more
 * than flow that speeds up along its path, as into a hole, whose straight steps converge. */
static const float STRAIN_PER_CFL = 0.07f, STRETCH_PER_CFL = 0.011f;
enum {
    ONE_STRAY_IN = 10000 /* Particles. */
};
/* In sqrt(g cell_size): the speed up to which a waterline is held level. */
static const float CALM = 0.08f;

/* The acceleration that sets the scene's time scale, also where there is no gravity. */
static float typical_acceleration(ffx_vec3 gravity)
{
    const float g = v3_length(gravity);
    return g > 0 ? g : FFX_STANDARD_GRAVITY;
}

static ffx_status resolve_domain(const ffx_box *domain, flip_scales *scales)
{
    const float h = scales->cell_size;
    FFX_TRY(ffx_check_box("domain", *domain, scales->dimensions));
    float extent[3] = {0};
    for (int axis = 0; axis < scales->dimensions; axis++) {
        const float length = v3_get(domain->upper, axis) - v3_get(domain->lower, axis);
        if (length < 2 * scales->clearance)
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "domain is %g m across, which is too narrow for particles that keep %g "
                            "m from its walls",
                            length, scales->clearance);
        const float cells = length / h; /* A wall that misses a grid line by rounding is on it. */
        extent[axis] = fabsf(cells - roundf(cells)) < 0.01f ? max_f(roundf(cells), 1) : cells;
    }
    scales->frame = ffx_grid_frame_of(scales->dimensions, h, domain->lower, extent);
    scales->room = box_expand(*domain, -scales->clearance);
    if (scales->dimensions == 2)
        scales->room.lower.z = scales->room.upper.z = 0;
    return FFX_OK;
}

static ffx_status check_extent(const flip_scales *scales)
{
    const ffx_grid_axis *axes = scales->frame.axes;
    const float cells = max_f(max_f(axes[0].extent, axes[1].extent), axes[2].extent);
    if (cells > MAX_CELLS_ALONG)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "domain is %g m long, which is over %d cells of %g m; shrink it",
                        cells * scales->cell_size, MAX_CELLS_ALONG, scales->cell_size);
    return FFX_OK;
}

static ffx_status resolve_scales(const ffx_flip_config *config, const ffx_particles *set,
                                 flip_scales *scales)
{
    const float spacing = set->config.spacing;
    const float h = config->cell_size > 0 ? config->cell_size : 2 * spacing;
    if (h < 0.999f * spacing || h > 16.001f * spacing)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "cell_size is %g m but must be 1 to 16 times the particle spacing of %g m",
                        h, spacing);
    if (config->particle_radius > spacing)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "particle_radius is %g m but must not exceed the particle spacing of %g m",
                        config->particle_radius, spacing);
    *scales = (flip_scales){
        .dimensions = set->config.dimensions,
        .cell_size = h,
        .radius = config->particle_radius > 0 ? config->particle_radius : 0.4f * spacing,
        .particle_volume = powf(spacing / h, (float)set->config.dimensions),
        .wall_error = 0.5f * spacing / h,
        .gravity = ffx_particles_flatten(set, config->gravity),
    };
    scales->cell_mass = ffx_particle_mass(set) / scales->particle_volume;
    scales->clearance = config->push_apart_passes > 0 ? scales->radius : spacing / 20;
    scales->ripple_time = sqrtf(h / typical_acceleration(scales->gravity));
    scales->pic_time = config->pic_time > 0 ? config->pic_time : 5 * scales->ripple_time;

    return resolve_domain(&config->domain, scales);
}

static ffx_substep_limit collider_limit(const ffx_flip *flip, float liquid_speed, double seconds)
{
    const ffx_particles *set = flip->set;
    if (flip->colliders.moving_count == 0)
        return (ffx_substep_limit){seconds, 0};
    const ffx_box wet = ffx_points_bounds(flip->handle.context, set->position, set->count);
    const ffx_liquid_extent liquid = {ffx_intake_include(&flip->intake, wet), flip->scales.room,
                                      liquid_speed, 2 * flip->scales.cell_size};
    return ffx_colliders_limit_substep(&flip->colliders, liquid, seconds,
                                       flip->config.max_cfl * flip->scales.cell_size);
}

/* An impact throws a few drops far faster than the rest. They fly and collide exactly at any
 * speed, so they may go up to twice as far rather than double the cost of all. */
static double travel_substep(const ffx_flip *flip, float speed, double remaining)
{
    const ffx_particles *set = flip->set;
    const double travel = flip->config.max_cfl * flip->scales.cell_size;
    const double strict = speed > 0 ? travel / speed : INFINITY;
    if (strict >= remaining || set->count < ONE_STRAY_IN || flip->cloth.boundary)
        return strict;
    const double lenient = remaining / ceil(remaining / strict / 2);
    const float allowed = (float)(travel / lenient);
    const size_t strays =
        ffx_vectors_count_longer(flip->handle.context, set->velocity, set->count, allowed);
    return strays <= set->count / ONE_STRAY_IN && flip->intake.max_speed <= allowed ? lenient
                                                                                    : strict;
}

static double longest_substep(ffx_flip *flip, double remaining)
{
    const ffx_particles *set = flip->set;
    flip->liquid_speed = ffx_vectors_max_length(flip->handle.context, set->velocity, set->count);
    const float speed = max_f(flip->intake.max_speed, flip->liquid_speed);
    const double g = v3_length(flip->scales.gravity), h = flip->scales.cell_size;
    /* The shortest surface waves are stable up to about sqrt(2 h / g). */
    const double waves = g > 0 ? 0.4 * sqrt(h / g) : INFINITY;
    const double flow = travel_substep(flip, speed, remaining);
    const ffx_substep_limit limit = collider_limit(flip, speed, fmin(fmin(waves, flow), remaining));
    flip->solid_speed = limit.speed;
    return flip->cloth.boundary ? fmin(limit.seconds, ffx_flip_cloth_substep(flip)) : limit.seconds;
}

/* Sorts the particles, and builds the grid that the colliders leave round them. */
static ffx_status build_grid(ffx_flip *flip)
{
    FFX_TRY(FFX_DISPATCH(flip->handle.context, ffx_flip_sort)(flip));
    FFX_TRY(ffx_flip_lay_out_grid(flip));
    ffx_stages_lap(&flip->stages, STAGE_SORT);
    FFX_TRY(ffx_grid_cut(&flip->grid, &flip->colliders));
    FFX_TRY(ffx_flip_place_particles(flip));
    FFX_TRY(ffx_grid_open(&flip->grid));
    ffx_stages_lap(&flip->stages, STAGE_BOUNDARIES);
    return FFX_OK;
}

static ffx_status fit_grid_to_cloth(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    FFX_TRY(ffx_flip_part_faces(flip));
    ffx_stages_lap(&flip->stages, STAGE_BOUNDARIES);
    FFX_TRY(ffx_penalty_find(context, &flip->cloth.penalty, flip->cloth.boundary, flip->set));
    ffx_stages_lap(&flip->stages, STAGE_CONTACT);
    FFX_TRY(FFX_DISPATCH(context, ffx_flip_to_lining)(flip));
    ffx_flip_fit_lining(flip);
    ffx_stages_lap(&flip->stages, STAGE_SIDES);
    return FFX_OK;
}

static ffx_status find_surface(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    ffx_grid *grid = &flip->grid;
    if (flip->cloth.boundary)
        FFX_TRY(fit_grid_to_cloth(flip));
    FFX_DISPATCH(context, ffx_grid_find_liquid)(grid);
    const ffx_waterline waterline = {v3_scale(v3_unit(flip->scales.gravity), -1),
                                     flip->scales.wall_error, flip_ripple_speed(flip),
                                     CALM * flip_ripple_speed(flip)};
    if (v3_length(flip->scales.gravity) > 0)
        FFX_TRY(FFX_DISPATCH(context, ffx_grid_level_waterline)(grid, waterline));
    FFX_DISPATCH(context, ffx_grid_find_level_set)(grid);
    if (flip->cloth.boundary)
        ffx_flip_recall_pressure(flip);
    ffx_stages_lap(&flip->stages, STAGE_BOUNDARIES);
    return FFX_OK;
}

/* Gives the grid the liquid's velocity and surface, and sets up the pressure equation. */
static ffx_status transfer_to_grid(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    FFX_TRY(build_grid(flip));
    const size_t threads = (size_t)ffx_thread_count(context);
    FFX_TRY(FFX_RESERVE(context, flip->tile_scratch, threads * TILE_SCRATCH));
    FFX_DISPATCH(context, ffx_flip_to_grid)(flip);
    FFX_DISPATCH(context, ffx_grid_divide_momentum)(&flip->grid);
    ffx_stages_lap(&flip->stages, STAGE_TO_GRID);
    FFX_TRY(find_surface(flip));
    FFX_DISPATCH(context, ffx_grid_fill_empty_faces)(&flip->grid);
    ffx_stages_lap(&flip->stages, STAGE_EXTRAPOLATE);

    ffx_flip_close_cut_faces(flip, false); /* Or the cloth would count as a collider's surface. */
    FFX_TRY(ffx_grid_find_wall_patches(&flip->grid));
    ffx_flip_close_cut_faces(flip, true);
    FFX_TRY(FFX_DISPATCH(context, ffx_flip_assemble)(flip));
    ffx_stages_lap(&flip->stages, STAGE_BOUNDARIES);
    return FFX_OK;
}

/* The error of a substep grows with how far the flow turns and stretches in it. */
static double accurate_substep(ffx_flip *flip)
{
    const flip_strain strain = FFX_DISPATCH(flip->handle.context, ffx_flip_measure_strain)(flip);
    const float rate = max_f(strain.whole / STRAIN_PER_CFL, strain.along_flow / STRETCH_PER_CFL);
    return rate > 0 ? flip->config.max_cfl / rate : INFINITY;
}

static ffx_status solve_pressure(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    FFX_TRY(FFX_DISPATCH(context, ffx_flip_project)(flip));
    if (flip->cloth.boundary)
        FFX_TRY(ffx_flip_book_supports(flip));
    ffx_stages_lap(&flip->stages, STAGE_PRESSURE);
    FFX_DISPATCH(context, ffx_flip_correct_drift)(flip);
    ffx_stages_lap(&flip->stages, STAGE_DRIFT);
    return FFX_OK;
}

/* Lets in what has left its nozzle by `now`, in free flight from there. */
static void admit_emitted(ffx_flip *flip, double now)
{
    ffx_particles *set = flip->set;
    const ffx_waiting *born = flip->intake.queue + flip->intake.released;
    const size_t first = set->count;
    ffx_intake_release(&flip->intake, set, now, now);
    for (size_t i = first; i < set->count; i++, born++) {
        const float age = (float)(now - born->delay);
        const ffx_vec3 position = v3_load(set->position, i), velocity = v3_load(set->velocity, i);
        v3_store(set->position, i, v3_add_scaled(position, flip->scales.gravity, age * age / 2));
        v3_store(set->velocity, i, v3_add_scaled(velocity, flip->scales.gravity, age));
        const ffx_vec3 nozzle = v3_add_scaled(position, velocity, -age);
        ffx_flip_collide_at_once(flip, i, nozzle);
        if (flip->cloth.boundary) {
            v3_store(flip->cloth.start, i, nozzle);
            v3_store(flip->cloth.start_velocity, i, velocity);
        }
    }
}

static ffx_status push_apart(ffx_flip *flip)
{
    const bool guarded = flip->cloth.boundary && flip->config.push_apart_passes > 0;
    if (guarded)
        FFX_TRY(ffx_flip_cloth_mark(flip));
    FFX_TRY(FFX_DISPATCH(flip->handle.context, ffx_flip_push_apart)(flip));
    ffx_flip_settle_impulses(flip);
    if (guarded)
        FFX_TRY(ffx_flip_cloth_keep_sides(flip));
    ffx_stages_lap(&flip->stages, STAGE_PUSH_APART);
    return FFX_OK;
}

/* The particles have moved as if there were no cloth. */
static ffx_status move_with_cloth(ffx_flip *flip, double start, double length)
{
    ffx_stages_lap(&flip->stages, STAGE_TO_PARTICLES);
    if (flip->set->count > 0) {
        FFX_DISPATCH(flip->handle.context, ffx_flip_from_lining)(flip);
        ffx_flip_balance_loads(flip);
    }
    ffx_stages_lap(&flip->stages, STAGE_SIDES);
    FFX_TRY(ffx_flip_cloth_exchange(flip, length));
    ffx_stages_lap(&flip->stages, STAGE_CONTACT);
    admit_emitted(flip, start + length);
    FFX_TRY(ffx_flip_cloth_keep_sides(flip));
    ffx_stages_lap(&flip->stages, STAGE_CROSSING);
    return FFX_OK;
}

static ffx_status choose_length(ffx_flip *flip, ffx_substeps *time, double longest)
{
    FFX_TRY(ffx_substeps_next(flip->handle.context, time, longest, flip->config.max_substep));
    flip->later_time = (float)(time->total - time->done - time->length);
    /* The drift correction divides by it. So short a time changes nothing else. */
    flip->dt = max_f((float)time->length, 1e-12f * flip->scales.ripple_time);
    return FFX_OK;
}

static ffx_status substep(ffx_flip *flip, ffx_substeps *time)
{
    ffx_context *context = flip->handle.context;
    const bool has_liquid = flip->set->count > 0;
    FFX_TRY(choose_length(flip, time, longest_substep(flip, time->total - time->done)));
    ffx_flip_choose_quantum(flip);
    ffx_stages_lap(&flip->stages, STAGE_SORT);
    if (has_liquid) {
        FFX_TRY(push_apart(flip));
        FFX_TRY(transfer_to_grid(flip));
        /* Cloth has been tied for this length, and keeps substeps short by itself. */
        const double accurate = accurate_substep(flip);
        if (accurate < time->length && !flip->cloth.boundary)
            FFX_TRY(choose_length(flip, time, accurate));
    }
    const double start = time->done, length = time->length;
    ffx_colliders_apply_gravity(&flip->colliders, flip->scales.gravity, length);
    if (has_liquid)
        FFX_TRY(solve_pressure(flip));
    if (flip->cloth.boundary)
        FFX_TRY(ffx_flip_cloth_mark(flip));
    flip->solid_speed = ffx_colliders_max_speed(&flip->colliders, flip->scales.room);
    ffx_colliders_place(&flip->colliders, start + length);
    if (has_liquid)
        FFX_DISPATCH(context, ffx_flip_to_particles)(flip);
    if (flip->cloth.boundary)
        FFX_TRY(move_with_cloth(flip, start, length));
    else
        admit_emitted(flip, start + length);
    ffx_flip_settle_impulses(flip);
    ffx_stages_lap(&flip->stages, STAGE_TO_PARTICLES);
    FFX_DISPATCH(context, ffx_flip_apply_friction)(flip);
    ffx_stages_lap(&flip->stages, STAGE_FORCES);
    return FFX_OK;
}

static ffx_status run_substeps(ffx_flip *flip, double dt)
{
    ffx_substeps time = {.total = dt, .elements = flip->set->count + flip->intake.count};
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
    FFX_TRY(resolve_scales(&flip->config, particles, &flip->scales));
    if (flip->config.pressure_solver == FFX_PRESSURE_GAUSS_SEIDEL &&
        ffx_colliders_have_mass(&flip->colliders))
        return ffx_fail(FFX_ERROR_UNSUPPORTED, "pressure_solver is Gauss-Seidel, which cannot move "
                                               "a collider with mass; use multigrid");
    return FFX_OK;
}

ffx_status ffx_flip_advance(ffx_flip *flip, ffx_particles *particles, ffx_boundary *boundary,
                            double dt)
{
    flip->stats = (ffx_flip_stats){.converged = 1};
    ffx_stages_start(&flip->stages);
    FFX_TRY(check_extent(&flip->scales));
    if (dt == 0)
        return FFX_OK;

    FFX_TRY(ffx_particles_reclaim(particles));
    flip->set = particles;
    flip->affine = flip->fall = NULL;
    flip->has_bodies = ffx_colliders_have_mass(&flip->colliders);
    flip->has_rough_colliders = false;
    for (size_t i = 0; i < flip->colliders.count; i++)
        flip->has_rough_colliders |= flip->colliders.items[i].shape->friction > 0;
    FFX_TRY(ffx_flip_reserve_impulses(flip));
    if (!boundary)
        FFX_TRY(ffx_particles_ensure_attribute(particles, FLIP_FALL_ATTRIBUTE, 1, &flip->fall));
    if (flip->config.transfer == FFX_TRANSFER_APIC)
        FFX_TRY(ffx_particles_ensure_attribute(particles, FLIP_AFFINE_ATTRIBUTE, 9, &flip->affine));
    flip->cloth.boundary = boundary;
    if (boundary)
        FFX_TRY(ffx_flip_cloth_begin(flip));
    flip->intake.standoff = flip->scales.cell_size;
    FFX_TRY(ffx_colliders_begin_step(&flip->colliders, dt, flip->scales.dimensions));
    ffx_status status = ffx_intake_begin(&flip->intake, particles, flip->config.domain,
                                         &flip->colliders, &flip->stats.removed);
    if (status == FFX_OK) {
        status = run_substeps(flip, dt);
        ffx_flip_settle_impulses(flip); /* A substep that failed may have left some. */
        ffx_intake_end(&flip->intake, particles, flip->stats.advanced);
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
