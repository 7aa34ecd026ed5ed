/* Builds the triangle soups of the tests. */
#include "scenes/geometry_models.h"

#include "math/box.h"

#include <stdlib.h>

static void make_room(triangle_soup *soup, size_t more)
{
    ffx_facet *facets = realloc(soup->facets, (soup->count + more) * sizeof *facets);
    if (!facets)
        abort();
    soup->facets = facets;
}

static void add_quad(triangle_soup *soup, ffx_vec3 a, ffx_vec3 b, ffx_vec3 c, ffx_vec3 d)
{
    soup->facets[soup->count++] = (ffx_facet){{a, b, c}};
    soup->facets[soup->count++] = (ffx_facet){{a, c, d}};
}

void soup_add_box(triangle_soup *soup, ffx_box box)
{
    static const int sides[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    make_room(soup, 12);
    for (int i = 0; i < 6; i++)
        add_quad(soup, ffx_box_corner(box, sides[i][0]), ffx_box_corner(box, sides[i][1]),
                 ffx_box_corner(box, sides[i][2]), ffx_box_corner(box, sides[i][3]));
}

static ffx_vec3 torus_point(float ring_radius, float tube_radius, int sides, int i, int j)
{
    const double ring = FFX_PI * (i % (2 * sides)) / sides, tube = 2 * FFX_PI * (j % sides) / sides;
    const double radius = ring_radius + tube_radius * cos(tube);
    return v3(radius * cos(ring), radius * sin(ring), tube_radius * sin(tube));
}

void soup_add_torus(triangle_soup *soup, float ring_radius, float tube_radius, int sides)
{
    make_room(soup, (size_t)4 * sides * sides);
    for (int i = 0; i < 2 * sides; i++)
        for (int j = 0; j < sides; j++)
            add_quad(soup, torus_point(ring_radius, tube_radius, sides, i, j),
                     torus_point(ring_radius, tube_radius, sides, i + 1, j),
                     torus_point(ring_radius, tube_radius, sides, i + 1, j + 1),
                     torus_point(ring_radius, tube_radius, sides, i, j + 1));
}

void soup_flip(triangle_soup *soup, size_t facet)
{
    const ffx_vec3 *c = soup->facets[facet].corners;
    soup->facets[facet] = (ffx_facet){{c[0], c[2], c[1]}};
}

ffx_mesh *soup_to_mesh(ffx_context *context, triangle_soup *soup)
{
    ffx_triangle *triangles = calloc(soup->count, sizeof *triangles);
    if (!triangles)
        abort();
    for (uint32_t i = 0; i < soup->count; i++)
        triangles[i] = (ffx_triangle){3 * i, 3 * i + 1, 3 * i + 2};
    ffx_mesh *mesh;
    must(ffx_mesh_create(context, (const ffx_vec3 *)soup->facets, 3 * soup->count, triangles,
                         soup->count, &mesh));
    free(triangles);
    free(soup->facets);
    *soup = (triangle_soup){0};
    return mesh;
}

ffx_vec3 random_point(ffx_box box, uint64_t n)
{
    const ffx_vec3 size = ffx_box_size(box);
    return v3_add(box.lower, v3(size.x * hash_unit(3 * n), size.y * hash_unit(3 * n + 1),
                                size.z * hash_unit(3 * n + 2)));
}
