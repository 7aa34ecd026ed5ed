/* The parameters of DFSPH's kernels, and the state of a solve. The device compiles this too. */
#ifndef FFX_SPH_PRESSURE_DFSPH_KERNELS_H
#define FFX_SPH_PRESSURE_DFSPH_KERNELS_H

#include "sph/pressure/convergence_math.h"
#include "sph/sph_kernels.h"

enum {
    FFX_SUM_ERROR,
    FFX_SUM_REMOVABLE,
    FFX_SUM_ALONG_WARM,
    FFX_RESIDUAL_SUMS
};

/* The progress, and the sums from which test_convergence makes an ffx_dfsph_residual. */
typedef struct ffx_dfsph_state {
    ffx_dfsph_progress progress;
    ffx_exact_sum residual[FFX_RESIDUAL_SUMS];
    ffx_exact_sum warm_stiffness;
    /* Summed over contacts with bodies: the compression less its tolerance. */
    ffx_exact_sum excess_at_bodies;
} ffx_dfsph_state;

#define predict_ARGS(VALUE, BUFFER, GROUP)                                                         \
    GROUP(sph_particles)                                                                           \
    BUFFER(float, interior)                                                                        \
    BUFFER(ffx_exact_sum, unpaired_sums)                                                           \
    BUFFER(float, rise_to_solids)                                                                  \
    GROUP(neighbour_lists)                                                                         \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, velocities)                                                             \
    BUFFER(const ffx_vec4, solid_densities)                                                        \
    BUFFER(ffx_vec4, next_velocity)                                                                \
    BUFFER(float, bias)                                                                            \
    BUFFER(float, alpha)                                                                           \
    BUFFER(float, warm_pressure)                                                                   \
    BUFFER(ffx_vec4, ordering)                                                                     \
    BUFFER(ffx_vec4, unfelt)                                                                       \
    BUFFER(float, pressure_scale)                                                                  \
    BUFFER(ffx_dfsph_state, solve_state)                                                           \
    BUFFER(ffx_sph_report, report)
FFX_DECLARE_DEVICE_KERNEL(dfsph, predict)

#define begin_divergence_ARGS(VALUE, BUFFER, GROUP)                                                \
    GROUP(sph_particles)                                                                           \
    BUFFER(const ffx_vec4, next_velocity)                                                          \
    BUFFER(ffx_vec4, positions)                                                                    \
    BUFFER(ffx_vec4, velocities)
FFX_DECLARE_DEVICE_KERNEL(dfsph, begin_divergence)

#define update_impulses_ARGS(VALUE, BUFFER, GROUP)                                                 \
    BUFFER(const float, interior)                                                                  \
    GROUP(sph_particles)                                                                           \
    VALUE(ffx_dfsph_rules, rules)                                                                  \
    BUFFER(const ffx_dfsph_state, solve_state)                                                     \
    BUFFER(const float, warm_pressure)                                                             \
    BUFFER(const float, alpha)                                                                     \
    BUFFER(const float, rate)                                                                      \
    BUFFER(float, previous_impulse)                                                                \
    BUFFER(ffx_vec4, positions)
FFX_DECLARE_DEVICE_KERNEL(dfsph, update_impulses)

#define apply_pressure_gradient_ARGS(VALUE, BUFFER, GROUP)                                         \
    GROUP(sph_particles)                                                                           \
    BUFFER(const float, alpha)                                                                     \
    BUFFER(const ffx_vec4, ordering)                                                               \
    GROUP(neighbour_lists)                                                                         \
    VALUE(ffx_dfsph_rules, rules)                                                                  \
    BUFFER(const ffx_dfsph_state, solve_state)                                                     \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, solid_densities)                                                        \
    BUFFER(const ffx_vec4, next_velocity)                                                          \
    BUFFER(ffx_vec4, velocities)
FFX_DECLARE_DEVICE_KERNEL(dfsph, apply_pressure_gradient)

#define compute_divergence_ARGS(VALUE, BUFFER, GROUP)                                              \
    GROUP(sph_particles)                                                                           \
    BUFFER(const float, interior)                                                                  \
    GROUP(neighbour_lists)                                                                         \
    VALUE(ffx_dfsph_rules, rules)                                                                  \
    BUFFER(ffx_dfsph_state, solve_state)                                                           \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(const ffx_vec4, velocities)                                                             \
    BUFFER(const ffx_vec4, solid_densities)                                                        \
    BUFFER(const float, bias)                                                                      \
    BUFFER(const float, alpha)                                                                     \
    BUFFER(const float, warm_pressure)                                                             \
    BUFFER(float, rates)
FFX_DECLARE_DEVICE_KERNEL(dfsph, compute_divergence)

#define begin_density_ARGS(VALUE, BUFFER, GROUP)                                                   \
    GROUP(sph_particles)                                                                           \
    BUFFER(const float, interior)                                                                  \
    VALUE(ffx_dfsph_rules, rules)                                                                  \
    BUFFER(ffx_dfsph_state, solve_state)                                                           \
    BUFFER(ffx_vec4, positions)                                                                    \
    BUFFER(const ffx_vec4, velocities)                                                             \
    BUFFER(ffx_vec4, next_velocity)                                                                \
    BUFFER(const float, warm_pressure)                                                             \
    BUFFER(const ffx_vec4, unfelt)                                                                 \
    BUFFER(const float, pressure_scale)                                                            \
    BUFFER(float, bias)                                                                            \
    BUFFER(float, rates)
FFX_DECLARE_DEVICE_KERNEL(dfsph, begin_density)

#define test_convergence_ARGS(VALUE, BUFFER, GROUP)                                                \
    VALUE(uint32_t, count)                                                                         \
    VALUE(ffx_dfsph_rules, rules)                                                                  \
    VALUE(uint32_t, initial)                                                                       \
    BUFFER(ffx_dfsph_state, solve_state)
FFX_DECLARE_DEVICE_KERNEL(dfsph, test_convergence)

#define apply_reaction_ARGS(VALUE, BUFFER, GROUP)                                                  \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    VALUE(uint32_t, trial)                                                                         \
    BUFFER(const ffx_dfsph_state, solve_state)                                                     \
    BUFFER(const ffx_collider, items)                                                              \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(ffx_collider_load, loads)
FFX_DECLARE_DEVICE_KERNEL(dfsph_bodies, apply_reaction)

#define respond_to_loads_ARGS(VALUE, BUFFER, GROUP)                                                \
    VALUE(float, mass)                                                                             \
    VALUE(uint32_t, is_warm_start)                                                                 \
    BUFFER(ffx_dfsph_state, solve_state)                                                           \
    BUFFER(const ffx_collider, items)                                                              \
    BUFFER(ffx_collider_load, loads)                                                               \
    BUFFER(ffx_spatial, responses)
FFX_DECLARE_DEVICE_KERNEL(dfsph_bodies, respond_to_loads)

#define follow_bodies_ARGS(VALUE, BUFFER, GROUP)                                                   \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    BUFFER(const ffx_dfsph_state, solve_state)                                                     \
    BUFFER(const ffx_collider, items)                                                              \
    BUFFER(const ffx_spatial, responses)                                                           \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(float, bias)
FFX_DECLARE_DEVICE_KERNEL(dfsph_bodies, follow_bodies)

#define sum_error_at_bodies_ARGS(VALUE, BUFFER, GROUP)                                             \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    BUFFER(const float, mass_ratios)                                                               \
    BUFFER(const float, rates)                                                                     \
    BUFFER(ffx_dfsph_state, solve_state)
FFX_DECLARE_DEVICE_KERNEL(dfsph_bodies, sum_error_at_bodies)

#define add_collider_motion_ARGS(VALUE, BUFFER, GROUP)                                             \
    GROUP(sph_particles)                                                                           \
    GROUP(contact_lists)                                                                           \
    BUFFER(const ffx_collider, items)                                                              \
    BUFFER(const float, mass_ratios)                                                               \
    BUFFER(const ffx_vec4, positions)                                                              \
    BUFFER(float, bias)                                                                            \
    BUFFER(float, alpha)
FFX_DECLARE_DEVICE_KERNEL(sph_colliders, add_collider_motion)

#endif
