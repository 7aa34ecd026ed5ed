/* Holds each operation of math/wide.h against scalar arithmetic. Included once for each path. */
#include "math/wide.h"
#include "support/testing.h"

#define assert_lanes(vector, expected)                                                             \
    for (int lane = 0; lane < FFX_LANES; lane++)                                                   \
    assert_near((vector)[lane], expected, 0)

static void check_arithmetic(const float *a, const float *b)
{
    const wide x = wide_load(a), y = wide_load(b);
    assert_lanes(wide_min(x, y), fminf(a[lane], b[lane]));
    assert_lanes(wide_max(x, y), fmaxf(a[lane], b[lane]));
    assert_lanes(wide_clamp(x, -3, 5), fminf(fmaxf(a[lane], -3), 5));
    assert_lanes(wide_clamp(wide_set(NAN), -3, 5), -3);
    assert_lanes(wide_positive_part(x), fmaxf(a[lane], 0));
    assert_lanes(wide_sqrt(wide_abs(x)), sqrtf(fabsf(a[lane])));
    assert_lanes(wide_floor(x), floorf(a[lane]));
    assert_lanes(wide_from_int(wide_to_int(x)), truncf(a[lane]));
    assert_lanes(wide_select(x < y, x, -y), a[lane] < b[lane] ? a[lane] : -b[lane]);
    assert_lanes(wide_keep(wide_before(5, 7), x), lane < 2 ? a[lane] : 0);
    assert_lanes(wide_keep(wide_before(9, 7), wide_set(NAN)), 0);
    const wide3 u = {x, y, x + y}, v = {y, -x, y - x};
    assert_lanes(wide3_cross(u, v).z, -a[lane] * a[lane] - b[lane] * b[lane]);
    assert_lanes(wide3_dot(wide3_cross(u, v), wide3_add_scaled(u, v, wide_set(2))), 0);
    float sum = 0, least = INFINITY, most = -INFINITY;
    for (int lane = 0; lane < FFX_LANES; lane++) {
        sum += a[lane];
        least = fminf(least, a[lane]);
        most = fmaxf(most, a[lane]);
    }
    assert_near(wide_sum(x), sum, 0);
    assert_near(wide_smallest(x), least, 0);
    assert_near(wide_largest(x), most, 0);
}

static void check_records(const float *values)
{
    static const uint32_t index[8] = {7, 0, 3, 3, 9, 1, 8, 2};
    assert_lanes(wide_gather(values, index), values[index[lane]]);
    wide fields[4];
    wide_gather4(values, 5, index, fields);
    float records[6 * FFX_LANES] = {0};
    wide_store4(records, 6, fields[0], fields[1], fields[2], fields[3]);
    for (int field = 0; field < 4; field++)
        assert_lanes(fields[field], values[5 * index[lane] + field]);
    for (int i = 0; i < 6 * FFX_LANES; i++)
        assert_near(records[i], i % 6 < 4 ? values[5 * index[i / 6] + i % 6] : 0, 0);
}

static void check_masks(void)
{
    for (int bits = 0; bits < 1 << FFX_LANES; bits++) {
        assert_near(wide_bits((((wide_int){0} + bits) >> wide_lane_numbers() & 1) != 0), bits, 0);
        uint32_t list[FFX_LANES];
        const uint32_t *end = wide_append_indices(list, 100, (unsigned)bits), *next = list;
        for (int lane = 0; lane < FFX_LANES; lane++)
            if (bits >> lane & 1)
                assert_near(*next++, 100 + lane, 0);
        ck_assert(next == end);
    }
}

START_TEST(each_operation_matches_scalar_arithmetic)
{
    float values[80]; /* Small multiples of a quarter, so that sums and products are exact. */
    for (size_t i = 0; i < 80; i++)
        values[i] = (float)(hash_u64(i) % 65) / 4 - 8;
    for (size_t offset = 0; offset < 24; offset++) {
        check_arithmetic(values + offset, values + 40 + offset);
        check_records(values + offset);
    }
    check_masks();
}
END_TEST
