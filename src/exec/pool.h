/* The default source of workers. A pool is a team whose seats each have a thread, which sleeps
 * until it is summoned. Pools belong to the process, because handles that are used together may
 * each have a context of their own, and must not bring a set of threads each. */
#ifndef FFX_EXEC_POOL_H
#define FFX_EXEC_POOL_H

#include "exec/team.h"

/* Each context that uses the pools holds them. Their threads end with the last hold. */
void ffx_pools_hold(void);
void ffx_pools_drop(void);

/* Acquires a team with at least `threads` seats. Callers that run at once get different ones.
 * Returns NULL if there is none to be had. */
ffx_team *ffx_pools_acquire(size_t threads);

#endif
