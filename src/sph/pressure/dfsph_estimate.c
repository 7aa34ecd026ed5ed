/* Estimates the pressure before a substep of DFSPH, and the bounds that follow from it. */
#include "sph/pressure/dfsph.h"

#include "math/box.h"
#include "sph/step.h"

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
#define OPEN_RAM 1.0f
#define OPEN_FRICTION 100.0f

/* In spacings. A puddle up to this deep hardly jams, and is calmer with pair forces alone. */
#define PUDDLE_DEPTH 4.0f

/* The share of the divergence solve's change of pressure that is kept. The rest made up for past
 * substeps or an impact, and would overshoot. New liquid at rest has had neither, and keeps all if
 * there are colliders, whose first load would be short. */
#define KEPT_CHANGE 0.5f
/* In ripple speeds: more than a body gains by falling for a substep. */
#define RESTING 0.3f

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
    model->kept_change = starts_at_rest && colliders->count > 0 ? 1 : KEPT_CHANGE;
    /* A body with mass gives way itself, and must not sink into liquid that bears it. */
    model->may_yield = colliders->body_count == 0;
    const float fastest = max_f(job->liquid_speed, driving_speed);
    model->open_pressure =
        OPEN_DEPTH * max_f(layer, model->surface_pressure) +
        fastest * (OPEN_RAM * fastest + OPEN_FRICTION * model->config.viscosity / model->spacing);
    /* Without colliders, only liquid that fills the domain can be shut in. */
    model->summit = summit_of(colliders->count > 0 ? job->wet : model->interior, model->gravity);
}
