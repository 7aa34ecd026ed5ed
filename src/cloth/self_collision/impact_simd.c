/* The narrow phase of self-collision: the continuous test on candidates, a vector at a time. */
#include "cloth/self_collision/impact_math.h"
#include "cloth/self_collision/nearest_wide.h"

typedef struct batch {
    lanes which;
    float gap[FFX_LANES], friction[FFX_LANES];
    size_t count;
} batch;

FFX_INLINE ffx_status add_contacts(ffx_cloth_run *run, const batch *tested, unsigned bits,
                                   const impact *m, const features *start)
{
    const wide separation = separation_of(m, start);
    ffx_cloth_contact contact = {.count = 4};
    for (; bits; bits &= bits - 1) {
        const int lane = __builtin_ctz(bits);
        FFX_UNROLL
        for (int k = 0; k < 4; k++) {
            contact.vertex[k] = tested->which.vertex[k][lane];
            contact.weight[k] = m->points.weight[k][lane];
        }
        contact.normal = v3(m->normal.x[lane], m->normal.y[lane], m->normal.z[lane]);
        contact.separation = separation[lane];
        contact.friction = tested->friction[lane];
        FFX_TRY(ffx_contacts_add(run, &contact));
    }
    return FFX_OK;
}

FFX_INLINE ffx_status test_batch(ffx_cloth_run *run, const batch *tested, ffx_feature_kind kind,
                                 ffx_collision_test test)
{
    const features start = gather_features(&run->start->xyz.x, &tested->which);
    const features motion = gather_features(&run->motion->xyz.x, &tested->which);
    impact m;
    const wide_int hit = find_impact(&m, kind, test, &start, &motion, wide_load(tested->gap),
                                     run->length, wide_before(0, tested->count));
    return wide_bits(hit) ? add_contacts(run, tested, wide_bits(hit), &m, &start) : FFX_OK;
}

FFX_INLINE ffx_status test_kind(const ffx_self_collision *search, ffx_cloth_run *run,
                                ffx_feature_kind kind, ffx_collision_test test)
{
    const float reach = test_radius(test);
    batch waiting = {0};
    for (size_t k = 0; k < search->close_count; k++) {
        const ffx_patch_pair *pair = &search->pairs[search->close[k]];
        const float friction =
            0.5f * (search->patches[pair->a].member->cloth->config.layer_friction +
                    search->patches[pair->b].member->cloth->config.layer_friction);
        const ffx_candidate *list = search->candidates + pair->first_candidate;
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
                FFX_TRY(test_batch(run, &waiting, kind, test));
                waiting.count = 0;
            }
        }
    }
    return waiting.count > 0 ? test_batch(run, &waiting, kind, test) : FFX_OK;
}

ffx_status FFX_SIMD_FUNCTION(ffx_test_candidates)(const ffx_self_collision *search,
                                                  ffx_cloth_run *run, ffx_collision_test test)
{
    FFX_TRY(test_kind(search, run, FFX_VERTEX_AND_TRIANGLE, test));
    return test_kind(search, run, FFX_TWO_EDGES, test);
}
