/* The turbulence's surface points: where they lie, how evenly, and how they follow the liquid. */
#include "turbulence/surface.h"

#include "core/memory.h"
#include "scenes/surface/turbulence_holes.h"
#include "support/testing.h"

#define COARSE (2 * LIQUID_SPACING)

static const ffx_box no_walls;

static ffx_turbulence_config without_waves(ffx_box domain)
{
    ffx_turbulence_config config = turbulence_config_in(domain);
    config.strength = 0;
    return config;
}

static float distance_to_nearest(const surface_points *points, ffx_vec3 position, size_t except)
{
    float nearest = INFINITY;
    for (size_t i = 0; i < points->count; i++) {
        const ffx_vec3 offset = v3_sub(points->positions[i], position);
        if (i != except)
            nearest = min_f(v3_dot(offset, offset), nearest);
    }
    return sqrtf(nearest);
}

/* The band's definition, summed over all the particles: 0 at its inner side and 1 at its outer. */
static double band_level(const ffx_vec3 *particles, size_t count, ffx_vec3 position)
{
    const double falloff = log(2) / (0.75 * 0.75 - 0.5 * 0.5);
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += exp(-falloff * pow(v3_distance(position, particles[k]) / COARSE, 2));
    return (sqrt(-log(fmin(sum, 1)) / falloff) - 0.5) / 0.5;
}

static void assert_in_band(const ffx_turbulence *waves, const ffx_particles *water)
{
    surface_points points = surface_points_of(waves);
    ffx_vec3 *particles = scene_positions(water);
    ck_assert_uint_gt(points.count, 0);
    for (size_t i = 0; i < points.count; i++)
        assert_between(band_level(particles, ffx_particles_count(water), points.positions[i]),
                       -0.03, 1.03);
    free(particles);
    surface_points_free(&points);
}

/* No hole is wider than `most` point spacings in radius on the sphere of points around `centre`. */
static void assert_sphere_covered(const ffx_turbulence *waves, ffx_vec3 centre, float most)
{
    surface_points points = surface_points_of(waves);
    double radius = 0, count = 0;
    for (size_t i = 0; i < points.count; i++) {
        if (v3_distance(points.positions[i], centre) < 0.2f) {
            radius += v3_distance(points.positions[i], centre);
            count++;
        }
    }
    const float spacing = turbulence_stats(waves).point_spacing;
    float widest = 0;
    for (size_t n = 0; n < 2000; n++) {
        const ffx_vec3 position = v3_add_scaled(centre, even_direction(n, 2000), radius / count);
        widest = max_f(widest, distance_to_nearest(&points, position, SIZE_MAX));
    }
    assert_between(widest / spacing, 0, most);
    assert_between(4 * FFX_PI * pow(radius / count / spacing, 2) / count, 0.85, 1.25);
    surface_points_free(&points);
}

START_TEST(points_cover_a_ball_evenly_and_settle)
{
    ffx_particles *water = liquid_ball(context, v3_all(0), 0.05f);
    ffx_turbulence_config config = without_waves(no_walls);
    config.detail = (float)_i;
    ffx_turbulence *waves = turbulence_from(context, config);
    turbulence_run(waves, water, 4);
    const ffx_turbulence_stats stats = turbulence_stats(waves);
    assert_near(stats.point_spacing, LIQUID_SPACING / _i, 1e-8);
    assert_between(stats.added + stats.removed, 0, 0.005 * stats.points);
    assert_sphere_covered(waves, v3_all(0), 1.1f);
    assert_in_band(waves, water);
    surface_points points = surface_points_of(waves);
    for (size_t i = 0; i < points.count; i++) {
        assert_between(distance_to_nearest(&points, points.positions[i], i) / stats.point_spacing,
                       0.669, 1.3);
        assert_between(v3_dot(points.normals[i], v3_unit(points.positions[i])), 0.99, 1.001);
    }
    surface_points_free(&points);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

/* The band would hide shrinking, so this drives the regularisation alone. */
START_TEST(regularisation_removes_noise_without_shrinking_a_sphere)
{
    const float radius = 3;
    const ffx_colliders no_colliders = {0};
    const ffx_walls walls = {{v3_all(-9), v3_all(9)}, &no_colliders, 1};
    ffx_surface surface = {.spacing = 0.25f, .radius = 0.75f, .count = 1800};
    assert_ok(FFX_RESERVE(context, surface.points, surface.count));
    for (size_t i = 0; i < surface.count; i++) {
        const ffx_vec3 direction = even_direction(i, surface.count);
        const float noise = 0.17f * (hash_unit(i) - 0.5f); /* Its deviation is 0.049. */
        surface.points[i] = (ffx_surface_point){.position = v3_scale(direction, radius + noise),
                                                .normal = direction,
                                                .role = FFX_POINT_LIVE};
    }
    for (int round = 1; round <= 50; round++) {
        assert_ok(ffx_surface_find_neighbours(context, &surface, &walls));
        ffx_surface_find_normals(context, &surface);
        ffx_surface_regularise(context, &surface);
        double mean = 0, squares = 0;
        for (size_t i = 0; i < surface.count; i++) {
            const double error = v3_length(surface.points[i].position) - radius;
            mean += error / surface.count;
            squares += error * error / surface.count;
        }
        if (round == 5 || round == 50) {
            assert_between(sqrt(squares - mean * mean), 0, 0.012);
            assert_near(mean / radius, 0, 0.002);
        }
    }
    ffx_surface_free(&surface);
}
END_TEST

/* A new set each frame, in reverse order every other time. Matching by id gets no velocities, and
 * matching by velocity gets misleading ids. */
static ffx_particles *moved_copy(const ffx_particles *water, ffx_vec3 velocity, int frame,
                                 int match)
{
    ffx_particles *copy = scene_water(context, LIQUID_SPACING, 3);
    ffx_vec3 *positions = scene_positions(water);
    const size_t count = ffx_particles_count(water);
    for (size_t n = 0; n < count; n++) {
        const size_t i = frame % 2 ? count - 1 - n : n;
        const ffx_vec3 position = v3_add_scaled(positions[i], velocity, frame * LIQUID_FRAME);
        const uint64_t id = (uint64_t)i << 40;
        const bool by_id = match == FFX_MATCH_ID;
        assert_ok(
            ffx_particles_add(copy, &position, by_id ? NULL : &velocity, by_id ? &id : NULL, 1));
    }
    free(positions);
    return copy;
}

START_TEST(a_translating_ball_carries_its_points)
{
    const ffx_vec3 velocity = {9, -4, 2}; /* Eight particle spacings a frame. */
    ffx_particles *water = liquid_ball(context, v3_all(0), 0.05f);
    ffx_turbulence_config config = without_waves(no_walls);
    config.match = _i;
    ffx_turbulence *waves = turbulence_from(context, config);
    surface_points before = {0};
    for (int frame = 0; frame < 10; frame++) {
        ffx_particles *shown = moved_copy(water, velocity, frame, _i);
        const uint64_t hash = scene_hash_particles(shown);
        turbulence_run(waves, shown, 1);
        ck_assert_uint_eq(scene_hash_particles(shown), hash);
        ffx_particles_destroy(shown);
        if (frame == 4)
            before = surface_points_of(waves);
    }
    surface_points after = surface_points_of(waves);
    size_t survivors = 0;
    for (size_t i = 0; i < after.count; i++) {
        assert_near(v3_distance(after.velocities[i], velocity), 0, 0.001);
        for (size_t j = 0; j < before.count; j++) {
            if (before.ids[j] != after.ids[i])
                continue;
            const ffx_vec3 carried = v3_add_scaled(before.positions[j], velocity, 5 * LIQUID_FRAME);
            assert_near(v3_distance(after.positions[i], carried), 0, 0.004);
            survivors++;
        }
    }
    assert_between((double)survivors / before.count, 0.99, 1);
    surface_points_free(&before);
    surface_points_free(&after);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

START_TEST(new_liquid_is_covered_and_removed_liquid_loses_its_points)
{
    ffx_particles *water = liquid_ball(context, v3_all(0), 0.05f);
    ffx_turbulence *waves = turbulence_from(context, without_waves(no_walls));
    turbulence_run(waves, water, 1);
    const ffx_vec3 lone = {0.5f, 0.013f, 0.031f};
    assert_ok(ffx_particles_add(water, &lone, NULL, NULL, 1));
    turbulence_run(waves, water, 1);
    assert_sphere_covered(waves, lone, 1.2f);
    assert_in_band(waves, water);

    const uint64_t count = turbulence_stats(waves).points;
    assert_ok(ffx_particles_clear(water));
    turbulence_run(waves, water, 1);
    ck_assert_uint_eq(turbulence_stats(waves).points, 0);
    ck_assert_uint_eq(turbulence_stats(waves).removed, count);
    assert_ok(ffx_particles_add(water, &lone, NULL, NULL, 1));
    turbulence_run(waves, water, 1);
    assert_sphere_covered(waves, lone, 1.2f);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

/* Two halves of a ball start apart, and close up. */
START_TEST(merging_drops_end_with_one_surface)
{
    ffx_particles *water = liquid_ball(context, v3_all(0), 0.07f);
    const size_t count = ffx_particles_count(water);
    ffx_vec3 *whole = scene_positions(water), *positions = scene_positions(water);
    ffx_turbulence *waves = turbulence_from(context, without_waves(no_walls));
    for (int frame = 0; frame < 16; frame++) {
        for (size_t i = 0; i < count; i++)
            positions[i].x = whole[i].x + copysignf(0.01f * max_i(10 - frame, 0), whole[i].x);
        assert_ok(ffx_particles_set_positions(water, positions, count));
        turbulence_run(waves, water, 1);
        if (frame % 5 == 0)
            assert_in_band(waves, water);
    }
    assert_sphere_covered(waves, v3_all(0), 1.3f);
    free(whole);
    free(positions);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

START_TEST(the_surface_reaches_the_walls_and_yields_to_a_moving_collider)
{
    const ffx_box tank = {{-0.2f, 1, 3}, {0.2f, 2, 3.32f}};
    ffx_particles *water = liquid_block(context, (ffx_box){tank.lower, {0.2f, 1.08f, 3.32f}}, 0);
    ffx_turbulence *waves = turbulence_from(context, without_waves(tank));
    ffx_shape *post;
    assert_ok(ffx_shape_create_cylinder(context, v3(0, 0, 0), v3(0, 3, 0), 0.06f, &post));
    assert_ok(ffx_shape_set_velocity(post, v3(0.6f, 0, 0), v3_all(0)));
    assert_ok(ffx_turbulence_add_collider(waves, post));
    for (int frame = 0; frame < 10; frame++) {
        assert_ok(ffx_shape_set_pose(post, v3(0.01f * frame - 0.1f, 0, 3.16f), (ffx_quat){.w = 1}));
        turbulence_run(waves, water, 1);
    }
    surface_points points = surface_points_of(waves);
    for (size_t i = 0; i < points.count; i++) {
        const ffx_vec3 p = points.positions[i];
        assert_between(box_contains(tank, p), 1, 1);
        assert_between(hypotf(p.x, p.z - 3.16f), 0.05999, 1);
        points.positions[i].y = 0;
    }
    for (int column = 0; column <= 40; column++) {
        for (int row = 0; row <= 32; row++) {
            const ffx_vec3 position = v3(0.01f * column - 0.2f, 0, 3 + 0.01f * row);
            if (hypotf(position.x, position.z - 3.16f) > 0.06f)
                assert_between(distance_to_nearest(&points, position, SIZE_MAX), 0, 0.015);
        }
    }
    surface_points_free(&points);
    ffx_shape_destroy(post);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

/* The band lies further from the liquid than the wall is thick: a sheet first, and then 4 mm. */
START_TEST(a_thin_wall_ends_the_surface)
{
    const ffx_box tank = {{0, 0, 0}, {0.6f, 1, 0.24f}};
    ffx_particles *water = liquid_block(context, (ffx_box){tank.lower, {0.3f, 0.16f, 0.24f}}, 0);
    ffx_turbulence *waves = turbulence_from(context, turbulence_config_in(tank));
    ffx_shape *wall;
    if (_i == 0) {
        ffx_mesh *sheet;
        assert_ok(ffx_mesh_create_grid(context, v3(0.3f, -1, -1), v3(0, 2, 0), v3(0, 0, 2), 2, 2,
                                       &sheet));
        ffx_shape_mesh_config config;
        assert_ok(ffx_shape_mesh_defaults(&config, sizeof config));
        config.shell = 1;
        assert_ok(ffx_shape_create_mesh(context, sheet, &config, &wall));
        ffx_mesh_destroy(sheet);
    } else {
        assert_ok(ffx_shape_create_box(context, v3(0.3f, -1, -1), v3(0.304f, 1, 1), &wall));
    }
    assert_ok(ffx_turbulence_add_collider(waves, wall));
    turbulence_run(waves, water, 20);
    surface_points points = surface_points_of(waves);
    for (size_t i = 0; i < points.count; i++) {
        assert_between(points.positions[i].x, 0, 0.315);
        assert_between(points.positions[i].y, 0.17, 0.21);
        points.positions[i].y = 0;
    }
    for (int column = 0; column <= 30; column++)
        assert_between(distance_to_nearest(&points, v3(0.01f * column, 0, 0.12f), SIZE_MAX), 0,
                       0.015);
    if (_i == 0)
        assert_between(turbulence_stats(waves).max_height, 0, 1e-5);
    surface_points_free(&points);
    ffx_shape_destroy(wall);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

START_TEST(a_dam_break_under_a_tap_tears_no_holes)
{
    assert_between(widest_hole_in_dam_break(context, turbulence_config_in(no_walls), 0.2f, 24), 0,
                   2);
}
END_TEST

/* Lengths scale by 256 and times by 16, as they do under gravity. Powers of two keep it exact. */
START_TEST(the_defaults_give_the_same_waves_at_any_scale)
{
    ffx_turbulence_stats stats[2];
    for (int large = 0; large < 2; large++) {
        const float scale = large ? 256 : 1;
        ffx_particles *water = scene_water(context, scale / 64, 3);
        scene_fill_box(context, water, v3_all(0), v3_all(scale / 8));
        ffx_turbulence *waves = turbulence_from(context, turbulence_config_in(no_walls));
        for (int frame = 0; frame < 5; frame++)
            assert_ok(ffx_turbulence_step(waves, water, sqrtf(scale) / 16));
        stats[large] = turbulence_stats(waves);
        ffx_turbulence_destroy(waves);
        ffx_particles_destroy(water);
    }
    ck_assert_uint_eq(stats[1].points, stats[0].points);
    assert_near(stats[1].max_height / stats[0].max_height, 256, 0.01);
}
END_TEST

/* Covering each drop from all 26 directions at once would take over 4,000 bytes a point. */
START_TEST(the_first_surface_of_spray_needs_no_extra_memory)
{
    liquid_splash splash = splash_create(NULL, 2.4f);
    ffx_turbulence *waves = turbulence_from(context, turbulence_config_in(splash.tank));
    splash_advance(&splash, LIQUID_FRAME);
    turbulence_run(waves, splash.water, 1);
    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(context, &stats, sizeof stats));
    assert_between((double)stats.memory_peak / (double)turbulence_stats(waves).points, 100, 2500);
    ffx_turbulence_destroy(waves);
    splash_destroy(&splash);
}
END_TEST

START_TEST(later_spray_needs_no_extra_memory)
{
    ffx_particles *water = scene_water(NULL, LIQUID_SPACING, 3);
    ffx_turbulence *waves = turbulence_from(context, turbulence_config_in((ffx_box){0}));
    scene_fill_box(NULL, water, v3_all(-0.2f), v3_all(-0.1f));
    turbulence_run(waves, water, 1);
    for (int k = 0; k < 64; k++) {
        const ffx_vec3 drop =
            v3_scale(v3((float)(k & 3), (float)(k >> 2 & 3), (float)(k >> 4)), 0.12f);
        assert_ok(ffx_particles_add(water, &drop, NULL, NULL, 1));
    }
    turbulence_run(waves, water, 6);
    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(context, &stats, sizeof stats));
    assert_between((double)stats.memory_peak / (double)turbulence_stats(waves).points, 100, 2500);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, later_spray_needs_no_extra_memory);
    tcase_add_test(tests, the_first_surface_of_spray_needs_no_extra_memory);
    tcase_add_loop_test(tests, points_cover_a_ball_evenly_and_settle, 1, 5);
    tcase_add_test(tests, regularisation_removes_noise_without_shrinking_a_sphere);
    tcase_add_loop_test(tests, a_translating_ball_carries_its_points, 0, 2);
    tcase_add_test(tests, new_liquid_is_covered_and_removed_liquid_loses_its_points);
    tcase_add_test(tests, merging_drops_end_with_one_surface);
    tcase_add_test(tests, the_surface_reaches_the_walls_and_yields_to_a_moving_collider);
    tcase_add_loop_test(tests, a_thin_wall_ends_the_surface, 0, 2);
    tcase_add_test(tests, a_dam_break_under_a_tap_tears_no_holes);
    tcase_add_test(tests, the_defaults_give_the_same_waves_at_any_scale);
}
