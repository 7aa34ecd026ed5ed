/* Cloth that has come to rest sleeps until something disturbs it. */
#ifndef FFX_CLOTH_SLEEP_SLEEP_H
#define FFX_CLOTH_SLEEP_SLEEP_H

#include "libfluidfx.h"

#include <stdbool.h>

typedef struct ffx_cloth_sleep {
    bool asleep;
} ffx_cloth_sleep;

/* Every call that changes a cloth, or what acts on it, calls this. */
void ffx_cloth_wake(ffx_cloth *cloth);
void ffx_cloth_sleep_free(ffx_cloth_sleep *sleep);

#endif
