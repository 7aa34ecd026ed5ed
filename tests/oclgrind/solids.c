/* Every kernel of SPH against colliders, with every kind of shape, and the drain's. */
#include "support/testing.h"

#include "scenes/sph/obstacle_course.h"

/* All kinds lie in one place, and the capsule has mass. Their jump and stretch sweep particles,
 * which a lid squeezes. */
START_TEST(all_kinds_meet_liquid_and_drain_it)
{
    const ffx_quat straight = {0, 0, 0, 1}, turned = {0, 0, -0.01f, 1};
    ffx_sph_config config = sph_tank_config(v3_all(0.5f));
    config.method = _i == 3 ? FFX_SPH_DFSPH : FFX_SPH_WCSPH;
    config.max_iterations = 2;
    sph_scene scene =
        sph_scene_create(context, &config, COURSE_SPACING, _i, v3(0.04f, 0.04f, 0.02f));
    ffx_shape *shapes[OBSTACLE_KINDS], *lid;
    assert_ok(ffx_shape_create_half_space(context, v3(0, 0.031f, 0), v3(0.1f, -1, 0), &lid));
    assert_ok(ffx_sph_add_collider(scene.sph, lid));
    ffx_shape_destroy(lid);
    for (int kind = 0; kind < OBSTACLE_KINDS; kind++) {
        shapes[kind] = obstacle_create(context, kind);
        assert_ok(ffx_shape_set_pose(shapes[kind], v3(0.082f, 0.02f, 0), straight));
        assert_ok(ffx_sph_add_collider(scene.sph, shapes[kind]));
    }
    assert_ok(ffx_shape_set_mass(shapes[OBSTACLE_CAPSULE], 1, v3_all(0), NULL));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 1e-5));
    for (int kind = 0; kind < OBSTACLE_KINDS; kind++) {
        assert_ok(ffx_shape_set_pose(shapes[kind], v3(0.0795f, 0.02f, 0), turned));
        obstacle_stretch(shapes[kind], kind, 1.01f);
    }
    assert_ok(ffx_sph_step(scene.sph, scene.water, 1e-5));

    size_t removed;
    assert_ok(ffx_shape_set_pose(shapes[OBSTACLE_MESH], v3(0.07f, 0.02f, 0), straight));
    assert_ok(ffx_particles_remove_inside(scene.water, shapes[OBSTACLE_MESH], &removed));
    ck_assert_uint_eq(removed, 2);
    for (int kind = 0; kind < OBSTACLE_KINDS; kind++)
        ffx_shape_destroy(shapes[kind]);
    sph_scene_destroy(&scene);
}
END_TEST

/* Liquid lies on both sides of a shell's corner, and some begins in a box that has jumped. */
START_TEST(a_shell_occludes_pairs_and_a_box_sheds_particles)
{
    ffx_shape *shell = obstacle_create(context, OBSTACLE_SHELL);
    ffx_shape *box = obstacle_create(context, OBSTACLE_BOX);
    sph_scene scene = obstacle_course_create(context, FFX_SPH_WCSPH, 3, 0.06f, box);
    assert_ok(ffx_shape_set_pose(shell, v3_all(-0.01f), (ffx_quat){0, 0, 0, 1}));
    assert_ok(ffx_sph_add_collider(scene.sph, shell));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 1e-5));
    assert_ok(ffx_shape_teleport(box, v3(0.089f, 0, -0.035f), (ffx_quat){0, 0, 0, 1}));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 1e-5));
    size_t removed;
    assert_ok(ffx_shape_teleport(box, v3(0.091f, 0, -0.037f), (ffx_quat){0, 0, 0, 1}));
    assert_ok(ffx_particles_remove_inside(scene.water, box, &removed));
    ck_assert_uint_eq(removed, 0);
    ffx_shape_destroy(shell);
    ffx_shape_destroy(box);
    sph_scene_destroy(&scene);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, all_kinds_meet_liquid_and_drain_it, 2, 4);
    tcase_add_test(tests, a_shell_occludes_pairs_and_a_box_sheds_particles);
}
