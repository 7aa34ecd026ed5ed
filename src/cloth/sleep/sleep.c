/* Decides whether a group of cloths takes a step, or sleeps through it. Its cloths may touch each
 * other, so they fall asleep and wake together. */
#include "cloth/sleep/surroundings.h"
#include "core/memory.h"

#include <float.h>
#include <string.h>

#define SAMPLE_INTERVAL 0.125 /* Seconds between two samples of the positions, at least. */
#define TIME_TO_SLEEP 1.0     /* Seconds of rest. */
/* The next two are in units of sleep_speed. */
#define MOST_JITTER                                                                                \
    50.0f                 /* A vertex that is faster at a sample is not at rest, wherever it is.   \
                           */
#define STILL 0.01f       /* Cloth that is slower is at rest even if it gains speed. */
#define SPEEDING_UP 1.02f /* Cloth whose speed has grown by this factor is starting to move. */

void ffx_cloth_wake(ffx_cloth *cloth)
{
    cloth->sleep.asleep = false;
    cloth->sleep.timer = (ffx_rest_timer){0};
}

ffx_status ffx_cloth_sleep_reserve(ffx_cloth *cloth)
{
    return FFX_RESERVE(cloth->handle.context, cloth->sleep.sample, cloth->vertex_count);
}

void ffx_cloth_sleep_free(ffx_cloth_sleep *sleep)
{
    ffx_free(sleep->sample);
}

/* Coming to rest */

static void find_bounds(ffx_cloth *cloth)
{
    ffx_box bounds = box_empty();
    for (size_t i = 0; i < cloth->vertex_count; i++)
        if (cloth->mass[i] > 0)
            bounds = box_include(bounds, cloth->position[i].xyz);
    cloth->sleep.bounds = bounds;
}

/* It spares a device the download of a cloth that is plainly moving. */
static bool is_fast(const ffx_cloth *cloth)
{
    const float most = MOST_JITTER * cloth->config.sleep_speed;
    if (cloth->residency.valid_on_device)
        return cloth->max_speed > most;
    for (size_t i = 0; i < cloth->vertex_count; i++)
        if (v3_dot(cloth->velocity[i].xyz, cloth->velocity[i].xyz) > most * most)
            return true;
    return false;
}

/* Returns the farthest that a vertex is from the last sample. */
static float take_sample(ffx_cloth *cloth)
{
    float farthest2 = 0;
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        const ffx_vec3 way = v3_sub(cloth->position[i].xyz, cloth->sleep.sample[i]);
        farthest2 = max_f(v3_dot(way, way), farthest2);
        cloth->sleep.sample[i] = cloth->position[i].xyz;
    }
    return sqrtf(farthest2);
}

/* `speed` is the fastest vertex's mean since the last sample, in units of sleep_speed. No sample
 * counts for more than a quarter of the time, so that long steps cannot hide a swing. */
static void update_timer(ffx_rest_timer *timer, float speed)
{
    if (timer->at_rest < TIME_TO_SLEEP / 2)
        timer->early_speed = max_f(speed, timer->early_speed);
    timer->at_rest += fmin(timer->since_sample, TIME_TO_SLEEP / 4);
    const bool speeds_up =
        timer->at_rest >= TIME_TO_SLEEP && speed > max_f(SPEEDING_UP * timer->early_speed, STILL);
    if (!timer->has_sample || !(speed <= 1) || speeds_up)
        *timer = (ffx_rest_timer){.has_sample = true};
    timer->at_rest = fmin(timer->at_rest, TIME_TO_SLEEP);
    timer->since_sample = 0;
}

/* After a step of `dt` seconds that the member took awake. */
static ffx_status watch_for_rest(const ffx_cloth_member *member, double dt)
{
    ffx_cloth *cloth = member->cloth;
    ffx_rest_timer *timer = &cloth->sleep.timer;
    if (cloth->config.sleep_speed == 0 || cloth->ties.stitch_count > 0)
        return FFX_OK;
    timer->since_sample += dt;
    if (timer->since_sample < SAMPLE_INTERVAL)
        return FFX_OK;
    if (is_fast(cloth)) {
        ffx_cloth_wake(cloth);
        return FFX_OK;
    }
    ffx_cloth_view view;
    FFX_TRY(ffx_cloth_read_access(cloth, &view));
    find_bounds(cloth);
    const double speed = take_sample(cloth) / timer->since_sample / cloth->config.sleep_speed;
    update_timer(timer, ffx_colliders_rested(member) ? (float)fmin(speed, FLT_MAX) : INFINITY);
    return FFX_OK;
}

static void fall_asleep(const ffx_cloth_group *group, const ffx_cloth_member *member, double dt)
{
    ffx_cloth *cloth = member->cloth;
    memset(cloth->velocity, 0, cloth->vertex_count * sizeof *cloth->velocity);
    find_bounds(cloth);
    cloth->sleep.asleep = true;
    cloth->sleep.timer = (ffx_rest_timer){0};
    cloth->sleep.record = (ffx_sleep_record){.surroundings = ffx_surroundings_hash(group, member),
                                             .pin_force = ffx_rate_of(cloth->pin_impulse, dt)};
}

static ffx_status step_awake(ffx_cloth_group *group, double dt)
{
    const ffx_cloth_member *members = group->run.members;
    const size_t count = group->run.member_count;
    for (size_t m = 0; m < count; m++)
        members[m].cloth->sleep.asleep = false;
    FFX_TRY(ffx_cloth_group_step_awake(group, dt));
    for (size_t m = 0; m < count; m++)
        FFX_TRY(watch_for_rest(&members[m], dt));
    for (size_t m = 0; m < count; m++)
        if (members[m].cloth->sleep.timer.at_rest < TIME_TO_SLEEP || !(dt > 0))
            return FFX_OK;
    for (size_t m = 0; m < count; m++)
        FFX_TRY(ffx_cloth_write_access(members[m].cloth));
    for (size_t m = 0; m < count; m++)
        fall_asleep(group, &members[m], dt);
    return FFX_OK;
}

/* Sleeping */

static bool all_are_asleep(const ffx_cloth_group *group)
{
    bool asleep = group->run.member_count > 0;
    for (size_t m = 0; asleep && m < group->run.member_count; m++)
        asleep = group->run.members[m].cloth->sleep.asleep &&
                 ffx_cloth_pins_stand(group->run.members[m].cloth);
    return asleep;
}

/* Takes the colliders through the step, short of ending it. It may be begun again afterwards. */
static ffx_status try_to_stay_asleep(const ffx_cloth_group *group, double dt, bool *undisturbed)
{
    *undisturbed = true;
    for (size_t m = 0; *undisturbed && m < group->run.member_count; m++) {
        const ffx_cloth_member *member = &group->run.members[m];
        ffx_cloth *cloth = member->cloth;
        ffx_sleep_record *record = &cloth->sleep.record;
        FFX_TRY(ffx_cloth_check_substep_count(cloth, dt));
        FFX_TRY(ffx_colliders_begin_step(&cloth->colliders, dt, 3));
        *undisturbed = ffx_surroundings_hash(group, member) == record->surroundings &&
                       ffx_colliders_pass_by(member, dt, &record->body_travel) &&
                       record->body_travel <= cloth->config.sleep_speed * SAMPLE_INTERVAL;
    }
    return FFX_OK;
}

static void end_step_asleep(ffx_cloth *cloth, double dt)
{
    if (cloth->pins_move) { /* They were sent to where they are. */
        for (size_t i = 0; i < cloth->vertex_count; i++)
            cloth->pin_targets[i].time_left = 0;
        ffx_cloth_update_pin_velocities(cloth, 0);
        memset(cloth->reaction, 0, cloth->vertex_count * sizeof *cloth->reaction);
    }
    ffx_cloth_reset_stats(cloth);
    ffx_colliders_end_step(&cloth->colliders, dt);
    d3_store(cloth->pin_impulse, d3_scale(d3_of(cloth->sleep.record.pin_force), dt));
    cloth->advanced = dt;
}

ffx_status ffx_cloth_group_step(ffx_cloth_group *group, double dt)
{
    if (!all_are_asleep(group))
        return step_awake(group, dt);
    /* A step that does not advance would zero the colliders' forces, which sleep must keep. */
    if (!(dt > 0))
        return FFX_OK;
    bool undisturbed;
    FFX_TRY(ffx_report_progress(group->run.context, 0));
    FFX_TRY(try_to_stay_asleep(group, dt, &undisturbed));
    if (!undisturbed)
        return step_awake(group, dt);
    for (size_t m = 0; m < group->run.member_count; m++)
        end_step_asleep(group->run.members[m].cloth, dt);
    group->progress = (ffx_substeps){.total = dt, .done = dt};
    return FFX_OK;
}

/* Checkpoints */

enum {
    AWAKE,
    HAS_SAMPLE,
    ASLEEP
};

void ffx_cloth_sleep_save(const ffx_cloth *cloth, ffx_sink *sink)
{
    const ffx_cloth_sleep *sleep = &cloth->sleep;
    ffx_put_u32(sink, sleep->asleep ? ASLEEP : sleep->timer.has_sample ? HAS_SAMPLE : AWAKE);
    if (sleep->asleep) {
        ffx_put_u64(sink, sleep->record.surroundings);
        ffx_put_vec3(sink, sleep->record.pin_force);
        ffx_put_f32(sink, sleep->record.body_travel);
        return;
    }
    ffx_put_f64(sink, sleep->timer.since_sample);
    if (!sleep->timer.has_sample)
        return;
    ffx_put_f64(sink, sleep->timer.at_rest);
    ffx_put_f32(sink, sleep->timer.early_speed);
    ffx_put(sink, sleep->sample, cloth->vertex_count * sizeof *sleep->sample);
}

ffx_status ffx_cloth_sleep_read(const ffx_cloth *cloth, ffx_source *source, ffx_sleep_draft *draft)
{
    const uint32_t state = ffx_get_u32(source, "the state of sleep", ASLEEP);
    draft->asleep = state == ASLEEP;
    if (draft->asleep) {
        draft->record.surroundings = ffx_get_u64(source, "the surroundings", UINT64_MAX);
        draft->record.pin_force = ffx_get_vec3(source, "the pins' force", FFX_MAX_SAVED);
        draft->record.body_travel = ffx_get_f32(source, "the bodies' travel", 0, FLT_MAX);
        return source->status;
    }
    draft->timer.since_sample = ffx_get_f64(source, "the time since a sample", 0, FFX_MAX_SAVED);
    draft->timer.has_sample = state == HAS_SAMPLE;
    if (!draft->timer.has_sample)
        return source->status;
    draft->timer.at_rest = ffx_get_f64(source, "the time at rest", 0, TIME_TO_SLEEP);
    draft->timer.early_speed = ffx_get_f32(source, "the speed at rest", 0, 1);
    draft->sample = ffx_get_floats(source, "the sample", 3 * cloth->vertex_count, FFX_MAX_SAVED);
    return source->status;
}

void ffx_cloth_sleep_apply(ffx_cloth *cloth, const ffx_sleep_draft *draft)
{
    ffx_cloth_sleep *sleep = &cloth->sleep;
    sleep->asleep = draft->asleep && !cloth->residency.valid_on_device;
    sleep->timer = draft->timer;
    sleep->record = draft->record;
    if (draft->sample)
        memcpy(sleep->sample, draft->sample, cloth->vertex_count * sizeof *sleep->sample);
    if (sleep->asleep)
        find_bounds(cloth);
}
