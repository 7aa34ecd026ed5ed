/* Drops occluded pairs from the neighbour lists. Both particles of a pair make the same test, so
 * the lists stay symmetric. */
#include "sph/solids/occlusion.h"

#include "sph/records.h"

#include "sph/solids/occlusion_math.h"

typedef struct occlusion_job {
    const ffx_sph_job *job;
    const ffx_boundary *boundary; /* NULL if the walls are colliders. */
    ffx_blocks blocks;
    uint8_t flag; /* Of the groups whose lists this pass tests. */
} occlusion_job;

FFX_INLINE wide_plane plane_of(wide_record record)
{
    return (wide_plane){record.vector, record.scalar};
}

static bool is_separated(const occlusion_job *walls, size_t i, size_t j)
{
    float *const *position = walls->job->set->position;
    const ffx_vec3 a = v3_load(position, min_z(i, j)), b = v3_load(position, max_z(i, j));
    return walls->boundary ? ffx_boundary_separates(walls->boundary, a, b)
                           : ffx_colliders_occlude(&walls->job->solids->colliders, a, b);
}

FFX_INLINE void remove_pairs_at(const occlusion_job *walls, size_t i)
{
    const ffx_sph_liquid *liquid = walls->job->liquid;
    const ffx_particles *set = walls->job->set;
    const float *positions = liquid->positions, *planes = liquid->velocities;
    uint32_t *indices = liquid->neighbours.indices;
    float *target_density = liquid->target_density->columns[0] + i;
    const wide3 position = wide3_load(set->position, i);
    const wide_plane own = plane_of(load_records(planes + 4 * i, 4));
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 towards = wide3_sub(gather_records(positions, 4, row).vector, position);
        const wide_occlusion occlusion =
            test_occlusion(own, plane_of(gather_records(planes, 4, row)), towards);
        const wide_int possible = occlusion.possible & (wide_load_int(row) < (int32_t)set->count);
        if (!wide_bits(possible))
            continue;
        for (size_t lane = 0; lane < FFX_LANES; lane++) {
            if (!possible[lane])
                continue;
            if (!__atomic_load_n(ffx_sph_occlusion_flag(liquid, row[lane]), __ATOMIC_RELAXED))
                __atomic_store_n(ffx_sph_occlusion_flag(liquid, row[lane]), FFX_SPH_OCCLUDED,
                                 __ATOMIC_RELAXED);
            if (occlusion.certain[lane] || is_separated(walls, i + lane, row[lane]))
                indices[row + lane - indices] = (uint32_t)set->count;
            else /* The wall may have hidden this neighbour until now: ease the jump. */
                target_density[lane] = -fabsf(target_density[lane]);
        }
    }
}

static void remove_pairs(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const occlusion_job *walls = opaque;
    const ffx_range range = ffx_block(walls->blocks, block);
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        if (__atomic_load_n(ffx_sph_occlusion_flag(walls->job->liquid, i), __ATOMIC_RELAXED) ==
            walls->flag)
            remove_pairs_at(walls, i);
}

static void pack_positions(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        store_records(job->liquid->positions + 4 * i, 4, wide3_load(job->set->position, i),
                      wide_set(0));
}

void FFX_SIMD_FUNCTION(ffx_sph_remove_occluded_pairs)(const ffx_sph_job *job,
                                                      const ffx_boundary *boundary)
{
    const size_t count = job->set->count;
    ffx_sph_for_particles(job, count / 8, pack_positions);
    ffx_sph_pad_records(job->liquid->positions, 4, count, FFX_SPH_FAR);

    /* The first pass flags the groups for the second. */
    occlusion_job walls = {job, boundary, ffx_blocks_of(count, FFX_SPH_BLOCK), FFX_SPH_HAS_PLANE};
    ffx_parallel_tasks(job->context, walls.blocks.count, count, remove_pairs, &walls);
    walls.flag = FFX_SPH_OCCLUDED;
    ffx_parallel_tasks(job->context, walls.blocks.count, count, remove_pairs, &walls);
}
