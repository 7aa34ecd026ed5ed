/* The device's collide.c, as a state machine that runs twice: before a run's substeps, and after
 * them. In each pass all threads work on one stage. What they find decides the next stage, so the
 * host need not know how many passes there will be.
 *
 * A launch of many work-groups takes one pass, and a launch of one work-group all that are left.
 * Results are bitwise the same however the passes are divided between the two. */
#include "cloth/collision/contact_kernels.h"
#include "cloth/collision/contact_solver.clh"
#include "cloth/self_collision/search.clh"

enum {
    SHARED_SWEEPS = 6,  /* Jacobi sweeps converge more slowly than the CPU's. */
    PAIRING_THREADS = 8 /* Threads per patch in the PAIR stage. */
};

enum {
    READY,
    BEGIN,
    /* The search for self-collisions. */
    MEASURE,
    CLUSTER,
    PAIR,
    CULL,
    UNTANGLE,
    LIST,
    TEST,
    /* WEIGH readies the contacts for the substeps, and LOOSEN for the solver. */
    WEIGH,
    LOOSEN,
    /* The solver, for motions and then for velocities. */
    MOVE,
    RELAX,
    LOAD,
    UPDATE_BODIES,
    /* Impact zones, for motions and then for velocities. */
    CLEAR_ZONES,
    SUM_ZONES,
    CLAMP_ZONES,
    MOVE_ZONES,
    /* CLOSE commits the positions and readies the contacts; COMMIT commits the velocities. */
    CLOSE,
    COMMIT,
    DONE
};

typedef ffx_gpu_progress progress;

static inline uint32_t sweep_count(const progress *p)
{
    return p->shared || p->two_way ? SHARED_SWEEPS : 0;
}

static inline void forget_lists(progress *p)
{
    p->candidate_count = p->stale_count = 0;
    p->lists_dropped = true;
}

/* The stage after a round of the search that found nothing new. */
static inline uint32_t after_search(const progress *p)
{
    if (!p->after_substeps)
        return p->contact_count > 0 ? WEIGH : DONE;
    return p->unsolved ? MOVE : p->contact_count > 0 ? CLOSE : DONE;
}

static inline uint32_t after_culling(const progress *p)
{
    return p->renewed_count > 0 ? LIST : p->candidate_count > 0 ? TEST : after_search(p);
}

static inline void add_contacts(progress *p, uint32_t count)
{
    p->contact_count += count;
    p->unsolved |= count > 0;
    p->shared |= count > 0;
}

static inline uint32_t search_for_crossings(progress *p, const ffx_gpu_contact_run *run)
{
    p->round++;
    return run->patch_count > 0 ? MEASURE : after_search(p);
}

static inline uint32_t after_sweep(progress *p, const ffx_gpu_contact_run *run)
{
    if (p->sweep++ < sweep_count(p))
        return p->shared ? RELAX : MOVE;
    p->sweep = p->unsolved = 0;
    return p->on_velocities ? COMMIT : search_for_crossings(p, run);
}

static inline uint32_t after_search_stage(progress *p, const ffx_gpu_contact_run *run,
                                          ffx_gpu_outcome last)
{
    const bool found = last.found & FOUND_ANY;
    switch (p->stage) {
    case MEASURE:
        if (ffx_lists_are_stale(p->stale_count, p->candidate_count))
            forget_lists(p);
        return found || (run->fresh && p->round == 0) ? CLUSTER : CULL;
    case CLUSTER:
        return PAIR;
    case PAIR:
        p->pair_count = last.added;
        forget_lists(p);
        return CULL;
    case CULL:
        p->lists_dropped = false;
        p->renewed_count = last.added;
        p->stale_count += last.stale;
        return last.found & FOUND_SUSPECT ? UNTANGLE : found ? after_culling(p) : after_search(p);
    case UNTANGLE:
        p->sweep = found && p->sweep + 1 < UNTANGLING_PASSES ? p->sweep + 1 : 0;
        return p->sweep > 0 ? UNTANGLE : after_culling(p);
    case LIST:
        p->candidate_count += last.added;
        return p->candidate_count > 0 ? TEST : after_search(p);
    default:
        add_contacts(p, last.added);
        p->zoned |= found;
        return found ? CLEAR_ZONES : after_search(p);
    }
}

static inline uint32_t next_stage(progress *p, const ffx_gpu_contact_run *run, ffx_gpu_outcome last)
{
    switch (p->stage) {
    case READY:
        p->contact_count += last.added;
        p->shared |= (last.found & FOUND_SHARED) != 0;
        if (p->after_substeps)
            return p->contact_count > 0 ? LOOSEN : search_for_crossings(p, run);
        if (run->fresh)
            p->pair_count = p->candidate_count = p->stale_count = 0;
        return run->patch_count > 0 ? BEGIN : after_search(p);
    case BEGIN:
        return MEASURE;
    case LOOSEN:
        return last.found ? MOVE : search_for_crossings(p, run);
    case MOVE:
        return p->two_way || (p->loads && p->sweep == sweep_count(p)) ? LOAD : after_sweep(p, run);
    case RELAX:
        return MOVE;
    case LOAD:
        return p->sweep < sweep_count(p) ? UPDATE_BODIES : COMMIT;
    case UPDATE_BODIES:
        return after_sweep(p, run);
    case CLEAR_ZONES:
        return SUM_ZONES;
    case SUM_ZONES:
        return p->on_velocities ? MOVE_ZONES : CLAMP_ZONES;
    case CLAMP_ZONES:
        return last.found && ++p->sweep < FFX_ZONE_SWEEPS ? CLAMP_ZONES : MOVE_ZONES;
    case MOVE_ZONES:
        p->sweep = 0;
        p->zone_round++;
        return p->on_velocities ? MOVE : MEASURE;
    case CLOSE:
        p->on_velocities = true;
        p->shared = (last.found & FOUND_SHARED) != 0;
        p->loads = (last.found & FOUND_BODY) != 0;
        p->two_way = (last.found & FOUND_TWO_WAY) != 0;
        return p->zoned ? CLEAR_ZONES : last.found ? MOVE : COMMIT;
    case WEIGH:
    case COMMIT:
    case DONE:
        return DONE;
    default:
        return after_search_stage(p, run, last);
    }
}

/* Once a list has overflowed, nothing more is done until the host has let it grow. */
static inline bool overflows(const progress *p, ffx_gpu_capacities capacities)
{
    return ffx_capacities_exceed(
        (ffx_gpu_capacities){p->contact_count, p->pair_count, p->candidate_count}, capacities);
}

/* Chooses the stage of pass `number`, from the outcome of the pass before. */
static inline progress plan_pass(GLOBAL ffx_gpu_contact_state *solver_state, uint32_t number,
                                 const ffx_gpu_contact_run *run)
{
    progress p = solver_state->progress[(number + 1) % 2];
    if (!overflows(&p, run->capacities))
        p.stage = next_stage(&p, run, solver_state->outcomes[(number + 2) % 3]);
    if (overflows(&p, run->capacities))
        p.stage = DONE;
    p.passes += p.stage != DONE;
    if (group_index() == 0) {
        solver_state->progress[number % 2] = p;
        solver_state->outcomes[(number + 1) % 3] = (ffx_gpu_outcome){0, 0, 0};
    }
    return p;
}

/* Reports on the passes, and readies the state for the next ones. */
static inline void end_run(GLOBAL ffx_gpu_contact_state *solver_state,
                           GLOBAL ffx_gpu_contact_report *report, progress p,
                           ffx_gpu_capacities capacities)
{
    report->needed = (ffx_gpu_capacities){max(p.contact_count, report->needed.contacts),
                                          max(p.pair_count, report->needed.pairs),
                                          max(p.candidate_count, report->needed.candidates)};
    report->crowding = max(p.candidate_count - p.stale_count, report->crowding);
    report->passes = max(p.passes, report->passes);
    report->zoned |= p.zoned;
    report->loaded |= p.loads;
    progress ready = {.pair_count = p.pair_count,
                      .candidate_count = p.candidate_count,
                      .stale_count = p.stale_count};
    if (!p.after_substeps) {
        ready.after_substeps = true;
        ready.shared = p.shared;
        ready.held_count = ready.contact_count = p.contact_count;
    }
    p.halted = true;
    solver_state->progress[1] = overflows(&p, capacities) ? p : ready;
    for (int k = 0; k < 3; k++)
        solver_state->outcomes[k] = (ffx_gpu_outcome){0, 0, 0};
}

static inline void run_stage(const pass *t)
{
    TO_SHARED const progress *now = t->now;
    const uint32_t vertices = t->run.vertex_count, patches = t->run.patch_count;
    switch (now->stage) {
    case BEGIN:
        FOR_EACH_ITEM(k, vertices)
        begin_vertex(t, k);
        break;
    case WEIGH:
        FOR_EACH_ITEM(k, now->contact_count)
        weigh_contact(t, k);
        FOR_EACH_ITEM(k, vertices)
        weigh_vertex(t, k);
        break;
    case LOOSEN:
        FOR_EACH_ITEM(k, now->contact_count)
        loosen_contact(t, k);
        FOR_EACH_ITEM(k, t->run.body_count)
        t->bodies[k].contact_count = 0;
        break;
    case MOVE:
        FOR_EACH_ITEM(k, vertices)
        move_vertex(t, k, now->shared || now->two_way ? 1 : FFX_CONTACT_SWEEPS);
        break;
    case MEASURE:
        FOR_EACH_ITEM(k, patches)
        measure_patch(t, k);
        break;
    case CLUSTER:
        FOR_EACH_ITEM(k, (patches + FFX_CLUSTER_PATCHES - 1) / FFX_CLUSTER_PATCHES)
        bound_cluster(t, k);
        break;
    case PAIR:
        FOR_EACH_ITEM(k, patches * PAIRING_THREADS)
        pair_patch(t, k % patches, k / patches, PAIRING_THREADS);
        break;
    case CULL:
        FOR_EACH_ITEM(k, now->pair_count)
        cull_pair(t, k);
        FOR_EACH_ITEM(k, now->round == 0 ? vertices : 0)
        clear_marks(t, k);
        break;
    case UNTANGLE:
        untangle(t);
        break;
    case LIST:
        FOR_EACH_ITEM(k, now->renewed_count * FFX_LIST_ROWS)
        if (!list_row(t, t->renewed[k / FFX_LIST_ROWS], k % FFX_LIST_ROWS))
            break;
        break;
    case TEST:
        FOR_EACH_ITEM(k, now->candidate_count)
        test_candidate(t, k);
        break;
    case RELAX:
        FOR_EACH_ITEM(k, now->contact_count)
        relax_shared(t, k);
        break;
    case LOAD:
        FOR_EACH_ITEM(k, now->contact_count)
        load_body(t, k);
        break;
    case CLEAR_ZONES:
        FOR_EACH_ITEM(k, vertices)
        clear_zone(t, k);
        break;
    case SUM_ZONES:
        FOR_EACH_ITEM(k, vertices)
        sum_zone(t, k);
        break;
    case CLAMP_ZONES:
        FOR_EACH_ITEM(k, now->contact_count)
        if (t->contacts.items[k].kind != FFX_CONTACT_LAYERS)
            clamp_zone(t, k);
        break;
    case MOVE_ZONES:
        FOR_EACH_ITEM(k, vertices)
        move_with_zone(t, k);
        break;
    case CLOSE:
        FOR_EACH_ITEM(k, now->contact_count)
        close_contact(t, k);
        FOR_EACH_ITEM(k, vertices)
        commit_position(t, k);
        break;
    case UPDATE_BODIES:
    case COMMIT:
        FOR_EACH_ITEM(k, now->loads ? t->run.body_count : 0)
        update_body(t, k, now->stage == COMMIT);
        FOR_EACH_ITEM(k, now->stage == COMMIT ? vertices : 0)
        commit_velocity(t, k);
        break;
    }
}

FFX_DEVICE_KERNEL(run_passes)
{
    SHARED progress now;
    bool more;
    do {
        if (index_in_group() == 0) {
            now = plan_pass(solver_state, number, &run);
            if (to_the_end && now.stage == DONE)
                end_run(solver_state, &report->contact, now, run.capacities);
        }
        sync_group();
        /* clang-format off */
        const pass t = {run, &now, solver_state->outcomes + number % 3, &report->contact, members,
                        start, position, velocity, reaction, trial, flags, last_start, drift,
                        rest, triangles, ring_starts, ring_corners, patches,
                        states, clusters, pairs, renewed, candidates, marks,
                        {items, links, start, run.capacities.contacts}, bodies, loads, parents, zones};
        /* clang-format on */
        run_stage(&t);
        more = to_the_end && now.stage != DONE;
        number++;
        sync_group();
    } while (more);
}
