/* How a cloth's run is cut into substeps, and how it fails. */
#include "cloth/dynamics/run.h"

#include "core/substeps.h"

#include <string.h>

/* The strain limit is a spring that an ordinary substep can just carry. Beyond its knee, at this
 * fraction of the limit, it stiffens under a load, which takes shorter substeps. */
#define LIMIT_KNEE 0.4f
/* Substeps are at their shortest once the strain is this fraction of the limit beyond the knee. */
#define REFINEMENT_RAMP 0.5f
#define MOST_REFINEMENT 40.0f
/* Cloth that carries only itself needs no more. Beyond that it is pins or animated colliders that
 * stretch it, which no stiffness resists. */
#define MOST_UNLOADED_REFINEMENT 4.0f

/* Seconds. A body's contacts share its mass, and so need several substeps to stop it. */
#define LONGEST_BODY_SUBSTEP 0.00025

/* In seconds: how far ahead the strain under a body is foreseen, and how long a strain is
 * remembered while the limit acts and once it does not. */
#define BODY_LOOKAHEAD 0.02
#define TAUT_MEMORY 1.0
#define SLACK_MEMORY 0.1
#define KNEE_MEMORY 0.3 /* In which a knee that has been raised sinks back. */

void ffx_cloth_undo_run(ffx_cloth *cloth)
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

/* How many times shorter the substeps get, for the strain limit to be stiff enough. That goes as
 * the square of this. A target_substep fixes them. */
static float refinement_of(const ffx_cloth *cloth, bool bears_loads)
{
    if (cloth->strain_limit == 0 || cloth->config.target_substep > 0)
        return 1;
    const float excess = cloth->overstrain / cloth->strain_limit;
    const float need = clamp_f((excess - LIMIT_KNEE) / REFINEMENT_RAMP, 0, 1);
    const bool loaded = bears_loads || cloth->has_applied_force || cloth->colliders.body_count > 0;
    return min_f(1 + (MOST_REFINEMENT - 1) * need * need,
                 loaded ? MOST_REFINEMENT : MOST_UNLOADED_REFINEMENT);
}

/* The substeps should be short before the strain needs it, and stay so while it swings. */
static float expected_overstrain(const ffx_cloth *cloth, float first, float last, double seconds)
{
    const double ahead = cloth->colliders.body_count > 0 ? BODY_LOOKAHEAD / seconds : 0;
    const double knee = LIMIT_KNEE * cloth->strain_limit;
    double earlier = min_f(cloth->overstrain, cloth->strain_limit);
    if (last - knee < (earlier - knee) / 3) /* Above that, a steady load keeps steady substeps. */
        earlier *= exp(-seconds / (last > 0 ? TAUT_MEMORY : SLACK_MEMORY));
    const double expected = fmax(last + fmax(last - first, 0) * ahead, earlier);
    return expected > knee ? (float)expected : 0;
}

/* A spring that stiffened while it was stretched would gain energy. So the knee then moves out, far
 * enough for the greatest tension to stay as it is. */
void ffx_cloth_expect_overstrain(ffx_cloth *cloth, bool bears_loads, float first, float last,
                                 double seconds)
{
    const float before = powf(refinement_of(cloth, bears_loads), 2) - 1;
    cloth->overstrain = expected_overstrain(cloth, first, last, seconds);
    const float after = powf(refinement_of(cloth, bears_loads), 2) - 1;
    const float excess = max_f(last - LIMIT_KNEE * cloth->strain_limit, 0);
    const float shift = min_f(cloth->knee_shift * (float)exp(-seconds / KNEE_MEMORY), excess);
    cloth->knee_shift = after > before ? excess - (excess - shift) * before / after : shift;
}

bool ffx_cloth_is_taut(const ffx_cloth *cloth)
{
    return cloth->colliders.body_count > 0 && refinement_of(cloth, true) > MOST_UNLOADED_REFINEMENT;
}

void ffx_cloth_slacken(ffx_cloth *cloth)
{
    if (ffx_cloth_is_taut(cloth))
        cloth->knee_shift = FFX_MAX_MAGNITUDE;
}

double ffx_cloth_longest_run(const ffx_cloth *cloth)
{
    const float parts = ceilf(refinement_of(cloth, true) / MOST_UNLOADED_REFINEMENT);
    return FFX_CLOTH_LONGEST_RUN / (ffx_cloth_is_taut(cloth) ? parts : 1);
}

uint32_t ffx_cloth_count_substeps(const ffx_cloth *cloth, double duration, bool bears_loads)
{
    const double longest = longest_substep(cloth) / refinement_of(cloth, bears_loads);
    const bool holds_bodies = cloth->colliders.body_count > 0 && cloth->config.target_substep == 0;
    return parts_of(duration, holds_bodies ? fmin(longest, LONGEST_BODY_SUBSTEP) : longest);
}

ffx_substep_plan ffx_cloth_plan_substeps(const ffx_cloth *cloth, double duration, bool bears_loads,
                                         uint32_t count)
{
    const float length = max_f((float)(duration / count), 1e-20f); /* Used as a divisor. */
    /* The strain limit acts once a substep, so a shorter substep would make it stiffer, and calls
     * of uneven length would shake the cloth. Scaling its impulses by the square of `shortness`
     * prevents that. */
    const float shortness = min_f(length / (float)longest_substep(cloth), 1);
    const float scale = shortness * shortness;
    /* The warm start is a change of length, which goes as the substep squared. */
    const float ratio = cloth->last_substep > 0 ? min_f(length / cloth->last_substep, 4) : 0;
    const float stiffest = min_f(scale * powf(refinement_of(cloth, bears_loads), 2), 1);
    const float knee = LIMIT_KNEE * cloth->strain_limit + cloth->knee_shift;
    const ffx_limit_share limit = {scale, stiffest - scale, knee / (1 + cloth->strain_limit)};
    return (ffx_substep_plan){duration, count, length, limit, ratio * ratio, bears_loads};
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
