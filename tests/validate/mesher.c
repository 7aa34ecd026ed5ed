/* The mesher on real splashes and on small shapes. Prints the figures of docs/methods/mesher.md. */
#include "scenes/liquid/liquid.h"
#include "scenes/liquid/tank.h"
#include "scenes/surface/surfaces.h"
#include "support/testing.h"

#include <stdio.h>

#define S 0.02f

static const ffx_box no_walls;

typedef struct span {
    double least, most;
} span;

static const span no_span = {INFINITY, -INFINITY};

static void include_fullness(span *range, ffx_mesher *mesher, const ffx_particles *water)
{
    plain_mesh mesh = mesher_run(mesher, water, NULL);
    const char *flaw = surface_flaw(&mesh);
    ck_assert_msg(!flaw, "%s", flaw);
    const double fullness = surface_fullness(&mesh, water);
    *range = (span){fmin(range->least, fullness), fmax(range->most, fullness)};
    surface_free(&mesh);
}

static void step(void *tank, ffx_particles *water, double dt)
{
    (void)water;
    tank_step(tank, dt);
}

START_TEST(a_dam_break_keeps_its_volume_and_settles_flat)
{
    const char *name = _i ? "DFSPH" : "FLIP";
    const ffx_box domain = {{0, 0, 0}, {1.6f, 1.2f, 0.6f}};
    liquid_tank tank = tank_create(tank_setup_of(context, _i ? TANK_DFSPH : TANK_FLIP, 3), domain);
    ffx_mesher *walled = mesher_from(context, mesher_config_in(domain));
    ffx_mesher *bare = mesher_from(context, mesher_config_in(no_walls));
    const ffx_vec3 foot = {1, -1, 0.25f}, head = {1, 2, 0.25f};
    ffx_shape *post;
    assert_ok(ffx_shape_create_cylinder(context, foot, head, 0.1f, &post));
    assert_ok(ffx_mesher_add_collider(walled, tank_adopt(&tank, post)));
    scene_fill_box(context, tank.water, v3_all(0), v3(0.5f, 0.7f, 0.6f));

    span with = no_span, without = no_span;
    for (int shot = 0; shot < 30; shot++) {
        tank_run(&tank, 0.1);
        include_fullness(&with, walled, tank.water);
        include_fullness(&without, bare, tank.water);
    }
    liquid_settled_depth(tank.water, step, &tank);
    plain_mesh mesh = mesher_run(walled, tank.water, NULL);
    const surface_top top = surface_measure_top(&mesh);
    printf("%s dam break: volume %.3f to %.3f, without walls %.3f to %.3f; settled: volume %.3f, "
           "roughness %.3f spacings, tilt %.1f degrees\n",
           name, with.least, with.most, without.least, without.most,
           surface_fullness(&mesh, tank.water), top.roughness / S, top.tilt);
    assert_between(fmin(with.least, without.least), 0.95, 1.05);
    assert_between(fmax(with.most, without.most), 0.95, 1.05);
    assert_between(top.tilt, 0, 3);
    ck_assert_int_eq(surface_euler(&mesh), 0);
    surface_free(&mesh);
    ffx_mesher_destroy(walled);
    ffx_mesher_destroy(bare);
    tank_destroy(&tank);
}
END_TEST

static const struct {
    const char *name;
    int counts[3];
    float jitter, radius, tolerance;
} shapes[] = {
    {"drop", {1, 1, 1}, 0, 0, 0.05f},           {"thread", {40, 1, 1}, 0, 0, 0.15f},
    {"sheet", {40, 40, 1}, 0, 0, 0.15f},        {"scattered sheet", {40, 40, 1}, 0.6f, 0, 0.15f},
    {"double sheet", {40, 40, 2}, 0, 0, 0.15f}, {"cube of 2", {2, 2, 2}, 0, 0, 0.3f},
    {"cube of 3", {3, 3, 3}, 0, 0, 0.15f},      {"cube of 10", {10, 10, 10}, 0, 0, 0.05f},
    {"ball of radius 3", {0}, 0, 3, 0.15f},     {"ball of radius 5", {0}, 0, 5, 0.05f},
    {"ball of radius 15", {0}, 0, 15, 0.05f},   {"spray", {0}, 0, 0, 0.15f},
};

START_TEST(small_shapes_keep_their_volume)
{
    ffx_mesher *mesher = mesher_from(context, mesher_config_in(no_walls));
    span range = no_span;
    for (uint64_t seed = 1; seed <= 10; seed++) {
        ffx_particles *water = scene_water(context, S, 3);
        const ffx_vec3 at = v3(hash_unit(seed), hash_unit(~seed), hash_unit(seed << 8));
        if (shapes[_i].radius > 0) {
            ffx_shape *ball;
            assert_ok(ffx_shape_create_sphere(context, at, shapes[_i].radius * S, &ball));
            assert_ok(ffx_particles_fill(water, ball, v3_all(0)));
            ffx_shape_destroy(ball);
        } else if (shapes[_i].counts[0] > 0) {
            liquid_add_lattice(water, at, shapes[_i].counts, shapes[_i].jitter, seed);
        } else {
            liquid_add_cloud(water, (ffx_box){at, v3_add(at, v3_all(30 * S))}, 1350, seed);
        }
        include_fullness(&range, mesher, water);
        ffx_particles_destroy(water);
    }
    printf("%s: volume %.2f to %.2f\n", shapes[_i].name, range.least, range.most);
    assert_near(range.least, 1, shapes[_i].tolerance);
    assert_near(range.most, 1, shapes[_i].tolerance);
    ffx_mesher_destroy(mesher);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, small_shapes_keep_their_volume, 0, sizeof shapes / sizeof *shapes);
    tcase_add_loop_test(tests, a_dam_break_keeps_its_volume_and_settles_flat, 0, 2);
}
