/* FLIP liquid and cloth together, with ordinary fabric. */
#include "flip/flip.h"
#include "support/testing.h"

#include "scenes/cloth/wet_cloth.h"
#include "scenes/liquid/liquid.h"
#include "scenes/shots.h"
#include "scenes/sph/sph_scenes.h"

#define G 9.81
#define SPACING 0.03f
#define PARTICLE_MASS (1000.0 * SPACING * SPACING * SPACING)
#define WIDTH 0.36f

enum {
    SIDE = 11,
    VERTICES = SIDE * SIDE
};

static liquid_tank coupled_tank(ffx_context *owner, ffx_box domain, bool weightless)
{
    tank_setup setup = tank_setup_of(owner, TANK_FLIP, 3);
    setup.spacing = SPACING;
    setup.weightless = weightless;
    liquid_tank tank = tank_create(setup, domain);
    ffx_coupling_config config;
    must(ffx_coupling_defaults(&config, sizeof config));
    must(ffx_coupling_create(owner, &config, &tank.coupling));
    return tank;
}

static liquid_tank shaft(ffx_context *owner)
{
    return coupled_tank(owner, (ffx_box){.upper = {WIDTH, 1.2f, WIDTH}}, false);
}

/* The coupling keeps it alive. */
static ffx_cloth *give_to_coupling(liquid_tank *tank, ffx_cloth *cloth)
{
    must(ffx_coupling_add_cloth(tank->coupling, cloth));
    ffx_cloth_destroy(cloth);
    return cloth;
}

/* It closes off the shaft, so that water can get below only through it. */
static ffx_cloth *add_sheet(liquid_tank *tank, float height)
{
    return give_to_coupling(
        tank, sph_sheet_create(tank->context, NULL, v3(0, height, 0), WIDTH, SIDE, true));
}

static void pin_all(ffx_cloth *cloth)
{
    for (uint32_t vertex = 0; vertex < VERTICES; vertex++)
        must(ffx_cloth_pin(cloth, &vertex, 1));
}

static void throw_box(liquid_tank *tank, ffx_vec3 lower, ffx_vec3 upper, ffx_vec3 velocity)
{
    ffx_shape *box;
    must(ffx_shape_create_box(tank->context, lower, upper, &box));
    must(ffx_particles_fill(tank->water, box, velocity));
    ffx_shape_destroy(box);
}

typedef struct underside {
    size_t count;
    float top_speed;
} underside;

static underside water_under(const liquid_tank *tank, const ffx_cloth *cloth)
{
    ffx_mesh *mesh;
    must(ffx_cloth_get_mesh(cloth, &mesh));
    ffx_vec3 *position = scene_positions(tank->water), *velocity = scene_velocities(tank->water);
    underside under = {0};
    for (size_t i = 0; i < ffx_particles_count(tank->water); i++)
        if (wet_layers_above(mesh, position[i]) % 2)
            under = (underside){under.count + 1, max_f(under.top_speed, v3_length(velocity[i]))};
    free(position);
    free(velocity);
    ffx_mesh_destroy(mesh);
    return under;
}

/* The pins' force in the last step, over the weight of the sheet and so many particles. */
static double carried(const ffx_cloth *cloth, size_t particles)
{
    ffx_vec3 force;
    must(ffx_cloth_get_pin_force(cloth, &force));
    return -force.y / (G * ((double)particles * PARTICLE_MASS + 0.2 * WIDTH * WIDTH));
}

enum {
    PLAIN,
    APIC,
    PUSHED_APART,
    COARSE,
    VARIANTS
};

static void choose_variant(liquid_tank *tank, int variant)
{
    ffx_flip_config config;
    must(ffx_flip_get_config(tank->flip, &config, sizeof config));
    config.transfer = variant == APIC ? FFX_TRANSFER_APIC : FFX_TRANSFER_FLIP;
    config.push_apart_passes = variant == PUSHED_APART ? 2 : 0;
    config.cell_size = variant == COARSE ? 3 * SPACING : 0;
    must(ffx_flip_set_config(tank->flip, &config));
}

START_TEST(a_sheet_holds_up_what_a_tap_pours_on_it)
{
    liquid_tank tank = shaft(context);
    choose_variant(&tank, _i);
    ffx_cloth *cloth = add_sheet(&tank, 0.5f);
    const ffx_emitter_config nozzle = {sizeof nozzle, {0.18f, 0.62f, 0.18f}, {0, -2, 0}, 0.08f};
    ffx_emitter *tap;
    assert_ok(ffx_emitter_create(context, &nozzle, &tap));
    for (int frame = 0; frame < 24; frame++) {
        assert_ok(ffx_emitter_step(tap, tank.water, TANK_FRAME));
        tank_step(&tank, TANK_FRAME);
    }
    ffx_emitter_destroy(tap);
    tank_run(&tank, 2);
    tank_step(&tank, 1);

    const size_t count = ffx_particles_count(tank.water);
    ck_assert_uint_gt(count, 500);
    ck_assert_uint_eq(water_under(&tank, cloth).count, 0);
    assert_near(carried(cloth, count), 1, 0.03);
    assert_between(sqrt(2 * liquid_measure(tank.water).kinetic), 0, 0.1);

    /* Without the cloth it falls. */
    assert_ok(ffx_coupling_remove_cloth(tank.coupling, cloth));
    tank_run(&tank, 0.2);
    assert_near(liquid_measure(tank.water).velocity.y, -0.2 * G, 0.2);
    tank_destroy(&tank);
}
END_TEST

START_TEST(water_that_lands_on_a_sheet_keeps_its_volume)
{
    const float height = 0.48f + 0.02f * (float)_i; /* A third of a cell apart. */
    liquid_tank tank = shaft(context);
    pin_all(add_sheet(&tank, height));
    throw_box(&tank, v3(0, 0.6f, 0), v3(0.24f, 0.87f, WIDTH), v3(0, -1, 0));
    tank_run(&tank, 5);
    const double depth = 2 * (liquid_measure(tank.water).position.y - height);
    assert_near(depth * WIDTH * WIDTH / tank_volume(&tank), 1, 0.03);
    tank_destroy(&tank);
}
END_TEST

START_TEST(each_of_two_sheets_carries_its_own_water)
{
    liquid_tank tank = shaft(context);
    ffx_cloth *lower = add_sheet(&tank, 0.3f), *upper = add_sheet(&tank, 0.72f);
    throw_box(&tank, v3(0, 0.3f, 0), v3(WIDTH, 0.45f, WIDTH), v3_all(0));
    const size_t below = ffx_particles_count(tank.water);
    throw_box(&tank, v3(0, 0.72f, 0), v3(WIDTH, 0.81f, WIDTH), v3_all(0));
    tank_run(&tank, 2);
    tank_step(&tank, 1);
    ck_assert_uint_eq(water_under(&tank, lower).count, 0);
    ck_assert_uint_eq(water_under(&tank, upper).count, below);
    assert_near(carried(lower, below), 1, 0.03);
    assert_near(carried(upper, ffx_particles_count(tank.water) - below), 1, 0.03);
    tank_destroy(&tank);
}
END_TEST

START_TEST(water_on_a_sheet_buoys_a_ball_just_above_it)
{
    liquid_tank tank = shaft(context);
    ffx_cloth *cloth = add_sheet(&tank, 0.3f);
    const ffx_shape *ball = tank_add_sphere(&tank, v3(0.18f, 0.42f, 0.18f), 0.12f);
    throw_box(&tank, v3(0, 0.3f, 0), v3(WIDTH, 0.6f, WIDTH), v3_all(0));
    tank_run(&tank, 2);
    tank_step(&tank, 1);
    const double buoyancy = G * 1000 * 4 / 3 * FFX_PI * pow(0.12, 3);
    assert_near(tank_force(&tank, ball).y / buoyancy, 1, 0.05);
    const size_t count = ffx_particles_count(tank.water);
    assert_near(carried(cloth, count), 1 + buoyancy / (G * (double)count * PARTICLE_MASS), 0.03);
    ck_assert_uint_eq(water_under(&tank, cloth).count, 0);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_pool_bears_a_sheet_with_water_on_top)
{
    liquid_tank tank = shaft(context);
    ffx_cloth *cloth = add_sheet(&tank, 0.18f);
    throw_box(&tank, v3_all(0), v3(WIDTH, 0.3f, WIDTH), v3_all(0));
    const size_t below = water_under(&tank, cloth).count;
    tank_run(&tank, 1);
    tank_step(&tank, 0.5);
    ck_assert_uint_eq(water_under(&tank, cloth).count, below);
    assert_near(carried(cloth, ffx_particles_count(tank.water) - below), 0, 0.1);
    assert_between(sqrt(2 * liquid_measure(tank.water).kinetic), 0, 0.1);
    tank_destroy(&tank);
}
END_TEST

START_TEST(still_water_behind_a_fixed_sheet_stays_still)
{
    const float height = 0.48f + 0.02f * (float)_i;
    liquid_tank tank = coupled_tank(context, (ffx_box){.upper = {WIDTH, 1, WIDTH}}, true);
    ffx_cloth *cloth = add_sheet(&tank, height);
    pin_all(cloth);
    throw_box(&tank, v3(0, height - 0.12f, 0), v3(WIDTH, height, WIDTH), v3_all(0));
    const size_t still = ffx_particles_count(tank.water);
    throw_box(&tank, v3(0.03f, 0.55f, 0.09f), v3(0.21f, 0.73f, 0.27f), v3(1, -2, 0));
    for (int frame = 0; frame < 12; frame++) {
        tank_step(&tank, TANK_FRAME);
        const underside under = water_under(&tank, cloth);
        ck_assert_uint_eq(under.count, still);
        assert_between(under.top_speed, 0, 0.02);
    }
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_free_sheet_gains_the_momentum_that_water_loses)
{
    liquid_tank tank = coupled_tank(context, (ffx_box){v3_all(-5), v3_all(5)}, true);
    ffx_cloth_config heavy;
    assert_ok(ffx_cloth_defaults(&heavy, sizeof heavy));
    heavy.gravity = v3_all(0);
    heavy.areal_density = _i == 0 ? 0.2f : 20;
    ffx_cloth *cloth =
        give_to_coupling(&tank, sph_sheet_create(context, &heavy, v3_all(0), WIDTH, SIDE, false));
    throw_box(&tank, v3(0.06f, 0.06f, 0.06f), v3(0.3f, 0.24f, 0.3f), v3(0, -2, 0));
    tank_run(&tank, 0.2);

    ffx_vec3 velocity[VERTICES];
    float mass[VERTICES];
    assert_ok(ffx_cloth_get_velocities(cloth, velocity, VERTICES));
    assert_ok(ffx_cloth_get_masses(cloth, mass, VERTICES));
    double share = 0;
    for (int a = 0; a < VERTICES; a++)
        share += mass[a] * velocity[a].y / (-2 * 1000 * tank_volume(&tank));
    assert_between(share, 0.005 * heavy.areal_density, 1);
    assert_near(share + liquid_measure(tank.water).velocity.y / -2, 1, 0.01);
    tank_destroy(&tank);
}
END_TEST

static uint64_t hash_wet_sheet(ffx_context *threads, int variant)
{
    liquid_tank tank = coupled_tank(threads, (ffx_box){.upper = v3_all(1)}, false);
    choose_variant(&tank, variant);
    ffx_cloth *cloth =
        give_to_coupling(&tank, sph_sheet_create(threads, NULL, v3(0, 0.5f, 0), 1, 26, true));
    throw_box(&tank, v3(0.05f, 0.51f, 0.05f), v3(0.95f, 0.75f, 0.95f), v3(0, -4, 0));
    tank_step(&tank, 0.04);
    ffx_vec3 position[26 * 26];
    must(ffx_cloth_get_positions(cloth, position, 26 * 26));
    const uint64_t hash = scene_hash(scene_hash_particles(tank.water), position, sizeof position);
    tank_destroy(&tank);
    return hash;
}

static uint64_t hash_both_transfers(ffx_context *threads)
{
    return hash_wet_sheet(threads, PLAIN) ^ hash_wet_sheet(threads, APIC);
}

START_TEST(threads_do_not_change_the_bits)
{
    assert_same_bits_at_any_thread_count(hash_both_transfers);
}
END_TEST

START_TEST(a_tiny_step_leaves_a_pool_at_rest)
{
    liquid_tank tank = shaft(context);
    pin_all(add_sheet(&tank, 0.48f));
    throw_box(&tank, v3(0, 0.48f, 0), v3(WIDTH, 0.6f, WIDTH), v3_all(0));
    tank_run(&tank, 1);
    const double steps[] = {1e-30, 1e-9, 1e-6, 1e-4, 0};
    for (size_t k = 0; k < sizeof steps / sizeof *steps; k++) {
        tank_step(&tank, steps[k]);
        tank_step(&tank, TANK_FRAME);
        assert_between(liquid_max_speed(tank.water), 0, 0.1);
    }
    tank_destroy(&tank);
}
END_TEST

START_TEST(bad_input_is_refused)
{
    liquid_tank tank = shaft(context);
    ffx_coupling *coupling = tank.coupling;
    assert_refused(ffx_coupling_step_flip(NULL, tank.flip, tank.water, 1), "coupling");
    assert_refused(ffx_coupling_step_flip(coupling, NULL, tank.water, 1), "flip");
    assert_refused(ffx_coupling_step_flip(coupling, tank.flip, NULL, 1), "particles");
    assert_refused(ffx_coupling_step_flip(coupling, tank.flip, tank.water, NAN), "dt");
    ffx_particles *flat = scene_water(context, SPACING, 2);
    assert_fails(ffx_coupling_step_flip(coupling, tank.flip, flat, 1), FFX_ERROR_UNSUPPORTED, "3D");
    ffx_particles_destroy(flat);

    ffx_coupling_config config = {sizeof config, FFX_COUPLING_CCD, 0, 0};
    assert_ok(ffx_coupling_set_config(coupling, &config));
    assert_fails(ffx_coupling_step_flip(coupling, tank.flip, tank.water, 1), FFX_ERROR_UNSUPPORTED,
                 "method");
    config = (ffx_coupling_config){sizeof config, FFX_COUPLING_SAMPLES, SPACING, 0};
    assert_ok(ffx_coupling_set_config(coupling, &config));
    assert_fails(ffx_coupling_step_flip(coupling, tank.flip, tank.water, 1), FFX_ERROR_UNSUPPORTED,
                 "sample_spacing");
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_particle_that_was_put_far_away_comes_back)
{
    shot scene = shot_begin(context, (shot_plan){"", SHOT_FLIP, .cloths = 1});
    shot_play(&scene, 1);
    const size_t count = ffx_particles_count(scene.water);
    ffx_vec3 *positions = scene_positions(scene.water);
    positions[0] = v3(1e12f, 0.13f, 0.05f);
    positions[1] = v3(0.1f, 0.13f, -1e12f);
    assert_ok(ffx_particles_set_positions(scene.water, positions, count));
    shot_play(&scene, 1);
    ffx_particles_stats stats;
    assert_ok(ffx_particles_get_stats(scene.water, &stats, sizeof stats));
    ck_assert_uint_eq(stats.count, count);
    assert_between(stats.bounds.upper.x, 0.2, 0.25);
    assert_between(stats.bounds.lower.z, 0, 0.02);
    assert_between(stats.max_speed, 0, 1);
    free(positions);
    shot_free(&scene);
}
END_TEST

/* A level sheet of two triangles passes through blocks of water at its opposite corners. To visit
 * each of the 3 x 10^11 cells that the larger sheet covers would pass for a hang. */
START_TEST(a_sheet_of_any_size_cuts_one_layer_of_faces)
{
    const float cell = 2 * SPACING, apart = _i / 2 ? 1 << 19 : 32, width = (apart + 24) * cell;
    const int32_t height = _i % 2 ? 8 : 12; /* In cells: between two tiles, or within one. */
    liquid_tank tank = coupled_tank(context, (ffx_box){.upper = {width, 24 * cell, width}}, true);
    for (int block = 0; block < 2; block++) {
        const float start = (8 + (float)block * apart) * cell;
        const ffx_vec3 lower = v3(start, 8 * cell, start);
        throw_box(&tank, lower, v3_add(lower, v3_all(8 * cell)), v3_all(0));
    }
    give_to_coupling(
        &tank, sph_sheet_create(context, NULL, v3(0, (float)height * cell, 0), width, 2, true));
    tank_step(&tank, 1e-4);
    const ffx_rows *rows = &tank.flip->grid.rows;
    size_t faces = 0;
    for (size_t index = ROW; index < rows->regular_end * ROW; index++) {
        const ffx_row *row = &rows->items[index / ROW];
        const bool under_sheet = row->cell[1] == FIRST_CELL + height - 1 && row->next[1][UPPER];
        const uint32_t upward = tank.flip->cloth.lookup[index].cut_mask & 1u << (2 + UPPER);
        ck_assert_int_eq(upward != 0, under_sheet);
        faces += under_sheet;
    }
    ck_assert_uint_ge(faces, 128); /* Those within the blocks. */
    /* A line through the triangles' common edge meets both. */
    assert_between(tank.flip->cloth.cut_face_count, faces, 1.1 * faces);
    tank_destroy(&tank);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_sheet_of_any_size_cuts_one_layer_of_faces, 0, 4);
    tcase_add_test(tests, a_particle_that_was_put_far_away_comes_back);
    tcase_add_loop_test(tests, a_sheet_holds_up_what_a_tap_pours_on_it, 0, VARIANTS);
    tcase_add_loop_test(tests, water_that_lands_on_a_sheet_keeps_its_volume, 0, 3);
    tcase_add_test(tests, each_of_two_sheets_carries_its_own_water);
    tcase_add_test(tests, water_on_a_sheet_buoys_a_ball_just_above_it);
    tcase_add_test(tests, a_pool_bears_a_sheet_with_water_on_top);
    tcase_add_loop_test(tests, still_water_behind_a_fixed_sheet_stays_still, 0, 3);
    tcase_add_loop_test(tests, a_free_sheet_gains_the_momentum_that_water_loses, 0, 2);
    tcase_add_test(tests, threads_do_not_change_the_bits);
    tcase_add_test(tests, a_tiny_step_leaves_a_pool_at_rest);
    tcase_add_test(tests, bad_input_is_refused);
}
