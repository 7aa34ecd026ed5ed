/* The cell sort and the neighbour lists, against brute force. */
#include "core/memory.h"
#include "particles/particles.h"
#include "spatial/neighbours.h"
#include "support/testing.h"

static const float RADIUS = 0.04f;

/* Adds points at random in a box. */
static void scatter(ffx_particles *set, size_t count, ffx_vec3 corner, ffx_vec3 size)
{
    for (size_t i = 0; i < count; i++) {
        const uint64_t seed = 3 * set->count + 1000003 * count;
        const ffx_vec3 point =
            v3_add(corner, v3(size.x * hash_unit(seed), size.y * hash_unit(seed + 1),
                              size.z * hash_unit(seed + 2)));
        must(ffx_particles_add(set, &point, NULL, NULL, 1));
    }
}

/* Checks one list and returns its length. Pairs at the radius but for rounding may go either way.
 */
static size_t check_list(const ffx_neighbours *lists, const ffx_neighbour_search *search,
                         size_t query)
{
    const ffx_neighbour_list list = ffx_neighbours_of(lists, query);
    const uint32_t *row = list.begin;
    const ffx_vec3 centre = v3_load(search->queries, query);
    size_t length = 0;
    for (uint32_t j = 0; j < search->cells->count && length < FFX_MAX_NEIGHBOURS; j++) {
        if (search->queries == search->points && j == query)
            continue;
        const float distance = v3_distance(centre, v3_load(search->points, j)) / search->radius;
        if (row < list.end && *row == j) {
            assert_between(distance, 0, 1 + 1e-6);
            row += FFX_GROUP;
            length++;
        } else {
            assert_between(distance, 1 - 1e-6, INFINITY);
        }
    }
    for (; row < list.end; row += FFX_GROUP)
        assert_near(*row, search->cells->count, 0);
    return length;
}

/* No two groups share a row, so an array beside `indices` can hold a value for each pair. */
static void check_rows(const ffx_neighbours *lists, size_t query_count)
{
    ck_assert_uint_le(lists->row_count, lists->row_capacity);
    for (size_t a = 0; a * FFX_GROUP < query_count; a++) {
        const ffx_neighbour_group own = lists->groups[a];
        size_t shared = 0;
        for (size_t b = 0; b < a; b++) {
            const ffx_neighbour_group other = lists->groups[b];
            shared += max_z(own.first_row, other.first_row) <
                      min_z(own.first_row + own.rows, other.first_row + other.rows);
        }
        assert_near(shared, 0, 0);
        assert_between(own.first_row + own.rows, 0, lists->row_count);
    }
}

typedef struct outcome {
    size_t pairs, fullest_cell;
    bool truncated;
} outcome;

/* Sorts `points`, checks every list, and destroys the sets. `queries` may be `points`. */
static outcome search_and_check(ffx_particles *points, ffx_particles *queries, float radius)
{
    ffx_context *in = points->handle.context;
    ffx_cells cells = {0};
    ffx_neighbours lists = {0};
    assert_ok(ffx_cells_build(in, &cells, points->position, points->count, RADIUS));
    ffx_particles_reorder(points, cells.sort.order, points->count);
    const ffx_neighbour_search search = {&cells, points->position, queries->position,
                                         queries->count, radius};
    assert_ok(ffx_neighbours_find(in, &lists, &search));
    outcome found = {.truncated = lists.truncated};
    for (size_t query = 0; query < queries->count; query++)
        found.pairs += check_list(&lists, &search, query);

    check_rows(&lists, queries->count);

    uint64_t id_sum = 0;
    for (size_t i = 0; i < points->count; i++) {
        const ffx_cell cell = ffx_cells_locate(&cells, v3_load(points->position, i));
        const ffx_run run = ffx_cells_row(&cells, cell.x, cell.x, cell.y, cell.z);
        assert_between(i, run.begin, run.end - 1.0);
        found.fullest_cell = max_z(found.fullest_cell, run.end - run.begin);
        id_sum += points->ids[i] + 1;
    }
    ck_assert_uint_eq(id_sum, points->count * (points->count + 1) / 2);

    const uint64_t allocations = in->allocations;
    assert_ok(ffx_cells_build(in, &cells, points->position, points->count, RADIUS));
    assert_ok(ffx_neighbours_find(in, &lists, &search));
    ck_assert_uint_eq(in->allocations, allocations);
    ffx_neighbours_free(&lists);
    ffx_cells_free(&cells);
    if (queries != points)
        ffx_particles_destroy(queries);
    ffx_particles_destroy(points);
    return found;
}

static uint64_t search_cloud(ffx_context *in)
{
    ffx_particles *set = scene_water(in, 0.02f, 3);
    scatter(set, 4099, v3(-0.75f, -0.1f, -0.1f), v3(1.5f, 0.15f, 0.15f));
    const outcome found = search_and_check(set, set, RADIUS);
    ck_assert(found.pairs > 20 * 4099 && !found.truncated);
    return found.pairs;
}

START_TEST(a_cloud_across_strips_and_the_origin)
{
    assert_same_bits_at_any_thread_count(search_cloud);
}
END_TEST

START_TEST(a_lattice_has_its_known_pairs)
{
    ffx_particles *set = scene_water(context, 0.02f, 3);
    scene_fill_box(context, set, v3_all(0), v3_all(0.2f));
    /* Each of 10^3 points pairs with those of the 3 x 3 x 3 around it: 28 pairs along an axis. */
    ck_assert_uint_eq(search_and_check(set, set, 0.036f).pairs, 28 * 28 * 28 - 1000);
}
END_TEST

START_TEST(a_plane)
{
    ffx_particles *set = scene_water(context, 0.02f, 2);
    scatter(set, 2000, v3(-0.5f, -0.2f, 0), v3(1, 0.8f, 0));
    ck_assert_uint_gt(search_and_check(set, set, RADIUS).pairs, 10 * 2000);
}
END_TEST

START_TEST(far_from_the_origin)
{
    ffx_particles *set = scene_water(context, 0.02f, 3);
    scatter(set, 1000, v3(50000, -3000, 700), v3_all(0.2f));
    scatter(set, 800, v3(30000, 17000, -9000), v3_all(0.2f)); /* And far from each other. */
    const outcome found = search_and_check(set, set, RADIUS);
    ck_assert(found.pairs > 15 * 1800 && found.fullest_cell < 40);
}
END_TEST

START_TEST(strays_do_not_crowd_the_rest_into_one_cell)
{
    ffx_particles *set = scene_water(context, 0.02f, 3);
    scatter(set, 2, v3_all(-1e12f), v3_all(0));
    scatter(set, 1500, v3_all(0), v3_all(0.25f));
    scatter(set, 20, v3(1e5f, 0, 0), v3(0.1f, 0.02f, 0.02f));
    scatter(set, 50, v3_all(-1e4f), v3_all(2e4f));
    ck_assert_uint_lt(search_and_check(set, set, RADIUS).fullest_cell, 40);
}
END_TEST

START_TEST(coincident_points_list_each_other_up_to_the_limit)
{
    for (size_t count = FFX_MAX_NEIGHBOURS + 1; count < 2000; count = 2 * count - 256) {
        ffx_particles *set = scene_water(context, 0.02f, 3);
        scatter(set, count, v3(1, 2, 3), v3_all(0));
        const outcome found = search_and_check(set, set, RADIUS);
        ck_assert_uint_eq(found.pairs, count * FFX_MAX_NEIGHBOURS);
        ck_assert(found.truncated == (count - 1 > FFX_MAX_NEIGHBOURS));
    }
}
END_TEST

START_TEST(crowded_cells_with_a_short_radius_lose_nothing)
{
    ffx_particles *set = scene_water(context, 0.02f, 3);
    scatter(set, 2500, v3_all(0), v3(0.12f, 0.08f, 0.04f));
    const outcome found = search_and_check(set, set, 0.3f * RADIUS);
    ck_assert(found.fullest_cell > 400 && found.pairs > 30 * 2500 && !found.truncated);
}
END_TEST

START_TEST(spray_that_leaves_strips_empty)
{
    ffx_particles *set = scene_water(context, 0.02f, 3);
    /* Sheets that just straddle the ends of strips. */
    for (int strip = -2; strip < 3; strip++)
        scatter(set, 400 + strip, v3(((float)(strip * 2 * FFX_STRIP) - 0.7f) * RADIUS, 0, 0),
                v3(1.4f * RADIUS, 0.7f, 0.7f));
    ck_assert_uint_gt(search_and_check(set, set, RADIUS).pairs, 2000);
}
END_TEST

START_TEST(a_point_that_is_not_finite_has_no_neighbours)
{
    ffx_particles *set = scene_water(context, 0.02f, 3);
    scatter(set, 12, v3_all(0), v3_all(0.02f));
    set->position[0][2] = NAN;
    set->position[1][5] = -NAN;
    set->position[2][7] = set->position[2][8] = INFINITY;
    ffx_cells cells = {0};
    ffx_neighbours lists = {0};
    assert_ok(ffx_cells_build(context, &cells, set->position, set->count, RADIUS));
    ffx_particles_reorder(set, cells.sort.order, set->count);
    const ffx_neighbour_search search = {&cells, set->position, set->position, set->count, RADIUS};
    assert_ok(ffx_neighbours_find(context, &lists, &search));
    size_t pairs = 0;
    for (size_t i = 0; i < set->count; i++) {
        const ffx_neighbour_list list = ffx_neighbours_of(&lists, i);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP)
            pairs += *row != set->count;
    }
    ck_assert_uint_eq(pairs, 8 * 7);
    ffx_neighbours_free(&lists);
    ffx_cells_free(&cells);
    ffx_particles_destroy(set);
}
END_TEST

/* Sorts and searches a drifting block of liquid, and hashes the order and the lists. */
static uint64_t search_drifting_block(ffx_context *in)
{
    ffx_particles *set = scene_water(in, 0.02f, 3);
    scene_fill_box(in, set, v3_all(0), v3(0.8f, 0.6f, 0.7f));
    ffx_cells cells = {0};
    ffx_neighbours lists = {0};
    for (int step = 0; step < 2; step++) {
        for (size_t i = 0; i < 3 * set->count; i++)
            set->position[i % 3][i / 3] += 0.01f * hash_unit(i);
        assert_ok(ffx_cells_build(in, &cells, set->position, set->count, RADIUS));
        ffx_particles_reorder(set, cells.sort.order, set->count);
        const ffx_neighbour_search search = {&cells, set->position, set->position, set->count,
                                             RADIUS};
        assert_ok(ffx_neighbours_find(in, &lists, &search));
        for (size_t i = (size_t)step; i < set->count; i += 4001)
            check_list(&lists, &search, i);
    }
    uint64_t hash = 0;
    size_t rows = 0, jumps = 0, next_row = 0;
    for (size_t i = 0; i < set->count; i += FFX_GROUP) {
        const ffx_neighbour_list list = ffx_neighbours_of(&lists, i);
        hash = hash_u64(hash + set->ids[i]);
        for (const uint32_t *index = list.begin; index < list.end; index++)
            hash = 31 * hash + *index;
        const ffx_neighbour_group group = lists.groups[i / FFX_GROUP];
        jumps += group.first_row != next_row;
        next_row = group.first_row + group.rows;
        rows += group.rows;
    }
    assert_between((double)lists.row_count / (double)rows, 1, 1.02);
    assert_between((double)jumps * FFX_GROUP / (double)set->count, 0, 0.05);
    ffx_neighbours_free(&lists);
    ffx_cells_free(&cells);
    ffx_particles_destroy(set);
    return hash;
}

START_TEST(rows_follow_each_other_and_few_go_unused)
{
    assert_same_bits_at_any_thread_count(search_drifting_block);
}
END_TEST

START_TEST(queries_from_another_set)
{
    ffx_particles *points = scene_water(context, 0.02f, 3), *queries = scene_water(context, 1, 3);
    scatter(points, 1500, v3_all(0), v3_all(0.25f));
    scatter(queries, 1500, v3_all(0), v3_all(0.25f)); /* The same places, so each finds its twin. */
    scatter(queries, 300, v3_all(0.041f), v3_all(0.03f));
    scatter(queries, 501, v3_all(-0.2f), v3_all(0.65f));
    scatter(queries, 5, v3_all(-1e9f), v3_all(2e9f));
    ck_assert_uint_gt(search_and_check(points, queries, 0.7f * RADIUS).pairs, 7 * 1500);
}
END_TEST

START_TEST(empty_and_tiny_sets)
{
    for (size_t count = 0; count < 18; count++) {
        ffx_particles *points = scene_water(context, 0.02f, 3);
        ffx_particles *queries = scene_water(context, 0.02f, 3);
        scatter(points, count, v3_all(0), v3_all(0.02f));
        scatter(queries, 17 - count, v3_all(0), v3_all(0.02f));
        ck_assert_uint_eq(search_and_check(points, queries, RADIUS).pairs, count * (17 - count));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_cloud_across_strips_and_the_origin);
    tcase_add_test(tests, a_lattice_has_its_known_pairs);
    tcase_add_test(tests, a_plane);
    tcase_add_test(tests, far_from_the_origin);
    tcase_add_test(tests, strays_do_not_crowd_the_rest_into_one_cell);
    tcase_add_test(tests, coincident_points_list_each_other_up_to_the_limit);
    tcase_add_test(tests, crowded_cells_with_a_short_radius_lose_nothing);
    tcase_add_test(tests, spray_that_leaves_strips_empty);
    tcase_add_test(tests, a_point_that_is_not_finite_has_no_neighbours);
    tcase_add_test(tests, rows_follow_each_other_and_few_go_unused);
    tcase_add_test(tests, queries_from_another_set);
    tcase_add_test(tests, empty_and_tiny_sets);
}
