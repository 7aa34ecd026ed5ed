/* Finds the planes that stand for the solids near each particle. */
#include "sph/solids.h"

#include "core/memory.h"
#include "geometry/box.h"
#include "geometry/shape.h"
#include "sph/wall_law.h"

#include <string.h>

/* In spacings. */
#define SIGHT 2.5f /* Distances are measured so far, so that most particles need no query. */
#define THIN 1.5f  /* Liquid could feel liquid through a solid thinner than this. */

enum {
    MAX_FACES = 3 /* Of one mesh, as in the corner of a box. */
};

/* A distance tells of the nearest face alone. In a hollow of a mesh, stepping out of that face's
 * reach reveals the next. Returns the distance, up to `sight`. */
static float add_faces(const ffx_sph_model *model, ffx_sph_shore *shore, const ffx_solid *solid,
                       uint32_t index, ffx_vec3 point, float sight)
{
    ffx_sph_contact faces[MAX_FACES] = {{.collider = index}};
    const float nearest = ffx_solid_distance_within(solid, point, sight, &faces[0].normal);
    const float reach = model->spacing;
    faces[0].distance = nearest;
    if (nearest >= TOUCH * reach + model->skin)
        return min_f(nearest, sight);
    add_contact(shore, faces[0]);

    ffx_vec3 probe = point;
    for (int found = 1; found < MAX_FACES && solid->form->kind == FFX_SHAPE_MESH &&
                        faces[found - 1].distance > 0 && faces[found - 1].distance < reach;
         found++) {
        probe = v3_add_scaled(probe, faces[found - 1].normal, reach - faces[found - 1].distance);
        ffx_sph_contact *face = &faces[found];
        const float distance = ffx_solid_distance_within(solid, probe, 0.9f * reach, &face->normal);
        if (distance >= 0.9f * reach || v3_dot(face->normal, faces[0].normal) > 0.8f ||
            v3_dot(face->normal, faces[found - 1].normal) > 0.8f)
            break;
        face->collider = index;
        face->distance = distance - v3_dot(face->normal, v3_sub(probe, point));
        if (face->distance < nearest - 0.1f * reach) /* The probe has passed through a shell. */
            break;
        add_contact(shore, *face);
    }
    return nearest;
}

/* No more than the distance from the collider, and with it far particles go long without a query.
 * Only a collider with mass has a known speed outside the room, so others count with their path. */
static inline float distance_to_bounds(const ffx_collider *collider, ffx_vec3 point)
{
    const ffx_box box =
        ffx_collider_has_mass(collider) ? collider->solid.bounds : collider->sweep.bounds;
    return v3_distance(point, ffx_box_nearest(box, point));
}

float ffx_sph_rough_freedom(const ffx_colliders *colliders, ffx_vec3 point)
{
    float freedom = INFINITY;
    for (size_t index = 0; index < colliders->count; index++)
        freedom = min_f(freedom, distance_to_bounds(&colliders->items[index], point));
    return freedom;
}

/* Returns the particle's freedom. */
static float add_colliders(const ffx_sph_model *model, const ffx_colliders *colliders,
                           ffx_sph_shore *shore, ffx_vec3 point)
{
    const float sight = SIGHT * model->spacing;
    float freedom = INFINITY;
    for (uint32_t index = 0; index < colliders->count; index++) {
        const ffx_solid *solid = &colliders->items[index].solid;
        if (box_contains(box_expand(solid->bounds, sight), point))
            freedom = min_f(freedom, add_faces(model, shore, solid, index, point, sight) -
                                         ffx_solid_error(solid));
        else
            freedom =
                min_f(freedom, max_f(distance_to_bounds(&colliders->items[index], point), sight));
    }
    return freedom;
}

void ffx_sph_solids_look(const ffx_sph_model *model, const ffx_sph_solids *solids, ffx_vec3 point,
                         float reach, ffx_sph_shore *shore)
{
    ffx_sph_model coarse = *model; /* Contacts reach one spacing. */
    coarse.spacing = reach;
    coarse.skin = 0;
    shore->count = 0;
    add_walls(&coarse, shore, point);
    add_colliders(&coarse, &solids->colliders, shore, point);
}

/* Sets `ashore` to 1 for particles that may touch something and to 0 for others, and counts. */
static uint32_t mark_shore(ffx_box inland, const float *freedom, float reach,
                           float *const position[3], ffx_range range, float *ashore)
{
    const float *x = position[0], *y = position[1], *z = position[2];
    const float *room = freedom ? freedom : x, least = freedom ? reach : -INFINITY;
    const float x0 = inland.lower.x, y0 = inland.lower.y, z0 = inland.lower.z;
    const float x1 = inland.upper.x, y1 = inland.upper.y, z1 = inland.upper.z;
    int count = 0;
#pragma omp simd reduction(+ : count)
    for (size_t i = range.begin; i < range.end; i++) {
        const int near = (x[i] < x0) | (x[i] > x1) | (y[i] < y0) | (y[i] > y1) | (z[i] < z0) |
                         (z[i] > z1) | (room[i] < least);
        ashore[i] = (float)near;
        count += near;
    }
    return (uint32_t)count;
}

static void find_mass_ratios(const ffx_sph_model *model, ffx_sph_solids *solids,
                             const ffx_particles *set)
{
    bool any = false;
    for (size_t index = 0; index < solids->colliders.count; index++) {
        solids->mass_ratio[index] = 0;
        any |= ffx_collider_has_mass(&solids->colliders.items[index]);
    }
    for (size_t s = 0; any && s < solids->shore_count; s++) {
        const ffx_sph_shore *shore = &solids->shore[s];
        for (const ffx_sph_contact *c = shore->contacts; c < shore->contacts + shore->count; c++)
            if (c->collider != FFX_SPH_WALL)
                solids->mass_ratio[c->collider] +=
                    model->mass * c->slope * model->spacing *
                    ffx_sph_contact_mobility(solids, c, v3_load(set->position, shore->particle));
    }
}

ffx_status ffx_sph_solids_measure(ffx_context *context, const ffx_sph_model *model,
                                  ffx_sph_solids *solids, ffx_sph_liquid *liquid)
{
    const ffx_particles *set = liquid->set;
    float *freedom = solids->colliders.count > 0 ? solids->freedom : NULL;
    const float reach = TOUCH * model->spacing + model->skin;
    ffx_box inland = box_expand(model->config.domain, -TOUCH * model->spacing);
    if (model->dimensions == 2)
        inland.lower.z = inland.upper.z = 0;

    const ffx_blocks blocks = ffx_blocks_of(set->count, FFX_SPH_BLOCK);
    uint32_t first[FFX_MAX_BLOCKS + 1] = {0};
    FFX_PARALLEL_FOR(context, set->count / 4)
    for (size_t block = 0; block < blocks.count; block++)
        first[block] = mark_shore(inland, freedom, reach, set->position, ffx_block(blocks, block),
                                  liquid->solid_cover);
    solids->shore_count = 0;
    const size_t count = ffx_prefix_sum(context, first, blocks.count + 1);
    FFX_TRY(FFX_RESERVE(context, solids->shore, 0)); /* So that even the first size has headroom. */
    FFX_TRY(FFX_RESERVE(context, solids->shore, count));
    solids->shore_count = count;

    FFX_PARALLEL_TASKS(context, set->count)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        const size_t bytes = (range.end - range.begin) * sizeof(float);
        for (int axis = 0; axis < 3; axis++)
            memset(liquid->solid_slope[axis] + range.begin, 0, bytes);
        ffx_sph_shore *shore = solids->shore + first[block];
        for (size_t i = range.begin; shore < solids->shore + first[block + 1]; i++) {
            if (liquid->solid_cover[i] == 0)
                continue;
            const ffx_vec3 point = v3_load(set->position, i);
            shore->particle = (uint32_t)i;
            shore->count = 0;
            add_walls(model, shore, point);
            if (freedom && freedom[i] < reach)
                freedom[i] = add_colliders(model, &solids->colliders, shore, point);
            const ffx_sph_cover cover =
                weigh_contacts(model, shore++, liquid->wear->columns[0][i], set->ids[i]);
            liquid->solid_cover[i] = cover.density;
            v3_store(liquid->solid_slope, i, cover.slope);
        }
    }
    find_mass_ratios(model, solids, set);
    return FFX_OK;
}

/* The nearest contact with a collider through which liquid could be felt, or NULL. */
static const ffx_sph_contact *thin_contact(const ffx_sph_model *model, const ffx_sph_solids *solids,
                                           const ffx_sph_shore *shore, ffx_vec3 point)
{
    const ffx_sph_contact *nearest = NULL;
    for (const ffx_sph_contact *c = shore->contacts; c < shore->contacts + shore->count; c++) {
        if (c->collider == FFX_SPH_WALL || c->distance < 0 ||
            (nearest && c->distance >= nearest->distance))
            continue;
        const ffx_solid *solid = &solids->colliders.items[c->collider].solid;
        const ffx_vec3 beyond =
            v3_add_scaled(point, c->normal, -(c->distance + THIN * model->spacing));
        if (ffx_solid_is_shell(solid) || ffx_solid_distance_within(solid, beyond, 0, NULL) >= 0)
            nearest = c;
    }
    return nearest;
}

void ffx_sph_screens_clear(ffx_sph_liquid *liquid)
{
    memset(liquid->motions, 0, 4 * (liquid->set->count + 1) * sizeof(float));
    memset(liquid->next_position[0], 0, liquid->set->count / FFX_GROUP + 1);
}

void ffx_sph_screens_add(ffx_sph_liquid *liquid, size_t i, ffx_vec3 normal, float distance)
{
    const float screen[4] = {normal.x, normal.y, normal.z, distance};
    memcpy(liquid->motions + 4 * i, screen, sizeof screen);
    __atomic_store_n((uint8_t *)liquid->next_position[0] + i / FFX_GROUP, 1, __ATOMIC_RELAXED);
}

void ffx_sph_solids_screen(const ffx_context *context, const ffx_sph_model *model,
                           const ffx_sph_solids *solids, ffx_sph_liquid *liquid)
{
    const ffx_particles *set = liquid->set;
    if (solids->colliders.count == 0)
        return;
    ffx_sph_screens_clear(liquid);
    int any = 0;
    FFX_PARALLEL_FOR(context, solids->shore_count, reduction(| : any))
    for (size_t s = 0; s < solids->shore_count; s++) {
        const size_t i = solids->shore[s].particle;
        const ffx_sph_contact *thin =
            thin_contact(model, solids, &solids->shore[s], v3_load(set->position, i));
        if (!thin)
            continue;
        ffx_sph_screens_add(liquid, i, thin->normal, thin->distance);
        any |= 1;
    }
    if (any)
        FFX_DISPATCH(context, ffx_sph_screen)(context, &solids->colliders, NULL, liquid);
}
