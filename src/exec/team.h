/* A team runs one loop at a time: its caller in seat 0, and a worker in any other seat.
 *
 * Each seat has a share of the loop's blocks, the same one in every loop of that shape, so that the
 * data stays in its cache. Whoever has finished its share steals from the others. So the caller
 * finishes the loop even if no worker comes, and waits only for blocks that have been begun. */
#ifndef FFX_EXEC_TEAM_H
#define FFX_EXEC_TEAM_H

#include "exec/throttle.h"
#include "platform/threads.h"

#include <stddef.h>

enum {
    FFX_MAX_THREADS = 1024,
    FFX_CACHE_LINE = 64 /* Bytes. */
};

/* The team reads `run` and `blocks`. The other fields are for `run`. */
typedef struct ffx_loop {
    void (*run)(const struct ffx_loop *loop, size_t block, size_t seat);
    size_t blocks; /* Fewer than 2^24. */
    size_t begin, end;
    void (*body)(void);
    const void *job;
    void *results;
} ffx_loop;

typedef struct ffx_seat {
    /* A cache line takes up to 200 ns to pass between cores, so a worker gets all in one. */
    _Alignas(FFX_CACHE_LINE) _Atomic uint64_t share; /* The blocks that nobody has claimed. */
    ffx_loop loop;

    _Alignas(FFX_CACHE_LINE) atomic_bool occupied; /* A worker was summoned, and has not left. */
    struct ffx_team *team;
} ffx_seat;

typedef struct ffx_team {
    /* Only the caller that has acquired the team uses these. */
    _Alignas(FFX_CACHE_LINE) atomic_bool acquired;
    /* Has some thread call ffx_team_serve(seat), now, later or never. False if none will. */
    bool (*summon)(struct ffx_team *team, size_t seat);
    uint64_t delegated; /* The blocks that workers have claimed, ever. */
    ffx_throttle throttle;
    double next_sample; /* On ffx_clock(): when the caller next measures its own preemption. */

    _Alignas(FFX_CACHE_LINE) ffx_seat *seats;
    atomic_bool dismissed; /* Workers leave without waiting for another loop. */

    /* The blocks that workers have finished, ever. The top bit is set while the caller sleeps. */
    _Alignas(FFX_CACHE_LINE) _Atomic uint64_t finished;
    _Atomic uint64_t awaited;   /* What `finished` must reach for the caller to be woken. */
    ffx_semaphore wake;         /* Of the caller. */
    _Atomic uint64_t preempted; /* Microseconds, which workers add and the caller takes. */
} ffx_team;

/* Leaves `acquired` as it is. */
void ffx_team_init(ffx_team *team, ffx_seat *seats, bool (*summon)(ffx_team *, size_t));
void ffx_team_init_seat(ffx_team *team, size_t seat);
/* No worker may be serving it. */
void ffx_team_free(ffx_team *team);

/* False if another caller has it. */
bool ffx_team_acquire(ffx_team *team);
void ffx_team_release(ffx_team *team);

/* Runs every block of `loop`, on at most `seats` seats. Returns false, and runs none, while the
 * machine is so busy that no worker would help. */
bool ffx_team_run(ffx_team *team, size_t seats, const ffx_loop *loop);

/* A worker's task, whose argument is an ffx_seat. It helps with loops until none has come for a
 * moment. */
void ffx_team_serve(void *argument);

#endif
