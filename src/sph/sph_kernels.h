/* The parameters of the kernels of sph.cl, and the groups that SPH's other kernels share. The
 * device compiles this too. */
#ifndef FFX_SPH_SPH_KERNELS_H
#define FFX_SPH_SPH_KERNELS_H

#include "exec/device/kernel_args.h"
#include "spatial/cells_plan.h"
#include "sph/sph_layout.h"

/* `state` holds the particle set's float columns; see row_of. */
#define sph_particles_ARGS(VALUE, BUFFER, GROUP)                                                   \
    VALUE(ffx_sph_model, model)                                                                    \
    VALUE(ffx_sph_columns, liquid)                                                                 \
    BUFFER(float, state)
FFX_DECLARE_ARGS(sph_particles)

/* See FOR_NEIGHBOURS. */
#define neighbour_lists_ARGS(VALUE, BUFFER, GROUP)                                                 \
    BUFFER(const uint32_t, lists)                                                                  \
    BUFFER(const uint32_t, neighbour_counts)
FFX_DECLARE_ARGS(neighbour_lists)

/* Contacts with walls and colliders; see contact_index. */
#define contact_lists_ARGS(VALUE, BUFFER, GROUP)                                                   \
    BUFFER(const ffx_sph_contact, contacts)                                                        \
    BUFFER(const uint32_t, contact_counts)
FFX_DECLARE_ARGS(contact_lists)

#define begin_step_ARGS(VALUE, BUFFER, GROUP)                                                      \
    GROUP(sph_particles)                                                                           \
    BUFFER(ffx_vec4, positions)                                                                    \
    BUFFER(ffx_sph_report, report)
FFX_DECLARE_DEVICE_KERNEL(sph, begin_step)

#define copy_positions_ARGS(VALUE, BUFFER, GROUP)                                                  \
    GROUP(sph_particles)                                                                           \
    VALUE(uint32_t, first)                                                                         \
    BUFFER(ffx_vec4, positions)
FFX_DECLARE_DEVICE_KERNEL(sph, copy_positions)

#define list_neighbours_ARGS(VALUE, BUFFER, GROUP)                                                 \
    GROUP(sph_particles)                                                                           \
    VALUE(ffx_grid_plan, plan)                                                                     \
    VALUE(float, reach)                                                                            \
    BUFFER(const uint32_t, starts)                                                                 \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(uint32_t, lists)                                                                        \
    BUFFER(uint32_t, neighbour_counts)                                                             \
    BUFFER(uint32_t, longest)
FFX_DECLARE_DEVICE_KERNEL(sph, list_neighbours)

#define compute_pressure_ARGS(VALUE, BUFFER, GROUP)                                                \
    GROUP(sph_particles)                                                                           \
    GROUP(neighbour_lists)                                                                         \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, solid_densities)                                                        \
    BUFFER(ffx_vec4, velocities)                                                                   \
    BUFFER(ffx_sph_report, report)
FFX_DECLARE_DEVICE_KERNEL(sph, compute_pressure)

#define apply_forces_ARGS(VALUE, BUFFER, GROUP)                                                    \
    GROUP(sph_particles)                                                                           \
    GROUP(neighbour_lists)                                                                         \
    BUFFER(float, interior)                                                                        \
    BUFFER(ffx_exact_sum, unpaired_sums)                                                           \
    BUFFER(float, rise_to_solids)                                                                  \
    BUFFER(ffx_sph_report, report)                                                                 \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, solid_densities)                                                        \
    BUFFER(const ffx_vec4, velocities)                                                             \
    BUFFER(ffx_vec4, next_velocity)
FFX_DECLARE_DEVICE_KERNEL(sph, apply_forces)

#define separate_coincident_ARGS(VALUE, BUFFER, GROUP)                                             \
    GROUP(sph_particles)                                                                           \
    GROUP(neighbour_lists)                                                                         \
    BUFFER(const uint64_t, ids)                                                                    \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_sph_report, report)                                                           \
    BUFFER(ffx_vec4, next_velocity)
FFX_DECLARE_DEVICE_KERNEL(sph, separate_coincident)

#define advect_ARGS(VALUE, BUFFER, GROUP)                                                          \
    GROUP(sph_particles)                                                                           \
    BUFFER(const ffx_vec4, shifts)                                                                 \
    BUFFER(ffx_vec4, next_position)                                                                \
    BUFFER(ffx_vec4, next_velocity)                                                                \
    BUFFER(ffx_sph_report, report)
FFX_DECLARE_DEVICE_KERNEL(sph, advect)

#define commit_ARGS(VALUE, BUFFER, GROUP)                                                          \
    GROUP(sph_particles)                                                                           \
    VALUE(float, max_speed)                                                                        \
    BUFFER(const ffx_vec4, next_position)                                                          \
    BUFFER(const ffx_vec4, next_velocity)                                                          \
    BUFFER(const uint32_t, contact_counts)                                                         \
    BUFFER(ffx_sph_report, report)
FFX_DECLARE_DEVICE_KERNEL(sph, commit)

#endif
