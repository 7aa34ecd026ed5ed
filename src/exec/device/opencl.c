#include "exec/device/opencl.h"

#include "core/memory.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Written once, by open_loader. */
static struct {
    ffx_opencl functions;
    _Atomic pid_t process; /* 0 if it could not be opened. */
    char failure[256];
} loader;

static void open_loader(void)
{
    const char *name = secure_getenv("FFX_OPENCL_LOADER");
    void *library = dlopen(name ? name : "libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    bool whole = library != NULL;
#define FIND(result, name, parameters)                                                             \
    whole = whole && (*(void **)&loader.functions.name = dlsym(library, "cl" #name)) != NULL;
    FFX_OPENCL_FUNCTIONS(FIND)
#undef FIND
    if (whole)
        loader.process = getpid();
    else
        snprintf(loader.failure, sizeof loader.failure, "%s", dlerror());
}

bool ffx_opencl_is_orphaned(void)
{
    return loader.process != 0 && loader.process != getpid();
}

ffx_status ffx_opencl_load(const ffx_opencl **cl)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_loader);
    if (loader.process == 0)
        return ffx_fail(FFX_ERROR_UNSUPPORTED,
                        "the OpenCL 1.2 loader cannot be opened (%s); install it with your GPU's "
                        "driver, or use the device \"cpu\"",
                        loader.failure);
    if (ffx_opencl_is_orphaned())
        return ffx_fail(FFX_ERROR_DEVICE,
                        "this process was forked from one that had used OpenCL, which drivers do "
                        "not survive; fork before that, or spawn a new process");
    *cl = &loader.functions;
    return FFX_OK;
}

const char *ffx_opencl_error_name(int32_t code)
{
    static const struct {
        int32_t code;
        const char *name;
    } names[] = {
        {-2, "CL_DEVICE_NOT_AVAILABLE"},
        {-3, "CL_COMPILER_NOT_AVAILABLE"},
        {-4, "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
        {-5, "CL_OUT_OF_RESOURCES"},
        {-6, "CL_OUT_OF_HOST_MEMORY"},
        {-11, "CL_BUILD_PROGRAM_FAILURE"},
        {-30, "CL_INVALID_VALUE"},
        {-36, "CL_INVALID_COMMAND_QUEUE"},
        {-38, "CL_INVALID_MEM_OBJECT"},
        {-43, "CL_INVALID_BUILD_OPTIONS"},
        {-46, "CL_INVALID_KERNEL_NAME"},
        {-49, "CL_INVALID_ARG_INDEX"},
        {-51, "CL_INVALID_ARG_SIZE"},
        {-52, "CL_INVALID_KERNEL_ARGS"},
        {-54, "CL_INVALID_WORK_GROUP_SIZE"},
        {-61, "CL_INVALID_BUFFER_SIZE"},
    };
    for (size_t k = 0; k < FFX_COUNT_OF(names); k++)
        if (names[k].code == code)
            return names[k].name;
    return "an error";
}
