/* The parameters of the kernels of the viscosity solve. The device compiles this too. */
#ifndef FFX_SPH_VISCOSITY_VISCOSITY_KERNELS_H
#define FFX_SPH_VISCOSITY_VISCOSITY_KERNELS_H

#include "sph/sph_kernels.h"
#include "sph/viscosity/viscosity_layout.h"

#define add_wall_friction_ARGS(VALUE, BUFFER, GROUP)                                               \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    VALUE(uint32_t, column)                                                                        \
    VALUE(uint32_t, nozzle)                                                                        \
    VALUE(float, nozzle_drag)                                                                      \
    BUFFER(const ffx_vec4, next_velocity)                                                          \
    BUFFER(ffx_vec4, velocities)                                                                   \
    BUFFER(ffx_vec4, direction)                                                                    \
    BUFFER(ffx_vec4, residual)
FFX_DECLARE_DEVICE_KERNEL(viscosity, add_wall_friction)

#define add_pair_forces_ARGS(VALUE, BUFFER, GROUP)                                                 \
    GROUP(sph_particles)                                                                           \
    GROUP(neighbour_lists)                                                                         \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, velocities)                                                             \
    BUFFER(const ffx_vec4, next_velocity)                                                          \
    BUFFER(ffx_vec4, residual)                                                                     \
    BUFFER(ffx_vec4, change)
FFX_DECLARE_DEVICE_KERNEL(viscosity, add_pair_forces)

#define multiply_ARGS(VALUE, BUFFER, GROUP)                                                        \
    GROUP(sph_particles)                                                                           \
    GROUP(neighbour_lists)                                                                         \
    VALUE(uint32_t, iteration)                                                                     \
    BUFFER(ffx_viscous_state, solve_state)                                                         \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, residual)                                                               \
    BUFFER(ffx_vec4, direction)                                                                    \
    BUFFER(ffx_vec4, product)
FFX_DECLARE_DEVICE_KERNEL(viscosity, multiply)

#define advance_ARGS(VALUE, BUFFER, GROUP)                                                         \
    VALUE(uint32_t, count)                                                                         \
    VALUE(uint32_t, iteration)                                                                     \
    BUFFER(ffx_viscous_state, solve_state)                                                         \
    BUFFER(const ffx_vec4, direction)                                                              \
    BUFFER(const ffx_vec4, product)                                                                \
    BUFFER(ffx_vec4, residual)                                                                     \
    BUFFER(ffx_vec4, change)
FFX_DECLARE_DEVICE_KERNEL(viscosity, advance)

#define sum_momentum_ARGS(VALUE, BUFFER, GROUP)                                                    \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(ffx_viscous_state, solve_state)                                                         \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, residual)
FFX_DECLARE_DEVICE_KERNEL(viscosity, sum_momentum)

#define add_rigid_motion_ARGS(VALUE, BUFFER, GROUP)                                                \
    VALUE(uint32_t, count)                                                                         \
    VALUE(ffx_spatial32, motion)                                                                   \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(ffx_vec4, change)
FFX_DECLARE_DEVICE_KERNEL(viscosity, add_rigid_motion)

#define apply_change_ARGS(VALUE, BUFFER, GROUP)                                                    \
    GROUP(sph_particles)                                                                           \
    VALUE(uint32_t, column)                                                                        \
    BUFFER(const ffx_vec4, change)                                                                 \
    BUFFER(ffx_vec4, next_velocity)
FFX_DECLARE_DEVICE_KERNEL(viscosity, apply_change)

#define update_suction_ARGS(VALUE, BUFFER, GROUP)                                                  \
    GROUP(sph_particles)                                                                           \
    GROUP(neighbour_lists)                                                                         \
    VALUE(uint32_t, column)                                                                        \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, next_velocity)
FFX_DECLARE_DEVICE_KERNEL(viscosity, update_suction)

#define advance_nozzles_ARGS(VALUE, BUFFER, GROUP)                                                 \
    GROUP(sph_particles)                                                                           \
    VALUE(uint32_t, nozzle)
FFX_DECLARE_DEVICE_KERNEL(viscosity, advance_nozzles)

#define add_collider_friction_ARGS(VALUE, BUFFER, GROUP)                                           \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    BUFFER(const ffx_collider, items)                                                              \
    BUFFER(const ffx_viscous_body_record, bodies)                                                  \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, next_velocity)                                                          \
    BUFFER(ffx_vec4, slips)                                                                        \
    BUFFER(ffx_vec4, residual)                                                                     \
    BUFFER(ffx_moment_sums, moment_sums)
FFX_DECLARE_DEVICE_KERNEL(viscosity_friction, add_collider_friction)

#define drag_bodies_ARGS(VALUE, BUFFER, GROUP)                                                     \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    VALUE(float, of_slips)                                                                         \
    VALUE(float, of_vectors)                                                                       \
    BUFFER(const ffx_collider, items)                                                              \
    BUFFER(const ffx_viscous_body_record, bodies)                                                  \
    BUFFER(const ffx_vec4, slips)                                                                  \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, vectors)                                                                \
    BUFFER(ffx_collider_load, loads)
FFX_DECLARE_DEVICE_KERNEL(viscosity_friction, drag_bodies)

#define move_bodies_ARGS(VALUE, BUFFER, GROUP)                                                     \
    BUFFER(ffx_collider_load, loads)                                                               \
    BUFFER(ffx_viscous_body_record, bodies)
FFX_DECLARE_DEVICE_KERNEL(viscosity_friction, move_bodies)

#define follow_bodies_ARGS(VALUE, BUFFER, GROUP)                                                   \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    VALUE(float, sign)                                                                             \
    VALUE(uint32_t, iteration)                                                                     \
    BUFFER(const ffx_viscous_body_record, bodies)                                                  \
    BUFFER(const ffx_vec4, slips)                                                                  \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, direction)                                                              \
    BUFFER(ffx_vec4, target)                                                                       \
    BUFFER(ffx_viscous_state, solve_state)
FFX_DECLARE_DEVICE_KERNEL(viscosity_friction, follow_bodies)

#define push_colliders_ARGS(VALUE, BUFFER, GROUP)                                                  \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    BUFFER(const ffx_collider, items)                                                              \
    BUFFER(const ffx_vec4, slips)                                                                  \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, change)                                                                 \
    BUFFER(ffx_collider_load, loads)
FFX_DECLARE_DEVICE_KERNEL(viscosity_friction, push_colliders)

#endif
