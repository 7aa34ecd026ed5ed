/* The narrow phase of self-collision: the continuous test on the candidates that are due, a vector
 * at a time. */
#include "cloth/self_collision/impact_math.h"
#include "cloth/self_collision/nearest_wide.h"

typedef struct batch {
    lanes which;
    float gap[FFX_LANES];
    struct {
        ffx_patch_pair *pair;
        ffx_candidate_group *group;
        size_t lane;
    } source[FFX_LANES];
    size_t count;
} batch;

static void mark_suspects(ffx_self_collision *search, const uint32_t vertex[4])
{
    for (int k = 0; k < 4; k++)
        __atomic_store_n(&search->suspect[vertex[k]], 1, __ATOMIC_RELAXED);
}

FFX_INLINE void add_contact(const ffx_search_job *job, ffx_search_block *block,
                            ffx_feature_kind kind, const batch *tested, const verdict *v, int lane)
{
    const ffx_candidate *candidate = &tested->source[lane].group->items[tested->source[lane].lane];
    const ffx_cloth_member *a = job->search->patches[tested->source[lane].pair->a].member;
    const ffx_cloth_member *b = job->search->patches[tested->source[lane].pair->b].member;
    ffx_layer_contact contact = {
        .weight = {v->m.weight[0][lane], v->m.weight[1][lane], v->m.weight[2][lane],
                   v->m.weight[3][lane]},
        .normal = v3(v->m.normal.x[lane], v->m.normal.y[lane], v->m.normal.z[lane]),
        .separation = v->separation[lane],
        .friction = 0.5f * (a->cloth->config.layer_friction + b->cloth->config.layer_friction)};
    memcpy(contact.vertex, candidate->vertex, sizeof contact.vertex);
    if (!ffx_contact_has_free_vertex(&contact, job->run->start))
        return;
    if (kind == FFX_VERTEX_AND_TRIANGLE && job->test == FFX_TEST_PROXIMITY) {
        const ffx_rings rings = ffx_rings_of_member(contact.vertex[1] < b->first ? a : b);
        if (ffx_contact_is_implied(&contact, candidate->owned, &rings, job->run->start,
                                   job->run->motion, v->m.time[lane]))
            return;
    }
    ffx_block_add(job->search, block, &(ffx_finding){contact});
}

FFX_INLINE void test_batch(const ffx_search_job *job, ffx_search_block *block, const batch *tested,
                           ffx_feature_kind kind)
{
    const features start = gather_features(&job->run->start->xyz.x, &tested->which);
    const features motion = gather_features(&job->run->motion->xyz.x, &tested->which);
    const verdict v = find_impact(kind, job->test, &start, &motion, wide_load(tested->gap),
                                  job->run->length, wide_before(0, tested->count));
    for (size_t lane = 0; lane < tested->count; lane++)
        ffx_set_due(tested->source[lane].group, tested->source[lane].lane,
                    tested->source[lane].pair->travel + v.first_distance[lane]);
    const wide_int suspect = job->test == FFX_TEST_CROSSING ? v.sideless | v.hit : v.sideless;
    for (unsigned bits = wide_bits(suspect); bits; bits &= bits - 1) {
        const int lane = __builtin_ctz(bits);
        mark_suspects(job->search,
                      tested->source[lane].group->items[tested->source[lane].lane].vertex);
    }
    for (unsigned bits = wide_bits(v.unsafe); bits; bits &= bits - 1)
        tested->source[__builtin_ctz(bits)].pair->hit = true;
    for (unsigned bits = wide_bits(v.hit); bits; bits &= bits - 1)
        add_contact(job, block, kind, tested, &v, __builtin_ctz(bits));
}

/* Each kind has one copy of the test, so that all lanes of all batches round alike. */
static __attribute__((noinline)) void flush(const ffx_search_job *job, ffx_search_block *block,
                                            batch *waiting, ffx_feature_kind kind)
{
    if (kind == FFX_TWO_EDGES)
        test_batch(job, block, waiting, FFX_TWO_EDGES);
    else
        test_batch(job, block, waiting, FFX_VERTEX_AND_TRIANGLE);
    waiting->count = 0;
}

FFX_INLINE bool is_in_tangle(const ffx_self_collision *search, ffx_feature_kind kind,
                             const uint32_t vertex[4])
{
    const uint8_t *tangled = search->tangled;
    return ffx_ignore_each_other(kind, tangled[vertex[0]], tangled[vertex[1]], tangled[vertex[2]],
                                 tangled[vertex[3]]);
}

static void queue_due(const ffx_search_job *job, ffx_search_block *block, batch *waiting,
                      ffx_patch_pair *pair, ffx_feature_kind kind)
{
    const ffx_self_collision *search = job->search;
    ffx_candidate_group *group = search->groups + pair->first_group;
    if (kind == FFX_TWO_EDGES)
        group += pair->count[FFX_VERTEX_AND_TRIANGLE];
    const float now = pair->travel + pair->moved;
    for (const ffx_candidate_group *end = group + pair->count[kind]; group < end; group++) {
        unsigned bits = 0;
        for (int k = 0; k < FFX_GROUP; k += FFX_LANES)
            bits |= wide_bits(wide_load(group->due[job->test] + k) < now) << k;
        for (; bits; bits &= bits - 1) {
            const size_t lane = (size_t)__builtin_ctz(bits), at = waiting->count;
            const ffx_candidate *candidate = &group->items[lane];
            if (search->tangles.count > 0 && is_in_tangle(search, kind, candidate->vertex))
                continue;
            FFX_UNROLL
            for (int k = 0; k < 4; k++)
                waiting->which.vertex[k][at] = candidate->vertex[k];
            waiting->gap[at] = candidate->gap;
            waiting->source[at].pair = pair;
            waiting->source[at].group = group;
            waiting->source[at].lane = lane;
            if (++waiting->count == FFX_LANES)
                flush(job, block, waiting, kind);
        }
    }
}

/* The furthest that a vertex of one patch moves relative to one of another, from bounds on both. */
FFX_INLINE float relative_motion(const ffx_extent *a, const ffx_extent *b)
{
    const quad most = quad_max(quad_load(&a->upper.xyz.x) - quad_load(&b->lower.xyz.x),
                               quad_load(&b->upper.xyz.x) - quad_load(&a->lower.xyz.x));
    const quad squares = most * most;
    return sqrtf(squares[0] + squares[1] + squares[2]);
}

/* Brings a pair's list up to date, and returns whether it has candidates to test. */
FFX_INLINE bool update_pair(const ffx_search_job *job, ffx_patch_pair *pair, size_t worker)
{
    const ffx_patch_state *a = &job->search->patches[pair->a], *b = &job->search->patches[pair->b];
    const bool settled = !(a->changed || b->changed || pair->hit || job->is_repeat);
    pair->hit = false;
    if (pair->margin > 0 && job->test == FFX_TEST_PROXIMITY && !job->is_repeat) {
        pair->travel += relative_motion(&a->drift, &b->drift);
        pair->margin = pair->travel < pair->margin ? pair->margin : 0;
    }
    if (settled || ffx_pair_is_culled(job->search, pair, ffx_test_radius(job->test)))
        return false;
    pair->moved = relative_motion(&a->motion, &b->motion);
    const bool was_empty = pair->count[FFX_VERTEX_AND_TRIANGLE] + pair->count[FFX_TWO_EDGES] == 0;
    if (!(pair->travel + pair->moved < pair->margin) ||
        (!was_empty && ffx_pair_is_fast(pair->moved, pair->mean_edge)))
        FFX_SIMD_FUNCTION(ffx_list_candidates)(job, pair, worker);
    return pair->count[FFX_VERTEX_AND_TRIANGLE] + pair->count[FFX_TWO_EDGES] > 0;
}

void FFX_SIMD_FUNCTION(ffx_test_block)(const void *opaque, size_t index, size_t worker)
{
    const ffx_search_job *job = opaque;
    ffx_search_block block = job->search->blocks[index];
    block.count = 0;
    ffx_patch_pair *const pairs = job->search->pairs;
    batch waiting = {0};
    for (ffx_feature_kind kind = 0; kind < FFX_FEATURE_KINDS; kind++) {
        for (size_t k = block.pairs.begin; k < block.pairs.end; k++) {
            if (kind == 0)
                pairs[k].close = update_pair(job, &pairs[k], worker);
            if (pairs[k].close)
                queue_due(job, &block, &waiting, &pairs[k], kind);
        }
        if (waiting.count > 0)
            flush(job, &block, &waiting, kind);
    }
    job->search->blocks[index] = block;
}
