/* Work stealing between a caller and its workers. */
#include "exec/team.h"

#include "platform/clock.h"
#include "platform/float_mode.h"

/* Seconds. Waking a thread takes tens of microseconds, so both sides spin for a while first. */
#define WORKER_SPIN 200e-6
#define CALLER_SPIN 50e-6
#define YIELD_AFTER 10e-6 /* From then on, a spinning worker gives way to other threads. */

/* Seconds between the end of one's own share and stealing. A stolen block drags its data to another
 * core, which in a short loop costs more than waiting for its owner. */
#define PATIENCE 3e-6

/* Seconds between a thread's measurements of its preemption, which take system calls. A worker's
 * cover all the time since the last, but the caller's only one loop. */
#define WORKER_SAMPLE_INTERVAL 1e-3
#define CALLER_SAMPLE_INTERVAL 100e-6

#define CALLER_ASLEEP (UINT64_C(1) << 63)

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
    team->throttle = ffx_throttle_start();
    team->next_sample = 0;
    atomic_init(&team->preempted, 0);
    team->delegated = 0;
    atomic_init(&team->finished, 0);
    atomic_init(&team->awaited, 0);
    team->seats = seats;
    atomic_init(&team->dismissed, false);
    ffx_semaphore_init(&team->wake);
}

void ffx_team_init_seat(ffx_team *team, size_t seat)
{
    atomic_init(&team->seats[seat].share, 0);
    atomic_init(&team->seats[seat].occupied, false);
    team->seats[seat].team = team;
}

void ffx_team_free(ffx_team *team)
{
    ffx_semaphore_destroy(&team->wake);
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

/* Runs the blocks of `owner` that `seat` can claim, and returns how many. */
static size_t run_share(ffx_team *team, size_t owner, size_t seat)
{
    const ffx_loop *loop = &team->seats[owner].loop;
    size_t count = 0;
    for (size_t block; claim(team, owner, seat, &block); count++)
        loop->run(loop, block, seat);
    return count;
}

static size_t steal(ffx_team *team, size_t seat, size_t seats)
{
    size_t count = 0;
    for (size_t k = 1; k < seats; k++)
        count += run_share(team, (seat + k) % seats, seat);
    return count;
}

/* The caller's side */

/* Set within `summon`, which a job system may answer by running the task on the spot. */
static _Thread_local bool summoning;

static void open_loop(ffx_team *team, size_t seats, const ffx_loop *loop)
{
    for (size_t seat = seats; seat-- > 0;) {
        const share blocks = {loop->blocks * seat / seats, loop->blocks * (seat + 1) / seats,
                              seats};
        team->seats[seat].loop = *loop;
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

/* Whether the workers' count of finished blocks reaches `count` within `seconds`. */
static bool spin_until_finished(const ffx_team *team, uint64_t count, double seconds)
{
    if (team->finished == count)
        return true;
    for (const double start = ffx_clock(); team->finished != count; ffx_spin_pause())
        if (ffx_clock() - start > seconds)
            return false;
    return true;
}

/* Waits for the blocks that workers are in. Sleeping frees this core for one that has lost its
 * own. */
static void wait_for_workers(ffx_team *team)
{
    if (spin_until_finished(team, team->delegated, CALLER_SPIN))
        return;
    team->awaited = team->delegated;
    if (atomic_fetch_or(&team->finished, CALLER_ASLEEP) != team->delegated)
        ffx_semaphore_wait(&team->wake);
    team->finished = team->delegated;
}

/* Runs the caller's share, and then whatever the workers are slow to claim. */
static void work_as_caller(ffx_team *team, size_t seats, size_t blocks)
{
    size_t left = blocks - run_share(team, 0, 0);
    if (!spin_until_finished(team, team->delegated + left, PATIENCE))
        left -= steal(team, 0, seats);
    team->delegated += left;
}

static double take_workers_preemption(ffx_team *team)
{
    return team->preempted > 0 ? 1e-6 * (double)atomic_exchange(&team->preempted, 0) : 0;
}

bool ffx_team_run(ffx_team *team, size_t seats, const ffx_loop *loop)
{
    const double start = ffx_clock();
    seats = ffx_throttle_grant(&team->throttle, seats, start);
    if (seats == 1) {
        take_workers_preemption(team); /* It is from before the limit fell. */
        return false;
    }
    open_loop(team, seats, loop);
    summon_workers(team, seats);
    const bool samples = start >= team->next_sample;
    const double off_core = samples ? ffx_thread_time_off_core() : 0;
    work_as_caller(team, seats, loop->blocks);
    const double preempted = samples ? ffx_thread_time_off_core() - off_core : 0;
    wait_for_workers(team);

    const double end = ffx_clock();
    if (samples)
        team->next_sample = start + CALLER_SAMPLE_INTERVAL;
    ffx_throttle_book(&team->throttle, seats, end - start,
                      preempted + take_workers_preemption(team), end);
    return true;
}

/* A worker's side */

typedef struct worker {
    ffx_team *team;
    size_t seat;
    double sampled, off_core; /* ffx_clock() and ffx_thread_time_off_core() at its last reading. */
} worker;

static void report_preemption(worker *self)
{
    const double now = ffx_clock();
    if (now - self->sampled < WORKER_SAMPLE_INTERVAL)
        return;
    const double off_core = ffx_thread_time_off_core(),
                 microseconds = 1e6 * (off_core - self->off_core);
    if (microseconds >= 1)
        atomic_fetch_add(&self->team->preempted, (uint64_t)microseconds);
    self->sampled = now;
    self->off_core = off_core;
}

/* Returns the seats of a loop that has blocks for this worker, or 0 after `seconds` without one. */
static size_t wait_for_share(const worker *self, double seconds)
{
    const _Atomic uint64_t *word = &self->team->seats[self->seat].share;
    for (const double start = ffx_clock();;) {
        const share blocks = unpack(atomic_load_explicit(word, memory_order_relaxed));
        if (blocks.next != blocks.end)
            return blocks.seats;
        const double waited = ffx_clock() - start;
        if (waited > seconds || self->team->dismissed)
            return 0;
        if (waited > YIELD_AFTER)
            ffx_thread_yield(); /* It holds no block now, so here preemption does no harm. */
        else
            ffx_spin_pause();
    }
}

static void report_finished(ffx_team *team, size_t blocks)
{
    if (blocks == 0)
        return;
    const uint64_t finished = atomic_fetch_add(&team->finished, blocks) + blocks;
    if (finished == (team->awaited | CALLER_ASLEEP))
        ffx_semaphore_post(&team->wake);
}

static void help_with_loops(ffx_team *team, size_t seat)
{
    worker self = {team, seat, ffx_clock(), ffx_thread_time_off_core()};
    for (size_t seats; (seats = wait_for_share(&self, WORKER_SPIN));) {
        report_finished(team, run_share(team, seat, seat));
        if (!wait_for_share(&self, PATIENCE))
            report_finished(team, steal(team, seat, seats));
        report_preemption(&self);
    }
    report_preemption(&self);
}

void ffx_team_serve(void *argument)
{
    ffx_seat *seat = argument;
    if (!summoning) {
        ffx_float_mode hosts_mode;
        ffx_float_mode_reset(&hosts_mode);
        help_with_loops(seat->team, (size_t)(seat - seat->team->seats));
        ffx_float_mode_restore(&hosts_mode);
    }
    seat->occupied = false;
}
