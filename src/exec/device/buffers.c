#include "core/memory.h"
#include "exec/device/queue.h"

#include <stdio.h>

void ffx_buffer_free(ffx_buffer *buffer)
{
    if (!buffer->memory)
        return;
    if (!ffx_opencl_is_orphaned())
        buffer->gpu->cl->ReleaseMemObject(buffer->memory);
    const ffx_buffer freed = *buffer;
    *buffer = (ffx_buffer){0};
    ffx_unclaim(freed.gpu->owner, freed.bytes);
    ffx_context_destroy(freed.gpu->owner);
}

void ffx_buffers_free(ffx_buffer *const *buffers)
{
    while (*buffers)
        ffx_buffer_free(*buffers++);
}

/* A driver may find that it lacks the memory only when that is first written. */
static void *create_zeroed(ffx_gpu *gpu, size_t bytes)
{
    int32_t code;
    void *memory = gpu->cl->CreateBuffer(gpu->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    const uint32_t zero = 0;
    if (code == CL_SUCCESS)
        code = gpu->cl->EnqueueFillBuffer(gpu->queue, memory, &zero, sizeof zero, 0, bytes, 0, NULL,
                                          NULL);
    gpu->busy = true;
    char amount[32];
    snprintf(amount, sizeof amount, "%zu bytes", bytes);
    if (ffx_gpu_check(gpu, code, "allocate", amount))
        return memory;
    if (memory)
        gpu->cl->ReleaseMemObject(memory);
    return NULL;
}

ffx_status ffx_buffer_reserve(ffx_gpu *gpu, ffx_buffer *buffer, size_t bytes)
{
    FFX_TRY(gpu->status);
    if (buffer->gpu == gpu && bytes <= buffer->bytes)
        return FFX_OK;
    if (buffer->memory)
        bytes += bytes / 8; /* What has grown once will grow again. */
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

static bool may_enqueue(ffx_buffer buffer, size_t bytes)
{
    if (bytes == 0 || buffer.gpu->status != FFX_OK)
        return false;
    buffer.gpu->busy = true;
    return true;
}

ffx_status ffx_buffer_read(ffx_buffer buffer, size_t offset, size_t bytes, void *to)
{
    ffx_gpu *gpu = buffer.gpu;
    if (!may_enqueue(buffer, bytes))
        return gpu ? gpu->status : FFX_OK;
    void *event = NULL;
    const int32_t code = gpu->cl->EnqueueReadBuffer(gpu->queue, buffer.memory, true, offset, bytes,
                                                    to, 0, NULL, gpu->lap_count ? &event : NULL);
    ffx_gpu_check(gpu, code, "read", "a buffer");
    ffx_gpu_settle(gpu, event);
    gpu->reads++;
    gpu->bytes_read += bytes;
    return gpu->status;
}

void ffx_buffer_write(ffx_buffer buffer, size_t offset, size_t bytes, const void *from)
{
    ffx_gpu *gpu = buffer.gpu;
    if (!may_enqueue(buffer, bytes))
        return;
    const int32_t code = gpu->cl->EnqueueWriteBuffer(gpu->queue, buffer.memory, true, offset, bytes,
                                                     from, 0, NULL, NULL);
    ffx_gpu_check(gpu, code, "write", "a buffer");
    gpu->bytes_written += bytes;
}

void ffx_buffer_copy(ffx_buffer to, size_t to_offset, ffx_buffer from, size_t from_offset,
                     size_t bytes)
{
    ffx_gpu *gpu = to.gpu;
    if (!may_enqueue(to, bytes))
        return;
    const int32_t code = gpu->cl->EnqueueCopyBuffer(gpu->queue, from.memory, to.memory, from_offset,
                                                    to_offset, bytes, 0, NULL, NULL);
    ffx_gpu_check(gpu, code, "copy", "a buffer");
}

void ffx_buffer_zero(ffx_buffer buffer, size_t offset, size_t bytes)
{
    ffx_gpu *gpu = buffer.gpu;
    if (!may_enqueue(buffer, bytes))
        return;
    const uint32_t zero = 0;
    const int32_t code = gpu->cl->EnqueueFillBuffer(gpu->queue, buffer.memory, &zero, sizeof zero,
                                                    offset, bytes, 0, NULL, NULL);
    ffx_gpu_check(gpu, code, "clear", "a buffer");
}

ffx_status ffx_buffer_upload(ffx_gpu *gpu, ffx_buffer *buffer, size_t bytes, const void *from)
{
    FFX_TRY(ffx_buffer_reserve(gpu, buffer, bytes));
    ffx_buffer_write(*buffer, 0, bytes, from);
    return gpu->status;
}
