/* Liquid and cloth on the device, against the CPU. */
#include "support/testing.h"

#include "scenes/liquid/liquid.h"
#include "scenes/sph/agreement.h"

#define SPACING 0.02f
#define WIDTH 0.2f
#define PARTICLE_MASS (1000 * SPACING * SPACING * SPACING)

enum {
    SIDE = 9,
    VERTICES = SIDE * SIDE
};

static ffx_coupling_stats step(const sph_scene *scene, double dt)
{
    assert_ok(ffx_coupling_step_sph(scene->coupling, scene->sph, scene->water, dt));
    ffx_coupling_stats stats;
    assert_ok(ffx_coupling_get_stats(scene->coupling, &stats, sizeof stats));
    return stats;
}

/* No walls, no gravity, no water yet, and a level sheet whose least corner is `origin`. */
static sph_scene weightless_sheet(ffx_context *owner, ffx_vec3 origin, uint32_t side, bool held)
{
    ffx_sph_config config = sph_tank_config(v3_all(1000));
    config.domain.lower = v3_all(-1000);
    config.gravity = v3_all(0);
    config.max_substep = 1e-3;
    ffx_cloth_config fabric;
    assert_ok(ffx_cloth_defaults(&fabric, sizeof fabric));
    fabric.gravity = v3_all(0);
    sph_scene scene = sph_scene_create(owner, &config, SPACING, 3, v3_all(0));
    sph_scene_add_cloth(owner, &scene,
                        sph_sheet_create(owner, &fabric, origin, WIDTH, side, false));
    for (uint32_t a = 0; held && a < side * side; a++)
        assert_ok(ffx_cloth_pin(scene.cloth, &a, 1));
    return scene;
}

START_TEST(a_step_agrees_with_the_cpu_and_repeats)
{
    if (!agreement_cases[_i].cloth)
        return;
    const agreement found = agreement_measure(&agreement_cases[_i], NULL, context);
    assert_between(found.position, 0, AGREEMENT_TOLERANCE);
    assert_between(found.velocity, 0, AGREEMENT_TOLERANCE);
    ck_assert(found.repeats);
}
END_TEST

/* Folds the sheet into a sharp valley, and stretches it along that. */
static void fold(ffx_cloth *cloth, uint32_t side, float stretch)
{
    ffx_vec3 position[VERTICES];
    for (uint32_t a = 0; a < side * side; a++) {
        const uint32_t column = a % side, row = a / side;
        const float across = (float)column / (float)(side - 1) - 0.5f;
        position[a] = v3(0.57f * WIDTH * across, 0.83f * WIDTH * fabsf(across),
                         WIDTH * stretch * ((float)row / (float)(side - 1) + 0.1f * across));
    }
    assert_ok(ffx_cloth_set_positions(cloth, position, (size_t)side * side));
}

/* By id. The caller frees them. */
static float *densities_of(const ffx_particles *water)
{
    const size_t count = ffx_particles_count(water);
    float *density = scene_attribute(water, "density"), *by_id = calloc(count, sizeof *by_id);
    uint64_t *ids = scene_ids(water);
    for (size_t i = 0; i < count; i++)
        by_id[ids[i]] = density[i];
    free(density);
    free(ids);
    return by_id;
}

/* The density includes the samples', and lacks the pairs that cloth separates. */
START_TEST(samples_and_occlusion_are_those_of_the_cpu_as_cloth_stretches)
{
    const uint32_t side = _i % 2 ? 3 : SIDE;
    const ffx_coupling_config config = {sizeof config, 0, _i / 2 ? 0.45f * SPACING : 0, 0};
    sph_scene scenes[2];
    for (int k = 0; k < 2; k++) {
        scenes[k] = weightless_sheet(k ? context : NULL, v3_all(0), side, true);
        assert_ok(ffx_coupling_set_config(scenes[k].coupling, &config));
        scene_fill_box(NULL, scenes[k].water, v3(-0.077f, -0.033f, 0.1f),
                       v3(0.083f, 0.107f, 0.26f));
    }
    for (const float *stretch = (const float[]){1.03f, 1.09f, 2.13f, 1.87f, 0.71f, 0}; *stretch;
         stretch++) {
        uint64_t samples[2];
        float *density[2];
        for (int k = 0; k < 2; k++) {
            fold(scenes[k].cloth, side, *stretch);
            samples[k] = step(&scenes[k], 1e-7).samples;
            density[k] = densities_of(scenes[k].water);
        }
        ck_assert_uint_eq(samples[1], samples[0]);
        for (size_t i = 0; i < ffx_particles_count(scenes[0].water); i++)
            assert_near(density[1][i], density[0][i], 0.1);
        free(density[0]);
        free(density[1]);
    }
    sph_scene_destroy(&scenes[0]);
    sph_scene_destroy(&scenes[1]);
}
END_TEST

/* Straight at the vertices, edges and faces of a rough sheet that comes to meet them. Far from the
 * origin, floats are a thousandth of a spacing apart. */
START_TEST(no_drop_slips_between_triangles)
{
    const ffx_vec3 origin = v3_all(_i ? 300 : 0);
    sph_scene scene = weightless_sheet(context, origin, SIDE, true);
    ffx_vec3 flat[VERTICES], rough[VERTICES], rising[VERTICES];
    uint32_t all[VERTICES];
    assert_ok(ffx_cloth_get_positions(scene.cloth, flat, VERTICES));
    for (uint64_t trial = 0, seed = 0; trial < 12; trial++) {
        for (uint32_t a = 0; a < VERTICES; a++, seed += 2) {
            rough[a] = v3_add(flat[a], v3(0, 0.01f * hash_unit(seed), 0));
            rising[a] = v3(0, 100 + 100 * hash_unit(seed + 1), 0);
            all[a] = a;
        }
        assert_ok(ffx_cloth_set_positions(scene.cloth, rough, VERTICES));
        assert_ok(ffx_cloth_set_pin_velocities(scene.cloth, all, rising, VERTICES));
        assert_ok(ffx_particles_clear(scene.water));
        const uint32_t partner = (const uint32_t[]){0, 1, SIDE, SIDE + 1}[trial % 4];
        for (uint32_t row = 2; row < SIDE - 2; row++)
            for (uint32_t a = row * SIDE + 2; a < (row + 1) * SIDE - 2; a++) {
                ffx_vec3 drop = v3_lerp(flat[a], flat[a + partner], 0.5f);
                drop.y += 0.036f;
                assert_ok(ffx_particles_add(scene.water, &drop, &(ffx_vec3){0, -100, 0}, NULL, 1));
            }
        ck_assert_uint_gt(step(&scene, 2e-4).corrections, 0);
        ck_assert_uint_eq(sph_scene_count_under(&scene, scene.cloth), 0);
    }
    sph_scene_destroy(&scene);
}
END_TEST

/* Thirty-six drops strike the two triangles of a free sheet in one substep. */
START_TEST(a_crowd_of_impacts_keeps_momentum_and_gains_no_energy)
{
    sph_scene scene = weightless_sheet(context, v3_all(0), 2, false);
    const ffx_coupling_config config = {sizeof config, FFX_COUPLING_CCD, 0, 0};
    assert_ok(ffx_coupling_set_config(scene.coupling, &config));
    for (int row = 1; row <= 6; row++)
        for (int column = 1; column <= 6; column++)
            assert_ok(ffx_particles_add(scene.water,
                                        &(ffx_vec3){0.028f * row, 0.0011f, 0.028f * column},
                                        &(ffx_vec3){0, -1000, 0}, NULL, 1));
    ck_assert_uint_eq(step(&scene, 2e-7).corrections, 36);

    ffx_vec3 velocity[4];
    float mass[4];
    assert_ok(ffx_cloth_get_velocities(scene.cloth, velocity, 4));
    assert_ok(ffx_cloth_get_masses(scene.cloth, mass, 4));
    const liquid_means liquid = liquid_measure(scene.water);
    double momentum = liquid.velocity.y, energy = liquid.kinetic; /* Per kg of water. */
    for (int a = 0; a < 4; a++) {
        assert_near(velocity[a].y, -1000, 200);
        momentum += mass[a] / (36 * PARTICLE_MASS) * velocity[a].y;
        energy += mass[a] / (72 * PARTICLE_MASS) * v3_dot(velocity[a], velocity[a]);
    }
    assert_near(momentum, -1000, 1e-3);
    assert_between(energy / 5e5, 0.9, 1);
    sph_scene_destroy(&scene);
}
END_TEST

/* The force on one of the solver's colliders, which drives a sheet into water. */
static float force_through_sheet(ffx_context *owner)
{
    sph_scene scene = weightless_sheet(owner, v3_all(0), SIDE, false);
    scene_fill_box(NULL, scene.water, v3(0.04f, 0, 0.04f), v3(0.16f, 0.06f, 0.16f));
    ffx_shape *piston;
    assert_ok(
        ffx_shape_create_box(owner, v3(-0.1f, -0.1f, -0.1f), v3(0.3f, -0.002f, 0.3f), &piston));
    assert_ok(ffx_shape_set_velocity(piston, v3(0, 1, 0), v3_all(0)));
    assert_ok(ffx_sph_add_collider(scene.sph, piston));
    step(&scene, 0.04);
    ck_assert_uint_eq(sph_scene_count_under(&scene, scene.cloth), 0);
    ffx_vec3 force, torque;
    assert_ok(ffx_sph_get_collider_force(scene.sph, piston, &force, &torque));
    ffx_shape_destroy(piston);
    sph_scene_destroy(&scene);
    return force.y;
}

START_TEST(a_collider_feels_water_through_cloth)
{
    assert_near(force_through_sheet(context) / force_through_sheet(NULL), 1, 0.01);
}
END_TEST

/* The final height of a drop that starts half a millimetre above a pinned sheet, under a lid. */
static float height_under_lid(ffx_context *owner, float lid_height)
{
    sph_scene scene = weightless_sheet(owner, v3_all(0), 2, true);
    ffx_shape *lid;
    assert_ok(ffx_shape_create_box(owner, v3(0, lid_height, 0), v3(WIDTH, 1, WIDTH), &lid));
    assert_ok(ffx_sph_add_collider(scene.sph, lid));
    assert_ok(ffx_particles_add(scene.water, &(ffx_vec3){0.05f, 0.0005f, 0.1f}, NULL, NULL, 1));
    ck_assert_uint_eq(step(&scene, 1e-5).corrections, 1);
    const float height = liquid_measure(scene.water).position.y;
    ffx_shape_destroy(lid);
    sph_scene_destroy(&scene);
    return height;
}

START_TEST(a_collider_wins_over_ccd)
{
    const float narrow = 0.0007f + 0.25f * SPACING; /* The second is what solids keep clear. */
    assert_near(height_under_lid(context, 0.5f), 0.1 * SPACING, 1e-6);
    assert_between(height_under_lid(context, narrow), 0, 0.001);
    assert_near(height_under_lid(context, narrow), height_under_lid(NULL, narrow), 1e-6);
}
END_TEST

static ffx_context_stats traffic(void)
{
    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(context, &stats, sizeof stats));
    return stats;
}

START_TEST(warm_steps_move_no_arrays)
{
    sph_scene scene = weightless_sheet(context, v3_all(0), 25, false);
    scene_fill_box(NULL, scene.water, v3(0, -0.002f, 0), v3(WIDTH, 0.098f, WIDTH));
    step(&scene, 0.002);
    const ffx_context_stats before = traffic();
    const ffx_coupling_stats stats = step(&scene, 0.002);
    const ffx_context_stats after = traffic();
    ck_assert_uint_gt(stats.contact_substeps, stats.substeps);
    ck_assert_uint_eq(after.allocations, before.allocations);
    assert_between(after.bytes_to_device - before.bytes_to_device, 0, 256);
    assert_between(after.bytes_from_device - before.bytes_from_device, 1,
                   2048 * (stats.substeps + 1));
    assert_between(after.device_reads - before.device_reads, 1, 10 * stats.substeps + 4);
    for (const char *const *name =
             (const char *[]){"samples", "contact", "crossing", "cloth", NULL};
         *name; name++) {
        double seconds;
        assert_ok(ffx_coupling_get_stage_time(scene.coupling, *name, &seconds));
        assert_between(seconds, 1e-9, 100);
    }
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(cloth_that_flies_apart_leaves_both_where_they_were)
{
    sph_scene scene = weightless_sheet(context, v3_all(0), SIDE, false);
    scene_fill_box(NULL, scene.water, v3(0, -0.002f, 0), v3(WIDTH, 0.038f, WIDTH));
    step(&scene, 0.002);
    ffx_vec3 before[VERTICES], after[VERTICES], forces[VERTICES];
    for (int a = 0; a < VERTICES; a++)
        forces[a] = v3(0, 1e12f, 0);
    assert_ok(ffx_cloth_get_positions(scene.cloth, before, VERTICES));
    const liquid_means liquid = liquid_measure(scene.water);
    assert_ok(ffx_cloth_set_forces(scene.cloth, forces, VERTICES));
    assert_fails(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, 0.002),
                 FFX_ERROR_UNSTABLE, "cloth");
    assert_ok(ffx_cloth_get_positions(scene.cloth, after, VERTICES));
    ck_assert_mem_eq(after, before, sizeof before);
    assert_near(liquid_measure(scene.water).position.y, liquid.position.y, 1e-9);
    assert_near(liquid_measure(scene.water).velocity.y, liquid.velocity.y, 1e-9);

    memset(forces, 0, sizeof forces);
    assert_ok(ffx_cloth_set_forces(scene.cloth, forces, VERTICES));
    step(&scene, 0.002);
    assert_between(liquid_max_speed(scene.water), 0, 0.5);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_device_takes_only_its_own_solver_and_cloths)
{
    sph_scene here = weightless_sheet(context, v3_all(0), 2, false),
              there = weightless_sheet(NULL, v3_all(0), 2, false);
    assert_refused(ffx_coupling_step_sph(here.coupling, there.sph, here.water, 1e-4),
                   "sph is in another");
    assert_refused(ffx_coupling_step_sph(there.coupling, here.sph, here.water, 1e-4),
                   "sph is in another");
    assert_ok(ffx_coupling_step_sph(here.coupling, here.sph, there.water, 1e-4));
    assert_refused(ffx_coupling_add_cloth(here.coupling, there.cloth), "same context");
    assert_refused(ffx_coupling_add_cloth(there.coupling, here.cloth), "same context");
    sph_scene_destroy(&here);
    sph_scene_destroy(&there);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_step_agrees_with_the_cpu_and_repeats, AGREEMENT_PLAIN_CASES,
                        AGREEMENT_CASES);
    tcase_add_loop_test(tests, samples_and_occlusion_are_those_of_the_cpu_as_cloth_stretches, 0, 4);
    tcase_add_loop_test(tests, no_drop_slips_between_triangles, 0, 2);
    tcase_add_test(tests, a_crowd_of_impacts_keeps_momentum_and_gains_no_energy);
    tcase_add_test(tests, a_collider_feels_water_through_cloth);
    tcase_add_test(tests, a_collider_wins_over_ccd);
    tcase_add_test(tests, warm_steps_move_no_arrays);
    tcase_add_test(tests, cloth_that_flies_apart_leaves_both_where_they_were);
    tcase_add_test(tests, a_device_takes_only_its_own_solver_and_cloths);
}
