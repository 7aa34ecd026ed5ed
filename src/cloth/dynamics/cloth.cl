/* The kernels that take one cloth through a run's substeps, and that save and restore its state.
 * run_whole reads like take_substeps in held/team.c. */
#include "cloth/dynamics/substeps.clh"
#include "cloth/obstacles/pinch_math.h"
#include "exec/device/sums.clh"

/* The threads of a work-group share out the numbers from `begin` to `end`. */
#define FOR_EACH_IN_GROUP(k, begin, end)                                                           \
    for (uint32_t k = (begin) + index_in_group(); k < (end); k += group_size())

/* Marks */

/* Copies the saved state into the group's arrays. Each thread takes a vertex, and some springs. */
FFX_DEVICE_KERNEL(restore_state)
{
    const cloth_run run = RUN_FROM_PARAMETERS;
    const uint32_t i = thread_index(), count = plan.layout.vertex_count;
    GLOBAL const float *saved = (GLOBAL const float *)(state + FFX_STATE_WARM_START * count);
    for (uint32_t s = i; s < plan.layout.spring_count; s += thread_count())
        warm_start[s] = saved[s];
    if (i == 0)
        *report = (ffx_cloth_report){0};
    if (i >= count)
        return;
    run.position[i] = marked_position[plan.first_vertex + i] =
        state[FFX_STATE_POSITION * count + i];
    run.velocity[i] = state[FFX_STATE_VELOCITY * count + i];
    scratch_array(&run, FFX_SCRATCH_RESIDUAL)[i] = state[FFX_STATE_RESIDUAL * count + i];
    run.reaction[i] = (ffx_vec4){v3_all(0), 0};
    if (updates_pins)
        update_pin_velocity(&run, i);
}

static inline float strain_of(const cloth_run *run, ffx_gpu_spring spring)
{
    const float length = v3_distance(run->position[spring.a].xyz, run->position[spring.b].xyz);
    return spring.rest_length > 0 ? length / spring.rest_length - 1 : 0;
}

/* Saves the state. It also moves the reactions into the summary, and measures the extremes. */
FFX_DEVICE_KERNEL(save_state)
{
    GROUP_SCRATCH(partial, 3 + FFX_EXTREMES);
    const cloth_run run = RUN_FROM_PARAMETERS;
    const uint32_t i = thread_index(), count = plan.layout.vertex_count;
    float values[3 + FFX_EXTREMES] = {0}, *extremes = values + 3;
    GLOBAL float *saved = (GLOBAL float *)(state + FFX_STATE_WARM_START * count);
    for (uint32_t s = i; s < plan.layout.spring_count; s += thread_count()) {
        saved[s] = warm_start[s];
        if (finds_strain)
            extremes[FFX_EXTREME_STRAIN] =
                max_f(strain_of(&run, springs[s]), extremes[FFX_EXTREME_STRAIN]);
    }
    if (i == 0)
        *report = (ffx_cloth_report){0};
    if (i < FFX_EXTREMES)
        status->summary.extremes[1 - plan.row][i] = 0;
    ffx_box bounds = box_empty();
    if (i < count) {
        state[FFX_STATE_POSITION * count + i] = marked_position[plan.first_vertex + i] =
            run.position[i];
        state[FFX_STATE_VELOCITY * count + i] = run.velocity[i];
        state[FFX_STATE_RESIDUAL * count + i] = scratch_array(&run, FFX_SCRATCH_RESIDUAL)[i];
        for (int axis = 0; axis < 3; axis++)
            values[axis] = v3_get(run.reaction[i].xyz, axis);
        run.reaction[i] = (ffx_vec4){v3_all(0), 0};
        bounds = box_include(bounds, run.position[i].xyz);
        extremes[FFX_EXTREME_SPEED] = v3_length(run.velocity[i].xyz);
    }
    box_to_values(bounds, extremes);
    group_reduce(partial, values, status->summary.pin_impulse, 3,
                 status->summary.extremes[plan.row], FFX_EXTREMES);
}

/* A small cloth */

/* One work-group takes it. Stages are skipped by their counts, so that no barrier is in a branch.
 */
FFX_DEVICE_KERNEL(run_whole)
{
    const cloth_run run = RUN_FROM_PARAMETERS;
    const uint32_t count = plan.layout.vertex_count, levels = tables[plan.layout.tile_starts + 1];
    GLOBAL const uint32_t *starts = tables + plan.layout.level_starts;
    FOR_EACH_IN_GROUP(i, 0, first == 0 ? count : 0)
    pack_vertex(&run, i);

    for (uint32_t number = first; number < (alone ? plan.count : first + 1); number++) {
        sync_group();
        FOR_EACH_IN_GROUP(h, 0, bends_in(&run, number) ? plan.layout.hinge_count : 0)
        find_moment(&run, h);
        sync_group();
        FOR_EACH_IN_GROUP(i, 0, bends_in(&run, number) ? count : 0)
        bend_vertex(&run, i);
        sync_group();
        for (uint32_t level = 0; level < levels; level++) {
            FOR_EACH_IN_GROUP(s, starts[level], starts[level + 1])
            solve_spring(&run, s, number);
            sync_group();
        }
        const uint32_t limited = exceeds_limit(&run, FFX_ANY_TILE, number) ? levels : 0;
        for (uint32_t level = 0; level < limited; level++) {
            FOR_EACH_IN_GROUP(s, starts[level], starts[level + 1])
            limit_and_report(&run, s, number);
            sync_group();
        }
        FOR_EACH_IN_GROUP(c, 0, alone ? held_count(&run) : 0)
        hold_shared(&run, c, number, false);
        sync_group();
        FOR_EACH_IN_GROUP(b, 0, alone ? plan.body_count : 0)
        move_body(&run, b);
        FOR_EACH_IN_GROUP(i, 0, alone ? count : 0)
        finish_substep(&run, i, number);
    }
}

/* A large cloth, or one of several that touch */

static inline void flag_if_caught(const cloth_run *run, ffx_gpu_spring spring,
                                  GLOBAL uint32_t *flags)
{
    const uint32_t bits =
        ffx_flags_of_strain(strain_of(run, spring), run->plan->config.strain_limit);
    if (bits) {
        or_atomically(flags + spring.a, bits);
        or_atomically(flags + spring.b, bits);
    }
}

FFX_DEVICE_KERNEL(run_cloth_stage)
{
    const cloth_run run = RUN_FROM_PARAMETERS;
    const uint32_t count = plan.layout.vertex_count;
    switch (stage) {
    case FFX_STAGE_PINS:
        FOR_EACH_ITEM(i, count)
        update_pin_velocity(&run, i);
        break;
    case FFX_STAGE_CATCH:
        FOR_EACH_ITEM(s, plan.layout.spring_count)
        flag_if_caught(&run, springs[s], flags + plan.first_vertex);
        break;
    case FFX_STAGE_PACK:
        FOR_EACH_ITEM(i, count)
        pack_vertex(&run, i);
        break;
    case FFX_STAGE_MOMENTS:
        FOR_EACH_ITEM(h, plan.layout.hinge_count)
        find_moment(&run, h);
        break;
    case FFX_STAGE_BEND:
        FOR_EACH_ITEM(i, count)
        bend_vertex(&run, i);
        break;
    case FFX_STAGE_HOLD:
    case FFX_STAGE_HOLD_ALL:
        FOR_EACH_ITEM(c, held_count(&run))
        hold_shared(&run, c, number, stage == FFX_STAGE_HOLD_ALL);
        break;
    case FFX_STAGE_FINISH:
        FOR_EACH_ITEM(b, plan.body_count)
        move_body(&run, b);
        FOR_EACH_ITEM(i, count)
        finish_substep(&run, i, number);
        break;
    }
}

/* One phase of the springs or of the strain limit. ffx_cloth_launch says what else it does. */
FFX_DEVICE_KERNEL(run_tiles)
{
    const cloth_run run = RUN_FROM_PARAMETERS;
    const bool has_tile = group_index() < launch.tile_count;
    const uint32_t tile = has_tile ? launch.first_tile + group_index() : plan.layout.tile_count;
    const uint32_t skipped =
        has_tile ? 0 : (group_index() - launch.tile_count) * FFX_CLOTH_GROUP_ITEMS;

    GLOBAL const uint32_t *starts = tables + plan.layout.level_starts;
    GLOBAL const uint32_t *levels = tables + plan.layout.tile_starts + tile;
    const bool solves = has_tile && (!launch.limits || exceeds_limit(&run, tile, launch.substep));
    for (uint32_t level = levels[0], end = solves ? levels[1] : 0; level < end; level++) {
        FOR_EACH_IN_GROUP(s, starts[level], starts[level + 1])
        {
            if (launch.limits)
                limit_and_report(&run, s, launch.substep);
            else
                solve_spring(&run, s, launch.substep);
        }
        sync_group();
    }

    GLOBAL const uint32_t *owned = tables + plan.layout.owned_starts + tile;
    const uint32_t first = owned[0] + skipped;
    if (launch.finishes)
        FOR_EACH_IN_GROUP(k, first,
                          has_tile ? owned[1] : min(first + FFX_CLOTH_GROUP_ITEMS, owned[1]))
    finish_substep(&run, tables[plan.layout.owned + k], launch.substep);
}
