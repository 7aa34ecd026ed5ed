/* Cloth without contact on the device against the CPU, and where its state lives. */
#include "cloth/cloth_device.h"
#include "scenes/cloth/cloth_sheets.h"
#include "scenes/liquid/tank.h"
#include "support/shortage.h"

#include <pthread.h>

#define STEP 0.003

enum {
    SMALL = 13,  /* Vertices a side for one tile. */
    MEDIUM = 33, /* For several tiles in one work-group. */
    LARGE = 57   /* For a work-group on each tile. */
};

static ffx_context_stats traffic(void)
{
    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(context, &stats, sizeof stats));
    return stats;
}

static ffx_vec3 pin_force(const ffx_cloth *cloth)
{
    ffx_vec3 force;
    assert_ok(ffx_cloth_get_pin_force(cloth, &force));
    return force;
}

static ffx_cloth_config windy(ffx_cloth_method method)
{
    ffx_cloth_config config = sheet_defaults();
    config.method = method;
    config.self_collision = 0;
    config.air_density = 1.2f;
    config.wind = v3(3, 9, 1);
    config.bend_stiffness = 1e-3f;
    return config;
}

/* A shaken flag. One pin moves to a target for a step and a half, and another keeps its
 * velocity. */
static ffx_cloth *flag(ffx_context *owner, sheet_kind kind, uint32_t side,
                       const ffx_cloth_config *config)
{
    ffx_cloth *cloth = sheet_create(owner, kind, side, config);
    const size_t count = cloth->vertex_count;
    ffx_vec3 *noise = calloc(count, sizeof *noise);
    for (size_t i = 0; i < count; i++)
        noise[i] = v3(hash_unit(3 * i) - 0.5f, hash_unit(3 * i + 1), hash_unit(3 * i + 2));
    sheet_pin_corners(cloth, side, 3);
    assert_ok(ffx_cloth_set_velocities(cloth, noise, count));
    for (size_t i = 0; i < count; i++)
        noise[i] = v3_scale(noise[i], 5 / (float)count);
    assert_ok(ffx_cloth_set_forces(cloth, noise, count));
    assert_ok(
        ffx_cloth_move_pins(cloth, (uint32_t[]){0}, &(ffx_vec3){0, 0.004f, 0}, 1, 1.5 * STEP));
    assert_ok(ffx_cloth_set_pin_velocities(cloth, (uint32_t[]){side - 1}, &(ffx_vec3){1, 0, 0}, 1));
    free(noise);
    return cloth;
}

static ffx_cloth *small_flag(ffx_context *owner)
{
    const ffx_cloth_config config = windy(FFX_CLOTH_XPBD);
    return flag(owner, SHEET_GRID, SMALL, &config);
}

static void stretch(ffx_cloth *cloth, float factor)
{
    ffx_vec3 *positions = sheet_positions(cloth);
    for (size_t i = 0; i < cloth->vertex_count; i++)
        positions[i].z *= factor;
    assert_ok(ffx_cloth_set_positions(cloth, positions, cloth->vertex_count));
    free(positions);
}

static uint64_t hash_of(const ffx_cloth *cloth)
{
    const size_t bytes = cloth->vertex_count * sizeof(ffx_vec4);
    return scene_hash(scene_hash(0, readable(cloth)->position, bytes), cloth->velocity, bytes);
}

static void assert_agree(const ffx_cloth *cpu, const ffx_cloth *device)
{
    const ffx_cloth_stats ours = sheet_stats(device), theirs = sheet_stats(cpu);
    ck_assert_uint_eq(ours.substeps, theirs.substeps);
    assert_near(ours.max_strain, theirs.max_strain, 1e-4);
    assert_near(ours.max_speed / theirs.max_speed, 1, 1e-3);
    assert_between(v3_distance(pin_force(device), pin_force(cpu)) / v3_length(pin_force(cpu)), 0,
                   1e-3);
    readable(device);
    float apart = 0, faster = 0;
    for (size_t i = 0; i < cpu->vertex_count; i++) {
        apart = max_f(apart, v3_distance(device->position[i].xyz, cpu->position[i].xyz));
        faster = max_f(faster, v3_distance(device->velocity[i].xyz, cpu->velocity[i].xyz));
    }
    /* Rounding errors add up as a random walk, and a stiffened limit takes hundreds of substeps. */
    const double walk = sqrt(fmax(theirs.substeps / 50.0, 1));
    assert_between(apart, 0, 2e-6 * walk);
    assert_between(faster / theirs.max_speed, 0, 2e-3 * walk);
}

/* Stretched, it needs the strain limit and the tethers. */
START_TEST(steps_agree_with_the_cpu_and_repeat)
{
    ffx_cloth_config config = windy(_i % 2 ? FFX_CLOTH_FORCES : FFX_CLOTH_XPBD);
    const bool limited = _i / 4 % 2;
    const uint32_t side = (uint32_t[]){SMALL, MEDIUM, LARGE}[_i / 8];
    config.strain_limit = limited ? 0.02f : 0;
    ffx_cloth *cloths[3];
    for (int k = 0; k < 3; k++) {
        cloths[k] = flag(k ? context : NULL, _i / 2 % 2, side, &config);
        stretch(cloths[k], limited ? 1.021f : 1);
        for (int step = 0; step < 2; step++)
            assert_ok(ffx_cloth_step(cloths[k], STEP));
    }
    assert_agree(cloths[0], cloths[1]);
    assert_near(cloths[1]->position[0].xyz.y, 0.004f, 0);
    ck_assert(hash_of(cloths[1]) == hash_of(cloths[2]));
    for (int k = 0; k < 3; k++)
        ffx_cloth_destroy(cloths[k]);
}
END_TEST

START_TEST(a_run_takes_one_launch_or_four_a_substep)
{
    const ffx_cloth_config config = windy(FFX_CLOTH_XPBD);
    ffx_cloth *cloth = flag(context, SHEET_GRID, _i ? LARGE : MEDIUM, &config);
    const uint64_t before = traffic().launches;
    assert_ok(ffx_cloth_step(cloth, 0.001));
    const ffx_substep_plan plan = cloth->group->run.members->plan;
    const uint32_t held = ffx_cloth_bend_every(cloth, plan), bends = (plan.count + held - 1) / held;
    const uint64_t marks = 3, pins = 1, run = _i ? 1 + 2 * bends + 4 * plan.count : 1;
    ck_assert_uint_eq(traffic().launches - before, marks + pins + run);
    double seconds;
    assert_ok(ffx_cloth_get_stage_time(cloth, "springs", &seconds));
    assert_between(seconds, 1e-7, 60);
    ffx_cloth_destroy(cloth);
}
END_TEST

static void animate(ffx_cloth *cloth, int frame)
{
    ffx_cloth_config config = windy(FFX_CLOTH_XPBD);
    config.wind.x = (float)frame;
    assert_ok(ffx_cloth_set_config(cloth, &config));
    const ffx_vec3 target = {0, 0.002f * (float)frame, 0};
    assert_ok(ffx_cloth_move_pins(cloth, (uint32_t[]){0}, &target, 1, STEP));
}

START_TEST(a_frame_moves_no_arrays_and_a_reader_downloads_once)
{
    ffx_cloth *cloths[] = {small_flag(NULL), small_flag(context)}, *cloth = cloths[1];
    static const ffx_vec3 forces[SMALL * SMALL] = {[50] = {0, 1, 0}};
    for (int k = 0; k < 2; k++)
        assert_ok(ffx_cloth_step(cloths[k], STEP));
    const uint64_t allocations = context->allocations;
    const ffx_context_stats before = traffic();
    for (int k = 0; k < 2; k++) {
        animate(cloths[k], 1);
        assert_ok(ffx_cloth_set_forces(cloths[k], forces, cloth->vertex_count));
        assert_ok(ffx_cloth_step(cloths[k], STEP));
    }
    ck_assert(sheet_stats(cloth).max_speed > 0 && v3_length(pin_force(cloth)) > 0);
    const ffx_context_stats after = traffic();
    ck_assert(context->allocations == allocations);
    assert_between(after.bytes_to_device - before.bytes_to_device - sizeof forces, 0, 100);
    assert_between(after.bytes_from_device - before.bytes_from_device, 1, 1024);
    assert_between(after.device_reads - before.device_reads, 1, 3);

    assert_agree(cloths[0], cloth);
    free(sheet_positions(cloth));
    ck_assert_uint_eq(traffic().device_reads - after.device_reads, 3);
    assert_ok(ffx_cloth_step(cloth, STEP));
    assert_between(traffic().bytes_to_device - after.bytes_to_device, 0, 100);
    for (int k = 0; k < 2; k++)
        ffx_cloth_destroy(cloths[k]);
}
END_TEST

/* Read or write access on the host, before or after the pins are moved. */
START_TEST(visits_to_the_host_change_nothing)
{
    ffx_cloth *cloths[] = {small_flag(context), small_flag(context)};
    for (int frame = 0; frame < 5; frame++) {
        for (int k = 0; k < 2; k++) {
            if (k == 1 && frame % 2 == 0)
                (void)(_i ? writable(cloths[k]) : readable(cloths[k]));
            animate(cloths[k], frame);
            if (k == 1) {
                (void)(_i ? writable(cloths[k]) : readable(cloths[k]));
                assert_near(cloths[k]->velocity[0].xyz.y, frame ? 0.002 / STEP : 0, 1e-5);
            }
            assert_ok(ffx_cloth_step(cloths[k], STEP));
        }
        assert_near(v3_distance(pin_force(cloths[0]), pin_force(cloths[1])), 0, 1e-5);
    }
    ck_assert(hash_of(cloths[0]) == hash_of(cloths[1]));
    for (int k = 0; k < 2; k++)
        ffx_cloth_destroy(cloths[k]);
}
END_TEST

START_TEST(pins_and_fabric_change_between_steps)
{
    ffx_cloth *cloths[] = {small_flag(NULL), small_flag(context)};
    ffx_cloth_config config = windy(FFX_CLOTH_FORCES);
    config.areal_density = 0.5f;
    for (int k = 0; k < 2; k++) {
        assert_ok(ffx_cloth_step(cloths[k], STEP));
        assert_ok(ffx_cloth_unpin(cloths[k], (uint32_t[]){0}, 1));
        assert_ok(ffx_cloth_pin(cloths[k], (uint32_t[]){70}, 1));
        assert_ok(ffx_cloth_step(cloths[k], STEP));
        assert_ok(ffx_cloth_set_config(cloths[k], &config));
        assert_ok(ffx_cloth_set_forces(cloths[k], NULL, 0));
        assert_ok(ffx_cloth_step(cloths[k], STEP));
    }
    assert_agree(cloths[0], cloths[1]);
    for (int k = 0; k < 2; k++)
        ffx_cloth_destroy(cloths[k]);
}
END_TEST

START_TEST(a_rewound_interval_leaves_no_trace)
{
    uint64_t hashes[2];
    for (int tries = 1; tries <= 2; tries++) {
        ffx_cloth *cloth = small_flag(context);

        assert_ok(ffx_cloth_group_begin_on_device(cloth->group, 2 * STEP));
        assert_ok(ffx_cloth_group_advance(cloth->group, STEP, NULL, NULL));
        ffx_cloth_group_mark(cloth->group);
        for (int k = 0; k < tries; k++) {
            if (k > 0)
                ffx_cloth_group_rewind(cloth->group);
            assert_ok(ffx_cloth_group_advance(cloth->group, STEP, NULL, NULL));
        }
        assert_ok(ffx_cloth_group_end_step(cloth->group));
        const ffx_vec3 force = pin_force(cloth);
        hashes[tries - 1] = scene_hash(hash_of(cloth), &force, sizeof force);
        assert_near(sheet_stats(cloth).advanced, 2 * STEP, 1e-12);
        ffx_cloth_destroy(cloth);
    }
    ck_assert(hashes[0] == hashes[1]);
}
END_TEST

START_TEST(a_cloth_that_flies_apart_stands_where_it_was)
{
    ffx_cloth_config config = windy(FFX_CLOTH_XPBD);
    config.tethers = 0;
    ffx_cloth *cloth = flag(context, SHEET_GRID, _i ? LARGE : MEDIUM, &config);
    assert_ok(ffx_cloth_step(cloth, 1e-3));
    ffx_vec3 *before = sheet_positions(cloth),
             *forces = calloc(cloth->vertex_count, sizeof *forces);
    for (size_t i = 0; i < cloth->vertex_count; i++)
        forces[i].y = 1e12f;
    assert_ok(ffx_cloth_set_forces(cloth, forces, cloth->vertex_count));
    assert_fails(ffx_cloth_step(cloth, STEP), FFX_ERROR_UNSTABLE, "flew apart");
    ck_assert(sheet_stats(cloth).advanced == 0);
    ffx_vec3 *after = sheet_positions(cloth);
    ck_assert_mem_eq(before, after, cloth->vertex_count * sizeof *after);
    assert_ok(ffx_cloth_set_forces(cloth, NULL, 0));
    assert_ok(ffx_cloth_step(cloth, 1e-3));
    assert_between(sheet_stats(cloth).max_speed, 0, 5);
    free(before);
    free(after);
    free(forces);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* FLIP brings the cloth to the host. */
START_TEST(it_passes_between_its_own_steps_and_those_of_couplings)
{
    ffx_cloth *cloths[2];
    for (int k = 0; k < 2; k++) {
        ffx_context *owner = k ? context : NULL;
        liquid_tank tank =
            tank_create(tank_setup_of(owner, TANK_FLIP, 3), (ffx_box){v3_all(-1), v3_all(2)});
        ffx_coupling_config config;
        assert_ok(ffx_coupling_defaults(&config, sizeof config));
        assert_ok(ffx_coupling_create(owner, &config, &tank.coupling));
        scene_fill_box(owner, tank.water, v3_all(0.5f), v3_all(0.6f));
        assert_ok(ffx_coupling_add_cloth(tank.coupling, cloths[k] = small_flag(owner)));
        assert_ok(ffx_cloth_step(cloths[k], STEP));
        tank_step(&tank, STEP);
        assert_ok(ffx_coupling_step_cloth(tank.coupling, STEP));
        tank_destroy(&tank);
        assert_ok(ffx_cloth_step(cloths[k], STEP));
    }
    assert_agree(cloths[0], cloths[1]);
    for (int k = 0; k < 2; k++)
        ffx_cloth_destroy(cloths[k]);
}
END_TEST

/* They are too far apart to touch. The third takes the place of the first. */
START_TEST(members_come_and_go)
{
    ffx_cloth *cloths[2][2];
    for (int k = 0; k < 2; k++) {
        ffx_context *owner = k ? context : NULL;
        ffx_coupling_config settings;
        ffx_coupling *coupling;
        assert_ok(ffx_coupling_defaults(&settings, sizeof settings));
        assert_ok(ffx_coupling_create(owner, &settings, &coupling));
        for (uint32_t pass = 0; pass < 3; pass++) {
            ffx_cloth **cloth = &cloths[k][pass % 2];
            if (pass == 2) {
                assert_ok(ffx_coupling_remove_cloth(coupling, *cloth));
                ffx_cloth_destroy(*cloth);
            }
            const ffx_cloth_config config = windy(pass % 2);
            *cloth = flag(owner, pass % 2, pass == 2 ? LARGE : SMALL, &config);
            for (size_t i = 0; pass == 1 && i < (*cloth)->vertex_count; i++)
                (*cloth)->position[i].xyz.y -= 0.1f;
            assert_ok(ffx_cloth_pin(*cloth, (uint32_t[]){0}, 1));
            assert_ok(ffx_coupling_add_cloth(coupling, *cloth));
            assert_ok(ffx_coupling_step_cloth(coupling, STEP));
        }
        ffx_coupling_destroy(coupling);
    }
    for (int m = 0; m < 2; m++) {
        assert_agree(cloths[0][m], cloths[1][m]);
        for (int k = 0; k < 2; k++)
            ffx_cloth_destroy(cloths[k][m]);
    }
}
END_TEST

static uint64_t step_a_coupled_flag(ffx_context *in)
{
    ffx_cloth *cloth = small_flag(in), *reference = small_flag(in);
    ffx_coupling_config config;
    ffx_coupling *coupling;
    assert_ok(ffx_coupling_defaults(&config, sizeof config));
    assert_ok(ffx_coupling_create(in, &config, &coupling));
    assert_ok(ffx_coupling_add_cloth(coupling, cloth));
    assert_recovers(ffx_coupling_step_cloth(coupling, STEP));
    assert_ok(ffx_cloth_step(reference, STEP));
    const uint64_t hash = hash_of(cloth);
    ck_assert(hash == hash_of(reference));
    ffx_coupling_destroy(coupling);
    ffx_cloth_destroy(cloth);
    ffx_cloth_destroy(reference);
    return hash;
}

START_TEST(a_step_that_lacks_memory_can_be_tried_again)
{
    assert_survives_each_failed_allocation(step_a_coupled_flag);
}
END_TEST

START_TEST(a_coupling_refuses_cloth_of_another_context)
{
    ffx_coupling_config config;
    ffx_coupling *coupling;
    assert_ok(ffx_coupling_defaults(&config, sizeof config));
    assert_ok(ffx_coupling_create(_i ? context : NULL, &config, &coupling));
    ffx_cloth *cloth = small_flag(_i ? NULL : context);
    assert_refused(ffx_coupling_add_cloth(coupling, cloth), "same context");
    assert_ok(ffx_coupling_step_cloth(coupling, STEP));
    ffx_cloth_destroy(cloth);
    ffx_coupling_destroy(coupling);
}
END_TEST

static void *read_positions(void *cloth)
{
    return sheet_positions(cloth);
}

START_TEST(threads_read_at_once)
{
    ffx_cloth *cloth = small_flag(context);
    assert_ok(ffx_cloth_step(cloth, STEP));
    const uint64_t reads = traffic().device_reads;
    pthread_t threads[4];
    for (int k = 0; k < 4; k++)
        ck_assert(pthread_create(&threads[k], NULL, read_positions, cloth) == 0);
    ffx_vec3 *own = sheet_positions(cloth);
    for (int k = 0; k < 4; k++) {
        void *theirs;
        pthread_join(threads[k], &theirs);
        ck_assert_mem_eq(own, theirs, cloth->vertex_count * sizeof *own);
        free(theirs);
    }
    ck_assert_uint_eq(traffic().device_reads - reads, 3);
    free(own);
    ffx_cloth_destroy(cloth);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, steps_agree_with_the_cpu_and_repeat, 0, 24);
    tcase_add_loop_test(tests, a_run_takes_one_launch_or_four_a_substep, 0, 2);
    tcase_add_test(tests, a_frame_moves_no_arrays_and_a_reader_downloads_once);
    tcase_add_loop_test(tests, visits_to_the_host_change_nothing, 0, 2);
    tcase_add_test(tests, pins_and_fabric_change_between_steps);
    tcase_add_test(tests, a_rewound_interval_leaves_no_trace);
    tcase_add_loop_test(tests, a_cloth_that_flies_apart_stands_where_it_was, 0, 2);
    tcase_add_test(tests, it_passes_between_its_own_steps_and_those_of_couplings);
    tcase_add_test(tests, members_come_and_go);
    tcase_add_test(tests, a_step_that_lacks_memory_can_be_tried_again);
    tcase_add_loop_test(tests, a_coupling_refuses_cloth_of_another_context, 0, 2);
    tcase_add_test(tests, threads_read_at_once);
}
