/* Grid to particles, and their advection.
 *
 * A tile first copies the faces round it into dense blocks. There each value is followed by the
 * next along y, so that one load fetches the four corners of a square. */
#include "flip/collide_wide.h"

enum {
    MARGIN = 2,
    SIDE = ROW + 2 * MARGIN,
    LINE = 2 * SIDE,
    PLANE = LINE * SIDE,
    BLOCK = PLANE * SIDE,
    CARRY = 0, /* Where the three blocks of each field begin. */
    CHANGE = 3 * BLOCK,
};
_Static_assert(6 * BLOCK <= TILE_SCRATCH, "the blocks fit a thread's scratch");

static const block_layout LAYOUT = {MARGIN, 2, LINE, PLANE};

/* Copies a field as far as `reach` cells from the tile's particles. */
FFX_INLINE void copy_field(const ffx_flip *flip, const tile_view *view, float *const field[3],
                           int reach, float *blocks)
{
    const int dimensions = flip->scales.dimensions, depth = dimensions == 3 ? reach : 0;
    const int first = view->first[0] - reach, last = view->last[0] + reach;
    for (int z = view->first[1] - depth; z <= view->last[1] + depth; z++) {
        size_t starts[SIDE][3]; /* Of the quad before each row, of the row, and of the next. */
        for (int y = first; y <= last; y++) {
            const size_t row = row_in_view(view, y, z);
            const uint32_t *next = flip->grid.rows.items[row].next[0];
            starts[y + MARGIN][0] = (size_t)next[LOWER] * ROW + 4;
            starts[y + MARGIN][1] = row * ROW;
            starts[y + MARGIN][2] = (size_t)next[UPPER] * ROW;
        }
        for (int axis = 0; axis < dimensions; axis++) {
            const float *from = field[axis];
            float *plane = blocks + axis * BLOCK + (z + MARGIN) * PLANE;
            quad a[4] = {0};
            for (int y = first + MARGIN; y <= last + MARGIN; y++) {
                const quad b[4] = {quad_load(from + starts[y][0]), quad_load(from + starts[y][1]),
                                   quad_load(from + starts[y][1] + 4),
                                   quad_load(from + starts[y][2])};
                if (y > first + MARGIN) {
                    quad *line = (quad *)(plane + (y - 1) * LINE);
                    FFX_UNROLL
                    for (int n = 1; n < 7; n++)
                        line[n - 1] = n % 2
                                          ? __builtin_shufflevector(a[n / 2], b[n / 2], 2, 6, 3, 7)
                                          : __builtin_shufflevector(a[n / 2], b[n / 2], 0, 4, 1, 5);
                }
                FFX_UNROLL
                for (int n = 0; n < 4; n++)
                    a[n] = b[n];
            }
        }
    }
}

FFX_INLINE wide mix(wide a, wide b, wide t)
{
    return a + t * (b - a);
}

/* Interpolates one component of `count` fields, which lie CHANGE apart. */
FFX_INLINE void sample(const float *blocks, const footprints *at, int axis, size_t lane, bool deep,
                       int count, wide values[])
{
    const uint32_t *offsets = at->offsets[axis] + lane;
    const wide x = wide_load(fractions_of(at, axis, 0) + lane);
    const wide y = wide_load(fractions_of(at, axis, 1) + lane);
    const wide z = deep ? wide_load(fractions_of(at, axis, 2) + lane) : (wide){0};
    const wide z_of[4] = {wide_shuffle(z, z, 0, 0, 0, 0), wide_shuffle(z, z, 1, 1, 1, 1),
                          wide_shuffle(z, z, 2, 2, 2, 2), wide_shuffle(z, z, 3, 3, 3, 3)};
    FFX_UNROLL
    for (int field = 0; field < count; field++) {
        const float *block = blocks + field * CHANGE + axis * BLOCK;
        wide corners[4];
        FFX_UNROLL
        for (int n = 0; n < 4; n++) {
            corners[n] = wide_load_records(block, 1, offsets, n);
            if (deep)
                corners[n] =
                    mix(corners[n], wide_load_records(block + PLANE, 1, offsets, n), z_of[n]);
        }
        wide_transpose4(corners);
        values[field] = mix(mix(corners[0], corners[1], y), mix(corners[2], corners[3], y), x);
    }
}

/* Writes only the tile's own lanes: the next particles belong to another thread. */
FFX_INLINE void store_lanes(float *to, wide value, size_t count)
{
    if (__builtin_expect(count >= FFX_LANES, 1)) {
        wide_store(to, value);
        return;
    }
    FFX_UNROLL
    for (size_t lane = 0; lane < FFX_LANES - 1; lane++)
        if (lane < count)
            to[lane] = value[lane];
}

/* APIC keeps the gradient of the interpolant (Jiang et al. 2015). */
static void store_gradient(const ffx_flip *flip, const float *blocks, const footprints *at,
                           int axis, size_t lane, size_t i, size_t count)
{
    const bool deep = flip->scales.dimensions == 3;
    const wide x = wide_load(fractions_of(at, axis, 0) + lane);
    const wide y = wide_load(fractions_of(at, axis, 1) + lane);
    const wide z = deep ? wide_load(fractions_of(at, axis, 2) + lane) : (wide){0};
    wide value[4], rise[4];
    FFX_UNROLL
    for (int plane = 0; plane < 2; plane++) {
        wide corners[4];
        wide_gather4(blocks + CHANGE + axis * BLOCK + (deep ? plane * PLANE : 0), 1,
                     at->offsets[axis] + lane, corners);
        FFX_UNROLL
        for (int n = 0; n < 2; n++) {
            rise[2 * plane + n] = corners[2 + n] - corners[n];
            value[2 * plane + n] = corners[n] + x * rise[2 * plane + n];
        }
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
    float stretch[BATCH], from[3][BATCH];
} flights;

/* Second-order Runge-Kutta. It is the midpoint rule, except that a fast particle takes its second
 * sample earlier, one cell ahead, and stretches the difference: the grid reaches no further. */
FFX_INLINE void aim_ahead(flights *flight, float cells_per_speed, ffx_vec3 frame, bool deep,
                          footprints *at, size_t lane)
{
    wide carry[3] = {0}, ahead[3] = {0}, fastest = {0};
    FFX_UNROLL
    for (int axis = 0; axis < 2 + deep; axis++) {
        carry[axis] = wide_load(flight->carry[axis] + lane) - v3_get(frame, axis);
        fastest = wide_max(wide_abs(carry[axis]), fastest);
    }
    const wide stretch = wide_max(fastest * (0.501f * cells_per_speed), wide_set(1));
    const wide lead = 0.5f * cells_per_speed / stretch;
    wide_store(flight->stretch + lane, stretch);
    FFX_UNROLL
    for (int axis = 0; axis < 2 + deep; axis++)
        ahead[axis] =
            wide_load(flight->local[axis] + lane) + wide_clamp(carry[axis] * lead, -1, 0.999f);
    note_footprints(ahead, LAYOUT, 3, deep, at, lane);
}

/* Moves a batch along one axis, and stops it at the walls. */
FFX_INLINE void land(const ffx_flip *flip, flights *flight, int axis, size_t first, size_t count)
{
    float *const position = flip->set->position[axis] + first;
    float *const velocity = flip->set->velocity[axis] + first;
    const float dt = flip->dt, least = v3_get(flip->scales.room.lower, axis),
                most = v3_get(flip->scales.room.upper, axis);
    for (size_t lane = 0; lane < count; lane += FFX_LANES) {
        const wide free = wide_load(position + lane) + dt * wide_load(flight->carry[axis] + lane);
        const wide held = wide_clamp(free, least, most);
        const wide speed = wide_load(flight->speed[axis] + lane);
        store_lanes(position + lane, held, count - lane);
        store_lanes(velocity + lane, wide_keep((free - held) * speed <= 0, speed), count - lane);
    }
}

FFX_INLINE void move_particles(const ffx_flip *flip, const tile_view *view, const float *blocks,
                               float kept, bool deep)
{
    const ffx_vec3 frame = ffx_flip_frame_of_flow(flip, view->particles.begin, view->particles.end);
    footprints at;
    flights flight;
    for (size_t first = view->particles.begin; first < view->particles.end; first += BATCH) {
        const size_t count = min_z(BATCH, view->particles.end - first);
        for (size_t lane = 0; lane < count; lane += FFX_LANES) {
            wide local[3];
            positions_in_block(view, LAYOUT, wide3_load(flip->set->position, first + lane), local);
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++)
                wide_store(flight.local[axis] + lane, local[axis]);
            note_footprints(local, LAYOUT, 3, deep, &at, lane);
        }
        FFX_UNROLL
        for (int axis = 0; axis < 2 + deep; axis++) {
            const float *velocity = flip->set->velocity[axis] + first;
            for (size_t lane = 0; lane < count; lane += FFX_LANES) {
                wide here[2];
                sample(blocks, &at, axis, lane, deep, 2, here);
                wide_store(flight.carry[axis] + lane, here[0]);
                wide_store(flight.speed[axis] + lane, kept * wide_load(velocity + lane) + here[1]);
            }
            for (size_t lane = 0; flip->affine && lane < count; lane += FFX_LANES)
                store_gradient(flip, blocks, &at, axis, lane, first + lane, count - lane);
        }
        for (size_t lane = 0; lane < count; lane += FFX_LANES)
            aim_ahead(&flight, flip->dt * view->inverse_size, frame, deep, &at, lane);
        for (int axis = 0; flip->colliders.count > 0 && axis < 3; axis++)
            for (size_t lane = 0; lane < count; lane += FFX_LANES)
                wide_store(flight.from[axis] + lane,
                           wide_load(flip->set->position[axis] + first + lane));
        FFX_UNROLL
        for (int axis = 0; axis < 2 + deep; axis++) {
            for (size_t lane = 0; lane < count; lane += FFX_LANES) {
                float *carry = flight.carry[axis] + lane;
                wide ahead;
                sample(blocks, &at, axis, lane, deep, 1, &ahead);
                wide_store(carry, mix(wide_load(carry), ahead, wide_load(flight.stretch + lane)));
            }
            land(flip, &flight, axis, first, count);
        }
        if (flip->colliders.count > 0)
            stop_at_colliders(flip, view, flight.from, first, count);
    }
}

void FFX_KERNEL(ffx_flip_to_particles)(ffx_flip *flip)
{
    const float kept = flip_kept_share(flip);
    const int threads = ffx_threads_for(flip->handle.context, flip->set->count);
    tile_queue queue;
    fill_queue(flip, threads, &queue);
    FFX_PARALLEL(threads)
    for (size_t tile; take_tile(&queue, &tile);) {
        const tile_view view = view_tile(flip, tile);
        float *blocks = scratch_of_thread(flip);
        copy_field(flip, &view, flip->grid.carry, MARGIN, blocks + CARRY);
        copy_field(flip, &view, flip->grid.change, 1, blocks + CHANGE);
        if (flip->scales.dimensions == 3)
            move_particles(flip, &view, blocks, kept, true);
        else
            move_particles(flip, &view, blocks, kept, false);
    }
}
