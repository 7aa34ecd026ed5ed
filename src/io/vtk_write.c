/* Writes legacy VTK 4.2, binary. It keeps to what meshio reads too: no POLYDATA, no NORMALS, and a
 * line break after each block. */
#include "io/formats.h"

#include "platform/compiler.h"

enum {
    VTK_VERTEX = 1,
    VTK_TRIANGLE = 5
};

static inline void put_u32(ffx_output *output, uint32_t bits)
{
    bits = ffx_to_big_endian(bits);
    ffx_output_bytes(output, &bits, sizeof bits);
}

static void put_field(ffx_output *output, const ffx_file_field *field, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (int component = 0; component < field->components; component++)
            put_u32(output, ffx_file_bits(field, i, component));
    ffx_output_text(output, "\n");
}

/* ParaView draws only cells, so each particle is written as a VTK_VERTEX cell. */
static void put_cells(ffx_output *output, const ffx_file_content *content)
{
    const size_t count = content->particles ? content->point_count : content->triangle_count;
    const uint32_t corners = content->particles ? 1 : 3;
    ffx_output_text(output, "CELLS %zu %zu\n", count, count * (1 + corners));
    for (size_t i = 0; i < count; i++) {
        put_u32(output, corners);
        if (content->particles) {
            put_u32(output, (uint32_t)i);
        } else {
            put_u32(output, content->triangles[i].a);
            put_u32(output, content->triangles[i].b);
            put_u32(output, content->triangles[i].c);
        }
    }
    ffx_output_text(output, "\nCELL_TYPES %zu\n", count);
    for (size_t i = 0; i < count; i++)
        put_u32(output, content->particles ? VTK_VERTEX : VTK_TRIANGLE);
    ffx_output_text(output, "\n");
}

/* By default VTK reads only the first SCALARS and the first VECTORS, but all of a FIELD. */
static void put_point_data(ffx_output *output, const ffx_file_content *content)
{
    const size_t count = content->point_count;
    const ffx_file_field *field = &content->fields[1],
                         *end = content->fields + content->field_count;
    if (field < end)
        ffx_output_text(output, "POINT_DATA %zu\n", count);
    if (content->has_velocity) {
        ffx_output_text(output, "VECTORS %s float\n", field->name);
        put_field(output, field++, count);
    }
    if (field < end)
        ffx_output_text(output, "FIELD FieldData %td\n", end - field);
    for (; field < end; field++) {
        ffx_output_text(output, "%s %d %zu %s\n", field->name, field->components, count,
                        field->is_integer ? "unsigned_int" : "float");
        put_field(output, field, count);
    }
}

void ffx_write_vtk(ffx_output *output, const void *file_content)
{
    const ffx_file_content *content = file_content;
    ffx_output_text(output, "# vtk DataFile Version 4.2\n");
    ffx_output_title(output, content);
    ffx_output_text(output, "BINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS %zu float\n",
                    content->point_count);
    put_field(output, &content->fields[0], content->point_count);
    put_cells(output, content);
    put_point_data(output, content);
}
