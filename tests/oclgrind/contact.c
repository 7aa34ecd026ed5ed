/* Every stage of cloth contact, in one work-group and in several, and the tree of boxes. */
#include "cloth/collision/contact_device.h"
#include "cloth/held/kind_math.h"
#include "geometry/bvh/bvh_device.h"
#include "scenes/cloth/cloth_drapes.h"
#include "scenes/cloth/cloth_sheets.h"
#include "support/testing.h"

static uint32_t size_of_largest_zone(const ffx_cloth *cloth)
{
    ffx_gpu_zone zones[25];
    assert_ok(ffx_gpu_enter(context->gpu));
    const ffx_status status =
        ffx_buffer_read(cloth->group->device->contact->zones, 0, sizeof zones, zones);
    assert_ok(ffx_gpu_leave(context->gpu, status));
    uint32_t largest = 0;
    for (int i = 0; i < 25; i++)
        largest = zones[i].size > largest ? zones[i].size : largest;
    return largest;
}

/* The lists must grow. Without the pin, held contacts would need no zone. */
START_TEST(pleats_become_zones)
{
    ffx_cloth *cloth = drape_pleats(context, 5);
    assert_ok(ffx_cloth_pin(cloth, (uint32_t[]){2}, 1));
    cloth->group->device->contact->wide_passes = _i ? 0 : 200;
    assert_ok(ffx_cloth_step(cloth, 0.001));
    ck_assert_uint_gt(size_of_largest_zone(cloth), 1);
    ck_assert_uint_eq(drape_crossings(cloth, cloth), 0);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* A rod with mass comes up between two rows of vertices, of which one is at a wall. */
START_TEST(edges_meet_a_body_beside_a_wall)
{
    ffx_cloth_config config = sheet_defaults();
    config.thickness = 0.005f;
    config.self_collision = 0;
    ffx_cloth *cloth = drape_grid(context, v3_all(0), v3(0.1f, 0, 0), v3(0, 0, 0.1f), 2, &config);
    ffx_shape *rod;
    assert_ok(ffx_shape_create_capsule(context, v3(0.05f, -0.005f, -1), v3(0.05f, -0.005f, 1),
                                       0.002f, &rod));
    assert_ok(ffx_shape_set_mass(rod, 0.01f, v3(0.05f, -0.005f, 0), NULL));
    assert_ok(ffx_shape_set_velocity(rod, v3(0, 2, 0), v3_all(0)));
    assert_ok(ffx_cloth_add_collider(cloth, rod));

    const ffx_surroundings around = {.domain = {{-0.004f, -1, -1}, {1, 1, 1}}};
    assert_ok(ffx_cloth_group_begin_on_device(cloth->group, 5e-4));

    for (bool redo = true; redo;) {
        ffx_cloth_group_rewind(cloth->group);
        assert_ok(ffx_cloth_group_advance(cloth->group, 5e-4, NULL, &around));
        assert_ok(ffx_cloth_group_check(cloth->group, &redo));
    }
    assert_ok(ffx_cloth_group_end_step(cloth->group));
    assert_between(readable(cloth)->velocity[0].xyz.y, 1, 2);
    assert_near(cloth->position[0].xyz.x, FFX_RECOVERY_SPEED * 5e-4, 1e-6);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(rod);
}
END_TEST

START_TEST(a_tree_of_several_parts_is_refitted)
{
    enum {
        COUNT = 1025
    };
    static ffx_vec4 positions[COUNT + 2];
    static ffx_triangle triangles[COUNT];
    for (uint32_t t = 0; t < COUNT; t++) {
        positions[t + 2].xyz.x = (float)t;
        triangles[t] = (ffx_triangle){t, t + 1, t + 2};
    }
    ffx_gpu_bvh tree = {0};
    ffx_buffer moved = {0};
    ffx_box root;
    assert_ok(ffx_gpu_enter(context->gpu));
    assert_ok(ffx_gpu_bvh_build(context, &tree, triangles, COUNT, positions));
    positions[7].xyz.y = 3;
    assert_ok(ffx_buffer_upload(context->gpu, &moved, sizeof positions, positions));
    ffx_gpu_bvh_refit(context->gpu, &tree, moved, moved);
    assert_ok(ffx_gpu_leave(context->gpu, ffx_buffer_read(tree.nodes, 0, sizeof root, &root)));
    assert_near(root.upper.y, 3, 0);
    ffx_gpu_bvh_free(&tree);
    ffx_buffer_free(&moved);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, pleats_become_zones, 0, 2);
    tcase_add_test(tests, edges_meet_a_body_beside_a_wall);
    tcase_add_test(tests, a_tree_of_several_parts_is_refitted);
}
