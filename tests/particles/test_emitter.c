/* The emitter, and how a solver admits new liquid. */
#include "support/testing.h"

static const float SPACING = 0.02f;
static const double FRAME = 1.0 / 60;

/* A nozzle in a weightless tank from the origin to (4, 2, 2). */
typedef struct jet_scene {
    ffx_particles *water;
    ffx_emitter *emitter;
    ffx_flip *flip;
    ffx_emitter_config nozzle;
} jet_scene;

static jet_scene create_jet(ffx_context *in, int dimensions, ffx_vec3 position, ffx_vec3 velocity)
{
    jet_scene made = {.water = scene_water(in, SPACING, dimensions)};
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

static void destroy_jet(jet_scene *jet)
{
    ffx_flip_destroy(jet->flip);
    ffx_emitter_destroy(jet->emitter);
    ffx_particles_destroy(jet->water);
}

/* Returns how many particles the solver removed. */
static uint64_t run_frames(jet_scene *jet, int frames)
{
    uint64_t removed = 0;
    for (int frame = 0; frame < frames; frame++) {
        assert_ok(ffx_emitter_step(jet->emitter, jet->water, FRAME));
        assert_ok(ffx_flip_step(jet->flip, jet->water, FRAME));
        ffx_flip_stats stats;
        must(ffx_flip_get_stats(jet->flip, &stats, sizeof stats));
        removed += stats.removed;
    }
    return removed;
}

static uint64_t total_emitted(const jet_scene *jet)
{
    ffx_emitter_stats stats;
    must(ffx_emitter_get_stats(jet->emitter, &stats, sizeof stats));
    return stats.total_emitted;
}

/* The jet along x that left x = `start` for `seconds` has all its layers, evenly spaced. */
static void assert_even_jet(const jet_scene *jet, double start, double seconds, int dimensions)
{
    const size_t per_layer = dimensions == 3 ? 29 : 6, count = ffx_particles_count(jet->water);
    const double gap = dimensions == 3 ? SPACING * 29 / (9 * FFX_PI) : SPACING;
    const double length = jet->nozzle.velocity.x * seconds;
    ck_assert_uint_eq(count, total_emitted(jet));
    assert_near(count, length / gap * per_layer, 0.51 * per_layer);
    ffx_vec3 *positions = scene_positions(jet->water);
    uint64_t *ids = scene_ids(jet->water);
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
        jet_scene jet = create_jet(context, dimensions, v3_all(1), v3_all(0));
        jet.nozzle.radius = (float)radius;
        double length = 0;
        for (uint64_t step = 0; length < 12; step++) {
            const float speed = !stutters ? 2 : step % 3 == 0 ? 0 : 3 * hash_unit(step);
            const double dt = 0.02 * hash_unit(step + 99999);
            jet.nozzle.velocity = v3(0.6f * speed, -0.8f * speed, 0);
            must(ffx_emitter_set_config(jet.emitter, &jet.nozzle));
            must(ffx_emitter_step(jet.emitter, jet.water, dt));
            length += speed * dt;
        }
        const double area = dimensions == 3 ? FFX_PI * radius * radius : 2 * radius * SPACING;
        const double volume = (double)ffx_particles_count(jet.water) * pow(SPACING, 3);
        assert_near(volume / (area * length), 1, 0.02);
        ck_assert_uint_eq(total_emitted(&jet), ffx_particles_count(jet.water));
        destroy_jet(&jet);
    }
}
END_TEST

START_TEST(a_fast_jet_is_even)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        jet_scene jet = create_jet(context, dimensions, v3(0.5f, 1, 1), v3(11, 0, 0));
        ck_assert_uint_eq(run_frames(&jet, 10), 0);
        assert_even_jet(&jet, 0.5, 10 * FRAME, dimensions);
        destroy_jet(&jet);
    }
}
END_TEST

START_TEST(a_nozzle_flush_with_a_wall_loses_nothing)
{
    for (int scene = 0; scene < 4; scene++) {
        const float wall = scene / 2 ? 0.7f : 0; /* A collider's face, or the tank's. */
        jet_scene jet = create_jet(context, 2 + scene % 2, v3(wall, 1, 1), v3(7, 0, 0));
        ffx_shape *block;
        must(ffx_shape_create_box(context, v3_all(-1), v3(wall, 3, 3), &block));
        if (wall > 0)
            must(ffx_flip_add_collider(jet.flip, block));
        ck_assert_uint_eq(run_frames(&jet, 10), 0);
        assert_even_jet(&jet, wall, 10 * FRAME, 2 + scene % 2);
        ffx_shape_destroy(block);
        destroy_jet(&jet);
    }
}
END_TEST

START_TEST(misplaced_new_liquid_is_removed_and_counted)
{
    jet_scene jet = create_jet(context, 3, v3(-0.1f, 1, 1), v3(20, 0, 0));
    ffx_shape *rock;
    must(ffx_shape_create_sphere(context, v3(2, 1, 1), 0.3f, &rock));
    must(ffx_flip_add_collider(jet.flip, rock));
    must(ffx_particles_add(jet.water, (const ffx_vec3[]){{2, 1, 1}, {3, 1, 1}, {5, 1, 1}}, NULL,
                           NULL, 3));
    const uint64_t removed = run_frames(&jet, 1);
    ck_assert(total_emitted(&jet) > 0 && removed == total_emitted(&jet) + 2);
    uint64_t id;
    assert_ok(ffx_particles_get_ids(jet.water, &id, 1));
    ck_assert_uint_eq(id, 1);
    ffx_shape_destroy(rock);
    destroy_jet(&jet);
}
END_TEST

START_TEST(two_nozzles_keep_their_own_emission_times)
{
    jet_scene jet = create_jet(context, 3, v3(0.5f, 1, 1), v3(11, 0, 0));
    jet_scene other = create_jet(context, 3, v3(3.5f, 1, 1), v3(-7, 0, 0));
    must(ffx_emitter_step(other.emitter, jet.water, FRAME));
    must(ffx_emitter_step(jet.emitter, jet.water, FRAME));
    /* The ones that are due by then leave, and the rest stay in line, on their straight paths. */
    ffx_vec3 *before = scene_positions(jet.water), *velocities = scene_velocities(jet.water);
    assert_ok(ffx_flip_step(jet.flip, jet.water, FRAME / 2));
    ffx_vec3 *after = scene_positions(jet.water);
    uint64_t *ids = scene_ids(jet.water);
    bool waiting = false;
    for (size_t i = 0; i < ffx_particles_count(jet.water); i++) {
        assert_near(after[i].x, before[ids[i]].x + velocities[ids[i]].x * FRAME / 2, 1e-3);
        const bool behind = after[i].x < 0.5f || after[i].x > 3.5f;
        assert_between(behind, waiting, 1); /* The waiting particles come last. */
        waiting = behind;
    }
    ck_assert(waiting);
    free(before);
    free(velocities);
    free(after);
    free(ids);
    destroy_jet(&other);
    destroy_jet(&jet);
}
END_TEST

static int32_t cancel_at(void *limit, double fraction)
{
    return fraction >= *(const double *)limit;
}

START_TEST(a_cancelled_step_loses_no_particles)
{
    for (int quarter = 0; quarter < 4; quarter++) {
        double limit = 2;
        ffx_context_config config = test_context_config();
        config.progress = cancel_at;
        config.progress_user = &limit;
        ffx_context *watched;
        must(ffx_context_create(&config, &watched));
        jet_scene jet =
            create_jet(watched, 3, v3(0.05f, 1, 1), v3(11, 0, 0)); /* The line reaches outside. */
        ffx_context_destroy(watched);
        run_frames(&jet, 2);
        must(ffx_emitter_step(jet.emitter, jet.water, FRAME));
        limit = quarter / 4.0 - 0.01;
        assert_fails(ffx_flip_step(jet.flip, jet.water, FRAME), FFX_ERROR_CANCELLED, "cancelled");
        ffx_flip_stats stats;
        must(ffx_flip_get_stats(jet.flip, &stats, sizeof stats));
        ck_assert_uint_eq(ffx_particles_count(jet.water), total_emitted(&jet));
        limit = 2;
        assert_ok(ffx_flip_step(jet.flip, jet.water, FRAME - stats.advanced));
        run_frames(&jet, 2);
        assert_even_jet(&jet, 0.05, 5 * FRAME, 3);
        destroy_jet(&jet);
    }
}
END_TEST

static uint64_t run_wide_jet(ffx_context *in)
{
    jet_scene jet = create_jet(in, 3, v3_all(1), v3(8, -5, 3));
    jet.nozzle.radius = 0.2f;
    must(ffx_emitter_set_config(jet.emitter, &jet.nozzle));
    run_frames(&jet, 2);
    const uint64_t hash = scene_hash_particles(jet.water);
    destroy_jet(&jet);
    return hash;
}

START_TEST(a_jet_repeats_at_any_thread_count)
{
    assert_same_bits_at_any_thread_count(run_wide_jet);
}
END_TEST

START_TEST(bad_input_changes_nothing)
{
    jet_scene jet = create_jet(context, 3, v3_all(1), v3(1, 0, 0));
    assert_refused(ffx_emitter_step(jet.emitter, jet.water, NAN), "dt is nan");
    assert_refused(ffx_emitter_step(jet.emitter, jet.water, -1), "dt is -1");
    assert_refused(ffx_emitter_step(jet.emitter, NULL, 1), "particles is NULL");
    assert_fails(ffx_emitter_step(jet.emitter, jet.water, 1e9), FFX_ERROR_LIMIT, "limit");
    assert_ok(ffx_emitter_step(jet.emitter, jet.water, 0));
    ffx_emitter_config config = jet.nozzle;
    config.radius = -1;
    assert_refused(ffx_emitter_set_config(jet.emitter, &config), "radius is -1");
    config.velocity.z = INFINITY;
    assert_refused(ffx_emitter_set_config(jet.emitter, &config), "velocity");
    must(ffx_emitter_get_config(jet.emitter, &config, sizeof config));
    ck_assert_mem_eq(&config, &jet.nozzle, sizeof config);
    config.radius = 1e4f;
    must(ffx_emitter_set_config(jet.emitter, &config));
    assert_fails(ffx_emitter_step(jet.emitter, jet.water, 1), FFX_ERROR_LIMIT, "radius");
    ck_assert(ffx_particles_count(jet.water) == 0 && total_emitted(&jet) == 0);
    destroy_jet(&jet);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, volume_is_area_times_speed_times_time);
    tcase_add_test(tests, a_fast_jet_is_even);
    tcase_add_test(tests, a_nozzle_flush_with_a_wall_loses_nothing);
    tcase_add_test(tests, misplaced_new_liquid_is_removed_and_counted);
    tcase_add_test(tests, two_nozzles_keep_their_own_emission_times);
    tcase_add_test(tests, a_cancelled_step_loses_no_particles);
    tcase_add_test(tests, a_jet_repeats_at_any_thread_count);
    tcase_add_test(tests, bad_input_changes_nothing);
}
