/* Which of a mesh's vertices are one vertex of the cloth, and which of its faces are repeats.
 *
 * The lowest vertex of a weld represents it. The others, its copies, keep their places in the
 * cloth's arrays, but no triangle uses them. The public calls map them to their representative. */
#ifndef FFX_CLOTH_MESH_WELDS_H
#define FFX_CLOTH_MESH_WELDS_H

#include "geometry/mesh.h"

typedef struct ffx_cloth_welds {
    uint32_t *original;       /* Per vertex: the one that it repeats in the mesh, or itself. */
    uint32_t *representative; /* Per vertex: the same, after sewing too. */
    uint32_t *next_copy;      /* Per vertex: the next higher one of its weld, or 0. */
    bool *is_repeat;          /* Per triangle of the mesh: the cloth leaves it out. */
    /* The vertices when a seam was last welded, or NULL. They tell which parts are neighbours. */
    ffx_vec3 *sewn_shape;
    size_t copy_count, repeat_count;
} ffx_cloth_welds;

/* Makes zeroed welds those of the mesh as it is given. Free them after a failure too. */
ffx_status ffx_cloth_welds_create(ffx_cloth_welds *welds, const ffx_mesh *mesh);
/* Finds the repeated vertices and faces, for welds that were just created. */
ffx_status ffx_cloth_welds_find(ffx_cloth_welds *welds, const ffx_mesh *mesh);
/* Sets `next_copy` and the counts. `representative` may be a forest of math/union_find.h. */
void ffx_cloth_welds_link(ffx_cloth_welds *welds, const ffx_mesh *mesh);
bool ffx_cloth_welds_equal(const ffx_cloth_welds *a, const ffx_cloth_welds *b,
                           const ffx_mesh *mesh);
void ffx_cloth_welds_free(ffx_cloth_welds *welds);

/* The vertex count of the weld that `vertex` represents. */
static inline uint32_t ffx_weld_size(const ffx_cloth_welds *welds, uint32_t vertex)
{
    uint32_t size = 1;
    while ((vertex = welds->next_copy[vertex]))
        size++;
    return size;
}

static inline ffx_triangle ffx_triangle_mapped(ffx_triangle triangle, const uint32_t *map)
{
    return (ffx_triangle){map[triangle.a], map[triangle.b], map[triangle.c]};
}

#endif
