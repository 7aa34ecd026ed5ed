/* Culls the features of two patches by outcodes, as in Cohen and Sutherland's clipping. Each
 * triangle of one patch lies in a prism of five planes. Each vertex of the other gets a mask per
 * plane, of the triangles whose plane it is beyond. An edge is then far from all triangles for
 * which both its ends are beyond one plane. Only *_simd.c files include this.
 *
 * With two `moments`, a vertex counts as beyond a plane if it is so at the run's start and end. The
 * plane keeps its direction and follows the triangle, so it is then beyond throughout. */
#ifndef FFX_CLOTH_SELF_COLLISION_OUTCODES_WIDE_H
#define FFX_CLOTH_SELF_COLLISION_OUTCODES_WIDE_H

#include "cloth/self_collision/nearest_wide.h"

/* The triangles of a patch that are near another patch's box. Masks have a bit for each. */
typedef struct selection {
    const ffx_patch *patch;
    const ffx_patch_points *points;
    uint32_t index;        /* Of the patch, in the run. */
    uint32_t first_vertex; /* Of its cloth, in the run. */
    uint32_t count, all;   /* Their number, and their mask. */
    uint32_t triangle[FFX_PATCH_TRIANGLES], owned[FFX_PATCH_TRIANGLES];
    uint32_t place[3][FFX_PATCH_TRIANGLES], vertex[3][FFX_PATCH_TRIANGLES];
    uint32_t own_sides[3];
    /* Masks of places: their corners, and the patch's own vertices that are near the box. */
    uint64_t corners, near_vertices;
} selection;

FFX_INLINE quad point_of(const selection *s, int moment, uint32_t place)
{
    return quad_load(&s->points->at[moment][place].xyz.x);
}

/* Selects the triangles of patch `index` that come within `reach` of the box of patch `other`. */
FFX_INLINE void select_triangles(selection *s, const ffx_self_collision *search, uint32_t index,
                                 uint32_t other, float reach, int moments)
{
    const ffx_patch *patch = s->patch = search->patches[index].patch;
    const ffx_extent *boxes[2] = {&search->patches[other].start, &search->patches[other].end};
    s->index = index;
    s->points = &search->points[index];
    s->first_vertex = search->patches[index].member->first;
    unsigned codes[FFX_PATCH_VERTICES];
    uint64_t near = 0, corners = 0;
    for (uint32_t k = 0; k < patch->vertex_count; k++) {
        unsigned code = 0x77;
        for (int m = 0; m < moments; m++)
            code &= quad_bits(quad_load(&boxes[m]->lower.xyz.x) - point_of(s, m, k) > reach) |
                    quad_bits(point_of(s, m, k) - quad_load(&boxes[m]->upper.xyz.x) > reach) << 4;
        codes[k] = code;
        near |= (uint64_t)(code == 0) << k;
    }
    uint32_t count = 0, own_sides[3] = {0};
    uint32_t chosen = 0;
    for (uint32_t t = 0; t < patch->triangle_count; t++)
        chosen |= (uint32_t) !(codes[patch->places[0][t]] & codes[patch->places[1][t]] &
                               codes[patch->places[2][t]])
                  << t;
    for (; chosen; chosen &= chosen - 1) {
        const uint32_t i = count++, t = s->triangle[i] = (uint32_t)__builtin_ctz(chosen);
        const uint32_t owned = s->owned[i] = patch->owned[t];
        FFX_UNROLL
        for (int k = 0; k < 3; k++) {
            corners |= (uint64_t)1 << (s->place[k][i] = patch->places[k][t]);
            s->vertex[k][i] = s->first_vertex + patch->corners[k][t];
            own_sides[k] |= (uint32_t)((owned & FFX_SIDE_BIT(k)) != 0) << i;
        }
    }
    for (uint32_t i = count; i % FFX_LANES != 0; i++)
        for (int k = 0; k < 3; k++)
            s->place[k][i] = s->vertex[k][i] = 0;
    s->count = count;
    s->all = (uint32_t)low_bits(count);
    memcpy(s->own_sides, own_sides, sizeof own_sides);
    s->corners = corners;
    s->near_vertices = near & low_bits(patch->own_vertex_count);
}

/* FFX_LANES prisms. Axis k < 3 points out of side k, and axis 3 is the normal. Along each, a
 * triangle ends below `high`; the side or face begins above `low`. */
typedef struct prisms {
    wide3 axis[4];
    wide low[2][4], high[2][4]; /* By moment, relative to the patch's first point. */
} prisms;

FFX_INLINE wide3 unit_or_zero(wide3 v)
{
    return wide3_scale(v, 1 / wide_sqrt(wide3_dot(v, v) + TINY));
}

FFX_INLINE void make_prisms(prisms *p, const selection *s, uint32_t first, float reach, int moments)
{
    for (int m = 0; m < moments; m++) {
        const ffx_vec4 *points = s->points->at[m];
        wide3 corner[3];
        FFX_UNROLL
        for (int k = 0; k < 3; k++) {
            wide fields[4];
            wide_gather4(&points->xyz.x, 4, s->place[k] + first, fields);
            corner[k] = wide3_sub((wide3){fields[0], fields[1], fields[2]}, wide3_set(points->xyz));
        }
        if (m == 0) {
            p->axis[3] = unit_or_zero(
                wide3_cross(wide3_sub(corner[1], corner[0]), wide3_sub(corner[2], corner[0])));
            FFX_UNROLL
            for (int k = 0; k < 3; k++)
                p->axis[k] = unit_or_zero(
                    wide3_cross(wide3_sub(corner[(k + 1) % 3], corner[k]), p->axis[3]));
        }
        /* All corners count, so the bounds hold even for a sliver, whose axes are noise. */
        FFX_UNROLL
        for (int k = 0; k < 4; k++) {
            const wide a = wide3_dot(corner[k % 3], p->axis[k]);
            const wide b = wide3_dot(corner[(k + 1) % 3], p->axis[k]);
            const wide c = wide3_dot(corner[(k + 2) % 3], p->axis[k]);
            p->high[m][k] = wide_max(wide_max(a, b), c) + reach;
            p->low[m][k] = (k < 3 ? wide_min(a, b) : wide_min(wide_min(a, b), c)) - reach;
        }
    }
}

/* A selection's prisms, widened by `reach`. */
typedef struct prism_set {
    prisms parts[FFX_PATCH_TRIANGLES / FFX_LANES];
} prism_set;

FFX_INLINE void make_prism_set(prism_set *set, const selection *s, float reach, int moments)
{
    for (uint32_t i = 0; i < s->count; i += FFX_LANES)
        make_prisms(&set->parts[i / FFX_LANES], s, i, reach, moments);
}

/* A vertex's masks of the other patch's selected triangles. */
typedef struct outcodes {
    uint32_t above[4], below[4]; /* By axis. */
    uint32_t corner[3];          /* It is that corner of the triangle. */
} outcodes;

/* The outcodes of the vertex at `place` in `ours`. Only patches of one cloth can share it. */
FFX_INLINE outcodes classify(const selection *ours, uint32_t place, const selection *theirs,
                             const prism_set *set, int moments)
{
    wide3 point[2];
    for (int m = 0; m < moments; m++)
        point[m] = wide3_set(v3_sub(ours->points->at[m][place].xyz, theirs->points->at[m]->xyz));
    outcodes codes = {0};
    for (uint32_t i = 0; i < theirs->count; i += FFX_LANES) {
        const prisms *p = &set->parts[i / FFX_LANES];
        FFX_UNROLL
        for (int k = 0; k < 4; k++) {
            wide_int above = wide_before(0, FFX_LANES), below = above;
            for (int m = 0; m < moments; m++) {
                const wide level = wide3_dot(point[m], p->axis[k]);
                above &= level > p->high[m][k];
                below &= level < p->low[m][k];
            }
            codes.above[k] |= wide_bits(above) << i;
            codes.below[k] |= wide_bits(below) << i;
        }
    }
    if (ours->first_vertex == theirs->first_vertex) {
        const int32_t vertex = (int32_t)(ours->first_vertex + ours->patch->vertices[place]);
        for (uint32_t i = 0; i < theirs->count; i += FFX_LANES) {
            FFX_UNROLL
            for (int k = 0; k < 3; k++)
                codes.corner[k] |= wide_bits(wide_load_int(theirs->vertex[k] + i) == vertex) << i;
        }
    }
    return codes;
}

FFX_INLINE void classify_corners(outcodes *codes, const selection *ours, const selection *theirs,
                                 const prism_set *set, int moments)
{
    for (uint64_t places = ours->corners; places; places &= places - 1) {
        const uint32_t place = (uint32_t)__builtin_ctzll(places);
        codes[place] = classify(ours, place, theirs, set, moments);
    }
}

/* The triangles whose prisms the segment from a to b does not meet. */
FFX_INLINE uint32_t missed_prisms(const outcodes *a, const outcodes *b)
{
    return (a->above[0] & b->above[0]) | (a->above[1] & b->above[1]) | (a->above[2] & b->above[2]) |
           (a->above[3] & b->above[3]) | (a->below[3] & b->below[3]);
}

FFX_INLINE uint32_t own_triangles(const outcodes *codes)
{
    return codes->corner[0] | codes->corner[1] | codes->corner[2];
}

/* The width of the slab that parts two patches at the run's start, along the axis of one's cone. It
 * is negative if there is none. */
FFX_INLINE float parting_slab(const ffx_self_collision *search, const ffx_patch_pair *pair)
{
    const ffx_patch_state *a = &search->patches[pair->a], *b = &search->patches[pair->b];
    const ffx_vec3 axis = (a->cone.cosine > b->cone.cosine ? a : b)->cone.axis;
    const ffx_vec3 origin = search->points[pair->a].at[0]->xyz;
    float low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    FFX_UNROLL
    for (int side = 0; side < 2; side++) {
        const ffx_vec4 *points = search->points[side ? pair->b : pair->a].at[0];
        for (uint32_t k = 0; k < (side ? b : a)->patch->vertex_count; k++) {
            const float level = v3_dot(v3_sub(points[k].xyz, origin), axis);
            low[side] = min_f(level, low[side]);
            high[side] = max_f(level, high[side]);
        }
    }
    return max_f(low[0] - high[1], low[1] - high[0]);
}

#endif
