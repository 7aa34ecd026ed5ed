/* One Gauss-Seidel sweep over the springs of a tile. It changes velocities only. Springs pull along
 * the directions that the substep starts with, and so keep momentum and angular momentum.
 *
 * In one sweep of XPBD (Macklin et al. 2019, "Small steps in physics simulation") a spring sees the
 * pull of the springs before it but not of those after it, which makes the cloth too soft. Here it
 * expects them to stretch it as much as they did in the last substep. That equals starting from the
 * last multipliers, without a pass to apply them, and makes the stiffness exact at rest. */
#include "cloth/blocks.h"
#include "cloth/spring_math.h"

/* Springs are measured this many vectors at a time, and then solved. As one loop, the processor
 * would mostly wait for each root and division. */
enum {
    BATCH = 32
};

/* FFX_LANES springs as they are now. */
typedef struct reading {
    wide3 span; /* From end a to end b. */
    wide length, mobility;
    wide inverse; /* Of the length; in XPBD, of that times the give, so one division serves both. */
    size_t a, b;  /* If woven, the first floats of the ends. Or else `a` is the first slot. */
} reading;

/* b - a in xyz, and b + a in w. Combining the records first saves a transposition. */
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

FFX_INLINE wide4 spans_in(const ffx_spring_sweep *sweep, const float *blocks, const reading *at,
                          bool woven)
{
    if (!woven)
        return gather_spans(blocks, sweep->a + at->a, sweep->b + at->a);
    const wide4 a = load_columns(blocks + at->a), b = load_columns(blocks + at->b);
    return (wide4){wide3_sub(b.xyz, a.xyz), a.w + b.w};
}

FFX_INLINE void read_springs(const ffx_spring_sweep *sweep, size_t slot, reading *now, bool woven)
{
    now->a = woven ? sweep->a[slot / FFX_GROUP] + slot % FFX_GROUP : slot;
    now->b = woven ? sweep->b[slot / FFX_GROUP] + slot % FFX_GROUP : 0;
    const wide4 span = spans_in(sweep, sweep->position, now, woven);
    now->span = span.xyz;
    now->mobility = span.w;
    now->length = ffx_spring_length(span.xyz);
}

FFX_INLINE wide_spring spring_of(const ffx_spring_group *group, size_t lane, const reading *now)
{
    return (wide_spring){wide_load(group->rest_length + lane), wide_load(group->stiffness + lane),
                         wide_load(group->damping + lane), now->length, now->mobility};
}

FFX_INLINE wide growth_of(const ffx_spring_sweep *sweep, const float *velocity, const reading *now,
                          bool woven)
{
    return wide3_dot(spans_in(sweep, velocity, now, woven).xyz, now->span);
}

/* Gives end a the impulse `factor` times the span, and end b the opposite. */
FFX_INLINE void pull_ends(const ffx_spring_sweep *sweep, const reading *now, wide factor,
                          bool woven)
{
    const float *position = sweep->position;
    float *velocity = sweep->velocity;
    if (woven) {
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

FFX_INLINE void solve_xpbd(const ffx_spring_sweep *sweep, ffx_spring_group *group, size_t lane,
                           const reading *now, bool woven)
{
    const wide_spring spring = spring_of(group, lane, now);
    const wide growth = growth_of(sweep, sweep->velocity, now, woven);
    wide expected = wide_load(group->expected + lane);
    const wide factor =
        ffx_xpbd_factor(&spring, sweep->length, growth, now->inverse, sweep->trust, &expected);
    wide_store(group->expected + lane, expected);
    pull_ends(sweep, now, factor, woven);
}

FFX_INLINE void solve_forces(const ffx_spring_sweep *sweep, const ffx_spring_group *group,
                             size_t lane, const reading *now, bool woven)
{
    const wide_spring spring = spring_of(group, lane, now);
    const wide growth = growth_of(sweep, sweep->old_velocity, now, woven);
    pull_ends(sweep, now, ffx_forces_factor(&spring, sweep->length, growth, now->inverse), woven);
}

/* The limit is rigid, so it must pull along the direction that the spring will have. */
FFX_INLINE void solve_limit(const ffx_spring_sweep *sweep, size_t slot, bool woven)
{
    reading next;
    read_springs(sweep, slot, &next, woven);
    next.span = wide3_add_scaled(next.span, spans_in(sweep, sweep->velocity, &next, woven).xyz,
                                 wide_set(sweep->length));
    const wide rest = wide_load(sweep->groups[slot / FFX_GROUP].rest_length + slot % FFX_GROUP);
    const wide longest = ffx_spring_longest(rest, sweep->limit);
    const wide_int beyond = ffx_limit_acts(next.span, longest, next.mobility);
    if (!wide_bits(beyond))
        return;
    const wide factor = ffx_limit_factor(next.span, longest, next.mobility, sweep->length);
    pull_ends(sweep, &next, wide_keep(beyond, factor * sweep->firmness), woven);
}

/* Returns the greatest excess over the strain limit. */
FFX_INLINE wide solve_batch(const ffx_spring_sweep *sweep, ffx_range slots, bool xpbd, bool woven)
{
    const float h = sweep->length;
    reading readings[BATCH], *now = readings;
    wide excess = wide_set(0);
    for (size_t slot = slots.begin; slot < slots.end; slot += FFX_LANES, now++) {
        const ffx_spring_group *group = &sweep->groups[slot / FFX_GROUP];
        const size_t lane = FFX_LANES < FFX_GROUP ? slot % FFX_GROUP : 0;
        read_springs(sweep, slot, now, woven);
        const wide_spring spring = spring_of(group, lane, now);
        now->inverse = 1 / (xpbd ? now->length * ffx_xpbd_give(&spring, h) : now->length);
        excess =
            wide_max(excess, now->length - ffx_spring_longest(spring.rest_length, sweep->limit));
    }
    now = readings;
    for (size_t slot = slots.begin; slot < slots.end; slot += FFX_LANES, now++) {
        ffx_spring_group *group = &sweep->groups[slot / FFX_GROUP];
        const size_t lane = FFX_LANES < FFX_GROUP ? slot % FFX_GROUP : 0;
        if (xpbd)
            solve_xpbd(sweep, group, lane, now, woven);
        else
            solve_forces(sweep, group, lane, now, woven);
    }
    return excess;
}

FFX_INLINE bool sweep_groups(ffx_spring_sweep sweep, ffx_range groups, ffx_sweep_kind kind,
                             bool woven)
{
    const size_t begin = groups.begin * FFX_GROUP, end = groups.end * FFX_GROUP;
    if (kind == FFX_SWEEP_LIMIT) {
        for (size_t slot = begin; slot < end; slot += FFX_LANES)
            solve_limit(&sweep, slot, woven);
        return false;
    }
    const size_t batch = (size_t)BATCH * FFX_LANES;
    wide excess = wide_set(0);
    for (size_t slot = begin; slot < end; slot += batch) {
        const ffx_range slots = {slot, min_z(slot + batch, end)};
        excess = wide_max(excess, solve_batch(&sweep, slots, kind == FFX_SWEEP_XPBD, woven));
    }
    return sweep.limit > 0 && wide_bits(excess > 0);
}

FFX_INLINE bool sweep_in_layout(const ffx_spring_sweep *sweep, ffx_range groups,
                                ffx_sweep_kind kind)
{
    return sweep->woven ? sweep_groups(*sweep, groups, kind, true)
                        : sweep_groups(*sweep, groups, kind, false);
}

bool FFX_KERNEL(ffx_cloth_sweep)(const ffx_spring_sweep *sweep, ffx_range groups,
                                 ffx_sweep_kind kind)
{
    return kind == FFX_SWEEP_XPBD     ? sweep_in_layout(sweep, groups, FFX_SWEEP_XPBD)
           : kind == FFX_SWEEP_FORCES ? sweep_in_layout(sweep, groups, FFX_SWEEP_FORCES)
                                      : sweep_in_layout(sweep, groups, FFX_SWEEP_LIMIT);
}
