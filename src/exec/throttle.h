/* Limits a team to the cores that other programs leave free.
 *
 * A thread that is preempted within a block holds up its loop for a whole time slice, so on a busy
 * machine fewer threads are faster. The team's threads measure for how long they are preempted.
 * When that passes a share of the loops' time, the limit falls by a factor. It holds for a while,
 * and then rises by one thread at a time, like the window in TCP's congestion control. */
#ifndef FFX_EXEC_THROTTLE_H
#define FFX_EXEC_THROTTLE_H

#include <stddef.h>

/* Times are in seconds, and moments on ffx_clock(). */
typedef struct ffx_throttle {
    size_t limit;     /* Threads, or 0. */
    size_t widest;    /* The most threads that a loop has had since the limit last fell. */
    double next_rise; /* The moment at which the limit may rise. */
    double allowance; /* The preemption that may yet pass before it falls. */
} ffx_throttle;

/* A throttle that sets no limit yet. */
ffx_throttle ffx_throttle_start(void);

/* How many of the `wanted` threads a loop may have that starts `now`. */
size_t ffx_throttle_grant(ffx_throttle *throttle, size_t wanted, double now);

/* Books a loop of at least 2 `threads` that ended `now`, and the preemption that they have met. */
void ffx_throttle_book(ffx_throttle *throttle, size_t threads, double duration, double preempted,
                       double now);

#endif
