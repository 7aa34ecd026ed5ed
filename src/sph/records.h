/* Wide access to records of a vector and a scalar, and what SPH's loops over particles share. Only
 * *_simd.c files include this. */
#ifndef FFX_SPH_RECORDS_H
#define FFX_SPH_RECORDS_H

#include "math/wide.h"
#include "sph/step.h"

#define SPH_REAL wide
#include "sph/kernel_math.h"

#include "sph/pressure/gradient_math.h"
#include "sph/target_math.h"

typedef struct wide_record {
    wide3 vector;
    wide scalar;
} wide_record;

FFX_INLINE wide_record gather_records(const float *records, size_t stride, const uint32_t *row)
{
    wide fields[4];
    wide_gather4(records, stride, row, fields);
    return (wide_record){{fields[0], fields[1], fields[2]}, fields[3]};
}

FFX_INLINE void store_records(float *record, size_t stride, wide3 vector, wide scalar)
{
    wide_store4(record, stride, vector.x, vector.y, vector.z, scalar);
}

/* FFX_LANES records that follow each other. */
FFX_INLINE wide_record load_records(const float *record, size_t stride)
{
    static const uint32_t consecutive[FFX_GROUP] = {0, 1, 2, 3, 4, 5, 6, 7};
    return gather_records(record, stride, consecutive);
}

/* The lists outgrow the cache, and the processor does not fetch them far enough ahead by itself. */
#define PREFETCH_ENTRIES(row) __builtin_prefetch((row) + 128 * FFX_GROUP)

/* The force passes take a list in batches of so many rows, and run several short loops over each.
 * One loop would have more sums than there are registers, and wait for each row's square root. */
enum {
    BATCH_ROWS = 24
};

FFX_INLINE size_t batch_rows(const uint32_t *row, ffx_neighbour_list list)
{
    return min_z((size_t)(list.end - row) / FFX_GROUP + ((list.end - row) % FFX_GROUP > 0),
                 BATCH_ROWS);
}

FFX_INLINE wide_solids solids_at(const ffx_sph_liquid *liquid, size_t i)
{
    return (wide_solids){wide3_load(liquid->solid_slope, i), wide_load(liquid->solid_density + i)};
}

/* Stores the density attribute, and updates and returns the target density. */
FFX_INLINE wide record_density(const ffx_sph_model *model, ffx_sph_liquid *liquid, size_t i,
                               wide density, wide overload, float dt)
{
    float *target_density = liquid->target_density->columns[0] + i,
          *in_si = liquid->density->columns[0] + i;
    const wide eased = next_target_density(model, solids_at(liquid, i), wide_load(target_density),
                                           wide_load(in_si), density, overload, dt);
    wide_store(target_density, eased);
    wide_store(in_si, density * model->rest_density);
    return eased;
}

/* Sums over particles of the unpaired acceleration, and of its moment about the origin. */
typedef struct wide_unpaired {
    wide3 sum, moment;
} wide_unpaired;

/* Adds the lanes before `end` to `sums`. */
FFX_INLINE void add_unpaired(const ffx_sph_job *job, size_t i, size_t end, wide3 unpaired,
                             wide_unpaired *sums)
{
    const wide_int present = wide_before(i, end);
    const wide3 moment = wide3_cross(wide3_load(job->set->position, i), unpaired);
    sums->sum = wide3_select(present, wide3_add(sums->sum, unpaired), sums->sum);
    sums->moment = wide3_select(present, wide3_add(sums->moment, moment), sums->moment);
}

/* Stores and sums what the colliders' loads need of `gradient`. */
FFX_INLINE void record_gradient(const ffx_sph_job *job, size_t i, size_t end,
                                const wide_gradient *gradient, wide_unpaired *sums)
{
    wide_store(job->liquid->interior + i, gradient->interior);
    wide_store(job->liquid->next_position[2] + i, gradient->rise_to_solids);
    add_unpaired(job, i, end, gradient->unpaired, sums);
}

/* The sums in the first six places. */
FFX_INLINE ffx_sph_sums sums_of_unpaired(wide_unpaired u)
{
    return (ffx_sph_sums){{wide_sum(u.sum.x), wide_sum(u.sum.y), wide_sum(u.sum.z),
                           wide_sum(u.moment.x), wide_sum(u.moment.y), wide_sum(u.moment.z)}};
}

static inline void keep_unpaired(const ffx_sph_job *job, const ffx_sph_sums *sums)
{
    job->sph->wetted.unpaired = (ffx_uncancelled){d3_load(sums->at), d3_load(sums->at + 3)};
}

/* Restores the padding records, which a store to the last group of particles overwrites. */
static inline void pad_liquid_records(const ffx_sph_job *job)
{
    ffx_sph_pad_records(job->liquid->positions, 4, job->set->count, FFX_SPH_FAR);
    ffx_sph_pad_records(job->liquid->velocities, 4, job->set->count, 0);
}

#endif
