/* Decides what a file holds of a particle set or a mesh, and in which format. */
#include "geometry/mesh.h"
#include "io/formats.h"
#include "particles/view.h"

#include "platform/compiler.h"

#include <stdio.h>
#include <string.h>

/* `extension` is in lower case, and the path's may be in either. */
static bool has_extension(const char *path, const char *extension)
{
    const char *given = strrchr(path, '.');
    if (!given || strlen(given) != strlen(extension))
        return false;
    for (; *given; given++, extension++)
        if ((*given >= 'A' && *given <= 'Z' ? *given - 'A' + 'a' : *given) != *extension)
            return false;
    return true;
}

static ffx_status choose_writer(const char *path, const char *choices, ffx_writer **writer)
{
    if (has_extension(path, ".vtk"))
        *writer = ffx_write_vtk;
    else if (has_extension(path, ".ply"))
        *writer = ffx_write_ply;
    else
        return ffx_fail(FFX_ERROR_ARGUMENT, "path is \"%s\" but must end in %s",
                        ffx_show_path(path).text, choices);
    return FFX_OK;
}

/* Copies a name with VTK's %XX escapes, which ParaView undoes. They also hide brackets, which
 * number the components in PLY, and the first letter of a name that VTK or meshio would take for a
 * keyword. */
static void escape(char *word, const char *name)
{
    const bool is_keyword = strcmp(name, "METADATA") == 0 || strcmp(name, "NULL_ARRAY") == 0;
    for (const char *c = name; *c; c++) {
        if (*c > ' ' && *c <= '~' && !strchr("%\"[]", *c) && !(is_keyword && c == name))
            *word++ = *c;
        else
            word += snprintf(word, sizeof "%XX", "%%%02X", (unsigned char)*c);
    }
    *word = 0;
}

static ffx_file_field *add_field(ffx_file_content *content, const char *name, int components,
                                 size_t stride)
{
    ffx_file_field *field = &content->fields[content->field_count++];
    *field = (ffx_file_field){.components = components, .stride = stride};
    escape(field->name, name);
    return field;
}

static void add_columns(ffx_file_content *content, const char *name, const char *prefix,
                        float *const *columns, int components)
{
    ffx_file_field *field = add_field(content, name, components, sizeof(float));
    field->prefix = prefix;
    for (int component = 0; component < components; component++)
        field->first[component] = columns[component];
}

static void add_vectors(ffx_file_content *content, const char *name, const char *prefix,
                        const ffx_vec3 *vectors)
{
    ffx_file_field *field = add_field(content, name, 3, sizeof *vectors);
    field->prefix = prefix;
    for (int axis = 0; axis < 3; axis++)
        field->first[axis] = (const char *)vectors + axis * sizeof(float);
}

/* Ids are written in two halves of 32 bits: PLY has no wider integer, and legacy VTK's long has 32
 * bits on Windows. */
static void add_ids(ffx_file_content *content, const ffx_particle_view *set)
{
    uint64_t all_bits = 0;
    for (size_t i = 0; i < set->count; i++)
        all_bits |= set->ids[i];
    for (int half = 0; half < (all_bits > UINT32_MAX ? 2 : 1); half++) {
        ffx_file_field *field = add_field(content, half ? "id_high" : "id", 1, sizeof *set->ids);
        field->is_integer = true;
        if (set->count > 0)
            field->first[0] = (const uint32_t *)set->ids + (FFX_IS_LITTLE_ENDIAN ? half : !half);
    }
}

/* VTK and PLY reserve the same names, so that what one format can hold the other can too. */
static ffx_status check_name_is_free(const ffx_file_content *content, const char *name)
{
    static const char *const of_particles[] = {"x",  "y",        "z",  "vx",      "vy",
                                               "vz", "velocity", "id", "id_high", NULL};
    static const char *const of_meshes[] = {"x",        "y",  "z",  "vx", "vy",     "vz",
                                            "velocity", "nx", "ny", "nz", "normal", NULL};
    for (const char *const *taken = content->particles ? of_particles : of_meshes; *taken; taken++)
        if (strcmp(name, *taken) == 0)
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "the attribute \"%s\" has a name that files use for the %s own "
                            "values; give it another",
                            name, content->particles ? "particles'" : "vertices'");
    return FFX_OK;
}

static ffx_status add_attributes(ffx_file_content *content, const ffx_attributes *table)
{
    const char *name;
    for (size_t index = 0; (name = ffx_attributes_name(table, index)); index++) {
        FFX_TRY(check_name_is_free(content, name));
        const ffx_attribute *attribute = ffx_attributes_find(table, name);
        add_columns(content, name, NULL, attribute->columns, attribute->components);
    }
    return FFX_OK;
}

ffx_status ffx_particles_write(const ffx_particles *particles, const char *path)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_REQUIRE(path);
    ffx_writer *writer;
    FFX_TRY(choose_writer(path, ".vtk or .ply", &writer));
    ffx_particle_view set;
    FFX_TRY(ffx_particles_read_access(particles, FFX_ALL_PARTS, &set));

    ffx_file_content content = {
        .particles = &set.config, .point_count = set.count, .has_velocity = true};
    add_columns(&content, "position", "", set.position, 3);
    add_columns(&content, "velocity", "v", set.velocity, 3);
    add_ids(&content, &set);
    FFX_TRY(add_attributes(&content, set.attributes));
    const ffx_handle *handle =
        (const void *)particles; /* Every handle starts with an ffx_handle. */
    return ffx_write_file(handle->context, path, writer, &content);
}

ffx_status ffx_mesh_write(const ffx_mesh *mesh, const char *path)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    FFX_REQUIRE(path);
    if (has_extension(path, ".obj"))
        return ffx_write_file(mesh->handle.context, path, ffx_write_obj, mesh);
    ffx_writer *writer;
    FFX_TRY(choose_writer(path, ".vtk, .ply or .obj", &writer));

    ffx_file_content content = {.point_count = mesh->vertex_count,
                                .triangle_count = mesh->triangle_count,
                                .triangles = mesh->triangles,
                                .has_velocity = mesh->velocities != NULL};
    add_vectors(&content, "position", "", mesh->vertices);
    if (mesh->velocities)
        add_vectors(&content, "velocity", "v", mesh->velocities);
    if (mesh->normals)
        add_vectors(&content, "normal", "n", mesh->normals);
    FFX_TRY(add_attributes(&content, &mesh->attributes));
    return ffx_write_file(mesh->handle.context, path, writer, &content);
}
