/* The broad phase, sleep and revisions of colliders, and the speed that limits a substep. */
#include "bodies/colliders.h"
#include "bodies/colliders_save.h"
#include "geometry/shape.h"
#include "math/box.h"
#include "scenes/geometry_models.h"
#include "scenes/sph/obstacle_course.h"
#include "support/testing.h"

static const ffx_box unit = {{-1, -1, -1}, {1, 1, 1}};
static const ffx_quat upright = {0, 0, 0, 1};
static const ffx_vec3 zero = {0, 0, 0};

/* The list then has the only hold on the shape. */
static ffx_shape *add(ffx_colliders *list, obstacle_kind kind, ffx_vec3 position)
{
    ffx_shape *shape = obstacle_create(context, kind);
    assert_ok(ffx_shape_set_pose(shape, position, upright));
    assert_ok(ffx_colliders_add(context, list, shape));
    ffx_shape_destroy(shape);
    return shape;
}

/* Starts, stops, moves, teleports or removes a few colliders, and now and then many. */
static void change_colliders(ffx_colliders *list, uint64_t seed)
{
    for (uint64_t k = 0; k < (seed % 5 ? 3 : 40); k++) {
        const uint64_t draw = scene_hash(seed, &k, sizeof k) >> 8;
        const ffx_vec3 r = random_point(unit, draw);
        ffx_shape *shape = list->items[draw / 8 % list->count].shape;
        if (draw % 8 == 0)
            assert_ok(ffx_shape_set_velocity(shape, r, v3_scale(r, draw & 256 ? 9 : 0)));
        else if (draw % 8 == 1)
            assert_ok(ffx_shape_set_pose(shape, r, (ffx_quat){r.y, r.z, r.x, 1}));
        else if (draw % 8 == 2)
            assert_ok(ffx_shape_teleport(shape, r, upright));
        else if (draw % 64 == 3)
            assert_ok(ffx_colliders_remove(list, shape));
        else
            assert_ok(ffx_shape_set_velocity(shape, zero, zero));
    }
}

static void assert_finds_as_a_scan(const ffx_colliders *list, ffx_box box)
{
    uint32_t cursor = 0, next;
    bool more = ffx_colliders_next(list, box, &cursor, &next);
    ffx_box flat = box;
    if (list->dimensions == 2)
        flat.lower.z = flat.upper.z = 0;
    float gap = INFINITY;
    for (uint32_t i = 0; i < list->count; i++) {
        const ffx_collider *collider = &list->items[i];
        const bool visited = more && next == i;
        if (collider->posed.geometry->kind != FFX_SHAPE_HALF_SPACE) {
            assert_near(visited, box_overlaps(collider->last_sweep.bounds, flat), 0);
        } else {
            float least = INFINITY;
            for (int corner = 0; corner < 8; corner++)
                least = min_f(least, ffx_posed_distance(&collider->posed,
                                                        ffx_box_corner(flat, corner), NULL));
            ck_assert(visited ? collider->last_sweep.moved || least < 1e-3f : least > 0);
        }
        if (visited)
            more = ffx_colliders_next(list, box, &cursor, &next);
        gap = min_f(gap, sqrtf(ffx_box_distance_squared(collider->step_bounds, flat.lower)));
    }
    ck_assert(!more);
    assert_near(ffx_colliders_gap(list, (ffx_box){flat.lower, flat.lower}), gap, 0);
}

/* Bits of _i: 2D, and with half-spaces. */
START_TEST(queries_find_what_a_scan_finds_in_the_same_order)
{
    ffx_colliders list = {0};
    for (int k = 0; k < 150; k++)
        add(&list, _i & 2 && k % 50 == 7 ? OBSTACLE_HALF_SPACE : (obstacle_kind)(k % 3),
            random_point(unit, k));
    for (uint64_t step = 0; step < 30; step++) {
        change_colliders(&list, 100 * (uint64_t)_i + step);
        assert_ok(ffx_colliders_begin_step(&list, 0.2, _i & 1 ? 2 : 3));
        for (uint64_t k = 0; k < 60; k++) {
            if (k % 20 == 19)
                ffx_colliders_place(&list, 0.2 * (double)(k + 1) / 60);
            const ffx_vec3 point = random_point(unit, 1000 * step + k);
            assert_finds_as_a_scan(
                &list, box_expand((ffx_box){point, point}, 0.02f * (float)(k * k % 61)));
        }
        ffx_colliders_end_step(&list, 0.2);
    }
    ffx_colliders_free(&list);
}
END_TEST

/* Returns whether the first collider got a new revision in a step. */
static bool step_revises(ffx_colliders *list)
{
    const uint64_t before = list->items->revision, last = list->last_revision;
    assert_ok(ffx_colliders_begin_step(list, 0.1, 3));
    ffx_colliders_place(list, 0.1);
    ffx_colliders_end_step(list, 0.1);
    ck_assert(list->items->revision == before || list->items->revision > last);
    return list->items->revision != before;
}

START_TEST(a_revision_lasts_as_long_as_the_geometry)
{
    ffx_colliders list = {0};
    ffx_shape *shape = add(&list, OBSTACLE_DEFORMED_SHELL, zero);
    step_revises(&list);
    ck_assert(list.items->asleep && !step_revises(&list));
    assert_ok(ffx_shape_set_pose(shape, zero, upright));
    assert_ok(ffx_shape_set_friction(shape, 1));
    ck_assert(!step_revises(&list));
    assert_near(list.items->friction, 1, 0);

    assert_ok(ffx_shape_set_pose(shape, v3(1, 0, 0), upright));
    ck_assert(step_revises(&list) && list.moving_count == 1);
    ck_assert(!step_revises(&list) && list.moving_count == 0);
    assert_ok(ffx_shape_teleport(shape, zero, upright));
    ck_assert(step_revises(&list) && !step_revises(&list));
    obstacle_stretch(shape, OBSTACLE_DEFORMED_SHELL, 2);
    ck_assert(step_revises(&list));
    step_revises(&list);
    ck_assert(!step_revises(&list));
    assert_ok(ffx_shape_set_mass(shape, 1, zero, NULL));
    step_revises(&list);
    ck_assert_uint_eq(list.body_count, 1);

    /* Neither a new collider nor a restored one takes a revision that was in use. */
    uint64_t last = list.items->revision;
    assert_ok(ffx_colliders_remove(&list, shape));
    shape = add(&list, OBSTACLE_BOX, zero);
    ck_assert_uint_gt(list.items->revision, last);
    last = list.items->revision;
    const uint8_t *starts[] = {NULL};
    ffx_colliders_draft draft = {.starts = starts};
    assert_ok(ffx_colliders_add(context, &draft.list, shape));
    ffx_colliders_apply(&list, &draft);
    ck_assert_uint_gt(list.items->revision, last);
    ck_assert_uint_ge(list.last_revision, list.items->revision);
    ffx_colliders_free(&draft.list);
    ffx_colliders_free(&list);
}
END_TEST

static float speed_near(const ffx_colliders *list, ffx_liquid_extent liquid, double seconds)
{
    return ffx_colliders_limit_substep(list, liquid, seconds, INFINITY).speed;
}

/* _i is the kind, or beyond those a box with mass. It passes the liquid from 0.5 s to 0.6 s. */
START_TEST(a_collider_counts_only_while_it_can_meet_the_liquid)
{
    ffx_colliders list = {0};
    ffx_shape *shape =
        add(&list, _i < OBSTACLE_KINDS ? (obstacle_kind)_i : OBSTACLE_BOX, v3(11, 0, 0));
    if (_i == OBSTACLE_KINDS)
        assert_ok(ffx_shape_set_mass(shape, 1, zero, NULL));
    assert_ok(ffx_shape_set_velocity(shape, v3(-20, 0, 0), zero));
    assert_ok(ffx_colliders_begin_step(&list, 1, 3));
    const ffx_box domain = box_expand(unit, 100);
    const ffx_liquid_extent still = {unit, domain, 0, 0.1f};
    assert_near(speed_near(&list, still, 0.45), 0, 0);
    assert_near(speed_near(&list, still, 0.5), 20, 1e-4);
    assert_near(speed_near(&list, still, 1), 20, 1e-4);
    assert_near(speed_near(&list, (ffx_liquid_extent){unit, domain, 3, 0.1f}, 0.45), 20, 1e-4);
    assert_near(speed_near(&list, (ffx_liquid_extent){unit, unit, 3, 0.1f}, 0.45), 0, 0);
    assert_near(speed_near(&list, (ffx_liquid_extent){box_empty(), domain, 0, 0.1f}, 1), 0, 0);

    /* It closes in without getting there, and is then resolved. */
    assert_between(ffx_colliders_limit_substep(&list, still, 1, 0.02).seconds, 0.24, 0.49);
    ffx_colliders_place(&list, 0.5);
    assert_near(ffx_colliders_limit_substep(&list, still, 0.5, 0.02).seconds, 0.001, 1e-8);
    ffx_colliders_place(&list, 0.7);
    assert_near(speed_near(&list, still, 0.01), _i == OBSTACLE_HALF_SPACE ? 20 : 0, 1e-4);
    ffx_colliders_free(&list);
}
END_TEST

static uint32_t flip_substeps_with_bullet(ffx_vec3 start, float speed)
{
    ffx_flip *flip;
    CREATE(flip, flip, config.domain = (ffx_box){zero, v3(50, 20, 0.2f)});
    ffx_particles *water = scene_water(context, 0.02f, 3);
    scene_fill_box(context, water, zero, v3(0.4f, 0.2f, 0.2f));
    ffx_shape *bullet = obstacle_create(context, OBSTACLE_CAPSULE);
    assert_ok(ffx_shape_set_pose(bullet, start, upright));
    assert_ok(ffx_shape_set_velocity(bullet, v3(-speed, 0, 0), zero));
    assert_ok(ffx_flip_add_collider(flip, bullet));
    assert_ok(ffx_flip_step(flip, water, 1.0 / 60));
    ffx_flip_stats stats;
    assert_ok(ffx_flip_get_stats(flip, &stats, sizeof stats));
    ffx_shape_destroy(bullet);
    ffx_particles_destroy(water);
    ffx_flip_destroy(flip);
    return stats.substeps;
}

START_TEST(flip_takes_substeps_only_for_a_bullet_that_hits)
{
    const uint32_t alone = flip_substeps_with_bullet(v3(3, 0.1f, 0.1f), 0);
    ck_assert_uint_eq(flip_substeps_with_bullet(v3(3, 15, 0.1f), 400), alone);
    ck_assert_uint_gt(flip_substeps_with_bullet(v3(3, 0.1f, 0.1f), 400), 10 * alone);
}
END_TEST

static uint64_t drape(uint64_t seed, int far_count)
{
    enum {
        SIDE = 8
    };
    ffx_cloth *cloth =
        sph_sheet_create(context, NULL, v3(-0.15f, 0.09f, -0.15f), 0.3f, SIDE, false);
    for (int k = 0; k < 3 + far_count; k++) {
        const bool near = k % (far_count / 3 + 1) == 0;
        const uint64_t number = (uint64_t)(near ? k / (far_count / 3 + 1) : k);
        const ffx_vec3 r = random_point(unit, 100 * seed + number);
        ffx_shape *shape = obstacle_create(context, (obstacle_kind)(number % 3));
        assert_ok(ffx_shape_set_pose(
            shape, near ? v3(0.1f * r.x, 0, 0.1f * r.z) : v3_add(r, v3(0, 5, 0)), upright));
        assert_ok(ffx_shape_set_velocity(shape, v3_scale(r, number % 2 ? 0.2f : 0), zero));
        assert_ok(ffx_cloth_add_collider(cloth, shape));
        ffx_shape_destroy(shape);
    }
    for (int frame = 0; frame < 12; frame++)
        assert_ok(ffx_cloth_step(cloth, 1.0 / 60));
    ffx_vec3 positions[SIDE * SIDE];
    assert_ok(ffx_cloth_get_positions(cloth, positions, (size_t)SIDE * SIDE));
    ffx_cloth_destroy(cloth);
    return scene_hash(0, positions, sizeof positions);
}

START_TEST(far_colliders_do_not_change_a_cloth)
{
    ck_assert_uint_eq(drape(_i, 60), drape(_i, 0));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, queries_find_what_a_scan_finds_in_the_same_order, 0, 4);
    tcase_add_test(tests, a_revision_lasts_as_long_as_the_geometry);
    tcase_add_loop_test(tests, a_collider_counts_only_while_it_can_meet_the_liquid, 0,
                        OBSTACLE_KINDS + 1);
    tcase_add_test(tests, flip_takes_substeps_only_for_a_bullet_that_hits);
    tcase_add_loop_test(tests, far_colliders_do_not_change_a_cloth, 0, 3);
}
