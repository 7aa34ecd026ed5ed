/* A triangle mesh. Its indices are in range and its vertices finite. */
#ifndef FFX_GEOMETRY_MESH_H
#define FFX_GEOMETRY_MESH_H

#include "core/limits.h"
#include "storage/attributes.h"

struct ffx_mesh {
    ffx_handle handle;
    ffx_vec3 *vertices;
    ffx_vec3 *normals, *velocities; /* Per vertex. Each is NULL if the mesh has none. */
    ffx_attributes attributes;
    ffx_triangle *triangles;
    size_t vertex_count, triangle_count;
    size_t grid_columns; /* Vertices in a row if ffx_mesh_create_grid made it, or else 0. */
    bool *opens_quad;    /* Per triangle: whether it and the next were one quad. May be NULL. */
};

/* Returns FFX_ERROR_LIMIT if either count exceeds FFX_MAX_MESH_ELEMENTS. */
ffx_status ffx_mesh_check_counts(size_t vertex_count, size_t triangle_count);

/* Creates a mesh with zeroed arrays, which the caller fills before it hands the mesh out. */
ffx_status ffx_mesh_allocate(ffx_context *context, size_t vertex_count, size_t triangle_count,
                             ffx_mesh **mesh);

/* Gives the mesh zeroed normals and velocities. After a failure it can still be destroyed. */
ffx_status ffx_mesh_allocate_motion(ffx_mesh *mesh);

/* Cuts a polygon into count - 2 triangles that are wound as it is, and never into a fan. `done` is
 * false if it crosses itself, or is too jagged to be cut in about linear time. */
ffx_status ffx_clip_ears(ffx_context *context, const ffx_vec3 *vertices, const uint32_t *corners,
                         uint32_t count, ffx_triangle *triangles, bool *done);

/* Writes each vertex's unit, area-weighted normal; 0 for one without triangles. */
void ffx_mesh_find_normals(const ffx_mesh *mesh, ffx_vec3 *normals);

/* Finds an attribute, or makes it with zeros, for the caller to fill: columns[c][vertex]. */
ffx_status ffx_mesh_ensure_attribute(ffx_mesh *mesh, const char *name, int components,
                                     ffx_attribute **attribute);

#endif
