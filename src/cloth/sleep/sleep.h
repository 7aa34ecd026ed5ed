/* Cloth that has come to rest sleeps until something disturbs it. docs/methods/cloth-sleep.md has
 * the method. */
#ifndef FFX_CLOTH_SLEEP_SLEEP_H
#define FFX_CLOTH_SLEEP_SLEEP_H

#include "storage/stream.h"

/* How long a cloth that is awake has been at rest. Its positions are sampled now and then. */
typedef struct ffx_rest_timer {
    double since_sample, at_rest; /* Seconds. */
    float early_speed;            /* The highest in the first half of `at_rest`, per sleep_speed. */
    bool has_sample;
} ffx_rest_timer;

/* What a cloth keeps while it is asleep. */
typedef struct ffx_sleep_record {
    uint64_t surroundings; /* A hash of the cloths that it is stepped with, and the bodies on it. */
    ffx_vec3 pin_force;    /* Newtons. */
    float body_travel;     /* Metres that the bodies on it have crept. */
} ffx_sleep_record;

typedef struct ffx_cloth_sleep {
    bool asleep; /* If so, the host has the cloth's state. */
    ffx_rest_timer timer;
    ffx_sleep_record record;
    ffx_vec3 *sample; /* Per vertex. */
    ffx_box bounds;   /* Of the vertices, at the last sample or while it is asleep. */
} ffx_cloth_sleep;

/* Every call that changes a cloth, or what acts on it, calls this. So does every step with a
 * liquid. Changes of the pins' targets and of the colliders' shapes need not. */
void ffx_cloth_wake(ffx_cloth *cloth);

ffx_status ffx_cloth_sleep_reserve(ffx_cloth *cloth);
void ffx_cloth_sleep_free(ffx_cloth_sleep *sleep);

/* A checkpoint's part, read and checked. Zeroed, it stands for a cloth that has just been woken. */
typedef struct ffx_sleep_draft {
    bool asleep;
    ffx_rest_timer timer;
    ffx_sleep_record record;
    const uint8_t *sample; /* In the source. */
} ffx_sleep_draft;

void ffx_cloth_sleep_save(const ffx_cloth *cloth, ffx_sink *sink);
ffx_status ffx_cloth_sleep_read(const ffx_cloth *cloth, ffx_source *source, ffx_sleep_draft *draft);
/* The rest of the cloth must have been restored. */
void ffx_cloth_sleep_apply(ffx_cloth *cloth, const ffx_sleep_draft *draft);

#endif
