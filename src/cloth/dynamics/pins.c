/* Pins, and how they move towards their targets. A pin's velocity is that of its vertex. */
#include "cloth/dynamics/pin_math.h"
#include "cloth/dynamics/run.h"
#include "math/precise.h"

#define SHORTEST_PIN_MOVE 1e-9 /* Seconds. It keeps the velocity finite. */

ffx_status ffx_cloth_check_indices(const ffx_cloth *cloth, const char *name,
                                   const uint32_t *indices, size_t count)
{
    FFX_REQUIRE(cloth);
    FFX_TRY(ffx_check_range("count", (double)count, 0, UINT32_MAX));
    if (count > 0 && !indices)
        return ffx_fail(FFX_ERROR_ARGUMENT, "%s is NULL", name);
    for (size_t k = 0; k < count; k++)
        if (indices[k] >= cloth->vertex_count)
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "%s[%zu] is %u but must be below the vertex count, %zu", name, k,
                            indices[k], cloth->vertex_count);
    return FFX_OK;
}

static ffx_status check_pins(const ffx_cloth *cloth, const uint32_t *indices, const char *name,
                             const ffx_vec3 *vectors, size_t count)
{
    FFX_TRY(ffx_cloth_check_indices(cloth, "indices", indices, count));
    for (size_t k = 0; k < count; k++)
        if (!cloth->pinned[cloth->welds.representative[indices[k]]])
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "indices[%zu] is %u, which is not pinned; pin it first", k, indices[k]);
    return ffx_check_vec3_array(name, vectors, count);
}

void ffx_cloth_set_pinned(ffx_cloth *cloth, uint32_t vertex, bool pinned)
{
    if (pinned || cloth->mass[vertex] == 0)
        cloth->velocity[vertex].xyz = v3_all(0);
    cloth->pin_targets[vertex] = (ffx_pin_target){0}; /* A checkpoint would show an old target. */
    if (cloth->pinned[vertex] == pinned)
        return;
    cloth->pinned[vertex] = pinned;
    cloth->pin_count = pinned ? cloth->pin_count + 1 : cloth->pin_count - 1;
    cloth->position[vertex].w = ffx_cloth_inverse_mass(cloth, vertex);
    cloth->tethers.stale = cloth->changes.pins = true;
}

void ffx_cloth_update_pin_velocity(ffx_cloth *cloth, size_t vertex, double duration)
{
    const ffx_pin_target *pin = &cloth->pin_targets[vertex];
    ffx_vec3 velocity = pin->time_left == 0 ? v3_all(0) : pin->target;
    if (pin->time_left > 0 && pin->time_left < INFINITY)
        velocity =
            ffx_pin_velocity(cloth->position[vertex].xyz, cloth->residual[vertex].xyz, pin->target,
                             (float)(1 / fmax(pin->time_left, fmax(duration, SHORTEST_PIN_MOVE))));
    ffx_cloth_apply_impulse(
        cloth, vertex,
        ffx_pin_reaction(cloth->velocity[vertex].xyz, velocity, cloth->mass[vertex]));
    cloth->velocity[vertex].xyz = velocity;
}

/* Sets a pin's target without downloading the cloth's state. A device updates its own copy of the
 * pin's velocity, and a later download updates the host's again. */
static void set_pin_target(ffx_cloth *cloth, size_t vertex, ffx_vec3 target, double seconds)
{
    cloth->pin_targets[vertex] =
        (ffx_pin_target){.target = target, .fresh = true, .time_left = seconds};
    ffx_cloth_update_pin_velocity(cloth, vertex, 0);
    cloth->pins_move = true;
}

void ffx_cloth_update_pin_velocities(ffx_cloth *cloth, double duration)
{
    if (!cloth->pins_move)
        return;
    cloth->pins_move = false;
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        if (!cloth->pinned[i])
            continue;
        ffx_cloth_update_pin_velocity(cloth, i, duration);
        cloth->pin_targets[i].fresh = false;
        cloth->pins_move |= cloth->pin_targets[i].time_left > 0;
    }
}

void ffx_cloth_advance_pin_targets(ffx_cloth *cloth, double duration)
{
    for (size_t i = 0; cloth->pins_move && i < cloth->vertex_count; i++) {
        ffx_pin_target *pin = &cloth->pin_targets[i];
        if (pin->time_left == 0)
            continue;
        pin->time_left -= duration;
        if (pin->time_left > FFX_ARRIVAL_TOLERANCE * duration)
            continue;
        pin->time_left = 0;
        cloth->position[i].xyz = pin->target;
        cloth->residual[i].xyz = v3_all(0);
    }
}

static ffx_status set_pins(ffx_cloth *cloth, const uint32_t *indices, size_t count, bool pinned)
{
    FFX_TRY(ffx_cloth_check_indices(cloth, "indices", indices, count));
    FFX_TRY(ffx_cloth_write_access(cloth));
    for (size_t k = 0; k < count; k++)
        ffx_cloth_set_pinned(cloth, cloth->welds.representative[indices[k]], pinned);
    ffx_cloth_detach_vertices(cloth, indices, count);
    ffx_cloth_wake(cloth);
    return FFX_OK;
}

ffx_status ffx_cloth_pin(ffx_cloth *cloth, const uint32_t *indices, size_t count)
{
    FFX_ENTER();
    return set_pins(cloth, indices, count, true);
}

ffx_status ffx_cloth_unpin(ffx_cloth *cloth, const uint32_t *indices, size_t count)
{
    FFX_ENTER();
    return set_pins(cloth, indices, count, false);
}

size_t ffx_cloth_pin_count(const ffx_cloth *cloth)
{
    if (!cloth || cloth->welds.copy_count == 0)
        return cloth ? cloth->pin_count : 0;
    size_t count = 0;
    for (size_t i = 0; i < cloth->vertex_count; i++)
        count += cloth->pinned[cloth->welds.representative[i]];
    return count;
}

ffx_status ffx_cloth_get_pins(const ffx_cloth *cloth, uint32_t *indices, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    FFX_TRY(ffx_check_capacity("indices", indices, capacity, ffx_cloth_pin_count(cloth)));
    for (size_t i = 0; i < cloth->vertex_count; i++)
        if (cloth->pinned[cloth->welds.representative[i]])
            *indices++ = (uint32_t)i;
    return FFX_OK;
}

ffx_status ffx_cloth_move_pins(ffx_cloth *cloth, const uint32_t *indices, const ffx_vec3 *targets,
                               size_t count, double seconds)
{
    FFX_ENTER();
    FFX_TRY(check_pins(cloth, indices, "targets", targets, count));
    FFX_TRY(ffx_check_range("seconds", seconds, SHORTEST_PIN_MOVE, FFX_MAX_MAGNITUDE));
    for (size_t k = 0; k < count; k++)
        set_pin_target(cloth, cloth->welds.representative[indices[k]], targets[k], seconds);
    return FFX_OK;
}

ffx_status ffx_cloth_set_pin_velocities(ffx_cloth *cloth, const uint32_t *indices,
                                        const ffx_vec3 *velocities, size_t count)
{
    FFX_ENTER();
    FFX_TRY(check_pins(cloth, indices, "velocities", velocities, count));
    for (size_t k = 0; k < count; k++)
        set_pin_target(cloth, cloth->welds.representative[indices[k]], velocities[k],
                       v3_length(velocities[k]) > 0 ? INFINITY : 0);
    return FFX_OK;
}

ffx_status ffx_cloth_get_pin_force(const ffx_cloth *cloth, ffx_vec3 *force)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    FFX_REQUIRE(force);
    *force = cloth->advanced > 0 ? ffx_rate_of(cloth->pin_impulse, cloth->advanced) : v3_all(0);
    return FFX_OK;
}
