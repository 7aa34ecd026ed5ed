/* Wavefront OBJ, which has no place for velocities or attributes. */
#include "geometry/mesh.h"
#include "io/formats.h"

/* Nine digits give every float back. */
static void put_vectors(ffx_output *output, const char *keyword, const ffx_vec3 *v, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ffx_output_text(output, "%s %.9g %.9g %.9g\n", keyword, v[i].x, v[i].y, v[i].z);
}

void ffx_write_obj(ffx_output *output, const void *content)
{
    const ffx_mesh *mesh = content;
    ffx_output_text(output, "# libfluidfx mesh\n");
    put_vectors(output, "v", mesh->vertices, mesh->vertex_count);
    if (mesh->normals)
        put_vectors(output, "vn", mesh->normals, mesh->vertex_count);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const ffx_triangle t = mesh->triangles[i];
        const uint32_t a = t.a + 1, b = t.b + 1, c = t.c + 1;
        if (mesh->normals)
            ffx_output_text(output, "f %u//%u %u//%u %u//%u\n", a, a, b, b, c, c);
        else
            ffx_output_text(output, "f %u %u %u\n", a, b, c);
    }
}
