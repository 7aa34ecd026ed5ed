/* Colliders and drains on the device, against the CPU. */
#include "support/shortage.h"

#include "bodies/colliders_device.h"
#include "bodies/confine.h"
#include "particles/particles.h"
#include "scenes/geometry_models.h"
#include "scenes/sph/agreement.h"
#include "scenes/sph/obstacle_course.h"

#include <stdio.h>

static const ffx_box unit = {{-1, -1, -1}, {1, 1, 1}};

static ffx_context_stats traffic(void)
{
    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(context, &stats, sizeof stats));
    return stats;
}

/* Queries */

enum {
    QUERIES = FFX_WORK_GROUP_SIZE
};

typedef struct query {
    ffx_vec3 from, to, velocity;
    float distance; /* At `from`. */
} query;

/* The drain's program holds every query, so a kernel that is put after its text can call them. */
static const char *query_program(void)
{
    extern const char ffx_kernels_drain[];
    static char text[1 << 18];
    const int length = snprintf(
        text, sizeof text, "%s%s", ffx_kernels_drain,
        "typedef struct query { ffx_vec3 from, to, velocity; float distance; } query;\n"
        "KERNEL run_queries(GLOBAL ffx_collider *items, ffx_box domain, GLOBAL query *queries) {\n"
        "    const ffx_colliders list = {items, 1};\n"
        "    const ffx_confinement rules = {domain, 1e-3f, true};\n"
        "    query own = queries[thread_index()];\n"
        "    own.distance = ffx_posed_distance(&items->posed, own.from, NULL);\n"
        "    ffx_colliders_confine(&list, &rules, own.from, &own.to, &own.velocity, NULL);\n"
        "    queries[thread_index()] = own;\n"
        "}\n");
    assert_between(length, 1, sizeof text - 1);
    return text;
}

static void run_queries(ffx_colliders *list, query queries[QUERIES])
{
    static const char *program;
    program = program ? program : query_program();
    ffx_gpu *gpu = context->gpu;
    ffx_buffer buffer = {0};
    const ffx_box domain = box_expand(unit, 1000);
    assert_ok(ffx_gpu_enter(gpu));
    assert_ok(ffx_gpu_colliders_send(gpu, list));
    assert_ok(ffx_buffer_upload(gpu, &buffer, sizeof(query[QUERIES]), queries));
    const ffx_kernel_arg args[] = {{.name = "items", .buffer = &list->mirror->items},
                                   {.name = "domain", .value = &domain, .size = sizeof domain},
                                   {.name = "queries", .buffer = &buffer}};
    ffx_gpu_launch_kernel(
        gpu, &(ffx_launch){program, "run_queries", 1, QUERIES, args, sizeof args / sizeof *args});
    assert_ok(ffx_gpu_leave(gpu, ffx_buffer_read(buffer, 0, sizeof(query[QUERIES]), queries)));
    ffx_buffer_free(&buffer);
}

static ffx_colliders list_of(ffx_shape *shape)
{
    ffx_colliders list = {0};
    assert_ok(ffx_colliders_add(context, &list, shape));
    ffx_shape_destroy(shape);
    return list;
}

static ffx_vec3 flattened(ffx_vec3 v, bool flat)
{
    return v3(v.x, v.y, flat ? 0 : v.z);
}

/* Bits of _i: 2D, deforming, far from the origin, and solid. */
START_TEST(nothing_crosses_a_box_that_is_thrown_and_spun)
{
    const bool flat = _i & 1, deforms = _i & 2, shell = !(_i & 8);
    const ffx_vec3 home = _i & 4 ? v3(100, -100, 0) : v3_all(0);
    const ffx_box cube = {v3_all(-0.2f), v3_all(0.2f)};
    ffx_shape *shape = obstacle_mesh_box(context, cube, shell);
    ffx_colliders list = list_of(shape);
    ffx_vec3 vertices[36], half = cube.upper;
    assert_ok(ffx_shape_get_vertices(shape, vertices, 36));
    query queries[QUERIES] = {0};
    for (int i = 0; i < QUERIES; i++) {
        const ffx_vec3 p = flattened(v3_scale(random_point(cube, i), 0.95f), flat);
        queries[i].to = v3_add(home, v3_add(p, v3(shell && i % 2 ? 0 : 0.5f, 0, 0)));
    }
    assert_ok(ffx_shape_set_pose(shape, home, (ffx_quat){0, 0, 0, 1}));
    for (int step = 0; step < 40; step++) {
        const ffx_vec3 r = random_point(unit, 1000 + step), q = random_point(unit, 2000 + step);
        const ffx_quat turn = {flat ? 0 : q.x, flat ? 0 : q.y, q.z, step % 2 ? 0.3f : 8};
        if (step > 0)
            assert_ok(
                ffx_shape_set_pose(shape, v3_add_scaled(home, flattened(r, flat), 0.4f), turn));
        if (step > 0 && deforms) {
            half = v3_add_scaled(cube.upper, random_point(unit, 3000 + step), 0.15f);
            for (ffx_vec3 *v = vertices; v < vertices + 36; v++)
                *v = v3(copysignf(half.x, v->x), copysignf(half.y, v->y), copysignf(half.z, v->z));
            assert_ok(ffx_shape_set_vertices(shape, vertices, 36));
        }
        assert_ok(ffx_colliders_begin_step(&list, 0.01, flat ? 2 : 3));
        for (int part = 1; part <= 2; part++) {
            ffx_colliders_place(&list, 0.005 * part);
            for (int i = 0; i < QUERIES; i++) {
                const ffx_vec3 aim = random_point(cube, (step * 2 + part) * QUERIES + i);
                const ffx_vec3 from = queries[i].to;
                const ffx_vec3 to = v3_lerp(from, v3_add(home, flattened(aim, flat)), 0.7f);
                queries[i] = (query){from, to, v3_scale(v3_sub(to, from), 200), 0};
            }
            run_queries(&list, queries);
        }
        ffx_colliders_end_step(&list, 0.01);
        for (int i = 0; i < QUERIES; i++) {
            const ffx_vec3 own = ffx_posed_to_local(&list.items[0].posed, queries[i].to);
            const float inside = box_contains((ffx_box){v3_scale(half, -1), half}, own);
            assert_near(inside, shell && i % 2, 0);
            assert_between(v3_length(queries[i].velocity), 0, 5000);
        }
    }
    ffx_colliders_free(&list);
}
END_TEST

/* Plain floats would misplace this slope. Every path aims at the slivers' edges. */
START_TEST(nothing_slips_between_slivers_of_a_kilometre)
{
    const ffx_vec3 along = {1800, 600, 1100}, across = {-0.11f, 0.02f, 0.17f};
    const ffx_vec3 up = v3_unit(v3_cross(along, across));
    ffx_mesh *mesh;
    ffx_shape *shape;
    assert_ok(ffx_mesh_create_grid(context, v3_scale(v3_add(along, across), -0.5f), along, across,
                                   2, 9, &mesh));
    const ffx_shape_mesh_config config = {sizeof config, 96, 1};
    assert_ok(ffx_shape_create_mesh(context, mesh, &config, &shape));
    ffx_mesh_destroy(mesh);
    ffx_colliders list = list_of(shape);
    assert_ok(ffx_colliders_begin_step(&list, 1, 3));
    const ffx_posed_shape *posed = &list.items[0].posed;
    query queries[QUERIES];
    for (int i = 0; i < QUERIES; i++) {
        const ffx_vec3 aim = v3_scale(across, (float)(i % 9 - 4) / 16);
        const ffx_vec3 way = v3_scale(v3_add_scaled(up, random_point(unit, i), 0.5f), 0.01f);
        queries[i] = (query){v3_add(aim, way), v3_sub(aim, way), v3_all(0), 0};
    }
    run_queries(&list, queries);
    for (int i = 0; i < QUERIES; i++) {
        assert_near(queries[i].distance, ffx_posed_distance(posed, queries[i].from, NULL), 1e-7);
        assert_near(ffx_posed_distance(posed, queries[i].to, NULL), 1e-3, 3e-5);
        assert_between(v3_dot(queries[i].to, up), 0, 2e-3);
    }
    ffx_colliders_free(&list);
}
END_TEST

/* SPH */

enum {
    MOST_PARTICLES = 216
};

typedef struct outcome {
    ffx_vec3 force, torque;
    ffx_vec3 position[MOST_PARTICLES]; /* By id. */
} outcome;

/* Beyond the kinds, the bits of `variant` are 2D and mass. */
static outcome run_course(ffx_context *owner, int variant)
{
    const obstacle_kind kind = variant % OBSTACLE_KINDS;
    const int bits = variant / OBSTACLE_KINDS;
    ffx_shape *obstacle = obstacle_create(owner, kind);
    if (bits & 2 && kind != OBSTACLE_HALF_SPACE)
        assert_ok(ffx_shape_set_mass(obstacle, 0.3f, v3(0.01f, 0, 0),
                                     (float[9]){4e-4f, 0, 0, 0, 5e-4f, 0, 0, 0, 6e-4f}));
    sph_scene scene =
        obstacle_course_create(owner, FFX_SPH_DFSPH, bits & 1 ? 2 : 3, 0.12f, obstacle);
    for (int step = 0; step < 2; step++) {
        assert_ok(ffx_sph_step(scene.sph, scene.water, 0.002));
        obstacle_stretch(obstacle, kind, 1.02f);
    }
    outcome end = {0};
    assert_ok(ffx_sph_get_collider_force(scene.sph, obstacle, &end.force, &end.torque));
    ffx_vec3 *position = scene_positions(scene.water);
    uint64_t *ids = scene_ids(scene.water);
    for (size_t i = 0; i < ffx_particles_count(scene.water); i++)
        end.position[ids[i]] = position[i];
    free(position);
    free(ids);
    ffx_shape_destroy(obstacle);
    sph_scene_destroy(&scene);
    return end;
}

START_TEST(steps_agree_with_the_cpu_and_repeat)
{
    const outcome cpu = run_course(NULL, _i);
    const outcome runs[2] = {run_course(context, _i), run_course(context, _i)};
    ck_assert(scene_hash(0, runs, sizeof *runs) == scene_hash(0, runs + 1, sizeof *runs));
    float furthest = 0;
    for (int i = 0; i < MOST_PARTICLES; i++)
        furthest = max_f(furthest, v3_distance(cpu.position[i], runs->position[i]));
    assert_between(furthest / COURSE_SPACING, 0, AGREEMENT_TOLERANCE);
    const float force = v3_length(cpu.force);
    assert_between(v3_distance(cpu.force, runs->force) / force, 0, AGREEMENT_TOLERANCE);
    assert_between(v3_distance(cpu.torque, runs->torque) / (0.05 * force), 0, AGREEMENT_TOLERANCE);
}
END_TEST

/* A mesh at rest, one that moves, and one with mass. */
START_TEST(warm_steps_send_poses_and_no_geometry)
{
    ffx_shape *obstacle = obstacle_create(context, OBSTACLE_MESH);
    sph_scene scene = obstacle_course_create(context, FFX_SPH_WCSPH, 3, 0.12f, obstacle);
    if (_i == 0)
        assert_ok(ffx_shape_set_velocity(obstacle, v3_all(0), v3_all(0)));
    if (_i == 2)
        assert_ok(ffx_shape_set_mass(obstacle, 1, v3_all(0), NULL));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.002));
    const ffx_context_stats before = traffic();
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.004));
    const ffx_context_stats after = traffic();
    ffx_sph_stats stats;
    assert_ok(ffx_sph_get_stats(scene.sph, &stats, sizeof stats));
    ck_assert_uint_eq(after.allocations, before.allocations);
    assert_between(after.bytes_to_device - before.bytes_to_device, 0,
                   1024 * _i * (stats.substeps + 1));
    ck_assert_uint_le(after.device_reads - before.device_reads,
                      (_i == 2 ? 4 : 1) * stats.substeps + stats.searches + 2);
    ffx_shape_destroy(obstacle);
    sph_scene_destroy(&scene);
}
END_TEST

static ffx_shape *kept_obstacle, *kept_drain;

static uint64_t step_and_drain(ffx_context *in)
{
    sph_scene scene = obstacle_course_create(in, FFX_SPH_DFSPH, 3, 0.08f, kept_obstacle);
    assert_recovers(ffx_sph_step(scene.sph, scene.water, 0.001));
    assert_recovers(ffx_particles_remove_inside(scene.water, kept_drain, NULL));
    const size_t count = ffx_particles_count(scene.water);
    assert_between(count, 32, 60);
    sph_scene_destroy(&scene);
    return count;
}

START_TEST(each_failure_of_the_memory_limit_leaves_the_handles_usable)
{
    kept_obstacle = obstacle_create(NULL, OBSTACLE_SHELL);
    kept_drain = obstacle_create(NULL, OBSTACLE_BOX);
    assert_survives_each_memory_limit(step_and_drain);
    ffx_shape_destroy(kept_obstacle);
    ffx_shape_destroy(kept_drain);
}
END_TEST

/* Drains */

/* The second scene is drained on the host. Both have particles that the device has not seen. */
START_TEST(a_drain_removes_what_it_would_on_the_host_and_fetches_nothing)
{
    const obstacle_kind kind = _i % OBSTACLE_SOLIDS;
    const int dimensions = _i < OBSTACLE_SOLIDS ? 3 : 2;
    const ffx_sph_config config = sph_tank_config(v3_all(0.5f));
    uint64_t hashes[2];
    for (int on_host = 0; on_host < 2; on_host++) {
        ffx_shape *drain = obstacle_create(context, kind);
        sph_scene scene =
            sph_scene_create(context, &config, COURSE_SPACING, dimensions, v3(0.3f, 0.12f, 0.12f));
        for (int frame = 0; frame < 3; frame++) {
            const ffx_vec3 place = {0.3f - 0.06f * frame, 0.06f, dimensions == 3 ? 0.05f : 0};
            assert_ok(ffx_shape_set_pose(drain, place, (ffx_quat){0.1f, 0.2f, 0.3f, 1}));
            assert_ok(ffx_sph_step(scene.sph, scene.water, 0.001));
            const ffx_vec3 added[2] = {place, {0.01f, 0.2f + 0.03f * frame, place.z}};
            assert_ok(ffx_particles_add(scene.water, added, NULL, NULL, 2));
            const size_t count = ffx_particles_count(scene.water);
            if (on_host)
                assert_ok(ffx_particles_write_access(scene.water));
            const ffx_context_stats before = traffic();
            size_t removed;
            assert_ok(ffx_particles_remove_inside(scene.water, drain, &removed));
            assert_between(removed, 2, count - 2);
            ck_assert_uint_eq(ffx_particles_count(scene.water), count - removed);
            assert_between(traffic().bytes_from_device - before.bytes_from_device, 0, 4);
            if (frame == 2 && kind != OBSTACLE_DEFORMED_MESH)
                assert_between(traffic().bytes_to_device - before.bytes_to_device, 0, 1024);
            obstacle_stretch(drain, kind, 1.2f);
        }
        hashes[on_host] = scene_hash_particles(scene.water);
        ffx_shape_destroy(drain);
        sph_scene_destroy(&scene);
    }
    ck_assert(hashes[0] == hashes[1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, nothing_crosses_a_box_that_is_thrown_and_spun, 0, 16);
    tcase_add_test(tests, nothing_slips_between_slivers_of_a_kilometre);
    tcase_add_loop_test(tests, steps_agree_with_the_cpu_and_repeat, 0, 4 * OBSTACLE_KINDS);
    tcase_add_loop_test(tests, warm_steps_send_poses_and_no_geometry, 0, 3);
    tcase_add_test(tests, each_failure_of_the_memory_limit_leaves_the_handles_usable);
    tcase_add_loop_test(tests, a_drain_removes_what_it_would_on_the_host_and_fetches_nothing, 0,
                        2 * OBSTACLE_SOLIDS);
}
