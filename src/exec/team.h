/* A team runs one loop at a time: its caller in seat 0, and a worker in any other seat.
 *
 * Each seat has a share of the loop's blocks, the same one in every loop of that shape, so that the
 * data stays in its cache. Whoever has finished its share steals from the others. So the caller
 * finishes the loop even if no worker comes, and waits only for blocks that have been begun. */
#ifndef FFX_EXEC_TEAM_H
#define FFX_EXEC_TEAM_H

#include "platform/threads.h"

#include <stddef.h>

enum {
    FFX_MAX_THREADS = 1024,
    FFX_CACHE_LINE = 64 /* Bytes. */
};

typedef struct ffx_loop {
    void (*run)(const void *argument, size_t block, size_t seat);
    const void *argument;
    size_t blocks; /* Fewer than 2^24. */
} ffx_loop;

typedef struct ffx_seat {
    _Alignas(FFX_CACHE_LINE) _Atomic uint64_t share; /* The blocks that nobody has claimed. */
    atomic_bool occupied; /* A worker has been summoned to it, and has not left. */
    struct ffx_team *team;
} ffx_seat;

typedef struct ffx_team {
    /* Only the caller that has acquired the team uses these. */
    _Alignas(FFX_CACHE_LINE) atomic_bool acquired;
    /* Has some thread call ffx_team_serve(seat), now, later or never. False if none will. */
    bool (*summon)(struct ffx_team *team, size_t seat);
    double credit;      /* Seconds that the workers have saved, less those that they have cost. */
    double alone_until; /* On ffx_clock(). Until then the caller does without workers. */

    _Alignas(FFX_CACHE_LINE) ffx_loop loop;
    ffx_seat *seats;
    atomic_bool dismissed; /* Workers leave without waiting for another loop. */

    _Alignas(FFX_CACHE_LINE) _Atomic uint32_t
        unfinished;         /* Blocks, and a bit for a caller asleep. */
    ffx_semaphore finished; /* Wakes the caller. */
    double preempted; /* Seconds for which the worker that woke it had been kept off its core. */
} ffx_team;

/* Leaves `acquired` as it is. */
void ffx_team_init(ffx_team *team, ffx_seat *seats, bool (*summon)(ffx_team *, size_t));
void ffx_team_init_seat(ffx_team *team, size_t seat);
/* No worker may be serving it. */
void ffx_team_free(ffx_team *team);

/* False if another caller has it. */
bool ffx_team_acquire(ffx_team *team);
void ffx_team_release(ffx_team *team);

/* Runs every block of `loop` on the first `seats` seats, which are at least 2. Returns false, and
 * runs none, while the machine is so busy that workers would hold the caller up. */
bool ffx_team_run(ffx_team *team, size_t seats, ffx_loop loop);

/* A worker's task, on an ffx_seat: it helps with loops until none has come for a moment. */
void ffx_team_serve(void *seat);

#endif
