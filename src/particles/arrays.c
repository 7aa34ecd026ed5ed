/* Copies the caller's positions, velocities and ids in and out. */
#include "particles/particles.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "particles/ids.h"

#include <inttypes.h>
#include <string.h>

static void copy_in(const ffx_particles *set, float *const columns[3], size_t first,
                    const ffx_vec3 *values, size_t count)
{
    FFX_PARALLEL_FOR(set->handle.context, count / 4)
    for (size_t i = 0; i < count; i++)
        v3_store(columns, first + i, ffx_particles_flatten(set, values[i]));
}

static ffx_status copy_out(const ffx_particles *set, float *const columns[3], const char *name,
                           ffx_vec3 *values, size_t capacity)
{
    FFX_TRY(ffx_check_capacity(name, values, capacity, set->count));
    FFX_PARALLEL_FOR(set->handle.context, set->count / 4)
    for (size_t i = 0; i < set->count; i++)
        values[i] = v3_load(columns, i);
    return FFX_OK;
}

static ffx_status replace(ffx_particles *set, float *const columns[3], const char *name,
                          const ffx_vec3 *values, size_t count)
{
    if (count != set->count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "%s has %zu entries, but the set has %zu particles",
                        name, count, set->count);
    FFX_TRY(ffx_check_vec3_array(name, values, count));
    FFX_TRY(ffx_particles_reclaim(set));
    copy_in(set, columns, 0, values, count);
    return FFX_OK;
}

static ffx_status check_ids(const ffx_particles *set, const uint64_t *ids, size_t count)
{
    FFX_TRY(ffx_particles_fetch(set, FFX_IDS));
    const size_t length = 2 * (set->count + count) + 1;
    uint64_t *table = ffx_allocate(set->handle.context, length, sizeof *table);
    if (!table)
        return FFX_ERROR_MEMORY;
    for (size_t i = 0; i < set->count; i++)
        ffx_enter_id(table, length, set->ids[i]);
    size_t i = 0;
    while (i < count && ids[i] <= INT64_MAX && ffx_enter_id(table, length, ids[i]))
        i++;
    ffx_free(table);
    if (i < count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "ids[%zu] is %" PRIu64 ", but ids must be %s", i,
                        ids[i], ids[i] > INT64_MAX ? "below 2^63" : "unique in a set");
    return FFX_OK;
}

ffx_status ffx_particles_add(ffx_particles *particles, const ffx_vec3 *positions,
                             const ffx_vec3 *velocities, const uint64_t *ids, size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_particles_check_room(particles, (double)count));
    FFX_TRY(ffx_check_vec3_array("positions", positions, count));
    if (velocities)
        FFX_TRY(ffx_check_vec3_array("velocities", velocities, count));
    if (ids)
        FFX_TRY(check_ids(particles, ids, count));

    const size_t first = particles->count;
    uint64_t next_id = particles->next_id;
    FFX_TRY(ffx_particles_append(particles, count));
    copy_in(particles, particles->position, first, positions, count);
    if (velocities)
        copy_in(particles, particles->velocity, first, velocities, count);
    if (ids) {
        for (size_t i = 0; i < count; i++) {
            particles->ids[first + i] = ids[i];
            next_id = ids[i] < next_id ? next_id : ids[i] + 1;
        }
        particles->next_id = next_id;
    }
    return FFX_OK;
}

ffx_status ffx_particles_get_positions(const ffx_particles *particles, ffx_vec3 *positions,
                                       size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_particles_fetch(particles, FFX_POSITIONS));
    return copy_out(particles, particles->position, "positions", positions, capacity);
}

ffx_status ffx_particles_get_velocities(const ffx_particles *particles, ffx_vec3 *velocities,
                                        size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_particles_fetch(particles, FFX_VELOCITIES));
    return copy_out(particles, particles->velocity, "velocities", velocities, capacity);
}

ffx_status ffx_particles_get_ids(const ffx_particles *particles, uint64_t *ids, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_check_capacity("ids", ids, capacity, particles->count));
    FFX_TRY(ffx_particles_fetch(particles, FFX_IDS));
    if (particles->count > 0)
        memcpy(ids, particles->ids, particles->count * sizeof *ids);
    return FFX_OK;
}

ffx_status ffx_particles_set_positions(ffx_particles *particles, const ffx_vec3 *positions,
                                       size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    return replace(particles, particles->position, "positions", positions, count);
}

ffx_status ffx_particles_set_velocities(ffx_particles *particles, const ffx_vec3 *velocities,
                                        size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    return replace(particles, particles->velocity, "velocities", velocities, count);
}
