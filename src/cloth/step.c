/* A cloth's step. It is cut into runs of substeps: loads are worked out, and the result is checked,
 * once for each run. */
#include "cloth/air_law.h"
#include "cloth/group.h"
#include "cloth/solver.h"
#include "core/parallel.h"
#include "core/substeps.h"

#include <string.h>

/* Seconds. Default fabric takes about 20 ms to follow a wind of 15 m/s. */
#define LONGEST_RUN 0.002

enum {
    STAGE_LOADS,
    STAGE_SPRINGS,
    STAGE_CHECK = FFX_CLOTH_STAGE_CONTACT + 1,
};

static const char *const stage_names[] = {"loads", "springs", "contact", "check", NULL};

/* Loops over vertices do so little for each that only a large cloth gains from threads. */
static size_t light_work(const ffx_cloth *cloth)
{
    return cloth->vertex_count / 4;
}

static void blow_on_triangles(ffx_cloth *cloth, float duration)
{
    const ffx_cloth_config *config = &cloth->config;
    const ffx_cloth_topology *topology = &cloth->topology;
    const ffx_cloth_vector *position = cloth->position, *velocity = cloth->velocity;
    FFX_PARALLEL_FOR(cloth->handle.context, topology->triangle_count)
    for (size_t t = 0; t < topology->triangle_count; t++) {
        const uint32_t a = topology->triangles[t].a, b = topology->triangles[t].b;
        const uint32_t c = topology->triangles[t].c;
        const ffx_vec3 sum = v3_add(v3_add(velocity[a].xyz, velocity[b].xyz), velocity[c].xyz);
        const ffx_vec3 span = v3_cross(v3_sub(position[b].xyz, position[a].xyz),
                                       v3_sub(position[c].xyz, position[a].xyz));
        const ffx_vec3 force =
            ffx_air_force(v3_add_scaled(config->wind, sum, -1.0f / 3), span, config->air_density,
                          config->normal_drag, config->tangential_drag,
                          config->areal_density * topology->rest_area[t] / duration);
        cloth->air_force[t] = v3_scale(force, 1.0f / 3);
    }
}

static ffx_vec3 air_force_on(const ffx_cloth *cloth, size_t vertex)
{
    const ffx_sort *corners = &cloth->topology.corners;
    ffx_vec3 sum = v3_all(0);
    for (uint32_t k = corners->start[vertex]; k < corners->start[vertex + 1]; k++)
        sum = v3_add(sum, cloth->air_force[corners->order[k] / 3]);
    return sum;
}

/* Turns weight, air and `force` into accelerations, and saves the state to fall back on. */
static void apply_loads(ffx_cloth *cloth, const ffx_vec3 *force, float duration)
{
    const bool in_air = cloth->config.air_density > 0;
    if (in_air)
        blow_on_triangles(cloth, duration);

    FFX_PARALLEL_FOR(cloth->handle.context, light_work(cloth))
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        cloth->saved_position[i] = cloth->position[i];
        cloth->saved_velocity[i] = cloth->velocity[i];
        ffx_vec3 load = v3_scale(cloth->config.gravity, cloth->mass[i]);
        if (force)
            load = v3_add(load, force[i]);
        if (in_air)
            load = v3_add(load, air_force_on(cloth, i));
        cloth->acceleration[i].xyz = v3_scale(load, cloth->position[i].w);
        if (cloth->pinned[i])
            ffx_cloth_push(cloth, i, v3_scale(load, duration));
    }
}

static bool is_sane(ffx_vec3 v)
{
    return v3_dot(v, v) <= 4 * FFX_MAX_MAGNITUDE * FFX_MAX_MAGNITUDE; /* False for NaN. */
}

static bool stands_finite(const ffx_cloth *cloth)
{
    int broken = 0;
    FFX_PARALLEL_FOR(cloth->handle.context, light_work(cloth), reduction(| : broken))
    for (size_t i = 0; i < cloth->vertex_count; i++)
        broken |= !is_sane(cloth->position[i].xyz) || !is_sane(cloth->velocity[i].xyz);
    return !broken;
}

static void fall_back(ffx_cloth *cloth)
{
    const size_t bytes = cloth->vertex_count * sizeof(ffx_cloth_vector);
    memcpy(cloth->position, cloth->saved_position, bytes);
    memcpy(cloth->velocity, cloth->saved_velocity, bytes);
    memset(cloth->carry, 0, bytes);
    memset(cloth->reaction, 0, bytes);
}

static void collect_reactions(ffx_cloth *cloth)
{
    if (cloth->pin_count == 0)
        return;
    const ffx_blocks blocks = ffx_blocks_of(cloth->vertex_count, 256);
    double partial[3][FFX_MAX_BLOCKS];
    FFX_PARALLEL_FOR(cloth->handle.context, light_work(cloth))
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        double x = 0, y = 0, z = 0;
        for (size_t i = range.begin; i < range.end; i++) {
            x += cloth->reaction[i].xyz.x;
            y += cloth->reaction[i].xyz.y;
            z += cloth->reaction[i].xyz.z;
            cloth->reaction[i].xyz = v3_all(0);
        }
        partial[0][block] = x;
        partial[1][block] = y;
        partial[2][block] = z;
    }
    for (int axis = 0; axis < 3; axis++)
        cloth->pin_impulse[axis] += ffx_blocks_sum(blocks, partial[axis]);
}

static double longest_substep(const ffx_cloth *cloth)
{
    const double longest = fmin(cloth->stable_substep, LONGEST_RUN);
    return cloth->config.max_substep > 0 ? fmin(longest, cloth->config.max_substep) : longest;
}

/* The fewest equal parts of `total` that are, up to rounding, no longer than `longest`. */
static uint32_t parts_of(double total, double longest)
{
    return (uint32_t)fmax(ceil(total / longest - 1e-9), 1);
}

static ffx_status run_substeps(ffx_cloth *cloth, double duration, const ffx_vec3 *force)
{
    const uint32_t count = parts_of(duration, longest_substep(cloth));
    const float length = max_f((float)(duration / count), 1e-20f); /* Its inverse is needed. */

    apply_loads(cloth, force, (float)duration);
    ffx_stages_lap(&cloth->stages, STAGE_LOADS);
    FFX_DISPATCH(cloth->handle.context, ffx_cloth_run_forces)(cloth, length, count);
    ffx_stages_lap(&cloth->stages, STAGE_SPRINGS);
    if (!stands_finite(cloth)) {
        fall_back(cloth);
        return ffx_fail(FFX_ERROR_UNSTABLE,
                        "the cloth flew apart %g s into the step; lessen the forces on it or "
                        "set a max_substep below %g s",
                        cloth->advanced, length);
    }
    collect_reactions(cloth);
    ffx_stages_lap(&cloth->stages, STAGE_CHECK);
    cloth->substeps += count;
    cloth->advanced += duration;
    return FFX_OK;
}

static ffx_status check_substep_count(const ffx_cloth *cloth, double dt)
{
    if (dt <= FFX_MAX_SUBSTEPS * longest_substep(cloth))
        return FFX_OK;
    return ffx_fail(FFX_ERROR_LIMIT,
                    "dt is %g s, which is over %d cloth substeps of %g s; take shorter steps, "
                    "lower the stiffness, raise max_substep or use a coarser mesh",
                    dt, FFX_MAX_SUBSTEPS, longest_substep(cloth));
}

void ffx_cloth_begin_step(ffx_cloth *cloth)
{
    ffx_stages_start(&cloth->stages);
    memset(cloth->pin_impulse, 0, sizeof cloth->pin_impulse);
    cloth->advanced = 0;
    cloth->substeps = 0;
    if (cloth->tethers_stale)
        ffx_cloth_tie_tethers(cloth);
}

ffx_status ffx_cloth_advance(ffx_cloth *cloth, double dt, const ffx_vec3 *force)
{
    FFX_TRY(check_substep_count(cloth, dt));
    cloth->stages.last_lap = ffx_clock(); /* The time since the last call was the caller's. */
    const uint32_t runs = dt > 0 ? parts_of(dt, LONGEST_RUN) : 0;
    for (uint32_t run = 0; run < runs; run++)
        FFX_TRY(run_substeps(cloth, dt / runs, force));
    return FFX_OK;
}

void ffx_cloth_end_step(ffx_cloth *cloth)
{
    collect_reactions(cloth);
}

static ffx_status advance_alone(ffx_cloth *cloth, double dt)
{
    FFX_TRY(check_substep_count(cloth, dt));
    ffx_status status = ffx_cloth_group_begin_alone(cloth, dt);
    if (status == FFX_OK)
        status = ffx_cloth_group_advance_alone(cloth->group, dt);
    ffx_cloth_group_end_step(cloth->group);
    return status;
}

ffx_status ffx_cloth_step(ffx_cloth *cloth, double dt)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    FFX_TRY(ffx_check_not_negative("dt", dt));
    ffx_cloth_begin_step(cloth);
    const ffx_status status = advance_alone(cloth, dt);
    ffx_cloth_end_step(cloth);
    return status;
}

const char *ffx_cloth_stage_name(size_t index)
{
    return ffx_stages_name(stage_names, index);
}

ffx_status ffx_cloth_get_stage_time(const ffx_cloth *cloth, const char *name, double *seconds)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    return ffx_stages_get(&cloth->stages, stage_names, name, seconds);
}
