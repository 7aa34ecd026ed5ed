/* Meshes from polygons, by ear clipping (Meisters 1975, "Polygons have ears"). A convex polygon
 * becomes a fan. */
#include "geometry/mesh.h"

#include "core/memory.h"
#include "geometry/bvh/bvh.h"

#include <inttypes.h>

#define CLIPPED UINT32_MAX
#define TESTS_PER_CORNER 1000 /* In ffx_clip_ears. */

typedef struct ring_entry {
    uint32_t before, after; /* `after` is CLIPPED once the corner is cut off. */
} ring_entry;

/* The polygon that is being triangulated, and scratch that is reused for each polygon. */
typedef struct ear_clipper {
    ffx_context *context;
    const ffx_vec3 *vertices;
    const uint32_t *corners;
    uint32_t count;
    ffx_vec3 normal;
    ring_entry *ring;
    ffx_box *projected; /* Each corner projected along the normal, with a margin for rounding. */
    ffx_bvh tree;       /* Over `projected`: an ear is tested only against corners near it. */
    uint64_t tests, max_tests;
} ear_clipper;

static ffx_vec3 corner_at(const ear_clipper *polygon, size_t index)
{
    return polygon->vertices[polygon->corners[index % polygon->count]];
}

/* The area of the triangle abc: positive if it is wound as the polygon is. */
static double signed_area(const ear_clipper *polygon, ffx_vec3 a, ffx_vec3 b, ffx_vec3 c)
{
    const ffx_vec3 area = ffx_facet_area(&(ffx_facet){{a, b, c}}), n = polygon->normal;
    return (double)area.x * n.x + (double)area.y * n.y + (double)area.z * n.z;
}

/* The polygon's unit normal, or 0 if it has no area. */
static ffx_vec3 find_normal(const ear_clipper *polygon)
{
    double sum[3] = {0}; /* The square of an area can pass a float's range. */
    for (size_t i = 2; i < polygon->count; i++) {
        const ffx_vec3 area = ffx_facet_area(&(ffx_facet){
            {corner_at(polygon, 0), corner_at(polygon, i - 1), corner_at(polygon, i)}});
        for (int axis = 0; axis < 3; axis++)
            sum[axis] += v3_get(area, axis);
    }
    const double length = sqrt(sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]);
    return length > 0 ? v3(sum[0] / length, sum[1] / length, sum[2] / length) : v3_all(0);
}

static bool is_convex(const ear_clipper *polygon)
{
    for (size_t i = 0; i < polygon->count; i++)
        if (signed_area(polygon, corner_at(polygon, i), corner_at(polygon, i + 1),
                        corner_at(polygon, i + 2)) <= 0)
            return false;
    return true;
}

static ffx_status link_corners(ear_clipper *polygon)
{
    const uint32_t count = polygon->count;
    FFX_TRY(FFX_RESERVE(polygon->context, polygon->ring, count));
    FFX_TRY(FFX_RESERVE(polygon->context, polygon->projected, count));
    const ffx_vec3 u = v3_perpendicular(polygon->normal), v = v3_cross(polygon->normal, u);
    for (uint32_t i = 0; i < count; i++) {
        const ffx_vec3 offset = v3_sub(corner_at(polygon, i), corner_at(polygon, 0));
        const ffx_vec3 in_plane = v3(v3_dot(offset, u), v3_dot(offset, v), 0);
        polygon->projected[i] =
            box_expand((ffx_box){in_plane, in_plane}, 1e-6f * v3_length(offset));
        polygon->ring[i] = (ring_entry){(i + count - 1) % count, (i + 1) % count};
    }
    return ffx_bvh_build(polygon->context, &polygon->tree, polygon->projected, count);
}

static bool is_ear(ear_clipper *polygon, uint32_t tip)
{
    const ring_entry ends = polygon->ring[tip];
    const ffx_vec3 a = corner_at(polygon, ends.before), b = corner_at(polygon, tip);
    const ffx_vec3 c = corner_at(polygon, ends.after);
    polygon->tests++;
    if (signed_area(polygon, a, b, c) <= 0)
        return false;
    const ffx_box *projected = polygon->projected;
    const ffx_box bounds =
        box_union(box_union(projected[ends.before], projected[tip]), projected[ends.after]);
    for (uint32_t cursor = 0, i; ffx_bvh_next(&polygon->tree, bounds, &cursor, &i);) {
        polygon->tests++;
        if (polygon->ring[i].after == CLIPPED)
            continue;
        /* A corner that coincides with one of the ear's does not block it: the bridge to a hole
         * visits its ends twice. */
        const ffx_vec3 p = corner_at(polygon, i);
        if (signed_area(polygon, a, b, p) >= 0 && signed_area(polygon, b, c, p) >= 0 &&
            signed_area(polygon, c, a, p) >= 0 && v3_distance(p, a) > 0 && v3_distance(p, b) > 0 &&
            v3_distance(p, c) > 0)
            return false;
    }
    return true;
}

static ffx_triangle clip(ear_clipper *polygon, uint32_t tip)
{
    const ring_entry ends = polygon->ring[tip];
    polygon->ring[ends.before].after = ends.after;
    polygon->ring[ends.after].before = ends.before;
    polygon->ring[tip].after = CLIPPED;
    const uint32_t *corners = polygon->corners;
    return (ffx_triangle){corners[ends.before], corners[tip], corners[ends.after]};
}

/* Stops at the last triangle, or when ears or tests run out. Returns the number of corners left. */
static uint32_t clip_while_possible(ear_clipper *polygon, ffx_triangle *triangles)
{
    const ring_entry *ring = polygon->ring;
    uint32_t tip = 1, left = polygon->count;
    for (uint32_t misses = 0; left > 3 && misses < left && polygon->tests <= polygon->max_tests;) {
        const uint32_t after = ring[tip].after;
        if (is_ear(polygon, tip)) {
            *triangles++ = clip(polygon, tip);
            tip = ring[after].after; /* Skipping a corner keeps the ears small. */
            left--;
            misses = 0;
        } else {
            tip = after;
            misses++;
        }
    }
    return left;
}

static void end_as_fan(ear_clipper *polygon, uint32_t left, ffx_triangle *triangles)
{
    uint32_t tip = 0;
    while (polygon->ring[tip].after == CLIPPED)
        tip++;
    for (; left > 2; left--)
        triangles[polygon->count - left] = clip(polygon, polygon->ring[tip].after);
}

static ffx_status clip_ears(ear_clipper *polygon, ffx_triangle *triangles)
{
    FFX_TRY(link_corners(polygon));
    const uint32_t left = clip_while_possible(polygon, triangles);
    if (left > 3 && polygon->tests > polygon->max_tests)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "a polygon of %u corners is so jagged or tangled that cutting takes "
                        "over %" PRIu64 " tests; split it, or export triangles",
                        polygon->count, polygon->max_tests);
    end_as_fan(polygon, left, triangles); /* A polygon that crosses itself runs out of ears. */
    return FFX_OK;
}

static void free_scratch(ear_clipper *polygon)
{
    ffx_free(polygon->ring);
    ffx_free(polygon->projected);
    ffx_bvh_free(&polygon->tree);
}

ffx_status ffx_clip_ears(ffx_context *context, const ffx_vec3 *vertices, const uint32_t *corners,
                         uint32_t count, ffx_triangle *triangles, bool *done)
{
    ear_clipper polygon = {.context = context,
                           .vertices = vertices,
                           .corners = corners,
                           .count = count,
                           .max_tests = (uint64_t)TESTS_PER_CORNER * count};
    polygon.normal = find_normal(&polygon);
    const ffx_status status = link_corners(&polygon);
    *done = status == FFX_OK && clip_while_possible(&polygon, triangles) == 3;
    if (*done)
        end_as_fan(&polygon, 3, triangles);
    free_scratch(&polygon);
    return status;
}

/* Writes count - 2 triangles, wound as the polygon is. */
static ffx_status triangulate(ear_clipper *polygon, ffx_triangle *triangles)
{
    polygon->normal = polygon->count > 3 ? find_normal(polygon) : v3_all(0);
    if (v3_length(polygon->normal) > 0 && !is_convex(polygon))
        return clip_ears(polygon, triangles);
    const uint32_t *corners = polygon->corners;
    for (size_t i = 2; i < polygon->count; i++)
        *triangles++ = (ffx_triangle){corners[0], corners[i - 1], corners[i]};
    return FFX_OK;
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
    ear_clipper polygon = {
        .context = mesh->handle.context,
        .vertices = mesh->vertices,
        .corners = corners,
        .max_tests = FFX_MAX_EAR_TESTS(mesh->triangle_count + 2 * polygon_count),
    };
    ffx_status status = FFX_OK;
    for (size_t i = 0, next = 0; i < polygon_count && status == FFX_OK; next += sizes[i++] - 2) {
        polygon.count = sizes[i];
        status = triangulate(&polygon, &mesh->triangles[next]);
        mesh->opens_quad[next] = sizes[i] == 4;
        polygon.corners += sizes[i];
    }
    free_scratch(&polygon);
    return status;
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
    /* A polygon gives two triangles fewer than it has corners, and at least one. */
    const size_t triangle_count =
        polygon_count > corner_count / 3 ? polygon_count : corner_count - 2 * polygon_count;
    FFX_TRY(ffx_mesh_check_counts(vertex_count, triangle_count));
    FFX_TRY(ffx_check_vec3_array("vertices", vertices, vertex_count));
    FFX_TRY(check_polygons(corners, corner_count, sizes, polygon_count, vertex_count));

    ffx_mesh *made;
    FFX_TRY(ffx_mesh_allocate(context, vertex_count, triangle_count, &made));
    for (size_t i = 0; i < vertex_count; i++)
        made->vertices[i] = vertices[i];
    const ffx_status status = fill_triangles(made, corners, sizes, polygon_count);
    if (status == FFX_OK)
        *mesh = made;
    else
        ffx_mesh_destroy(made);
    return status;
}
