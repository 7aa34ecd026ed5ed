/* What ties a cloth to a character besides its pins: a skin, attachments to shapes, and the
 * stitches of seams that are still open. */
#ifndef FFX_CLOTH_TIES_TIES_H
#define FFX_CLOTH_TIES_TIES_H

#include "cloth/ties/attachment_math.h"
#include "exec/device/records.h"

/* Each vertex stays within w metres of xyz, which goes steadily from `from` to `to` in a step. w is
 * infinite for a free vertex. Both arrays have the same w, and one more record, which is free. */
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

#ifndef FFX_ON_DEVICE

typedef struct ffx_cloth_ties {
    ffx_skin skin;
    ffx_attachment *attachments; /* By rising vertex, and at most one for each. */
    ffx_stitch *stitches;
    size_t attachment_count, stitch_count;
    ffx_pose teleport; /* The motion of all teleports since the last step, if there were any. */
    bool has_teleported;
} ffx_cloth_ties;

void ffx_cloth_ties_free(ffx_cloth_ties *ties);
/* After a step that advanced: the skin's targets have arrived. */
void ffx_cloth_ties_end_step(ffx_cloth *cloth);

/* The index of `shape` among the cloth's colliders, or their count if it is none of them. */
uint32_t ffx_cloth_collider_index(const ffx_cloth *cloth, const ffx_shape *shape);
/* End the attachments of these vertices, and those to a collider that has left the list. */
void ffx_cloth_detach_vertices(ffx_cloth *cloth, const uint32_t *indices, size_t count);
void ffx_cloth_detach_collider(ffx_cloth *cloth, uint32_t collider);
/* Moves attachments to the representatives of new welds. `spare` has room for all of them. */
void ffx_cloth_weld_attachments(ffx_cloth *cloth, ffx_attachment *spare);

/* Before a step: welds the stitches that have closed, which replaces the cloth's tables. A failure
 * changes nothing. */
ffx_status ffx_cloth_close_seams(ffx_cloth *cloth);

/* Rotates the cloth about the origin and then translates it, with its velocities, its pins and
 * where its skin is. Where pins and skin are bound for moves too if `with_targets`, and otherwise
 * stays. It needs write access, and leaves the colliders alone. */
void ffx_cloth_move_rigidly(ffx_cloth *cloth, const ffx_pose *motion, bool with_targets);
/* Before a step that takes time. After a teleport, the colliders that have jumped with the cloth
 * sweep only the rest of their move, and any others that have moved sweep none of it. */
ffx_status ffx_cloth_finish_teleport(ffx_cloth *cloth);

#endif

#endif
