/* Samples the part of a body's surface that faces another solid across a narrow gap. The samples
 * lie on lines along the body's own axes, so that a box's faces get their exact areas. */
#include "bodies/seepage/film.h"

#include "core/memory.h"
#include "geometry/shape.h"
#include "math/box.h"

enum {
    /* Along each side of the sampled region, in 3D. There are four times as many in 2D. */
    LINES_PER_RESOLUTION = 2,
    MAX_LINES = 16,
    MAX_CROSSINGS = 4
};

/* In resolutions: no solver has liquid in a narrower gap. */
static const float SEALED_GAP = 0.125f;
/* The least cosine between the normals of two surfaces that face each other. */
static const float FACING = 0.3f;

/* A box that contains all of the body that is within the resolution of another solid. */
static ffx_box contact_region(const ffx_seepage_scene *scene, uint32_t body)
{
    const ffx_posed_shape *posed = &scene->colliders->items[body].posed;
    const ffx_box bounds = posed->bounds, inner = box_expand(scene->domain, -scene->resolution);
    ffx_box region = box_empty();
    for (int axis = 0; axis < posed->dimensions; axis++) {
        const float below = v3_get(inner.lower, axis) - v3_get(bounds.upper, axis);
        const float above = v3_get(inner.upper, axis) - v3_get(bounds.lower, axis);
        if (v3_get(bounds.lower, axis) < v3_get(inner.lower, axis))
            region =
                box_union(region, (ffx_box){bounds.lower,
                                            v3_add(bounds.upper, v3_along(axis, min_f(below, 0)))});
        if (v3_get(bounds.upper, axis) > v3_get(inner.upper, axis))
            region =
                box_union(region, (ffx_box){v3_add(bounds.lower, v3_along(axis, max_f(above, 0))),
                                            bounds.upper});
    }
    const ffx_box around = box_expand(bounds, scene->resolution);
    const float radius = v3_length(ffx_box_size(bounds)) / 2 + scene->resolution;
    for (uint32_t cursor = 0, i; ffx_colliders_next(scene->colliders, around, &cursor, &i);) {
        const ffx_posed_shape *other = &scene->colliders->items[i].posed;
        const ffx_box near =
            ffx_box_intersection(box_expand(other->bounds, scene->resolution), bounds);
        if (i != body && !ffx_box_is_empty(near) &&
            ffx_posed_distance_within(other, ffx_box_center(bounds), radius, NULL) < radius)
            region = box_union(region, near);
    }
    return region;
}

bool ffx_seepage_is_body(const ffx_collider *collider)
{
    return collider->shape->body.mass > 0;
}

bool ffx_seepage_may_apply(const ffx_seepage_scene *scene, uint32_t body)
{
    return ffx_seepage_is_body(&scene->colliders->items[body]) &&
           !ffx_box_is_empty(contact_region(scene, body));
}

/* Takes a solid as the sample's other one, if it is the nearest so far that faces or contains it.
 * The distance and the normal are those at `lifted` metres off the sample. */
static void consider(ffx_film_sample *sample, uint32_t other, float distance, ffx_vec3 normal,
                     float lifted)
{
    const float cosine = -v3_dot(normal, sample->normal), gap = distance + cosine * lifted;
    if ((cosine > FACING || distance < 0) && gap < sample->gap) {
        sample->other = other;
        sample->other_normal = normal;
        sample->gap = gap;
    }
}

/* Sets the sample's other solid. The gap stays at the resolution if there is none. */
static void find_other(const ffx_seepage_scene *scene, uint32_t body, ffx_film_sample *sample)
{
    const float reach = scene->resolution, lifted = reach / 4;
    const ffx_vec3 point = v3_add_scaled(sample->point, sample->normal, lifted);
    sample->gap = reach;
    for (int axis = 0; axis < scene->colliders->dimensions; axis++) {
        consider(sample, FFX_DOMAIN_WALL, v3_get(v3_sub(point, scene->domain.lower), axis),
                 v3_along(axis, 1), lifted);
        consider(sample, FFX_DOMAIN_WALL, v3_get(v3_sub(scene->domain.upper, point), axis),
                 v3_along(axis, -1), lifted);
    }
    const ffx_box around = box_expand((ffx_box){point, point}, reach);
    for (uint32_t cursor = 0, i; ffx_colliders_next(scene->colliders, around, &cursor, &i);) {
        const ffx_posed_shape *other = &scene->colliders->items[i].posed;
        if (i == body)
            continue;
        ffx_vec3 normal;
        const float distance = ffx_posed_distance_within(other, point, reach, &normal);
        ffx_cast_hit hit;
        /* A shell or a thin plate may lie between the sample and the lifted point. */
        if (distance >= 0 && distance < 2 * lifted &&
            ffx_posed_cast(other, v3_add_scaled(sample->point, sample->normal, -lifted), point,
                           &hit) &&
            hit.fraction > 0)
            consider(sample, i, v3_dot(v3_sub(sample->point, hit.point), hit.normal), hit.normal,
                     0);
        else if (distance < reach)
            consider(sample, i, distance, normal, lifted);
    }
}

static bool is_wet(const ffx_seepage_scene *scene, const ffx_film_sample *sample, bool is_shell)
{
    /* Of two shells that coincide, either may be in front, so the liquid must decide. */
    const float sealed = SEALED_GAP * scene->resolution;
    if (sample->gap <= sealed &&
        !(is_shell && sample->other != FFX_DOMAIN_WALL &&
          ffx_posed_is_shell(&scene->colliders->items[sample->other].posed)))
        return false;
    const ffx_vec3 middle =
        v3_add_scaled(sample->point, sample->normal, max_f(sample->gap, sealed) / 2);
    const ffx_liquid_probe liquid = scene->probe(scene->solver, middle, 0.4f * scene->resolution);
    /* Lone particles that are caught in a gap too narrow for them bear nothing. */
    return liquid.wetness == FFX_WET && !(liquid.is_slack && sample->gap < scene->resolution / 2);
}

/* Adds the samples on a line, whose area, pitch and direction are those of `sample`. */
static ffx_status sample_line(ffx_seepage *seepage, const ffx_seepage_scene *scene, uint32_t body,
                              ffx_film_sample sample, ffx_vec3 from, ffx_vec3 to)
{
    const ffx_posed_shape *posed = &scene->colliders->items[body].posed;
    ffx_cast_hit hit;
    for (int n = 0; n < MAX_CROSSINGS && ffx_posed_cast(posed, from, to, &hit) && hit.fraction > 0;
         n++) {
        sample.point = hit.point;
        sample.normal = hit.normal;
        find_other(scene, body, &sample);
        if (sample.gap < scene->resolution) {
            sample.share = !is_wet(scene, &sample, ffx_posed_is_shell(posed));
            FFX_TRY(
                FFX_GROW(scene->colliders->context, seepage->samples, seepage->sample_count + 1));
            seepage->samples[seepage->sample_count++] = sample;
        }
        from = v3_add_scaled(hit.point, v3_unit(sample.area), scene->resolution / 64);
        if (v3_dot(v3_sub(to, from), sample.area) <= 0)
            break;
    }
    return FFX_OK;
}

/* The body's frame, which in 2D is turned into the plane. */
static ffx_frame frame_of(const ffx_posed_shape *posed)
{
    if (posed->dimensions == 3)
        return FFX_FRAME_OF(posed);
    const ffx_vec3 flattest = posed->axes[fabsf(posed->axes[0].z) > fabsf(posed->axes[1].z)];
    const ffx_vec3 x = v3_unit(v3(flattest.x, flattest.y, 0));
    return (ffx_frame){true, posed->position, x, v3(-x.y, x.x, 0), v3(0, 0, 1)};
}

/* A box in the frame, round the part of the body that lies in `region`. */
static ffx_box local_region(const ffx_collider *body, ffx_frame frame, ffx_box region)
{
    ffx_box own = box_empty(), near = box_empty();
    for (int side = 0; side < 2 * body->posed.dimensions; side++) {
        const ffx_vec3 out =
            ffx_frame_rotate_to_world(frame, v3_along(side / 2, side % 2 ? 1 : -1));
        own = box_include(
            own, ffx_frame_to_local(
                     frame, v3_add(body->posed.position,
                                   ffx_shape_support(body->shape, &body->posed, out, v3_all(0)))));
    }
    for (int corner = 0; corner < 8; corner++)
        near = box_include(near, ffx_frame_to_local(frame, ffx_box_corner(region, corner)));
    return ffx_box_intersection(own, near);
}

/* Samples with the lines that cross a box of the frame in one direction. */
static ffx_status sample_direction(ffx_seepage *seepage, const ffx_seepage_scene *scene,
                                   uint32_t body, ffx_box box, int direction)
{
    const ffx_frame frame = frame_of(&scene->colliders->items[body].posed);
    const int axis = direction / 2, across[2] = {(axis + 1) % 3, (axis + 2) % 3};
    const float sign = direction % 2 ? 1 : -1;
    const ffx_vec3 size = ffx_box_size(box);
    const float density = frame.is_2d ? 4 : 1;
    int lines[2];
    float pitch[2], area = 1;
    for (int k = 0; k < 2; k++) {
        const float length = v3_get(size, across[k]);
        /* Round sizes want a whole number of lines, and rounding must not add one to that. */
        const float wanted = density * LINES_PER_RESOLUTION * length / scene->resolution;
        lines[k] = (int)clamp_f(ceilf(wanted - 0.01f), 1, density * MAX_LINES);
        pitch[k] = length / (float)lines[k];
        area *= frame.is_2d && across[k] == 2 ? 1 : pitch[k];
    }
    const ffx_film_sample sample = {
        .area = ffx_frame_rotate_to_world(frame, v3_along(axis, sign * area)),
        .pitch = max_f(pitch[0], pitch[1]),
        .direction = direction};
    const ffx_vec3 half = v3_along(axis, sign * (v3_get(size, axis) + scene->resolution / 8) / 2);
    for (int n = 0; area > 0 && n < lines[0] * lines[1]; n++) {
        const int at[2] = {n % lines[0], n / lines[0]};
        ffx_vec3 middle = ffx_box_center(box);
        for (int k = 0; k < 2; k++)
            middle = v3_add(middle,
                            v3_along(across[k], pitch[k] * (float)(2 * at[k] + 1 - lines[k]) / 2));
        FFX_TRY(sample_line(seepage, scene, body, sample,
                            ffx_frame_to_world(frame, v3_sub(middle, half)),
                            ffx_frame_to_world(frame, v3_add(middle, half))));
    }
    return FFX_OK;
}

ffx_status ffx_seepage_sample_film(ffx_seepage *seepage, const ffx_seepage_scene *scene,
                                   uint32_t body)
{
    const ffx_collider *collider = &scene->colliders->items[body];
    const ffx_box region = contact_region(scene, body);
    seepage->sample_count = 0;
    if (ffx_box_is_empty(region))
        return FFX_OK;
    const ffx_box box = local_region(collider, frame_of(&collider->posed), region);
    for (int direction = 0; !ffx_box_is_empty(box) && direction < 2 * collider->posed.dimensions;
         direction++)
        FFX_TRY(sample_direction(seepage, scene, body, box, direction));
    return FFX_OK;
}
