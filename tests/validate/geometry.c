/* Mesh shapes at the default resolution, against formulas and brute force. */
#include "geometry/posed_shape.h"
#include "scenes/geometry_models.h"
#include "support/testing.h"

#include <stdio.h>

static const ffx_box cube = {{-1, -1, -1}, {1, 1, 1}};

static ffx_shape *solid_from(triangle_soup *soup, float *cell)
{
    ffx_mesh *mesh = soup_to_mesh(context, soup);
    ffx_shape_mesh_config config;
    assert_ok(ffx_shape_mesh_defaults(&config, sizeof config));
    ffx_shape *shape;
    assert_ok(ffx_shape_create_mesh(context, mesh, &config, &shape));
    ffx_mesh_destroy(mesh);
    const ffx_box bounds = ffx_posed_shape_of(shape, 3).bounds;
    const ffx_vec3 size = v3_sub(bounds.upper, bounds.lower);
    *cell = max_f(size.x, max_f(size.y, size.z)) / (float)config.resolution;
    return shape;
}

START_TEST(a_faceted_torus_matches_brute_force)
{
    triangle_soup soup = {0}, copy = {0};
    soup_add_torus(&soup, 0.7f, 0.3f, 16);
    soup_add_torus(&copy, 0.7f, 0.3f, 16);
    float cell, near_error = 0, excess = 0, share = 1;
    ffx_shape *shape = solid_from(&soup, &cell);
    const ffx_posed_shape posed = ffx_posed_shape_of(shape, 3);
    for (uint64_t n = 0; n < 50000; n++) {
        const ffx_vec3 p = random_point(box_expand(posed.bounds, n % 4 ? 0.05f : 2), n);
        float exact = INFINITY;
        for (size_t i = 0; i < copy.count; i++)
            exact = min_f(exact, v3_length(ffx_facet_offset(&copy.facets[i], p)));
        const float found = fabsf(ffx_posed_distance(&posed, p, NULL));
        excess = max_f(excess, (found - exact) / cell);
        if (exact < cell)
            near_error = max_f(near_error, fabsf(found - exact) / cell);
        else
            share = min_f(share, found / exact);
    }
    printf("torus: out by %.3f cells within a cell of the surface; elsewhere at most %.3f cells "
           "over, and at least %.0f%% of the distance\n",
           near_error, excess, 100 * share);
    assert_between(near_error, 0, 0.12);
    assert_between(excess, 0, 0.2);
    assert_between(share, 0.6, 1);
    free(copy.facets);
    ffx_shape_destroy(shape);
}
END_TEST

enum {
    BLOCKS = 12
};

static float to_nearest(const ffx_posed_shape blocks[BLOCKS], ffx_vec3 p)
{
    float least = INFINITY;
    for (int i = 0; i < BLOCKS; i++)
        least = min_f(least, ffx_posed_distance(&blocks[i], p, NULL));
    return least;
}

/* Adds a block that is turned at random, or one on a lattice, whose faces coincide with others. */
static ffx_shape *add_block(triangle_soup *soup, uint64_t seed, bool on_lattice)
{
    const ffx_vec3 place = random_point(cube, 3 * seed), turn = random_point(cube, 3 * seed + 1);
    const ffx_vec3 size = random_point((ffx_box){v3_all(0.02f), v3_all(1.5f)}, 3 * seed + 2);
    const ffx_vec3 corner = v3(floorf(place.x * 1.5f), floorf(place.y * 1.5f), floorf(place.z));
    const ffx_vec3 extent = v3(ceilf(size.x), ceilf(size.y), ceilf(size.z));
    const ffx_box box =
        on_lattice ? (ffx_box){corner, v3_add(corner, extent)} : (ffx_box){v3_all(0), size};
    ffx_shape *block;
    assert_ok(ffx_shape_create_box(context, box.lower, box.upper, &block));
    if (!on_lattice)
        assert_ok(ffx_shape_set_pose(block, place, (ffx_quat){turn.x, turn.y, turn.z, 0.5f}));

    const ffx_posed_shape posed = ffx_posed_shape_of(block, 3);
    soup_add_box(soup, box);
    for (size_t i = 3 * (soup->count - 12); i < 3 * soup->count; i++) {
        ffx_vec3 *vertex = &soup->facets[i / 3].corners[i % 3], placed = posed.position;
        for (int axis = 0; axis < 3; axis++)
            placed = v3_add_scaled(placed, posed.axes[axis], v3_get(*vertex, axis));
        *vertex = placed;
    }
    return block;
}

START_TEST(heaps_of_blocks_are_their_union)
{
    float worst = 0;
    size_t pushed = 0, stuck = 0;
    for (uint64_t heap = 0; heap < 16; heap++) {
        triangle_soup soup = {0};
        ffx_shape *shapes[BLOCKS];
        ffx_posed_shape blocks[BLOCKS];
        for (int i = 0; i < BLOCKS; i++) {
            shapes[i] = add_block(&soup, heap * BLOCKS + i, heap % 2);
            blocks[i] = ffx_posed_shape_of(shapes[i], 3);
        }
        float cell;
        ffx_shape *shape = solid_from(&soup, &cell);
        const ffx_posed_shape posed = ffx_posed_shape_of(shape, 3);
        for (uint64_t n = 0; n < 100000; n++) {
            ffx_vec3 p = random_point(box_expand(posed.bounds, 0.1f), n), normal;
            const float found = ffx_posed_distance(&posed, p, &normal);
            const float exact = to_nearest(blocks, p);
            if (fabsf(exact) > 0.12f * cell)
                assert_between(found * exact, 1e-12, INFINITY);
            if (exact > 0 && exact < 0.4f * cell)
                worst = max_f(worst, fabsf(found - exact) / cell);
            if (found < 0 && found > -0.4f * cell) {
                /* A buried face would leave the point deep inside. */
                p = v3_add_scaled(p, normal, 0.01f * cell - found);
                pushed++;
                stuck += to_nearest(blocks, p) < -0.12f * cell;
            }
        }
        ffx_shape_destroy(shape);
        for (int i = 0; i < BLOCKS; i++)
            ffx_shape_destroy(shapes[i]);
    }
    printf(
        "blocks: out by %.3f cells near the surface; %zu of %zu points stay inside when pushed\n",
        worst, stuck, pushed);
    assert_between(worst, 0, 0.12);
    ck_assert_uint_eq(stuck, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_faceted_torus_matches_brute_force);
    tcase_add_test(tests, heaps_of_blocks_are_their_union);
}
