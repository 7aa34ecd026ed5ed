/* Turns the sums over the wetted surfaces into the colliders' loads. A load is the acceleration
 * that it would give one particle's mass. The device compiles this too. */
#ifndef FFX_SPH_SOLIDS_WETTED_LOAD_MATH_H
#define FFX_SPH_SOLIDS_WETTED_LOAD_MATH_H

#include "sph/solids/wetted_math.h"

/* The areas of a closed surface, as vectors, add up to 0. A remainder of less than this share of
 * the wetted area is the error of the sum, and one of more than twice that is a dry part. A body
 * with mass is sealed to nothing, so only a piston's remainder is dry. */
#define CLOSED_REMAINDER 0.03f
#define BODY_REMAINDER 0.25f

/* How much the load on the domain's walls, and that on an immersed collider, count when the
 * liquid's unpaired force is shared out. Nobody reads the walls' force, and buoyancy is a small
 * difference that must stay exact. */
#define WALL_WEIGHT 10.0f
#define IMMERSED_WEIGHT 0.01f
/* With this share of that force, a collider holds the liquid alone. */
#define SOLE_SHARE 0.9999f

/* A body's film against other solids, as sph/solids/seepage.h found it at the step's start. */
typedef struct ffx_wetted_film {
    ffx_spatial32 area; /* As ffx_wetted_surface's vector_area. */
    ffx_spatial32 head; /* Of that area times its pressure, hydrostatically moved to `origin`. */
    ffx_vec3 origin;
} ffx_wetted_film;

/* Sums over the contacts with one collider. Areas are over a particle's volume, in 1/m. Spatial
 * vectors are about the collider's position. */
typedef struct ffx_wetted_surface {
    ffx_spatial added;       /* Of ffx_contact_load.added, along the normal. */
    ffx_spatial vector_area; /* Of the area, along the normal. */
    ffx_precise moment;      /* Of the area times the particle's position. */
    ffx_real area;
    ffx_real pressed; /* Of the area times the pressure. */
    float least;      /* The lowest pressure. */
    /* What find_wetted_loads makes of them: its claim to the uncancelled force, and its load. */
    ffx_real weight;
    ffx_spatial load;
} ffx_wetted_surface;

/* A force on the liquid and its solids together, and its moment about the origin. */
typedef struct ffx_uncancelled {
    ffx_precise force, moment;
} ffx_uncancelled;

static inline ffx_spatial spatial_widened(ffx_spatial32 v)
{
    return spatial_of(v.linear, v.angular);
}

static inline ffx_vec3 centre_of(const ffx_wetted_surface *surface)
{
    return d3_rounded(d3_scale(surface->moment, 1 / surface->area));
}

/* The surface's mean pressure, hydrostatically moved to a point. */
static inline float pressure_at_point(const ffx_sph_model *model, const ffx_wetted_surface *surface,
                                      ffx_vec3 point)
{
    return (float)(surface->pressed / surface->area) +
           v3_dot(model->gravity, v3_sub(point, centre_of(surface)));
}

/* 1 if the collider lies wholly under the liquid's surface and is wet all over, and 0 if part of it
 * is dry. */
static inline float immersion_of(const ffx_sph_model *model, const ffx_wetted_surface *surface,
                                 ffx_vec3 remainder, bool has_mass)
{
    const float open = v3_length(remainder) / (float)surface->area /
                       (has_mass ? BODY_REMAINDER : CLOSED_REMAINDER);
    const float depth = surface->least / max_f(model->surface_pressure, 1e-20f);
    return clamp_f(2 - open, 0, 1) * clamp_f(depth - 1, 0, 1);
}

/* The side of a collider on which area is missing from the sum, or on which the film overlaps the
 * wetted area. */
static inline ffx_vec3 side_of_remainder(ffx_box bounds, ffx_vec3 remainder, ffx_vec3 film_area)
{
    const float share = v3_dot(remainder, film_area) > 0 ? 0.5f : -0.5f;
    const ffx_vec3 side = v3_scale(remainder, share / max_f(v3_length(remainder), 1e-30f));
    const ffx_vec3 size = v3_sub(bounds.upper, bounds.lower);
    return v3_add(v3_scale(v3_add(bounds.lower, bounds.upper), 0.5f),
                  v3(side.x * size.x, side.y * size.y, side.z * size.z));
}

/* Sets `load` and `weight`. An immersed collider is pressed all over, so also on the area that the
 * sum misses. Buoyancy is a small difference, so its film must follow the pressure round it. */
static inline ffx_wetted_surface with_own_load(const ffx_sph_model *model,
                                               GLOBAL const ffx_collider *collider,
                                               ffx_wetted_surface surface, ffx_wetted_film film)
{
    surface.load = spatial_scale(&surface.added, -1);
    surface.weight = 0;
    if (!(surface.area > 0))
        return surface;
    const bool has_mass = ffx_collider_has_mass(collider);
    const ffx_spatial film_area = spatial_widened(film.area),
                      all = spatial_add_scaled(surface.vector_area, film_area, 1);
    const ffx_vec3 remainder = d3_rounded(d3_load(all.linear));
    const float immersion = immersion_of(model, &surface, remainder, has_mass);
    if (immersion > 0) {
        const float there = pressure_at_point(
            model, &surface,
            side_of_remainder(collider->posed.bounds, remainder, film.area.linear));
        surface.load = spatial_add_scaled(
            surface.load, all,
            immersion * clamp_f(there, 0, 2 * (float)(surface.pressed / surface.area)));
    }
    if (has_mass) {
        const ffx_spatial stale =
            spatial_add_scaled(spatial_widened(film.head), film_area,
                               -pressure_at_point(model, &surface, film.origin));
        surface.load = spatial_add_scaled(surface.load, stale, immersion);
    }
    /* Squared, so that a container takes nearly all, and a raft or a shallow dish nearly nothing.
     */
    const ffx_real least = 1e-3f * model->ripple_speed * model->ripple_speed * surface.area;
    const ffx_real claim = (surface.pressed + least) * (1 - immersion + IMMERSED_WEIGHT);
    surface.weight = claim * claim;
    return surface;
}

static inline ffx_uncancelled with_load(ffx_uncancelled rest, GLOBAL const ffx_collider *collider,
                                        ffx_spatial load)
{
    const ffx_precise force = d3_load(load.linear), arm = d3_of(collider->posed.position);
    const ffx_precise moment = d3_add_scaled(d3_load(load.angular), d3_cross(arm, force), 1);
    return (ffx_uncancelled){d3_add_scaled(rest.force, force, 1),
                             d3_add_scaled(rest.moment, moment, 1)};
}

static inline ffx_real with_walls(ffx_real weights, ffx_real wall_load)
{
    return weights + (WALL_WEIGHT * wall_load) * (WALL_WEIGHT * wall_load);
}

/* Adds to the surfaces' loads the opposite of a force that is left over, the `rest`, so that the
 * solids lose exactly the momentum that the liquid gains. Each takes its share at the centre of its
 * wetted area. The torque that is left grows with the distance between separate pools, so only a
 * collider that is alone takes it. `walls` is as `pressed`, for the domain's walls across each
 * axis. */
static inline void share_out(GLOBAL const ffx_collider *items, uint32_t count,
                             GLOBAL ffx_wetted_surface *surfaces, ffx_precise walls,
                             ffx_uncancelled rest)
{
    ffx_real weights = 0;
    for (uint32_t k = 0; k < count; k++)
        weights += surfaces[k].weight;
    if (!(weights > 0))
        return;
    const ffx_precise unit = {rest.force.x / with_walls(weights, walls.x),
                              rest.force.y / with_walls(weights, walls.y),
                              rest.force.z / with_walls(weights, walls.z)};
    for (uint32_t k = 0; k < count; k++) {
        const ffx_wetted_surface surface = surfaces[k];
        if (!(surface.weight > 0))
            continue;
        ffx_spatial share = ffx_impulse_at(&items[k].posed, centre_of(&surface),
                                           d3_rounded(d3_scale(unit, -surface.weight)));
        if (surface.weight >= SOLE_SHARE * with_walls(weights, walls.x + walls.y + walls.z))
            d3_store(share.angular, d3_add_scaled(d3_load(share.angular),
                                                  with_load(rest, items + k, share).moment, -1));
        surfaces[k].load = spatial_add_scaled(surface.load, share, 1);
    }
}

/* Sets each surface's load. `films` may be NULL. `rest` is the liquid's unpaired force, which the
 * loads do not quite cancel. */
static inline void find_wetted_loads(const ffx_sph_model *model, GLOBAL const ffx_collider *items,
                                     uint32_t count, GLOBAL ffx_wetted_surface *surfaces,
                                     GLOBAL const ffx_wetted_film *films, ffx_precise walls,
                                     ffx_uncancelled rest)
{
    const ffx_spatial32 none = {v3_all(0), v3_all(0)};
    const ffx_wetted_film no_film = {none, none, v3_all(0)};
    for (uint32_t k = 0; k < count; k++) {
        surfaces[k] = with_own_load(model, items + k, surfaces[k], films ? films[k] : no_film);
        rest = with_load(rest, items + k, surfaces[k].load);
    }
    share_out(items, count, surfaces, walls, rest);
}

/* After find_wetted_loads, sets the loads that cancel a further unpaired force. */
static inline void find_later_loads(GLOBAL const ffx_collider *items, uint32_t count,
                                    GLOBAL ffx_wetted_surface *surfaces, ffx_precise walls,
                                    ffx_uncancelled rest)
{
    for (uint32_t k = 0; k < count; k++)
        surfaces[k].load = spatial_of(v3_all(0), v3_all(0));
    share_out(items, count, surfaces, walls, rest);
}

#endif
