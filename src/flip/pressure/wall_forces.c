/* The coupling between the liquid and the colliders: the flow that they displace, and the pressure
 * on them. One is the transpose of the other, so momentum is conserved. */
#include "flip/pressure/pressure.h"

#include "core/memory.h"
#include "exec/parallel.h"

/* Adds a patch's impulse to `sum`. `per_cell` is that impulse over the mass of a full cell,
 * in m/s. */
static void add_patch_impulse(const ffx_flip *flip, const ffx_wall_patch *patch, ffx_vec3 per_cell,
                              ffx_spatial *sum)
{
    const uint32_t component = flip->pressure.component_of[flip_unknown_of(flip, patch->node)];
    ffx_impulse_add_at(sum, &flip->colliders.items[patch->collider].posed, patch->point,
                       v3_scale(per_cell, flip->pressure.components[component].cell_mass));
}

static ffx_vec3 pressure_impulse(const ffx_flip *flip, const ffx_wall_patch *patch,
                                 const float *pressure)
{
    return v3_scale(patch->area, pressure[flip_unknown_at(flip, patch)]);
}

static bool is_on_body(const ffx_flip *flip, const ffx_wall_patch *patch)
{
    return ffx_collider_has_mass(&flip->colliders.items[patch->collider]);
}

void ffx_flip_add_patch_load(ffx_flip *flip, const ffx_wall_patch *patch, ffx_vec3 per_cell)
{
    if (v3_dot(per_cell, per_cell) == 0)
        return;
    ffx_spatial impulse = {0};
    add_patch_impulse(flip, patch, per_cell, &impulse);
    ffx_accumulator_add(&flip->impulses.sums, 0, patch->collider, &impulse, 0);
}

/* The pressure is constant between the outermost nodes and the domain's walls, so a collider there
 * also bears the weight of that layer. A collider with mass must get it before the solve. */
void ffx_flip_apply_outer_layer_weight(ffx_flip *flip)
{
    const ffx_cut_cells *cut = &flip->grid.cut;
    const ffx_vec3 gain = flip_body_force_gain(flip);
    for (size_t n = 0; n < cut->patch_count; n++) {
        const ffx_wall_patch *patch = &cut->patches[n];
        const ffx_vec3 per_cell =
            v3(patch->beyond.x * gain.x, patch->beyond.y * gain.y, patch->beyond.z * gain.z);
        ffx_flip_add_patch_load(flip, patch, per_cell);
    }
    ffx_flip_apply_impulses(flip);
}

/* Whether liquid must stay attached to a patch. An animated collider's velocity jumps once a step,
 * standing in for a steady acceleration. So liquid that gravity would bring back within the step
 * has not really left it. Gravity counts fully at a floor, by half at an upright wall, which liquid
 * slumps against, and not at all at a ceiling. */
static bool stays_attached(const ffx_flip *flip, const ffx_wall_patch *patch, ffx_vec3 slip)
{
    const ffx_collider *collider = &flip->colliders.items[patch->collider];
    if (collider->at_rest || ffx_collider_has_mass(collider) || flip->time_left <= 0 ||
        flip->stats.substeps > 0)
        return false;
    const ffx_vec3 g = flip->scales.gravity;
    const float pressing = (v3_dot(g, patch->area) + v3_length(g) * v3_length(patch->area)) / 2;
    return -v3_dot(slip, patch->area) < pressing * (flip->dt + flip->time_left);
}

static void measure_wall_flows(const void *job, ffx_range patches)
{
    const ffx_flip *flip = job;
    const ffx_cut_cells *cut = &flip->grid.cut;
    const flip_pressure *pressure = &flip->pressure;
    for (size_t n = patches.begin; n < patches.end; n++) {
        const ffx_wall_patch *patch = &cut->patches[n];
        const ffx_vec3 wall =
            ffx_posed_velocity(&flip->colliders.items[patch->collider].posed, patch->point);
        const ffx_vec3 slip = v3_sub(ffx_grid_velocity_at(&flip->grid, patch->node), wall);
        /* Without the skew, liquid that slides along a flat wall would seem to run over steps. */
        const float vacated = v3_dot(patch->area, wall);
        pressure->wall_flows[n] = (flip_wall_flow){vacated, vacated + v3_dot(patch->skew, slip),
                                                   v3_length(v3_cross(patch->area, slip)),
                                                   stays_attached(flip, patch, slip)};
    }
}

ffx_status ffx_flip_add_wall_flux(ffx_flip *flip)
{
    const ffx_cut_cells *cut = &flip->grid.cut;
    flip_pressure *pressure = &flip->pressure;
    FFX_TRY(FFX_RESERVE(flip->handle.context, pressure->wall_flows, cut->patch_count));
    ffx_parallel_for(flip->handle.context, 0, cut->patch_count, cut->patch_count,
                     measure_wall_flows, flip);
    for (size_t n = 0; n < cut->patch_count; n++) {
        const size_t unknown = flip_unknown_at(flip, &cut->patches[n]);
        pressure->poisson.levels[0].b[unknown] -= pressure->wall_flows[n].outflow;
        pressure->released[unknown] =
            pressure->wall_flows[n].attached ? -1 : pressure->released[unknown];
        /* Flow along a curved wall also turns into it. */
        pressure->max_reflection[unknown] +=
            pressure->wall_flows[n].slip * pressure->reflection_at_wall[unknown];
    }
    return FFX_OK;
}

void ffx_flip_find_body_responses(const ffx_flip *flip, const float *pressure)
{
    const ffx_wall_patch *const first = flip->grid.cut.patches;
    const ffx_wall_patch *const end = first + flip->grid.cut.patch_count;
    flip_body_response *bodies = flip->pressure.bodies;
    /* Only the bodies with patches are reset, because there may be far more colliders. */
    for (const ffx_wall_patch *patch = first; patch < end; patch++)
        bodies[patch->collider].has_velocity = true;
    for (const ffx_wall_patch *patch = first; patch < end; patch++) {
        flip_body_response *body = &bodies[patch->collider];
        if (body->has_velocity)
            *body = (flip_body_response){0};
        if (is_on_body(flip, patch))
            add_patch_impulse(flip, patch, pressure_impulse(flip, patch, pressure), &body->impulse);
    }
}

double ffx_flip_response_outflow(const ffx_flip *flip, const ffx_wall_patch *patch)
{
    const ffx_collider *collider = &flip->colliders.items[patch->collider];
    flip_body_response *body = &flip->pressure.bodies[patch->collider];
    if (!body->has_velocity)
        body->velocity = ffx_collider_response(collider, &body->impulse);
    body->has_velocity = true;
    const ffx_precise arm = d3_difference(patch->point, collider->posed.position);
    return d3_dot(spatial_velocity_at(&body->velocity, arm), d3_of(patch->area));
}

/* The term J M^-1 J^T of Batty, Bertails and Bridson 2007. It keeps even the lightest body stable,
 * because the liquid that the body must push aside is part of the same solve. */
double ffx_flip_apply_body_term(void *user, const float *pressure, float *product)
{
    const ffx_flip *flip = user;
    const ffx_cut_cells *cut = &flip->grid.cut;
    if (cut->patch_count == 0) /* `patches` may then be NULL. */
        return 0;
    ffx_flip_find_body_responses(flip, pressure);
    double work = 0;
    for (const ffx_wall_patch *patch = cut->patches; patch < cut->patches + cut->patch_count;
         patch++) {
        if (!is_on_body(flip, patch))
            continue;
        const double outflow = ffx_flip_response_outflow(flip, patch);
        const size_t unknown = flip_unknown_at(flip, patch);
        if (flip->pressure.poisson.levels[0].inverse_diagonal[unknown] > 0)
            product[unknown] += (float)outflow;
        work += outflow * pressure[unknown];
    }
    return work;
}

/* Consecutive patches of one collider are summed before rounding, so the blocks must be fixed. */
static ffx_blocks patch_blocks(const ffx_flip *flip)
{
    return ffx_blocks_of(flip->grid.cut.patch_count, 1024);
}

static void sum_pressure_impulses(const void *job, size_t block, size_t worker)
{
    const ffx_flip *flip = job;
    const ffx_wall_patch *patches = flip->grid.cut.patches;
    const ffx_range range = ffx_block(patch_blocks(flip), block);
    ffx_spatial sum = {0};
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_wall_patch *patch = &patches[i];
        add_patch_impulse(flip, patch,
                          pressure_impulse(flip, patch, flip->pressure.poisson.solution), &sum);
        if (i + 1 == range.end || patch[1].collider != patch->collider) {
            ffx_accumulator_add(&flip->impulses.sums, worker, patch->collider, &sum, 0);
            sum = (ffx_spatial){0};
        }
    }
}

void ffx_flip_apply_pressure_to_colliders(ffx_flip *flip)
{
    const ffx_blocks blocks = patch_blocks(flip);
    ffx_parallel_tasks(flip->handle.context, blocks.count, blocks.total / 2, sum_pressure_impulses,
                       flip);
    ffx_flip_apply_impulses(flip);
}
