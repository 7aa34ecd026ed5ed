/* Vessels of one layer are refused as solids, and solids with holes are not. */
#include "scenes/families/families.h"
#include "scenes/families/lathe.h"
#include "scenes/geometry_models.h"
#include "support/testing.h"

static ffx_status make_solid(ffx_mesh *mesh, float *distance_at_origin)
{
    const ffx_shape_mesh_config config = {sizeof config, 8, 0};
    ffx_shape *shape = NULL;
    const ffx_status status = ffx_shape_create_mesh(context, mesh, &config, &shape);
    if (shape)
        assert_ok(ffx_shape_get_distances(shape, &(ffx_vec3){0}, 1, distance_at_origin, NULL));
    ffx_shape_destroy(shape);
    ffx_mesh_destroy(mesh);
    return status;
}

/* The mesh turned at random, and perhaps inside out, or with a crack round every triangle. */
static triangle_soup exported(ffx_mesh *mesh, uint64_t *state)
{
    const size_t count = ffx_mesh_triangle_count(mesh), vertex_count = ffx_mesh_vertex_count(mesh);
    ffx_vec3 *vertices = malloc(vertex_count * sizeof *vertices);
    ffx_triangle *triangles = malloc(count * sizeof *triangles);
    assert_ok(ffx_mesh_get_vertices(mesh, vertices, vertex_count));
    assert_ok(ffx_mesh_get_triangles(mesh, triangles, count));
    const ffx_vec3 axis = draw_direction(state, 3);
    const ffx_quat turn = quat_about(axis, draw_uniform(state, 0, 3));
    const bool inverted = draw_chance(state, 0.5f), cracked = draw_chance(state, 0.3f);
    triangle_soup soup = {malloc(count * sizeof *soup.facets), count};
    for (size_t i = 0; i < count; i++) {
        ffx_facet *facet = &soup.facets[i];
        *facet = ffx_facet_of(vertices, triangles[i]);
        const ffx_vec3 centre = ffx_facet_center(facet);
        for (int k = 0; k < 3; k++)
            facet->corners[k] =
                quat_rotate(turn, v3_lerp(facet->corners[k], centre, cracked ? 1e-3f : 0));
        if (inverted)
            soup_flip(&soup, i);
    }
    free(vertices);
    free(triangles);
    ffx_mesh_destroy(mesh);
    return soup;
}

typedef struct profile {
    int count;
    lathe_ring rings[8];
} profile;

static triangle_soup turned(profile outline, float stretch, uint64_t *state)
{
    for (int n = 0; n < outline.count; n++)
        outline.rings[n].height *= stretch;
    const int sides = (int)draw_uniform(state, 8, 48);
    const float unit = powf(10, draw_uniform(state, -2, 1));
    return exported(lathe_mesh(context, outline.rings, outline.count, sides, 1, unit), state);
}

static const profile VESSELS[] = {
    {3, {{0, 0}, {1, 0}, {1, 1}}},                                           /* Cup. */
    {3, {{0, 0}, {0.6f, 0}, {1, 1.5f}}},                                     /* Tumbler. */
    {2, {{1, 0}, {1, 0.5f}}},                                                /* Ring, or tube. */
    {2, {{0.2f, 0}, {1, 1}}},                                                /* Funnel. */
    {5, {{0, 0}, {0.6f, 0.2f}, {1, 0.8f}, {0.95f, 1.2f}, {0.7f, 1.6f}}},     /* Fishbowl. */
    {5, {{0, 0}, {0.6f, 0}, {1, 1}, {0.35f, 2}, {0.5f, 2.4f}}},              /* Vase. */
    {5, {{0, 0}, {1, 0}, {1, 2}, {0.3f, 2.5f}, {0.3f, 3}}},                  /* Bottle. */
    {3, {{0, 0}, {1, 0}, {0.3f, 2}}},                                        /* Flask. */
    {6, {{0, 0}, {0.9f, 0}, {0.1f, 0.1f}, {0.1f, 1}, {1, 1.6f}, {0.7f, 3}}}, /* Wine glass. */
    {5, {{0, 0}, {1, 0}, {1, 1.5f}, {0.8f, 1.5f}, {0.8f, 1.2f}}}, /* Tin, with its lip turned in. */
};

START_TEST(a_vessel_of_any_depth_is_refused)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        uint64_t state = 100 * seed + _i;
        triangle_soup soup = turned(VESSELS[_i], powf(1.15f, (float)seed), &state);
        float distance;
        assert_refused(make_solid(soup_to_mesh(context, &soup), &distance), "shell");
    }
}
END_TEST

/* Each contains the origin. */
static const profile SOLIDS[] = {
    /* A ball without its tip, a drum with a hole in its lid, and a cone without its point. */
    {6, {{0, -1}, {0.7f, -0.7f}, {1, 0}, {0.85f, 0.5f}, {0.5f, 0.87f}, {0.3f, 0.95f}}},
    {4, {{0, -1}, {1, -1}, {1, 1}, {0.4f, 1}}},
    {3, {{0, -1}, {1, -1}, {0.05f, 1}}},
    /* A cup of two layers, with a hole in the outer one that is wider than the wall is thick. */
    {6, {{0.2f, -0.05f}, {1, -0.05f}, {1, 2}, {0.9f, 2}, {0.9f, 0.05f}, {0, 0.05f}}},
};

START_TEST(a_solid_with_a_hole_is_mended)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        uint64_t state = 100 * seed + _i;
        triangle_soup soup = turned(SOLIDS[_i], 1, &state);
        float distance = 1;
        assert_ok(make_solid(soup_to_mesh(context, &soup), &distance));
        if (_i < 3) /* The cup's origin lies in its hole. */
            ck_assert(distance < 0);
    }
}
END_TEST

START_TEST(a_box_may_lack_a_triangle_but_not_a_side)
{
    for (size_t missing = 1; missing <= 2; missing++) {
        triangle_soup soup = {0};
        soup_add_box(&soup, (ffx_box){v3_all(-1), v3_all(1)});
        soup.count -= missing;
        float distance = 1;
        const ffx_status status = make_solid(soup_to_mesh(context, &soup), &distance);
        if (missing == 1)
            assert_near(distance, -1, 0.3);
        else
            assert_refused(status, "opening 2 m wide");
    }
}
END_TEST

/* Modellers leave out the faces that nobody can see. */
START_TEST(an_opening_that_is_buried_is_no_mouth)
{
    triangle_soup soup = {0};
    soup_add_box(&soup, (ffx_box){v3_all(-2), v3_all(2)});
    soup_add_box(&soup, (ffx_box){{-1, -1, -5}, {1, 1, _i ? -2 : 0}});
    for (size_t i = soup.count; i-- > 12;)
        if (ffx_facet_area(&soup.facets[i]).z > 0)
            soup.facets[i] = soup.facets[--soup.count];
    ck_assert_uint_eq(soup.count, 22);
    float distance = 1;
    assert_ok(make_solid(soup_to_mesh(context, &soup), &distance));
    ck_assert(distance < 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_vessel_of_any_depth_is_refused, 0,
                        sizeof VESSELS / sizeof *VESSELS);
    tcase_add_loop_test(tests, a_solid_with_a_hole_is_mended, 0, sizeof SOLIDS / sizeof *SOLIDS);
    tcase_add_test(tests, a_box_may_lack_a_triangle_but_not_a_side);
    tcase_add_loop_test(tests, an_opening_that_is_buried_is_no_mouth, 0, 2);
}
