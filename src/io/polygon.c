/* Ear clipping (Meisters 1975, "Polygons have ears"). A convex polygon becomes a fan. */
#include "io/polygon.h"

#include "geometry/facet.h"

#include <string.h>

typedef struct outline {
    const ffx_vec3 *vertices;
    uint32_t *corners;
    size_t count;
    ffx_vec3 normal;
} outline;

static ffx_vec3 corner_at(const outline *polygon, size_t index)
{
    return polygon->vertices[polygon->corners[index % polygon->count]];
}

/* Positive if a, b, c turn the way that the polygon does. */
static double turn(const outline *polygon, ffx_vec3 a, ffx_vec3 b, ffx_vec3 c)
{
    const ffx_vec3 area = ffx_facet_area(&(ffx_facet){{a, b, c}}), n = polygon->normal;
    return (double)area.x * n.x + (double)area.y * n.y + (double)area.z * n.z;
}

static bool is_convex(const outline *polygon)
{
    for (size_t i = 0; i < polygon->count; i++)
        if (turn(polygon, corner_at(polygon, i), corner_at(polygon, i + 1),
                 corner_at(polygon, i + 2)) <= 0)
            return false;
    return true;
}

static bool is_ear(const outline *polygon, size_t tip)
{
    const ffx_vec3 a = corner_at(polygon, tip + polygon->count - 1), b = corner_at(polygon, tip);
    const ffx_vec3 c = corner_at(polygon, tip + 1);
    if (turn(polygon, a, b, c) <= 0)
        return false;
    for (size_t i = tip + 2; i < tip + polygon->count - 1; i++) {
        /* The bridge to a hole visits its ends twice. */
        const ffx_vec3 p = corner_at(polygon, i);
        const bool repeats =
            v3_distance(p, a) == 0 || v3_distance(p, b) == 0 || v3_distance(p, c) == 0;
        if (!repeats && turn(polygon, a, b, p) >= 0 && turn(polygon, b, c, p) >= 0 &&
            turn(polygon, c, a, p) >= 0)
            return false;
    }
    return true;
}

void ffx_triangulate(const ffx_vec3 *vertices, uint32_t *corners, size_t count,
                     ffx_triangle *triangles)
{
    outline polygon = {vertices, corners, count, v3_all(0)};
    for (size_t i = 2; i < count; i++) {
        const ffx_facet part = {
            {vertices[corners[0]], vertices[corners[i - 1]], vertices[corners[i]]}};
        polygon.normal = v3_add(polygon.normal, ffx_facet_area(&part));
    }

    /* A polygon that is flattened or crosses itself runs out of ears, and ends as a fan too. */
    size_t misses = is_convex(&polygon) ? count : 0;
    for (size_t tip = 1; polygon.count > 3 && misses < polygon.count; tip %= polygon.count) {
        if (!is_ear(&polygon, tip)) {
            tip++;
            misses++;
            continue;
        }
        *triangles++ = (ffx_triangle){corners[(tip + polygon.count - 1) % polygon.count],
                                      corners[tip], corners[(tip + 1) % polygon.count]};
        memmove(&corners[tip], &corners[tip + 1], (--polygon.count - tip) * sizeof *corners);
        misses = 0;
    }
    for (size_t i = 2; i < polygon.count; i++)
        *triangles++ = (ffx_triangle){corners[0], corners[i - 1], corners[i]};
}
