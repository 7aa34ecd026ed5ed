/* Lists the OpenCL devices, and chooses one. */
#include "core/context.h"
#include "exec/device/opencl_api.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MAX_DEVICES = 64
};

typedef struct device_list {
    ffx_opencl_device items[MAX_DEVICES];
    size_t count;
} device_list;

/* A platform that fails, as one without hardware does, has no devices. */
static void list_devices(const ffx_opencl *cl, device_list *list)
{
    const uint64_t types = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
    void *platforms[MAX_DEVICES], *devices[MAX_DEVICES];
    uint32_t platform_count = 0;
    list->count = 0;
    if (cl->GetPlatformIDs(MAX_DEVICES, platforms, &platform_count) != CL_SUCCESS)
        return;
    for (uint32_t p = 0; p < platform_count && p < MAX_DEVICES; p++) {
        uint32_t count = 0;
        if (cl->GetDeviceIDs(platforms[p], types, MAX_DEVICES, devices, &count) != CL_SUCCESS)
            continue;
        for (uint32_t d = 0; d < count && list->count < MAX_DEVICES; d++)
            list->items[list->count++] = (ffx_opencl_device){platforms[p], devices[d]};
    }
}

static void get_text(__typeof__(((ffx_opencl *)0)->GetDeviceInfo) get, void *object, uint32_t what,
                     char *text, int size)
{
    char whole[1024] = ""; /* A driver writes nothing if the text does not fit. */
    get(object, what, sizeof whole - 1, whole, NULL);
    snprintf(text, (size_t)size, "%.*s", size - 1, whole);
}

static ffx_device_info info_of(const ffx_opencl *cl, ffx_opencl_device at)
{
    ffx_device_info info = {0};
    uint64_t type = 0;
    uint32_t shares_memory = 0;
    cl->GetDeviceInfo(at.device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    cl->GetDeviceInfo(at.device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares_memory,
                      &shares_memory, NULL);
    info.is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
    info.shares_memory = shares_memory != 0;
    cl->GetDeviceInfo(at.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof info.compute_units,
                      &info.compute_units, NULL);
    cl->GetDeviceInfo(at.device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof info.memory, &info.memory, NULL);
    get_text(cl->GetDeviceInfo, at.device, CL_DEVICE_NAME, info.name, sizeof info.name);
    get_text(cl->GetDeviceInfo, at.device, CL_DRIVER_VERSION, info.driver, sizeof info.driver);
    get_text(cl->GetPlatformInfo, at.platform, CL_PLATFORM_NAME, info.platform,
             sizeof info.platform);
    return info;
}

/* The first GPU with memory of its own, or else the first GPU, or else the first device. */
static size_t preferred(const ffx_opencl *cl, const device_list *list)
{
    size_t best = 0;
    int best_rank = 0;
    for (size_t k = 0; k < list->count; k++) {
        const ffx_device_info info = info_of(cl, list->items[k]);
        const int rank = info.is_gpu ? 2 - info.shares_memory : 0;
        if (rank > best_rank) {
            best = k;
            best_rank = rank;
        }
    }
    return best;
}

ffx_status ffx_opencl_choose(const ffx_opencl *cl, int64_t *index, ffx_opencl_device *chosen)
{
    device_list list;
    list_devices(cl, &list);
    if (list.count == 0)
        return ffx_fail(FFX_ERROR_UNSUPPORTED, "the OpenCL loader knows no device; install your "
                                               "GPU's driver or PoCL, or use the device \"cpu\"");
    if (*index >= (int64_t)list.count)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "the device index is %" PRId64 " but must be below %zu, the number of "
                        "OpenCL devices",
                        *index, list.count);
    if (*index < 0)
        *index = (int64_t)preferred(cl, &list);
    *chosen = list.items[*index];
    return FFX_OK;
}

size_t ffx_device_count(void)
{
    FFX_ENTER();
    const ffx_opencl *cl;
    if (ffx_opencl_load(&cl) != FFX_OK)
        return 0;
    device_list list;
    list_devices(cl, &list);
    return list.count;
}

ffx_status ffx_device_get_info(size_t index, ffx_device_info *info, size_t size)
{
    FFX_ENTER();
    const ffx_opencl *cl;
    FFX_TRY(ffx_opencl_load(&cl));
    int64_t position = index < INT64_MAX ? (int64_t)index : INT64_MAX;
    ffx_opencl_device device;
    FFX_TRY(ffx_opencl_choose(cl, &position, &device));
    const ffx_device_info found = info_of(cl, device);
    return ffx_struct_write("info", info, size, &found, sizeof found);
}
