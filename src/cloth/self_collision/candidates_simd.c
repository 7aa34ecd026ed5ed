/* Lists the close features of a pair of patches. */
#include "cloth/self_collision/outcodes_wide.h"

FFX_INLINE ffx_candidate *append_triangles(ffx_candidate *end, const selection *ours,
                                           uint32_t place, const outcodes *codes,
                                           const selection *theirs)
{
    const uint32_t vertex = ours->first_vertex + ours->patch->vertices[place];
    for (uint32_t near = theirs->all & ~(missed_prisms(codes, codes) | own_triangles(codes)); near;
         near &= near - 1) {
        const int i = __builtin_ctz(near);
        *end++ = (ffx_candidate){
            .vertex = {vertex, theirs->vertex[0][i], theirs->vertex[1][i], theirs->vertex[2][i]},
            .owned = theirs->owned[i]};
    }
    return end;
}

/* Appends the edges of `theirs` that are near an edge of `ours`, and share no vertex with it.
 * Within one patch, each edge takes only those of earlier triangles. */
FFX_INLINE ffx_candidate *append_edges(ffx_candidate *end, const selection *ours,
                                       const outcodes *codes, const selection *theirs)
{
    FFX_UNROLL
    for (int side = 0; side < 3; side++)
        for (uint32_t edges = ours->own_sides[side]; edges; edges &= edges - 1) {
            const int e = __builtin_ctz(edges), next = (side + 1) % 3;
            const outcodes *a = &codes[ours->place[side][e]], *b = &codes[ours->place[next][e]];
            const uint32_t near = ~missed_prisms(a, b) & (ours == theirs ? (1u << e) - 1 : ~0u);
            uint64_t sides[2] = {0};
            FFX_UNROLL
            for (int k = 0; k < 3; k++) {
                const uint32_t apart = (a->below[k] & b->below[k]) | a->corner[k] | b->corner[k] |
                                       a->corner[(k + 1) % 3] | b->corner[(k + 1) % 3];
                sides[k / 2] |= (uint64_t)(near & theirs->own_sides[k] & ~apart) << (k % 2 * 32);
            }
            FFX_UNROLL
            for (int word = 0; word < 2; word++)
                for (uint64_t bits = sides[word]; bits; bits &= bits - 1) {
                    const int bit = __builtin_ctzll(bits), k = 2 * word + bit / 32, i = bit % 32;
                    *end++ = (ffx_candidate){.vertex = {ours->vertex[side][e],
                                                        ours->vertex[next][e], theirs->vertex[k][i],
                                                        theirs->vertex[word ? 0 : k + 1][i]}};
                }
        }
    return end;
}

/* Lists the features that outcodes cannot keep `reach` apart, each kind in turn. */
FFX_INLINE void cross_patches(const ffx_self_collision *search, const ffx_patch_pair *pair,
                              float reach, int moments, ffx_candidate *list,
                              size_t count[FFX_FEATURE_KINDS])
{
    selection ours, other;
    select_triangles(&ours, search, pair->a, pair->b, reach, moments);
    const selection *theirs = &ours;
    if (ours.count > 0 && pair->a != pair->b) {
        select_triangles(&other, search, pair->b, pair->a, reach, moments);
        theirs = &other;
    }
    if (theirs->count == 0)
        return;

    prism_set set;
    outcodes codes[FFX_PATCH_VERTICES];
    ffx_candidate *end = list;
    make_prism_set(&set, theirs, reach, moments);
    classify_corners(codes, &ours, theirs, &set, moments);
    for (uint64_t places = ours.near_vertices; places; places &= places - 1) {
        const uint32_t place = (uint32_t)__builtin_ctzll(places);
        end = append_triangles(end, &ours, place, &codes[place], theirs);
    }
    if (theirs != &ours && theirs->near_vertices) {
        make_prism_set(&set, &ours, reach, moments);
        for (uint64_t places = theirs->near_vertices; places; places &= places - 1) {
            const uint32_t place = (uint32_t)__builtin_ctzll(places);
            const outcodes own = classify(theirs, place, &ours, &set, moments);
            end = append_triangles(end, theirs, place, &own, &ours);
        }
    }
    count[FFX_VERTEX_AND_TRIANGLE] = (size_t)(end - list);
    count[FFX_TWO_EDGES] = (size_t)(append_edges(end, &ours, codes, theirs) - end);
}

/* The distance between the two features of up to FFX_LANES candidates. `records` begins at vertex
 * `first`. */
static wide distances(ffx_feature_kind kind, const float *records, uint32_t first,
                      const ffx_candidate *candidates, size_t count)
{
    lanes which;
    FFX_UNROLL
    for (size_t lane = 0; lane < FFX_LANES; lane++) {
        FFX_UNROLL
        for (int k = 0; k < 4; k++)
            which.vertex[k][lane] = candidates[lane < count ? lane : 0].vertex[k] - first;
    }
    const features f = gather_features(records, &which);
    return wide_sqrt(nearest_of(kind, &f).square);
}

/* Keeps the candidates that are nearer than `reach`, with their distance in place of their gap. */
FFX_INLINE size_t keep_within(const ffx_cloth_run *run, ffx_feature_kind kind, float reach,
                              ffx_candidate *list, size_t count)
{
    size_t kept = 0;
    for (size_t c = 0; c < count; c += FFX_LANES) {
        const wide distance = distances(kind, &run->start->xyz.x, 0, list + c, count - c);
        unsigned bits = wide_bits(wide_before(c, count) & (distance < reach));
        for (; bits; bits &= bits - 1, kept++) {
            const int lane = __builtin_ctz(bits);
            list[kept] = list[c + (size_t)lane];
            list[kept].gap = distance[lane];
        }
    }
    return kept;
}

static size_t groups_for(size_t count)
{
    return (count + FFX_GROUP - 1) / FFX_GROUP;
}

/* Gives the pair room for so many groups, and a little to grow. */
static bool take_room(ffx_self_collision *search, ffx_patch_pair *pair, size_t groups)
{
    if (groups <= pair->room)
        return true;
    const size_t room = groups + groups / 4 + 1;
    const size_t first = __atomic_fetch_add(&search->group_count, room, __ATOMIC_RELAXED);
    if (first + room > search->group_capacity)
        return false;
    pair->first_group = (uint32_t)first;
    pair->room = (uint32_t)room;
    return true;
}

/* Stores candidates that have their distance in place of their gap. Returns how many groups they
 * take. */
static uint32_t store(const ffx_self_collision *search, const ffx_patch_pair *pair,
                      ffx_feature_kind kind, const ffx_candidate *list, size_t count,
                      ffx_candidate_group *groups)
{
    const ffx_patch_state *a = &search->patches[pair->a], *b = &search->patches[pair->b];
    const bool narrows =
        a->member == b->member && ffx_patches_rest_close(a->patch, b->patch, pair->gap);
    const ffx_rings rings = ffx_rings_of_member(a->member);
    const float full_gap = ffx_gap_of_kind(kind, pair->gap);
    size_t stored = 0;
    wide rest = {0};
    for (size_t c = 0; c < count; c++) {
        if (narrows && c % FFX_LANES == 0)
            rest =
                distances(kind, a->member->cloth->patches.rest, rings.first, list + c, count - c);
        const float gap =
            narrows ? ffx_narrowed_gap(&rings, kind, list[c].vertex, full_gap, rest[c % FFX_LANES])
                    : full_gap;
        if (!(gap > 0))
            continue;
        ffx_candidate_group *group = &groups[stored / FFX_GROUP];
        const size_t lane = stored++ % FFX_GROUP;
        group->items[lane] = list[c];
        group->items[lane].gap = gap;
        ffx_set_due(group, lane, list[c].gap);
    }
    for (; stored % FFX_GROUP != 0; stored++)
        for (int test = 0; test < 2; test++)
            groups[stored / FFX_GROUP].due[test][stored % FFX_GROUP] = INFINITY;
    return (uint32_t)groups_for(stored);
}

void FFX_SIMD_FUNCTION(ffx_list_candidates)(const ffx_search_job *job, ffx_patch_pair *pair,
                                            size_t worker)
{
    ffx_self_collision *search = job->search;
    const float radius = ffx_test_radius(FFX_TEST_PROXIMITY);
    pair->travel = pair->margin = 0;
    pair->count[FFX_VERTEX_AND_TRIANGLE] = pair->count[FFX_TWO_EDGES] = 0;
    if (__atomic_load_n(&search->group_count, __ATOMIC_RELAXED) > search->group_capacity)
        return;
    const bool fast = ffx_pair_is_fast(pair->moved, pair->mean_edge);
    const float margin = fast ? 0 : ffx_list_margin(pair->moved, pair->gap, pair->mean_edge);
    const float clearance = pair->adjacent ? 0 : parting_slab(search, pair) - radius * pair->gap;
    if (clearance > max_f(margin, pair->moved)) {
        pair->margin = clearance;
        return;
    }

    ffx_candidate *list = search->scratch + worker * FFX_MOST_CANDIDATES_OF_PAIR;
    size_t count[FFX_FEATURE_KINDS] = {0};
    if (fast)
        cross_patches(search, pair, ffx_test_radius(job->test) * pair->gap, 2, list, count);
    else
        cross_patches(search, pair, radius * pair->gap + margin, 1, list, count);
    ffx_candidate *const lists[FFX_FEATURE_KINDS] = {list, list + count[FFX_VERTEX_AND_TRIANGLE]};
    if (!fast)
        for (ffx_feature_kind kind = 0; kind < FFX_FEATURE_KINDS; kind++)
            count[kind] =
                keep_within(job->run, kind, radius * ffx_gap_of_kind(kind, pair->gap) + margin,
                            lists[kind], count[kind]);

    if (!take_room(search, pair,
                   groups_for(count[FFX_VERTEX_AND_TRIANGLE]) + groups_for(count[FFX_TWO_EDGES])))
        return;
    ffx_candidate_group *groups = search->groups + pair->first_group;
    for (ffx_feature_kind kind = 0; kind < FFX_FEATURE_KINDS; kind++)
        if (count[kind] > 0)
            groups += pair->count[kind] =
                store(search, pair, kind, lists[kind], count[kind], groups);
    pair->margin = margin;
}
