/* The continuous test between features, by conservative advancement (Mirtich 1996).
 *
 * The line between their nearest points is normal to a slab that parts them. Vertices move
 * straight, so the slab's width is bounded by linear functions of time, and the features can safely
 * advance until one of those reaches the distance in question. Most clear the whole run at once. */
#include "cloth/nearest_wide.h"

#define TOLERANCE 1.05f /* Features have arrived within this factor of the distance. */
/* They might cross when they come within this share of their gap, */
#define CROSSING_GAP 0.1f
/* or if they start out nearer than that, within this share of that distance. */
#define CROSSING_SHARE 0.9f
/* Features that are nearer than this share of their gap have no sides yet. */
#define NO_SIDE 1e-3f

enum {
    MOST_ADVANCES = 24 /* Those that need more count as having arrived. */
};

typedef struct batch {
    lanes which;
    float gap[FFX_LANES], friction[FFX_LANES];
    size_t count;
} batch;

/* The share of the run after which the slab along `normal` has narrowed to `goal`. */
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
    for (int i = 0; i < first_feature_size(kind); i++) {
        FFX_UNROLL
        for (int k = first_feature_size(kind); k < 4; k++)
            time = wide_min(
                (level[i] - level[k] - goal) / wide_max(rate[k] - rate[i], wide_set(TINY)), time);
    }
    return wide_positive_part(time);
}

/* Features at some moment of the run, which may differ by lane. */
typedef struct meeting {
    wide time, distance;
    features now;
    nearest points;
    wide3 normal;
} meeting;

FFX_INLINE void meet_at(meeting *m, ffx_feature_kind kind, const features *start,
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

FFX_INLINE ffx_status add_contacts(ffx_cloth_run *run, const batch *tested, unsigned bits,
                                   const meeting *m, const features *start, wide target)
{
    wide slack = -target;
    FFX_UNROLL
    for (int k = 1; k < 4; k++)
        slack += m->points.weight[k] * wide3_dot(start->at[k], m->normal);
    ffx_cloth_contact contact = {.count = 4};
    for (; bits; bits &= bits - 1) {
        const int lane = __builtin_ctz(bits);
        FFX_UNROLL
        for (int k = 0; k < 4; k++) {
            contact.vertex[k] = tested->which.vertex[k][lane];
            contact.weight[k] = m->points.weight[k][lane];
        }
        contact.normal = v3(m->normal.x[lane], m->normal.y[lane], m->normal.z[lane]);
        contact.slack = slack[lane];
        contact.friction = tested->friction[lane];
        FFX_TRY(ffx_contacts_add(run, &contact));
    }
    return FFX_OK;
}

/* Whether both nearest points are inside their features. Only then does a push part two layers:
 * between rims it may act along sheets that lie in each other, and fight their springs. */
FFX_INLINE wide_int face_each_other(const nearest *points)
{
    const wide *weight = points->weight;
    return wide_abs(weight[0] * weight[1] * weight[2] * weight[3]) > 1e-6f;
}

FFX_INLINE ffx_status test_batch(ffx_cloth_run *run, const batch *tested, ffx_feature_kind kind,
                                 ffx_nearness nearness)
{
    const features start = gather_features(&run->start->xyz.x, &tested->which);
    const features motion = gather_features(&run->motion->xyz.x, &tested->which);
    meeting m;
    m.now.at[0] = start.at[0];
    meet_at(&m, kind, &start, &motion, wide_set(0));

    const wide gap = wide_load(tested->gap);
    const wide danger = wide_min(CROSSING_GAP * gap, CROSSING_SHARE * m.distance);
    const wide goal = nearness == FFX_TOUCHING ? gap : danger;
    const wide_int restores =
        nearness == FFX_TOUCHING ? face_each_other(&m.points) : ~(wide_int){0};
    const wide target =
        wide_min(m.distance + wide_keep(restores, ffx_gap_recovery(run) * (gap - m.distance)), gap);
    wide_int open = wide_before(0, tested->count) & (m.distance > NO_SIDE * gap), hit = {0};
    for (int advance = 0;; advance++) {
        hit |= advance < MOST_ADVANCES ? open & (m.distance < TOLERANCE * goal) : open;
        const wide next = m.time + safe_time(kind, &m.now, &motion, m.normal, goal);
        open &= ~hit & (next < 1);
        if (!wide_bits(open))
            break;
        meet_at(&m, kind, &start, &motion, wide_select(open, next, m.time));
    }

    /* Where they surely keep their sides, the end of the run gives the truer plane: one from
     * earlier would trip a layer that slides over the other's edges. */
    const wide_int parted = hit & (m.time + safe_time(kind, &m.now, &motion, m.normal, danger) > 1);
    if (nearness == FFX_TOUCHING && wide_bits(parted)) {
        meet_at(&m, kind, &start, &motion, wide_select(parted, wide_set(1), m.time));
        hit &= ~parted | (m.distance < TOLERANCE * target);
    }
    return wide_bits(hit) ? add_contacts(run, tested, wide_bits(hit), &m, &start, target) : FFX_OK;
}

FFX_INLINE ffx_status test_kind(const ffx_layers *layers, ffx_cloth_run *run, ffx_feature_kind kind,
                                ffx_nearness nearness)
{
    const float reach = TOLERANCE * (nearness == FFX_TOUCHING ? 1 : CROSSING_GAP);
    batch waiting = {0};
    for (size_t k = 0; k < layers->close_count; k++) {
        const ffx_patch_pair *pair = &layers->pairs[layers->close[k]];
        const float friction =
            0.5f * (layers->patches[pair->a].member->cloth->config.layer_friction +
                    layers->patches[pair->b].member->cloth->config.layer_friction);
        const ffx_candidate *list = layers->candidates + pair->first_candidate;
        if (kind == FFX_TWO_EDGES)
            list += pair->count[FFX_VERTEX_AND_TRIANGLE];
        for (uint32_t c = 0; c < pair->count[kind]; c++) {
            FFX_UNROLL
            for (int v = 0; v < 4; v++)
                waiting.which.vertex[v][waiting.count] = list[c].vertex[v];
            waiting.gap[waiting.count] = list[c].gap;
            waiting.friction[waiting.count] = friction;
            waiting.count += list[c].distance - pair->moved < reach * list[c].gap;
            if (waiting.count == FFX_LANES) {
                FFX_TRY(test_batch(run, &waiting, kind, nearness));
                waiting.count = 0;
            }
        }
    }
    return waiting.count > 0 ? test_batch(run, &waiting, kind, nearness) : FFX_OK;
}

ffx_status FFX_KERNEL(ffx_test_candidates)(const ffx_layers *layers, ffx_cloth_run *run,
                                           ffx_nearness nearness)
{
    FFX_TRY(test_kind(layers, run, FFX_VERTEX_AND_TRIANGLE, nearness));
    return test_kind(layers, run, FFX_TWO_EDGES, nearness);
}
