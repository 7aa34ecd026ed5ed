/* Carries a cloth along with pins, attachments and a skin that jump, and raises its strain limit
 * for pins that are further apart than that allows. */
#include "cloth/ties/jumps.h"

#include "bodies/host/carry.h"
#include "cloth/dynamics/run.h"
#include "cloth/dynamics/tethers.h"
#include "core/memory.h"
#include "geometry/shape.h"

#include <float.h>
#include <string.h>

#define SHORTEST_STEP 1e-6 /* Seconds. It keeps the velocities of ties in range. */
#define LONGEST_JUMP 0.25  /* Seconds. A move that takes longer is travel, however fast. */
/* A turn is sharp if one move makes this many radians of it, and if it would change the velocity of
 * a point so many metres from its axis by jump_speed. */
#define SHARP_TURN 0.5
#define TURN_RADIUS 1.0
#define GOOD_FIT 0.5 /* A motion explains a move if it leaves less than this share of it. */
/* The strain limit rises by this multiple of what the pins lack. The spare part leaves the springs
 * room to share the stretch, where the limit alone would hold them rigid. */
#define HEADROOM 1.25f
#define RELAXATION 0.05         /* Seconds in which a raised strain limit falls back by 1 - 1/e. */
#define LEAST_EXTRA 1e-4f       /* A smaller addition to the strain limit has decayed. */
#define POSITION_ROUNDING 5e-7f /* As a share of the distance from the origin. */

/* Tracks */

static bool has_target(const ffx_pin_target *pin)
{
    return pin->time_left > 0 && pin->time_left < INFINITY;
}

/* A pin takes at least a run to arrive. */
static float seconds_to_target(const ffx_pin_target *pin)
{
    return (float)fmax(pin->time_left, FFX_CLOTH_LONGEST_RUN);
}

static ffx_vec3 sent_velocity(const ffx_pin_target *pin, ffx_vec3 position)
{
    if (has_target(pin))
        return v3_scale(v3_sub(pin->target, position), 1 / seconds_to_target(pin));
    return pin->time_left > 0 ? pin->target : v3_all(0);
}

static ffx_vec3 position_after(const ffx_pin_target *pin, ffx_vec3 position, double dt)
{
    if (!has_target(pin))
        return v3_add_scaled(position, sent_velocity(pin, position), (float)dt);
    return dt < pin->time_left ? v3_lerp(position, pin->target, (float)(dt / pin->time_left))
                               : pin->target;
}

static bool stands(const ffx_pin_target *pin, ffx_vec3 position)
{
    return has_target(pin)
               ? v3_distance(pin->target, position) <= POSITION_ROUNDING * v3_length(position)
               : pin->time_left == 0;
}

bool ffx_cloth_pins_stand(const ffx_cloth *cloth)
{
    for (size_t i = 0; cloth->pins_move && i < cloth->vertex_count; i++)
        if (cloth->pinned[i] && !stands(&cloth->pin_targets[i], cloth->position[i].xyz))
            return false;
    return true;
}

static bool tracks_match_pins(const ffx_cloth *cloth)
{
    const ffx_pin_history *history = &cloth->pin_history;
    bool match = history->track_count == cloth->pin_count;
    for (size_t k = 0; match && k < history->track_count; k++)
        match = cloth->pinned[history->tracks[k].vertex];
    return match;
}

static void take_positions_from_host(ffx_cloth *cloth)
{
    ffx_pin_track *tracks = cloth->pin_history.tracks;
    for (size_t k = 0; k < cloth->pin_count; k++)
        tracks[k].position = cloth->position[tracks[k].vertex].xyz;
}

/* Gives each pin a track that says where it is. Other pins than before start from rest. */
static ffx_status update_tracks(ffx_cloth *cloth)
{
    ffx_pin_history *history = &cloth->pin_history;
    if (tracks_match_pins(cloth)) {
        if (!cloth->residency.valid_on_device)
            take_positions_from_host(cloth);
        return FFX_OK;
    }
    ffx_cloth_view view;
    FFX_TRY(ffx_cloth_read_access(cloth, &view));
    FFX_TRY(FFX_GROW(cloth->handle.context, history->tracks, cloth->pin_count));
    history->track_count = 0;
    for (uint32_t i = 0; i < cloth->vertex_count; i++)
        if (cloth->pinned[i])
            history->tracks[history->track_count++] =
                (ffx_pin_track){.vertex = i, .position = view.position[i].xyz};
    return FFX_OK;
}

/* A pin or a tie, and its next move. */
typedef struct hold {
    ffx_pin_track *track;
    ffx_vec3 target, sent;
    float seconds; /* In which the velocity `sent` leads to the target. */
    bool may_jump; /* It has a target, and is soon there. */
    double limit;  /* The change of velocity that is a jump, in m/s. */
} hold;

static size_t hold_count(const ffx_cloth *cloth)
{
    return cloth->pin_count + cloth->pin_history.tie_count;
}

/* The pins come first. A tie takes the step of `dt` seconds to arrive. The cloth has only a run to
 * follow one that is sudden, and no less however short the step is. */
static hold hold_at(const ffx_cloth *cloth, size_t k, double dt)
{
    const ffx_pin_history *history = &cloth->pin_history;
    const double limit = cloth->config.jump_speed;
    if (k < cloth->pin_count) {
        ffx_pin_track *track = &history->tracks[k];
        const ffx_pin_target *pin = &cloth->pin_targets[track->vertex];
        return (hold){.track = track,
                      .target = pin->target,
                      .sent = sent_velocity(pin, track->position),
                      .seconds = seconds_to_target(pin),
                      .may_jump = has_target(pin) && pin->time_left <= LONGEST_JUMP,
                      .limit = limit};
    }
    ffx_pin_track *track = &history->tie_tracks[k - cloth->pin_count];
    const ffx_tie_goal *goal = &history->tie_goals[k - cloth->pin_count];
    const float seconds = (float)(dt > SHORTEST_STEP ? dt : SHORTEST_STEP);
    const bool takes_a_run = goal->is_sudden || dt < FFX_CLOTH_LONGEST_RUN;
    return (hold){.track = track,
                  .target = goal->target,
                  .sent = v3_scale(v3_sub(goal->target, track->position), 1 / seconds),
                  .seconds = seconds,
                  .may_jump = goal->is_sudden || dt <= LONGEST_JUMP,
                  .limit = takes_a_run ? limit * FFX_CLOTH_LONGEST_RUN / seconds : limit};
}

static void advance_tracks(ffx_cloth *cloth, double dt)
{
    for (size_t k = 0; k < cloth->pin_count; k++) {
        ffx_pin_track *track = &cloth->pin_history.tracks[k];
        const ffx_pin_target *pin = &cloth->pin_targets[track->vertex];
        if (!stands(pin, track->position))
            ffx_cloth_wake(cloth);
        track->velocity =
            v3_scale(sent_velocity(pin, track->position),
                     has_target(pin) ? min_f(seconds_to_target(pin) / (float)dt, 1) : 1);
        track->position = position_after(pin, track->position, dt);
    }
    for (size_t k = 0; k < cloth->pin_history.tie_count; k++) {
        const hold tie = hold_at(cloth, cloth->pin_count + k, dt);
        tie.track->velocity = tie.sent;
        tie.track->position = tie.target;
    }
}

/* Jumps */

/* A caller who sets a pin's velocity has said how fast it truly goes. */
static bool may_jump(const ffx_cloth *cloth)
{
    bool may = cloth->config.jump_speed > 0 &&
               ((cloth->pins_move && cloth->pin_count > 0) || cloth->pin_history.tie_count > 0);
    for (size_t k = 0; may && k < cloth->pin_count; k++)
        may = cloth->pin_targets[cloth->pin_history.tracks[k].vertex].time_left < INFINITY;
    return may;
}

/* Whether a hold is sent at a velocity that is far from standing, from how it has been moving, and
 * from that of the cloth. */
static bool some_hold_jumps(const ffx_cloth *cloth, ffx_vec3 cloth_velocity, double dt)
{
    for (size_t k = 0; k < hold_count(cloth); k++) {
        const hold next = hold_at(cloth, k, dt);
        if (next.may_jump && v3_length(next.sent) > next.limit &&
            v3_distance(next.sent, next.track->velocity) > next.limit &&
            v3_distance(next.sent, next.track->sent) > next.limit &&
            v3_distance(next.sent, cloth_velocity) > next.limit)
            return true;
    }
    return false;
}

static ffx_vec3 mean_velocity_of_free_vertices(const ffx_cloth *cloth)
{
    ffx_precise momentum = {0};
    double mass = 0;
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        if (!(cloth->position[i].w > 0))
            continue;
        momentum = d3_add_scaled(momentum, d3_of(cloth->velocity[i].xyz), cloth->mass[i]);
        mass += cloth->mass[i];
    }
    return d3_rounded(d3_scale(momentum, mass > 0 ? 1 / mass : 0));
}

/* The holds' move to their targets: from where they are or, for its `unexpected` part, from where
 * they would get at their old velocities. Sets `*seconds` to the time that the slowest takes. */
static ffx_rigid_fit move_of_holds(const ffx_cloth *cloth, bool unexpected, double dt,
                                   double *seconds)
{
    ffx_rigid_fit fit = {0};
    *seconds = 0;
    for (size_t k = 0; k < hold_count(cloth); k++) {
        const hold next = hold_at(cloth, k, dt);
        const ffx_pin_track *track = next.track;
        if (next.may_jump) {
            const float ahead = unexpected ? next.seconds : 0;
            ffx_rigid_fit_add(&fit, v3_add_scaled(track->position, track->velocity, ahead),
                              next.target);
            *seconds = fmax(k < cloth->pin_count ? cloth->pin_targets[track->vertex].time_left : dt,
                            *seconds);
        } else {
            ffx_rigid_fit_add(&fit, track->position, track->position);
        }
    }
    return fit;
}

/* Pins and skins go straight to their targets, so a sharp turn takes them through each other's
 * cloth, even where they are too close together to be fast. A shape would wring the cloth. */
static bool holds_turn_sharply(const ffx_cloth *cloth, double dt)
{
    for (int unexpected = 0; unexpected < 2; unexpected++) {
        double seconds;
        const ffx_rigid_fit move = move_of_holds(cloth, unexpected, dt, &seconds);
        const double turn = ffx_rigid_fit_turn(&move, cloth->patches.mean_edge / 2);
        if (!(turn > SHARP_TURN && turn * TURN_RADIUS > cloth->config.jump_speed * seconds))
            return false;
    }
    return true;
}

/* The rigid motion nearest to the holds' jump. What they leave open comes from the collider whose
 * own move explains theirs best. Without one, the cloth keeps hanging as it did. */
static ffx_pose fit_motion(const ffx_cloth *cloth, const ffx_rigid_fit *holds)
{
    ffx_pose guess = FFX_IDENTITY_POSE;
    double least = GOOD_FIT;
    for (size_t k = 0; k < cloth->colliders.count; k++) {
        const ffx_rigid_fit move = ffx_collider_pending_move(&cloth->colliders.items[k]);
        if (!(move.travel2 > 0))
            continue;
        const ffx_pose motion = ffx_rigid_fit_solve(&move, &FFX_IDENTITY_POSE, v3_all(0));
        const double error = ffx_rigid_fit_error(holds, &motion);
        if (error < least) {
            least = error;
            guess = motion;
        }
    }
    return ffx_rigid_fit_solve(holds, &guess, v3_unit(cloth->config.gravity));
}

/* One that was teleported along sweeps the remainder too, as the cloth has yet to go that way. */
static void carry_colliders(ffx_cloth *cloth, const ffx_pose *motion)
{
    for (size_t k = 0; k < cloth->colliders.count; k++) {
        ffx_collider *collider = &cloth->colliders.items[k];
        const ffx_rigid_fit move = ffx_collider_pending_move(collider);
        const double error = ffx_rigid_fit_error(&move, motion);
        if (error < 1)
            ffx_collider_carry(collider, motion);
        if (error < GOOD_FIT && collider->shape->body.mass == 0)
            collider->previous.teleports = collider->shape->teleports;
    }
}

/* Pins that stand are carried too, and get `seconds` to go back. */
static void carry_cloth(ffx_cloth *cloth, const ffx_pose *motion, double seconds)
{
    for (size_t k = 0; k < cloth->pin_count; k++) {
        const ffx_pin_track *track = &cloth->pin_history.tracks[k];
        ffx_pin_target *pin = &cloth->pin_targets[track->vertex];
        if (pin->time_left == 0)
            *pin = (ffx_pin_target){.target = track->position, .time_left = seconds};
        cloth->pins_move = true;
    }
    ffx_cloth_move_rigidly(cloth, motion, false);
    take_positions_from_host(cloth);
    ffx_cloth_update_tie_tracks(cloth);
}

static void record_sent_velocities(ffx_cloth *cloth, double dt)
{
    for (size_t k = 0; k < hold_count(cloth); k++) {
        const hold next = hold_at(cloth, k, dt);
        next.track->sent = next.sent;
    }
}

/* Holds that part ways have no rigid motion in common, and pull the cloth as any others do. */
static ffx_status jump_with_holds(ffx_cloth *cloth, double dt)
{
    float *turning_time = &cloth->pin_history.turning_time;
    const bool may = may_jump(cloth), turns = may && holds_turn_sharply(cloth, dt);
    /* Sharp turns that go on are a true spin, which the cloth must feel. */
    const bool snaps_round = turns && *turning_time < LONGEST_JUMP;
    bool jumps = snaps_round || (may && some_hold_jumps(cloth, v3_all(0), dt));
    if (jumps) {
        FFX_TRY(ffx_cloth_write_access(cloth));
        take_positions_from_host(cloth);
        ffx_cloth_update_tie_tracks(cloth);
        jumps = snaps_round || some_hold_jumps(cloth, mean_velocity_of_free_vertices(cloth), dt);
    }
    for (size_t k = 0; jumps && k < cloth->colliders.count; k++)
        FFX_TRY(ffx_collider_reserve_carry(cloth->handle.context, &cloth->colliders.items[k]));
    record_sent_velocities(cloth, dt);
    *turning_time = turns ? (float)fmin(*turning_time + dt, LONGEST_JUMP) : 0;
    if (!jumps)
        return FFX_OK;
    double seconds;
    const ffx_rigid_fit holds = move_of_holds(cloth, true, dt, &seconds);
    const ffx_pose motion = fit_motion(cloth, &holds);
    if (ffx_rigid_fit_error(&holds, &motion) < GOOD_FIT) {
        carry_colliders(cloth, &motion);
        carry_cloth(cloth, &motion, seconds);
    }
    return FFX_OK;
}

/* The strain limit */

/* The least strain with which the cloth reaches from each pin to the others, where the tracks are.
 */
static float strain_between_pins(const ffx_pin_history *history)
{
    float most2 = 1;
    for (size_t k = 0; k < history->span_count; k++) {
        const ffx_pin_span span = history->spans[k];
        const ffx_vec3 way =
            v3_sub(history->tracks[span.a].position, history->tracks[span.b].position);
        most2 = max_f(v3_dot(way, way) / (span.length * span.length), most2);
    }
    return min_f(sqrtf(most2) - 1, FFX_MAX_MAGNITUDE / HEADROOM);
}

/* What the pins, where their tracks are, need the strain limit raised by. */
static float needed_extra_strain(const ffx_cloth *cloth)
{
    const float setting = cloth->config.strain_limit;
    return max_f(HEADROOM * (strain_between_pins(&cloth->pin_history) - setting), 0);
}

/* The limit falls back gradually, or it would snap a sheet together whose pins let go. */
static void set_strain_limit(ffx_cloth *cloth, float extra_at_start, float extra_at_end, double dt)
{
    float *lasting = &cloth->pin_history.extra_strain;
    const float setting = cloth->config.strain_limit, early = max_f(extra_at_start, *lasting);
    cloth->strain_limit = setting > 0 ? setting + max_f(early, extra_at_end) : 0;
    const float left = early > LEAST_EXTRA ? early * (float)exp(-dt / RELAXATION) : 0;
    *lasting = setting > 0 ? max_f(left, extra_at_end) : 0;
}

ffx_status ffx_cloth_follow_pins(ffx_cloth *cloth, double dt)
{
    if (!(dt > 0))
        return FFX_OK;
    FFX_TRY(update_tracks(cloth));
    if (!cloth->pin_history.has_spans && cloth->config.strain_limit > 0)
        FFX_TRY(ffx_cloth_find_pin_spans(cloth));
    ffx_cloth_update_tie_tracks(cloth);
    FFX_TRY(jump_with_holds(cloth, dt));
    const float extra_at_start = needed_extra_strain(cloth);
    advance_tracks(cloth, dt);
    set_strain_limit(cloth, extra_at_start, needed_extra_strain(cloth), dt);
    return FFX_OK;
}

ffx_status ffx_pin_history_reserve(ffx_cloth *cloth)
{
    const size_t pin_count = (size_t)(4 * sqrt((double)cloth->vertex_count));
    FFX_TRY(FFX_RESERVE(cloth->handle.context, cloth->pin_history.tracks, pin_count));
    return ffx_cloth_reserve_pin_spans(cloth, pin_count);
}

void ffx_pin_history_free(ffx_pin_history *history)
{
    ffx_free(history->tracks);
    ffx_free(history->tie_tracks);
    ffx_free(history->tie_goals);
    ffx_free(history->spans);
    ffx_free(history->paths);
    ffx_free(history->to_landmark);
}

/* Checkpoints */

static void put_tracks(ffx_sink *sink, const ffx_pin_track *tracks, size_t count)
{
    ffx_put_u32(sink, (uint32_t)count);
    if (count > 0)
        ffx_put(sink, tracks, count * sizeof *tracks);
}

void ffx_pin_history_save(const ffx_pin_history *history, ffx_sink *sink)
{
    ffx_put_f32(sink, history->extra_strain);
    ffx_put_f32(sink, history->turning_time);
    put_tracks(sink, history->tracks, history->track_count);
}

void ffx_tie_tracks_save(const ffx_pin_history *history, ffx_sink *sink)
{
    put_tracks(sink, history->tie_tracks, history->tie_count);
}

static ffx_status read_tracks(const ffx_cloth *cloth, ffx_source *source, const uint8_t **tracks,
                              size_t *track_count)
{
    const uint32_t count = (uint32_t)cloth->vertex_count;
    *track_count = ffx_get_u32(source, "the count of tracks", count);
    *tracks = source->next;
    for (size_t k = 0, least = 0; k < *track_count; k++) {
        const uint32_t vertex = ffx_get_u32(source, "a track's vertex", count - 1);
        ffx_get_floats(source, "a track", 9, FLT_MAX);
        FFX_TRY(source->status);
        FFX_TRY(ffx_check_range("a track's vertex", vertex, (double)least, count - 1));
        least = vertex + 1;
    }
    return source->status;
}

ffx_status ffx_pin_history_read(ffx_cloth *cloth, ffx_source *source, ffx_pin_history_draft *draft)
{
    draft->extra_strain = ffx_get_f32(source, "the raised strain limit", 0, FFX_MAX_SAVED);
    draft->turning_time = ffx_get_f32(source, "the time of turning", 0, (float)LONGEST_JUMP);
    FFX_TRY(read_tracks(cloth, source, &draft->tracks, &draft->track_count));
    return FFX_GROW(cloth->handle.context, cloth->pin_history.tracks, draft->track_count);
}

ffx_status ffx_tie_tracks_read(ffx_cloth *cloth, ffx_source *source, ffx_pin_history_draft *draft)
{
    FFX_TRY(read_tracks(cloth, source, &draft->tie_tracks, &draft->tie_count));
    return ffx_cloth_reserve_tie_tracks(cloth);
}

void ffx_pin_history_apply(ffx_pin_history *history, const ffx_pin_history_draft *draft)
{
    history->extra_strain = draft->extra_strain;
    history->turning_time = draft->turning_time;
    history->track_count = draft->track_count;
    if (draft->track_count > 0)
        memcpy(history->tracks, draft->tracks, draft->track_count * sizeof *history->tracks);
    history->tie_count = draft->tie_count;
    if (draft->tie_count > 0)
        memcpy(history->tie_tracks, draft->tie_tracks, draft->tie_count * sizeof *history->tracks);
}
