/* Removes the faces that are buried where components of a mesh overlap or abut. Such a face would
 * be a crack in the distance field, which liquid could be pushed into and seep along. Facets are
 * cut wherever another meets them, and each fragment is then wholly buried or wholly exposed. */
#include "core/memory.h"
#include "exec/parallel.h"
#include "geometry/mesh.h"
#include "geometry/sdf/oriented_mesh.h"

enum {
    MAX_CORNERS = 12,
    SAMPLES = 16 /* Facets that are cut on trial, to estimate the cost. */
};

/* A convex part of a facet. */
typedef struct fragment {
    ffx_vec3 corners[MAX_CORNERS];
    int count;
    ffx_vec3 normal;
    uint32_t cursor; /* For ffx_bvh_next. Facets before it in the BVH do not cut the fragment. */
} fragment;

/* The heights of a polygon's corners above a plane. Within the tolerance they count as on it. */
typedef struct heights {
    float of[MAX_CORNERS];
    bool above, below;
} heights;

typedef struct interval {
    float low, high;
} interval;

enum visibility {
    EXPOSED,
    BURIED,
    CUT
};

typedef struct trimmer {
    ffx_context *context;
    const ffx_oriented_mesh *oriented;
    ffx_oriented_mesh *exposed;
    uint8_t *visibility;
    fragment *stack;
    uint64_t tests; /* Facets compared with fragments. */
} trimmer;

static fragment fragment_of(const ffx_facet *facet)
{
    return (fragment){.corners = {facet->corners[0], facet->corners[1], facet->corners[2]},
                      .count = 3,
                      .normal = v3_unit(ffx_facet_area(facet))};
}

static heights heights_of(const ffx_vec3 *corners, int count, ffx_vec3 origin, ffx_vec3 normal)
{
    heights h = {0};
    for (int i = 0; i < count; i++) {
        const float height = v3_dot(v3_sub(corners[i], origin), normal);
        h.of[i] = fabsf(height) > FFX_ORIENTED_MESH_TOLERANCE ? height : 0;
        h.above |= h.of[i] > 0;
        h.below |= h.of[i] < 0;
    }
    return h;
}

/* Where the edge that starts at corner `i` passes through the plane, if it does. */
static bool edge_crossing(const ffx_vec3 *corners, int count, const heights *h, int i,
                          ffx_vec3 *point)
{
    const int next = (i + 1) % count;
    if (h->of[i] * h->of[next] >= 0)
        return false;
    *point = v3_lerp(corners[i], corners[next], h->of[i] / (h->of[i] - h->of[next]));
    return true;
}

/* The interval, measured along `direction`, in which a polygon meets the plane. */
static interval plane_interval(const ffx_vec3 *corners, int count, const heights *h,
                               ffx_vec3 direction)
{
    interval span = {INFINITY, -INFINITY};
    for (int i = 0; i < count; i++) {
        ffx_vec3 point = corners[i];
        if (h->of[i] == 0 || edge_crossing(corners, count, h, i, &point)) {
            span.low = min_f(span.low, v3_dot(point, direction));
            span.high = max_f(span.high, v3_dot(point, direction));
        }
    }
    return span;
}

/* Finds the next facet that meets the fragment's interior, and the heights above its plane
 * (Moller 1997, "A fast triangle-triangle intersection test"). */
static bool find_cut(const ffx_oriented_mesh *oriented, fragment *part, heights *ours,
                     uint64_t *tests)
{
    ffx_box bounds = box_empty();
    for (int i = 0; i < part->count; i++)
        bounds = box_include(bounds, part->corners[i]);
    bounds = box_expand(bounds, FFX_ORIENTED_MESH_TOLERANCE);

    for (uint32_t item; ffx_bvh_next(&oriented->bvh, bounds, &part->cursor, &item);) {
        ++*tests;
        const ffx_facet *other = &oriented->facets[item];
        const ffx_vec3 normal = v3_unit(ffx_facet_area(other));
        *ours = heights_of(part->corners, part->count, other->corners[0], normal);
        if (!ours->above || !ours->below)
            continue;
        const heights theirs = heights_of(other->corners, 3, part->corners[0], part->normal);
        const ffx_vec3 direction = v3_unit(v3_cross(part->normal, normal));
        const interval a = plane_interval(part->corners, part->count, ours, direction);
        const interval b = plane_interval(other->corners, 3, &theirs, direction);
        if (min_f(a.high, b.high) - max_f(a.low, b.low) > FFX_ORIENTED_MESH_TOLERANCE)
            return true;
    }
    return false;
}

/* Returns the part above the plane for a `side` of +1, and below it for -1. */
static fragment clip(const fragment *part, const heights *h, float side)
{
    fragment kept = {.normal = part->normal, .cursor = part->cursor};
    for (int i = 0; i < part->count; i++) {
        if (side * h->of[i] >= 0 && kept.count < MAX_CORNERS)
            kept.corners[kept.count++] = part->corners[i];
        if (kept.count < MAX_CORNERS)
            kept.count +=
                edge_crossing(part->corners, part->count, h, i, &kept.corners[kept.count]);
    }
    return kept;
}

static ffx_vec3 center_of(const fragment *part)
{
    ffx_vec3 center = v3_all(0);
    for (int i = 0; i < part->count; i++)
        center = v3_add_scaled(center, part->corners[i], 1.0f / (float)part->count);
    return center;
}

/* Estimates the cost of is_buried: the facets whose boxes meet a line along x through the
 * fragment's centre. */
static uint64_t count_in_line(const ffx_oriented_mesh *oriented, const fragment *part)
{
    const ffx_vec3 center = center_of(part), infinite = v3_along(0, INFINITY);
    const ffx_box line = {v3_sub(center, infinite), v3_add(center, infinite)};
    uint64_t count = 0;
    for (uint32_t cursor = 0, item; ffx_bvh_next(&oriented->bvh, line, &cursor, &item);)
        count++;
    return count;
}

static bool is_buried(const ffx_oriented_mesh *oriented, const fragment *part)
{
    const ffx_vec3 center = center_of(part);
    if (v3_length(part->normal) == 0)
        return false;
    const ffx_vec3 lift = v3_scale(part->normal, FFX_ORIENTED_MESH_TOLERANCE);
    return ffx_oriented_mesh_contains(oriented, v3_add(center, lift)) &&
           ffx_oriented_mesh_contains(oriented, v3_sub(center, lift));
}

static ffx_status keep(trimmer *t, const fragment *part)
{
    ffx_oriented_mesh *exposed = t->exposed;
    FFX_TRY(ffx_mesh_check_counts(0, exposed->count + part->count));
    FFX_TRY(FFX_GROW(t->context, exposed->facets, exposed->count + part->count));
    for (int i = 2; i < part->count; i++)
        exposed->facets[exposed->count++] =
            (ffx_facet){{part->corners[0], part->corners[i - 1], part->corners[i]}};
    return FFX_OK;
}

/* Cuts a facet into fragments and keeps the exposed ones. It gives up, half done, once t->tests
 * exceeds `max_tests`. */
static ffx_status cut_and_keep(trimmer *t, fragment part, uint64_t max_tests)
{
    for (size_t waiting = 0; t->tests <= max_tests;) {
        FFX_TRY(FFX_GROW(t->context, t->stack, waiting + 1));
        heights h = {0};
        if (part.count == MAX_CORNERS) {
            /* A cut may add a corner, so first halve it along a diagonal. */
            for (int i = 1; i < MAX_CORNERS; i++)
                h.of[i] = (float)(i - MAX_CORNERS / 2.0);
        } else if (!find_cut(t->oriented, &part, &h, &t->tests)) {
            t->tests += count_in_line(t->oriented, &part);
            if (!is_buried(t->oriented, &part))
                FFX_TRY(keep(t, &part));
            if (waiting == 0)
                return FFX_OK;
            part = t->stack[--waiting];
            continue;
        }
        t->stack[waiting++] = clip(&part, &h, 1);
        part = clip(&part, &h, -1);
    }
    return FFX_OK;
}

static ffx_status refuse(uint64_t max_tests)
{
    return ffx_fail(FFX_ERROR_LIMIT,
                    "mesh crosses itself so often that finding its outside takes over %g tests; "
                    "merge its pieces, or make it a shell",
                    (double)max_tests);
}

/* Reaching `max_tests` takes many seconds, so a mesh is refused at once if most of a sample of its
 * facets take four times their share. In a small mesh the sample would be much of the work. */
static ffx_status check_sample_cost(trimmer *t, uint64_t max_tests)
{
    const size_t count = t->oriented->count;
    size_t costly = 0;
    for (size_t n = 0; n < SAMPLES && count > (size_t)32 * SAMPLES; n++) {
        const size_t i = hash_u64(n) % count;
        const uint64_t share = 4 * max_tests / count;
        if (t->visibility[i] == CUT)
            FFX_TRY(cut_and_keep(t, fragment_of(&t->oriented->facets[i]), share));
        costly += t->tests > share;
        t->tests = t->exposed->count = 0;
        if (costly > SAMPLES / 2)
            return refuse(max_tests);
    }
    return FFX_OK;
}

/* Sets each facet's visibility, and counts those that are not wholly exposed. */
static uint64_t classify_facets(const void *job, ffx_range facets)
{
    const trimmer *t = job;
    const ffx_oriented_mesh *oriented = t->oriented;
    uint64_t changed = 0;
    for (size_t i = facets.begin; i < facets.end; i++) {
        fragment part = fragment_of(&oriented->facets[i]);
        heights h;
        uint64_t tests = 0; /* ffx_oriented_mesh_check_overlaps has bounded these. */
        t->visibility[i] = find_cut(oriented, &part, &h, &tests) ? CUT
                           : is_buried(oriented, &part)          ? BURIED
                                                                 : EXPOSED;
        changed += t->visibility[i] != EXPOSED;
    }
    return changed;
}

static ffx_status trim(trimmer *t)
{
    const ffx_oriented_mesh *oriented = t->oriented;
    FFX_TRY(FFX_RESERVE(t->context, t->visibility, oriented->count));
    if (ffx_parallel_count(t->context, 0, oriented->count, oriented->count, classify_facets, t) ==
        0)
        return FFX_OK;

    const uint64_t max_tests = FFX_MAX_CUT_TESTS(oriented->count);
    FFX_TRY(check_sample_cost(t, max_tests));
    for (size_t i = 0; i < oriented->count; i++) {
        const fragment part = fragment_of(&oriented->facets[i]);
        if (t->visibility[i] != BURIED)
            FFX_TRY(t->visibility[i] == CUT ? cut_and_keep(t, part, max_tests) : keep(t, &part));
        if (t->tests > max_tests)
            return refuse(max_tests);
    }
    ffx_oriented_mesh *exposed = t->exposed;
    return ffx_bvh_build_facets(t->context, &exposed->bvh, exposed->facets, exposed->count);
}

ffx_status ffx_oriented_mesh_trim(ffx_context *context, const ffx_oriented_mesh *oriented,
                                  ffx_oriented_mesh *exposed)
{
    trimmer t = {.context = context, .oriented = oriented, .exposed = exposed};
    const ffx_status status = trim(&t);
    ffx_free(t.visibility);
    ffx_free(t.stack);
    return status;
}
