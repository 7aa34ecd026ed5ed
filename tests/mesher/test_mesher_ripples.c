/* The mesh of a liquid with turbulence. */
#include "scenes/surface/surfaces.h"
#include "scenes/surface/turbulence_liquids.h"
#include "support/testing.h"

#define BUMP 0.002f

static const ffx_box channel = {{0, 0, 0}, {0.48f, 0.4f, 0.12f}};
static const ffx_box no_walls;

static void assert_manifold(const plain_mesh *mesh)
{
    const char *flaw = surface_flaw(mesh);
    ck_assert_msg(!flaw, "%s", flaw);
}

/* Turbulence with a standing wave along x, at rest. */
static ffx_turbulence *painted(const ffx_particles *water, ffx_box tank, float detail,
                               double wavelength, float height)
{
    ffx_turbulence_config config = turbulence_config_in(tank);
    config.strength = 0;
    config.detail = detail;
    config.max_height = 1;
    config.speed = 0.25f;
    ffx_turbulence *waves = turbulence_from(context, config);
    turbulence_run(waves, water, 2);
    surface_points points = surface_points_of(waves);
    for (size_t i = 0; i < points.count; i++)
        points.heights[i] = height * (float)cos(2 * FFX_PI / wavelength * points.positions[i].x);
    assert_ok(ffx_turbulence_set_heights(waves, points.heights, points.count));
    assert_ok(ffx_turbulence_step(waves, water, 1e-6));
    surface_points_free(&points);
    return waves;
}

/* The shortest default waves, six point spacings long, at three details. */
START_TEST(a_painted_wave_appears_on_the_liquid_at_its_height)
{
    const float detail = (float[]){1, 2, 4}[_i], depth = 0.08f;
    const double wavelength = 6 * LIQUID_SPACING / detail, k = 2 * FFX_PI / wavelength;
    ffx_particles *water = liquid_block(context, (ffx_box){{0}, {0.48f, depth, 0.12f}}, 0);
    ffx_turbulence *waves = painted(water, channel, detail, wavelength, BUMP / detail);
    ffx_mesher *mesher = mesher_from(context, mesher_config_in(channel));
    plain_mesh mesh = mesher_run(mesher, water, waves);
    assert_manifold(&mesh);
    assert_near(surface_fullness(&mesh, water), 1, 0.02);

    double count = 0, level = 0, wave = 0, tilt = 0;
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const ffx_vec3 at = mesh.vertices[i];
        assert_between(box_contains(channel, at), 1, 1);
        if (mesh.normals[i].y < -0.99f)
            assert_between(at.y, 0, 0);
        if (at.y < depth / 2 || at.z < 0.03f || at.z > 0.09f || at.x < 0.12f || at.x > 0.36f)
            continue;
        count++;
        level += at.y;
        wave += 2 * (at.y - depth) * cos(k * at.x);
        tilt += 2 * mesh.normals[i].x / mesh.normals[i].y * sin(k * at.x);
    }
    plain_mesh calm = mesher_run(mesher, water, NULL);
    assert_near(level / count, surface_measure_top(&calm).height, 0.02 * LIQUID_SPACING);
    surface_free(&calm);
    assert_near(wave / count / (BUMP / detail), 1, 0.1);
    assert_near(tilt / count / (k * BUMP / detail), 1, 0.25);
    surface_free(&mesh);
    ffx_mesher_destroy(mesher);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

START_TEST(velocities_tell_where_the_waves_go_next)
{
    const double wavelength = 0.12, dt = 0.004;
    ffx_particles *water = liquid_block(context, (ffx_box){{0}, {0.48f, 0.08f, 0.12f}}, 0);
    ffx_turbulence *waves = painted(water, channel, 2, wavelength, BUMP);
    assert_ok(ffx_turbulence_step(waves, water, 0.12)); /* A quarter period. */
    ffx_mesher *mesher = mesher_from(context, mesher_config_in(channel));
    plain_mesh now = mesher_run(mesher, water, waves);
    assert_ok(ffx_turbulence_step(waves, water, dt));
    plain_mesh next = mesher_run(mesher, water, waves);
    ck_assert_uint_eq(now.vertex_count, next.vertex_count);
    double product = 0, norm = 0;
    for (size_t i = 0; i < now.vertex_count; i++) {
        const double rate = (next.vertices[i].y - now.vertices[i].y) / dt;
        product += rate * now.velocities[i].y;
        norm += rate * rate;
    }
    assert_near(product / norm, 1, 0.1);
    surface_free(&now);
    surface_free(&next);
    ffx_mesher_destroy(mesher);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

/* Troughs as deep as the sheet is thick, on both its sides at once, and on a lone drop. */
START_TEST(sheets_and_drops_are_not_turned_inside_out)
{
    ffx_particles *water = scene_water(context, LIQUID_SPACING, 3);
    liquid_add_lattice(water, v3_all(0), _i ? (int[]){1, 1, 1} : (int[]){12, 1, 12}, 0, 0);
    ffx_turbulence *waves = painted(water, no_walls, 2, 0.12, -LIQUID_SPACING);
    ffx_mesher *mesher = mesher_from(context, mesher_config_in(no_walls));
    plain_mesh calm = mesher_run(mesher, water, NULL), mesh = mesher_run(mesher, water, waves);
    assert_manifold(&mesh);
    assert_between(surface_volume(&mesh) / surface_volume(&calm), 0.8, _i ? 1.5 : 1.25);
    surface_free(&calm);
    surface_free(&mesh);
    ffx_mesher_destroy(mesher);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

static uint64_t mesh_a_splash(ffx_context *own)
{
    liquid_splash splash = splash_create(own, 0.4f);
    ffx_turbulence *waves = turbulence_from(own, turbulence_config_in(splash.tank));
    for (int frame = 0; frame < 12; frame++) {
        splash_advance(&splash, LIQUID_FRAME);
        turbulence_run(waves, splash.water, 1);
    }
    ffx_mesher *mesher = mesher_from(own, mesher_config_in(splash.tank));
    plain_mesh calm = mesher_run(mesher, splash.water, NULL);
    plain_mesh mesh = mesher_run(mesher, splash.water, waves);
    assert_manifold(&mesh);
    assert_near(surface_volume(&mesh) / surface_volume(&calm), 1, 0.01);
    const uint64_t hash = surface_hash(&mesh);
    ck_assert_uint_ne(hash, surface_hash(&calm));
    surface_free(&calm);
    surface_free(&mesh);
    ffx_mesher_destroy(mesher);
    ffx_turbulence_destroy(waves);
    splash_destroy(&splash);
    return hash;
}

START_TEST(a_splash_keeps_its_volume_and_its_bits)
{
    assert_same_bits_at_any_thread_count(mesh_a_splash);
}
END_TEST

START_TEST(turbulence_of_another_liquid_is_refused)
{
    ffx_particles *water = liquid_ball(context, v3_all(0), 0.04f);
    ffx_particles *other = scene_water(context, 0.05f, 3);
    ffx_turbulence *waves = turbulence_from(context, turbulence_config_in(no_walls));
    ffx_mesher *mesher = mesher_from(context, mesher_config_in(no_walls));
    plain_mesh calm = mesher_run(mesher, water, NULL), unstepped = mesher_run(mesher, water, waves);
    ck_assert_uint_eq(surface_hash(&calm), surface_hash(&unstepped));
    turbulence_run(waves, water, 1);
    ffx_mesh *mesh;
    assert_refused(ffx_mesher_build(mesher, other, waves, &mesh), "step it with them first");
    surface_free(&calm);
    surface_free(&unstepped);
    ffx_mesher_destroy(mesher);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(other);
    ffx_particles_destroy(water);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_painted_wave_appears_on_the_liquid_at_its_height, 0, 3);
    tcase_add_test(tests, velocities_tell_where_the_waves_go_next);
    tcase_add_loop_test(tests, sheets_and_drops_are_not_turned_inside_out, 0, 2);
    tcase_add_test(tests, a_splash_keeps_its_volume_and_its_bits);
    tcase_add_test(tests, turbulence_of_another_liquid_is_refused);
}
