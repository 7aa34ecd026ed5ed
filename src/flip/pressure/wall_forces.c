/* What passes between the liquid and the colliders: the flow that they displace, and the pressure
 * on them. One is the transpose of the other, so momentum is kept. */
#include "flip/pressure/pressure.h"

#include "core/memory.h"
#include "exec/parallel.h"

/* `push` is the velocity that it would give a full cell. */
static void add_push(const ffx_flip *flip, const ffx_wall_patch *patch, ffx_vec3 push,
                     ffx_impulse *sum)
{
    const uint32_t component = flip->pressure.component_of[flip_unknown_of(flip, patch->node)];
    ffx_impulse_add_at(sum, &flip->colliders.items[patch->collider].posed, patch->point,
                       v3_scale(push, flip->pressure.components[component].cell_mass));
}

static ffx_vec3 push_of(const ffx_flip *flip, const ffx_wall_patch *patch, const float *pressure)
{
    return v3_scale(patch->area, pressure[flip_unknown_of(flip, patch->node)]);
}

static bool is_on_body(const ffx_flip *flip, const ffx_wall_patch *patch)
{
    return ffx_collider_has_mass(&flip->colliders.items[patch->collider]);
}

/* The pressure is level between the outermost nodes and the domain's walls, so a collider there
 * also bears the weight of that layer. A body must take it before the solve. */
void ffx_flip_load_outer_layer(ffx_flip *flip)
{
    const ffx_cut_cells *cut = &flip->grid.cut;
    const ffx_vec3 fall = v3_scale(flip->scales.gravity, flip->dt);
    for (const ffx_wall_patch *patch = cut->patches; patch < cut->patches + cut->patch_count;
         patch++) {
        const ffx_vec3 push =
            v3(patch->beyond.x * fall.x, patch->beyond.y * fall.y, patch->beyond.z * fall.z);
        if (v3_dot(push, push) == 0)
            continue;
        ffx_impulse impulse = {0};
        add_push(flip, patch, push, &impulse);
        ffx_flip_add_impulse(flip, patch->collider, &impulse);
    }
    ffx_flip_settle_impulses(flip);
}

/* A collider's velocity jumps once a step, which stands for an even acceleration. Liquid that
 * gravity would bring back to it within the step has not left it: fully at a floor, by half at an
 * upright wall, which it slumps against, and not at all at a ceiling. */
static bool will_catch_up(const ffx_flip *flip, const ffx_wall_patch *patch, ffx_vec3 slip)
{
    const ffx_collider *collider = &flip->colliders.items[patch->collider];
    if (collider->at_rest || ffx_collider_has_mass(collider) || flip->later_time <= 0 ||
        flip->stats.substeps > 0)
        return false;
    const ffx_vec3 g = flip->scales.gravity;
    const float pressing = (v3_dot(g, patch->area) + v3_length(g) * v3_length(patch->area)) / 2;
    return -v3_dot(slip, patch->area) < pressing * (flip->dt + flip->later_time);
}

ffx_status ffx_flip_add_wall_flux(ffx_flip *flip)
{
    const ffx_cut_cells *cut = &flip->grid.cut;
    flip_pressure *pressure = &flip->pressure;
    FFX_TRY(FFX_RESERVE(flip->handle.context, pressure->wall_flows, cut->patch_count));
    FFX_PARALLEL_FOR(flip->handle.context, cut->patch_count)
    for (size_t n = 0; n < cut->patch_count; n++) {
        const ffx_wall_patch *patch = &cut->patches[n];
        const ffx_vec3 wall =
            ffx_posed_velocity(&flip->colliders.items[patch->collider].posed, patch->point);
        const ffx_vec3 slip = v3_sub(ffx_grid_velocity_at(&flip->grid, patch->node), wall);
        /* Without the skew, liquid that slides along a flat wall would seem to run over steps. */
        const float room = v3_dot(patch->area, wall);
        pressure->wall_flows[n] = (flip_wall_flow){room, room + v3_dot(patch->skew, slip),
                                                   v3_length(v3_cross(patch->area, slip)),
                                                   will_catch_up(flip, patch, slip)};
    }
    for (size_t n = 0; n < cut->patch_count; n++) {
        const size_t unknown = flip_unknown_of(flip, cut->patches[n].node);
        pressure->poisson.levels[0].b[unknown] -= pressure->wall_flows[n].outflow;
        pressure->released[unknown] =
            pressure->wall_flows[n].held ? -1 : pressure->released[unknown];
        /* Flow along a curved wall also turns into it. */
        pressure->reflection[unknown] +=
            pressure->wall_flows[n].along * pressure->reflection_at_wall[unknown];
    }
    return FFX_OK;
}

/* The term J M^-1 J^T of Batty, Bertails and Bridson 2007. With it a body of any lightness is
 * stable, because the liquid that it must push aside is part of the same solve. */
double ffx_flip_yield_to_pressure(void *user, const float *pressure, float *image)
{
    const ffx_flip *flip = user;
    const ffx_wall_patch *const first = flip->grid.cut.patches, *const end =
                                                                    first +
                                                                    flip->grid.cut.patch_count;
    flip_body *bodies = flip->pressure.bodies;
    for (const ffx_wall_patch *patch = first; patch < end; patch++)
        bodies[patch->collider].answered = true;
    for (const ffx_wall_patch *patch = first; patch < end; patch++) {
        flip_body *body = &bodies[patch->collider];
        if (body->answered)
            *body = (flip_body){0};
        if (is_on_body(flip, patch))
            add_push(flip, patch, push_of(flip, patch, pressure), &body->impulse);
    }
    double work = 0;
    for (const ffx_wall_patch *patch = first; patch < end; patch++) {
        if (!is_on_body(flip, patch))
            continue;
        const ffx_collider *collider = &flip->colliders.items[patch->collider];
        flip_body *body = &bodies[patch->collider];
        if (!body->answered)
            body->twist = ffx_collider_response(collider, &body->impulse);
        body->answered = true;
        const ffx_precise arm = d3_difference(patch->point, collider->posed.position);
        const ffx_precise velocity = d3_add_scaled(d3_load(body->twist.linear),
                                                   d3_cross(d3_load(body->twist.angular), arm), 1);
        const double outflow = d3_dot(velocity, d3_of(patch->area));
        const size_t unknown = flip_unknown_of(flip, patch->node);
        if (flip->pressure.poisson.levels[0].inverse_diagonal[unknown] > 0)
            image[unknown] += (float)outflow;
        work += outflow * pressure[unknown];
    }
    return work;
}

void ffx_flip_load_colliders(ffx_flip *flip)
{
    const ffx_wall_patch *patches = flip->grid.cut.patches;
    const ffx_blocks blocks = ffx_blocks_of(flip->grid.cut.patch_count, 1024);
    FFX_PARALLEL_FOR(flip->handle.context, blocks.total / 2)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        ffx_impulse sum = {0};
        for (size_t i = range.begin; i < range.end; i++) {
            const ffx_wall_patch *patch = &patches[i];
            add_push(flip, patch, push_of(flip, patch, flip->pressure.poisson.solution), &sum);
            if (i + 1 == range.end || patch[1].collider != patch->collider) {
                ffx_flip_add_impulse(flip, patch->collider, &sum);
                sum = (ffx_impulse){0};
            }
        }
    }
    ffx_flip_settle_impulses(flip);
}
