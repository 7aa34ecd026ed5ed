/* What a cloth does when its pins go where it cannot follow by being pulled: it jumps with them, or
 * lets them stretch it. */
#ifndef FFX_CLOTH_TIES_JUMPS_H
#define FFX_CLOTH_TIES_JUMPS_H

#include "storage/stream.h"

/* A pin in the last step. The host keeps this, so that it need not ask a device. */
typedef struct ffx_pin_track {
    uint32_t vertex;
    ffx_vec3 position; /* At the step's end. */
    ffx_vec3 velocity; /* The mean over the step, without a jump. */
    ffx_vec3 sent;     /* The velocity at which it set out, with a jump. */
} ffx_pin_track;

/* Two pins, as indices of their tracks, and the metres between them along the springs at rest. */
typedef struct ffx_pin_span {
    uint32_t a, b;
    float length;
} ffx_pin_span;

typedef struct ffx_pin_history {
    ffx_pin_track *tracks; /* By rising vertex. */
    size_t track_count;
    float extra_strain; /* What is left of the last step's addition to the strain limit. */

    /* The rest follows from the pins and the springs, and is not saved. */
    ffx_pin_span *spans;
    size_t span_count;
    bool has_spans;
} ffx_pin_history;

/* Called before each step of `dt` seconds, before the colliders begin theirs. */
ffx_status ffx_cloth_follow_pins(ffx_cloth *cloth, double dt);

#endif
