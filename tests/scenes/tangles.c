/* Builds the inputs of tangles.h. */
#include "scenes/tangles.h"

#include <stdlib.h>

ffx_vec3 tangle_point(uint64_t seed)
{
    return v3(hash_unit(3 * seed), hash_unit(3 * seed + 1), hash_unit(3 * seed + 2));
}

ffx_mesh *tangle_tetrahedra(ffx_context *context, size_t count, bool shared)
{
    static const ffx_triangle faces[4] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
    ffx_vec3 *vertices = malloc(4 * count * sizeof *vertices);
    ffx_triangle *triangles = malloc(4 * count * sizeof *triangles);
    for (uint32_t i = 0; i < 4 * count; i++) {
        const uint32_t first = shared ? 0 : i - i % 4;
        const ffx_triangle face = faces[i % 4];
        vertices[i] = tangle_point(i);
        triangles[i] = (ffx_triangle){first + face.a, first + face.b, first + face.c};
    }
    ffx_mesh *mesh;
    must(ffx_mesh_create(context, vertices, shared ? 4 : 4 * count, triangles, 4 * count, &mesh));
    free(vertices);
    free(triangles);
    return mesh;
}

ffx_particles *tangle_pile(ffx_context *context, size_t count)
{
    ffx_vec3 *positions = malloc(count * sizeof *positions);
    for (size_t i = 0; i < count; i++)
        positions[i] = v3_all(0.5f);
    ffx_particles *pile = scene_water(context, 0.02f, 3);
    must(ffx_particles_add(pile, positions, NULL, NULL, count));
    free(positions);
    return pile;
}
