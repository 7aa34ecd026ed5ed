/* One Gauss-Seidel sweep over the springs of a tile. It changes velocities only. Springs pull along
 * the directions that the substep starts with, and so conserve momentum and angular momentum.
 *
 * In one sweep of XPBD (Macklin et al. 2019, "Small steps in physics simulation") a spring sees the
 * pull of the springs before it but not of those after it, which makes the cloth too soft. Here it
 * expects them to stretch it as much as they did in the last substep. That equals starting from the
 * last multipliers, without a pass to apply them, and makes the stiffness exact at rest. */
#include "cloth/dynamics/packed_wide.h"
#include "cloth/springs/limit_math.h"

/* Springs are measured this many vectors at a time, and then solved. As one loop, the processor
 * would mostly wait for each square root and division. */
enum {
    CHUNK = 32
};

/* The geometry of FFX_LANES springs in the current substep. */
typedef struct spring_state {
    wide3 span; /* From end a to end b. */
    wide length, inverse_mass;
    wide inverse; /* 1 / length; for XPBD also over its denominator, to save a division. */
    size_t a, b;  /* Interleaved: offsets of the ends. Otherwise `a` is the first slot. */
} spring_state;

/* Gathers the springs' ends as b - a in xyz, and b + a in w. Combining the records first saves a
 * transposition. */
FFX_INLINE wide4 gather_spans(const float *records, const uint32_t *a, const uint32_t *b)
{
    const wide sign = wide_select((wide_lane_numbers() & 3) == 3, wide_set(1), wide_set(-1));
    wide rows[4];
    FFX_UNROLL
    for (int lane = 0; lane < 4; lane++)
        rows[lane] =
            wide_load_records(records, 4, b, lane) + wide_load_records(records, 4, a, lane) * sign;
    wide_transpose4(rows);
    return (wide4){{rows[0], rows[1], rows[2]}, rows[3]};
}

FFX_INLINE wide4 spans_in(const ffx_spring_sweep *sweep, const float *packed,
                          const spring_state *at, bool interleaved)
{
    if (!interleaved)
        return gather_spans(packed, sweep->a + at->a, sweep->b + at->a);
    const wide4 a = load_columns(packed + at->a), b = load_columns(packed + at->b);
    return (wide4){wide3_sub(b.xyz, a.xyz), a.w + b.w};
}

FFX_INLINE void measure_springs(const ffx_spring_sweep *sweep, size_t slot, spring_state *now,
                                bool interleaved)
{
    now->a = interleaved ? sweep->a[slot / FFX_GROUP] + slot % FFX_GROUP : slot;
    now->b = interleaved ? sweep->b[slot / FFX_GROUP] + slot % FFX_GROUP : 0;
    const wide4 span = spans_in(sweep, sweep->position, now, interleaved);
    now->span = span.xyz;
    now->inverse_mass = span.w;
    now->length = ffx_spring_length(span.xyz);
}

FFX_INLINE wide_spring spring_of(const ffx_spring_batch *batch, size_t lane,
                                 const spring_state *now)
{
    return (wide_spring){wide_load(batch->rest_length + lane), wide_load(batch->stiffness + lane),
                         wide_load(batch->damping + lane), now->length, now->inverse_mass};
}

FFX_INLINE wide span_dot_velocity_of(const ffx_spring_sweep *sweep, const float *velocity,
                                     const spring_state *now, bool interleaved)
{
    return wide3_dot(spans_in(sweep, velocity, now, interleaved).xyz, now->span);
}

/* Gives end a the impulse `factor` times the span, and end b the opposite. */
FFX_INLINE void apply_impulse(const ffx_spring_sweep *sweep, const spring_state *now, wide factor,
                              bool interleaved)
{
    const float *position = sweep->position;
    float *velocity = sweep->velocity;
    if (interleaved) {
        const wide on_a = factor * load_columns(position + now->a).w;
        const wide on_b = factor * load_columns(position + now->b).w;
        const wide3 a = load_columns(velocity + now->a).xyz;
        const wide3 b = load_columns(velocity + now->b).xyz;
        store_columns(velocity + now->a, wide3_add_scaled(a, now->span, on_a));
        store_columns(velocity + now->b, wide3_add_scaled(b, now->span, -on_b));
        return;
    }
    const wide3 impulse = wide3_scale(now->span, factor);
    float impulses[4 * FFX_LANES];
    wide_store4(impulses, 4, impulse.x, impulse.y, impulse.z, wide_set(0));
    FFX_UNROLL
    for (size_t lane = 0; lane < FFX_LANES; lane++) {
        const quad pull = quad_load(impulses + 4 * lane);
        const size_t a = 4 * (size_t)sweep->a[now->a + lane];
        const size_t b = 4 * (size_t)sweep->b[now->a + lane];
        quad_add_to(velocity + a, pull * position[a + 3]);
        quad_add_to(velocity + b, pull * -position[b + 3]);
    }
}

FFX_INLINE void solve_xpbd(const ffx_spring_sweep *sweep, ffx_spring_batch *batch, size_t lane,
                           const spring_state *now, bool interleaved)
{
    const wide_spring spring = spring_of(batch, lane, now);
    const wide span_dot_velocity = span_dot_velocity_of(sweep, sweep->velocity, now, interleaved);
    wide warm_start = wide_load(batch->warm_start + lane);
    const wide factor = ffx_xpbd_factor(&spring, sweep->length, span_dot_velocity, now->inverse,
                                        sweep->warm_start_scale, &warm_start);
    wide_store(batch->warm_start + lane, warm_start);
    apply_impulse(sweep, now, factor, interleaved);
}

FFX_INLINE void solve_forces(const ffx_spring_sweep *sweep, const ffx_spring_batch *batch,
                             size_t lane, const spring_state *now, bool interleaved)
{
    const wide_spring spring = spring_of(batch, lane, now);
    const wide span_dot_velocity =
        span_dot_velocity_of(sweep, sweep->old_velocity, now, interleaved);
    apply_impulse(sweep, now,
                  ffx_forces_factor(&spring, sweep->length, span_dot_velocity, now->inverse),
                  interleaved);
}

/* Enforces the strain limit. It is rigid, so it must pull along the direction that the spring will
 * have at the end of the substep. */
FFX_INLINE void solve_limit(const ffx_spring_sweep *sweep, size_t slot, bool interleaved)
{
    spring_state next;
    measure_springs(sweep, slot, &next, interleaved);
    next.span =
        wide3_add_scaled(next.span, spans_in(sweep, sweep->velocity, &next, interleaved).xyz,
                         wide_set(sweep->length));
    const wide rest = wide_load(sweep->batches[slot / FFX_GROUP].rest_length + slot % FFX_GROUP);
    const wide longest = ffx_spring_max_length(rest, sweep->limit);
    const wide_int overstretched = ffx_limit_acts(next.span, longest, next.inverse_mass);
    if (!wide_bits(overstretched))
        return;
    const wide factor = ffx_limit_factor(next.span, longest, next.inverse_mass, sweep->limit,
                                         sweep->length, sweep->limit_scale);
    apply_impulse(sweep, &next, wide_keep(overstretched, factor), interleaved);
}

/* Solves up to CHUNK vectors of springs. Returns each lane's greatest strain beyond the limit
 * at the start of the substep. */
FFX_INLINE wide solve_chunk(const ffx_spring_sweep *sweep, ffx_range slots, bool xpbd,
                            bool interleaved)
{
    const float h = sweep->length;
    spring_state states[CHUNK], *now = states;
    wide excess = wide_set(0);
    for (size_t slot = slots.begin; slot < slots.end; slot += FFX_LANES, now++) {
        const ffx_spring_batch *batch = &sweep->batches[slot / FFX_GROUP];
        const size_t lane = FFX_LANES < FFX_GROUP ? slot % FFX_GROUP : 0;
        measure_springs(sweep, slot, now, interleaved);
        const wide_spring spring = spring_of(batch, lane, now);
        now->inverse = 1 / (xpbd ? now->length * ffx_xpbd_denominator(&spring, h) : now->length);
        const wide longest = ffx_spring_max_length(spring.rest_length, sweep->limit);
        const wide_int over = now->length > longest;
        if (wide_bits(over))
            excess = wide_max(wide_keep(over & (now->inverse_mass > 0) & (spring.rest_length > 0),
                                        (now->length - longest) / spring.rest_length),
                              excess);
    }
    now = states;
    for (size_t slot = slots.begin; slot < slots.end; slot += FFX_LANES, now++) {
        ffx_spring_batch *batch = &sweep->batches[slot / FFX_GROUP];
        const size_t lane = FFX_LANES < FFX_GROUP ? slot % FFX_GROUP : 0;
        if (xpbd)
            solve_xpbd(sweep, batch, lane, now, interleaved);
        else
            solve_forces(sweep, batch, lane, now, interleaved);
    }
    return excess;
}

FFX_INLINE float sweep_batches(ffx_spring_sweep sweep, ffx_range batches, ffx_sweep_kind kind,
                               bool interleaved)
{
    const size_t begin = batches.begin * FFX_GROUP, end = batches.end * FFX_GROUP;
    if (kind == FFX_SWEEP_LIMIT) {
        for (size_t slot = begin; slot < end; slot += FFX_LANES)
            solve_limit(&sweep, slot, interleaved);
        return 0;
    }
    const size_t chunk = (size_t)CHUNK * FFX_LANES;
    wide excess = wide_set(0);
    for (size_t slot = begin; slot < end; slot += chunk) {
        const ffx_range slots = {slot, min_z(slot + chunk, end)};
        excess = wide_max(excess, solve_chunk(&sweep, slots, kind == FFX_SWEEP_XPBD, interleaved));
    }
    return sweep.limit > 0 ? wide_largest(excess) : 0;
}

FFX_INLINE float sweep_in_layout(const ffx_spring_sweep *sweep, ffx_range batches,
                                 ffx_sweep_kind kind)
{
    return sweep->interleaved ? sweep_batches(*sweep, batches, kind, true)
                              : sweep_batches(*sweep, batches, kind, false);
}

float FFX_SIMD_FUNCTION(ffx_cloth_sweep)(const ffx_spring_sweep *sweep, ffx_range batches,
                                         ffx_sweep_kind kind)
{
    return kind == FFX_SWEEP_XPBD     ? sweep_in_layout(sweep, batches, FFX_SWEEP_XPBD)
           : kind == FFX_SWEEP_FORCES ? sweep_in_layout(sweep, batches, FFX_SWEEP_FORCES)
                                      : sweep_in_layout(sweep, batches, FFX_SWEEP_LIMIT);
}
