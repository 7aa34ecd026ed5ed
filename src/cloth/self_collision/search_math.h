/* The culling tests of self-collision, and the gaps that features keep. The device compiles this
 * too. */
#ifndef FFX_CLOTH_SELF_COLLISION_SEARCH_MATH_H
#define FFX_CLOTH_SELF_COLLISION_SEARCH_MATH_H

#include "cloth/self_collision/patch.h"

/* The least margins of pairs and of candidate lists, in mean edges. */
#define FFX_PAIR_MARGIN 2.0f
#define LIST_MARGIN 0.2f
/* A margin is at least this many times the relative motion of the run that it is made for. */
#define FFX_MARGIN_HEADROOM 1.5f

/* Cosine and sine of 150 degrees. Normals that span less than that lie in one hemisphere, so the
 * surface cannot fold onto itself. */
#define FLAT_COSINE (-0.8660254f)
#define FLAT_SINE 0.5f

/* Features of one component that are close at rest keep only this fraction of that distance. */
#define REST_SHARE 0.5f
/* Features that are nearer at rest than this fraction of the gap count as coincident. */
#define COINCIDENT 0.02f
/* The fraction of the gap that coincident features keep, unless an edge joins them. */
#define COINCIDENT_GAP 0.25f

typedef enum ffx_feature_kind {
    FFX_VERTEX_AND_TRIANGLE,
    FFX_TWO_EDGES,
    FFX_FEATURE_KINDS
} ffx_feature_kind;

typedef enum ffx_collision_test {
    FFX_TEST_PROXIMITY, /* Features that come within their gap. */
    FFX_TEST_CROSSING,  /* Features that come so near that they might pass through each other. */
} ffx_collision_test;

/* The normal cone of a patch (Provot 1997). */
typedef struct ffx_cone {
    ffx_vec3 axis;
    float cosine, sine; /* Of its half angle. */
} ffx_cone;

/* The triangles around each vertex of one cloth, as its topology has them. */
typedef struct ffx_rings {
    GLOBAL const uint32_t *start, *corners;
    GLOBAL const ffx_triangle *triangles;
    uint32_t first; /* The cloth's first vertex among those of the run. */
} ffx_rings;

/* How many of the four vertices belong to the first feature. */
static inline int first_feature_size(ffx_feature_kind kind)
{
    return kind == FFX_TWO_EDGES ? 2 : 1;
}

/* The gap between layers of cloth, which cannot be wider than the mesh resolves. */
static inline float ffx_self_collision_gap(float thickness, float mean_edge)
{
    return min_f(thickness, mean_edge);
}

/* Whether a vertex that patch a uses but does not own is in b too. Only one patch owns a vertex. */
static inline bool uses_vertex_of(GLOBAL const ffx_patch *a, GLOBAL const ffx_patch *b)
{
    for (uint32_t i = a->own_vertex_count; i < a->vertex_count; i++)
        for (uint32_t k = 0; k < b->vertex_count; k++)
            if (a->vertices[i] == b->vertices[k])
                return true;
    return false;
}

static inline bool share_vertex(GLOBAL const ffx_patch *a, GLOBAL const ffx_patch *b)
{
    return box_overlaps(a->rest_bounds, b->rest_bounds) &&
           (uses_vertex_of(b, a) || uses_vertex_of(a, b));
}

/* Whether two patches of one cloth touch in the mesh. */
static inline bool ffx_patches_are_adjacent(GLOBAL const ffx_patch *a, GLOBAL const ffx_patch *b)
{
    return a->component == b->component && (a == b || share_vertex(a, b));
}

/* Whether the rest shape may narrow the gaps between the features of two patches of one cloth. */
static inline bool ffx_patches_rest_close(GLOBAL const ffx_patch *a, GLOBAL const ffx_patch *b,
                                          float gap)
{
    return (a->component == b->component || a->non_manifold || b->non_manifold) &&
           box_overlaps(box_expand(a->rest_bounds, gap / REST_SHARE), b->rest_bounds);
}

/* A patch's normal cone. `least` is the least cosine between the axis and a triangle's normal. */
static inline ffx_cone ffx_cone_of(GLOBAL const ffx_patch *patch, ffx_vec3 axis, float least)
{
    const float cosine = patch->non_manifold || patch->regular_count == 0 ? 0 : least;
    return (ffx_cone){axis, cosine, sqrtf(max_f(1 - cosine * cosine, 0))};
}

/* Whether two adjacent patches are too flat to collide: the angle between their axes and both half
 * angles add up to less than 150 degrees. */
static inline bool ffx_cones_are_flat(ffx_cone a, ffx_cone b)
{
    const float cosine = a.cosine * b.cosine - a.sine * b.sine;
    const float sine = a.sine * b.cosine + a.cosine * b.sine;
    return a.cosine > 0 && b.cosine > 0 && cosine > FLAT_COSINE &&
           v3_dot(a.axis, b.axis) > FLAT_COSINE * cosine + FLAT_SINE * sine;
}

/* The Minkowski difference: it bounds each point of `a` less each point of `b`. */
static inline ffx_box ffx_box_difference(ffx_box a, ffx_box b)
{
    return (ffx_box){v3_sub(a.lower, b.upper), v3_sub(a.upper, b.lower)};
}

static inline float ffx_longest_vector(ffx_box shifts)
{
    return v3_length(v3_max(shifts.upper, v3_scale(shifts.lower, -1)));
}

/* Takes the difference of two boxes at both ends of a run. Returns whether one axis separates them
 * at both ends, and so throughout. */
static inline bool ffx_boxes_stay_apart(ffx_box start, ffx_box end, float gap)
{
    const ffx_box both = box_union(start, end);
    const ffx_vec3 beyond = v3_max(both.lower, v3_scale(both.upper, -1));
    return max_f(beyond.x, max_f(beyond.y, beyond.z)) > gap;
}

/* The margin of a new candidate list, for patches with this relative motion in its first run. */
static inline float ffx_list_margin(float moved, float mean_edge)
{
    return max_f(FFX_MARGIN_HEADROOM * moved, LIST_MARGIN * mean_edge);
}

/* Whether so much of the candidates' array is stale that all lists should be made anew. */
static inline bool ffx_lists_are_stale(size_t stale_count, size_t candidate_count)
{
    return stale_count > candidate_count / 4 * 3;
}

static inline bool are_joined(const ffx_rings *rings, ffx_feature_kind kind,
                              const uint32_t vertex[4])
{
    const int size = first_feature_size(kind);
    for (int i = 0; i < size; i++) {
        const uint32_t own = vertex[i] - rings->first;
        for (uint32_t at = rings->start[own]; at < rings->start[own + 1]; at++) {
            const ffx_triangle triangle = rings->triangles[rings->corners[at] / 3];
            for (int k = size; k < 4; k++) {
                const uint32_t other = vertex[k] - rings->first;
                if (triangle.a == other || triangle.b == other || triangle.c == other)
                    return true;
            }
        }
    }
    return false;
}

/* The gap for features that are `rest` metres apart in the rest shape; 0 if they are not to be
 * tested. The full gap would fight the rest shape in fine parts and across slivers. */
static inline float ffx_narrowed_gap(const ffx_rings *rings, ffx_feature_kind kind,
                                     const uint32_t vertex[4], float gap, float rest)
{
    if (rest > COINCIDENT * gap)
        return min_f(REST_SHARE * rest, gap);
    return are_joined(rings, kind, vertex) ? 0 : COINCIDENT_GAP * gap;
}

#endif
