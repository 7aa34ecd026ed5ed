/* The waves, against the wave equation's own solutions. */
#include "scenes/surface/turbulence_liquids.h"
#include "support/testing.h"

#define SPEED 0.25f
#define BUMP 0.001f /* Metres: the height of the waves that are painted on. */

static const ffx_box channel = {{0, 0, 0}, {0.72f, 0.4f, 0.12f}};
static const ffx_box no_walls;

static ffx_particles *pool_in(ffx_box tank, float jitter)
{
    tank.upper.y = 0.08f;
    return liquid_block(context, tank, jitter);
}

/* No sources, and clamps that are out of the way. */
static ffx_turbulence_config free_waves_in(ffx_box domain)
{
    ffx_turbulence_config config = turbulence_config_in(domain);
    config.strength = 0;
    config.speed = SPEED;
    config.max_height = 1;
    config.rounds = 1;
    return config;
}

typedef double (*profile)(ffx_vec3 position, double parameter);

static void paint(ffx_turbulence *waves, profile shape, double parameter)
{
    surface_points points = surface_points_of(waves);
    for (size_t i = 0; i < points.count; i++)
        points.heights[i] = BUMP * (float)shape(points.positions[i], parameter);
    assert_ok(ffx_turbulence_set_heights(waves, points.heights, points.count));
    surface_points_free(&points);
}

/* How much of a painted shape the heights hold: 1 just after painting. */
static double share_of(const ffx_turbulence *waves, profile shape, double parameter)
{
    surface_points points = surface_points_of(waves);
    double product = 0, norm = 0;
    for (size_t i = 0; i < points.count; i++) {
        const double value = shape(points.positions[i], parameter);
        product += value * points.heights[i];
        norm += value * value;
    }
    surface_points_free(&points);
    return product / (norm * BUMP);
}

/* Of a standing wave in rad/s, from the half period between its first two zeros. */
static double frequency_of(ffx_turbulence *waves, const ffx_particles *water, profile shape,
                           double parameter, double dt)
{
    paint(waves, shape, parameter);
    double zeros[2] = {0}, before = 1;
    for (int step = 0, found = 0; found < 2; step++) {
        ck_assert_int_lt(step, 100);
        assert_ok(ffx_turbulence_step(waves, water, dt));
        const double now = share_of(waves, shape, parameter);
        scene_plot("height", dt * (step + 1), now);
        if (before * now < 0)
            zeros[found++] = dt * (step + before / (before - now));
        before = now;
    }
    return FFX_PI / (zeros[1] - zeros[0]);
}

static double legendre(ffx_vec3 position, double degree)
{
    const double x = v3_dot(v3_unit(position), v3(0.48f, 0.6f, 0.64f));
    double before = 1, now = x;
    for (int l = 1; l < degree; l++) {
        const double next = ((2 * l + 1) * x * now - l * before) / (l + 1);
        before = now;
        now = next;
    }
    return now;
}

START_TEST(a_sphere_has_the_eigenvalues_of_spherical_harmonics)
{
    const int degree = _i;
    ffx_particles *water = liquid_ball(context, v3_all(0), 0.08f);
    ffx_turbulence *waves = turbulence_from(context, free_waves_in(no_walls));
    turbulence_run(waves, water, 8);
    surface_points points = surface_points_of(waves);
    double radius = 0;
    for (size_t i = 0; i < points.count; i++)
        radius += v3_length(points.positions[i]) / (double)points.count;

    const double expected = degree * (degree + 1) / (radius * radius);
    const double frequency =
        frequency_of(waves, water, legendre, degree, 0.25 / (SPEED * sqrt(expected)));
    assert_near(frequency * frequency / (SPEED * SPEED) / expected, 1, 0.03);
    surface_points_free(&points);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

static double cosine(ffx_vec3 position, double wavelength)
{
    return cos(2 * FFX_PI * position.x / wavelength);
}

START_TEST(a_plane_wave_has_the_set_speed)
{
    const double wavelengths[] = {0.24, 0.12, 0.06}, tolerances[] = {0.02, 0.03, 0.08};
    const double wavelength = wavelengths[_i];
    ffx_particles *water = pool_in(channel, 0);
    ffx_turbulence *waves = turbulence_from(context, free_waves_in(channel));
    turbulence_run(waves, water, 8);
    const double frequency =
        frequency_of(waves, water, cosine, wavelength, wavelength / SPEED / 24);
    assert_near(frequency * wavelength / (2 * FFX_PI) / SPEED, 1, tolerances[_i]);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

static double ridge(ffx_vec3 position, double centre)
{
    return exp(-pow((position.x - centre) / 0.05, 2));
}

/* A ridge splits in two. One half returns upright from the wall, which is the tank's in the first
 * run and a collider in the second. */
START_TEST(a_wave_reflects_from_a_wall)
{
    ffx_box tank = channel;
    tank.lower.x = _i ? -0.2f : 0;
    ffx_particles *water = pool_in(channel, 0);
    ffx_turbulence *waves = turbulence_from(context, free_waves_in(tank));
    ffx_shape *wall;
    assert_ok(ffx_shape_create_half_space(context, v3_all(0), v3(1, 0, 0), &wall));
    if (_i)
        assert_ok(ffx_turbulence_add_collider(waves, wall));
    turbulence_run(waves, water, 8);
    paint(waves, ridge, 0.15);
    for (int step = 0; step < 12; step++)
        assert_ok(ffx_turbulence_step(waves, water, 0.1));

    const double half = 0.5 * exp(-1.2 * turbulence_stats(waves).damping);
    assert_near(share_of(waves, ridge, 0.15) / half, 1, 0.06);
    assert_near(share_of(waves, ridge, 0.45) / half, 1, 0.06);
    assert_near(share_of(waves, ridge, 0.3) / half, 0, 0.06);
    ffx_shape_destroy(wall);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

START_TEST(heights_decay_at_the_set_damping)
{
    ffx_particles *water = pool_in(channel, 0);
    ffx_turbulence_config config = free_waves_in(channel);
    config.damping = 1.5f;
    ffx_turbulence *waves = turbulence_from(context, config);
    turbulence_run(waves, water, 4);
    paint(waves, cosine, 0.24);
    assert_ok(ffx_turbulence_step(waves, water, 0.24 / SPEED));
    assert_near(share_of(waves, cosine, 0.24) / exp(-1.5 * 0.24 / SPEED), 1, 0.03);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

static double noise(ffx_vec3 position, double scale)
{
    return 2 * hash_unit((uint64_t)(int64_t)(scale * v3_dot(position, v3(1, 3, 7)))) - 1;
}

START_TEST(noise_does_not_grow_at_the_least_damping)
{
    liquid_splash splash = splash_create(context, 0.6f);
    ffx_turbulence_config config = free_waves_in(splash.tank);
    config.damping = 1e-9f;
    ffx_turbulence *waves = turbulence_from(context, config);
    for (int frame = 0; frame < 20; frame++) {
        splash_advance(&splash, LIQUID_FRAME);
        turbulence_run(waves, splash.water, 1);
    }
    paint(waves, noise, 1e6);
    assert_ok(ffx_turbulence_step(waves, splash.water, 2000 * LIQUID_FRAME));
    assert_between(turbulence_stats(waves).max_height / BUMP, 0, 0.1);
    ffx_turbulence_destroy(waves);
    splash_destroy(&splash);
}
END_TEST

START_TEST(normals_follow_the_displaced_surface)
{
    ffx_particles *water = pool_in(channel, 0);
    ffx_turbulence *waves = turbulence_from(context, free_waves_in(channel));
    turbulence_run(waves, water, 10);
    surface_points flat = surface_points_of(waves);
    const double k = 2 * FFX_PI / 0.24, height = 0.01;
    for (size_t i = 0; i < flat.count; i++)
        flat.heights[i] = (float)(height * cos(k * flat.positions[i].x));
    assert_ok(ffx_turbulence_set_heights(waves, flat.heights, flat.count));
    assert_ok(ffx_turbulence_step(waves, water, 1e-6));
    surface_points points = surface_points_of(waves);
    for (size_t i = 0; i < points.count; i++) {
        const ffx_vec3 normal = points.normals[i];
        assert_near(v3_length(normal), 1, 1e-5);
        assert_near(normal.x / normal.y, height * k * sin(k * points.positions[i].x), 0.04);
        assert_near(points.positions[i].y - points.heights[i], flat.positions[0].y, 0.001);
    }
    surface_points_free(&flat);
    surface_points_free(&points);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

/* On a lattice, fully jittered, and fully jittered around a post. */
START_TEST(a_still_pool_stays_flat)
{
    const ffx_box tank = {{0, 0, 0}, {0.48f, 0.4f, 0.4f}};
    ffx_particles *water = pool_in(tank, _i ? 1 : 0);
    ffx_turbulence *waves = turbulence_from(context, turbulence_config_in(tank));
    ffx_shape *post;
    assert_ok(
        ffx_shape_create_cylinder(context, v3(0.2f, -1, 0.2f), v3(0.2f, 1, 0.2f), 0.1f, &post));
    if (_i == 2) {
        assert_ok(ffx_particles_remove_inside(water, post, NULL));
        assert_ok(ffx_turbulence_add_collider(waves, post));
    }
    turbulence_run(waves, water, 20);
    assert_between(turbulence_stats(waves).max_height, 0, 1e-6);
    surface_points points = surface_points_of(waves);
    for (size_t i = 0; i < points.count; i++)
        assert_between(points.normals[i].y, 0.98, 1.001);
    surface_points_free(&points);
    ffx_shape_destroy(post);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

/* The height that waves reach in a third of a second on a cube, whose edges are sources. */
static float height_on_a_cube(ffx_turbulence_config config, int frames)
{
    ffx_particles *water = liquid_block(context, (ffx_box){{0, 0, 0}, v3_all(0.16f)}, 0);
    ffx_turbulence *waves = turbulence_from(context, config);
    float highest = 0;
    for (int frame = 0; frame < frames; frame++) {
        assert_ok(ffx_turbulence_step(waves, water, 1.0 / 3 / frames));
        highest = max_f(turbulence_stats(waves).max_height, highest);
    }
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
    return highest;
}

START_TEST(a_curved_drop_gets_waves_as_the_settings_say)
{
    ffx_turbulence_config plain = turbulence_config_in(no_walls);
    plain.rounds = 1;
    plain.strength = 0.5f;
    const float height = height_on_a_cube(plain, 20);
    assert_between(height, 0.001, 0.009);
    assert_near(height_on_a_cube(plain, 40) / height, 1, 0.2);

    ffx_turbulence_config config = plain;
    config.strength = 0.25f;
    assert_near(height_on_a_cube(config, 20) / height, 0.5, 0.01);
    config.octaves = 2;
    assert_between(height_on_a_cube(config, 20) / height, 0.6, 2);
    config = plain;
    config.max_height = 0.0005f;
    assert_near(height_on_a_cube(config, 20), 0.0005, 1e-8);
    config = plain;
    config.curvature_radius = 0.01f;
    assert_near(height_on_a_cube(config, 20), 0, 0);
}
END_TEST

START_TEST(a_splash_gets_waves)
{
    liquid_splash splash = splash_create(context, 0.6f);
    ffx_turbulence *waves = turbulence_from(context, turbulence_config_in(splash.tank));
    for (int frame = 0; frame < 40; frame++) {
        splash_advance(&splash, LIQUID_FRAME);
        turbulence_run(waves, splash.water, 1);
    }
    surface_points points = surface_points_of(waves);
    double squares = 0;
    for (size_t i = 0; i < points.count; i++)
        squares += points.heights[i] * points.heights[i];
    assert_between(sqrt(squares / points.count), 0.0003, 0.005);
    surface_points_free(&points);
    ffx_turbulence_destroy(waves);
    splash_destroy(&splash);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_sphere_has_the_eigenvalues_of_spherical_harmonics, 1, 4);
    tcase_add_loop_test(tests, a_plane_wave_has_the_set_speed, 0, 3);
    tcase_add_loop_test(tests, a_wave_reflects_from_a_wall, 0, 2);
    tcase_add_test(tests, heights_decay_at_the_set_damping);
    tcase_add_test(tests, noise_does_not_grow_at_the_least_damping);
    tcase_add_test(tests, normals_follow_the_displaced_surface);
    tcase_add_loop_test(tests, a_still_pool_stays_flat, 0, 3);
    tcase_add_test(tests, a_curved_drop_gets_waves_as_the_settings_say);
    tcase_add_test(tests, a_splash_gets_waves);
}
