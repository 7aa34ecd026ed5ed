/* Copies the caller's positions, velocities and ids in and out. */
#include "particles/particles.h"

#include "exec/parallel.h"
#include "particles/ids.h"

#include <string.h>

/* A transposition between the caller's vectors and three columns of a set. */
typedef struct copy_job {
    const ffx_particles *set;
    float *const *columns;
    size_t first; /* The particle that the caller's first vector belongs to. */
    const ffx_vec3 *from;
    ffx_vec3 *to;
} copy_job;

static void store_vectors(const void *job, ffx_range range)
{
    const copy_job copy = *(const copy_job *)job;
    for (size_t i = range.begin; i < range.end; i++)
        v3_store(copy.columns, copy.first + i, ffx_particles_flatten(copy.set, copy.from[i]));
}

static void load_vectors(const void *job, ffx_range range)
{
    const copy_job copy = *(const copy_job *)job;
    for (size_t i = range.begin; i < range.end; i++)
        copy.to[i] = v3_load(copy.columns, i);
}

static void copy_in(const ffx_particles *set, float *const columns[3], size_t first,
                    const ffx_vec3 *values, size_t count)
{
    const copy_job job = {.set = set, .columns = columns, .first = first, .from = values};
    ffx_parallel_for(set->handle.context, 0, count, count / 4, store_vectors, &job);
}

static ffx_status copy_out(const ffx_particles *set, float *const columns[3], const char *name,
                           ffx_vec3 *values, size_t capacity)
{
    FFX_TRY(ffx_check_capacity(name, values, capacity, set->count));
    const copy_job job = {.columns = columns, .to = values};
    ffx_parallel_for(set->handle.context, 0, set->count, set->count / 4, load_vectors, &job);
    return FFX_OK;
}

static ffx_status replace(ffx_particles *set, float *const columns[3], const char *name,
                          const ffx_vec3 *values, size_t count)
{
    if (count != set->count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "%s has %zu entries, but the set has %zu particles",
                        name, count, set->count);
    FFX_TRY(ffx_check_vec3_array(name, values, count));
    FFX_TRY(ffx_particles_write_access(set));
    copy_in(set, columns, 0, values, count);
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
        FFX_TRY(ffx_check_new_ids(particles, ids, count));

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
    ffx_particle_view view;
    FFX_TRY(ffx_particles_read_access(particles, FFX_POSITIONS, &view));
    return copy_out(particles, view.position, "positions", positions, capacity);
}

ffx_status ffx_particles_get_velocities(const ffx_particles *particles, ffx_vec3 *velocities,
                                        size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    ffx_particle_view view;
    FFX_TRY(ffx_particles_read_access(particles, FFX_VELOCITIES, &view));
    return copy_out(particles, view.velocity, "velocities", velocities, capacity);
}

ffx_status ffx_particles_get_ids(const ffx_particles *particles, uint64_t *ids, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_check_capacity("ids", ids, capacity, particles->count));
    ffx_particle_view view;
    FFX_TRY(ffx_particles_read_access(particles, FFX_IDS, &view));
    if (view.count > 0)
        memcpy(ids, view.ids, view.count * sizeof *ids);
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
