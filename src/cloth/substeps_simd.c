/* A run of substeps. The vertices are copied into blocks, relative to an origin near them, so that
 * the springs keep their precision far from the world's. Each substep adds the loads to the
 * velocities, sweeps the springs, limits the strain, bends, pulls the tethers and moves. The motion
 * is then handed back. */
#include "cloth/blocks.h"
#include "cloth/team.h"
#include "cloth/vertex_math.h"

typedef struct run {
    ffx_cloth *cloth;
    ffx_vec3 origin;
    float length; /* Of a substep, in seconds. */
    uint32_t count;
    float firmness, trust;
    ffx_blocks chunks;                 /* Of places. Threads take whole ones. */
    bool beyond[FFX_MAX_SPRING_TILES]; /* Whether each has a spring beyond the strain limit. */
    bool broken[FFX_MAX_BLOCKS];
    double pin_impulse[3][FFX_MAX_BLOCKS];
} run;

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

FFX_INLINE void copy_in(const run *job, ffx_range places, bool woven)
{
    const ffx_cloth *cloth = job->cloth;
    const ffx_cloth_blocks blocks = cloth->blocks;
    const wide3 origin = wide3_set(job->origin);
    const wide zero = wide_set(0), relaxation = wide_set(cloth->bending.relaxation);
    for (size_t p = places.begin; p < places.end; p += FFX_LANES) {
        const uint32_t *vertices = cloth->springs.vertex_at + p;
        const wide4 position = gather_records(cloth->position, vertices);
        const wide3 carry = gather_records(cloth->carry, vertices).xyz;
        const wide3 kick =
            wide3_scale(gather_records(cloth->load, vertices).xyz, position.w * job->length);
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

/* `time` is that of the substep's end. */
FFX_INLINE void pull_tethers(const run *job, ffx_range places, float time, bool woven)
{
    const ffx_cloth *cloth = job->cloth;
    const ffx_cloth_blocks blocks = cloth->blocks;
    const wide3 origin = wide3_set(job->origin);
    const wide h = wide_set(job->length), zero = wide_set(0);
    const float reach = 1 + cloth->config.strain_limit;
    for (size_t p = places.begin; p < places.end; p += FFX_LANES) {
        const uint32_t *pins = cloth->tethers.pin + p;
        const wide4 position = load_places(blocks.position, p, woven);
        const wide3 velocity = load_places(blocks.velocity, p, woven).xyz;
        wide3 anchor = wide3_sub(gather_records(cloth->position, pins).xyz, origin);
        wide3 motion = velocity;
        if (cloth->pins_move) {
            const wide3 drift = gather_records(cloth->velocity, pins).xyz;
            anchor = wide3_add_scaled(anchor, drift, wide_set(time));
            motion = wide3_sub(velocity, drift);
        }
        const wide3 span = wide3_add_scaled(wide3_sub(position.xyz, anchor), velocity, h);
        const wide longest = wide_load(cloth->tethers.length + p) * reach;
        const wide_int taut = ffx_tether_is_taut(span, longest, position.w);
        if (!wide_bits(taut))
            continue;

        const wide_tug tug =
            ffx_tether_tug(span, longest, taut, motion, job->length, job->firmness);
        const wide3 travel = load_places(blocks.travel, p, woven).xyz;
        store_places(blocks.velocity, p, woven, wide3_add(velocity, tug.velocity), zero);
        store_places(blocks.position, p, woven, wide3_add(position.xyz, tug.position), position.w);
        store_places(blocks.travel, p, woven, wide3_add(travel, tug.position), zero);
    }
}

/* Ends a substep and, unless it is the last, starts the next. The layout does not matter here,
 * except that a woven block's last column can be passed over. */
FFX_INLINE void move(const run *job, ffx_range places, bool last, bool woven)
{
    const ffx_cloth_blocks blocks = job->cloth->blocks;
    const bool keeps_old = job->cloth->config.method == FFX_CLOTH_FORCES;
    const float h = job->length, relaxation = job->cloth->bending.relaxation;
    float *ahead = job->cloth->bending.ahead;
    const size_t used = woven ? 3 * FFX_GROUP : FFX_BLOCK_FLOATS;
    for (size_t block = 4 * places.begin; block < 4 * places.end; block += FFX_BLOCK_FLOATS) {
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

/* Returns whether any spring is beyond the strain limit. */
static bool sweep_tiles(ffx_worker self, run *job, const ffx_spring_sweep *sweep,
                        ffx_sweep_kind kind)
{
    const ffx_springs *springs = &job->cloth->springs;
    for (size_t phase = 0; phase < springs->phase_count; phase++) {
        const ffx_range tiles =
            ffx_share_of(self, springs->phase_start[phase], springs->phase_start[phase + 1]);
        for (size_t tile = tiles.begin; tile < tiles.end; tile++) {
            if (kind != FFX_SWEEP_LIMIT)
                job->beyond[tile] = FFX_KERNEL(ffx_cloth_sweep)(sweep, springs->tiles[tile], kind);
            else if (job->beyond[tile])
                FFX_KERNEL(ffx_cloth_sweep)(sweep, springs->tiles[tile], kind);
        }
        ffx_wait_for_team(self);
    }
    bool beyond = false;
    for (size_t tile = 0; tile < springs->tile_count; tile++)
        beyond |= job->beyond[tile];
    return beyond;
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

FFX_INLINE void copy_out(run *job, size_t chunk, bool woven)
{
    const ffx_cloth *cloth = job->cloth;
    const ffx_range places = ffx_block(job->chunks, chunk);
    const size_t count = cloth->vertex_count;
    const float duration = job->length * (float)job->count;
    const wide3 overshoot =
        wide3_set(ffx_run_overshoot(cloth->config.gravity, job->length, duration));
    const wide zero = wide_set(0);
    wide3 taken = {zero, zero, zero};
    wide_int broken = {0};
    for (size_t p = places.begin; p < places.end; p += FFX_LANES) {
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
            taken = wide3_add_scaled(taken, ffx_run_reaction(load, gain, from.w, duration),
                                     wide_keep(held, zero + 1));
        }
        broken |= ~ffx_vertex_is_sane(to, velocity, FFX_MAX_MAGNITUDE);
        scatter_records(cloth->position, vertices, count, to, from.w);
        scatter_records(cloth->velocity, vertices, count, velocity, zero);
        scatter_records(cloth->carry, vertices, count, ffx_run_carry(from.xyz, to, travel), zero);
    }
    job->broken[chunk] = wide_bits(broken) != 0;
    job->pin_impulse[0][chunk] = wide_sum(taken.x);
    job->pin_impulse[1][chunk] = wide_sum(taken.y);
    job->pin_impulse[2][chunk] = wide_sum(taken.z);
}

FFX_INLINE void take_substeps(ffx_worker self, run *job, bool woven)
{
    const ffx_cloth *cloth = job->cloth;
    const ffx_range chunks = ffx_share_of(self, 0, job->chunks.count);
    const ffx_range places = {chunks.begin * job->chunks.length,
                              min_z(chunks.end * job->chunks.length, job->chunks.total)};
    const ffx_range hinges = ffx_share_of(self, 0, cloth->bending.hinge_count);
    const bool bends = cloth->bending.stiffness > 0;
    const bool by_forces = cloth->config.method == FFX_CLOTH_FORCES;
    ffx_spring_sweep sweep = {
        .groups = cloth->springs.groups,
        .a = cloth->springs.a,
        .b = cloth->springs.b,
        .position = cloth->blocks.position,
        .old_velocity = cloth->blocks.old_velocity,
        .velocity = cloth->blocks.velocity,
        .length = job->length,
        .limit = cloth->config.strain_limit,
        .trust = job->trust,
        .firmness = job->firmness,
        .woven = woven,
    };

    copy_in(job, places, woven);
    ffx_wait_for_team(self);
    for (uint32_t done = 1; done <= job->count; done++) {
        if (bends)
            FFX_KERNEL(ffx_cloth_find_moments)(cloth, places, hinges);
        const bool beyond =
            sweep_tiles(self, job, &sweep, by_forces ? FFX_SWEEP_FORCES : FFX_SWEEP_XPBD);
        if (beyond)
            sweep_tiles(self, job, &sweep, FFX_SWEEP_LIMIT);
        if (bends)
            FFX_KERNEL(ffx_cloth_apply_moments)(cloth, places, job->length);
        if (beyond && cloth->config.tethers && cloth->pin_count > 0)
            pull_tethers(job, places, job->length * (float)done, woven);
        move(job, places, done == job->count, woven);
        ffx_wait_for_team(self);
        sweep.trust = 1;
    }
    for (size_t chunk = chunks.begin; chunk < chunks.end; chunk++)
        copy_out(job, chunk, woven);
}

static void work(ffx_worker self, void *data)
{
    run *job = data;
    if (job->cloth->springs.strip)
        take_substeps(self, job, true);
    else
        take_substeps(self, job, false);
}

bool FFX_KERNEL(ffx_cloth_run)(ffx_cloth *cloth, ffx_cloth_pace pace)
{
    run job = {
        .cloth = cloth,
        .origin = ffx_run_origin(bounds_of(cloth)),
        .length = pace.length,
        .count = pace.count,
        .firmness = pace.firmness,
        .trust = pace.trust,
        .chunks = ffx_blocks_of(cloth->springs.block_count * FFX_GROUP, 128),
    };
    ffx_work_as_team(cloth, work, &job);
    for (size_t chunk = 0; chunk < job.chunks.count; chunk++)
        if (job.broken[chunk])
            return false;
    for (size_t axis = 0; axis < 3; axis++)
        cloth->pin_impulse[axis] += ffx_blocks_sum(job.chunks, job.pin_impulse[axis]);
    return true;
}
