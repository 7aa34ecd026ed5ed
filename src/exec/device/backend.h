/* The operations that a device API must supply. opencl.c is the only backend so far. Another, such
 * as CUDA, would be a second table, with its own dialect.clh.
 *
 * The runtime calls these with the device locked, and keeps the accounts, the timers, the cache of
 * kernels and the first error. All commands go into one queue, and run in order. */
#ifndef FFX_EXEC_DEVICE_BACKEND_H
#define FFX_EXEC_DEVICE_BACKEND_H

#include "exec/device/runtime.h"

/* An open device with its queue. Each backend has its own struct behind this. */
typedef void ffx_driver;

/* 0 for success, or else the API's own error code. */
typedef int32_t ffx_driver_code;

/* Memory, programs, kernels and events are the API's own objects. Offsets and sizes are in bytes.
 * Where `event` is not NULL, it receives an event of the command, for `take_start_time`. */
typedef struct ffx_backend {
    /* Opens the device that the context asks for, and resolves its device_index. Once `*driver` is
     * set, it must be closed, after a failure too. */
    ffx_status (*open)(ffx_context *context, ffx_driver **driver, bool *is_cpu);
    void (*close)(ffx_driver *driver);
    /* Fails in a forked child, where only `close` and the `release_` operations may be called. */
    ffx_status (*check_process)(void);
    /* Sets the message "could not <action> <object>" for a code, and returns its status. */
    ffx_status (*report)(ffx_driver *driver, ffx_driver_code code, const char *action,
                         const char *object);

    ffx_driver_code (*allocate)(ffx_driver *driver, size_t bytes, void **memory);
    /* Called without the lock. */
    void (*release_memory)(ffx_driver *driver, void *memory);
    /* A write, and a read that waits, are done with the host's memory when they return. */
    ffx_driver_code (*read)(ffx_driver *driver, void *memory, size_t offset, size_t bytes, void *to,
                            bool wait, void **event);
    ffx_driver_code (*write)(ffx_driver *driver, void *memory, size_t offset, size_t bytes,
                             const void *from);
    ffx_driver_code (*copy)(ffx_driver *driver, void *to, size_t to_offset, void *from,
                            size_t from_offset, size_t bytes);
    ffx_driver_code (*zero)(ffx_driver *driver, void *memory, size_t offset, size_t bytes);

    /* After a failure, `*log` may hold the compiler's messages, to be freed with ffx_free. */
    ffx_driver_code (*build)(ffx_driver *driver, const char *source, void **program, char **log);
    void (*release_program)(ffx_driver *driver, void *program);
    ffx_driver_code (*find_kernel)(ffx_driver *driver, void *program, const char *name,
                                   void **kernel);
    void (*release_kernel)(ffx_driver *driver, void *kernel);
    ffx_driver_code (*launch)(ffx_driver *driver, void *kernel, const ffx_launch *launch,
                              void **event);

    /* Returns when the queue is empty. `event` marks the end of the queue's work. */
    ffx_driver_code (*wait)(ffx_driver *driver, void **event);
    /* Releases the event of a finished command. Returns its start in ns, or 0 if unknown. */
    uint64_t (*take_start_time)(ffx_driver *driver, void *event);
} ffx_backend;

extern const ffx_backend ffx_opencl_backend;

#endif
