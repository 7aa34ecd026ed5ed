/* The parameters of the kernels in particles.cl and drain.cl. The device compiles this too. */
#ifndef FFX_PARTICLES_PARTICLES_KERNELS_H
#define FFX_PARTICLES_PARTICLES_KERNELS_H

#include "exec/device/kernel_args.h"

/* A set's float columns, which lie `stride` floats apart in `state`. */
#define particle_columns_ARGS(VALUE, BUFFER, GROUP)                                                \
    VALUE(uint32_t, count)                                                                         \
    VALUE(uint32_t, stride)                                                                        \
    BUFFER(float, state)
FFX_DECLARE_ARGS(particle_columns)

#define measure_particles_ARGS(VALUE, BUFFER, GROUP)                                               \
    GROUP(particle_columns)                                                                        \
    BUFFER(ffx_ordered_float, maxima)
FFX_DECLARE_DEVICE_KERNEL(particles, measure_particles)

#define gather_particles_ARGS(VALUE, BUFFER, GROUP)                                                \
    VALUE(uint32_t, count)                                                                         \
    VALUE(uint32_t, stride)                                                                        \
    VALUE(uint32_t, column_count)                                                                  \
    BUFFER(const uint32_t, order)                                                                  \
    BUFFER(const float, state)                                                                     \
    BUFFER(const uint64_t, ids)                                                                    \
    BUFFER(float, new_state)                                                                       \
    BUFFER(uint64_t, new_ids)
FFX_DECLARE_DEVICE_KERNEL(particles, gather_particles)

#define mark_survivors_ARGS(VALUE, BUFFER, GROUP)                                                  \
    GROUP(particle_columns)                                                                        \
    BUFFER(const ffx_collider, drain)                                                              \
    BUFFER(uint32_t, survives)
FFX_DECLARE_DEVICE_KERNEL(drain, mark_survivors)

#define list_survivors_ARGS(VALUE, BUFFER, GROUP)                                                  \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(const uint32_t, new_indices)                                                            \
    BUFFER(uint32_t, order)
FFX_DECLARE_DEVICE_KERNEL(drain, list_survivors)

#endif
