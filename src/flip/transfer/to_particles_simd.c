/* The transfer from grid to particles, and their advection.
 *
 * A tile first copies the fields around it into dense blocks. There each value is followed by the
 * next along y, so that one load fetches the four corners of a square. */
#include "flip/collide/collide.h"
#include "flip/transfer/tile_wide.h"

enum {
    MARGIN = 2,
    SIDE = ROW + 2 * MARGIN,
    LINE = 2 * SIDE,
    PLANE = LINE * SIDE,
    BLOCK = PLANE * SIDE,
    /* The faces' blocks are ordered by axis and then by field. The liquid fraction's comes last. */
    CHANGE = 0,
    ADVECTION,
    WET,
    FACE_FIELDS,
};
_Static_assert((3 * FACE_FIELDS + 1) * BLOCK <= TILE_SCRATCH, "the blocks fit a worker's scratch");

/* Liquid fractions. A particle moves fully with the liquid up to just outside its surface, and is
 * pure spray from 0.4 cells outside. */
static const float FULLY_LIQUID = 0.45f, FULLY_SPRAY = 0.2f;

/* If the interpolated `wet` at a particle is below this, the particle is partly spray too. */
static const float MIN_WET = 1e-4f;

/* In sqrt(cell_size / g). In a shorter substep, the pressure solve's error hides whether a particle
 * is in free fall. */
static const float SHORTEST_FALL = 0.005f;

static const block_layout LAYOUT = {MARGIN, 2, LINE, PLANE};

/* Copies the fields into the blocks, as far as one cell from the tile's particles. */
static void copy_fields(const ffx_flip *flip, const tile_view *view, float *blocks)
{
    const ffx_grid *grid = &flip->grid;
    const int is_3d = flip->scales.dimensions == 3;
    const float *fields[3 * FACE_FIELDS + 1] = {[3 * FACE_FIELDS] = grid->liquid_fraction};
    for (int axis = 0; axis < 2 + is_3d; axis++) {
        fields[FACE_FIELDS * axis + CHANGE] = grid->change[axis];
        fields[FACE_FIELDS * axis + ADVECTION] = grid->advection[axis];
        fields[FACE_FIELDS * axis + WET] = grid->wet[axis];
    }
    const int first = view->first[0] - 1, last = view->last[0] + 1;
    for (int z = view->first[1] - is_3d; z <= view->last[1] + is_3d; z++) {
        /* By y: the field indices of the 4 cells before the row, of the row, and of the
         * next row. */
        size_t starts[SIDE][3];
        for (int y = first; y <= last; y++) {
            const size_t row = row_in_view(view, y, z);
            const uint32_t *next = grid->rows.items[row].next[0];
            starts[y + MARGIN][0] = (size_t)next[LOWER] * ROW + 4;
            starts[y + MARGIN][1] = row * ROW;
            starts[y + MARGIN][2] = (size_t)next[UPPER] * ROW;
        }
        for (int field = 0; field <= 3 * FACE_FIELDS; field++) {
            const float *from = fields[field];
            float *plane = blocks + field * BLOCK + (z + MARGIN) * PLANE;
            if (!from)
                continue;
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

/* Interpolates one component of `count` fields, whose blocks follow each other. */
FFX_INLINE void sample(const float *blocks, const batch_coordinates *at, int axis, size_t lane,
                       bool is_3d, int count, wide values[])
{
    const uint32_t *offsets = at->offsets[axis] + lane;
    const wide x = wide_load(fractions_of(at, axis, 0) + lane);
    const wide y = wide_load(fractions_of(at, axis, 1) + lane);
    const wide z = is_3d ? wide_load(fractions_of(at, axis, 2) + lane) : (wide){0};
    const wide z_of[4] = {wide_shuffle(z, z, 0, 0, 0, 0), wide_shuffle(z, z, 1, 1, 1, 1),
                          wide_shuffle(z, z, 2, 2, 2, 2), wide_shuffle(z, z, 3, 3, 3, 3)};
    FFX_UNROLL
    for (int field = 0; field < count; field++) {
        const float *block = blocks + (FACE_FIELDS * axis + field) * BLOCK;
        wide corners[4];
        FFX_UNROLL
        for (int n = 0; n < 4; n++) {
            corners[n] = wide_load_records(block, 1, offsets, n);
            if (is_3d)
                corners[n] =
                    mix(corners[n], wide_load_records(block + PLANE, 1, offsets, n), z_of[n]);
        }
        wide_transpose4(corners);
        values[field] = mix(mix(corners[0], corners[1], y), mix(corners[2], corners[3], y), x);
    }
}

/* Writes only `count` lanes: the particles after them may belong to another worker. */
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

/* The gradient of one field's interpolant, with lengths in cells. */
static void differentiate(const float *block, const batch_coordinates *at, int axis, size_t lane,
                          bool is_3d, wide slopes[3])
{
    const wide x = wide_load(fractions_of(at, axis, 0) + lane);
    const wide y = wide_load(fractions_of(at, axis, 1) + lane);
    const wide z = is_3d ? wide_load(fractions_of(at, axis, 2) + lane) : (wide){0};
    wide value[4], rise[4];
    FFX_UNROLL
    for (int plane = 0; plane < 2; plane++) {
        wide corners[4];
        wide_gather4(block + (is_3d ? plane * PLANE : 0), 1, at->offsets[axis] + lane, corners);
        FFX_UNROLL
        for (int n = 0; n < 2; n++) {
            rise[2 * plane + n] = corners[2 + n] - corners[n];
            value[2 * plane + n] = corners[n] + x * rise[2 * plane + n];
        }
    }
    slopes[0] = mix(mix(rise[0], rise[1], y), mix(rise[2], rise[3], y), z);
    slopes[1] = mix(value[1] - value[0], value[3] - value[2], z);
    slopes[2] = mix(value[2] - value[0], value[3] - value[1], y);
}

/* The grid's fields, interpolated at each particle of a batch. */
typedef struct samples {
    float faces[3][FACE_FIELDS][BATCH];
    float liquid_fraction[BATCH];
} samples;

FFX_INLINE void sample_batch(const ffx_flip *flip, const tile_view *view, const float *blocks,
                             size_t first, size_t count, bool is_3d, batch_coordinates *at,
                             samples *out)
{
    for (size_t lane = 0; lane < count; lane += FFX_LANES) {
        wide local[3];
        positions_in_block(view, LAYOUT, wide3_load(flip->set->position, first + lane), local);
        store_coordinates(view, local, LAYOUT, is_3d, at, lane);
    }
    FFX_UNROLL
    for (int axis = 0; axis < 2 + is_3d; axis++) {
        for (size_t lane = 0; lane < count; lane += FFX_LANES) {
            wide values[FACE_FIELDS];
            sample(blocks, at, axis, lane, is_3d, FACE_FIELDS, values);
            FFX_UNROLL
            for (int field = 0; field < FACE_FIELDS; field++)
                wide_store(out->faces[axis][field] + lane, values[field]);
        }
    }
    for (size_t lane = 0; lane < count; lane += FFX_LANES) {
        wide fraction;
        sample(blocks, at, CENTRES, lane, is_3d, 1, &fraction);
        wide_store(out->liquid_fraction + lane, fraction);
    }
}

static void sample_irregular(const ffx_flip *flip, size_t i, size_t lane, samples *out)
{
    const ffx_grid *grid = &flip->grid;
    ffx_cut_weights weights;
    ffx_grid_cut_weights(grid, flip->locations.items[i], v3_load(flip->set->position, i), &weights);
    out->liquid_fraction[lane] = 0;
    for (int n = 0; n < 8; n++)
        out->liquid_fraction[lane] +=
            weights.node_weights[n] * grid->liquid_fraction[weights.nodes[n]];
    for (int axis = 0; axis < 3; axis++) {
        const float *const fields[FACE_FIELDS] = {grid->change[axis], grid->advection[axis],
                                                  grid->wet[axis]};
        for (int field = 0; field < FACE_FIELDS; field++) {
            float sum = 0;
            for (int n = 0; n < 8; n++)
                sum += weights.face_weights[axis][n] * fields[field][weights.faces[axis][n]];
            out->faces[axis][field][lane] = sum;
        }
    }
}

/* Flow towards a wall must vanish at the wall, but the faces there hold its mean over WALL_LAYER,
 * which would pile particles up there. So the approach speed is scaled down with the distance. */
static void slow_at_wall(const ffx_flip *flip, size_t i, size_t lane, samples *found)
{
    const ffx_location location = flip->locations.items[i];
    const ffx_piece *piece = ffx_pieces_of(&flip->grid.cut, location.element) + location.piece;
    float flow[3] = {0};
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        const float wet = found->faces[axis][WET][lane];
        if (wet < MIN_WET)
            return;
        flow[axis] = found->faces[axis][ADVECTION][lane] / wet;
    }
    const ffx_collider *collider = &flip->colliders.items[piece->collider];
    const ffx_vec3 wall =
        collider->at_rest ? v3_all(0)
                          : ffx_posed_velocity(&collider->posed, v3_load(flip->set->position, i));
    const float approach = v3_dot(v3_sub(wall, v3(flow[0], flow[1], flow[2])), piece->normal);
    const float excess = max_f(approach, 0) * (float)location.nearness * (1.0f / 255);
    for (int axis = 0; axis < flip->scales.dimensions; axis++)
        found->faces[axis][ADVECTION][lane] +=
            found->faces[axis][WET][lane] * excess * v3_get(piece->normal, axis);
}

/* The fraction of each particle that moves with the liquid along an axis. The rest is spray, which
 * flies freely. `scale` gets that fraction divided by the weight of the wet faces. */
FFX_INLINE wide liquid_part(const samples *found, int axis, size_t lane, wide *scale)
{
    const wide fraction = wide_load(found->liquid_fraction + lane);
    const wide wet = wide_load(found->faces[axis][WET] + lane);
    *scale = wide_clamp((fraction - FULLY_SPRAY) * (1 / (FULLY_LIQUID - FULLY_SPRAY)), 0, 1) /
             wide_max(wet, wide_set(MIN_WET));
    return *scale * wet;
}

/* Stores APIC's affine velocity: the gradient of the interpolant (Jiang et al. 2015), here over the
 * wet faces alone. */
static void store_gradients(const ffx_flip *flip, const float *blocks, const batch_coordinates *at,
                            const samples *found, size_t first, size_t count)
{
    const bool is_3d = flip->scales.dimensions == 3;
    for (int axis = 0; axis < 2 + is_3d; axis++) {
        const float *own = blocks + FACE_FIELDS * axis * BLOCK;
        for (size_t lane = 0; lane < count; lane += FFX_LANES) {
            wide scale, of_change[3], of_wet[3];
            liquid_part(found, axis, lane, &scale);
            differentiate(own + CHANGE * BLOCK, at, axis, lane, is_3d, of_change);
            differentiate(own + WET * BLOCK, at, axis, lane, is_3d, of_wet);
            const wide wet = wide_load(found->faces[axis][WET] + lane);
            const wide mean = wide_load(found->faces[axis][CHANGE] + lane) / wet;
            for (int along = 0; along < 3; along++)
                store_lanes(flip->affine->columns[3 * axis + along] + first + lane,
                            wide_keep(wet > MIN_WET, (of_change[along] - mean * of_wet[along]) *
                                                         scale / flip->scales.cell_size),
                            count - lane);
        }
    }
}

/* Zeroes `value` for the particles within the bounds of a body with mass. A body falls by its full
 * speed from the first substep on, and a cup must not leave its water behind. */
FFX_INLINE wide outside_bodies(const ffx_flip *flip, size_t i, size_t count, wide value)
{
    const ffx_colliders *colliders = &flip->colliders;
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const ffx_collider *body = &colliders->items[colliders->moving[k]];
        for (size_t lane = 0; ffx_collider_has_mass(body) && lane < min_z(count, FFX_LANES); lane++)
            if (box_contains(body->posed.bounds, v3_load(flip->set->position, i + lane)))
                value[lane] = 0;
    }
    return value;
}

/* Blends FLIP and PIC velocities, and takes one leapfrog step. Particles stop at the domain's
 * walls. */
FFX_INLINE void advance_lanes(const ffx_flip *flip, const samples *found, float flip_ratio,
                              size_t i, size_t lane, size_t count, bool is_3d)
{
    const ffx_vec3 gravity = flip->scales.gravity, gain = flip_body_force_gain(flip);
    const float dt = flip->dt, g_length = v3_length(gravity);
    wide velocity[3], advection[3], pressure_change2 = {0};
    FFX_UNROLL
    for (int axis = 0; axis < 2 + is_3d; axis++) {
        wide scale;
        const wide liquid = liquid_part(found, axis, lane, &scale);
        const wide before = lagging_velocity(flip, axis, i);
        const wide flight = (1 - liquid) * (before + v3_get(gain, axis));
        velocity[axis] = flight + liquid * flip_ratio * before +
                         scale * wide_load(found->faces[axis][CHANGE] + lane);
        advection[axis] = flight + scale * wide_load(found->faces[axis][ADVECTION] + lane);
        const wide pressure_change = velocity[axis] - before - v3_get(gain, axis);
        pressure_change2 += pressure_change * pressure_change;
    }
    /* `lead` is the time by which the stored velocity leads: see FLIP_FALL_ATTRIBUTE. A particle's
     * first substep starts from a velocity that does not lag, so `skipped_time` makes it fall half
     * as far. */
    wide lead = {0}, skipped_time = {0};
    if (dt < SHORTEST_FALL * flip->scales.wave_time) {
        lead = lead_of(flip, i);
    } else if (flip->free_fall) {
        float *const free_fall = flip->free_fall->columns[0] + i;
        /* 1 in free flight, and 0 where the liquid pushes with half of gravity or more. */
        const wide freedom =
            wide_clamp(1 - wide_sqrt(pressure_change2) * (2 / (g_length * dt)), 0, 1);
        lead = freedom * (dt / 2);
        skipped_time = wide_keep(wide_load(free_fall) == 0, lead);
        if (flip->colliders.body_count > 0 && wide_largest(skipped_time) > 0)
            skipped_time = outside_bodies(flip, i, count, skipped_time);
        store_lanes(free_fall, 1 + freedom, count);
    }
    FFX_UNROLL
    for (int axis = 0; axis < 2 + is_3d; axis++) {
        const float g = v3_get(gravity, axis);
        float *const position = flip->set->position[axis] + i;
        const wide unbounded = wide_load(position) + dt * (advection[axis] - g * skipped_time);
        const wide stopped = wide_clamp(unbounded, v3_get(flip->scales.particle_bounds.lower, axis),
                                        v3_get(flip->scales.particle_bounds.upper, axis));
        const wide speed = velocity[axis] + g * (lead - skipped_time);
        store_lanes(position, stopped, count);
        store_lanes(flip->set->velocity[axis] + i,
                    wide_keep((unbounded - stopped) * speed <= 0, speed), count);
    }
}

FFX_INLINE void move_particles(const ffx_flip *flip, size_t worker, size_t tile,
                               const tile_view *view, const float *blocks, float flip_ratio,
                               bool is_3d)
{
    for (size_t first = view->particles.begin; first < view->particles.end; first += BATCH) {
        const size_t count = min_z(BATCH, view->particles.end - first);
        batch_coordinates at;
        samples found;
        if (view->on_grid)
            sample_batch(flip, view, blocks, first, count, is_3d, &at, &found);
        else
            memset(&found, 0, sizeof found);
        uint64_t without_gradient = view->on_grid ? 0 : low_bits(count);
        if (flip->affine && view->on_grid)
            store_gradients(flip, blocks, &at, &found, first, count);
        for (uint64_t left = irregular_particles(flip, tile, first, count); left;
             left &= left - 1) {
            const size_t lane = (size_t)__builtin_ctzll(left);
            sample_irregular(flip, first + lane, lane, &found);
            without_gradient |= left & -left;
        }
        for (size_t lane = 0; is_near_collider(flip, tile) && lane < count; lane++)
            if (flip->locations.items[first + lane].nearness)
                slow_at_wall(flip, first + lane, lane, &found);
        for (; flip->affine && without_gradient; without_gradient &= without_gradient - 1)
            for (int n = 0; n < 9; n++)
                flip->affine->columns[n][first + (size_t)__builtin_ctzll(without_gradient)] = 0;

        float from[3][BATCH];
        for (size_t lane = 0; lane < count; lane += FFX_LANES) {
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++)
                wide_store(from[axis] + lane, wide_load(flip->set->position[axis] + first + lane));
            advance_lanes(flip, &found, flip_ratio, first + lane, lane, count - lane, is_3d);
        }
        float *const starts[3] = {from[0], from[1], from[2]};
        if (flip->colliders.count > 0)
            FFX_SIMD_FUNCTION(ffx_flip_stop_at_colliders)(flip, worker, starts, first, count);
    }
}

static void transfer_run(const void *job, size_t run, size_t worker)
{
    const ffx_flip *flip = job;
    const float flip_ratio = flip_blend_ratio(flip);
    float *blocks = flip->tile_scratch + worker * TILE_SCRATCH;
    const ffx_range tiles = tiles_of_run(flip, run, run_count(flip));
    for (size_t tile = tiles.begin; tile < tiles.end; tile++) {
        const tile_view view = view_tile(flip, tile);
        if (view.on_grid)
            copy_fields(flip, &view, blocks);
        if (flip->scales.dimensions == 3)
            move_particles(flip, worker, tile, &view, blocks, flip_ratio, true);
        else
            move_particles(flip, worker, tile, &view, blocks, flip_ratio, false);
    }
}

void FFX_SIMD_FUNCTION(ffx_flip_to_particles)(ffx_flip *flip)
{
    ffx_parallel_tasks(flip->handle.context, run_count(flip), transfer_work(flip), transfer_run,
                       flip);
}
