/* DFSPH's passes on the CPU. The loops over all particles are in dfsph_simd.c, and those over
 * contacts with colliders are here. */
#include "core/memory.h"
#include "sph/pressure/jacobian_math.h"
#include "sph/step.h"

static ffx_status predict(ffx_sph_job *job)
{
    ffx_dfsph *dfsph = &job->sph->dfsph;
    const ffx_sph_liquid *liquid = job->liquid;
    const size_t count = job->set->count, rows = liquid->neighbours.row_capacity;
    if (dfsph->slope_rows < rows) { /* `rows` has headroom already, and regrowing would add more. */
        ffx_free(dfsph->slopes);
        dfsph->slopes = NULL;
    }
    FFX_TRY(FFX_RESERVE(job->context, dfsph->slopes, rows * FFX_GROUP));
    dfsph->slope_rows = rows;
    FFX_TRY(FFX_RESERVE(job->context, dfsph->bias, count));
    FFX_TRY(FFX_RESERVE(job->context, dfsph->alpha, count));
    FFX_TRY(FFX_RESERVE(job->context, dfsph->previous_impulse, count));
    for (int axis = 0; axis < 3; axis++) {
        FFX_TRY(FFX_RESERVE(job->context, dfsph->own_slope[axis], count));
        FFX_TRY(FFX_RESERVE(job->context, dfsph->unfelt[axis], count));
        dfsph->ordering[axis] = liquid->solid_slope[axis];
    }
    dfsph->warm_pressure = liquid->next_position[0];
    dfsph->pressure_scale = liquid->next_position[1];
    dfsph->rate = liquid->solid_density;
    FFX_DISPATCH(job->context, ffx_sph_pack_records)(job);
    FFX_DISPATCH(job->context, ffx_dfsph_predict)(job);
    return FFX_OK;
}

static bool is_on_body(const ffx_sph_solids *solids, const ffx_sph_contact *contact)
{
    return contact->collider != FFX_SPH_WALL && !contact->in_film &&
           solids->mass_ratio[contact->collider] > 0;
}

/* Adds the solids' motion to the bias, for a range of contact lists. Returns how many of their
 * contacts are on bodies. */
static uint64_t add_collider_motion(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_sph_solids *solids = job->solids;
    float *bias = job->sph->dfsph.bias;
    uint64_t on_bodies = 0;
    for (size_t k = range.begin; k < range.end; k++) {
        const ffx_sph_contact_list *list = &solids->contact_lists[k];
        const ffx_vec3 point = v3_load(job->set->position, list->particle);
        for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++) {
            bias[list->particle] +=
                c->slope * v3_dot(c->normal, ffx_sph_contact_velocity(solids, c, point));
            on_bodies += is_on_body(solids, c);
        }
    }
    return on_bodies;
}

static void list_rows(const ffx_sph_job *job, size_t count)
{
    ffx_dfsph *dfsph = &job->sph->dfsph;
    const ffx_sph_solids *solids = job->solids;
    for (const ffx_sph_contact_list *list = solids->contact_lists; dfsph->row_count < count; list++)
        for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++) {
            if (!is_on_body(solids, c))
                continue;
            const uint32_t i = list->particle;
            const ffx_collider *body = &solids->colliders.items[c->collider];
            dfsph->rows[dfsph->row_count++] = (ffx_dfsph_row){
                i, c->collider, jacobian_row(body, *c, v3_load(job->set->position, i)), 0};
            dfsph->alpha[i] = alpha_at_body(job->model, dfsph->alpha[i], c->slope,
                                            solids->mass_ratio[c->collider]);
        }
}

static void load_body(const ffx_sph_job *job, const ffx_dfsph_row *row, float impulse)
{
    ffx_spatial *load = &job->sph->dfsph.loads[row->collider];
    for (int axis = 0; axis < 3; axis++) {
        load->linear[axis] -= job->model->mass * impulse * row->jacobian.linear[axis];
        load->angular[axis] -= job->model->mass * impulse * row->jacobian.angular[axis];
    }
}

/* Turns the loads into changes of velocity, and clears them. */
static void respond_to_loads(ffx_dfsph *dfsph, const ffx_colliders *colliders)
{
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const uint32_t index = colliders->moving[k];
        dfsph->responses[index] =
            ffx_collider_response(&colliders->items[index], &dfsph->loads[index]);
        dfsph->loads[index] = (ffx_spatial){0};
    }
}

/* What the body's last response adds to the particle's rate of compression. */
static double rate_from_body(const ffx_dfsph *dfsph, const ffx_dfsph_row *row)
{
    return spatial_dot(&row->jacobian, &dfsph->responses[row->collider]);
}

/* Adds the bodies' part of warm_stiffness: they too move when the warm pressure is scaled. */
static void add_warm_stiffness(const ffx_sph_job *job)
{
    ffx_dfsph *dfsph = &job->sph->dfsph;
    const ffx_dfsph_row *end = dfsph->rows + dfsph->row_count;
    const float *records = ffx_sph_pressure_records(job->model, job->liquid);
    for (const ffx_dfsph_row *row = dfsph->rows; row < end; row++)
        load_body(job, row, records[4 * (size_t)row->particle + 3]);
    respond_to_loads(dfsph, &job->solids->colliders);
    for (const ffx_dfsph_row *row = dfsph->rows; row < end; row++)
        dfsph->warm_stiffness -=
            records[4 * (size_t)row->particle + 3] * rate_from_body(dfsph, row);
}

static ffx_status add_colliders(ffx_sph_job *job)
{
    ffx_dfsph *dfsph = &job->sph->dfsph;
    const ffx_colliders *colliders = &job->solids->colliders;
    FFX_TRY(FFX_RESERVE(job->context, dfsph->loads, colliders->count));
    FFX_TRY(FFX_RESERVE(job->context, dfsph->responses, colliders->count));
    for (size_t k = 0; k < colliders->moving_count; k++)
        dfsph->loads[colliders->moving[k]] = (ffx_spatial){0};

    const size_t lists = job->solids->contact_list_count;
    const size_t rows = ffx_parallel_count(job->context, 0, lists, lists, add_collider_motion, job);
    FFX_TRY(FFX_RESERVE(job->context, dfsph->rows, rows));
    list_rows(job, rows);
    add_warm_stiffness(job);
    return FFX_OK;
}

static ffx_status begin_divergence(ffx_sph_job *job)
{
    job->sph->dfsph.row_count = 0;
    if (job->solids->colliders.count > 0)
        FFX_TRY(add_colliders(job));
    FFX_DISPATCH(job->context, ffx_dfsph_begin_divergence)(job);
    return FFX_OK;
}

static void begin_density(ffx_sph_job *job)
{
    FFX_DISPATCH(job->context, ffx_dfsph_begin_density)(job);
}

static void update_impulses(ffx_sph_job *job)
{
    FFX_DISPATCH(job->context, ffx_dfsph_update_impulses)(job);
}

static void apply_pressure_gradient(ffx_sph_job *job)
{
    FFX_DISPATCH(job->context, ffx_dfsph_apply_pressure_gradient)(job);
}

static void move_bodies(ffx_sph_job *job)
{
    ffx_dfsph *dfsph = &job->sph->dfsph;
    const ffx_dfsph_row *end = dfsph->rows + dfsph->row_count;
    for (ffx_dfsph_row *row = dfsph->rows; row < end; row++) {
        const float impulse = job->liquid->positions[4 * (size_t)row->particle + 3];
        load_body(job, row, impulse - row->impulse);
        row->impulse = impulse;
    }
    respond_to_loads(dfsph, &job->solids->colliders);
    for (const ffx_dfsph_row *row = dfsph->rows; row < end; row++)
        dfsph->bias[row->particle] += (float)rate_from_body(dfsph, row);
}

/* The mean compression in a substep, over the contacts with bodies. */
static double error_at_bodies(const ffx_dfsph *dfsph, float dt)
{
    double sum = 0;
    for (size_t k = 0; k < dfsph->row_count; k++)
        sum += max_f(dfsph->rate[dfsph->rows[k].particle], 0);
    return sum * dt / fmax((double)dfsph->row_count, 1);
}

static void compute_divergence(ffx_sph_job *job)
{
    ffx_dfsph *dfsph = &job->sph->dfsph;
    FFX_DISPATCH(job->context, ffx_dfsph_compute_divergence)(job);
    dfsph->residual.compressed_at_bodies =
        dfsph->rules.with_bodies &&
        error_at_bodies(dfsph, job->dt) > job->model->config.divergence_tolerance;
}

static void test_convergence(ffx_sph_job *job, bool initial)
{
    ffx_dfsph *dfsph = &job->sph->dfsph;
    dfsph->progress = next_progress(dfsph->rules, dfsph->progress, dfsph->residual, initial);
    if (dfsph->progress.stopped)
        ffx_sph_lap(job, FFX_SPH_STAGE_PRESSURE);
}

const ffx_dfsph_passes ffx_dfsph_cpu_passes = {
    .predict = predict,
    .begin_divergence = begin_divergence,
    .cancel_unfelt = ffx_sph_cancel_unfelt,
    .push_colliders = ffx_sph_apply_pressure_reaction,
    .begin_density = begin_density,
    .update_impulses = update_impulses,
    .apply_pressure_gradient = apply_pressure_gradient,
    .move_bodies = move_bodies,
    .compute_divergence = compute_divergence,
    .test_convergence = test_convergence,
};

void ffx_dfsph_free(ffx_dfsph *dfsph)
{
    ffx_free(dfsph->slopes);
    ffx_free(dfsph->bias);
    ffx_free(dfsph->alpha);
    ffx_free(dfsph->previous_impulse);
    for (int axis = 0; axis < 3; axis++) {
        ffx_free(dfsph->own_slope[axis]);
        ffx_free(dfsph->unfelt[axis]);
    }
    ffx_free(dfsph->rows);
    ffx_free(dfsph->loads);
    ffx_free(dfsph->responses);
}
