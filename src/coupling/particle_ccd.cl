/* The kernels of contact/particle_ccd.h.
 *
 * Where a particle is put depends on no other, but impacts share vertices, and the CPU takes them
 * one at a time. Here they all happen at once, each against its share of the vertices' mass, as
 * penalty contacts do. A lone impact is the same as on the CPU, and no crowd of them can gain
 * energy. */
#include "cloth/apply_impulse.clh"
#include "coupling/coupling.clh"

#include "contact/particle_ccd_math.h"
#include "coupling/coupling_kernels.h"
#include "math/ccd_math.h"

FFX_DEVICE_KERNEL(list_candidates)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const float margin = CCD_MARGIN * spacing;
    const ffx_path path = {starts[i].xyz, ends[i].xyz};
    if (!v3_is_finite(path.end)) /* The substep will fail. */
        return;
    const ffx_box way = path_bounds(path, margin);
    for (uint32_t cursor = 0, t; ffx_bvh_walk(nodes, node_count, way, &cursor, &t);) {
        const ffx_facet from = facet_at(marked, triangles[t]),
                        to = facet_at(vertices, triangles[t]);
        if (may_meet(&from, &to, path.start, path.end, margin)) {
            candidates[add_atomically(&report->candidates, 1u)] = i;
            return;
        }
    }
}

typedef struct swept_surface {
    GLOBAL const ffx_bvh_node *nodes;
    uint32_t node_count;
    GLOBAL const ffx_triangle *triangles;
    GLOBAL const ffx_vec4 *marked, *vertices;
} swept_surface;

static inline ccd_hit first_hit(swept_surface cloth, ffx_path path, float thickness)
{
    const ffx_box way = path_bounds(path, thickness);
    ccd_hit first = {.crossing = {.time = INFINITY}};
    for (uint32_t cursor = 0, t; ffx_bvh_walk(cloth.nodes, cloth.node_count, way, &cursor, &t);) {
        const ffx_triangle face = cloth.triangles[t];
        ccd_hit next = {.triangle = t, .corner = {face.a, face.b, face.c}};
        ffx_path corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] =
                (ffx_path){cloth.marked[next.corner[c]].xyz, cloth.vertices[next.corner[c]].xyz};
        if (find_crossing(path, corners, thickness, WIDE_EDGES, &next.crossing) &&
            comes_first(&next, &first))
            first = next;
    }
    return first;
}

static inline float speed_unit(ffx_penalty_units units)
{
    return sqrtf(units.weight * units.spacing);
}

/* Puts back the candidates that crossed. It runs twice, and finds the same hits. The first run only
 * sums the weights at the vertices. */
FFX_DEVICE_KERNEL(resolve_crossing)
{
    const swept_surface cloth = {nodes, node_count, triangles, marked, vertices};
    for (uint32_t k = thread_index(); k < report->candidates; k += thread_count()) {
        const uint32_t i = candidates[k];
        ffx_path path = {starts[i].xyz, ends[i].xyz};
        ffx_vec3 velocity = velocities[i].xyz;
        int attempt = 0;
        for (; attempt < CCD_ATTEMPTS; attempt++) {
            const ccd_hit hit = first_hit(cloth, path, CCD_HIT * units.spacing);
            if (hit.crossing.time > 1)
                break;
            const cloth_point on_cloth = cloth_point_on(
                triangles[hit.triangle], hit.crossing.weight[1], hit.crossing.weight[2]);
            path.end = end_after_hit(path, interpolate(vertices, &on_cloth), hit.crossing.normal,
                                     walls, units.spacing, attempt);
            if (weights_only) {
                add_weights(sums, &on_cloth);
                continue;
            }
            const ffx_vec3 change = impact_impulse(
                v3_sub(interpolate(vertex_velocities, &on_cloth), velocity), hit.crossing.normal,
                mobility_at(sums, vertices, &on_cloth, units.mass));
            velocity = v3_add(velocity, change);
            add_push(sums, &on_cloth, v3_scale(change, -1 / speed_unit(units)));
        }
        if (weights_only || attempt == 0)
            continue;
        add_atomically(&report->corrections, 1u);
        max_atomically(&report->shift, ffx_to_ordered_float(v3_distance(ends[i].xyz, path.end)));
        ends[i].xyz = path.end;
        velocities[i].xyz = velocity;
    }
}

FFX_DEVICE_KERNEL(apply_impacts)
{
    const uint32_t a = thread_index();
    if (a < vertex_count && report->corrections > 0)
        cloth_apply_impulse(vertex_velocities, reactions, a, vertices[a].w,
                            take_push(sums + a, units.mass * speed_unit(units)));
}

FFX_DEVICE_KERNEL(measure_speed)
{
    GROUP_SCRATCH(scratch, 1);
    const uint32_t a = thread_index();
    float speed2 = 0;
    if (a < vertex_count && box_contains(region, vertices[a].xyz))
        speed2 = v3_dot(vertex_velocities[a].xyz, vertex_velocities[a].xyz);
    group_reduce(scratch, &speed2, NULL, 0, &report->speed2, 1);
}
