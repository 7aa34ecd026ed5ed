/* Derives the case table of marching cubes. The surface cuts each face of a cube by a rule that
 * sees that face alone, so neighbours agree and the mesh is closed. The cuts link up into loops,
 * and each loop is filled with a fan. */
#include "mesher/cubes.h"

#include <stdbool.h>
#include <string.h>

enum {
    EDGE_CODES = 24,
    NO_EDGE = 0xff
};

static int edge_between(int corner, int other)
{
    return 8 * ((corner ^ other) >> 1) + (corner & other);
}

/* Cuts off each run of outside corners. Two inside corners across a face thus stay joined, which
 * keeps thin sheets whole. */
static void cut_face(unsigned inside, int axis, int side, uint8_t next[EDGE_CODES])
{
    const int u = 1 << (axis + 2 - side) % 3, v = 1 << (axis + 1 + side) % 3, base = side << axis;
    const int ring[4] = {base, base + u, base + u + v, base + v}; /* Anticlockwise from outside. */
    for (int first = 0; first < 4; first++) {
        const int before = ring[(first + 3) % 4];
        if (inside >> ring[first] & 1 || !(inside >> before & 1))
            continue;
        int last = first;
        while (!(inside >> ring[(last + 1) % 4] & 1))
            last = (last + 1) % 4;
        next[edge_between(ring[last], ring[(last + 1) % 4])] =
            (uint8_t)edge_between(before, ring[first]);
    }
}

static bool share_a_face(int edge, int other)
{
    return (~(edge ^ other) & ~(1 << edge / 8 | 1 << other / 8) & 7) != 0;
}

/* Whether a fan from `apex` has a diagonal in a face of the cube. The next cube could use the same
 * diagonal, which would then be an edge of four triangles. */
static bool fan_runs_along_a_face(const uint8_t *loop, int length, int apex)
{
    for (int k = 2; k < length - 1; k++) {
        if (share_a_face(loop[apex], loop[(apex + k) % length]))
            return true;
    }
    return false;
}

static void fill_loop(ffx_cube *cube, int first)
{
    const int length = cube->edge_count - first;
    int apex = 0;
    while (apex < length - 1 && fan_runs_along_a_face(cube->edges + first, length, apex))
        apex++;
    for (int k = 1; k < length - 1; k++) {
        uint8_t *triangle = cube->triangles[cube->triangle_count++];
        triangle[0] = (uint8_t)(first + apex);
        triangle[1] = (uint8_t)(first + (apex + k) % length);
        triangle[2] = (uint8_t)(first + (apex + k + 1) % length);
    }
}

static ffx_cube derive(unsigned inside)
{
    uint8_t next[EDGE_CODES];
    memset(next, NO_EDGE, sizeof next);
    for (int face = 0; face < 6; face++)
        cut_face(inside, face / 2, face % 2, next);

    ffx_cube cube = {0};
    for (int start = 0; start < EDGE_CODES; start++) {
        const int first = cube.edge_count;
        for (int edge = start; next[edge] != NO_EDGE;) {
            cube.edges[cube.edge_count++] = (uint8_t)edge;
            const int following = next[edge];
            next[edge] = NO_EDGE;
            edge = following;
        }
        fill_loop(&cube, first);
    }
    return cube;
}

void ffx_cubes_derive(ffx_cube cubes[256])
{
    for (unsigned inside = 0; inside < 256; inside++)
        cubes[inside] = derive(inside);
}
