/* The motion of colliders through steps, and their list. */
#include "bodies/colliders.h"
#include "support/testing.h"

static const ffx_box space = {{-2, -2, -2}, {2, 2, 2}};
static const ffx_vec3 zero = {0, 0, 0};
static const ffx_quat upright = {0, 0, 0, 1};

#define assert_same_vector(a, b, tolerance) assert_near(v3_distance(a, b), 0, tolerance)

static ffx_quat about_z(double angle)
{
    return (ffx_quat){0, 0, sin(angle / 2), cos(angle / 2)};
}

/* A unit ball at (2, 0, 0) from its position, which the list alone keeps alive. */
static ffx_shape *add_ball(ffx_colliders *list)
{
    ffx_shape *ball;
    assert_ok(ffx_shape_create_sphere(context, v3(2, 0, 0), 1, &ball));
    assert_ok(ffx_colliders_add(context, list, ball));
    ffx_shape_destroy(ball);
    return list->items[list->count - 1].shape;
}

/* Steps for half a second, and checks where along x the first collider starts and ends. */
static void assert_moves(ffx_colliders *list, float from, float to)
{
    const ffx_posed_shape *posed = &list->items[0].posed;
    ffx_colliders_begin_step(list, 0.5, 3);
    assert_near(posed->position.x, from, 1e-6);
    assert_near(posed->linear.x, (to - from) / 0.5, 1e-5);
    assert_near(ffx_colliders_max_speed(list, box_expand(space, 99)), fabsf(to - from) / 0.5, 1e-5);
    ffx_colliders_place(list, 0.5);
    assert_near(posed->position.x, to, 1e-6);
    ffx_colliders_end_step(list, 0.5);
}

START_TEST(the_move_to_a_new_pose_is_swept_unless_it_is_a_teleport)
{
    ffx_colliders list = {0};
    ffx_shape *ball = add_ball(&list);
    assert_ok(ffx_shape_set_pose(ball, v3(1, 0, 0), upright));
    assert_moves(&list, 1, 1);
    assert_ok(ffx_shape_set_pose(ball, v3(2, 0, 0), upright));
    assert_moves(&list, 1, 2);
    assert_moves(&list, 2, 2);

    assert_ok(ffx_shape_set_velocity(ball, v3(2, 0, 0), zero));
    assert_moves(&list, 2, 3);
    assert_moves(&list, 2, 3);
    assert_ok(ffx_shape_set_pose(ball, v3(2, 0, 0), upright));
    assert_moves(&list, 2, 3);
    assert_ok(ffx_shape_set_pose(ball, v3(3.5f, 0, 0), upright));
    assert_moves(&list, 3, 4.5f);
    assert_ok(ffx_shape_teleport(ball, v3(9, 0, 0), upright));
    assert_moves(&list, 9, 10);

    assert_ok(ffx_shape_set_pose(ball, v3(9, 0, 0), upright));
    assert_ok(ffx_shape_set_velocity(ball, zero, zero));
    assert_moves(&list, 10, 9);
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(a_step_that_was_cut_short_is_taken_up_where_it_stopped)
{
    ffx_colliders list = {0};
    ffx_shape *ball = add_ball(&list);
    assert_moves(&list, 0, 0);
    assert_ok(ffx_shape_set_pose(ball, v3(4, 0, 0), upright));
    for (int quarters = 0; quarters < 2; quarters++) {
        ffx_colliders_begin_step(&list, 1, 3);
        ffx_colliders_end_step(&list, 0.25 * quarters);
    }
    assert_moves(&list, 1, 4);
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(the_distance_of_dropped_time_is_made_up_at_a_bounded_speed)
{
    ffx_colliders list = {0};
    ffx_shape *ball = add_ball(&list);
    assert_moves(&list, 0, 0);
    /* The caller moves it at 1 m/s, and drops 2 s of a step of 2.5 s. */
    assert_ok(ffx_shape_set_pose(ball, v3(2.5f, 0, 0), upright));
    ffx_colliders_begin_step(&list, 2.5, 3);
    ffx_colliders_end_step(&list, 0.5);
    float at = 0.5f;
    for (int step = 0; step < 9; step++) {
        const float pose = 3 + 0.5f * (float)step, end = step < 6 ? at + 0.75f : pose;
        assert_ok(ffx_shape_set_pose(ball, v3(pose, 0, 0), upright));
        assert_moves(&list, at, end);
        at = end;
    }
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(a_fast_spin_keeps_its_turns_and_velocities_match_the_motion)
{
    ffx_colliders list = {0};
    ffx_shape *ball = add_ball(&list);
    const ffx_posed_shape *posed = &list.items[0].posed;
    assert_ok(ffx_shape_set_velocity(ball, v3(1, 0, 0), v3(0, 0, 20)));
    ffx_colliders_begin_step(&list, 1, 3);
    ffx_colliders_end_step(&list, 1);
    assert_ok(ffx_shape_set_pose(ball, v3(1, 0, 0), about_z(20.5)));
    ffx_colliders_begin_step(&list, 1, 3);
    assert_same_vector(posed->angular, v3(0, 0, 20.5f), 1e-5);
    ffx_colliders_end_step(&list, 1);

    assert_ok(ffx_shape_set_pose(ball, v3(2, 1, 0), (ffx_quat){1, 2, 3, 4}));
    ffx_colliders_begin_step(&list, 1, 3);
    const float highest = ffx_colliders_max_speed(&list, box_expand(space, 99));
    for (int moment = 0; moment < 20; moment++) {
        const double time = moment / 20.0, tick = 1e-4;
        ffx_colliders_place(&list, time);
        const ffx_vec3 center = v3_add_scaled(posed->position, posed->axes[0], 2);
        const ffx_vec3 velocity = ffx_posed_velocity(posed, center);
        assert_near(ffx_posed_distance(posed, center, NULL), -1, 1e-5);
        ffx_colliders_place(&list, time + tick);
        const ffx_vec3 moved = v3_sub(v3_add_scaled(posed->position, posed->axes[0], 2), center);
        assert_same_vector(v3_scale(moved, 1 / tick), velocity, 0.1);
        assert_between(v3_length(velocity), 0, highest);
    }
    assert_near(ffx_colliders_max_speed(&list, (ffx_box){v3_all(50), v3_all(60)}), 0, 0);
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(the_list_finds_the_nearest_and_reports_mean_loads)
{
    ffx_colliders list = {0};
    ffx_shape *first = add_ball(&list), *second = add_ball(&list);
    assert_refused(ffx_colliders_add(context, &list, first), "already");
    assert_ok(ffx_shape_set_pose(second, v3(0, 3, 0), upright));
    ffx_colliders_begin_step(&list, 1, 3);

    ffx_vec3 normal, force, torque;
    size_t index;
    assert_near(ffx_colliders_distance(&list, v3(2, 1.75f, 0), 1, &normal, &index), 0.25, 1e-6);
    ck_assert_uint_eq(index, 1);
    assert_same_vector(normal, v3(0, -1, 0), 1e-6);
    assert_near(ffx_colliders_distance(&list, v3(2, 1.75f, 0), 0.125f, NULL, NULL), 0.125, 0);
    assert_near(ffx_colliders_distance(&list, v3(2, 0.5f, 0), 0, NULL, NULL), -0.5, 1e-6);

    ffx_impulse_add_at(&list.items[1].impulse, &list.items[1].posed, v3(2, 2, 0), v3(0, 3, 0));
    ffx_colliders_end_step(&list, 0.5);
    assert_ok(ffx_colliders_remove(&list, first));
    assert_refused(ffx_colliders_remove(&list, first), "not a collider");
    assert_ok(ffx_colliders_get_force(&list, second, &force, &torque));
    assert_same_vector(force, v3(0, 6, 0), 0);
    assert_same_vector(torque, v3(0, 0, 12), 0);
    ffx_colliders_free(&list);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_move_to_a_new_pose_is_swept_unless_it_is_a_teleport);
    tcase_add_test(tests, a_step_that_was_cut_short_is_taken_up_where_it_stopped);
    tcase_add_test(tests, the_distance_of_dropped_time_is_made_up_at_a_bounded_speed);
    tcase_add_test(tests, a_fast_spin_keeps_its_turns_and_velocities_match_the_motion);
    tcase_add_test(tests, the_list_finds_the_nearest_and_reports_mean_loads);
}
