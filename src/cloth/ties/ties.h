/* What ties a cloth to a character besides its pins: a skin, attachments to shapes, and the
 * stitches of seams that are still open. */
#ifndef FFX_CLOTH_TIES_TIES_H
#define FFX_CLOTH_TIES_TIES_H

#include "cloth/ties/attachment_math.h"
#include "exec/device/records.h"

/* Each vertex stays within w metres of xyz, which goes steadily from `from` to `to` in a step. w is
 * infinite for a free vertex. Both arrays have one more record, which is free. */
typedef struct ffx_skin {
    ffx_vec4 *from, *to; /* NULL without a skin. */
} ffx_skin;

/* Two vertices that are drawn together until they can be welded. */
typedef struct ffx_stitch {
    uint32_t a, b;
} ffx_stitch;

/* A stitch shortens at this speed in m/s, down to so many gaps between layers. */
#define FFX_STITCH_SPEED 1.0f
#define FFX_STITCH_GAPS 1.5f

typedef struct ffx_cloth_ties {
    ffx_skin skin;
    ffx_attachment *attachments; /* By rising vertex, and at most one for each. */
    ffx_stitch *stitches;
    size_t attachment_count, stitch_count;
} ffx_cloth_ties;

#endif
