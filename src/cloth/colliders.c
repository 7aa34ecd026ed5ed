/* The public calls for a cloth's own colliders. */
#include "cloth/cloth.h"

ffx_status ffx_cloth_add_collider(ffx_cloth *cloth, ffx_shape *shape)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    return ffx_colliders_add(cloth->handle.context, &cloth->colliders, shape);
}

ffx_status ffx_cloth_remove_collider(ffx_cloth *cloth, const ffx_shape *shape)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    return ffx_colliders_remove(&cloth->colliders, shape);
}

ffx_status ffx_cloth_get_collider_force(const ffx_cloth *cloth, const ffx_shape *shape,
                                        ffx_vec3 *force, ffx_vec3 *torque)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    return ffx_colliders_get_force(&cloth->colliders, shape, force, torque);
}
