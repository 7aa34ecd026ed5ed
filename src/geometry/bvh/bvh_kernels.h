/* The parameters of the kernel in bvh.cl. The device compiles this too. */
#ifndef FFX_GEOMETRY_BVH_BVH_KERNELS_H
#define FFX_GEOMETRY_BVH_BVH_KERNELS_H

#include "exec/device/kernel_args.h"

#define refit_bvh_ARGS(VALUE, BUFFER, GROUP)                                                       \
    VALUE(uint32_t, first_part)                                                                    \
    BUFFER(const uint32_t, parts)                                                                  \
    BUFFER(const uint32_t, levels)                                                                 \
    BUFFER(const uint32_t, order)                                                                  \
    BUFFER(const ffx_triangle, triangles)                                                          \
    BUFFER(const ffx_vec4, from)                                                                   \
    BUFFER(const ffx_vec4, to)                                                                     \
    BUFFER(ffx_bvh_node, nodes)
FFX_DECLARE_DEVICE_KERNEL(bvh, refit_bvh)

#endif
