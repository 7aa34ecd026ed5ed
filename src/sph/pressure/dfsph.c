/* The schedule of DFSPH's two solves, on either processor. */
#include "sph/pressure/dfsph.h"

#include "math/box.h"
#include "sph/step.h"

/* The divergence solve leaves no more than this share of the density tolerance. What it leaves
 * piles up, and the density solve, which has no warm start, would pay more to remove it. */
#define DIVERGENCE_SHARE 0.3f

/* In spacings of depth. A deeper pool would ring at the tolerance that DIVERGENCE_SHARE gives, so
 * there the tolerance shrinks. */
#define RINGING_DEPTH 45.0f

/* The density solve's highest impulse, in square spacings. It adds to the ordering's, and from a
 * sum of about 0.3 on they overshoot. */
#define MAX_SHIFT_IMPULSE 0.05f

/* Liquid that is shut in and compressed would reach any pressure. The cap is the pressure at a
 * depth of MAX_DEPTH spacings, plus MAX_RAM times the squared speed in the scene, plus MAX_LOAD
 * times the pressure under a body's weight. */
#define MAX_DEPTH 2500.0f
#define MAX_RAM 25.0f
#define MAX_LOAD 10.0f

/* What may add to the pressure of open liquid: ripples and tension, in spacings of depth; the
 * squared speed of its fastest part, as of the jet from a syringe; and that speed times viscosity
 * over spacing, which is the loss in a slit 2 spacings wide and 30 long. An impact may exceed
 * these, but is over before the liquid has yielded much. */
#define OPEN_DEPTH 6.0f
#define OPEN_RAM 2.0f
#define OPEN_FRICTION 100.0f

/* In spacings. A puddle up to this deep hardly jams, and is calmer with pair forces alone. */
#define PUDDLE_DEPTH 4.0f

/* The share of the divergence solve's change of pressure that is kept. The rest made up for past
 * substeps or an impact, and would overshoot. New liquid at rest has had neither. */
#define KEPT_CHANGE 0.5f
/* In ripple speeds: more than a body gains by falling for a substep. */
#define RESTING 0.3f

/* Without a warm start the divergence solve aims at this share of its tolerance, or a new pool
 * would sag. */
#define COLD_SHARE 0.1f

/* Among colliders, the first iterations aim lower in liquid that is slower than CALM_SPEED ripple
 * speeds, down to CALM_SHARE. Otherwise chambers that narrow channels join would hammer. Later
 * iterations do not, as a sealed pocket may never get there. */
#define CALM_SPEED 0.25f
#define CALM_SHARE 0.3f

enum {
    /* After a single iteration, the warm start would make the finest pattern of pressure grow. */
    MIN_DIVERGENCE_ITERATIONS = 2
};

/* The corner of a box that is highest against gravity. */
static ffx_vec3 summit_of(ffx_box box, ffx_vec3 gravity)
{
    return v3(gravity.x > 0 ? box.lower.x : box.upper.x, gravity.y > 0 ? box.lower.y : box.upper.y,
              gravity.z > 0 ? box.lower.z : box.upper.z);
}

/* In m^2/s^2: the highest pressure of a body's weight, on the smallest face of its bounds. */
static float heaviest_load(const ffx_sph_job *job)
{
    const ffx_sph_model *model = job->model;
    const ffx_colliders *colliders = &job->solids->colliders;
    float most = 0;
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const ffx_collider *body = &colliders->items[colliders->moving[k]];
        if (!ffx_collider_has_mass(body))
            continue;
        const ffx_vec3 size = v3_max(ffx_box_size(body->posed.bounds), v3_all(model->spacing));
        const float area = model->dimensions == 2
                               ? min_f(size.x, size.y) * model->spacing
                               : size.x * size.y * size.z / max_f(size.x, max_f(size.y, size.z));
        most = max_f(body->mass_properties.mass / area, most);
    }
    return most * v3_length(model->gravity) / model->rest_density;
}

/* In a still pool, 1.5 <p^2> / <p> is the pressure on the floor. Unlike the maximum, it ignores
 * lone spikes. */
void ffx_dfsph_begin_substep(const ffx_sph_job *job, float driving_speed)
{
    ffx_sph_model *model = job->model;
    ffx_dfsph *dfsph = &job->sph->dfsph;
    const ffx_colliders *colliders = &job->solids->colliders;
    const ffx_sph_means mean = job->passes->means(job);
    const float layer = model->ripple_speed * model->ripple_speed;
    const float speed2 = (float)mean.speed2 + driving_speed * driving_speed;
    dfsph->max_pressure = MAX_DEPTH * layer + MAX_RAM * speed2 + MAX_LOAD * heaviest_load(job);
    dfsph->deep_pressure = mean.pressure > 0 ? (float)(1.5 * mean.pressure2 / mean.pressure) : 0;
    dfsph->mean_speed = (float)sqrt(mean.speed2);

    const float depth = dfsph->deep_pressure / max_f(model->surface_pressure, 1e-20f);
    model->most_interior = clamp_f(depth - PUDDLE_DEPTH, 0, 1);
    const bool starts_at_rest = dfsph->deep_pressure == 0 && speed2 < RESTING * RESTING * layer;
    model->kept_change = starts_at_rest ? 1 : KEPT_CHANGE;
    /* A body with mass gives way itself, and must not sink into liquid that bears it. */
    model->may_yield = colliders->body_count == 0;
    const float fastest = max_f(job->liquid_speed, driving_speed);
    model->open_pressure =
        OPEN_DEPTH * max_f(layer, model->surface_pressure) +
        fastest * (OPEN_RAM * fastest + OPEN_FRICTION * model->config.viscosity / model->spacing);
    /* Without colliders, only liquid that fills the domain can be shut in. */
    model->summit = summit_of(colliders->count > 0 ? job->wet : model->interior, model->gravity);
}

/* One iteration of either solve. */
static void iterate(ffx_sph_job *job)
{
    const ffx_dfsph_passes *passes = job->passes->dfsph;
    passes->update_impulses(job);
    passes->apply_pressure_gradient(job);
    if (job->sph->dfsph.rules.with_bodies)
        passes->move_bodies(job);
    passes->compute_divergence(job);
    passes->test_convergence(job, false);
}

/* How many iterations to run before looking at the progress. Looking makes the host wait for a
 * device, so it guesses from the last solve. Iterations after the stop change nothing. */
static size_t batch_size(const ffx_sph_job *job)
{
    const ffx_dfsph *dfsph = &job->sph->dfsph;
    if (!job->passes->dfsph->fetch_progress)
        return 1;
    if (dfsph->progress.iterations > 0)
        return dfsph->progress.iterations / 4 + 2;
    return max_z(dfsph->last_iterations[dfsph->rules.of_density], dfsph->rules.min_iterations);
}

/* Iterates from the initial residual, and updates the step's stats. `error` points to the stat that
 * keeps this solve's highest error. */
static ffx_status iterate_until_stopped(ffx_sph_job *job, float tolerance, float *error)
{
    const ffx_dfsph_passes *passes = job->passes->dfsph;
    ffx_dfsph *dfsph = &job->sph->dfsph;
    passes->test_convergence(job, true);
    while (!dfsph->progress.stopped) {
        for (size_t left = batch_size(job); left > 0; left--)
            iterate(job);
        if (passes->fetch_progress)
            FFX_TRY(passes->fetch_progress(job));
    }
    dfsph->last_iterations[dfsph->rules.of_density] = dfsph->progress.iterations;
    job->sph->stats.iterations += dfsph->progress.iterations;
    job->sph->stats.converged &= dfsph->progress.removable <= tolerance;
    *error = max_f(dfsph->progress.error, *error);
    return FFX_OK;
}

static float divergence_tolerance(const ffx_sph_model *model, const ffx_dfsph *dfsph)
{
    const float depth = dfsph->deep_pressure / (model->ripple_speed * model->ripple_speed);
    const float share = DIVERGENCE_SHARE * powf(RINGING_DEPTH / max_f(depth, RINGING_DEPTH), 1.5f);
    return min_f(model->config.divergence_tolerance, share * model->config.density_tolerance);
}

/* The divergence solve: Algorithm 2 of Bender and Koschier 2015. */
static ffx_status correct_divergence_error(ffx_sph_job *job)
{
    const ffx_dfsph_passes *passes = job->passes->dfsph;
    ffx_dfsph *dfsph = &job->sph->dfsph;
    const float tolerance = divergence_tolerance(job->model, dfsph);
    const float aim = dfsph->deep_pressure > 0 ? tolerance : COLD_SHARE * tolerance;
    const float calm =
        clamp_f(dfsph->mean_speed / (CALM_SPEED * job->model->ripple_speed), CALM_SHARE, 1);
    dfsph->progress = (ffx_dfsph_progress){0};
    dfsph->rules = (ffx_dfsph_rules){
        .with_bodies = job->solids->colliders.body_count > 0,
        .min_iterations = MIN_DIVERGENCE_ITERATIONS,
        .max_iterations = (uint32_t)job->model->config.max_iterations,
        .aim = aim,
        .first_aim = job->solids->colliders.count > 0 ? calm * aim : aim,
        .max_impulse = dfsph->max_pressure * job->dt,
    };
    FFX_TRY(passes->begin_divergence(job));
    passes->compute_divergence(job);
    FFX_TRY(iterate_until_stopped(job, tolerance, &job->sph->stats.divergence_error));
    if (ffx_sph_loads_areas(job))
        passes->cancel_unfelt(job);
    return passes->push_colliders(job);
}

/* The density solve: Algorithm 3 of Bender and Koschier 2015. */
static ffx_status correct_density_error(ffx_sph_job *job)
{
    const ffx_sph_model *model = job->model;
    ffx_dfsph *dfsph = &job->sph->dfsph;
    const float max_impulse = MAX_SHIFT_IMPULSE * model->spacing * model->spacing;
    dfsph->progress = (ffx_dfsph_progress){0};
    dfsph->rules = (ffx_dfsph_rules){
        .of_density = true,
        .min_iterations = 1,
        .max_iterations = (uint32_t)model->config.max_iterations,
        .aim = model->config.density_tolerance,
        .first_aim = model->config.density_tolerance,
        .max_impulse = max_impulse,
        .max_warm_scale = max_impulse / max_f(dfsph->deep_pressure, 1e-30f),
    };
    job->passes->dfsph->begin_density(job);
    return iterate_until_stopped(job, dfsph->rules.aim, &job->sph->stats.density_error);
}

ffx_status ffx_dfsph_solve_pressure(ffx_sph_job *job)
{
    if (job->set->count == 0)
        return FFX_OK;
    FFX_TRY(correct_divergence_error(job));
    return correct_density_error(job);
}
