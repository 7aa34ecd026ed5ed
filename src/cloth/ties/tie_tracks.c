/* Finds where a cloth's attachments and skin are about to take it, for jumps.c. */
#include "bodies/deforming_mesh.h"
#include "cloth/cloth.h"
#include "core/memory.h"

ffx_status ffx_cloth_reserve_tie_tracks(ffx_cloth *cloth)
{
    ffx_pin_history *history = &cloth->pin_history;
    FFX_TRY(FFX_GROW(cloth->handle.context, history->tie_tracks, cloth->vertex_count));
    return FFX_GROW(cloth->handle.context, history->tie_goals, cloth->vertex_count);
}

/* Where an attachment is with its shape at `pose`. `vertices` is NULL unless that is deformed. */
static ffx_vec3 place_of(const ffx_attachment *attachment, const ffx_shape *shape,
                         const ffx_pose *pose, const ffx_vec3 *vertices)
{
    ffx_vec3 point = attachment->point;
    if (vertices && attachment->facet != FFX_BVH_NONE) {
        const ffx_facet facet = ffx_facet_of(vertices, shape->mesh.triangles[attachment->facet]);
        point = v3_add(ffx_facet_blend(&facet, attachment->weights),
                       ffx_frame_rotate_to_world(ffx_facet_frame(&facet), attachment->offset));
    }
    return d3_rounded(ffx_pose_apply(pose, d3_of(point)));
}

/* The goal leaves out the motion of the shape's own velocity, which is never a jump. */
static ffx_tie_goal goal_of(const ffx_collider *collider, const ffx_attachment *attachment)
{
    const ffx_shape *shape = collider->shape;
    return (ffx_tie_goal){place_of(attachment, shape, &shape->pose, shape->mesh.vertices),
                          !collider->previous.exists ||
                              collider->previous.teleports != shape->teleports};
}

/* A vertex that is on a device is where the last step left its collider. One on the host may have
 * been attached or moved since. */
static ffx_vec3 position_of(const ffx_cloth *cloth, const ffx_attachment *attachment)
{
    const ffx_collider *collider = &cloth->colliders.items[attachment->collider];
    if (!cloth->residency.valid_on_device)
        return cloth->position[attachment->vertex].xyz;
    if (!collider->previous.exists)
        return goal_of(collider, attachment).target;
    const bool is_deformed = collider->shape->mesh.vertices && collider->deforming_mesh;
    return place_of(attachment, collider->shape, &collider->previous.end,
                    is_deformed ? collider->deforming_mesh->start : NULL);
}

/* A track that was another vertex's starts from rest. */
static void set_track(ffx_pin_history *history, size_t k, uint32_t vertex, ffx_vec3 position,
                      ffx_tie_goal goal)
{
    ffx_pin_track *track = &history->tie_tracks[k];
    if (k >= history->tie_count || track->vertex != vertex)
        *track = (ffx_pin_track){.vertex = vertex};
    track->position = position;
    history->tie_goals[k] = goal;
}

void ffx_cloth_update_tie_tracks(ffx_cloth *cloth)
{
    const ffx_cloth_ties *ties = &cloth->ties;
    const ffx_skin *skin = &ties->skin;
    ffx_pin_history *history = &cloth->pin_history;
    size_t count = 0, next = 0;
    for (uint32_t i = 0; i < cloth->vertex_count && (skin->to || next < ties->attachment_count);
         i++) {
        if (next < ties->attachment_count && ties->attachments[next].vertex == i) {
            const ffx_attachment *attachment = &ties->attachments[next++];
            set_track(history, count++, i, position_of(cloth, attachment),
                      goal_of(&cloth->colliders.items[attachment->collider], attachment));
        } else if (skin->to && skin->to[i].w < INFINITY && ffx_cloth_inverse_mass(cloth, i) > 0) {
            set_track(history, count++, i, skin->from[i].xyz,
                      (ffx_tie_goal){.target = skin->to[i].xyz});
        }
    }
    history->tie_count = count;
}
