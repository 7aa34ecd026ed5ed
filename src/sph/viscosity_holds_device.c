#include "sph/viscosity_holds_device.h"

#include "bodies/colliders_device.h"
#include "core/memory.h"
#include "geometry/shape.h"
#include "sph/sph_device.h"

static ffx_gpu_holds *holds_of(const ffx_sph_job *now)
{
    return &now->sph->on_device->viscosity.holds;
}

/* Bodies turn about their centres of mass here, so that floats can hold the arms. */
static ffx_status place_bodies(const ffx_sph_job *now)
{
    ffx_gpu *gpu = now->context->gpu;
    ffx_gpu_holds *holds = holds_of(now);
    const ffx_colliders *colliders = &now->sph->solids.colliders;
    const size_t count = colliders->count;
    FFX_TRY(FFX_RESERVE(now->context, now->sph->viscosity.bodies, count));
    FFX_TRY(FFX_RESERVE(now->context, holds->sent_bodies, count));
    FFX_TRY(FFX_RESERVE(now->context, holds->read_spreads, count));
    FFX_TRY(FFX_RESERVE(now->context, holds->read_loads, count));
    FFX_TRY(ffx_buffer_reserve(gpu, &holds->spreads, count * sizeof(ffx_spread_sums)));
    FFX_TRY(ffx_buffer_reserve(gpu, &holds->loads, count * sizeof(ffx_collider_load)));
    ffx_buffer_zero(holds->spreads, 0, count * sizeof(ffx_spread_sums));
    ffx_buffer_zero(holds->loads, 0, count * sizeof(ffx_collider_load));
    for (size_t index = 0; index < count; index++) {
        const ffx_collider *collider = &colliders->items[index];
        const ffx_vec3 arm =
            ffx_posed_turn_to_world(&collider->posed, collider->shape->body.center);
        const ffx_vec3 pivot =
            ffx_particles_flatten(now->set, v3_add(collider->posed.position, arm));
        now->sph->viscosity.bodies[index] = (ffx_sph_dragged){.pivot = pivot};
        holds->sent_bodies[index] = (ffx_yielding){.pivot = pivot};
    }
    return ffx_buffer_upload(gpu, &holds->bodies, count * sizeof(ffx_yielding), holds->sent_bodies);
}

static ffx_status find_yields(const ffx_sph_job *now)
{
    const ffx_gpu_holds *holds = holds_of(now);
    const ffx_colliders *colliders = &now->sph->solids.colliders;
    const size_t count = colliders->count;
    FFX_TRY(
        ffx_buffer_read(holds->spreads, 0, count * sizeof(ffx_spread_sums), holds->read_spreads));
    for (size_t index = 0; index < count; index++) {
        ffx_sph_dragged *body = &now->sph->viscosity.bodies[index];
        body->grips = ffx_gpu_spread_of(holds->read_spreads[index].parts);
        if (body->grips.weight > 0)
            ffx_sph_dragged_find_yield(body, &colliders->items[index], now->sph->model.mass);
        for (int k = 0; k < 36; k++)
            holds->sent_bodies[index].yield[k / 6][k % 6] = (float)body->yield[k / 6].at[k % 6];
    }
    ffx_buffer_write(holds->bodies, 0, count * sizeof(ffx_yielding), holds->sent_bodies);
    return FFX_OK;
}

/* Adds to `loads`, from so much of the slips and so much of `vectors`. */
static void drag_bodies(const ffx_sph_job *now, float of_slips, float of_vectors,
                        ffx_buffer vectors)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_holds *holds = holds_of(now);
    FFX_LAUNCH(solver->gpu, viscosity_holds, drag_bodies, solver->liquid.count, solver->liquid,
               of_slips, of_vectors, now->sph->solids.colliders.mirror->items, holds->bodies,
               solver->contacts, solver->contact_counts, holds->slips, solver->places, vectors,
               holds->loads);
}

/* Spends `loads`, and adds `sign` times the friction from the bodies' motions to `target`. */
static void follow_bodies(const ffx_sph_job *now, float sign, ffx_buffer target, uint32_t round)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_holds *holds = holds_of(now);
    FFX_LAUNCH_GROUPS(solver->gpu, viscosity_holds, move_bodies, now->sph->solids.colliders.count,
                      FFX_SCREW_PARTS, holds->loads, holds->bodies);
    FFX_LAUNCH(solver->gpu, viscosity_holds, follow_bodies, solver->liquid.count, solver->liquid,
               sign, round, holds->bodies, solver->contacts, solver->contact_counts, holds->slips,
               solver->places, solver->viscosity.direction, target, solver->viscosity.board);
}

ffx_status ffx_gpu_holds_grip(const ffx_sph_job *now)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_viscosity *viscosity = &solver->viscosity;
    const ffx_colliders *colliders = &now->sph->solids.colliders;
    ffx_gpu_holds *holds = holds_of(now);
    holds->any_yield = colliders->body_count > 0;
    if (colliders->count == 0)
        return FFX_OK;
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &holds->slips,
                               now->most_particles * FFX_SPH_MAX_CONTACTS * sizeof(ffx_vec4)));
    if (holds->any_yield)
        FFX_TRY(place_bodies(now));
    FFX_LAUNCH(solver->gpu, viscosity_holds, grip_colliders, solver->liquid.count, now->sph->model,
               solver->liquid, colliders->mirror->items, holds->bodies, solver->contacts,
               solver->contact_counts, solver->places, solver->next_velocity, holds->slips,
               viscosity->residual, holds->spreads);
    if (!holds->any_yield)
        return FFX_OK;
    FFX_TRY(find_yields(now));
    drag_bodies(now, 1, 0, viscosity->change);
    follow_bodies(now, 1, viscosity->residual, FFX_NO_ROUND);
    return FFX_OK;
}

void ffx_gpu_holds_yield(const ffx_sph_job *now, uint32_t round)
{
    const ffx_gpu_viscosity *viscosity = &now->sph->on_device->viscosity;
    if (!viscosity->holds.any_yield)
        return;
    drag_bodies(now, 0, 1, round == 0 ? viscosity->direction : viscosity->residual);
    follow_bodies(now, -1, viscosity->product, round);
}

/* A light body's share is a small difference of large loads, so the host takes it. */
static ffx_status push_bodies(const ffx_sph_job *now)
{
    const ffx_gpu_holds *holds = holds_of(now);
    ffx_colliders *colliders = &now->sph->solids.colliders;
    drag_bodies(now, 1, 1, now->sph->on_device->viscosity.change);
    FFX_TRY(ffx_buffer_read(holds->loads, 0, colliders->count * sizeof(ffx_collider_load),
                            holds->read_loads));
    for (size_t index = 0; index < colliders->count; index++) {
        ffx_sph_dragged *body = &now->sph->viscosity.bodies[index];
        body->load = ffx_gpu_screw_of(holds->read_loads[index].parts);
        ffx_sph_dragged_move(body);
        ffx_sph_dragged_push(body, &colliders->items[index], now->sph->model.mass);
    }
    return ffx_gpu_colliders_send(now->context->gpu, colliders);
}

ffx_status ffx_gpu_holds_push(const ffx_sph_job *now)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_holds *holds = holds_of(now);
    const ffx_colliders *colliders = &now->sph->solids.colliders;
    if (colliders->count == 0)
        return FFX_OK;
    FFX_LAUNCH(solver->gpu, viscosity_holds, push_colliders, solver->liquid.count,
               now->sph->model.mass, solver->liquid, colliders->mirror->items, solver->contacts,
               solver->contact_counts, holds->slips, solver->places, solver->viscosity.change,
               colliders->mirror->loads);
    return holds->any_yield ? push_bodies(now) : FFX_OK;
}

void ffx_gpu_holds_free(ffx_gpu_holds *holds)
{
    FFX_FREE_BUFFERS(&holds->slips, &holds->bodies, &holds->spreads, &holds->loads);
    ffx_free(holds->sent_bodies);
    ffx_free(holds->read_spreads);
    ffx_free(holds->read_loads);
}
