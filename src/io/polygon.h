/* Cuts a file's polygons into triangles. */
#ifndef FFX_IO_POLYGON_H
#define FFX_IO_POLYGON_H

#include <libfluidfx.h>

/* Writes count - 2 triangles, wound as the polygon is, which may be concave. It uses up `corners`,
 * which are at least 3 indices into `vertices`. */
void ffx_triangulate(const ffx_vec3 *vertices, uint32_t *corners, size_t count,
                     ffx_triangle *triangles);

#endif
