/* Finds how a collider is about to move, and takes a jump out of that move. */
#include "bodies/host/carry.h"

#include "bodies/deforming_mesh.h"
#include "math/box.h"

enum {
    MESH_SAMPLES = 256
};

static void add_point(ffx_rigid_fit *fit, const ffx_collider *collider, ffx_vec3 from, ffx_vec3 to)
{
    ffx_rigid_fit_add(fit, d3_rounded(ffx_pose_apply(&collider->previous.end, d3_of(from))),
                      d3_rounded(ffx_pose_apply(&collider->shape->pose, d3_of(to))));
}

/* The shape's box in its local frame. A half-space has none, and gets one of a metre. */
static ffx_box local_bounds(const ffx_shape *shape)
{
    const ffx_vec3 center = shape->geometry.center;
    return shape->geometry.kind == FFX_SHAPE_HALF_SPACE
               ? box_expand((ffx_box){center, center}, 0.5f)
               : ffx_posed_shape_at(shape, 3, &FFX_IDENTITY_POSE, v3_all(0), v3_all(0)).bounds;
}

ffx_rigid_fit ffx_collider_pending_move(const ffx_collider *collider)
{
    const ffx_shape_mesh *mesh = &collider->shape->mesh;
    ffx_rigid_fit fit = {0};
    if (!collider->previous.exists)
        return fit;
    if (mesh->vertices) {
        const ffx_vec3 *start =
            collider->deforming_mesh ? collider->deforming_mesh->start : mesh->rest_vertices;
        for (size_t t = 0; t < mesh->triangle_count; t += mesh->triangle_count / MESH_SAMPLES + 1) {
            const uint32_t corners[3] = {mesh->triangles[t].a, mesh->triangles[t].b,
                                         mesh->triangles[t].c};
            for (int k = 0; k < 3; k++)
                add_point(&fit, collider, start[corners[k]], mesh->vertices[corners[k]]);
        }
        return fit;
    }
    const ffx_box bounds = local_bounds(collider->shape);
    for (int corner = 0; corner < 8; corner++)
        add_point(&fit, collider, ffx_box_corner(bounds, corner), ffx_box_corner(bounds, corner));
    return fit;
}

ffx_status ffx_collider_reserve_carry(ffx_context *context, ffx_collider *collider)
{
    return collider->shape->mesh.vertices && !collider->deforming_mesh
               ? ffx_deforming_mesh_create(context, collider->shape, &collider->deforming_mesh)
               : FFX_OK;
}

/* A deformed mesh may jump by its pose, by its vertices or by both. It starts at its new pose, and
 * its vertices make up the difference. */
void ffx_collider_carry(ffx_collider *collider, const ffx_pose *motion)
{
    const ffx_shape *shape = collider->shape;
    ffx_pose *end = &collider->previous.end;
    *end = ffx_pose_product(motion, end);
    collider->asleep = false;
    if (!shape->mesh.vertices)
        return;
    const ffx_pose to_local = ffx_pose_inverse(&shape->pose),
                   change = ffx_pose_product(&to_local, end);
    ffx_vec3 *start = collider->deforming_mesh->start;
    for (size_t i = 0; i < shape->mesh.vertex_count; i++)
        start[i] = d3_rounded(ffx_pose_apply(&change, d3_of(start[i])));
    *end = shape->pose;
}
