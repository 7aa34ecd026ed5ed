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

/* The interpolation of one component at a batch of points. */
typedef struct probes {
    footprints at;
    float along_x[BATCH];
    float ends[BATCH][4]; /* The records, mixed along y and z. */
} probes;

FFX_INLINE void aim_probes(const wide local[3], bool deep, probes out[3], size_t lane)
{
    between nodes[3][2];
    locate_nodes(local, MARGIN, deep, nodes);
    FFX_UNROLL
    for (int axis = 0; axis < 2 + deep; axis++) {
        note_footprints(nodes, axis, 2, LINE, PLANE, &out[axis].at, lane);
        wide_store(out[axis].along_x + lane, nodes[0][axis == 0].fraction);
    }
}

FFX_INLINE void mix_rows(const float *blocks, bool deep, probes batch[3], size_t count)
{
    for (size_t lane = 0; lane < count; lane++) {
        FFX_UNROLL
        for (int axis = 0; axis < 2 + deep; axis++) {
            const footprints *at = &batch[axis].at;
            const float *first = blocks + axis * BLOCK + at->offsets[lane];
            quad sum = quad_load(first) * at->row_weights[0][lane];
            FFX_UNROLL
            for (int row = 1; row < 2 + 2 * deep; row++)
                sum += quad_load(first + row % 2 * LINE + row / 2 * PLANE) *
                       at->row_weights[row][lane];
            quad_store(batch[axis].ends[lane], sum);
        }
    }
}

FFX_INLINE wide mix(wide a, wide b, wide t)
{
    return a + t * (b - a);
}

FFX_INLINE sample read_probes(const probes *batch, size_t lane)
{
    wide ends[4];
    load_records(batch->ends[lane], ends);
    const wide x = wide_load(batch->along_x + lane);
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
static void store_gradient(const ffx_flip *flip, const float *blocks, const probes *batch, int axis,
                           size_t lane, size_t i, size_t count)
{
    const bool deep = flip->scales.dimensions == 3;
    const wide x = wide_load(batch->along_x + lane),
               both = wide_load(batch->at.row_weights[3] + lane);
    const wide y = wide_load(batch->at.row_weights[1] + lane) + both;
    const wide z = wide_load(batch->at.row_weights[2] + lane) + both;
    wide value[4], rise[4];
    FFX_UNROLL
    for (int row = 0; row < 4; row++) {
        wide ends[4];
        wide_gather4(blocks + axis * BLOCK + row % 2 * LINE + (deep ? row / 2 * PLANE : 0), 1,
                     batch->at.offsets + lane, ends);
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

/* A batch between its two samples of the grid. */
typedef struct flights {
    float local[3][BATCH], carry[3][BATCH], speed[3][BATCH];
    float stretch[BATCH];
} flights;

/* Second-order Runge-Kutta. It is the midpoint rule, except that a fast particle takes its second
 * sample earlier, one cell ahead, and stretches the difference: the grid reaches no further. */
FFX_INLINE void aim_ahead(flights *flight, float cells_per_speed, bool deep, probes batch[3],
                          size_t lane)
{
    wide carry[3] = {0}, ahead[3] = {0}, fastest = {0};
    FFX_UNROLL
    for (int axis = 0; axis < 2 + deep; axis++) {
        carry[axis] = wide_load(flight->carry[axis] + lane);
        fastest = wide_max(wide_abs(carry[axis]), fastest);
    }
    const wide stretch = wide_max(fastest * (0.501f * cells_per_speed), wide_set(1));
    const wide lead = 0.5f * cells_per_speed / stretch;
    wide_store(flight->stretch + lane, stretch);
    FFX_UNROLL
    for (int axis = 0; axis < 2 + deep; axis++)
        ahead[axis] =
            wide_load(flight->local[axis] + lane) + wide_clamp(carry[axis] * lead, -1, 0.999f);
    aim_probes(ahead, deep, batch, lane);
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

/* Moves FFX_LANES particles from index `i`, and stops them at walls and colliders. */
FFX_INLINE void land(const ffx_flip *flip, const tile_view *view, const flights *flight,
                     const probes batch[3], size_t lane, size_t i, bool deep)
{
    float *const *position = flip->set->position;
    const ffx_box room = flip->scales.room;
    const size_t count = view->particles.end - i;
    const wide3 from = wide3_load(position, i);
    wide carry[3] = {0};
    FFX_UNROLL
    for (int axis = 0; axis < 2 + deep; axis++) {
        carry[axis] = mix(wide_load(flight->carry[axis] + lane),
                          read_probes(&batch[axis], lane).carry, wide_load(flight->stretch + lane));
        const wide free = wide_load(position[axis] + i) + flip->dt * carry[axis];
        const wide held = wide_clamp(free, v3_get(room.lower, axis), v3_get(room.upper, axis));
        const wide speed = wide_load(flight->speed[axis] + lane);
        store_lanes(position[axis] + i, held, count);
        store_lanes(flip->set->velocity[axis] + i, wide_keep((free - held) * speed <= 0, speed),
                    count);
    }
    if (flip->colliders.count == 0)
        return;
    const wide local[3] = {wide_load(flight->local[0] + lane), wide_load(flight->local[1] + lane),
                           wide_load(flight->local[2] + lane)};
    unsigned near = lanes_near_colliders(flip, view, local, carry);
    for (near &= (1u << min_z(count, FFX_LANES)) - 1; near; near &= near - 1) {
        const int n = __builtin_ctz(near);
        ffx_flip_collide(flip, i + (size_t)n, v3(from.x[n], from.y[n], from.z[n]));
    }
}

FFX_INLINE void move_particles(const ffx_flip *flip, const tile_view *view, const float *blocks,
                               float kept, bool deep)
{
    probes batch[3];
    flights flight;
    for (size_t first = view->particles.begin; first < view->particles.end; first += BATCH) {
        const size_t count =
            (min_z(BATCH, view->particles.end - first) + FFX_LANES - 1) & -FFX_LANES;
        for (size_t lane = 0; lane < count; lane += FFX_LANES) {
            wide local[3];
            positions_in_view(view, wide3_load(flip->set->position, first + lane), local);
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++)
                wide_store(flight.local[axis] + lane, local[axis]);
            aim_probes(local, deep, batch, lane);
        }
        mix_rows(blocks, deep, batch, count);
        for (size_t lane = 0; lane < count; lane += FFX_LANES) {
            const size_t i = first + lane;
            FFX_UNROLL
            for (int axis = 0; axis < 2 + deep; axis++) {
                const sample here = read_probes(&batch[axis], lane);
                wide_store(flight.carry[axis] + lane, here.carry);
                wide_store(flight.speed[axis] + lane,
                           kept * wide_load(flip->set->velocity[axis] + i) + here.change);
                if (flip->affine)
                    store_gradient(flip, blocks, &batch[axis], axis, lane, i,
                                   view->particles.end - i);
            }
        }
        for (size_t lane = 0; lane < count; lane += FFX_LANES)
            aim_ahead(&flight, flip->dt * view->inverse_size, deep, batch, lane);
        mix_rows(blocks, deep, batch, count);
        for (size_t lane = 0; lane < count; lane += FFX_LANES)
            land(flip, view, &flight, batch, lane, first + lane, deep);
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
