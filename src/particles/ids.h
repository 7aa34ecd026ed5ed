/* Checks that particle ids are unique, when a caller or a checkpoint gives them. */
#ifndef FFX_PARTICLES_IDS_H
#define FFX_PARTICLES_IDS_H

#include "math/vec.h"
#include "storage/stream.h"

/* The largest `next_id` that a checkpoint may hold. A caller's ids are below 2^63, and this leaves
 * room for generated ones after them. */
#define FFX_MAX_NEXT_ID (UINT64_C(3) << 62)

/* FFX_ERROR_ARGUMENT unless `ids` are below 2^63, and differ from each other and from the set's. */
ffx_status ffx_check_new_ids(const ffx_particles *set, const uint64_t *ids, size_t count);

/* Reads `count` ids, which must be unique and below `next_id`. `*ids` points into the source. */
ffx_status ffx_get_ids(ffx_context *context, ffx_source *source, size_t count, uint64_t next_id,
                       const uint8_t **ids);

#endif
