/* Finds the film's rim: the points beside it, just off the other solid, where the solver has liquid
 * or air. No wall may lie between, so liquid that is in a cup, or under a deck, is not the rim's.
 */
#include "bodies/seepage/film.h"

#include "core/memory.h"
#include "math/box.h"

static bool is_blocked_by_others(const ffx_colliders *colliders, uint32_t body, ffx_vec3 a,
                                 ffx_vec3 b)
{
    const ffx_box segment = {v3_min(a, b), v3_max(a, b)};
    ffx_cast_hit hit;
    for (uint32_t cursor = 0, i; ffx_colliders_next(colliders, segment, &cursor, &i);)
        if (i != body && ffx_posed_cast(&colliders->items[i].posed, a, b, &hit))
            return true;
    return false;
}

bool ffx_seepage_is_clear(const ffx_seepage_scene *scene, ffx_vec3 point)
{
    const float clearance = scene->resolution / 8;
    const ffx_box inner = box_expand(scene->domain, -clearance);
    for (int axis = 0; axis < scene->colliders->dimensions; axis++)
        if (v3_get(point, axis) < v3_get(inner.lower, axis) ||
            v3_get(point, axis) > v3_get(inner.upper, axis))
            return false;
    return ffx_colliders_distance(scene->colliders, point, clearance, NULL, NULL) >= clearance;
}

/* Looks for open space one `step` from a sample: above the other solid, where the body ends, and
 * else below the body, where the other solid ends. */
static bool find_opening(const ffx_seepage_scene *scene, uint32_t body,
                         const ffx_film_sample *sample, ffx_vec3 step, ffx_vec3 *found)
{
    const ffx_colliders *colliders = scene->colliders;
    const float r = scene->resolution;
    const ffx_vec3 above = v3_add_scaled(sample->point, sample->other_normal, r / 4 - sample->gap);
    const ffx_vec3 beside = v3_add(above, step);
    const ffx_vec3 outside = v3_add(v3_add_scaled(sample->point, sample->normal, r / 16), step);
    const ffx_posed_shape *posed = &colliders->items[body].posed;
    ffx_cast_hit hit;
    *found = beside;
    if (ffx_posed_cast(posed, beside, v3_add_scaled(beside, sample->other_normal, r / 2), &hit))
        *found = v3_add_scaled(beside, sample->other_normal, -0.75f * r);
    return ffx_seepage_is_clear(scene, *found) && !ffx_posed_cast(posed, outside, *found, &hit) &&
           !is_blocked_by_others(colliders, body, above, beside) &&
           !is_blocked_by_others(colliders, body, beside, *found);
}

static ffx_status add_point(ffx_seepage *seepage, const ffx_seepage_scene *scene, ffx_vec3 point,
                            int direction)
{
    const ffx_liquid_probe liquid = scene->probe(scene->solver, point, 0.75f * scene->resolution);
    if (liquid.wetness == FFX_UNRESOLVED)
        return FFX_OK;
    FFX_TRY(FFX_GROW(scene->colliders->context, seepage->rim, seepage->rim_count + 1));
    seepage->rim[seepage->rim_count++] = (ffx_rim_point){point, direction, .liquid = liquid};
    return FFX_OK;
}

/* A unit vector along the other solid's surface. In 2D, quarters 0 and 2 lie in the plane. */
static ffx_vec3 tangent_of(const ffx_posed_shape *body, const ffx_film_sample *sample, int quarter)
{
    const ffx_vec3 normal = sample->other_normal;
    const ffx_vec3 *axes = body->axes;
    const ffx_vec3 across =
        body->dimensions == 2
            ? v3(0, 0, 1)
            : axes[fabsf(v3_dot(axes[0], normal)) > fabsf(v3_dot(axes[1], normal))];
    const ffx_vec3 first = v3_unit(v3_cross(normal, across));
    return v3_scale(quarter % 2 ? v3_cross(normal, first) : first, quarter < 2 ? 1 : -1);
}

ffx_status ffx_seepage_find_rim(ffx_seepage *seepage, const ffx_seepage_scene *scene, uint32_t body)
{
    const ffx_posed_shape *posed = &scene->colliders->items[body].posed;
    seepage->rim_count = 0;
    for (size_t n = 0; n < seepage->sample_count; n++) {
        const ffx_film_sample *sample = &seepage->samples[n];
        const float length = sample->pitch / 2 + scene->resolution / 4;
        for (int quarter = 0; quarter < 4; quarter += 4 - posed->dimensions) {
            const ffx_vec3 step = v3_scale(tangent_of(posed, sample, quarter), length);
            ffx_vec3 point;
            if (find_opening(scene, body, sample, step, &point))
                FFX_TRY(add_point(seepage, scene, point, sample->direction));
        }
    }
    return FFX_OK;
}
