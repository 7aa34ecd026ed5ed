/* What the machine and the host process allow. */
#ifndef FFX_CORE_HOST_H
#define FFX_CORE_HOST_H

#include <libfluidfx.h>
#include <stdbool.h>

/* OpenMP's default, which follows OMP_NUM_THREADS and affinity, capped by the cgroup's quota. */
int ffx_host_threads(void);

/* The fastest SIMD path of this build that the processor has. */
ffx_simd ffx_host_simd(void);

/* After the first call of this, ffx_host_is_forked_child is true in every child of a fork. */
void ffx_host_watch_for_fork(void);
bool ffx_host_is_forked_child(void);

#endif
