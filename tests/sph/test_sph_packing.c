/* New liquid is fitted to the colliders that cut it. */
#include "math/box.h"
#include "scenes/families/body_host.h"
#include "scenes/families/families.h"
#include "scenes/liquid/liquid.h"
#include "support/testing.h"

#include <stdlib.h>

#define SPACING 0.02f
#define RIPPLE_SPEED sqrtf(FFX_STANDARD_GRAVITY *SPACING)
/* So short a step moves nothing but by packing. */
#define INSTANT 1e-7

static const tank_solver solvers[] = {TANK_DFSPH, TANK_WCSPH, TANK_MULLER};

static liquid_tank filled_tank(tank_solver solver, int dimensions)
{
    const liquid_tank tank = tank_create(tank_setup_of(context, solver, dimensions),
                                         (ffx_box){.upper = {0.32f, 1, 0.32f}});
    scene_fill_box(context, tank.water, v3_all(0), v3(0.32f, 0.4f, 0.32f));
    return tank;
}

/* The caller frees them. */
static ffx_vec3 *positions_of(const liquid_tank *tank)
{
    const size_t count = ffx_particles_count(tank->water);
    ffx_vec3 *points = calloc(count, sizeof *points);
    assert_ok(ffx_particles_get_positions(tank->water, points, count));
    return points;
}

/* In spacings, from the nearest site of a fill's lattice in the plane of x and y. */
static float distance_from_lattice(ffx_vec3 point)
{
    return hypotf(remainderf(point.x / SPACING - 0.5f, 1), remainderf(point.y / SPACING - 0.5f, 1));
}

START_TEST(a_neutral_ball_in_new_liquid_gets_no_kick)
{
    uint64_t state = (uint64_t)_i;
    const float radius = draw_uniform(&state, 0.06f, 0.09f);
    const float mass = 1000 * 4 * (float)FFX_PI * powf(radius, 3) / 3;
    const ffx_vec3 start = v3_add_scaled(v3(0.16f, 0.2f, 0.16f), draw_direction(&state, 3), 0.01f);
    liquid_tank tank = filled_tank(TANK_DFSPH, 3);
    host_body ball = host_body_of(tank_add_sphere(&tank, v3_all(0), radius), mass,
                                  0.4f * mass * radius * radius, start);
    for (int frame = 0; frame < 12; frame++)
        host_step(&ball, &tank, TANK_FRAME);
    assert_between(v3_length(ball.linear) / RIPPLE_SPEED, 0, 0.05);
    tank_destroy(&tank);
}
END_TEST

/* A cut lattice has particles at any distance. */
START_TEST(the_first_layer_lies_clear_of_a_solid_and_the_surface_stays)
{
    liquid_tank tank = filled_tank(solvers[_i / 2], 2 + _i % 2);
    const ffx_shape *rock =
        tank_add_sphere(&tank, v3(0.163f, 0.201f, 0.16f * (float)(_i % 2)), 0.1f);
    tank_step(&tank, INSTANT);
    assert_between(liquid_clearance(tank.water, rock) / SPACING, 0.33, 0.55);
    assert_between(liquid_max_speed(tank.water) / RIPPLE_SPEED, 0, 0.01);
    ffx_vec3 *points = positions_of(&tank);
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++)
        if (points[i].y > 0.36f)
            assert_between(distance_from_lattice(points[i]), 0, 1e-3);
    free(points);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_fill_that_fits_is_left_alone)
{
    liquid_tank tank = filled_tank(solvers[_i], 3);
    tank_add_box(&tank, v3(0.1f, 0.1f, -1), v3(0.2f, 0.2f, 1));
    tank_step(&tank, INSTANT);
    ffx_vec3 *points = positions_of(&tank);
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++)
        assert_between(distance_from_lattice(points[i]), 0, 0.01);
    free(points);
    tank_destroy(&tank);
}
END_TEST

static size_t count_in(const liquid_tank *tank, ffx_box box)
{
    ffx_vec3 *points = positions_of(tank);
    size_t count = 0;
    for (size_t i = 0; i < ffx_particles_count(tank->water); i++)
        count += box_contains(box, points[i]);
    free(points);
    return count;
}

START_TEST(packing_takes_no_particle_through_a_shell)
{
    uint64_t state = (uint64_t)_i;
    const ffx_vec3 shift = v3_scale(draw_direction(&state, 3), SPACING);
    const ffx_box inside = {v3_add(v3_all(0.08f), shift), v3_add(v3(0.24f, 0.5f, 0.24f), shift)};
    liquid_tank tank = filled_tank(TANK_DFSPH, 3);
    tank_add_cup(&tank, inside, 0);
    const size_t before = count_in(&tank, inside);
    tank_step(&tank, INSTANT);
    ck_assert_uint_eq(count_in(&tank, inside), before);
    tank_destroy(&tank);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_neutral_ball_in_new_liquid_gets_no_kick, 0, on_device() ? 1 : 6);
    tcase_add_loop_test(tests, the_first_layer_lies_clear_of_a_solid_and_the_surface_stays, 0, 6);
    tcase_add_loop_test(tests, a_fill_that_fits_is_left_alone, 0, 3);
    tcase_add_loop_test(tests, packing_takes_no_particle_through_a_shell, 0, 6);
}
