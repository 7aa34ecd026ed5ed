/* A solid with holes has the distances of the whole mesh, whether it is rigid or deforms. */
#include "geometry/posed_shape.h"
#include "geometry/shape.h"
#include "math/box.h"
#include "scenes/geometry_models.h"
#include "support/testing.h"

enum {
    RESOLUTION = 32
};

static const ffx_vec3 PATCH = {0.9f, 0.1f, 0.21f}; /* On the torus. */

static ffx_shape *solid_of(triangle_soup *soup, ffx_vec3 shift)
{
    const ffx_shape_mesh_config config = {sizeof config, RESOLUTION, 0};
    ffx_mesh *mesh = soup_to_mesh(context, soup);
    const size_t count = ffx_mesh_vertex_count(mesh);
    ffx_shape *shape;
    assert_ok(ffx_shape_create_mesh(context, mesh, &config, &shape));
    ffx_mesh_destroy(mesh);
    ck_assert_uint_eq(ffx_shape_vertex_count(shape), count);
    if (v3_length(shift) > 0) {
        ffx_vec3 *vertices = malloc(count * sizeof *vertices);
        assert_ok(ffx_shape_get_vertices(shape, vertices, count));
        for (size_t i = 0; i < count; i++)
            vertices[i] = v3_add(vertices[i], shift);
        assert_ok(ffx_shape_set_vertices(shape, vertices, count));
        free(vertices);
    }
    return shape;
}

static void open_cracks(triangle_soup *soup)
{
    for (ffx_facet *facet = soup->facets; facet < soup->facets + soup->count; facet++) {
        const ffx_vec3 centre = ffx_facet_center(facet);
        for (int k = 0; k < 3; k++)
            facet->corners[k] = v3_lerp(facet->corners[k], centre, 0.002f);
    }
}

/* Walks lines of 0.12 m along `out` through the surface round `centre`. Destroys both shapes. */
static void assert_alike(ffx_shape *holed, ffx_shape *whole, ffx_vec3 centre, ffx_vec3 out,
                         float spread, float tolerance)
{
    const ffx_posed_shape found = ffx_posed_shape_of(holed, 3),
                          wanted = ffx_posed_shape_of(whole, 3);
    const float step = 0.004f;
    for (uint64_t line = 0; line < 100; line++) {
        const ffx_vec3 start = random_point(box_expand((ffx_box){centre, centre}, spread), line);
        float before = 0;
        for (int n = -15; n <= 15; n++) {
            const ffx_vec3 p = v3_add_scaled(start, out, (float)n * step);
            ffx_vec3 normal;
            const float distance = ffx_posed_distance(&found, p, &normal);
            assert_near(distance, ffx_posed_distance(&wanted, p, &normal), tolerance);
            if (n > -15) /* The field may step by a tenth of a cell where it turns exact. */
                assert_near(distance, before, step + 0.1f * 2 / RESOLUTION);
            before = distance;
        }
    }
    ffx_shape_destroy(holed);
    ffx_shape_destroy(whole);
}

/* The fine torus has a rim that is too long for the cap of least area. No case both deforms and
 * has cracks, since then rays slip through now and then, with or without a hole. */
START_TEST(the_distance_is_continuous_across_a_missing_patch)
{
    const ffx_vec3 shift = v3_all(_i % 3 == 1 ? 0.5f : 0);
    const bool cracked = _i % 3 == 2, fine = _i >= 3;
    const float radius = 0.15f, tube = 0.3f;
    triangle_soup whole = {0}, holed = {0};
    soup_add_torus(&whole, 0.7f, tube, fine ? 96 : 24);
    soup_add_torus(&holed, 0.7f, tube, fine ? 96 : 24);
    for (size_t i = holed.count; i-- > 0;)
        if (v3_distance(ffx_facet_center(&holed.facets[i]), PATCH) < radius)
            holed.facets[i] = holed.facets[--holed.count];
    if (cracked)
        open_cracks(&holed);
    /* A chord across the hole sags by radius^2 / (2 tube), and the rim is a little farther out. */
    assert_alike(solid_of(&holed, shift), solid_of(&whole, shift), v3_add(PATCH, shift),
                 v3_unit(v3(1, 0, 1)), 0.05f, 1.3f * radius * radius / (2 * tube));
}
END_TEST

/* In the second torus they are slivers. Many of the holes touch at a vertex. */
START_TEST(single_triangles_are_put_back)
{
    triangle_soup soup = {0};
    soup_add_torus(&soup, 1, _i ? 0.05f : 0.4f, 24);
    const size_t count = soup.count;
    for (size_t i = count; i-- > 0;)
        if (hash_unit(i) < 0.03f)
            soup.facets[i] = soup.facets[--soup.count];
    ffx_shape *shape = solid_of(&soup, v3_all(0.5f));
    ck_assert_uint_eq(shape->mesh.triangle_count, count);
    ck_assert(shape->mesh.mesh_query.oriented.closed);
    ffx_shape_destroy(shape);
}
END_TEST

START_TEST(cracks_and_fins_get_no_caps)
{
    triangle_soup soup = {0};
    soup_add_torus(&soup, 0.7f, 0.3f, 24);
    soup_add_box(&soup, (ffx_box){{-0.1f, -0.1f, -0.1f}, {0.1f, 0.1f, 0.1f}});
    soup.count -= 10; /* One side is left. */
    if (_i)
        open_cracks(&soup);
    const size_t count = soup.count;
    ffx_shape *shape = solid_of(&soup, v3_all(0));
    ck_assert_uint_eq(shape->mesh.triangle_count, count);
    ffx_shape_destroy(shape);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_distance_is_continuous_across_a_missing_patch, 0, 6);
    tcase_add_loop_test(tests, single_triangles_are_put_back, 0, 2);
    tcase_add_loop_test(tests, cracks_and_fins_get_no_caps, 0, 2);
}
