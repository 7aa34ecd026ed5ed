/* A cloth's step. It is cut into runs of substeps: loads are worked out, and the result is checked,
 * once for each run. */
#include "cloth/device.h"
#include "cloth/dynamics/run.h"
#include "core/accessors.h"
#include "core/substeps.h"

#include <string.h>

static const char *const stage_names[] = {"loads", "springs", "contact", NULL};

static void fall_back(ffx_cloth *cloth)
{
    const size_t bytes = cloth->vertex_count * sizeof(ffx_cloth_vector);
    memcpy(cloth->position, cloth->saved_position, bytes);
    memcpy(cloth->velocity, cloth->saved_velocity, bytes);
    memset(cloth->residual, 0, bytes);
    cloth->last_substep = 0;
}

void ffx_cloth_collect_reactions(ffx_cloth *cloth)
{
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        cloth->pin_impulse[0] += cloth->reaction[i].xyz.x;
        cloth->pin_impulse[1] += cloth->reaction[i].xyz.y;
        cloth->pin_impulse[2] += cloth->reaction[i].xyz.z;
        cloth->reaction[i].xyz = v3_all(0);
    }
}

static double longest_substep(const ffx_cloth *cloth)
{
    const double longest = fmin(cloth->stable_substep, FFX_CLOTH_LONGEST_RUN);
    return cloth->config.max_substep > 0 ? fmin(longest, cloth->config.max_substep) : longest;
}

/* The fewest equal parts of `total` that are, up to rounding, no longer than `longest`. */
static uint32_t parts_of(double total, double longest)
{
    return (uint32_t)fmax(ceil(total / longest * (1 - 2e-6)), 1);
}

ffx_substep_plan ffx_cloth_plan_substeps(const ffx_cloth *cloth, double duration)
{
    const uint32_t count = parts_of(duration, longest_substep(cloth));
    const float length = max_f((float)(duration / count), 1e-20f); /* Its inverse is needed. */
    /* A shorter substep would make the limit firmer, and so uneven calls would shake the cloth. */
    const float shortness = min_f(length / (float)longest_substep(cloth), 1);
    /* What the rest of a sweep adds to a spring's length goes as the substep squared. */
    const float ratio = cloth->last_substep > 0 ? min_f(length / cloth->last_substep, 4) : 0;
    return (ffx_substep_plan){count, length, shortness * shortness, ratio * ratio};
}

void ffx_cloth_count_run(ffx_cloth *cloth, ffx_substep_plan plan, double duration)
{
    cloth->last_substep = cloth->config.method == FFX_CLOTH_XPBD ? plan.length : 0;
    cloth->substeps += plan.count;
    cloth->advanced += duration;
}

ffx_status ffx_cloth_fail_unstable(double time, float substep)
{
    return ffx_fail(FFX_ERROR_UNSTABLE,
                    "the cloth flew apart %g s into the step; lessen the forces on it or "
                    "set a max_substep below %g s",
                    time, substep);
}

static ffx_status run_substeps(ffx_cloth *cloth, double duration, const ffx_vec3 *force)
{
    const ffx_context *context = cloth->handle.context;
    const ffx_substep_plan plan = ffx_cloth_plan_substeps(cloth, duration);
    ffx_cloth_update_pin_velocities(cloth, duration);
    FFX_DISPATCH(context, ffx_cloth_find_loads)(cloth, force, (float)duration);
    ffx_stages_lap(&cloth->stages, FFX_CLOTH_STAGE_LOADS);
    if (!FFX_DISPATCH(context, ffx_cloth_take_substeps)(cloth, plan)) {
        fall_back(cloth);
        return ffx_cloth_fail_unstable(cloth->advanced, plan.length);
    }
    ffx_cloth_advance_pin_targets(cloth, duration);
    ffx_stages_lap(&cloth->stages, FFX_CLOTH_STAGE_SPRINGS);
    ffx_cloth_count_run(cloth, plan, duration);
    return FFX_OK;
}

ffx_status ffx_cloth_check_substep_count(const ffx_cloth *cloth, double dt)
{
    const double longest = longest_substep(cloth);
    const uint32_t most = ffx_most_substeps(cloth->vertex_count);
    if (dt <= most * longest)
        return FFX_OK;
    return ffx_fail(FFX_ERROR_LIMIT,
                    "dt is %g s, which takes %g cloth substeps of %g s, but the limit for %zu "
                    "vertices is %u; take shorter steps, or %s",
                    dt, ceil(dt / longest), longest, cloth->vertex_count, most,
                    longest == cloth->config.max_substep
                        ? "raise max_substep"
                        : "lower the stiffness, set a target_substep or use a coarser mesh");
}

void ffx_cloth_open_step(ffx_cloth *cloth)
{
    ffx_stages_start(&cloth->stages);
    memset(cloth->pin_impulse, 0, sizeof cloth->pin_impulse);
    cloth->advanced = 0;
    cloth->substeps = 0;
    if (cloth->tethers.stale)
        ffx_cloth_find_tethers(cloth);
}

void ffx_cloth_begin_step(ffx_cloth *cloth)
{
    ffx_cloth_open_step(cloth);
    ffx_cloth_update_pin_velocities(cloth, 0);
}

ffx_status ffx_cloth_advance(ffx_cloth *cloth, double dt, const ffx_vec3 *force)
{
    FFX_TRY(ffx_cloth_check_substep_count(cloth, dt));
    cloth->stages.last_lap = ffx_clock(); /* The time since the last call was the caller's. */
    const uint32_t runs = dt > 0 ? parts_of(dt, FFX_CLOTH_LONGEST_RUN) : 0;
    for (uint32_t run = 0; run < runs; run++)
        FFX_TRY(run_substeps(cloth, dt / runs, force));
    return FFX_OK;
}

void ffx_cloth_end_step(ffx_cloth *cloth)
{
    ffx_cloth_collect_reactions(cloth);
}

static ffx_status advance_alone(ffx_cloth *cloth, double dt)
{
    FFX_TRY(ffx_cloth_check_substep_count(cloth, dt));
    ffx_status status = ffx_cloth_group_begin_alone(cloth, dt);
    if (status == FFX_OK)
        status = ffx_cloth_group_advance_alone(cloth->group, dt);
    ffx_cloth_group_end_step(cloth->group);
    return status;
}

static ffx_status step_on_device(ffx_cloth *cloth, double dt)
{
    ffx_cloth_open_step(cloth);
    FFX_TRY(ffx_cloth_check_substep_count(cloth, dt));
    FFX_TRY(ffx_cloth_group_single_out(cloth));
    return ffx_gpu_cloths_step(cloth->group, dt);
}

ffx_status ffx_cloth_step(ffx_cloth *cloth, double dt)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    FFX_TRY(ffx_check_not_negative("dt", dt));
    if (cloth->mirror)
        return step_on_device(cloth, dt);
    ffx_cloth_begin_step(cloth);
    const ffx_status status = advance_alone(cloth, dt);
    ffx_cloth_end_step(cloth);
    return status;
}

FFX_DEFINE_STAGE_CALLS(cloth, stage_names)
