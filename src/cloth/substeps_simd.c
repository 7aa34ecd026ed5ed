/* The substeps of one run on the CPU, after Macklin et al. 2019, "Small steps in physics
 * simulation": many short substeps, each with one sweep over the constraints.
 *
 * The vertices are packed into the solver's order first, relative to an origin near them, so that
 * the springs keep their precision far from the world's origin. take_substep is the algorithm, and
 * cloth/dynamics/substeps.clh is the device's version of its stages. */
#include "cloth/blocks.h"
#include "cloth/vertex_math.h"

typedef struct run_results {
    bool beyond[FFX_MAX_SPRING_TILES]; /* Per tile: a spring exceeds the strain limit. */
    bool broken[FFX_MAX_BLOCKS];       /* Per chunk: a vertex is no longer finite. */
    double pin_impulse[3][FFX_MAX_BLOCKS];
} run_results;

/* What the loops of a run share. */
typedef struct run_job {
    const ffx_cloth *cloth;
    size_t work; /* For the parallel loops. */
    ffx_vec3 origin;
    ffx_cloth_pace pace;
    ffx_blocks chunks; /* Of packed vertices, over which the pins' impulse is summed. */
    ffx_spring_sweep sweep;
    run_results *results;

    uint32_t substep;    /* From 0. */
    size_t phase;        /* Whose tiles are being swept. */
    ffx_sweep_kind kind; /* Of that sweep. */
    bool pulls_tethers;  /* In this substep. */
} run_job;

static ffx_box bounds_of(const ffx_cloth *cloth)
{
    const size_t last = cloth->vertex_count - FFX_LANES / 4;
    const float *position = floats(cloth->position);
    wide least = wide_load(position + 4 * last), most = least;
    for (size_t i = 0; i < last; i += FFX_LANES / 4) {
        least = wide_min(least, wide_load(position + 4 * i));
        most = wide_max(most, wide_load(position + 4 * i));
    }
    ffx_box bounds = box_empty();
    for (size_t k = 0; k < FFX_LANES; k += 4)
        bounds = box_union(bounds, (ffx_box){v3(least[k], least[k + 1], least[k + 2]),
                                             v3(most[k], most[k + 1], most[k + 2])});
    return bounds;
}

/* Packing */

FFX_INLINE void pack_in_layout(const run_job *job, ffx_range range, bool woven)
{
    const ffx_cloth *cloth = job->cloth;
    const ffx_cloth_blocks blocks = cloth->blocks;
    const wide3 origin = wide3_set(job->origin);
    const wide zero = wide_set(0), relaxation = wide_set(cloth->bending.relaxation);
    const float h = job->pace.length;
    for (size_t p = range.begin; p < range.end; p += FFX_LANES) {
        const uint32_t *vertices = cloth->springs.vertex_at + p;
        const wide4 position = gather_records(cloth->position, vertices);
        const wide3 carry = gather_records(cloth->carry, vertices).xyz;
        const wide3 kick = wide3_scale(gather_records(cloth->load, vertices).xyz, position.w * h);
        const wide3 velocity = gather_records(cloth->velocity, vertices).xyz;
        const wide3 local = wide3_add(wide3_sub(position.xyz, origin), carry);
        store_places(blocks.position, p, woven, local, position.w);
        store_places(cloth->bending.ahead, p, woven, wide3_add_scaled(local, velocity, relaxation),
                     zero);
        store_places(blocks.travel, p, woven, carry, zero);
        store_places(blocks.kick, p, woven, kick, zero);
        store_places(blocks.velocity, p, woven, wide3_add(velocity, kick), zero);
        if (cloth->config.method == FFX_CLOTH_FORCES)
            store_places(blocks.old_velocity, p, woven, velocity, zero);
    }
}

/* Copies vertices into the solver's order, and adds the first substep's loads. */
static void pack_vertices(const void *opaque, ffx_range range)
{
    const run_job *job = opaque;
    if (job->sweep.woven)
        pack_in_layout(job, range, true);
    else
        pack_in_layout(job, range, false);
}

FFX_INLINE void scatter_records(ffx_cloth_vector *records, const uint32_t *vertices, size_t count,
                                wide3 xyz, wide w)
{
    float values[4 * FFX_LANES];
    wide_store4(values, 4, xyz.x, xyz.y, xyz.z, w);
    FFX_UNROLL
    for (size_t lane = 0; lane < FFX_LANES; lane++)
        if (vertices[lane] < count)
            quad_store(floats(records + vertices[lane]), quad_load(values + 4 * lane));
}

FFX_INLINE void unpack_in_layout(const run_job *job, size_t chunk, bool woven)
{
    const ffx_cloth *cloth = job->cloth;
    const ffx_range range = ffx_block(job->chunks, chunk);
    const size_t count = cloth->vertex_count;
    const float duration = job->pace.length * (float)job->pace.count;
    const wide3 overshoot =
        wide3_set(ffx_run_overshoot(cloth->config.gravity, job->pace.length, duration));
    const wide zero = wide_set(0);
    wide3 on_pins = {zero, zero, zero};
    wide_int broken = {0};
    for (size_t p = range.begin; p < range.end; p += FFX_LANES) {
        const uint32_t *vertices = cloth->springs.vertex_at + p;
        const wide4 from = gather_records(cloth->position, vertices);
        const wide_int held = wide_load(cloth->tethers.length + p) < INFINITY;
        const wide3 travel = wide3_add_scaled(load_places(cloth->blocks.travel, p, woven).xyz,
                                              overshoot, wide_keep(~held & (from.w > 0), zero - 1));
        const wide3 to = wide3_add(from.xyz, travel);
        const wide3 velocity = load_places(cloth->blocks.velocity, p, woven).xyz;
        if (wide_bits(held)) {
            const wide3 gain = wide3_sub(velocity, gather_records(cloth->velocity, vertices).xyz);
            const wide3 load = gather_records(cloth->load, vertices).xyz;
            on_pins = wide3_add_scaled(on_pins, ffx_run_reaction(load, gain, from.w, duration),
                                       wide_keep(held, zero + 1));
        }
        broken |= ~ffx_vertex_is_sane(to, velocity, FFX_MAX_MAGNITUDE);
        scatter_records(cloth->position, vertices, count, to, from.w);
        scatter_records(cloth->velocity, vertices, count, velocity, zero);
        scatter_records(cloth->carry, vertices, count, ffx_run_carry(from.xyz, to, travel), zero);
    }
    job->results->broken[chunk] = wide_bits(broken) != 0;
    job->results->pin_impulse[0][chunk] = wide_sum(on_pins.x);
    job->results->pin_impulse[1][chunk] = wide_sum(on_pins.y);
    job->results->pin_impulse[2][chunk] = wide_sum(on_pins.z);
}

/* Copies a chunk's vertices back, checks them, and sums their impulse on the pins. */
static void unpack_chunk(const void *opaque, size_t chunk, size_t worker)
{
    (void)worker;
    const run_job *job = opaque;
    if (job->sweep.woven)
        unpack_in_layout(job, chunk, true);
    else
        unpack_in_layout(job, chunk, false);
}

/* Constraints between vertices */

/* Part `index` of `count`, in whole blocks. */
static ffx_range part_of(size_t total, size_t index, size_t count, size_t block)
{
    const size_t blocks = total / block;
    return (ffx_range){blocks * index / count * block, blocks * (index + 1) / count * block};
}

static size_t tiles_in_phase(const run_job *job)
{
    const size_t *start = job->cloth->springs.phase_start + job->phase;
    return start[1] - start[0];
}

/* The bending moments read nothing that a sweep writes. So each tile of a substep's first phase
 * also finds a part of them, which saves a loop. */
static void sweep_tile(const void *opaque, size_t index, size_t worker)
{
    (void)worker;
    const run_job *job = opaque;
    const ffx_cloth *cloth = job->cloth;
    const size_t tile = cloth->springs.phase_start[job->phase] + index;
    const ffx_range groups = cloth->springs.tiles[tile];
    if (job->kind == FFX_SWEEP_LIMIT) {
        if (job->results->beyond[tile])
            FFX_KERNEL(ffx_cloth_sweep)(&job->sweep, groups, FFX_SWEEP_LIMIT);
        return;
    }
    if (job->phase == 0 && cloth->bending.stiffness > 0) {
        const size_t parts = tiles_in_phase(job);
        const ffx_range vertices = part_of(job->chunks.total, index, parts, FFX_GROUP);
        const ffx_range hinges = part_of(cloth->bending.hinge_count, index, parts, 1);
        FFX_KERNEL(ffx_cloth_find_moments)(cloth, vertices, hinges);
    }
    job->results->beyond[tile] = FFX_KERNEL(ffx_cloth_sweep)(&job->sweep, groups, job->kind);
}

static void sweep_phases(run_job *job, ffx_sweep_kind kind)
{
    job->kind = kind;
    for (job->phase = 0; job->phase < job->cloth->springs.phase_count; job->phase++)
        ffx_parallel_tasks(job->cloth->handle.context, tiles_in_phase(job), job->work, sweep_tile,
                           job);
}

/* Returns whether any spring exceeds the strain limit. */
static bool solve_springs_and_find_moments(run_job *job)
{
    const ffx_cloth *cloth = job->cloth;
    job->sweep.trust = job->substep == 0 ? job->pace.trust : 1;
    sweep_phases(job, cloth->config.method == FFX_CLOTH_FORCES ? FFX_SWEEP_FORCES : FFX_SWEEP_XPBD);
    bool beyond = false;
    for (size_t tile = 0; tile < cloth->springs.tile_count; tile++)
        beyond |= job->results->beyond[tile];
    return beyond;
}

static void limit_strain(run_job *job)
{
    sweep_phases(job, FFX_SWEEP_LIMIT);
}

/* Constraints on one vertex, and the move */

FFX_INLINE void pull_tethers(const run_job *job, ffx_range range, bool woven)
{
    const ffx_cloth *cloth = job->cloth;
    const ffx_cloth_blocks blocks = cloth->blocks;
    const ffx_cloth_pace pace = job->pace;
    const wide3 origin = wide3_set(job->origin);
    const wide h = wide_set(pace.length), zero = wide_set(0);
    const float end_time = pace.length * (float)(job->substep + 1);
    const float most_stretch = 1 + cloth->config.strain_limit;
    for (size_t p = range.begin; p < range.end; p += FFX_LANES) {
        const uint32_t *pins = cloth->tethers.pin + p;
        const wide4 position = load_places(blocks.position, p, woven);
        const wide3 velocity = load_places(blocks.velocity, p, woven).xyz;
        wide3 pin_position = wide3_sub(gather_records(cloth->position, pins).xyz, origin);
        wide3 relative_velocity = velocity;
        if (cloth->pins_move) {
            const wide3 pin_velocity = gather_records(cloth->velocity, pins).xyz;
            pin_position = wide3_add_scaled(pin_position, pin_velocity, wide_set(end_time));
            relative_velocity = wide3_sub(velocity, pin_velocity);
        }
        const wide3 span = wide3_add_scaled(wide3_sub(position.xyz, pin_position), velocity, h);
        const wide longest = wide_load(cloth->tethers.length + p) * most_stretch;
        const wide_int taut = ffx_tether_is_taut(span, longest, position.w);
        if (!wide_bits(taut))
            continue;

        const wide_tug tug =
            ffx_tether_tug(span, longest, taut, relative_velocity, pace.length, pace.firmness);
        const wide3 travel = load_places(blocks.travel, p, woven).xyz;
        store_places(blocks.velocity, p, woven, wide3_add(velocity, tug.velocity), zero);
        store_places(blocks.position, p, woven, wide3_add(position.xyz, tug.position), position.w);
        store_places(blocks.travel, p, woven, wide3_add(travel, tug.position), zero);
    }
}

/* Moves by the final velocities and, unless the substep is the last, adds the next one's loads. All
 * floats are treated alike, but an interleaved block's w column can be skipped. */
FFX_INLINE void move_vertices(const run_job *job, ffx_range range, bool woven)
{
    const ffx_cloth_blocks blocks = job->cloth->blocks;
    const bool keeps_old = job->cloth->config.method == FFX_CLOTH_FORCES;
    const bool last = job->substep + 1 == job->pace.count;
    const float h = job->pace.length, relaxation = job->cloth->bending.relaxation;
    float *ahead = job->cloth->bending.ahead;
    const size_t used = woven ? 3 * FFX_GROUP : FFX_BLOCK_FLOATS;
    for (size_t block = 4 * range.begin; block < 4 * range.end; block += FFX_BLOCK_FLOATS) {
        FFX_UNROLL
        for (size_t k = 0; k < used; k += FFX_LANES) {
            const size_t i = block + k;
            const wide velocity = wide_load(blocks.velocity + i);
            wide_store(blocks.travel + i, wide_load(blocks.travel + i) + velocity * h);
            if (last)
                continue;
            const wide position = wide_load(blocks.position + i) + velocity * h;
            wide_store(blocks.position + i, position);
            wide_store(ahead + i, position + velocity * relaxation);
            wide_store(blocks.velocity + i, velocity + wide_load(blocks.kick + i));
            if (keeps_old)
                wide_store(blocks.old_velocity + i, velocity);
        }
    }
}

/* A new constraint that changes only its own vertex goes here, before the move. */
FFX_INLINE void finish_in_layout(const run_job *job, ffx_range range, bool woven)
{
    if (job->cloth->bending.stiffness > 0)
        FFX_KERNEL(ffx_cloth_apply_moments)(job->cloth, range, job->pace.length);
    if (job->pulls_tethers)
        pull_tethers(job, range, woven);
    move_vertices(job, range, woven);
}

static void finish_vertices(const void *opaque, ffx_range range)
{
    const run_job *job = opaque;
    if (job->sweep.woven)
        finish_in_layout(job, range, true);
    else
        finish_in_layout(job, range, false);
}

static void bend_tether_and_move(run_job *job, bool beyond)
{
    const ffx_cloth *cloth = job->cloth;
    job->pulls_tethers = beyond && cloth->config.tethers && cloth->pin_count > 0;
    ffx_parallel_for(cloth->handle.context, 0, job->chunks.total, job->work, finish_vertices, job);
}

/* The velocities have the loads in them already. Each constraint corrects them in turn, and only
 * then do the vertices move. A new constraint between vertices is one more stage before the last.
 */
static void take_substep(run_job *job)
{
    const bool beyond = solve_springs_and_find_moments(job);
    if (beyond)
        limit_strain(job);
    bend_tether_and_move(job, beyond);
}

static ffx_spring_sweep sweep_of(const ffx_cloth *cloth, ffx_cloth_pace pace)
{
    return (ffx_spring_sweep){
        .groups = cloth->springs.groups,
        .a = cloth->springs.a,
        .b = cloth->springs.b,
        .position = cloth->blocks.position,
        .old_velocity = cloth->blocks.old_velocity,
        .velocity = cloth->blocks.velocity,
        .length = pace.length,
        .limit = cloth->config.strain_limit,
        .firmness = pace.firmness,
        .woven = cloth->springs.strip > 0,
    };
}

bool FFX_KERNEL(ffx_cloth_take_substeps)(ffx_cloth *cloth, ffx_cloth_pace pace)
{
    const ffx_context *context = cloth->handle.context;
    run_results results;
    run_job job = {
        .cloth = cloth,
        .work = ffx_cloth_loop_work(cloth),
        .origin = ffx_run_origin(bounds_of(cloth)),
        .pace = pace,
        .chunks = ffx_blocks_of(cloth->springs.block_count * FFX_GROUP, 128),
        .sweep = sweep_of(cloth, pace),
        .results = &results,
    };
    ffx_parallel_for(context, 0, job.chunks.total, job.work, pack_vertices, &job);
    for (; job.substep < pace.count; job.substep++)
        take_substep(&job);
    ffx_parallel_tasks(context, job.chunks.count, job.work, unpack_chunk, &job);

    for (size_t chunk = 0; chunk < job.chunks.count; chunk++)
        if (results.broken[chunk])
            return false;
    for (size_t axis = 0; axis < 3; axis++)
        cloth->pin_impulse[axis] += ffx_blocks_sum(job.chunks, results.pin_impulse[axis]);
    return true;
}
