/* Shows SPH's particles to bodies/seepage, and applies the loads that it finds. */
#include "sph/solids/seepage.h"

#include "bodies/colliders_device.h"
#include "core/memory.h"
#include "exec/device.h"
#include "math/box.h"
#include "sph/step.h"

enum {
    BLOCK = 32 /* Particles. */
};

/* In spacings. */
static const float FILM_WIDTH = 2, AVERAGING_RADIUS = 3;
/* In spacings: liquid enters a film through a gap of at least this, as surfaces are rough. */
static const float LEAST_GAP = 0.5f;
/* A body is light if it has less than this share of the mass of liquid that would fill its bounds.
 */
static const float LIGHT_SHARE = 0.25f;

/* The hydrostatic pressure at `to` less that at `from`, in Pa. */
static float pressure_gain(const ffx_sph_job *job, ffx_vec3 from, ffx_vec3 to)
{
    return job->set->config.density * v3_dot(job->model->gravity, v3_sub(to, from));
}

/* Visits the particles in a box. Start `cursor` and `range` zeroed. */
static bool next_particle(const ffx_sph_job *job, ffx_box box, uint32_t *cursor, ffx_range *range,
                          size_t *particle)
{
    for (;;) {
        while (range->begin < range->end) {
            *particle = range->begin++;
            if (box_contains(box, v3_load(job->set->position, *particle)))
                return true;
        }
        uint32_t block;
        if (!ffx_bvh_next(&job->sph->seepage.tree, box, cursor, &block))
            return false;
        *range =
            (ffx_range){(size_t)block * BLOCK, min_z((size_t)(block + 1) * BLOCK, job->set->count)};
    }
}

/* A point is wet if it has a particle in reach that no collider hides. Its pressure is found at the
 * point itself, so it does not matter which. Less pressure than one layer gives is slack. */
static ffx_liquid_probe probe(const void *solver, ffx_vec3 point, float reach)
{
    const ffx_sph_job *job = solver;
    const ffx_box around = box_expand((ffx_box){point, point}, reach);
    const float slack = job->model->surface_pressure * job->model->rest_density;
    ffx_liquid_probe found = {.wetness = FFX_DRY};
    ffx_range range = {0};
    uint32_t cursor = 0;
    for (size_t i; next_particle(job, around, &cursor, &range, &i);) {
        const ffx_vec3 position = v3_load(job->set->position, i);
        if (v3_distance(position, point) < reach &&
            !ffx_colliders_occlude(&job->solids->colliders, point, position)) {
            found = (ffx_liquid_probe){FFX_WET, 0, point,
                                       job->liquid->pressure->columns[0][i] <= slack};
            if (!found.is_slack)
                break;
        }
    }
    return found;
}

/* The pressure at a wet point, in Pa, from the head of the liquid round it. Single pressures are
 * noisy, and wrong in corners, so particles count by their distance from solids. Their weights fall
 * smoothly to 0, or rounding would decide which particles of a lattice count. */
static float pressure_around(const ffx_sph_job *job, ffx_vec3 centre)
{
    const ffx_sph_model *model = job->model;
    const ffx_colliders *colliders = &job->solids->colliders;
    const float radius = AVERAGING_RADIUS * model->spacing;
    float sum = 0, weights = 0;
    ffx_range range = {0};
    uint32_t cursor = 0;
    for (size_t i;
         next_particle(job, box_expand((ffx_box){centre, centre}, radius), &cursor, &range, &i);) {
        const ffx_vec3 point = v3_load(job->set->position, i);
        const float nearness = 1 - v3_distance(point, centre) / radius;
        if (nearness <= 0 || ffx_colliders_occlude(colliders, centre, point))
            continue;
        float clearance = ffx_colliders_distance(colliders, point, radius, NULL, NULL);
        for (int axis = 0; axis < model->dimensions; axis++)
            clearance = min_f(min_f(v3_get(v3_sub(point, model->config.domain.lower), axis),
                                    v3_get(v3_sub(model->config.domain.upper, point), axis)),
                              clearance);
        const float weight = nearness * powf(max_f(clearance, model->clearance) / radius, 2);
        sum += weight * (job->liquid->pressure->columns[0][i] + pressure_gain(job, point, centre));
        weights += weight;
    }
    return weights > 0 ? max_f(sum / weights, 0) : 0;
}

/* In 2D the particles are one spacing thick. */
static float thickness_of(const ffx_sph_job *job)
{
    return job->model->dimensions == 2 ? job->model->spacing : 1;
}

static ffx_status index_particles(const ffx_sph_job *job)
{
    ffx_sph_seepage *seepage = &job->sph->seepage;
    ffx_particle_view view;
    FFX_TRY(ffx_sph_liquid_attach(job->model, job->liquid, job->set));
    FFX_TRY(ffx_particles_read_access(job->set, FFX_POSITIONS | FFX_ATTRIBUTES, &view));
    const size_t blocks = (view.count + BLOCK - 1) / BLOCK;
    FFX_TRY(FFX_RESERVE(job->context, seepage->blocks, blocks));
    for (size_t i = 0; i < view.count; i++)
        seepage->blocks[i / BLOCK] = box_include(
            i % BLOCK ? seepage->blocks[i / BLOCK] : box_empty(), v3_load(view.position, i));
    return ffx_bvh_build(job->context, &seepage->tree, seepage->blocks, blocks);
}

static bool is_near_liquid(const ffx_sph_job *job, uint32_t body)
{
    const ffx_box bounds = job->solids->colliders.items[body].posed.bounds;
    size_t particle;
    return next_particle(job, box_expand(bounds, job->model->support), &(uint32_t){0},
                         &(ffx_range){0}, &particle);
}

static void add_to_film(const ffx_sph_job *job, const ffx_seepage_load *load, float pressure)
{
    const ffx_sph_model *model = job->model;
    ffx_wetted_film *film = &job->sph->seepage.films[load->collider];
    const ffx_spatial precise = ffx_impulse_at(
        &job->solids->colliders.items[load->collider].posed, load->point,
        v3_scale(load->area, -thickness_of(job) * model->rest_density / model->mass));
    const ffx_spatial32 area = spatial_rounded(&precise);
    const float head =
        (pressure + pressure_gain(job, load->source_point, film->origin)) / model->rest_density;
    film->area = spatial32_add_scaled(film->area, area, 1);
    film->head = spatial32_add_scaled(film->head, area, head);
}

static ffx_status find_patch_pressures(const ffx_sph_job *job)
{
    ffx_sph_seepage *seepage = &job->sph->seepage;
    FFX_TRY(FFX_RESERVE(job->context, seepage->patch_pressures, seepage->film.patch_count));
    for (size_t k = 0; k < seepage->film.patch_count; k++) {
        const ffx_seepage_patch *patch = &seepage->film.patches[k];
        float force = 0;
        for (size_t n = patch->first_load; n < patch->end_load; n++)
            if (seepage->film.loads[n].collider == patch->body)
                force += v3_dot(seepage->load_forces[n], v3_unit(patch->area));
        seepage->patch_pressures[k] = force / (v3_length(patch->area) * thickness_of(job));
    }
    return FFX_OK;
}

static ffx_status sum_forces(const ffx_sph_job *job)
{
    ffx_sph_seepage *seepage = &job->sph->seepage;
    const ffx_colliders *colliders = &job->solids->colliders;
    FFX_TRY(FFX_RESERVE(job->context, seepage->forces, colliders->count));
    FFX_TRY(FFX_RESERVE(job->context, seepage->load_forces, seepage->film.load_count));
    FFX_TRY(FFX_RESERVE(job->context, seepage->films, colliders->count));
    for (size_t i = 0; i < colliders->count; i++) {
        seepage->forces[i] = spatial_zero();
        seepage->films[i] = (ffx_wetted_film){.origin = colliders->items[i].posed.position};
    }
    for (size_t n = 0; n < seepage->film.load_count; n++) {
        const ffx_seepage_load *load = &seepage->film.loads[n];
        const float pressure =
            v3_length(load->area) > 0 ? pressure_around(job, load->source_point) : 0;
        const ffx_vec3 force =
            v3_add_scaled(v3_scale(load->area, pressure), load->lift, job->set->config.density);
        seepage->load_forces[n] = v3_scale(force, thickness_of(job));
        ffx_impulse_add_at(&seepage->forces[load->collider],
                           &colliders->items[load->collider].posed, load->point,
                           seepage->load_forces[n]);
        add_to_film(job, load, pressure);
    }
    return find_patch_pressures(job);
}

/* A light body does not come to rest on particles, and needs their push to keep it steady. */
static float film_gap_under(const ffx_sph_job *job, const ffx_collider *body)
{
    const ffx_vec3 size = ffx_box_size(body->posed.bounds);
    const float depth = job->model->dimensions == 2 ? job->model->spacing : size.z;
    const float filled = job->model->rest_density * size.x * size.y * depth;
    return body->mass_properties.mass > LIGHT_SHARE * filled ? job->model->film_gap : 0;
}

ffx_status ffx_sph_find_seepage(const ffx_sph_job *job)
{
    ffx_seepage *film = &job->sph->seepage.film;
    const ffx_colliders *colliders = &job->solids->colliders;
    ffx_seepage_scene scene = {colliders,
                               job->model->config.domain,
                               job->model->gravity,
                               FILM_WIDTH * job->model->spacing,
                               job,
                               probe,
                               NULL,
                               0};
    ffx_seepage_clear(film);
    for (size_t k = 0; k < colliders->moving_count; k++)
        colliders->items[colliders->moving[k]].has_wide_film = false;
    if (job->set->count == 0)
        return FFX_OK;
    bool indexed = false;
    for (size_t k = 0; k < colliders->moving_count; k++) {
        if (!ffx_seepage_may_apply(&scene, colliders->moving[k]))
            continue;
        if (!indexed)
            FFX_TRY(index_particles(job));
        indexed = true;
        if (!is_near_liquid(job, colliders->moving[k]))
            continue;
        scene.film_gap = film_gap_under(job, &colliders->items[colliders->moving[k]]);
        FFX_TRY(ffx_seepage_add_loads(film, &scene, colliders->moving[k]));
        colliders->items[colliders->moving[k]].has_wide_film = film->is_wide;
    }
    return film->load_count > 0 ? sum_forces(job) : FFX_OK;
}

/* The speed, in m/s, that a unit impulse along itself gives a collider. */
static double compliance_of(const ffx_collider *collider, const ffx_spatial *unit)
{
    const ffx_spatial response = ffx_collider_response(collider, unit);
    return ffx_collider_has_mass(collider) ? spatial_dot(&response, unit) : 0;
}

/* A body's present velocity has the film's force, but not yet the pressure that opposes it. */
static ffx_vec3 last_velocity(const ffx_collider *collider, ffx_vec3 at)
{
    return ffx_posed_velocity(
        ffx_collider_has_mass(collider) ? &collider->last_sweep.before : &collider->posed, at);
}

/* A film that opens draws liquid in through its rim, and its pressure falls by Bernoulli's law, at
 * most to 0. Nothing else would keep a light body from leaping off the floor within one step. */
static void resist_opening(const ffx_sph_job *job, const ffx_seepage_patch *patch, double pressure)
{
    ffx_collider *items = job->solids->colliders.items, *body = &items[patch->body];
    ffx_collider *other = patch->other == FFX_DOMAIN_WALL ? NULL : &items[patch->other];
    const ffx_vec3 normal = v3_unit(patch->area), at = patch->centre;
    const double speed = v3_dot(normal, last_velocity(body, at)) -
                         (other ? v3_dot(normal, last_velocity(other, at)) : 0);
    const double force = pressure * v3_length(patch->area) * thickness_of(job);
    if (!(speed > 0 && force > 0))
        return;
    const ffx_spatial unit = ffx_impulse_at(&body->posed, at, normal),
                      other_unit = other ? ffx_impulse_at(&other->posed, at, normal) : unit;
    const double bare =
        compliance_of(body, &unit) + (other ? compliance_of(other, &other_unit) : 0);

    /* The inflow is faster than the opening by the film's area over that of its rim. */
    const double area = v3_length(patch->area), dt = job->time.length;
    const double gap = max_f(patch->gap, LEAST_GAP * job->model->spacing);
    const double ratio = (job->model->dimensions == 2 ? area / 2 : sqrt(area) / 4) / gap;
    /* The body moves at least the liquid that flows in, which has this mass at its speed. */
    const double inflow = job->set->config.density * ratio * ratio * area * thickness_of(job) * gap;
    const double compliance = bare / (1 + bare * inflow);
    /* The impulse is `drag` times the square of the speed that it leaves. */
    const double drag =
        job->set->config.density / 2 * ratio * ratio * area * thickness_of(job) * dt;
    const double left = 2 * speed / (1 + sqrt(1 + 4 * drag * compliance * speed));
    /* Another body has a patch of its own, which gives the other half. */
    const double impulse =
        fmin(drag * left * left, force * dt) * (other && ffx_seepage_is_body(other) ? 0.5 : 1);
    const ffx_spatial pull = spatial_scale(&unit, -impulse),
                      reaction = spatial_scale(&other_unit, impulse);
    ffx_collider_apply_impulse(body, &pull);
    if (other)
        ffx_collider_apply_impulse(other, &reaction);
}

ffx_status ffx_sph_apply_seepage(const ffx_sph_job *job)
{
    const ffx_sph_seepage *seepage = &job->sph->seepage;
    ffx_colliders *colliders = &job->solids->colliders;
    if (seepage->film.load_count == 0)
        return FFX_OK;
    for (size_t i = 0; i < colliders->count; i++) {
        const ffx_spatial impulse = spatial_scale(&seepage->forces[i], job->time.length);
        ffx_collider_apply_impulse(&colliders->items[i], &impulse);
    }
    for (size_t n = 0; n < seepage->film.patch_count; n++)
        resist_opening(job, &seepage->film.patches[n], seepage->patch_pressures[n]);
    return FFX_IF_DEVICE(job->context->gpu, ffx_gpu_colliders_send(job->context->gpu, colliders),
                         FFX_OK);
}

void ffx_sph_seepage_free(ffx_sph_seepage *seepage)
{
    ffx_seepage_free(&seepage->film);
    ffx_free(seepage->blocks);
    ffx_bvh_free(&seepage->tree);
    ffx_free(seepage->forces);
    ffx_free(seepage->films);
    ffx_free(seepage->load_forces);
    ffx_free(seepage->patch_pressures);
}
