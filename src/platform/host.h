/* What the machine and the host process allow. */
#ifndef FFX_PLATFORM_HOST_H
#define FFX_PLATFORM_HOST_H

#include <libfluidfx.h>
#include <stdbool.h>

/* The processors that this thread may run on. */
int ffx_host_processors(void);

/* A container's CPU quota in processors, rounded up. INT_MAX if there is none. */
int ffx_host_cpu_quota(void);

/* The fastest SIMD path of this build that the processor has. */
ffx_simd ffx_host_simd(void);

#endif
