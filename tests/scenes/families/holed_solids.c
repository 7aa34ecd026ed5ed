/* Still water around solid meshes with holes and cracks. */
#include "scenes/families/holed_solids.h"

#include "scenes/families/lathe.h"
#include "scenes/geometry_models.h"
#include "scenes/liquid/liquid.h"

#include <stdlib.h>

typedef enum damage {
    SCATTERED,
    PATCH,
    CRACKS
} damage;

static void do_damage(triangle_soup *soup, damage kind, ffx_vec3 patch, float radius,
                      uint64_t *state)
{
    for (size_t i = soup->count; i-- > 0;) {
        ffx_vec3 *corners = soup->facets[i].corners;
        const ffx_vec3 centre = ffx_facet_center(&soup->facets[i]);
        for (int n = 0; n < 3 && kind == CRACKS; n++)
            corners[n] = v3_add_scaled(corners[n], v3_sub(centre, corners[n]), 0.002f);
        if ((kind == SCATTERED && draw_chance(state, 0.01f)) ||
            (kind == PATCH && v3_distance(centre, patch) < radius))
            soup->facets[i] = soup->facets[--soup->count];
    }
}

static void deform_in_place(ffx_shape *shape)
{
    const size_t count = ffx_shape_vertex_count(shape);
    ffx_vec3 *vertices = malloc(count * sizeof *vertices);
    must(ffx_shape_get_vertices(shape, vertices, count));
    must(ffx_shape_set_vertices(shape, vertices, count));
    free(vertices);
}

scene_metrics family_holed_solid(ffx_context *context, tank_solver solver, unsigned seed)
{
    static const char *const names[] = {"scattered holes", "a patch missing", "cracks"};
    uint64_t state = seed;
    const scene_scale scale = draw_scale(&state, 0);
    const bool flat = scale.dimensions == 2, deformed = seed % 2;
    const damage kind = (damage)(seed % 3);
    const float tube = draw_uniform(&state, 4, flat ? 12 : 5), ring = 2 * tube,
                reach = 3 * tube + 4;
    const ffx_vec3 axis = flat ? v3(0, 0, 1) : draw_direction(&state, 3);
    const ffx_quat turn = quat_about(axis, draw_uniform(&state, 0, 2 * FFX_PI));
    const ffx_vec3 patch = v3_scale(draw_direction(&state, 2), (ring + tube) * scale.spacing);
    const float radius = draw_uniform(&state, 0.2f, 0.6f) * tube * scale.spacing;
    scene_metrics result = {0};
    describe_scene(&result, &scale, "tube %.1f with %s%s", tube, names[kind],
                   deformed ? ", deformed" : "");

    triangle_soup soup = {0};
    soup_add_torus(&soup, ring * scale.spacing, tube * scale.spacing, 24);
    do_damage(&soup, kind, patch, radius, &state);
    const ffx_box pool = {v3_all(-ceilf(reach)), v3_all(ceilf(reach))};
    liquid_tank tank =
        scaled_tank(context, solver, &scale, (ffx_box){pool.lower, v3_add(pool.upper, v3(0, 8, 0))},
                    v3(0, 1, 0));
    ffx_shape *torus = tank_add_mesh(&tank, soup_to_mesh(context, &soup), false);
    /* In 2D, the plane must not lie in the crack around the equator. */
    must(ffx_shape_teleport(torus, v3(0, 0, 0.3f * scale.spacing), turn));
    if (deformed)
        deform_in_place(torus);
    scene_fill_box(context, tank.water, scaled_to_world(&scale, pool.lower),
                   scaled_to_world(&scale, pool.upper));

    /* A particle that starts in a crack is pushed out of it, so the start is not checked. */
    for (int frame = 0; frame < scale.frame_rate / 2; frame++)
        tank_step(&tank, scaled_frame(&scale));
    const double speed = liquid_max_speed(tank.water) / scaled_speed(&scale);
    /* SPH's force jitters from frame to frame, so it is averaged over another half second. */
    const int frames = solver == TANK_FLIP ? 1 : scale.frame_rate / 2;
    double lift = tank_force(&tank, torus).y / frames;
    for (int frame = 1; frame < frames; frame++) {
        tank_step(&tank, scaled_frame(&scale));
        lift += tank_force(&tank, torus).y / frames;
    }
    const double volume = 2 * FFX_PI * ring * tube * (flat ? 2 : FFX_PI * tube);
    const double buoyancy = 1000 * FFX_STANDARD_GRAVITY * volume * pow(scale.spacing, 3);
    result.metrics[0] = (scene_metric){"speed", speed, 0.1};
    result.metrics[1] = (scene_metric){"buoyancy", lift / buoyancy - 1, 0.05};
    tank_destroy(&tank);
    return result;
}
