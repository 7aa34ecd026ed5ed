/* Searches by brute force for holes in the turbulence's surface. */
#include "scenes/surface/turbulence_holes.h"

#include <stdlib.h>

#define COARSE (2 * LIQUID_SPACING)
#define FALLOFF (logf(2) / (0.75f * 0.75f - 0.5f * 0.5f) / (COARSE * COARSE))

enum {
    STRIDE = 3, /* A frame looks at every third particle, */
    PROBES = 8, /* and probes around those that are exposed. */
    MAX_NEAR = 8192
};

/* The particles around `position`, and their images in the walls. */
static size_t gather_near(const ffx_vec3 *particles, size_t count, ffx_box tank, ffx_vec3 position,
                          ffx_vec3 near[MAX_NEAR])
{
    const float reach = 2.75f * COARSE;
    size_t found = 0;
    for (size_t k = 0; k < count && found < MAX_NEAR; k++) {
        const ffx_vec3 offset = v3_sub(particles[k], position);
        if (v3_dot(offset, offset) < reach * reach)
            near[found++] = particles[k];
    }
    for (int axis = 0; axis < 3; axis++) {
        const bool low = v3_get(v3_sub(position, tank.lower), axis) < reach;
        const float wall = v3_get(low ? tank.lower : tank.upper, axis);
        for (size_t k = 0, real = found; k < real && found < MAX_NEAR; k++) {
            near[found] = v3_add(near[k], v3_along(axis, 2 * (wall - v3_get(near[k], axis))));
            found += v3_distance(near[found], position) < reach;
        }
    }
    return found;
}

/* The band's sum at `position`, and the weighted offsets from the particles. */
static float band_sum(const ffx_vec3 *near, size_t count, ffx_vec3 position, ffx_vec3 *outward)
{
    float sum = 0;
    *outward = v3_all(0);
    for (size_t k = 0; k < count; k++) {
        const ffx_vec3 offset = v3_sub(position, near[k]);
        const float weight = expf(-FALLOFF * v3_dot(offset, offset));
        sum += weight;
        *outward = v3_add_scaled(*outward, offset, weight);
    }
    return sum;
}

/* Moves `position` to the middle of the band. False if that is not near. */
static bool find_band(const ffx_vec3 *near, size_t count, ffx_vec3 *position, ffx_vec3 *normal)
{
    const ffx_vec3 start = *position;
    for (int pass = 0; pass < 8 && v3_distance(*position, start) < 0.75f * COARSE; pass++) {
        ffx_vec3 outward;
        const float sum = band_sum(near, count, *position, &outward);
        if (!(sum > 0 && sum < 1))
            return false;
        const float excess = sqrtf(-logf(sum) / FALLOFF) - 0.75f * COARSE;
        *normal = v3_unit(outward);
        if (fabsf(excess) < 0.01f * COARSE)
            return true;
        *position = v3_add_scaled(*position, *normal, -0.6f * excess);
    }
    return false;
}

/* Points are free within the band, so the distance counts from a line across it. */
static float distance_to_points(const surface_points *points, ffx_vec3 position, ffx_vec3 normal)
{
    float nearest = INFINITY;
    for (size_t i = 0; i < points->count; i++) {
        const ffx_vec3 offset = v3_sub(points->positions[i], position);
        const float across = clamp_f(v3_dot(offset, normal), -0.25f * COARSE, 0.25f * COARSE);
        const ffx_vec3 gap = v3_add_scaled(offset, normal, -across);
        nearest = min_f(v3_dot(gap, gap), nearest);
    }
    return sqrtf(nearest);
}

static float widest_hole(const ffx_turbulence *waves, const ffx_particles *water, ffx_box tank,
                         uint64_t seed, size_t *probed)
{
    static ffx_vec3 near[MAX_NEAR];
    const size_t count = ffx_particles_count(water);
    ffx_vec3 *particles = scene_positions(water);
    surface_points points = surface_points_of(waves);
    float widest = 0;
    for (size_t k = seed % STRIDE; k < count; k += STRIDE) {
        const size_t found = gather_near(particles, count, tank, particles[k], near);
        ffx_vec3 outward;
        const float sum = band_sum(near, found, particles[k], &outward);
        if (sum > 4 && v3_length(outward) < 0.1f * COARSE * sum)
            continue; /* It lies deep. */
        for (size_t n = 0; n < PROBES; n++) {
            ffx_vec3 normal = even_direction(hash_u64((seed * count + k) * PROBES + n) % 999, 999);
            normal = v3_unit(v3_add_scaled(normal, v3_unit(outward), sum > 4));
            ffx_vec3 position = v3_add_scaled(particles[k], normal, 1.15f * COARSE);
            if (box_contains(tank, position) &&
                find_band(near, gather_near(particles, count, tank, position, near), &position,
                          &normal) &&
                box_contains(tank, position)) {
                widest = max_f(widest, distance_to_points(&points, position, normal));
                ++*probed;
            }
        }
    }
    surface_points_free(&points);
    free(particles);
    return widest / turbulence_stats(waves).point_spacing;
}

float widest_hole_in_dam_break(ffx_context *context, ffx_turbulence_config config, float width,
                               int frames)
{
    config.domain = (ffx_box){v3_all(0), v3(3 * width, 3 * width, width)};
    config.strength = 0; /* Waves would move the points off the band. */
    ffx_particles *water = scene_water(context, LIQUID_SPACING, 3);
    scene_fill_box(context, water, v3_all(0), v3(width, 1.5f * width, width));
    ffx_flip_config tank;
    must(ffx_flip_defaults(&tank, sizeof tank));
    tank.domain = config.domain;
    ffx_emitter_config nozzle;
    must(ffx_emitter_defaults(&nozzle, sizeof nozzle));
    nozzle.position = v3(2 * width, 2 * width, width / 2);
    nozzle.velocity = v3(-0.5f, -1.5f, 0);
    nozzle.radius = width / 6;

    ffx_flip *flip;
    ffx_emitter *tap;
    must(ffx_flip_create(context, &tank, &flip));
    must(ffx_emitter_create(context, &nozzle, &tap));
    ffx_turbulence *waves = turbulence_from(context, config);
    float widest = 0;
    size_t probed = 0;
    for (int frame = 0; frame < frames; frame++) {
        must(ffx_emitter_step(tap, water, LIQUID_FRAME));
        must(ffx_flip_step(flip, water, LIQUID_FRAME));
        turbulence_run(waves, water, 1);
        const float hole = widest_hole(waves, water, config.domain, (uint64_t)frame, &probed);
        widest = max_f(widest, hole);
    }
    ffx_turbulence_destroy(waves);
    ffx_emitter_destroy(tap);
    ffx_flip_destroy(flip);
    ffx_particles_destroy(water);
    return probed > (size_t)frames * 300 ? widest : INFINITY; /* A blind search fails. */
}
