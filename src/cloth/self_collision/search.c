/* The stages of a search for self-collisions, and the arrays that its tasks fill. */
#include "cloth/self_collision/search.h"

#include "core/limits.h"
#include "core/memory.h"
#include "storage/checksum.h"

#include <string.h>

enum {
    PATCHES_OF_BLOCK = 8,
    /* The arrays start with enough for cloth that has no more than a few wrinkles. */
    FIRST_PAIRS_OF_PATCH = 16,
    FIRST_GROUPS_OF_PATCH = 16,
    FIRST_FINDINGS_OF_PATCH = 8
};

bool ffx_self_collision_is_possible(const ffx_cloth_run *run)
{
    return run->member_count != 1 || run->members[0].cloth->config.self_collision;
}

static uint64_t hash_of_members(const ffx_cloth_run *run)
{
    uint64_t hash = 0;
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth *cloth = run->members[m].cloth;
        const float settings[2] = {run->members[m].thickness, (float)cloth->config.self_collision};
        hash = ffx_xxh64(settings, sizeof settings, hash + cloth->patches.hash);
    }
    return hash;
}

static ffx_status reserve(ffx_self_collision *search, const ffx_cloth_run *run, size_t patch_count)
{
    ffx_context *context = run->context;
    const ffx_blocks blocks = ffx_blocks_of(patch_count, PATCHES_OF_BLOCK);
    const size_t room = FIRST_FINDINGS_OF_PATCH * blocks.length;
    const size_t groups = max_z(FIRST_GROUPS_OF_PATCH * patch_count, search->group_capacity);
    FFX_TRY(ffx_zones_reserve(&search->zones, run));
    FFX_TRY(FFX_RESERVE(context, search->tangled, run->vertex_count));
    FFX_TRY(FFX_RESERVE(context, search->suspect, run->vertex_count));
    FFX_TRY(FFX_RESERVE(context, search->patches, patch_count));
    FFX_TRY(FFX_RESERVE(context, search->points, patch_count));
    FFX_TRY(FFX_RESERVE(context, search->nodes, patch_count / (FFX_GROUP - 1) + FFX_MOST_LEVELS));
    FFX_TRY(FFX_RESERVE(context, search->pairs, FIRST_PAIRS_OF_PATCH * patch_count));
    FFX_TRY(FFX_RESERVE(context, search->old_pairs, FIRST_PAIRS_OF_PATCH * patch_count));
    FFX_TRY(FFX_RESERVE(context, search->groups, groups));
    FFX_TRY(FFX_RESERVE(context, search->old_groups, groups));
    FFX_TRY(FFX_RESERVE(context, search->blocks, blocks.count));
    FFX_TRY(FFX_RESERVE(context, search->findings, blocks.count * room));
    search->group_capacity = groups;
    search->block_count = blocks.count;
    for (size_t k = 0; k < blocks.count; k++)
        search->blocks[k] = (ffx_search_block){.first = k * room, .room = room};
    return FFX_OK;
}

ffx_status ffx_self_collision_begin_step(ffx_self_collision *search, const ffx_cloth_run *run)
{
    search->patch_count = 0;
    ffx_self_collision_forget(search);
    const uint64_t hash = hash_of_members(run);
    search->has_past &= hash == search->hash;
    search->hash = hash;
    if (!ffx_self_collision_is_possible(run))
        return FFX_OK;
    size_t count = 0;
    for (size_t m = 0; m < run->member_count; m++)
        count += run->members[m].cloth->patches.count;
    if (!search->has_past)
        FFX_TRY(reserve(search, run, count));
    FFX_TRY(FFX_RESERVE(run->context, search->scratch,
                        (size_t)ffx_thread_count(run->context) * FFX_MOST_CANDIDATES_OF_PAIR));
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth_patches *patches = &run->members[m].cloth->patches;
        for (size_t p = 0; p < patches->count; p++) {
            ffx_patch_state *state = &search->patches[search->patch_count++];
            state->patch = &patches->items[p];
            state->member = &run->members[m];
        }
    }
    return FFX_OK;
}

void ffx_self_collision_forget(ffx_self_collision *search)
{
    search->is_paired = false;
    search->suspects_all = true;
}

void ffx_self_collision_free(ffx_self_collision *search)
{
    void *const arrays[] = {search->patches,    search->points,  search->pairs,
                            search->old_pairs,  search->nodes,   search->groups,
                            search->old_groups, search->scratch, search->blocks,
                            search->findings,   search->tangled, search->suspect};
    for (size_t k = 0; k < FFX_COUNT_OF(arrays); k++)
        ffx_free(arrays[k]);
    ffx_tangles_free(&search->tangles);
    ffx_zones_free(&search->zones);
}

ffx_status ffx_self_collision_check_crowding(const ffx_cloth_run *run, size_t candidate_count)
{
    if (candidate_count <= FFX_MAX_CANDIDATES_PER_VERTEX * run->vertex_count)
        return FFX_OK;
    return ffx_fail(FFX_ERROR_LIMIT,
                    "the cloth is crushed or torn about so that each vertex is near over %d "
                    "other parts; spread it out, slow it down or turn self_collision off",
                    FFX_MAX_CANDIDATES_PER_VERTEX);
}

static size_t groups_in_use(const ffx_patch_pair *pair)
{
    return pair->margin > 0 || pair->close
               ? (size_t)pair->count[FFX_VERTEX_AND_TRIANGLE] + pair->count[FFX_TWO_EDGES]
               : 0;
}

/* Packs the lists that are in use into an array that also has room for those that did not fit. */
static ffx_status make_room_for_lists(ffx_self_collision *search, const ffx_cloth_run *run)
{
    size_t used = 0;
    for (size_t k = 0; k < search->pair_count; k++)
        used += groups_in_use(&search->pairs[k]);
    FFX_TRY(ffx_self_collision_check_crowding(run, FFX_GROUP * used));
    /* Tasks stop listing once the array is full, so how much is missing is not known. */
    const size_t capacity =
        max_z(3 * used + FFX_MOST_CANDIDATES_OF_PAIR / 4, search->group_capacity);
    FFX_TRY(FFX_RESERVE(run->context, search->old_groups, capacity));
    FFX_SWAP(search->groups, search->old_groups);
    search->group_capacity = capacity;
    search->group_count = 0;
    for (ffx_patch_pair *pair = search->pairs; pair < search->pairs + search->pair_count; pair++) {
        pair->room = (uint32_t)groups_in_use(pair);
        if (pair->room > 0)
            memcpy(search->groups + search->group_count, search->old_groups + pair->first_group,
                   pair->room * sizeof *search->groups);
        pair->first_group = (uint32_t)search->group_count;
        search->group_count += pair->room;
    }
    return FFX_OK;
}

static bool findings_fit(const ffx_self_collision *search)
{
    for (size_t k = 0; k < search->block_count; k++)
        if (search->blocks[k].count > search->blocks[k].room)
            return false;
    return true;
}

/* Each block gets twice what it needed, and twice the mean, since contacts move about. */
static ffx_status make_room_for_findings(ffx_self_collision *search, const ffx_cloth_run *run)
{
    ffx_search_block *const end = search->blocks + search->block_count;
    size_t found = 0, total = 0;
    for (const ffx_search_block *block = search->blocks; block < end; block++)
        found += block->count;
    for (ffx_search_block *block = search->blocks; block < end; block++) {
        block->first = total;
        block->room = max_z(2 * (block->count + found / search->block_count), block->room);
        total += block->room;
    }
    return FFX_RESERVE(run->context, search->findings, total);
}

static ffx_status run_tasks(ffx_search_job job, void (*task)(const void *, size_t, size_t))
{
    ffx_self_collision *search = job.search;
    for (;; job.is_repeat = true) {
        ffx_parallel_tasks(job.run->context, search->block_count, search->pair_count + search->work,
                           task, &job);
        if (search->group_count > search->group_capacity)
            FFX_TRY(make_room_for_lists(search, job.run));
        else if (!findings_fit(search))
            FFX_TRY(make_room_for_findings(search, job.run));
        else
            return FFX_OK;
    }
}

/* Appends the blocks' contacts to the run's. */
static ffx_status collect_contacts(const ffx_self_collision *search, ffx_cloth_run *run)
{
    ffx_cloth_contact contact = {.count = 4};
    for (size_t k = 0; k < search->block_count; k++) {
        const ffx_finding *found = search->findings + search->blocks[k].first;
        for (size_t c = 0; c < search->blocks[k].count; c++) {
            memcpy(contact.vertex, found[c].contact.vertex, sizeof found[c].contact.vertex);
            memcpy(contact.weight, found[c].contact.weight, sizeof found[c].contact.weight);
            contact.normal = found[c].contact.normal;
            contact.separation = found[c].contact.separation;
            contact.friction = found[c].contact.friction;
            FFX_TRY(ffx_contacts_add(run, &contact));
        }
    }
    return FFX_OK;
}

static void share_out_pairs(ffx_self_collision *search)
{
    const ffx_blocks blocks = ffx_blocks_of(search->patch_count, PATCHES_OF_BLOCK);
    size_t end = search->pair_count;
    for (size_t k = blocks.count; k-- > 0;) {
        const size_t begin = search->patches[ffx_block(blocks, k).begin].first_pair;
        search->blocks[k].pairs = (ffx_range){begin, end};
        end = begin;
    }
}

/* Gathers the blocks' crossings, and marks their vertices alone as tangled and suspect. */
static ffx_status collect_crossings(ffx_self_collision *search, const ffx_cloth_run *run)
{
    ffx_tangles *tangles = &search->tangles;
    memset(search->tangled, 0, run->vertex_count);
    for (size_t k = 0; k < search->block_count; k++) {
        const ffx_search_block *block = &search->blocks[k];
        for (size_t c = block->first; c < block->first + block->count; c++) {
            FFX_TRY(FFX_GROW(run->context, tangles->crossings, tangles->count + 1));
            tangles->crossings[tangles->count++] = search->findings[c].crossing;
            for (int i = 0; i < 5; i++)
                search->tangled[search->findings[c].crossing.vertex[i]] = 1;
        }
    }
    memcpy(search->suspect, search->tangled, run->vertex_count);
    return FFX_OK;
}

static ffx_status untangle(ffx_search_job job)
{
    ffx_self_collision *search = job.search;
    search->tangles.count = 0;
    if (!search->suspects_all && !search->has_suspects)
        return FFX_OK;
    search->suspects_all = false;
    FFX_TRY(run_tasks(job, FFX_DISPATCH(job.run->context, ffx_find_crossings)));
    FFX_TRY(collect_crossings(search, job.run));
    return ffx_untangle(&search->tangles, job.run, search->patch_count);
}

static ffx_status find_contacts(ffx_search_job job, ffx_cloth_run *run)
{
    ffx_self_collision *search = job.search;
    const size_t known = run->contact_count;
    if (!search->has_past) {
        search->is_paired = false;
        search->pair_count = search->group_count = 0;
    }
    search->has_suspects = memchr(search->suspect, 1, run->vertex_count) != NULL;
    FFX_DISPATCH(run->context, ffx_measure_patches)(&job);
    FFX_TRY(ffx_pair_patches(search, run));
    share_out_pairs(search);
    if (job.test == FFX_TEST_PROXIMITY)
        FFX_TRY(untangle(job));
    FFX_TRY(run_tasks(job, FFX_DISPATCH(run->context, ffx_test_block)));
    FFX_TRY(collect_contacts(search, run));
    if (job.test == FFX_TEST_PROXIMITY)
        search->work = 4 * (run->contact_count - known);
    return FFX_OK;
}

ffx_status ffx_self_collision_find_contacts(ffx_self_collision *search, ffx_cloth_run *run,
                                            ffx_collision_test test)
{
    if (search->patch_count == 0)
        return FFX_OK;
    const ffx_status status = find_contacts((ffx_search_job){search, run, test, false}, run);
    search->has_past = status == FFX_OK;
    if (status != FFX_OK)
        search->patch_count = 0; /* An array may be gone, until the next step reserves it. */
    return status;
}
