/* The broad phase of a batch of particles: picks out the few whose paths may have met
 * a collider. */
#include "flip/collide/collide.h"

#include "bodies/deforming_mesh.h"
#include "exec/parallel.h"
#include "geometry/facets.h"
#include "math/box.h"
#include "math/wide.h"

ffx_box FFX_SIMD_FUNCTION(ffx_flip_bounds_of_paths)(const flip_paths *batch)
{
    float least[3], most[3];
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        wide low = wide_set(INFINITY), high = wide_set(-INFINITY);
        for (size_t lane = 0; lane < batch->count; lane += FFX_LANES) {
            /* Spare lanes become NaN, which min and max ignore. */
            const wide_int spare = ~wide_before(lane, batch->count);
            const wide from = wide_load(batch->from[axis] + lane);
            const wide to = wide_load(batch->to[axis] + lane);
            low = wide_min((wide)((wide_int)wide_min(from, to) | spare), low);
            high = wide_max((wide)((wide_int)wide_max(from, to) | spare), high);
        }
        least[axis] = wide_smallest(low);
        most[axis] = wide_largest(high);
    }
    return (ffx_box){v3(least[0], least[1], least[2]), v3(most[0], most[1], most[2])};
}

/* A SIMD vector of paths in a shape's own frame. Paths that stay `margin` metres from the shape
 * need no exact test. `lanes` has a bit for each lane in use. */
typedef struct packet {
    wide3 from, to;
    wide margin;
    unsigned lanes;
} packet;

FFX_INLINE wide3 to_local(const ffx_posed_shape *posed, wide3 point)
{
    const wide3 offset = wide3_sub(point, wide3_set(posed->position));
    return (wide3){wide3_dot(offset, wide3_set(posed->axes[0])),
                   wide3_dot(offset, wide3_set(posed->axes[1])),
                   wide3_dot(offset, wide3_set(posed->axes[2]))};
}

FFX_INLINE packet packet_of(const flip_paths *batch, size_t lane, const ffx_collider *collider,
                            float margin, bool swept)
{
    const ffx_substep_sweep *last_sweep = &collider->last_sweep;
    const wide3 from = wide3_load(batch->from, lane), to = wide3_load(batch->to, lane);
    packet paths = {to_local(swept ? &last_sweep->before : &collider->posed, from),
                    to_local(&collider->posed, to), wide_set(margin),
                    wide_bits(wide_before(lane, batch->count))};
    /* In the frame of a shape that turns, a straight path is bent. */
    if (swept && last_sweep->angle > 0) {
        const wide3 motion = wide3_sub(paths.to, paths.from);
        const wide arm =
            wide_sqrt(wide_max(wide3_dot(paths.from, paths.from), wide3_dot(paths.to, paths.to))) +
            v3_length(last_sweep->arm);
        paths.margin += last_sweep->angle *
                        (wide_sqrt(wide3_dot(motion, motion)) + last_sweep->angle * arm) / 2;
    }
    if (swept && ffx_deforming_mesh_is_moving(collider->deforming_mesh))
        paths.margin += collider->deforming_mesh->speed * last_sweep->seconds;
    return paths;
}

/* The lanes whose paths come within their margin of the solid's tangent plane nearest to `point`. A
 * convex solid lies behind each such plane, so the other paths are clear of it. In 2D, this holds
 * only if `point` is outside the solid. */
FFX_INLINE unsigned near_tangent_plane(const packet *paths, const ffx_posed_shape *posed,
                                       ffx_vec3 point)
{
    ffx_vec3 normal;
    const float distance = ffx_posed_distance(posed, point, &normal);
    if (posed->dimensions == 2 && distance < 0)
        return paths->lanes;
    const wide3 origin = wide3_set(ffx_posed_to_local(posed, point));
    const wide3 out = wide3_set(ffx_posed_rotate_to_local(posed, normal));
    const wide height = wide_min(wide3_dot(wide3_sub(paths->from, origin), out),
                                 wide3_dot(wide3_sub(paths->to, origin), out));
    return paths->lanes & ~wide_bits(height + distance >= paths->margin);
}

FFX_INLINE wide_int near_plane_of(const ffx_facet *facet, wide3 from, wide3 to, wide margin)
{
    const ffx_vec3 *c = facet->corners;
    const ffx_vec3 normal = v3_cross(v3_sub(c[1], c[0]), v3_sub(c[2], c[0]));
    const wide3 origin = wide3_set(c[0]), out = wide3_set(normal);
    const wide start = wide3_dot(wide3_sub(from, origin), out);
    const wide end = wide3_dot(wide3_sub(to, origin), out), reach = margin * v3_length(normal);
    return (wide_min(start, end) <= reach) & (wide_max(start, end) >= -reach);
}

/* The lanes whose paths may come within their margin of a triangle. All lanes traverse the mesh's
 * BVH together. */
static unsigned near_facets(const packet *paths, ffx_facets mesh)
{
    const wide scale = wide_set(1 / mesh.unit), margin = paths->margin * scale;
    const wide3 from = wide3_scale(wide3_sub(paths->from, wide3_set(mesh.centre)), scale);
    const wide3 to = wide3_scale(wide3_sub(paths->to, wide3_set(mesh.centre)), scale);
    const wide3 low = {wide_min(from.x, to.x) - margin, wide_min(from.y, to.y) - margin,
                       wide_min(from.z, to.z) - margin};
    const wide3 high = {wide_max(from.x, to.x) + margin, wide_max(from.y, to.y) + margin,
                        wide_max(from.z, to.z) + margin};
    const ffx_bvh_node *nodes = mesh.oriented->bvh.nodes;
    unsigned clear = paths->lanes;
    for (size_t at = 0; clear && at < mesh.oriented->bvh.node_count;) {
        const ffx_bvh_node *node = &nodes[at];
        const ffx_box box = node->bounds;
        const unsigned touching =
            clear &
            wide_bits((low.x <= box.upper.x) & (high.x >= box.lower.x) & (low.y <= box.upper.y) &
                      (high.y >= box.lower.y) & (low.z <= box.upper.z) & (high.z >= box.lower.z));
        at = touching ? at + 1 : node->after;
        if (touching && node->item != FFX_BVH_NONE)
            clear &= ~(touching & wide_bits(near_plane_of(&mesh.oriented->facets[node->item], from,
                                                          to, margin)));
    }
    return paths->lanes & ~clear;
}

static bool lies_in(const ffx_posed_shape *posed, const flip_paths *batch, size_t n)
{
    const ffx_vec3 point = v3_load(batch->to, n);
    return box_contains(posed->bounds, point) && ffx_posed_contains(posed, point);
}

/* A bit for each particle that may lie inside a solid mesh. Particles get in without crossing a
 * triangle if the mesh teleports or has holes, and then each is tested. Otherwise only the user can
 * have put them there, so one test stands for `stride` consecutive particles. */
static uint64_t within_mesh(const flip_paths *batch, const ffx_collider *collider,
                            const ffx_oriented_mesh *oriented)
{
    const ffx_posed_shape *posed = &collider->posed;
    const bool jumped =
        !collider->previous.exists || collider->shape->teleports != collider->previous.teleports;
    const size_t stride = jumped || (!oriented->closed && !posed->mesh_query) ? 1
                          : posed->mesh_query                                 ? 32
                                                                              : 8;
    uint64_t bits = 0;
    for (size_t n = 0; n < batch->count; n += stride)
        if (lies_in(posed, batch, n))
            bits |= ((UINT64_C(1) << stride) - 1) << n;
    return bits & low_bits(batch->count);
}

uint64_t FFX_SIMD_FUNCTION(ffx_flip_paths_near)(const flip_paths *batch,
                                                const ffx_collider *collider, float margin,
                                                bool swept)
{
    const ffx_posed_shape *posed = &collider->posed;
    const bool is_mesh = posed->geometry->kind == FFX_SHAPE_MESH;
    const ffx_facets mesh = is_mesh ? ffx_posed_facets(posed) : (ffx_facets){0};
    swept &= collider->last_sweep.moved != 0;
    uint64_t near =
        is_mesh && !ffx_posed_is_shell(posed) ? within_mesh(batch, collider, mesh.oriented) : 0;
    for (size_t lane = 0; lane < batch->count; lane += FFX_LANES) {
        const packet paths = packet_of(batch, lane, collider, margin, swept);
        near |= (uint64_t)(is_mesh ? near_facets(&paths, mesh)
                                   : near_tangent_plane(&paths, posed, v3_load(batch->to, lane)))
                << lane;
    }
    return near;
}

void FFX_SIMD_FUNCTION(ffx_flip_stop_at_colliders)(const ffx_flip *flip, size_t worker,
                                                   float *const from[3], size_t first, size_t count)
{
    float *const *position = flip->set->position;
    const flip_paths batch = {{from[0], from[1], from[2]},
                              {position[0] + first, position[1] + first, position[2] + first},
                              count};
    /* Less than the clearance, so that a particle at rest on a collider needs no exact test. */
    const float margin = 0.95f * flip->scales.clearance;
    const ffx_box bounds = FFX_SIMD_FUNCTION(ffx_flip_bounds_of_paths)(&batch);
    const ffx_vec3 farthest = v3_max(v3_abs(bounds.lower), v3_abs(bounds.upper));
    /* Far from the origin, the rounding error of positions may exceed the margin. */
    const float reach = max_f(margin, 1e-6f * v3_length(farthest));
    uint64_t near = 0;
    for (uint32_t cursor = 0, i;
         ffx_colliders_next(&flip->colliders, box_expand(bounds, reach), &cursor, &i);)
        near |=
            FFX_SIMD_FUNCTION(ffx_flip_paths_near)(&batch, &flip->colliders.items[i], reach, true);
    for (; near; near &= near - 1) {
        const size_t n = (size_t)__builtin_ctzll(near);
        ffx_flip_collide(flip, worker, first + n, v3_load(from, n));
    }
}
