/* Defines the public calls for an operator's colliders, like core/accessors.h. `member` is the
 * handle's ffx_colliders. */
#ifndef FFX_BODIES_ACCESSORS_H
#define FFX_BODIES_ACCESSORS_H

#include "bodies/colliders.h"
#include "core/context.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `kind` names a parameter. */

/* ffx_<kind>_add_collider and ffx_<kind>_remove_collider. */
#define FFX_DEFINE_COLLIDER_CALLS(kind, member)                                                    \
    ffx_status ffx_##kind##_add_collider(ffx_##kind *kind, ffx_shape *shape)                       \
    {                                                                                              \
        FFX_ENTER();                                                                               \
        FFX_REQUIRE(kind);                                                                         \
        return ffx_colliders_add(kind->handle.context, &kind->member, shape);                      \
    }                                                                                              \
    ffx_status ffx_##kind##_remove_collider(ffx_##kind *kind, const ffx_shape *shape)              \
    {                                                                                              \
        FFX_ENTER();                                                                               \
        FFX_REQUIRE(kind);                                                                         \
        return ffx_colliders_remove(&kind->member, shape);                                         \
    }

/* ffx_<kind>_get_collider_force. */
#define FFX_DEFINE_COLLIDER_FORCE_CALL(kind, member)                                               \
    ffx_status ffx_##kind##_get_collider_force(const ffx_##kind *kind, const ffx_shape *shape,     \
                                               ffx_vec3 *force, ffx_vec3 *torque)                  \
    {                                                                                              \
        FFX_ENTER();                                                                               \
        FFX_REQUIRE(kind);                                                                         \
        return ffx_colliders_get_force(&kind->member, shape, force, torque);                       \
    }

/* ffx_<kind>_move_bodies. `domain` points at the box whose walls bodies rest on, or is NULL. */
#define FFX_DEFINE_MOVE_BODIES_CALL(kind, member, domain)                                          \
    ffx_status ffx_##kind##_move_bodies(ffx_##kind *kind)                                          \
    {                                                                                              \
        FFX_ENTER();                                                                               \
        FFX_REQUIRE(kind);                                                                         \
        return ffx_colliders_move_bodies(&kind->member, domain);                                   \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
