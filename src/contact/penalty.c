/* Lists the penalty contacts of particles with a boundary, and runs their exchange on the CPU. */
#include "contact/penalty.h"

#include "contact/exchange.h"
#include "contact/penalty_math.h"
#include "core/memory.h"

#include <string.h>

enum {
    /* The contacts are cut into parts of at least PART_GROUPS * FFX_GROUP, each with its own sums,
     * so that the number of threads does not change the result. */
    PART_GROUPS = 64,
    MAX_PARTS = 8,
};

ffx_penalty_units ffx_penalty_units_of(const ffx_particles *set, ffx_vec3 gravity)
{
    return (ffx_penalty_units){set->config.spacing, ffx_particle_mass(set),
                               max_f(v3_length(gravity), FFX_STANDARD_GRAVITY)};
}

ffx_status ffx_penalty_attach(ffx_particles *set, ffx_attribute **previous_force)
{
    return ffx_particles_ensure_attribute(set, "ffx.touch", 1, previous_force);
}

ffx_status ffx_penalty_prepare(ffx_penalty *penalty, ffx_particles *set, ffx_vec3 gravity)
{
    penalty->count = 0;
    penalty->units = ffx_penalty_units_of(set, gravity);
    return ffx_penalty_attach(set, &penalty->previous_force);
}

static ffx_status reserve_contacts(ffx_context *context, ffx_penalty *penalty, size_t count)
{
    for (size_t k = 0; k < FFX_COUNT_OF(penalty->indices); k++) {
        FFX_TRY(FFX_RESERVE(context, penalty->indices[k], count));
        memset(penalty->indices[k], 0, count * sizeof(uint32_t));
    }
    for (size_t k = 0; k < FFX_COUNT_OF(penalty->columns); k++) {
        FFX_TRY(FFX_RESERVE(context, penalty->columns[k], count));
        memset(penalty->columns[k], 0, count * sizeof(float));
    }
    return FFX_OK;
}

static void add_contact(ffx_penalty *penalty, const ffx_boundary *boundary, uint32_t particle,
                        ffx_vec3 point, ffx_closest_point closest)
{
    const ffx_triangle face = boundary->triangles[closest.triangle];
    const ffx_facet facet = ffx_facet_of(boundary->position, face);
    const uint32_t vertex[3] = {face.a, face.b, face.c};
    const penalty_plane plane = penalty_plane_of(&facet, closest.weight[0], closest.weight[1],
                                                 point, penalty->units.spacing);

    const size_t k = penalty->count++;
    penalty->particle[k] = particle;
    for (int c = 0; c < 3; c++) {
        penalty->vertex[c][k] = vertex[c];
        penalty->weight[c][k] = plane.weight[c];
    }
    v3_store(penalty->normal, k, plane.normal);
    v3_store(penalty->origin, k, point);
    penalty->gap[k] = plane.gap;
}

ffx_status ffx_penalty_find(ffx_context *context, ffx_penalty *penalty,
                            const ffx_boundary *boundary, const ffx_particles *set)
{
    penalty->count = 0;
    penalty->particle_count = set->count;
    FFX_TRY(FFX_RESERVE(context, penalty->closest, 2 * (set->count + FFX_GROUP)));
    FFX_DISPATCH(context, ffx_penalty_find_closest)(context, penalty, boundary, set);

    size_t count = 0;
    for (size_t k = 0; k < 2 * set->count; k++)
        count += penalty->closest[k].triangle != FFX_BVH_NONE;
    FFX_TRY(reserve_contacts(context, penalty, count + FFX_GROUP));
    for (size_t k = 0; penalty->count < count; k++)
        if (penalty->closest[k].triangle != FFX_BVH_NONE)
            add_contact(penalty, boundary, (uint32_t)(k / 2), v3_load(set->position, k / 2),
                        penalty->closest[k]);
    return FFX_OK;
}

void ffx_penalty_preload(ffx_penalty *penalty, float *const *velocity, float dt)
{
    for (size_t k = 0; k < penalty->count; k++) {
        const uint32_t i = penalty->particle[k];
        penalty->force[k] = penalty->preload[k] =
            penalty_preload(penalty->units, penalty->gap[k], penalty->load[k],
                            penalty->previous_force->columns[0][i]);
        if (velocity)
            v3_store(velocity, i,
                     v3_add_scaled(v3_load(velocity, i), v3_load(penalty->normal, k),
                                   penalty->preload[k] * dt));
    }
}

static void find_mobilities(ffx_penalty *penalty, const ffx_boundary *boundary)
{
    float *weight_sum = memset(penalty->sums, 0, boundary->vertex_count * sizeof(float));
    for (int c = 0; c < 3; c++)
        for (size_t k = 0; k < penalty->count; k++)
            weight_sum[penalty->vertex[c][k]] += penalty->weight[c][k];
    for (size_t k = 0; k < penalty->count + FFX_GROUP; k++) {
        penalty->mobility[k] = 1;
        for (int c = 0; c < 3; c++) {
            const uint32_t a = penalty->vertex[c][k];
            penalty->mobility[k] +=
                penalty->units.mass * penalty_corner_mobility(penalty->weight[c][k], weight_sum[a],
                                                              boundary->inverse_mass[a]);
        }
    }
}

static float expected_stiffness(const ffx_penalty *penalty, const ffx_boundary *boundary, size_t k,
                                float dt)
{
    ffx_vec3 relative_velocity = v3_scale(v3_load(penalty->velocity, k), -1);
    for (int c = 0; c < 3; c++)
        relative_velocity = v3_add_scaled(
            relative_velocity, boundary->velocity[penalty->vertex[c][k]], penalty->weight[c][k]);
    return penalty_expected_stiffness(penalty->units, penalty->gap[k],
                                      v3_dot(relative_velocity, v3_load(penalty->normal, k)),
                                      penalty->load_stiffness[k], dt);
}

static ffx_penalty_rates find_rates(const ffx_penalty *penalty, const ffx_boundary *boundary,
                                    float dt)
{
    double highest = 0, squares = 0;
    for (size_t k = 0; k < penalty->count; k++) {
        const double rate2 = expected_stiffness(penalty, boundary, k, dt) * penalty->mobility[k];
        highest = rate2 > highest ? rate2 : highest;
        squares += rate2 * rate2;
    }
    return (ffx_penalty_rates){highest, sqrt(squares / (double)max_z(penalty->count, 1))};
}

static size_t part_count(const ffx_penalty *penalty)
{
    size_t parts = 1;
    while (parts < MAX_PARTS && penalty->count >= 2 * parts * PART_GROUPS * FFX_GROUP)
        parts *= 2;
    return parts;
}

/* The argument of the CPU's exchange passes. */
typedef struct exchange_job {
    ffx_context *context;
    ffx_penalty *penalty;
    ffx_boundary *boundary;
    const ffx_flow *flow;
    size_t parts;
    ffx_contact_substep substep;
} exchange_job;

static ffx_status load_flow(void *opaque, float dt, ffx_penalty_rates *rates)
{
    const exchange_job *job = opaque;
    ffx_penalty *penalty = job->penalty;
    const ffx_flow *flow = job->flow;
    FFX_TRY(FFX_RESERVE(job->context, penalty->sums, 4 * job->boundary->vertex_count * job->parts));
    for (size_t k = 0; k < penalty->count; k++) {
        const size_t i = penalty->particle[k];
        v3_store(penalty->velocity, k, v3_load(flow->velocity, i));
        if (flow->shifts)
            penalty->shift[k] =
                v3_dot(*(const ffx_vec3 *)(flow->shifts + 4 * i), v3_load(penalty->normal, k));
    }
    find_mobilities(penalty, job->boundary);
    *rates = find_rates(penalty, job->boundary, dt);
    return FFX_OK;
}

static void step_part(const void *opaque, size_t part, size_t worker)
{
    (void)worker;
    const exchange_job *job = opaque;
    const size_t stride = 4 * job->boundary->vertex_count;
    const size_t groups = (job->penalty->count + FFX_GROUP - 1) / FFX_GROUP;
    const ffx_range contacts = {groups * part / job->parts * FFX_GROUP,
                                groups * (part + 1) / job->parts * FFX_GROUP};
    float *sums = memset(job->penalty->sums + part * stride, 0, stride * sizeof(float));
    FFX_DISPATCH(job->context, ffx_penalty_substep)
    (job->penalty, job->boundary, job->substep, contacts, sums);
}

static void sum_parts(const void *opaque, ffx_range vertices)
{
    const exchange_job *job = opaque;
    const size_t parts = job->parts, stride = 4 * job->boundary->vertex_count;
    const float *sums = job->penalty->sums;
    ffx_vec3 *force = job->boundary->force;
    for (size_t a = vertices.begin; a < vertices.end; a++) {
        float sum[4] = {0};
        for (size_t part = 0; part < parts; part++)
            for (size_t axis = 0; axis < 4; axis++)
                sum[axis] += sums[part * stride + 4 * a + axis];
        force[a] = v3(sum[0], sum[1], sum[2]);
    }
}

static void apply_forces(void *opaque, ffx_contact_substep substep)
{
    exchange_job *job = opaque;
    const size_t vertices = job->boundary->vertex_count;
    job->substep = substep;
    ffx_parallel_tasks(job->context, job->parts, job->penalty->count, step_part, job);
    ffx_parallel_for(job->context, 0, vertices, vertices / 8, sum_parts, job);
}

static ffx_status advance_boundary(void *opaque, double dt)
{
    const exchange_job *job = opaque;
    return job->boundary->operations->advance(job->boundary, dt);
}

static void store_flow(void *opaque)
{
    const exchange_job *job = opaque;
    const ffx_penalty *penalty = job->penalty;
    const ffx_flow *flow = job->flow;
    float *previous_force =
        memset(penalty->previous_force->columns[0], 0, penalty->particle_count * sizeof(float));
    for (size_t k = 0; k < penalty->count; k++) {
        const uint32_t i = penalty->particle[k];
        v3_store(flow->velocity, i,
                 v3_add(v3_load(flow->velocity, i), v3_load(penalty->change, k)));
        previous_force[i] = max_f(previous_force[i], penalty->force[k]);
    }
}

ffx_status ffx_penalty_exchange(ffx_context *context, ffx_penalty *penalty, ffx_boundary *boundary,
                                const ffx_flow *flow)
{
    static const ffx_exchange_passes passes = {
        .load_flow = load_flow,
        .apply_forces = apply_forces,
        .advance_boundary = advance_boundary,
        .store_flow = store_flow,
    };
    exchange_job job = {.context = context,
                        .penalty = penalty,
                        .boundary = boundary,
                        .flow = flow,
                        .parts = part_count(penalty)};
    return ffx_exchange_run(&passes, &job, boundary, flow->dt, flow->friction_rate);
}

void ffx_penalty_free(ffx_penalty *penalty)
{
    for (size_t k = 0; k < FFX_COUNT_OF(penalty->indices); k++)
        ffx_free(penalty->indices[k]);
    for (size_t k = 0; k < FFX_COUNT_OF(penalty->columns); k++)
        ffx_free(penalty->columns[k]);
    ffx_free(penalty->closest);
    ffx_free(penalty->sums);
}
