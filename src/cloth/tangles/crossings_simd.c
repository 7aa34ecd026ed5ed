/* Finds the edges that pass through triangles at the start of a run. */
#include "cloth/self_collision/outcodes_wide.h"

/* The prisms are widened by this many gaps, against rounding. */
#define PRISM_SLACK 0.01f

static ffx_placed_patch place_patch(const ffx_self_collision *search, uint32_t index)
{
    const ffx_patch_state *state = &search->patches[index];
    const ffx_patch *of_cloth = state->member->cloth->patches.items;
    const uint32_t own = (uint32_t)(state->patch - of_cloth);
    return (ffx_placed_patch){of_cloth, (const ffx_vec4 *)state->member->cloth->patches.rest, own,
                              index - own, state->member->first};
}

/* Tests the edges of `ours` against the triangles of `theirs`. */
static void cross_edges(const ffx_search_job *job, ffx_search_block *block, float gap,
                        const selection *ours, const selection *theirs)
{
    const ffx_placed_patch own = place_patch(job->search, ours->index);
    const ffx_placed_patch other = place_patch(job->search, theirs->index);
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
                ffx_finding found;
                if (ffx_find_crossing(&found.crossing, own, ours->triangle[e], (uint32_t)side,
                                      other, theirs->triangle[__builtin_ctz(near)], job->run->start,
                                      gap))
                    ffx_block_add(job->search, block, &found);
            }
        }
}

static void cross_pair(const ffx_search_job *job, ffx_search_block *block,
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
    cross_edges(job, block, pair->gap, &ours, &theirs);
    if (a != b)
        cross_edges(job, block, pair->gap, &theirs, &ours);
}

void FFX_SIMD_FUNCTION(ffx_find_crossings)(const void *opaque, size_t index, size_t worker)
{
    (void)worker;
    const ffx_search_job *job = opaque;
    ffx_search_block block = job->search->blocks[index];
    block.count = 0;
    for (size_t k = block.pairs.begin; k < block.pairs.end; k++)
        cross_pair(job, &block, &job->search->pairs[k]);
    job->search->blocks[index] = block;
}
