/* Finds the faces that cloth cuts, by rasterising each triangle along each axis onto the lines
 * through the nodes. Two triangles agree exactly on their common edge, so no line slips between
 * them. A triangle that is large against the liquid is rasterised only within the grid's tiles. */
#include "flip/flip.h"

#include "core/memory.h"
#include "math/box.h"

#include <string.h>

/* A region is a box of whole cells, counted from `origin`. It leaves out its upper faces, so two
 * that touch share no cut. */

/* Sets `origin`, and returns the region that the grid spans. */
static ffx_box choose_origin(ffx_flip *flip)
{
    const ffx_rows *rows = &flip->grid.rows;
    int32_t *origin = memcpy(flip->cloth.origin, rows->items[1].cell, sizeof flip->cloth.origin);
    ffx_box span = box_empty();
    for (size_t row = 1; row < rows->regular_end; row++) {
        const int32_t *cell = rows->items[row].cell;
        span = box_include(span, v3((float)(cell[0] - origin[0]), (float)(cell[1] - origin[1]),
                                    (float)(cell[2] - origin[2])));
    }
    span.upper = v3_add(span.upper, v3(ROW, 1, 1));
    return span;
}

static ffx_box region_of_tile(const ffx_flip *flip, size_t tile)
{
    float corner[3];
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t cell = ffx_tile_coordinate(flip->grid.rows.tiles.keys[tile], axis) * ROW;
        corner[axis] = (float)((int32_t)cell - flip->cloth.origin[axis]);
    }
    const ffx_vec3 lower = v3(corner[0], corner[1], corner[2]);
    return (ffx_box){lower, v3_add(lower, v3_all(ROW))};
}

/* Stores a cut face's number in `lookup`, for the twelve elements around its two nodes. The four
 * that have the line between those nodes as an edge always take it, and the others only if they
 * have none. */
static void index_elements(ffx_flip *flip, const flip_cut_face *cut_face, uint32_t number)
{
    const ffx_rows *rows = &flip->grid.rows;
    const int axis = cut_face->axis;
    const size_t layers[3] = {cut_face->cells[LOWER], cut_face->cells[UPPER],
                              ffx_cell_beside(rows, cut_face->cells[LOWER], axis, LOWER)};
    for (int layer = 0; layer < 3; layer++) {
        size_t elements[4] = {layers[layer],
                              ffx_cell_beside(rows, layers[layer], (axis + 1) % 3, LOWER)};
        for (int n = 0; n < 2; n++)
            elements[2 + n] = ffx_cell_beside(rows, elements[n], (axis + 2) % 3, LOWER);
        for (int n = 0; n < 4; n++)
            if (layer == 0 || !flip->cloth.lookup[elements[n]].cut_face)
                flip->cloth.lookup[elements[n]].cut_face = number;
    }
}

/* Records a cut at the point `at`, which lies on a line of nodes along `axis`. */
static ffx_status add_cut_face(ffx_flip *flip, const ffx_facet *facet, int axis, const double at[3])
{
    flip_cloth *cloth = &flip->cloth;
    int32_t cell[3];
    for (int a = 0; a < 3; a++) {
        cell[a] = cloth->origin[a] + (int32_t)floor(at[a]);
        const int32_t inside = cell[a] - FIRST_CELL;
        if (inside < 0 || inside + (a == axis) > flip->grid.frame.axes[a].last)
            return FFX_OK;
    }
    const size_t lower = (size_t)ffx_rows_find(&flip->grid.rows, cell[0], cell[1], cell[2]) * ROW +
                         (size_t)cell[0] % ROW;
    const size_t upper = ffx_cell_beside(&flip->grid.rows, lower, axis, UPPER);
    if (lower < ROW || upper < ROW)
        return FFX_OK;

    FFX_TRY(FFX_GROW(flip->handle.context, cloth->cut_faces, cloth->cut_face_count + 1));
    flip_cut_face *cut_face = &cloth->cut_faces[cloth->cut_face_count++];
    *cut_face = (flip_cut_face){{(uint32_t)lower, (uint32_t)upper},
                                axis,
                                (float)(at[axis] - floor(at[axis])),
                                v3_unit(ffx_facet_area(facet)),
                                flip->grid.open_area[axis][upper]};
    cloth->lookup[lower].cut_mask |= 1u << (2 * axis + UPPER);
    cloth->lookup[upper].cut_mask |= 1u << (2 * axis + LOWER);
    index_elements(flip, cut_face, (uint32_t)cloth->cut_face_count);
    return FFX_OK;
}

/* Sets at[axis] to where the line along `axis` through `at` meets the triangle, if it does. */
static bool meet_line(const ffx_facet *facet, int axis, double at[3])
{
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    float u[3], v[3];
    for (int c = 0; c < 3; c++) {
        u[c] = v3_get(facet->corners[c], next) - (float)at[next];
        v[c] = v3_get(facet->corners[c], last) - (float)at[last];
    }
    /* Products of floats are exact as doubles. */
    const double a = (double)u[1] * v[2] - (double)u[2] * v[1],
                 b = (double)u[2] * v[0] - (double)u[0] * v[2],
                 c = (double)u[0] * v[1] - (double)u[1] * v[0];
    if (a * b < 0 || b * c < 0 || c * a < 0 || a + b + c == 0)
        return false;
    at[axis] = (a * v3_get(facet->corners[0], axis) + b * v3_get(facet->corners[1], axis) +
                c * v3_get(facet->corners[2], axis)) /
               (a + b + c);
    return true;
}

/* Along each axis, the nodes of a region that lie within a triangle's bounds. */
typedef struct node_range {
    int32_t first[3], end[3];
} node_range;

static node_range nodes_within(ffx_box bounds, ffx_box region)
{
    node_range nodes = {0};
    if (!box_overlaps(bounds, region))
        return nodes;
    const ffx_box common = ffx_box_intersection(bounds, region);
    for (int axis = 0; axis < 3; axis++) {
        const float low = v3_get(common.lower, axis),
                    high = min_f(v3_get(common.upper, axis), v3_get(region.upper, axis) - 1);
        nodes.first[axis] = (int32_t)low + ((float)(int32_t)low < low);
        nodes.end[axis] = (int32_t)high + ((float)(int32_t)high <= high);
    }
    return nodes;
}

static uint64_t count_lines(node_range nodes)
{
    uint64_t count[3];
    for (int axis = 0; axis < 3; axis++)
        count[axis] = (uint64_t)(nodes.end[axis] - nodes.first[axis]);
    return count[0] * count[1] + count[1] * count[2] + count[2] * count[0];
}

static ffx_status rasterise_in_region(ffx_flip *flip, const ffx_facet *facet, node_range nodes,
                                      ffx_box region)
{
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3, last = (axis + 2) % 3;
        for (int32_t u = nodes.first[next]; u < nodes.end[next]; u++) {
            for (int32_t v = nodes.first[last]; v < nodes.end[last]; v++) {
                double at[3];
                at[next] = u;
                at[last] = v;
                if (meet_line(facet, axis, at) && at[axis] >= v3_get(region.lower, axis) &&
                    at[axis] < v3_get(region.upper, axis))
                    FFX_TRY(add_cut_face(flip, facet, axis, at));
            }
        }
    }
    return FFX_OK;
}

/* Whether it is less work than `lines` to visit every tile, and the lines of each within `bounds`.
 * Between drops that lie far apart, the grid's span is nearly empty. */
static bool tiles_are_cheaper(const ffx_flip *flip, ffx_box bounds, uint64_t lines)
{
    const size_t tiles = flip->grid.rows.tiles.count;
    uint64_t work = tiles;
    for (size_t tile = 0; tile < tiles && work < lines; tile++)
        work += count_lines(nodes_within(bounds, region_of_tile(flip, tile)));
    return work < lines;
}

static ffx_status rasterise_facet(ffx_flip *flip, const ffx_facet *facet, ffx_box span)
{
    const ffx_box bounds = ffx_facet_bounds(facet);
    const node_range nodes = nodes_within(bounds, span);
    if (!tiles_are_cheaper(flip, bounds, count_lines(nodes)))
        return rasterise_in_region(flip, facet, nodes, span);
    for (size_t tile = 0; tile < flip->grid.rows.tiles.count; tile++) {
        const ffx_box region = region_of_tile(flip, tile);
        FFX_TRY(rasterise_in_region(flip, facet, nodes_within(bounds, region), region));
    }
    return FFX_OK;
}

ffx_status ffx_flip_find_cut_faces(ffx_flip *flip)
{
    flip_cloth *cloth = &flip->cloth;
    const ffx_boundary *boundary = cloth->boundary;
    const size_t cells = flip->grid.rows.end * ROW;
    FFX_TRY(FFX_RESERVE(flip->handle.context, cloth->lookup, cells));
    FFX_TRY(FFX_RESERVE(flip->handle.context, cloth->vertices, boundary->vertex_count));
    memset(cloth->lookup, 0, cells * sizeof *cloth->lookup);

    const ffx_box span = choose_origin(flip);
    const ffx_vec3 origin = flip_cell_point(flip, ROW);
    const float scale = 1 / flip->scales.cell_size;
    for (size_t a = 0; a < boundary->vertex_count; a++)
        cloth->vertices[a] = v3_scale(v3_sub(boundary->position[a], origin), scale);

    cloth->cut_face_count = 0;
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        const ffx_facet facet = ffx_facet_of(cloth->vertices, boundary->triangles[t]);
        FFX_TRY(rasterise_facet(flip, &facet, span));
    }
    return FFX_OK;
}
