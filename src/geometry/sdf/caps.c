/* Chains the edges of a mesh's boundary into loops, and caps those that run round a hole. Edges are
 * chained first by their vertices. What is left is chained by where it ends, over cracks. */
#include "geometry/sdf/caps.h"

#include "core/memory.h"
#include "geometry/mesh.h"
#include "geometry/sdf/mouths.h"
#include "math/box.h"
#include "math/union_find.h"

#define NONE UINT32_MAX

enum {
    SHORT_LOOP = 48 /* Up to this many edges get the cap of least area, which takes cubic time. */
};

/* The least mean cosine between a cap and the facets at its rim. It is -1/3 for a tetrahedron's
 * missing face, and -1 round a fin, whose cap would lie on its back. */
static const float LEAST_COSINE = -0.5f;
/* The greatest area of a cap, over that of its shadow. It is sqrt(3) at a box's corner. */
static const float MOST_FOLDED = 2;

/* An edge that a cap needs. It runs against its facet's, between two joints. */
typedef struct rim_link {
    uint32_t edge, from, to;
    uint32_t next; /* Another link from the same joint, or NONE. */
    bool capped;
} rim_link;

typedef struct joint {
    uint32_t unused; /* The first link from here that has not been followed, or NONE. */
    uint32_t depth;  /* Where the path leaves here, or NONE. */
} joint;

typedef struct capper {
    ffx_context *context;
    const ffx_oriented_mesh *oriented;
    const ffx_mesh_boundary *boundary;
    double *volume; /* Unless NULL, holes get no caps, and add their volumes about `origin`. */
    ffx_vec3 origin;
    rim_link *links;
    joint *joints;
    uint32_t *path;    /* Of links. */
    bool *on_loop;     /* Per facet: whether it borders the present loop. */
    uint32_t *corners; /* The present loop's vertices. */
    ffx_triangle *caps;
    size_t link_count, cap_count;
    ffx_box *ends; /* Round both ends of each link. */
    ffx_bvh bvh;   /* Of `ends`. */
    uint32_t *joint_of;
} capper;

/* The vertex at which the edge starts if `end` is 0, or ends if it is 1. */
static uint32_t vertex_of(const capper *c, uint32_t edge, uint32_t end)
{
    const ffx_triangle t = c->oriented->triangles[edge / 3];
    return (uint32_t[]){t.a, t.b, t.c}[(edge + end) % 3];
}

/* Whether the surface stops at every edge, or goes on only at the far side of the same loop, as
 * it does across a missing sliver. */
static bool is_open(capper *c, const uint32_t *loop, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++)
        c->on_loop[c->links[loop[n]].edge / 3] = true;
    bool open = true;
    for (uint32_t n = 0; n < count && open; n++) {
        const uint32_t facet = ffx_oriented_mesh_facet_beyond(c->oriented, c->links[loop[n]].edge);
        open = facet == FFX_BVH_NONE || c->on_loop[facet];
    }
    for (uint32_t n = 0; n < count; n++)
        c->on_loop[c->links[loop[n]].edge / 3] = false;
    return open;
}

static ffx_facet facet_between(const capper *c, uint32_t i, uint32_t j, uint32_t k)
{
    return ffx_facet_of(c->boundary->vertices,
                        (ffx_triangle){c->corners[i], c->corners[j], c->corners[k]});
}

/* By dynamic programming. Among caps of equal area it takes short diagonals. */
static void span_least_area(const capper *c, uint32_t count, ffx_triangle *cap)
{
    float costs[SHORT_LOOP][SHORT_LOOP] = {{0}};
    uint8_t apexes[SHORT_LOOP][SHORT_LOOP] = {{0}};
    for (uint32_t span = 2; span < count; span++) {
        for (uint32_t i = 0, k = span; k < count; i++, k++) {
            for (uint32_t j = i + 1; j < k; j++) {
                const ffx_facet facet = facet_between(c, i, j, k);
                const ffx_vec3 base = v3_sub(facet.corners[2], facet.corners[0]);
                const float cost = costs[i][j] + costs[j][k] + v3_length(ffx_facet_area(&facet)) +
                                   1e-4f * v3_dot(base, base);
                if (j == i + 1 || cost < costs[i][k]) {
                    costs[i][k] = cost;
                    apexes[i][k] = (uint8_t)j;
                }
            }
        }
    }
    /* The triangles, by their places in the loop, are their own queue. */
    cap[0] = (ffx_triangle){0, apexes[0][count - 1], count - 1};
    for (uint32_t n = 0, found = 1; n < found; n++) {
        const ffx_triangle t = cap[n];
        if (t.b > t.a + 1)
            cap[found++] = (ffx_triangle){t.a, apexes[t.a][t.b], t.b};
        if (t.c > t.b + 1)
            cap[found++] = (ffx_triangle){t.b, apexes[t.b][t.c], t.c};
        cap[n] = (ffx_triangle){c->corners[t.a], c->corners[t.b], c->corners[t.c]};
    }
}

/* Sets `corners`, and returns the area of the loop's shadow, or 0 for a seam or a fin's outline. */
static float trace_outline(capper *c, const uint32_t *loop, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++)
        c->corners[n] = vertex_of(c, c->links[loop[n]].edge, 1);
    ffx_vec3 area = v3_all(0), rim_normals = v3_all(0);
    float perimeter = 0;
    for (uint32_t n = 0; n < count; n++) {
        const ffx_facet sector = facet_between(c, 0, n, (n + 1) % count);
        const ffx_facet *beside = &c->oriented->facets[c->links[loop[n]].edge / 3];
        const float length = v3_distance(sector.corners[1], sector.corners[2]);
        area = v3_add(area, ffx_facet_area(&sector));
        rim_normals = v3_add_scaled(rim_normals, v3_unit(ffx_facet_area(beside)), length);
        perimeter += length;
    }
    const bool is_hole = 2 * v3_length(area) > FFX_ORIENTED_MESH_TOLERANCE * perimeter &&
                         v3_dot(rim_normals, v3_unit(area)) > LEAST_COSINE * perimeter;
    return is_hole ? v3_length(area) : 0;
}

static void mark_capped(capper *c, const uint32_t *loop, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++)
        c->links[loop[n]].capped = true;
}

/* The volume between `origin` and a fan across the present loop. */
static double volume_under_loop(const capper *c, uint32_t count)
{
    ffx_vec3 hub = v3_all(0);
    for (uint32_t n = 0; n < count; n++)
        hub = v3_lerp(hub, c->boundary->vertices[c->corners[n]], 1 / (float)(n + 1));
    double volume = 0;
    for (uint32_t n = 0; n < count; n++) {
        const ffx_facet sector = {{hub, c->boundary->vertices[c->corners[n]],
                                   c->boundary->vertices[c->corners[(n + 1) % count]]}};
        volume += v3_dot(ffx_facet_area(&sector), v3_sub(hub, c->origin)) / 3.0;
    }
    return volume;
}

static ffx_status cap_loop(capper *c, const uint32_t *loop, uint32_t count)
{
    if (count < 3 || c->oriented->count + c->cap_count + count > FFX_MAX_MESH_ELEMENTS)
        return FFX_OK;
    const float shadow = trace_outline(c, loop, count);
    if (!(shadow > 0) || !is_open(c, loop, count))
        return FFX_OK;
    if (c->volume) {
        *c->volume += volume_under_loop(c, count);
        mark_capped(c, loop, count);
        return FFX_OK;
    }

    FFX_TRY(FFX_GROW(c->context, c->caps, c->cap_count + count - 2));
    ffx_triangle *cap = &c->caps[c->cap_count];
    bool spanned = true;
    if (count <= SHORT_LOOP)
        span_least_area(c, count, cap);
    else
        FFX_TRY(ffx_clip_ears(c->context, c->boundary->vertices, c->corners, count, cap, &spanned));
    double area = 0;
    for (uint32_t n = 0; n < count - 2 && spanned; n++) {
        const ffx_facet facet = ffx_facet_of(c->boundary->vertices, cap[n]);
        area += v3_length(ffx_facet_area(&facet));
    }
    if (!spanned || area > MOST_FOLDED * shadow)
        return FFX_OK;
    c->cap_count += count - 2;
    mark_capped(c, loop, count);
    return FFX_OK;
}

/* Follows each link once. A loop is cut off wherever the path meets itself, which parts holes that
 * touch at a vertex. The path backs out of dead ends. */
static ffx_status follow_links(capper *c, uint32_t at)
{
    for (uint32_t depth = 0;;) {
        joint *here = &c->joints[at];
        if (here->depth < depth) {
            const uint32_t start = here->depth;
            FFX_TRY(cap_loop(c, &c->path[start], depth - start));
            while (depth > start)
                c->joints[c->links[c->path[--depth]].from].depth = NONE;
        } else if (here->unused != NONE) {
            const rim_link *taken = &c->links[here->unused];
            here->depth = depth;
            c->path[depth++] = here->unused;
            here->unused = taken->next;
            at = taken->to;
        } else if (depth > 0) {
            at = c->links[c->path[--depth]].from;
            c->joints[at].depth = NONE;
        } else {
            return FFX_OK;
        }
    }
}

static ffx_status cap_loops(capper *c, size_t joint_count)
{
    FFX_TRY(FFX_RESERVE(c->context, c->joints, joint_count));
    for (size_t n = 0; n < joint_count; n++)
        c->joints[n] = (joint){NONE, NONE};
    for (uint32_t n = 0; n < c->link_count; n++) {
        c->links[n].next = c->joints[c->links[n].from].unused;
        c->joints[c->links[n].from].unused = n;
    }
    for (size_t n = 0; n < c->link_count; n++)
        FFX_TRY(follow_links(c, c->links[n].from));
    return FFX_OK;
}

static ffx_status cap_welded_loops(capper *c)
{
    const ffx_mesh_boundary *boundary = c->boundary;
    for (size_t n = 0; n < c->link_count; n++) {
        const uint32_t edge = boundary->edges[n];
        c->links[n] = (rim_link){.edge = edge,
                                 .from = boundary->welded[vertex_of(c, edge, 1)],
                                 .to = boundary->welded[vertex_of(c, edge, 0)]};
    }
    return cap_loops(c, boundary->vertex_count);
}

/* Drops the links that are capped or border a crack, and returns whether all were capped. */
static bool keep_open_links(capper *c)
{
    bool all_capped = true;
    size_t kept = 0;
    for (size_t n = 0; n < c->link_count; n++) {
        const rim_link own = c->links[n];
        all_capped &= own.capped;
        if (!own.capped && ffx_oriented_mesh_facet_beyond(c->oriented, own.edge) == FFX_BVH_NONE)
            c->links[kept++] = own;
    }
    c->link_count = kept;
    return all_capped;
}

static ffx_status cap_cracked_loops(capper *c)
{
    const size_t count = 2 * c->link_count;
    FFX_TRY(FFX_RESERVE(c->context, c->ends, count));
    FFX_TRY(FFX_RESERVE(c->context, c->joint_of, count));
    for (uint32_t end = 0; end < count; end++) {
        const uint32_t edge = c->links[end / 2].edge;
        const ffx_vec3 own = c->boundary->vertices[vertex_of(c, edge, end % 2)];
        const ffx_vec3 other = c->boundary->vertices[vertex_of(c, edge, 1 - end % 2)];
        /* Each of two ends reaches half way over the crack. */
        c->ends[end] = box_expand((ffx_box){own, own}, FFX_CRACK / 2 * v3_distance(own, other));
        c->joint_of[end] = end;
    }
    FFX_TRY(ffx_bvh_build(c->context, &c->bvh, c->ends, count));
    for (uint32_t end = 0; end < count; end++)
        for (uint32_t cursor = 0, other; ffx_bvh_next(&c->bvh, c->ends[end], &cursor, &other);)
            union_find_merge(c->joint_of, end, other);
    uint32_t joint_count = 0;
    for (uint32_t end = 0; end < count; end++) {
        rim_link *own = &c->links[end / 2];
        c->joint_of[end] = union_find_label(c->joint_of, end, &joint_count);
        *(end % 2 ? &own->from : &own->to) = c->joint_of[end];
    }
    return cap_loops(c, joint_count);
}

static ffx_status append_caps(const capper *c, ffx_oriented_mesh *oriented)
{
    FFX_TRY(FFX_GROW_EXACTLY(c->context, oriented->facets, oriented->count + c->cap_count));
    FFX_TRY(FFX_GROW_EXACTLY(c->context, oriented->triangles, oriented->count + c->cap_count));
    for (size_t n = 0; n < c->cap_count; n++) {
        oriented->triangles[oriented->count] = c->caps[n];
        oriented->facets[oriented->count++] = ffx_facet_of(c->boundary->vertices, c->caps[n]);
    }
    ffx_bvh_free(&oriented->bvh);
    oriented->bvh = (ffx_bvh){0};
    return ffx_bvh_build_facets(c->context, &oriented->bvh, oriented->facets, oriented->count);
}

static ffx_status cap_holes(capper *c, bool *sealed)
{
    *sealed = true;
    c->link_count = c->boundary->edge_count;
    if (c->link_count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(c->context, c->links, c->link_count));
    FFX_TRY(FFX_RESERVE(c->context, c->path, c->link_count));
    FFX_TRY(FFX_RESERVE(c->context, c->corners, c->link_count));
    FFX_TRY(FFX_RESERVE(c->context, c->on_loop, c->oriented->count));
    FFX_TRY(cap_welded_loops(c));
    *sealed = keep_open_links(c);
    return c->link_count > 0 ? cap_cracked_loops(c) : FFX_OK;
}

static void free_capper(capper *c)
{
    ffx_free(c->links);
    ffx_free(c->joints);
    ffx_free(c->path);
    ffx_free(c->on_loop);
    ffx_free(c->corners);
    ffx_free(c->caps);
    ffx_free(c->ends);
    ffx_bvh_free(&c->bvh);
    ffx_free(c->joint_of);
}

ffx_status ffx_oriented_mesh_cap_holes(ffx_context *context, ffx_oriented_mesh *oriented,
                                       const ffx_mesh_boundary *boundary, bool *sealed)
{
    capper c = {.context = context, .oriented = oriented, .boundary = boundary};
    ffx_status status = cap_holes(&c, sealed);
    if (status == FFX_OK && c.cap_count > 0)
        status = append_caps(&c, oriented);
    free_capper(&c);
    return status;
}

ffx_status ffx_oriented_mesh_measure_holes(ffx_context *context, const ffx_oriented_mesh *oriented,
                                           const ffx_mesh_boundary *boundary, ffx_vec3 origin,
                                           double *volume)
{
    capper c = {context, oriented, boundary, volume, .origin = origin};
    bool sealed;
    *volume = 0;
    const ffx_status status = cap_holes(&c, &sealed);
    free_capper(&c);
    return status;
}
