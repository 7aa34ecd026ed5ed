/* A collider of each kind, and a block of SPH liquid for it to run into. */
#include "scenes/sph/obstacle_course.h"

#include "scenes/geometry_models.h"

#define RADIUS 0.05f

enum {
    BOX_VERTICES = 36
};

ffx_shape *obstacle_mesh_box(ffx_context *context, ffx_box box, bool shell)
{
    triangle_soup soup = {0};
    soup_add_box(&soup, box);
    return scene_mesh_shape(context, soup_to_mesh(context, &soup), shell, 16);
}

ffx_shape *obstacle_create(ffx_context *context, obstacle_kind kind)
{
    const ffx_box box = {v3_all(-RADIUS), v3_all(RADIUS)};
    const ffx_vec3 a = {0, -0.02f, -0.01f}, b = {0, 0.02f, 0.01f};
    ffx_shape *shape;
    if (kind == OBSTACLE_BOX)
        must(ffx_shape_create_box(context, box.lower, box.upper, &shape));
    else if (kind == OBSTACLE_CAPSULE)
        must(ffx_shape_create_capsule(context, a, b, RADIUS, &shape));
    else if (kind == OBSTACLE_CYLINDER)
        must(ffx_shape_create_cylinder(context, a, b, RADIUS, &shape));
    else if (kind == OBSTACLE_HALF_SPACE)
        must(ffx_shape_create_half_space(context, v3(-RADIUS, 0, 0), v3(-1, 0, 0), &shape));
    else
        shape = obstacle_mesh_box(context, box, kind >= OBSTACLE_SHELL);
    must(ffx_shape_set_friction(shape, 0.5f));
    return shape;
}

void obstacle_stretch(ffx_shape *shape, obstacle_kind kind, float factor)
{
    if (kind != OBSTACLE_DEFORMED_MESH && kind != OBSTACLE_DEFORMED_SHELL)
        return;
    ffx_vec3 vertices[BOX_VERTICES];
    must(ffx_shape_get_vertices(shape, vertices, BOX_VERTICES));
    for (int i = 0; i < BOX_VERTICES; i++)
        vertices[i].x *= factor;
    must(ffx_shape_set_vertices(shape, vertices, BOX_VERTICES));
}

sph_scene obstacle_course_create(ffx_context *context, ffx_sph_method method, int dimensions,
                                 float side, ffx_shape *obstacle)
{
    ffx_sph_config config = sph_tank_config(v3_all(0.5f));
    config.method = method;
    config.max_substep = 1e-3;
    const sph_scene scene =
        sph_scene_create(context, &config, COURSE_SPACING, dimensions, v3_all(side));
    const ffx_vec3 position = {side + RADIUS - 0.3f * COURSE_SPACING, 0.43f * side,
                               dimensions == 3 ? 0.47f * side : 0};
    must(ffx_shape_set_pose(obstacle, position, (ffx_quat){0.01f, 0.02f, 0.03f, 1}));
    must(ffx_shape_set_velocity(obstacle, v3(-0.5f, 0.1f, 0), v3(0.3f, 0, 1)));
    must(ffx_sph_add_collider(scene.sph, obstacle));
    return scene;
}
