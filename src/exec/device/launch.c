/* Builds the embedded programs, and launches their kernels. */
#include "core/memory.h"
#include "exec/device/queue.h"

#include <string.h>

#define BUILD_OPTIONS "-cl-std=CL1.2 -cl-single-precision-constant -w"

extern const char ffx_kernel_dialect[];

static void report_build_log(ffx_gpu *gpu, void *program, const char *kernel)
{
    size_t length = 0;
    gpu->cl->GetProgramBuildInfo(program, gpu->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
    char *log = length > 1 ? ffx_allocate(gpu->owner, length + 1, 1) : NULL;
    if (!log)
        return;
    gpu->cl->GetProgramBuildInfo(program, gpu->device, CL_PROGRAM_BUILD_LOG, length, log, NULL);
    ffx_set_error("the OpenCL driver could not build the kernel %s: %s", kernel, log);
    ffx_free(log);
}

static bool has_room(ffx_gpu *gpu, size_t count, size_t most)
{
    if (count == most)
        gpu->status = ffx_fail(FFX_ERROR_LIMIT, "the library's table of kernels is too small");
    return count < most;
}

static void *find_program(ffx_gpu *gpu, const char *source, const char *kernel)
{
    for (size_t k = 0; k < gpu->program_count; k++)
        if (gpu->programs[k].source == source)
            return gpu->programs[k].program;
    if (!has_room(gpu, gpu->program_count, FFX_MAX_PROGRAMS))
        return NULL;
    const char *texts[] = {ffx_kernel_dialect, source};
    int32_t code;
    void *program = gpu->cl->CreateProgramWithSource(gpu->context, 2, texts, NULL, &code);
    if (!ffx_gpu_check(gpu, code, "load the kernel", kernel))
        return NULL;
    code = gpu->cl->BuildProgram(program, 1, &gpu->device, BUILD_OPTIONS, NULL, NULL);
    if (!ffx_gpu_check(gpu, code, "build the kernel", kernel)) {
        report_build_log(gpu, program, kernel);
        gpu->cl->ReleaseProgram(program);
        return NULL;
    }
    gpu->programs[gpu->program_count++] = (ffx_gpu_program){source, program};
    return program;
}

static void *find_kernel(ffx_gpu *gpu, const char *source, const char *name)
{
    for (size_t k = 0; k < gpu->kernel_count; k++)
        if (gpu->kernels[k].source == source && strcmp(gpu->kernels[k].name, name) == 0)
            return gpu->kernels[k].kernel;
    if (ffx_gpu_wait(gpu) != FFX_OK) /* So that building is charged to no stage. */
        return NULL;
    void *program = find_program(gpu, source, name);
    if (!program || !has_room(gpu, gpu->kernel_count, FFX_MAX_KERNELS))
        return NULL;
    int32_t code;
    void *kernel = gpu->cl->CreateKernel(program, name, &code);
    if (!ffx_gpu_check(gpu, code, "find the kernel", name))
        return NULL;
    gpu->kernels[gpu->kernel_count++] = (ffx_gpu_kernel){source, name, kernel};
    return kernel;
}

static bool starts_lap(const ffx_gpu *gpu)
{
    return gpu->charged != (gpu->lap_count > 0 ? gpu->laps[gpu->lap_count - 1].seconds : NULL);
}

void ffx_gpu_launch(ffx_gpu *gpu, const char *source, const char *kernel, size_t groups,
                    size_t group_size, const ffx_argument *arguments)
{
    if (gpu->lap_count == FFX_MAX_LAPS)
        ffx_gpu_wait(gpu);
    void *found = groups > 0 && gpu->status == FFX_OK ? find_kernel(gpu, source, kernel) : NULL;
    if (!found)
        return;
    for (uint32_t k = 0; arguments[k].value; k++) {
        const int32_t code = gpu->cl->SetKernelArg(found, k, arguments[k].size, arguments[k].value);
        if (!ffx_gpu_check(gpu, code, "take an argument of the kernel", kernel))
            return;
    }
    const size_t threads = groups * group_size;
    void *event = NULL;
    const int32_t code =
        gpu->cl->EnqueueNDRangeKernel(gpu->queue, found, 1, NULL, &threads, &group_size, 0, NULL,
                                      starts_lap(gpu) ? &event : NULL);
    if (!ffx_gpu_check(gpu, code, "launch the kernel", kernel))
        return;
    if (event)
        gpu->laps[gpu->lap_count++] = (ffx_gpu_lap){event, gpu->charged};
    gpu->busy = true;
    gpu->launches++;
}

void ffx_gpu_launch_kernel(ffx_gpu *gpu, const ffx_launch *launch)
{
    ffx_argument list[64] = {{0}};
    for (size_t k = 0; k < launch->arg_count; k++) {
        const ffx_kernel_arg *arg = launch->args + k;
        if (!arg->value && !arg->buffer) {
            gpu->status =
                ffx_fail(FFX_ERROR_DEVICE, "the kernel %s was launched without its buffer %s",
                         launch->kernel, arg->name);
            return;
        }
        list[k] = arg->buffer ? (ffx_argument){&arg->buffer->memory, sizeof(void *)}
                              : (ffx_argument){arg->value, arg->size};
    }
    ffx_gpu_launch(gpu, launch->source, launch->kernel, launch->groups, launch->group_size, list);
}
