/* Cloth against itself and other cloth. */
#include "cloth/cloth.h"
#include "scenes/cloth/cloth_drapes.h"
#include "scenes/cloth/cloth_sheets.h"
#include "support/testing.h"

#define FRAME (1.0 / 60)
#define G 9.81f

static ffx_coupling *couple(ffx_context *in, ffx_cloth *a, ffx_cloth *b)
{
    ffx_coupling_config config;
    ffx_coupling *coupling;
    assert_ok(ffx_coupling_defaults(&config, sizeof config));
    assert_ok(ffx_coupling_create(in, &config, &coupling));
    assert_ok(ffx_coupling_add_cloth(coupling, a));
    assert_ok(ffx_coupling_add_cloth(coupling, b));
    return coupling;
}

static ffx_vec3 momentum_of(const ffx_cloth *cloth)
{
    ffx_vec3 sum = v3_all(0);
    for (size_t i = 0; i < cloth->vertex_count; i++)
        sum = v3_add_scaled(sum, readable(cloth)->velocity[i].xyz, cloth->mass[i]);
    return sum;
}

static void throw_at(ffx_cloth *cloth, ffx_vec3 velocity)
{
    for (size_t i = 0; i < cloth->vertex_count; i++)
        writable(cloth)->velocity[i].xyz = velocity;
}

/* Without self-collision the same scene does cross, so the measure can tell. */
START_TEST(folds_pass_neither_through_a_sphere_nor_each_other)
{
    ffx_cloth_config config = sheet_defaults();
    config.self_collision = _i;
    ffx_cloth *cloth = drape_over_sphere(context, 24, &config);
    size_t crossings = 0;
    float nearest = INFINITY;
    for (int frame = 0; frame < 70; frame++) {
        assert_ok(ffx_cloth_step(cloth, FRAME));
        crossings += drape_crossings(cloth, cloth);
        for (size_t k = 0; k < cloth->topology.edge_count; k++) {
            const ffx_vec3 a = readable(cloth)->position[cloth->topology.edges[k].a].xyz;
            const ffx_vec3 b = cloth->position[cloth->topology.edges[k].b].xyz;
            nearest = min_f(min_f(v3_length(a), v3_length(v3_lerp(a, b, 0.5f))), nearest);
            assert_between(a.y, -DRAPE_RADIUS, 2);
        }
    }
    assert_between(nearest, DRAPE_RADIUS, DRAPE_RADIUS + 0.006);
    assert_between(crossings, _i ? 0 : 100, _i ? 0 : INFINITY);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* They meet askew, face to face or edge to edge, at 20 thicknesses a millisecond. */
START_TEST(two_cloths_collide_and_keep_their_momentum)
{
    ffx_cloth_config config = sheet_defaults();
    config.gravity = v3_all(0);
    config.thickness = 0.001f;
    const ffx_vec3 rise = _i ? v3(0, 0.5f, 0) : v3(0.3f, 0.1f, 0.4f);
    ffx_cloth *a = drape_grid(context, v3(0.2f, 0.1f, -0.1f), v3(-0.4f, 0, 0.3f), rise, 9, &config);
    config.areal_density = 0.6f;
    ffx_cloth *b = drape_grid(context, v3(0, 0, 0), v3(0.5f, 0, 0),
                              _i ? v3(0, -0.5f, 0) : v3(0, 0, 0.5f), 12, &config);
    throw_at(a, v3(0, -20, 0));
    const ffx_vec3 before = momentum_of(a);
    ffx_coupling *coupling = couple(context, a, b);
    for (int k = 0; k < 20; k++) {
        assert_ok(ffx_coupling_step_cloth(coupling, 0.005));
        assert_between(drape_crossings(a, b) + drape_crossings(b, a), 0, 0);
    }
    const ffx_vec3 after = v3_add(momentum_of(a), momentum_of(b));
    assert_between(v3_distance(before, after) / v3_length(before), 0, 1e-3);
    assert_between(momentum_of(b).y / before.y, 0.05, 1);
    ffx_coupling_destroy(coupling);
    ffx_cloth_destroy(a);
    ffx_cloth_destroy(b);
}
END_TEST

/* The lower one is pinned all over, so its pins take the weight and the friction. */
START_TEST(one_cloth_brakes_on_another)
{
    ffx_cloth_config config = sheet_defaults();
    config.thickness = 0.005f;
    config.layer_friction = 0.2f;
    ffx_cloth *top =
        drape_grid(context, v3(0.1f, 0.005f, 0.3f), v3(0.3f, 0, 0), v3(0, 0, 0.3f), 7, &config);
    config.layer_friction = 0.4f;
    config.gravity = v3_all(0);
    ffx_cloth *base = sheet_create(context, SHEET_IRREGULAR, 12, &config);
    for (uint32_t i = 0; i < 144; i++)
        assert_ok(ffx_cloth_pin(base, &i, 1));
    throw_at(top, v3(1, 0, 0));
    ffx_coupling *coupling = couple(context, top, base);
    assert_ok(ffx_coupling_step_cloth(coupling, 0.6));

    const double way = 1 / (2 * 0.3 * G), mass = 0.2 * 0.09;
    ffx_vec3 force;
    assert_ok(ffx_cloth_get_pin_force(base, &force));
    assert_near(readable(top)->position[24].xyz.x - 0.25, way, 0.05 * way);
    assert_near(force.y, -mass * G, 0.01 * mass * G);
    assert_near(force.x * 0.6, mass, 0.01 * mass);
    ffx_coupling_destroy(coupling);
    ffx_cloth_destroy(top);
    ffx_cloth_destroy(base);
}
END_TEST

/* A closed bag: a ball of rings, with mixed winding, slivers round the poles, triangles without
 * area at them, and an unused vertex. */
static ffx_cloth *make_bag(const ffx_cloth_config *config)
{
    enum {
        RINGS = 14,
        AROUND = 20,
        VERTICES = RINGS * AROUND + 1
    };
    ffx_vec3 vertices[VERTICES] = {0};
    ffx_triangle triangles[2 * (RINGS - 1) * AROUND];
    size_t count = 0;
    for (uint32_t ring = 0; ring < RINGS; ring++)
        for (uint32_t k = 0; k < AROUND; k++) {
            const double down = FFX_PI * ring / (RINGS - 1), round = 2 * FFX_PI * k / AROUND;
            vertices[ring * AROUND + k] = v3(0.2 * cos(down), 0.25 + 0.2 * sin(down) * sin(round),
                                             0.2 * sin(down) * cos(round));
            if (ring == 0)
                continue;
            const uint32_t next = (k + 1) % AROUND, here = ring * AROUND, last = here - AROUND;
            const uint32_t a = ring == 1 ? 0 : last + k, b = ring == 1 ? 0 : last + next;
            const uint32_t c = here + (ring == RINGS - 1 ? 0 : next);
            const uint32_t d = here + (ring == RINGS - 1 ? 0 : k);
            triangles[count++] = (ffx_triangle){a, b, c};
            triangles[count++] = k % 3 ? (ffx_triangle){a, c, d} : (ffx_triangle){a, d, c};
        }
    ffx_mesh *mesh;
    ffx_cloth *cloth;
    assert_ok(ffx_mesh_create(context, vertices, VERTICES, triangles, count, &mesh));
    assert_ok(ffx_cloth_create(context, mesh, config, &cloth));
    ffx_mesh_destroy(mesh);
    return cloth;
}

START_TEST(a_bag_is_crushed_by_100_times_its_weight_without_crossing)
{
    ffx_cloth_config config = sheet_defaults();
    config.gravity = v3(100, -100 * G, 0);
    ffx_cloth *bag = make_bag(&config);
    drape_add_floor(context, bag, 0);
    for (int k = 0; k < 40; k++) {
        assert_ok(ffx_cloth_step(bag, 0.005));
        assert_between(drape_crossings(bag, bag), 0, 0);
    }
    for (size_t i = 0; i < bag->vertex_count; i++)
        if (bag->mass[i] > 0)
            assert_between(readable(bag)->position[i].xyz.y, 0, 0.15);
    ffx_cloth_destroy(bag);
}
END_TEST

/* Two sheets start out in the same place, or through each other. */
START_TEST(a_bad_start_does_not_explode)
{
    ffx_cloth_config config = sheet_defaults();
    config.gravity = v3_all(0);
    const float tilt = (float[]){0, 0.002f, 0.3f}[_i];
    ffx_cloth *a = sheet_create(context, SHEET_IRREGULAR, 12, &config);
    ffx_cloth *b =
        drape_grid(context, v3(0, -tilt, 0), v3(1, 2 * tilt, 0), v3(0, 0, 1), 12, &config);
    ffx_coupling *coupling = couple(context, a, b);
    for (int frame = 0; frame < 15; frame++) {
        assert_ok(ffx_coupling_step_cloth(coupling, FRAME));
        assert_between(max_f(sheet_stats(a).max_speed, sheet_stats(b).max_speed), 0, 1);
    }
    ffx_coupling_destroy(coupling);
    ffx_cloth_destroy(a);
    ffx_cloth_destroy(b);
}
END_TEST

/* Each inner square of a flat sheet gets a sliver or a triangle without area on its edge. */
START_TEST(slivers_do_not_fight_their_rest_shape)
{
    enum {
        SIDE = 8,
        CELLS = (SIDE - 1) * (SIDE - 1)
    };
    ffx_vec3 vertices[SIDE * SIDE + CELLS];
    ffx_triangle triangles[4 * CELLS];
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        vertices[i] = v3(0.1f * (float)(i % SIDE), 0, 0.1f * floorf((float)i / SIDE));
    for (size_t cell = 0; cell < CELLS; cell++) {
        const uint32_t a = (uint32_t)(cell + cell / (SIDE - 1)), b = a + 1, c = b + SIDE, d = c - 1;
        const uint32_t middle = (uint32_t)cell + SIDE * SIDE;
        vertices[middle] = v3_lerp(vertices[a], vertices[b], 0.5f);
        vertices[middle].z += (float)(cell % 3) * 1e-3f;
        const ffx_triangle fan[4] = {
            {a, b, middle}, {b, c, middle}, {c, d, middle}, {d, a, middle}};
        memcpy(triangles + 4 * cell, fan, sizeof fan);
    }
    ffx_cloth_config config = sheet_defaults();
    config.gravity = v3_all(0);
    ffx_mesh *mesh;
    ffx_cloth *cloth;
    assert_ok(ffx_mesh_create(context, vertices, SIDE * SIDE + CELLS, triangles, (size_t)4 * CELLS,
                              &mesh));
    assert_ok(ffx_cloth_create(context, mesh, &config, &cloth));
    for (size_t p = 0; p < cloth->patches.count; p++)
        cloth->patches.items[p].non_manifold =
            true; /* Or being flat would spare them the search. */
    assert_ok(ffx_cloth_step(cloth, 0.05));
    for (size_t i = 0; i < cloth->vertex_count; i++)
        assert_between(v3_distance(readable(cloth)->position[i].xyz, vertices[i]), 0, 1e-5);
    ffx_cloth_destroy(cloth);
    ffx_mesh_destroy(mesh);
}
END_TEST

static uint64_t drape_and_hash(ffx_context *in)
{
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloth = drape_over_sphere(in, 66, &config);
    throw_at(cloth, v3(0, -5, 0));
    assert_ok(ffx_cloth_step(cloth, 0.03));
    const uint64_t hash =
        scene_hash(0, readable(cloth)->position, cloth->vertex_count * sizeof *cloth->position);
    ffx_cloth_destroy(cloth);
    return hash;
}

START_TEST(threads_do_not_change_the_bits)
{
    assert_same_bits_at_any_thread_count(drape_and_hash);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, folds_pass_neither_through_a_sphere_nor_each_other, 0, 2);
    tcase_add_loop_test(tests, two_cloths_collide_and_keep_their_momentum, 0, 2);
    tcase_add_test(tests, one_cloth_brakes_on_another);
    tcase_add_test(tests, a_bag_is_crushed_by_100_times_its_weight_without_crossing);
    tcase_add_loop_test(tests, a_bad_start_does_not_explode, 0, 3);
    tcase_add_test(tests, slivers_do_not_fight_their_rest_shape);
    tcase_add_test(tests, threads_do_not_change_the_bits);
}
