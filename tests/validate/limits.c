/* The limits that take seconds to reach, and large inputs that must stay within them. */
#include "geometry/mesh.h"
#include "scenes/cloth/cloth_sheets.h"
#include "scenes/liquid/flip_tank.h"
#include "scenes/tangles.h"
#include "support/testing.h"

START_TEST(twenty_million_particles_are_filled_and_stepped)
{
    const ffx_flip_config config = flip_tank_config(v3(8, 4, 8));
    liquid_tank tank = flip_tank_create(context, &config, 0.02f, 3);
    scene_fill_box(context, tank.water, v3_all(0), v3(8, 2.5f, 8));
    tank_step(&tank, 1.0 / 60);
    ck_assert_uint_eq(ffx_particles_count(tank.water), 20000000);
    tank_destroy(&tank);
}
END_TEST

/* A star whose corners lie at radii of 1 and 1/2 in turn has the area pi / 2. */
START_TEST(a_star_of_a_million_corners_is_cut_and_a_scribble_is_refused)
{
    uint32_t count = 1000000, *corners = malloc(count * sizeof *corners);
    ffx_vec3 *points = malloc(count * sizeof *points);
    for (uint32_t i = 0; i < count; i++) {
        const double angle = 2 * FFX_PI * i / count;
        points[i] = v3_scale(v3(cos(angle), sin(angle), 0), i % 2 ? 0.5f : 1);
        corners[i] = i;
    }
    ffx_mesh *mesh;
    assert_ok(ffx_mesh_create_polygons(context, points, count, corners, count, &count, 1, &mesh));
    double area = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const ffx_vec3 a = points[mesh->triangles[t].a], b = points[mesh->triangles[t].b];
        const ffx_vec3 c = points[mesh->triangles[t].c];
        area += fabs(((double)b.x - a.x) * ((double)c.y - a.y) -
                     ((double)b.y - a.y) * ((double)c.x - a.x));
    }
    assert_near(area / 2, FFX_PI / 2, 1e-5);
    ffx_mesh_destroy(mesh);

    count = 100000;
    for (uint32_t i = 0; i < count; i++)
        points[i] = v3(tangle_point(i).x, tangle_point(i).y, 0);
    assert_fails(ffx_mesh_create_polygons(context, points, count, corners, count, &count, 1, &mesh),
                 FFX_ERROR_LIMIT, "100000 corners");
    free(points);
    free(corners);
}
END_TEST

START_TEST(an_endless_file_is_refused)
{
    ffx_mesh *mesh;
    assert_fails(ffx_mesh_read(context, "/dev/zero", &mesh), FFX_ERROR_LIMIT, "has not ended");
    assert_between((double)context->memory_peak, 0, 2e8);
}
END_TEST

/* The small one reaches the limit, and the large one is foreseen to. */
START_TEST(a_solid_that_crosses_itself_everywhere_is_refused)
{
    ffx_mesh *tangle = tangle_tetrahedra(context, _i ? 2000 : 160, false);
    ffx_shape *shape;
    assert_fails(ffx_shape_create_mesh(context, tangle, NULL, &shape), FFX_ERROR_LIMIT,
                 "crosses itself");
    assert_between((double)context->memory_peak, 0, 1e8);
    ffx_mesh_destroy(tangle);
}
END_TEST

START_TEST(an_unwelded_cloth_of_repeated_triangles_is_refused)
{
    ffx_mesh *tangle = tangle_tetrahedra(context, 1000, true);
    ffx_cloth_config config = sheet_defaults();
    config.weld = 0;
    ffx_cloth *cloth;
    assert_ok(ffx_cloth_create(context, tangle, &config, &cloth));
    assert_fails(ffx_cloth_step(cloth, 1.0 / 60), FFX_ERROR_LIMIT, "pairs of its patches");
    assert_between((double)context->memory_peak, 0, 2e8);
    ffx_cloth_destroy(cloth);
    ffx_mesh_destroy(tangle);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, twenty_million_particles_are_filled_and_stepped);
    tcase_add_test(tests, a_star_of_a_million_corners_is_cut_and_a_scribble_is_refused);
    tcase_add_test(tests, an_endless_file_is_refused);
    tcase_add_loop_test(tests, a_solid_that_crosses_itself_everywhere_is_refused, 0, 2);
    tcase_add_test(tests, an_unwelded_cloth_of_repeated_triangles_is_refused);
}
