/* Turns the sums over the wetted surfaces into the colliders' impulses. */
#include "sph/solids/wetted.h"

#include "core/memory.h"
#include "sph/step.h"

#include <string.h>

/* The areas of a closed surface, as vectors, add up to 0. A remainder of less than the first share
 * of the wetted area is the error of the sum, and one of more than the second is a dry part. */
#define CLOSED_REMAINDER 0.03
#define OPEN_REMAINDER 0.06

/* How much the area of the domain's walls, and that of an immersed collider, count when the
 * liquid's unpaired force is shared out. Nobody reads the walls' force, and buoyancy is a small
 * difference that must stay exact. */
#define WALL_WEIGHT 10.0
#define IMMERSED_WEIGHT 0.01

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

/* 1 if the collider is wet all over, and 0 if part of it is dry. */
static double immersion_of(const ffx_wetted_surface *surface)
{
    const ffx_precise sum = d3_load(surface->vector_area.linear);
    const double remainder = sqrt(d3_dot(sum, sum)) / surface->area;
    const double share = (OPEN_REMAINDER - remainder) / (OPEN_REMAINDER - CLOSED_REMAINDER);
    return surface->least > 0 ? fmin(fmax(share, 0), 1) : 0;
}

/* Squared, so that a container takes nearly all and a raft in it nearly nothing. */
static double weight_of(const ffx_wetted_surface *surface)
{
    const double area = surface->area * (1 - immersion_of(surface) + IMMERSED_WEIGHT);
    return area * area;
}

/* The load, as the acceleration of one particle's mass. A uniform pressure exerts no force or
 * torque on an immersed collider, so what the sum gives for the lowest pressure is taken out. */
static ffx_spatial load_of(const ffx_wetted_surface *surface)
{
    ffx_spatial load = spatial_scale(&surface->added, -1);
    const ffx_spatial error =
        spatial_scale(&surface->vector_area, immersion_of(surface) * surface->least);
    spatial_add(&load, &error);
    return load;
}

static double with_walls(double weights, double wall_area)
{
    return weights + (WALL_WEIGHT * wall_area) * (WALL_WEIGHT * wall_area);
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

/* Across a film, the remainder is the gap or overlap between that and the wetted surface. So it is
 * taken out at the film's pressure, of which load_of has only the lowest pressure's part. */
static ffx_spatial seam_load(const ffx_sph_job *job, size_t k)
{
    const ffx_wetted_surface *surface = &job->sph->wetted.surfaces[k];
    const ffx_sph_seepage *seepage = &job->sph->seepage;
    const ffx_seepage_patch *first = seepage->film.patches,
                            *end = first + seepage->film.patch_count;
    ffx_precise force = {0};
    for (const ffx_seepage_patch *patch = first; patch < end; patch++) {
        if (patch->body != k)
            continue;
        const ffx_vec3 normal = v3_unit(patch->area);
        double parallel = 0; /* Parallel patches share the remainder by their areas. */
        for (const ffx_seepage_patch *other = first; other < end; other++)
            parallel += other->body == k ? fabsf(v3_dot(other->area, normal)) : 0;
        const double remainder = d3_dot(d3_load(surface->vector_area.linear), d3_of(normal));
        const double pressure = seepage->patch_pressures[patch - first] / job->model->rest_density;
        force = d3_add_scaled(force, d3_of(patch->area),
                              remainder * fmax(pressure - surface->least, 0) / parallel);
    }
    ffx_spatial load = spatial_zero();
    d3_store(load.linear, d3_scale(force, immersion_of(surface)));
    return load;
}

/* A film's pressure is that of the step's start. Under water it must rise and fall with the
 * pressure on the rest of the body, of which buoyancy is a small difference. */
static void update_films(const ffx_sph_job *job, uncancelled *rest)
{
    const ffx_sph_seepage *seepage = &job->sph->seepage;
    const ffx_sph_wetted *wetted = &job->sph->wetted;
    const double volume = (double)job->model->mass / job->model->rest_density;
    for (size_t k = 0; seepage->film.load_count > 0 && k < job->solids->colliders.count; k++) {
        const ffx_wetted_surface *surface = &wetted->surfaces[k];
        double *first = &seepage->first_pressures[k];
        if (!(surface->area > 0) || !ffx_seepage_is_body(&job->solids->colliders.items[k]))
            continue;
        const double pressure = surface->pressure / surface->area;
        give(job, rest, &job->solids->colliders.items[k], seam_load(job, k));
        *first = *first < 0 ? pressure : *first;
        give(job, rest, &job->solids->colliders.items[k],
             spatial_scale(&seepage->areas[k],
                           immersion_of(surface) * (pressure - *first) / volume));
    }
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
                 ffx_impulse_at(&colliders->items[k].posed,
                                d3_rounded(d3_add_scaled(zero, surface->moment, 1 / surface->area)),
                                d3_rounded(d3_add_scaled(zero, unit, -weight_of(surface)))));
    }
}

/* A collider takes the uncancelled torque only as far as it holds the liquid alone. That torque
 * grows with the distance between separate pools, and belongs to neither. */
static void give_torque(const ffx_sph_job *job, uncancelled *rest, double weights)
{
    const ffx_sph_wetted *wetted = &job->sph->wetted;
    const double all = with_walls(weights, wetted->walls.x + wetted->walls.y + wetted->walls.z);
    for (size_t k = 0; k < job->solids->colliders.count; k++) {
        const ffx_wetted_surface *surface = &wetted->surfaces[k];
        const double share = surface->area > 0 ? weight_of(surface) / all : 0;
        if (share > 0.5) {
            ffx_spatial torque = {0};
            d3_store(torque.angular, rest->moment);
            give(job, rest, &job->solids->colliders.items[k],
                 spatial_scale(&torque, 1 - 2 * share));
        }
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
    update_films(job, &rest);
    for (size_t k = 0; k < colliders->count; k++)
        if (wetted->surfaces[k].area > 0) {
            give(job, &rest, &colliders->items[k], load_of(&wetted->surfaces[k]));
            weights += weight_of(&wetted->surfaces[k]);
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
