/* The continuous test between features, by conservative advancement (Mirtich 1996).
 *
 * The line between their nearest points is normal to a slab that separates them. Vertices move
 * straight, so the slab's width is bounded by linear functions of time, and the features can safely
 * advance until one of those reaches the distance in question. Most clear the whole run at once.
 * The device compiles this too. */
#ifndef FFX_CLOTH_SELF_COLLISION_IMPACT_MATH_H
#define FFX_CLOTH_SELF_COLLISION_IMPACT_MATH_H

#include "cloth/collision/contact_math.h"
#include "cloth/self_collision/nearest_math.h"

/* The crossing distance is at most this fraction of the features' distance at the run's start. */
#define CROSSING_SHARE 0.9f
/* Relative motion of less than this many gaps leaves a contact's plane as it was at the start. */
#define SLIGHT_MOTION 0.1f
/* A vertex with less barycentric weight than this has no part in the nearest point. */
#define NO_WEIGHT 1e-5f
/* A vertex is over a triangle if the contact's normal is within 30 degrees of the triangle's. */
#define FACING_COSINE 0.866f
/* A neighbour that rises towards a vertex by less than this slope counts as level. */
#define LEVEL_SLOPE 0.01f

enum {
    MOST_ADVANCES = 24 /* Features that need more advancement steps count as a hit. */
};

/* The fraction of the run after which the slab along `normal` has narrowed to `goal`. */
FFX_INLINE wide safe_time(ffx_feature_kind kind, const features *now, const features *motion,
                          wide3 normal, wide goal)
{
    wide level[4] = {0}, rate[4] = {0}, time = wide_set(2);
    FFX_UNROLL
    for (int k = 1; k < 4; k++) {
        level[k] = wide3_dot(now->at[k], normal);
        rate[k] = wide3_dot(motion->at[k], normal);
    }
    FFX_UNROLL
    for (int i = 0; i < 2; i++) {
        FFX_UNROLL
        for (int k = 1; k < 4; k++)
            if (i < first_feature_size(kind) && k >= first_feature_size(kind))
                time = wide_min((level[i] - level[k] - goal) /
                                    wide_max(rate[k] - rate[i], wide_set(TINY)),
                                time);
    }
    return wide_positive_part(time);
}

/* The nearest points of features at some moment of the run, which may differ by lane. */
typedef struct impact {
    wide time, distance;
    wide weight[4];
    wide3 normal;
} impact;

FFX_INLINE features features_at(const features *start, const features *motion, wide time)
{
    features now = *start;
    FFX_UNROLL
    for (int k = 1; k < 4; k++)
        now.at[k] = wide3_add_scaled(start->at[k], motion->at[k], time);
    return now;
}

FFX_INLINE impact evaluate(ffx_feature_kind kind, const features *now, wide time)
{
    const nearest points = nearest_of(kind, now);
    const wide distance = wide_sqrt(points.square);
    return (impact){time,
                    distance,
                    {points.weight[0], points.weight[1], points.weight[2], points.weight[3]},
                    wide3_scale(points.offset, 1 / wide_max(distance, wide_set(TINY)))};
}

/* Moves the `chosen` lanes to `time`. The others keep their very bits, so that no lane's result
 * depends on its neighbours. */
FFX_INLINE void advance_to(impact *m, ffx_feature_kind kind, const features *start,
                           const features *motion, wide time, wide_int chosen)
{
    const features now = features_at(start, motion, time);
    const impact next = evaluate(kind, &now, time);
    m->time = wide_select(chosen, time, m->time);
    m->distance = wide_select(chosen, next.distance, m->distance);
    m->normal = wide3_select(chosen, next.normal, m->normal);
    FFX_UNROLL
    for (int k = 0; k < 4; k++)
        m->weight[k] = wide_select(chosen, next.weight[k], m->weight[k]);
}

/* The moment until which the features stay further apart than `goal`. */
FFX_INLINE wide safe_until(const impact *m, ffx_feature_kind kind, const features *start,
                           const features *motion, wide goal)
{
    const features now = features_at(start, motion, m->time);
    return m->time + safe_time(kind, &now, motion, m->normal, goal);
}

/* Advances the `open` lanes until they are at `goal`, and returns those that get there. */
FFX_INLINE wide_int advance(impact *m, ffx_feature_kind kind, const features *start,
                            const features *motion, wide goal, wide_int open)
{
    wide_int hit = {0};
    for (int count = 0; wide_bits(open); count++) {
        const wide_int arrived =
            count < MOST_ADVANCES ? open & (m->distance < TOLERANCE * goal) : open;
        const wide next = safe_until(m, kind, start, motion, goal);
        hit |= arrived;
        open = (open ^ arrived) & (next < 1);
        if (wide_bits(open))
            advance_to(m, kind, start, motion, next, open);
    }
    return hit;
}

/* Whether both nearest points are inside their features. */
FFX_INLINE wide_int meet_inside(const impact *m)
{
    return wide_min(wide_min(wide_abs(m->weight[0]), wide_abs(m->weight[1])),
                    wide_min(wide_abs(m->weight[2]), wide_abs(m->weight[3]))) > NO_WEIGHT;
}

/* Whether the features lie over each other. Only then does a contact separate two layers: side by
 * side it would act along the sheets, and fight their springs. */
FFX_INLINE wide_int face_each_other(ffx_feature_kind kind, const impact *m, const features *now)
{
    if (kind == FFX_TWO_EDGES)
        return meet_inside(m);
    const wide3 face =
        wide3_cross(wide3_sub(now->at[2], now->at[1]), wide3_sub(now->at[3], now->at[1]));
    const wide along = wide3_dot(face, m->normal);
    return along * along > FACING_COSINE * FACING_COSINE * wide3_dot(face, face);
}

/* The part along the normal of the nearest points' offset, or of their relative motion. */
FFX_INLINE wide along_normal(const impact *m, const features *vectors)
{
    wide3 sum = wide3_scale(vectors->at[1], m->weight[1]);
    sum = wide3_add_scaled(sum, vectors->at[2], m->weight[2]);
    return wide3_dot(wide3_add_scaled(sum, vectors->at[3], m->weight[3]), m->normal);
}

/* What a test found in each lane. */
typedef struct verdict {
    impact m;
    wide first_distance; /* At the run's start. */
    wide separation;     /* How far the nearest points may close in, from where they start. */
    wide_int hit;
    wide_int unsafe;   /* They might cross, unless their motion is corrected. */
    wide_int sideless; /* They start in one place, and are not tested. */
} verdict;

/* The proximity test of the `open` lanes, which are to keep the distance `target`. */
FFX_INLINE void test_proximity(verdict *v, ffx_feature_kind kind, const features *start,
                               const features *motion, wide gap, wide target,
                               wide crossing_distance, wide_int open)
{
    impact *m = &v->m;
    wide reach = wide_set(0);
    FFX_UNROLL
    for (int k = 1; k < 4; k++)
        reach = wide_max(wide3_dot(motion->at[k], motion->at[k]), reach);
    const wide slight = SLIGHT_MOTION * wide_min(gap, m->distance);
    const wide_int slow = open & (reach < slight * slight);
    wide least = m->distance + wide_min(along_normal(m, motion), wide_set(0));
    wide kept = gap;

    v->hit = v->unsafe = advance(m, kind, start, motion, gap, open ^ slow);
    wide_int parted = {0};
    if (wide_bits(v->hit)) {
        /* Where the features cannot cross in the rest of the run, the end of the run gives the
         * truer plane: one from earlier would catch a layer that slides over the other's edges. */
        parted = v->hit & (safe_until(m, kind, start, motion, crossing_distance) > 1);
        v->unsafe ^= parted;
        if (wide_bits(parted))
            advance_to(m, kind, start, motion, wide_set(1), parted);
        least = wide_select(parted, m->distance, least);
        kept = wide_select(parted, target, kept);
    }
    const wide_int inside = meet_inside(m);
    const wide band = wide_select(inside, wide_set(CONTACT_BAND), wide_set(TOLERANCE));
    v->hit = v->unsafe | ((slow | parted) & (least < band * kept));
    /* An edge's end is a vertex, which has a contact of its own. */
    if (kind == FFX_TWO_EDGES)
        v->hit &= inside;
}

/* Tests the `open` lanes over a run of `seconds`. */
FFX_INLINE verdict find_impact(ffx_feature_kind kind, ffx_collision_test test,
                               const features *start, const features *motion, wide gap,
                               float seconds, wide_int open)
{
    verdict v = {.m = evaluate(kind, start, wide_set(0))};
    const wide distance = v.first_distance = v.m.distance;
    v.sideless = open & (distance <= SIDELESS * gap);
    open ^= v.sideless;
    const wide crossing_distance = wide_min(CROSSING_GAP * gap, CROSSING_SHARE * distance);
    /* The substeps open a held contact's overlap at their own pace. */
    const wide restored = test == FFX_TEST_PROXIMITY
                              ? wide_keep(face_each_other(kind, &v.m, start), gap - distance)
                              : ffx_gap_recovery(seconds) * (gap - distance);
    const wide target = wide_min(distance + restored, gap);
    if (test == FFX_TEST_PROXIMITY)
        test_proximity(&v, kind, start, motion, gap, target, crossing_distance, open);
    else
        v.hit = v.unsafe = advance(&v.m, kind, start, motion, crossing_distance, open);
    v.separation = along_normal(&v.m, start) - target;
    return v;
}

static inline ffx_vec3 position_at(GLOBAL const ffx_vec4 *start, GLOBAL const ffx_vec4 *motion,
                                   uint32_t vertex, float time)
{
    return v3_add_scaled(start[vertex].xyz, motion[vertex].xyz, time);
}

/* Whether the contact of a vertex with a triangle, at `time` in the run, is implied by another. It
 * is if the nearest point is on a corner or side that the triangle does not own, or if the surface
 * comes nearer beyond that: the vertex is then outside that feature's region (Chen et al. 2025,
 * "Offset geometric contact"). */
static inline bool ffx_contact_is_implied(const ffx_layer_contact *contact, uint32_t owned,
                                          const ffx_rings *rings, GLOBAL const ffx_vec4 *start,
                                          GLOBAL const ffx_vec4 *motion, float time)
{
    uint32_t support = 0;
    for (int k = 0; k < 3; k++)
        support |= (uint32_t)(contact->weight[1 + k] < -NO_WEIGHT) << k;
    if (support == 7)
        return false;
    const int k = support == 1 || support == 3 ? 0 : support == 2 || support == 6 ? 1 : 2;
    const bool on_corner = support == FFX_CORNER_BIT(k);
    if (!(owned & (on_corner ? FFX_CORNER_BIT(k) : FFX_SIDE_BIT(k))))
        return true;

    const uint32_t own = contact->vertex[1 + k] - rings->first;
    const uint32_t other = on_corner ? own : contact->vertex[1 + (k + 1) % 3] - rings->first;
    const ffx_vec3 base = position_at(start, motion, rings->first + own, time);
    for (uint32_t at = rings->start[own]; at < rings->start[own + 1]; at++) {
        const ffx_triangle t = rings->triangles[rings->corners[at] / 3];
        if (!ffx_triangle_has(t, other) || ffx_triangle_has(t, contact->vertex[0] - rings->first))
            continue;
        const uint32_t around[3] = {t.a, t.b, t.c};
        for (int i = 0; i < 3; i++) {
            if (around[i] == own || around[i] == other)
                continue;
            const ffx_vec3 out =
                v3_sub(position_at(start, motion, rings->first + around[i], time), base);
            const float rise = v3_dot(out, contact->normal);
            if (rise > 0 && rise * rise > LEVEL_SLOPE * LEVEL_SLOPE * v3_dot(out, out))
                return true;
        }
    }
    return false;
}

#endif
