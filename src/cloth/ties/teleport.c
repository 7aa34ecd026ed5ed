/* Moves a whole cloth rigidly between steps. */
#include "cloth/dynamics/run.h"

#include <string.h>

/* x + 2 u x (u x x + w x) for the unit quaternion (u, w). In doubles, so that a jump from far away
 * back to the origin keeps the cloth's shape. */
static ffx_precise rotated(const ffx_pose *motion, ffx_vec3 vector)
{
    const ffx_precise u = d3_load(motion->rotation), x = d3_of(vector);
    return d3_add_scaled(x, d3_cross(u, d3_add_scaled(d3_cross(u, x), x, motion->rotation[3])), 2);
}

static void rotate_vector(const ffx_pose *motion, ffx_vec3 *vector)
{
    *vector = d3_rounded(rotated(motion, *vector));
}

static void move_point(const ffx_pose *motion, ffx_vec3 *point)
{
    *point = d3_rounded(d3_add_scaled(rotated(motion, *point), d3_load(motion->position), 1));
}

static void move_skin(ffx_cloth *cloth, const ffx_pose *motion, bool with_targets)
{
    const ffx_skin *skin = &cloth->ties.skin;
    const bool has_arrived =
        memcmp(skin->from, skin->to, cloth->vertex_count * sizeof *skin->to) == 0;
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        move_point(motion, &skin->from[i].xyz);
        if (with_targets || has_arrived)
            move_point(motion, &skin->to[i].xyz);
    }
    cloth->changes.ties = true;
}

void ffx_cloth_move_rigidly(ffx_cloth *cloth, const ffx_pose *motion, bool with_targets)
{
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        ffx_pin_target *pin = &cloth->pin_targets[i];
        const bool has_target = pin->time_left > 0 && pin->time_left < INFINITY;
        move_point(motion, &cloth->position[i].xyz);
        rotate_vector(motion, &cloth->residual[i].xyz);
        if (has_target && !with_targets) {
            ffx_cloth_update_pin_velocity(cloth, i, 0);
            continue;
        }
        rotate_vector(motion, &cloth->velocity[i].xyz);
        if (has_target)
            move_point(motion, &pin->target);
        else if (pin->time_left == INFINITY)
            rotate_vector(motion, &pin->target);
    }
    if (cloth->ties.skin.to)
        move_skin(cloth, motion, with_targets);
    ffx_cloth_wake(cloth);
}

void ffx_cloth_forget_collider_poses(ffx_cloth *cloth)
{
    for (size_t k = 0; k < cloth->colliders.count; k++) {
        cloth->colliders.items[k].previous = (ffx_previous_pose){0};
        cloth->colliders.items[k].asleep = false;
    }
}

ffx_status ffx_cloth_teleport(ffx_cloth *cloth, ffx_vec3 position, ffx_quat rotation)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    FFX_TRY(ffx_check_vec3("position", position));
    const double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    const double length = sqrt(x * x + y * y + z * z + w * w);
    if (!(length > 0 && isfinite(length)))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "rotation is (%g, %g, %g, %g) but must be finite and not zero; no rotation "
                        "is (0, 0, 0, 1)",
                        x, y, z, w);
    FFX_TRY(ffx_cloth_write_access(cloth));
    const ffx_pose motion = {{position.x, position.y, position.z},
                             {x / length, y / length, z / length, w / length}};
    ffx_cloth_move_rigidly(cloth, &motion, true);
    ffx_cloth_forget_collider_poses(cloth);
    return FFX_OK;
}
