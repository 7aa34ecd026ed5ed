/* The mesher: closed manifolds of the right volume, walls, velocities and bad input. */
#include "core/context.h"
#include "math/box.h"
#include "mesher/cubes.h"
#include "scenes/liquid/tank.h"
#include "scenes/surface/surfaces.h"
#include "scenes/surface/turbulence_liquids.h"
#include "support/testing.h"

#define S LIQUID_SPACING

static const ffx_box no_walls;
/* Off the grid along every axis. */
static const ffx_box basin = {{0.013f, -0.107f, 0.2f}, {0.013f + 24 * S, 1, 0.2f + 20 * S}};
static const float waterline = -0.107f + 9 * S;

static plain_mesh checked_manifold(plain_mesh mesh)
{
    const char *flaw = surface_flaw(&mesh);
    ck_assert_msg(!flaw, "%s", flaw);
    return mesh;
}

static plain_mesh mesh_in(ffx_box domain, const ffx_particles *water)
{
    return checked_manifold(surface_of(context, mesher_config_in(domain), water));
}

static ffx_particles *pool(ffx_context *owner, float jitter)
{
    ffx_particles *water = scene_water(owner, S, 3);
    liquid_add_lattice(water, basin.lower, (int[]){24, 9, 20}, jitter, 0);
    return water;
}

static void discard(plain_mesh *mesh, ffx_particles *water)
{
    surface_free(mesh);
    ffx_particles_destroy(water);
}

START_TEST(a_ball_is_a_sphere_at_any_scale_and_offset)
{
    const float spacing = (float[]){0.02f, 1e-5f, 300, 0.02f}[_i];
    const ffx_vec3 centre = v3_scale(v3(0.3f, -7.1f, 2.6f), _i == 3 ? 200 : spacing);
    ffx_particles *water = scene_water(context, spacing, 3);
    ffx_shape *ball;
    assert_ok(ffx_shape_create_sphere(context, centre, 10 * spacing, &ball));
    assert_ok(ffx_particles_fill(water, ball, v3_all(0)));
    ffx_shape_destroy(ball);
    const double radius = spacing * cbrt((double)ffx_particles_count(water) * 3 / (4 * FFX_PI));

    ffx_mesher *mesher = mesher_from(context, mesher_config_in(no_walls));
    plain_mesh mesh = checked_manifold(mesher_run(mesher, water, NULL));
    ck_assert_int_eq(surface_euler(&mesh), 2);
    assert_near(surface_fullness(&mesh, water), 1, 0.03);
    assert_near(surface_area(&mesh) / (4 * FFX_PI * radius * radius), 1, 0.03);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const ffx_vec3 out = v3_sub(mesh.vertices[i], centre);
        assert_near(v3_length(out), radius, 0.4 * spacing);
        assert_between(v3_dot(v3_unit(out), mesh.normals[i]), 0.98, 1.001);
    }
    ffx_mesher_stats stats;
    assert_ok(ffx_mesher_get_stats(mesher, &stats, sizeof stats));
    ck_assert(stats.vertices == mesh.vertex_count && stats.triangles == mesh.triangle_count);
    ck_assert_float_eq(stats.cell_size, spacing / 2);
    assert_near(stats.volume / surface_volume(&mesh), 1, 1e-4);
    ffx_mesher_destroy(mesher);
    discard(&mesh, water);
}
END_TEST

/* From spray to foam, on cells from the coarsest to the finest, and through walls. */
START_TEST(random_clouds_give_manifolds)
{
    const float cell = (float[]){2, 1.6f, 1, 1, 0.7f, 0.5f, 0.5f, 0.125f}[_i];
    const float density = (float[]){0.5f, 0.3f, 0.15f, 0.4f, 0.05f, 0.25f, 0.6f, 0.2f}[_i];
    const float side = 36 * cell;
    ffx_particles *water = scene_water(context, 1, 3);
    liquid_add_cloud(water, (ffx_box){v3_all(-side / 2), v3_all(side / 2)},
                     (size_t)(density * side * side * side), (uint64_t)_i);
    const ffx_box walls = {v3_all(-0.41f * side), v3_all(0.37f * side)};
    ffx_mesher_config config = mesher_config_in(_i % 2 ? walls : no_walls);
    config.cell_size = cell;
    ffx_mesher *mesher = mesher_from(context, config);
    ffx_shape *rock;
    assert_ok(ffx_shape_create_sphere(context, v3_all(0.1f), side / 5, &rock));
    if (_i % 3 == 0)
        assert_ok(ffx_mesher_add_collider(mesher, rock));
    plain_mesh mesh = checked_manifold(mesher_run(mesher, water, NULL));
    ck_assert(surface_volume(&mesh) > 0);
    ffx_shape_destroy(rock);
    ffx_mesher_destroy(mesher);
    discard(&mesh, water);
}
END_TEST

/* Random clouds miss rare pairs of cubes. Two cubes can only spoil an edge that lies in a face. */
START_TEST(no_cube_draws_a_diagonal_in_a_face)
{
    ffx_cube cubes[256];
    ffx_cubes_derive(cubes);
    for (const ffx_cube *cube = cubes; cube < cubes + 256; cube++) {
        int uses[12][12] = {0};
        for (int k = 0; k < 3 * cube->triangle_count; k++)
            uses[cube->triangles[k / 3][k % 3]][cube->triangles[k / 3][(k + 1) % 3]]++;
        for (int pair = 0; pair < cube->edge_count * cube->edge_count; pair++) {
            const int i = pair / cube->edge_count, j = pair % cube->edge_count;
            const int a = cube->edges[i], b = cube->edges[j];
            bool in_face = false;
            for (int axis = 0; axis < 3; axis++)
                in_face |= a / 8 != axis && b / 8 != axis && (a >> axis & 1) == (b >> axis & 1);
            assert_between(uses[i][j] + uses[j][i], 0, in_face ? 1 : 2);
        }
    }
}
END_TEST

START_TEST(a_drop_keeps_its_size_wherever_it_is)
{
    ffx_mesher_config config = mesher_config_in(no_walls);
    config.cell_size = (float[]){0, S / 4}[_i];
    ffx_mesher *mesher = mesher_from(context, config);
    for (uint64_t seed = 0; seed < 30; seed++) {
        ffx_particles *water = scene_water(context, S, 3);
        liquid_add_cloud(water, (ffx_box){v3_all(-2 * S), v3_all(2 * S)}, seed > 0, seed);
        if (seed == 0)
            liquid_add_lattice(water, v3_all(-S / 2), (int[]){1, 1, 1}, 0, 0);
        plain_mesh mesh = checked_manifold(mesher_run(mesher, water, NULL));
        ck_assert_int_eq(surface_euler(&mesh), 2);
        assert_near(surface_fullness(&mesh, water), 1, 0.05);
        discard(&mesh, water);
    }
    ffx_mesher_destroy(mesher);
}
END_TEST

START_TEST(sheets_and_threads_stay_whole)
{
    ffx_particles *water = scene_water(context, S, 3);
    const int counts[3] = {24, _i < 4 ? 24 : 1, 1};
    liquid_add_lattice(water, v3(0.003f, 0, 0.007f), counts, _i % 2 ? 0.5f : 0, (uint64_t)_i / 2);
    plain_mesh mesh = mesh_in(no_walls, water);
    ck_assert_int_eq(surface_euler(&mesh), 2);
    assert_near(surface_fullness(&mesh, water), 1, 0.15);
    discard(&mesh, water);
}
END_TEST

START_TEST(a_pool_is_flat_and_fills_its_tank)
{
    const float jitter = (float)_i;
    ffx_particles *water = pool(context, jitter);
    plain_mesh mesh = mesh_in(basin, water);
    ck_assert_int_eq(surface_euler(&mesh), 2);
    assert_near(surface_fullness(&mesh, water), 1, 0.01);
    const surface_top top = surface_measure_top(&mesh);
    assert_near(top.lowest, waterline, (0.05 + 0.15 * jitter) * S);
    assert_near(top.highest, waterline, (0.05 + 0.15 * jitter) * S);
    assert_between(top.tilt, 0, 0.2 + 1.5 * jitter);

    const ffx_box filled = {basin.lower, {basin.upper.x, waterline, basin.upper.z}};
    for (int corner = 0; corner < 8; corner++) {
        float nearest = INFINITY;
        for (size_t i = 0; i < mesh.vertex_count; i++)
            nearest = min_f(nearest, v3_distance(mesh.vertices[i], ffx_box_corner(filled, corner)));
        assert_between(nearest, 0, (corner & 2 ? 0.2 : 0.02) * S);
    }
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        assert_near(box_contains(basin, mesh.vertices[i]), true, 0);
        if (mesh.normals[i].y < 0.75f)
            assert_near(box_contains(box_expand(basin, -1e-4f * S), mesh.vertices[i]), false, 0);
    }
    discard(&mesh, water);
}
END_TEST

START_TEST(without_walls_the_sides_are_still_flat)
{
    ffx_particles *water = pool(context, 1);
    plain_mesh mesh = mesh_in(no_walls, water);
    assert_near(surface_fullness(&mesh, water), 1, 0.05);
    const ffx_box middle = box_expand(basin, -6 * S);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const ffx_vec3 at = mesh.vertices[i];
        if (at.y < waterline - 4 * S && box_contains(middle, v3(at.x, 0.5f, at.z)))
            assert_near(at.y, basin.lower.y, 0.25 * S);
    }
    discard(&mesh, water);
}
END_TEST

START_TEST(scatter_makes_no_bubbles_but_a_cavity_stays)
{
    const ffx_box cube = {v3_all(0), v3_all(24 * S)};
    ffx_particles *water = scene_water(context, S, 3);
    liquid_add_cloud(water, cube, (size_t)24 * 24 * 24, 5);
    plain_mesh mesh = mesh_in(cube, water);
    ck_assert_int_eq(surface_euler(&mesh), 2);
    surface_free(&mesh);
    ffx_shape *air;
    assert_ok(ffx_shape_create_sphere(context, v3_all(12 * S), 4 * S, &air));
    assert_ok(ffx_particles_remove_inside(water, air, NULL));
    mesh = mesh_in(cube, water);
    ck_assert_int_eq(surface_euler(&mesh), 4);
    ffx_shape_destroy(air);
    discard(&mesh, water);
}
END_TEST

START_TEST(smoothing_flattens_scatter)
{
    ffx_particles *water = pool(context, 1);
    ffx_mesher_config config = mesher_config_in(basin);
    plain_mesh smooth = checked_manifold(surface_of(context, config, water));
    config.smoothing = 0;
    plain_mesh rough = checked_manifold(surface_of(context, config, water));
    assert_between(surface_measure_top(&rough).tilt / surface_measure_top(&smooth).tilt, 3, 100);
    surface_free(&rough);
    discard(&smooth, water);
}
END_TEST

START_TEST(the_mesh_lies_on_a_posed_collider)
{
    const ffx_vec3 foot = {0.25f, 0, 0.4f};
    const float radius = 4.3f * S;
    ffx_shape *post;
    assert_ok(ffx_shape_create_cylinder(context, v3(0, -1, 0), v3(0, 1, 0), radius, &post));
    ffx_mesher *mesher = mesher_from(context, mesher_config_in(basin));
    assert_ok(ffx_mesher_add_collider(mesher, post));
    assert_ok(ffx_shape_set_pose(post, foot, UPRIGHT));
    ffx_particles *water = pool(context, 1);
    assert_ok(ffx_particles_remove_inside(water, post, NULL));
    plain_mesh mesh = checked_manifold(mesher_run(mesher, water, NULL));
    ck_assert_int_eq(surface_euler(&mesh), 0);
    assert_near(surface_fullness(&mesh, water), 1, 0.01);
    int at_waterline = 0;
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const ffx_vec3 at = mesh.vertices[i], out = {at.x - foot.x, 0, at.z - foot.z};
        const float gap = (v3_length(out) - radius) / S;
        assert_between(gap, -1e-3, INFINITY);
        if (mesh.normals[i].y > 0.75f) {
            assert_near(at.y, waterline, 0.3 * S);
            at_waterline += gap < 0.02f;
        } else if (gap < 2 && at.y > basin.lower.y) {
            assert_near(gap, 0, 1e-3);
            assert_near(v3_dot(mesh.normals[i], v3_unit(out)), -1, 1e-3);
        }
    }
    assert_between(at_waterline, 40, 200); /* The rim is 54 cells long. */
    surface_free(&mesh);
    assert_ok(ffx_mesher_remove_collider(mesher, post));
    mesh = checked_manifold(mesher_run(mesher, water, NULL));
    assert_between(surface_measure_top(&mesh).lowest, -1, waterline - 0.3 * S);
    ffx_shape_destroy(post);
    ffx_mesher_destroy(mesher);
    discard(&mesh, water);
}
END_TEST

/* The shell is slanted, and particles come as near to it as they like. */
START_TEST(the_mesh_stays_on_the_wet_side_of_a_shell)
{
    const ffx_vec3 foot = {0.2f, -1, 0}, run = {0.3f, 0, 2};
    const ffx_vec3 dry = v3_unit(v3(run.z, 0, -run.x));
    ffx_mesh *sheet;
    ffx_shape *shell, *beyond;
    ffx_shape_mesh_config config;
    assert_ok(ffx_shape_mesh_defaults(&config, sizeof config));
    config.shell = 1;
    assert_ok(ffx_mesh_create_grid(context, foot, v3(0, 2, 0), run, 2, 2, &sheet));
    assert_ok(ffx_shape_create_mesh(context, sheet, &config, &shell));
    assert_ok(ffx_shape_create_half_space(context, foot, v3_scale(dry, -1), &beyond));
    ffx_particles *water = pool(context, 1);
    assert_ok(ffx_particles_remove_inside(water, beyond, NULL));

    ffx_mesher_config settings = mesher_config_in(basin);
    settings.cell_size = _i ? S : S / 2;
    ffx_mesher *mesher = mesher_from(context, settings);
    assert_ok(ffx_mesher_add_collider(mesher, shell));
    plain_mesh mesh = checked_manifold(mesher_run(mesher, water, NULL));
    ck_assert_int_eq(surface_euler(&mesh), 2);
    assert_near(surface_fullness(&mesh, water), 1, 0.05);
    float farthest = -INFINITY;
    for (size_t i = 0; i < mesh.vertex_count; i++)
        farthest = max_f(farthest, v3_dot(v3_sub(mesh.vertices[i], foot), dry));
    assert_near(farthest / S, 0, 0.02);
    ffx_mesher_destroy(mesher);
    ffx_shape_destroy(beyond);
    ffx_shape_destroy(shell);
    ffx_mesh_destroy(sheet);
    discard(&mesh, water);
}
END_TEST

static ffx_vec3 rigid_velocity(ffx_vec3 point, float spin)
{
    return v3_add(v3(1, -2, 3), v3_cross(v3(0, 0.6f * spin, 0.8f * spin), point));
}

static void move_rigidly(ffx_particles *water, float spin)
{
    ffx_vec3 *values = scene_positions(water);
    for (size_t i = 0; i < ffx_particles_count(water); i++)
        values[i] = rigid_velocity(values[i], spin);
    assert_ok(ffx_particles_set_velocities(water, values, ffx_particles_count(water)));
    free(values);
}

START_TEST(vertices_move_with_the_liquid)
{
    const float spin = 10 * (float)_i;
    ffx_particles *water = pool(context, 1);
    liquid_add_cloud(water, (ffx_box){{0, 0.2f, 0}, {0.5f, 0.5f, 0.5f}}, 50, 1);
    move_rigidly(water, spin);
    plain_mesh mesh = mesh_in(no_walls, water);
    /* A vertex has the velocity of liquid that lies about a spacing within. */
    for (size_t i = 0; i < mesh.vertex_count; i++)
        assert_near(v3_distance(mesh.velocities[i], rigid_velocity(mesh.vertices[i], spin)), 0,
                    1e-5 + 1.5 * S * spin);
    discard(&mesh, water);
}
END_TEST

START_TEST(far_liquid_is_cheap_and_changes_nothing_near)
{
    ffx_particles *water = scene_water(context, S, 3);
    liquid_add_lattice(water, v3_all(0.005f), (int[]){1, 1, 1}, 0, 0);
    plain_mesh alone = mesh_in(no_walls, water);
    liquid_add_lattice(water, v3_all(1e4f), (int[]){1, 1, 1}, 0, 0);
    plain_mesh both = mesh_in(no_walls, water);
    ck_assert_int_eq(surface_euler(&both), 4);
    for (size_t i = 0; i < alone.vertex_count; i++)
        assert_near(v3_distance(alone.vertices[i], both.vertices[i]), 0, 1e-3 * S);
    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(context, &stats, sizeof stats));
    assert_between((double)stats.memory_peak, 0, 1e6 + 3e5 * ffx_thread_count(context));
    surface_free(&alone);
    discard(&both, water);
}
END_TEST

static uint64_t hash_a_splash(ffx_context *owner)
{
    ffx_particles *water = pool(owner, 1);
    liquid_add_cloud(water, (ffx_box){{0, 0, 0.2f}, {0.5f, 0.4f, 0.6f}}, 500, 2);
    move_rigidly(water, 3);
    ffx_shape *rock;
    assert_ok(ffx_shape_create_sphere(owner, v3(0.1f, 0, 0.3f), 0.1f, &rock));
    ffx_mesher *mesher = mesher_from(owner, mesher_config_in(basin));
    assert_ok(ffx_mesher_add_collider(mesher, rock));
    plain_mesh first = mesher_run(mesher, water, NULL), again = mesher_run(mesher, water, NULL);
    const uint64_t hash = surface_hash(&first);
    ck_assert(hash == surface_hash(&again));
    surface_free(&again);
    discard(&first, water);
    ffx_mesher_destroy(mesher);
    ffx_shape_destroy(rock);
    return hash;
}

START_TEST(threads_do_not_change_the_bits)
{
    assert_same_bits_at_any_thread_count(hash_a_splash);
}
END_TEST

START_TEST(bad_input_is_refused)
{
    ffx_mesher_config config = mesher_config_in(no_walls);
    ffx_mesher *mesher = mesher_from(context, config);
    ffx_particles *flat = scene_water(context, S, 2), *water = scene_water(context, S, 3);
    plain_mesh empty = mesher_run(mesher, water, NULL);
    ck_assert(empty.vertex_count == 0 && empty.triangle_count == 0);

    ffx_mesh *mesh;
    assert_fails(ffx_mesher_build(mesher, flat, NULL, &mesh), FFX_ERROR_UNSUPPORTED, "2D");
    assert_refused(ffx_mesher_build(mesher, NULL, NULL, &mesh), "particles");
    assert_refused(ffx_mesher_build(mesher, water, NULL, NULL), "mesh");
    liquid_add_lattice(water, v3_all(0), (int[]){3, 3, 3}, 0, 0);
    liquid_add_lattice(water, v3_all(1e9f), (int[]){1, 1, 1}, 0, 0);
    assert_fails(ffx_mesher_build(mesher, water, NULL, &mesh), FFX_ERROR_LIMIT, "strays");
    config.cell_size = 1e-30f;
    assert_ok(ffx_mesher_set_config(mesher, &config));
    assert_fails(ffx_mesher_build(mesher, water, NULL, &mesh), FFX_ERROR_LIMIT, "cell_size");
    config.cell_size = NAN;
    assert_refused(ffx_mesher_set_config(mesher, &config), "cell_size");
    config = mesher_config_in((ffx_box){{0, 0, 0}, {1, 1, 0}});
    assert_refused(ffx_mesher_set_config(mesher, &config), "domain");
    ffx_mesher_destroy(mesher);
    ffx_particles_destroy(flat);
    discard(&empty, water);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_ball_is_a_sphere_at_any_scale_and_offset, 0, 4);
    tcase_add_loop_test(tests, random_clouds_give_manifolds, 0, 8);
    tcase_add_test(tests, no_cube_draws_a_diagonal_in_a_face);
    tcase_add_loop_test(tests, a_drop_keeps_its_size_wherever_it_is, 0, 2);
    tcase_add_loop_test(tests, sheets_and_threads_stay_whole, 0, 5);
    tcase_add_loop_test(tests, a_pool_is_flat_and_fills_its_tank, 0, 2);
    tcase_add_test(tests, without_walls_the_sides_are_still_flat);
    tcase_add_test(tests, scatter_makes_no_bubbles_but_a_cavity_stays);
    tcase_add_test(tests, smoothing_flattens_scatter);
    tcase_add_test(tests, the_mesh_lies_on_a_posed_collider);
    tcase_add_loop_test(tests, the_mesh_stays_on_the_wet_side_of_a_shell, 0, 2);
    tcase_add_loop_test(tests, vertices_move_with_the_liquid, 0, 2);
    tcase_add_test(tests, far_liquid_is_cheap_and_changes_nothing_near);
    tcase_add_test(tests, threads_do_not_change_the_bits);
    tcase_add_test(tests, bad_input_is_refused);
}
