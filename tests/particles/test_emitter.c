/* The emitter, and how a solver admits new liquid. */
#include "support/testing.h"

static const float SPACING = 0.02f;
static const double FRAME = 1.0 / 60;

/* A nozzle in a weightless tank from the origin to (4, 2, 2). */
typedef struct rig {
    ffx_particles *water;
    ffx_emitter *emitter;
    ffx_flip *flip;
    ffx_emitter_config nozzle;
} rig;

static rig rig_up(ffx_context *in, int dimensions, ffx_vec3 position, ffx_vec3 velocity)
{
    rig made = {.water = scene_water(in, SPACING, dimensions)};
    must(ffx_emitter_defaults(&made.nozzle, sizeof made.nozzle));
    made.nozzle.position = position;
    made.nozzle.velocity = velocity;
    must(ffx_emitter_create(in, &made.nozzle, &made.emitter));
    ffx_flip_config config;
    must(ffx_flip_defaults(&config, sizeof config));
    config.domain = (ffx_box){{0, 0, 0}, {4, 2, 2}};
    config.gravity = v3_all(0);
    config.max_substep = FRAME / 4;
    must(ffx_flip_create(in, &config, &made.flip));
    return made;
}

static void take_down(rig *r)
{
    ffx_flip_destroy(r->flip);
    ffx_emitter_destroy(r->emitter);
    ffx_particles_destroy(r->water);
}

/* Returns how many particles the solver removed. */
static uint64_t run_frames(rig *r, int frames)
{
    uint64_t removed = 0;
    for (int frame = 0; frame < frames; frame++) {
        assert_ok(ffx_emitter_step(r->emitter, r->water, FRAME));
        assert_ok(ffx_flip_step(r->flip, r->water, FRAME));
        ffx_flip_stats stats;
        must(ffx_flip_get_stats(r->flip, &stats, sizeof stats));
        removed += stats.removed;
    }
    return removed;
}

static uint64_t total_emitted(const rig *r)
{
    ffx_emitter_stats stats;
    must(ffx_emitter_get_stats(r->emitter, &stats, sizeof stats));
    return stats.total_emitted;
}

/* The jet along x that left x = `start` for `seconds` has all its layers, evenly spaced. */
static void assert_even_jet(const rig *r, double start, double seconds, int dimensions)
{
    const size_t per_layer = dimensions == 3 ? 29 : 6, count = ffx_particles_count(r->water);
    const double gap = dimensions == 3 ? SPACING * 29 / (9 * FFX_PI) : SPACING;
    const double length = r->nozzle.velocity.x * seconds;
    ck_assert_uint_eq(count, total_emitted(r));
    assert_near(count, length / gap * per_layer, 0.51 * per_layer);
    ffx_vec3 *positions = scene_positions(r->water);
    uint64_t *ids = scene_ids(r->water);
    for (size_t i = 0; i < count; i++) {
        const uint64_t layer = ids[i] / per_layer;
        const double expected = start + length - ((double)layer + 0.5) * gap;
        assert_near(positions[i].x, expected, 0.02 * SPACING);
        assert_between(hypotf(positions[i].y - 1, positions[i].z - (dimensions == 3)), 0, 0.0605);
    }
    free(positions);
    free(ids);
}

START_TEST(volume_is_area_times_speed_times_time)
{
    static const float radii[] = {0.004f, 0.013f, 0.05f, 0.107f};
    for (int scene = 0; scene < 16; scene++) {
        const int dimensions = 2 + scene % 2;
        const bool stutters = scene / 2 % 2;
        const double radius = radii[scene / 4];
        rig r = rig_up(context, dimensions, v3_all(1), v3_all(0));
        r.nozzle.radius = (float)radius;
        double length = 0;
        for (uint64_t step = 0; length < 12; step++) {
            const float speed = !stutters ? 2 : step % 3 == 0 ? 0 : 3 * hash_unit(step);
            const double dt = 0.02 * hash_unit(step + 99999);
            r.nozzle.velocity = v3(0.6f * speed, -0.8f * speed, 0);
            must(ffx_emitter_set_config(r.emitter, &r.nozzle));
            must(ffx_emitter_step(r.emitter, r.water, dt));
            length += speed * dt;
        }
        const double area = dimensions == 3 ? FFX_PI * radius * radius : 2 * radius * SPACING;
        const double volume = (double)ffx_particles_count(r.water) * pow(SPACING, 3);
        assert_near(volume / (area * length), 1, 0.02);
        ck_assert_uint_eq(total_emitted(&r), ffx_particles_count(r.water));
        take_down(&r);
    }
}
END_TEST

START_TEST(a_fast_jet_is_even)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        rig r = rig_up(context, dimensions, v3(0.5f, 1, 1), v3(11, 0, 0));
        ck_assert_uint_eq(run_frames(&r, 10), 0);
        assert_even_jet(&r, 0.5, 10 * FRAME, dimensions);
        take_down(&r);
    }
}
END_TEST

START_TEST(a_nozzle_flush_with_a_wall_loses_nothing)
{
    for (int scene = 0; scene < 4; scene++) {
        const float wall = scene / 2 ? 0.7f : 0; /* A collider's face, or the tank's. */
        rig r = rig_up(context, 2 + scene % 2, v3(wall, 1, 1), v3(7, 0, 0));
        ffx_shape *block;
        must(ffx_shape_create_box(context, v3_all(-1), v3(wall, 3, 3), &block));
        if (wall > 0)
            must(ffx_flip_add_collider(r.flip, block));
        ck_assert_uint_eq(run_frames(&r, 10), 0);
        assert_even_jet(&r, wall, 10 * FRAME, 2 + scene % 2);
        ffx_shape_destroy(block);
        take_down(&r);
    }
}
END_TEST

START_TEST(misplaced_new_liquid_is_removed_and_counted)
{
    rig r = rig_up(context, 3, v3(-0.1f, 1, 1), v3(20, 0, 0));
    ffx_shape *rock;
    must(ffx_shape_create_sphere(context, v3(2, 1, 1), 0.3f, &rock));
    must(ffx_flip_add_collider(r.flip, rock));
    must(ffx_particles_add(r.water, (const ffx_vec3[]){{2, 1, 1}, {3, 1, 1}, {5, 1, 1}}, NULL, NULL,
                           3));
    const uint64_t removed = run_frames(&r, 1);
    ck_assert(total_emitted(&r) > 0 && removed == total_emitted(&r) + 2);
    uint64_t id;
    assert_ok(ffx_particles_get_ids(r.water, &id, 1));
    ck_assert_uint_eq(id, 1);
    ffx_shape_destroy(rock);
    take_down(&r);
}
END_TEST

START_TEST(two_nozzles_each_keep_their_moments)
{
    rig r = rig_up(context, 3, v3(0.5f, 1, 1), v3(11, 0, 0));
    rig other = rig_up(context, 3, v3(3.5f, 1, 1), v3(-7, 0, 0));
    must(ffx_emitter_step(other.emitter, r.water, FRAME));
    must(ffx_emitter_step(r.emitter, r.water, FRAME));
    /* The ones that are due by then leave, and the rest stay in line, on their straight paths. */
    ffx_vec3 *before = scene_positions(r.water), *velocities = scene_velocities(r.water);
    assert_ok(ffx_flip_step(r.flip, r.water, FRAME / 2));
    ffx_vec3 *after = scene_positions(r.water);
    uint64_t *ids = scene_ids(r.water);
    bool waiting = false;
    for (size_t i = 0; i < ffx_particles_count(r.water); i++) {
        assert_near(after[i].x, before[ids[i]].x + velocities[ids[i]].x * FRAME / 2, 1e-3);
        const bool behind = after[i].x < 0.5f || after[i].x > 3.5f;
        assert_between(behind, waiting, 1); /* All who wait come last. */
        waiting = behind;
    }
    ck_assert(waiting);
    free(before);
    free(velocities);
    free(after);
    free(ids);
    take_down(&other);
    take_down(&r);
}
END_TEST

static int32_t cancel_at(void *limit, double fraction)
{
    return fraction >= *(const double *)limit;
}

START_TEST(a_cancelled_step_loses_nobody)
{
    for (int quarter = 0; quarter < 4; quarter++) {
        double limit = 2;
        ffx_context_config config = test_context_config();
        config.progress = cancel_at;
        config.progress_user = &limit;
        ffx_context *watched;
        must(ffx_context_create(&config, &watched));
        rig r = rig_up(watched, 3, v3(0.05f, 1, 1), v3(11, 0, 0)); /* The line reaches outside. */
        ffx_context_destroy(watched);
        run_frames(&r, 2);
        must(ffx_emitter_step(r.emitter, r.water, FRAME));
        limit = quarter / 4.0 - 0.01;
        assert_fails(ffx_flip_step(r.flip, r.water, FRAME), FFX_ERROR_CANCELLED, "cancelled");
        ffx_flip_stats stats;
        must(ffx_flip_get_stats(r.flip, &stats, sizeof stats));
        ck_assert_uint_eq(ffx_particles_count(r.water), total_emitted(&r));
        limit = 2;
        assert_ok(ffx_flip_step(r.flip, r.water, FRAME - stats.advanced));
        run_frames(&r, 2);
        assert_even_jet(&r, 0.05, 5 * FRAME, 3);
        take_down(&r);
    }
}
END_TEST

static uint64_t run_wide_jet(ffx_context *in)
{
    rig r = rig_up(in, 3, v3_all(1), v3(8, -5, 3));
    r.nozzle.radius = 0.2f;
    must(ffx_emitter_set_config(r.emitter, &r.nozzle));
    run_frames(&r, 2);
    const uint64_t hash = scene_hash_particles(r.water);
    take_down(&r);
    return hash;
}

START_TEST(a_jet_repeats_at_any_thread_count)
{
    assert_same_bits_at_any_thread_count(run_wide_jet);
}
END_TEST

START_TEST(bad_input_changes_nothing)
{
    rig r = rig_up(context, 3, v3_all(1), v3(1, 0, 0));
    assert_refused(ffx_emitter_step(r.emitter, r.water, NAN), "dt is nan");
    assert_refused(ffx_emitter_step(r.emitter, r.water, -1), "dt is -1");
    assert_refused(ffx_emitter_step(r.emitter, NULL, 1), "particles is NULL");
    assert_fails(ffx_emitter_step(r.emitter, r.water, 1e9), FFX_ERROR_LIMIT, "limit");
    assert_ok(ffx_emitter_step(r.emitter, r.water, 0));
    ffx_emitter_config config = r.nozzle;
    config.radius = -1;
    assert_refused(ffx_emitter_set_config(r.emitter, &config), "radius is -1");
    config.velocity.z = INFINITY;
    assert_refused(ffx_emitter_set_config(r.emitter, &config), "velocity");
    must(ffx_emitter_get_config(r.emitter, &config, sizeof config));
    ck_assert_mem_eq(&config, &r.nozzle, sizeof config);
    config.radius = 1e4f;
    must(ffx_emitter_set_config(r.emitter, &config));
    assert_fails(ffx_emitter_step(r.emitter, r.water, 1), FFX_ERROR_LIMIT, "radius");
    ck_assert(ffx_particles_count(r.water) == 0 && total_emitted(&r) == 0);
    take_down(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, volume_is_area_times_speed_times_time);
    tcase_add_test(tests, a_fast_jet_is_even);
    tcase_add_test(tests, a_nozzle_flush_with_a_wall_loses_nothing);
    tcase_add_test(tests, misplaced_new_liquid_is_removed_and_counted);
    tcase_add_test(tests, two_nozzles_each_keep_their_moments);
    tcase_add_test(tests, a_cancelled_step_loses_nobody);
    tcase_add_test(tests, a_jet_repeats_at_any_thread_count);
    tcase_add_test(tests, bad_input_changes_nothing);
}
