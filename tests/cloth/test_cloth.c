/* One cloth without contact: springs, bending, pins and the air, against closed forms. */
#include "cloth/group_device.h"
#include "core/memory.h"
#include "scenes/cloth/cloth_sheets.h"
#include "support/testing.h"

#include <stdio.h>

#define G 9.81
#define FRAME (1.0 / 60)
#define FABRIC_KG 0.2

static ffx_cloth_method method;

/* Picks the method from a loop test's index, and returns the rest of that. */
static int use_method(int index)
{
    method = index % 2 ? FFX_CLOTH_FORCES : FFX_CLOTH_XPBD;
    return index / 2;
}

/* Contact has tests of its own. */
static ffx_cloth_config fabric(void)
{
    ffx_cloth_config config = sheet_defaults();
    config.method = method;
    config.self_collision = 0;
    return config;
}

static ffx_cloth_config weightless(void)
{
    ffx_cloth_config config = fabric();
    config.gravity = v3_all(0);
    return config;
}

static ffx_vec3 pin_force(const ffx_cloth *cloth)
{
    ffx_vec3 force;
    assert_ok(ffx_cloth_get_pin_force(cloth, &force));
    return force;
}

static void pin_first(ffx_cloth *cloth, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        assert_ok(ffx_cloth_pin(cloth, &i, 1));
}

static void shake(ffx_cloth *cloth, float speed)
{
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        const ffx_vec3 random = {hash_unit(3 * i), hash_unit(3 * i + 1), hash_unit(3 * i + 2)};
        if (readable(cloth)->position[i].w > 0)
            writable(cloth)->velocity[i].xyz = v3_scale(v3_sub(random, v3_all(0.4f)), speed);
    }
}

/* These three drive the cloth's group as a coupling does, on either processor. */
static void begin_step(ffx_cloth *cloth)
{
    assert_ok((on_device() ? ffx_cloth_group_begin_on_device
                           : ffx_cloth_group_begin_step)(cloth->group, 1));
}

static ffx_status advance(ffx_cloth *cloth, double dt, const ffx_vec3 *force)
{
    ffx_buffer buffer = {0};
    const void *either_force = force;
    if (force && on_device()) {
        ffx_vec4 *records = calloc(cloth->vertex_count, sizeof *records);
        for (size_t i = 0; i < cloth->vertex_count; i++)
            records[i].xyz = force[i];
        assert_ok(ffx_buffer_upload(context->gpu, &buffer, cloth->vertex_count * sizeof *records,
                                    records));
        free(records);
        either_force = &buffer;
    }
    bool redo;
    ffx_status status = ffx_cloth_group_advance(cloth->group, dt, either_force, NULL);
    if (status == FFX_OK)
        status = ffx_cloth_group_check(cloth->group, &redo);
    (status == FFX_OK ? ffx_cloth_group_mark : ffx_cloth_group_rewind)(cloth->group);
    ffx_buffer_free(&buffer);
    return status;
}

static void end_step(ffx_cloth *cloth)
{
    assert_ok(ffx_cloth_group_end_step(cloth->group));
}

/* Brings the cloth to rest under `load`, by slowing it between short steps. */
static void settle(ffx_cloth *cloth, const ffx_vec3 *load, int steps, float keep)
{
    for (int step = 0; step < steps; step++) {
        assert_ok(ffx_cloth_write_access(cloth));
        for (size_t i = 0; i < cloth->vertex_count; i++)
            cloth->velocity[i].xyz = v3_scale(cloth->velocity[i].xyz, keep);
        begin_step(cloth);
        assert_ok(advance(cloth, 0.005, load));
        end_step(cloth);
    }
}

START_TEST(falls_flat_by_half_g_t_squared)
{
    const int variant = use_method(_i);
    const ffx_cloth_config config = fabric();
    ffx_cloth *cloth = sheet_create(context, variant, 12, &config);
    ffx_vec3 *start = sheet_positions(cloth);
    for (int frame = 0; frame < 60; frame++)
        assert_ok(ffx_cloth_step(cloth, FRAME));
    ffx_vec3 *end = sheet_positions(cloth), velocities[144];
    assert_ok(ffx_cloth_get_velocities(cloth, velocities, 144));
    for (size_t i = 0; i < 144; i++) {
        assert_near(v3_distance(end[i], v3(start[i].x, -G / 2, start[i].z)), 0, 2e-4);
        assert_near(velocities[i].y, -G, 0.003);
    }
    ck_assert(sheet_stats(cloth).advanced == FRAME);
    free(start);
    free(end);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* One cell with three corners pinned. The fourth has a third of the mass, and vibrates along x on a
 * border spring, which has half the fabric's stiffness. */
START_TEST(a_spring_has_its_period_and_decay)
{
    const int variant = use_method(_i);
    ffx_cloth_config config = weightless();
    config.shear_stiffness = 0;
    config.damping = 0.05f * variant;
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, 2, &config);
    pin_first(cloth, 3);
    const double mass = FABRIC_KG / 3, reduced_mass = FABRIC_KG / 9, stiffness = 500;
    /* An implicit step of h damps like a dashpot of h times the stiffness, at the least. */
    const double least = config.method == FFX_CLOTH_XPBD ? 1e-4 * stiffness : 0;
    const double decay = fmax(config.damping * sqrt(stiffness * reduced_mass), least / 2) / mass;
    const double frequency = sqrt(stiffness / mass - decay * decay), amplitude = 0.005;
    writable(cloth)->velocity[3].xyz.x = amplitude * frequency;

    for (int step = 1; step <= 4000; step++) {
        const double time = step * 1e-4;
        assert_ok(ffx_cloth_step(cloth, 1e-4));
        assert_near(readable(cloth)->position[3].xyz.x - 1,
                    amplitude * exp(-decay * time) * sin(frequency * time), 0.005 * amplitude);
    }
    ffx_cloth_destroy(cloth);
}
END_TEST

/* A sheet that hangs from one edge lengthens by sigma g L^2 / 2 E, and the pins bear its weight. */
START_TEST(stiffness_and_weight_do_not_depend_on_the_mesh)
{
    const int variant = use_method(_i);
    const uint32_t side = (uint32_t[]){5, 11, 23}[variant / 2];
    const sheet_kind kind = variant % 2;
    ffx_cloth_config config = fabric();
    config.gravity = v3(0, 0, G);
    config.shear_stiffness = config.bend_stiffness = 0;
    ffx_cloth *cloth = sheet_create(context, kind, side, &config);
    pin_first(cloth, side);
    settle(cloth, NULL, 80, 0.6f);

    double extension = 0;
    for (uint32_t i = side * (side - 1); i < side * side; i++)
        extension += (readable(cloth)->position[i].xyz.z - 1) / side;
    assert_near(extension / (FABRIC_KG * G / 2000), 1, kind == SHEET_GRID ? 0.01 : 0.2);
    assert_near(v3_distance(pin_force(cloth), v3(0, 0, FABRIC_KG * G)), 0, 0.005 * FABRIC_KG * G);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* With all but the last row pinned, the pins feel the stress of a simple shear. */
START_TEST(a_grid_has_its_shear_modulus)
{
    use_method(_i);
    const ffx_cloth_config config = weightless();
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, 9, &config);
    const float shear = 0.01f, instant = 1e-7f;
    for (size_t i = 0; i < 81; i++)
        writable(cloth)->position[i].xyz.x += shear * cloth->position[i].xyz.z;
    pin_first(cloth, 72);
    assert_ok(ffx_cloth_step(cloth, instant));
    assert_near(pin_force(cloth).x, config.shear_stiffness * shear, 0.02);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(bend_springs_open_a_fold)
{
    const int variant = use_method(_i);
    ffx_cloth_config config = weightless();
    config.bend_stiffness = variant < 2 ? 0 : 0.1f;
    ffx_cloth *cloth = sheet_create(context, variant % 2, 3, &config);
    /* Turn the last row a quarter round the middle one, which is straightened first. */
    ffx_mesh *mesh;
    writable(cloth)->position[4].xyz = v3(0.5f, 0, 0.5f);
    assert_ok(ffx_cloth_get_mesh(cloth, &mesh));
    mesh->grid_columns = variant % 2 == SHEET_GRID ? 3 : 0;
    ffx_cloth_destroy(cloth);
    assert_ok(ffx_cloth_create(context, mesh, &config, &cloth));
    for (size_t i = 6; i < 9; i++)
        writable(cloth)->position[i].xyz = v3(cloth->position[i].xyz.x, 0.5f, 0.5f);
    pin_first(cloth, 6);

    assert_ok(ffx_cloth_step(cloth, 0.1));
    if (config.bend_stiffness > 0)
        assert_between(readable(cloth)->position[7].xyz.z, 0.52, 1);
    else
        assert_near(readable(cloth)->position[7].xyz.z, 0.5, 1e-4);
    ffx_mesh_destroy(mesh);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(pins_hold_until_they_are_released)
{
    use_method(_i);
    const ffx_cloth_config config = fabric();
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, 8, &config);
    sheet_pin_corners(cloth, 8, 2);
    sheet_pin_corners(cloth, 8, 2);
    assert_ok(ffx_cloth_step(cloth, 0.3));
    ck_assert_uint_eq(sheet_stats(cloth).pins, 2);
    assert_near(v3_distance(readable(cloth)->position[7].xyz, v3(1, 0, 0)), 0, 0);

    assert_ok(ffx_cloth_unpin(cloth, (uint32_t[]){0, 7, 9}, 3));
    assert_ok(ffx_cloth_step(cloth, 0.5));
    ck_assert_uint_eq(sheet_stats(cloth).pins, 0);
    assert_between(readable(cloth)->position[7].xyz.y, -5, -1);
    assert_near(v3_length(pin_force(cloth)), 0, 0);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(wind_gives_drag_and_lift)
{
    const int variant = use_method(_i);
    ffx_cloth_config config = weightless();
    config.air_density = 1.2f;
    config.wind = v3(4, 3, 0);
    ffx_cloth *cloth = sheet_create(context, variant, 6, &config);
    pin_first(cloth, 36);
    assert_ok(ffx_cloth_step(cloth, FRAME));
    const double half_rho_u = 0.5 * 1.2 * 5;
    assert_near(pin_force(cloth).x, half_rho_u * 0.05 * 4, 1e-3);
    assert_near(pin_force(cloth).y, half_rho_u * 1.2 * 3, 1e-3);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(reaches_terminal_speed_and_never_overtakes_a_gale)
{
    use_method(_i);
    ffx_cloth_config config = fabric();
    config.air_density = 1.2f;
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, 6, &config);
    assert_ok(ffx_cloth_step(cloth, 0.8));
    assert_near(readable(cloth)->velocity[14].xyz.y, -sqrt(2 * FABRIC_KG * G / (1.2 * 1.2)), 0.005);

    config.wind = v3(0, 500, 0);
    assert_ok(ffx_cloth_set_config(cloth, &config));
    for (int step = 0; step < 10; step++) {
        assert_ok(ffx_cloth_step(cloth, 0.002));
        assert_between(sheet_stats(cloth).max_speed, 400, 500.1);
    }
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(the_strain_limit_holds_soft_fabric)
{
    const int variant = use_method(_i);
    ffx_cloth_config config = fabric();
    config.gravity = v3(0, 0, G);
    config.stretch_stiffness = 2;
    config.shear_stiffness = config.bend_stiffness = 0;
    config.strain_limit = variant == 0 ? 0 : 0.1f;
    config.tethers = variant == 2;
    config.max_substep = 5e-4;
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, 8, &config);
    pin_first(cloth, 8);
    settle(cloth, NULL, 400, 0.96f);
    if (config.strain_limit > 0)
        assert_near(sheet_stats(cloth).max_strain, 0.1, 0.001);
    else
        assert_between(sheet_stats(cloth).max_strain, 0.85, 1); /* sigma g L / E at the top. */
    assert_near(pin_force(cloth).z, FABRIC_KG * G, 0.01 * FABRIC_KG * G);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(four_corners_carry_thirty_kilograms)
{
    const int variant = use_method(_i);
    enum {
        SIDE = 20
    };
    const ffx_cloth_config config = fabric();
    ffx_cloth *cloth = sheet_create(context, variant, SIDE, &config);
    sheet_pin_corners(cloth, SIDE, 4);
    ffx_vec3 load[SIDE * SIDE];
    for (size_t i = 0; i < FFX_COUNT_OF(load); i++)
        load[i] = v3(0, -30 * G * cloth->area[i], 0);
    settle(cloth, load, 150, 0.7f);

    assert_near(pin_force(cloth).y / (-(30 + FABRIC_KG) * G), 1, 0.002);
    assert_between(sheet_stats(cloth).max_strain, 0.1, 0.25);
    assert_between(sheet_stats(cloth).max_speed, 0, 0.1);
    ffx_cloth_destroy(cloth);
}
END_TEST

typedef struct motion {
    ffx_vec3 momentum, spin;
    double energy;
} motion;

static motion motion_of(const ffx_cloth *cloth)
{
    motion total = {0};
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        const ffx_vec3 momentum = v3_scale(readable(cloth)->velocity[i].xyz, cloth->mass[i]);
        total.momentum = v3_add(total.momentum, momentum);
        total.spin = v3_add(total.spin, v3_cross(readable(cloth)->position[i].xyz, momentum));
        total.energy += v3_dot(momentum, readable(cloth)->velocity[i].xyz) / 2;
    }
    return total;
}

/* The cloth starts unstressed, so its kinetic energy can only fall. */
START_TEST(a_shaken_cloth_keeps_momentum_and_gains_no_energy)
{
    const int variant = use_method(_i);
    ffx_cloth_config config = weightless();
    config.damping = (float[]){0, 0.2f, 1}[variant / 2];
    ffx_cloth *cloth = sheet_create(context, variant % 2, 14, &config);
    shake(cloth, 40);
    const motion before = motion_of(cloth);
    for (int frame = 0; frame < 20; frame++) {
        assert_ok(ffx_cloth_step(cloth, FRAME));
        assert_between(motion_of(cloth).energy, 0, before.energy);
    }
    const motion after = motion_of(cloth);
    assert_near(v3_distance(after.momentum, before.momentum) / v3_length(before.momentum), 0, 1e-4);
    assert_near(v3_distance(after.spin, before.spin) / v3_length(before.spin), 0, 0.01);
    ffx_cloth_destroy(cloth);
}
END_TEST

static ffx_cloth *strip_create(float length, float width, uint32_t columns, uint32_t rows,
                               bool grid, const ffx_cloth_config *config)
{
    ffx_mesh *mesh;
    ffx_cloth *cloth;
    assert_ok(ffx_mesh_create_grid(context, v3_all(0), v3(width, 0, 0), v3(0, 0, length), columns,
                                   rows, &mesh));
    mesh->grid_columns *= grid;
    assert_ok(ffx_cloth_create(context, mesh, config, &cloth));
    ffx_mesh_destroy(mesh);
    return cloth;
}

/* Its ends are brought together until a metre of it should hang as y = a cosh(z / a). */
START_TEST(a_hanging_strip_takes_the_catenary)
{
    const int variant = use_method(_i);
    ffx_cloth_config config = fabric();
    config.bend_stiffness = 0;
    ffx_cloth *cloth = strip_create(1, 0.05f, 2, 31, variant, &config);
    const double a = 0.3, half_span = a * asinh(0.5 / a);
    const uint32_t ends[] = {0, 1, 60, 61};
    const ffx_vec3 targets[] = {v3(0, 0, 2 * half_span), v3(0.05f, 0, 2 * half_span)};
    assert_ok(ffx_cloth_pin(cloth, ends, 4));
    assert_ok(ffx_cloth_move_pins(cloth, ends + 2, targets, 2, 0.5));
    settle(cloth, NULL, 600, 0.95f);
    for (size_t i = 0; i < 62; i++) {
        const ffx_vec3 at = readable(cloth)->position[i].xyz;
        scene_plot("strip", at.z - half_span, at.y);
        assert_near(at.y, a * (cosh((at.z - half_span) / a) - cosh(half_span / a)), 0.002);
    }
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(hung_by_one_corner_in_air_it_comes_to_rest)
{
    const int variant = use_method(_i);
    ffx_cloth_config config = fabric();
    config.air_density = 1.2f;
    ffx_cloth *cloth = sheet_create(context, variant, 10, &config);
    pin_first(cloth, 1);
    assert_ok(ffx_cloth_step(cloth, 60));
    assert_ok(ffx_cloth_step(cloth, 2));
    assert_between(sheet_stats(cloth).max_speed, 0, 0.1);
    assert_near(v3_distance(pin_force(cloth), v3(0, -FABRIC_KG * G, 0)), 0, 0.01 * FABRIC_KG * G);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* A hundred times its weight, spread evenly, lengthens it by 100 sigma g L^2 / 2 E. The calls are
 * uneven, as a coupled step's are. */
START_TEST(stiffness_under_a_heavy_load_does_not_depend_on_the_step)
{
    const int variant = use_method(_i);
    const uint32_t side = variant % 2 ? 27 : 9;
    ffx_cloth_config config = weightless();
    config.shear_stiffness = config.strain_limit = 0;
    config.max_substep = variant / 2 ? 1e-4 : 0;
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, side, &config);
    pin_first(cloth, side);
    ffx_vec3 load[27 * 27];
    const double weight = 100 * FABRIC_KG * G, cell = weight / ((side - 1) * (side - 1));
    for (uint32_t i = 0; i < side * side; i++)
        load[i] =
            v3(0, 0, cell / (i % side % (side - 1) ? 1 : 2) / (i / side % (side - 1) ? 1 : 2));
    assert_ok(ffx_cloth_set_forces(cloth, load, cloth->vertex_count));
    settle(cloth, NULL, 80, 0.6f);
    begin_step(cloth);
    for (uint32_t call = 0; call < 40; call++)
        assert_ok(advance(cloth, 3e-4 + 7e-4 * hash_unit(call), NULL));
    end_step(cloth);

    for (uint32_t i = side * (side - 1); i < side * side; i++)
        assert_near((readable(cloth)->position[i].xyz.z - 1) / (weight / 2000), 1, 0.01);
    assert_near(pin_force(cloth).z / weight, 1, 0.002);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* The tip of a cantilever sags by sigma g L^4 / 8 B. Two pinned rows clamp it midway between them.
 */
START_TEST(bending_does_not_depend_on_the_mesh)
{
    const int variant = use_method(_i);
    const uint32_t rows = variant / 2 ? 21 : 11, columns = rows / 5 + 1;
    ffx_cloth_config config = fabric();
    config.bend_stiffness = 0.02f;
    config.stretch_stiffness = 200;
    ffx_cloth *cloth = strip_create(0.25f, 0.05f, columns, rows, variant % 2, &config);
    pin_first(cloth, 2 * columns);
    settle(cloth, NULL, 100, 0.85f);
    const double length = 0.25 * (1 - 0.5 / (rows - 1));
    const double sag = FABRIC_KG * G * pow(length, 4) / (8 * config.bend_stiffness);
    /* Hinges on triangles also let the strip twist and cup, so they are only near a beam. */
    assert_near(-readable(cloth)->position[rows * columns - 1].xyz.y / sag, 1,
                variant % 2 ? 0.05 : 0.15);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(a_curved_mesh_returns_to_its_rest_shape)
{
    use_method(_i);
    const ffx_vec3 roof[] = {{0, 0, 0}, {0.1f, 0, 0}, {0, 0, -0.1f}, {0, 0.06f, 0.08f}};
    ffx_cloth_config config = weightless();
    config.bend_stiffness = 1e-3f;
    ffx_mesh *mesh;
    ffx_cloth *cloth;
    assert_ok(ffx_mesh_create(context, roof, 4, (ffx_triangle[]){{0, 1, 2}, {0, 1, 3}}, 2, &mesh));
    assert_ok(ffx_cloth_create(context, mesh, &config, &cloth));
    pin_first(cloth, 3);
    writable(cloth)->position[3].xyz = v3(0, 0.08f, 0.06f);
    settle(cloth, NULL, 300, 0.8f);
    assert_near(v3_distance(readable(cloth)->position[3].xyz, roof[3]), 0, 1e-4);
    ffx_mesh_destroy(mesh);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* Waves across a taut sheet have no damping from the springs, so any error in time feeds them. */
START_TEST(a_taut_sheet_gains_no_energy)
{
    const int variant = use_method(_i);
    ffx_cloth_config config = weightless();
    config.strain_limit = 0;
    config.bend_stiffness = variant / 2 == 1 ? 0.1f : config.bend_stiffness;
    config.target_substep = variant / 2 == 2 ? 0.002 : 0;
    ffx_cloth *cloth = sheet_create(context, variant % 2, 16, &config);
    for (uint32_t i = 0; i < 256; i++) {
        writable(cloth)->position[i].xyz = v3_scale(cloth->position[i].xyz, 2);
        if (i % 16 % 15 == 0 || i / 16 % 15 == 0)
            assert_ok(ffx_cloth_pin(cloth, &i, 1));
    }
    settle(cloth, NULL, 30, 0.5f);
    shake(cloth, 2);
    const double before = motion_of(cloth).energy;
    assert_ok(ffx_cloth_step(cloth, 0.5));
    assert_between(motion_of(cloth).energy / before, 0, 0.5);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(a_target_substep_softens_it_and_survives_violence)
{
    const int variant = use_method(_i);
    ffx_cloth_config config = fabric();
    config.stretch_stiffness = config.shear_stiffness = 1e7f;
    config.bend_stiffness = 10;
    config.target_substep = 0.002;
    ffx_cloth *cloth = sheet_create(context, variant, 24, &config);
    sheet_pin_corners(cloth, 24, 2);
    shake(cloth, 100);
    const double before = motion_of(cloth).energy;
    assert_ok(ffx_cloth_step(cloth, 1));
    assert_between(sheet_stats(cloth).substeps, 500, 501);
    assert_between(motion_of(cloth).energy / before, 0, 0.1);
    assert_between(sheet_stats(cloth).max_strain, 0, 1);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* 2 km out, a float resolves 0.12 mm, and the sheet lengthens by 0.98 mm. */
START_TEST(keeps_its_precision_far_from_the_origin)
{
    use_method(_i);
    ffx_cloth_config config = fabric();
    config.gravity = v3(0, 0, G);
    ffx_cloth *cloths[2];
    for (int far = 0; far < 2; far++) {
        ffx_cloth *cloth = cloths[far] = sheet_create(context, SHEET_GRID, 17, &config);
        for (size_t i = 0; i < cloth->vertex_count; i++)
            writable(cloth)->position[i].xyz =
                v3_add(cloth->position[i].xyz, v3_all(2000.0f * far));
        pin_first(cloth, 17);
        settle(cloth, NULL, 80, 0.6f);
        assert_between(sheet_stats(cloth).max_speed, 0, 1e-3);
    }
    for (size_t i = 0; i < cloths[0]->vertex_count; i++)
        assert_near(readable(cloths[1])->position[i].xyz.z - 2000,
                    readable(cloths[0])->position[i].xyz.z, 7e-5);
    ffx_cloth_destroy(cloths[0]);
    ffx_cloth_destroy(cloths[1]);
}
END_TEST

/* Moving everything at one velocity changes nothing else, even with the tethers taut. */
START_TEST(moving_pins_carry_the_cloth_without_a_jerk)
{
    use_method(_i);
    ffx_cloth_config config = fabric();
    config.gravity = v3(0, 0, 300);
    config.strain_limit = 0.01f;
    const ffx_vec3 velocity = {3, -2, -5};
    const uint32_t pins[] = {0, 8};
    ffx_cloth *cloths[2];
    for (int k = 0; k < 2; k++) {
        cloths[k] = sheet_create(context, SHEET_GRID, 9, &config);
        assert_ok(ffx_cloth_pin(cloths[k], pins, 2));
    }
    for (size_t i = 0; i < 81; i++)
        writable(cloths[1])->velocity[i].xyz = velocity;
    const ffx_vec3 targets[] = {v3_scale(velocity, 0.02f),
                                v3_add_scaled(v3(1, 0, 0), velocity, 0.02f)};
    assert_ok(ffx_cloth_move_pins(cloths[1], pins, targets, 2, 0.02));

    for (int k = 0; k < 2; k++)
        begin_step(cloths[k]);
    for (int call = 1; call <= 25; call++) {
        for (int k = 0; k < 2; k++)
            assert_ok(advance(cloths[k], 0.0008, NULL));
        for (size_t i = 0; i < 81; i++) {
            const ffx_vec3 carried =
                v3_add_scaled(readable(cloths[0])->position[i].xyz, velocity, 0.0008f * call);
            assert_near(v3_distance(readable(cloths[1])->position[i].xyz, carried), 0, 2e-5);
        }
    }
    assert_near(v3_distance(readable(cloths[1])->position[8].xyz, targets[1]), 0, 0);
    for (int k = 0; k < 2; k++) {
        end_step(cloths[k]);
        ffx_cloth_destroy(cloths[k]);
    }
}
END_TEST

START_TEST(pins_feel_the_momentum_that_they_give)
{
    use_method(_i);
    const ffx_cloth_config config = weightless();
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, 9, &config);
    pin_first(cloth, 1);
    assert_ok(ffx_cloth_set_pin_velocities(cloth, (uint32_t[]){0}, &(ffx_vec3){-2, 1, 0}, 1));
    assert_ok(ffx_cloth_step(cloth, 0.25));
    const ffx_vec3 momentum = motion_of(cloth).momentum;
    assert_near(v3_distance(readable(cloth)->position[0].xyz, v3(-0.5f, 0.25f, 0)), 0, 1e-6);
    assert_between(momentum.x, -1, -0.1);
    assert_near(v3_distance(v3_scale(pin_force(cloth), -0.25f), momentum), 0, 1e-5);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* The file's quads are wound both ways and start at any corner. */
START_TEST(quads_from_a_file_stretch_and_shear_like_a_grid)
{
    use_method(_i);
    char path[] = "/tmp/ffx-quads-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    ck_assert_ptr_nonnull(file);
    for (int j = 0; j < 9; j++)
        for (int i = 0; i < 9; i++)
            fprintf(file, "v %g 0 %g\n", i / 8.0, j / 8.0);
    for (int cell = 0; cell < 64; cell++) {
        const int a = 1 + cell + cell / 8, corners[] = {a, a + 1, a + 10, a + 9};
        fprintf(file, "\nf");
        for (int k = 0; k < 4; k++)
            fprintf(file, " %d", corners[(cell + (cell % 3 ? k : 4 - k)) % 4]);
    }
    fclose(file);
    ffx_mesh *mesh;
    assert_ok(ffx_mesh_read(context, path, &mesh));
    remove(path);

    const ffx_cloth_config config = weightless();
    ffx_cloth *cloths[2] = {sheet_create(context, SHEET_GRID, 9, &config)};
    assert_ok(ffx_cloth_create(context, mesh, &config, &cloths[1]));
    ffx_vec3 load[81] = {[80] = {0.02f, 0, 0.2f}};
    for (int k = 0; k < 2; k++) {
        pin_first(cloths[k], 9);
        settle(cloths[k], load, 200, 0.8f);
    }
    const float moved = v3_distance(readable(cloths[0])->position[80].xyz, v3(1, 0, 1));
    for (size_t i = 0; i < 81; i++)
        assert_near(v3_distance(readable(cloths[0])->position[i].xyz,
                                readable(cloths[1])->position[i].xyz) /
                        moved,
                    0, 0.01);
    ffx_mesh_destroy(mesh);
    ffx_cloth_destroy(cloths[0]);
    ffx_cloth_destroy(cloths[1]);
}
END_TEST

START_TEST(takes_meshes_as_tools_export_them)
{
    use_method(_i);
    const ffx_vec3 vertices[] = {
        {0, 0, 0},         {1, 0, 0}, {1, 0, 1}, {0, 0, 1}, /* A square. */
        {0.5f, 0, -1e-6f},                                  /* The tip of a sliver. */
        {1, 0, 0.5f},                                       /* On an edge. */
        {1, 0, 1},                                          /* On another vertex. */
        {7, 7, 7},                                          /* Unused. */
        {3, 0, 0},         {4, 0, 0}, {3, 0, 1},            /* A second component. */
    };
    const ffx_triangle triangles[] = {{0, 1, 2}, {0, 3, 2}, {0, 1, 4}, {1, 5, 2},
                                      {2, 6, 3}, {3, 3, 0}, {1, 1, 1}, {8, 9, 10}};
    ffx_cloth_config config = fabric();
    config.weld = 0;
    ffx_mesh *mesh;
    ffx_cloth *cloth;
    assert_ok(ffx_mesh_create(context, vertices, 11, triangles, FFX_COUNT_OF(triangles), &mesh));
    assert_ok(ffx_cloth_create(context, mesh, &config, &cloth));
    ffx_mesh_destroy(mesh);

    float masses[11], total = 0;
    assert_ok(ffx_cloth_get_masses(cloth, masses, 11));
    for (size_t i = 0; i < 11; i++)
        total += masses[i];
    assert_near(total, 1.5 * FABRIC_KG, 1e-4);
    assert_near(masses[7], 0, 0);

    assert_ok(ffx_cloth_pin(cloth, (uint32_t[]){0, 7}, 2));
    for (int frame = 0; frame < 60; frame++) {
        assert_ok(ffx_cloth_step(cloth, FRAME));
        assert_between(sheet_stats(cloth).max_strain, 0, 0.105);
        assert_between(sheet_stats(cloth).substeps, 1, 40);
    }
    assert_near(v3_distance(readable(cloth)->position[2].xyz, readable(cloth)->position[6].xyz), 0,
                1e-3);
    assert_near(v3_distance(readable(cloth)->position[7].xyz, vertices[7]), 0, 0);
    assert_near(readable(cloth)->position[9].xyz.y, -G / 2, 0.01);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* A fan whose hub needs more colours than a mask has bits, and which every tile touches. */
START_TEST(springs_solved_together_share_no_vertex)
{
    enum {
        RIM = 1100
    };
    static ffx_vec3 vertices[RIM + 1];
    static ffx_triangle triangles[RIM];
    for (uint32_t k = 0; k < RIM; k++) {
        vertices[k] = v3(cos(2 * FFX_PI * k / RIM), 0, sin(2 * FFX_PI * k / RIM));
        triangles[k] = (ffx_triangle){k, (k + 1) % RIM, RIM};
    }
    const ffx_cloth_config config = sheet_defaults();
    ffx_mesh *fan;
    ffx_cloth *cloth;
    assert_ok(ffx_mesh_create(context, vertices, RIM + 1, triangles, RIM, &fan));
    if (_i == 2)
        assert_ok(ffx_cloth_create(context, fan, &config, &cloth));
    else
        cloth = sheet_create(context, _i, 70, &config);

    const ffx_springs *springs = &cloth->springs;
    struct user {
        size_t phase, tile;
    } *last = calloc(cloth->vertex_count, sizeof *last);
    for (size_t phase = 0; phase < springs->phase_count; phase++) {
        for (size_t s = 0; s < springs->count; s++) {
            size_t tile = springs->phase_start[phase];
            const size_t group = springs->slot[s] / FFX_GROUP,
                         end = springs->phase_start[phase + 1];
            if (group < springs->tiles[tile].begin || group >= springs->tiles[end - 1].end)
                continue;
            while (group >= springs->tiles[tile].end)
                tile++;
            for (int k = 0; k < 2; k++) {
                struct user *user = &last[k ? springs->list[s].a : springs->list[s].b];
                assert_near(user->phase == phase + 1 && user->tile != tile, 0, 0);
                *user = (struct user){phase + 1, tile};
            }
        }
    }
    for (size_t i = 0; i < cloth->vertex_count; i++)
        for (uint32_t k = springs->ends.start[i]; k < springs->ends.start[i + 1]; k++)
            for (uint32_t other = springs->ends.start[i]; other < k; other++)
                if (springs->slot[springs->ends.order[k] / 2] / FFX_GROUP ==
                    springs->slot[springs->ends.order[other] / 2] / FFX_GROUP)
                    ck_abort_msg("two springs of a group meet at vertex %zu", i);
    free(last);
    ffx_mesh_destroy(fan);
    ffx_cloth_destroy(cloth);
}
END_TEST

static uint64_t flap(ffx_context *own_context)
{
    ffx_cloth_config config = fabric();
    config.air_density = 1.2f;
    config.wind = v3(3, 9, 1);
    config.strain_limit = 0.01f;
    uint64_t hash = 0;
    for (sheet_kind kind = SHEET_GRID; kind <= SHEET_IRREGULAR; kind++) {
        ffx_cloth *cloth = sheet_create(own_context, kind, 80, &config);
        sheet_pin_corners(cloth, 80, 2);
        assert_ok(ffx_cloth_set_pin_velocities(cloth, (uint32_t[]){0}, &config.wind, 1));
        shake(cloth, 10);
        for (int step = 0; step < 2; step++)
            assert_ok(ffx_cloth_step(cloth, 0.0005));
        hash = scene_hash(hash, readable(cloth)->position,
                          cloth->vertex_count * sizeof *cloth->position);
        hash = scene_hash(hash, cloth->pin_impulse, sizeof cloth->pin_impulse);
        ffx_cloth_destroy(cloth);
    }
    return hash;
}

START_TEST(gives_the_same_bits_at_any_thread_count)
{
    use_method(_i);
    assert_same_bits_at_any_thread_count(flap);
}
END_TEST

START_TEST(a_step_allocates_nothing)
{
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, 8, &config);
    const uint64_t allocations = context->allocations;
    sheet_pin_corners(cloth, 8, 2);
    assert_ok(ffx_cloth_step(cloth, 0.1));
    ck_assert(context->allocations == allocations);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(a_failed_step_leaves_it_finite)
{
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, 4, &config);
    assert_fails(ffx_cloth_step(cloth, 1e9), FFX_ERROR_LIMIT, "substeps");
    const ffx_vec3 force[16] = {{0, INFINITY, 0}};
    begin_step(cloth);
    assert_fails(advance(cloth, FRAME, force), FFX_ERROR_UNSTABLE, "flew apart");
    end_step(cloth);
    ck_assert(sheet_stats(cloth).advanced == 0);
    assert_ok(ffx_cloth_step(cloth, 0.1));
    assert_near(readable(cloth)->velocity[0].xyz.y, -0.1 * G, 1e-4);
    ffx_cloth_destroy(cloth);
}
END_TEST

#define assert_setting_refused(cloth, field, value)                                                \
    do {                                                                                           \
        ffx_cloth_config wrong = sheet_defaults();                                                 \
        wrong.field = (value);                                                                     \
        assert_refused(ffx_cloth_set_config(cloth, &wrong), #field);                               \
    } while (0)

START_TEST(refuses_bad_input_and_changes_nothing)
{
    ffx_cloth_config config = sheet_defaults(), kept;
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, 2, &config), *other;
    assert_setting_refused(cloth, method, 9);
    assert_setting_refused(cloth, gravity, v3(0, NAN, 0));
    assert_setting_refused(cloth, areal_density, 0);
    assert_setting_refused(cloth, stretch_stiffness, INFINITY);
    assert_setting_refused(cloth, shear_stiffness, -1);
    assert_setting_refused(cloth, bend_stiffness, NAN);
    assert_setting_refused(cloth, damping, 2);
    assert_setting_refused(cloth, strain_limit, -0.1f);
    assert_setting_refused(cloth, air_density, -1);
    assert_setting_refused(cloth, wind, v3(1, 0, 0));
    assert_setting_refused(cloth, normal_drag, NAN);
    assert_setting_refused(cloth, tangential_drag, -1);
    assert_setting_refused(cloth, tethers, 2);
    assert_setting_refused(cloth, max_substep, -1);
    assert_setting_refused(cloth, target_substep, 0.01);
    assert_ok(ffx_cloth_get_config(cloth, &kept, sizeof kept));
    ck_assert_mem_eq(&kept, &config, sizeof config);

    ffx_vec3 vectors[4] = {{5, 5, 5}, {NAN, 0, 0}};
    assert_refused(ffx_cloth_step(NULL, FRAME), "cloth is NULL");
    assert_refused(ffx_cloth_step(cloth, NAN), "dt");
    assert_refused(ffx_cloth_step(cloth, -1), "dt");
    assert_refused(ffx_cloth_pin(cloth, NULL, 1), "indices");
    assert_refused(ffx_cloth_pin(cloth, (uint32_t[]){0, 4}, 2), "indices[1] is 4");
    assert_refused(ffx_cloth_unpin(cloth, (uint32_t[]){0}, (size_t)-1), "count");
    assert_refused(ffx_cloth_move_pins(cloth, (uint32_t[]){0}, vectors, 1, 1), "not pinned");
    assert_refused(ffx_cloth_move_pins(cloth, NULL, NULL, 0, 0), "seconds");
    assert_refused(ffx_cloth_set_pin_velocities(cloth, (uint32_t[]){4}, vectors, 1), "indices");
    assert_refused(ffx_cloth_set_forces(cloth, vectors, 4), "forces");
    assert_refused(ffx_cloth_set_positions(cloth, vectors, 4), "positions");
    assert_refused(ffx_cloth_set_positions(cloth, NULL, 4), "positions");
    assert_refused(ffx_cloth_set_velocities(cloth, vectors, 3), "count");
    assert_fails(ffx_cloth_get_positions(cloth, vectors, 3), FFX_ERROR_CAPACITY, "positions");
    assert_ok(ffx_cloth_step(cloth, 0));
    ck_assert_uint_eq(sheet_stats(cloth).pins + sheet_stats(cloth).substeps, 0);
    assert_near(v3_length(readable(cloth)->position[0].xyz), 0, 0);

    ffx_mesh *line;
    const ffx_vec3 in_line[] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}};
    assert_ok(ffx_mesh_create(context, in_line, 3, &(ffx_triangle){0, 1, 2}, 1, &line));
    assert_refused(ffx_cloth_create(context, line, &config, &other), "area");
    assert_refused(ffx_cloth_create(context, line, NULL, &other), "config");
    assert_refused(ffx_cloth_create(context, NULL, &config, &other), "mesh");
    ffx_mesh_destroy(line);
    ffx_cloth_destroy(cloth);
}
END_TEST

#define add_for_both_methods(tests, test, variants)                                                \
    tcase_add_loop_test(tests, test, 0, 2 * (variants))

/* On the device, tests share a process. */
static void reset_method(void)
{
    method = 0;
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, reset_method, NULL);
    add_for_both_methods(tests, falls_flat_by_half_g_t_squared, 2);
    add_for_both_methods(tests, a_spring_has_its_period_and_decay, 2);
    add_for_both_methods(tests, stiffness_and_weight_do_not_depend_on_the_mesh, 6);
    add_for_both_methods(tests, a_grid_has_its_shear_modulus, 1);
    add_for_both_methods(tests, bend_springs_open_a_fold, 4);
    add_for_both_methods(tests, pins_hold_until_they_are_released, 1);
    add_for_both_methods(tests, wind_gives_drag_and_lift, 2);
    add_for_both_methods(tests, reaches_terminal_speed_and_never_overtakes_a_gale, 1);
    add_for_both_methods(tests, the_strain_limit_holds_soft_fabric, 3);
    add_for_both_methods(tests, four_corners_carry_thirty_kilograms, 2);
    add_for_both_methods(tests, a_shaken_cloth_keeps_momentum_and_gains_no_energy, 6);
    add_for_both_methods(tests, a_hanging_strip_takes_the_catenary, 2);
    add_for_both_methods(tests, hung_by_one_corner_in_air_it_comes_to_rest, 2);
    add_for_both_methods(tests, stiffness_under_a_heavy_load_does_not_depend_on_the_step, 4);
    add_for_both_methods(tests, bending_does_not_depend_on_the_mesh, 4);
    add_for_both_methods(tests, a_curved_mesh_returns_to_its_rest_shape, 1);
    add_for_both_methods(tests, a_taut_sheet_gains_no_energy, 6);
    add_for_both_methods(tests, a_target_substep_softens_it_and_survives_violence, 2);
    add_for_both_methods(tests, keeps_its_precision_far_from_the_origin, 1);
    add_for_both_methods(tests, moving_pins_carry_the_cloth_without_a_jerk, 1);
    add_for_both_methods(tests, pins_feel_the_momentum_that_they_give, 1);
    add_for_both_methods(tests, quads_from_a_file_stretch_and_shear_like_a_grid, 1);
    add_for_both_methods(tests, takes_meshes_as_tools_export_them, 1);
    tcase_add_loop_test(tests, springs_solved_together_share_no_vertex, 0, 3);
    add_for_both_methods(tests, gives_the_same_bits_at_any_thread_count, 1);
    tcase_add_test(tests, a_step_allocates_nothing);
    tcase_add_test(tests, a_failed_step_leaves_it_finite);
    tcase_add_test(tests, refuses_bad_input_and_changes_nothing);
}
