/* One cloth's run: how it is cut into substeps, and its stages on the CPU. The loads are found, and
 * the result is checked, once for the whole run. */
#include "cloth/dynamics/run.h"

#include "core/substeps.h"

#include <string.h>

static void undo_run(ffx_cloth *cloth)
{
    const size_t bytes = cloth->vertex_count * sizeof(ffx_vec4);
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
    const float length = max_f((float)(duration / count), 1e-20f); /* Used as a divisor. */
    /* The strain limit acts once a substep, so a shorter substep would make it stiffer, and calls
     * of uneven length would shake the cloth. Scaling its impulses by the square of `shortness`
     * prevents that. */
    const float shortness = min_f(length / (float)longest_substep(cloth), 1);
    /* The warm start is a change of length, which goes as the substep squared. */
    const float ratio = cloth->last_substep > 0 ? min_f(length / cloth->last_substep, 4) : 0;
    return (ffx_substep_plan){duration, count, length, shortness * shortness, ratio * ratio};
}

ffx_status ffx_cloth_fail_unstable(double time, float substep)
{
    return ffx_fail(FFX_ERROR_UNSTABLE,
                    "the cloth flew apart %g s into the step; lessen the forces on it or "
                    "set a max_substep below %g s",
                    time, substep);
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

ffx_status ffx_cloth_integrate(ffx_cloth *cloth, ffx_substep_plan plan, const ffx_vec3 *force)
{
    const ffx_context *context = cloth->handle.context;
    cloth->stages.last_lap = ffx_clock(); /* The time since the last run was spent elsewhere. */
    ffx_cloth_update_pin_velocities(cloth, plan.duration);
    FFX_DISPATCH(context, ffx_cloth_find_loads)(cloth, force, (float)plan.duration);
    ffx_stages_lap(&cloth->stages, FFX_CLOTH_STAGE_LOADS);
    if (!FFX_DISPATCH(context, ffx_cloth_take_substeps)(cloth, plan)) {
        undo_run(cloth);
        return ffx_cloth_fail_unstable(cloth->advanced, plan.length);
    }
    ffx_cloth_advance_pin_targets(cloth, plan.duration);
    ffx_stages_lap(&cloth->stages, FFX_CLOTH_STAGE_SPRINGS);
    return FFX_OK;
}
