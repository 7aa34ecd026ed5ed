/* The arguments of the kernels in cloth.cl. The device compiles this too. */
#ifndef FFX_CLOTH_DYNAMICS_CLOTH_KERNELS_H
#define FFX_CLOTH_DYNAMICS_CLOTH_KERNELS_H

#include "cloth/bending/bending_math.h"
#include "cloth/collision/contact_records.h"
#include "cloth/dynamics/records.h"
#include "exec/device/kernel_args.h"

/* One member of a group. The buffers up to `report` are the group's, and the rest its own. */
#define cloth_member_ARGS(VALUE, BUFFER, GROUP)                                                    \
    VALUE(ffx_gpu_cloth_run_plan, plan)                                                            \
    BUFFER(ffx_vec4, position)                                                                     \
    BUFFER(ffx_vec4, velocity)                                                                     \
    BUFFER(ffx_vec4, reaction)                                                                     \
    BUFFER(ffx_vec4, start)                                                                        \
    BUFFER(const ffx_vec4, force)                                                                  \
    BUFFER(ffx_vec4, substep)                                                                      \
    BUFFER(const ffx_gpu_contact_state, solver_state)                                              \
    BUFFER(ffx_gpu_contact_item, items)                                                            \
    BUFFER(ffx_gpu_links, links)                                                                   \
    BUFFER(ffx_vec4, trial)                                                                        \
    BUFFER(ffx_gpu_body, bodies)                                                                   \
    BUFFER(ffx_gpu_body_load, loads)                                                               \
    BUFFER(ffx_cloth_report, report)                                                               \
    BUFFER(ffx_vec4, scratch) /* The FFX_SCRATCH_ arrays. */                                       \
    BUFFER(float, warm_start)                                                                      \
    BUFFER(ffx_cloth_status, status)                                                               \
    BUFFER(const ffx_gpu_spring, springs)                                                          \
    BUFFER(const ffx_hinge, hinges)                                                                \
    BUFFER(const ffx_gpu_face, faces)                                                              \
    BUFFER(const ffx_gpu_vertex, vertices)                                                         \
    BUFFER(const ffx_gpu_pin_target, pin_targets)                                                  \
    BUFFER(const ffx_vec3, applied_force)                                                          \
    BUFFER(const uint32_t, tables) /* The lists of ffx_cloth_layout. */
FFX_DECLARE_ARGS(cloth_member)

#define restore_state_ARGS(VALUE, BUFFER, GROUP)                                                   \
    GROUP(cloth_member)                                                                            \
    BUFFER(const ffx_vec4, state) /* The FFX_STATE_ arrays. */                                     \
    BUFFER(ffx_vec4, marked_position)                                                              \
    VALUE(uint32_t, updates_pins)
FFX_DECLARE_DEVICE_KERNEL(cloth, restore_state)

#define save_state_ARGS(VALUE, BUFFER, GROUP)                                                      \
    GROUP(cloth_member)                                                                            \
    BUFFER(ffx_vec4, state)                                                                        \
    BUFFER(ffx_vec4, marked_position)                                                              \
    VALUE(uint32_t, finds_strain)
FFX_DECLARE_DEVICE_KERNEL(cloth, save_state)

/* It takes the whole run if `alone`, or else only the fabric's part of the substep `first`. */
#define run_whole_ARGS(VALUE, BUFFER, GROUP)                                                       \
    GROUP(cloth_member)                                                                            \
    VALUE(uint32_t, alone)                                                                         \
    VALUE(uint32_t, first)
FFX_DECLARE_DEVICE_KERNEL(cloth, run_whole)

#define run_cloth_stage_ARGS(VALUE, BUFFER, GROUP)                                                 \
    GROUP(cloth_member)                                                                            \
    BUFFER(uint32_t, flags) /* The group's FFX_VERTEX_ bits. */                                    \
    VALUE(uint32_t, stage)  /* An FFX_STAGE_ value. */                                             \
    VALUE(uint32_t, number) /* Of the substep. */
FFX_DECLARE_DEVICE_KERNEL(cloth, run_cloth_stage)

#define run_tiles_ARGS(VALUE, BUFFER, GROUP)                                                       \
    GROUP(cloth_member)                                                                            \
    VALUE(ffx_cloth_launch, launch)
FFX_DECLARE_DEVICE_KERNEL(cloth, run_tiles)

#endif
