/* Force-based substeps: spring forces, symplectic Euler, and the strain limit of Provot 1995.
 *
 * A substep takes microseconds, so one team of threads runs a whole series of them. */
#include "cloth/wide_springs.h"

#include <omp.h>

/* One thread's view of a series of substeps. */
typedef struct worker {
    ffx_cloth *cloth;
    float length; /* Of a substep, in seconds. */
    size_t index, team;
    bool *overstretched; /* Per tile, and shared by the team. */
} worker;

static ffx_range share_of(const worker *self, size_t begin, size_t end)
{
    return (ffx_range){begin + (end - begin) * self->index / self->team,
                       begin + (end - begin) * (self->index + 1) / self->team};
}

static ffx_range tiles_of(const worker *self, size_t phase)
{
    const size_t *start = self->cloth->springs.phase_start;
    return share_of(self, start[phase], start[phase + 1]);
}

/* libgomp makes a system call even for a team of one. */
static void wait_for_team(const worker *self)
{
    if (self->team > 1) {
#pragma omp barrier
    }
}

/* records[b] - records[a] in each lane. Subtracting first saves a transposition. */
FFX_INLINE wide3 difference(const float *records, const uint32_t *a, const uint32_t *b)
{
    wide rows[4];
    FFX_UNROLL
    for (int lane = 0; lane < 4; lane++)
        rows[lane] =
            wide_load_records(records, 4, b, lane) - wide_load_records(records, 4, a, lane);
    wide_transpose4(rows);
    return (wide3){rows[0], rows[1], rows[2]};
}

/* Adds the forces of a tile's springs, and returns the greatest excess over the strain limit. */
static float add_spring_forces(ffx_cloth *cloth, ffx_spring_tile tile)
{
    const ffx_springs *springs = &cloth->springs;
    const float *position = floats(cloth->position), *velocity = floats(cloth->velocity);
    const float *rest_length = springs->rest_length;
    const float *stiffness = springs->stiffness, *damping = springs->damping;
    const uint32_t *ends_a = springs->a, *ends_b = springs->b;
    const float limit = cloth->config.strain_limit;
    float *force = floats(cloth->force);
    wide excess = wide_set(0);

    for (size_t s = tile.begin; s < tile.end; s += FFX_LANES) {
        const uint32_t *a = ends_a + s, *b = ends_b + s;
        const spring_spans spans = measure(difference(position, a, b));
        const wide rest = wide_load(rest_length + s);
        const wide3 pull = spring_pull(spans, difference(velocity, a, b), rest,
                                       wide_load(stiffness + s), wide_load(damping + s));
        if (s < tile.bend)
            excess = wide_max(excess, FFX_SPRING_EXCESS(spans.length, rest, limit));

        float pulls[4 * FFX_LANES];
        wide_store4(pulls, 4, pull.x, pull.y, pull.z, wide_set(0));
        FFX_UNROLL
        for (size_t lane = 0; lane < FFX_LANES; lane++) {
            const quad on_a = quad_load(pulls + 4 * lane);
            float *at_a = force + 4 * (size_t)a[lane], *at_b = force + 4 * (size_t)b[lane];
            quad_add_to(at_a, on_a);
            quad_store(at_b, quad_load(at_b) - on_a);
        }
    }
    return wide_largest(excess);
}

/* A substep's motion can be far below the rounding of a position, so what is lost is carried over
 * to the next one, as in Kahan summation. */
static void move_vertices(ffx_cloth *cloth, ffx_range vertices, float length)
{
    float *position = floats(cloth->position), *velocity = floats(cloth->velocity);
    float *force = floats(cloth->force), *carry = floats(cloth->carry);
    const float *acceleration = floats(cloth->acceleration);
    for (size_t i = 4 * vertices.begin; i < 4 * vertices.end; i += 4) {
        const quad pull = quad_load(force + i), from = quad_load(position + i);
        const float inverse_mass = position[i + 3];
        quad_store(force + i, (quad){0});
        if (inverse_mass == 0) {
            quad_add_to(floats(cloth->reaction) + i, pull * length);
            continue;
        }
        const quad speed =
            quad_load(velocity + i) + (quad_load(acceleration + i) + pull * inverse_mass) * length;
        const quad motion = speed * length + quad_load(carry + i), to = from + motion;
        quad_store(velocity + i, speed);
        quad_store(position + i, to);
        quad_store(carry + i, motion - (to - from));
    }
}

/* A tether takes away the speed that overshot it, and passes that impulse to the pins. It never
 * throws a vertex back, however far out that was put. */
static void pull_tethers(ffx_cloth *cloth, ffx_range vertices, float per_second)
{
    const float reach = 1 + cloth->config.strain_limit;
    for (size_t i = vertices.begin; i < vertices.end; i++) {
        ffx_cloth_vector *vertex = &cloth->position[i];
        const ffx_vec3 span = v3_sub(vertex->xyz, cloth->position[cloth->tethers[i].pin].xyz);
        const float longest = cloth->tethers[i].length * reach;
        if (v3_dot(span, span) <= longest * longest)
            continue;
        const float length = v3_length(span), excess = length - longest;
        const ffx_vec3 outward = v3_scale(span, 1 / length);
        const float rate = clamp_f(v3_dot(cloth->velocity[i].xyz, outward), 0, excess * per_second);
        vertex->xyz = v3_add_scaled(vertex->xyz, outward, -excess);
        cloth->velocity[i].xyz = v3_add_scaled(cloth->velocity[i].xyz, outward, -rate);
        cloth->reaction[i].xyz = v3_add_scaled(cloth->reaction[i].xyz, outward, rate / vertex->w);
    }
}

/* Moves a vertex by its inverse mass times `moment`, as a force acting for one substep would. */
FFX_INLINE void correct(ffx_cloth *cloth, size_t vertex, quad moment, float per_second)
{
    const float inverse_mass = cloth->position[vertex].w;
    if (inverse_mass == 0) {
        quad_add_to(floats(cloth->reaction + vertex), moment * per_second);
        return;
    }
    quad_add_to(floats(cloth->position + vertex), moment * inverse_mass);
    quad_add_to(floats(cloth->velocity + vertex), moment * (inverse_mass * per_second));
}

static void limit_strain(ffx_cloth *cloth, ffx_spring_tile tile, float per_second)
{
    const ffx_springs *springs = &cloth->springs;
    const float *position = floats(cloth->position);
    for (size_t s = tile.begin; s < tile.bend; s += FFX_LANES) {
        const uint32_t *a = springs->a + s, *b = springs->b + s;
        wide at_a[4], at_b[4];
        wide_gather4(position, 4, a, at_a);
        wide_gather4(position, 4, b, at_b);
        const wide3 span = {at_b[0] - at_a[0], at_b[1] - at_a[1], at_b[2] - at_a[2]};
        const wide length = length_of(span);
        const wide excess = FFX_SPRING_EXCESS(length, wide_load(springs->rest_length + s),
                                              cloth->config.strain_limit);
        unsigned lanes = wide_bits((excess > 0) & (at_a[3] + at_b[3] > 0));
        if (!lanes)
            continue;

        const wide3 pull = wide3_scale(span, FFX_SPRING_MOMENT(excess, at_a[3], at_b[3]) / length);
        float moments[4 * FFX_LANES];
        wide_store4(moments, 4, pull.x, pull.y, pull.z, wide_set(0));
        for (; lanes; lanes &= lanes - 1) {
            const size_t lane = (size_t)__builtin_ctz(lanes);
            correct(cloth, a[lane], quad_load(moments + 4 * lane), per_second);
            correct(cloth, b[lane], -quad_load(moments + 4 * lane), per_second);
        }
    }
}

/* Returns whether the strain limit has work to do. */
static bool sweep_forces(const worker *self)
{
    ffx_cloth *cloth = self->cloth;
    const ffx_springs *springs = &cloth->springs;
    for (size_t phase = 0; phase < springs->phase_count; phase++) {
        const ffx_range tiles = tiles_of(self, phase);
        for (size_t tile = tiles.begin; tile < tiles.end; tile++) {
            const float excess = cloth->weave.in_use
                                     ? FFX_KERNEL(ffx_weave_add_forces)(cloth, tile, self->index)
                                     : add_spring_forces(cloth, springs->tiles[tile]);
            /* Padding has no rest length, and so exceeds it by the least length. */
            self->overstretched[tile] =
                cloth->config.strain_limit > 0 && excess > FFX_SPRING_LEAST_LENGTH;
        }
        wait_for_team(self);
    }
    bool overstretched = false;
    for (size_t tile = 0; tile < springs->tile_count; tile++)
        overstretched |= self->overstretched[tile];
    return overstretched;
}

static void sweep_strain_limit(const worker *self)
{
    const ffx_springs *springs = &self->cloth->springs;
    for (size_t phase = 0; phase < springs->phase_count; phase++) {
        const ffx_range tiles = tiles_of(self, phase);
        for (size_t tile = tiles.begin; tile < tiles.end; tile++)
            if (self->overstretched[tile])
                limit_strain(self->cloth, springs->tiles[tile], 1 / self->length);
        wait_for_team(self);
    }
}

static void substep(const worker *self)
{
    ffx_cloth *cloth = self->cloth;
    const ffx_range vertices = share_of(self, 0, cloth->vertex_count);

    const bool overstretched = sweep_forces(self);
    move_vertices(cloth, vertices, self->length);
    wait_for_team(self);
    if (!overstretched)
        return;
    sweep_strain_limit(self);
    if (cloth->config.tethers && cloth->pin_count > 0) {
        pull_tethers(cloth, vertices, 1 / self->length);
        wait_for_team(self);
    }
}

static int team_size(const ffx_cloth *cloth)
{
    return min_i(ffx_thread_count(cloth->handle.context),
                 (int)ffx_springs_most_threads(&cloth->springs));
}

void FFX_KERNEL(ffx_cloth_run_forces)(ffx_cloth *cloth, float length, uint32_t count)
{
    bool overstretched[FFX_MAX_SPRING_TILES] = {false};
#pragma omp parallel num_threads(team_size(cloth))
    {
        const worker self = {cloth, length, (size_t)omp_get_thread_num(),
                             (size_t)omp_get_num_threads(), overstretched};
        for (uint32_t k = 0; k < count; k++)
            substep(&self);
    }
}
