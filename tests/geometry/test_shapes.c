/* Meshes from arrays, and analytic shapes. */
#include "geometry/posed_shape.h"
#include "scenes/geometry_models.h"
#include "support/testing.h"

static const ffx_box space = {{-2, -2, -2}, {2, 2, 2}};
static const ffx_vec3 zero = {0, 0, 0};
static const ffx_quat upright = {0, 0, 0, 1};

#define assert_same_vector(a, b, tolerance) assert_near(v3_distance(a, b), 0, tolerance)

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
        const ffx_vec3 closest = v3_add_scaled(p, normal, -distance);
        inside += distance < 0;
        assert_near(ffx_posed_distance(&posed, closest, NULL), 0, 1e-5);
        assert_near(box_contains(box_expand(posed.bounds, 1e-5f), closest), true, 0);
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

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_grid_covers_its_parallelogram);
    tcase_add_test(tests, bad_meshes_are_refused);
    tcase_add_test(tests, bad_shapes_are_refused);
    tcase_add_loop_test(tests, shapes_have_their_volume_and_normals_lead_to_the_surface, 0, 4);
    tcase_add_loop_test(tests, a_section_has_the_solids_inside_and_never_overstates_a_distance, 1,
                        4);
    tcase_add_test(tests, in_2d_thickness_does_not_matter);
}
