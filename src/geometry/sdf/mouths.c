/* Finds the openings of a mesh, and compares each with the space behind it. A mouth's share of the
 * area would not do, since that falls as a vessel gets deeper. */
#include "geometry/sdf/mouths.h"

#include "core/memory.h"
#include "math/box.h"
#include "math/union_find.h"

/* The least radius of a mouth, in thicknesses of the mesh. A neck is a mouth even if it is narrow.
 * Where the surface heads across the opening, as round missing faces, it must be nearly as wide as
 * the space behind it. */
static const float NECK_RADIUS = 0.2f, FLUSH_RADIUS = 0.8f;
/* The least depth behind a mouth, in thicknesses. Behind a hole in a thin wall it is 1. */
static const float LEAST_DEPTH = 1.5f;

typedef struct rim_edge {
    ffx_vec3 from, to;
    ffx_vec3 normal; /* Of its facet. */
} rim_edge;

/* A chain of rim edges, and the cap that would close it. */
typedef struct opening {
    size_t edge_count;
    float perimeter;
    ffx_vec3 centre;
    ffx_vec3 area;       /* The cap's area vector, which points outwards. */
    ffx_vec3 rim_normal; /* The mean of the facets' normals along the rim. */
    bool backed;         /* The other side of a wall goes on past some of the rim. */
} opening;

typedef struct search {
    ffx_context *context;
    const ffx_oriented_mesh *oriented;
    rim_edge *rim;
    ffx_box *ends; /* Round both ends of each rim edge. */
    ffx_bvh bvh;   /* Of `ends`. */
    uint32_t *opening_of;
    opening *openings;
    uint32_t rim_count, opening_count;
} search;

static bool is_clear(const ffx_oriented_mesh *oriented, ffx_vec3 point, float radius)
{
    return ffx_bvh_nearest_within(&oriented->bvh, oriented->facets, point, NULL, radius).item ==
           FFX_BVH_NONE;
}

static rim_edge edge_of(const ffx_oriented_mesh *oriented, uint32_t edge)
{
    const ffx_facet *facet = &oriented->facets[edge / 3];
    return (rim_edge){facet->corners[edge % 3], facet->corners[(edge + 1) % 3],
                      v3_unit(ffx_facet_area(facet))};
}

/* Whether the facet is the other side of a thin wall, and no neighbour over a crack. It is off the
 * edge, and either faces the other way, or at a corner passes through the plane of the edge's
 * facet. */
static bool is_other_side(const rim_edge *edge, const ffx_facet *facet)
{
    const ffx_vec3 normal = v3_unit(ffx_facet_area(facet)),
                   middle = v3_lerp(edge->from, edge->to, 0.5f);
    const float gap = fabsf(v3_dot(v3_sub(middle, facet->corners[0]), normal));
    const float cosine = v3_dot(normal, edge->normal);
    bool above = false, below = false;
    for (int i = 0; i < 3; i++) {
        const float height = v3_dot(v3_sub(facet->corners[i], middle), edge->normal);
        above |= height > gap / 2;
        below |= height < -gap / 2;
    }
    return gap > FFX_ORIENTED_MESH_TOLERANCE &&
           (cosine < -0.5f || (cosine < 0.5f && above && below));
}

/* A step on from the edge in its facet's plane, which is long enough to pass a crack. */
static ffx_vec3 step_beyond(const rim_edge *edge)
{
    return v3_scale(v3_cross(v3_sub(edge->to, edge->from), edge->normal), FFX_CRACK);
}

uint32_t ffx_oriented_mesh_facet_beyond(const ffx_oriented_mesh *oriented, uint32_t edge)
{
    const rim_edge own = edge_of(oriented, edge);
    const ffx_vec3 beyond = step_beyond(&own);
    if (!(v3_length(beyond) > 0))
        return edge / 3;
    const ffx_vec3 probe = v3_add(v3_lerp(own.from, own.to, 0.5f), beyond);
    const float radius = 0.9f * v3_length(beyond);
    const ffx_facet *facets = oriented->facets;
    uint32_t item = ffx_bvh_nearest_within(&oriented->bvh, facets, probe, NULL, radius).item;
    if (item == FFX_BVH_NONE || !is_other_side(&own, &facets[item]))
        return item;
    const ffx_box reach = box_expand((ffx_box){probe, probe}, radius);
    for (uint32_t cursor = 0; ffx_bvh_next(&oriented->bvh, reach, &cursor, &item);)
        if (v3_length(ffx_facet_offset(&facets[item], probe)) < radius &&
            !is_other_side(&own, &facets[item]))
            return item;
    return FFX_BVH_NONE;
}

static ffx_status collect_rim(search *s, const uint32_t *edges, size_t count)
{
    for (size_t n = 0; n < count; n++) {
        if (ffx_oriented_mesh_facet_beyond(s->oriented, edges[n]) == FFX_BVH_NONE) {
            FFX_TRY(FFX_GROW(s->context, s->rim, s->rim_count + 1));
            s->rim[s->rim_count++] = edge_of(s->oriented, edges[n]);
        }
    }
    return FFX_OK;
}

/* Joins edges by where they end, and not by their vertices, so that a rim continues over seams. */
static ffx_status label_openings(search *s)
{
    FFX_TRY(FFX_RESERVE(s->context, s->ends, 2 * (size_t)s->rim_count));
    FFX_TRY(FFX_RESERVE(s->context, s->opening_of, s->rim_count));
    for (uint32_t n = 0; n < s->rim_count; n++) {
        const rim_edge *edge = &s->rim[n];
        const float reach = FFX_CRACK * v3_distance(edge->from, edge->to);
        s->ends[2 * n] = box_expand((ffx_box){edge->from, edge->from}, reach);
        s->ends[2 * n + 1] = box_expand((ffx_box){edge->to, edge->to}, reach);
        s->opening_of[n] = n;
    }
    FFX_TRY(ffx_bvh_build(s->context, &s->bvh, s->ends, 2 * (size_t)s->rim_count));
    for (uint32_t end = 0; end < 2 * s->rim_count; end++)
        for (uint32_t cursor = 0, other; ffx_bvh_next(&s->bvh, s->ends[end], &cursor, &other);)
            union_find_merge(s->opening_of, end / 2, other / 2);
    for (uint32_t n = 0; n < s->rim_count; n++)
        s->opening_of[n] = union_find_label(s->opening_of, n, &s->opening_count);
    return FFX_OK;
}

static ffx_status measure_openings(search *s)
{
    FFX_TRY(FFX_RESERVE(s->context, s->openings, s->opening_count));
    for (uint32_t n = 0; n < s->rim_count; n++) {
        const rim_edge *edge = &s->rim[n];
        opening *own = &s->openings[s->opening_of[n]];
        const float length = v3_distance(edge->from, edge->to);
        own->edge_count++;
        own->perimeter += length;
        const float share = length / own->perimeter;
        own->centre = v3_lerp(own->centre, v3_lerp(edge->from, edge->to, 0.5f), share);
        own->rim_normal = v3_lerp(own->rim_normal, edge->normal, share);
    }
    for (uint32_t n = 0; n < s->rim_count; n++) {
        opening *own = &s->openings[s->opening_of[n]];
        const ffx_facet cap = {{own->centre, s->rim[n].to, s->rim[n].from}};
        own->area = v3_add(own->area, ffx_facet_area(&cap));
    }
    return FFX_OK;
}

/* Twice the capped mesh's volume over its area: a tube's radius, or a plate's thickness. */
static float thickness_of(const search *s)
{
    const ffx_vec3 centre = ffx_box_center(s->oriented->bvh.nodes->bounds);
    double volume = 0, area = 0;
    for (const ffx_facet *facet = s->oriented->facets;
         facet < s->oriented->facets + s->oriented->count; facet++) {
        volume += v3_dot(ffx_facet_area(facet), v3_sub(facet->corners[0], centre)) / 3.0;
        area += v3_length(ffx_facet_area(facet));
    }
    for (const opening *cap = s->openings; cap < s->openings + s->opening_count; cap++) {
        volume += v3_dot(cap->area, v3_sub(cap->centre, centre)) / 3.0;
        area += v3_length(cap->area);
    }
    return (float)(2 * fabs(volume) / area);
}

static void find_backed_openings(search *s, float thickness)
{
    for (uint32_t n = 0; n < s->rim_count; n++) {
        const rim_edge *edge = &s->rim[n];
        opening *own = &s->openings[s->opening_of[n]];
        const ffx_vec3 step = step_beyond(edge);
        const ffx_vec3 probe = v3_add(v3_lerp(edge->from, edge->to, 0.5f), step);
        const float bend = v3_length(step); /* How far the wall may leave the facet's plane. */
        const ffx_vec3 front = v3_add_scaled(probe, edge->normal, bend),
                       back = v3_add_scaled(probe, edge->normal, -bend - LEAST_DEPTH * thickness);
        own->backed = own->backed || ffx_oriented_mesh_cross(s->oriented, front, back).exits > 0;
    }
}

static bool is_blocked(ffx_passages ray)
{
    return ray.entries + ray.exits > 0;
}

/* In front of a mouth about half the view is free, and in a cavity only that through holes. */
static bool is_in_cavity(const ffx_oriented_mesh *oriented, ffx_vec3 point)
{
    int free_views = 0;
    for (int view = 0; view < FFX_ORIENTED_MESH_VIEWS; view++)
        free_views += !is_blocked(ffx_oriented_mesh_view(oriented, point, view));
    return free_views < FFX_ORIENTED_MESH_VIEWS / 4 && !ffx_oriented_mesh_contains(oriented, point);
}

/* That of a round opening, and about the width of a slit. */
static float radius_of(const opening *hole)
{
    return 2 * v3_length(hole->area) / hole->perimeter;
}

/* Whether the axis of the opening leads from `front` through a wall that has a cavity on one side.
 * Where a thin wall curves, the rod may begin beyond its other side, or end short of it. */
static bool is_in_hollow_wall(const ffx_oriented_mesh *oriented, const opening *hole,
                              ffx_vec3 front)
{
    const ffx_vec3 out = v3_unit(hole->area);
    const float size = v3_length(ffx_box_size(oriented->bvh.nodes->bounds));
    const ffx_vec3 far = v3_add_scaled(front, out, size),
                   deep = v3_add_scaled(hole->centre, out, -radius_of(hole));
    return (is_blocked(ffx_oriented_mesh_cross(oriented, front, far)) &&
            is_in_cavity(oriented, front)) ||
           (ffx_oriented_mesh_cross(oriented, front, deep).exits > 0 &&
            is_in_cavity(oriented, deep));
}

static bool is_mouth(const ffx_oriented_mesh *oriented, const opening *hole, float thickness)
{
    const ffx_vec3 out = v3_unit(hole->area);
    const float radius = radius_of(hole), flush = max_f(v3_dot(hole->rim_normal, out), 0);
    /* Three edges are one missing triangle, however coarse the mesh. */
    if (hole->edge_count <= 3 || !(thickness > 0) ||
        !(radius > thickness * (NECK_RADIUS + flush * (FLUSH_RADIUS - NECK_RADIUS))))
        return false;
    /* A rod must go in from outside, so the opening is not buried, nor the outline of a fin. */
    const float step = min_f(radius, thickness) / 4;
    for (int n = -2; (float)n * step <= LEAST_DEPTH * thickness; n++)
        if (!is_clear(oriented, v3_add_scaled(hole->centre, out, (float)-n * step), step / 2))
            return false;
    const ffx_vec3 front = v3_add_scaled(hole->centre, out, 2 * step);
    if (ffx_oriented_mesh_contains(oriented, front))
        return false;
    return !hole->backed || !is_in_hollow_wall(oriented, hole, front);
}

static ffx_status find(search *s, const uint32_t *edges, size_t count, float *width)
{
    FFX_TRY(collect_rim(s, edges, count));
    if (s->rim_count == 0)
        return FFX_OK;
    FFX_TRY(label_openings(s));
    FFX_TRY(measure_openings(s));
    const float thickness = thickness_of(s);
    find_backed_openings(s, thickness);
    for (const opening *hole = s->openings; hole < s->openings + s->opening_count; hole++)
        if (2 * radius_of(hole) > *width && is_mouth(s->oriented, hole, thickness))
            *width = 2 * radius_of(hole);
    return FFX_OK;
}

ffx_status ffx_oriented_mesh_find_mouth(ffx_context *context, const ffx_oriented_mesh *oriented,
                                        const uint32_t *edges, size_t count, float *width)
{
    search s = {.context = context, .oriented = oriented};
    *width = 0;
    const ffx_status status = find(&s, edges, count, width);
    ffx_free(s.rim);
    ffx_free(s.ends);
    ffx_bvh_free(&s.bvh);
    ffx_free(s.opening_of);
    ffx_free(s.openings);
    return status;
}
