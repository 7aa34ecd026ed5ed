/* Additive increase and multiplicative decrease of a team's size. */
#include "exec/throttle.h"

#include <math.h>

/* Loops earn this share of their time as allowance, and may save up so many seconds of it. That
 * lets the short interruptions of an idle machine pass. */
#define TOLERATED_SHARE 0.2
#define MOST_ALLOWANCE 0.02
#define FIRST_ALLOWANCE 0.005 /* A new thread may share a core until the system moves it. */

/* A lowered limit holds so many times as long as the preemption that lowered it, which is what
 * keeps each new try cheap, but for no more than LONGEST_HOLD seconds. */
#define HOLD_FACTOR 128
#define LONGEST_HOLD 0.5

#define RISE_INTERVAL 0.01 /* Seconds: a few time slices. */

ffx_throttle ffx_throttle_start(void)
{
    return (ffx_throttle){.allowance = FIRST_ALLOWANCE};
}

size_t ffx_throttle_grant(ffx_throttle *throttle, size_t wanted, double now)
{
    if (throttle->limit == 0 || wanted <= throttle->limit)
        return wanted;
    if (now >= throttle->next_rise) {
        /* The cores may have been freed long ago, in a pause between two calls. */
        const double rises = 1 + (now - throttle->next_rise) / RISE_INTERVAL;
        throttle->limit += (size_t)fmin(rises, (double)(wanted - throttle->limit));
        throttle->next_rise = now + RISE_INTERVAL;
    }
    return throttle->limit;
}

void ffx_throttle_book(ffx_throttle *throttle, size_t threads, double duration, double preempted,
                       double now)
{
    const double left = throttle->allowance + TOLERATED_SHARE * duration - preempted;
    throttle->allowance = fmin(fmax(left, 0), MOST_ALLOWANCE);
    throttle->widest = threads > throttle->widest ? threads : throttle->widest;
    if (left < 0) {
        throttle->limit = throttle->widest * 3 / 4;
        throttle->widest = throttle->limit;
        throttle->next_rise = now + fmin(-left * HOLD_FACTOR, LONGEST_HOLD);
    }
}
