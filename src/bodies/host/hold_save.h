/* A body's last step within a checkpoint's list of colliders. */
#ifndef FFX_BODIES_HOST_HOLD_SAVE_H
#define FFX_BODIES_HOST_HOLD_SAVE_H

#include "bodies/host/hold.h"
#include "storage/stream.h"

void ffx_put_body_step(ffx_sink *sink, const ffx_body_step *step);
void ffx_get_body_step(ffx_source *source, ffx_body_step *step);

#endif
