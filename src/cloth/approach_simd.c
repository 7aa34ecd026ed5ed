/* The continuous test on listed features, a vector of them at a time. */
#include "cloth/nearest_wide.h"

#include "cloth/approach_math.h"

typedef struct batch {
    lanes which;
    float gap[FFX_LANES], friction[FFX_LANES];
    size_t count;
} batch;

FFX_INLINE ffx_status add_contacts(ffx_cloth_run *run, const batch *tested, unsigned bits,
                                   const meeting *m, const features *start)
{
    const wide slack = slack_of(m, start);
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

FFX_INLINE ffx_status test_batch(ffx_cloth_run *run, const batch *tested, ffx_feature_kind kind,
                                 ffx_nearness nearness)
{
    const features start = gather_features(&run->start->xyz.x, &tested->which);
    const features motion = gather_features(&run->motion->xyz.x, &tested->which);
    meeting m;
    const wide_int hit = approach(&m, kind, nearness, &start, &motion, wide_load(tested->gap),
                                  run->length, wide_before(0, tested->count));
    return wide_bits(hit) ? add_contacts(run, tested, wide_bits(hit), &m, &start) : FFX_OK;
}

FFX_INLINE ffx_status test_kind(const ffx_layers *layers, ffx_cloth_run *run, ffx_feature_kind kind,
                                ffx_nearness nearness)
{
    const float reach = reach_of(nearness);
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
