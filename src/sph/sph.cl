/* The passes that SPH's methods share, and those of the compressible ones. A thread takes one
 * particle. */
#include "sph/sph.clh"

#include "spatial/cells.clh"
#include "sph/motion_math.h"
#include "sph/walls.clh"

typedef struct summary {
    float values[FFX_LIQUID_SUMS + FFX_LIQUID_PEAKS];
} summary;

static inline summary summary_of(ffx_box bounds, ffx_vec3 velocity, float pressure, bool ashore)
{
    summary own;
    own.values[FFX_SUM_PRESSURE] = pressure;
    own.values[FFX_SUM_PRESSURE2] = pressure * pressure;
    own.values[FFX_SUM_SPEED2] = v3_dot(velocity, velocity);
    own.values[FFX_SUM_ASHORE] = ashore;
    box_to_values(bounds, own.values + FFX_LIQUID_SUMS + FFX_PEAK_BOUNDS);
    own.values[FFX_LIQUID_SUMS + FFX_PEAK_SPEED2] = own.values[FFX_SUM_SPEED2];
    return own;
}

/* Makes them the particle's own, and sums them up. */
static inline summary settle(const ffx_liquid *liquid, ffx_row row, ffx_vec3 position,
                             ffx_vec3 velocity, bool ashore)
{
    ffx_row_set_vector(row, FFX_POSITION_COLUMN, position);
    ffx_row_set_vector(row, FFX_VELOCITY_COLUMN, velocity);
    return summary_of((ffx_box){position, position}, velocity, *ffx_row_at(row, liquid->memory),
                      ashore);
}

KERNEL enter_room(ffx_sph_model model, ffx_liquid liquid, GLOBAL float *state,
                  GLOBAL ffx_vec4 *positions, GLOBAL ffx_sph_report *report)
{
    GROUP_SCRATCH(scratch, FFX_LIQUID_SUMS + FFX_LIQUID_PEAKS);
    const uint32_t i = thread_index();
    summary own = summary_of(box_empty(), v3_all(0), 0, false);
    if (i < liquid.count) {
        const ffx_row row = row_of(&liquid, state, i);
        const ffx_vec3 wanted = ffx_row_vector(row, FFX_POSITION_COLUMN);
        ffx_vec3 position = wanted, velocity = ffx_row_vector(row, FFX_VELOCITY_COLUMN);
        stop_in_room(model.room, &position, &velocity);
        if (counts_as_new(&model, v3_distance(wanted, position)))
            *ffx_row_at(row, liquid.unloaded) = 0;
        positions[i] = (ffx_vec4){position, 0};
        own = settle(&liquid, row, position, velocity, false);
    }
    group_report(scratch, own.values, report->sums, FFX_LIQUID_SUMS, report->peaks,
                 FFX_LIQUID_PEAKS);
}

KERNEL copy_positions(ffx_liquid liquid, uint32_t first, GLOBAL float *state,
                      GLOBAL ffx_vec4 *positions)
{
    const uint32_t i = first + thread_index();
    if (i < liquid.count)
        positions[i] =
            (ffx_vec4){ffx_row_vector(row_of(&liquid, state, i), FFX_POSITION_COLUMN), 0};
}

/* `longest` gets the length of the longest list that does not fit. */
KERNEL list_neighbours(ffx_liquid liquid, ffx_grid_plan plan, float reach,
                       GLOBAL const uint32_t *starts, GLOBAL const ffx_vec4 *places,
                       GLOBAL uint32_t *lists, GLOBAL uint32_t *degrees, GLOBAL uint32_t *longest)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const ffx_vec3 point = places[i].xyz;
    GLOBAL uint32_t *list = lists + list_start(&liquid, i);
    uint32_t degree = 0;
    for (grid_walk walk = grid_walk_round(&plan, point); grid_next_run(&walk, &plan, starts);) {
        for (uint32_t j = walk.begin; j < walk.end; j++) {
            const ffx_vec4 other = places[j];
            const ffx_vec3 offset = v3_sub(point, other.xyz);
            if (v3_dot(offset, offset) >= reach * reach || j == i)
                continue;
            if (degree < liquid.list_capacity)
                list[degree * FFX_LIST_TILE] = j;
            degree++;
        }
    }
    degrees[i] = min(degree, liquid.list_capacity);
    if (degree > liquid.list_capacity)
        max_atomically(longest, degree);
}

KERNEL find_pressure(ffx_sph_model model, ffx_liquid liquid, GLOBAL float *state,
                     GLOBAL const uint32_t *lists, GLOBAL const uint32_t *degrees,
                     GLOBAL const ffx_vec4 *places, GLOBAL const ffx_vec4 *covers,
                     GLOBAL ffx_vec4 *motions, GLOBAL ffx_sph_report *report)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const bool spline = model.config.method == FFX_SPH_WCSPH;
    const float inverse_support = 1 / model.support;
    const ffx_vec4 own = places[i];
    float weights = pair_at(v3_all(0), inverse_support, spline).weight;
    FOR_NEIGHBOURS (j, &liquid, lists, degrees, i) {
        const ffx_vec4 other = places[*j];
        weights += pair_at(v3_sub(own.xyz, other.xyz), inverse_support, spline).weight;
    }

    const ffx_row row = row_of(&liquid, state, i);
    const wide_solids solids = solids_of(covers[i]);
    const float density = model.density_scale * weights + solids.cover;
    const float unloaded = record_density(&model, &liquid, row, solids, density);
    const float compression = max_f(density - unloaded, 0);
    const wide_pressure pressure = pressure_of(&model, density, compression, own.w, liquid.dt);
    *ffx_row_at(row, liquid.memory) = compression;
    *ffx_row_at(row, liquid.pressure) = pressure.reported;
    motions[i].w = pressure.acting;
    note_crowding(report, unloaded);
}

KERNEL accelerate(ffx_sph_model model, ffx_liquid liquid, GLOBAL float *state,
                  GLOBAL const uint32_t *lists, GLOBAL const uint32_t *degrees,
                  GLOBAL const ffx_vec4 *places, GLOBAL const ffx_vec4 *covers,
                  GLOBAL const ffx_vec4 *motions, GLOBAL ffx_vec4 *next_velocity)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const bool spline = model.config.method == FFX_SPH_WCSPH;
    const float inverse_support = 1 / model.support;
    const pair_law law = pair_law_of(&model);
    const ffx_vec3 point = places[i].xyz;
    const ffx_vec4 own = motions[i];
    ffx_vec3 sum = v3_all(0);
    float virial = 0;
    FOR_NEIGHBOURS (j, &liquid, lists, degrees, i) {
        const ffx_vec4 place = places[*j], other = motions[*j];
        const wide_pair pair = pair_at(v3_sub(point, place.xyz), inverse_support, spline);
        sum = add_pair_force(sum, law, pair, v3_sub(other.xyz, own.xyz), own.w + other.w);
        virial += pair.slope * pair.distance2;
    }
    const wide_solids solids = solids_of(covers[i]);
    *ffx_row_at(row_of(&liquid, state, i), liquid.pressure) *= gauge_of(&model, solids, virial);
    next_velocity[i] = (ffx_vec4){accelerated(&model, solids, own.xyz, sum, own.w, liquid.dt), 0};
}

KERNEL part_twins(ffx_sph_model model, ffx_liquid liquid, GLOBAL float *state,
                  GLOBAL const uint64_t *ids, GLOBAL const uint32_t *lists,
                  GLOBAL const uint32_t *degrees, GLOBAL const ffx_vec4 *places,
                  GLOBAL const ffx_sph_report *report, GLOBAL ffx_vec4 *next_velocity)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count || !report->crowded ||
        *ffx_row_at(row_of(&liquid, state, i), liquid.unloaded) <= 1)
        return;
    ffx_vec3 push = v3_all(0);
    FOR_NEIGHBOURS (j, &liquid, lists, degrees, i)
        push = add_twin(&model, push, v3_sub(places[i].xyz, places[*j].xyz), ids[i], ids[*j]);
    next_velocity[i].xyz = pushed_from_twins(&model, next_velocity[i].xyz, push, liquid.dt);
}

KERNEL drift(ffx_sph_model model, ffx_liquid liquid, GLOBAL float *state,
             GLOBAL const ffx_vec4 *shifts, GLOBAL ffx_vec4 *next_position,
             GLOBAL ffx_vec4 *next_velocity, GLOBAL ffx_sph_report *report)
{
    GROUP_SCRATCH(scratch, 2);
    const uint32_t i = thread_index();
    float squares[2] = {0, 0};
    if (i < liquid.count) {
        const ffx_row row = row_of(&liquid, state, i);
        const ffx_vec3 before = ffx_row_vector(row, FFX_VELOCITY_COLUMN);
        const ffx_vec3 fall = v3_scale(model.gravity, liquid.dt);
        ffx_vec3 velocity = next_velocity[i].xyz;
        ffx_vec3 move = v3_scale(travel_velocity(before, velocity, fall), liquid.dt);
        if (ffx_sph_is_incompressible(&model))
            move = add_shift(&model, move, shifts[i].xyz);
        squares[1] = v3_dot(move, move);
        squares[0] = squares[1] < INFINITY ? v3_dot(velocity, velocity) : INFINITY;

        ffx_vec3 position = v3_add(ffx_row_vector(row, FFX_POSITION_COLUMN), move);
        stop_in_room(model.room, &position, &velocity);
        next_position[i] = (ffx_vec4){position, 0};
        next_velocity[i] = (ffx_vec4){velocity, 0};
    }
    group_report(scratch, squares, report->sums, 0, report->drift, 2);
}

KERNEL commit(ffx_liquid liquid, float max_speed, GLOBAL const ffx_vec4 *next_position,
              GLOBAL const ffx_vec4 *next_velocity, GLOBAL const uint32_t *contact_counts,
              GLOBAL float *state, GLOBAL ffx_sph_report *report)
{
    GROUP_SCRATCH(scratch, FFX_LIQUID_SUMS + FFX_LIQUID_PEAKS);
    const uint32_t i = thread_index();
    summary own = summary_of(box_empty(), v3_all(0), 0, false);
    if (i < liquid.count && ffx_peak_value(report->drift[0]) <= max_speed * max_speed)
        own = settle(&liquid, row_of(&liquid, state, i), next_position[i].xyz, next_velocity[i].xyz,
                     contact_counts[i] > 0);
    group_report(scratch, own.values, report->sums, FFX_LIQUID_SUMS, report->peaks,
                 FFX_LIQUID_PEAKS);
}
