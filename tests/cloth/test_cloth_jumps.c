/* Pins and ties that jump carry the cloth, and pins that part stretch it evenly. */
#include "geometry/rigid_fit.h"
#include "scenes/geometry_models.h"
#include "support/cloth_replay.h"

enum {
    SIDE = 9,
    CALM = 8 /* Frames before a jump. */
};

static const uint32_t TOP_EDGE[SIDE] = {0, SIDE - 1, 1, 2, 3, 4, 5, 6, 7};

static ffx_vec3 moved(const ffx_pose *motion, ffx_vec3 point)
{
    return d3_rounded(ffx_pose_apply(motion, d3_of(point)));
}

static ffx_vec3 drawn_vector(uint64_t seed, int which, float most)
{
    return random_point((ffx_box){v3_all(-most), v3_all(most)}, 64 * seed + (uint64_t)which);
}

static ffx_pose motion_of(ffx_vec3 shift, ffx_vec3 turn)
{
    return ffx_pose_moved(FFX_IDENTITY_POSE, (double[3]){shift.x, shift.y, shift.z},
                          (double[3]){turn.x, turn.y, turn.z}, 1);
}

START_TEST(a_rigid_fit_finds_the_motion_and_takes_the_rest_from_its_guess)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        const ffx_vec3 turn = seed % 5 ? drawn_vector(seed, 0, 3) : v3(0, 3.14159265f, 0);
        const ffx_pose motion = motion_of(drawn_vector(seed, 1, 50), turn);
        const int count = (int[]){1, 2, 5, 12}[seed % 4];
        ffx_rigid_fit fit = {0};
        for (int k = 0; k < count; k++) {
            const ffx_vec3 point = count == 5 ? v3_scale(drawn_vector(seed, 2, 1), (float)k)
                                              : drawn_vector(seed, 2 + k, 1);
            ffx_rigid_fit_add(&fit, point, moved(&motion, point));
        }
        const ffx_pose found =
            ffx_rigid_fit_solve(&fit, count == 12 ? &FFX_IDENTITY_POSE : &motion, v3(0, 1, 0));
        const ffx_vec3 probe = drawn_vector(seed, 20, 1);
        assert_near(v3_distance(moved(&found, probe), moved(&motion, probe)), 0, 2e-3);
        assert_near(ffx_rigid_fit_error(&fit, &found), 0, 1e-4);
    }
}
END_TEST

/* Jumps */

typedef enum wearer_kind {
    NO_WEARER,
    POSED,
    DEFORMED, /* Its vertices are given in the world, as an engine's skinning does. */
} wearer_kind;

/* What holds the top edge. A skin also bounds the upper half. */
enum {
    ATTACHED = 1,
    SKINNED = 2
};

typedef struct cape {
    ffx_cloth *cloth;
    ffx_shape *wearer;
    wearer_kind kind;
    size_t pin_count;
    int ties;
    bool is_teleported; /* Its wearer's next pose is not swept. */
    vectors rest, body;
} cape;

static cape cape_of(wearer_kind kind, size_t pin_count, const ffx_cloth_config *config)
{
    cape made = {.kind = kind, .pin_count = pin_count};
    made.cloth = drape_grid(context, v3(-0.25f, 1.5f, -0.22f), v3(0.5f, 0, 0), v3(0, -0.8f, -0.1f),
                            SIDE, config);
    made.rest = positions_of(made.cloth);
    assert_ok(ffx_cloth_pin(made.cloth, TOP_EDGE, pin_count));
    if (kind == NO_WEARER)
        return made;
    if (kind == POSED) {
        assert_ok(ffx_shape_create_capsule(context, v3(0, 0.9f, -0.1f), v3(0, 1.2f, -0.1f), 0.13f,
                                           &made.wearer));
    } else {
        triangle_soup soup = {0};
        soup_add_box(&soup, (ffx_box){{-0.15f, 0.8f, -0.23f}, {0.15f, 1.2f, 0.1f}});
        made.wearer = scene_mesh_shape(context, soup_to_mesh(context, &soup), false, 16);
        made.body.count = ffx_shape_vertex_count(made.wearer);
        assert_ok(ffx_shape_get_vertices(made.wearer, made.body.of, MOST_VERTICES));
    }
    assert_ok(ffx_cloth_add_collider(made.cloth, made.wearer));
    return made;
}

static vectors all_moved(const ffx_pose *motion, vectors points)
{
    for (size_t i = 0; i < points.count; i++)
        points.of[i] = moved(motion, points.of[i]);
    return points;
}

static void set_skin(const cape *scene, const ffx_pose *pose)
{
    const vectors targets = all_moved(pose, scene->rest);
    float reach[SIDE * SIDE];
    for (size_t i = 0; i < targets.count; i++) {
        const size_t row = i / SIDE;
        reach[i] = row <= SIDE / 2 ? 0.07f * (float)row : INFINITY;
    }
    assert_ok(ffx_cloth_set_skin(scene->cloth, targets.of, reach, targets.count));
}

/* The first `pin_count` of the top edge stay pinned. */
static cape tied_cape_of(wearer_kind kind, int ties, size_t pin_count,
                         const ffx_cloth_config *config)
{
    cape made = cape_of(kind, pin_count, config);
    made.ties = ties;
    if (ties & ATTACHED)
        assert_ok(
            ffx_cloth_attach(made.cloth, TOP_EDGE + pin_count, SIDE - pin_count, made.wearer));
    if (ties & SKINNED)
        set_skin(&made, &FFX_IDENTITY_POSE);
    return made;
}

/* Takes a frame, in `steps` steps, at whose end the wearer has `pose`. */
static void wear(const cape *scene, const ffx_pose *pose, int steps)
{
    ffx_vec3 targets[SIDE];
    for (size_t k = 0; k < scene->pin_count; k++)
        targets[k] = moved(pose, scene->rest.of[TOP_EDGE[k]]);
    assert_ok(ffx_cloth_move_pins(scene->cloth, TOP_EDGE, targets, scene->pin_count, FRAME));
    if (scene->ties & SKINNED)
        set_skin(scene, pose);
    const double *q = pose->rotation;
    if (scene->kind == POSED)
        assert_ok((scene->is_teleported ? ffx_shape_teleport : ffx_shape_set_pose)(
            scene->wearer, moved(pose, v3_all(0)), (ffx_quat){q[0], q[1], q[2], q[3]}));
    if (scene->kind == DEFORMED && scene->is_teleported)
        assert_ok(ffx_shape_teleport(scene->wearer, v3_all(0), (ffx_quat){0, 0, 0, 1}));
    if (scene->kind == DEFORMED) {
        const vectors body = all_moved(pose, scene->body);
        assert_ok(ffx_shape_set_vertices(scene->wearer, body.of, body.count));
    }
    for (int step = 0; step < steps; step++)
        assert_ok(ffx_cloth_step(scene->cloth, FRAME / steps));
}

static void cape_free(const cape *scene)
{
    ffx_cloth_destroy(scene->cloth);
    ffx_shape_destroy(scene->wearer);
}

/* Gravity is the same after a turn about the vertical, so the cape should do just what its twin
 * does. A single pin says nothing of a turn, unless a wearer does. */
START_TEST(a_cape_that_jumps_goes_on_like_one_that_stays)
{
    const wearer_kind kind = _i % 3;
    const size_t pins = (size_t[]){1, 2, SIDE}[_i / 3 % 3];
    const int steps = _i < 9 ? 1 : 4;
    const float yaw = kind == NO_WEARER && pins == 1 ? 0 : drawn(_i, 0, 2, 4.2f);
    const ffx_pose jump =
        motion_of(_i % 2 && pins > 1 ? v3_all(0) : v3_add(drawn_vector(_i, 1, 2), v3(5, 0, 0)),
                  v3(0, yaw, 0));
    const ffx_cloth_config config = sheet_defaults();
    const cape jumper = cape_of(kind, pins, &config), twin = cape_of(kind, pins, &config);
    for (int frame = 0; frame < CALM + 3; frame++) {
        wear(&jumper, frame < CALM ? &FFX_IDENTITY_POSE : &jump, steps);
        wear(&twin, &FFX_IDENTITY_POSE, steps);
    }
    const vectors now = positions_of(jumper.cloth),
                  expected = all_moved(&jump, positions_of(twin.cloth));
    assert_near(farthest_apart(&now, &expected), 0, 2e-3);
    cape_free(&jumper);
    cape_free(&twin);
}
END_TEST

static vectors velocities_of(const ffx_cloth *cloth)
{
    vectors velocities = {.count = ffx_cloth_vertex_count(cloth)};
    assert_ok(ffx_cloth_get_velocities(cloth, velocities.of, MOST_VERTICES));
    return velocities;
}

/* Every kind of wearer, tie and jump, of a character that stands or runs. Its velocities go on
 * too, so that they serve as motion vectors. */
START_TEST(a_tied_cape_that_jumps_goes_on_like_one_that_stays)
{
    const wearer_kind kind = _i % 2 ? POSED : DEFORMED;
    const int ties = 1 + _i / 2 % 3;
    const size_t pins = _i / 6 % 2 ? 2 : 0;
    const bool teleports = _i / 12 % 2, turns = drawn(_i, 0, 0, 1) < 0.7f;
    const ffx_vec3 far = v3_add(drawn_vector(_i, 1, 2), v3(5, 0, 0));
    const ffx_pose jump = motion_of(turns && drawn(_i, 2, 0, 1) < 0.5f ? v3_all(0) : far,
                                    v3(0, turns ? drawn(_i, 3, 1.5f, 4.7f) : 0, 0));
    const float speed = drawn(_i, 4, 0, 1) < 0.5f ? 0 : drawn(_i, 5, 0.5f, 2);
    const ffx_cloth_config config = sheet_defaults();
    cape jumper = tied_cape_of(kind, ties, pins, &config);
    const cape twin = tied_cape_of(kind, ties, pins, &config);
    for (int frame = 0; frame < CALM + 3; frame++) {
        const ffx_pose run = motion_of(v3(0, 0, speed * frame * FRAME), v3_all(0));
        const ffx_pose pose = frame < CALM ? run : ffx_pose_product(&jump, &run);
        jumper.is_teleported = teleports && frame == CALM;
        wear(&jumper, &pose, 1);
        wear(&twin, &run, 1);
        const vectors now = velocities_of(jumper.cloth), expected = velocities_of(twin.cloth);
        for (size_t i = 0; i < SIDE; i++)
            assert_near(v3_length(now.of[i]), v3_length(expected.of[i]), 0.05);
    }
    const vectors now = positions_of(jumper.cloth),
                  expected = all_moved(&jump, positions_of(twin.cloth));
    assert_near(farthest_apart(&now, &expected), 0, 5e-3);
    cape_free(&jumper);
    cape_free(&twin);
}
END_TEST

/* A teleport is over at once, so it is a jump even if a sweep that far would be none. A wearer
 * also appears in its first step, and a cape that has fallen asleep must follow as well. */
START_TEST(a_wearer_that_appears_elsewhere_takes_its_cape_along)
{
    ffx_cloth_config config = sheet_defaults();
    config.gravity = v3_all(0);
    cape scene = tied_cape_of(_i % 2 ? POSED : DEFORMED, ATTACHED, 0, &config);
    const int frames = (int[]){0, 1, 90}[_i / 2];
    for (int frame = 0; frame < frames; frame++)
        wear(&scene, &FFX_IDENTITY_POSE, 1);
    ck_assert(sheet_stats(scene.cloth).sleeping == (frames > 60));
    const ffx_pose hop = motion_of(v3(drawn(_i, 0, 0.1f, 0.25f), 0, 0), v3_all(0));
    const vectors expected = all_moved(&hop, positions_of(scene.cloth));
    scene.is_teleported = frames > 0;
    wear(&scene, &hop, 1);
    const vectors now = positions_of(scene.cloth);
    assert_near(farthest_apart(&now, &expected), 0, 1e-3);
    cape_free(&scene);
}
END_TEST

/* A hand appears at the cloth and takes hold, or the caller moves the cloth with its wearer. */
START_TEST(a_cape_that_is_in_place_already_is_not_carried)
{
    ffx_cloth_config config = sheet_defaults();
    config.gravity = v3_all(0);
    cape scene = tied_cape_of(POSED, _i ? ATTACHED : 0, 0, &config);
    const ffx_pose far = motion_of(v3(5, 0, 0), v3(0, 2, 0));
    wear(&scene, _i ? &FFX_IDENTITY_POSE : &far, 1);
    const vectors expected = all_moved(_i ? &far : &FFX_IDENTITY_POSE, scene.rest);
    if (_i == 0) {
        assert_ok(ffx_shape_teleport(scene.wearer, v3_all(0), (ffx_quat){0, 0, 0, 1}));
        assert_ok(ffx_cloth_attach(scene.cloth, TOP_EDGE, SIDE, scene.wearer));
    } else if (_i == 1) {
        assert_ok(ffx_cloth_set_positions(scene.cloth, expected.of, expected.count));
    } else {
        const double *q = far.rotation;
        assert_ok(ffx_cloth_teleport(scene.cloth, v3(5, 0, 0), (ffx_quat){q[0], q[1], q[2], q[3]}));
    }
    scene.is_teleported = _i == 1;
    wear(&scene, _i ? &far : &FFX_IDENTITY_POSE, 1);
    const vectors now = positions_of(scene.cloth);
    assert_near(farthest_apart(&now, &expected), 0, 1e-3);
    cape_free(&scene);
}
END_TEST

/* It speeds up and turns to 60 m/s, and must do just what it does without the rule. */
START_TEST(a_tied_cape_that_truly_flies_keeps_its_inertia)
{
    uint64_t hashes[2];
    for (int twin = 0; twin < 2; twin++) {
        ffx_cloth_config config = sheet_defaults();
        config.jump_speed = twin ? 0 : config.jump_speed;
        const cape scene = tied_cape_of(_i % 2 ? POSED : DEFORMED, 1 + _i / 2, 0, &config);
        for (int frame = 0; frame < 16; frame++) {
            const float t = (float)(frame * FRAME);
            const ffx_pose pose =
                motion_of(v3(0, 0, 120 * t * t), v3(0, drawn(_i, 0, -6, 6) * t, 0));
            wear(&scene, &pose, 1);
        }
        hashes[twin] = hash_of_cloth(scene.cloth);
        cape_free(&scene);
    }
    ck_assert(hashes[0] == hashes[1]);
}
END_TEST

/* No pin is as fast as jump_speed in any of the frames. */
START_TEST(a_cape_snaps_round_in_a_few_frames)
{
    const int frames = 2 + _i;
    const ffx_cloth_config config = sheet_defaults();
    const cape turner = cape_of(POSED, SIDE, &config), twin = cape_of(POSED, SIDE, &config);
    ffx_pose pose;
    for (int frame = 0; frame < CALM + frames + 1; frame++) {
        const float turned = 0.8f * (float)min_i(max_i(frame + 1 - CALM, 0), frames);
        pose = motion_of(v3_all(0), v3(0, turned, 0));
        wear(&turner, &pose, 1);
        wear(&twin, &FFX_IDENTITY_POSE, 1);
    }
    const vectors now = positions_of(turner.cloth),
                  expected = all_moved(&pose, positions_of(twin.cloth));
    assert_near(farthest_apart(&now, &expected), 0, 2e-3);
    cape_free(&turner);
    cape_free(&twin);
}
END_TEST

/* A slow turn is felt at once, and a sharp one when it has gone on for a quarter of a second. */
START_TEST(a_cape_feels_a_spin)
{
    const ffx_cloth_config config = sheet_defaults();
    const cape scene = cape_of(NO_WEARER, SIDE, &config);
    const float turn = _i ? 0.7f : 0.3f; /* Radians a frame. */
    for (int frame = 1; frame <= (_i ? 19 : 3); frame++) {
        const ffx_pose pose = motion_of(v3_all(0), v3(0, turn * (float)frame, 0));
        wear(&scene, &pose, 1);
    }
    assert_between(sheet_stats(scene.cloth).max_speed, 0.3 * turn / FRAME, INFINITY);
    cape_free(&scene);
}
END_TEST

/* The pins lie along x, and leave a roll round it open. */
START_TEST(a_wearer_that_lies_down_takes_its_cape_along)
{
    ffx_cloth_config config = sheet_defaults();
    config.gravity = v3(0, -1e-3f, 0);
    const cape scene = cape_of(_i ? DEFORMED : POSED, SIDE, &config);
    const ffx_pose jump = motion_of(v3(1, 0, 3), v3(1.5f, 0, 0));
    wear(&scene, &FFX_IDENTITY_POSE, 1);
    wear(&scene, &jump, 1);
    const vectors now = positions_of(scene.cloth), expected = all_moved(&jump, scene.rest);
    assert_near(farthest_apart(&now, &expected), 0, 1e-3);
    cape_free(&scene);
}
END_TEST

/* By Galilean invariance it flies as a flag does that stands in the opposite wind. The first frame
 * is no jump, since the cloth has its pins' velocity. The respawn later is one. */
START_TEST(a_flag_on_an_aircraft_feels_the_wind_before_and_after_a_jump)
{
    const ffx_vec3 flight = v3(0, 0, 100);
    ffx_cloth_config config = sheet_defaults();
    config.air_density = 0.01f;
    const cape flag = cape_of(NO_WEARER, SIDE, &config);
    config.wind = v3_scale(flight, -1);
    const cape twin = cape_of(NO_WEARER, SIDE, &config);
    vectors velocities = flag.rest;
    for (size_t i = 0; i < velocities.count; i++)
        velocities.of[i] = flight;
    assert_ok(ffx_cloth_set_velocities(flag.cloth, velocities.of, velocities.count));
    for (int frame = 1; frame <= 6; frame++) {
        const ffx_pose pose =
            motion_of(v3_add_scaled(v3(frame > 3 ? 9 : 0, 0, 0), flight, frame * FRAME), v3_all(0));
        wear(&flag, &pose, 1);
        wear(&twin, &FFX_IDENTITY_POSE, 1);
        const vectors now = positions_of(flag.cloth),
                      expected = all_moved(&pose, positions_of(twin.cloth));
        assert_near(farthest_apart(&now, &expected), 0, 0.01);
    }
    const vectors blown = positions_of(twin.cloth);
    assert_between(farthest_apart(&blown, &twin.rest), 0.3, 2);
    cape_free(&flag);
    cape_free(&twin);
}
END_TEST

/* In each case the hem, which the pull has not yet moved far, is not carried along. */
START_TEST(pins_that_have_not_jumped_together_pull)
{
    ffx_cloth_config config = sheet_defaults();
    config.jump_speed = _i == 0 ? 0 : config.jump_speed;
    config.strain_limit = 0;
    const cape scene = cape_of(NO_WEARER, SIDE, &config);
    const double seconds = _i == 1 ? 1 : FRAME;
    const ffx_pose far = motion_of(v3(0, 0, 30 * seconds), v3_all(0));
    ffx_vec3 targets[SIDE];
    for (size_t k = 0; k < SIDE; k++)
        targets[k] = moved(&far, scene.rest.of[TOP_EDGE[k]]);
    assert_ok(ffx_cloth_move_pins(scene.cloth, TOP_EDGE, targets, _i == 2 ? 2 : SIDE, seconds));
    assert_ok(ffx_cloth_step(scene.cloth, 0.002));
    const vectors now = positions_of(scene.cloth);
    assert_near(v3_distance(now.of[SIDE * SIDE - 1], scene.rest.of[SIDE * SIDE - 1]), 0, 0.005);
    assert_near(now.of[0].z - scene.rest.of[0].z, 0.06, 1e-4);
    cape_free(&scene);
}
END_TEST

START_TEST(a_cape_swings_round_the_pin_that_stays)
{
    const ffx_cloth_config config = sheet_defaults();
    const cape scene = cape_of(NO_WEARER, 2, &config);
    const ffx_vec3 hinge = scene.rest.of[SIDE - 1], target = v3_add(hinge, v3(0, 0, 0.5f));
    assert_ok(ffx_cloth_move_pins(scene.cloth, TOP_EDGE, &target, 1, FRAME));
    assert_ok(ffx_cloth_step(scene.cloth, FRAME));
    const vectors now = positions_of(scene.cloth);
    assert_near(v3_distance(now.of[0], target) + v3_distance(now.of[SIDE - 1], hinge), 0, 1e-6);
    assert_between(sheet_stats(scene.cloth).max_speed, 0, 0.5);
    cape_free(&scene);
}
END_TEST

/* Stretching */

enum {
    FRAME_SIDE = 13
};

typedef struct stretcher {
    ffx_cloth *cloth;
    vectors rest;
    uint32_t pins[4 * FRAME_SIDE];
    size_t pin_count;
} stretcher;

/* Pins two opposite edges, or all four. */
static stretcher stretcher_of(float width, bool all_round, float strain_limit)
{
    ffx_cloth_config config = sheet_defaults();
    config.strain_limit = strain_limit;
    config.gravity = v3_all(0);
    stretcher made = {
        .cloth = drape_grid(context, v3_all(0), v3(1, 0, 0), v3(0, 0, width), FRAME_SIDE, &config)};
    made.rest = positions_of(made.cloth);
    for (uint32_t i = 0; i < made.rest.count; i++)
        if (i % FRAME_SIDE % (FRAME_SIDE - 1) == 0 ||
            (all_round && i / FRAME_SIDE % (FRAME_SIDE - 1) == 0))
            made.pins[made.pin_count++] = i;
    assert_ok(ffx_cloth_pin(made.cloth, made.pins, made.pin_count));
    return made;
}

/* Stretches x by 1 + along + taper z, and z by 1 + across. Returns that map of all vertices. */
static vectors stretch(const stretcher *scene, float along, float taper, float across, int frames)
{
    vectors even = scene->rest;
    for (ffx_vec3 *p = even.of; p < even.of + even.count; p++)
        *p = v3(p->x * (1 + along + taper * p->z), 0, p->z * (1 + across));
    ffx_vec3 targets[4 * FRAME_SIDE];
    for (size_t k = 0; k < scene->pin_count; k++)
        targets[k] = even.of[scene->pins[k]];
    assert_ok(ffx_cloth_move_pins(scene->cloth, scene->pins, targets, scene->pin_count, 0.25));
    for (int frame = 0; frame < frames; frame++)
        assert_ok(ffx_cloth_step(scene->cloth, FRAME));
    return even;
}

/* The greatest relative difference in the lengths of the threads along x. */
static float thread_error(const vectors *a, const vectors *b)
{
    float worst = 0;
    for (size_t i = 0; i < a->count; i++) {
        if (i % FRAME_SIDE == 0)
            continue;
        const float ratio =
            v3_distance(a->of[i], a->of[i - 1]) / v3_distance(b->of[i], b->of[i - 1]);
        worst = max_f(fabsf(ratio - 1), worst);
    }
    return worst;
}

/* It stretches as its twin does, which has no limit. Unless the pull is uneven, that is evenly. */
START_TEST(a_sheet_that_pins_stretch_stretches_evenly)
{
    const float width = drawn(_i, 0, 0.3f, 1.5f), along = drawn(_i, 1, 0.15f, 0.8f);
    const float taper = _i % 3 ? 0 : drawn(_i, 2, 0.1f, 0.3f) / width;
    const bool all_round = _i % 2;
    vectors ends[2], even;
    for (int twin = 0; twin < 2; twin++) {
        const stretcher scene = stretcher_of(width, all_round, twin ? 0 : 0.1f);
        even = stretch(&scene, along, taper, all_round ? drawn(_i, 3, 0, 0.4f) : 0, 30);
        ends[twin] = positions_of(scene.cloth);
        ffx_cloth_destroy(scene.cloth);
    }
    assert_near(thread_error(&ends[0], &ends[1]), 0, 0.01);
    if (taper == 0)
        assert_near(thread_error(&ends[0], &even), 0, 0.03);
}
END_TEST

/* The load would stretch the slack sheet by far more than its limit. */
START_TEST(the_limit_holds_again_once_the_pins_are_back)
{
    const stretcher scenes[2] = {stretcher_of(0.5f, false, 0.1f), stretcher_of(0.5f, false, 0.1f)};
    stretch(&scenes[0], 0.6f, 0, 0, 20);
    stretch(&scenes[1], 0, 0, 0, 20);
    for (int k = 0; k < 2; k++) {
        stretch(&scenes[k], -0.1f, 0, 0, 40);
        ffx_cloth_config config;
        assert_ok(ffx_cloth_get_config(scenes[k].cloth, &config, sizeof config));
        assert_near(config.strain_limit, 0.1f, 0);
        config.gravity = v3(0, -2000, 0);
        assert_ok(ffx_cloth_set_config(scenes[k].cloth, &config));
        stretch(&scenes[k], -0.1f, 0, 0, 20);
        assert_between(sheet_stats(scenes[k].cloth).max_strain, 0.09, 0.2);
        ffx_cloth_destroy(scenes[k].cloth);
    }
}
END_TEST

/* It contracts no faster than its twin, which has only its springs. */
START_TEST(a_stretched_sheet_that_is_let_go_gains_no_energy)
{
    float fastest[2] = {0};
    for (int twin = 0; twin < 2; twin++) {
        const stretcher scene = stretcher_of(0.5f, false, twin ? 0 : 0.1f);
        stretch(&scene, 0.3f, 0, 0, 20);
        assert_ok(ffx_cloth_step(scene.cloth, 0.3));
        assert_ok(ffx_cloth_unpin(scene.cloth, scene.pins, scene.pin_count));
        for (int step = 0; step < 5; step++) {
            assert_ok(ffx_cloth_step(scene.cloth, 0.001));
            fastest[twin] = max_f(sheet_stats(scene.cloth).max_speed, fastest[twin]);
        }
        ffx_cloth_destroy(scene.cloth);
    }
    assert_near(fastest[0] / fastest[1], 1, 0.05);
}
END_TEST

/* Sets off fast, jumps, is stretched and is let go. */
static void play_travels(ffx_cloth *cloth, ffx_shape *shape, int frame)
{
    const ffx_vec3 place = v3(0, 0, 0.5f * (float)frame + (frame > 3 ? 7 : 0));
    const float half = frame == 5 ? 0.4f : 0.25f;
    const ffx_vec3 targets[2] = {v3_add(place, v3(-half, 1.5f, -0.22f)),
                                 v3_add(place, v3(half, 1.5f, -0.22f))};
    assert_ok(ffx_shape_set_pose(shape, place, (ffx_quat){0, 0, 0, 1}));
    if (frame == 6)
        assert_ok(ffx_cloth_unpin(cloth, TOP_EDGE + 1, 1));
    assert_ok(ffx_cloth_move_pins(cloth, TOP_EDGE, targets, frame < 6 ? 2 : 1, FRAME));
    assert_ok(ffx_cloth_step(cloth, FRAME));
}

START_TEST(jumps_and_stretches_replay_to_the_bit)
{
    const ffx_cloth_config config = sheet_defaults();
    const cape scene = cape_of(POSED, 2, &config);
    assert_replays(scene.cloth, scene.wearer, 9, play_travels);
    cape_free(&scene);
}
END_TEST

static cape traveller;

/* Runs, turns round, respawns, and sets off faster than jump_speed. */
static void play_tied_travels(ffx_cloth *cloth, ffx_shape *shape, int frame)
{
    (void)cloth;
    (void)shape;
    const float along = 0.05f * (float)frame + 0.4f * (float)max_i(frame - 6, 0);
    const ffx_pose pose = motion_of(v3(frame > 4 ? 7 : 0, 0, along), v3(0, frame > 2 ? 3 : 0, 0));
    traveller.is_teleported = frame == 5;
    wear(&traveller, &pose, 1);
}

START_TEST(jumps_of_ties_replay_to_the_bit)
{
    const ffx_cloth_config config = sheet_defaults();
    traveller = tied_cape_of(_i % 2 ? POSED : DEFORMED, 1 + _i % 3, 0, &config);
    assert_replays(traveller.cloth, traveller.wearer, 9, play_tied_travels);
    cape_free(&traveller);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_rigid_fit_finds_the_motion_and_takes_the_rest_from_its_guess);
    tcase_add_loop_test(tests, a_cape_that_jumps_goes_on_like_one_that_stays, 0, 18);
    tcase_add_loop_test(tests, a_tied_cape_that_jumps_goes_on_like_one_that_stays, 0, 48);
    tcase_add_loop_test(tests, a_wearer_that_appears_elsewhere_takes_its_cape_along, 0, 6);
    tcase_add_loop_test(tests, a_cape_that_is_in_place_already_is_not_carried, 0, 3);
    tcase_add_loop_test(tests, a_tied_cape_that_truly_flies_keeps_its_inertia, 0, 6);
    tcase_add_loop_test(tests, a_cape_snaps_round_in_a_few_frames, 0, 3);
    tcase_add_loop_test(tests, a_cape_feels_a_spin, 0, 2);
    tcase_add_loop_test(tests, a_wearer_that_lies_down_takes_its_cape_along, 0, 2);
    tcase_add_test(tests, a_flag_on_an_aircraft_feels_the_wind_before_and_after_a_jump);
    tcase_add_loop_test(tests, pins_that_have_not_jumped_together_pull, 0, 3);
    tcase_add_test(tests, a_cape_swings_round_the_pin_that_stays);
    tcase_add_loop_test(tests, a_sheet_that_pins_stretch_stretches_evenly, 0, 12);
    tcase_add_test(tests, the_limit_holds_again_once_the_pins_are_back);
    tcase_add_test(tests, a_stretched_sheet_that_is_let_go_gains_no_energy);
    tcase_add_test(tests, jumps_and_stretches_replay_to_the_bit);
    tcase_add_loop_test(tests, jumps_of_ties_replay_to_the_bit, 0, 4);
}
