/* The substeps of one run on the CPU, after Macklin et al. 2019, "Small steps in physics
 * simulation": many short substeps, each with one sweep over the constraints.
 *
 * The vertices are packed into the solver's order first, relative to an origin near them, so that
 * the springs keep their precision far from the world's origin. held/team_simd.c calls the stages.
 * See docs/methods/cloth.md. The device's stages are in substeps.clh. */
#include "cloth/dynamics/packed_wide.h"
#include "cloth/dynamics/vertex_math.h"
#include "cloth/held/rows_wide.h"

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

FFX_INLINE void pack_in_layout(const ffx_substep_job *job, ffx_range range, bool interleaved)
{
    const ffx_cloth *cloth = job->cloth;
    const ffx_packed_vertices packed = cloth->packed;
    const wide3 origin = wide3_set(job->origin);
    const wide zero = wide_set(0);
    const float h = job->plan.length;
    for (size_t p = range.begin; p < range.end; p += FFX_LANES) {
        const uint32_t *vertices = cloth->springs.vertex_at + p;
        const wide4 position = gather_records(cloth->position, vertices);
        const wide3 residual = gather_records(cloth->residual, vertices).xyz;
        const wide3 delta_v =
            wide3_scale(gather_records(cloth->load, vertices).xyz, position.w * h);
        const wide3 velocity = gather_records(cloth->velocity, vertices).xyz;
        const wide3 local = wide3_add(wide3_sub(position.xyz, origin), residual);
        store_packed(packed.position, p, interleaved, local, position.w);
        store_packed(packed.displacement, p, interleaved, residual, zero);
        store_packed(packed.delta_v, p, interleaved, delta_v, zero);
        store_packed(packed.load_delta_v, p, interleaved, delta_v, zero);
        store_packed(packed.velocity, p, interleaved, velocity, zero);
    }
}

/* Copies vertices into the solver's order. */
static void pack_vertices(const void *opaque, ffx_range range)
{
    const ffx_substep_job *job = opaque;
    if (job->sweep.interleaved)
        pack_in_layout(job, range, true);
    else
        pack_in_layout(job, range, false);
}

FFX_INLINE void scatter_records(ffx_vec4 *records, const uint32_t *vertices, size_t count,
                                wide3 xyz, wide w)
{
    float values[4 * FFX_LANES];
    wide_store4(values, 4, xyz.x, xyz.y, xyz.z, w);
    FFX_UNROLL
    for (size_t lane = 0; lane < FFX_LANES; lane++)
        if (vertices[lane] < count)
            quad_store(floats(records + vertices[lane]), quad_load(values + 4 * lane));
}

typedef struct unpack_job {
    const ffx_substep_job *run;
    bool *broken;                          /* Per chunk: a vertex is no longer finite. */
    double (*pin_impulse)[FFX_MAX_BLOCKS]; /* Per axis and chunk. */
} unpack_job;

FFX_INLINE void unpack_in_layout(const unpack_job *results, size_t chunk, bool interleaved)
{
    const ffx_substep_job *job = results->run;
    const ffx_cloth *cloth = job->cloth;
    const ffx_range range = ffx_block(job->chunks, chunk);
    const size_t count = cloth->vertex_count;
    const float duration = job->plan.length * (float)job->plan.count;
    const wide3 overshoot = wide3_set(ffx_run_overshoot(cloth->config.gravity, job->plan.length,
                                                        job->falls_freely ? duration : 0));
    const wide zero = wide_set(0);
    wide3 on_pins = {zero, zero, zero};
    wide_int broken = {0};
    for (size_t p = range.begin; p < range.end; p += FFX_LANES) {
        const uint32_t *vertices = cloth->springs.vertex_at + p;
        const wide4 from = gather_records(cloth->position, vertices);
        const wide_int tethered = wide_load(cloth->tethers.length + p) < INFINITY;
        const wide3 displacement =
            wide3_add_scaled(load_packed(cloth->packed.displacement, p, interleaved).xyz, overshoot,
                             wide_keep(~tethered & (from.w > 0), zero - 1));
        const wide3 to = wide3_add(from.xyz, displacement);
        const wide3 velocity = load_packed(cloth->packed.velocity, p, interleaved).xyz;
        if (wide_bits(tethered)) {
            const wide3 gain = wide3_sub(velocity, gather_records(cloth->velocity, vertices).xyz);
            const wide3 load = gather_records(cloth->load, vertices).xyz;
            on_pins = wide3_add_scaled(on_pins, ffx_run_reaction(load, gain, from.w, duration),
                                       wide_keep(tethered, zero + 1));
        }
        broken |= ~ffx_vertex_is_sane(to, velocity, FFX_MAX_MAGNITUDE);
        scatter_records(cloth->position, vertices, count, to, from.w);
        scatter_records(cloth->velocity, vertices, count, velocity, zero);
        scatter_records(cloth->residual, vertices, count,
                        ffx_position_residual(from.xyz, to, displacement), zero);
    }
    results->broken[chunk] = wide_bits(broken) != 0;
    results->pin_impulse[0][chunk] = wide_sum(on_pins.x);
    results->pin_impulse[1][chunk] = wide_sum(on_pins.y);
    results->pin_impulse[2][chunk] = wide_sum(on_pins.z);
}

/* Copies a chunk's vertices back, checks them, and sums their impulse on the pins. */
static void unpack_chunk(const void *opaque, size_t chunk, size_t worker)
{
    (void)worker;
    const unpack_job *job = opaque;
    if (job->run->sweep.interleaved)
        unpack_in_layout(job, chunk, true);
    else
        unpack_in_layout(job, chunk, false);
}

/* Constraints between vertices */

typedef struct sweep_job {
    const ffx_substep_job *run;
    ffx_sweep_kind kind;
    size_t first_tile;
    float *overstrain; /* Per tile: the greatest strain beyond the limit. */
} sweep_job;

static void sweep_tile(const void *opaque, size_t index, size_t worker)
{
    (void)worker;
    const sweep_job *job = opaque;
    const size_t tile = job->first_tile + index;
    const ffx_range batches = job->run->cloth->springs.tiles[tile];
    if (job->kind != FFX_SWEEP_LIMIT)
        job->overstrain[tile] =
            FFX_SIMD_FUNCTION(ffx_cloth_sweep)(&job->run->sweep, batches, job->kind);
    else if (job->overstrain[tile] > 0)
        FFX_SIMD_FUNCTION(ffx_cloth_sweep)(&job->run->sweep, batches, FFX_SWEEP_LIMIT);
}

static void sweep_phases(sweep_job job)
{
    const ffx_cloth *cloth = job.run->cloth;
    for (size_t phase = 0; phase < cloth->springs.phase_count; phase++) {
        job.first_tile = cloth->springs.phase_start[phase];
        ffx_parallel_tasks(cloth->handle.context,
                           cloth->springs.phase_start[phase + 1] - job.first_tile, job.run->work,
                           sweep_tile, &job);
    }
}

/* Constraints on one vertex, and the move */

FFX_INLINE void pull_tethers(const ffx_substep_job *job, ffx_range range, bool interleaved)
{
    const ffx_cloth *cloth = job->cloth;
    const ffx_packed_vertices packed = cloth->packed;
    const ffx_substep_plan plan = job->plan;
    const wide3 origin = wide3_set(job->origin);
    const wide h = wide_set(plan.length), zero = wide_set(0);
    const float end_time = plan.length * (float)(job->substep + 1);
    const float most_stretch = 1 + cloth->strain_limit;
    for (size_t p = range.begin; p < range.end; p += FFX_LANES) {
        const uint32_t *pins = cloth->tethers.pin + p;
        const wide4 position = load_packed(packed.position, p, interleaved);
        const wide3 velocity = load_packed(packed.velocity, p, interleaved).xyz;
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

        const wide_correction correction = ffx_tether_correction(
            span, longest, taut, relative_velocity, plan.length, plan.limit.scale);
        const wide3 displacement = load_packed(packed.displacement, p, interleaved).xyz;
        store_packed(packed.velocity, p, interleaved, wide3_add(velocity, correction.velocity),
                     zero);
        store_packed(packed.position, p, interleaved, wide3_add(position.xyz, correction.position),
                     position.w);
        store_packed(packed.displacement, p, interleaved,
                     wide3_add(displacement, correction.position), zero);
    }
}

/* Moves by the final velocities, adds the next substep's loads and bending, or does both. All
 * floats are treated alike, but an interleaved block's w column can be skipped. */
FFX_INLINE void move_vertices(const ffx_substep_job *job, ffx_range range, bool interleaved,
                              bool moves, bool loads)
{
    const ffx_packed_vertices packed = job->cloth->packed;
    const bool keeps_old = job->cloth->config.method == FFX_CLOTH_FORCES;
    const float h = job->plan.length;
    const size_t used = interleaved ? 3 * FFX_GROUP : FFX_BLOCK_FLOATS;
    for (size_t block = 4 * range.begin; block < 4 * range.end; block += FFX_BLOCK_FLOATS) {
        FFX_UNROLL
        for (size_t k = 0; k < used; k += FFX_LANES) {
            const size_t i = block + k;
            const wide velocity = wide_load(packed.velocity + i);
            if (moves) {
                wide_store(packed.displacement + i,
                           wide_load(packed.displacement + i) + velocity * h);
                wide_store(packed.position + i, wide_load(packed.position + i) + velocity * h);
            }
            if (!loads)
                continue;
            wide_store(packed.velocity + i, velocity + wide_load(packed.delta_v + i));
            if (keeps_old)
                wide_store(packed.old_velocity + i, velocity);
        }
    }
}

FFX_INLINE void finish_in_layout(const ffx_substep_job *job, ffx_range range, bool interleaved)
{
    const ffx_cloth *cloth = job->cloth;
    if (job->overstrain > 0 && cloth->config.tethers && cloth->pin_count > 0)
        pull_tethers(job, range, interleaved);
    hold_rows(job, range, interleaved);
    const uint32_t next = job->substep + 1;
    move_vertices(job, range, interleaved, true, next < job->plan.count && next % job->bend_every);
}

static void finish_vertices(const void *opaque, ffx_range range)
{
    const ffx_substep_job *job = opaque;
    if (job->sweep.interleaved)
        finish_in_layout(job, range, true);
    else
        finish_in_layout(job, range, false);
}

static void add_loads(const void *opaque, ffx_range range)
{
    const ffx_substep_job *job = opaque;
    move_vertices(job, range, job->sweep.interleaved, false, true);
}

/* The stages */

/* Finds bending for the middle of the time that it is held, and adds it with the loads. */
static void bend(const ffx_substep_job *job)
{
    const ffx_cloth *cloth = job->cloth;
    const float h = job->plan.length;
    const float ahead = ffx_bending_lookahead(cloth->bending.damping_time, h, job->bend_every,
                                              job->plan.count - job->substep);
    FFX_SIMD_FUNCTION(ffx_cloth_bend)(cloth, ahead, h);
    ffx_parallel_for(cloth->handle.context, 0, job->chunks.total, job->work, add_loads, job);
}

/* The velocities have the loads in them already. Each constraint corrects them in turn, and only
 * ffx_cloth_finish_substep moves the vertices. */
void FFX_SIMD_FUNCTION(ffx_cloth_solve_fabric)(ffx_substep_job *job)
{
    const ffx_cloth *cloth = job->cloth;
    if (job->substep % job->bend_every == 0)
        bend(job);

    float overstrain[FFX_MAX_SPRING_TILES] = {0}, most = 0;
    const bool forces = cloth->config.method == FFX_CLOTH_FORCES;
    job->sweep.warm_start_scale = job->substep == 0 ? job->plan.warm_start_scale : 1;
    sweep_phases((sweep_job){job, forces ? FFX_SWEEP_FORCES : FFX_SWEEP_XPBD, 0, overstrain});
    for (size_t tile = 0; tile < cloth->springs.tile_count; tile++)
        most = max_f(overstrain[tile], most);
    job->overstrain = most;
    if (job->substep == 0)
        job->first_overstrain = most;
    if (most > 0)
        sweep_phases((sweep_job){job, FFX_SWEEP_LIMIT, 0, overstrain});
}

void FFX_SIMD_FUNCTION(ffx_cloth_finish_substep)(ffx_substep_job *job)
{
    ffx_parallel_for(job->cloth->handle.context, 0, job->chunks.total, job->work, finish_vertices,
                     job);
    job->substep++;
}

static ffx_spring_sweep sweep_of(const ffx_cloth *cloth, ffx_substep_plan plan)
{
    return (ffx_spring_sweep){
        .springs = &cloth->springs,
        .position = cloth->packed.position,
        .old_velocity = cloth->packed.old_velocity,
        .velocity = cloth->packed.velocity,
        .length = plan.length,
        .limit = cloth->strain_limit,
        .limit_share = plan.limit,
        .interleaved = cloth->springs.blocks_per_row > 0,
    };
}

void FFX_SIMD_FUNCTION(ffx_cloth_begin_substeps)(ffx_substep_job *job)
{
    const ffx_cloth *cloth = job->cloth;
    job->work = ffx_cloth_loop_work(cloth);
    job->origin = ffx_run_origin(bounds_of(cloth));
    job->chunks = ffx_blocks_of(cloth->springs.block_count * FFX_GROUP, 128);
    job->sweep = sweep_of(cloth, job->plan);
    job->bend_every = ffx_cloth_bend_every(cloth, job->plan);
    job->substep = 0;
    ffx_parallel_for(cloth->handle.context, 0, job->chunks.total, job->work, pack_vertices, job);
}

bool FFX_SIMD_FUNCTION(ffx_cloth_end_substeps)(const ffx_substep_job *job)
{
    ffx_cloth *cloth = job->cloth;
    bool broken[FFX_MAX_BLOCKS];
    double pin_impulse[3][FFX_MAX_BLOCKS];
    ffx_parallel_tasks(cloth->handle.context, job->chunks.count, job->work, unpack_chunk,
                       &(unpack_job){job, broken, pin_impulse});
    for (size_t chunk = 0; chunk < job->chunks.count; chunk++)
        if (broken[chunk])
            return false;
    for (size_t axis = 0; axis < 3; axis++)
        cloth->pin_impulse[axis] += ffx_blocks_sum(job->chunks, pin_impulse[axis]);
    ffx_cloth_expect_overstrain(cloth, job->plan.bears_loads, job->first_overstrain,
                                job->overstrain, job->plan.duration);
    return true;
}
