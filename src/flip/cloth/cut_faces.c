/* Finds the faces that cloth parts, by drawing each triangle along each axis on the lines through
 * the cells' centres. Two triangles agree exactly on their common edge, so no line slips through.
 */
#include "flip/flip.h"

#include "core/memory.h"

#include <string.h>

/* The cells that the grid spans, counted from the origin. */
static ffx_box choose_origin(ffx_flip *flip)
{
    const ffx_rows *rows = &flip->grid.rows;
    int32_t *origin = memcpy(flip->cloth.origin, rows->items[1].cell, sizeof flip->cloth.origin);
    ffx_box span = box_empty();
    for (size_t row = 1; row < rows->placed_end; row++) {
        const int32_t *cell = rows->items[row].cell;
        span = box_include(span, v3((float)(cell[0] - origin[0]), (float)(cell[1] - origin[1]),
                                    (float)(cell[2] - origin[2])));
    }
    span.upper.x += ROW - 1;
    return span;
}

/* Marks the twelve cubes round the two centres. The four that have this edge must keep it. */
static void mark_cubes(ffx_flip *flip, const flip_parting *parting, uint32_t number)
{
    const ffx_rows *rows = &flip->grid.rows;
    const int axis = parting->axis;
    const size_t layers[3] = {parting->cells[LOWER], parting->cells[UPPER],
                              ffx_cell_beside(rows, parting->cells[LOWER], axis, LOWER)};
    for (int layer = 0; layer < 3; layer++) {
        size_t cubes[4] = {layers[layer],
                           ffx_cell_beside(rows, layers[layer], (axis + 1) % 3, LOWER)};
        for (int n = 0; n < 2; n++)
            cubes[2 + n] = ffx_cell_beside(rows, cubes[n], (axis + 2) % 3, LOWER);
        for (int n = 0; n < 4; n++)
            if (layer == 0 || !flip->cloth.marks[cubes[n]].parting)
                flip->cloth.marks[cubes[n]].parting = number;
    }
}

/* `at` is on a line along `axis`. */
static ffx_status part_face(ffx_flip *flip, const ffx_facet *facet, int axis, const double at[3])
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

    FFX_TRY(FFX_GROW(flip->handle.context, cloth->partings, cloth->parting_count + 1));
    flip_parting *parting = &cloth->partings[cloth->parting_count++];
    *parting = (flip_parting){{(uint32_t)lower, (uint32_t)upper},
                              axis,
                              (float)(at[axis] - floor(at[axis])),
                              v3_unit(ffx_facet_area(facet)),
                              flip->grid.open[axis][upper]};
    cloth->marks[lower].parted |= 1u << (2 * axis + UPPER);
    cloth->marks[upper].parted |= 1u << (2 * axis + LOWER);
    mark_cubes(flip, parting, (uint32_t)cloth->parting_count);
    return FFX_OK;
}

/* Where the line along `axis` through `at` meets the facet. */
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

static ffx_status draw_facet(ffx_flip *flip, const ffx_facet *facet, ffx_box span)
{
    const ffx_box bounds = ffx_facet_bounds(facet);
    if (!box_overlaps(bounds, span))
        return FFX_OK;
    const ffx_vec3 lower = v3_max(bounds.lower, span.lower),
                   upper = v3_min(bounds.upper, span.upper);
    int32_t first[3], final[3];
    for (int axis = 0; axis < 3; axis++) {
        const float low = v3_get(lower, axis), high = v3_get(upper, axis);
        first[axis] = (int32_t)low + ((float)(int32_t)low < low);
        final[axis] = (int32_t)high - ((float)(int32_t)high > high);
    }
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3, last = (axis + 2) % 3;
        for (int32_t u = first[next]; u <= final[next]; u++) {
            for (int32_t v = first[last]; v <= final[last]; v++) {
                double at[3];
                at[next] = u;
                at[last] = v;
                if (meet_line(facet, axis, at) && at[axis] >= v3_get(span.lower, axis) &&
                    at[axis] < v3_get(span.upper, axis))
                    FFX_TRY(part_face(flip, facet, axis, at));
            }
        }
    }
    return FFX_OK;
}

ffx_status ffx_flip_part_faces(ffx_flip *flip)
{
    flip_cloth *cloth = &flip->cloth;
    const ffx_boundary *boundary = cloth->boundary;
    const size_t cells = flip->grid.rows.end * ROW;
    FFX_TRY(FFX_RESERVE(flip->handle.context, cloth->marks, cells));
    FFX_TRY(FFX_RESERVE(flip->handle.context, cloth->vertices, boundary->vertex_count));
    memset(cloth->marks, 0, cells * sizeof *cloth->marks);

    const ffx_box span = choose_origin(flip);
    const ffx_vec3 origin = flip_cell_point(flip, ROW);
    const float scale = 1 / flip->scales.cell_size;
    for (size_t a = 0; a < boundary->vertex_count; a++)
        cloth->vertices[a] = v3_scale(v3_sub(boundary->position[a], origin), scale);

    cloth->parting_count = 0;
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        const ffx_facet facet = ffx_facet_of(cloth->vertices, boundary->triangles[t]);
        FFX_TRY(draw_facet(flip, &facet, span));
    }
    return FFX_OK;
}
