/* Writes Wavefront OBJ, which has no place for velocities or attributes. */
#include "geometry/mesh.h"
#include "io/formats.h"

#include <stdio.h>

/* Nine significant digits are enough to read every float back exactly. */
static int format_vector(char *line, const char *keyword, ffx_vec3 v)
{
    return snprintf(line, FFX_OUTPUT_ROW, "%s %.9g %.9g %.9g\n", keyword, v.x, v.y, v.z);
}

static int format_vertex(char *line, const void *content, size_t index)
{
    const ffx_mesh *mesh = content;
    return format_vector(line, "v", mesh->vertices[index]);
}

static int format_normal(char *line, const void *content, size_t index)
{
    const ffx_mesh *mesh = content;
    return format_vector(line, "vn", mesh->normals[index]);
}

static int format_face(char *line, const void *content, size_t index)
{
    const ffx_mesh *mesh = content;
    const ffx_triangle t = mesh->triangles[index];
    const uint32_t a = t.a + 1, b = t.b + 1, c = t.c + 1;
    if (mesh->normals)
        return snprintf(line, FFX_OUTPUT_ROW, "f %u//%u %u//%u %u//%u\n", a, a, b, b, c, c);
    return snprintf(line, FFX_OUTPUT_ROW, "f %u %u %u\n", a, b, c);
}

void ffx_write_obj(ffx_output *output, const void *content)
{
    const ffx_mesh *mesh = content;
    ffx_output_text(output, "# libfluidfx mesh\n");
    ffx_output_rows(output, format_vertex, mesh, mesh->vertex_count);
    if (mesh->normals)
        ffx_output_rows(output, format_normal, mesh, mesh->vertex_count);
    ffx_output_rows(output, format_face, mesh, mesh->triangle_count);
}
