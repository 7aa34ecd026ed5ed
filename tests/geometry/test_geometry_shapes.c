/* Meshes from arrays, analytic shapes, and the motion of colliders. */
#include "bodies/colliders.h"
#include "scenes/geometry_models.h"
#include "support/testing.h"

static const ffx_box space = {{-2, -2, -2}, {2, 2, 2}};
static const ffx_vec3 zero = {0, 0, 0};
static const ffx_quat upright = {0, 0, 0, 1};

#define assert_same_vector(a, b, tolerance) assert_near(v3_distance(a, b), 0, tolerance)

static ffx_quat about_z(double angle)
{
    return (ffx_quat){0, 0, sin(angle / 2), cos(angle / 2)};
}

START_TEST(a_grid_covers_its_parallelogram)
{
    const ffx_vec3 origin = {1, 2, 3}, u = {2, 0, 0}, v = {1, 0, 3};
    ffx_mesh *mesh;
    assert_ok(ffx_mesh_create_grid(context, origin, u, v, 3, 4, &mesh));
    ffx_vec3 vertices[12], area = zero;
    ffx_triangle triangles[12];
    ck_assert_uint_eq(ffx_mesh_vertex_count(mesh), 12);
    ck_assert_uint_eq(ffx_mesh_triangle_count(mesh), 12);
    assert_fails(ffx_mesh_get_vertices(mesh, vertices, 11), FFX_ERROR_CAPACITY, "vertices");
    assert_ok(ffx_mesh_get_vertices(mesh, vertices, 12));
    assert_ok(ffx_mesh_get_triangles(mesh, triangles, 12));
    for (int i = 0; i < 12; i++) {
        const ffx_triangle t = triangles[i];
        area = v3_add(area,
                      ffx_facet_area(&(ffx_facet){{vertices[t.a], vertices[t.b], vertices[t.c]}}));
    }
    assert_same_vector(area, v3_cross(u, v), 1e-5);
    assert_same_vector(vertices[3 * 3 + 1], v3(3, 2, 6), 0);
    ffx_box bounds;
    assert_ok(ffx_mesh_get_bounds(mesh, &bounds));
    assert_same_vector(bounds.upper, v3(4, 2, 6), 0);
    ffx_mesh_destroy(mesh);
}
END_TEST

START_TEST(bad_meshes_are_refused)
{
    ffx_mesh *mesh = NULL;
    const ffx_vec3 x = {1, 0, 0}, y = {0, 1, 0}, vertices[] = {zero, x, y, {0, NAN, 0}};
    const ffx_triangle triangle = {0, 1, 3};
    assert_refused(ffx_mesh_create(context, vertices, 3, &triangle, 1, &mesh), "index 3");
    assert_refused(ffx_mesh_create(context, vertices, 4, &triangle, 1, &mesh), "vertices[3]");
    assert_refused(ffx_mesh_create(context, NULL, 3, &triangle, 1, &mesh), "vertices");
    assert_fails(ffx_mesh_create(context, vertices, SIZE_MAX, &triangle, 1, &mesh), FFX_ERROR_LIMIT,
                 "vertex_count");
    assert_refused(ffx_mesh_create_grid(context, zero, x, y, 1, 2, &mesh), "columns");
    assert_refused(ffx_mesh_create_grid(context, zero, x, y, 2, SIZE_MAX, &mesh), "rows");
    assert_refused(ffx_mesh_create_grid(context, zero, x, x, 2, 2, &mesh), "parallel");
    assert_refused(ffx_mesh_create_grid(context, zero, x, y, 2, 2, NULL), "mesh");
    ck_assert_ptr_null(mesh);
}
END_TEST

START_TEST(bad_shapes_are_refused)
{
    ffx_shape *shape = NULL;
    const ffx_vec3 one = v3_all(1), broken = {0, INFINITY, 0};
    assert_refused(ffx_shape_create_box(context, one, zero, &shape), "box");
    assert_refused(ffx_shape_create_box(context, zero, v3(1, 1, -1), &shape), "box");
    assert_refused(ffx_shape_create_sphere(context, zero, -1, &shape), "radius");
    assert_refused(ffx_shape_create_sphere(context, broken, 1, &shape), "center");
    assert_refused(ffx_shape_create_capsule(context, zero, one, NAN, &shape), "radius");
    assert_refused(ffx_shape_create_cylinder(context, one, one, 1, &shape), "apart");
    assert_refused(ffx_shape_create_half_space(context, one, zero, &shape), "normal");
    assert_refused(ffx_shape_create_sphere(context, zero, 1, NULL), "shape");
    ck_assert_ptr_null(shape);

    assert_ok(ffx_shape_create_sphere(context, zero, 1, &shape));
    assert_refused(ffx_shape_set_pose(shape, one, (ffx_quat){0, 0, 0, 0}), "rotation");
    assert_refused(ffx_shape_teleport(shape, broken, upright), "position");
    assert_refused(ffx_shape_set_velocity(shape, one, broken), "angular");
    float distance;
    assert_refused(ffx_shape_get_distances(shape, &broken, 1, &distance, NULL), "points[0]");
    ffx_vec3 position, linear;
    assert_ok(ffx_shape_get_pose(shape, &position, NULL));
    assert_ok(ffx_shape_get_velocity(shape, &linear, NULL));
    assert_same_vector(position, zero, 0);
    assert_same_vector(linear, zero, 0);
    ffx_shape_destroy(shape);
}
END_TEST

/* A box, sphere, capsule or cylinder, posed askew, whose volume is given. */
static ffx_shape *posed_shape(int kind, double *volume)
{
    const ffx_vec3 a = {-0.6f, -0.3f, -0.4f}, b = {0.6f, 0.3f, 0.8f};
    const double length = 1.8, radius = 0.7, disc = FFX_PI * radius * radius;
    const double volumes[] = {1.2 * 0.6 * 1.2, disc * radius * 4 / 3,
                              disc * (length + radius * 4 / 3), disc * length};
    ffx_shape *shape;
    assert_ok(kind == 0   ? ffx_shape_create_box(context, a, b, &shape)
              : kind == 1 ? ffx_shape_create_sphere(context, a, radius, &shape)
              : kind == 2 ? ffx_shape_create_capsule(context, a, b, radius, &shape)
                          : ffx_shape_create_cylinder(context, a, b, radius, &shape));
    assert_ok(ffx_shape_set_pose(shape, v3(0.1f, -0.2f, 0.1f), (ffx_quat){1, 2, 3, 9}));
    *volume = volumes[kind];
    return shape;
}

START_TEST(shapes_have_their_volume_and_normals_lead_to_the_surface)
{
    double volume;
    ffx_shape *shape = posed_shape(_i, &volume);
    const ffx_posed_shape posed = ffx_posed_shape_of(shape, 3);
    const int samples = 400000;
    int inside = 0;
    for (int n = 0; n < samples; n++) {
        const ffx_vec3 p = random_point(space, n);
        ffx_vec3 normal;
        const float distance = ffx_posed_distance(&posed, p, &normal);
        const ffx_vec3 foot = v3_add_scaled(p, normal, -distance);
        inside += distance < 0;
        assert_near(ffx_posed_distance(&posed, foot, NULL), 0, 1e-5);
        assert_near(box_contains(box_expand(posed.bounds, 1e-5f), foot), true, 0);
    }
    assert_near(64.0 * inside / samples, volume, 0.04 * volume);
    ffx_shape_destroy(shape);
}
END_TEST

START_TEST(a_section_has_the_solids_inside_and_never_overstates_a_distance)
{
    double volume;
    ffx_shape *shape = posed_shape(_i, &volume);
    const ffx_posed_shape flat = ffx_posed_shape_of(shape, 2), full = ffx_posed_shape_of(shape, 3);
    for (int n = 0; n < 20000; n++) {
        const ffx_vec3 p = random_point((ffx_box){{-2, -2, 0}, {2, 2, 0}}, n);
        ffx_vec3 normal;
        const float distance = ffx_posed_distance(&flat, p, &normal);
        assert_near(hypotf(normal.x, normal.y), 1, 1e-5);
        const ffx_vec3 near = v3_add_scaled(p, v3(cosf(n), sinf(n), 0), distance);
        assert_between(copysignf(1, distance) * ffx_posed_distance(&full, near, NULL), -1e-5, 9);
        if (fabsf(distance) < 0.01f)
            assert_near(ffx_posed_distance(&full, v3_add_scaled(p, normal, -distance), NULL), 0,
                        5e-3);
    }
    ffx_shape_destroy(shape);
}
END_TEST

START_TEST(in_2d_thickness_does_not_matter)
{
    ffx_shape *shapes[3];
    assert_ok(ffx_shape_create_box(context, v3(-1, -1, 5), v3(1, 1, 5), &shapes[0]));
    assert_ok(ffx_shape_create_cylinder(context, zero, v3(0, 0, 0.01f), 1, &shapes[1]));
    assert_ok(ffx_shape_create_half_space(context, v3(1, 0, 0), v3(1, 0, 2), &shapes[2]));
    for (int i = 0; i < 3; i++) {
        assert_ok(ffx_shape_set_velocity(shapes[i], v3(1, 2, 3), v3(4, 5, 6)));
        const ffx_posed_shape posed = ffx_posed_shape_of(shapes[i], 2);
        ffx_vec3 normal;
        assert_near(ffx_posed_distance(&posed, v3(0.25f, 0, 0), &normal), -0.75, 1e-6);
        assert_same_vector(normal, v3(1, 0, 0), 1e-6);
        assert_same_vector(ffx_posed_velocity(&posed, v3(1, 0, 0)), v3(1, 8, 0), 1e-6);
        ffx_shape_destroy(shapes[i]);
    }
}
END_TEST

/* A unit ball at (2, 0, 0) from its position, which the list alone keeps alive. */
static ffx_shape *add_ball(ffx_colliders *list)
{
    ffx_shape *ball;
    assert_ok(ffx_shape_create_sphere(context, v3(2, 0, 0), 1, &ball));
    assert_ok(ffx_colliders_add(context, list, ball));
    ffx_shape_destroy(ball);
    return list->items[list->count - 1].shape;
}

/* Steps for half a second, and checks where along x the first collider starts and ends. */
static void assert_moves(ffx_colliders *list, float from, float to)
{
    const ffx_posed_shape *posed = &list->items[0].posed;
    ffx_colliders_begin_step(list, 0.5, 3);
    assert_near(posed->position.x, from, 1e-6);
    assert_near(posed->linear.x, (to - from) / 0.5, 1e-5);
    assert_near(ffx_colliders_max_speed(list, box_expand(space, 99)), fabsf(to - from) / 0.5, 1e-5);
    ffx_colliders_place(list, 0.5);
    assert_near(posed->position.x, to, 1e-6);
    ffx_colliders_end_step(list, 0.5);
}

START_TEST(the_gap_to_a_new_pose_is_swept_unless_it_is_a_teleport)
{
    ffx_colliders list = {0};
    ffx_shape *ball = add_ball(&list);
    assert_ok(ffx_shape_set_pose(ball, v3(1, 0, 0), upright));
    assert_moves(&list, 1, 1);
    assert_ok(ffx_shape_set_pose(ball, v3(2, 0, 0), upright));
    assert_moves(&list, 1, 2);
    assert_moves(&list, 2, 2);

    assert_ok(ffx_shape_set_velocity(ball, v3(2, 0, 0), zero));
    assert_moves(&list, 2, 3);
    assert_moves(&list, 2, 3);
    assert_ok(ffx_shape_set_pose(ball, v3(2, 0, 0), upright));
    assert_moves(&list, 2, 3);
    assert_ok(ffx_shape_set_pose(ball, v3(3.5f, 0, 0), upright));
    assert_moves(&list, 3, 4.5f);
    assert_ok(ffx_shape_teleport(ball, v3(9, 0, 0), upright));
    assert_moves(&list, 9, 10);

    assert_ok(ffx_shape_set_pose(ball, v3(9, 0, 0), upright));
    assert_ok(ffx_shape_set_velocity(ball, zero, zero));
    assert_moves(&list, 10, 9);
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(a_step_that_was_cut_short_is_taken_up_where_it_stopped)
{
    ffx_colliders list = {0};
    ffx_shape *ball = add_ball(&list);
    assert_moves(&list, 0, 0);
    assert_ok(ffx_shape_set_pose(ball, v3(4, 0, 0), upright));
    for (int quarters = 0; quarters < 2; quarters++) {
        ffx_colliders_begin_step(&list, 1, 3);
        ffx_colliders_end_step(&list, 0.25 * quarters);
    }
    assert_moves(&list, 1, 4);
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(a_fast_spin_keeps_its_turns_and_velocities_match_the_motion)
{
    ffx_colliders list = {0};
    ffx_shape *ball = add_ball(&list);
    const ffx_posed_shape *posed = &list.items[0].posed;
    assert_ok(ffx_shape_set_velocity(ball, v3(1, 0, 0), v3(0, 0, 20)));
    ffx_colliders_begin_step(&list, 1, 3);
    ffx_colliders_end_step(&list, 1);
    assert_ok(ffx_shape_set_pose(ball, v3(1, 0, 0), about_z(20.5)));
    ffx_colliders_begin_step(&list, 1, 3);
    assert_same_vector(posed->angular, v3(0, 0, 20.5f), 1e-5);
    ffx_colliders_end_step(&list, 1);

    assert_ok(ffx_shape_set_pose(ball, v3(2, 1, 0), (ffx_quat){1, 2, 3, 4}));
    ffx_colliders_begin_step(&list, 1, 3);
    const float highest = ffx_colliders_max_speed(&list, box_expand(space, 99));
    for (int moment = 0; moment < 20; moment++) {
        const double time = moment / 20.0, tick = 1e-4;
        ffx_colliders_place(&list, time);
        const ffx_vec3 center = v3_add_scaled(posed->position, posed->axes[0], 2);
        const ffx_vec3 velocity = ffx_posed_velocity(posed, center);
        assert_near(ffx_posed_distance(posed, center, NULL), -1, 1e-5);
        ffx_colliders_place(&list, time + tick);
        const ffx_vec3 moved = v3_sub(v3_add_scaled(posed->position, posed->axes[0], 2), center);
        assert_same_vector(v3_scale(moved, 1 / tick), velocity, 0.1);
        assert_between(v3_length(velocity), 0, highest);
    }
    assert_near(ffx_colliders_max_speed(&list, (ffx_box){v3_all(50), v3_all(60)}), 0, 0);
    ffx_colliders_free(&list);
}
END_TEST

START_TEST(the_list_finds_the_nearest_and_reports_mean_loads)
{
    ffx_colliders list = {0};
    ffx_shape *first = add_ball(&list), *second = add_ball(&list);
    assert_refused(ffx_colliders_add(context, &list, first), "already");
    assert_ok(ffx_shape_set_pose(second, v3(0, 3, 0), upright));
    ffx_colliders_begin_step(&list, 1, 3);

    ffx_vec3 normal, force, torque;
    size_t index;
    assert_near(ffx_colliders_distance(&list, v3(2, 1.75f, 0), 1, &normal, &index), 0.25, 1e-6);
    ck_assert_uint_eq(index, 1);
    assert_same_vector(normal, v3(0, -1, 0), 1e-6);
    assert_near(ffx_colliders_distance(&list, v3(2, 1.75f, 0), 0.125f, NULL, NULL), 0.125, 0);
    assert_near(ffx_colliders_distance(&list, v3(2, 0.5f, 0), 0, NULL, NULL), -0.5, 1e-6);

    ffx_impulse_add_at(&list.items[1].impulse, &list.items[1].posed, v3(2, 2, 0), v3(0, 3, 0));
    ffx_colliders_end_step(&list, 0.5);
    assert_ok(ffx_colliders_remove(&list, first));
    assert_refused(ffx_colliders_remove(&list, first), "not a collider");
    assert_ok(ffx_colliders_get_force(&list, second, &force, &torque));
    assert_same_vector(force, v3(0, 6, 0), 0);
    assert_same_vector(torque, v3(0, 0, 12), 0);
    ffx_colliders_free(&list);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_grid_covers_its_parallelogram);
    tcase_add_test(tests, bad_meshes_are_refused);
    tcase_add_test(tests, bad_shapes_are_refused);
    tcase_add_loop_test(tests, shapes_have_their_volume_and_normals_lead_to_the_surface, 0, 4);
    tcase_add_loop_test(tests, a_section_has_the_solids_inside_and_never_overstates_a_distance, 1,
                        4);
    tcase_add_test(tests, in_2d_thickness_does_not_matter);
    tcase_add_test(tests, the_gap_to_a_new_pose_is_swept_unless_it_is_a_teleport);
    tcase_add_test(tests, a_step_that_was_cut_short_is_taken_up_where_it_stopped);
    tcase_add_test(tests, a_fast_spin_keeps_its_turns_and_velocities_match_the_motion);
    tcase_add_test(tests, the_list_finds_the_nearest_and_reports_mean_loads);
}
