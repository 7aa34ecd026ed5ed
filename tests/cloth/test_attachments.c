/* Where attached vertices belong, on drawn meshes that deform. */
#include "cloth/cloth.h"
#include "geometry/shape.h"
#include "scenes/cloth/cloth_sheets.h"
#include "support/testing.h"

enum {
    CORNERS = 6,
    VERTICES = 16
};

static const ffx_triangle faces[] = {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4},
                                     {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}};

static ffx_vec3 drawn_vector(uint64_t key, float most)
{
    const ffx_vec3 unit = v3(hash_unit(3 * key), hash_unit(3 * key + 1), hash_unit(3 * key + 2));
    return v3_scale(v3_sub(unit, v3_all(0.5f)), 2 * most);
}

/* A quarter turn about x, and a shift. */
static ffx_vec3 moved(ffx_vec3 point)
{
    return v3(point.x + 0.3f, -point.z, point.y - 0.1f);
}

static ffx_attached_point place_at(ffx_cloth *cloth, size_t k, double time)
{
    ffx_colliders_place(&cloth->colliders, time);
    return ffx_attachment_place(cloth->colliders.items, cloth->ties.attachments[k]);
}

static void begin_step(ffx_cloth *cloth, ffx_shape *shape, const ffx_vec3 *corners)
{
    assert_ok(ffx_shape_set_vertices(shape, corners, CORNERS));
    assert_ok(ffx_colliders_begin_step(&cloth->colliders, 1, 3));
}

/* The shape is attached to before it is first deformed. It is a shell in odd runs. */
START_TEST(a_vertex_keeps_its_place_over_a_surface_that_moves)
{
    ffx_vec3 corners[CORNERS] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                 {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    for (uint64_t k = 0; k < CORNERS; k++)
        corners[k] = v3_add(corners[k], drawn_vector(100 * (uint64_t)_i + k, 0.2f));
    ffx_mesh *mesh, *sheet;
    ffx_shape *shape;
    ffx_shape_mesh_config settings;
    assert_ok(ffx_shape_mesh_defaults(&settings, sizeof settings));
    settings.shell = _i % 2;
    settings.resolution = settings.shell ? settings.resolution : 8;
    assert_ok(ffx_mesh_create(context, corners, CORNERS, faces, 8, &mesh));
    assert_ok(ffx_shape_create_mesh(context, mesh, &settings, &shape));
    assert_ok(ffx_shape_set_pose(shape, v3(0, 0.25f, 0), (ffx_quat){0, 0, 0, 1}));
    assert_ok(ffx_mesh_create_grid(context, v3(-1, 1, -1), v3(2, 0, 0), v3(0, 0, 2), 4, 4, &sheet));
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloth;
    assert_ok(ffx_cloth_create(context, sheet, &config, &cloth));
    uint32_t all[VERTICES];
    for (uint32_t i = 0; i < VERTICES; i++)
        all[i] = VERTICES - 1 - i;
    assert_ok(ffx_cloth_attach(cloth, all, VERTICES, shape));
    ck_assert_uint_eq(cloth->ties.attachment_count, VERTICES);

    for (size_t k = 0; k < CORNERS; k++)
        corners[k] = moved(corners[k]);
    begin_step(cloth, shape, corners);
    for (size_t i = 0; i < VERTICES; i++) {
        const ffx_vec3 local = v3_sub(sheet->vertices[i], v3(0, 0.25f, 0));
        assert_near(v3_distance(place_at(cloth, i, 1).point, moved(local)), 0, 1e-5);
    }
    ffx_colliders_end_step(&cloth->colliders, 1);

    for (uint64_t k = 0; k < CORNERS; k++)
        corners[k] = v3_add(corners[k], drawn_vector(100 * (uint64_t)_i + 50 + k, 0.3f));
    begin_step(cloth, shape, corners);
    for (size_t i = 0; i < VERTICES; i++) {
        const ffx_vec3 way = v3_sub(place_at(cloth, i, 0.51).point, place_at(cloth, i, 0.49).point);
        assert_near(v3_distance(place_at(cloth, i, 0.5).velocity, v3_scale(way, 50)), 0, 1e-3);
    }
    ffx_colliders_end_step(&cloth->colliders, 1);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(shape);
    ffx_mesh_destroy(mesh);
    ffx_mesh_destroy(sheet);
}
END_TEST

START_TEST(attachments_end_with_their_collider_and_follow_its_index)
{
    ffx_mesh *sheet;
    ffx_cloth *cloth;
    ffx_shape *balls[3];
    const ffx_cloth_config config = sheet_defaults();
    assert_ok(ffx_mesh_create_grid(context, v3_all(0), v3(1, 0, 0), v3(0, 0, 1), 4, 4, &sheet));
    assert_ok(ffx_cloth_create(context, sheet, &config, &cloth));
    for (uint32_t k = 0; k < 3; k++) { /* Each takes a vertex from the one before. */
        assert_ok(ffx_shape_create_sphere(context, v3(0, 1, 0), 0.1f, &balls[k]));
        assert_ok(ffx_cloth_attach(cloth, (uint32_t[]){2 * k, 2 * k + 1, 2 * k + 2}, 3, balls[k]));
    }
    assert_ok(ffx_cloth_remove_collider(cloth, balls[1]));
    assert_ok(ffx_cloth_unpin(cloth, (uint32_t[]){5}, 1));
    assert_ok(ffx_cloth_pin(cloth, (uint32_t[]){0}, 1));
    const uint32_t vertices[] = {1, 4, 6}, colliders[] = {0, 1, 1};
    ck_assert_uint_eq(cloth->ties.attachment_count, 3);
    for (size_t k = 0; k < 3; k++) {
        ck_assert_uint_eq(cloth->ties.attachments[k].vertex, vertices[k]);
        ck_assert_uint_eq(cloth->ties.attachments[k].collider, colliders[k]);
        ffx_shape_destroy(balls[k]);
    }
    ffx_cloth_destroy(cloth);
    ffx_mesh_destroy(sheet);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_vertex_keeps_its_place_over_a_surface_that_moves, 0, 12);
    tcase_add_test(tests, attachments_end_with_their_collider_and_follow_its_index);
}
