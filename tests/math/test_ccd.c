/* The continuous test of a point against a triangle. */
#include "support/testing.h"

#include "math/ccd.h"

static const ffx_path still[3] = {
    {{0, 0, 0}, {0, 0, 0}}, {{1, 0, 0}, {1, 0, 0}}, {{0, 1, 0}, {0, 1, 0}}};

START_TEST(a_still_triangle_is_hit_from_either_side)
{
    for (int side = -1; side <= 1; side += 2) {
        ffx_crossing hit;
        const ffx_path path = {v3(0.2f, 0.3f, side), v3(0.2f, 0.3f, -3 * side)};
        ck_assert(ffx_find_crossing(path, still, 0, &hit));
        assert_near(hit.time, 0.25, 1e-6);
        assert_near(hit.normal.z, side, 1e-6);
        assert_near(hit.weight[0], 0.5, 1e-6);
        assert_near(hit.weight[1], 0.2, 1e-6);
        assert_near(hit.weight[2], 0.3, 1e-6);
    }
}
END_TEST

START_TEST(misses_and_near_misses)
{
    ffx_crossing hit;
    ck_assert(!ffx_find_crossing((ffx_path){{0.6f, 0.6f, 1}, {0.6f, 0.6f, -1}}, still, 0.1f, &hit));
    const ffx_path grazing = {{-1, 0.2f, -0.05f}, {0.2f, 0.2f, -0.05f}};
    ck_assert(!ffx_find_crossing(grazing, still, 0.04f, &hit));
    ck_assert(ffx_find_crossing(grazing, still, 0.06f, &hit));
    assert_near(hit.normal.z, -1, 1e-6);
    const ffx_path line[3] = {still[0], still[1], still[1]};
    ck_assert(!ffx_find_crossing((ffx_path){{0.5f, 0, 1}, {0.5f, 0, -1}}, line, 0.1f, &hit));
}
END_TEST

static ffx_vec3 random_point(uint64_t *seed)
{
    *seed += 3;
    return v3(hash_unit(*seed), hash_unit(*seed + 1), hash_unit(*seed + 2));
}

/* By small steps in time: when the point first passes well inside the triangle, or else 2. */
static float marched_time(ffx_path point, const ffx_path corners[3])
{
    float before = 0;
    for (int k = 0; k <= 1000; k++) {
        const float time = k / 1000.0f;
        ffx_vec3 arm[3];
        for (int c = 0; c < 3; c++)
            arm[c] = v3_sub(v3_lerp(corners[c].start, corners[c].end, time),
                            v3_lerp(point.start, point.end, time));
        const ffx_vec3 normal = v3_cross(v3_sub(arm[1], arm[0]), v3_sub(arm[2], arm[0]));
        const float height = v3_dot(normal, arm[0]);
        bool inside = height * before < 0;
        for (int c = 0; c < 3; c++)
            inside &=
                v3_dot(v3_cross(arm[c], arm[(c + 1) % 3]), normal) > 0.03f * v3_dot(normal, normal);
        if (inside)
            return time;
        before = height;
    }
    return 2;
}

START_TEST(tumbling_triangles_agree_with_marching)
{
    uint64_t seed = 0;
    int hits = 0;
    for (int trial = 0; trial < 1500; trial++) {
        ffx_path paths[4];
        for (int k = 0; k < 4; k++) {
            paths[k].start = random_point(&seed);
            paths[k].end = random_point(&seed);
        }
        ffx_crossing hit;
        const bool found = ffx_find_crossing(paths[3], paths, 0, &hit);
        assert_between(found ? hit.time : 2, 0, marched_time(paths[3], paths) + 1e-6);
        if (!found)
            continue;
        hits++;
        ffx_vec3 miss = v3_lerp(paths[3].start, paths[3].end, hit.time);
        for (int c = 0; c < 3; c++)
            miss = v3_add_scaled(miss, v3_lerp(paths[c].start, paths[c].end, hit.time),
                                 -hit.weight[c]);
        assert_between(v3_length(miss), 0, 2e-3);
    }
    ck_assert_int_gt(hits, 50);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_still_triangle_is_hit_from_either_side);
    tcase_add_test(tests, misses_and_near_misses);
    tcase_add_test(tests, tumbling_triangles_agree_with_marching);
}
