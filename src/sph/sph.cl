/* The kernels that SPH's methods share, and those of the compressible methods. A thread takes one
 * particle. */
#include "sph/sph.clh"

#include "spatial/cells.clh"
#include "sph/motion_math.h"
#include "sph/solids/walls.clh"
#include "sph/sph_kernels.h"

typedef struct summary {
    float values[FFX_LIQUID_SUMS + FFX_LIQUID_MAXIMA];
} summary;

static inline summary summary_of(ffx_box bounds, ffx_vec3 velocity, float pressure, float density,
                                 bool near_solid)
{
    summary own;
    own.values[FFX_SUM_PRESSURE] = pressure;
    own.values[FFX_SUM_PRESSURE2] = pressure * pressure;
    own.values[FFX_SUM_SPEED2] = v3_dot(velocity, velocity);
    own.values[FFX_SUM_VOLUME] = density > 0 ? 1 / density : 0;
    own.values[FFX_SUM_IN_CONTACT] = near_solid;
    box_to_values(bounds, own.values + FFX_LIQUID_SUMS + FFX_MAXIMUM_BOUNDS);
    own.values[FFX_LIQUID_SUMS + FFX_MAXIMUM_SPEED2] = own.values[FFX_SUM_SPEED2];
    return own;
}

/* Stores a particle's position and velocity, and returns its terms of the report. */
static inline summary store_and_summarize(const ffx_sph_columns *liquid, ffx_particle_row row,
                                          ffx_vec3 position, ffx_vec3 velocity, bool near_solid)
{
    ffx_particle_set_vector(row, FFX_POSITION_COLUMN, position);
    ffx_particle_set_vector(row, FFX_VELOCITY_COLUMN, velocity);
    return summary_of((ffx_box){position, position}, velocity,
                      *ffx_particle_value(row, liquid->previous_pressure),
                      *ffx_particle_value(row, liquid->density), near_solid);
}

FFX_DEVICE_KERNEL(begin_step)
{
    GROUP_SCRATCH(scratch, FFX_LIQUID_SUMS + FFX_LIQUID_MAXIMA);
    const uint32_t i = thread_index();
    summary own = summary_of(box_empty(), v3_all(0), 0, 0, false);
    if (i < liquid.count) {
        const ffx_particle_row row = row_of(&liquid, state, i);
        const ffx_vec3 wanted = ffx_particle_vector(row, FFX_POSITION_COLUMN);
        ffx_vec3 position = wanted, velocity = ffx_particle_vector(row, FFX_VELOCITY_COLUMN);
        stop_inside(model.interior, &position, &velocity);
        if (counts_as_new(&model, v3_distance(wanted, position)))
            *ffx_particle_value(row, liquid.target_density) = 0;
        positions[i] = (ffx_vec4){position, 0};
        own = store_and_summarize(&liquid, row, position, velocity, false);
    }
    group_reduce(scratch, own.values, report->sums, FFX_LIQUID_SUMS, report->maxima,
                 FFX_LIQUID_MAXIMA);
}

FFX_DEVICE_KERNEL(copy_positions)
{
    const uint32_t i = first + thread_index();
    if (i < liquid.count)
        positions[i] =
            (ffx_vec4){ffx_particle_vector(row_of(&liquid, state, i), FFX_POSITION_COLUMN), 0};
}

/* Fills the neighbour lists. If a list does not fit, `longest` gets the greatest length that is
 * needed. */
FFX_DEVICE_KERNEL(list_neighbours)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const ffx_vec3 point = positions[i].xyz;
    GLOBAL uint32_t *list = lists + list_start(&liquid, i);
    uint32_t degree = 0;
    for (grid_walk walk = grid_walk_round(&plan, point); grid_next_run(&walk, &plan, starts);) {
        for (uint32_t j = walk.begin; j < walk.end; j++) {
            const ffx_vec4 other = positions[j];
            const ffx_vec3 offset = v3_sub(point, other.xyz);
            if (v3_dot(offset, offset) >= reach * reach || j == i)
                continue;
            if (degree < liquid.list_capacity)
                list[degree * FFX_LIST_TILE] = j;
            degree++;
        }
    }
    neighbour_counts[i] = min(degree, liquid.list_capacity);
    if (degree > liquid.list_capacity)
        max_atomically(longest, degree);
}

FFX_DEVICE_KERNEL(compute_pressure)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const bool spline = model.config.method == FFX_SPH_WCSPH;
    const float inverse_support = 1 / model.support;
    const ffx_vec4 own = positions[i];
    float weights = pair_at(v3_all(0), inverse_support, spline).weight;
    FOR_NEIGHBOURS (j, &liquid, lists, neighbour_counts, i) {
        const ffx_vec4 other = positions[*j];
        weights += pair_at(v3_sub(own.xyz, other.xyz), inverse_support, spline).weight;
    }

    const ffx_particle_row row = row_of(&liquid, state, i);
    const wide_solids solids = solids_of(solid_densities[i]);
    const float density = model.density_scale * weights + solids.density;
    const float target_density = record_density(&model, &liquid, row, solids, density, 0);
    const float compression = max_f(density - target_density, 0);
    const wide_pressure pressure = pressure_of(&model, density, compression, own.w, liquid.dt);
    *ffx_particle_value(row, liquid.previous_pressure) = compression;
    *ffx_particle_value(row, liquid.pressure) = pressure.reported;
    velocities[i].w = pressure.acting;
    note_coincidence(report, target_density);
}

FFX_DEVICE_KERNEL(apply_forces)
{
    GROUP_SCRATCH(scratch, FFX_UNPAIRED_SUMS);
    const uint32_t i = thread_index();
    ffx_vec3 point = v3_all(0), unpaired = point;
    if (i < liquid.count) {
        const bool spline = model.config.method == FFX_SPH_WCSPH;
        const float inverse_support = 1 / model.support;
        const pair_constants constants = pair_constants_of(&model);
        const ffx_vec4 own = velocities[i];
        ffx_vec3 friction = v3_all(0);
        wide_gradient_sums sums = {.slopes = 0};
        point = positions[i].xyz;
        FOR_NEIGHBOURS (j, &liquid, lists, neighbour_counts, i) {
            const ffx_vec4 position = positions[*j], other = velocities[*j];
            const wide_pair pair = pair_at(v3_sub(point, position.xyz), inverse_support, spline);
            friction = add_pair_friction(friction, constants, pair, v3_sub(other.xyz, own.xyz));
            add_to_gradient_sums(&sums, pair, other.w - own.w);
        }
        const wide_solids solids = solids_of(solid_densities[i]);
        const wide_gradient gradient = gradient_of(
            &model, &sums, solids, own.w, is_held(report->sides, model.gravity), liquid.dt);
        *ffx_particle_value(row_of(&liquid, state, i), liquid.pressure) *=
            pressure_scale_of(&model, &sums, solids, gradient.interior);
        next_velocity[i] =
            (ffx_vec4){accelerated(&model, &gradient, own.xyz, friction, liquid.dt), 0};
        interior[i] = gradient.interior;
        rise_to_solids[i] = gradient.rise_to_solids;
        unpaired = gradient.unpaired;
    }
    note_unpaired(scratch, unpaired_sums, point, unpaired);
}

FFX_DEVICE_KERNEL(separate_coincident)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count || !report->may_coincide ||
        *ffx_particle_value(row_of(&liquid, state, i), liquid.target_density) <= 1)
        return;
    ffx_vec3 separation = v3_all(0);
    FOR_NEIGHBOURS (j, &liquid, lists, neighbour_counts, i)
        separation = add_separation(&model, separation, v3_sub(positions[i].xyz, positions[*j].xyz),
                                    ids[i], ids[*j]);
    next_velocity[i].xyz = separated_velocity(&model, next_velocity[i].xyz, separation, liquid.dt);
}

FFX_DEVICE_KERNEL(advect)
{
    GROUP_SCRATCH(scratch, 2);
    const uint32_t i = thread_index();
    float squares[2] = {0, 0};
    if (i < liquid.count) {
        const ffx_particle_row row = row_of(&liquid, state, i);
        const ffx_vec3 before = ffx_particle_vector(row, FFX_VELOCITY_COLUMN);
        const ffx_vec3 fall = v3_scale(model.gravity, liquid.dt);
        ffx_vec3 velocity = next_velocity[i].xyz;
        ffx_vec3 move = v3_scale(travel_velocity(before, velocity, fall), liquid.dt);
        if (ffx_sph_is_incompressible(&model))
            move = add_shift(&model, move, shifts[i].xyz);
        squares[1] = v3_dot(move, move);
        squares[0] = squares[1] < INFINITY ? v3_dot(velocity, velocity) : INFINITY;

        ffx_vec3 position = v3_add(ffx_particle_vector(row, FFX_POSITION_COLUMN), move);
        stop_inside(model.interior, &position, &velocity);
        next_position[i] = (ffx_vec4){position, 0};
        next_velocity[i] = (ffx_vec4){velocity, 0};
    }
    group_reduce(scratch, squares, report->sums, 0, report->motion, 2);
}

FFX_DEVICE_KERNEL(commit)
{
    GROUP_SCRATCH(scratch, FFX_LIQUID_SUMS + FFX_LIQUID_MAXIMA);
    const uint32_t i = thread_index();
    summary own = summary_of(box_empty(), v3_all(0), 0, 0, false);
    if (i < liquid.count && ffx_from_ordered_float(report->motion[0]) <= max_speed * max_speed)
        own = store_and_summarize(&liquid, row_of(&liquid, state, i), next_position[i].xyz,
                                  next_velocity[i].xyz, contact_counts[i] > 0);
    group_reduce(scratch, own.values, report->sums, FFX_LIQUID_SUMS, report->maxima,
                 FFX_LIQUID_MAXIMA);
}
