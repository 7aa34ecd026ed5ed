/* The loads of a film: each sample's head is interpolated from the rim, by inverse distances. */
#include "bodies/seepage/film.h"

#include "core/memory.h"
#include "math/box.h"

enum {
    CLOSING_SWEEPS = 32,
    MAX_CLIMB = 32 /* Steps in the search for the liquid's level. */
};
/* The bounds of a share, which is negative where the solver presses on too much, and the damping of
 * the sweeps that find the shares. */
static const float MIN_SHARE = -1, MAX_SHARE = 2, CLOSING_DAMPING = 0.001f;

static const float NEGLIGIBLE_SHARE = 1e-4f;

/* In m^2/s^2: minus the potential of gravity, which grows with depth. */
static float depth_of(const ffx_seepage_scene *scene, ffx_vec3 point, ffx_vec3 reference)
{
    return v3_dot(scene->gravity, v3_sub(point, reference));
}

/* The highest wet point of the rim, or NULL. */
static const ffx_rim_point *highest_wet(const ffx_seepage *seepage, const ffx_seepage_scene *scene)
{
    const ffx_rim_point *highest = NULL;
    for (size_t n = 0; n < seepage->rim_count; n++) {
        const ffx_rim_point *at = &seepage->rim[n];
        if (at->liquid.wetness == FFX_WET &&
            (!highest || depth_of(scene, at->point, highest->point) < 0))
            highest = at;
    }
    return highest;
}

/* Climbs from a wet point to the liquid's surface, or to a solid, or past the body's top. */
static ffx_vec3 level_above(const ffx_seepage_scene *scene, ffx_vec3 point, ffx_vec3 summit)
{
    const ffx_vec3 up = v3_scale(v3_unit(scene->gravity), -1);
    const float height = v3_dot(v3_sub(summit, point), up);
    const float step = max_f(scene->resolution / 4, height / MAX_CLIMB);
    for (int n = 0; (float)n * step < height; n++) {
        const ffx_vec3 next = v3_add_scaled(point, up, step);
        if (!ffx_seepage_is_clear(scene, next) ||
            scene->probe(scene->solver, next, scene->resolution / 2).wetness != FFX_WET)
            break;
        point = next;
    }
    return point;
}

static bool is_submerged(const ffx_seepage *seepage, const ffx_seepage_scene *scene,
                         ffx_vec3 summit)
{
    for (size_t n = 0; n < seepage->rim_count; n++)
        if (seepage->rim[n].liquid.wetness == FFX_DRY)
            return false;
    const ffx_vec3 above = v3_add_scaled(summit, v3_unit(scene->gravity), -scene->resolution / 4);
    return !ffx_seepage_is_clear(scene, above) ||
           scene->probe(scene->solver, above, 0.75f * scene->resolution).wetness != FFX_DRY;
}

/* A sample's area, and its moment about `centre` over `radius`. */
static ffx_spatial row_of(const ffx_film_sample *sample, ffx_vec3 centre, float radius)
{
    return spatial_of(sample->area,
                      v3_cross(v3_scale(v3_sub(sample->point, centre), 1 / radius), sample->area));
}

/* A uniform pressure exerts no force or torque on a closed surface. Under water, the film is thus
 * what the solver's `wetted` area lacks to be closed, and the shares are fitted to that. An error
 * in them would otherwise be multiplied by the depth. */
static void close_surface(ffx_seepage *seepage, const ffx_posed_shape *body, ffx_spatial wetted)
{
    ffx_film_sample *const first = seepage->samples, *const end = first + seepage->sample_count;
    const float radius = v3_length(ffx_box_size(body->bounds)) / 2;
    ffx_vec3 centre = first->point;
    float total = 0;
    for (const ffx_film_sample *sample = first; sample < end; sample++) {
        total += v3_length(sample->area);
        centre = v3_lerp(centre, sample->point, v3_length(sample->area) / total);
    }
    ffx_spatial open = wetted;
    d3_store(open.angular, d3_scale(d3_add_scaled(d3_load(wetted.angular),
                                                  d3_cross(d3_difference(body->position, centre),
                                                           d3_load(wetted.linear)),
                                                  1),
                                    1 / radius));
    for (const ffx_film_sample *sample = first; sample < end; sample++)
        open = spatial_add_scaled(open, row_of(sample, centre, radius), sample->share);
    /* Gauss-Seidel over the force and the torque along the body's axes. */
    for (int sweep = 0; sweep < CLOSING_SWEEPS; sweep++) {
        for (int part = 0; part < FFX_SPATIAL_ENTRIES; part++) {
            const ffx_vec3 axis = body->axes[part % 3], none = v3_all(0);
            const ffx_spatial along = part < 3 ? spatial_of(axis, none) : spatial_of(none, axis);
            double stiffness = CLOSING_DAMPING * total;
            for (const ffx_film_sample *sample = first; sample < end; sample++) {
                const ffx_spatial row = row_of(sample, centre, radius);
                stiffness += pow(spatial_dot(&row, &along), 2) / v3_length(sample->area);
            }
            const double step = -spatial_dot(&open, &along) / stiffness;
            for (ffx_film_sample *sample = first; sample < end; sample++) {
                const ffx_spatial row = row_of(sample, centre, radius);
                const float change =
                    (float)(step * spatial_dot(&row, &along)) / v3_length(sample->area);
                const float share = clamp_f(sample->share + change, MIN_SHARE, MAX_SHARE);
                open = spatial_add_scaled(open, row, share - sample->share);
                sample->share = share;
            }
        }
    }
}

typedef struct listing {
    ffx_seepage *seepage;
    const ffx_seepage_scene *scene;
    uint32_t body;
    uint32_t source; /* Of the highest wet point of the rim. */
    ffx_vec3 level;  /* The highest point that the film can reach. */
} listing;

/* Another body finds its own side of the film. */
static ffx_status add_load(const listing *list, uint32_t other, ffx_seepage_load load)
{
    ffx_seepage *seepage = list->seepage;
    const ffx_colliders *colliders = list->scene->colliders;
    FFX_TRY(FFX_GROW(colliders->context, seepage->loads, seepage->load_count + 2));
    seepage->loads[seepage->load_count++] = load;
    if (other != FFX_DOMAIN_WALL && !ffx_seepage_is_body(&colliders->items[other]))
        seepage->loads[seepage->load_count++] = (ffx_seepage_load){other,
                                                                   load.source,
                                                                   load.point,
                                                                   v3_scale(load.area, -1),
                                                                   v3_scale(load.lift, -1),
                                                                   load.source_point};
    return FFX_OK;
}

/* The film ends where the liquid round it does. */
static bool is_above_liquid(const listing *list, ffx_vec3 point)
{
    const ffx_seepage_scene *scene = list->scene;
    return depth_of(scene, point, list->level) < -v3_length(scene->gravity) * scene->resolution / 8;
}

/* Sets the rim's weights for a sample, and returns their sum. Air draws the pressure down to 0,
 * unless it is above the liquid. The rim of the body's opposite side has no weight. */
static float weigh_rim(const listing *list, const ffx_film_sample *sample)
{
    const ffx_seepage *seepage = list->seepage;
    const float r = list->scene->resolution;
    float sum = 0;
    for (ffx_rim_point *at = seepage->rim; at < seepage->rim + seepage->rim_count; at++) {
        const float distance = max_f(v3_distance(at->point, sample->point) / r, 0.125f);
        const bool counts = at->direction != (sample->direction ^ 1) &&
                            (at->liquid.wetness == FFX_WET || !is_above_liquid(list, at->point));
        at->weight = counts ? 1 / (distance * distance *
                                   (list->scene->colliders->dimensions == 3 ? distance : 1))
                            : 0;
        sum += at->weight;
    }
    return sum;
}

/* Shares a sample's area out among the wet rim, and lists the lift from the difference in depth. */
static ffx_status spread_sample(const listing *list, const ffx_film_sample *sample)
{
    const ffx_seepage *seepage = list->seepage;
    const float sum =
        fabsf(sample->share) > NEGLIGIBLE_SHARE && !is_above_liquid(list, sample->point)
            ? weigh_rim(list, sample)
            : 0;
    if (!(sum > 0))
        return FFX_OK;
    float depth = 0;
    for (ffx_rim_point *at = seepage->rim; at < seepage->rim + seepage->rim_count; at++) {
        if (at->liquid.wetness != FFX_WET)
            continue;
        const float share = sample->share * at->weight / sum;
        at->area += share;
        at->moment = v3_add_scaled(at->moment, v3_sub(sample->point, at->point), share);
        depth += share * depth_of(list->scene, sample->point, at->liquid.point);
    }
    return add_load(list, sample->other,
                    (ffx_seepage_load){list->body, list->source, sample->point,
                                       .lift = v3_scale(sample->area, depth)});
}

static void add_to_patch(ffx_seepage_patch *patch, const ffx_film_sample *sample)
{
    patch->area = v3_add_scaled(patch->area, sample->area, sample->share);
    const float weight = sample->share * v3_length(sample->area) / v3_length(patch->area);
    patch->centre = v3_lerp(patch->centre, sample->point, weight);
    patch->gap += weight * (sample->gap - patch->gap);
}

/* Lists the loads of the samples that have the direction, the other solid and the sign of `first`.
 */
static ffx_status list_group(const listing *list, ffx_film_sample *first)
{
    ffx_seepage *seepage = list->seepage;
    ffx_seepage_patch patch = {
        .body = list->body, .other = first->other, .first_load = seepage->load_count};
    for (ffx_film_sample *sample = first; sample < seepage->samples + seepage->sample_count;
         sample++) {
        if (sample->direction != first->direction || sample->other != first->other ||
            (sample->share < 0) != (first->share < 0))
            continue;
        sample->done = true;
        FFX_TRY(spread_sample(list, sample));
        if (sample->share > NEGLIGIBLE_SHARE && !is_above_liquid(list, sample->point))
            add_to_patch(&patch, sample);
    }
    for (ffx_rim_point *at = seepage->rim; at < seepage->rim + seepage->rim_count; at++) {
        if (fabsf(at->area) > NEGLIGIBLE_SHARE / 16)
            FFX_TRY(add_load(list, first->other,
                             (ffx_seepage_load){list->body, at->liquid.source,
                                                v3_add_scaled(at->point, at->moment, 1 / at->area),
                                                .area = v3_scale(first->area, at->area),
                                                .source_point = at->liquid.point}));
        at->area = 0;
        at->moment = v3_all(0);
    }
    patch.end_load = seepage->load_count;
    if (v3_length(patch.area) > 0) {
        FFX_TRY(
            FFX_GROW(list->scene->colliders->context, seepage->patches, seepage->patch_count + 1));
        seepage->patches[seepage->patch_count++] = patch;
    }
    return FFX_OK;
}

static void widen_film(ffx_seepage *seepage, const ffx_seepage_scene *scene)
{
    seepage->is_wide = true;
    for (size_t n = 0; n < seepage->sample_count; n++) {
        ffx_film_sample *sample = &seepage->samples[n];
        if (sample->gap > 0 && sample->gap < scene->film_gap &&
            is_level(sample->normal, scene->gravity))
            sample->share = 1;
    }
}

ffx_status ffx_seepage_add_loads(ffx_seepage *seepage, const ffx_seepage_scene *scene,
                                 uint32_t body)
{
    seepage->is_wide = false;
    FFX_TRY(ffx_seepage_sample_film(seepage, scene, body));
    FFX_TRY(ffx_seepage_find_rim(seepage, scene, body));
    const ffx_rim_point *top = highest_wet(seepage, scene);
    if (!top)
        return FFX_OK;
    const ffx_collider *collider = &scene->colliders->items[body];
    const ffx_vec3 summit = v3_add(collider->posed.position,
                                   ffx_shape_support(collider->shape, &collider->posed,
                                                     v3_scale(scene->gravity, -1), v3_all(0)));
    const bool submerged = is_submerged(seepage, scene, summit);
    if (submerged && scene->film_gap > 0)
        widen_film(seepage, scene);
    if (submerged && scene->wetted_area)
        close_surface(seepage, &collider->posed,
                      scene->wetted_area(scene->solver, body, top->liquid.source));
    const listing list = {seepage, scene, body, top->liquid.source,
                          submerged ? summit : level_above(scene, top->point, summit)};
    for (size_t n = 0; n < seepage->sample_count; n++)
        if (!seepage->samples[n].done)
            FFX_TRY(list_group(&list, &seepage->samples[n]));
    return FFX_OK;
}

void ffx_seepage_clear(ffx_seepage *seepage)
{
    seepage->load_count = seepage->patch_count = 0;
}

void ffx_seepage_free(ffx_seepage *seepage)
{
    ffx_free(seepage->patches);
    ffx_free(seepage->loads);
    ffx_free(seepage->samples);
    ffx_free(seepage->rim);
}
