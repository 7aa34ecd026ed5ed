#include "contact/penalty.h"

#include "contact/penalty_math.h"
#include "core/memory.h"

#include <string.h>

/* The substep suits contacts of this many times the root mean square stiffness. The few that are
 * far stiffer, such as those on slivers, are softened. */
#define OUTLIER 1.0

enum {
    MAX_CONTACT_SUBSTEPS = 10000,
    /* Each part of the contacts has its own sums, so that threads do not change the result. */
    PART_GROUPS = 64,
    MAX_PARTS = 8,
};

ffx_penalty_units ffx_penalty_units_of(const ffx_particles *set, ffx_vec3 gravity)
{
    return (ffx_penalty_units){set->config.spacing, ffx_particle_mass(set),
                               max_f(v3_length(gravity), FFX_STANDARD_GRAVITY)};
}

ffx_status ffx_penalty_attach(ffx_particles *set, ffx_attribute **memory)
{
    return ffx_particles_ensure_attribute(set, "ffx.touch", 1, memory);
}

ffx_status ffx_penalty_prepare(ffx_penalty *penalty, ffx_particles *set, ffx_vec3 gravity)
{
    penalty->count = 0;
    penalty->units = ffx_penalty_units_of(set, gravity);
    return ffx_penalty_attach(set, &penalty->memory);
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
                        ffx_vec3 point, ffx_closest_point foot)
{
    const ffx_triangle face = boundary->triangles[foot.triangle];
    const ffx_facet facet = ffx_facet_of(boundary->position, face);
    const uint32_t vertex[3] = {face.a, face.b, face.c};
    const touch_plane plane =
        touch_plane_of(&facet, foot.weight[0], foot.weight[1], point, penalty->units.spacing);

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
        penalty->force[k] = penalty->preload[k] = touch_preload(
            penalty->units, penalty->gap[k], penalty->load[k], penalty->memory->columns[0][i]);
        if (velocity)
            v3_store(velocity, i,
                     v3_add_scaled(v3_load(velocity, i), v3_load(penalty->normal, k),
                                   penalty->preload[k] * dt));
    }
}

static void take_in_flow(ffx_penalty *penalty, const ffx_flow *flow)
{
    for (size_t k = 0; k < penalty->count; k++) {
        const size_t i = penalty->particle[k];
        v3_store(penalty->velocity, k, v3_load(flow->velocity, i));
        if (flow->shifts)
            penalty->shift[k] =
                v3_dot(*(const ffx_vec3 *)(flow->shifts + 4 * i), v3_load(penalty->normal, k));
    }
}

static void find_mobilities(ffx_penalty *penalty, const ffx_boundary *boundary)
{
    float *crowd = memset(penalty->sums, 0, boundary->vertex_count * sizeof(float));
    for (int c = 0; c < 3; c++)
        for (size_t k = 0; k < penalty->count; k++)
            crowd[penalty->vertex[c][k]] += penalty->weight[c][k];
    for (size_t k = 0; k < penalty->count + FFX_GROUP; k++) {
        penalty->mobility[k] = 1;
        for (int c = 0; c < 3; c++) {
            const uint32_t a = penalty->vertex[c][k];
            penalty->mobility[k] +=
                penalty->units.mass *
                touch_corner_mobility(penalty->weight[c][k], crowd[a], boundary->inverse_mass[a]);
        }
    }
}

static float expected_stiffness(const ffx_penalty *penalty, const ffx_boundary *boundary, size_t k,
                                float dt)
{
    ffx_vec3 lag = v3_scale(v3_load(penalty->velocity, k), -1);
    for (int c = 0; c < 3; c++)
        lag = v3_add_scaled(lag, boundary->velocity[penalty->vertex[c][k]], penalty->weight[c][k]);
    return touch_expected_stiffness(penalty->units, penalty->gap[k],
                                    v3_dot(lag, v3_load(penalty->normal, k)),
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

static double stable_substep(const ffx_boundary *boundary, ffx_penalty_rates rates)
{
    const double length = sqrt(0.5 / fmin(rates.highest, OUTLIER * rates.root_mean_square));
    /* A whole number of the boundary's own substeps wastes none of them. */
    const double own = boundary->stable_substep;
    return length > own ? floor(length / own) * own : length;
}

ffx_status ffx_penalty_count_substeps(const ffx_boundary *boundary, ffx_penalty_rates rates,
                                      double dt, uint32_t *count)
{
    const double needed =
        rates.highest > 0 ? fmax(ceil(dt / stable_substep(boundary, rates)), 1) : 1;
    if (!(needed <= MAX_CONTACT_SUBSTEPS))
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the cloth needs %g contact substeps in each of the liquid's, but at most "
                        "%d are allowed; raise its areal_density or lower its stiffness",
                        needed, MAX_CONTACT_SUBSTEPS);
    *count = (uint32_t)needed;
    return FFX_OK;
}

static size_t part_count(const ffx_penalty *penalty)
{
    size_t parts = 1;
    while (parts < MAX_PARTS && penalty->count >= 2 * parts * PART_GROUPS * FFX_GROUP)
        parts *= 2;
    return parts;
}

/* Sets the boundary's force. */
static void press(const ffx_context *context, ffx_penalty *penalty, ffx_boundary *boundary,
                  ffx_contact_substep substep)
{
    const size_t parts = part_count(penalty), stride = 4 * boundary->vertex_count;
    const size_t groups = (penalty->count + FFX_GROUP - 1) / FFX_GROUP;
    FFX_PARALLEL_FOR(context, penalty->count)
    for (size_t part = 0; part < parts; part++) {
        const ffx_range contacts = {groups * part / parts * FFX_GROUP,
                                    groups * (part + 1) / parts * FFX_GROUP};
        float *sums = memset(penalty->sums + part * stride, 0, stride * sizeof(float));
        FFX_DISPATCH(context, ffx_penalty_substep)(penalty, boundary, substep, contacts, sums);
    }
    FFX_PARALLEL_FOR(context, boundary->vertex_count / 8)
    for (size_t a = 0; a < boundary->vertex_count; a++) {
        float sum[4] = {0};
        for (size_t part = 0; part < parts; part++)
            for (size_t axis = 0; axis < 4; axis++)
                sum[axis] += penalty->sums[part * stride + 4 * a + axis];
        boundary->force[a] = v3(sum[0], sum[1], sum[2]);
    }
}

static void give_back(ffx_penalty *penalty, const ffx_flow *flow)
{
    float *memory = memset(penalty->memory->columns[0], 0, penalty->particle_count * sizeof(float));
    for (size_t k = 0; k < penalty->count; k++) {
        const uint32_t i = penalty->particle[k];
        v3_store(flow->velocity, i,
                 v3_add(v3_load(flow->velocity, i), v3_load(penalty->change, k)));
        memory[i] = max_f(memory[i], penalty->force[k]);
    }
}

ffx_status ffx_penalty_exchange(ffx_context *context, ffx_penalty *penalty, ffx_boundary *boundary,
                                const ffx_flow *flow)
{
    const float whole = max_f((float)flow->dt, 1e-20f);
    FFX_TRY(FFX_RESERVE(context, penalty->sums, 4 * boundary->vertex_count * part_count(penalty)));
    take_in_flow(penalty, flow);
    find_mobilities(penalty, boundary);
    uint32_t count = 1;
    FFX_TRY(ffx_penalty_count_substeps(boundary, find_rates(penalty, boundary, whole), flow->dt,
                                       &count));

    const float length = whole / (float)count;
    for (uint32_t k = 0; k < count; k++) {
        const ffx_contact_substep substep = {(float)k * length, length, whole, flow->grip};
        press(context, penalty, boundary, substep);
        FFX_TRY(boundary->operations->advance(boundary, flow->dt / count));
    }
    boundary->counts.substeps += count;
    give_back(penalty, flow);
    return FFX_OK;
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
