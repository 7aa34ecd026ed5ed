/* Meshes in plain arrays, made and improved without the library. */
#ifndef TESTS_SCENES_CLOTH_PLAIN_MESH_H
#define TESTS_SCENES_CLOTH_PLAIN_MESH_H

#include "scenes/scene.h"

/* Zeroed, it is empty. */
typedef struct plain_mesh {
    ffx_vec3 *vertices;
    uint32_t *corners; /* `sides` for each face. */
    size_t vertex_count, face_count;
    uint32_t sides; /* 3 or 4. */
} plain_mesh;

typedef enum panel_style {
    PANEL_GRID,        /* Quads, for ffx_mesh_create_grid(). */
    PANEL_QUADS,       /* The same, as polygons. */
    PANEL_SPLIT_QUADS, /* Triangles whose diagonals all run the same way. */
    PANEL_IRREGULAR,   /* The Delaunay triangles of scattered points. */
    PANEL_STYLES
} panel_style;

extern const char *const panel_style_names[PANEL_STYLES];

/* A flat panel with the arguments and the order of vertices of ffx_mesh_create_grid(). In every
 * style its border is evenly spaced. */
plain_mesh plain_panel(panel_style style, ffx_vec3 origin, ffx_vec3 u, ffx_vec3 v, uint32_t columns,
                       uint32_t rows);

/* Negative on one side of a surface, and about the distance from it. */
typedef float (*plain_field)(ffx_vec3 point);

/* Irregular triangles, with edges of about `cell`, on the zero set of `surface` within `bounds`.
 * Unless it is NULL, `cut` takes away the parts where it is positive. */
plain_mesh plain_contour(plain_field surface, plain_field cut, ffx_box bounds, float cell);

uint32_t plain_add_vertex(plain_mesh *mesh, ffx_vec3 position);
void plain_add_face(plain_mesh *mesh, const uint32_t *corners);
/* Adds a copy of `piece`, which shares no vertex with what is there. */
void plain_append(plain_mesh *mesh, const plain_mesh *piece);
/* A copy in which vertices within `tolerance` of each other are one. `merged` gets the new index of
 * each old vertex. */
plain_mesh plain_weld(const plain_mesh *mesh, float tolerance, uint32_t *merged);
void plain_free(plain_mesh *mesh);

/* The library's copy, which the caller destroys. */
ffx_mesh *plain_to_mesh(ffx_context *context, const plain_mesh *mesh);

#endif
