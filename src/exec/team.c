/* Work stealing between a caller and its workers. */
#include "exec/team.h"

#include "platform/clock.h"
#include "platform/float_mode.h"

#include <math.h>

/* Seconds. Waking a thread takes tens of microseconds, so both sides spin for a while first. */
#define WORKER_SPIN 200e-6
#define CALLER_SPIN 50e-6

/* A worker that the system preempts within a block stalls the caller for a time slice. Workers earn
 * SAVED_SHARE of each loop that they help with, up to MOST_CREDIT seconds, and pay for such stalls.
 * A debt is worked off alone, for ALONE_PER_DEBT times as long and at most LONGEST_ALONE seconds.
 */
#define SAVED_SHARE 0.25
#define MOST_CREDIT 0.02
#define ALONE_PER_DEBT 32
#define LONGEST_ALONE 0.5

#define CALLER_ASLEEP (1u << 31)

/* A seat's share is one word, so that a single compare-and-swap both claims a block and shows that
 * its loop is still open. */
typedef struct share {
    uint64_t next, end; /* 24 bits each. */
    uint64_t seats;     /* That the loop is for. */
} share;

static uint64_t pack(share blocks)
{
    return blocks.seats << 48 | blocks.end << 24 | blocks.next;
}

static share unpack(uint64_t word)
{
    return (share){word & 0xffffff, word >> 24 & 0xffffff, word >> 48};
}

void ffx_team_init(ffx_team *team, ffx_seat *seats, bool (*summon)(ffx_team *, size_t))
{
    team->summon = summon;
    team->credit = team->alone_until = 0;
    team->seats = seats;
    atomic_init(&team->dismissed, false);
    ffx_semaphore_init(&team->finished);
}

void ffx_team_init_seat(ffx_team *team, size_t seat)
{
    atomic_init(&team->seats[seat].share, 0);
    atomic_init(&team->seats[seat].occupied, false);
    team->seats[seat].team = team;
}

void ffx_team_free(ffx_team *team)
{
    ffx_semaphore_destroy(&team->finished);
}

bool ffx_team_acquire(ffx_team *team)
{
    return !atomic_exchange_explicit(&team->acquired, true, memory_order_acquire);
}

void ffx_team_release(ffx_team *team)
{
    atomic_store_explicit(&team->acquired, false, memory_order_release);
}

/* A seat takes its own blocks from the front, and those of another from the back. */
static bool claim(ffx_team *team, size_t owner, size_t seat, size_t *block)
{
    _Atomic uint64_t *word = &team->seats[owner].share;
    for (uint64_t seen = *word;;) {
        share rest = unpack(seen);
        if (rest.next == rest.end || seat >= rest.seats)
            return false;
        *block = owner == seat ? rest.next++ : --rest.end;
        if (atomic_compare_exchange_weak(word, &seen, pack(rest)))
            return true;
    }
}

/* Runs blocks until none is left to claim, and returns how many. */
static uint32_t run_blocks(ffx_team *team, size_t seat, size_t seats)
{
    uint32_t count = 0;
    for (size_t k = 0; k < seats; k++) {
        const size_t owner = seat + k < seats ? seat + k : seat + k - seats;
        for (size_t block; claim(team, owner, seat, &block); count++)
            team->loop.run(team->loop.argument, block, seat);
    }
    return count;
}

/* The caller's side */

/* Set within `summon`, which a job system may answer by running the task on the spot. */
static _Thread_local bool summoning;

static void open_loop(ffx_team *team, size_t seats, ffx_loop loop)
{
    team->loop = loop;
    atomic_store_explicit(&team->unfinished, (uint32_t)loop.blocks, memory_order_relaxed);
    for (size_t seat = 0; seat < seats; seat++) {
        const share blocks = {loop.blocks * seat / seats, loop.blocks * (seat + 1) / seats, seats};
        atomic_store_explicit(&team->seats[seat].share, pack(blocks), memory_order_release);
    }
}

static void summon_workers(ffx_team *team, size_t seats)
{
    for (size_t seat = 1; seat < seats; seat++) {
        atomic_bool *occupied = &team->seats[seat].occupied;
        if (*occupied)
            continue;
        *occupied = summoning = true;
        if (!team->summon(team, seat))
            *occupied = false;
        summoning = false;
    }
}

/* Waits from `start` for the blocks that workers are in. Returns the seconds of that wait which are
 * owed to preemption. Sleeping frees this core for such a worker. */
static double wait_for_workers(ffx_team *team, double start)
{
    while (team->unfinished != 0) {
        ffx_spin_pause();
        if (ffx_clock() - start < CALLER_SPIN)
            continue;
        if (atomic_fetch_or(&team->unfinished, CALLER_ASLEEP) == 0)
            return 0;
        ffx_semaphore_wait(&team->finished);
        return fmin(ffx_clock() - start, team->preempted);
    }
    return 0;
}

static void book_credit(ffx_team *team, double seconds)
{
    team->credit = fmin(team->credit + seconds, MOST_CREDIT);
    if (team->credit < 0) {
        team->alone_until = ffx_clock() + fmin(-team->credit * ALONE_PER_DEBT, LONGEST_ALONE);
        team->credit = 0;
    }
}

bool ffx_team_run(ffx_team *team, size_t seats, ffx_loop loop)
{
    const double start = ffx_clock();
    if (start < team->alone_until)
        return false;
    open_loop(team, seats, loop);
    summon_workers(team, seats);
    const uint32_t own = run_blocks(team, 0, seats);
    if (own == loop.blocks)
        return true;
    const double all_claimed = ffx_clock();
    atomic_fetch_sub(&team->unfinished, own);
    const double stall = wait_for_workers(team, all_claimed);
    book_credit(team, SAVED_SHARE * (all_claimed - start) - stall);
    return true;
}

/* A worker's side */

/* Returns the seats of the loop that has come, or 0 if it is time to leave. */
static size_t wait_for_loop(const ffx_seat *seat)
{
    for (const double start = ffx_clock();;) {
        for (int spin = 0; spin < 64; spin++) {
            const share blocks = unpack(atomic_load_explicit(&seat->share, memory_order_relaxed));
            if (blocks.next != blocks.end)
                return blocks.seats;
            ffx_spin_pause();
        }
        if (seat->team->dismissed || ffx_clock() - start > WORKER_SPIN)
            return 0;
        ffx_thread_yield(); /* Here it holds no block, so it is harmless to be preempted. */
    }
}

/* Stands still while this thread runs, and keeps time while it does not. */
static double seconds_off_core(void)
{
    return ffx_clock() - ffx_thread_seconds();
}

void ffx_team_serve(void *own)
{
    ffx_seat *seat = own;
    ffx_team *team = seat->team;
    if (!summoning) {
        ffx_float_mode hosts_mode;
        ffx_float_mode_reset(&hosts_mode);
        double off_core = seconds_off_core();
        for (size_t seats; (seats = wait_for_loop(seat));) {
            const uint32_t count = run_blocks(team, (size_t)(seat - team->seats), seats);
            if (count > 0 &&
                atomic_fetch_sub(&team->unfinished, count) == (count | CALLER_ASLEEP)) {
                const double before = off_core;
                off_core = seconds_off_core();
                team->preempted = off_core - before;
                ffx_semaphore_post(&team->finished);
            }
        }
        ffx_float_mode_restore(&hosts_mode);
    }
    seat->occupied = false;
}
