/* Finds the OpenCL functions at run time. */
#include "exec/device/opencl_api.h"

#include "core/memory.h"
#include "platform/library.h"
#include "platform/process.h"
#include "platform/threads.h"

#ifdef _WIN32
#define DEFAULT_LOADER "OpenCL.dll"
#else
#define DEFAULT_LOADER "libOpenCL.so.1"
#endif

/* Written once, by open_loader. */
static struct {
    ffx_opencl functions;
    _Atomic int64_t process; /* The id of the process that opened it, or 0 if that failed. */
    char failure[256];
} loader;

static void open_loader(void)
{
    const char *name = ffx_environment_variable("FFX_OPENCL_LOADER");
    ffx_library *library = ffx_library_open(name ? name : DEFAULT_LOADER);
    ffx_opencl *cl = &loader.functions;
    bool found_all = library != NULL;
#define FIND(result, name, parameters)                                                             \
    found_all = found_all &&                                                                       \
                (cl->name = (__typeof__(cl->name))ffx_library_find(library, "cl" #name)) != NULL;
    FFX_OPENCL_FUNCTIONS(FIND)
#undef FIND
    if (found_all)
        loader.process = ffx_process_id();
    else
        ffx_library_get_error(loader.failure, sizeof loader.failure);
}

bool ffx_opencl_is_forked(void)
{
    return loader.process != 0 && loader.process != ffx_process_id();
}

ffx_status ffx_opencl_load(const ffx_opencl **cl)
{
    static ffx_once once;
    ffx_call_once(&once, open_loader);
    if (loader.process == 0)
        return ffx_fail(FFX_ERROR_UNSUPPORTED,
                        "the OpenCL 1.2 loader cannot be opened (%s); install it with your GPU's "
                        "driver, or use the device \"cpu\"",
                        loader.failure);
    if (ffx_opencl_is_forked())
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
