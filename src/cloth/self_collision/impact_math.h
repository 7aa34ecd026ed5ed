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

/* Advancement stops once features are within this factor of the goal distance. */
#define TOLERANCE 1.05f
/* Features might cross when they come within this fraction of their gap. */
#define CROSSING_GAP 0.1f
/* The crossing distance is at most this fraction of the features' distance at the run's start. */
#define CROSSING_SHARE 0.9f
/* Features that start nearer than this fraction of their gap have no normal, and are skipped. */
#define NO_SIDE 1e-3f

enum {
    MOST_ADVANCES = 24 /* Features that need more advancement steps count as a hit. */
};

/* The distance, as a multiple of the gap, beyond which features cannot fail `test`. */
FFX_INLINE float test_radius(ffx_collision_test test)
{
    return TOLERANCE * (test == FFX_TEST_PROXIMITY ? 1 : CROSSING_GAP);
}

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

/* Features at some moment of the run, which may differ by lane. */
typedef struct impact {
    wide time, distance;
    features now;
    nearest points;
    wide3 normal;
    wide target; /* The distance to keep. */
} impact;

FFX_INLINE void evaluate_at(impact *m, ffx_feature_kind kind, const features *start,
                            const features *motion, wide time)
{
    m->time = time;
    FFX_UNROLL
    for (int k = 1; k < 4; k++)
        m->now.at[k] = wide3_add_scaled(start->at[k], motion->at[k], time);
    m->points = nearest_of(kind, &m->now);
    m->distance = wide_sqrt(m->points.square);
    m->normal = wide3_scale(m->points.offset, 1 / wide_max(m->distance, wide_set(TINY)));
}

/* Whether both nearest points are inside their features. Only then does a contact separate two
 * layers: between borders it may act along sheets that coincide, and fight their springs. */
FFX_INLINE wide_int face_each_other(const nearest *points)
{
    const wide *weight = points->weight;
    return wide_abs(weight[0] * weight[1] * weight[2] * weight[3]) > 1e-6f;
}

/* Returns which of the `open` lanes fail `test` in a run of `seconds`, and sets `m` for those. */
FFX_INLINE wide_int find_impact(impact *m, ffx_feature_kind kind, ffx_collision_test test,
                                const features *start, const features *motion, wide gap,
                                float seconds, wide_int open)
{
    m->now.at[0] = start->at[0];
    evaluate_at(m, kind, start, motion, wide_set(0));

    const wide crossing_distance = wide_min(CROSSING_GAP * gap, CROSSING_SHARE * m->distance);
    const wide goal = test == FFX_TEST_PROXIMITY ? gap : crossing_distance;
    const wide_int restores = test == FFX_TEST_PROXIMITY ? face_each_other(&m->points) : open;
    m->target = wide_min(
        m->distance + wide_keep(restores, ffx_gap_recovery(seconds) * (gap - m->distance)), gap);
    open &= m->distance > NO_SIDE * gap;
    wide_int hit = {0};
    for (int advance = 0;; advance++) {
        const wide_int arrived =
            advance < MOST_ADVANCES ? open & (m->distance < TOLERANCE * goal) : open;
        const wide next = m->time + safe_time(kind, &m->now, motion, m->normal, goal);
        hit |= arrived;
        open = (open ^ arrived) & (next < 1);
        if (!wide_bits(open))
            break;
        evaluate_at(m, kind, start, motion, wide_select(open, next, m->time));
    }

    /* Where the features cannot cross in the rest of the run, the end of the run gives the truer
     * plane: one from earlier would catch a layer that slides over the other's edges. */
    const wide_int separated =
        hit & (m->time + safe_time(kind, &m->now, motion, m->normal, crossing_distance) > 1);
    if (test == FFX_TEST_PROXIMITY && wide_bits(separated)) {
        evaluate_at(m, kind, start, motion, wide_select(separated, wide_set(1), m->time));
        hit ^= separated & (m->distance >= TOLERANCE * m->target);
    }
    return hit;
}

/* How far the nearest points may close in along the normal, from where they start. */
FFX_INLINE wide separation_of(const impact *m, const features *start)
{
    wide separation = -m->target;
    FFX_UNROLL
    for (int k = 1; k < 4; k++)
        separation += m->points.weight[k] * wide3_dot(start->at[k], m->normal);
    return separation;
}

#endif
