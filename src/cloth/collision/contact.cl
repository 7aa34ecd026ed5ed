/* The `collide` of cloth/group.c, as a sequence of turns in each of which all threads work on one
 * stage. What they find decides the next, so the host need not know how many there will be.
 *
 * A launch of many groups takes one turn, and a launch of one group all that are left. The bits do
 * not depend on how the turns are divided between the two. */
#include "cloth/collision/contact_search.clh"
#include "cloth/collision/contact_solver.clh"
#include "cloth/report.h"

enum {
    SHARED_SWEEPS = 6,  /* All at once, they need more than the CPU's. */
    PAIRING_THREADS = 8 /* For each patch. */
};

enum {
    READY,
    BEGIN,
    /* The search. */
    MEASURE,
    CLUSTER,
    PAIR,
    SIEVE,
    LIST,
    TEST,
    /* The solver, for motions and then for velocities. */
    MOVE,
    RELAX,
    LOAD,
    SETTLE,
    /* Zones, likewise. */
    CLEAR_ZONES,
    SUM_ZONES,
    HOLD_ZONES,
    SHARE_ZONES,
    /* The ends of the two. */
    CLOSE,
    COMMIT,
    DONE
};

typedef ffx_gpu_progress progress;

static inline uint32_t sweep_count(const progress *p)
{
    return p->shared || p->yields ? SHARED_SWEEPS : 0;
}

static inline void forget_lists(progress *p)
{
    p->candidate_count = p->stale_count = 0;
    p->forgets = true;
}

/* After a round of the search that found nothing new. */
static inline uint32_t after_search(const progress *p)
{
    return p->unsolved ? MOVE : p->contact_count > 0 ? CLOSE : DONE;
}

static inline uint32_t after_sweep(progress *p, const ffx_gpu_contact_run *run)
{
    if (p->sweep++ < sweep_count(p))
        return p->shared ? RELAX : MOVE;
    p->sweep = p->unsolved = 0;
    p->round++;
    return p->of_speeds ? COMMIT : run->patch_count > 0 ? MEASURE : CLOSE;
}

static inline uint32_t after_search_stage(progress *p, const ffx_gpu_contact_run *run,
                                          ffx_gpu_outcome last)
{
    const bool found = last.found & FOUND_ANY;
    switch (p->stage) {
    case MEASURE:
        if (ffx_lists_are_stale(p->stale_count, p->candidate_count))
            forget_lists(p);
        return found || (run->fresh && p->round == 0) ? CLUSTER : SIEVE;
    case CLUSTER:
        return PAIR;
    case PAIR:
        p->pair_count = last.added;
        forget_lists(p);
        return SIEVE;
    case SIEVE:
        p->forgets = false;
        p->renewed_count = last.added;
        p->stale_count += last.stale;
        return last.added > 0 ? LIST : found && p->candidate_count > 0 ? TEST : after_search(p);
    case LIST:
        p->candidate_count += last.added;
        return p->candidate_count > 0 ? TEST : after_search(p);
    default:
        p->contact_count += last.added;
        p->unsolved |= last.added > 0;
        p->shared |= p->unsolved;
        p->zoned |= found;
        return found ? CLEAR_ZONES : after_search(p);
    }
}

static inline uint32_t next_stage(progress *p, const ffx_gpu_contact_run *run, ffx_gpu_outcome last)
{
    switch (p->stage) {
    case READY:
        if (run->fresh)
            p->pair_count = p->candidate_count = p->stale_count = 0;
        p->contact_count = last.added;
        p->shared = p->unsolved = (last.found & FOUND_SHARED) != 0;
        return BEGIN;
    case BEGIN:
        p->obstacle_count = p->contact_count += last.added;
        return run->patch_count > 0 ? MEASURE : after_search(p);
    case MOVE:
        return p->yields || (p->loads && p->sweep == sweep_count(p)) ? LOAD : after_sweep(p, run);
    case RELAX:
        return MOVE;
    case LOAD:
        return p->sweep < sweep_count(p) ? SETTLE : COMMIT;
    case SETTLE:
        return after_sweep(p, run);
    case CLEAR_ZONES:
        return SUM_ZONES;
    case SUM_ZONES:
        return p->of_speeds ? SHARE_ZONES : HOLD_ZONES;
    case HOLD_ZONES:
        return last.found && ++p->sweep < FFX_ZONE_SWEEPS ? HOLD_ZONES : SHARE_ZONES;
    case SHARE_ZONES:
        p->sweep = 0;
        return p->of_speeds ? MOVE : MEASURE;
    case CLOSE:
        p->of_speeds = true;
        p->shared = (last.found & FOUND_SHARED) != 0;
        p->loads = (last.found & FOUND_BODY) != 0;
        p->yields = (last.found & FOUND_YIELDING) != 0;
        return p->zoned ? CLEAR_ZONES : last.found ? MOVE : COMMIT;
    case COMMIT:
    case DONE:
        return DONE;
    default:
        return after_search_stage(p, run, last);
    }
}

/* Once a list has overflowed, nothing more is done until the host has let it grow. */
static inline bool overflows(const progress *p, ffx_gpu_capacities room_for)
{
    return ffx_capacities_exceed(
        (ffx_gpu_capacities){p->contact_count, p->pair_count, p->candidate_count}, room_for);
}

static inline progress plan_turn(GLOBAL ffx_gpu_ledger *ledger, uint32_t number,
                                 const ffx_gpu_contact_run *run)
{
    progress p = ledger->progress[(number + 1) % 2];
    if (!overflows(&p, run->room_for))
        p.stage = next_stage(&p, run, ledger->outcomes[(number + 2) % 3]);
    if (overflows(&p, run->room_for))
        p.stage = DONE;
    p.turns += p.stage != DONE;
    if (group_index() == 0) {
        ledger->progress[number % 2] = p;
        ledger->outcomes[(number + 1) % 3] = (ffx_gpu_outcome){0, 0, 0};
    }
    return p;
}

static inline void end_run(GLOBAL ffx_gpu_ledger *ledger, GLOBAL ffx_gpu_contact_report *report,
                           progress p, ffx_gpu_capacities room_for)
{
    report->needed = (ffx_gpu_capacities){max(p.contact_count, report->needed.contacts),
                                          max(p.pair_count, report->needed.pairs),
                                          max(p.candidate_count, report->needed.candidates)};
    report->crowding = max(p.candidate_count - p.stale_count, report->crowding);
    report->turns = max(p.turns, report->turns);
    report->loaded |= p.loads;
    const progress ready = {.pair_count = p.pair_count,
                            .candidate_count = p.candidate_count,
                            .stale_count = p.stale_count};
    ledger->progress[1] = overflows(&p, room_for) ? p : ready;
    for (int k = 0; k < 3; k++)
        ledger->outcomes[k] = (ffx_gpu_outcome){0, 0, 0};
}

static inline void work(const turn *t)
{
    TO_SHARED const progress *now = t->now;
    const uint32_t vertices = t->run.vertex_count, patches = t->run.patch_count;
    switch (now->stage) {
    case BEGIN:
    case MOVE:
        FOR_SHARE (k, vertices) {
            if (now->stage == BEGIN)
                begin_vertex(t, k);
            const bool alone = now->of_speeds && !now->shared && !now->yields;
            move_vertex(t, k,
                        now->stage == BEGIN ? FFX_OBSTACLE_SWEEPS
                        : alone             ? FFX_CONTACT_SWEEPS
                                            : 1);
        }
        break;
    case MEASURE:
        FOR_SHARE (k, patches)
            measure_patch(t, k);
        break;
    case CLUSTER:
        FOR_SHARE (k, (patches + FFX_CLUSTER_PATCHES - 1) / FFX_CLUSTER_PATCHES)
            bound_cluster(t, k);
        break;
    case PAIR:
        FOR_SHARE (k, patches * PAIRING_THREADS)
            pair_patch(t, k % patches, k / patches, PAIRING_THREADS);
        break;
    case SIEVE:
        FOR_SHARE (k, now->pair_count)
            sieve_pair(t, k);
        break;
    case LIST:
        FOR_SHARE (k, now->renewed_count * FFX_LIST_ROWS)
            if (!list_row(t, t->renewed[k / FFX_LIST_ROWS], k % FFX_LIST_ROWS))
                break;
        break;
    case TEST:
        FOR_SHARE (k, now->candidate_count)
            test_candidate(t, k);
        break;
    case RELAX:
        FOR_SHARE (k, now->contact_count)
            relax_shared(t, k);
        break;
    case LOAD:
        FOR_SHARE (k, now->obstacle_count)
            load_body(t, k);
        break;
    case CLEAR_ZONES:
        FOR_SHARE (k, vertices)
            clear_zone(t, k);
        break;
    case SUM_ZONES:
        FOR_SHARE (k, vertices)
            sum_zone(t, k);
        break;
    case HOLD_ZONES:
        FOR_SHARE (k, now->obstacle_count)
            hold_zone(t, k);
        break;
    case SHARE_ZONES:
        FOR_SHARE (k, vertices)
            share_zone(t, k);
        break;
    case CLOSE:
        FOR_SHARE (k, now->contact_count)
            close_contact(t, k);
        FOR_SHARE (k, vertices)
            commit_position(t, k);
        break;
    case SETTLE:
    case COMMIT:
        FOR_SHARE (k, now->loads ? t->run.body_count : 0)
            settle_body(t, k, now->stage == COMMIT);
        FOR_SHARE (k, now->stage == COMMIT ? vertices : 0)
            commit_velocity(t, k);
        break;
    }
}

KERNEL take_turns(uint32_t number, uint32_t to_the_end, ffx_gpu_contact_run run,
                  GLOBAL ffx_gpu_ledger *ledger, GLOBAL ffx_cloth_report *report,
                  GLOBAL const ffx_gpu_member *members, GLOBAL const ffx_vec4 *start,
                  GLOBAL ffx_vec4 *position, GLOBAL ffx_vec4 *velocity, GLOBAL ffx_vec4 *reaction,
                  GLOBAL ffx_vec4 *trial, GLOBAL ffx_vec4 *last_start, GLOBAL ffx_vec4 *drift,
                  GLOBAL const ffx_vec4 *rest, GLOBAL const ffx_triangle *triangles,
                  GLOBAL const uint32_t *ring_starts, GLOBAL const uint32_t *ring_corners,
                  GLOBAL const ffx_patch *patches, GLOBAL ffx_gpu_patch_state *states,
                  GLOBAL ffx_box *clusters, GLOBAL ffx_gpu_pair *pairs, GLOBAL uint32_t *renewed,
                  GLOBAL ffx_gpu_candidate *candidates, GLOBAL contact_item *items,
                  GLOBAL ffx_gpu_links *links, GLOBAL ffx_gpu_body *bodies,
                  GLOBAL ffx_gpu_screw *loads, GLOBAL uint32_t *parents, GLOBAL ffx_gpu_zone *zones)
{
    SHARED progress now;
    bool more;
    do {
        if (index_in_group() == 0) {
            now = plan_turn(ledger, number, &run);
            if (to_the_end && now.stage == DONE)
                end_run(ledger, &report->contact, now, run.room_for);
        }
        sync_group();
        /* clang-format off */
        const turn t = {run, &now, ledger->outcomes + number % 3, &report->contact, members,
                        start, position, velocity, reaction, trial, last_start, drift,
                        rest, triangles, ring_starts, ring_corners, patches,
                        states, clusters, pairs, renewed, candidates,
                        {items, links, start, run.room_for.contacts}, bodies, loads, parents, zones};
        /* clang-format on */
        work(&t);
        more = to_the_end && now.stage != DONE;
        number++;
        sync_group();
    } while (more);
}
