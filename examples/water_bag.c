/* A closed bag of water is thrown across a room. On the right, the camera cuts it open. */
#include "support/example.h"
#include "support/wet.h"

#include <math.h>
#include <stdlib.h>

#define SPACING 0.015f
#define RADIUS 0.15f
#define PI 3.14159265f

enum {
    RINGS = 19,
    AROUND = 40,
    POLE = RINGS * AROUND, /* The last two vertices are the poles. */
    VERTICES = POLE + 2,
    FRAMES = 60
};

static const ffx_box room = {{-0.6f, 0, -0.3f}, {0.6f, 0.8f, 0.3f}};
static const ffx_vec3 start = {-0.4f, 0.4f, 0}, toss = {1.5f, 1, 0};

static ffx_cloth *sew_bag(void)
{
    ffx_vec3 vertices[VERTICES];
    ffx_triangle triangles[2 * POLE], *next_triangle = triangles;
    for (uint32_t k = 0; k < POLE; k++) {
        const uint32_t ring = k / AROUND, next = ring * AROUND + (k + 1) % AROUND;
        const float down = PI * (float)(ring + 1) / (RINGS + 1), turn = 2 * PI * (float)k / AROUND;
        vertices[k] = (ffx_vec3){start.x + RADIUS * sinf(down) * cosf(turn),
                                 start.y + RADIUS * cosf(down), RADIUS * sinf(down) * sinf(turn)};
        *next_triangle++ = (ffx_triangle){k, next, ring > 0 ? k - AROUND : POLE};
        *next_triangle++ = (ffx_triangle){next, k, ring + 1 < RINGS ? next + AROUND : POLE + 1};
    }
    vertices[POLE] = (ffx_vec3){start.x, start.y + RADIUS, 0};
    vertices[POLE + 1] = (ffx_vec3){start.x, start.y - RADIUS, 0};

    ffx_mesh *globe;
    check(ffx_mesh_create(NULL, vertices, VERTICES, triangles, (size_t)(next_triangle - triangles),
                          &globe));
    ffx_cloth_config config;
    check(ffx_cloth_defaults(&config, sizeof config));
    ffx_cloth *bag;
    check(ffx_cloth_create(NULL, globe, &config, &bag));
    ffx_mesh_destroy(globe);

    for (size_t k = 0; k < VERTICES; k++)
        vertices[k] = toss;
    check(ffx_cloth_set_velocities(bag, vertices, VERTICES));
    return bag;
}

int main(int argc, char **argv)
{
    film movie = film_start(argc, argv, NULL, FRAMES);
    wet scene = wet_create(room, SPACING, sew_bag(), FFX_COUPLING_SAMPLES);
    ffx_shape *ball;
    check(ffx_shape_create_sphere(NULL, start, RADIUS - SPACING / 2, &ball));
    check(ffx_particles_fill(scene.water, ball, toss));
    ffx_shape_destroy(ball);

    ffx_preview_config view;
    check(ffx_preview_defaults(&view, sizeof view));
    view.width = 480;
    view.height = 400;
    view.eye = (ffx_vec3){0, 0.6f, 1.7f};
    view.target = (ffx_vec3){0, 0.3f, 0};
    ffx_preview *previews[2];
    check(ffx_preview_create(NULL, &view, &previews[0]));
    view.eye.y = view.target.y;
    view.near_distance = view.eye.z;
    check(ffx_preview_create(NULL, &view, &previews[1]));
    ffx_preview_style style;
    check(ffx_preview_style_defaults(&style, sizeof style));
    style.look = FFX_LOOK_SPHERES;
    const float radii[2] = {0.05f * SPACING, 0.3f * SPACING}; /* Larger ones show through cloth. */

    for (int frame = 0; frame < FRAMES; frame++) {
        wet_step(&scene);
        for (int k = 0; k < 2; k++) {
            style.radius = radii[k];
            wet_draw(&scene, previews[k], &style);
        }
        film_add_row(&movie, previews, 2);
    }
    ffx_preview_destroy(previews[0]);
    ffx_preview_destroy(previews[1]);
    wet_destroy(&scene);
    return 0;
}
