#include "core/memory.h"
#include "core/substeps.h"
#include "exec/parallel.h"
#include "turbulence/turbulence.h"

#define SMOOTHING_RADIUS 0.75f
#define SOURCE_STEEPNESS 0.12f /* A full source's amplitude over its wavelength, at strength 1. */

enum {
    FIRST_STEP_EFFORT = 6 /* A new surface gets this many times the rounds. */
};

/* Liquid can deform a lot in one step, so advected points are pulled back from further away. */
static const ffx_band_rule after_advection = {.most = 1, .tolerance = 0.9f};
/* This is how surfaces that merge lose their buried points. Any stricter, and it tears holes. */
static const ffx_band_rule after_upkeep = {.most = 1, .tolerance = 0.5f};
static const ffx_band_rule during_upkeep = {.most = 1, .tolerance = 0.5f, .skip_known = true};

/* What the settings come to for one step. */
typedef struct step_plan {
    float point_spacing;
    ffx_wave_settings waves;
    ffx_walls walls;
    ffx_band band;
} step_plan;

static float given_or(float given, float unit, float otherwise)
{
    return given > 0 ? clamp_f(given / unit, 1e-12f, 1e12f) : otherwise;
}

static ffx_status resolve_waves(const ffx_turbulence_config *config, float unit, float spacing,
                                ffx_wave_settings *waves)
{
    const float wavelength = given_or(config->wavelength, unit, 6 * spacing);
    if (wavelength < 3.999f * spacing)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "wavelength is %g m, but the points carry none below %g m; raise it or "
                        "the detail",
                        config->wavelength, 4 * spacing * unit);
    const float deep_water = sqrtf(FFX_STANDARD_GRAVITY / unit * wavelength / (float)(2 * FFX_PI));
    const float speed = given_or(config->speed, unit, deep_water);
    /* The Laplacian is not symmetric, so without damping some modes would slowly grow. */
    const float least_damping = 0.01f * speed / spacing;
    const float longest = ldexpf(wavelength, config->octaves - 1);
    *waves = (ffx_wave_settings){
        .speed = speed,
        .damping = max_f(given_or(config->damping, 1, 2 * least_damping), least_damping),
        .wavelength = wavelength,
        .amplitude = config->strength * SOURCE_STEEPNESS * wavelength,
        .octaves = config->octaves,
        .max_height =
            given_or(config->max_height, unit, 0.2f * longest * max_f(config->strength, 1)),
        .curvature = 1 / given_or(config->curvature_radius, unit, 6),
    };
    return FFX_OK;
}

static ffx_status make_plan(const ffx_turbulence *sim, const ffx_particles *liquid, double dt,
                            step_plan *plan)
{
    const ffx_turbulence_config *config = &sim->config;
    const float unit = ffx_coarse_scale(&liquid->config);
    plan->point_spacing = 0.5f / config->detail;
    FFX_TRY(resolve_waves(config, unit, plan->point_spacing, &plan->waves));
    const double substeps = dt * plan->waves.speed / (0.4 * plan->point_spacing);
    if (substeps > FFX_MAX_SUBSTEPS)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "dt is %g s, in which waves at %g m/s need %g substeps, but the limit is "
                        "%d; take shorter steps, or lower the speed",
                        dt, plan->waves.speed * unit, substeps, FFX_MAX_SUBSTEPS);

    ffx_box box = {v3_all(-FFX_FINE_RANGE), v3_all(FFX_FINE_RANGE)};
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
    plan->walls = (ffx_walls){box, &sim->colliders, unit};
    plan->band = (ffx_band){&sim->next_coarse, &plan->walls,
                            max_f(SMOOTHING_RADIUS, FFX_WAVE_RADIUS * plan->point_spacing)};
    return FFX_OK;
}

static ffx_status copy_points(ffx_turbulence *sim, const ffx_particles *liquid,
                              const step_plan *plan)
{
    ffx_surface *surface = &sim->surface;
    surface->spacing = plan->point_spacing;
    surface->radius = plan->band.ghost_reach;
    surface->first_birth = surface->next_birth = sim->next_birth;
    surface->count = liquid->config.spacing == sim->liquid.spacing ? sim->count : 0;
    FFX_TRY(FFX_RESERVE(sim->handle.context, surface->points, surface->count));
    FFX_PARALLEL_FOR(sim->handle.context, surface->count)
    for (size_t i = 0; i < surface->count; i++)
        surface->points[i] = sim->points[i];
    return FFX_OK;
}

static ffx_status follow_liquid(ffx_turbulence *sim, const ffx_particles *liquid, double dt)
{
    ffx_context *context = sim->handle.context;
    ffx_motion motion;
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

/* Makes a surface of points that have moved: in the band, linked, not crowded, and with normals. */
static ffx_status form_surface(ffx_turbulence *sim, const step_plan *plan, ffx_band_rule rule)
{
    ffx_context *context = sim->handle.context;
    ffx_surface *surface = &sim->surface;
    FFX_DISPATCH(context, ffx_band_project)
    (context, &plan->band, rule, surface->points, surface->count);
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_BAND);
    FFX_TRY(ffx_surface_link(context, surface, &plan->walls));
    ffx_surface_thin(context, surface);
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_NEIGHBOURS);
    ffx_surface_find_normals(context, surface);
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_NORMALS);
    return FFX_OK;
}

static ffx_status maintain_surface(ffx_turbulence *sim, const step_plan *plan)
{
    ffx_context *context = sim->handle.context;
    FFX_TRY(form_surface(sim, plan, after_advection));
    const int rounds = sim->config.rounds * (sim->surface.count ? 1 : FIRST_STEP_EFFORT);
    /* Small gaps close by themselves in a round, and the new points need two to even out. */
    const int cover_round = sim->surface.count > 0 && rounds > 2;
    for (int round = 0; round < rounds; round++) {
        FFX_TRY(ffx_report_progress(context, FFX_SURFACE_SHARE * (round + 1) / (rounds + 1)));
        FFX_TRY(ffx_surface_relax(context, &sim->surface));
        ffx_stages_lap(&sim->stages, FFX_TURBULENCE_REGULARISE);
        if (round == cover_round) {
            FFX_TRY(ffx_surface_cover(context, &sim->surface, &plan->band));
            ffx_stages_lap(&sim->stages, FFX_TURBULENCE_COVER);
        }
        const bool last = (round + 1) % sim->config.rounds == 0;
        FFX_TRY(form_surface(sim, plan, last ? after_upkeep : during_upkeep));
    }
    return FFX_OK;
}

/* Keeps the live points, and counts what has changed. */
static ffx_status keep_points(ffx_turbulence *sim, ffx_turbulence_stats *stats)
{
    ffx_context *context = sim->handle.context;
    const ffx_surface *surface = &sim->surface;
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t k = 0; k < surface->linked; k++)
        surface->counts[k] = surface->points[k].role == FFX_POINT_LIVE;
    const size_t count = ffx_prefix_sum(context, surface->counts, surface->linked);
    FFX_TRY(FFX_GROW(context, sim->points, count));
    FFX_TRY(FFX_GROW(context, sim->shading_normals, count));

    uint64_t added = 0;
    float highest = 0;
    FFX_PARALLEL_FOR(context, surface->linked, reduction(+ : added) reduction(max : highest))
    for (size_t k = 0; k < surface->linked; k++) {
        if (surface->points[k].role != FFX_POINT_LIVE)
            continue;
        ffx_fine_point *point = &sim->points[surface->counts[k]];
        *point = surface->points[k];
        point->normal = surface->normals[k].vector;
        sim->shading_normals[surface->counts[k]] = surface->spare_records[k].vector;
        added += point->birth >= sim->next_birth;
        highest = max_f(fabsf(point->height), highest);
    }
    stats->added = added;
    stats->removed = sim->count + added - count;
    stats->max_height = highest;
    stats->points = sim->count = count;
    sim->next_birth = surface->next_birth;
    return FFX_OK;
}

static ffx_status advance(ffx_turbulence *sim, const ffx_particles *liquid, const step_plan *plan,
                          double dt)
{
    ffx_context *context = sim->handle.context;
    ffx_turbulence_stats stats = {.advanced = dt};
    double phase = sim->phase;

    FFX_TRY(ffx_report_progress(context, 0));
    FFX_TRY(copy_points(sim, liquid, plan));
    FFX_TRY(follow_liquid(sim, liquid, dt));
    FFX_TRY(maintain_surface(sim, plan));
    FFX_TRY(ffx_waves_advance(context, &sim->waves, &sim->surface, &plan->waves, dt, &phase,
                              &stats.substeps));
    ffx_waves_excite(context, &sim->waves, &sim->surface, &plan->waves, dt);
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_WAVES);
    ffx_waves_shade(context, &sim->waves, &sim->surface);
    FFX_TRY(keep_points(sim, &stats));
    ffx_stages_lap(&sim->stages, FFX_TURBULENCE_OUTPUT);

    FFX_SWAP(sim->coarse, sim->next_coarse);
    sim->liquid = liquid->config;
    sim->phase = phase;
    stats.point_spacing = sim->point_spacing = plan->point_spacing * plan->walls.unit;
    stats.speed = plan->waves.speed * plan->walls.unit;
    stats.damping = plan->waves.damping;
    stats.max_height *= plan->walls.unit;
    sim->stats = stats;
    return FFX_OK;
}

ffx_status ffx_turbulence_step(ffx_turbulence *turbulence, const ffx_particles *particles,
                               double dt)
{
    FFX_ENTER();
    FFX_REQUIRE(turbulence);
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_check_not_negative("dt", dt));
    if (particles->config.dimensions != 3)
        return ffx_fail(FFX_ERROR_UNSUPPORTED,
                        "the particles are 2D, but turbulence needs a surface; use dimensions = 3");
    FFX_TRY(ffx_particles_fetch(particles, FFX_POSITIONS | FFX_VELOCITIES | FFX_IDS));
    step_plan plan;
    const ffx_status planned = make_plan(turbulence, particles, dt, &plan);
    if (planned == FFX_ERROR_ARGUMENT)
        return planned;
    turbulence->stats = (ffx_turbulence_stats){.points = turbulence->count};
    ffx_stages_start(&turbulence->stages);
    if (planned != FFX_OK || dt == 0)
        return planned;

    FFX_TRY(ffx_colliders_begin_step(&turbulence->colliders, dt, 3));
    ffx_colliders_place(&turbulence->colliders, dt);
    const ffx_status status = advance(turbulence, particles, &plan, dt);
    ffx_colliders_end_step(&turbulence->colliders, turbulence->stats.advanced);
    return status;
}
