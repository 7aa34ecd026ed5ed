/* The part of OpenCL 1.2 that the library uses. It is declared here and found at run time, so that
 * neither building nor loading the library needs OpenCL. */
#ifndef FFX_EXEC_DEVICE_OPENCL_API_H
#define FFX_EXEC_DEVICE_OPENCL_API_H

#include "core/error.h"

enum {
    CL_SUCCESS = 0,
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CL_OUT_OF_HOST_MEMORY = -6,
    CL_INVALID_BUFFER_SIZE = -61,
    CL_DEVICE_TYPE_CPU = 1 << 1,
    CL_DEVICE_TYPE_GPU = 1 << 2,
    CL_DEVICE_TYPE_ACCELERATOR = 1 << 3,
    CL_MEM_READ_WRITE = 1 << 0,
    CL_QUEUE_PROFILING_ENABLE = 1 << 1,
    CL_PLATFORM_NAME = 0x0902,
    CL_DEVICE_TYPE = 0x1000,
    CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002,
    CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F,
    CL_DEVICE_NAME = 0x102B,
    CL_DRIVER_VERSION = 0x102D,
    CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035,
    CL_CONTEXT_PLATFORM = 0x1084,
    CL_PROGRAM_BUILD_LOG = 0x1183,
    CL_PROFILING_COMMAND_START = 0x1282,
};

typedef void (*ffx_cl_notify)(const char *message, const void *, size_t, void *user);

/* Every OpenCL object is an opaque pointer. The last three parameters of an Enqueue are the events
 * to wait for, and its own. */
/* clang-format off */
#define FFX_OPENCL_FUNCTIONS(X) \
    X(int32_t, GetPlatformIDs, (uint32_t, void **, uint32_t *)) \
    X(int32_t, GetPlatformInfo, (void *, uint32_t, size_t, void *, size_t *)) \
    X(int32_t, GetDeviceIDs, (void *, uint64_t, uint32_t, void **, uint32_t *)) \
    X(int32_t, GetDeviceInfo, (void *, uint32_t, size_t, void *, size_t *)) \
    X(void *, CreateContext, (const intptr_t *, uint32_t, void *const *, ffx_cl_notify, void *, \
                              int32_t *)) \
    X(void *, CreateCommandQueue, (void *, void *, uint64_t, int32_t *)) \
    X(void *, CreateBuffer, (void *, uint64_t, size_t, void *, int32_t *)) \
    X(void *, CreateProgramWithSource, (void *, uint32_t, const char **, const size_t *, \
                                        int32_t *)) \
    X(void *, CreateKernel, (void *, const char *, int32_t *)) \
    X(int32_t, BuildProgram, (void *, uint32_t, void *const *, const char *, void *, void *)) \
    X(int32_t, GetProgramBuildInfo, (void *, void *, uint32_t, size_t, void *, size_t *)) \
    X(int32_t, SetKernelArg, (void *, uint32_t, size_t, const void *)) \
    X(int32_t, EnqueueNDRangeKernel, (void *, void *, uint32_t, const size_t *, const size_t *, \
                                      const size_t *, uint32_t, void *const *, void **)) \
    X(int32_t, EnqueueReadBuffer, (void *, void *, uint32_t, size_t, size_t, void *, uint32_t, \
                                   void *const *, void **)) \
    X(int32_t, EnqueueWriteBuffer, (void *, void *, uint32_t, size_t, size_t, const void *, \
                                    uint32_t, void *const *, void **)) \
    X(int32_t, EnqueueCopyBuffer, (void *, void *, void *, size_t, size_t, size_t, uint32_t, \
                                   void *const *, void **)) \
    X(int32_t, EnqueueFillBuffer, (void *, void *, const void *, size_t, size_t, size_t, uint32_t, \
                                   void *const *, void **)) \
    X(int32_t, EnqueueMarkerWithWaitList, (void *, uint32_t, void *const *, void **)) \
    X(int32_t, GetEventProfilingInfo, (void *, uint32_t, size_t, void *, size_t *)) \
    X(int32_t, Finish, (void *)) \
    X(int32_t, ReleaseEvent, (void *)) \
    X(int32_t, ReleaseKernel, (void *)) \
    X(int32_t, ReleaseProgram, (void *)) \
    X(int32_t, ReleaseMemObject, (void *)) \
    X(int32_t, ReleaseCommandQueue, (void *)) \
    X(int32_t, ReleaseContext, (void *))
/* clang-format on */

typedef struct ffx_opencl {
#define FFX_MEMBER(result, name, parameters) __typeof__(result parameters) *(name);
    FFX_OPENCL_FUNCTIONS(FFX_MEMBER)
#undef FFX_MEMBER
} ffx_opencl;

/* Opens the ICD loader, once in a process. It stays open, since drivers do not survive unloading.
 * Fails in a forked child. */
ffx_status ffx_opencl_load(const ffx_opencl **cl);

/* True in a child that was forked after the loader was opened. The driver cannot run there. */
bool ffx_opencl_is_forked(void);

/* The name of an error code, such as "CL_OUT_OF_RESOURCES". */
const char *ffx_opencl_error_name(int32_t code);

typedef struct ffx_opencl_device {
    void *platform, *device;
} ffx_opencl_device;

/* The device at `*index`, or if that is negative the preferred one, whose index it then sets. */
ffx_status ffx_opencl_choose(const ffx_opencl *cl, int64_t *index, ffx_opencl_device *chosen);

#endif
