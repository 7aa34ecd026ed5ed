/* The friction of colliders in the viscosity solve, on a device. */

#include "bodies/colliders_device.h"
#include "core/memory.h"
#include "geometry/shape.h"
#include "sph/sph_device.h"
#include "sph/viscosity/viscosity_kernels.h"

static ffx_gpu_friction *friction_of(const ffx_sph_job *job)
{
    return &job->sph->on_device->viscosity.friction;
}

/* Sizes and clears the bodies' buffers, and sets their pivots. On the device the pivot is the
 * centre of mass, so that floats can hold the arms. */
static ffx_status place_bodies(const ffx_sph_job *job)
{
    ffx_gpu *gpu = job->context->gpu;
    ffx_gpu_friction *friction = friction_of(job);
    const ffx_colliders *colliders = &job->solids->colliders;
    const size_t count = colliders->count;
    FFX_TRY(FFX_RESERVE(job->context, job->sph->viscosity.bodies, count));
    FFX_TRY(FFX_RESERVE(job->context, friction->sent_bodies, count));
    FFX_TRY(FFX_RESERVE(job->context, friction->read_moment_sums, count));
    FFX_TRY(FFX_RESERVE(job->context, friction->read_loads, count));
    FFX_TRY(ffx_buffer_reserve(gpu, &friction->moment_sums, count * sizeof(ffx_moment_sums)));
    FFX_TRY(ffx_buffer_reserve(gpu, &friction->loads, count * sizeof(ffx_collider_load)));
    ffx_buffer_zero(friction->moment_sums, 0, count * sizeof(ffx_moment_sums));
    ffx_buffer_zero(friction->loads, 0, count * sizeof(ffx_collider_load));
    for (size_t index = 0; index < count; index++) {
        const ffx_collider *collider = &colliders->items[index];
        const ffx_vec3 arm =
            ffx_posed_rotate_to_world(&collider->posed, collider->shape->body.center);
        const ffx_vec3 pivot =
            ffx_particles_flatten(job->set, v3_add(collider->posed.position, arm));
        job->sph->viscosity.bodies[index] = (ffx_viscous_body){.pivot = pivot};
        friction->sent_bodies[index] = (ffx_viscous_body_record){.pivot = pivot};
    }
    return ffx_buffer_upload(gpu, &friction->bodies, count * sizeof(ffx_viscous_body_record),
                             friction->sent_bodies);
}

static ffx_status find_responses(const ffx_sph_job *job)
{
    const ffx_gpu_friction *friction = friction_of(job);
    const ffx_colliders *colliders = &job->solids->colliders;
    const size_t count = colliders->count;
    FFX_TRY(ffx_buffer_read(friction->moment_sums, 0, count * sizeof(ffx_moment_sums),
                            friction->read_moment_sums));
    for (size_t index = 0; index < count; index++) {
        ffx_viscous_body *body = &job->sph->viscosity.bodies[index];
        body->drag_moments = ffx_gpu_moments_of(friction->read_moment_sums[index].parts);
        if (body->drag_moments.weight > 0)
            ffx_viscous_body_find_response(body, &colliders->items[index], job->model->mass);
        for (int k = 0; k < 36; k++)
            friction->sent_bodies[index].response[k / 6][k % 6] =
                (float)SPATIAL_AT(body->response[k / 6], k % 6);
    }
    ffx_buffer_write(friction->bodies, 0, count * sizeof(ffx_viscous_body_record),
                     friction->sent_bodies);
    return FFX_OK;
}

/* Adds to `loads` the friction from the velocities of_slips * slips + of_vectors * vectors. */
static void drag_bodies(const ffx_sph_job *job, float of_slips, float of_vectors,
                        ffx_buffer vectors)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_friction *friction = friction_of(job);
    FFX_LAUNCH_KERNEL(
        solver->gpu, drag_bodies, solver->liquid.count, .sph_particles = ffx_gpu_sph_particles(job),
        .contact_lists = ffx_gpu_sph_contacts(solver), .of_slips = of_slips,
        .of_vectors = of_vectors, .items = &job->solids->colliders.mirror->items,
        .bodies = &friction->bodies, .slips = &friction->slips, .positions = &solver->positions,
        .vectors = &vectors, .loads = &friction->loads);
}

/* Turns `loads` into the bodies' motions, and adds `sign` times the friction from those to
 * `target`. */
static void follow_bodies(const ffx_sph_job *job, float sign, ffx_buffer target, uint32_t iteration)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_friction *friction = friction_of(job);
    FFX_LAUNCH_KERNEL_GROUPS(solver->gpu, move_bodies, job->solids->colliders.count,
                             FFX_SPATIAL_ENTRIES, .loads = &friction->loads,
                             .bodies = &friction->bodies);
    FFX_LAUNCH_KERNEL(solver->gpu, follow_bodies, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .contact_lists = ffx_gpu_sph_contacts(solver), .sign = sign,
                      .iteration = iteration, .bodies = &friction->bodies,
                      .slips = &friction->slips, .positions = &solver->positions,
                      .direction = &solver->viscosity.direction, .target = &target,
                      .solve_state = &solver->viscosity.solve_state);
}

ffx_status ffx_gpu_friction_begin(const ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_viscosity *viscosity = &solver->viscosity;
    const ffx_colliders *colliders = &job->solids->colliders;
    ffx_gpu_friction *friction = friction_of(job);
    friction->any_body = colliders->body_count > 0;
    if (colliders->count == 0)
        return FFX_OK;
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &friction->slips,
                               job->most_particles * FFX_SPH_MAX_CONTACTS * sizeof(ffx_vec4)));
    if (friction->any_body)
        FFX_TRY(place_bodies(job));
    FFX_LAUNCH_KERNEL(solver->gpu, add_collider_friction, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .contact_lists = ffx_gpu_sph_contacts(solver),
                      .items = &colliders->mirror->items, .bodies = &friction->bodies,
                      .positions = &solver->positions, .next_velocity = &solver->next_velocity,
                      .slips = &friction->slips, .residual = &viscosity->residual,
                      .moment_sums = &friction->moment_sums);
    if (!friction->any_body)
        return FFX_OK;
    FFX_TRY(find_responses(job));
    drag_bodies(job, 1, 0, viscosity->change);
    follow_bodies(job, 1, viscosity->residual, FFX_NO_ITERATION);
    return FFX_OK;
}

void ffx_gpu_friction_multiply(const ffx_sph_job *job, uint32_t iteration)
{
    const ffx_gpu_viscosity *viscosity = &job->sph->on_device->viscosity;
    if (!viscosity->friction.any_body)
        return;
    drag_bodies(job, 0, 1, iteration == 0 ? viscosity->direction : viscosity->residual);
    follow_bodies(job, -1, viscosity->product, iteration);
}

/* The impulse on a light body is a small difference of large loads, so the host computes it in
 * doubles. */
static ffx_status push_bodies(const ffx_sph_job *job)
{
    const ffx_gpu_friction *friction = friction_of(job);
    ffx_colliders *colliders = &job->solids->colliders;
    drag_bodies(job, 1, 1, job->sph->on_device->viscosity.change);
    FFX_TRY(ffx_buffer_read(friction->loads, 0, colliders->count * sizeof(ffx_collider_load),
                            friction->read_loads));
    for (size_t index = 0; index < colliders->count; index++) {
        ffx_viscous_body *body = &job->sph->viscosity.bodies[index];
        body->load = ffx_gpu_spatial_of(friction->read_loads[index].parts);
        ffx_viscous_body_move(body);
        ffx_viscous_body_push(body, &colliders->items[index], job->model->mass);
    }
    return ffx_gpu_colliders_send(job->context->gpu, colliders);
}

ffx_status ffx_gpu_friction_push_colliders(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_friction *friction = friction_of(job);
    const ffx_colliders *colliders = &job->solids->colliders;
    if (colliders->count == 0)
        return FFX_OK;
    FFX_LAUNCH_KERNEL(solver->gpu, push_colliders, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .contact_lists = ffx_gpu_sph_contacts(solver),
                      .items = &colliders->mirror->items, .slips = &friction->slips,
                      .positions = &solver->positions, .change = &solver->viscosity.change,
                      .loads = &colliders->mirror->loads);
    return friction->any_body ? push_bodies(job) : FFX_OK;
}

void ffx_gpu_friction_free(ffx_gpu_friction *friction)
{
    FFX_FREE_BUFFERS(&friction->slips, &friction->bodies, &friction->moment_sums, &friction->loads);
    ffx_free(friction->sent_bodies);
    ffx_free(friction->read_moment_sums);
    ffx_free(friction->read_loads);
}
