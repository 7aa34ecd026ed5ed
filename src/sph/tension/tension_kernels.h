/* The parameters of the kernels of surface tension. The device compiles this too. */
#ifndef FFX_SPH_TENSION_TENSION_KERNELS_H
#define FFX_SPH_TENSION_TENSION_KERNELS_H

#include "sph/sph_kernels.h"
#include "sph/tension/tension_math.h"

#define sort_positions_ARGS(VALUE, BUFFER, GROUP)                                                  \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(const uint32_t, order)                                                                  \
    BUFFER(const ffx_vec4, unsorted)                                                               \
    BUFFER(ffx_vec4, positions)
FFX_DECLARE_DEVICE_KERNEL(tension, sort_positions)

#define find_stress_ARGS(VALUE, BUFFER, GROUP)                                                     \
    VALUE(ffx_sph_model, model)                                                                    \
    VALUE(ffx_tension_constants, constants)                                                        \
    VALUE(uint32_t, count)                                                                         \
    VALUE(ffx_grid_plan, plan)                                                                     \
    BUFFER(const uint32_t, starts)                                                                 \
    BUFFER(const uint32_t, order)                                                                  \
    BUFFER(const ffx_vec4, positions)                                                              \
    VALUE(uint32_t, collider_count)                                                                \
    BUFFER(const ffx_collider, items)                                                              \
    BUFFER(const ffx_sph_contact, contacts)                                                        \
    BUFFER(const uint32_t, contact_counts)                                                         \
    BUFFER(ffx_vec4, normals)                                                                      \
    BUFFER(ffx_vec4, skews)                                                                        \
    BUFFER(ffx_vec4, next_velocity)                                                                \
    BUFFER(ffx_collider_load, loads)
FFX_DECLARE_DEVICE_KERNEL(tension, find_stress)

#define apply_tension_ARGS(VALUE, BUFFER, GROUP)                                                   \
    VALUE(ffx_tension_constants, constants)                                                        \
    VALUE(int32_t, dimensions)                                                                     \
    VALUE(uint32_t, count)                                                                         \
    VALUE(ffx_grid_plan, plan)                                                                     \
    BUFFER(const uint32_t, starts)                                                                 \
    BUFFER(const uint32_t, order)                                                                  \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, normals)                                                                \
    BUFFER(const ffx_vec4, skews)                                                                  \
    BUFFER(ffx_vec4, next_velocity)
FFX_DECLARE_DEVICE_KERNEL(tension, apply_tension)

#define find_solids_ARGS(VALUE, BUFFER, GROUP)                                                     \
    VALUE(ffx_sph_model, model)                                                                    \
    VALUE(float, range)                                                                            \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(ffx_collider, items)                                                                    \
    VALUE(uint32_t, collider_count)                                                                \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(ffx_sph_contact, contacts)                                                              \
    BUFFER(uint32_t, contact_counts)
FFX_DECLARE_DEVICE_KERNEL(tension_colliders, find_solids)

#endif
