/* Turns the sums over the wetted surfaces into the colliders' impulses. */
#include "sph/solids/wetted.h"

#include "core/memory.h"
#include "math/box.h"
#include "sph/step.h"

#include <string.h>

/* The areas of a closed surface, as vectors, add up to 0. A remainder of less than this share of
 * the wetted area is the error of the sum, and one of more than twice that is a dry part. A body
 * with mass is sealed to nothing, so only a piston's remainder is dry. */
#define CLOSED_REMAINDER 0.03
#define BODY_REMAINDER 0.25

/* How much the load on the domain's walls, and that on an immersed collider, count when the
 * liquid's unpaired force is shared out. Nobody reads the walls' force, and buoyancy is a small
 * difference that must stay exact. */
#define WALL_WEIGHT 10.0
#define IMMERSED_WEIGHT 0.01
/* With this share of that force, a collider holds the liquid alone. */
#define SOLE_SHARE 0.9999

ffx_status ffx_sph_wetted_clear(const ffx_sph_job *job)
{
    ffx_sph_wetted *wetted = &job->sph->wetted;
    const size_t count = job->solids->colliders.count;
    FFX_TRY(FFX_RESERVE(job->context, wetted->surfaces, count));
    memset(wetted->surfaces, 0, count * sizeof *wetted->surfaces);
    wetted->walls = (ffx_precise){0};
    return FFX_OK;
}

/* A film against another solid is wetted too, and bears its own pressure. */
static void add_films(const ffx_sph_job *job)
{
    const ffx_sph_seepage *seepage = &job->sph->seepage;
    const double volume = (double)job->model->mass / job->model->rest_density;
    for (size_t k = 0; seepage->film.load_count > 0 && k < job->solids->colliders.count; k++) {
        ffx_spatial *sum = &job->sph->wetted.surfaces[k].vector_area;
        *sum = spatial_add_scaled(*sum, seepage->areas[k], -1 / volume);
    }
}

/* 1 if the collider lies wholly under the liquid's surface and is wet all over, and 0 if part of it
 * is dry. */
static double immersion_of(const ffx_sph_job *job, size_t k)
{
    const ffx_wetted_surface *surface = &job->sph->wetted.surfaces[k];
    const ffx_precise sum = d3_load(surface->vector_area.linear);
    const double closed =
        ffx_collider_has_mass(&job->solids->colliders.items[k]) ? BODY_REMAINDER : CLOSED_REMAINDER;
    const double remainder = sqrt(d3_dot(sum, sum)) / surface->area;
    const float depth = surface->least / max_f(job->model->surface_pressure, 1e-20f);
    return (double)clamp_f((float)(2 - remainder / closed), 0, 1) * clamp_f(depth - 1, 0, 1);
}

/* Squared, so that a container takes nearly all and a raft or a shallow dish nearly nothing. */
static double weight_of(const ffx_sph_job *job, size_t k)
{
    const double load =
        job->sph->wetted.surfaces[k].pressed * (1 - immersion_of(job, k) + IMMERSED_WEIGHT);
    return load * load;
}

static ffx_vec3 centre_of(const ffx_wetted_surface *surface)
{
    return d3_rounded(d3_add_scaled((ffx_precise){0}, surface->moment, 1 / surface->area));
}

/* The pressure on the side of the collider where area is missing from the sum. */
static float pressure_at_remainder(const ffx_sph_job *job, size_t k)
{
    const ffx_wetted_surface *surface = &job->sph->wetted.surfaces[k];
    const ffx_box bounds = job->solids->colliders.items[k].posed.bounds;
    const ffx_vec3 sum = d3_rounded(d3_load(surface->vector_area.linear));
    const ffx_vec3 side = v3_scale(sum, -0.5f / max_f(v3_length(sum), 1e-30f)),
                   size = ffx_box_size(bounds);
    const ffx_vec3 place = v3_add(v3_scale(v3_add(bounds.lower, bounds.upper), 0.5f),
                                  v3(side.x * size.x, side.y * size.y, side.z * size.z));
    const float mean = (float)(surface->pressed / surface->area);
    return clamp_f(mean + v3_dot(job->model->gravity, v3_sub(place, centre_of(surface))), 0,
                   2 * mean);
}

/* The load, as the acceleration of one particle's mass. An immersed collider is pressed all over,
 * so also on the area that the sum misses. */
static ffx_spatial load_of(const ffx_sph_job *job, size_t k)
{
    const ffx_wetted_surface *surface = &job->sph->wetted.surfaces[k];
    const ffx_spatial load = spatial_scale(&surface->added, -1);
    const double immersion = surface->area > 0 ? immersion_of(job, k) : 0;
    return immersion > 0 ? spatial_add_scaled(load, surface->vector_area,
                                              immersion * pressure_at_remainder(job, k))
                         : load;
}

static double with_walls(double weights, double wall_load)
{
    return weights + (WALL_WEIGHT * wall_load) * (WALL_WEIGHT * wall_load);
}

/* The liquid's unpaired force plus the colliders' loads. */
typedef struct uncancelled {
    ffx_precise force, moment; /* The moment is about the origin. */
} uncancelled;

static void add_load(uncancelled *rest, const ffx_collider *collider, const ffx_spatial *load)
{
    const ffx_precise force = d3_load(load->linear);
    rest->force = d3_add_scaled(rest->force, force, 1);
    rest->moment = d3_add_scaled(rest->moment, d3_load(load->angular), 1);
    rest->moment = d3_add_scaled(rest->moment, d3_cross(d3_of(collider->posed.position), force), 1);
}

static void give(const ffx_sph_job *job, uncancelled *rest, ffx_collider *collider,
                 ffx_spatial load)
{
    const ffx_spatial impulse = spatial_scale(&load, (double)job->model->mass * job->dt);
    ffx_collider_apply_impulse(collider, &impulse);
    add_load(rest, collider, &load);
}

/* Shares the uncancelled force among the solids, each at the centre of its wetted area. */
static void share_force(const ffx_sph_job *job, uncancelled *rest, double weights)
{
    const ffx_sph_wetted *wetted = &job->sph->wetted;
    ffx_colliders *colliders = &job->solids->colliders;
    const ffx_precise zero = {0}, unit = {rest->force.x / with_walls(weights, wetted->walls.x),
                                          rest->force.y / with_walls(weights, wetted->walls.y),
                                          rest->force.z / with_walls(weights, wetted->walls.z)};
    for (size_t k = 0; k < colliders->count; k++) {
        const ffx_wetted_surface *surface = &wetted->surfaces[k];
        if (surface->area > 0)
            give(job, rest, &colliders->items[k],
                 ffx_impulse_at(&colliders->items[k].posed, centre_of(surface),
                                d3_rounded(d3_add_scaled(zero, unit, -weight_of(job, k)))));
    }
}

/* A collider takes the uncancelled torque only if it holds the liquid alone. Otherwise that torque
 * grows with the distance between separate pools, and belongs to neither. */
static void give_torque(const ffx_sph_job *job, uncancelled *rest, double weights)
{
    const ffx_sph_wetted *wetted = &job->sph->wetted;
    const double all = with_walls(weights, wetted->walls.x + wetted->walls.y + wetted->walls.z);
    for (size_t k = 0; k < job->solids->colliders.count; k++)
        if (wetted->surfaces[k].area > 0 && weight_of(job, k) >= SOLE_SHARE * all) {
            ffx_spatial torque = {0};
            d3_store(torque.angular, rest->moment);
            give(job, rest, &job->solids->colliders.items[k], spatial_scale(&torque, -1));
        }
}

/* The liquid's unpaired force and the loads do not quite cancel. The solids that hold the liquid
 * take the rest, so that they lose exactly the momentum that it gains. */
void ffx_sph_wetted_apply(const ffx_sph_job *job)
{
    const ffx_sph_wetted *wetted = &job->sph->wetted;
    ffx_colliders *colliders = &job->solids->colliders;
    uncancelled rest = {wetted->unpaired, wetted->unpaired_moment};
    double weights = 0;
    add_films(job);
    for (size_t k = 0; k < colliders->count; k++) {
        const ffx_spatial load = load_of(job, k);
        if (spatial_dot(&load, &load) > 0)
            give(job, &rest, &colliders->items[k], load);
        weights += wetted->surfaces[k].area > 0 ? weight_of(job, k) : 0;
    }
    if (weights > 0) {
        share_force(job, &rest, weights);
        give_torque(job, &rest, weights);
    }
}

void ffx_sph_wetted_free(ffx_sph_wetted *wetted)
{
    ffx_free(wetted->surfaces);
    ffx_free(wetted->list_of);
    ffx_free(wetted->loads);
}
