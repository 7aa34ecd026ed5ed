/* A monotonic clock. */
#ifndef FFX_PLATFORM_CLOCK_H
#define FFX_PLATFORM_CLOCK_H

/* Seconds since some fixed moment. */
double ffx_clock(void);

#endif
