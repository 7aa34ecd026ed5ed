/* The parameters of the kernels of SPH's walls and colliders. The device compiles this too. */
#ifndef FFX_SPH_SOLIDS_SOLIDS_KERNELS_H
#define FFX_SPH_SOLIDS_SOLIDS_KERNELS_H

#include "sph/sph_kernels.h"

#define sum_mass_ratios_ARGS(VALUE, BUFFER, GROUP)                                                 \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    BUFFER(const ffx_collider, items)                                                              \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(ffx_collider_load, sums)
FFX_DECLARE_DEVICE_KERNEL(dfsph_bodies, sum_mass_ratios)

/* The kernel sum_wetted_surfaces sums each collider's ffx_wetted_surface into so many loads. One
 * more follows those of all colliders, for the walls. */
enum {
    FFX_WETTED_ADDED, /* Its mass is `pressed`. */
    FFX_WETTED_VECTOR_AREA,
    FFX_WETTED_MOMENT, /* Its mass is the area. */
    FFX_WETTED_LOADS
};

#define sum_wetted_surfaces_ARGS(VALUE, BUFFER, GROUP)                                             \
    GROUP(sph_particles)                                                                           \
    GROUP(neighbour_lists)                                                                         \
    GROUP(contact_lists)                                                                           \
    BUFFER(const ffx_collider, items)                                                              \
    BUFFER(const ffx_vec4, pressures)                                                              \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const float, interior)                                                                  \
    BUFFER(const float, rise_to_solids)                                                            \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(ffx_collider_load, sums)                                                                \
    BUFFER(ffx_ordered_float, negated_least)
FFX_DECLARE_DEVICE_KERNEL(dfsph_bodies, sum_wetted_surfaces)

#define load_wetted_surfaces_ARGS(VALUE, BUFFER, GROUP)                                            \
    GROUP(sph_particles)                                                                           \
    BUFFER(const ffx_collider, items)                                                              \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(ffx_collider_load, sums)                                                                \
    BUFFER(const ffx_ordered_float, negated_least)                                                 \
    VALUE(uint32_t, has_films)                                                                     \
    BUFFER(const ffx_wetted_film, films)                                                           \
    BUFFER(ffx_exact_sum, unpaired)                                                                \
    BUFFER(const ffx_sph_report, report)                                                           \
    BUFFER(ffx_wetted_surface, surfaces)                                                           \
    BUFFER(ffx_collider_load, loads)
FFX_DECLARE_DEVICE_KERNEL(dfsph_bodies, load_wetted_surfaces)

#define sum_unfelt_ARGS(VALUE, BUFFER, GROUP)                                                      \
    GROUP(sph_particles)                                                                           \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, unfelt)                                                                 \
    BUFFER(ffx_exact_sum, unpaired)
FFX_DECLARE_DEVICE_KERNEL(dfsph_bodies, sum_unfelt)

#define cancel_unfelt_ARGS(VALUE, BUFFER, GROUP)                                                   \
    GROUP(sph_particles)                                                                           \
    BUFFER(const ffx_collider, items)                                                              \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(ffx_collider_load, sums)                                                                \
    BUFFER(ffx_exact_sum, unpaired)                                                                \
    BUFFER(const ffx_sph_report, report)                                                           \
    BUFFER(ffx_wetted_surface, surfaces)                                                           \
    BUFFER(ffx_collider_load, loads)
FFX_DECLARE_DEVICE_KERNEL(dfsph_bodies, cancel_unfelt)

#define find_solid_contacts_ARGS(VALUE, BUFFER, GROUP)                                             \
    GROUP(sph_particles)                                                                           \
    VALUE(uint32_t, searched)                                                                      \
    BUFFER(ffx_collider, items)                                                                    \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(const uint32_t, order)                                                                  \
    VALUE(uint32_t, known)                                                                         \
    BUFFER(const float, earlier_free_distance)                                                     \
    BUFFER(float, free_distance)                                                                   \
    BUFFER(ffx_vec4, positions)                                                                    \
    BUFFER(ffx_vec4, velocities)                                                                   \
    BUFFER(ffx_sph_contact, contacts)                                                              \
    BUFFER(uint32_t, contact_counts)                                                               \
    BUFFER(ffx_sph_report, report)                                                                 \
    BUFFER(ffx_vec4, solid_densities)                                                              \
    BUFFER(ffx_vec4, planes)                                                                       \
    BUFFER(uint32_t, occluded)
FFX_DECLARE_DEVICE_KERNEL(sph_colliders, find_solid_contacts)

#define remove_occluded_pairs_ARGS(VALUE, BUFFER, GROUP)                                           \
    GROUP(sph_particles)                                                                           \
    VALUE(uint32_t, pass)                                                                          \
    BUFFER(ffx_collider, items)                                                                    \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(uint32_t, lists)                                                                        \
    BUFFER(uint32_t, neighbour_counts)                                                             \
    BUFFER(uint32_t, occluded)                                                                     \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, planes)
FFX_DECLARE_DEVICE_KERNEL(sph_colliders, remove_occluded_pairs)

#define apply_solid_friction_ARGS(VALUE, BUFFER, GROUP)                                            \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    BUFFER(ffx_collider, items)                                                                    \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(const float, mass_ratios)                                                               \
    BUFFER(const ffx_vec4, pressures)                                                              \
    BUFFER(ffx_vec4, next_velocity)                                                                \
    BUFFER(ffx_collider_load, loads)
FFX_DECLARE_DEVICE_KERNEL(sph_colliders, apply_solid_friction)

#define confine_ARGS(VALUE, BUFFER, GROUP)                                                         \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    VALUE(uint32_t, pass)                                                                          \
    VALUE(float, move)                                                                             \
    VALUE(float, max_speed)                                                                        \
    BUFFER(ffx_collider, items)                                                                    \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(ffx_vec4, next_position)                                                                \
    BUFFER(ffx_vec4, next_velocity)                                                                \
    BUFFER(float, free_distance)                                                                   \
    BUFFER(ffx_collider_load, loads)                                                               \
    BUFFER(const uint32_t, ccd_corrections)                                                        \
    BUFFER(ffx_sph_report, report)
FFX_DECLARE_DEVICE_KERNEL(sph_colliders, confine)

#define find_wall_contacts_ARGS(VALUE, BUFFER, GROUP)                                              \
    GROUP(sph_particles)                                                                           \
    BUFFER(ffx_vec4, positions)                                                                    \
    BUFFER(ffx_vec4, velocities)                                                                   \
    BUFFER(ffx_sph_contact, contacts)                                                              \
    BUFFER(uint32_t, contact_counts)                                                               \
    BUFFER(ffx_sph_report, report)                                                                 \
    BUFFER(ffx_vec4, solid_densities)
FFX_DECLARE_DEVICE_KERNEL(sph, find_wall_contacts)

#define apply_wall_friction_ARGS(VALUE, BUFFER, GROUP)                                             \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    BUFFER(ffx_vec4, next_velocity)
FFX_DECLARE_DEVICE_KERNEL(sph, apply_wall_friction)

#endif
