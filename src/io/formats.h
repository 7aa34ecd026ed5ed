/* A particle set or a mesh as the writers see it, and the writers. */
#ifndef FFX_IO_FORMATS_H
#define FFX_IO_FORMATS_H

#include "io/output.h"
#include "storage/attributes.h"

/* A named value on each point, whose components are floats or unsigned integers of 32 bits. */
typedef struct ffx_file_field {
    char name[3 * FFX_MAX_NAME]; /* One word of ASCII: other bytes are spelled %XX. */
    const char *prefix;          /* Unless NULL, PLY names the components <prefix>x, y and z. */
    bool is_integer;
    int components;
    const void *first[FFX_MAX_COMPONENTS]; /* Each component of point 0. */
    size_t stride;                         /* Bytes from one point to the next. */
} ffx_file_field;

typedef struct ffx_file_content {
    const ffx_particles_config *particles; /* The settings of a particle set; NULL for a mesh. */
    size_t point_count, triangle_count;
    const ffx_triangle *triangles;
    /* Positions, then velocities if there are any, then the rest. */
    ffx_file_field fields[4 + FFX_MAX_ATTRIBUTES];
    size_t field_count;
    bool has_velocity;
} ffx_file_content;

static inline uint32_t ffx_file_bits(const ffx_file_field *field, size_t point, int component)
{
    uint32_t bits;
    memcpy(&bits, (const char *)field->first[component] + point * field->stride, sizeof bits);
    return bits;
}

/* The line that marks a file as ours and holds a set's settings. Python's reader looks for it. */
static inline void ffx_output_title(ffx_output *output, const ffx_file_content *content)
{
    const ffx_particles_config *set = content->particles;
    if (set)
        ffx_output_text(output, "libfluidfx particles spacing=%.9g density=%.9g dimensions=%d\n",
                        set->spacing, set->density, set->dimensions);
    else
        ffx_output_text(output, "libfluidfx mesh\n");
}

ffx_writer ffx_write_vtk, ffx_write_ply; /* Their content is an ffx_file_content. */
ffx_writer ffx_write_obj;                /* Its content is an ffx_mesh. */

#endif
