/* Finds the links that pass through a mesh's holes, by following the surface's open edges. */
#include "grid/cut_cells/holes.h"

#include "geometry/facets.h"

#include <string.h>

_Static_assert(3 * HOLES_SAMPLES <= UINT16_MAX, "a link's number must fit in `links`");

static const int STRIDE[3] = {1, HOLES_SIDE, HOLES_SIDE *HOLES_SIDE};

static int index_along(int sample, int axis)
{
    return sample / STRIDE[axis] % HOLES_SIDE;
}

static int last_along(const ffx_holes *holes, int axis)
{
    return holes->most[axis] - holes->least[axis];
}

void ffx_holes_begin(ffx_holes *holes)
{
    const size_t samples = (size_t)STRIDE[2] * (size_t)(last_along(holes, 2) + 1);
    holes->link_count = 0;
    memset(holes->listed, 0, 3 * samples);
    memset(holes->exits, 0, 3 * samples);
    memset(holes->votes, 0, samples);
}

static void add_crossing(ffx_holes *holes, int link, bool leaves)
{
    if (!holes->listed[link])
        holes->links[holes->link_count++] = (uint16_t)link;
    holes->listed[link] = true;
    holes->exits[link] = (int8_t)(holes->exits[link] + (leaves ? 1 : -1));
}

void ffx_holes_note_facet(ffx_holes *holes, const int32_t sample[3], int axis, bool leaves)
{
    int number = 0;
    for (int n = 0; n < 3; n++) {
        if (sample[n] < holes->least[n] || sample[n] + (n == axis) > holes->most[n])
            return;
        number += (sample[n] - holes->least[n]) * STRIDE[n];
    }
    add_crossing(holes, 3 * number + axis, leaves);
}

int ffx_holes_locate(const ffx_holes *holes, int link, int32_t sample[3])
{
    for (int n = 0; n < 3; n++)
        sample[n] = holes->least[n] + index_along(link / 3, n);
    return link % 3;
}

/* Whether a point lies inside the mesh. The distance field decides, because particles collide with
 * it, and it is smoother across a wide hole than the ray test. Close to the triangles the ray test
 * decides, because the field is too rough to agree with their crossings. */
static bool contains(const ffx_posed_shape *posed, ffx_vec3 point)
{
    if (posed->mesh_query)
        return ffx_posed_contains(posed, point);
    const float error = ffx_posed_error(posed);
    const float distance = ffx_posed_distance_within(posed, point, 2 * error, NULL);
    if (fabsf(distance) > error)
        return distance < 0;
    const ffx_facets mesh = ffx_posed_facets(posed);
    return ffx_oriented_mesh_contains(mesh.oriented, ffx_facets_from_world(mesh, posed, point));
}

static bool is_inside(ffx_holes *holes, int sample)
{
    if (holes->votes[sample] == 0) {
        const ffx_vec3 index =
            v3(index_along(sample, 0), index_along(sample, 1), index_along(sample, 2));
        holes->votes[sample] =
            contains(holes->posed, v3_add_scaled(holes->origin, index, holes->step)) ? 1 : -1;
    }
    return holes->votes[sample] > 0;
}

static void close_if_leaking(ffx_holes *holes, int link)
{
    const int from = link / 3;
    if (!holes->listed[link] && is_inside(holes, from) != is_inside(holes, from + STRIDE[link % 3]))
        add_crossing(holes, link, is_inside(holes, from));
}

/* A loop of four links enters a closed surface as often as it leaves it. If it does not, the
 * surface ends within the loop, and one of the links leaks. */
static void check_square(ffx_holes *holes, int corner, int u, int v)
{
    const int links[4] = {3 * corner + u, 3 * (corner + STRIDE[u]) + v,
                          3 * (corner + STRIDE[v]) + u, 3 * corner + v};
    const int8_t *exits = holes->exits;
    if (exits[links[0]] + exits[links[1]] != exits[links[2]] + exits[links[3]])
        for (int n = 0; n < 4; n++)
            close_if_leaking(holes, links[n]);
}

static void check_squares_around(ffx_holes *holes, int link)
{
    const int sample = link / 3, axis = link % 3;
    for (int turn = 1; turn < 3; turn++) {
        const int across = (axis + turn) % 3, index = index_along(sample, across);
        if (index > 0)
            check_square(holes, sample - STRIDE[across], axis, across);
        if (index < last_along(holes, across))
            check_square(holes, sample, axis, across);
    }
}

/* Looks for leaks along a line, by testing a sample in every element. */
static void check_line(ffx_holes *holes, int start, int axis)
{
    const int last = last_along(holes, axis), stride = STRIDE[axis];
    for (int from = 0; from < last; from += SAMPLES) {
        const int to = min_i(from + SAMPLES, last);
        bool crossed = false;
        for (int n = from; n < to; n++)
            crossed |= holes->listed[3 * (start + n * stride) + axis];
        if (!crossed &&
            is_inside(holes, start + from * stride) != is_inside(holes, start + to * stride))
            for (int n = from; n < to; n++)
                close_if_leaking(holes, 3 * (start + n * stride) + axis);
    }
}

/* The edge of a wide hole may lie out of range, so lines on the range's faces are tested too. */
static void check_outer_lines(ffx_holes *holes, int axis)
{
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    const int last_u = last_along(holes, u), last_v = last_along(holes, v);
    for (int j = 0; j < last_v + SAMPLES; j += SAMPLES)
        for (int i = 0; i < last_u + SAMPLES; i += SAMPLES)
            if (i == 0 || j == 0 || i >= last_u || j >= last_v)
                check_line(holes, min_i(i, last_u) * STRIDE[u] + min_i(j, last_v) * STRIDE[v],
                           axis);
}

size_t ffx_holes_find(ffx_holes *holes)
{
    const size_t first = holes->link_count;
    for (int axis = 0; axis < 3; axis++)
        check_outer_lines(holes, axis);
    for (size_t n = 0; n < holes->link_count; n++)
        check_squares_around(holes, holes->links[n]);
    return first;
}
