/* The inside of an ffx_gpu, which gpu.c, buffers.c and launch.c share. */
#ifndef FFX_EXEC_DEVICE_QUEUE_H
#define FFX_EXEC_DEVICE_QUEUE_H

#include "exec/device/opencl.h"
#include "exec/device/runtime.h"

#include <pthread.h>

enum {
    FFX_MAX_PROGRAMS = 32,
    FFX_MAX_KERNELS = 256,
    FFX_MAX_LAPS = 256,
};

typedef struct ffx_gpu_program {
    const char *source;
    void *program;
} ffx_gpu_program;

typedef struct ffx_gpu_kernel {
    const char *source, *name;
    void *kernel;
} ffx_gpu_kernel;

/* From the start of `event` to that of the next lap, time goes to `seconds`. */
typedef struct ffx_gpu_lap {
    void *event;
    double *seconds;
} ffx_gpu_lap;

struct ffx_gpu {
    ffx_context *owner;
    const ffx_opencl *cl;
    void *device, *context, *queue;
    bool is_real;
    _Atomic uint64_t launches, reads, bytes_read, bytes_written;

    /* The driver's last complaint, which may come from a thread of its own. */
    pthread_mutex_t complaint_lock;
    char complaint[256];

    pthread_mutex_t lock; /* Recursive. It guards all that follows. */
    int depth;
    ffx_status status;
    bool busy; /* Something was enqueued since the last wait. */
    ffx_gpu_program programs[FFX_MAX_PROGRAMS];
    ffx_gpu_kernel kernels[FFX_MAX_KERNELS];
    size_t program_count, kernel_count;
    double *charged;
    ffx_gpu_lap laps[FFX_MAX_LAPS];
    size_t lap_count;
};

/* True for CL_SUCCESS. Otherwise it records the failure of `action` on `object`. */
bool ffx_gpu_check(ffx_gpu *gpu, int32_t code, const char *action, const char *object);

/* Waits for the queue, and settles the laps. */
ffx_status ffx_gpu_wait(ffx_gpu *gpu);

/* Charges the laps, which `event` has ended, and releases their events and that one. It may be
 * NULL after a failure. */
void ffx_gpu_settle(ffx_gpu *gpu, void *event);

#endif
