/* Friction brakes the faces that a solid reaches towards its velocity. The liquid has no
 * viscosity, so the layer that this slows is as thick as the grid can resolve. */
#include "flip/solids.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "geometry/shape.h"

/* In cells. Braking the first faces clear of a solid in full would turn the liquid at it back. */
static const float REACH = 0.55f;

static bool colliders_are_rough(const ffx_flip *flip)
{
    for (size_t i = 0; i < flip->colliders.count; i++)
        if (flip->colliders.items[i].shape->friction > 0)
            return true;
    return false;
}

/* The share of its slip that a face `distance` cells from a solid loses in this substep. */
static float grip(const ffx_flip *flip, float friction, float distance)
{
    const float nearness = clamp_f(REACH - distance, 0, 1);
    const float rate = friction / (1.005f - friction) / flip->scales.ripple_time;
    const float loss = rate * flip->dt * nearness * nearness;
    return loss / (1 + loss);
}

/* To the nearest wall that the face's velocity runs along, in cells. */
static float wall_distance(const ffx_flip *flip, size_t face, int axis)
{
    float nearest = INFINITY;
    for (int across = 0; across < flip->scales.dimensions; across++) {
        const float at = flip_cells_from_corner(flip, face, across) + 0.5f;
        if (across != axis)
            nearest = min_f(nearest, min_f(at, flip->scales.extent[across] - at));
    }
    return nearest;
}

static float collider_drag(const ffx_flip *flip, size_t face, int axis, float speed)
{
    const size_t lower = ffx_cell_beside(&flip->grid.rows, face, axis, LOWER);
    const float distance = (flip->solids.distance[face] + flip->solids.distance[lower]) / 2;
    if (lower < ROW || distance >= REACH)
        return 0;
    const uint32_t index = flip->solids.nearest[flip_nearer_cell(flip, face, lower)];
    const ffx_collider *collider = &flip->colliders.items[index];
    const float share = grip(flip, collider->shape->friction, distance);
    if (share == 0)
        return 0;
    const ffx_vec3 point = flip_face_point(flip, face, axis);
    const float fall =
        ffx_collider_has_mass(collider) ? v3_get(flip->scales.gravity, axis) * flip->dt : 0;
    const float drag =
        share * (v3_get(ffx_solid_velocity(&collider->solid, point), axis) - fall - speed);
    const float mass = flip->grid.weight[axis][face] * ffx_particle_mass(flip->set);
    ffx_flip_tally(flip, index, point, v3_along(axis, -mass * drag), share * mass);
    return drag;
}

ffx_status ffx_flip_apply_friction(ffx_flip *flip)
{
    const flip_grid *grid = &flip->grid;
    const float wall_friction = flip->config.wall_friction;
    const bool rough_colliders = colliders_are_rough(flip);
    if (wall_friction > 0 || rough_colliders) {
        FFX_TRY(ffx_rows_reserve(flip->handle.context, &grid->rows, flip->drag, 3));
        FFX_PARALLEL_FOR(flip->handle.context, ROW * grid->rows.end)
        for (size_t face = ROW; face < ROW * grid->rows.end; face++) {
            for (int axis = 0; axis < flip->scales.dimensions; axis++) {
                const float speed = grid->velocity[axis][face];
                float drag = 0;
                if (wall_friction > 0 && grid->capacity[face] < 0.9f)
                    drag = -speed * grip(flip, wall_friction, wall_distance(flip, face, axis));
                if (rough_colliders)
                    drag += collider_drag(flip, face, axis, speed + drag);
                flip->drag[axis][face] = drag;
                grid->velocity[axis][face] += drag;
            }
        }
    }
    ffx_flip_settle_tallies(flip);
    return FFX_OK;
}

bool ffx_flip_has_friction(const ffx_flip *flip)
{
    return flip->config.wall_friction > 0 || colliders_are_rough(flip);
}

void ffx_flip_pass_on_friction(ffx_flip *flip)
{
    if (!ffx_flip_has_friction(flip))
        return;
    const flip_grid *grid = &flip->grid;
    const float kept = flip_kept_share(flip); /* The rest has come with the grid's velocity. */
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        FFX_PARALLEL_FOR(flip->handle.context, grid->rows.end)
        for (size_t face = ROW; face < ROW * grid->rows.end; face++)
            grid->change[axis][face] += kept * flip->drag[axis][face];
    }
}
