/* The open-addressing hash table. */
#include "exec/parallel.h"
#include "math/hash_table.h"
#include "math/vec.h"
#include "support/testing.h"

enum {
    KEYS = 5000
};

static uint64_t key_number(size_t i)
{
    return i == 0 ? 0 : UINT64_MAX - (i - 1) * 0x100000001u;
}

/* Case 1 sends every key to the last slot, so that probes collide and wrap round. */
START_TEST(keys_are_found_and_others_are_not)
{
    static uint64_t keys[KEYS];
    const uint64_t collide = _i ? UINT64_MAX : 0;
    const uint32_t count = _i ? 100 : KEYS;
    ffx_hash_table table = {0};
    assert_ok(ffx_hash_table_reset(context, &table, 2 * (size_t)count));
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = key_number(i);
        uint32_t *slot =
            ffx_hash_table_probe_u64(&table, hash_u64(keys[i]) | collide, keys, keys[i]);
        ck_assert_uint_eq(*slot, FFX_HASH_EMPTY);
        *slot = i;
    }
    for (uint32_t i = 0; i < 2 * count; i++) {
        const uint64_t key = key_number(i);
        ck_assert_uint_eq(*ffx_hash_table_probe_u64(&table, hash_u64(key) | collide, keys, key),
                          i < count ? i : FFX_HASH_EMPTY);
    }
    assert_ok(ffx_hash_table_reset(context, &table, 0));
    ck_assert_uint_eq(*ffx_hash_table_probe_u64(&table, hash_u64(0), keys, 0), FFX_HASH_EMPTY);
    ffx_hash_table_free(&table);
}
END_TEST

static bool equals_word(const void *words, uint32_t index, const void *word)
{
    return strcmp(((const char *const *)words)[index], word) == 0;
}

START_TEST(keys_may_have_any_type)
{
    const char *const words[] = {"flip", "sph", "flip", "cloth", "mesh", "sph"};
    const uint32_t first_use[] = {0, 1, 0, 3, 4, 1};
    ffx_hash_table table = {0};
    assert_ok(ffx_hash_table_reset(context, &table, 2 * FFX_COUNT_OF(words)));
    for (uint32_t i = 0; i < FFX_COUNT_OF(words); i++) {
        uint32_t *slot =
            ffx_hash_table_probe(&table, strlen(words[i]), words, words[i], equals_word);
        if (*slot == FFX_HASH_EMPTY)
            *slot = i;
        ck_assert_uint_eq(*slot, first_use[i]);
    }
    ffx_hash_table_free(&table);
}
END_TEST

/* Distant indices share a hash, so that threads contend for slots. */
static void insert_range(const void *table, ffx_range range)
{
    for (size_t i = range.begin; i < range.end; i++)
        ffx_hash_table_insert_atomic(table, hash_u64(i % 500), (uint32_t)i);
}

static uint64_t insert_in_parallel(ffx_context *threads)
{
    static uint64_t keys[KEYS];
    for (size_t i = 0; i < KEYS; i++)
        keys[i] = key_number(i);
    ffx_hash_table table = {0};
    assert_ok(ffx_hash_table_reset(threads, &table, 2 * (size_t)KEYS));
    ffx_parallel_for(threads, 0, KEYS, 100 * (size_t)KEYS, insert_range, &table);
    uint64_t found = 0;
    for (size_t i = 0; i < KEYS; i++)
        found += *ffx_hash_table_probe_u64(&table, hash_u64(i % 500), keys, keys[i]) == i;
    ck_assert_uint_eq(found, KEYS);
    ffx_hash_table_free(&table);
    return found;
}

START_TEST(threads_can_insert_together)
{
    assert_same_bits_at_any_thread_count(insert_in_parallel);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, keys_are_found_and_others_are_not, 0, 2);
    tcase_add_test(tests, keys_may_have_any_type);
    tcase_add_test(tests, threads_can_insert_together);
}
