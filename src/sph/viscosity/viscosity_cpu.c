/* The viscosity solve's passes on the CPU. The loops over pairs are in viscosity_simd.c, and the
 * friction of solids is here. */
#include "core/memory.h"
#include "sph/step.h"
#include "sph/viscosity/nozzles.h"

#include <string.h>

enum {
    MOMENTUM_BLOCKS = 16
};

/* Friction */

/* The velocity of particle i less that of the solid, before the solve. */
static inline ffx_vec3 slip_of(const ffx_sph_job *job, const ffx_sph_contact *contact, size_t i)
{
    return v3_sub(v3_load(job->liquid->next_velocity, i),
                  ffx_sph_contact_velocity(job->solids, contact, v3_load(job->set->position, i)));
}

static inline bool is_on_body(const ffx_sph_solids *solids, const ffx_sph_contact *contact)
{
    return contact->collider != FFX_SPH_WALL &&
           ffx_collider_has_mass(&solids->colliders.items[contact->collider]);
}

/* Sets `drag` and the residual from the solids' friction, for a range of contact lists. Returns how
 * many of their contacts drag a body. */
static uint64_t add_solid_friction(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_sph_viscosity *viscosity = &job->sph->viscosity;
    uint64_t on_bodies = 0;
    for (size_t k = range.begin; k < range.end; k++) {
        const ffx_sph_contact_list *list = &job->solids->contact_lists[k];
        const size_t i = list->particle;
        ffx_vec3 friction = {0};
        for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++) {
            const float drag = ffx_sph_contact_drag(job, c);
            if (!(drag > 0))
                continue;
            viscosity->drag[i] += drag;
            friction = v3_add_scaled(friction, slip_of(job, c, i), -drag);
            on_bodies += is_on_body(job->solids, c);
        }
        v3_store(viscosity->residual, i, friction);
    }
    return on_bodies;
}

/* Fills `contacts`, and finds how each body responds to them. */
static void list_friction_contacts(const ffx_sph_job *job)
{
    const ffx_sph_viscosity *viscosity = &job->sph->viscosity;
    const ffx_colliders *colliders = &job->solids->colliders;
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const uint32_t index = colliders->moving[k];
        viscosity->bodies[index] =
            (ffx_viscous_body){.pivot = colliders->items[index].posed.position};
    }
    ffx_friction_contact *next = viscosity->contacts;
    for (const ffx_sph_contact_list *list = job->solids->contact_lists;
         next < viscosity->contacts + viscosity->contact_count; list++)
        for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++) {
            const uint32_t i = list->particle;
            const float drag = ffx_sph_contact_drag(job, c);
            if (!(drag > 0) || !is_on_body(job->solids, c))
                continue;
            ffx_viscous_body *body = &viscosity->bodies[c->collider];
            const ffx_vec3 arm = v3_sub(v3_load(job->set->position, i), body->pivot);
            add_point(&body->drag_moments, d3_of(arm), drag);
            *next++ = (ffx_friction_contact){i, c->collider, drag, arm, slip_of(job, c, i)};
        }
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const uint32_t index = colliders->moving[k];
        if (viscosity->bodies[index].drag_moments.weight > 0)
            ffx_viscous_body_find_response(&viscosity->bodies[index], &colliders->items[index],
                                           job->model->mass);
    }
}

/* Which of the particles' velocities drag_bodies uses. */
typedef enum drag_source {
    INITIAL_SLIP,
    SEARCH_DIRECTION,
    FINAL_SLIP
} drag_source;

static inline ffx_precise dragging_velocity(const ffx_sph_job *job,
                                            const ffx_friction_contact *contact, drag_source source)
{
    const float *record = job->liquid->velocities + 4 * (size_t)contact->particle;
    if (source == SEARCH_DIRECTION)
        return (ffx_precise){record[0], record[1], record[2]};
    return d3_add_scaled(d3_of(contact->slip),
                         d3_of(v3_load(job->sph->viscosity.change->columns, contact->particle)),
                         source == FINAL_SLIP);
}

/* Finds the motion that the particles give each body. Returns the work done on the bodies. */
static double drag_bodies(const ffx_sph_job *job, drag_source source)
{
    const ffx_sph_viscosity *viscosity = &job->sph->viscosity;
    const ffx_colliders *colliders = &job->solids->colliders;
    for (size_t k = 0; k < colliders->moving_count; k++)
        viscosity->bodies[colliders->moving[k]].load = spatial_zero();
    for (size_t k = 0; k < viscosity->contact_count; k++) {
        const ffx_friction_contact *contact = &viscosity->contacts[k];
        spatial_add_at(&viscosity->bodies[contact->collider].load, d3_of(contact->arm),
                       d3_scale(dragging_velocity(job, contact, source), contact->drag));
    }
    double work = 0;
    for (size_t k = 0; k < colliders->moving_count; k++) {
        ffx_viscous_body *body = &viscosity->bodies[colliders->moving[k]];
        work += body->drag_moments.weight > 0 ? ffx_viscous_body_move(body) : 0;
    }
    return work;
}

/* Adds to `columns` `sign` times the friction that the bodies' motions exert on the particles. */
static void follow_bodies(const ffx_sph_viscosity *viscosity, float *const columns[3], double sign)
{
    for (size_t k = 0; k < viscosity->contact_count; k++) {
        const ffx_friction_contact *contact = &viscosity->contacts[k];
        const ffx_precise velocity =
            spatial_velocity_at(&viscosity->bodies[contact->collider].motion, d3_of(contact->arm));
        v3_store(columns, contact->particle,
                 d3_rounded(d3_add_scaled(d3_of(v3_load(columns, contact->particle)), velocity,
                                          sign * contact->drag)));
    }
}

static void add_friction_reactions(const ffx_sph_job *job, ffx_range range, size_t slot)
{
    const ffx_sph_viscosity *viscosity = &job->sph->viscosity;
    for (size_t k = range.begin; k < range.end; k++) {
        const ffx_sph_contact_list *list = &job->solids->contact_lists[k];
        const size_t i = list->particle;
        const ffx_vec3 point = v3_load(job->set->position, i);
        for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++) {
            const float drag = ffx_sph_contact_drag(job, c);
            if (c->collider == FFX_SPH_WALL || !(drag > 0))
                continue;
            const ffx_viscous_body *body = &viscosity->bodies[c->collider];
            ffx_precise relative = {0}; /* The solid's final velocity less the particle's. */
            if (is_on_body(job->solids, c))
                relative = spatial_velocity_at(&body->motion, d3_of(v3_sub(point, body->pivot)));
            relative = d3_add_scaled(relative, d3_of(slip_of(job, c, i)), -1);
            relative = d3_add_scaled(relative, d3_of(v3_load(viscosity->change->columns, i)), -1);
            ffx_sph_add_reaction(job, slot, c->collider, point,
                                 d3_rounded(d3_scale(relative, drag)));
        }
    }
}

static ffx_status push_colliders(ffx_sph_job *job)
{
    if (job->solids->colliders.count == 0)
        return FFX_OK;
    drag_bodies(job, FINAL_SLIP);
    ffx_sph_for_reactions(job, job->solids->contact_list_count, add_friction_reactions);
    return FFX_OK;
}

/* Conjugate gradients */

static ffx_status begin(ffx_sph_job *job)
{
    ffx_context *context = job->context;
    ffx_sph_viscosity *viscosity = &job->sph->viscosity;
    const size_t count = job->set->count, lists = job->solids->contact_list_count;
    FFX_TRY(FFX_RESERVE(context, viscosity->bodies, job->solids->colliders.count + 1));
    FFX_TRY(FFX_RESERVE(context, viscosity->drag, count));
    memset(viscosity->drag, 0, count * sizeof(float));
    for (int axis = 0; axis < 3; axis++) {
        FFX_TRY(FFX_RESERVE(context, viscosity->residual[axis], count));
        FFX_TRY(FFX_RESERVE(context, viscosity->product[axis], count));
        memset(viscosity->residual[axis], 0, count * sizeof(float));
    }
    viscosity->contact_count =
        ffx_parallel_count(context, 0, lists, lists, add_solid_friction, job);
    FFX_TRY(FFX_RESERVE(context, viscosity->contacts, viscosity->contact_count + 1));
    list_friction_contacts(job);
    ffx_sph_nozzles_add_friction(job);

    FFX_DISPATCH(context, ffx_viscous_begin)(job);
    drag_bodies(job, INITIAL_SLIP);
    follow_bodies(viscosity, viscosity->residual, 1);
    viscosity->previous_residual2 = INFINITY; /* So beta is 0 after the warm start. */
    return FFX_OK;
}

static void multiply(ffx_sph_job *job, uint32_t iteration)
{
    ffx_sph_viscosity *viscosity = &job->sph->viscosity;
    const ffx_viscous_sums last = viscosity->sums;
    const bool converged = viscosity_has_converged(job->model, job->dt, job->set->count,
                                                   (float)last.residual2, (float)last.change2);
    viscosity->progress.converged = converged;
    viscosity->progress.stopped = viscosity_should_stop(job->model, iteration, converged);
    if (viscosity->progress.stopped)
        return;
    if (iteration > 0) {
        const float beta = (float)(last.residual2 / viscosity->previous_residual2);
        FFX_DISPATCH(job->context, ffx_viscous_update_direction)(job, beta);
        viscosity->previous_residual2 = last.residual2;
    }
    FFX_DISPATCH(job->context, ffx_viscous_multiply)(job);
    viscosity->sums.curvature -= drag_bodies(job, SEARCH_DIRECTION);
    follow_bodies(viscosity, viscosity->product, -1);
}

static void advance(ffx_sph_job *job, uint32_t iteration)
{
    FFX_DISPATCH(job->context, ffx_viscous_advance)(job);
    job->sph->viscosity.progress.iterations = iteration + 1;
}

/* After the solve */

/* The job of restore_momentum. Arms are measured from particle 0. */
typedef struct momentum_job {
    const ffx_sph_job *job;
    ffx_blocks blocks;
    ffx_point_moments *moments; /* Per block, with the weights 1 + drag. */
    ffx_spatial *momenta;       /* Per block, of the residual. */
    ffx_spatial motion;
} momentum_job;

static void sum_momentum(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const momentum_job *sum = opaque;
    const ffx_sph_viscosity *viscosity = &sum->job->sph->viscosity;
    float *const *position = sum->job->set->position;
    const ffx_vec3 origin = v3_load(position, 0);
    const ffx_range range = ffx_block(sum->blocks, block);
    ffx_point_moments moments = {0};
    ffx_spatial momentum = spatial_zero();
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_precise arm = d3_difference(v3_load(position, i), origin);
        add_point(&moments, arm, 1 + viscosity->drag[i]);
        spatial_add_at(&momentum, arm, d3_of(v3_load(viscosity->residual, i)));
    }
    sum->moments[block] = moments;
    sum->momenta[block] = momentum;
}

static void add_rigid_motion(const void *opaque, ffx_range range)
{
    const momentum_job *sum = opaque;
    float *const *position = sum->job->set->position;
    float *const *change = sum->job->sph->viscosity.change->columns;
    const ffx_vec3 origin = v3_load(position, 0);
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_precise arm = d3_difference(v3_load(position, i), origin);
        v3_store(change, i,
                 v3_add(v3_load(change, i), d3_rounded(spatial_velocity_at(&sum->motion, arm))));
    }
}

static void restore_momentum(ffx_sph_job *job)
{
    const size_t count = job->set->count;
    ffx_point_moments moments[MOMENTUM_BLOCKS], whole = {0};
    ffx_spatial momenta[MOMENTUM_BLOCKS], total = spatial_zero();
    momentum_job sum = {.job = job,
                        .blocks = ffx_blocks_of(count, count / MOMENTUM_BLOCKS + FFX_SPH_BLOCK),
                        .moments = moments,
                        .momenta = momenta};
    ffx_parallel_tasks(job->context, sum.blocks.count, count, sum_momentum, &sum);
    for (size_t block = 0; block < sum.blocks.count; block++) {
        whole.weight += moments[block].weight;
        for (int k = 0; k < 3; k++)
            whole.first[k] += moments[block].first[k];
        for (int k = 0; k < 9; k++)
            whole.second[k / 3][k % 3] += moments[block].second[k / 3][k % 3];
        spatial_add(&total, &momenta[block]);
    }
    sum.motion = ffx_rigid_motion_of(&whole, total, job->model->spacing);
    ffx_parallel_for(job->context, 0, count, count / 4, add_rigid_motion, &sum);
}

static void add_change(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    for (int axis = 0; axis < 3; axis++) {
        float *velocity = job->liquid->next_velocity[axis];
        const float *change = job->sph->viscosity.change->columns[axis];
        FFX_VECTORIZE
        for (size_t i = range.begin; i < range.end; i++)
            velocity[i] += change[i];
    }
}

static void apply_change(ffx_sph_job *job)
{
    ffx_sph_for_particles(job, job->set->count / 8, add_change);
}

static void update_suction(ffx_sph_job *job)
{
    FFX_DISPATCH(job->context, ffx_viscous_update_suction)(job);
    ffx_sph_lap(job, FFX_SPH_STAGE_VISCOSITY);
}

const ffx_viscosity_passes ffx_viscosity_cpu_passes = {
    .begin = begin,
    .multiply = multiply,
    .advance = advance,
    .restore_momentum = restore_momentum,
    .push_colliders = push_colliders,
    .apply_change = apply_change,
    .update_suction = update_suction,
};

void ffx_sph_viscosity_free(ffx_sph_viscosity *viscosity)
{
    for (int axis = 0; axis < 3; axis++) {
        ffx_free(viscosity->residual[axis]);
        ffx_free(viscosity->product[axis]);
    }
    ffx_free(viscosity->drag);
    ffx_free(viscosity->contacts);
    ffx_free(viscosity->bodies);
}
