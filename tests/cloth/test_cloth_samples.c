/* Boundary samples on cloth: no holes, no crowding, and stable under deformation. */
#include "cloth/samples.h"
#include "scenes/cloth/cloth_sheets.h"
#include "support/testing.h"

static ffx_vec3 random_vector(uint64_t seed)
{
    return v3(hash_unit(3 * seed), hash_unit(3 * seed + 1), hash_unit(3 * seed + 2));
}

static ffx_cloth *default_sheet(ffx_context *own_context, sheet_kind kind, uint32_t side)
{
    const ffx_cloth_config config = sheet_defaults();
    return sheet_create(own_context, kind, side, &config);
}

enum {
    MOST_SAMPLES = 4096
};

/* Where the last `resample` put the samples. */
static float place_columns[3][MOST_SAMPLES];
static float *const places[3] = {place_columns[0], place_columns[1], place_columns[2]};

static void resample(ffx_cloth_samples *samples, const ffx_cloth *cloth, float spacing)
{
    assert_ok(ffx_cloth_samples_update(samples, cloth, spacing));
    ck_assert_uint_le(samples->count, MOST_SAMPLES);
    ffx_cloth_samples_blend(samples, cloth, cloth->position, places);
}

static uint64_t hash_layout(const ffx_cloth_samples *samples)
{
    return scene_hash(0, samples->points, samples->count * sizeof *samples->points);
}

static float distance_to_samples(const ffx_cloth_samples *samples, ffx_vec3 point, size_t except)
{
    float least = INFINITY;
    for (size_t s = 0; s < samples->count; s++)
        if (s != except)
            least = min_f(least, v3_distance(point, v3_load(places, s)));
    return least;
}

/* How far a point of the cloth can be from every sample, by a lattice of probes on each triangle.
 */
static float largest_hole(const ffx_cloth_samples *samples, const ffx_cloth *cloth, int planes)
{
    float largest = 0;
    for (size_t t = 0; t < cloth->topology.triangle_count; t++) {
        const ffx_triangle triangle = cloth->topology.triangles[t];
        const ffx_vec3 a = cloth->position[triangle.a].xyz;
        const ffx_vec3 u = v3_scale(v3_sub(cloth->position[triangle.b].xyz, a), 1.0f / planes);
        const ffx_vec3 v = v3_scale(v3_sub(cloth->position[triangle.c].xyz, a), 1.0f / planes);
        for (int i = 0; i <= planes; i++) {
            for (int j = 0; i + j <= planes; j++) {
                const ffx_vec3 probe = v3_add_scaled(v3_add_scaled(a, u, i), v, j);
                largest = max_f(largest, distance_to_samples(samples, probe, SIZE_MAX));
            }
        }
    }
    return largest;
}

#define TRIANGLES 300
#define TRIANGLE_SPACING 0.1f

static ffx_cloth *random_triangle(uint64_t seed)
{
    const ffx_cloth_config config = sheet_defaults();
    const ffx_vec3 corners[] = {random_vector(3 * seed), random_vector(3 * seed + 1),
                                random_vector(3 * seed + 2)};
    ffx_mesh *mesh;
    ffx_cloth *cloth;
    assert_ok(ffx_mesh_create(context, corners, 3, &(ffx_triangle){0, 1, 2}, 1, &mesh));
    assert_ok(ffx_cloth_create(context, mesh, &config, &cloth));
    ffx_mesh_destroy(mesh);
    return cloth;
}

START_TEST(random_triangles_have_neither_holes_nor_crowds)
{
    const float spacing = TRIANGLE_SPACING;
    double count = 0;
    float hole = 0, gap = INFINITY;
    for (uint64_t seed = 0; seed < TRIANGLES; seed++) {
        ffx_cloth *cloth = random_triangle(seed);
        ffx_cloth_samples samples = {0};
        resample(&samples, cloth, spacing);

        count += (double)samples.count;
        hole = max_f(hole, largest_hole(&samples, cloth, 60));
        for (size_t s = 0; s < samples.count; s++) {
            for (int c = 0; c < 3; c++)
                assert_between(samples.points[s].weight[c], 0, 1);
            if (samples.points[s].weight[2] > 0) /* Inside the triangle. */
                gap = min_f(gap, distance_to_samples(&samples, v3_load(places, s), s));
        }
        ffx_cloth_samples_free(&samples);
        ffx_cloth_destroy(cloth);
    }
    assert_between(count / TRIANGLES, 10, 100);
    assert_between(hole / spacing, 0.5, 0.8);
    assert_between(gap / spacing, 0.49, 1);
}
END_TEST

/* The rule of Akinci et al. 2013 on one triangle, whose shortest side is from a to b: sides, and
 * lines parallel to that one, are cut into equal parts. Returns the count; the interior comes last.
 */
static size_t sample_by_baseline(const ffx_vec3 corners[3], float spacing, float (*rounded)(float),
                                 size_t *border)
{
    size_t count = 0;
    for (int side = 0; side < 3; side++) {
        const ffx_vec3 from = corners[side], to = corners[(side + 1) % 3];
        const int parts = (int)max_f(rounded(v3_distance(from, to) / spacing), 1);
        for (int k = 0; k < parts; k++)
            v3_store(places, count++, v3_lerp(from, to, (float)k / parts));
    }
    *border = count;
    const ffx_vec3 a = corners[0], b = corners[1], c = corners[2];
    const int strips = (int)rounded(2 * ffx_spanned_area(a, b, c) / v3_distance(a, b) / spacing);
    for (int line = 1; line < strips; line++) {
        const ffx_vec3 from = v3_lerp(a, c, (float)line / strips),
                       to = v3_lerp(b, c, (float)line / strips);
        const int parts = (int)rounded(v3_distance(from, to) / spacing);
        for (int k = 1; k < parts; k++)
            v3_store(places, count++, v3_lerp(from, to, (float)k / parts));
    }
    return count;
}

/* Rounding down leaves larger holes than ours, and rounding up makes crowds. */
START_TEST(the_baseline_rule_has_holes_or_crowds)
{
    double count = 0;
    float hole = 0, gap = INFINITY;
    for (uint64_t seed = 0; seed < TRIANGLES; seed++) {
        ffx_cloth *cloth = random_triangle(seed);
        ffx_vec3 corners[3], best[3];
        for (int pass = 0; pass < 3; pass++) {
            for (int c = 0; c < 3; c++)
                corners[c] = cloth->position[(pass + c) % 3].xyz;
            if (pass == 0 || v3_distance(corners[0], corners[1]) < v3_distance(best[0], best[1]))
                memcpy(best, corners, sizeof best);
        }
        size_t border;
        const ffx_cloth_samples samples = {
            .count = sample_by_baseline(best, TRIANGLE_SPACING, _i ? ceilf : floorf, &border)};
        count += (double)samples.count;
        hole = max_f(hole, largest_hole(&samples, cloth, 60));
        for (size_t s = border; s < samples.count; s++)
            gap = min_f(gap, distance_to_samples(&samples, v3_load(places, s), s));
        ffx_cloth_destroy(cloth);
    }
    assert_between(count / TRIANGLES, 10, 100);
    assert_between(hole / TRIANGLE_SPACING, _i ? 0.5 : 0.9, 2);
    assert_between(gap / TRIANGLE_SPACING, 0, _i ? 0.3 : 1);
}
END_TEST

START_TEST(shared_vertices_and_edges_are_sampled_once)
{
    ffx_cloth *cloth = default_sheet(context, SHEET_GRID, 11);
    ffx_cloth_samples samples = {0};
    resample(&samples, cloth, 0.15f);
    ck_assert_uint_eq(samples.count, 11 * 11);
    resample(&samples, cloth, 0.1f); /* Only the diagonals are longer. */
    ck_assert_uint_eq(samples.count, 11 * 11 + 10 * 10);
    resample(&samples, cloth, 0.03f);
    for (size_t s = 0; s < samples.count; s++)
        assert_between(distance_to_samples(&samples, v3_load(places, s), s), 0.01, 0.03);
    ffx_cloth_samples_free(&samples);
    ffx_cloth_destroy(cloth);
}
END_TEST

static void stretch(ffx_cloth *cloth, const ffx_vec3 *rest, float along_x, float along_z)
{
    for (size_t i = 0; i < cloth->vertex_count; i++)
        cloth->position[i].xyz = v3(rest[i].x * along_x, 0, rest[i].z * along_z);
}

START_TEST(stretch_opens_no_holes_and_trembling_changes_nothing)
{
    const float spacing = 0.11f;
    ffx_cloth *cloth = default_sheet(context, SHEET_IRREGULAR, 4);
    ffx_vec3 *rest = sheet_positions(cloth);
    ffx_cloth_samples samples = {0};
    resample(&samples, cloth, spacing);
    const size_t unstretched = samples.count;

    for (int step = 1; step <= 40; step++) {
        stretch(cloth, rest, 1 + step * 0.05f, 1 + step * 0.025f);
        resample(&samples, cloth, spacing);
        assert_between(largest_hole(&samples, cloth, 12) / spacing, 0.4, 0.88);
    }
    assert_between(samples.count * spacing * spacing / (3 * 2), 1, 1.5); /* Per square spacing. */

    stretch(cloth, rest, 1, 1);
    resample(&samples, cloth, spacing);
    assert_between(samples.count, unstretched, 1.25 * unstretched);
    stretch(cloth, rest, 1.04f, 1.04f);
    resample(&samples, cloth, spacing);
    const uint64_t layout = hash_layout(&samples), allocations = context->allocations;
    for (int step = 0; step < 10; step++) {
        stretch(cloth, rest, 1 + 0.04f * (step % 2), 1 + 0.04f * (step % 2));
        resample(&samples, cloth, spacing);
        ck_assert(hash_layout(&samples) == layout);
    }
    ck_assert(context->allocations == allocations);
    free(rest);
    ffx_cloth_samples_free(&samples);
    ffx_cloth_destroy(cloth);
}
END_TEST

START_TEST(samples_share_out_the_area_where_it_is)
{
    ffx_cloth *cloth = default_sheet(context, SHEET_IRREGULAR, 5);
    ffx_cloth_samples samples = {0};
    resample(&samples, cloth, 0.04f);
    ffx_particles *points;
    assert_ok(ffx_cloth_sample(cloth, 0.04f, &points));
    ffx_vec3 *position = scene_positions(points);
    float *area = malloc(samples.count * sizeof *area);
    ffx_cloth_samples_weigh(&samples, cloth, area);

    double whole = 0, disc = 0;
    for (size_t s = 0; s < samples.count; s++) {
        whole += area[s];
        disc += hypotf(position[s].x - 0.5f, position[s].z - 0.5f) < 0.3f ? area[s] : 0;
    }
    assert_near(whole, 1, 1e-5);
    assert_near(disc / (FFX_PI * 0.09), 1, 0.03);
    free(area);
    free(position);
    ffx_particles_destroy(points);
    ffx_cloth_samples_free(&samples);
    ffx_cloth_destroy(cloth);
}
END_TEST

static uint64_t sample_a_swing(ffx_context *own_context)
{
    ffx_cloth *cloth = default_sheet(own_context, SHEET_IRREGULAR, 40);
    ffx_particles *points;
    sheet_pin_corners(cloth, 40, 2);
    assert_ok(ffx_cloth_step(cloth, 0.002));
    assert_ok(ffx_cloth_sample(cloth, 0.008f, &points));
    const uint64_t hash = scene_hash_particles(points);
    ffx_particles_destroy(points);
    ffx_cloth_destroy(cloth);
    return hash;
}

START_TEST(gives_the_same_bits_at_any_thread_count)
{
    assert_same_bits_at_any_thread_count(sample_a_swing);
}
END_TEST

START_TEST(refuses_bad_spacings_and_too_many_samples)
{
    ffx_cloth *cloth = default_sheet(context, SHEET_GRID, 3);
    ffx_particles *points = NULL;
    assert_refused(ffx_cloth_sample(NULL, 0.1f, &points), "cloth");
    assert_refused(ffx_cloth_sample(cloth, 0.1f, NULL), "samples");
    assert_refused(ffx_cloth_sample(cloth, 0, &points), "spacing");
    assert_refused(ffx_cloth_sample(cloth, NAN, &points), "spacing");
    assert_fails(ffx_cloth_sample(cloth, 1e-4f, &points), FFX_ERROR_LIMIT, "samples");
    ck_assert_ptr_null(points);

    ffx_cloth_samples samples = {0};
    resample(&samples, cloth, 0.1f);
    const size_t count = samples.count;
    cloth->position[4].xyz.y = 1e12f;
    assert_fails(ffx_cloth_samples_update(&samples, cloth, 0.1f), FFX_ERROR_LIMIT, "samples");
    ck_assert_uint_eq(samples.count, 0);
    cloth->position[4].xyz.y = 0;
    resample(&samples, cloth, 0.1f);
    ck_assert_uint_eq(samples.count, count);
    ffx_cloth_samples_free(&samples);
    ffx_cloth_destroy(cloth);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_triangles_have_neither_holes_nor_crowds);
    tcase_add_loop_test(tests, the_baseline_rule_has_holes_or_crowds, 0, 2);
    tcase_add_test(tests, shared_vertices_and_edges_are_sampled_once);
    tcase_add_test(tests, stretch_opens_no_holes_and_trembling_changes_nothing);
    tcase_add_test(tests, samples_share_out_the_area_where_it_is);
    tcase_add_test(tests, gives_the_same_bits_at_any_thread_count);
    tcase_add_test(tests, refuses_bad_spacings_and_too_many_samples);
}
