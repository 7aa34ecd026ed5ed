/* Cloth at rest sleeps, cloth that moves does not, and whatever could move it wakes it. */
#include "scenes/geometry_models.h"
#include "support/cloth_replay.h"

#define GRAVITY 9.81
#define UPRIGHT ((ffx_quat){0, 0, 0, 1})

enum {
    SIDE = 7
};

static const uint32_t CORNERS[4] = {0, SIDE - 1, SIDE *(SIDE - 1), SIDE *SIDE - 1};

static bool sleeps(const ffx_cloth *cloth)
{
    return sheet_stats(cloth).sleeping;
}

/* Returns the seconds that it took. */
static double step_until_asleep(ffx_cloth *cloth, double dt)
{
    double time = 0;
    for (; !sleeps(cloth); time += dt) {
        ck_assert_msg(time < 30, "the cloth stays awake");
        assert_ok(ffx_cloth_step(cloth, dt));
        assert_ok(ffx_cloth_move_bodies(cloth));
    }
    return time;
}

static ffx_cloth *napkin_at(ffx_vec3 origin, const ffx_cloth_config *config)
{
    return drape_grid(context, origin, v3(0.3f, 0, 0), v3(0, 0, 0.3f), SIDE, config);
}

/* A napkin of 18 g on a table, with its first corner pinned. */
static ffx_cloth *laid_table(ffx_shape **table)
{
    ffx_cloth_config config = sheet_defaults();
    config.thickness = 0.002f;
    ffx_cloth *cloth = napkin_at(v3(0, 0.002f, 0), &config);
    assert_ok(ffx_shape_create_box(context, v3(-1, -0.1f, -1), v3(1, 0, 1), table));
    assert_ok(ffx_cloth_add_collider(cloth, *table));
    assert_ok(ffx_cloth_pin(cloth, CORNERS, 1));
    return cloth;
}

static ffx_shape *add_ball(ffx_cloth *cloth, ffx_vec3 position, float mass)
{
    ffx_shape *ball;
    assert_ok(ffx_shape_create_sphere(context, v3_all(0), 0.08f, &ball));
    assert_ok(ffx_shape_teleport(ball, position, UPRIGHT));
    const float moment = 0.4f * mass * 0.08f * 0.08f;
    if (mass > 0)
        assert_ok(ffx_shape_set_mass(ball, mass, v3_all(0),
                                     (float[9]){moment, 0, 0, 0, moment, 0, 0, 0, moment}));
    assert_ok(ffx_cloth_add_collider(cloth, ball));
    return ball;
}

static ffx_vec3 position_of(const ffx_shape *shape)
{
    ffx_vec3 position;
    ffx_quat rotation;
    assert_ok(ffx_shape_get_pose(shape, &position, &rotation));
    return position;
}

START_TEST(a_napkin_sleeps_at_any_frame_rate_and_keeps_its_weight)
{
    const double dt = (double[]){0.001, FRAME, 0.1, 0.25}[_i];
    ffx_shape *table;
    ffx_cloth *cloth = laid_table(&table);
    assert_between(step_until_asleep(cloth, dt), 1, 1.7);
    const vectors before = positions_of(cloth);
    for (int step = 0; step < 20; step++)
        assert_ok(ffx_cloth_step(cloth, step % 3 * dt));
    const vectors after = positions_of(cloth);
    const ffx_cloth_stats stats = sheet_stats(cloth);
    ck_assert(stats.sleeping && stats.substeps == 0 && stats.advanced == dt);
    assert_near(farthest_apart(&before, &after) + stats.max_speed, 0, 0);
    ffx_vec3 on_pin, on_table;
    assert_ok(ffx_cloth_get_pin_force(cloth, &on_pin));
    assert_ok(ffx_cloth_get_collider_force(cloth, table, &on_table, NULL));
    assert_between(on_pin.y, -1, -1e-4);
    assert_near((on_pin.y + on_table.y) / (-0.018 * GRAVITY), 1, 0.02);
    ffx_shape_destroy(table);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* All are slower than sleep_speed for over a second, or pass through rest. */
START_TEST(cloth_that_moves_slowly_stays_awake)
{
    enum {
        BEGINS_TO_FALL,
        TURNS_ROUND,
        IS_TOWED,
        IS_PUSHED,
        MAY_NOT_SLEEP
    };
    ffx_cloth_config config = sheet_defaults();
    config.gravity = v3(0, _i == BEGINS_TO_FALL ? -1e-3f : _i == TURNS_ROUND ? -0.01f : 0, 0);
    config.sleep_speed = _i == MAY_NOT_SLEEP ? 0 : config.sleep_speed;
    ffx_cloth *cloth = napkin_at(v3_all(0), &config);
    ffx_shape *ball = add_ball(cloth, v3(0.15f, _i == IS_PUSHED ? -0.083f : -9, 0.15f), 0);
    vectors velocities = {.count = SIDE * SIDE};
    for (size_t i = 0; _i == TURNS_ROUND && i < velocities.count; i++)
        velocities.of[i].y = 0.015f;
    assert_ok(ffx_cloth_set_velocities(cloth, velocities.of, velocities.count));
    if (_i == IS_TOWED) {
        assert_ok(ffx_cloth_pin(cloth, CORNERS, 1));
        assert_ok(ffx_cloth_move_pins(cloth, CORNERS, &(ffx_vec3){-0.001f, 0, 0}, 1, 10));
    }
    for (int frame = 0; frame < 80; frame++) {
        assert_ok(ffx_shape_set_pose(ball, v3_add(position_of(ball), v3(0, 2e-5f, 0)), UPRIGHT));
        assert_ok(ffx_cloth_step(cloth, 0.04));
        ck_assert(!sleeps(cloth));
    }
    ffx_shape_destroy(ball);
    ffx_cloth_destroy(cloth);
}
END_TEST

enum {
    DISTURBANCES = 10
};

static void disturb(ffx_cloth *cloth, ffx_shape *table, ffx_shape *ball, int how)
{
    vectors upwards = {.count = SIDE * SIDE};
    for (size_t i = 0; i < upwards.count; i++)
        upwards.of[i].y = 1;
    ffx_cloth_config config;
    assert_ok(ffx_cloth_get_config(cloth, &config, sizeof config));
    config.gravity.y = 10;
    const float inertia[9] = {1e-3f, 0, 0, 0, 1e-3f, 0, 0, 0, 1e-3f};
    switch (how) {
    case 0:
        assert_ok(ffx_cloth_move_pins(cloth, CORNERS, &(ffx_vec3){0, 0.1f, 0}, 1, 0.1));
        break;
    case 1:
        assert_ok(ffx_cloth_set_pin_velocities(cloth, CORNERS, upwards.of, 1));
        break;
    case 2:
        assert_ok(ffx_cloth_set_velocities(cloth, upwards.of, upwards.count));
        break;
    case 3:
        assert_ok(ffx_cloth_set_forces(cloth, upwards.of, upwards.count));
        break;
    case 4:
        assert_ok(ffx_cloth_set_config(cloth, &config));
        break;
    case 5:
        assert_ok(ffx_cloth_remove_collider(cloth, table));
        break;
    case 6:
        assert_ok(ffx_shape_teleport(table, v3(0, -50, 0), UPRIGHT));
        break;
    case 7:
        assert_ok(ffx_shape_set_velocity(table, v3(1, 0, 0), v3_all(0)));
        break;
    case 8: /* From out of reach below, to out of reach above. */
        assert_ok(ffx_shape_set_pose(ball, v3(0.15f, 0.2f, 0.15f), UPRIGHT));
        break;
    default:
        assert_ok(ffx_shape_set_mass(ball, 1, v3_all(0), inertia));
        assert_ok(ffx_shape_set_velocity(ball, v3(0, 4, 0), v3_all(0)));
    }
}

/* It wakes in the very step, and so does what a twin does that never sleeps. */
START_TEST(whatever_could_move_a_napkin_wakes_it)
{
    vectors ends[2];
    for (int twin = 0; twin < 2; twin++) {
        ffx_shape *table;
        ffx_cloth *cloth = laid_table(&table);
        ffx_shape *ball = add_ball(cloth, v3(0.15f, -0.3f, 0.15f), 0);
        if (twin)
            assert_ok(ffx_cloth_step(cloth, 0.25));
        else
            step_until_asleep(cloth, 0.25);
        const vectors before = positions_of(cloth);
        disturb(cloth, table, ball, _i);
        assert_ok(ffx_cloth_step(cloth, 0.07));
        ck_assert(!sleeps(cloth));
        ends[twin] = positions_of(cloth);
        assert_between(farthest_apart(&before, &ends[twin]), 0.002, INFINITY);
        ffx_shape_destroy(ball);
        ffx_shape_destroy(table);
        ffx_cloth_destroy(cloth);
    }
    const vectors flat = {.count = ends[0].count};
    assert_near(farthest_apart(&ends[0], &flat) / farthest_apart(&ends[1], &flat), 1, 0.05);
}
END_TEST

/* An engine sends everything in every frame. Meanwhile a ball falls past, and another flies by. */
START_TEST(the_same_values_and_far_colliders_let_a_napkin_sleep)
{
    ffx_shape *table, *falling = NULL;
    ffx_cloth *cloth = laid_table(&table);
    ffx_shape *flying = add_ball(cloth, v3(0, 1, 0), 0);
    const vectors rest = positions_of(cloth), forces = {.count = rest.count};
    ffx_cloth_config config;
    assert_ok(ffx_cloth_get_config(cloth, &config, sizeof config));
    for (int frame = 0; frame < 120; frame++) {
        if (frame == 90)
            falling = add_ball(cloth, v3(2, 0.5f, 0), 1);
        assert_ok(ffx_cloth_set_config(cloth, &config));
        assert_ok(ffx_cloth_set_forces(cloth, forces.of, forces.count));
        assert_ok(ffx_cloth_move_pins(cloth, CORNERS, rest.of, 1, FRAME));
        assert_ok(ffx_shape_set_pose(table, v3_all(0), UPRIGHT));
        assert_ok(ffx_shape_set_pose(flying, v3(0.01f * (float)frame, 1, 0), UPRIGHT));
        assert_ok(ffx_cloth_step(cloth, FRAME));
        assert_ok(ffx_cloth_move_bodies(cloth));
        ck_assert(frame < 85 || sleeps(cloth));
    }
    assert_near(position_of(falling).y, 0.5 - GRAVITY * 0.5 * 0.5 / 2, 0.01);
    ffx_shape_destroy(falling);
    ffx_shape_destroy(flying);
    ffx_shape_destroy(table);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* A ball of 50 g hangs under it. */
static ffx_cloth *hammock_with(ffx_shape **ball)
{
    ffx_cloth_config config = sheet_defaults();
    config.air_density = 200; /* Stills the ball within seconds. */
    config.sleep_speed = 0.02f;
    ffx_cloth *cloth = napkin_at(v3_all(0), &config);
    assert_ok(ffx_cloth_pin(cloth, CORNERS, 4));
    *ball = add_ball(cloth, v3(0.15f, -0.2f, 0.15f), 0.05f);
    const uint32_t centre = SIDE * SIDE / 2;
    const uint32_t ring[4] = {centre - SIDE, centre - 1, centre + 1, centre + SIDE};
    assert_ok(ffx_cloth_attach(cloth, ring, 4, *ball));
    return cloth;
}

START_TEST(a_sleeping_hammock_bears_a_ball_until_that_is_pushed)
{
    ffx_shape *ball;
    ffx_cloth *cloth = hammock_with(&ball);
    step_until_asleep(cloth, FRAME);
    const ffx_vec3 rest = position_of(ball);
    for (int frame = 0; frame < 600; frame++) {
        assert_ok(ffx_cloth_step(cloth, FRAME));
        assert_ok(ffx_cloth_move_bodies(cloth));
        ck_assert(sleeps(cloth));
    }
    ffx_vec3 on_ball;
    assert_ok(ffx_cloth_get_collider_force(cloth, ball, &on_ball, NULL));
    assert_near(on_ball.y / (0.05 * GRAVITY), 1, 1e-4);
    assert_near(v3_distance(position_of(ball), rest), 0, 1e-4);
    if (_i == 0)
        assert_ok(ffx_shape_set_velocity(ball, v3(0.05f, 0, 0), v3_all(0)));
    else if (_i == 1)
        assert_ok(ffx_shape_set_load(ball, v3(0.005f, 0, 0), v3_all(0)));
    else
        assert_ok(ffx_shape_set_pose(ball, v3_add(rest, v3(0, -0.003f, 0)), UPRIGHT));
    assert_ok(ffx_cloth_step(cloth, FRAME));
    ck_assert(!sleeps(cloth));
    ffx_shape_destroy(ball);
    ffx_cloth_destroy(cloth);
}
END_TEST

static void step_coupling(ffx_coupling *coupling, int frames)
{
    for (int frame = 0; frame < frames; frame++)
        assert_ok(ffx_coupling_step_cloth(coupling, 0.1));
}

START_TEST(a_stack_sleeps_as_one_and_falls_when_its_lower_napkin_goes)
{
    ffx_shape *ball;
    ffx_cloth_config fabric = sheet_defaults();
    fabric.air_density = 200;
    ffx_cloth *lower = hammock_with(&ball);
    assert_ok(ffx_cloth_remove_collider(lower, ball));
    ffx_cloth *upper =
        drape_grid(context, v3(0.1f, 0.004f, 0.1f), v3(0.1f, 0, 0), v3(0, 0, 0.1f), 3, &fabric);
    ffx_coupling *coupling;
    CREATE(coupling, coupling, );
    assert_ok(ffx_coupling_add_cloth(coupling, lower));
    assert_ok(ffx_coupling_add_cloth(coupling, upper));
    step_coupling(coupling, 30);
    ffx_coupling_stats stats;
    assert_ok(ffx_coupling_get_stats(coupling, &stats, sizeof stats));
    ck_assert(sleeps(lower) && sleeps(upper) && stats.advanced == 0.1);
    if (_i == 0)
        assert_ok(ffx_coupling_remove_cloth(coupling, lower));
    else
        assert_ok(ffx_cloth_unpin(lower, CORNERS, 4));
    step_coupling(coupling, 1);
    assert_between(sheet_stats(upper).max_speed, 0.05, 2);
    ffx_coupling_destroy(coupling);
    ffx_shape_destroy(ball);
    ffx_cloth_destroy(upper);
    ffx_cloth_destroy(lower);
}
END_TEST

START_TEST(a_step_with_a_liquid_wakes_a_napkin)
{
    ffx_shape *table;
    ffx_cloth *cloth = laid_table(&table);
    step_until_asleep(cloth, 0.25);
    ffx_particles *water = scene_water(context, 0.03f, 3);
    scene_fill_box(context, water, v3(0.1f, 0.02f, 0.1f), v3(0.2f, 0.08f, 0.2f));
    ffx_sph *sph;
    ffx_coupling *coupling;
    CREATE(sph, sph, config.domain = (ffx_box){v3_all(-1), v3_all(1)});
    CREATE(coupling, coupling, );
    assert_ok(ffx_coupling_add_cloth(coupling, cloth));
    assert_ok(ffx_coupling_step_sph(coupling, sph, water, 0.002));
    ck_assert(!sleeps(cloth));
    ffx_coupling_destroy(coupling);
    ffx_sph_destroy(sph);
    ffx_particles_destroy(water);
    ffx_shape_destroy(table);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* Deformations out of reach must be kept track of, or the last would be swept from far away. */
START_TEST(a_mesh_wakes_a_napkin_only_when_it_deforms_within_reach)
{
    ffx_shape *table;
    ffx_cloth *cloth = laid_table(&table);
    triangle_soup soup = {0};
    soup_add_box(&soup, (ffx_box){{-0.6f, 0, 0}, {-0.5f, 0.1f, 0.3f}});
    ffx_shape *box = scene_mesh_shape(context, soup_to_mesh(context, &soup), _i, 8);
    assert_ok(ffx_cloth_add_collider(cloth, box));
    vectors corners = {.count = ffx_shape_vertex_count(box)};
    assert_ok(ffx_shape_get_vertices(box, corners.of, MOST_VERTICES));
    step_until_asleep(cloth, 0.25);
    static const ffx_vec3 moves[] = {{0, 1, 0}, {1, 0, 0}, {0, -1, 0}, {0, 0, 0}, {-0.15f, 0, 0}};
    for (int k = 0; k < 5; k++) {
        for (size_t i = 0; i < corners.count; i++)
            corners.of[i] = v3_add(corners.of[i], moves[k]);
        assert_ok(ffx_shape_set_vertices(box, corners.of, corners.count));
        assert_ok(ffx_cloth_step(cloth, 0.1));
        ck_assert(sleeps(cloth) == (k < 4));
    }
    assert_near(positions_of(cloth).of[4 * SIDE - 1].x, 0.25, 0.03);
    ffx_shape_destroy(box);
    ffx_shape_destroy(table);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* The shape is far from the napkin, which feels it only through the attachment. */
START_TEST(a_napkin_follows_an_attached_shape_or_a_skin_out_of_its_sleep)
{
    ffx_shape *table;
    ffx_cloth *cloth = laid_table(&table);
    ffx_shape *handle = add_ball(cloth, v3(0, 2, 0), 0);
    vectors skin = positions_of(cloth);
    float distances[SIDE * SIDE];
    for (uint32_t i = 0; i < skin.count; i++)
        distances[i] = i == CORNERS[1] ? 0 : INFINITY;
    if (_i)
        assert_ok(ffx_cloth_set_skin(cloth, skin.of, distances, skin.count));
    else
        assert_ok(ffx_cloth_attach(cloth, CORNERS + 1, 1, handle));
    step_until_asleep(cloth, 0.25);
    skin.of[CORNERS[1]].y += 0.02f;
    if (_i)
        assert_ok(ffx_cloth_set_skin(cloth, skin.of, distances, skin.count));
    else
        assert_ok(ffx_shape_set_pose(handle, v3(0, 2.02f, 0), UPRIGHT));
    assert_ok(ffx_cloth_step(cloth, 0.1));
    assert_near(positions_of(cloth).of[CORNERS[1]].y, 0.022, 1e-3);
    ffx_shape_destroy(handle);
    ffx_shape_destroy(table);
    ffx_cloth_destroy(cloth);
}
END_TEST

static int32_t cancel_if_told(void *told, double fraction)
{
    (void)fraction;
    return *(const bool *)told;
}

START_TEST(a_sleeping_step_can_be_cancelled_or_refused)
{
    bool cancel = false;
    ffx_context_config settings = test_context_config();
    settings.progress = cancel_if_told;
    settings.progress_user = &cancel;
    ffx_context *watched;
    assert_ok(ffx_context_create(&settings, &watched));
    ffx_cloth_config fabric = sheet_defaults();
    fabric.gravity = v3_all(0);
    ffx_cloth *cloth = sheet_create(watched, SHEET_GRID, 3, &fabric);
    ffx_coupling_config defaults;
    ffx_coupling *coupling;
    assert_ok(ffx_coupling_defaults(&defaults, sizeof defaults));
    assert_ok(ffx_coupling_create(watched, &defaults, &coupling));
    assert_ok(ffx_coupling_add_cloth(coupling, cloth));
    step_coupling(coupling, 15);
    ck_assert_int_eq(ffx_coupling_step_cloth(coupling, 1e9), FFX_ERROR_LIMIT);
    cancel = true;
    ck_assert_int_eq(ffx_cloth_step(cloth, FRAME), FFX_ERROR_CANCELLED);
    ck_assert(sleeps(cloth) && sheet_stats(cloth).advanced == 0);
    ffx_coupling_destroy(coupling);
    ffx_cloth_destroy(cloth);
    ffx_context_destroy(watched);
}
END_TEST

static void play_nap(ffx_cloth *cloth, ffx_shape *table, int frame)
{
    assert_ok(ffx_shape_set_pose(table, v3(frame < 22 ? 0 : 0.01f, 0, 0), UPRIGHT));
    assert_ok(ffx_cloth_step(cloth, 0.07));
    ck_assert(frame != 21 || sleeps(cloth));
}

START_TEST(falling_asleep_and_waking_replay_to_the_bit)
{
    ffx_shape *table;
    ffx_cloth *cloth = laid_table(&table);
    assert_replays(cloth, table, 24, play_nap);
    ffx_shape_destroy(table);
    ffx_cloth_destroy(cloth);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_napkin_sleeps_at_any_frame_rate_and_keeps_its_weight, 0, 4);
    tcase_add_loop_test(tests, cloth_that_moves_slowly_stays_awake, 0, 5);
    tcase_add_loop_test(tests, whatever_could_move_a_napkin_wakes_it, 0, DISTURBANCES);
    tcase_add_test(tests, the_same_values_and_far_colliders_let_a_napkin_sleep);
    tcase_add_loop_test(tests, a_sleeping_hammock_bears_a_ball_until_that_is_pushed, 0, 3);
    tcase_add_loop_test(tests, a_stack_sleeps_as_one_and_falls_when_its_lower_napkin_goes, 0, 2);
    tcase_add_test(tests, a_step_with_a_liquid_wakes_a_napkin);
    tcase_add_loop_test(tests, a_mesh_wakes_a_napkin_only_when_it_deforms_within_reach, 0, 2);
    tcase_add_loop_test(tests, a_napkin_follows_an_attached_shape_or_a_skin_out_of_its_sleep, 0, 2);
    tcase_add_test(tests, a_sleeping_step_can_be_cancelled_or_refused);
    tcase_add_test(tests, falling_asleep_and_waking_replay_to_the_bit);
}
