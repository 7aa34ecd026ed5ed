/* Allocates device memory against the context's limit, and copies to, from and within it. */
#include "core/memory.h"
#include "exec/device/gpu.h"

#include <stdio.h>

void ffx_buffer_free(ffx_buffer *buffer)
{
    if (!buffer->memory)
        return;
    buffer->gpu->backend->release_memory(buffer->gpu->driver, buffer->memory);
    const ffx_buffer freed = *buffer;
    *buffer = (ffx_buffer){0};
    ffx_unclaim(freed.gpu->owner, freed.bytes);
    ffx_context_destroy(freed.gpu->owner); /* Each allocation holds the context. */
}

void ffx_buffers_free(ffx_buffer *const *buffers)
{
    while (*buffers)
        ffx_buffer_free(*buffers++);
}

/* A driver may find that it lacks the memory only when that is first written. */
static void *create_zeroed(ffx_gpu *gpu, size_t bytes)
{
    void *memory = NULL;
    ffx_driver_code code = gpu->backend->allocate(gpu->driver, bytes, &memory);
    if (code == 0)
        code = gpu->backend->zero(gpu->driver, memory, 0, bytes);
    gpu->busy = true;
    char amount[32];
    snprintf(amount, sizeof amount, "%zu bytes", bytes);
    if (ffx_gpu_check(gpu, code, "allocate", amount))
        return memory;
    if (memory)
        gpu->backend->release_memory(gpu->driver, memory);
    return NULL;
}

ffx_status ffx_buffer_reserve(ffx_gpu *gpu, ffx_buffer *buffer, size_t bytes)
{
    FFX_TRY(gpu->status);
    if (buffer->gpu == gpu && bytes <= buffer->bytes)
        return FFX_OK;
    if (buffer->memory)
        bytes += bytes / 8; /* Headroom, as the buffer is likely to grow again. */
    bytes = (bytes / sizeof(ffx_vec4) + 1) * sizeof(ffx_vec4);
    ffx_buffer_free(buffer);
    FFX_TRY(ffx_claim(gpu->owner, bytes));
    void *memory = create_zeroed(gpu, bytes);
    if (!memory) {
        ffx_unclaim(gpu->owner, bytes);
        return gpu->status;
    }
    ffx_record_allocation(gpu->owner);
    *buffer = (ffx_buffer){memory, bytes, gpu};
    return FFX_OK;
}

/* Marks the device busy. Returns false instead if `bytes` is 0, or an earlier command failed. */
static bool begin_command(ffx_buffer buffer, size_t bytes)
{
    if (bytes == 0 || buffer.gpu->status != FFX_OK)
        return false;
    buffer.gpu->busy = true;
    return true;
}

/* A read that waits drains the queue, and so also ends the intervals that are being timed. */
static void read_buffer(ffx_buffer buffer, size_t offset, size_t bytes, void *to, bool wait)
{
    ffx_gpu *gpu = buffer.gpu;
    if (!begin_command(buffer, bytes))
        return;
    void *event = NULL;
    const bool timed = wait && gpu->interval_count > 0;
    const ffx_driver_code code = gpu->backend->read(gpu->driver, buffer.memory, offset, bytes, to,
                                                    wait, timed ? &event : NULL);
    ffx_gpu_check(gpu, code, "read", "a buffer");
    gpu->bytes_read += bytes;
    if (wait) {
        ffx_gpu_close_intervals(gpu, event);
        gpu->reads++;
    }
}

ffx_status ffx_buffer_read(ffx_buffer buffer, size_t offset, size_t bytes, void *to)
{
    read_buffer(buffer, offset, bytes, to, true);
    return buffer.gpu ? buffer.gpu->status : FFX_OK;
}

void ffx_buffer_queue_read(ffx_buffer buffer, size_t offset, size_t bytes, void *to)
{
    read_buffer(buffer, offset, bytes, to, false);
}

void ffx_buffer_write(ffx_buffer buffer, size_t offset, size_t bytes, const void *from)
{
    ffx_gpu *gpu = buffer.gpu;
    if (!begin_command(buffer, bytes))
        return;
    const ffx_driver_code code =
        gpu->backend->write(gpu->driver, buffer.memory, offset, bytes, from);
    ffx_gpu_check(gpu, code, "write", "a buffer");
    gpu->bytes_written += bytes;
}

void ffx_buffer_copy(ffx_buffer to, size_t to_offset, ffx_buffer from, size_t from_offset,
                     size_t bytes)
{
    ffx_gpu *gpu = to.gpu;
    if (!begin_command(to, bytes))
        return;
    const ffx_driver_code code =
        gpu->backend->copy(gpu->driver, to.memory, to_offset, from.memory, from_offset, bytes);
    ffx_gpu_check(gpu, code, "copy", "a buffer");
}

void ffx_buffer_zero(ffx_buffer buffer, size_t offset, size_t bytes)
{
    ffx_gpu *gpu = buffer.gpu;
    if (!begin_command(buffer, bytes))
        return;
    const ffx_driver_code code = gpu->backend->zero(gpu->driver, buffer.memory, offset, bytes);
    ffx_gpu_check(gpu, code, "clear", "a buffer");
}

ffx_status ffx_buffer_upload(ffx_gpu *gpu, ffx_buffer *buffer, size_t bytes, const void *from)
{
    FFX_TRY(ffx_buffer_reserve(gpu, buffer, bytes));
    ffx_buffer_write(*buffer, 0, bytes, from);
    return gpu->status;
}
