#include "core/context.h"

#include "core/accessors.h"
#include "core/memory.h"
#include "core/stages.h"
#include "exec/device.h"
#include "math/vec.h"
#include "platform/heap.h"
#include "platform/host.h"

#include <string.h>

enum {
    MAX_THREADS = 1024
};

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *ffx_version(void)
{
    return VERSION_TEXT(FFX_VERSION_MAJOR, FFX_VERSION_MINOR, FFX_VERSION_PATCH);
}

static const ffx_context_config default_config = {.size = sizeof default_config,
                                                  .device_index = -1};

FFX_DEFINE_CONFIG_CALLS(context, default_config)

static ffx_status check_config(const ffx_context_config *config)
{
    FFX_TRY(ffx_check_range("threads", config->threads, 0, MAX_THREADS));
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
    if (config->simd > FFX_SIMD_BASELINE && config->simd != (int32_t)ffx_host_simd())
        return ffx_fail(FFX_ERROR_UNSUPPORTED,
                        "simd asks for %s, which this processor lacks; leave it on auto",
                        config->simd == FFX_SIMD_AVX2 ? "AVX2 with FMA" : "NEON");
    return FFX_OK;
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
        settings.threads = min_i(ffx_host_threads(), MAX_THREADS);
    if (settings.simd == FFX_SIMD_AUTO)
        settings.simd = ffx_host_simd();
    if (!settings.allocate) {
        settings.allocate = ffx_heap_allocate;
        settings.deallocate = ffx_heap_deallocate;
    }

    ffx_context *made = ffx_host_allocate(&settings, sizeof *made);
    if (!made)
        return ffx_fail(FFX_ERROR_MEMORY, "the allocator refused %zu bytes", sizeof *made);
    *made = (ffx_context){.config = settings, .holders = 1};
    const ffx_status status = settings.device == FFX_DEVICE_OPENCL ? ffx_gpu_open(made) : FFX_OK;
    if (status == FFX_OK)
        *context = made;
    else
        ffx_context_destroy(made);
    return status;
}

void ffx_context_destroy(ffx_context *context)
{
    if (!context || atomic_fetch_sub(&context->holders, 1) > 1)
        return;
    if (context->gpu)
        ffx_gpu_close(context->gpu);
    ffx_host_deallocate(&context->config, context, sizeof *context);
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

int ffx_thread_count(const ffx_context *context)
{
    return ffx_host_is_forked_child() ? 1 : context->config.threads;
}

void *ffx_host_allocate(const ffx_context_config *config, size_t size)
{
    FFX_AS_HOST();
    return config->allocate(config->allocator_user, size);
}

void ffx_host_deallocate(const ffx_context_config *config, void *block, size_t size)
{
    FFX_AS_HOST();
    config->deallocate(config->allocator_user, block, size);
}

static bool host_cancels(const ffx_context_config *config, double fraction)
{
    FFX_AS_HOST();
    return config->progress(config->progress_user, fraction) != 0;
}

ffx_status ffx_report_progress(const ffx_context *context, double fraction)
{
    const ffx_context_config *config = &context->config;
    ffx_call *call = ffx_running_call();
    if (!config->progress || ffx_clock() - call->reported < config->progress_interval)
        return FFX_OK;
    if (host_cancels(config, fraction))
        return ffx_fail(FFX_ERROR_CANCELLED, "the progress callback cancelled it at %.0f%%",
                        100 * fraction);
    call->reported = ffx_clock();
    return FFX_OK;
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

void ffx_handle_retain(ffx_handle *handle)
{
    atomic_fetch_add(&handle->holders, 1);
}

bool ffx_handle_release(ffx_handle *handle)
{
    return atomic_fetch_sub(&handle->holders, 1) == 1;
}

void ffx_handle_free(ffx_handle *handle)
{
    ffx_context *context = handle->context;
    ffx_free(handle);
    ffx_context_destroy(context);
}

static ffx_status check_struct_size(const char *name, size_t size, size_t our_size)
{
    /* No struct is as small as a pointer, whose sizeof is easily passed by mistake. */
    if (size <= sizeof(uint64_t) || size > our_size || size % sizeof(uint32_t) != 0)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "%s has size %zu, but this version of the library expects %zu; pass the "
                        "struct's sizeof, and start a config with its _defaults call%s",
                        name, size, our_size,
                        size > our_size ? "; a newer header needs a library as new" : "");
    return FFX_OK;
}

ffx_status ffx_struct_read(const char *name, void *ours, size_t our_size, const void *theirs)
{
    if (!theirs)
        return ffx_fail(FFX_ERROR_ARGUMENT, "%s is NULL", name);
    const uint32_t their_size = *(const uint32_t *)theirs;
    FFX_TRY(check_struct_size(name, their_size, our_size));
    memcpy(ours, theirs, their_size);
    *(uint32_t *)ours = (uint32_t)our_size;
    return FFX_OK;
}

ffx_status ffx_struct_write(const char *name, void *theirs, size_t their_size, const void *ours,
                            size_t our_size)
{
    if (!theirs)
        return ffx_fail(FFX_ERROR_ARGUMENT, "%s is NULL", name);
    FFX_TRY(check_struct_size(name, their_size, our_size));
    memcpy(theirs, ours, their_size);
    *(uint32_t *)theirs = (uint32_t)their_size;
    return FFX_OK;
}
