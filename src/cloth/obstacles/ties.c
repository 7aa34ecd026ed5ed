/* Makes the contacts that stand for a cloth's ties in one run, on the CPU. */
#include "cloth/obstacles/obstacles.h"
#include "cloth/obstacles/tie_math.h"

static ffx_status add_tie(ffx_cloth_run *run, const ffx_cloth_member *member,
                          const ffx_found_contact *tie, ffx_collider *collider, bool again)
{
    const size_t vertex = member->first + tie->vertex[0];
    if (tie->kind == FFX_CONTACT_ANCHOR)
        run->flags[vertex] |= FFX_VERTEX_ANCHORED;
    if (!again)
        run->motion[vertex].xyz =
            motion_within_tie(tie, run->start[vertex].xyz, run->motion[vertex].xyz, run->length);
    return ffx_contacts_add_found(run, member, tie, 1, collider);
}

static ffx_status find_attachments(ffx_cloth_run *run, const ffx_cloth_member *member)
{
    const ffx_cloth *cloth = member->cloth;
    collider_pair pair = {0};
    for (size_t k = 0; k < cloth->ties.attachment_count; k++) {
        const ffx_attachment attachment = cloth->ties.attachments[k];
        ffx_collider *collider = &cloth->colliders.items[attachment.collider];
        if (pair.collider != collider)
            pair = pair_with_collider(collider, 0, run->length, member->thickness, 0);
        const ffx_found_contact tie = attachment_contact(&pair, attachment);
        FFX_TRY(add_tie(run, member, &tie, collider, false));
    }
    return FFX_OK;
}

static ffx_status find_skin(ffx_cloth_run *run, const ffx_cloth_member *member, bool again)
{
    const ffx_skin skin = member->cloth->ties.skin;
    const skin_time time = {run->length, run->step, run->step_fraction};
    for (uint32_t i = 0, at = member->first; i < member->cloth->vertex_count; i++, at++) {
        ffx_found_contact tie;
        if (run->start[at].w > 0 && ffx_is_searched(run->flags[at], again) &&
            find_skin_contact(i, skin.from[i], skin.to[i], time, run->start[at].xyz,
                              run->motion[at].xyz, member->thickness, &tie))
            FFX_TRY(add_tie(run, member, &tie, NULL, again));
    }
    return FFX_OK;
}

static ffx_status find_stitches(ffx_cloth_run *run, const ffx_cloth_member *member)
{
    const ffx_cloth_ties *ties = &member->cloth->ties;
    const ffx_vec4 *start = run->start + member->first;
    for (size_t k = 0; k < ties->stitch_count; k++) {
        const ffx_stitch stitch = ties->stitches[k];
        const ffx_found_contact tie =
            stitch_contact(stitch, start[stitch.a].xyz, start[stitch.b].xyz, member->thickness);
        FFX_TRY(ffx_contacts_add_found(run, member, &tie, 1, NULL));
    }
    return FFX_OK;
}

ffx_status ffx_find_tie_contacts(ffx_cloth_run *run, const ffx_cloth_member *member, bool again)
{
    if (!again) {
        FFX_TRY(find_attachments(run, member));
        FFX_TRY(find_stitches(run, member));
    }
    return member->cloth->ties.skin.to ? find_skin(run, member, again) : FFX_OK;
}
