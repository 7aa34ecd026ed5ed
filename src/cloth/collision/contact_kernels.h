/* The arguments of the kernels in obstacles.cl and contact.cl. The device compiles this too. */
#ifndef FFX_CLOTH_COLLISION_CONTACT_KERNELS_H
#define FFX_CLOTH_COLLISION_CONTACT_KERNELS_H

#include "cloth/collision/contact_records.h"
#include "cloth/obstacles/plane.h"
#include "cloth/ties/ties.h"
#include "exec/device/kernel_args.h"

/* What the kernels need to add contacts. */
#define cloth_contacts_ARGS(VALUE, BUFFER, GROUP)                                                  \
    BUFFER(ffx_gpu_contact_state, solver_state)                                                    \
    BUFFER(const ffx_gpu_member, members)                                                          \
    BUFFER(const ffx_vec4, start)                                                                  \
    BUFFER(ffx_vec4, position)                                                                     \
    BUFFER(ffx_vec4, trial)                                                                        \
    BUFFER(ffx_gpu_contact_item, items)                                                            \
    BUFFER(ffx_gpu_links, links)                                                                   \
    BUFFER(ffx_gpu_body, bodies)                                                                   \
    BUFFER(ffx_gpu_body_load, loads)
FFX_DECLARE_ARGS(cloth_contacts)

#define predict_motions_ARGS(VALUE, BUFFER, GROUP)                                                 \
    VALUE(uint32_t, count)                                                                         \
    VALUE(float, length)                                                                           \
    BUFFER(const ffx_vec4, position)                                                               \
    BUFFER(const ffx_vec4, velocity)                                                               \
    BUFFER(ffx_vec4, start)                                                                        \
    BUFFER(ffx_vec4, trial)
FFX_DECLARE_DEVICE_KERNEL(obstacles, predict_motions)

#define begin_search_ARGS(VALUE, BUFFER, GROUP)                                                    \
    GROUP(cloth_contacts)                                                                          \
    VALUE(ffx_gpu_collider_plan, plan)                                                             \
    VALUE(ffx_gpu_ties, ties)                                                                      \
    VALUE(ffx_box, domain)                                                                         \
    BUFFER(uint32_t, flags) /* FFX_VERTEX_ bits. */                                                \
    BUFFER(ffx_collider, colliders)                                                                \
    BUFFER(const ffx_vec4, skin)                                                                   \
    BUFFER(const ffx_attachment, attachments)
FFX_DECLARE_DEVICE_KERNEL(obstacles, begin_search)

#define find_stitch_contacts_ARGS(VALUE, BUFFER, GROUP)                                            \
    GROUP(cloth_contacts)                                                                          \
    VALUE(ffx_gpu_collider_plan, plan)                                                             \
    VALUE(ffx_gpu_ties, ties)                                                                      \
    BUFFER(const ffx_stitch, stitches)
FFX_DECLARE_DEVICE_KERNEL(obstacles, find_stitch_contacts)

#define find_collider_contacts_ARGS(VALUE, BUFFER, GROUP)                                          \
    GROUP(cloth_contacts)                                                                          \
    VALUE(ffx_gpu_collider_plan, plan)                                                             \
    VALUE(uint32_t, of_spans)                                                                      \
    BUFFER(uint32_t, flags)                                                                        \
    BUFFER(ffx_collider, colliders)                                                                \
    BUFFER(const uint32_t, edges)                                                                  \
    BUFFER(const ffx_triangle, triangles)                                                          \
    BUFFER(const ffx_contact_plane, old_planes)                                                    \
    BUFFER(ffx_contact_plane, planes)
FFX_DECLARE_DEVICE_KERNEL(obstacles, find_collider_contacts)

/* contact_pass.clh says what the buffers hold. */
#define run_passes_ARGS(VALUE, BUFFER, GROUP)                                                      \
    GROUP(cloth_contacts)                                                                          \
    VALUE(uint32_t, number)                                                                        \
    VALUE(uint32_t, to_the_end)                                                                    \
    VALUE(ffx_gpu_contact_run, run)                                                                \
    BUFFER(ffx_cloth_report, report)                                                               \
    BUFFER(ffx_vec4, velocity)                                                                     \
    BUFFER(ffx_vec4, reaction)                                                                     \
    BUFFER(const uint32_t, flags)                                                                  \
    BUFFER(ffx_vec4, last_start)                                                                   \
    BUFFER(ffx_vec4, drift)                                                                        \
    BUFFER(const ffx_vec4, rest)                                                                   \
    BUFFER(const ffx_triangle, triangles)                                                          \
    BUFFER(const uint32_t, ring_starts)                                                            \
    BUFFER(const uint32_t, ring_corners)                                                           \
    BUFFER(const ffx_patch, patches)                                                               \
    BUFFER(ffx_gpu_patch_state, states)                                                            \
    BUFFER(ffx_box, clusters)                                                                      \
    BUFFER(ffx_gpu_pair, pairs)                                                                    \
    BUFFER(uint32_t, renewed)                                                                      \
    BUFFER(ffx_gpu_candidate, candidates)                                                          \
    BUFFER(uint32_t, marks)                                                                        \
    BUFFER(uint32_t, parents)                                                                      \
    BUFFER(ffx_gpu_zone, zones)
FFX_DECLARE_DEVICE_KERNEL(contact, run_passes)

#endif
