/* One Gauss-Seidel sweep over the batches of held contacts. */
#include "cloth/held/batches.h"
#include "cloth/held/rows_wide.h"

static void read_nodes(const ffx_held_batches *batches)
{
    const ffx_held_node *nodes = batches->nodes;
    ffx_vec4 *velocity = batches->velocity, *displacement = batches->displacement;
    for (size_t n = 1, count = batches->node_count; n < count; n++) {
        const float *v = nodes[n].velocity, *d = nodes[n].displacement;
        const size_t y = nodes[n].stride, z = 2 * y;
        velocity[n].xyz = v3(v[0], v[y], v[z]);
        displacement[n].xyz = v3(d[0], d[y], d[z]);
    }
}

static void write_nodes(const ffx_held_batches *batches)
{
    const ffx_held_node *nodes = batches->nodes;
    const ffx_vec4 *velocity = batches->velocity;
    for (size_t n = 1, count = batches->node_count; n < count; n++) {
        float *v = nodes[n].velocity;
        const size_t y = nodes[n].stride;
        v[0] = velocity[n].xyz.x;
        v[y] = velocity[n].xyz.y;
        v[2 * y] = velocity[n].xyz.z;
    }
}

/* Each lane's weighted sum of its nodes' records. */
FFX_INLINE wide3 blend_nodes(const ffx_held_batch *batch, size_t lane, ffx_vec4 *records)
{
    wide sums[4] = {0};
    for (size_t k = 0; k < batch->corners; k++)
        wide_add_records(sums, floats(records), 4, batch->node[k] + lane,
                         wide_load(batch->weight[k] + lane));
    wide_transpose4(sums);
    return (wide3){sums[0], sums[1], sums[2]};
}

FFX_INLINE wide3 motion_at(ffx_spatial32 motion, wide3 arm)
{
    return wide3_add(wide3_set(motion.linear), wide3_cross(wide3_set(motion.angular), arm));
}

FFX_INLINE ffx_vec3 sum_of_lanes(wide3 v)
{
    return v3(wide_sum(v.x), wide_sum(v.y), wide_sum(v.z));
}

/* Gives the nodes of the `acting` lanes their impulses. */
FFX_INLINE void push_nodes(const ffx_held_batch *batch, size_t first, unsigned acting,
                           wide3 impulse, ffx_vec4 *velocity)
{
    float impulses[4 * FFX_LANES];
    wide_store4(impulses, 4, impulse.x, impulse.y, impulse.z, wide_set(0));
    for (; acting; acting &= acting - 1) {
        const size_t lane = (size_t)__builtin_ctz(acting);
        const quad own = quad_load(impulses + 4 * lane);
        FFX_UNROLL
        for (size_t k = 0; k < 4; k++) {
            ffx_vec4 *node = velocity + batch->node[k][first + lane];
            quad_add_to(floats(node), own * (batch->weight[k][first + lane] * node->w));
        }
    }
}

FFX_INLINE void hold_batch(const ffx_held_batches *batches, ffx_held_batch *batch, size_t lane,
                           float time, float rate)
{
    wide3 velocity = blend_nodes(batch, lane, batches->velocity);
    wide3 displacement = blend_nodes(batch, lane, batches->displacement);
    ffx_held_body *body = batch->body ? &batches->bodies[batch->body - 1] : NULL;
    if (body) {
        const wide3 arm = load_axes(batch->arm[0] + lane);
        velocity = wide3_sub(velocity, motion_at(body->velocity, arm));
        displacement = wide3_sub(displacement, motion_at(body->way, arm));
    }
    const wide3 change = hold_lanes(&batch->lanes, lane, velocity, displacement, time, rate);
    const wide3 impulse = wide3_scale(change, wide_load(batch->mass + lane));
    const unsigned acting = wide_bits((impulse.x != 0) | (impulse.y != 0) | (impulse.z != 0));
    if (!acting)
        return;
    add_change(&batch->lanes, lane, change);
    push_nodes(batch, lane, acting, impulse, batches->velocity);
    if (body) {
        const wide3 back = wide3_scale(impulse, wide_set(-1));
        const wide3 moment = wide3_cross(load_axes(batch->arm[0] + lane), back);
        body->velocity = ffx_respond(&body->response, body->velocity,
                                     (ffx_spatial32){sum_of_lanes(back), sum_of_lanes(moment)});
    }
}

void FFX_SIMD_FUNCTION(ffx_hold_batches)(const ffx_held_batches *batches, float time, float length)
{
    read_nodes(batches);
    for (ffx_held_batch *batch = batches->items; batch < batches->items + batches->count; batch++)
        for (size_t lane = 0; lane < batch->count; lane += FFX_LANES)
            hold_batch(batches, batch, lane, time, 1 / length);
    write_nodes(batches);
    for (size_t k = 0; k < batches->body_count; k++) {
        ffx_held_body *body = &batches->bodies[k];
        body->way = spatial32_add_scaled(body->way, body->velocity, length);
    }
}
