/* Opens a device, locks it for one thread at a time, and keeps its first failure and its timers. */
#include "exec/device/gpu.h"

ffx_status ffx_gpu_open(ffx_context *context)
{
    ffx_gpu *gpu = context->gpu = ffx_host_allocate(&context->config, sizeof *gpu);
    if (!gpu)
        return ffx_fail(FFX_ERROR_MEMORY, "the allocator refused %zu bytes", sizeof *gpu);
    *gpu = (ffx_gpu){.owner = context, .backend = &ffx_opencl_backend};
    ffx_mutex_init(&gpu->lock);
    return gpu->backend->open(context, &gpu->driver, &gpu->is_cpu);
}

void ffx_gpu_close(ffx_gpu *gpu)
{
    for (size_t k = 0; k < gpu->kernel_count; k++)
        gpu->backend->release_kernel(gpu->driver, gpu->kernels[k].kernel);
    for (size_t k = 0; k < gpu->program_count; k++)
        gpu->backend->release_program(gpu->driver, gpu->programs[k].program);
    if (gpu->driver)
        gpu->backend->close(gpu->driver);
    ffx_mutex_destroy(&gpu->lock);
    ffx_host_deallocate(&gpu->owner->config, gpu, sizeof *gpu);
}

void ffx_gpu_get_traffic(const ffx_gpu *gpu, ffx_context_stats *stats)
{
    stats->launches = gpu->launches;
    stats->device_reads = gpu->reads;
    stats->bytes_from_device = gpu->bytes_read;
    stats->bytes_to_device = gpu->bytes_written;
}

ffx_context *ffx_gpu_context(const ffx_gpu *gpu)
{
    return gpu->owner;
}

bool ffx_gpu_is_accelerator(const ffx_gpu *gpu)
{
    return !gpu->is_cpu;
}

/* Locking and failures */

ffx_status ffx_gpu_enter(ffx_gpu *gpu)
{
    FFX_TRY(gpu->backend->check_process());
    ffx_mutex_lock(&gpu->lock);
    gpu->depth++;
    return FFX_OK;
}

ffx_status ffx_gpu_leave(ffx_gpu *gpu, ffx_status status)
{
    const bool outermost = --gpu->depth == 0;
    const ffx_status queued = outermost ? ffx_gpu_wait(gpu) : gpu->status;
    if (outermost) {
        gpu->status = FFX_OK;
        gpu->timer = NULL;
    }
    ffx_mutex_unlock(&gpu->lock);
    return status != FFX_OK ? status : queued;
}

ffx_status ffx_gpu_status(const ffx_gpu *gpu)
{
    return gpu->status;
}

bool ffx_gpu_check(ffx_gpu *gpu, ffx_driver_code code, const char *action, const char *object)
{
    if (code != 0 && gpu->status == FFX_OK)
        gpu->status = gpu->backend->report(gpu->driver, code, action, object);
    return gpu->status == FFX_OK;
}

/* Waiting and timing */

double *ffx_gpu_set_timer(ffx_gpu *gpu, double *seconds)
{
    double *previous = gpu->timer;
    gpu->timer = seconds;
    return previous;
}

void ffx_gpu_close_intervals(ffx_gpu *gpu, void *end_event)
{
    uint64_t end = end_event ? gpu->backend->take_start_time(gpu->driver, end_event) : 0;
    while (gpu->interval_count > 0) {
        const ffx_gpu_interval interval = gpu->intervals[--gpu->interval_count];
        const uint64_t start = gpu->backend->take_start_time(gpu->driver, interval.event);
        if (interval.timer && start > 0 && end > start)
            *interval.timer += 1e-9 * (double)(end - start);
        end = start;
    }
    gpu->busy = gpu->status != FFX_OK; /* After a failure, commands may still be running. */
}

ffx_status ffx_gpu_wait(ffx_gpu *gpu)
{
    if (!gpu->busy)
        return gpu->status;
    void *event = NULL;
    const ffx_driver_code code =
        gpu->backend->wait(gpu->driver, gpu->interval_count > 0 ? &event : NULL);
    ffx_gpu_check(gpu, code, "finish", "its work");
    ffx_gpu_close_intervals(gpu, event);
    return gpu->status;
}
