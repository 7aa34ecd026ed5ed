/* Makes a context, and gives it what runs its work: workers, a SIMD path and perhaps a device. */
#include "exec/context.h"

#include "core/accessors.h"
#include "core/memory.h"
#include "exec/device.h"
#include "exec/job_system.h"
#include "exec/openmp.h"
#include "exec/pool.h"
#include "math/vec.h"
#include "platform/heap.h"
#include "platform/host.h"

static const ffx_context_config default_config = {.size = sizeof default_config,
                                                  .device_index = -1};

FFX_DEFINE_CONFIG_CALLS(context, default_config)

static ffx_status check_config(const ffx_context_config *config)
{
    FFX_TRY(ffx_check_range("threads", config->threads, 0, FFX_MAX_THREADS));
    FFX_TRY(ffx_check_enum("device", config->device, 2, "0 (CPU) or 1 (OpenCL)"));
    FFX_TRY(ffx_check_range("device_index", (double)config->device_index, -1, INT32_MAX));
    if (config->device == FFX_DEVICE_CPU && config->device_index >= 0)
        return ffx_fail(
            FFX_ERROR_ARGUMENT,
            "device_index chooses among OpenCL devices, but device is the CPU; set that too");
    FFX_TRY(
        ffx_check_enum("simd", config->simd, 4, "0 (auto), 1 (baseline), 2 (AVX2) or 3 (NEON)"));
    FFX_TRY(ffx_check_not_negative("progress_interval", config->progress_interval));
    if (!config->allocate != !config->deallocate)
        return ffx_fail(FFX_ERROR_ARGUMENT, "allocate and deallocate must both be set, or neither");
    if (!config->enqueue_task != !config->finish_task)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "enqueue_task and finish_task must both be set, or neither");
    if (config->enqueue_task && config->threads == 0)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "threads is 0, but with a job system it must be its workers plus one");
    if (config->simd > FFX_SIMD_BASELINE && config->simd != (int32_t)ffx_host_simd())
        return ffx_fail(FFX_ERROR_UNSUPPORTED,
                        "simd asks for %s, which this processor lacks; leave it on auto",
                        config->simd == FFX_SIMD_AVX2 ? "AVX2 with FMA" : "NEON");
    return FFX_OK;
}

static ffx_status open_executors(ffx_context *context)
{
    if (context->config.enqueue_task)
        FFX_TRY(ffx_hosted_team_create(context));
    else
        ffx_pools_hold();
    return context->config.device == FFX_DEVICE_OPENCL ? ffx_gpu_open(context) : FFX_OK;
}

static void close_executors(ffx_context *context)
{
    if (context->gpu)
        ffx_gpu_close(context->gpu);
    if (context->config.enqueue_task)
        ffx_hosted_team_destroy(context->hosted_team);
    else
        ffx_pools_drop();
}

ffx_status ffx_context_create(const ffx_context_config *config, ffx_context **context)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(context);
    ffx_context_config settings = default_config;
    FFX_TRY(ffx_struct_read("config", &settings, sizeof settings, config));
    if (config->size % sizeof(void *) != 0 && config->size > offsetof(ffx_context_config, allocate))
        return ffx_fail(
            FFX_ERROR_ARGUMENT,
            "config has size %u, which ends within a pointer; start it with its _defaults call",
            config->size);
    FFX_TRY(check_config(&settings));
    if (settings.threads == 0)
        settings.threads =
            min_i(min_i(ffx_openmp_default_threads(), ffx_host_cpu_quota()), FFX_MAX_THREADS);
    if (settings.simd == FFX_SIMD_AUTO)
        settings.simd = ffx_host_simd();
    if (!settings.allocate) {
        settings.allocate = ffx_heap_allocate;
        settings.deallocate = ffx_heap_deallocate;
    }

    ffx_context *made = ffx_host_allocate(&settings, sizeof *made);
    if (!made)
        return ffx_fail(FFX_ERROR_MEMORY, "the allocator refused %zu bytes", sizeof *made);
    *made = (ffx_context){.config = settings, .close = close_executors, .holders = 1};
    const ffx_status status = open_executors(made);
    if (status == FFX_OK)
        *context = made;
    else
        ffx_context_destroy(made);
    return status;
}

ffx_status ffx_context_get_stats(const ffx_context *context, ffx_context_stats *stats, size_t size)
{
    FFX_ENTER();
    FFX_REQUIRE(context);
    ffx_context_stats now = {
        .threads = ffx_thread_count(context),
        .device = context->config.device,
        .simd = context->config.simd,
        .memory_used = context->memory_used,
        .memory_peak = context->memory_peak,
        .allocations = context->allocations,
        .device_index = context->config.device_index,
    };
    if (context->gpu)
        ffx_gpu_get_traffic(context->gpu, &now);
    return ffx_struct_write("stats", stats, size, &now, sizeof now);
}

void *ffx_handle_create(ffx_context *context, size_t size)
{
    if (context)
        atomic_fetch_add(&context->holders, 1);
    else if (ffx_context_create(&default_config, &context) != FFX_OK)
        return NULL;
    ffx_handle *handle = ffx_allocate(context, 1, size);
    if (!handle) {
        ffx_context_destroy(context);
        return NULL;
    }
    handle->context = context;
    atomic_init(&handle->holders, 1);
    return handle;
}
