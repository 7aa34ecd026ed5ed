/* Opens a device, takes turns on it, and keeps its failures and its times. */
#include "exec/device/queue.h"

#include <stdio.h>

static void note_complaint(const char *message, const void *details, size_t size, void *user)
{
    (void)details;
    (void)size;
    ffx_gpu *gpu = user;
    pthread_mutex_lock(&gpu->complaint_lock);
    snprintf(gpu->complaint, sizeof gpu->complaint, ": %s", message);
    pthread_mutex_unlock(&gpu->complaint_lock);
}

bool ffx_gpu_check(ffx_gpu *gpu, int32_t code, const char *action, const char *object)
{
    if (code == CL_SUCCESS || gpu->status != FFX_OK)
        return gpu->status == FFX_OK;
    const bool full = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
                      code == CL_INVALID_BUFFER_SIZE;
    pthread_mutex_lock(&gpu->complaint_lock);
    gpu->status = ffx_fail(full ? FFX_ERROR_MEMORY : FFX_ERROR_DEVICE,
                           "the OpenCL driver could not %s %s, with %s (%d)%s; %s", action, object,
                           ffx_opencl_error_name(code), code, gpu->complaint,
                           full ? "use a coarser scene" : "try another device or driver");
    gpu->complaint[0] = '\0';
    pthread_mutex_unlock(&gpu->complaint_lock);
    return false;
}

static ffx_status connect(ffx_gpu *gpu, ffx_opencl_device chosen)
{
    const intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)chosen.platform, 0};
    uint64_t type = 0;
    gpu->cl->GetDeviceInfo(chosen.device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    gpu->is_real = !(type & CL_DEVICE_TYPE_CPU);
    gpu->device = chosen.device;
    int32_t code;
    gpu->context = gpu->cl->CreateContext(properties, 1, &gpu->device, note_complaint, gpu, &code);
    if (ffx_gpu_check(gpu, code, "open", "the device"))
        gpu->queue = gpu->cl->CreateCommandQueue(gpu->context, gpu->device,
                                                 CL_QUEUE_PROFILING_ENABLE, &code);
    ffx_gpu_check(gpu, code, "make", "a queue");
    return gpu->status;
}

ffx_status ffx_gpu_open(ffx_context *context)
{
    const ffx_opencl *cl;
    ffx_opencl_device chosen;
    FFX_TRY(ffx_opencl_load(&cl));
    FFX_TRY(ffx_opencl_choose(cl, &context->config.device_index, &chosen));
    ffx_gpu *gpu = ffx_host_allocate(&context->config, sizeof *gpu);
    if (!gpu)
        return ffx_fail(FFX_ERROR_MEMORY, "the allocator refused %zu bytes", sizeof *gpu);
    *gpu = (ffx_gpu){.owner = context,
                     .cl = cl,
                     .complaint_lock = PTHREAD_MUTEX_INITIALIZER,
                     .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    context->gpu = gpu;
    return connect(gpu, chosen);
}

void ffx_gpu_close(ffx_gpu *gpu)
{
    if (!ffx_opencl_is_orphaned()) {
        for (size_t k = 0; k < gpu->kernel_count; k++)
            gpu->cl->ReleaseKernel(gpu->kernels[k].kernel);
        for (size_t k = 0; k < gpu->program_count; k++)
            gpu->cl->ReleaseProgram(gpu->programs[k].program);
        if (gpu->queue)
            gpu->cl->ReleaseCommandQueue(gpu->queue);
        if (gpu->context)
            gpu->cl->ReleaseContext(gpu->context);
    }
    ffx_host_deallocate(&gpu->owner->config, gpu, sizeof *gpu);
}

void ffx_gpu_get_traffic(const ffx_gpu *gpu, ffx_context_stats *stats)
{
    stats->launches = gpu->launches;
    stats->device_reads = gpu->reads;
    stats->bytes_from_device = gpu->bytes_read;
    stats->bytes_to_device = gpu->bytes_written;
}

ffx_status ffx_gpu_status(const ffx_gpu *gpu)
{
    return gpu->status;
}

ffx_context *ffx_gpu_context(const ffx_gpu *gpu)
{
    return gpu->owner;
}

bool ffx_gpu_is_real(const ffx_gpu *gpu)
{
    return gpu->is_real;
}

ffx_status ffx_gpu_enter(ffx_gpu *gpu)
{
    const ffx_opencl *cl;
    FFX_TRY(ffx_opencl_load(&cl)); /* It refuses a forked child. */
    pthread_mutex_lock(&gpu->lock);
    gpu->depth++;
    return FFX_OK;
}

ffx_status ffx_gpu_leave(ffx_gpu *gpu, ffx_status status)
{
    const bool outermost = --gpu->depth == 0;
    const ffx_status queued = outermost ? ffx_gpu_wait(gpu) : gpu->status;
    if (outermost) {
        gpu->status = FFX_OK;
        gpu->charged = NULL;
    }
    pthread_mutex_unlock(&gpu->lock);
    return status != FFX_OK ? status : queued;
}

double *ffx_gpu_charge(ffx_gpu *gpu, double *seconds)
{
    double *before = gpu->charged;
    gpu->charged = seconds;
    return before;
}

/* In nanoseconds, or 0 if that is not known. */
static uint64_t start_of(const ffx_gpu *gpu, void *event)
{
    uint64_t time = 0;
    if (event)
        gpu->cl->GetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof time, &time, NULL);
    return time;
}

void ffx_gpu_settle(ffx_gpu *gpu, void *event)
{
    uint64_t end = start_of(gpu, event);
    if (event)
        gpu->cl->ReleaseEvent(event);
    while (gpu->lap_count > 0) {
        const ffx_gpu_lap lap = gpu->laps[--gpu->lap_count];
        const uint64_t start = start_of(gpu, lap.event);
        if (lap.seconds && start > 0 && end > start)
            *lap.seconds += 1e-9 * (double)(end - start);
        gpu->cl->ReleaseEvent(lap.event);
        end = start;
    }
    gpu->busy = gpu->status != FFX_OK;
}

ffx_status ffx_gpu_wait(ffx_gpu *gpu)
{
    if (!gpu->busy)
        return gpu->status;
    void *marker = NULL;
    if (gpu->lap_count > 0)
        gpu->cl->EnqueueMarkerWithWaitList(gpu->queue, 0, NULL, &marker);
    ffx_gpu_check(gpu, gpu->cl->Finish(gpu->queue), "finish", "its work");
    ffx_gpu_settle(gpu, marker);
    return gpu->status;
}

double ffx_exact_sum_total(const ffx_exact_sum *tally)
{
    double total = 0;
    for (int bin = 0; bin < 16; bin++)
        total += ldexp((double)ffx_fixed_count(tally->bins[bin]), 16 * bin - 150);
    return total;
}
