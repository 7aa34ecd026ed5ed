/* The culling tests of self-collision, and the gaps that features keep. The device compiles this
 * too. */
#ifndef FFX_CLOTH_SELF_COLLISION_SEARCH_MATH_H
#define FFX_CLOTH_SELF_COLLISION_SEARCH_MATH_H

#include "cloth/self_collision/patch.h"
#include "exec/device/records.h"

/* Margins of candidate lists: as many runs of the present motion, but at least so many gaps and at
 * most so many mean edges. Beyond that a flat sheet would list its own neighbours. */
#define LIST_RUNS 6.0f
#define LEAST_LIST_MARGIN 0.5f
#define MOST_LIST_MARGIN 0.3f
/* Patches are fast if they move so many mean edges in a run, relative to each other. */
#define FAST_MOTION 0.25f
/* An edge that is this many times as long as the strain limit allows is torn. */
#define TORN_STRETCH 3.0f
/* A patch is paired with a margin of so many mean edges, and so many runs of its motion. */
#define PAIRING_MARGIN 0.25f
#define PAIRING_RUNS 2.0f
/* A safety factor against rounding, so that pairs and candidates include all that a test could hit.
 * Results then do not depend on when the lists were made. */
#define SPARE 1.01f

/* The continuous test stops once features are within this factor of the goal distance. */
#define TOLERANCE 1.05f
/* Features that face each other within this many gaps are in contact, so that one at rest does not
 * come and go. */
#define CONTACT_BAND 1.25f
/* Features might cross when they come within this fraction of their gap. */
#define CROSSING_GAP 0.1f
/* Features that are nearer than this fraction of their gap have no sides. */
#define SIDELESS 1e-3f
/* Two edges keep only this fraction of the gap. Smooth layers then rest on their vertices alone,
 * with a quarter of the contacts. */
#define EDGE_SHARE (2.0f / 3)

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

enum {
    /* Rounds in which impact zones join the features that would cross. Later rounds join their
     * whole patches, or a zone would creep through a crumpled cloth by one ring of vertices a
     * round. */
    FFX_FINE_ZONE_ROUNDS = 3
};

/* A contact between layers: it keeps a weighted sum of vertices in front of a plane. */
typedef struct ffx_layer_contact {
    uint32_t vertex[4];
    float weight[4];
    ffx_vec3 normal;
    float separation; /* Metres by which the sum may close in. */
    float friction;
} ffx_layer_contact;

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

/* The distance, as a multiple of the gap, beyond which features cannot fail `test`. */
static inline float ffx_test_radius(ffx_collision_test test)
{
    return SPARE * (test == FFX_TEST_PROXIMITY ? CONTACT_BAND : TOLERANCE * CROSSING_GAP);
}

static inline float ffx_gap_of_kind(ffx_feature_kind kind, float gap)
{
    return kind == FFX_TWO_EDGES ? EDGE_SHARE * gap : gap;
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
    return box_overlaps(a->bounds, b->bounds) && (uses_vertex_of(b, a) || uses_vertex_of(a, b));
}

/* Whether two patches of one cloth touch in the mesh, so that they cannot collide while they are
 * flat. The sides of a notch can: they slide over each other. */
static inline bool ffx_patches_are_adjacent(GLOBAL const ffx_patch *a, GLOBAL const ffx_patch *b)
{
    return a->component == b->component && !(a->notched && b->notched) &&
           (a == b || share_vertex(a, b));
}

/* Whether the mesh's shape may narrow the gaps between the features of two patches of one cloth:
 * they are close in one panel, or meet at a seam. Other parts may touch in the mesh by chance. */
static inline bool ffx_patches_rest_close(GLOBAL const ffx_patch *a, GLOBAL const ffx_patch *b,
                                          float gap)
{
    if ((a->panel == b->panel || a->non_manifold || b->non_manifold) &&
        box_overlaps(box_expand(a->rest_bounds, gap / REST_SHARE), b->rest_bounds))
        return true;
    return a->component == b->component && share_vertex(a, b);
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

/* The box in which a patch may move until the pairs are found anew, from its boxes at both ends of
 * a run. */
static inline ffx_box ffx_pairing_box(ffx_box start, ffx_box end, float mean_edge)
{
    const float moved =
        max_f(v3_distance(start.lower, end.lower), v3_distance(start.upper, end.upper));
    return box_expand(box_union(start, end),
                      PAIRING_MARGIN * mean_edge + PAIRING_RUNS * min_f(moved, mean_edge));
}

/* Whether two patches that move `moved` metres in a run, relative to each other, are too fast for a
 * list with a margin. They list what meets along their paths instead, for one test. */
static inline bool ffx_pair_is_fast(float moved, float mean_edge)
{
    return !(moved < FAST_MOTION * mean_edge);
}

/* Whether a patch whose motions lie in `spread` is torn about: it deforms fast, and has an edge far
 * beyond the strain limit (0 for none) at the run's start or end. It then collides with no cloth.
 * It would meet nearly all of it, and impact zones would keep it from ever shrinking back. */
static inline bool ffx_patch_is_torn(GLOBAL const ffx_patch *patch, GLOBAL const ffx_vec4 *start,
                                     GLOBAL const ffx_vec4 *motion, ffx_box spread, float mean_edge,
                                     float strain_limit)
{
    if (!(strain_limit > 0) ||
        !ffx_pair_is_fast(v3_distance(spread.lower, spread.upper), mean_edge))
        return false;
    const float most = TORN_STRETCH * (1 + strain_limit) * patch->longest_edge;
    for (uint32_t t = 0; t < patch->triangle_count; t++)
        for (int k = 0; k < 3; k++) {
            const uint32_t a = patch->corners[k][t], b = patch->corners[(k + 1) % 3][t];
            const ffx_vec3 from = v3_sub(start[a].xyz, start[b].xyz);
            const ffx_vec3 to = v3_add(from, v3_sub(motion[a].xyz, motion[b].xyz));
            if (max_f(v3_dot(from, from), v3_dot(to, to)) > most * most)
                return true;
        }
    return false;
}

/* The margin of a new candidate list, for patches that are not fast. */
static inline float ffx_list_margin(float moved, float gap, float mean_edge)
{
    return min_f(max_f(LIST_RUNS * moved, LEAST_LIST_MARGIN * gap), MOST_LIST_MARGIN * mean_edge);
}

/* Whether so much of the candidates' array is stale that all lists should be made anew. */
static inline bool ffx_lists_are_stale(size_t stale_count, size_t candidate_count)
{
    return stale_count > candidate_count / 4 * 3;
}

/* Whether a contact can move anything. */
static inline bool ffx_contact_has_free_vertex(const ffx_layer_contact *contact,
                                               GLOBAL const ffx_vec4 *start)
{
    float inverse_mass = 0;
    for (int k = 0; k < 4; k++)
        inverse_mass += start[contact->vertex[k]].w;
    return inverse_mass > 0;
}

/* Whether two features may pass through each other, from which of their vertices are tangled.
 * Otherwise contact would hold a tangle on its wrong side. */
static inline bool ffx_ignore_each_other(ffx_feature_kind kind, bool a, bool b, bool c, bool d)
{
    return kind == FFX_TWO_EDGES ? (a || b) && (c || d) : a && (b || c || d);
}

static inline bool ffx_triangle_has(ffx_triangle triangle, uint32_t vertex)
{
    return triangle.a == vertex || triangle.b == vertex || triangle.c == vertex;
}

static inline bool are_joined(const ffx_rings *rings, ffx_feature_kind kind,
                              const uint32_t vertex[4])
{
    const int size = first_feature_size(kind);
    for (int i = 0; i < size; i++) {
        const uint32_t own = vertex[i] - rings->first;
        for (uint32_t at = rings->start[own]; at < rings->start[own + 1]; at++) {
            const ffx_triangle triangle = rings->triangles[rings->corners[at] / 3];
            for (int k = size; k < 4; k++)
                if (ffx_triangle_has(triangle, vertex[k] - rings->first))
                    return true;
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
