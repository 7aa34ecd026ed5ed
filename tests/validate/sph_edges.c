/* DFSPH's buoyancy on drawn solids with sharp edges, against Archimedes'. */
#include "scenes/families/families.h"
#include "scenes/families/lathe.h"
#include "support/testing.h"

/* A box, or a cylinder along y. Sets `volume`. */
static ffx_shape *add_solid(liquid_tank *tank, bool round, ffx_vec3 half, double *volume)
{
    *volume = round ? 2 * FFX_PI * half.x * half.x * half.y : 8.0 * half.x * half.y * half.z;
    return round ? tank_add_cylinder(tank, v3(0, half.y, 0), half.x)
                 : tank_add_box(tank, v3_scale(half, -1), half);
}

/* A solid is 5 to 8 spacings across, and every third is square to the lattice. */
static scene_metrics family_edged(ffx_context *owner, tank_solver solver, unsigned seed)
{
    uint64_t state = seed;
    const scene_scale scale = draw_scale(&state, 3);
    liquid_tank tank =
        scaled_tank(owner, solver, &scale, (ffx_box){.upper = {19, 40, 19}}, v3(0, 1, 0));
    scene_fill_box(owner, tank.water, scaled_to_world(&scale, v3_all(0)),
                   scaled_to_world(&scale, v3(19, 21, 19)));
    float half[3];
    for (int k = 0; k < 3; k++)
        half[k] = scale.spacing * draw_uniform(&state, 2.5f, 4);
    const bool round = seed % 2;
    double volume;
    ffx_shape *solid = add_solid(&tank, round, v3(half[0], half[1], half[2]), &volume);
    const ffx_vec3 axis = draw_direction(&state, 3);
    const float angle = seed % 3 ? draw_uniform(&state, 0, FFX_PI) : 0;
    must(ffx_shape_set_pose(solid, scaled_to_world(&scale, v3_all(9.5f)), quat_about(axis, angle)));

    double lift = 0;
    for (int frame = 0; frame < 3 * scale.frame_rate; frame++) {
        tank_step(&tank, scaled_frame(&scale));
        if (frame >= 2 * scale.frame_rate)
            lift += tank_force(&tank, solid).y / scale.frame_rate;
    }
    scene_metrics result = {
        .metrics = {{"lift", lift / (1000 * FFX_STANDARD_GRAVITY * volume) - 1, 0.025}}};
    describe_scene(&result, &scale, "%s", round ? "cylinder" : "box");
    tank_destroy(&tank);
    return result;
}

START_TEST(sharp_edges_add_no_buoyancy)
{
    ck_assert_uint_eq(family_count_failures("edged", family_edged, context, TANK_DFSPH, 24), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sharp_edges_add_no_buoyancy);
}
