/* Spatial vectors. */
#include "math/spatial_vector.h"
#include "support/testing.h"

START_TEST(an_impulse_does_the_same_work_at_its_point_as_on_the_body)
{
    const ffx_spatial velocity = spatial_of(v3(1, -2, 3), v3(0.5f, 4, -1));
    const ffx_precise arm = {2, -1, 0.25}, push = {-3, 1, 7};
    ffx_spatial impulse = spatial_zero();
    spatial_add_at(&impulse, arm, push);
    const ffx_precise at_point = spatial_velocity_at(&velocity, arm);
    assert_near(spatial_dot(&velocity, &impulse), d3_dot(at_point, push), 1e-12);
    ck_assert(v3_equals(spatial32_velocity_at(spatial_rounded(&velocity), d3_rounded(arm)),
                        d3_rounded(at_point)));
}
END_TEST

START_TEST(entries_run_from_linear_to_angular)
{
    ffx_spatial v = spatial_zero();
    for (int k = 0; k < FFX_SPATIAL_ENTRIES; k++)
        SPATIAL_AT(v, k) = k;
    const ffx_spatial twice = spatial_scale(&v, 2);
    const ffx_spatial32 sum = spatial32_add_scaled(spatial_rounded(&v), spatial_rounded(&twice), 2);
    ck_assert(v3_equals(sum.linear, v3(0, 5, 10)));
    ck_assert(v3_equals(sum.angular, v3(15, 20, 25)));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_impulse_does_the_same_work_at_its_point_as_on_the_body);
    tcase_add_test(tests, entries_run_from_linear_to_angular);
}
