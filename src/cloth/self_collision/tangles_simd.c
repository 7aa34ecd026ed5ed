/* Finds the edges that pass through triangles at the start of a run. */
#include "cloth/self_collision/outcodes_wide.h"
#include "cloth/self_collision/tangle_math.h"

/* The prisms are widened by this many gaps, against rounding. */
#define PRISM_SLACK 0.01f

static void add_crossing(const ffx_search_job *job, ffx_search_block *block,
                         const ffx_cloth_member *of_edge, const ffx_crossing *crossing)
{
    for (int k = 0; k < 5; k++)
        __atomic_store_n(
            &job->search->tangled[k < 2 ? crossing->ends[k] : crossing->corners[k - 2]], 1,
            __ATOMIC_RELAXED);
    const ffx_rings rings = ffx_rings_of_member(of_edge);
    const ffx_layer_contact contact = ffx_untangling_contact(crossing, &rings, job->run->start);
    if (ffx_untangling_acts(&contact, job->run->start))
        ffx_block_add_contact(job->search, block, &contact);
}

/* Tests the edges of `ours`, which is part of `member`, against the triangles of `theirs`. */
static void cross_edges(const ffx_search_job *job, ffx_search_block *block, float gap,
                        const ffx_cloth_member *member, const selection *ours,
                        const selection *theirs)
{
    prism_set set;
    outcodes codes[FFX_PATCH_VERTICES];
    make_prism_set(&set, theirs, PRISM_SLACK * gap, 1);
    classify_corners(codes, ours, theirs, &set, 1);
    for (int side = 0; side < 3; side++)
        for (uint32_t edges = ours->own_sides[side]; edges; edges &= edges - 1) {
            const int e = __builtin_ctz(edges), next = (side + 1) % 3;
            const outcodes *a = &codes[ours->place[side][e]], *b = &codes[ours->place[next][e]];
            uint32_t near =
                theirs->all & ~(missed_prisms(a, b) | own_triangles(a) | own_triangles(b));
            for (; near; near &= near - 1) {
                const int i = __builtin_ctz(near);
                ffx_crossing crossing = {
                    .ends = {ours->vertex[side][e], ours->vertex[next][e]},
                    .corners = {theirs->vertex[0][i], theirs->vertex[1][i], theirs->vertex[2][i]}};
                if (ffx_find_crossing(&crossing, job->run->start, gap))
                    add_crossing(job, block, member, &crossing);
            }
        }
}

static void untangle_pair(const ffx_search_job *job, ffx_search_block *block,
                          const ffx_patch_pair *pair)
{
    const ffx_self_collision *search = job->search;
    const ffx_patch_state *a = &search->patches[pair->a], *b = &search->patches[pair->b];
    if (!(a->suspect || b->suspect) || ffx_pair_is_culled(search, pair, 0) ||
        (!pair->adjacent && parting_slab(search, pair) > 0))
        return;
    selection ours, theirs;
    select_triangles(&ours, search, pair->a, pair->b, 0, 1);
    if (ours.count == 0)
        return;
    select_triangles(&theirs, search, pair->b, pair->a, 0, 1);
    if (theirs.count == 0)
        return;
    cross_edges(job, block, pair->gap, a->member, &ours, &theirs);
    if (a != b)
        cross_edges(job, block, pair->gap, b->member, &theirs, &ours);
}

void FFX_SIMD_FUNCTION(ffx_untangle_block)(const void *opaque, size_t index, size_t worker)
{
    (void)worker;
    const ffx_search_job *job = opaque;
    ffx_search_block block = job->search->blocks[index];
    block.count = 0;
    for (size_t k = block.pairs.begin; k < block.pairs.end; k++)
        untangle_pair(job, &block, &job->search->pairs[k]);
    job->search->blocks[index] = block;
}
