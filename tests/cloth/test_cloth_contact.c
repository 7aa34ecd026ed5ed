/* Cloth against shapes and walls. */
#include "coupling/cloth_set.h"
#include "scenes/cloth/cloth_drapes.h"
#include "scenes/cloth/cloth_sheets.h"
#include "support/testing.h"

#define FRAME (1.0 / 60)
#define G 9.81
#define THICKNESS 0.005f

/* A level square of the given width, centred over the origin. */
static ffx_cloth *level_sheet(float width, float height, size_t side, ffx_cloth_config config)
{
    config.thickness = THICKNESS;
    return drape_grid(context, v3(-width / 2, height, -width / 2), v3(width, 0, 0), v3(0, 0, width),
                      side, &config);
}

static ffx_cloth_config weightless(void)
{
    ffx_cloth_config config = sheet_defaults();
    config.gravity = v3_all(0);
    return config;
}

static void run_frames(ffx_cloth *cloth, int frames)
{
    for (int frame = 0; frame < frames; frame++)
        assert_ok(ffx_cloth_step(cloth, FRAME));
}

static ffx_box bounds_of(const ffx_cloth *cloth)
{
    ffx_box bounds = box_empty();
    for (size_t i = 0; i < cloth->vertex_count; i++)
        bounds = box_include(bounds, readable(cloth)->position[i].xyz);
    return bounds;
}

static ffx_vec3 force_on(const ffx_cloth *cloth, const ffx_shape *shape)
{
    ffx_vec3 force;
    assert_ok(ffx_cloth_get_collider_force(cloth, shape, &force, NULL));
    return force;
}

/* A level shell of two triangles, 2 m square. */
static ffx_shape *make_plate(float height)
{
    ffx_mesh *mesh;
    ffx_shape *plate;
    ffx_shape_mesh_config config;
    assert_ok(ffx_shape_mesh_defaults(&config, sizeof config));
    config.shell = 1;
    assert_ok(
        ffx_mesh_create_grid(context, v3(-1, height, -1), v3(2, 0, 0), v3(0, 0, 2), 2, 2, &mesh));
    assert_ok(ffx_shape_create_mesh(context, mesh, &config, &plate));
    ffx_mesh_destroy(mesh);
    return plate;
}

static void lift_plate(ffx_shape *plate, float y)
{
    const ffx_vec3 corners[4] = {{-1, y, -1}, {1, y, -1}, {-1, y, 1}, {1, y, 1}};
    assert_ok(ffx_shape_set_vertices(plate, corners, 4));
}

START_TEST(a_collider_carries_the_weight)
{
    ffx_shape *table = NULL;
    if (_i == 0)
        assert_ok(ffx_shape_create_box(context, v3(-1, -1, -1), v3(1, 0, 1), &table));
    else
        table = make_plate(0);
    ffx_cloth *cloth = drape_grid(context, v3(0, 0.1f, -0.25f), v3(0.5f, 0, 0), v3(0, 0, 0.5f), 11,
                                  (ffx_cloth_config[]){sheet_defaults()});
    assert_ok(ffx_cloth_add_collider(cloth, table));
    run_frames(cloth, 20);

    const double weight = 0.2 * 0.25 * G;
    ffx_vec3 force, torque;
    assert_ok(ffx_cloth_get_collider_force(cloth, table, &force, &torque));
    assert_near(force.y, -weight, 1e-3 * weight);
    assert_near(torque.z, -0.25 * weight, 1e-3 * weight);
    assert_near(bounds_of(cloth).lower.y, 0.5 / 200, 1e-4);
    assert_between(sheet_stats(cloth).max_speed, 0, 1e-3);

    assert_refused(ffx_cloth_add_collider(cloth, table), "already");
    assert_ok(ffx_cloth_remove_collider(cloth, table));
    assert_refused(ffx_cloth_get_collider_force(cloth, table, &force, NULL), "not a collider");
    run_frames(cloth, 6);
    assert_between(bounds_of(cloth).upper.y, -1, -0.04);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(table);
}
END_TEST

/* The friction angle is atan 0.5, or 26.6 degrees. */
START_TEST(it_slides_only_beyond_the_friction_angle)
{
    const double angle = (double[]){26, 27.5, 40}[_i] * FFX_PI / 180;
    const ffx_vec3 normal = v3(sin(angle), cos(angle), 0), down = v3(normal.y, -normal.x, 0);
    ffx_cloth_config config = sheet_defaults();
    config.friction = 0.5f;
    config.thickness = THICKNESS;
    const ffx_vec3 origin = v3_scale(normal, THICKNESS);
    ffx_cloth *cloth =
        drape_grid(context, origin, v3_scale(down, 0.3f), v3(0, 0, 0.3f), 6, &config);
    ffx_shape *slope;
    assert_ok(ffx_shape_create_half_space(context, v3_all(0), normal, &slope));
    assert_ok(ffx_cloth_add_collider(cloth, slope));
    run_frames(cloth, 60);

    const double expected = fmax(G * (sin(angle) - 0.5 * cos(angle)), 0) / 2;
    assert_near(v3_dot(readable(cloth)->position[0].xyz, down), expected, 0.01 * expected + 1e-4);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(slope);
}
END_TEST

START_TEST(a_belt_drags_it_along)
{
    ffx_cloth *cloth = level_sheet(0.3f, THICKNESS, 6, sheet_defaults());
    ffx_shape *belt = make_plate(0);
    assert_ok(ffx_shape_set_velocity(belt, v3(1, 0, 0), v3_all(0)));
    assert_ok(ffx_cloth_add_collider(cloth, belt));
    run_frames(cloth, 6);
    assert_near(readable(cloth)->velocity[0].xyz.x, 0.4 * G * 0.1, 0.004);
    run_frames(cloth, 18);
    assert_near(readable(cloth)->velocity[0].xyz.x, 1, 1e-3);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(belt);
}
END_TEST

/* At 30 m/s it moves 6 thicknesses in a millisecond: as a whole, or by its vertices. */
START_TEST(a_fast_shell_sweeps_it_up)
{
    ffx_cloth *cloth = level_sheet(0.5f, 0.2f, 8, weightless());
    ffx_shape *plate = make_plate(0);
    assert_ok(ffx_cloth_add_collider(cloth, plate));
    if (_i == 1)
        lift_plate(plate, 0);
    run_frames(cloth, 1);
    if (_i == 0)
        assert_ok(ffx_shape_set_velocity(plate, v3(0, 30, 0), v3_all(0)));
    else
        lift_plate(plate, 0.5f);
    run_frames(cloth, 1);

    assert_near(bounds_of(cloth).lower.y, 0.5 + THICKNESS, 1e-3);
    assert_near(bounds_of(cloth).upper.y, 0.5 + THICKNESS, 1e-3);
    assert_near(force_on(cloth, plate).y * FRAME, -0.05 * 30, 0.015);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(plate);
}
END_TEST

/* The rod is 4 mm thick, and lies between two rows of vertices that are 45 mm apart. */
START_TEST(it_hangs_on_a_rod_thinner_than_its_mesh)
{
    ffx_cloth_config config = sheet_defaults();
    config.air_density = 1.2f;
    ffx_cloth *cloth = level_sheet(0.5f, 0.05f, 12, config);
    ffx_shape *rod;
    assert_ok(ffx_shape_create_capsule(context, v3(0, 0, -1), v3(0, 0, 1), 0.002f, &rod));
    assert_ok(ffx_cloth_add_collider(cloth, rod));
    run_frames(cloth, 120);
    double force = 0;
    for (int frame = 0; frame < 60; frame++) {
        run_frames(cloth, 1);
        force += force_on(cloth, rod).y / 60;
    }
    assert_between(bounds_of(cloth).upper.y, 0, 0.03);
    assert_near(force, -0.05 * G, 0.03 * 0.05 * G);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(rod);
}
END_TEST

/* A plate that is far lighter than the cloth, as heavy or far heavier hits it inelastically. */
START_TEST(a_body_shares_its_momentum)
{
    const float mass = (float[]){0.005f, 0.05f, 5}[_i];
    ffx_cloth *cloth = level_sheet(0.5f, 0.02f, 8, weightless());
    ffx_shape *body;
    assert_ok(ffx_shape_create_box(context, v3(-0.3f, -0.1f, -0.3f), v3(0.3f, 0, 0.3f), &body));
    assert_ok(ffx_shape_set_mass(body, mass, v3(0, -0.05f, 0), NULL));
    assert_ok(ffx_shape_set_velocity(body, v3(0, 2, 0), v3_all(0)));
    assert_ok(ffx_cloth_add_collider(cloth, body));
    run_frames(cloth, 1);

    double momentum = 0;
    for (size_t i = 0; i < cloth->vertex_count; i++)
        momentum += cloth->mass[i] * readable(cloth)->velocity[i].xyz.y;
    assert_near(force_on(cloth, body).y * FRAME, -momentum, 1e-3 * momentum);
    const double common = 2 * mass / (mass + 0.05);
    assert_near(momentum / 0.05, common, 0.1 * common);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(body);
}
END_TEST

/* This drives the boundary as a liquid solver does, with 100 times the cloth's weight on it. It
 * lies on the domain's floor, or on a collider of the solver that rises as a whole or deforms. */
START_TEST(under_load_it_rests_on_what_the_solver_has)
{
    const double substep = 0.005, speed = _i == 0 ? 0 : 0.5;
    ffx_cloth *cloth = level_sheet(0.5f, 0.02f, 8, weightless());
    ffx_cloth_set fabric = {.context = context};
    ffx_boundary *boundary = &fabric.boundary;
    ffx_colliders colliders = {0};
    ffx_shape *plate = make_plate(0);
    assert_ok(ffx_cloth_set_add(&fabric, cloth));
    if (_i > 0)
        assert_ok(ffx_colliders_add(context, &colliders, plate));
    if (_i == 1)
        assert_ok(ffx_shape_set_velocity(plate, v3(0, speed, 0), v3_all(0)));
    if (_i == 2) {
        lift_plate(plate, 0);
        assert_ok(ffx_colliders_begin_step(&colliders, 1, 3));
        ffx_colliders_end_step(&colliders, 1);
        lift_plate(plate, (float)(20 * substep * speed));
    }

    assert_ok(ffx_cloth_set_open_step(&fabric, 0.1f, 0));
    assert_ok(ffx_cloth_set_begin_step(&fabric, 20 * substep));
    assert_ok(ffx_colliders_begin_step(&colliders, 20 * substep, 3));
    boundary->colliders = &colliders;
    boundary->domain = (ffx_box){{-1, _i == 0 ? 0 : -1, -1}, {1, 1, 1}};
    for (size_t i = 0; i < cloth->vertex_count; i++)
        boundary->force[i] = v3(0, -100 * G * cloth->mass[i], 0);
    for (int k = 0; k < 200; k++) {
        if (k % 10 == 0) {
            boundary->operations->mark(boundary);
            ffx_colliders_place(&colliders, (k + 10) * substep / 10);
        }
        assert_ok(boundary->operations->advance(boundary, substep / 10));
        if (k < 20)
            continue;
        assert_near(boundary->position[27].y, THICKNESS + speed * (k + 1) * substep / 10, 2e-4);
        assert_near(boundary->velocity[27].y, speed, 1e-3);
    }
    ffx_colliders_end_step(&colliders, 20 * substep);
    ffx_cloth_set_end_step(&fabric);
    if (_i > 0)
        assert_near(colliders.items[0].force.y, -0.05 * (100 * G + speed / 0.1), 0.05);
    ffx_colliders_free(&colliders);
    ffx_cloth_set_free(&fabric);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(plate);
}
END_TEST

START_TEST(bad_settings_are_refused)
{
    ffx_cloth *cloth = level_sheet(1, 0, 3, sheet_defaults());
    ffx_cloth_config config = sheet_defaults();
    config.thickness = -1;
    assert_refused(ffx_cloth_set_config(cloth, &config), "thickness");
    config = sheet_defaults();
    config.friction = NAN;
    assert_refused(ffx_cloth_set_config(cloth, &config), "friction");
    config = sheet_defaults();
    config.self_collision = 2;
    assert_refused(ffx_cloth_set_config(cloth, &config), "self_collision");
    assert_refused(ffx_cloth_add_collider(cloth, NULL), "shape");
    assert_refused(ffx_coupling_step_cloth(NULL, 1), "coupling");
    ffx_cloth_destroy(cloth);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_collider_carries_the_weight, 0, 2);
    tcase_add_loop_test(tests, it_slides_only_beyond_the_friction_angle, 0, 3);
    tcase_add_test(tests, a_belt_drags_it_along);
    tcase_add_loop_test(tests, a_fast_shell_sweeps_it_up, 0, 2);
    tcase_add_test(tests, it_hangs_on_a_rod_thinner_than_its_mesh);
    tcase_add_loop_test(tests, a_body_shares_its_momentum, 0, 3);
    tcase_add_loop_test(tests, under_load_it_rests_on_what_the_solver_has, 0, 3);
    tcase_add_test(tests, bad_settings_are_refused);
}
