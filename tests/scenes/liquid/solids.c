/* Buoyancy, a paddle and a growing mesh in water. */
#include "scenes/liquid/solids.h"

#include "scenes/geometry_models.h"
#include "scenes/liquid/liquid.h"

#include <stdlib.h>

buoyancy buoyancy_measure(tank_setup setup, sunken_body body, double settling, double span)
{
    const float radius = 0.12f;
    const ffx_vec3 half = {0.11f, 0.07f, 0.13f}, arm = {0.5f, 0, 0};
    const ffx_vec3 centre = {0.313f, 0.277f, setup.dimensions == 3 ? 0.329f : 0};
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = {0.64f, 0.8f, 0.64f}});
    ffx_shape *shape = body == SUNKEN_BALL
                           ? tank_add_sphere(&tank, arm, radius)
                           : tank_add_box(&tank, v3_sub(arm, half), v3_add(arm, half));
    const ffx_quat turn = body == SUNKEN_TILTED_BOX ? (ffx_quat){0.3f, 0, 0, 1} : UPRIGHT;
    must(ffx_shape_set_pose(shape, v3_sub(centre, arm), turn));
    scene_fill_box(tank.context, tank.water, v3_all(0), v3(0.64f, 0.56f, 0.64f));
    tank_run(&tank, settling);
    tank_step(&tank, span);
    ffx_vec3 force, torque;
    tank_load(&tank, shape, &force, &torque);
    tank_destroy(&tank);

    const double section = body == SUNKEN_BALL ? FFX_PI * radius * radius : 4 * half.x * half.y;
    const double thickness = body == SUNKEN_BALL ? 4 * radius / 3 : 2 * half.z;
    const double lift =
        1000 * FFX_STANDARD_GRAVITY * section * (setup.dimensions == 3 ? thickness : setup.spacing);
    return (buoyancy){force.y / lift, hypotf(force.x, force.z) / lift, torque.z / force.y / arm.x};
}

stirring paddle_stir(ffx_context *context, tank_solver solver, float spacing)
{
    const tank_setup setup = {context, solver, spacing, .dimensions = 2, .weightless = true};
    liquid_tank tank = tank_create(setup, (ffx_box){{-2, -2, 0}, {2, 2, 0}});
    ffx_shape *paddle = tank_add_box(&tank, v3(-0.3f, -0.05f, 0), v3(0.3f, 0.05f, 0));
    scene_fill_box(context, tank.water, v3(-0.6f, -0.6f, 0), v3(0.6f, 0.6f, 0));
    must(ffx_shape_set_velocity(paddle, v3_all(0), v3(0, 0, 3)));
    tank_step(&tank, 0.2);

    ffx_vec3 *positions = scene_positions(tank.water), *velocities = scene_velocities(tank.water);
    double spin = 0;
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++)
        spin += 1000 * pow(spacing, 3) * v3_cross(positions[i], velocities[i]).z;
    free(positions);
    free(velocities);
    ffx_vec3 torque;
    tank_load(&tank, paddle, NULL, &torque);
    must(ffx_shape_set_pose(paddle, v3_all(0), (ffx_quat){0, 0, sinf(0.3f), cosf(0.3f)}));
    const stirring result = {-0.2 * torque.z / spin, liquid_clearance(tank.water, paddle)};
    tank_destroy(&tank);
    return result;
}

swelling mesh_swell(tank_setup setup)
{
    enum {
        VERTICES = 36,
        FRAMES = 30
    };
    const bool deep = setup.dimensions == 3;
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = {0.48f, 0.8f, 0.48f}});
    triangle_soup soup = {0};
    soup_add_box(&soup, (ffx_box){v3_all(-0.07f), v3_all(0.07f)});
    ffx_mesh *mesh = soup_to_mesh(tank.context, &soup);
    ffx_vec3 small[VERTICES], swollen[VERTICES];
    must(ffx_mesh_get_vertices(mesh, small, VERTICES));
    ffx_shape *body = tank_add_mesh(&tank, mesh, false);
    must(ffx_shape_set_pose(body, v3(0.24f, 0.15f, deep ? 0.24f : 0), UPRIGHT));
    scene_fill_box(tank.context, tank.water, v3_all(0), v3(0.48f, 0.36f, 0.48f));

    swelling result = {INFINITY, -INFINITY, 0};
    for (int frame = 0; frame <= FRAMES; frame++) {
        const float scale = 1 + (float)frame / FRAMES;
        for (int i = 0; i < VERTICES; i++)
            swollen[i] = v3(small[i].x * scale, small[i].y, small[i].z * scale);
        must(ffx_shape_set_vertices(body, swollen, VERTICES));
        tank_run(&tank, TANK_FRAME);
        const double clearance = liquid_clearance(tank.water, body);
        result.least_clearance = fmin(result.least_clearance, clearance);
        result.most_clearance = fmax(result.most_clearance, clearance);
    }
    const double solid = 0.28 * 0.14 * (deep ? 0.28 : setup.spacing);
    const double area = 0.48 * (deep ? 0.48 : setup.spacing), water = tank_volume(&tank);
    const double level = (water + solid) / area;
    const double centre = (area * level * level / 2 - solid * 0.15) / water;
    result.height = liquid_measure(tank.water).position.y / centre;
    tank_destroy(&tank);
    return result;
}
