/* Writes PLY, binary and little-endian. */
#include "io/formats.h"

#include "platform/compiler.h"

static void put_properties(ffx_output *output, const ffx_file_field *field)
{
    for (int component = 0; component < field->components; component++) {
        ffx_output_text(output, "property %s ", field->is_integer ? "uint" : "float");
        if (field->prefix)
            ffx_output_text(output, "%s%c\n", field->prefix, 'x' + component);
        else if (field->components > 1)
            ffx_output_text(output, "%s[%d]\n", field->name, component);
        else
            ffx_output_text(output, "%s\n", field->name);
    }
}

static void put_header(ffx_output *output, const ffx_file_content *content)
{
    ffx_output_text(output, "ply\nformat binary_little_endian 1.0\ncomment ");
    ffx_output_title(output, content);
    ffx_output_text(output, "element vertex %zu\n", content->point_count);
    for (size_t f = 0; f < content->field_count; f++)
        put_properties(output, &content->fields[f]);
    if (!content->particles)
        ffx_output_text(output, "element face %zu\nproperty list uchar int vertex_indices\n",
                        content->triangle_count);
    ffx_output_text(output, "end_header\n");
}

void ffx_write_ply(ffx_output *output, const void *file_content)
{
    const ffx_file_content *content = file_content;
    put_header(output, content);
    for (size_t i = 0; i < content->point_count; i++) {
        for (size_t f = 0; f < content->field_count; f++) {
            for (int component = 0; component < content->fields[f].components; component++) {
                const uint32_t bits =
                    ffx_to_little_endian(ffx_file_bits(&content->fields[f], i, component));
                ffx_output_bytes(output, &bits, sizeof bits);
            }
        }
    }
    for (size_t i = 0; i < content->triangle_count; i++) {
        const ffx_triangle t = content->triangles[i];
        const uint32_t corners[3] = {ffx_to_little_endian(t.a), ffx_to_little_endian(t.b),
                                     ffx_to_little_endian(t.c)};
        ffx_output_bytes(output, &(uint8_t){3}, 1);
        ffx_output_bytes(output, corners, sizeof corners);
    }
}
