#include "gpu/contact.h"

ffx_status ffx_gpu_contact_meet_colliders(ffx_gpu_cloths *cloths, ffx_interval time,
                                          const ffx_surroundings *around)
{
    (void)time;
    bool any = around && around->colliders && around->colliders->count > 0;
    for (size_t m = 0; m < cloths->group->run.member_count; m++)
        any |= cloths->group->run.members[m].cloth->colliders.count > 0;
    return any ? ffx_fail(FFX_ERROR_UNSUPPORTED,
                          "cloth meets no colliders on an OpenCL device; use the CPU")
               : FFX_OK;
}

ffx_status ffx_gpu_contact_load_colliders(ffx_gpu_cloths *cloths)
{
    (void)cloths;
    return FFX_OK;
}
