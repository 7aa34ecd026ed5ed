/* Wall friction: brakes the particles near a rough solid towards its velocity. The liquid has no
 * viscosity, so the boundary layer is as thin as the grid can resolve: one cell. */
#include "flip/collide/collide.h"

#include "exec/parallel.h"
#include "geometry/shape.h"
#include "math/wide.h"

enum {
    BATCH = 64,
    TASK = 16 * BATCH /* Particles in one parallel task. */
};

/* The fraction of its slip that a particle loses in this substep, `distance` metres from
 * a solid. */
FFX_INLINE wide slip_loss(const ffx_flip *flip, float friction, wide distance)
{
    const wide nearness = wide_clamp(1 - distance / flip->scales.cell_size, 0, 1);
    const float rate = 0.375f * friction / (1.005f - friction) / flip->scales.wave_time;
    const wide loss = rate * flip->dt * nearness * nearness;
    return loss / (1 + loss);
}

/* Applies the friction of the domain's walls. It writes whole vectors, which is safe: any spare
 * lanes lie past the last particle. */
static void brake_at_walls(const ffx_flip *flip, size_t first, size_t count)
{
    const ffx_box *domain = &flip->config.domain;
    for (size_t i = first; i < first + count; i += FFX_LANES) {
        wide gaps[3] = {[2] = wide_set(INFINITY)};
        for (int axis = 0; axis < flip->scales.dimensions; axis++) {
            const wide at = wide_load(flip->set->position[axis] + i);
            gaps[axis] =
                wide_min(at - v3_get(domain->lower, axis), v3_get(domain->upper, axis) - at);
        }
        for (int axis = 0; axis < flip->scales.dimensions; axis++) {
            const wide gap = wide_min(gaps[(axis + 1) % 3], gaps[(axis + 2) % 3]);
            float *velocity = flip->set->velocity[axis] + i;
            wide_store(velocity, wide_load(velocity) *
                                     (1 - slip_loss(flip, flip->config.wall_friction, gap)));
        }
    }
}

static void brake_at_collider(const ffx_flip *flip, size_t worker, size_t particle, uint32_t index)
{
    const ffx_collider *collider = &flip->colliders.items[index];
    const ffx_vec3 point = v3_load(flip->set->position, particle);
    ffx_vec3 normal;
    const float distance =
        ffx_posed_distance_within(&collider->posed, point, flip->scales.cell_size, &normal);
    const float loss = slip_loss(flip, collider->shape->friction, wide_set(distance))[0];
    if (loss == 0)
        return;
    const ffx_vec3 velocity = v3_load(flip->set->velocity, particle);
    const ffx_vec3 relative = v3_sub(velocity, ffx_posed_velocity(&collider->posed, point));
    const ffx_vec3 slip = v3_add_scaled(relative, normal, -v3_dot(relative, normal));
    const ffx_vec3 change = v3_scale(slip, -loss);
    v3_store(flip->set->velocity, particle, v3_add(velocity, change));
    ffx_flip_add_impact(flip, worker, particle, index, point, change, loss);
}

static void brake_at_colliders(const ffx_flip *flip, size_t worker, size_t first, size_t count)
{
    float *const *position = flip->set->position;
    float *const x = position[0] + first, *const y = position[1] + first,
                 *const z = position[2] + first;
    const flip_paths points = {{x, y, z}, {x, y, z}, count};
    const float reach = flip->scales.cell_size;
    const ffx_box bounds = box_expand(FFX_SIMD_FUNCTION(ffx_flip_bounds_of_paths)(&points), reach);
    for (uint32_t cursor = 0, i; ffx_colliders_next(&flip->colliders, bounds, &cursor, &i);) {
        const ffx_collider *collider = &flip->colliders.items[i];
        if (collider->shape->friction == 0)
            continue;
        for (uint64_t near =
                 FFX_SIMD_FUNCTION(ffx_flip_paths_near)(&points, collider, reach, false);
             near; near &= near - 1)
            brake_at_collider(flip, worker, first + (size_t)__builtin_ctzll(near), i);
    }
}

static void brake_particles(const void *job, size_t task, size_t worker)
{
    const ffx_flip *flip = job;
    const size_t end = min_z((task + 1) * TASK, flip->set->count);
    for (size_t first = task * TASK; first < end; first += BATCH) {
        if (flip->config.wall_friction > 0)
            brake_at_walls(flip, first, min_z(BATCH, end - first));
        if (flip->has_rough_colliders)
            brake_at_colliders(flip, worker, first, min_z(BATCH, end - first));
    }
}

void FFX_SIMD_FUNCTION(ffx_flip_apply_friction)(ffx_flip *flip)
{
    const size_t total = flip->set->count;
    if (flip->config.wall_friction == 0 && !flip->has_rough_colliders)
        return;
    ffx_parallel_tasks(flip->handle.context, (total + TASK - 1) / TASK, total, brake_particles,
                       flip);
    ffx_flip_apply_impulses(flip);
}
