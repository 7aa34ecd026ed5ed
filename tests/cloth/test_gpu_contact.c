/* Cloth contact on the device against the CPU, and what must not change its bits. */
#include "cloth/collision/contact_device.h"
#include "scenes/cloth/cloth_drapes.h"
#include "scenes/cloth/cloth_sheets.h"
#include "scenes/geometry_models.h"
#include "support/testing.h"

#define RUN 0.0005 /* Both sides take one run for a step of this length. */

static ffx_context_stats traffic(const ffx_context *of)
{
    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(of, &stats, sizeof stats));
    return stats;
}

static ffx_gpu_contact *contact_of(const ffx_cloth *cloth)
{
    return cloth->group->device->contact;
}

static void assert_alike(const ffx_cloth *a, const ffx_cloth *b)
{
    float position = 0, velocity = 0;
    for (size_t i = 0; i < a->vertex_count; i++) {
        position = max_f(v3_distance(readable(a)->position[i].xyz, readable(b)->position[i].xyz),
                         position);
        velocity = max_f(v3_distance(a->velocity[i].xyz, b->velocity[i].xyz), velocity);
    }
    assert_between(position, 0, 2e-7);
    assert_between(velocity, 0, 2e-4);
}

/* Each has its top at the origin. */
static ffx_shape *make_collider(int kind)
{
    const ffx_box box = {{-0.3f, -0.2f, -0.3f}, {0.3f, 0, 0.3f}};
    ffx_shape *shape;
    if (kind == 0) {
        assert_ok(ffx_shape_create_box(NULL, box.lower, box.upper, &shape));
    } else if (kind == 1) {
        assert_ok(ffx_shape_create_sphere(NULL, v3(0, -0.5f, 0), 0.5f, &shape));
    } else if (kind == 2) {
        assert_ok(ffx_shape_create_cylinder(NULL, v3(-1, -0.5f, 0), v3(1, -0.5f, 0), 0.5f, &shape));
    } else if (kind == 3) {
        assert_ok(ffx_shape_create_half_space(NULL, v3_all(0), v3(0, 1, 0), &shape));
    } else {
        triangle_soup soup = {0};
        soup_add_box(&soup, box);
        ffx_mesh *mesh = soup_to_mesh(NULL, &soup);
        ffx_shape_mesh_config config;
        assert_ok(ffx_shape_mesh_defaults(&config, sizeof config));
        config.shell = kind == 5;
        assert_ok(ffx_shape_create_mesh(NULL, mesh, &config, &shape));
        ffx_mesh_destroy(mesh);
    }
    return shape;
}

START_TEST(a_turning_collider_acts_as_on_the_cpu)
{
    ffx_shape *shape = make_collider(_i);
    assert_ok(ffx_shape_set_velocity(shape, v3(0.5f, 1, 0), v3(1, 3, 2)));
    ffx_cloth_config config = sheet_defaults();
    config.thickness = 0.005f;
    ffx_cloth *cloths[2];
    ffx_vec3 force[2], torque[2];
    for (int side = 0; side < 2; side++) {
        cloths[side] = drape_grid(side ? context : NULL, v3(0, 0.005f, -0.02f), v3(0.1f, 0, 0),
                                  v3(0, 0, 0.1f), 8, &config);
        assert_ok(ffx_cloth_add_collider(cloths[side], shape));
        assert_ok(ffx_cloth_step(cloths[side], RUN));
        assert_ok(ffx_cloth_get_collider_force(cloths[side], shape, force + side, torque + side));
    }
    assert_alike(cloths[0], cloths[1]);
    assert_between(v3_distance(force[0], force[1]) / v3_length(force[0]), 0, 1e-4);
    assert_between(v3_distance(torque[0], torque[1]) / v3_length(torque[0]), 0, 1e-4);
    ffx_cloth_destroy(cloths[0]);
    ffx_cloth_destroy(cloths[1]);
    ffx_shape_destroy(shape);
}
END_TEST

/* One contact alone leaves the two solvers nothing to differ in: a tip on a face, or two edges. */
START_TEST(two_triangles_meet_as_on_the_cpu)
{
    const ffx_vec3 lower[2][3] = {{{-0.1f, 0, -0.1f}, {0.1f, 0, -0.1f}, {0, 0, 0.2f}},
                                  {{0, 0, -0.1f}, {0, 0, 0.2f}, {0, -0.1f, 0}}};
    const ffx_vec3 upper[2][3] = {{{0, 0.002f, 0}, {0.05f, 0.1f, 0}, {-0.05f, 0.1f, 0}},
                                  {{-0.1f, 0.002f, 0}, {0.15f, 0.002f, 0}, {0, 0.1f, 0}}};
    ffx_vec3 vertices[6];
    memcpy(vertices, lower[_i], sizeof lower[_i]);
    memcpy(vertices + 3, upper[_i], sizeof upper[_i]);
    ffx_mesh *mesh;
    assert_ok(ffx_mesh_create(NULL, vertices, 6, (ffx_triangle[]){{0, 1, 2}, {3, 4, 5}}, 2, &mesh));
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloths[2];
    for (int side = 0; side < 2; side++) {
        assert_ok(ffx_cloth_create(side ? context : NULL, mesh, &config, cloths + side));
        for (int i = 3; i < 6; i++)
            writable(cloths[side])->velocity[i].xyz = v3(3, -5, 1);
        assert_ok(ffx_cloth_step(cloths[side], RUN));
    }
    assert_between(cloths[0]->velocity[0].xyz.y, -5, -0.1);
    assert_alike(cloths[0], cloths[1]);
    ffx_cloth_destroy(cloths[0]);
    ffx_cloth_destroy(cloths[1]);
    ffx_mesh_destroy(mesh);
}
END_TEST

/* The first cloth outgrows its lists, and repeats some runs for that. The others do not, and have
 * some or all of their passes run by several work-groups. */
START_TEST(neither_capacities_nor_launches_change_the_bits)
{
    ffx_gpu_capacities capacities = {0};
    uint64_t hashes[3];
    for (int k = 0; k < 3; k++) {
        ffx_cloth *cloth = drape_pleats(context, 23);
        const uint32_t candidates = contact_of(cloth)->run.capacities.candidates;
        if (k > 0)
            contact_of(cloth)->run.capacities = capacities;
        contact_of(cloth)->wide_passes = (uint32_t[]){0, 7, 200}[k];
        assert_ok(ffx_cloth_step(cloth, 0.003));
        capacities = contact_of(cloth)->run.capacities;
        ck_assert_uint_gt(capacities.candidates, candidates);
        hashes[k] =
            scene_hash(0, readable(cloth)->position, cloth->vertex_count * sizeof(ffx_vec4));
        ck_assert_uint_eq(hashes[k], hashes[0]);
        ck_assert_uint_eq(drape_crossings(cloth, cloth), 0);
        ffx_cloth_destroy(cloth);
    }
}
END_TEST

START_TEST(lists_that_cannot_grow_leave_the_cloth_as_it_was)
{
    ffx_cloth *cloth = drape_pleats(context, 12);
    assert_ok(ffx_cloth_step(cloth, 1e-9));
    ffx_vec3 *before = sheet_positions(cloth);
    const uint64_t limit = context->config.memory_limit;
    context->config.memory_limit = traffic(context).memory_used;
    const ffx_status status = ffx_cloth_step(cloth, 0.002);
    context->config.memory_limit = limit;
    ck_assert_int_eq(status, FFX_ERROR_MEMORY);
    for (size_t i = 0; i < cloth->vertex_count; i++)
        assert_near(v3_distance(readable(cloth)->position[i].xyz, before[i]), 0, 0);

    assert_ok(ffx_cloth_step(cloth, 0.002));
    ck_assert_uint_eq(drape_crossings(cloth, cloth), 0);
    free(before);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(resting_on_a_collider_moves_no_arrays)
{
    const ffx_cloth_config config = sheet_defaults();
    ffx_cloth *cloth = sheet_create(context, SHEET_GRID, 20, &config);
    drape_add_floor(context, cloth, -0.005f);
    assert_ok(ffx_cloth_step(cloth, 0.004));
    const ffx_context_stats before = traffic(context);
    assert_ok(ffx_cloth_step(cloth, 0.01));
    const ffx_context_stats after = traffic(context);
    ck_assert_uint_eq(after.allocations, before.allocations);
    ck_assert_uint_eq(after.bytes_to_device, before.bytes_to_device);
    assert_between(after.device_reads - before.device_reads, 1, 2 * 5 + 1);
    assert_between(after.bytes_from_device - before.bytes_from_device, 1, 2048);
    ffx_cloth_destroy(cloth);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_turning_collider_acts_as_on_the_cpu, 0, 6);
    tcase_add_loop_test(tests, two_triangles_meet_as_on_the_cpu, 0, 2);
    tcase_add_test(tests, neither_capacities_nor_launches_change_the_bits);
    tcase_add_test(tests, lists_that_cannot_grow_leave_the_cloth_as_it_was);
    tcase_add_test(tests, resting_on_a_collider_moves_no_arrays);
}
