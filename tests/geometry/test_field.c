/* The BVH against brute force, and mesh shapes against formulas. */
#include "geometry/bvh/bvh.h"
#include "geometry/posed_shape.h"
#include "math/box.h"
#include "scenes/geometry_models.h"
#include "support/testing.h"

enum {
    RESOLUTION = 32,
    SAMPLES = 20000
};

static const ffx_box cube = {{-1, -1, -1}, {1, 1, 1}};

static ffx_status make_shape(ffx_context *in, triangle_soup *soup, ffx_shape **shape)
{
    ffx_shape_mesh_config config;
    assert_ok(ffx_shape_mesh_defaults(&config, sizeof config));
    config.resolution = RESOLUTION;
    ffx_mesh *mesh = soup_to_mesh(context, soup);
    const ffx_status status = ffx_shape_create_mesh(in, mesh, &config, shape);
    ffx_mesh_destroy(mesh);
    return status;
}

static float to_box(ffx_box box, ffx_vec3 p)
{
    const ffx_vec3 gap = v3_max(v3_sub(box.lower, p), v3_sub(p, box.upper));
    return v3_length(v3_max(gap, v3_all(0))) + min_f(max_f(gap.x, max_f(gap.y, gap.z)), 0);
}

static float to_cube(ffx_vec3 p)
{
    return to_box(cube, p);
}

static float to_torus(ffx_vec3 p)
{
    return hypotf(hypotf(p.x, p.y) - 0.7f, p.z) - 0.3f;
}

/* For a mesh that is 2 long: right near the surface, on the right side, and a lower bound that is
 * of some use everywhere else. `roughness` is how far the triangles are from `exact`. */
static void assert_matches(triangle_soup *soup, float (*exact)(ffx_vec3), float roughness)
{
    ffx_shape *shape;
    assert_ok(make_shape(context, soup, &shape));
    const ffx_posed_shape posed = ffx_posed_shape_of(shape, 3);
    const float cell = 2.0f / RESOLUTION;
    for (uint64_t n = 0; n < SAMPLES; n++) {
        const ffx_vec3 p = random_point(box_expand(posed.bounds, n % 4 ? 0.1f : 3), n);
        ffx_vec3 normal;
        const float found = ffx_posed_distance(&posed, p, &normal), wanted = exact(p);
        assert_near(v3_length(normal), 1, 1e-4);
        const float size = fabsf(wanted), found_size = wanted < 0 ? -found : found;
        assert_between(found_size, 0.6f * size - 0.2f * cell - roughness,
                       size + 0.2f * cell + roughness);
        if (size < 0.4f * cell) {
            assert_near(found, wanted, 0.12f * cell + roughness);
            assert_near(exact(v3_add_scaled(p, normal, -found)), 0, 0.12f * cell + roughness);
        }
    }
    ffx_shape_destroy(shape);
}

START_TEST(bvh_agrees_with_brute_force_before_and_after_a_refit)
{
    enum {
        COUNT = 300
    };
    ffx_facet facets[COUNT];
    ffx_box boxes[COUNT];
    ffx_bvh bvh = {0};
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < COUNT; i++) {
            const ffx_vec3 center = random_point(cube, i % 250 + round * COUNT);
            for (int k = 0; k < 3; k++)
                facets[i].corners[k] = v3_add_scaled(center, random_point(cube, i % 250 + k), 0.1f);
            boxes[i] = ffx_facet_bounds(&facets[i]);
        }
        if (round == 0)
            assert_ok(ffx_bvh_build(context, &bvh, boxes, COUNT));
        else
            ffx_bvh_refit(&bvh, boxes);

        for (int n = 0; n < 200; n++) {
            const ffx_vec3 p = random_point(cube, 5000 + n);
            const ffx_box region = box_expand((ffx_box){p, p}, 0.3f);
            float least = INFINITY;
            uint64_t sum = 0;
            for (int i = 0; i < COUNT; i++) {
                least = min_f(least, v3_length(ffx_facet_offset(&facets[i], p)));
                sum += box_overlaps(boxes[i], region) ? hash_u64(i) : 0;
            }
            for (uint32_t cursor = 0, item; ffx_bvh_next(&bvh, region, &cursor, &item);)
                sum -= hash_u64(item);
            assert_near(sum, 0, 0);
            assert_near(v3_length(ffx_bvh_nearest(&bvh, facets, p).offset), least, 1e-6);
            uint32_t item;
            FFX_DISPATCH(context, ffx_bvh_nearest_items)(&bvh, facets, &p, 1, &item);
            assert_near(v3_length(ffx_facet_offset(&facets[item], p)), least, 1e-5);
        }
    }
    ffx_bvh_free(&bvh);
}
END_TEST

START_TEST(no_point_of_a_facet_is_nearer_than_its_nearest)
{
    for (uint64_t n = 0; n < 300; n++) {
        const ffx_vec3 a = random_point(cube, 4 * n), b = random_point(cube, 4 * n + 1);
        const ffx_vec3 c = n % 3 == 0   ? random_point(cube, 4 * n + 2)
                           : n % 3 == 1 ? v3_lerp(a, b, 0.3f)
                                        : a;
        const ffx_vec3 p = random_point(cube, 4 * n + 3);
        float least = INFINITY;
        for (int i = 0; i <= 100; i++)
            for (int j = 0; j <= 100; j++)
                least =
                    min_f(least, v3_distance(p, v3_lerp(v3_lerp(a, b, i / 100.0f), c, j / 100.0f)));
        assert_between(v3_length(ffx_facet_offset(&(ffx_facet){{a, b, c}}, p)), least - 0.015,
                       least + 1e-6);
    }
}
END_TEST

START_TEST(winding_does_not_matter)
{
    triangle_soup soup = {0};
    soup_add_torus(&soup, 0.7f, 0.3f, 32);
    for (size_t i = 0; i < soup.count; i++)
        if (hash_unit(i) < 0.5f * _i)
            soup_flip(&soup, i);
    assert_matches(&soup, to_torus, 0.003f);
}
END_TEST

START_TEST(small_holes_are_bridged)
{
    triangle_soup soup = {0};
    soup_add_torus(&soup, 0.7f, 0.3f, 48);
    for (size_t i = 0; i < 20; i++)
        soup.facets[401 * i] = soup.facets[--soup.count];
    assert_matches(&soup, to_torus, 0.02f);
}
END_TEST

START_TEST(faces_need_not_be_joined)
{
    triangle_soup soup = {0};
    soup_add_box(&soup, cube);
    for (size_t i = 0; i < 3 * soup.count; i++) {
        ffx_vec3 *corner = &soup.facets[i / 3].corners[i % 3];
        *corner = v3_add_scaled(*corner, random_point(cube, i), _i * 1e-5f);
    }
    assert_matches(&soup, to_cube, 1e-4f);
}
END_TEST

/* Two blocks that abut or overlap, one perhaps inside out, and a third that is wholly buried. */
START_TEST(buried_faces_leave_no_crack)
{
    triangle_soup soup = {0};
    soup_add_box(&soup, (ffx_box){cube.lower, {_i % 2 ? 0.3f : 0, 1, 1}});
    soup_add_box(&soup, (ffx_box){{0, -1, -1}, cube.upper});
    for (size_t i = 12; i < 24 && _i >= 2; i++)
        soup_flip(&soup, i);
    soup_add_box(&soup, box_expand(cube, -0.1f));
    assert_matches(&soup, to_cube, 1e-4f);
}
END_TEST

START_TEST(a_component_that_is_sunk_into_another_is_cut_along_the_seam)
{
    triangle_soup soup = {0};
    soup_add_torus(&soup, 0.7f, 0.3f, 32);
    soup_add_box(&soup, (ffx_box){{-1.1f, -1.1f, -1.1f}, {1.1f, 0.01f, 1.1f}});
    ffx_shape *shape;
    assert_ok(make_shape(context, &soup, &shape));
    const ffx_posed_shape posed = ffx_posed_shape_of(shape, 3);
    assert_near(ffx_posed_distance(&posed, v3(0.7f, 0.01f, 0), NULL), -0.3, 0.05);
    assert_near(ffx_posed_distance(&posed, v3(0, -0.4f, 0), NULL), -0.41, 0.05);
    assert_near(ffx_posed_distance(&posed, v3(0, 0.02f, 0), NULL), 0.01, 1e-4);
    assert_near(ffx_posed_distance(&posed, v3(0.7f, -0.02f, 0.35f), NULL), -0.03, 1e-3);
    ffx_shape_destroy(shape);
}
END_TEST

/* Its wall is a sixth of a cell thick. */
static float to_hollow_cube(ffx_vec3 p)
{
    return max_f(to_cube(p), -to_box(box_expand(cube, -0.01f), p));
}

START_TEST(a_cavity_and_its_thin_wall_are_kept)
{
    triangle_soup soup = {0};
    soup_add_box(&soup, cube);
    soup_add_box(&soup, box_expand(cube, -0.01f));
    for (size_t i = 0; i < 12; i++)
        soup_flip(&soup, i + 12 * _i);
    assert_matches(&soup, to_hollow_cube, 0);
}
END_TEST

START_TEST(size_and_place_do_not_matter)
{
    const float scale = _i ? 5e9f : 1e-6f;
    triangle_soup soup = {0};
    soup_add_box(&soup, (ffx_box){v3_all(100 * scale), v3_all(102 * scale)});
    ffx_shape *shape;
    assert_ok(make_shape(context, &soup, &shape));
    const ffx_posed_shape posed = ffx_posed_shape_of(shape, 3);
    const float unit = ffx_box_size(posed.bounds).x / 2;
    const ffx_vec3 p = v3_add(ffx_box_center(posed.bounds), v3(0, 0.9f * unit, 0));
    assert_near(ffx_posed_distance(&posed, p, NULL) / unit, -0.1, 1e-3);
    assert_near(ffx_posed_distance(&posed, v3(-1e12f, 101 * unit, p.z), NULL), 1e12 + 100 * unit,
                1e8);
    ffx_shape_destroy(shape);
}
END_TEST

START_TEST(in_2d_a_thin_plate_is_its_outline)
{
    triangle_soup soup = {0};
    soup_add_box(&soup, (ffx_box){{-1, -1, -0.01f * _i}, {1, 1, 0.01f * (2 - _i)}});
    ffx_shape *shape;
    assert_ok(make_shape(context, &soup, &shape));
    const ffx_posed_shape posed = ffx_posed_shape_of(shape, 2);
    const ffx_box prism = {{-1, -1, -9}, {1, 1, 9}};
    for (uint64_t n = 0; n < 2000; n++) {
        const ffx_vec3 p = random_point((ffx_box){{-2, -2, 0}, {2, 2, 0}}, n);
        ffx_vec3 normal;
        const float distance = ffx_posed_distance(&posed, p, &normal);
        assert_near(distance, to_box(prism, p), 1e-4);
        assert_near(to_box(prism, v3_add_scaled(p, normal, -distance)), 0, 1e-4);
    }
    ffx_shape_destroy(shape);
}
END_TEST

START_TEST(meshes_without_volume_are_refused)
{
    ffx_shape *shape = NULL;
    ffx_mesh *mesh;
    assert_ok(ffx_mesh_create_grid(context, v3_all(0), v3(1, 1, 0), v3(0, 1, 1), 5, 5, &mesh));
    assert_refused(ffx_shape_create_mesh(context, mesh, NULL, &shape), "encloses no volume");
    const ffx_shape_mesh_config config = {sizeof config, -4, 0};
    assert_refused(ffx_shape_create_mesh(context, mesh, &config, &shape), "resolution");
    assert_refused(ffx_shape_create_mesh(context, NULL, NULL, &shape), "mesh is NULL");
    ffx_mesh_destroy(mesh);

    assert_ok(ffx_mesh_create(context, NULL, 0, NULL, 0, &mesh));
    assert_refused(ffx_shape_create_mesh(context, mesh, NULL, &shape), "encloses no volume");
    ffx_mesh_destroy(mesh);

    triangle_soup soup = {0};
    soup_add_box(&soup, cube);
    soup.facets[1] = soup.facets[0] = (ffx_facet){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    soup_flip(&soup, 1);
    soup.count = 2;
    assert_refused(make_shape(context, &soup, &shape), "back to back");
    ck_assert_ptr_null(shape);
}
END_TEST

static triangle_soup overlapping_components(int sides)
{
    triangle_soup soup = {0};
    soup_add_torus(&soup, 0.7f, 0.3f, sides);
    soup_add_box(&soup, box_expand(cube, -0.5f));
    return soup;
}

static uint64_t hash_of_distances(ffx_context *in)
{
    triangle_soup soup = overlapping_components(18);
    ffx_shape *shape;
    assert_ok(make_shape(in, &soup, &shape));
    ffx_vec3 points[2000], normals[2000];
    float distances[2000];
    for (int n = 0; n < 2000; n++)
        points[n] = random_point(cube, n);
    assert_ok(ffx_shape_get_distances(shape, points, 2000, distances, normals));
    ffx_shape_destroy(shape);
    return scene_hash(scene_hash(0, distances, sizeof distances), normals, sizeof normals);
}

START_TEST(threads_do_not_change_the_field)
{
    assert_same_bits_at_any_thread_count(hash_of_distances);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, bvh_agrees_with_brute_force_before_and_after_a_refit);
    tcase_add_test(tests, no_point_of_a_facet_is_nearer_than_its_nearest);
    tcase_add_loop_test(tests, winding_does_not_matter, 0, 3);
    tcase_add_test(tests, small_holes_are_bridged);
    tcase_add_loop_test(tests, faces_need_not_be_joined, 0, 2);
    tcase_add_loop_test(tests, buried_faces_leave_no_crack, 0, 4);
    tcase_add_test(tests, a_component_that_is_sunk_into_another_is_cut_along_the_seam);
    tcase_add_loop_test(tests, a_cavity_and_its_thin_wall_are_kept, 0, 2);
    tcase_add_loop_test(tests, size_and_place_do_not_matter, 0, 2);
    tcase_add_loop_test(tests, in_2d_a_thin_plate_is_its_outline, 0, 3);
    tcase_add_test(tests, meshes_without_volume_are_refused);
    tcase_add_test(tests, threads_do_not_change_the_field);
}
