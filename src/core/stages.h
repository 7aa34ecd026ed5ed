/* Wall-clock time per stage of a step. */
#ifndef FFX_CORE_STAGES_H
#define FFX_CORE_STAGES_H

#include "core/error.h"
#include "platform/clock.h"

enum {
    FFX_MAX_STAGES = 24
};

typedef struct ffx_stages {
    double seconds[FFX_MAX_STAGES];
    double last_lap;
} ffx_stages;

/* Zeroes the times and starts the clock. */
void ffx_stages_start(ffx_stages *stages);
/* Charges the time since the last lap to `stage`. */
void ffx_stages_lap(ffx_stages *stages, int stage);

/* The bodies of ffx_X_stage_name and ffx_X_get_stage_time. `names` ends with NULL. */
const char *ffx_stages_name(const char *const *names, size_t index);
ffx_status ffx_stages_get(const ffx_stages *stages, const char *const *names, const char *name,
                          double *seconds);

#endif
