/* A context's device: its buffers, and the queue that runs kernels in order.
 *
 *     FFX_TRY(ffx_gpu_enter(gpu));
 *     ... FFX_LAUNCH_KERNEL of kernel_args.h, and the calls below ...
 *     return ffx_gpu_leave(gpu, status);
 *
 * Calls that only enqueue return nothing. After one fails, the rest do nothing, and the next read
 * or ffx_gpu_leave returns the failure. The device's API is behind backend.h. */
#ifndef FFX_EXEC_DEVICE_RUNTIME_H
#define FFX_EXEC_DEVICE_RUNTIME_H

#include "exec/device.h"
#include "exec/device/records.h"

/* The first failure so far, without waiting. */
ffx_status ffx_gpu_status(const ffx_gpu *gpu);

ffx_context *ffx_gpu_context(const ffx_gpu *gpu);

/* False if the device is a CPU, where a launch costs more and a barrier less. */
bool ffx_gpu_is_accelerator(const ffx_gpu *gpu);

/* Adds the device's time for all later launches to `*seconds`, which must live until the next read
 * or wait. NULL stops the timing. Returns the previous timer. */
double *ffx_gpu_set_timer(ffx_gpu *gpu, double *seconds);

/* Memory on the device, counted against the context's limit. A zeroed ffx_buffer is empty. */
typedef struct ffx_buffer {
    void *memory;
    size_t bytes;
    ffx_gpu *gpu;
} ffx_buffer;

/* Makes room for `bytes`. The buffer never shrinks. If it has to grow, it then holds zeros. */
ffx_status ffx_buffer_reserve(ffx_gpu *gpu, ffx_buffer *buffer, size_t bytes);
/* Freeing needs no ffx_gpu_enter. */
void ffx_buffer_free(ffx_buffer *buffer);
#define FFX_FREE_BUFFERS(...) ffx_buffers_free((ffx_buffer *[]){__VA_ARGS__, NULL})
void ffx_buffers_free(ffx_buffer *const *buffers);

/* Offsets and sizes are in bytes. A read waits for the queue, and a write may. */
ffx_status ffx_buffer_read(ffx_buffer buffer, size_t offset, size_t bytes, void *to);
/* A read that is complete only once a later ffx_buffer_read returns. */
void ffx_buffer_queue_read(ffx_buffer buffer, size_t offset, size_t bytes, void *to);
void ffx_buffer_write(ffx_buffer buffer, size_t offset, size_t bytes, const void *from);
void ffx_buffer_copy(ffx_buffer to, size_t to_offset, ffx_buffer from, size_t from_offset,
                     size_t bytes);
void ffx_buffer_zero(ffx_buffer buffer, size_t offset, size_t bytes);
/* ffx_buffer_reserve, and then ffx_buffer_write at offset 0. */
ffx_status ffx_buffer_upload(ffx_gpu *gpu, ffx_buffer *buffer, size_t bytes, const void *from);

/* One argument of a kernel: `size` bytes at `value`, or else a buffer. */
typedef struct ffx_kernel_arg {
    const char *name;
    const void *value;
    size_t size;
    const ffx_buffer *buffer;
} ffx_kernel_arg;

typedef struct ffx_launch {
    const char *source, *kernel; /* The program's text, and the kernel's name in it. */
    size_t groups, group_size;
    const ffx_kernel_arg *args;
    size_t arg_count;
} ffx_launch;

/* Enqueues a kernel, and builds its program on first use. See kernel_args.h for the typed form. */
void ffx_gpu_launch_kernel(ffx_gpu *gpu, const ffx_launch *launch);

#endif
