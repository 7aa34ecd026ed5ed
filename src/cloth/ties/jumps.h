/* What a cloth does when its pins or ties go where it cannot follow by being pulled: it jumps with
 * them, or lets pins stretch it. docs/methods/cloth-sleep.md has the method. */
#ifndef FFX_CLOTH_TIES_JUMPS_H
#define FFX_CLOTH_TIES_JUMPS_H

#include "storage/stream.h"

/* A pin or tie in the last step. The host keeps this, so that it need not ask a device. */
typedef struct ffx_pin_track {
    uint32_t vertex;
    ffx_vec3 position; /* At the step's end. */
    ffx_vec3 velocity; /* The mean over the step, without a jump. */
    ffx_vec3 sent;     /* The velocity at which it set out, with a jump. */
} ffx_pin_track;

/* Where an attachment or a skin's target is about to go. */
typedef struct ffx_tie_goal {
    ffx_vec3 target;
    bool is_sudden; /* Its shape appears there, without a sweep. */
} ffx_tie_goal;

/* Two pins, as indices of their tracks, and the metres between them along the springs at rest. */
typedef struct ffx_pin_span {
    uint32_t a, b;
    float length;
} ffx_pin_span;

typedef struct ffx_pin_history {
    ffx_pin_track *tracks; /* By rising vertex. */
    size_t track_count;
    /* Of the unpinned vertices with an attachment or else a bound in the skin, by rising vertex. */
    ffx_pin_track *tie_tracks;
    size_t tie_count;
    float extra_strain; /* What is left of the last step's addition to the strain limit. */
    float turning_time; /* Seconds for which every step has begun with a sharp turn. */

    /* The rest follows from the pins, the ties and the springs, and is not saved. */
    ffx_tie_goal *tie_goals; /* Per tie track. */
    ffx_pin_span *spans;
    size_t span_count;
    bool has_spans;
    struct ffx_tether *paths; /* Scratch, per vertex. */
    /* Scratch, per track: metres to the nearest landmark, or 0 if the pin holds no free vertex. */
    float *to_landmark;
} ffx_pin_history;

/* Called before each step of `dt` seconds, before the colliders begin theirs. It carries the cloth
 * along with pins and ties that jump, and sets cloth->strain_limit. */
ffx_status ffx_cloth_follow_pins(ffx_cloth *cloth, double dt);

/* Must come before the cloth gets an attachment or a skin. */
ffx_status ffx_cloth_reserve_tie_tracks(ffx_cloth *cloth);
/* Gives each tie a track that says where it is, and a goal. */
void ffx_cloth_update_tie_tracks(ffx_cloth *cloth);

/* Whether no pin has anywhere to go. The host must have the cloth's state. */
bool ffx_cloth_pins_stand(const ffx_cloth *cloth);

/* Makes room for pins all round a square cloth, so that only a step with more allocates. */
ffx_status ffx_pin_history_reserve(ffx_cloth *cloth);
void ffx_pin_history_free(ffx_pin_history *history);

/* A checkpoint's part, read and checked. Zeroed, it stands for a cloth that has taken no step. */
typedef struct ffx_pin_history_draft {
    const uint8_t *tracks, *tie_tracks; /* In the source. */
    size_t track_count, tie_count;
    float extra_strain, turning_time;
} ffx_pin_history_draft;

void ffx_pin_history_save(const ffx_pin_history *history, ffx_sink *sink);
ffx_status ffx_pin_history_read(ffx_cloth *cloth, ffx_source *source, ffx_pin_history_draft *draft);
void ffx_tie_tracks_save(const ffx_pin_history *history, ffx_sink *sink);
ffx_status ffx_tie_tracks_read(ffx_cloth *cloth, ffx_source *source, ffx_pin_history_draft *draft);
void ffx_pin_history_apply(ffx_pin_history *history, const ffx_pin_history_draft *draft);

#endif
