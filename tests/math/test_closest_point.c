/* The wide closest point of a triangle, against the one in double precision. */
#include "math/closest_point_math.h"
#include "support/testing.h"

static ffx_vec3 random_point(uint64_t *seed)
{
    *seed += 3;
    return v3(hash_unit(*seed), hash_unit(*seed + 1), hash_unit(*seed + 2));
}

START_TEST(triangles_slivers_segments_and_points_agree_with_doubles)
{
    static const float widths[] = {1, 1e-2f, 1e-4f, 1e-7f, 0};
    uint64_t seed = 0;
    for (int trial = 0; trial < 5000; trial++) {
        const ffx_vec3 a = random_point(&seed), b = trial % 7 ? random_point(&seed) : a;
        const ffx_vec3 on_line = v3_lerp(a, b, 2 * hash_unit(seed));
        const ffx_facet facet = {{a, b, v3_lerp(on_line, random_point(&seed), widths[trial % 5])}};
        const ffx_vec3 point = random_point(&seed);

        const wide_triangle_point found = closest_on_facet(&facet, wide3_set(point));
        const float u = found.u[0], v = found.v[0], weights[3] = {1 - u - v, u, v};
        const ffx_vec3 offset = v3(found.offset.x[0], found.offset.y[0], found.offset.z[0]);
        assert_between(min_f(weights[0], min_f(u, v)), -1e-6, 1);
        assert_near(v3_distance(v3_add(ffx_facet_blend(&facet, weights), offset), point), 0, 1e-6);
        assert_near(sqrtf(found.distance2[0]), v3_length(offset), 1e-6);
        assert_near(v3_length(offset), v3_length(ffx_facet_offset(&facet, point)), 1e-5);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, triangles_slivers_segments_and_points_agree_with_doubles);
}
