/* The signed distance field of a solid mesh, on three levels. The device compiles this too.
 *
 * Space round the mesh is cut into bricks of 4^3 cells. A brick far from the surface is
 * interpolated from its corners, and one near it from its own 5^3 nodes. A cell where that would be
 * wrong, at a sharp edge or a thin wall, is measured against the triangles themselves. */
#ifndef FFX_GEOMETRY_SDF_FIELD_H
#define FFX_GEOMETRY_SDF_FIELD_H

#include "geometry/sdf/oriented_mesh.h"

enum {
    FFX_FIELD_BRICK = 4,
    FFX_FIELD_SIDE = FFX_FIELD_BRICK + 1,
    FFX_FIELD_NODES = FFX_FIELD_SIDE * FFX_FIELD_SIDE * FFX_FIELD_SIDE,
};

typedef struct ffx_field_brick {
    uint64_t exact_cells; /* A bit for each cell that needs the triangles, x fastest. */
    float distances[FFX_FIELD_NODES];
} ffx_field_brick;

/* Slots of bricks that have no nodes of their own. */
#define FFX_FIELD_FLAT UINT32_MAX         /* The distance is linear in the brick. */
#define FFX_FIELD_CURVED (UINT32_MAX - 1) /* Not linear: queries give a lower bound. */

/* Lengths are in cells, from the grid's lowest corner, except where metres are named. */
typedef struct ffx_field {
    float cell_size, cells_per_metre;
    ffx_vec3 center, half_size;  /* Of the mesh's bounds. */
    int size[3];                 /* In bricks. */
    FFX_POINTER(float) corners;  /* Distances at the bricks' corners, x fastest. */
    FFX_POINTER(uint32_t) slots; /* Per brick: its index in `bricks`, or FFX_FIELD_FLAT/CURVED. */
    FFX_POINTER(ffx_field_brick) bricks;
    ffx_oriented_mesh oriented; /* Decides what is inside. */
    ffx_oriented_mesh exposed;  /* `oriented` without its buried faces, or empty if it has none. */
} ffx_field;

/* The signed distance in metres, at a point in metres from the centre of the mesh's bounds.
 * `normal` may be NULL. */
FFX_QUERY float ffx_field_distance(GLOBAL const ffx_field *field, ffx_vec3 point, ffx_vec3 *normal);

/* Converts a point in metres from the centre of the mesh's bounds to grid coordinates, in cells. In
 * 2D, `section` is the unit normal of the scene's plane. In 3D it is NULL. */
FFX_QUERY ffx_vec3 ffx_field_to_cells(GLOBAL const ffx_field *field, ffx_vec3 point,
                                      const ffx_vec3 *section);

/* The exact signed distance within the plane through `point` whose unit normal is `section`. It is
 * infinite if the plane misses the mesh. */
FFX_QUERY float ffx_field_section_distance(GLOBAL const ffx_field *field, ffx_vec3 point,
                                           ffx_vec3 section, ffx_vec3 *normal);

/* The facets that distances are measured to. */
static inline GLOBAL const ffx_oriented_mesh *ffx_field_surface(GLOBAL const ffx_field *field)
{
    return field->exposed.count > 0 ? &field->exposed : &field->oriented;
}

/* The outward unit normal at a point whose nearest facet and side are known. */
FFX_QUERY ffx_vec3 ffx_field_normal(GLOBAL const ffx_field *field, ffx_nearest nearest,
                                    bool inside);

#ifndef FFX_ON_DEVICE

/* `resolution` is the number of cells along the mesh's longest side. `bounds` gets the bounds of
 * its triangles. */
ffx_status ffx_field_create(ffx_context *context, const ffx_mesh *mesh, int resolution,
                            ffx_box *bounds, ffx_field **field);
/* Whether ffx_field_create would refuse the mesh as a vessel with a mouth. */
ffx_status ffx_field_find_mouth(ffx_context *context, const ffx_mesh *mesh, int resolution,
                                bool *found);
void ffx_field_destroy(ffx_field *field);

#endif

#endif
