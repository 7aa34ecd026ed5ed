/* The lifetime of contexts and handles, the calls to the host, and sized structs. */
#include "core/context.h"

#include "core/memory.h"
#include "core/stages.h"

#include <string.h>

#define TEXT_OF(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *ffx_version(void)
{
    return VERSION_TEXT(FFX_VERSION_MAJOR, FFX_VERSION_MINOR, FFX_VERSION_PATCH);
}

void ffx_context_destroy(ffx_context *context)
{
    if (!context || atomic_fetch_sub(&context->holders, 1) > 1)
        return;
    context->close(context);
    ffx_host_deallocate(&context->config, context, sizeof *context);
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
