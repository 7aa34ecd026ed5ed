/* Moves a whole cloth rigidly between steps. */
#include "bodies/host/carry.h"
#include "cloth/dynamics/run.h"

/* A collider has jumped with the cloth if what remains of its move is less than this share of its
 * size. It is the motion of one frame, where the jump may be of any length. */
#define MOST_REMAINDER 0.5

static void rotate_vector(const ffx_pose *motion, ffx_vec3 *vector)
{
    *vector = d3_rounded(ffx_pose_rotate(motion, d3_of(*vector)));
}

static void move_point(const ffx_pose *motion, ffx_vec3 *point)
{
    *point = d3_rounded(ffx_pose_apply(motion, d3_of(*point)));
}

static void rotate_tracks(const ffx_pose *motion, ffx_pin_track *tracks, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        rotate_vector(motion, &tracks[k].velocity);
        rotate_vector(motion, &tracks[k].sent);
    }
}

static void move_skin(ffx_cloth *cloth, const ffx_pose *motion, bool with_targets)
{
    const ffx_skin *skin = &cloth->ties.skin;
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        move_point(motion, &skin->from[i].xyz);
        if (with_targets)
            move_point(motion, &skin->to[i].xyz);
    }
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

static bool jumps_along(const ffx_rigid_fit *move, const ffx_pose *motion)
{
    const double error = ffx_rigid_fit_error(move, motion);
    const double size2 = move->from2 - d3_square(move->from) / move->count;
    return error < 1 && error * error * move->travel2 < MOST_REMAINDER * MOST_REMAINDER * size2;
}

ffx_status ffx_cloth_finish_teleport(ffx_cloth *cloth)
{
    if (!cloth->ties.has_teleported)
        return FFX_OK;
    for (size_t k = 0; k < cloth->colliders.count; k++)
        FFX_TRY(ffx_collider_reserve_carry(cloth->handle.context, &cloth->colliders.items[k]));
    for (size_t k = 0; k < cloth->colliders.count; k++) {
        ffx_collider *collider = &cloth->colliders.items[k];
        const ffx_rigid_fit move = ffx_collider_pending_move(collider);
        if (!(move.travel2 > 0))
            continue;
        if (jumps_along(&move, &cloth->ties.teleport)) {
            ffx_collider_carry(collider, &cloth->ties.teleport);
        } else {
            collider->previous = (ffx_previous_pose){0};
            collider->asleep = false;
        }
    }
    cloth->ties.has_teleported = false;
    return FFX_OK;
}

ffx_status ffx_cloth_teleport(ffx_cloth *cloth, ffx_vec3 position, ffx_quat rotation)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    FFX_TRY(ffx_check_vec3("position", position));
    FFX_TRY(ffx_check_rotation(rotation));
    const double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    const double length = sqrt(x * x + y * y + z * z + w * w);
    FFX_TRY(ffx_cloth_write_access(cloth));
    const ffx_pose motion = {{position.x, position.y, position.z},
                             {x / length, y / length, z / length, w / length}};
    ffx_cloth_move_rigidly(cloth, &motion, true);
    rotate_tracks(&motion, cloth->pin_history.tracks, cloth->pin_history.track_count);
    rotate_tracks(&motion, cloth->pin_history.tie_tracks, cloth->pin_history.tie_count);
    ffx_cloth_ties *ties = &cloth->ties;
    ties->teleport = ties->has_teleported ? ffx_pose_product(&motion, &ties->teleport) : motion;
    ties->has_teleported = true;
    return FFX_OK;
}
