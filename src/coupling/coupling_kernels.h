/* The parameters of the kernels of the coupling. The device compiles this too. */
#ifndef FFX_COUPLING_COUPLING_KERNELS_H
#define FFX_COUPLING_COUPLING_KERNELS_H

#include "contact/penalty_units.h"
#include "coupling/coupling_layout.h"
#include "sph/sph_kernels.h"

/* The cloths' triangles, the tree over them, and the vertices' present positions. */
#define cloth_surface_ARGS(VALUE, BUFFER, GROUP)                                                   \
    BUFFER(const ffx_bvh_node, nodes)                                                              \
    VALUE(uint32_t, node_count)                                                                    \
    BUFFER(const ffx_triangle, triangles)                                                          \
    BUFFER(const ffx_vec4, vertices)
FFX_DECLARE_ARGS(cloth_surface)

#define list_candidates_ARGS(VALUE, BUFFER, GROUP)                                                 \
    GROUP(cloth_surface)                                                                           \
    VALUE(uint32_t, count)                                                                         \
    VALUE(float, spacing)                                                                          \
    BUFFER(const ffx_vec4, starts)                                                                 \
    BUFFER(const ffx_vec4, ends)                                                                   \
    BUFFER(const ffx_vec4, marked)                                                                 \
    BUFFER(uint32_t, candidates)                                                                   \
    BUFFER(ffx_coupling_report, report)
FFX_DECLARE_DEVICE_KERNEL(particle_ccd, list_candidates)

#define resolve_crossing_ARGS(VALUE, BUFFER, GROUP)                                                \
    GROUP(cloth_surface)                                                                           \
    VALUE(int32_t, weights_only)                                                                   \
    BUFFER(const uint32_t, candidates)                                                             \
    VALUE(ffx_penalty_units, units)                                                                \
    VALUE(ffx_box, walls)                                                                          \
    BUFFER(const ffx_vec4, starts)                                                                 \
    BUFFER(ffx_vec4, ends)                                                                         \
    BUFFER(ffx_vec4, velocities)                                                                   \
    BUFFER(const ffx_vec4, marked)                                                                 \
    BUFFER(const ffx_vec4, vertex_velocities)                                                      \
    BUFFER(ffx_vertex_sums, sums)                                                                  \
    BUFFER(ffx_coupling_report, report)
FFX_DECLARE_DEVICE_KERNEL(particle_ccd, resolve_crossing)

#define apply_impacts_ARGS(VALUE, BUFFER, GROUP)                                                   \
    VALUE(uint32_t, vertex_count)                                                                  \
    VALUE(ffx_penalty_units, units)                                                                \
    BUFFER(ffx_vertex_sums, sums)                                                                  \
    BUFFER(const ffx_vec4, vertices)                                                               \
    BUFFER(ffx_vec4, vertex_velocities)                                                            \
    BUFFER(ffx_vec4, reactions)                                                                    \
    BUFFER(const ffx_coupling_report, report)
FFX_DECLARE_DEVICE_KERNEL(particle_ccd, apply_impacts)

#define measure_speed_ARGS(VALUE, BUFFER, GROUP)                                                   \
    VALUE(uint32_t, vertex_count)                                                                  \
    VALUE(ffx_box, region)                                                                         \
    BUFFER(const ffx_vec4, vertices)                                                               \
    BUFFER(const ffx_vec4, vertex_velocities)                                                      \
    BUFFER(ffx_coupling_report, report)
FFX_DECLARE_DEVICE_KERNEL(particle_ccd, measure_speed)

#define list_near_ARGS(VALUE, BUFFER, GROUP)                                                       \
    VALUE(uint32_t, count)                                                                         \
    VALUE(float, spacing)                                                                          \
    BUFFER(const ffx_vec4, points)                                                                 \
    BUFFER(float, state)                                                                           \
    VALUE(uint64_t, previous_force)                                                                \
    BUFFER(const ffx_bvh_node, nodes)                                                              \
    VALUE(uint32_t, node_count)                                                                    \
    BUFFER(uint32_t, firsts)                                                                       \
    BUFFER(uint32_t, near)                                                                         \
    BUFFER(ffx_coupling_report, report)
FFX_DECLARE_DEVICE_KERNEL(penalty, list_near)

#define find_contacts_ARGS(VALUE, BUFFER, GROUP)                                                   \
    GROUP(cloth_surface)                                                                           \
    VALUE(uint32_t, near_count)                                                                    \
    BUFFER(const uint32_t, near)                                                                   \
    VALUE(ffx_penalty_units, units)                                                                \
    BUFFER(const ffx_vec4, points)                                                                 \
    BUFFER(float, state)                                                                           \
    VALUE(uint64_t, previous_force)                                                                \
    BUFFER(uint32_t, firsts)                                                                       \
    BUFFER(ffx_penalty_record, contacts)                                                           \
    BUFFER(ffx_vertex_sums, sums)                                                                  \
    BUFFER(ffx_coupling_report, report)
FFX_DECLARE_DEVICE_KERNEL(penalty, find_contacts)

#define store_planes_ARGS(VALUE, BUFFER, GROUP)                                                    \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(const uint32_t, firsts)                                                                 \
    BUFFER(const ffx_penalty_record, contacts)                                                     \
    BUFFER(ffx_vec4, planes)                                                                       \
    BUFFER(uint32_t, occluded)
FFX_DECLARE_DEVICE_KERNEL(penalty, store_planes)

#define remove_pairs_behind_cloth_ARGS(VALUE, BUFFER, GROUP)                                       \
    GROUP(sph_particles)                                                                           \
    GROUP(cloth_surface)                                                                           \
    VALUE(uint32_t, pass)                                                                          \
    BUFFER(uint32_t, lists)                                                                        \
    BUFFER(uint32_t, neighbour_counts)                                                             \
    BUFFER(uint32_t, occluded)                                                                     \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, planes)
FFX_DECLARE_DEVICE_KERNEL(penalty, remove_pairs_behind_cloth)

#define preload_ARGS(VALUE, BUFFER, GROUP)                                                         \
    BUFFER(const ffx_coupling_report, report)                                                      \
    BUFFER(ffx_penalty_record, contacts)                                                           \
    VALUE(ffx_penalty_units, units)                                                                \
    VALUE(float, sound_speed)                                                                      \
    VALUE(float, dt)                                                                               \
    BUFFER(const ffx_vec4, pressures)                                                              \
    BUFFER(const float, state)                                                                     \
    VALUE(uint64_t, previous_force)                                                                \
    BUFFER(ffx_vec4, velocities)
FFX_DECLARE_DEVICE_KERNEL(penalty, preload)

#define load_flow_ARGS(VALUE, BUFFER, GROUP)                                                       \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(const uint32_t, firsts)                                                                 \
    BUFFER(ffx_penalty_record, contacts)                                                           \
    VALUE(ffx_penalty_units, units)                                                                \
    VALUE(float, dt)                                                                               \
    BUFFER(const ffx_vec4, velocities)                                                             \
    VALUE(uint32_t, shifted)                                                                       \
    BUFFER(const ffx_vec4, shifts)                                                                 \
    BUFFER(const ffx_vec4, vertices)                                                               \
    BUFFER(const ffx_vec4, vertex_velocities)                                                      \
    BUFFER(const ffx_vertex_sums, sums)                                                            \
    BUFFER(ffx_coupling_report, report)
FFX_DECLARE_DEVICE_KERNEL(penalty, load_flow)

#define step_contacts_ARGS(VALUE, BUFFER, GROUP)                                                   \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(const ffx_penalty_record, contacts)                                                     \
    BUFFER(ffx_vec4, changes)                                                                      \
    VALUE(ffx_penalty_units, units)                                                                \
    VALUE(ffx_contact_substep, substep)                                                            \
    BUFFER(const ffx_vec4, vertices)                                                               \
    BUFFER(const ffx_vec4, vertex_velocities)                                                      \
    BUFFER(ffx_vertex_sums, sums)
FFX_DECLARE_DEVICE_KERNEL(penalty, step_contacts)

#define collect_forces_ARGS(VALUE, BUFFER, GROUP)                                                  \
    VALUE(uint32_t, vertex_count)                                                                  \
    VALUE(ffx_penalty_units, units)                                                                \
    BUFFER(ffx_vertex_sums, sums)                                                                  \
    BUFFER(ffx_vec4, forces)
FFX_DECLARE_DEVICE_KERNEL(penalty, collect_forces)

#define store_flow_ARGS(VALUE, BUFFER, GROUP)                                                      \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(const ffx_penalty_record, contacts)                                                     \
    BUFFER(const ffx_vec4, changes)                                                                \
    BUFFER(ffx_vec4, velocities)                                                                   \
    BUFFER(float, state)                                                                           \
    VALUE(uint64_t, previous_force)
FFX_DECLARE_DEVICE_KERNEL(penalty, store_flow)

#define update_layouts_ARGS(VALUE, BUFFER, GROUP)                                                  \
    VALUE(uint32_t, triangle_count)                                                                \
    BUFFER(const ffx_triangle, triangles)                                                          \
    BUFFER(const ffx_vec4, vertices)                                                               \
    VALUE(float, spacing)                                                                          \
    BUFFER(ffx_sample_layout, layouts)                                                             \
    BUFFER(ffx_coupling_report, report)
FFX_DECLARE_DEVICE_KERNEL(samples, update_layouts)

#define gather_density_ARGS(VALUE, BUFFER, GROUP)                                                  \
    GROUP(cloth_surface)                                                                           \
    BUFFER(const ffx_coupling_report, report)                                                      \
    BUFFER(ffx_penalty_record, contacts)                                                           \
    VALUE(float, spacing)                                                                          \
    VALUE(float, layer_density)                                                                    \
    BUFFER(const ffx_sample_layout, layouts)                                                       \
    BUFFER(ffx_vec4, solids)
FFX_DECLARE_DEVICE_KERNEL(samples, gather_density)

#endif
