/* The context, and what every handle has in common. */
#ifndef FFX_CORE_CONTEXT_H
#define FFX_CORE_CONTEXT_H

#include "core/error.h"

#include <stdatomic.h>

typedef struct ffx_gpu ffx_gpu;

struct ffx_context {
    ffx_context_config config;    /* With threads, simd, the device and the allocator resolved. */
    ffx_gpu *gpu;                 /* NULL unless the device is OpenCL. */
    struct ffx_team *hosted_team; /* NULL unless the host has a job system. */
    void (*close)(ffx_context *); /* Frees gpu, hosted_team and the workers, at the last release. */
    atomic_size_t holders;
    _Atomic uint64_t memory_used, memory_peak, allocations;
};

/* The first member of every handle. */
typedef struct ffx_handle {
    ffx_context *context;
    atomic_size_t holders;
} ffx_handle;

void ffx_handle_retain(ffx_handle *handle);
/* Returns true for the last holder, who then frees the members and calls ffx_handle_free. */
bool ffx_handle_release(ffx_handle *handle);
void ffx_handle_free(ffx_handle *handle);

/* The most threads that a loop may have, counting the calling thread. */
static inline int ffx_thread_count(const ffx_context *own)
{
    return own->config.threads;
}

/* The host's allocator, outside the accounts of core/memory.h. */
void *ffx_host_allocate(const ffx_context_config *config, size_t size);
void ffx_host_deallocate(const ffx_context_config *config, void *block, size_t size);

/* Reports the fraction of a call that is done. Returns FFX_ERROR_CANCELLED if the host cancels. */
ffx_status ffx_report_progress(const ffx_context *context, double fraction);

/* Copies the caller's sized struct over `ours`, which holds the defaults: a program built against
 * an older header keeps them for the fields that it does not know. */
ffx_status ffx_struct_read(const char *name, void *ours, size_t our_size, const void *theirs);
/* Fills the caller's struct from `ours`, and sets its size field. */
ffx_status ffx_struct_write(const char *name, void *theirs, size_t their_size, const void *ours,
                            size_t our_size);

#endif
