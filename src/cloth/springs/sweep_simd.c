/* One Gauss-Seidel sweep over the springs of a tile. It changes velocities only. Springs pull along
 * the directions that the substep starts with, and so conserve momentum and angular momentum.
 *
 * In one sweep of XPBD (Macklin et al. 2019, "Small steps in physics simulation") a spring sees the
 * pull of the springs before it but not of those after it, which makes the cloth too soft. Here it
 * expects them to stretch it as much as they did in the last substep. That equals starting from the
 * last multipliers, without a pass to apply them, and makes the stiffness exact at rest. */
#include "cloth/dynamics/packed_wide.h"
#include "cloth/springs/limit_math.h"

/* Springs are measured up to this many vectors at a time, and then solved. As one loop, the
 * processor would mostly wait for each square root and division. */
enum {
    CHUNK = 32,
    CHUNK_BUNDLES = 6,
};

/* What the positions decide of FFX_LANES springs in the current substep. */
typedef struct spring_state {
    wide3 span; /* From end a to end b. */
    wide_response response;
} spring_state;

/* A sweep's own copy of its settings, which the compiler knows that no store changes. */
typedef struct sweep_job {
    ffx_spring_sweep sweep;
    ffx_spring_batch *batches;
    bool xpbd;
    wide excess; /* Each lane's greatest strain beyond the limit so far. */
} sweep_job;

/* One vector of springs, in either layout */

FFX_INLINE void measure_springs(sweep_job *job, size_t batch, size_t lane, wide4 a, wide4 b,
                                wide shortening, spring_state *now)
{
    const ffx_spring_sweep *sweep = &job->sweep;
    const ffx_spring_batch *stored = job->batches + batch;
    const wide3 span = now->span = wide3_sub(b.xyz, a.xyz);
    const wide rest = wide_load(stored->rest_length + lane);
    const wide_spring spring = {rest - shortening, wide_load(stored->stiffness + lane),
                                wide_load(stored->damping + lane), ffx_spring_length(span),
                                a.w + b.w};
    now->response =
        job->xpbd ? ffx_xpbd_response(&spring, sweep->length, wide_load(stored->warm_start + lane),
                                      sweep->warm_start_scale)
                  : ffx_forces_response(&spring, sweep->length);
    const wide longest = ffx_spring_max_length(rest, sweep->limit);
    const wide_int over = spring.length > longest;
    if (__builtin_expect(wide_bits(over), 0))
        job->excess = wide_max(wide_keep(over & (spring.inverse_mass > 0) & (rest > 0),
                                         (spring.length - longest) / rest),
                               job->excess);
}

/* The impulse per unit length. `velocity` is that of b relative to a: the latest for XPBD, and for
 * forces the one before the substep. */
FFX_INLINE wide spring_factor(const sweep_job *job, size_t batch, size_t lane,
                              const spring_state *now, wide3 velocity)
{
    const wide span_dot_velocity = wide3_dot(velocity, now->span);
    if (job->xpbd)
        wide_store(job->batches[batch].warm_start + lane,
                   ffx_spring_end_length(now->response, span_dot_velocity));
    return ffx_spring_factor(now->response, span_dot_velocity);
}

/* Gives end a the impulse `factor` times the span, and end b the opposite. */
FFX_INLINE void apply_impulse(wide3 span, wide factor, wide inverse_mass_a, wide inverse_mass_b,
                              wide3 *velocity_a, wide3 *velocity_b)
{
    *velocity_a = wide3_add_scaled(*velocity_a, span, factor * inverse_mass_a);
    *velocity_b = wide3_sub(*velocity_b, wide3_scale(span, factor * inverse_mass_b));
}

/* Enforces the strain limit, and returns whether it acted. It is rigid, so it must pull along the
 * direction that the spring will have at the end of the substep. */
FFX_INLINE bool limit_springs(const sweep_job *job, size_t batch, size_t lane, wide4 a, wide4 b,
                              wide3 *velocity_a, wide3 *velocity_b)
{
    const ffx_spring_sweep *sweep = &job->sweep;
    const wide3 span = wide3_add_scaled(
        wide3_sub(b.xyz, a.xyz), wide3_sub(*velocity_b, *velocity_a), wide_set(sweep->length));
    const wide longest =
        ffx_spring_max_length(wide_load(job->batches[batch].rest_length + lane), sweep->limit);
    const wide_int overstretched = ffx_limit_acts(span, longest, a.w + b.w);
    if (!wide_bits(overstretched))
        return false;
    const wide factor =
        ffx_limit_factor(span, longest, a.w + b.w, sweep->length, sweep->limit_share);
    apply_impulse(span, wide_keep(overstretched, factor), a.w, b.w, velocity_a, velocity_b);
    return true;
}

/* A grid */

FFX_INLINE void solve_grid_springs(const sweep_job *job, size_t batch, size_t lane, size_t a,
                                   size_t b, const spring_state *now)
{
    const ffx_spring_sweep *sweep = &job->sweep;
    const float *damped = job->xpbd ? sweep->velocity : sweep->old_velocity;
    wide3 velocity_a = load_columns(sweep->velocity + a).xyz;
    wide3 velocity_b = load_columns(sweep->velocity + b).xyz;
    const wide factor =
        spring_factor(job, batch, lane, now,
                      wide3_sub(load_columns(damped + b).xyz, load_columns(damped + a).xyz));
    apply_impulse(now->span, factor, load_columns(sweep->position + a).w,
                  load_columns(sweep->position + b).w, &velocity_a, &velocity_b);
    store_columns(sweep->velocity + a, velocity_a);
    store_columns(sweep->velocity + b, velocity_b);
}

FFX_INLINE void solve_grid(sweep_job *job, ffx_range batches)
{
    const uint32_t *a = job->sweep.springs->a, *b = job->sweep.springs->b;
    const float *position = job->sweep.position;
    const size_t chunk = CHUNK * FFX_LANES / FFX_GROUP;
    spring_state states[CHUNK];
    for (size_t first = batches.begin; first < batches.end; first += chunk) {
        const size_t end = min_z(first + chunk, batches.end);
        spring_state *now = states;
        for (size_t batch = first; batch < end; batch++) {
            for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES)
                measure_springs(job, batch, lane, load_columns(position + a[batch] + lane),
                                load_columns(position + b[batch] + lane), wide_set(0), now++);
        }
        now = states;
        for (size_t batch = first; batch < end; batch++) {
            for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES)
                solve_grid_springs(job, batch, lane, a[batch] + lane, b[batch] + lane, now++);
        }
    }
}

FFX_INLINE void limit_grid(const sweep_job *job, ffx_range batches)
{
    const ffx_spring_sweep *sweep = &job->sweep;
    for (size_t batch = batches.begin; batch < batches.end; batch++) {
        for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES) {
            const size_t a = sweep->springs->a[batch] + lane, b = sweep->springs->b[batch] + lane;
            wide3 velocity_a = load_columns(sweep->velocity + a).xyz;
            wide3 velocity_b = load_columns(sweep->velocity + b).xyz;
            if (limit_springs(job, batch, lane, load_columns(sweep->position + a),
                              load_columns(sweep->position + b), &velocity_a, &velocity_b)) {
                store_columns(sweep->velocity + a, velocity_a);
                store_columns(sweep->velocity + b, velocity_b);
            }
        }
    }
}

/* A general mesh */

typedef struct bundle_state {
    wide inverse_mass[4];
    spring_state springs[FFX_BUNDLE_BATCHES];
} bundle_state;

FFX_INLINE void gather_bundle(const float *packed, const ffx_spring_bundle *bundle, size_t lane,
                              wide4 vertices[4])
{
    FFX_UNROLL
    for (size_t k = 0; k < 4; k++) {
        wide fields[4];
        wide_gather4(packed, 1, bundle->offsets[k] + lane, fields);
        vertices[k] = (wide4){{fields[0], fields[1], fields[2]}, fields[3]};
    }
}

FFX_INLINE void scatter_bundle(float *packed, const ffx_spring_bundle *bundle, size_t lane,
                               const wide4 vertices[4])
{
    FFX_UNROLL
    for (size_t k = 0; k < 4; k++) {
        const uint32_t *offsets = bundle->offsets[k] + lane;
        wide rows[4] = {vertices[k].xyz.x, vertices[k].xyz.y, vertices[k].xyz.z, wide_set(0)};
        wide_transpose4(rows);
        FFX_UNROLL
        for (size_t row = 0; row < 4; row++) {
            quad_store(packed + offsets[row],
                       __builtin_shufflevector(rows[row], rows[row], 0, 1, 2, 3));
#if FFX_LANES == 8
            quad_store(packed + offsets[row + 4],
                       __builtin_shufflevector(rows[row], rows[row], 4, 5, 6, 7));
#endif
        }
    }
}

FFX_INLINE void measure_bundle(sweep_job *job, const ffx_spring_bundle *bundle, size_t lane,
                               bundle_state *now)
{
    const size_t first = bundle->first_batch, count = bundle->batch_count;
    const float *shortening = job->sweep.springs->shortening + first * FFX_GROUP + lane;
    wide4 at[4];
    gather_bundle(job->sweep.position, bundle, lane, at);
    FFX_UNROLL
    for (size_t k = 0; k < 4; k++)
        now->inverse_mass[k] = at[k].w;
    FFX_UNROLL
    for (size_t k = 0; k < FFX_BUNDLE_BATCHES; k++)
        if (k < count)
            measure_springs(job, first + k, lane, at[ffx_bundle_ends[k][0]],
                            at[ffx_bundle_ends[k][1]], wide_load(shortening + k * FFX_GROUP),
                            &now->springs[k]);
}

FFX_INLINE void solve_bundle(const sweep_job *job, const ffx_spring_bundle *bundle, size_t lane,
                             const bundle_state *now)
{
    const size_t first = bundle->first_batch, count = bundle->batch_count;
    wide4 velocity[4], old[4];
    gather_bundle(job->sweep.velocity, bundle, lane, velocity);
    if (!job->xpbd)
        gather_bundle(job->sweep.old_velocity, bundle, lane, old);
    FFX_UNROLL
    for (size_t k = 0; k < FFX_BUNDLE_BATCHES; k++) {
        if (k >= count)
            break;
        const size_t a = ffx_bundle_ends[k][0], b = ffx_bundle_ends[k][1];
        const wide3 relative = job->xpbd ? wide3_sub(velocity[b].xyz, velocity[a].xyz)
                                         : wide3_sub(old[b].xyz, old[a].xyz);
        const wide factor = spring_factor(job, first + k, lane, &now->springs[k], relative);
        apply_impulse(now->springs[k].span, factor, now->inverse_mass[a], now->inverse_mass[b],
                      &velocity[a].xyz, &velocity[b].xyz);
    }
    scatter_bundle(job->sweep.velocity, bundle, lane, velocity);
}

FFX_INLINE void solve_mesh(sweep_job *job, ffx_range bundles)
{
    const ffx_spring_bundle *list = job->sweep.springs->bundles;
    const size_t chunk = CHUNK_BUNDLES * FFX_LANES / FFX_GROUP;
    bundle_state states[CHUNK_BUNDLES];
    for (size_t first = bundles.begin; first < bundles.end; first += chunk) {
        const size_t end = min_z(first + chunk, bundles.end);
        bundle_state *now = states;
        for (size_t k = first; k < end; k++) {
            for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES)
                measure_bundle(job, &list[k], lane, now++);
        }
        now = states;
        for (size_t k = first; k < end; k++) {
            for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES)
                solve_bundle(job, &list[k], lane, now++);
        }
    }
}

FFX_INLINE void limit_bundle(const sweep_job *job, const ffx_spring_bundle *bundle, size_t lane)
{
    wide4 at[4], velocity[4];
    gather_bundle(job->sweep.position, bundle, lane, at);
    gather_bundle(job->sweep.velocity, bundle, lane, velocity);
    bool acted = false;
    FFX_UNROLL
    for (size_t k = 0; k < FFX_BUNDLE_BATCHES; k++) {
        const size_t a = ffx_bundle_ends[k][0], b = ffx_bundle_ends[k][1];
        if (k < bundle->batch_count)
            acted |= limit_springs(job, bundle->first_batch + k, lane, at[a], at[b],
                                   &velocity[a].xyz, &velocity[b].xyz);
    }
    if (acted)
        scatter_bundle(job->sweep.velocity, bundle, lane, velocity);
}

FFX_INLINE void limit_mesh(const sweep_job *job, ffx_range bundles)
{
    for (size_t k = bundles.begin; k < bundles.end; k++) {
        for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES)
            limit_bundle(job, &job->sweep.springs->bundles[k], lane);
    }
}

FFX_INLINE float sweep_tile(const ffx_spring_sweep *sweep, ffx_range batches, ffx_sweep_kind kind)
{
    const ffx_springs *springs = sweep->springs;
    sweep_job job = {*sweep, springs->batches, kind == FFX_SWEEP_XPBD, wide_set(0)};
    if (sweep->interleaved) {
        if (kind == FFX_SWEEP_LIMIT)
            limit_grid(&job, batches);
        else
            solve_grid(&job, batches);
    } else {
        const ffx_range bundles = {springs->bundle_at[batches.begin],
                                   springs->bundle_at[batches.end]};
        if (kind == FFX_SWEEP_LIMIT)
            limit_mesh(&job, bundles);
        else
            solve_mesh(&job, bundles);
    }
    return sweep->limit > 0 ? wide_largest(job.excess) : 0;
}

float FFX_SIMD_FUNCTION(ffx_cloth_sweep)(const ffx_spring_sweep *sweep, ffx_range batches,
                                         ffx_sweep_kind kind)
{
    return kind == FFX_SWEEP_XPBD     ? sweep_tile(sweep, batches, FFX_SWEEP_XPBD)
           : kind == FFX_SWEEP_FORCES ? sweep_tile(sweep, batches, FFX_SWEEP_FORCES)
                                      : sweep_tile(sweep, batches, FFX_SWEEP_LIMIT);
}
