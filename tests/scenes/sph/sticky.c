/* A small scene for implicit viscosity and surface tension. */
#include "scenes/sph/sticky.h"

#define SPACING STICKY_SPACING

/* The ball's position stays the origin, which is not its centre. */
static void add_colliders(ffx_context *context, sticky_scene *scene, float width, int dimensions)
{
    const float radius = 0.5f * width, mass = 4e-6f, moment = 0.4f * mass * radius * radius;
    const float inertia[9] = {moment, 0, 0, 0, moment, 0, 0, 0, moment};
    const ffx_vec3 centre = {width + radius, radius, dimensions == 3 ? radius : 0};
    ffx_shape **lid = scene->colliders, **ball = scene->colliders + 1;
    must(ffx_shape_create_box(context, v3(-1, width, -1), v3(2 * width, 2 * width, 1), lid));
    must(ffx_shape_set_velocity(*lid, v3(-0.1f, 0, 0), v3_all(0)));
    must(ffx_shape_create_sphere(context, centre, radius, ball));
    must(ffx_shape_set_mass(*ball, mass, centre, inertia));
    must(ffx_shape_set_velocity(*ball, v3(0, 0.1f, 0), v3_all(0)));
    for (int k = 0; k < 2; k++) {
        must(ffx_shape_set_friction(scene->colliders[k], 0.5f * (float)(k + 1)));
        must(ffx_sph_add_collider(scene->liquid.sph, scene->colliders[k]));
    }
}

sticky_scene sticky_create(ffx_context *context, sticky_setup setup)
{
    const float width = (float)setup.side * SPACING;
    ffx_sph_config config = sph_tank_config(v3_all(1));
    config.method = setup.method;
    config.viscosity = setup.viscosity;
    config.surface_tension = setup.tension;
    config.wall_friction = 0.7f;
    config.max_substep = STICKY_SUBSTEP;
    sticky_scene scene = {
        .liquid = sph_scene_create(context, &config, SPACING, setup.dimensions, v3_all(width))};
    for (int k = 1; k <= 4; k++) {
        const ffx_vec3 corner = {0.074f * (float)k, 0.062f * (float)k, 0};
        scene_fill_box(context, scene.liquid.water, corner,
                       v3_add(corner, v3(4 * SPACING, 2 * SPACING, SPACING)));
    }
    sph_scene_stir(&scene.liquid, SPACING, v3(0.05f, 0, 0), 0.05f);
    sph_scene_add_jet(context, &scene.liquid, v3(0.1f, 0.01f, setup.dimensions == 3 ? 0.01f : 0),
                      v3(0, 2, 0), 1.2f * SPACING);
    if (setup.colliders)
        add_colliders(context, &scene, width, setup.dimensions);
    return scene;
}

void sticky_run(sticky_scene *scene, int substeps)
{
    const double seconds = substeps * STICKY_SUBSTEP;
    if (scene->liquid.emitter)
        must(ffx_emitter_step(scene->liquid.emitter, scene->liquid.water, seconds));
    must(ffx_sph_step(scene->liquid.sph, scene->liquid.water, seconds));
}

void sticky_destroy(sticky_scene *scene)
{
    ffx_shape_destroy(scene->colliders[0]);
    ffx_shape_destroy(scene->colliders[1]);
    sph_scene_destroy(&scene->liquid);
}
