/* One step of Mercier et al. 2015, "Surface turbulence for particle-based liquid simulations".
 * `advance` is the paper's algorithm, and `maintain_surface` its inner loop. */
#include "core/memory.h"
#include "core/substeps.h"
#include "exec/parallel.h"
#include "turbulence/turbulence.h"

/* The least radius of the weights for normals, regularisation and curvature. */
#define SMOOTHING_RADIUS 0.75f
#define SOURCE_STEEPNESS 0.12f /* A full source's amplitude over its wavelength, at strength 1. */

enum {
    FIRST_STEP_EFFORT = 6 /* A new surface gets this many times the rounds. */
};

/* Liquid can deform a lot in one step, so advected points are pulled back from further away. */
static const ffx_band_constraint after_advection = {.max_level = 1, .tolerance = 0.9f};
/* The two constraints of maintenance delete the buried points of surfaces that merge. A lower
 * tolerance would tear holes. */
static const ffx_band_constraint between_rounds = {
    .max_level = 1, .tolerance = 0.5f, .skip_known = true};
static const ffx_band_constraint after_last_round = {.max_level = 1, .tolerance = 0.5f};

/* The config for one step, in coarse units and with its defaults filled in. */
typedef struct step_settings {
    float point_spacing;
    ffx_wave_settings waves;
    ffx_walls walls;
    ffx_band band;
} step_settings;

static float setting_or_default(float given, float unit, float otherwise)
{
    return given > 0 ? clamp_f(given / unit, 1e-12f, 1e12f) : otherwise;
}

static ffx_status resolve_waves(const ffx_turbulence_config *config, float unit, float spacing,
                                ffx_wave_settings *waves)
{
    const float wavelength = setting_or_default(config->wavelength, unit, 6 * spacing);
    if (wavelength < 3.999f * spacing)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "wavelength is %g m, but the points carry none below %g m; raise it or "
                        "the detail",
                        config->wavelength, 4 * spacing * unit);
    const float deep_water = sqrtf(FFX_STANDARD_GRAVITY / unit * wavelength / (float)(2 * FFX_PI));
    const float speed = setting_or_default(config->speed, unit, deep_water);
    /* The Laplacian is not symmetric, so without damping some modes would slowly grow. */
    const float least_damping = 0.01f * speed / spacing;
    const float longest = ldexpf(wavelength, config->octaves - 1);
    *waves = (ffx_wave_settings){
        .speed = speed,
        .damping = max_f(setting_or_default(config->damping, 1, 2 * least_damping), least_damping),
        .wavelength = wavelength,
        .amplitude = config->strength * SOURCE_STEEPNESS * wavelength,
        .octaves = config->octaves,
        .max_height = setting_or_default(config->max_height, unit,
                                         0.2f * longest * max_f(config->strength, 1)),
        .curvature = 1 / setting_or_default(config->curvature_radius, unit, 6),
    };
    return FFX_OK;
}

static ffx_status resolve_settings(const ffx_turbulence *sim, const ffx_particle_view *liquid,
                                   double dt, step_settings *settings)
{
    const ffx_turbulence_config *config = &sim->config;
    const float unit = ffx_coarse_scale(&liquid->config);
    settings->point_spacing = 0.5f / config->detail;
    FFX_TRY(resolve_waves(config, unit, settings->point_spacing, &settings->waves));
    const double substeps =
        dt * settings->waves.speed / (FFX_WAVE_COURANT * settings->point_spacing);
    if (substeps > FFX_MAX_SUBSTEPS)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "dt is %g s, in which waves at %g m/s need %g substeps, but the limit is "
                        "%d; take shorter steps, or lower the speed",
                        dt, settings->waves.speed * unit, substeps, FFX_MAX_SUBSTEPS);

    ffx_box box = {v3_all(-FFX_TURBULENCE_RANGE), v3_all(FFX_TURBULENCE_RANGE)};
    const ffx_box reachable = {v3_scale(box.lower, unit), v3_scale(box.upper, unit)};
    if (liquid->count > 0 &&
        !box_overlaps(reachable,
                      ffx_points_bounds(sim->handle.context, liquid->position, liquid->count)))
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the liquid lies over %g m from the origin, where a float cannot resolve "
                        "its ripples; move the scene nearer",
                        reachable.upper.x);
    if (ffx_turbulence_has_domain(config))
        box = (ffx_box){v3_max(box.lower, v3_scale(config->domain.lower, 1 / unit)),
                        v3_min(box.upper, v3_scale(config->domain.upper, 1 / unit))};
    settings->walls = (ffx_walls){box, &sim->colliders, unit};
    settings->band = (ffx_band){&sim->next_coarse, &settings->walls,
                                max_f(SMOOTHING_RADIUS, FFX_WAVE_RADIUS * settings->point_spacing)};
    return FFX_OK;
}

static void copy_points(const void *job, ffx_range range)
{
    const ffx_turbulence *sim = job;
    for (size_t i = range.begin; i < range.end; i++)
        sim->surface.points[i] = sim->points[i];
}

/* The step works on a copy of the points, so that a failure changes nothing. Liquid of another
 * spacing starts a new surface. */
static ffx_status load_points(ffx_turbulence *sim, const ffx_particle_view *liquid,
                              const step_settings *settings)
{
    ffx_surface *surface = &sim->surface;
    surface->spacing = settings->point_spacing;
    surface->radius = settings->band.kernel_radius;
    surface->first_new_id = surface->next_id = sim->next_id;
    surface->count = liquid->config.spacing == sim->liquid.spacing ? sim->count : 0;
    FFX_TRY(FFX_RESERVE(sim->handle.context, surface->points, surface->count));
    ffx_parallel_for(sim->handle.context, 0, surface->count, surface->count, copy_points, sim);
    return FFX_OK;
}

/* Moves the points as the coarse particles have moved, and copies the particles to
 * `next_coarse`. */
static ffx_status advect_points(ffx_turbulence *sim, const ffx_particle_view *liquid, double dt)
{
    ffx_context *context = sim->handle.context;
    ffx_coarse_motion motion;
    FFX_TRY(sim->config.match == FFX_MATCH_ID
                ? ffx_coarse_match_ids(context, &sim->coarse, liquid, &motion)
                : ffx_coarse_rewind(context, &sim->next_coarse, liquid, dt, &motion));
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_PARTICLES);
    FFX_DISPATCH(context, ffx_coarse_advect)
    (context, &motion, sim->surface.points, sim->surface.count, dt);
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_ADVECT);
    FFX_TRY(ffx_coarse_load(context, &sim->next_coarse, liquid));
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_PARTICLES);
    return FFX_OK;
}

/* Follows each move or insertion: constrains the points to the band, deletes crowded ones, and
 * brings their neighbours and normals up to date. */
static ffx_status constrain_points(ffx_turbulence *sim, const step_settings *settings,
                                   ffx_band_constraint constraint)
{
    ffx_context *context = sim->handle.context;
    ffx_surface *surface = &sim->surface;
    FFX_DISPATCH(context, ffx_band_project)
    (context, &settings->band, constraint, surface->points, surface->count);
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_BAND);
    FFX_TRY(ffx_surface_find_neighbours(context, surface, &settings->walls));
    ffx_surface_delete_crowded(context, surface);
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_NEIGHBOURS);
    ffx_surface_find_normals(context, surface);
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_NORMALS);
    return FFX_OK;
}

/* Makes the advected points a smooth and evenly sampled surface again. */
static ffx_status maintain_surface(ffx_turbulence *sim, const step_settings *settings)
{
    ffx_context *context = sim->handle.context;
    ffx_surface *surface = &sim->surface;
    FFX_TRY(constrain_points(sim, settings, after_advection));
    const int rounds = sim->config.rounds * (surface->count ? 1 : FIRST_STEP_EFFORT);
    /* Bare liquid is sampled early, so that the new points have rounds in which to even out. The
     * diagonals come a round after the faces, or their discs would cover each new drop many times
     * over, and take several times the memory. */
    const int diagonal_round = min_i(1, rounds - 1);
    for (int round = 0; round < rounds; round++) {
        FFX_TRY(ffx_report_progress(context, FFX_SURFACE_SHARE * (round + 1) / (rounds + 1)));
        ffx_surface_regularise(context, surface);
        FFX_TRY(ffx_surface_fill_gaps(context, surface));
        ffx_stages_lap(&sim->stages, FFX_TURBULENCE_REGULARISE);
        const ffx_directions directions = {.faces = round == 0,
                                           .diagonals = round == diagonal_round};
        if (directions.faces || directions.diagonals) {
            FFX_TRY(ffx_surface_sample_liquid(context, surface, &settings->band, directions));
            ffx_stages_lap(&sim->stages, FFX_TURBULENCE_COVER);
        }
        const bool last = (round + 1) % sim->config.rounds == 0;
        FFX_TRY(constrain_points(sim, settings, last ? after_last_round : between_rounds));
    }
    return FFX_OK;
}

/* Sets `counts` to 1 for live points and 0 for others. Returns how many live points are new. */
static uint64_t mark_live_points(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    uint64_t added = 0;
    for (size_t k = range.begin; k < range.end; k++) {
        const bool live = surface->points[k].role == FFX_POINT_LIVE;
        surface->counts[k] = live;
        added += live && surface->points[k].id >= surface->first_new_id;
    }
    return added;
}

/* Copies the live points back to the state, and returns their largest height. */
static float compact_live_points(const void *job, ffx_range range)
{
    const ffx_turbulence *sim = job;
    const ffx_surface *surface = &sim->surface;
    float highest = 0;
    for (size_t k = range.begin; k < range.end; k++) {
        if (surface->points[k].role != FFX_POINT_LIVE)
            continue;
        ffx_surface_point *point = &sim->points[surface->counts[k]];
        *point = surface->points[k];
        point->normal = surface->normals[k].xyz;
        sim->shading_normals[surface->counts[k]] = surface->spare_vectors[k].xyz;
        highest = max_f(fabsf(point->height), highest);
    }
    return highest;
}

/* Makes the step's results the state. Nothing changes unless it succeeds. */
static ffx_status commit(ffx_turbulence *sim, const ffx_particle_view *liquid,
                         const step_settings *settings, double phase, ffx_turbulence_stats stats)
{
    ffx_context *context = sim->handle.context;
    const ffx_surface *surface = &sim->surface;
    const size_t sorted = surface->sorted_count;
    stats.added = ffx_parallel_count(context, 0, sorted, sorted, mark_live_points, surface);
    const size_t count = ffx_prefix_sum(context, surface->counts, sorted);
    FFX_TRY(FFX_GROW(context, sim->points, count));
    FFX_TRY(FFX_GROW(context, sim->shading_normals, count));

    const float unit = settings->walls.unit;
    stats.max_height = ffx_parallel_max(context, 0, sorted, sorted, compact_live_points, sim);
    stats.max_height *= unit;
    stats.removed = sim->count + stats.added - count;
    stats.points = sim->count = count;
    stats.point_spacing = sim->point_spacing = settings->point_spacing * unit;
    stats.speed = settings->waves.speed * unit;
    stats.damping = settings->waves.damping;
    sim->stats = stats;
    sim->next_id = surface->next_id;
    sim->liquid = liquid->config;
    sim->phase = phase;
    FFX_SWAP(sim->coarse, sim->next_coarse);
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_OUTPUT);
    return FFX_OK;
}

static ffx_status advance(ffx_turbulence *sim, const ffx_particle_view *liquid,
                          const step_settings *settings, double dt)
{
    ffx_context *context = sim->handle.context;
    ffx_turbulence_stats stats = {.advanced = dt};
    double phase = sim->phase;

    FFX_TRY(ffx_report_progress(context, 0));
    FFX_TRY(load_points(sim, liquid, settings));
    FFX_TRY(advect_points(sim, liquid, dt));
    FFX_TRY(maintain_surface(sim, settings));
    FFX_TRY(ffx_waves_advance(context, &sim->waves, &sim->surface, &settings->waves, dt, &phase,
                              &stats.substeps));
    ffx_waves_seed(context, &sim->waves, &sim->surface, &settings->waves, dt);
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_WAVES);
    ffx_waves_find_normals(context, &sim->waves, &sim->surface);
    return commit(sim, liquid, settings, phase, stats);
}

ffx_status ffx_turbulence_step(ffx_turbulence *turbulence, const ffx_particles *particles,
                               double dt)
{
    FFX_ENTER();
    FFX_REQUIRE(turbulence);
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_check_not_negative("dt", dt));
    ffx_particle_view liquid;
    FFX_TRY(
        ffx_particles_read_access(particles, FFX_POSITIONS | FFX_VELOCITIES | FFX_IDS, &liquid));
    if (liquid.config.dimensions != 3)
        return ffx_fail(FFX_ERROR_UNSUPPORTED,
                        "the particles are 2D, but turbulence needs a surface; use dimensions = 3");
    step_settings settings;
    const ffx_status resolved = resolve_settings(turbulence, &liquid, dt, &settings);
    if (resolved == FFX_ERROR_ARGUMENT)
        return resolved;
    turbulence->stats = (ffx_turbulence_stats){.points = turbulence->count};
    ffx_stages_start(&turbulence->stages);
    if (resolved != FFX_OK || dt == 0)
        return resolved;

    FFX_TRY(ffx_colliders_begin_step(&turbulence->colliders, dt, 3));
    ffx_colliders_place(&turbulence->colliders, dt);
    const ffx_status status = advance(turbulence, &liquid, &settings, dt);
    ffx_colliders_end_step(&turbulence->colliders, turbulence->stats.advanced);
    return status;
}
