/* Liquids with prescribed motion, and helpers for running turbulence on them. */
#include "scenes/surface/turbulence_liquids.h"

#include <stdlib.h>

#define POOL_DEPTH 0.2f
#define DROP_RADIUS 0.05f
#define DROP_PITCH 0.6f /* Metres between drops. */

ffx_particles *liquid_block(ffx_context *context, ffx_box box, float jitter)
{
    ffx_particles *water = scene_water(context, LIQUID_SPACING, 3);
    scene_fill_box(context, water, box.lower, box.upper);
    const size_t count = ffx_particles_count(water);
    ffx_vec3 *positions = scene_positions(water);
    for (size_t i = 0; i < count; i++) {
        const ffx_vec3 random = v3(hash_unit(3 * i), hash_unit(3 * i + 1), hash_unit(3 * i + 2));
        positions[i] =
            v3_add_scaled(positions[i], v3_sub(random, v3_all(0.5f)), jitter * LIQUID_SPACING);
    }
    must(ffx_particles_set_positions(water, positions, count));
    free(positions);
    return water;
}

ffx_vec3 even_direction(size_t index, size_t count)
{
    const double z = 1 - (2.0 * index + 1) / count, ring = sqrt(1 - z * z);
    const double angle = FFX_PI * (3 - sqrt(5)) * index;
    return v3(ring * cos(angle), ring * sin(angle), z);
}

static void add_ball(ffx_particles *water, ffx_vec3 centre, float radius)
{
    for (int shell = 0; shell * LIQUID_SPACING < radius; shell++) {
        const float spacings = radius / LIQUID_SPACING - shell;
        const size_t count = (size_t)(4 * FFX_PI * spacings * spacings) + 1;
        for (size_t i = 0; i < count; i++) {
            const ffx_vec3 position =
                v3_add_scaled(centre, even_direction(i, count), spacings * LIQUID_SPACING);
            must(ffx_particles_add(water, &position, NULL, NULL, 1));
        }
    }
}

ffx_particles *liquid_ball(ffx_context *context, ffx_vec3 centre, float radius)
{
    ffx_particles *water = scene_water(context, LIQUID_SPACING, 3);
    add_ball(water, centre, radius);
    return water;
}

liquid_splash splash_create(ffx_context *context, float width)
{
    liquid_splash splash = {.tank = {{0, 0, 0}, {width, 1, width}}};
    splash.water = liquid_block(context, (ffx_box){{0, 0, 0}, {width, POOL_DEPTH, width}}, 0.7f);
    splash.pool_count = ffx_particles_count(splash.water);
    const int drops = (int)lroundf(width / DROP_PITCH);
    for (int row = 0; row < drops; row++) {
        for (int column = 0; column < drops; column++) {
            const float y = 0.4f + 0.1f * (float)((row + column) % 3);
            add_ball(splash.water, v3((column + 0.5f) * DROP_PITCH, y, (row + 0.5f) * DROP_PITCH),
                     DROP_RADIUS);
        }
    }
    splash.rest = scene_positions(splash.water);
    return splash;
}

/* Standing deep-water waves along x and z, which do not cross the walls. */
static ffx_vec3 sloshed(ffx_vec3 rest, double time)
{
    const float k = (float)(2 * FFX_PI) / DROP_PITCH;
    const float reach = 0.03f * expf(k * (rest.y - POOL_DEPTH)) *
                        (float)sin(sqrt((double)FFX_STANDARD_GRAVITY * k) * time);
    const float lift = (cosf(k * rest.x) + cosf(k * rest.z)) * min_f(rest.y / 0.05f, 1);
    return v3_add_scaled(rest, v3(-sinf(k * rest.x), lift, -sinf(k * rest.z)), reach);
}

void splash_advance(liquid_splash *splash, double dt)
{
    splash->time += dt;
    const size_t count = ffx_particles_count(splash->water);
    ffx_vec3 *positions = scene_positions(splash->water);
    ffx_vec3 *velocities = scene_velocities(splash->water);
    for (size_t i = 0; i < count; i++) {
        const ffx_vec3 rest = splash->rest[i];
        const ffx_vec3 now =
            i < splash->pool_count
                ? sloshed(rest, splash->time)
                : v3(rest.x, rest.y - 0.3f * (float)(1 - cos(4 * splash->time)) / 2, rest.z);
        velocities[i] = v3_scale(v3_sub(now, positions[i]), (float)(1 / dt));
        positions[i] = now;
    }
    must(ffx_particles_set_positions(splash->water, positions, count));
    must(ffx_particles_set_velocities(splash->water, velocities, count));
    free(positions);
    free(velocities);
}

void splash_destroy(liquid_splash *splash)
{
    ffx_particles_destroy(splash->water);
    free(splash->rest);
}

ffx_turbulence_config turbulence_config_in(ffx_box domain)
{
    ffx_turbulence_config config;
    must(ffx_turbulence_defaults(&config, sizeof config));
    config.domain = domain;
    return config;
}

ffx_turbulence *turbulence_from(ffx_context *context, ffx_turbulence_config config)
{
    ffx_turbulence *waves;
    must(ffx_turbulence_create(context, &config, &waves));
    return waves;
}

ffx_turbulence_stats turbulence_stats(const ffx_turbulence *waves)
{
    ffx_turbulence_stats stats;
    must(ffx_turbulence_get_stats(waves, &stats, sizeof stats));
    return stats;
}

void turbulence_run(ffx_turbulence *waves, const ffx_particles *water, int frames)
{
    for (int frame = 0; frame < frames; frame++)
        must(ffx_turbulence_step(waves, water, LIQUID_FRAME));
}

surface_points surface_points_of(const ffx_turbulence *waves)
{
    ffx_particles *set;
    must(ffx_turbulence_get_points(waves, &set));
    const surface_points points = {
        .count = ffx_particles_count(set),
        .positions = scene_positions(set),
        .velocities = scene_velocities(set),
        .normals = (ffx_vec3 *)scene_attribute(set, "normal"),
        .heights = scene_attribute(set, "height"),
        .ids = scene_ids(set),
    };
    ffx_particles_destroy(set);
    return points;
}

void surface_points_free(surface_points *points)
{
    free(points->positions);
    free(points->velocities);
    free(points->normals);
    free(points->heights);
    free(points->ids);
}
