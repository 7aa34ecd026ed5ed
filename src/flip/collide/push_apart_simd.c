/* Separates particles that are nearer than two radii, and leaves their velocities alone. Each
 * gathers its own half of every overlap, so the order of the pairs does not matter. */
#include "flip/flip.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "math/wide.h"

/* The radius of the neighbour list, in particle diameters. One list serves all passes, so it
 * includes pairs that do not overlap yet. */
static const float LIST_RADIUS = 1.2f;

enum {
    TASK = 1024 /* Particles in one parallel task. */
};

static ffx_status find_pairs(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    flip_push_apart *work = &flip->push_apart;
    const ffx_particles *set = flip->set;
    const float radius = 2 * LIST_RADIUS * flip->scales.radius;
    FFX_TRY(ffx_cells_build(
        context, &work->cells, set->position, set->count,
        max_f(radius, (flip->scales.dimensions == 3 ? 1.5f : 2.5f) * set->config.spacing)));
    for (int axis = 0; axis < 3; axis++) {
        FFX_TRY(FFX_RESERVE(context, work->position[axis], set->count));
        ffx_permute(context, work->position[axis], set->position[axis], work->cells.sort.order,
                    set->count);
    }
    for (int copy = 0; copy < 2; copy++)
        FFX_TRY(FFX_RESERVE(context, work->records[copy], 4 * (set->count + FFX_GROUP)));
    const ffx_neighbour_search search = {&work->cells, work->position, work->position, set->count,
                                         radius};
    return ffx_neighbours_find(context, &work->neighbours, &search);
}

/* A record holds a position, and a seed from the id that separates coincident particles. */
static void fill_records(const void *job, ffx_range particles)
{
    const ffx_flip *flip = job;
    const flip_push_apart *work = &flip->push_apart;
    float *records = work->records[0];
    for (size_t i = particles.begin; i < particles.end; i++)
        quad_store(records + 4 * i,
                   (quad){work->position[0][i], work->position[1][i], work->position[2][i],
                          hash_unit(flip->set->ids[work->cells.sort.order[i]])});
}

/* The direction in which to separate two coincident particles. It is an odd function of the
 * difference of their seeds, so that they go opposite ways. */
FFX_INLINE wide3 arbitrary_direction(wide difference, bool is_3d)
{
    const wide x = difference * 17, y = difference * 131, z = difference * (is_3d ? 1021.0f : 0.0f);
    return (wide3){x - 0.5f * wide_from_int(wide_to_int(2 * x) + wide_to_int(2 * x) % 2),
                   y - 0.5f * wide_from_int(wide_to_int(2 * y) + wide_to_int(2 * y) % 2),
                   z - 0.5f * wide_from_int(wide_to_int(2 * z) + wide_to_int(2 * z) % 2)};
}

/* One pass, from records[0] into records[1]. */
static void push_once(const void *job, ffx_range particles)
{
    static const uint32_t lanes[FFX_GROUP] = {0, 1, 2, 3, 4, 5, 6, 7};
    const ffx_flip *flip = job;
    const float *from = flip->push_apart.records[0];
    float *to = flip->push_apart.records[1];
    const size_t count = flip->set->count;
    const float radius = flip->scales.radius;
    for (size_t i = particles.begin; i < particles.end; i += FFX_LANES) {
        wide own[4], other[4];
        wide_gather4(from + 4 * i, 4, lanes, own);
        wide3 shift = {0};
        const ffx_neighbour_list list = ffx_neighbours_of(&flip->push_apart.neighbours, i);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            wide_gather4(from, 4, row, other);
            const wide_int listed = wide_load_int(row) < (int32_t)count;
            wide3 away = {own[0] - other[0], own[1] - other[1], own[2] - other[2]};
            const wide_int coincide = listed & (wide3_dot(away, away) == 0);
            if (wide_bits(coincide)) {
                const wide3 direction = arbitrary_direction(wide_keep(coincide, own[3] - other[3]),
                                                            flip->scales.dimensions == 3);
                away = wide3_add_scaled(away, direction, wide_set(1e-3f * radius));
            }
            const wide distance = wide_sqrt(wide3_dot(away, away));
            const wide_int overlap = listed & (distance > 0) & (distance < 2 * radius);
            shift = wide3_select(overlap, wide3_add_scaled(shift, away, radius / distance - 0.5f),
                                 shift);
        }
        /* The shift is limited to one radius, because many pushes at once would overshoot in a
         * clump. */
        const wide scale = wide_min(radius / wide_sqrt(wide3_dot(shift, shift)), wide_set(1));
        wide_store4(to + 4 * i, 4, own[0] + scale * shift.x, own[1] + scale * shift.y,
                    own[2] + scale * shift.z, own[3]);
    }
}

typedef struct store_job {
    const ffx_flip *flip;
    ffx_box solids; /* A particle that started outside this box cannot have reached a collider. */
} store_job;

static void store_positions(const void *opaque, size_t task, size_t worker)
{
    const store_job *job = opaque;
    const ffx_flip *flip = job->flip;
    const flip_push_apart *work = &flip->push_apart;
    const ffx_box solids = job->solids;
    const size_t end = min_z((task + 1) * TASK, flip->set->count);
    for (size_t i = task * TASK; i < end; i++) {
        const float *record = work->records[0] + 4 * i;
        const ffx_vec3 from = v3_load(work->position, i), to = v3(record[0], record[1], record[2]);
        v3_store(flip->set->position, work->cells.sort.order[i], to);
        if (!box_contains(flip->scales.particle_bounds, to) || box_contains(solids, from))
            ffx_flip_collide_static(flip, worker, work->cells.sort.order[i], from);
    }
}

ffx_status FFX_SIMD_FUNCTION(ffx_flip_push_apart)(ffx_flip *flip)
{
    if (flip->config.push_apart_passes == 0)
        return FFX_OK;
    ffx_context *context = flip->handle.context;
    flip_push_apart *work = &flip->push_apart;
    const size_t count = flip->set->count;
    FFX_TRY(find_pairs(flip));
    ffx_parallel_for(context, 0, count, count / 2, fill_records, flip);
    for (int pass = 0; pass < flip->config.push_apart_passes; pass++) {
        ffx_parallel_for(context, 0, count, count, push_once, flip);
        FFX_SWAP(work->records[0], work->records[1]);
    }
    ffx_box solids = box_empty();
    for (size_t i = 0; i < flip->colliders.count; i++)
        solids = box_union(solids, flip->colliders.items[i].posed.bounds);
    solids = box_expand(solids, (float)(flip->config.push_apart_passes + 1) * flip->scales.radius);
    ffx_parallel_tasks(context, (count + TASK - 1) / TASK, count, store_positions,
                       &(store_job){flip, solids});
    return FFX_OK;
}
