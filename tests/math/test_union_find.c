/* Disjoint sets. */
#include "math/union_find.h"
#include "math/vec.h"
#include "support/testing.h"

enum {
    COUNT = 200
};

START_TEST(sets_agree_with_relabelling_by_brute_force)
{
    uint32_t parents[COUNT], lowest[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        parents[i] = lowest[i] = i;
    for (uint64_t n = 0; n < 150; n++) {
        const uint32_t a = hash_u64(2 * n) % COUNT, b = hash_u64(2 * n + 1) % COUNT;
        const uint32_t kept = min_z(lowest[a], lowest[b]), gone = max_z(lowest[a], lowest[b]);
        for (uint32_t i = 0; i < COUNT; i++)
            lowest[i] = lowest[i] == gone ? kept : lowest[i];
        ck_assert_uint_eq(union_find_merge(parents, a, b), kept);
        ck_assert_uint_eq(union_find_root(parents, b), kept);
    }

    uint32_t next_label = 1, expected = 1;
    for (uint32_t i = 0; i < COUNT; i++) {
        parents[i] = union_find_label(parents, i, &next_label);
        const uint32_t label = lowest[i] == i ? expected++ : parents[lowest[i]];
        ck_assert_uint_eq(parents[i], label);
    }
    ck_assert_uint_eq(next_label, expected);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sets_agree_with_relabelling_by_brute_force);
}
