/* The inside of an ffx_gpu, which runtime.c, buffers.c and launch.c share. */
#ifndef FFX_EXEC_DEVICE_GPU_H
#define FFX_EXEC_DEVICE_GPU_H

#include "exec/device/backend.h"
#include "platform/threads.h"

enum {
    FFX_MAX_PROGRAMS = 32,
    FFX_MAX_KERNELS = 256,
    FFX_MAX_INTERVALS = 256,
};

/* Programs and kernels are cached by the address of their source text. */
typedef struct ffx_gpu_program {
    const char *source;
    void *program;
} ffx_gpu_program;

typedef struct ffx_gpu_kernel {
    const char *source, *name;
    void *kernel;
} ffx_gpu_kernel;

/* The device's time from the start of `event` to the next interval, which goes to `*timer`. */
typedef struct ffx_gpu_interval {
    void *event;
    double *timer;
} ffx_gpu_interval;

struct ffx_gpu {
    ffx_context *owner;
    const ffx_backend *backend;
    ffx_driver *driver;
    bool is_cpu;
    _Atomic uint64_t launches, reads, bytes_read, bytes_written;

    ffx_mutex lock;    /* Guards all that follows. */
    int depth;         /* How deeply calls of ffx_gpu_enter are nested. */
    ffx_status status; /* The first failure since the outermost ffx_gpu_enter. */
    bool busy;         /* Something was enqueued since the last wait. */
    ffx_gpu_program programs[FFX_MAX_PROGRAMS];
    ffx_gpu_kernel kernels[FFX_MAX_KERNELS];
    size_t program_count, kernel_count;
    double *timer; /* Receives the next launches' time, in seconds. May be NULL. */
    ffx_gpu_interval intervals[FFX_MAX_INTERVALS];
    size_t interval_count;
};

/* Records that `action` on `object` failed, unless `code` is 0 or something failed earlier. Returns
 * whether nothing has failed. */
bool ffx_gpu_check(ffx_gpu *gpu, ffx_driver_code code, const char *action, const char *object);

/* Waits until the queue is empty, and returns gpu->status. */
ffx_status ffx_gpu_wait(ffx_gpu *gpu);

/* To be called when the queue has run empty: adds the intervals to their timers, and releases their
 * events. `end_event` ends the last interval. It is NULL if there is none, or after a failure. */
void ffx_gpu_close_intervals(ffx_gpu *gpu, void *end_event);

#endif
