/* Thick SPH liquid in larger and longer scenes, and in 3D. */
#include "scenes/liquid/liquid.h"
#include "scenes/sph/viscous.h"
#include "support/testing.h"

/* Even loops run DFSPH, and odd ones WCSPH. */
#define METHOD (_i % 2 ? FFX_SPH_WCSPH : FFX_SPH_DFSPH)
#define CASE (_i / 2)

static void check_flow(steady_flow flow)
{
    assert_between(flow.profile_error, 0, 0.1);
    assert_near(flow.drag, 1, 0.05);
}

/* By then its lowest layers have slid several spacings over each other. */
START_TEST(a_film_keeps_its_profile_as_it_runs)
{
    check_flow(film_flow((viscous_setup){context, METHOD, HONEY, 2, 0}, 45, 8, 60, 10));
}
END_TEST

START_TEST(a_film_has_nusselts_profile_in_3d)
{
    const float viscosity = CASE ? 1000 * HONEY : HONEY;
    check_flow(film_flow((viscous_setup){context, METHOD, viscosity, 3, 0}, 45, 6, 12, 2));
}
END_TEST

START_TEST(a_channel_has_poiseuilles_profile_in_3d)
{
    check_flow(channel_flow((viscous_setup){context, METHOD, HONEY, 3, 0}, 8));
}
END_TEST

START_TEST(a_stretched_rod_has_troutons_viscosity)
{
    assert_near(rod_stretch((viscous_setup){context, METHOD, 0.02f, 3, 0}).strain, 1, 0.1);
}
END_TEST

/* Below a Reynolds number of 1 the only time scale is viscosity / (g height). */
static double slump(ffx_sph_method method, float viscosity)
{
    sph_scene scene = viscous_column((viscous_setup){context, method, viscosity, 2, 0}, 16);
    const double start = liquid_measure(scene.water).position.y;
    assert_ok(ffx_sph_step(scene.sph, scene.water, 10 * viscosity));
    const double fall = start - liquid_measure(scene.water).position.y;
    sph_scene_destroy(&scene);
    return fall;
}

START_TEST(ten_times_the_viscosity_slumps_ten_times_as_slowly)
{
    assert_near(slump(METHOD, 50 * HONEY) / slump(METHOD, 5 * HONEY), 1, 0.1);
}
END_TEST

/* The particles in a slice of the thread, two spacings high, and their mean place. */
static size_t slice_thread(const sph_scene *scene, float height, ffx_vec3 *centre)
{
    ffx_vec3 *position = scene_positions(scene->water), sum = {0};
    size_t count = 0;
    for (size_t i = 0; i < ffx_particles_count(scene->water); i++)
        if (fabsf(position[i].y - height) < VISCOUS_SPACING) {
            sum = v3_add(sum, position[i]);
            count++;
        }
    free(position);
    *centre = v3_scale(sum, 1 / max_f((float)count, 1));
    return count;
}

/* Honey lands straight. The thicker thread buckles, and swings by more than its radius. */
START_TEST(a_poured_thread_stays_whole_and_buckles_if_thick)
{
    const float viscosity = CASE ? 7 * HONEY : HONEY;
    sph_scene scene = viscous_pour((viscous_setup){context, METHOD, viscosity, 3, 0}, 0.12f, 0.3f);
    sph_scene_run(&scene, 28);
    double swing = 0;
    for (int frame = 0; frame < 20; frame++) {
        sph_scene_run(&scene, 1);
        for (int slice = 8; slice < 30; slice++) {
            ffx_vec3 centre;
            ck_assert_uint_gt(slice_thread(&scene, (float)slice * 2 * VISCOUS_SPACING, &centre), 0);
            swing = fmax(swing, hypotf(centre.x, centre.z) / (3 * VISCOUS_SPACING));
        }
    }
    assert_between(swing, CASE ? 1 : 0, CASE ? 10 : 0.5);
    sph_scene_destroy(&scene);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_film_keeps_its_profile_as_it_runs, 0, 2);
    tcase_add_loop_test(tests, a_film_has_nusselts_profile_in_3d, 0, 4);
    tcase_add_loop_test(tests, a_channel_has_poiseuilles_profile_in_3d, 0, 2);
    tcase_add_loop_test(tests, a_stretched_rod_has_troutons_viscosity, 0, 2);
    tcase_add_loop_test(tests, ten_times_the_viscosity_slumps_ten_times_as_slowly, 0, 2);
    tcase_add_loop_test(tests, a_poured_thread_stays_whole_and_buckles_if_thick, 0, 4);
}
