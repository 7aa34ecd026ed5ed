/* Meshes from polygons, by ear clipping (Meisters 1975, "Polygons have ears"). A convex polygon
 * becomes a fan. */
#include "geometry/mesh.h"

#include "core/memory.h"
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

/* Writes count - 2 triangles, wound as the polygon is. It uses up `corners`. */
static void triangulate(const ffx_vec3 *vertices, uint32_t *corners, size_t count,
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

static ffx_status check_polygons(const uint32_t *corners, size_t corner_count,
                                 const uint32_t *sizes, size_t polygon_count, size_t vertex_count)
{
    size_t sum = 0;
    for (size_t i = 0; i < polygon_count; i++) {
        if (sizes[i] < 3)
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "sizes[%zu] is %u, but a polygon has at least 3 corners", i, sizes[i]);
        sum += sizes[i];
    }
    if (sum != corner_count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "corners has %zu entries, but sizes add up to %zu",
                        corner_count, sum);
    for (size_t i = 0; i < corner_count; i++)
        if (corners[i] >= vertex_count)
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "corners[%zu] is %u, but there are %zu vertices; indices start at 0", i,
                            corners[i], vertex_count);
    return FFX_OK;
}

static ffx_status fill_triangles(ffx_mesh *mesh, const uint32_t *corners, const uint32_t *sizes,
                                 size_t polygon_count)
{
    FFX_TRY(FFX_RESERVE(mesh->handle.context, mesh->opens_quad, mesh->triangle_count));
    uint32_t *scratch = NULL;
    for (size_t i = 0, next = 0; i < polygon_count; next += sizes[i] - 2, corners += sizes[i++]) {
        FFX_TRY(FFX_RESERVE(mesh->handle.context, scratch, sizes[i]));
        memcpy(scratch, corners, sizes[i] * sizeof *corners);
        triangulate(mesh->vertices, scratch, sizes[i], &mesh->triangles[next]);
        mesh->opens_quad[next] = sizes[i] == 4;
    }
    ffx_free(scratch);
    return FFX_OK;
}

ffx_status ffx_mesh_create_polygons(ffx_context *context, const ffx_vec3 *vertices,
                                    size_t vertex_count, const uint32_t *corners,
                                    size_t corner_count, const uint32_t *sizes,
                                    size_t polygon_count, ffx_mesh **mesh)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(mesh);
    if (corner_count > 0)
        FFX_REQUIRE(corners);
    if (polygon_count > 0)
        FFX_REQUIRE(sizes);
    FFX_TRY(ffx_check_vec3_array("vertices", vertices, vertex_count));
    FFX_TRY(check_polygons(corners, corner_count, sizes, polygon_count, vertex_count));

    ffx_mesh *made;
    FFX_TRY(ffx_mesh_allocate(context, vertex_count, corner_count - 2 * polygon_count, &made));
    for (size_t i = 0; i < vertex_count; i++)
        made->vertices[i] = vertices[i];
    const ffx_status status = fill_triangles(made, corners, sizes, polygon_count);
    if (status == FFX_OK)
        *mesh = made;
    else
        ffx_mesh_destroy(made);
    return status;
}
