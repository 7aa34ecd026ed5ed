/* Launches kernels, and builds their programs on first use. */
#include "core/memory.h"
#include "exec/device/gpu.h"

#include <string.h>

static bool cache_has_room(ffx_gpu *gpu, size_t count, size_t capacity)
{
    if (count == capacity)
        gpu->status = ffx_fail(FFX_ERROR_LIMIT, "the library's table of kernels is too small");
    return count < capacity;
}

/* The launch's program, from the cache or else newly built. NULL after a failure. */
static void *get_program(ffx_gpu *gpu, const ffx_launch *launch)
{
    for (size_t k = 0; k < gpu->program_count; k++)
        if (gpu->programs[k].source == launch->source)
            return gpu->programs[k].program;
    if (!cache_has_room(gpu, gpu->program_count, FFX_MAX_PROGRAMS))
        return NULL;
    void *program = NULL;
    char *log = NULL;
    const ffx_driver_code code = gpu->backend->build(gpu->driver, launch->source, &program, &log);
    if (!ffx_gpu_check(gpu, code, "build the kernel", launch->kernel)) {
        if (log)
            ffx_set_error("the driver could not build the kernel %s: %s", launch->kernel, log);
        ffx_free(log);
        return NULL;
    }
    gpu->programs[gpu->program_count++] = (ffx_gpu_program){launch->source, program};
    return program;
}

/* The launch's kernel, from the cache or else from its program. NULL after a failure. */
static void *get_kernel(ffx_gpu *gpu, const ffx_launch *launch)
{
    for (size_t k = 0; k < gpu->kernel_count; k++)
        if (gpu->kernels[k].source == launch->source &&
            strcmp(gpu->kernels[k].name, launch->kernel) == 0)
            return gpu->kernels[k].kernel;
    if (ffx_gpu_wait(gpu) != FFX_OK) /* So that no timer counts the build. */
        return NULL;
    void *program = get_program(gpu, launch), *kernel = NULL;
    if (!program || !cache_has_room(gpu, gpu->kernel_count, FFX_MAX_KERNELS))
        return NULL;
    const ffx_driver_code code =
        gpu->backend->find_kernel(gpu->driver, program, launch->kernel, &kernel);
    if (!ffx_gpu_check(gpu, code, "find the kernel", launch->kernel))
        return NULL;
    gpu->kernels[gpu->kernel_count++] = (ffx_gpu_kernel){launch->source, launch->kernel, kernel};
    return kernel;
}

static ffx_status check_args(const ffx_launch *launch)
{
    for (size_t k = 0; k < launch->arg_count; k++)
        if (!launch->args[k].value && !launch->args[k].buffer)
            return ffx_fail(FFX_ERROR_DEVICE, "the kernel %s was launched without its buffer %s",
                            launch->kernel, launch->args[k].name);
    return FFX_OK;
}

/* Events are costly, so a launch asks for one only when the timer has changed. */
static bool starts_interval(const ffx_gpu *gpu)
{
    const size_t count = gpu->interval_count;
    return gpu->timer != (count > 0 ? gpu->intervals[count - 1].timer : NULL);
}

void ffx_gpu_launch_kernel(ffx_gpu *gpu, const ffx_launch *launch)
{
    if (gpu->interval_count == FFX_MAX_INTERVALS)
        ffx_gpu_wait(gpu);
    if (gpu->status == FFX_OK)
        gpu->status = check_args(launch);
    void *kernel = launch->groups > 0 && gpu->status == FFX_OK ? get_kernel(gpu, launch) : NULL;
    if (!kernel)
        return;
    void *event = NULL;
    const ffx_driver_code code =
        gpu->backend->launch(gpu->driver, kernel, launch, starts_interval(gpu) ? &event : NULL);
    if (!ffx_gpu_check(gpu, code, "launch the kernel", launch->kernel))
        return;
    if (event)
        gpu->intervals[gpu->interval_count++] = (ffx_gpu_interval){event, gpu->timer};
    gpu->busy = true;
    gpu->launches++;
}
