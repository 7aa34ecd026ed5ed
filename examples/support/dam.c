#include "dam.h"

#include "example.h"

#include <math.h>
#include <stdlib.h>

static const ffx_box tank = {{0, 0, 0}, {2.4f, 1.2f, 1.2f}};
static const ffx_box reservoir = {{0, 0, 0}, {0.72f, 0.84f, 1.2f}};
static const ffx_vec3 obstacle_foot = {1.5f, 0, 0.6f};
static const float obstacle_size = 0.66f; /* Metres, along its longest side. */

static ffx_mesh *read_to_fit(const char *path)
{
    ffx_mesh *original, *fitted;
    ffx_box box;
    check(ffx_mesh_read(NULL, path, &original));
    check(ffx_mesh_get_bounds(original, &box));
    const size_t vertex_count = ffx_mesh_vertex_count(original);
    const size_t triangle_count = ffx_mesh_triangle_count(original);
    ffx_vec3 *vertices = allocate(vertex_count, sizeof *vertices);
    ffx_triangle *triangles = allocate(triangle_count, sizeof *triangles);
    check(ffx_mesh_get_vertices(original, vertices, vertex_count));
    check(ffx_mesh_get_triangles(original, triangles, triangle_count));

    const float longest = fmaxf(box.upper.x - box.lower.x,
                                fmaxf(box.upper.y - box.lower.y, box.upper.z - box.lower.z));
    const float scale = longest > 0 ? obstacle_size / longest : 1;
    const ffx_vec3 foot = {(box.lower.x + box.upper.x) / 2, box.lower.y,
                           (box.lower.z + box.upper.z) / 2};
    for (size_t i = 0; i < vertex_count; i++)
        vertices[i] = (ffx_vec3){obstacle_foot.x + scale * (vertices[i].x - foot.x),
                                 obstacle_foot.y + scale * (vertices[i].y - foot.y),
                                 obstacle_foot.z + scale * (vertices[i].z - foot.z)};
    check(ffx_mesh_create(NULL, vertices, vertex_count, triangles, triangle_count, &fitted));
    free(vertices);
    free(triangles);
    ffx_mesh_destroy(original);
    return fitted;
}

dam dam_create(float spacing, const char *obj_path)
{
    dam scene = {.tank = tank};
    if (obj_path) {
        scene.mesh = read_to_fit(obj_path);
        check(ffx_shape_create_mesh(NULL, scene.mesh, NULL, &scene.obstacle));
    } else {
        const ffx_vec3 top = {obstacle_foot.x, obstacle_size, obstacle_foot.z};
        check(ffx_shape_create_cylinder(NULL, obstacle_foot, top, 0.16f, &scene.obstacle));
    }

    ffx_particles_config config;
    check(ffx_particles_defaults(&config, sizeof config));
    config.spacing = spacing;
    check(ffx_particles_create(NULL, &config, &scene.water));
    ffx_shape *block;
    check(ffx_shape_create_box(NULL, reservoir.lower, reservoir.upper, &block));
    check(ffx_particles_fill(scene.water, block, (ffx_vec3){0, 0, 0}));
    ffx_shape_destroy(block);
    return scene;
}

void dam_destroy(dam *scene)
{
    ffx_particles_destroy(scene->water);
    ffx_shape_destroy(scene->obstacle);
    ffx_mesh_destroy(scene->mesh);
}

ffx_preview *dam_preview(const dam *scene, int width, int height)
{
    ffx_preview_config config;
    check(ffx_preview_defaults(&config, sizeof config));
    config.width = width;
    config.height = height;
    check(ffx_preview_frame_box(&config, scene->tank, (ffx_vec3){-0.25f, -0.5f, -1}));
    ffx_preview *preview;
    check(ffx_preview_create(NULL, &config, &preview));
    return preview;
}

void dam_draw(const dam *scene, ffx_preview *preview)
{
    const ffx_vec3 clay = {0.93f, 0.62f, 0.36f};
    check(ffx_preview_clear(preview));
    check(ffx_preview_draw_tank(preview, scene->tank));
    if (scene->mesh)
        check(ffx_preview_draw_mesh(preview, scene->mesh, clay));
    else
        check(ffx_preview_draw_shape(preview, scene->obstacle, clay));
    check(ffx_preview_draw_particles(preview, scene->water, NULL));
}
