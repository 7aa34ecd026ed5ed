/* Finds each particle's closest points on a boundary, with a result that does not depend on the
 * shape of its BVH. */
#include "contact/penalty.h"
#include "geometry/bvh/packet.h"

#include "contact/closest_math.h"

/* The closest point within sqrt(reach2). Unless `first` is NULL, only points well in front of the
 * tangent plane at `first` count. */
FFX_INLINE wide_closest find_closest(const ffx_boundary *boundary, wide3 point, wide reach2,
                                     const wide_closest *first)
{
    wide_closest best = {.triangle = (wide_int){0} - 1, .distance2 = reach2};
    for (uint32_t cursor = 0, triangle; packet_next(
             &boundary->tree, point, point, best.distance2 * TIE_MARGIN, &cursor, &triangle);) {
        const ffx_facet facet = ffx_facet_of(boundary->position, boundary->triangles[triangle]);
        if (first && !is_in_front(&facet, point, first,
                                  packet_distance2(point, point, boundary->sweeps[triangle]) <=
                                      best.distance2 * TIE_MARGIN))
            continue;
        best = nearer_of(closest_on(&facet, triangle, point), best, first);
    }
    return best;
}

FFX_INLINE wide_closest find_first_closest(const ffx_penalty *penalty, const ffx_boundary *boundary,
                                           size_t i, wide3 point, wide_int present)
{
    const wide area = wide_set(penalty->units.spacing * penalty->units.spacing),
               nowhere = wide_set(-1);
    const wide reach2 = PENALTY_REACH * PENALTY_REACH * area;
    const wide_int pressed =
        present & (wide_load(penalty->previous_force->columns[0] + i) > penalty->units.weight);
    const wide_closest guess =
        find_closest(boundary, point,
                     wide_select(pressed, PRESSED_REACH * PRESSED_REACH * area,
                                 wide_select(present, reach2, nowhere)),
                     NULL);
    const wide_int missed = pressed & (guess.triangle < 0);
    if (!wide_bits(missed))
        return guess;
    return select_closest(
        missed, find_closest(boundary, point, wide_select(missed, reach2, nowhere), NULL), guess);
}

FFX_INLINE void store_closest(ffx_closest_point *to, wide_closest closest)
{
    for (size_t lane = 0; lane < FFX_LANES; lane++)
        to[2 * lane] = (ffx_closest_point){(uint32_t)closest.triangle[lane],
                                           {closest.u[lane], closest.v[lane]}};
}

typedef struct closest_job {
    const ffx_penalty *penalty;
    const ffx_boundary *boundary;
    float *const *position;
    ffx_blocks blocks;
} closest_job;

static void find_closest_in_block(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const closest_job job = *(const closest_job *)opaque;
    const float second_reach = SECOND_PENALTY_REACH * job.penalty->units.spacing;
    const wide nowhere = wide_set(-1), second_reach2 = wide_set(second_reach * second_reach);
    const ffx_range range = ffx_block(job.blocks, block);
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide3 point = wide3_load(job.position, i);
        const wide_closest first =
            find_first_closest(job.penalty, job.boundary, i, point, wide_before(i, range.end));
        const wide_int close = (first.triangle >= 0) & (first.distance2 < second_reach2);
        store_closest(job.penalty->closest + 2 * i, first);
        store_closest(
            job.penalty->closest + 2 * i + 1,
            find_closest(job.boundary, point, wide_select(close, second_reach2, nowhere), &first));
    }
}

void FFX_SIMD_FUNCTION(ffx_penalty_find_closest)(const ffx_context *context, ffx_penalty *penalty,
                                                 const ffx_boundary *boundary,
                                                 const ffx_particles *set)
{
    const closest_job job = {penalty, boundary, set->position,
                             ffx_blocks_of(set->count, 16 * (size_t)FFX_GROUP)};
    ffx_parallel_tasks(context, job.blocks.count, set->count, find_closest_in_block, &job);
}
