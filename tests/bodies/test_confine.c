/* Shells, deforming meshes, bodies with mass, and the confinement of particles. */
#include "bodies/confine.h"
#include "geometry/sdf/mesh_query.h"
#include "math/ccd.h"
#include "scenes/families/lathe.h"
#include "scenes/geometry_models.h"
#include "scenes/sph/obstacle_course.h"
#include "support/testing.h"

static const ffx_vec3 zero = {0, 0, 0};
static const ffx_box cube = {{-0.2f, -0.2f, -0.2f}, {0.2f, 0.2f, 0.2f}};
static const ffx_box unit = {{-1, -1, -1}, {1, 1, 1}};

/* The list then has the only hold on the shape. */
static ffx_colliders list_of(ffx_shape *shape)
{
    ffx_colliders list = {0};
    assert_ok(ffx_colliders_add(context, &list, shape));
    ffx_shape_destroy(shape);
    return list;
}

/* Bits of _i: 2D, deforming, far from the origin, and solid. */
START_TEST(nothing_crosses_a_box_that_is_thrown_and_spun)
{
    enum {
        COUNT = 100,
        STEPS = 40
    };
    const bool flat = _i & 1, deforms = _i & 2, shell = !(_i & 8);
    const ffx_vec3 home = _i & 4 ? v3(100, -100, 0) : zero;
    ffx_shape *shape = obstacle_mesh_box(context, cube, shell);
    ffx_colliders list = list_of(shape);
    const ffx_confinement rules = {box_expand(unit, 1000), 1e-3f, true};
    ffx_vec3 rest[36], moved[36], points[COUNT], half = cube.upper;
    assert_ok(ffx_shape_get_vertices(shape, rest, 36));
    for (int i = 0; i < COUNT; i++) {
        const ffx_vec3 p = v3_scale(random_point(cube, i), 0.95f);
        points[i] = v3_add(home, v3(shell && i % 2 ? p.x : p.x + 0.5f, p.y, flat ? 0 : p.z));
    }
    assert_ok(ffx_shape_set_pose(shape, home, (ffx_quat){0, 0, 0, 1}));
    for (int step = 0; step < STEPS; step++) {
        const ffx_vec3 r = random_point(unit, 1000 + step), q = random_point(unit, 2000 + step);
        const ffx_quat turn = {flat ? 0 : q.x, flat ? 0 : q.y, q.z, step % 2 ? 0.3f : 8};
        if (step > 0)
            assert_ok(ffx_shape_set_pose(
                shape, v3_add_scaled(home, v3(r.x, r.y, flat ? 0 : r.z), 0.4f), turn));
        if (step > 0 && deforms) {
            half = v3_add_scaled(cube.upper, random_point(unit, 3000 + step), 0.15f);
            for (int i = 0; i < 36; i++)
                moved[i] = v3(copysignf(half.x, rest[i].x), copysignf(half.y, rest[i].y),
                              copysignf(half.z, rest[i].z));
            assert_ok(ffx_shape_set_vertices(shape, moved, 36));
        }
        assert_ok(ffx_colliders_begin_step(&list, 0.01, flat ? 2 : 3));
        for (int part = 1; part <= 2; part++) {
            ffx_colliders_place(&list, 0.005 * part);
            for (int i = 0; i < COUNT; i++) {
                const ffx_vec3 from = points[i],
                               aim = random_point(cube, (step * 2 + part) * COUNT + i);
                points[i] = v3_lerp(from, v3_add(home, v3(aim.x, aim.y, flat ? 0 : aim.z)), 0.7f);
                ffx_vec3 velocity = v3_scale(v3_sub(points[i], from), 200);
                ffx_colliders_confine(&list, &rules, from, &points[i], &velocity, NULL);
                assert_between(v3_length(velocity), 0, 5000);
            }
        }
        ffx_colliders_end_step(&list, 0.01);
        for (int i = 0; i < COUNT; i++) {
            const ffx_vec3 local = ffx_posed_to_local(&list.items[0].posed, points[i]);
            const float inside = box_contains((ffx_box){v3_scale(half, -1), half}, local);
            assert_near(inside, shell && i % 2, 0);
        }
    }
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(a_particle_slides_into_the_crease_of_a_shell_and_the_floor)
{
    ffx_colliders list = list_of(obstacle_mesh_box(context, cube, 1));
    const ffx_confinement rules = {{{-1, 0, -1}, {1, 1, 1}}, 1e-3f, false};
    ffx_vec3 position = {5, -1, 0.1f}, velocity = {3, -2, 1};
    ffx_hits hits;
    ffx_colliders_confine(&list, &rules, v3(0, 0.1f, 0), &position, &velocity, &hits);
    assert_near(v3_distance(position, v3(0.199f, 0, 0.1f)), 0, 1e-5);
    assert_near(v3_distance(velocity, v3(0, 0, 1)), 0, 1e-5);
    ck_assert_int_eq(hits.count, 1);
    assert_near(v3_distance(hits.items[0].velocity_change, v3(-3, 0, 0)), 0, 1e-5);

    const ffx_posed_shape *posed = &list.items[0].posed;
    position = v3(0.2f, 0.1f, 0);
    ffx_colliders_confine(&list, &rules, position, &position, &velocity, NULL);
    assert_near(ffx_posed_distance(posed, position, NULL), 1e-3, 1e-4);
    ffx_cast_hit hit;
    ck_assert(ffx_posed_cast(posed, zero, v3_all(1), &hit));
    ck_assert(ffx_posed_cast(posed, zero, v3(1, 1, 0), &hit));
    ck_assert(!ffx_posed_cast(posed, zero, v3_all(0.19f), &hit));
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(a_new_solid_on_the_floor_pushes_particles_into_the_domain)
{
    ffx_shape *shape = _i ? obstacle_mesh_box(context, cube, 0) : NULL;
    if (!shape)
        assert_ok(ffx_shape_create_box(context, cube.lower, cube.upper, &shape));
    ffx_colliders list = list_of(shape);
    const ffx_confinement rules = {{{-1, -0.2f, -0.2f}, {1, 1, 1}}, 1e-3f, false};
    for (int i = 0; i < 300; i++) {
        ffx_vec3 position = random_point(cube, i), velocity = zero;
        ffx_colliders_confine(&list, &rules, position, &position, &velocity, NULL);
        ck_assert(box_contains(rules.domain, position) && !box_contains(cube, position));
        assert_near(v3_length(velocity), 0, 0);
    }
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(a_body_responds_to_an_impulse_as_its_inertia_says)
{
    const ffx_box box = {{0, -1, -1.5f}, {2, 1, 1.5f}};
    ffx_shape *shape = obstacle_mesh_box(context, box, 0);
    float volume;
    ffx_vec3 center;
    assert_ok(ffx_shape_get_moments(shape, &volume, &center, NULL));
    assert_near(volume, 12, 1e-4);
    assert_refused(ffx_shape_set_mass(shape, 1, zero, (float[9]){1}), "positive definite");
    assert_refused(ffx_shape_set_friction(shape, NAN), "friction");
    assert_refused(ffx_shape_set_vertices(shape, &center, 1), "36 vertices");
    assert_ok(ffx_shape_set_mass(shape, 3, center, NULL));
    ffx_colliders list = list_of(shape);
    const ffx_posed_shape *posed = &list.items[0].posed;

    /* The inertia about z is 2, and the impulse passes 1 m from the centre. */
    assert_ok(ffx_colliders_begin_step(&list, 1, _i));
    ffx_collider_apply_impulse(&list.items[0], &(ffx_spatial){.linear = {0, 3, 0}});
    ffx_colliders_apply_gravity(&list, v3(0, -4, 0), 1);
    ffx_colliders_place(&list, 0.4);
    ffx_colliders_place(&list, 1);
    const ffx_vec3 moved = ffx_posed_to_world(posed, center);
    assert_near(posed->angular.z, -1.5, 1e-4);
    assert_near(v3_distance(moved, v3(1, -3, 0)), 0, 1e-4);
    assert_near(v3_distance(ffx_posed_velocity(posed, moved), v3(0, -3, 0)), 0, 1e-4);
    ffx_colliders_end_step(&list, 1);

    /* A free body's way back to the caller's pose is swept, but is no velocity. */
    assert_ok(ffx_shape_set_load(shape, zero, zero));
    const ffx_vec3 left = posed->position;
    assert_ok(ffx_colliders_begin_step(&list, 1, _i));
    assert_near(v3_distance(posed->position, left) + v3_length(posed->linear), 0, 1e-5);
    assert_between(ffx_colliders_max_speed(&list, unit), v3_length(left), 10);
    ffx_colliders_place(&list, 1);
    assert_near(v3_length(posed->position), 0, 1e-6);
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(a_deformation_is_swept_once)
{
    ffx_shape *shape = obstacle_mesh_box(context, cube, _i);
    ffx_colliders list = list_of(shape);
    ffx_vec3 vertices[36];
    assert_ok(ffx_shape_get_vertices(shape, vertices, 36));
    for (int i = 0; i < 36; i++)
        vertices[i].x *= 2;
    for (int step = 0; step < 3; step++) {
        assert_ok(ffx_colliders_begin_step(&list, 0.1, 3));
        ffx_colliders_place(&list, 0.05);
        const ffx_posed_shape *posed = &list.items[0].posed;
        const ffx_vec3 point = {0.42f, 0.03f, 0};
        if (step > 0)
            assert_near(ffx_posed_distance(posed, point, NULL), 0.22 - 0.1 * step, 1e-5);
        assert_near(ffx_posed_velocity(posed, point).x, step == 1 ? 2 : 0, 1e-4);
        assert_near(ffx_colliders_max_speed(&list, unit), step == 1 ? 2 : 0, 1e-4);
        ffx_colliders_end_step(&list, 0.1);
        assert_ok(ffx_shape_set_vertices(shape, vertices, 36));
    }
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(a_faceted_ring_keeps_what_it_holds)
{
    triangle_soup soup = {0};
    soup_add_torus(&soup, 0.3f, 0.1f, 16);
    ffx_mesh *mesh = soup_to_mesh(context, &soup);
    ffx_shape *shape;
    const ffx_shape_mesh_config config = {sizeof config, 96, 1};
    assert_ok(ffx_shape_create_mesh(context, mesh, &config, &shape));
    ffx_mesh_destroy(mesh);
    ffx_colliders list = list_of(shape);
    const ffx_confinement rules = {box_expand(unit, 1000), 1e-3f, true};
    assert_ok(ffx_shape_set_pose(shape, v3(100, 0, 0), (ffx_quat){0, 0, 0, 1}));
    assert_ok(ffx_shape_set_velocity(shape, v3(5, 20, 0), v3(30, 10, 50)));
    ffx_vec3 position = {100.3f, 0, 0};
    assert_ok(ffx_colliders_begin_step(&list, 5, 3));
    for (int step = 1; step <= 1000; step++) {
        ffx_colliders_place(&list, 0.005 * step);
        const ffx_vec3 from = position;
        ffx_vec3 velocity = v3_scale(random_point(unit, step), 20);
        position = v3_add_scaled(from, velocity, 0.005f);
        ffx_colliders_confine(&list, &rules, from, &position, &velocity, NULL);
        const ffx_posed_shape *posed = &list.items[0].posed;
        const ffx_vec3 local = ffx_posed_to_local(posed, position);
        assert_between(hypotf(hypotf(local.x, local.y) - 0.3f, local.z), 0, 0.102);
        assert_between(ffx_posed_distance(posed, position, NULL), 0.9e-3, 0.1);
    }
    ffx_colliders_free(&list);
}
END_TEST

/* It drives particles along a slope, and in the second case squeezes them against the domain's
 * wall. */
START_TEST(a_fast_thin_plate_sweeps_particles_before_it)
{
    ffx_shape *plate, *slope;
    assert_ok(ffx_shape_create_box(context, v3(-1e-3f, -9, -9), v3(0, 9, 9), &plate));
    assert_ok(ffx_shape_create_half_space(context, zero, v3(-1, 2, 0), &slope));
    ffx_colliders list = list_of(plate);
    assert_ok(ffx_colliders_add(context, &list, slope));
    ffx_shape_destroy(slope);
    assert_ok(ffx_shape_set_velocity(plate, v3(200, 0, 0), zero));
    const ffx_confinement rules = {{{-5, -5, -5}, {_i ? 2 : 5, 5, 5}}, 1e-3f, true};
    assert_ok(ffx_colliders_begin_step(&list, 0.01, 3));
    ffx_colliders_place(&list, 0.01);
    for (int i = 0; i < 100; i++) {
        ffx_vec3 position = v3_add(random_point(cube, i), v3(0.3f, 0.5f, 0)), velocity = zero;
        ffx_colliders_confine(&list, &rules, position, &position, &velocity, NULL);
        ck_assert(box_contains(rules.domain, position) && v3_is_finite(velocity));
        assert_between(ffx_colliders_distance(&list, position, 1, NULL, NULL), 0, 1);
        if (!_i) {
            assert_near(position.x, 2.001, 1e-5);
            assert_near(v3_distance(velocity, v3(200, 100, 0)), 0, 1e-2);
        }
    }
    ffx_colliders_free(&list);
}
END_TEST

/* The kinds are a box, a solid mesh and a shell. */
static void add_box(ffx_colliders *list, ffx_box box, int kind, ffx_quat rotation,
                    ffx_vec3 velocity)
{
    ffx_shape *shape = kind ? obstacle_mesh_box(context, box, kind == 2) : NULL;
    if (!shape)
        assert_ok(ffx_shape_create_box(context, box.lower, box.upper, &shape));
    assert_ok(ffx_shape_set_pose(shape, zero, rotation));
    assert_ok(ffx_shape_set_velocity(shape, quat_rotate(rotation, velocity), zero));
    assert_ok(ffx_colliders_add(context, list, shape));
    ffx_shape_destroy(shape);
}

/* Takes a step of 0.03 s, in which a block sinks 2 cm into a table that moves at `drift`. Gives the
 * ends of the particles between them, and their bounds, in the table's frame. */
static ffx_box crush(ffx_colliders *list, int dimensions, ffx_quat slant, ffx_vec3 drift,
                     int substeps, ffx_vec3 ends[], int count)
{
    const ffx_confinement rules = {box_expand(unit, 1), 2.5e-3f, true};
    for (int i = 0; i < count; i++) {
        const ffx_vec3 p =
            random_point((ffx_box){{-0.09f, 3e-3f, -0.09f}, {0.09f, 7e-3f, 0.09f}}, i);
        ends[i] = quat_rotate(slant, v3(p.x, p.y, dimensions == 2 ? 0 : p.z));
    }
    assert_ok(ffx_colliders_begin_step(list, 0.03, dimensions));
    for (int part = 1; part <= substeps; part++) {
        ffx_colliders_place(list, 0.03 * part / substeps);
        for (int i = 0; i < count; i++) {
            ffx_vec3 velocity = zero;
            ffx_colliders_confine(list, &rules, ends[i], &ends[i], &velocity, NULL);
        }
    }
    ffx_box bounds = box_empty();
    for (int i = 0; i < count; i++) {
        assert_between(ffx_colliders_distance(list, ends[i], 1, NULL, NULL), 0, 1);
        ends[i] = v3_add_scaled(quat_unrotate(slant, ends[i]), drift, -0.03f);
        bounds = box_include(bounds, ends[i]);
    }
    return bounds;
}

/* Bits of _i: 2D, slanted, a thin table, a thin block, and a table that rises to a block at rest.
 * Above them: boxes, solid meshes, and a shell on a box. */
START_TEST(crushed_particles_leave_between_a_block_and_a_table)
{
    enum {
        COUNT = 30
    };
    const bool flat = _i & 1;
    const int kind = _i / 32;
    const ffx_quat slant = quat_about(flat ? v3(0, 0, 1) : v3(0.6f, 0, 0.8f), _i & 2 ? 0.5f : 0);
    const ffx_vec3 drift = _i & 16 ? v3(0, 1, 0) : zero;
    const ffx_box table = {{-0.5f, _i & 4 ? -2e-3f : -0.05f, -0.5f}, {0.5f, 0, 0.5f}},
                  block = {{-0.1f, 0.01f, -0.1f}, {0.1f, _i & 8 ? 0.012f : 0.2f, 0.1f}};
    for (int substeps = 1; substeps < 30; substeps *= 5) {
        ffx_colliders list = {0};
        add_box(&list, table, kind % 2, slant, drift);
        add_box(&list, block, kind, slant, v3_add(drift, v3(0, -1, 0)));
        ffx_vec3 ends[COUNT];
        const ffx_box bounds = crush(&list, flat ? 2 : 3, slant, drift, substeps, ends, COUNT);
        assert_between(bounds.lower.y, 0, 0.01);
        for (int i = 0; i < COUNT; i++)
            assert_between(fmaxf(fabsf(ends[i].x), fabsf(ends[i].z)), 0.1, 0.14);
        ffx_colliders_free(&list);
    }
}
END_TEST

/* The block covers the whole domain. Bits of _i: 2D, slanted, a thin table, and one that glides. */
START_TEST(particles_that_are_sealed_in_leave_through_what_crushes_them)
{
    enum {
        COUNT = 30
    };
    const ffx_quat slant = quat_about(v3(0, 0, 1), _i & 2 ? 0.5f : 0);
    for (int substeps = 1; substeps < 30; substeps *= 5) {
        ffx_colliders list = {0};
        add_box(&list, (ffx_box){{-9, _i & 4 ? -2e-3f : -0.05f, -9}, {9, 0, 9}}, 0, slant,
                v3(_i & 8 ? 3 : 0, 0, 0));
        add_box(&list, (ffx_box){{-9, 0.01f, -9}, {9, 0.2f, 9}}, 0, slant, v3(0, -1, 0));
        ffx_vec3 ends[COUNT];
        assert_between(crush(&list, _i & 1 ? 2 : 3, slant, zero, substeps, ends, COUNT).lower.y,
                       0.17, 0.25);
        ffx_colliders_free(&list);
    }
}
END_TEST

/* The nearest facet and the first one on a segment, by looking at all. */
static void assert_as_brute_force(const ffx_posed_shape *posed, ffx_vec3 a, ffx_vec3 b)
{
    const ffx_oriented_mesh *oriented = &posed->mesh_query->oriented;
    float least = INFINITY, first = INFINITY;
    for (size_t i = 0; i < oriented->count; i++) {
        const ffx_vec3 *c = oriented->facets[i].corners;
        least = min_f(v3_length(ffx_facet_offset(&oriented->facets[i], a)), least);
        const ffx_path corners[3] = {{c[0], c[0]}, {c[1], c[1]}, {c[2], c[2]}};
        ffx_crossing crossing;
        if (ffx_find_exact_crossing((ffx_path){a, b}, corners, 0, &crossing))
            first = min_f(crossing.time, first);
    }
    assert_near(fabsf(ffx_posed_distance(posed, a, NULL)), least, 1e-6);
    ffx_cast_hit hit;
    if (ffx_posed_is_shell(posed))
        assert_near(ffx_posed_cast(posed, a, b, &hit) ? hit.fraction : 2, min_f(first, 2), 1e-5);
}

/* Bits of _i: solid, and far from its own origin. The ring swells by several edges in a step. */
START_TEST(queries_of_a_deforming_mesh_are_exact_in_every_substep)
{
    const ffx_vec3 home = _i & 2 ? v3(30, -20, 10) : zero;
    triangle_soup soup = {0};
    soup_add_torus(&soup, 0.5f, 0.2f, 12);
    ffx_shape *shape = scene_mesh_shape(context, soup_to_mesh(context, &soup), !(_i & 1), 16);
    ffx_colliders list = list_of(shape);
    const size_t count = ffx_shape_vertex_count(shape);
    ffx_vec3 *vertices = malloc(count * sizeof *vertices);
    assert_ok(ffx_shape_get_vertices(shape, vertices, count));
    for (int step = 0; step < 2; step++) {
        for (size_t i = 0; i < count; i++)
            vertices[i] = step ? v3_lerp(home, vertices[i], 1.5f) : v3_add(vertices[i], home);
        assert_ok(ffx_shape_set_vertices(shape, vertices, count));
        assert_ok(ffx_colliders_begin_step(&list, 1, 3));
        for (int part = 1; part <= 40 * step; part++) {
            ffx_colliders_place(&list, part / 40.0);
            for (uint64_t k = 0; k < 20; k++) {
                const ffx_vec3 p = random_point(unit, 100 * (uint64_t)part + k),
                               a = v3_add(p, home);
                assert_as_brute_force(&list.items->posed, a, v3_add(a, random_point(cube, k)));
                const ffx_vec3 rest = v3_scale(p, 1 / (1 + (float)part / 80));
                const float height = hypotf(hypotf(rest.x, rest.y) - 0.5f, rest.z) - 0.2f;
                if (fabsf(height) > 0.02f)
                    assert_near(ffx_posed_contains(&list.items->posed, a), _i & 1 && height < 0, 0);
            }
        }
        ffx_colliders_end_step(&list, 1);
    }
    free(vertices);
    ffx_colliders_free(&list);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, queries_of_a_deforming_mesh_are_exact_in_every_substep, 0, 4);
    tcase_add_loop_test(tests, nothing_crosses_a_box_that_is_thrown_and_spun, 0, 16);
    tcase_add_test(tests, a_faceted_ring_keeps_what_it_holds);
    tcase_add_loop_test(tests, a_fast_thin_plate_sweeps_particles_before_it, 0, 2);
    tcase_add_loop_test(tests, crushed_particles_leave_between_a_block_and_a_table, 0, 96);
    tcase_add_loop_test(tests, particles_that_are_sealed_in_leave_through_what_crushes_them, 0, 16);
    tcase_add_test(tests, a_particle_slides_into_the_crease_of_a_shell_and_the_floor);
    tcase_add_loop_test(tests, a_new_solid_on_the_floor_pushes_particles_into_the_domain, 0, 2);
    tcase_add_loop_test(tests, a_body_responds_to_an_impulse_as_its_inertia_says, 2, 4);
    tcase_add_loop_test(tests, a_deformation_is_swept_once, 0, 2);
}
