/* An emitter, for its own files. */
#ifndef FFX_PARTICLES_EMITTER_H
#define FFX_PARTICLES_EMITTER_H

#include "core/context.h"

struct ffx_emitter {
    ffx_handle handle;
    ffx_emitter_config config;
    ffx_emitter_stats stats;
    double progress; /* Towards the next layer, from 0 to 1. */
    struct layer_point *layer;
    size_t layer_count;
    int layer_dimensions;
};

ffx_status ffx_emitter_read_config(ffx_emitter_config *into, const ffx_emitter_config *config);

#endif
