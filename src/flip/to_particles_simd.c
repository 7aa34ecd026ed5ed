/* Grid to particles, and their advection.
 *
 * A tile first copies the faces round it into dense blocks in which `carry` and `change` alternate,
 * so that one load fetches both fields at both ends of an interval along x. */
#include "flip/tile_wide.h"

enum {
    MARGIN = 2,
    SIDE = ROW + 2 * MARGIN,
    LINE = 2 * SIDE,
    PLANE = LINE * SIDE,
    BLOCK = PLANE * SIDE,
};

typedef struct sample {
    wide carry, change;
} sample;

FFX_INLINE quad pair_up(const float *carry, const float *change, size_t at, bool upper_half)
{
    const quad a = quad_load(carry + at), b = quad_load(change + at);
    return upper_half ? __builtin_shufflevector(a, b, 2, 6, 3, 7)
                      : __builtin_shufflevector(a, b, 0, 4, 1, 5);
}

static void copy_faces(const ffx_flip *flip, const tile_view *view, float *blocks)
{
    const flip_grid *grid = &flip->grid;
    const int dimensions = flip->scales.dimensions, depth = dimensions == 3 ? MARGIN : 0;
    for (int z = view->first[1] - depth; z <= view->last[1] + depth; z++) {
        for (int y = view->first[0] - MARGIN; y <= view->last[0] + MARGIN; y++) {
            const size_t row = row_in_view(view, y, z);
            const uint32_t *next = grid->rows.items[row].next[0];
            for (int axis = 0; axis < dimensions; axis++) {
                const float *carry = grid->carry[axis], *change = grid->change[axis];
                quad *line =
                    (quad *)(blocks + axis * BLOCK + (z + MARGIN) * PLANE + (y + MARGIN) * LINE);
                line[0] = pair_up(carry, change, (size_t)next[LOWER] * ROW + 4, true);
                FFX_UNROLL
                for (size_t pair = 0; pair < 4; pair++)
                    line[1 + pair] = pair_up(carry, change, row * ROW + pair / 2 * 4, pair % 2);
                line[5] = pair_up(carry, change, (size_t)next[UPPER] * ROW, false);
            }
        }
    }
}

/* The interval that holds a point in each component's block. */
typedef struct stencils {
    between nodes[3][2]; /* Per axis: among the cell centres, and among the faces. */
    uint32_t offsets[3][FFX_LANES];
} stencils;

FFX_INLINE void locate(const wide local[3], bool deep, stencils *at)
{
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        at->nodes[axis][0] = between_nodes(local[axis] + (MARGIN - 0.5f));
        at->nodes[axis][1] = between_nodes(local[axis] + MARGIN);
    }
    if (!deep)
        at->nodes[2][0] = (between){wide_set(MARGIN), wide_set(0)};
    FFX_UNROLL
    for (int axis = 0; axis < 2 + deep; axis++)
        wide_store_int(at->offsets[axis], wide_to_int(2 * at->nodes[0][axis == 0].node +
                                                      LINE * at->nodes[1][axis == 1].node +
                                                      PLANE * at->nodes[2][axis == 2].node));
    __asm__("" : "+m"(at->offsets)); /* Reloading them is cheaper than extracting lanes. */
}

FFX_INLINE wide mix(wide a, wide b, wide t)
{
    return a + t * (b - a);
}

/* One lane's record, mixed along y and z; on 8 lanes also that of lane + 4. */
FFX_INLINE wide mix_rows(const float *block, const uint32_t *offsets, int lane, wide y, wide z,
                         bool deep)
{
    const wide front = mix(wide_load_records(block, 1, offsets, lane),
                           wide_load_records(block + LINE, 1, offsets, lane), y);
    if (!deep)
        return front;
    const wide back = mix(wide_load_records(block + PLANE, 1, offsets, lane),
                          wide_load_records(block + PLANE + LINE, 1, offsets, lane), y);
    return mix(front, back, z);
}

FFX_INLINE sample interpolate(const float *blocks, const stencils *at, int axis, bool deep)
{
    const float *block = blocks + axis * BLOCK;
    const wide x = at->nodes[0][axis == 0].fraction, y = at->nodes[1][axis == 1].fraction,
               z = at->nodes[2][axis == 2].fraction;
#define MIX_ROWS(n)                                                                                \
    mix_rows(block, at->offsets[axis], n, wide_shuffle(y, y, n, n, n, n),                          \
             wide_shuffle(z, z, n, n, n, n), deep)
    wide ends[4] = {MIX_ROWS(0), MIX_ROWS(1), MIX_ROWS(2), MIX_ROWS(3)};
#undef MIX_ROWS
    wide_transpose4(ends);
    return (sample){mix(ends[0], ends[2], x), mix(ends[1], ends[3], x)};
}

/* Writes only the tile's own lanes: the next particles belong to another thread. */
FFX_INLINE void store_lanes(float *to, wide value, size_t count)
{
    if (count >= FFX_LANES)
        wide_store(to, value);
    else
        memcpy(to, &value, count * sizeof(float));
}

/* APIC keeps the gradient of the interpolant (Jiang et al. 2015). */
static void store_gradient(const ffx_flip *flip, const float *blocks, const stencils *at, int axis,
                           size_t i, size_t count)
{
    const bool deep = flip->scales.dimensions == 3;
    const wide x = at->nodes[0][axis == 0].fraction, y = at->nodes[1][axis == 1].fraction,
               z = at->nodes[2][axis == 2].fraction;
    wide value[4], rise[4];
    FFX_UNROLL
    for (int row = 0; row < 4; row++) {
        wide ends[4];
        wide_gather4(blocks + axis * BLOCK + row % 2 * LINE + (deep ? row / 2 * PLANE : 0), 1,
                     at->offsets[axis], ends);
        rise[row] = ends[3] - ends[1];
        value[row] = ends[1] + x * rise[row];
    }
    const wide slopes[3] = {mix(mix(rise[0], rise[1], y), mix(rise[2], rise[3], y), z),
                            mix(value[1] - value[0], value[3] - value[2], z),
                            mix(value[2] - value[0], value[3] - value[1], y)};
    for (int along = 0; along < 3; along++)
        store_lanes(flip->affine->columns[3 * axis + along] + i,
                    slopes[along] / flip->scales.cell_size, count);
}

/* Second-order Runge-Kutta. It is the midpoint rule, except that a fast particle takes its second
 * sample earlier, one cell ahead, and extrapolates: the grid reaches no further. */
FFX_INLINE void advection_velocity(const float *blocks, const wide local[3], float cells_per_speed,
                                   bool deep, wide carry[3])
{
    const wide fastest =
        wide_max(wide_abs(carry[0]), wide_max(wide_abs(carry[1]), wide_abs(carry[2])));
    const wide stretch = wide_max(fastest * (0.501f * cells_per_speed), wide_set(1));
    const wide lead = 0.5f * cells_per_speed / stretch;
    wide ahead[3];
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++)
        ahead[axis] = local[axis] + wide_clamp(carry[axis] * lead, -1, 0.999f);
    stencils at;
    locate(ahead, deep, &at);
    FFX_UNROLL
    for (int axis = 0; axis < 2 + deep; axis++)
        carry[axis] = mix(carry[axis], interpolate(blocks, &at, axis, deep).carry, stretch);
}

/* The lanes that may have come near a collider on their way. */
static unsigned lanes_near_colliders(const ffx_flip *flip, const tile_view *view,
                                     const wide local[3], const wide carry[3])
{
    const wide_int x = wide_to_int(local[0]), y = wide_to_int(local[1]), z = wide_to_int(local[2]);
    uint32_t rows[FFX_LANES], cells[FFX_LANES];
    wide_store_int(rows, z * ROW + y);
    for (int lane = 0; lane < FFX_LANES; lane++)
        cells[lane] = view->numbers[1][1][rows[lane]] * ROW + (uint32_t)x[lane];
    const wide3 off_centre = {local[0] - wide_from_int(x) - 0.5f,
                              local[1] - wide_from_int(y) - 0.5f,
                              local[2] - wide_from_int(z) - 0.5f};
    const wide3 velocity = {carry[0], carry[1], carry[2]};
    const wide travel = (wide_sqrt(wide3_dot(velocity, velocity)) + flip->solid_speed) * flip->dt;
    const wide reach = (travel + flip->scales.clearance) * view->inverse_size +
                       wide_sqrt(wide3_dot(off_centre, off_centre));
    return wide_bits(wide_gather(flip->solids.distance, cells) < reach);
}

FFX_INLINE void move_particles(const ffx_flip *flip, const tile_view *view, const float *blocks,
                               float kept, bool deep)
{
    float *const *position = flip->set->position, *const *velocity = flip->set->velocity;
    const ffx_box room = flip->scales.room;
    const float dt = flip->dt;
    for (size_t i = view->particles.begin; i < view->particles.end; i += FFX_LANES) {
        const size_t count = view->particles.end - i;
        const wide3 from = wide3_load(position, i);
        wide local[3], carry[3] = {0}, speed[3];
        positions_in_view(view, from, local);
        stencils at;
        locate(local, deep, &at);
        FFX_UNROLL
        for (int axis = 0; axis < 2 + deep; axis++) {
            const sample here = interpolate(blocks, &at, axis, deep);
            carry[axis] = here.carry;
            speed[axis] = kept * wide_load(velocity[axis] + i) + here.change;
            if (flip->affine)
                store_gradient(flip, blocks, &at, axis, i, count);
        }
        advection_velocity(blocks, local, dt * view->inverse_size, deep, carry);

        FFX_UNROLL
        for (int axis = 0; axis < 2 + deep; axis++) {
            const wide free = wide_load(position[axis] + i) + dt * carry[axis];
            const wide held = wide_clamp(free, v3_get(room.lower, axis), v3_get(room.upper, axis));
            store_lanes(position[axis] + i, held, count);
            store_lanes(velocity[axis] + i,
                        wide_keep((free - held) * speed[axis] <= 0, speed[axis]), count);
        }
        if (flip->colliders.count == 0)
            continue;
        unsigned near = lanes_near_colliders(flip, view, local, carry);
        for (near &= (1u << min_z(count, FFX_LANES)) - 1; near; near &= near - 1) {
            const int lane = __builtin_ctz(near);
            ffx_flip_collide(flip, i + (size_t)lane, v3(from.x[lane], from.y[lane], from.z[lane]));
        }
    }
}

void FFX_KERNEL(ffx_flip_to_particles)(ffx_flip *flip)
{
    const float kept = flip_kept_share(flip);
    FFX_PARALLEL_TASKS(flip->handle.context, flip->set->count)
    for (size_t tile = 0; tile < flip->bins.tiles.count; tile++) {
        const tile_view view = view_tile(flip, tile);
        float *blocks = scratch_of_thread(flip);
        copy_faces(flip, &view, blocks);
        if (flip->scales.dimensions == 3)
            move_particles(flip, &view, blocks, kept, true);
        else
            move_particles(flip, &view, blocks, kept, false);
    }
}
