#include "particles/intake.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "math/merge_sort.h"
#include "math/vec.h"

enum {
    PROBES = 8 /* Along the standoff. */
};

typedef struct surroundings {
    ffx_box domain;
    const ffx_colliders *colliders;
    const float *delays;
} surroundings;

static float *delays_of(const ffx_particles *set)
{
    const ffx_attribute *attribute = ffx_particles_find_attribute(set, FFX_DELAY_ATTRIBUTE);
    return attribute ? attribute->columns[0] : NULL;
}

/* Where a new particle enters: at its nozzle, which is not where it waits. */
typedef struct entrance {
    ffx_vec3 point;
    float slack; /* Metres. A nozzle may lie flush with a wall, whatever the rounding. */
} entrance;

static entrance entrance_of(const ffx_particles *set, size_t index, const float *delays)
{
    const ffx_vec3 lead = v3_scale(v3_load(set->velocity, index), delays ? delays[index] : 0);
    const ffx_vec3 point = v3_add(v3_load(set->position, index), lead);
    return (entrance){point,
                      1e-3f * set->config.spacing + 2e-7f * (v3_length(point) + v3_length(lead))};
}

/* True outside the domain, or nearer to a collider than `margin`. */
static bool is_blocked(const ffx_particles *set, const surroundings *around, entrance at,
                       float margin)
{
    return !box_contains(box_expand(around->domain, at.slack), at.point) ||
           ffx_colliders_distance(around->colliders, at.point, set->config.spacing + margin, NULL,
                                  NULL) < margin - at.slack;
}

static bool is_misplaced(const ffx_particles *set, size_t index, const void *user)
{
    const surroundings *around = user;
    return is_blocked(set, around, entrance_of(set, index, around->delays), 0);
}

/* The further seconds that bring a particle `standoff` clear of the solid behind its nozzle. They
 * are 0 if there is none, or if another solid is in the way. */
static float time_to_stand_off(const ffx_particles *set, size_t index, const surroundings *around,
                               float standoff)
{
    const ffx_vec3 velocity = v3_load(set->velocity, index);
    const float stride = standoff / PROBES, speed = v3_length(velocity);
    const ffx_vec3 step = v3_scale(v3_unit(velocity), stride);
    const entrance nozzle = entrance_of(set, index, around->delays);
    entrance probe = nozzle;
    int missing = PROBES;
    for (; missing > 0; missing--) {
        probe.point = v3_add_scaled(nozzle.point, step, (float)(missing - PROBES - 1));
        if (is_blocked(set, around, probe, 0))
            break;
    }
    for (int ahead = 1; ahead <= missing; ahead++) {
        probe.point = v3_add_scaled(nozzle.point, step, (float)ahead);
        if (is_blocked(set, around, probe, stride / 2))
            return 0;
    }
    return speed > 0 ? (float)missing * stride / speed : 0;
}

static void stand_off(ffx_particles *set, surroundings around, float standoff)
{
    float *delays = delays_of(set);
    around.delays = delays; /* Removal may have moved the column. */
    FFX_PARALLEL_FOR(set->handle.context, 4 * (set->count - set->admitted))
    for (size_t i = set->admitted; i < set->count; i++)
        if (delays[i] > 0)
            delays[i] += time_to_stand_off(set, i, &around, standoff);
}

static bool must_wait(const ffx_particles *set, size_t index, const void *delays)
{
    (void)set;
    return ((const float *)delays)[index] > 0;
}

static bool leaves_sooner(const void *a, const void *b)
{
    return ((const ffx_waiting *)a)->delay < ((const ffx_waiting *)b)->delay;
}

static void take_out_waiting(ffx_intake *intake, ffx_particles *set)
{
    const float *delays = delays_of(set);
    float **columns[FFX_MAX_COLUMNS];
    ffx_particles_columns(set, columns);
    for (size_t i = set->admitted; i < set->count; i++) {
        if (!must_wait(set, i, delays))
            continue;
        const size_t row = intake->count++;
        intake->queue[row] = (ffx_waiting){delays[i], (uint32_t)row, set->ids[i]};
        for (size_t column = 0; column < intake->row_length; column++)
            intake->rows[row * intake->row_length + column] = (*columns[column])[i];
        intake->max_speed = max_f(intake->max_speed, v3_length(v3_load(set->velocity, i)));
        intake->bounds = box_include(box_include(intake->bounds, v3_load(set->position, i)),
                                     entrance_of(set, i, delays).point);
    }
    ffx_merge_sort(intake->queue, intake->queue + intake->count, intake->count,
                   sizeof *intake->queue, leaves_sooner);
    if (intake->count == set->count - set->admitted)
        set->count = set->admitted;
    else
        ffx_particles_remove_if(set, set->admitted, must_wait, delays);
}

ffx_status ffx_intake_begin(ffx_intake *intake, ffx_particles *set, ffx_box domain,
                            const ffx_colliders *colliders, uint64_t *removed)
{
    float **columns[FFX_MAX_COLUMNS];
    intake->row_length = ffx_particles_columns(set, columns);
    intake->count = intake->released = 0;
    intake->max_speed = 0;
    intake->bounds = box_empty();
    const float *delays = delays_of(set);
    size_t waiting = 0;
    for (size_t i = set->admitted; delays && i < set->count; i++)
        waiting += must_wait(set, i, delays);
    FFX_TRY(FFX_RESERVE(set->handle.context, intake->queue, 2 * waiting)); /* Half is to sort. */
    FFX_TRY(FFX_RESERVE(set->handle.context, intake->rows, waiting * intake->row_length));

    const surroundings around = {
        {ffx_particles_flatten(set, domain.lower), ffx_particles_flatten(set, domain.upper)},
        colliders,
        delays};
    *removed = ffx_particles_remove_if(set, set->admitted, is_misplaced, &around);
    if (waiting > 0 && intake->standoff > 0)
        stand_off(set, around, intake->standoff);
    if (waiting > 0)
        take_out_waiting(intake, set);
    set->admitted = set->count;
    return FFX_OK;
}

/* Appends those whose delay is below `until`, and leaves them `delay - now` or no delay. */
static void put_back(ffx_intake *intake, ffx_particles *set, double until, double now, bool admit)
{
    float **columns[FFX_MAX_COLUMNS], *delays = delays_of(set);
    const size_t column_count = ffx_particles_columns(set, columns);
    for (; intake->released < intake->count; intake->released++) {
        const ffx_waiting *next = &intake->queue[intake->released];
        if (next->delay >= until)
            break;
        const size_t i = set->count++; /* The set has held them before, so there is room. */
        const float *row = intake->rows + next->row * intake->row_length;
        for (size_t column = 0; column < column_count; column++)
            (*columns[column])[i] = column < intake->row_length ? row[column] : 0;
        set->ids[i] = next->id;
        v3_store(set->position, i,
                 v3_add_scaled(v3_load(set->position, i), v3_load(set->velocity, i), (float)now));
        delays[i] = admit ? 0 : max_f((float)(next->delay - now), 0);
    }
}

void ffx_intake_release(ffx_intake *intake, ffx_particles *set, double until, double now)
{
    put_back(intake, set, until, now, true);
    set->admitted = set->count;
}

void ffx_intake_end(ffx_intake *intake, ffx_particles *set, double advanced)
{
    put_back(intake, set, INFINITY, advanced, false);
}

void ffx_intake_free(ffx_intake *intake)
{
    ffx_free(intake->queue);
    ffx_free(intake->rows);
}
