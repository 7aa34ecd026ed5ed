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

static double per_weight(double force, double of_colliders, double wall_area)
{
    const double walls = WALL_WEIGHT * wall_area;
    return force / (of_colliders + walls * walls);
}

/* The liquid's unpaired force and the loads do not quite cancel. The solids that hold the liquid
 * take the rest, so that they lose exactly the momentum that it gains. */
void ffx_sph_wetted_apply(const ffx_sph_job *job)
{
    const ffx_sph_wetted *wetted = &job->sph->wetted;
    ffx_colliders *colliders = &job->solids->colliders;
    const ffx_wetted_surface *surfaces = wetted->surfaces;
    ffx_precise rest = wetted->unpaired;
    double weights = 0;
    for (size_t k = 0; k < colliders->count; k++)
        if (surfaces[k].area > 0) {
            rest = d3_add_scaled(rest, d3_load(load_of(&surfaces[k]).linear), 1);
            weights += weight_of(&surfaces[k]);
        }
    if (!(weights > 0))
        return;
    rest = (ffx_precise){per_weight(rest.x, weights, wetted->walls.x),
                         per_weight(rest.y, weights, wetted->walls.y),
                         per_weight(rest.z, weights, wetted->walls.z)};
    for (size_t k = 0; k < colliders->count; k++) {
        const ffx_wetted_surface *surface = &surfaces[k];
        if (!(surface->area > 0))
            continue;
        const ffx_precise zero = {0};
        ffx_spatial load = load_of(surface);
        ffx_impulse_add_at(&load, &colliders->items[k].posed,
                           d3_rounded(d3_add_scaled(zero, surface->moment, 1 / surface->area)),
                           d3_rounded(d3_add_scaled(zero, rest, -weight_of(surface))));
        const ffx_spatial impulse = spatial_scale(&load, (double)job->model->mass * job->dt);
        ffx_collider_apply_impulse(&colliders->items[k], &impulse);
    }
}

void ffx_sph_wetted_free(ffx_sph_wetted *wetted)
{
    ffx_free(wetted->surfaces);
    ffx_free(wetted->list_of);
    ffx_free(wetted->loads);
}
