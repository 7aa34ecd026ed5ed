/* Finds the quads of a mesh.
 *
 * Exporters cut quads into triangles, and the cloth should not change by that. So two triangles
 * that form a near rectangle are a quad again, but only in a region where the quads' sides line up
 * into smooth threads. Threads that zigzag would straighten under a load, and be far too soft. */
#include "cloth/springs/quads.h"

#include "core/memory.h"
#include "math/union_find.h"

#include <string.h>

/* A declared quad counts as two separate triangles if one has less than this share of its area. */
#define LEAST_HALF 0.1f
/* The corners of a near rectangle are within 25 degrees of right angles, which equilateral
 * triangles do not reach. Its halves are folded by at most 30 degrees. */
#define GREATEST_CORNER_COSINE 0.42f
#define LEAST_FOLD_COSINE 0.87f
/* Where smooth threads cross, the four angles are two pairs whose cosines agree within this. */
#define CROSSING_TOLERANCE 0.1f
/* A grid's vertices are within this fraction of a cell of their places. */
#define GRID_TOLERANCE 1e-3f

/* What meets at a vertex. */
typedef struct crossing {
    float cosines[4]; /* Of the first near rectangles' corners, in rising order. */
    uint32_t quad_count;
    int32_t votes; /* At a region's root: its smooth crossings less its other inner vertices. */
    bool on_border;
} crossing;

typedef struct quad_search {
    const ffx_cloth_topology *topology;
    ffx_diagonal *diagonals;
    uint32_t *opposite; /* Per side: the other one of its edge, if there are exactly two. */
    uint32_t *first_side;
    crossing *crossings;
    uint32_t *regions; /* Of near rectangles that share vertices, as a union-find of those. */
} quad_search;

static void find_opposite_sides(quad_search *search)
{
    const ffx_cloth_topology *topology = search->topology;
    memset(search->first_side, 0xff, topology->edge_count * sizeof *search->first_side);
    memset(search->opposite, 0xff, 3 * topology->triangle_count * sizeof *search->opposite);
    for (uint32_t side = 0; side < 3 * topology->triangle_count; side++) {
        const uint32_t edge = topology->edge_of_side[side];
        if (edge == FFX_NO_EDGE)
            continue;
        const uint32_t first = search->first_side[edge];
        if (first == FFX_NO_SIDE) {
            search->first_side[edge] = side;
        } else if (search->opposite[first] == FFX_NO_SIDE) {
            search->opposite[first] = side;
            search->opposite[side] = first;
        } else {
            search->opposite[search->opposite[first]] = FFX_NO_SIDE;
        }
    }
}

static uint32_t longest_side(const ffx_cloth_topology *topology, size_t triangle)
{
    size_t longest = 0;
    float most = 0;
    for (size_t side = 3 * triangle; side < 3 * triangle + 3; side++) {
        const float length =
            v3_distance(ffx_rest_corner(topology, side, 0), ffx_rest_corner(topology, side, 1));
        longest = length >= most ? side : longest;
        most = max_f(length, most);
    }
    return (uint32_t)longest;
}

static float cosine_between(ffx_vec3 a, ffx_vec3 b)
{
    return v3_dot(a, b) / (v3_length(a) * v3_length(b));
}

/* The corners of two triangles that share a diagonal, in order around them. */
typedef struct outline {
    uint32_t vertices[4];
    float cosines[4];
    float fold_cosine;
} outline;

static outline outline_of(const ffx_cloth_topology *topology, ffx_diagonal diagonal)
{
    const size_t corners[] = {diagonal.own, ffx_side_after(diagonal.other, 2),
                              ffx_side_after(diagonal.own, 1), ffx_side_after(diagonal.own, 2)};
    outline quad;
    ffx_vec3 normals[4];
    for (size_t k = 0; k < 4; k++) {
        const ffx_vec3 here = ffx_rest_corner(topology, corners[k], 0);
        const ffx_vec3 next = v3_sub(ffx_rest_corner(topology, corners[(k + 1) % 4], 0), here);
        const ffx_vec3 last = v3_sub(ffx_rest_corner(topology, corners[(k + 3) % 4], 0), here);
        quad.vertices[k] = ffx_corner_vertex(topology->triangles, corners[k], 0);
        quad.cosines[k] = cosine_between(next, last);
        normals[k] = v3_cross(next, last);
    }
    quad.fold_cosine = cosine_between(normals[1], normals[3]);
    return quad;
}

static bool is_near_rectangle(const outline *quad)
{
    bool near = quad->fold_cosine > LEAST_FOLD_COSINE && quad->vertices[1] != quad->vertices[3];
    for (size_t k = 0; k < 4; k++)
        near &= fabsf(quad->cosines[k]) < GREATEST_CORNER_COSINE;
    return near;
}

static void add_corner(crossing *at, float cosine)
{
    size_t k = at->quad_count++;
    if (k >= 4)
        return;
    for (; k > 0 && at->cosines[k - 1] > cosine; k--)
        at->cosines[k] = at->cosines[k - 1];
    at->cosines[k] = cosine;
}

static void pair(ffx_diagonal *diagonals, uint32_t first, uint32_t second)
{
    diagonals[first / 3] = (ffx_diagonal){first, second};
    diagonals[second / 3] = (ffx_diagonal){second, first};
}

/* Whether triangles t and t + 1 are declared as a quad a b c d, cut into a b c and a c d. */
static bool is_declared_quad(const ffx_mesh *mesh, const ffx_cloth_topology *topology, size_t t)
{
    if (!mesh->opens_quad || !mesh->opens_quad[t])
        return false;
    const ffx_triangle first = topology->triangles[t], second = topology->triangles[t + 1];
    const float *area = topology->rest_area + t;
    bool proper = first.a == second.a && first.c == second.b && first.b != second.c &&
                  min_f(area[0], area[1]) > LEAST_HALF * (area[0] + area[1]);
    for (size_t side = 3 * t; side < 3 * t + 6; side++)
        proper &= topology->edge_of_side[side] != FFX_NO_EDGE;
    return proper;
}

/* Pairs the triangles whose longest side is the diagonal of a near rectangle. */
static void pair_near_rectangles(quad_search *search)
{
    const ffx_cloth_topology *topology = search->topology;
    for (size_t t = 0; t < topology->triangle_count; t++) {
        const uint32_t own = longest_side(topology, t), other = search->opposite[own];
        if (other == FFX_NO_SIDE || other / 3 <= t || search->opposite[other] != own ||
            longest_side(topology, other / 3) != other ||
            !ffx_sides_are_joined_at_rest(topology, own, other))
            continue;
        const outline quad = outline_of(topology, (ffx_diagonal){own, other});
        if (!is_near_rectangle(&quad))
            continue;
        pair(search->diagonals, own, other);
        for (size_t k = 0; k < 4; k++) {
            add_corner(&search->crossings[quad.vertices[k]], quad.cosines[k]);
            union_find_merge(search->regions, quad.vertices[0], quad.vertices[k]);
        }
    }
}

static bool is_smooth(const crossing *at)
{
    return at->quad_count == 4 && at->cosines[1] - at->cosines[0] < CROSSING_TOLERANCE &&
           at->cosines[3] - at->cosines[2] < CROSSING_TOLERANCE;
}

/* Parts the triangles again in each region where most inner vertices are not smooth crossings. */
static void keep_smooth_regions(quad_search *search, size_t vertex_count)
{
    const ffx_cloth_topology *topology = search->topology;
    crossing *crossings = search->crossings;
    for (size_t side = 0; side < 3 * topology->triangle_count; side++) {
        const uint32_t other = search->opposite[side];
        if (other == FFX_NO_SIDE || !ffx_sides_are_joined_at_rest(topology, side, other))
            for (size_t end = 0; end < 2; end++)
                crossings[ffx_corner_vertex(topology->triangles, side, end)].on_border = true;
    }
    for (uint32_t i = 0; i < vertex_count; i++)
        if (!crossings[i].on_border)
            crossings[union_find_root(search->regions, i)].votes +=
                is_smooth(&crossings[i]) ? 1 : -1;
    for (size_t t = 0; t < topology->triangle_count; t++)
        if (crossings[union_find_root(search->regions, topology->triangles[t].a)].votes < 0)
            search->diagonals[t] = (ffx_diagonal){FFX_NO_SIDE, FFX_NO_SIDE};
}

/* Declared quads overrule those that were found. */
static void pair_declared_quads(const quad_search *search, const ffx_mesh *mesh)
{
    ffx_diagonal *diagonals = search->diagonals;
    for (uint32_t t = 0; t + 1 < search->topology->triangle_count; t++) {
        if (!is_declared_quad(mesh, search->topology, t))
            continue;
        for (size_t half = t; half < t + 2; half++)
            if (diagonals[half].other != FFX_NO_SIDE)
                diagonals[diagonals[half].other / 3] = (ffx_diagonal){FFX_NO_SIDE, FFX_NO_SIDE};
        pair(diagonals, 3 * t + 2, 3 * t + 3);
    }
}

static ffx_status search_for_quads(ffx_context *context, quad_search *search, const ffx_mesh *mesh)
{
    const ffx_cloth_topology *topology = search->topology;
    FFX_TRY(FFX_RESERVE(context, search->opposite, 3 * topology->triangle_count));
    FFX_TRY(FFX_RESERVE(context, search->first_side, topology->edge_count));
    FFX_TRY(FFX_RESERVE(context, search->crossings, mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, search->regions, mesh->vertex_count));
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        search->regions[i] = i;
    memset(search->diagonals, 0xff, topology->triangle_count * sizeof *search->diagonals);

    find_opposite_sides(search);
    pair_near_rectangles(search);
    keep_smooth_regions(search, mesh->vertex_count);
    pair_declared_quads(search, mesh);
    return FFX_OK;
}

ffx_status ffx_find_quads(ffx_context *context, const ffx_mesh *mesh,
                          const ffx_cloth_topology *topology, ffx_diagonal *diagonals)
{
    quad_search search = {.topology = topology, .diagonals = diagonals};
    const ffx_status status = search_for_quads(context, &search, mesh);
    ffx_free(search.opposite);
    ffx_free(search.first_side);
    ffx_free(search.crossings);
    ffx_free(search.regions);
    return status;
}

/* The difference between the highest and the lowest vertex of a quad. */
static size_t index_span(const ffx_cloth_topology *topology, ffx_diagonal diagonal)
{
    size_t least = ffx_corner_vertex(topology->triangles, diagonal.other, 2), most = least;
    for (size_t k = 0; k < 3; k++) {
        least = min_z(least, ffx_corner_vertex(topology->triangles, diagonal.own, k));
        most = max_z(most, ffx_corner_vertex(topology->triangles, diagonal.own, k));
    }
    return most - least;
}

size_t ffx_grid_columns_of_quads(const ffx_mesh *mesh, const ffx_cloth_topology *topology,
                                 const ffx_diagonal *diagonals)
{
    if (diagonals[0].own == FFX_NO_SIDE)
        return 0;
    const size_t columns = index_span(topology, diagonals[0]) - 1;
    if (columns < 2 || mesh->vertex_count % columns != 0)
        return 0;
    const size_t cells = mesh->vertex_count - columns - mesh->vertex_count / columns + 1;
    if (topology->triangle_count != 2 * cells ||
        topology->edge_count != mesh->vertex_count + 2 * cells - 1)
        return 0;

    ffx_mesh grid = *mesh;
    grid.grid_columns = columns;
    ffx_vec3 u, v;
    ffx_grid_cell(&grid, &u, &v);
    const float tolerance = GRID_TOLERANCE * min_f(v3_length(u), v3_length(v));
    bool fits = fabsf(cosine_between(u, v)) < GRID_TOLERANCE;
    for (size_t corner = 0; fits && corner < 3 * topology->triangle_count; corner++) {
        const size_t i = ffx_corner_vertex(topology->triangles, corner, 0), row = i / columns;
        const ffx_vec3 offset = v3_sub(ffx_rest_corner(topology, corner, 0), mesh->vertices[0]);
        const ffx_vec3 place = v3_add_scaled(v3_scale(u, (float)(i % columns)), v, (float)row);
        fits = v3_distance(offset, place) < tolerance && diagonals[corner / 3].own != FFX_NO_SIDE &&
               index_span(topology, diagonals[corner / 3]) == columns + 1;
    }
    return fits ? columns : 0;
}
