/* Colliders that cannot reach SPH liquid change nothing, and those that arrive are resolved. */
#include "scenes/geometry_models.h"
#include "scenes/sph/obstacle_course.h"
#include "support/testing.h"

static const ffx_box unit = {{-1, -1, -1}, {1, 1, 1}};
static const ffx_quat upright = {0, 0, 0, 1};
static const ffx_vec3 zero = {0, 0, 0};

static uint32_t substeps_of(const ffx_sph *sph)
{
    ffx_sph_stats stats;
    must(ffx_sph_get_stats(sph, &stats, sizeof stats));
    return stats.substeps;
}

/* Boxes, capsules and cylinders high in the domain. Every fifth is a bullet or a fan, and some have
 * mass. */
static void add_far_colliders(ffx_context *within, ffx_sph *sph, uint64_t seed, int count)
{
    for (int k = 0; k < count; k++) {
        const ffx_vec3 r = random_point(unit, 1000 * seed + (uint64_t)k);
        ffx_shape *shape = obstacle_create(within, (obstacle_kind)(k % 3));
        must(ffx_shape_set_pose(shape, v3_add_scaled(v3(20, 20, 2), r, 2), upright));
        if (k % 5 == 0)
            must(ffx_shape_set_velocity(shape, v3_scale(r, k % 2 ? 200 : 0), v3_scale(r, 300)));
        if (k % 11 == 1)
            must(ffx_shape_set_mass(shape, 1, zero, NULL));
        must(ffx_sph_add_collider(sph, shape));
        ffx_shape_destroy(shape);
    }
}

/* The seed draws the method, the dimensions, the viscosity and two colliders in the pool. */
static uint64_t stir_pool(ffx_context *within, uint64_t seed, int far_count)
{
    ffx_sph_config config = sph_tank_config(v3(40, 40, 4));
    config.method = (ffx_sph_method)(seed % 3);
    config.viscosity = seed % 4 == 3 ? 0.5f : config.viscosity;
    const int dimensions = seed % 5 == 2 ? 2 : 3;
    sph_scene scene = sph_scene_create(within, &config, 0.025f, dimensions, v3(0.25f, 0.1f, 0.15f));
    ffx_shape *near[2];
    for (uint64_t k = 0; k < 2; k++) {
        add_far_colliders(within, scene.sph, 2 * seed + k, far_count);
        const ffx_vec3 r = random_point(unit, 2 * seed + k);
        near[k] = obstacle_create(within, (obstacle_kind)((seed + 3 * k) % OBSTACLE_KINDS));
        must(ffx_shape_set_pose(
            near[k], v3(0.25f + 0.03f * r.x, 0.05f + 0.07f * (float)k, dimensions == 3 ? 0.07f : 0),
            upright));
        must(ffx_shape_set_velocity(near[k], v3(-0.5f * (float)k, 0, 0), v3_scale(r, (float)k)));
        must(ffx_sph_add_collider(scene.sph, near[k]));
    }
    uint64_t hash = 0;
    for (int frame = 0; frame < 3; frame++) {
        obstacle_stretch(near[0], (obstacle_kind)(seed % OBSTACLE_KINDS), 1.05f);
        must(ffx_sph_step(scene.sph, scene.water, SPH_FRAME));
        ffx_vec3 load[2];
        must(ffx_sph_get_collider_force(scene.sph, near[frame % 2], &load[0], &load[1]));
        hash = scene_hash(hash + substeps_of(scene.sph), load, sizeof load);
    }
    hash ^= scene_hash_particles(scene.water);
    ffx_shape_destroy(near[0]);
    ffx_shape_destroy(near[1]);
    sph_scene_destroy(&scene);
    return hash;
}

START_TEST(far_colliders_change_neither_the_substeps_nor_a_bit)
{
    ck_assert_uint_eq(stir_pool(context, _i, 40), stir_pool(context, _i, 0));
}
END_TEST

static uint64_t stir_among_many(ffx_context *within)
{
    return stir_pool(within, 3, 40);
}

START_TEST(threads_do_not_change_the_bits)
{
    assert_same_bits_at_any_thread_count(stir_among_many);
}
END_TEST

typedef struct shot {
    uint32_t substeps;
    double drag; /* In N. */
} shot;

/* A bullet flies down from 4 m above a blob, through it, and as far again in one step. */
static shot shoot(bool has_mass, double max_substep)
{
    ffx_sph_config config = sph_tank_config(v3(4, 20, 4));
    config.gravity = zero;
    config.max_substep = max_substep;
    sph_scene scene = sph_scene_create(context, &config, 0.025f, 3, zero);
    scene_fill_box(context, scene.water, v3(1.9f, 9.9f, 1.9f), v3(2.1f, 10.1f, 2.1f));
    ffx_shape *bullet = obstacle_create(context, OBSTACLE_BOX);
    assert_ok(ffx_shape_set_pose(bullet, v3(2, 14, 2), upright));
    assert_ok(ffx_shape_set_velocity(bullet, v3(0, -50, 0), zero));
    assert_ok(ffx_shape_set_mass(bullet, has_mass ? 1000 : 0, zero, NULL));
    assert_ok(ffx_sph_add_collider(scene.sph, bullet));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.16));
    ffx_vec3 force;
    assert_ok(ffx_sph_get_collider_force(scene.sph, bullet, &force, NULL));
    const shot result = {substeps_of(scene.sph), force.y};
    ffx_shape_destroy(bullet);
    sph_scene_destroy(&scene);
    return result;
}

START_TEST(a_bullet_that_crosses_the_liquid_within_a_step_is_resolved)
{
    const double resolved = sph_tank_config(zero).max_cfl * 0.025 / 50;
    const shot found = shoot(_i, 0), reference = shoot(_i, resolved);
    assert_between(reference.drag, 100, INFINITY);
    assert_near(found.drag, reference.drag, 0.1 * reference.drag);
    assert_between(found.substeps, 1, 0.7 * reference.substeps);
}
END_TEST

START_TEST(a_fan_at_a_nozzle_counts_before_any_liquid_has_left_it)
{
    const ffx_sph_config config = sph_tank_config(v3_all(4));
    uint32_t substeps[2];
    for (int near = 0; near < 2; near++) {
        sph_scene scene = sph_scene_create(context, &config, 0.025f, 3, zero);
        sph_scene_add_jet(context, &scene, v3(1, 1, 1), v3(0, -1, 0), 0.03f);
        ffx_shape *fan = obstacle_create(context, OBSTACLE_BOX);
        assert_ok(ffx_shape_set_pose(fan, v3(near ? 1 : 3, 0.92f, 1), upright));
        assert_ok(ffx_shape_set_velocity(fan, zero, v3(0, 300, 0)));
        assert_ok(ffx_sph_add_collider(scene.sph, fan));
        sph_scene_run(&scene, 1);
        substeps[near] = substeps_of(scene.sph);
        ffx_shape_destroy(fan);
        sph_scene_destroy(&scene);
    }
    ck_assert_uint_gt(substeps[1], 5 * substeps[0]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, far_colliders_change_neither_the_substeps_nor_a_bit, 0, 16);
    tcase_add_test(tests, threads_do_not_change_the_bits);
    tcase_add_loop_test(tests, a_bullet_that_crosses_the_liquid_within_a_step_is_resolved, 0, 2);
    tcase_add_test(tests, a_fan_at_a_nozzle_counts_before_any_liquid_has_left_it);
}
