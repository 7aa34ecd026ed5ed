/* A hollow solid keeps its cavity, whichever of its layers has holes. */
#include "math/box.h"
#include "scenes/families/families.h"
#include "scenes/families/lathe.h"
#include "scenes/geometry_models.h"
#include "support/testing.h"

typedef enum model {
    BALL,
    BOX,
    RING,
    MODELS
} model;

enum {
    OUTER = 1,
    INNER = 2
};

/* A cube of 2 m with `cuts` x `cuts` quads on each side, or the ball within it. */
static triangle_soup cut_cube(int cuts, bool round, float scale)
{
    static const int corners[2][3][2] = {{{0, 0}, {1, 0}, {1, 1}}, {{0, 0}, {1, 1}, {0, 1}}};
    const int count = 12 * cuts * cuts;
    triangle_soup soup = {malloc((size_t)count * sizeof *soup.facets), (size_t)count};
    for (int n = 0; n < count; n++) {
        const int axis = n / 2 % 3, side = n / 6 % 2, quad[2] = {n / 12 % cuts, n / 12 / cuts};
        for (int k = 0; k < 3; k++) {
            ffx_vec3 p = v3_along(axis, side ? 1 : -1);
            for (int i = 0; i < 2; i++) {
                const int line = 2 * (quad[i] + corners[n % 2][k][i]) - cuts;
                p = v3_add(p, v3_along((axis + 1 + i) % 3, (float)line / (float)cuts));
            }
            soup.facets[n].corners[k] = v3_scale(round ? v3_unit(p) : p, scale);
        }
        if (!side)
            soup_flip(&soup, (size_t)n);
    }
    return soup;
}

/* The surface that lies `depth` under the model's, as a share of the way to its core. */
static triangle_soup layer_of(model kind, int cuts, float depth)
{
    triangle_soup soup = {0};
    if (kind != RING)
        return cut_cube(cuts, kind == BALL, 1 - depth);
    soup_add_torus(&soup, 2, 1 - depth, 4 * cuts);
    return soup;
}

static void turn_inside_out(triangle_soup *soup)
{
    for (size_t i = 0; i < soup->count; i++)
        soup_flip(soup, i);
}

/* Frees `more`. */
static void append(triangle_soup *soup, triangle_soup more)
{
    if (more.count > 0)
        soup->facets = realloc(soup->facets, (soup->count + more.count) * sizeof *soup->facets);
    for (size_t i = 0; i < more.count; i++)
        soup->facets[soup->count++] = more.facets[i];
    free(more.facets);
}

static void punch(triangle_soup *soup, ffx_vec3 centre, float radius)
{
    for (size_t i = soup->count; i-- > 0;)
        if (v3_distance(ffx_facet_center(&soup->facets[i]), centre) < radius)
            soup->facets[i] = soup->facets[--soup->count];
}

static ffx_status make_solid(triangle_soup *soup, ffx_shape **shape)
{
    const ffx_shape_mesh_config config = {sizeof config, 8, 0};
    ffx_mesh *mesh = soup_to_mesh(context, soup);
    const ffx_status status = ffx_shape_create_mesh(context, mesh, &config, shape);
    ffx_mesh_destroy(mesh);
    return status;
}

static float distance_at(const ffx_shape *shape, ffx_vec3 point)
{
    float distance;
    assert_ok(ffx_shape_get_distances(shape, &point, 1, &distance, NULL));
    return distance;
}

static float volume_of(const ffx_shape *shape)
{
    float volume;
    assert_ok(ffx_shape_get_moments(shape, &volume, NULL, NULL));
    return volume;
}

/* Takes a patch or scattered triangles from the half on one `side` of the plane x = 0. The two
 * layers get different sides, since holes that line up are a vessel's mouth. */
static void draw_holes(uint64_t *state, triangle_soup *soup, float side)
{
    ffx_vec3 centre;
    do
        centre = ffx_facet_center(&soup->facets[draw_integer(state, 0, (int)soup->count - 1)]);
    while (side * centre.x < 0.3f);
    const bool scattered = draw_chance(state, 0.3f);
    punch(soup, centre, scattered ? 1e-3f : draw_uniform(state, 0.05f, 0.3f));
    for (size_t i = soup->count; i-- > 0 && scattered && soup->count > 100;)
        if (side * ffx_facet_center(&soup->facets[i]).x > 0.3f && draw_chance(state, 0.05f))
            soup->facets[i] = soup->facets[--soup->count];
}

static void open_cracks(triangle_soup *soup)
{
    for (ffx_facet *facet = soup->facets; facet < soup->facets + soup->count; facet++) {
        const ffx_vec3 centre = ffx_facet_center(facet);
        for (int k = 0; k < 3; k++)
            facet->corners[k] = v3_lerp(facet->corners[k], centre, 1e-3f);
    }
}

START_TEST(a_cavity_survives_holes_in_its_layers)
{
    const model kind = _i % MODELS;
    const int holed = 1 + _i / MODELS;
    for (uint64_t seed = 0; seed < 16; seed++) {
        uint64_t state = 100 * seed + _i;
        const int cuts = draw_integer(&state, kind == BOX ? 1 : 4, kind == RING ? 6 : 14);
        const float wall = 0.01f * powf(30, draw_uniform(&state, 0, 1));
        triangle_soup soup = layer_of(kind, cuts, 0), inner = layer_of(kind, cuts, wall);
        turn_inside_out(&inner);
        if (holed & OUTER)
            draw_holes(&state, &soup, 1);
        if (holed & INNER)
            draw_holes(&state, &inner, -1);
        const bool cracked = draw_chance(&state, 0.2f);
        if (cracked)
            open_cracks(&soup);
        append(&soup, inner);
        if (draw_chance(&state, 0.5f))
            turn_inside_out(&soup);
        const ffx_vec3 axis = draw_direction(&state, 3);
        const ffx_quat turn = quat_about(axis, seed % 4 ? draw_uniform(&state, 0, 3) : 0);
        for (size_t i = 0; i < 3 * soup.count; i++)
            soup.facets[i / 3].corners[i % 3] =
                quat_rotate(turn, soup.facets[i / 3].corners[i % 3]);

        ffx_shape *shape;
        assert_ok(make_solid(&soup, &shape));
        const ffx_vec3 core = quat_rotate(turn, v3(0, kind == RING ? 2 : 0, 0));
        ck_assert_msg(distance_at(shape, core) > 0, "seed %d is filled", (int)seed);
        const double full = kind == BALL ? 4 * FFX_PI / 3 : kind == BOX ? 8 : 4 * FFX_PI * FFX_PI;
        /* Caps cut corners. Among a box's sharp cracks a hole may get none. */
        if (!(cracked && kind == BOX))
            assert_near(volume_of(shape) / (full * (1 - pow(1 - wall, kind == RING ? 2 : 3))), 1,
                        0.25);
        ffx_shape_destroy(shape);
    }
}
END_TEST

/* The hole lies on a diagonal, so that three of the six rays from under it pass through. In the
 * thinner walls the cap cuts through the inner layer. */
START_TEST(a_cavity_survives_a_hole_that_is_wider_than_its_wall)
{
    const model kind = _i % 2 ? BOX : BALL;
    const float wall = (float[]){0.1f, 0.03f, 0.01f}[_i / 2];
    triangle_soup soup = layer_of(kind, 24, 0), inner = layer_of(kind, 24, wall);
    punch(&soup, kind == BOX ? v3_all(1) : v3_unit(v3_all(1)), 0.3f);
    turn_inside_out(&inner);
    append(&soup, inner);
    ffx_shape *shape;
    assert_ok(make_solid(&soup, &shape));
    assert_near(distance_at(shape, v3(wall - 0.9f, 0, 0)), 0.1, 0.02);
    assert_near(distance_at(shape, v3(wall / 2 - 1, 0, 0)), -wall / 2, 0.1 * wall);
    ffx_shape_destroy(shape);
}
END_TEST

/* A peg that is mostly buried, and leaves through the hole or through the far side. */
START_TEST(an_inverted_piece_that_sticks_out_is_no_cavity)
{
    const float side = _i ? -1 : 1;
    triangle_soup soup = layer_of(BALL, 24, 0), peg = cut_cube(8, false, 1);
    punch(&soup, v3(1, 0, 0), 0.2f);
    for (size_t i = 0; i < 3 * peg.count; i++) {
        ffx_vec3 *p = &peg.facets[i / 3].corners[i % 3];
        *p = v3(p->x + side * (_i ? 0.05f : 0.4f), 0.1f * p->y, 0.1f * p->z);
        p->x = side * max_f(side * p->x, -0.5f);
    }
    turn_inside_out(&peg);
    append(&soup, peg);
    ffx_shape *shape;
    assert_ok(make_solid(&soup, &shape));
    ck_assert(distance_at(shape, v3_all(0)) < -0.5f);
    ffx_shape_destroy(shape);
}
END_TEST

START_TEST(holes_that_line_up_are_a_mouth)
{
    const float wall = _i ? 0.1f : 0.02f;
    triangle_soup soup = layer_of(BALL, 24, 0), inner = layer_of(BALL, 24, wall);
    punch(&soup, v3(1, 0, 0), 0.3f);
    punch(&inner, v3(1 - wall, 0, 0), 0.3f);
    turn_inside_out(&inner);
    append(&soup, inner);
    ffx_shape *shape = NULL;
    assert_refused(make_solid(&soup, &shape), "has an opening");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_cavity_survives_holes_in_its_layers, 0, 3 * MODELS);
    tcase_add_loop_test(tests, a_cavity_survives_a_hole_that_is_wider_than_its_wall, 0, 6);
    tcase_add_loop_test(tests, an_inverted_piece_that_sticks_out_is_no_cavity, 0, 2);
    tcase_add_loop_test(tests, holes_that_line_up_are_a_mouth, 0, 2);
}
