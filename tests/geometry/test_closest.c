/* ffx_posed_closest against brute force, on meshes that stand still and that deform. */
#include "bodies/colliders.h"
#include "geometry/sdf/mesh_query.h"
#include "geometry/shape.h"
#include "math/box.h"
#include "scenes/geometry_models.h"
#include "support/testing.h"

enum {
    POINTS = 400
};

static const double STEP = 0.02;

/* Boxes have ties along their edges and corners, and the thin one has edges as sharp as a blade's
 * once it is sheared. */
static ffx_shape *drawn_shape(int seed, bool shell)
{
    triangle_soup soup = {0};
    if (seed % 3 == 0)
        soup_add_box(&soup, (ffx_box){{-1, -0.5f, -0.02f}, {1, 0.5f, seed % 2 ? 0.02f : 0.6f}});
    else
        soup_add_torus(&soup, 0.7f, 0.3f, 3 + 2 * seed);
    return scene_mesh_shape(context, soup_to_mesh(context, &soup), shell, 16);
}

/* Three shears, each of which is one to one. */
static void deform(ffx_shape *shape, float amount)
{
    const size_t count = ffx_shape_vertex_count(shape);
    ffx_vec3 *vertices = malloc(count * sizeof *vertices);
    for (size_t i = 0; i < count; i++) {
        ffx_vec3 p = shape->mesh.rest_vertices[i];
        p.x += 4 * amount * p.z;
        p.y += amount * sinf(2 * p.x);
        p.z += amount * p.y;
        vertices[i] = p;
    }
    assert_ok(ffx_shape_set_vertices(shape, vertices, count));
    free(vertices);
}

/* Points all round, near the surface, and right over its corners. */
static ffx_vec3 drawn_point(const ffx_oriented_mesh *mesh, uint64_t n)
{
    const ffx_vec3 anywhere = random_point((ffx_box){v3_all(-1.5f), v3_all(1.5f)}, n);
    const ffx_facet *facet = &mesh->facets[n * 7919 % mesh->count];
    const ffx_vec3 base = n % 3 == 1 ? ffx_facet_center(facet) : facet->corners[n % 2];
    return n % 3 == 0 ? anywhere : v3_add_scaled(base, anywhere, n % 2 ? 0.002f : 0.05f);
}

static void check_point(const ffx_posed_shape *posed, ffx_vec3 point, float reach)
{
    const ffx_mesh_query *query = posed->mesh_query;
    float least = INFINITY;
    for (size_t i = 0; i < query->oriented.count; i++)
        least = min_f(v3_length(ffx_facet_offset(&query->oriented.facets[i], point)), least);
    const float expected = ffx_mesh_query_contains(query, point) ? -least : least;
    const ffx_nearest_surface found = ffx_posed_closest(posed, point, reach, 0);
    if (expected > reach + 1e-5f) {
        assert_between(found.distance, reach, expected + 1e-5f);
        assert_near(v3_length(found.normal) + v3_length(found.velocity), 0, 0);
    } else if (expected < reach - 1e-5f) {
        assert_near(found.distance, expected, 2e-6);
        assert_near(v3_length(found.normal), 1, 1e-5);
        const ffx_vec3 on_surface = v3_add_scaled(point, found.normal, -found.distance);
        assert_near(ffx_posed_distance(posed, on_surface, NULL), 0, 2e-6);
        assert_near(v3_distance(found.velocity, ffx_posed_velocity(posed, on_surface)), 0, 0.02);
    }
    const uint32_t hints[] = {found.hint, found.hint + 1, found.hint / 2, 1, UINT32_MAX};
    for (size_t k = 0; k < sizeof hints / sizeof *hints; k++) {
        const ffx_nearest_surface again = ffx_posed_closest(posed, point, reach, hints[k]);
        assert_between(scene_hash(0, &again, sizeof again) == scene_hash(0, &found, sizeof found),
                       1, 1);
    }
}

static void check_points(const ffx_posed_shape *posed, uint64_t first)
{
    for (uint64_t n = first; n < first + POINTS; n++)
        check_point(posed, drawn_point(&posed->mesh_query->oriented, n), n % 5 ? 0.1f : INFINITY);
}

START_TEST(a_deforming_mesh_has_the_closest_points_of_brute_force_with_any_hint)
{
    ffx_shape *shape = drawn_shape(_i / 2, _i % 2);
    ffx_colliders colliders = {.few_casts = _i % 4 > 1};
    assert_ok(ffx_colliders_add(context, &colliders, shape));
    uint64_t drawn = 0;
    for (int step = 0; step < 4; step++) {
        if (step < 3)
            deform(shape, 0.15f * (float)step);
        assert_ok(ffx_colliders_begin_step(&colliders, STEP, 3));
        for (int third = 0; third <= 3; third++, drawn += POINTS) {
            ffx_colliders_place(&colliders, STEP * third / 3);
            check_points(&colliders.items->posed, drawn);
        }
        ffx_colliders_end_step(&colliders, STEP);
    }
    ffx_colliders_free(&colliders);
    ffx_shape_destroy(shape);
}
END_TEST

START_TEST(a_rigid_shape_has_the_distances_of_the_other_queries)
{
    ffx_shape *shape = drawn_shape(4, _i);
    const ffx_posed_shape posed = ffx_posed_shape_of(shape, 3);
    for (uint64_t n = 0; n < POINTS; n++) {
        const ffx_vec3 point = random_point((ffx_box){v3_all(-1), v3_all(1)}, n);
        if (posed.mesh_query)
            check_point(&posed, point, 0.2f);
        else
            assert_near(ffx_posed_closest(&posed, point, INFINITY, 0).distance,
                        ffx_posed_distance(&posed, point, NULL), 1e-6);
    }
    ffx_shape_destroy(shape);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_deforming_mesh_has_the_closest_points_of_brute_force_with_any_hint,
                        0, 12);
    tcase_add_loop_test(tests, a_rigid_shape_has_the_distances_of_the_other_queries, 0, 2);
}
