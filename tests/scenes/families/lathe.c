/* Meshes of surfaces of revolution. */
#include "scenes/families/lathe.h"

#include <stdlib.h>

ffx_mesh *lathe_mesh(ffx_context *context, const lathe_ring *rings, int count, int sides, int axis,
                     float unit)
{
    const size_t vertex_count = (size_t)count * (size_t)sides;
    ffx_vec3 *vertices = calloc(vertex_count, sizeof *vertices);
    ffx_triangle *triangles = calloc(2 * vertex_count, sizeof *triangles);
    if (!vertices || !triangles)
        abort();
    size_t triangle_count = 0;
    for (int ring = 0; ring < count; ring++)
        for (int side = 0; side < sides; side++) {
            const double angle = 2 * FFX_PI * side / sides;
            const float a = rings[ring].radius * cos(angle), b = rings[ring].radius * sin(angle);
            const float height = rings[ring].height;
            const uint32_t here = ring * sides + side, next = ring * sides + (side + 1) % sides;
            vertices[here] = v3_scale(axis == 1 ? v3(a, height, b) : v3(a, -b, height), unit);
            if (ring + 1 < count && rings[ring].radius > 0)
                triangles[triangle_count++] = (ffx_triangle){here, here + sides, next};
            if (ring + 1 < count && rings[ring + 1].radius > 0)
                triangles[triangle_count++] = (ffx_triangle){next, here + sides, next + sides};
        }
    ffx_mesh *mesh;
    must(ffx_mesh_create(context, vertices, vertex_count, triangles, triangle_count, &mesh));
    free(vertices);
    free(triangles);
    return mesh;
}

float lathe_radius(float a, float b, int sides)
{
    const float sector = 2 * (float)FFX_PI / (float)sides, angle = atan2f(b, a);
    const float middle = (floorf(angle / sector) + 0.5f) * sector;
    return sqrtf(a * a + b * b) * cosf(angle - middle) / cosf(sector / 2);
}
