/* The OpenCL 1.2 backend: each operation of backend.h as calls of the driver. */
#include "core/memory.h"
#include "exec/device/backend.h"
#include "exec/device/opencl_api.h"
#include "platform/threads.h"

#include <stdio.h>

#define BUILD_OPTIONS "-cl-std=CL1.2 -cl-single-precision-constant -w"

/* The text of dialect.clh, which kernels.mk embeds. */
extern const char ffx_kernel_dialect[];

typedef struct opencl_driver {
    ffx_context *owner;
    const ffx_opencl *cl;
    void *device, *context, *queue;
    /* The driver's last error message, which may arrive on a thread of the driver's own. */
    ffx_mutex message_lock;
    char message[256];
} opencl_driver;

static void keep_message(const char *message, const void *details, size_t size, void *driver)
{
    (void)details;
    (void)size;
    opencl_driver *self = driver;
    ffx_mutex_lock(&self->message_lock);
    snprintf(self->message, sizeof self->message, ": %s", message);
    ffx_mutex_unlock(&self->message_lock);
}

static ffx_status report(ffx_driver *driver, ffx_driver_code code, const char *action,
                         const char *object)
{
    opencl_driver *self = driver;
    const bool out_of_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                               code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE;
    ffx_mutex_lock(&self->message_lock);
    ffx_set_error("the OpenCL driver could not %s %s, with %s (%d)%s; %s", action, object,
                  ffx_opencl_error_name(code), code, self->message,
                  out_of_memory ? "use a coarser scene" : "try another device or driver");
    self->message[0] = '\0';
    ffx_mutex_unlock(&self->message_lock);
    return out_of_memory ? FFX_ERROR_MEMORY : FFX_ERROR_DEVICE;
}

/* The device */

static ffx_status create_queue(opencl_driver *self, void *platform)
{
    const intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
    int32_t code;
    self->context =
        self->cl->CreateContext(properties, 1, &self->device, keep_message, self, &code);
    if (code != CL_SUCCESS)
        return report(self, code, "open", "the device");
    self->queue =
        self->cl->CreateCommandQueue(self->context, self->device, CL_QUEUE_PROFILING_ENABLE, &code);
    return code == CL_SUCCESS ? FFX_OK : report(self, code, "make", "a queue");
}

static ffx_status open_device(ffx_context *context, ffx_driver **driver, bool *is_cpu)
{
    const ffx_opencl *cl;
    ffx_opencl_device chosen;
    FFX_TRY(ffx_opencl_load(&cl));
    FFX_TRY(ffx_opencl_choose(cl, &context->config.device_index, &chosen));
    uint64_t type = 0;
    cl->GetDeviceInfo(chosen.device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    *is_cpu = type & CL_DEVICE_TYPE_CPU;

    opencl_driver *self = *driver = ffx_host_allocate(&context->config, sizeof *self);
    if (!self)
        return ffx_fail(FFX_ERROR_MEMORY, "the allocator refused %zu bytes", sizeof *self);
    *self = (opencl_driver){.owner = context, .cl = cl, .device = chosen.device};
    ffx_mutex_init(&self->message_lock);
    return create_queue(self, chosen.platform);
}

/* In a forked child the object is leaked, because the driver's threads are gone. */
static void release(int32_t (*release_object)(void *), void *object)
{
    if (object && !ffx_opencl_is_forked())
        release_object(object);
}

static void close_device(ffx_driver *driver)
{
    opencl_driver *self = driver;
    release(self->cl->ReleaseCommandQueue, self->queue);
    release(self->cl->ReleaseContext, self->context);
    ffx_mutex_destroy(&self->message_lock);
    ffx_host_deallocate(&self->owner->config, self, sizeof *self);
}

static ffx_status check_process(void)
{
    const ffx_opencl *cl;
    return ffx_opencl_load(&cl);
}

/* Memory */

static ffx_driver_code allocate_memory(ffx_driver *driver, size_t bytes, void **memory)
{
    const opencl_driver *self = driver;
    int32_t code;
    *memory = self->cl->CreateBuffer(self->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    return code;
}

static void release_memory(ffx_driver *driver, void *memory)
{
    const opencl_driver *self = driver;
    release(self->cl->ReleaseMemObject, memory);
}

static ffx_driver_code read_memory(ffx_driver *driver, void *memory, size_t offset, size_t bytes,
                                   void *to, bool wait, void **event)
{
    const opencl_driver *self = driver;
    return self->cl->EnqueueReadBuffer(self->queue, memory, wait, offset, bytes, to, 0, NULL,
                                       event);
}

static ffx_driver_code write_memory(ffx_driver *driver, void *memory, size_t offset, size_t bytes,
                                    const void *from)
{
    const opencl_driver *self = driver;
    return self->cl->EnqueueWriteBuffer(self->queue, memory, true, offset, bytes, from, 0, NULL,
                                        NULL);
}

static ffx_driver_code copy_memory(ffx_driver *driver, void *to, size_t to_offset, void *from,
                                   size_t from_offset, size_t bytes)
{
    const opencl_driver *self = driver;
    return self->cl->EnqueueCopyBuffer(self->queue, from, to, from_offset, to_offset, bytes, 0,
                                       NULL, NULL);
}

static ffx_driver_code zero_memory(ffx_driver *driver, void *memory, size_t offset, size_t bytes)
{
    const opencl_driver *self = driver;
    const uint32_t zero = 0;
    return self->cl->EnqueueFillBuffer(self->queue, memory, &zero, sizeof zero, offset, bytes, 0,
                                       NULL, NULL);
}

/* Kernels */

/* NULL if the log is empty. */
static char *get_build_log(const opencl_driver *self, void *program)
{
    size_t length = 0;
    self->cl->GetProgramBuildInfo(program, self->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
    char *log = length > 1 ? ffx_allocate(self->owner, length + 1, 1) : NULL;
    if (log)
        self->cl->GetProgramBuildInfo(program, self->device, CL_PROGRAM_BUILD_LOG, length, log,
                                      NULL);
    return log;
}

static ffx_driver_code build_program(ffx_driver *driver, const char *source, void **program,
                                     char **log)
{
    const opencl_driver *self = driver;
    const char *texts[] = {ffx_kernel_dialect, source};
    int32_t code;
    *program = self->cl->CreateProgramWithSource(self->context, 2, texts, NULL, &code);
    if (code != CL_SUCCESS)
        return code;
    code = self->cl->BuildProgram(*program, 1, &self->device, BUILD_OPTIONS, NULL, NULL);
    if (code != CL_SUCCESS) {
        *log = get_build_log(self, *program);
        self->cl->ReleaseProgram(*program);
    }
    return code;
}

static void release_program(ffx_driver *driver, void *program)
{
    const opencl_driver *self = driver;
    release(self->cl->ReleaseProgram, program);
}

static ffx_driver_code find_kernel(ffx_driver *driver, void *program, const char *name,
                                   void **kernel)
{
    const opencl_driver *self = driver;
    int32_t code;
    *kernel = self->cl->CreateKernel(program, name, &code);
    return code;
}

static void release_kernel(ffx_driver *driver, void *kernel)
{
    const opencl_driver *self = driver;
    release(self->cl->ReleaseKernel, kernel);
}

static ffx_driver_code launch_kernel(ffx_driver *driver, void *kernel, const ffx_launch *launch,
                                     void **event)
{
    const opencl_driver *self = driver;
    for (uint32_t k = 0; k < launch->arg_count; k++) {
        const ffx_kernel_arg *arg = launch->args + k;
        const int32_t code =
            arg->buffer ? self->cl->SetKernelArg(kernel, k, sizeof(void *), &arg->buffer->memory)
                        : self->cl->SetKernelArg(kernel, k, arg->size, arg->value);
        if (code != CL_SUCCESS)
            return code;
    }
    const size_t threads = launch->groups * launch->group_size;
    return self->cl->EnqueueNDRangeKernel(self->queue, kernel, 1, NULL, &threads,
                                          &launch->group_size, 0, NULL, event);
}

/* Waiting and timing */

static ffx_driver_code wait_for_queue(ffx_driver *driver, void **event)
{
    const opencl_driver *self = driver;
    if (event)
        self->cl->EnqueueMarkerWithWaitList(self->queue, 0, NULL, event);
    return self->cl->Finish(self->queue);
}

static uint64_t take_start_time(ffx_driver *driver, void *event)
{
    const opencl_driver *self = driver;
    uint64_t time = 0;
    self->cl->GetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof time, &time, NULL);
    self->cl->ReleaseEvent(event);
    return time;
}

const ffx_backend ffx_opencl_backend = {
    .open = open_device,
    .close = close_device,
    .check_process = check_process,
    .report = report,
    .allocate = allocate_memory,
    .release_memory = release_memory,
    .read = read_memory,
    .write = write_memory,
    .copy = copy_memory,
    .zero = zero_memory,
    .build = build_program,
    .release_program = release_program,
    .find_kernel = find_kernel,
    .release_kernel = release_kernel,
    .launch = launch_kernel,
    .wait = wait_for_queue,
    .take_start_time = take_start_time,
};
