/* The particle set through its public calls. */
#include "support/testing.h"

#include "particles/particles.h"

#include <stdio.h>

static const ffx_vec3 POINTS[] = {{1, 2, 3}, {-4, 5, 6}, {7, -8, 9}};

static ffx_shape *ball(ffx_context *in, ffx_vec3 centre, float radius)
{
    ffx_shape *shape;
    must(ffx_shape_create_sphere(in, centre, radius, &shape));
    return shape;
}

START_TEST(arrays_come_back_in_order)
{
    ffx_particles *set = scene_water(context, 0.02f, 3);
    assert_ok(ffx_particles_add(set, NULL, NULL, NULL, 0));
    assert_ok(ffx_particles_add(set, POINTS, POINTS + 1, NULL, 2));
    assert_ok(ffx_particles_add(set, POINTS + 2, NULL, NULL, 1));
    ffx_vec3 out[3];
    assert_ok(ffx_particles_get_positions(set, out, 3));
    for (size_t i = 0; i < 3; i++)
        assert_near(v3_distance(out[i], POINTS[i]), 0, 0);
    assert_ok(ffx_particles_get_velocities(set, out, 3));
    ck_assert(out[0].x == -4 && out[1].y == -8 && v3_length(out[2]) == 0);
    ffx_particles_stats stats;
    assert_ok(ffx_particles_get_stats(set, &stats, sizeof stats));
    assert_near(stats.max_speed, sqrt(49 + 64 + 81), 1e-5);
    ck_assert(stats.count == 3 && stats.bounds.lower.y == -8 && stats.bounds.upper.z == 9);
    ffx_particles_destroy(set);

    ffx_particles *flat = scene_water(context, 0.02f, 2);
    assert_ok(ffx_particles_add(flat, POINTS, POINTS, NULL, 3));
    assert_ok(ffx_particles_get_stats(flat, &stats, sizeof stats));
    assert_near(stats.max_speed, sqrt(49 + 64), 1e-5);
    ck_assert(stats.bounds.lower.z == 0 && stats.bounds.upper.z == 0);
    ffx_particles_destroy(flat);
}
END_TEST

START_TEST(the_longest_vector_is_found_at_any_index)
{
    enum {
        COUNT = 8199 /* Enough for threads, and it ends in part of a quad. */
    };
    static float x[COUNT], y[COUNT], z[COUNT];
    float *const vectors[3] = {x, y, z};
    const size_t indices[] = {0, 1, 2, 3, 4095, 4096, COUNT - 4, COUNT - 3, COUNT - 1};
    for (size_t n = 0; n < sizeof indices / sizeof *indices; n++) {
        for (size_t i = 0; i < COUNT; i++)
            x[i] = y[i] = z[i] = 1;
        v3_store(vectors, indices[n], v3(2, -3, 6));
        assert_near(ffx_vectors_max_length(context, vectors, COUNT), 7, 0);
        y[indices[n]] = -1e30f;
        assert_near(ffx_vectors_max_length(context, vectors, COUNT), 1e30f, 0);
        y[indices[n]] = NAN;
        ck_assert(isnan(ffx_vectors_max_length(context, vectors, COUNT)));
    }
    assert_near(ffx_vectors_max_length(context, vectors, 0), 0, 0);
}
END_TEST

START_TEST(ids_are_unique_and_never_generated_twice)
{
    ffx_particles *set = scene_water(context, 0.02f, 3);
    assert_ok(ffx_particles_add(set, POINTS, NULL, (const uint64_t[]){500, 0}, 2));
    assert_refused(ffx_particles_add(set, POINTS, NULL, (const uint64_t[]){900, 0}, 2), "ids[1]");
    assert_refused(ffx_particles_add(set, POINTS, NULL, (const uint64_t[]){8, 8}, 2), "unique");
    assert_refused(ffx_particles_add(set, POINTS, NULL, &(uint64_t){UINT64_MAX}, 1), "2^63");
    assert_ok(ffx_particles_add(set, POINTS, NULL, NULL, 1));
    uint64_t ids[3];
    assert_ok(ffx_particles_get_ids(set, ids, 3));
    ck_assert(ids[0] == 500 && ids[1] == 0 && ids[2] == 501);
    assert_ok(ffx_particles_clear(set));
    assert_ok(ffx_particles_add(set, POINTS, NULL, NULL, 1));
    assert_ok(ffx_particles_get_ids(set, ids, 1));
    ck_assert_uint_eq(ids[0], 502);
    ffx_particles_destroy(set);
}
END_TEST

START_TEST(a_view_holds_only_the_parts_that_were_asked_for)
{
    ffx_particles *set = scene_water(context, 0.02f, 3);
    must(ffx_particles_add(set, POINTS, NULL, NULL, 3));
    ffx_particle_view view;
    assert_ok(ffx_particles_read_access(set, FFX_POSITIONS | FFX_IDS, &view));
    ck_assert(view.count == 3 && view.position[1][2] == POINTS[2].y && view.ids[2] == 2);
    ck_assert(!view.velocity[0] && !view.attributes);
    ffx_particles_destroy(set);
}
END_TEST

START_TEST(fill_gives_the_volume_and_skips_what_is_occupied)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        ffx_particles *set = scene_water(context, 0.02f, dimensions);
        const size_t block = dimensions == 3 ? 1000 : 100;
        scene_fill_box(context, set, v3_all(0), v3_all(0.2f));
        scene_fill_box(context, set, v3_all(0), v3_all(0.2f));
        scene_fill_box(context, set, v3(0.03f, 0.03f, -0.002f), v3_all(0.17f));
        ck_assert_uint_eq(ffx_particles_count(set), block);
        scene_fill_box(context, set, v3(0.1f, 0, 0), v3(0.4f, 0.2f, 0.2f));
        ck_assert_uint_eq(ffx_particles_count(set), 2 * block);

        must(ffx_particles_clear(set));
        ffx_shape *shape = ball(context, v3(5, 5, 0), 0.4f);
        assert_ok(ffx_particles_fill(set, shape, v3(1, 2, 3)));
        const double expected = dimensions == 3 ? 4 * FFX_PI / 3 * 8000 : FFX_PI * 400;
        assert_near(ffx_particles_count(set), expected, 0.01 * expected);
        ffx_vec3 *positions = scene_positions(set), *velocities = scene_velocities(set);
        for (size_t i = 0; i < ffx_particles_count(set); i++) {
            assert_between(v3_distance(positions[i], v3(5, 5, 0)), 0, 0.40001);
            assert_near(v3_distance(velocities[i], v3(1, 2, dimensions == 3 ? 3 : 0)), 0, 0);
        }
        free(positions);
        free(velocities);
        ffx_shape_destroy(shape);
        ffx_particles_destroy(set);
    }
}
END_TEST

/* Tags each particle with its first position, drains a ball, adds more, and steps. */
static uint64_t tag_drain_and_step(ffx_context *in)
{
    ffx_particles *set = scene_water(in, 0.02f, 3);
    scene_fill_box(in, set, v3_all(0), v3_all(0.4f));
    ffx_vec3 *homes = scene_positions(set);
    assert_ok(ffx_particles_set_attribute(set, "home", 3, (const float *)homes, 3 * 8000));
    ffx_shape *drain = ball(in, v3_all(0.1f), 0.15f);
    size_t removed, kept = 0;
    assert_ok(ffx_particles_remove_inside(set, drain, &removed));
    uint64_t *ids = scene_ids(set);
    for (size_t id = 0; id < 8000; id++)
        if (v3_distance(homes[id], v3_all(0.1f)) > 0.15f)
            assert_near(ids[kept++], id, 0);
    ck_assert(removed == 8000 - kept && ffx_particles_count(set) == kept && removed > 1000);
    free(ids);

    scene_fill_box(in, set, v3(0.5f, 0, 0), v3(0.7f, 0.2f, 0.2f));
    ffx_flip_config config;
    must(ffx_flip_defaults(&config, sizeof config));
    config.domain = (ffx_box){{0, 0, 0}, {1, 1, 1}};
    ffx_flip *flip;
    must(ffx_flip_create(in, &config, &flip));
    assert_ok(ffx_flip_step(flip, set, 0.02));
    ck_assert_uint_eq(ffx_particles_count(set), kept + 1000);
    ids = scene_ids(set);
    float *tags = scene_attribute(set, "home");
    for (size_t i = 0; i < kept + 1000; i++) {
        const ffx_vec3 tag = v3(tags[3 * i], tags[3 * i + 1], tags[3 * i + 2]);
        assert_near(v3_distance(tag, ids[i] < 8000 ? homes[ids[i]] : v3_all(0)), 0, 0);
    }
    const uint64_t hash = scene_hash_particles(set);
    free(ids);
    free(tags);
    free(homes);
    ffx_flip_destroy(flip);
    ffx_shape_destroy(drain);
    ffx_particles_destroy(set);
    return hash;
}

START_TEST(attributes_follow_their_particles)
{
    assert_same_bits_at_any_thread_count(tag_drain_and_step);
}
END_TEST

START_TEST(attributes_are_listed_replaced_and_removed)
{
    ffx_particles *set = scene_water(context, 0.02f, 3);
    must(ffx_particles_add(set, POINTS, NULL, NULL, 1));
    float values[2] = {1, 2};
    for (int a = 0; a < 32; a++) {
        char name[16];
        snprintf(name, sizeof name, "a%d", a);
        assert_ok(ffx_particles_set_attribute(set, name, 1, values, 1));
    }
    assert_fails(ffx_particles_set_attribute(set, "more", 1, values, 1), FFX_ERROR_LIMIT, "32");
    assert_ok(ffx_particles_set_attribute(set, "a1", 2, (const float[]){3, 4}, 2));
    assert_ok(ffx_particles_remove_attribute(set, "a0"));
    ck_assert_str_eq(ffx_particles_attribute_name(set, 0), "a1");
    ck_assert_ptr_null(ffx_particles_attribute_name(set, 31));
    int32_t components;
    assert_ok(ffx_particles_get_attribute_components(set, "a1", &components));
    assert_fails(ffx_particles_get_attribute(set, "a1", values, 1), FFX_ERROR_CAPACITY, "needs 2");
    assert_ok(ffx_particles_get_attribute(set, "a1", values, 2));
    ck_assert(components == 2 && values[0] == 3 && values[1] == 4);
    assert_refused(ffx_particles_get_attribute(set, "a0", values, 2), "no attribute \"a0\"");
    ffx_particles_destroy(set);
}
END_TEST

START_TEST(bad_input_changes_nothing)
{
    ffx_particles *set = scene_water(context, 0.02f, 3), *none = NULL;
    must(ffx_particles_add(set, POINTS, POINTS, NULL, 3));
    const uint64_t before = scene_hash_particles(set);
    ffx_vec3 bad[3] = {{0, 0, 0}, {0, NAN, 0}, {INFINITY, 0, 0}};
    assert_refused(ffx_particles_add(NULL, POINTS, NULL, NULL, 1), "particles is NULL");
    assert_refused(ffx_particles_add(set, NULL, NULL, NULL, 1), "positions is NULL");
    assert_refused(ffx_particles_add(set, bad, NULL, NULL, 3), "positions[1]");
    assert_refused(ffx_particles_add(set, POINTS, bad + 2, NULL, 1), "velocities[0]");
    assert_fails(ffx_particles_add(set, POINTS, NULL, NULL, (size_t)-1), FFX_ERROR_LIMIT, "limit");
    assert_refused(ffx_particles_set_positions(set, bad, 3), "positions[1]");
    assert_refused(ffx_particles_set_velocities(set, POINTS, 2), "has 2 entries");
    assert_fails(ffx_particles_get_positions(set, bad, 2), FFX_ERROR_CAPACITY, "needs 3");
    ck_assert(bad[0].x == 0);
    assert_refused(ffx_particles_get_ids(set, NULL, 3), "ids is NULL");

    const float values[3] = {1, NAN, 3};
    assert_refused(ffx_particles_set_attribute(set, "a", 1, values, 3), "values[1]");
    assert_refused(ffx_particles_set_attribute(set, "a", 1, values, 1), "need 3");
    assert_refused(ffx_particles_set_attribute(set, "a", -1, values, 3), "components is -1");
    assert_refused(ffx_particles_set_attribute(set, "", 1, values, 3), "1 to 63");
    assert_refused(ffx_particles_set_attribute(set, "ffx.a", 1, values, 3), "reserved");
    assert_refused(ffx_particles_set_attribute(set, NULL, 1, values, 3), "name is NULL");
    ck_assert_ptr_null(ffx_particles_attribute_name(set, 0));

    ffx_shape *planet = ball(context, v3_all(0), 1e4f), *ground;
    must(ffx_shape_create_half_space(context, v3_all(0), v3(0, 1, 0), &ground));
    assert_fails(ffx_particles_fill(set, planet, v3_all(0)), FFX_ERROR_LIMIT, "larger spacing");
    assert_refused(ffx_particles_fill(set, ground, v3_all(0)), "unbounded");
    assert_refused(ffx_particles_fill(set, planet, bad[1]), "velocity");
    assert_refused(ffx_particles_remove_inside(set, NULL, NULL), "shape is NULL");
    ck_assert_uint_eq(scene_hash_particles(set), before);

    const ffx_particles_config configs[] = {{16, NAN, 1000, 3}, {16, 1, -1, 3}, {16, 1, 1000, 4}};
    assert_refused(ffx_particles_create(context, &configs[0], &none), "spacing is nan");
    assert_refused(ffx_particles_create(context, &configs[1], &none), "density is -1");
    assert_refused(ffx_particles_create(context, &configs[2], &none), "dimensions is 4");
    ck_assert_uint_eq(ffx_particles_count(none), 0);
    ffx_shape_destroy(planet);
    ffx_shape_destroy(ground);
    ffx_particles_destroy(set);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, arrays_come_back_in_order);
    tcase_add_test(tests, the_longest_vector_is_found_at_any_index);
    tcase_add_test(tests, ids_are_unique_and_never_generated_twice);
    tcase_add_test(tests, a_view_holds_only_the_parts_that_were_asked_for);
    tcase_add_test(tests, fill_gives_the_volume_and_skips_what_is_occupied);
    tcase_add_test(tests, attributes_follow_their_particles);
    tcase_add_test(tests, attributes_are_listed_replaced_and_removed);
    tcase_add_test(tests, bad_input_changes_nothing);
}
