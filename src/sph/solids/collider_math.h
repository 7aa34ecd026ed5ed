/* The queries that find one particle's contacts with colliders. The device compiles this too. */
#ifndef FFX_SPH_SOLIDS_COLLIDER_MATH_H
#define FFX_SPH_SOLIDS_COLLIDER_MATH_H

#include "bodies/colliders.h"
#include "math/box.h"
#include "sph/pressure/jacobian_math.h"
#include "sph/solids/wall_math.h"

/* In spacings. Distances are measured this far, so that most particles need no query. */
#define QUERY_RANGE 2.5f
/* In spacings. Through a thinner solid, particles could be neighbours, so it is tested for
 * occlusion. */
#define THIN_SOLID 1.5f

enum {
    MAX_FACES = 3 /* The most contacts with one mesh, as in the corner of a box. */
};

/* A collider that is further off cannot touch a particle while the lists last. */
static inline float contact_range(const ffx_sph_model *model)
{
    return model->spacing + model->skin;
}

/* Adds the contacts with one collider, and returns the distance to it, up to `range`. A distance
 * query finds the nearest face alone. In a hollow of a mesh, stepping out of that face's reach
 * reveals the next. */
static inline float add_faces(const ffx_sph_model *model, ffx_sph_contact_list *list,
                              GLOBAL const ffx_posed_shape *posed, uint32_t index, ffx_vec3 point,
                              float range)
{
    ffx_sph_contact faces[MAX_FACES] = {{.collider = index}};
    const float nearest = ffx_posed_distance_within(posed, point, range, &faces[0].normal);
    const float reach = model->spacing;
    const float lag = ffx_posed_is_shell(posed) ? 0 : SOLID_LAG * model->spacing;
    faces[0].distance = nearest + lag;
    if (nearest >= contact_range(model))
        return min_f(nearest, range);
    add_contact(list, faces[0]);

    ffx_vec3 probe = point;
    for (int found = 1; found < MAX_FACES && ffx_posed_geometry(posed)->kind == FFX_SHAPE_MESH &&
                        faces[found - 1].distance > 0 && faces[found - 1].distance < reach;
         found++) {
        probe = v3_add_scaled(probe, faces[found - 1].normal, reach - faces[found - 1].distance);
        ffx_sph_contact *face = &faces[found];
        const float distance = ffx_posed_distance_within(posed, probe, 0.9f * reach, &face->normal);
        if (distance >= 0.9f * reach || v3_dot(face->normal, faces[0].normal) > 0.8f ||
            v3_dot(face->normal, faces[found - 1].normal) > 0.8f)
            break;
        face->collider = index;
        face->distance = distance - v3_dot(face->normal, v3_sub(probe, point)) + lag;
        if (face->distance < nearest - 0.1f * reach) /* The probe has passed through a shell. */
            break;
        add_contact(list, *face);
    }
    return nearest;
}

/* A lower bound on the distance from any collider, with which far particles go long without a
 * query. Only a collider with mass has a known speed far from the liquid, so others count with
 * their whole path. */
static inline float free_distance_bound(const ffx_colliders *colliders, ffx_vec3 point)
{
#ifdef FFX_ON_DEVICE
    float least = INFINITY;
    for (size_t index = 0; index < colliders->count; index++)
        least = min_f(least, ffx_box_distance_squared(colliders->items[index].step_bounds, point));
    return sqrtf(least);
#else
    return ffx_colliders_gap(colliders, (ffx_box){point, point});
#endif
}

/* Returns the least distance to a collider, up to QUERY_RANGE, or infinity if no collider's bounds
 * are within that. */
static inline float add_colliders_in_range(const ffx_sph_model *model,
                                           const ffx_colliders *colliders,
                                           ffx_sph_contact_list *list, ffx_vec3 point)
{
    const float range = QUERY_RANGE * model->spacing;
    const ffx_box view = box_expand((ffx_box){point, point}, range);
    float least = INFINITY;
    for (uint32_t cursor = 0, index; ffx_colliders_next(colliders, view, &cursor, &index);) {
        GLOBAL const ffx_posed_shape *posed = &colliders->items[index].posed;
        if (box_overlaps(posed->bounds, view))
            least = min_f(least, add_faces(model, list, posed, index, point, range) -
                                     ffx_posed_error(posed));
    }
    return least;
}

static inline bool is_on_wide_film(const ffx_sph_model *model, const ffx_colliders *colliders,
                                   ffx_sph_contact contact)
{
    return is_with_body(colliders->items, contact) &&
           colliders->items[contact.collider].has_wide_film &&
           is_level(contact.normal, model->gravity);
}

/* Marks the contacts across a gap that a body's film fills. */
static inline void mark_films(const ffx_sph_model *model, const ffx_colliders *colliders,
                              ffx_sph_contact_list *list)
{
    for (ffx_sph_contact *a = list->contacts + 1; a < list->contacts + list->count; a++)
        for (ffx_sph_contact *b = list->contacts; b < a; b++)
            if (a->collider != b->collider && v3_dot(a->normal, b->normal) < ACUTE &&
                max_f(a->distance + b->distance, 0) < model->film_gap &&
                (is_on_wide_film(model, colliders, *a) || is_on_wide_film(model, colliders, *b)))
                a->in_film = b->in_film = 1;
}

/* Adds the contacts with colliders, and returns the particle's free distance: a lower bound on its
 * distance from all colliders. */
static inline float add_colliders(const ffx_sph_model *model, const ffx_colliders *colliders,
                                  ffx_sph_contact_list *list, ffx_vec3 point)
{
    const float least = add_colliders_in_range(model, colliders, list, point);
    mark_films(model, colliders, list);
    return least < INFINITY
               ? least
               : max_f(free_distance_bound(colliders, point), QUERY_RANGE * model->spacing);
}

/* Lists the contacts within `reach` metres of a point, without their slopes. */
static inline void find_solids_near(const ffx_sph_model *model, const ffx_colliders *colliders,
                                    ffx_vec3 point, float reach, ffx_sph_contact_list *list)
{
    ffx_sph_model coarse = *model; /* The queries take their range from the spacing. */
    coarse.spacing = reach;
    coarse.skin = 0;
    list->count = 0;
    add_walls(&coarse, list, point);
    add_colliders_in_range(&coarse, colliders, list, point);
}

/* The nearest contact with a collider through which liquid could be felt, or NULL. */
static inline const ffx_sph_contact *thin_contact(const ffx_sph_model *model,
                                                  const ffx_colliders *colliders,
                                                  const ffx_sph_contact_list *list, ffx_vec3 point)
{
    const ffx_sph_contact *nearest = NULL;
    for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++) {
        if (c->collider == FFX_SPH_WALL || c->distance < 0 ||
            (nearest && c->distance >= nearest->distance))
            continue;
        GLOBAL const ffx_posed_shape *posed = &colliders->items[c->collider].posed;
        const ffx_vec3 beyond =
            v3_add_scaled(point, c->normal, -(c->distance + THIN_SOLID * model->spacing));
        if (!ffx_posed_contains(posed, beyond))
            nearest = c;
    }
    return nearest;
}

/* Whether a particle must be moved before a step. A sweep leaves particles at about the clearance,
 * and they must not be nudged at every step. */
static inline bool starts_too_near(const ffx_sph_model *model, const ffx_colliders *colliders,
                                   ffx_vec3 point, float free_distance)
{
    const float too_near = 0.5f * model->clearance;
    return !box_contains(model->interior, point) ||
           (free_distance < too_near &&
            ffx_colliders_distance(colliders, point, too_near, NULL, NULL) < too_near);
}

static inline float friction_at(const ffx_sph_model *model, const ffx_colliders *colliders,
                                uint32_t collider)
{
    return collider == FFX_SPH_WALL ? model->config.wall_friction
                                    : colliders->items[collider].friction;
}

static inline ffx_vec3 velocity_of_solid(const ffx_colliders *colliders, uint32_t collider,
                                         ffx_vec3 point)
{
    return collider == FFX_SPH_WALL ? v3_all(0)
                                    : ffx_posed_velocity(&colliders->items[collider].posed, point);
}

#endif
