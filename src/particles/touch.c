#include "particles/touch.h"

#include "core/memory.h"
#include "particles/contact_law.h"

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

ffx_touch_units ffx_touch_units_of(const ffx_particles *set, ffx_vec3 gravity)
{
    return (ffx_touch_units){set->config.spacing, ffx_particle_mass(set),
                             max_f(v3_length(gravity), FFX_STANDARD_GRAVITY)};
}

ffx_status ffx_touch_attach(ffx_particles *set, ffx_attribute **memory)
{
    return ffx_particles_ensure_attribute(set, "ffx.touch", 1, memory);
}

ffx_status ffx_touch_prepare(ffx_touch *touch, ffx_particles *set, ffx_vec3 gravity)
{
    touch->count = 0;
    touch->units = ffx_touch_units_of(set, gravity);
    return ffx_touch_attach(set, &touch->memory);
}

static ffx_status reserve_contacts(ffx_context *context, ffx_touch *touch, size_t count)
{
    for (size_t k = 0; k < FFX_COUNT_OF(touch->indices); k++) {
        FFX_TRY(FFX_RESERVE(context, touch->indices[k], count));
        memset(touch->indices[k], 0, count * sizeof(uint32_t));
    }
    for (size_t k = 0; k < FFX_COUNT_OF(touch->columns); k++) {
        FFX_TRY(FFX_RESERVE(context, touch->columns[k], count));
        memset(touch->columns[k], 0, count * sizeof(float));
    }
    return FFX_OK;
}

static void add_contact(ffx_touch *touch, const ffx_boundary *boundary, uint32_t particle,
                        ffx_vec3 point, ffx_foot foot)
{
    const ffx_triangle face = boundary->triangles[foot.triangle];
    const ffx_facet facet = ffx_facet_of(boundary->position, face);
    const uint32_t vertex[3] = {face.a, face.b, face.c};
    const touch_plane plane =
        touch_plane_of(&facet, foot.weight[0], foot.weight[1], point, touch->units.spacing);

    const size_t k = touch->count++;
    touch->particle[k] = particle;
    for (int c = 0; c < 3; c++) {
        touch->vertex[c][k] = vertex[c];
        touch->weight[c][k] = plane.weight[c];
    }
    v3_store(touch->normal, k, plane.normal);
    v3_store(touch->origin, k, point);
    touch->gap[k] = plane.gap;
}

ffx_status ffx_touch_find(ffx_context *context, ffx_touch *touch, const ffx_boundary *boundary,
                          const ffx_particles *set)
{
    touch->count = 0;
    touch->particle_count = set->count;
    FFX_TRY(FFX_RESERVE(context, touch->feet, 2 * (set->count + FFX_GROUP)));
    FFX_DISPATCH(context, ffx_touch_find_feet)(context, touch, boundary, set);

    size_t count = 0;
    for (size_t k = 0; k < 2 * set->count; k++)
        count += touch->feet[k].triangle != FFX_BVH_NONE;
    FFX_TRY(reserve_contacts(context, touch, count + FFX_GROUP));
    for (size_t k = 0; touch->count < count; k++)
        if (touch->feet[k].triangle != FFX_BVH_NONE)
            add_contact(touch, boundary, (uint32_t)(k / 2), v3_load(set->position, k / 2),
                        touch->feet[k]);
    return FFX_OK;
}

void ffx_touch_preload(ffx_touch *touch, float *const *velocity, float dt)
{
    for (size_t k = 0; k < touch->count; k++) {
        const uint32_t i = touch->particle[k];
        touch->force[k] = touch->preload[k] = touch_preload(
            touch->units, touch->gap[k], touch->load[k], touch->memory->columns[0][i]);
        if (velocity)
            v3_store(velocity, i,
                     v3_add_scaled(v3_load(velocity, i), v3_load(touch->normal, k),
                                   touch->preload[k] * dt));
    }
}

static void take_in_flow(ffx_touch *touch, const ffx_flow *flow)
{
    for (size_t k = 0; k < touch->count; k++) {
        const size_t i = touch->particle[k];
        v3_store(touch->velocity, k, v3_load(flow->velocity, i));
        if (flow->shifts)
            touch->shift[k] =
                v3_dot(*(const ffx_vec3 *)(flow->shifts + 4 * i), v3_load(touch->normal, k));
    }
}

static void find_mobilities(ffx_touch *touch, const ffx_boundary *boundary)
{
    float *crowd = memset(touch->sums, 0, boundary->vertex_count * sizeof(float));
    for (int c = 0; c < 3; c++)
        for (size_t k = 0; k < touch->count; k++)
            crowd[touch->vertex[c][k]] += touch->weight[c][k];
    for (size_t k = 0; k < touch->count + FFX_GROUP; k++) {
        touch->mobility[k] = 1;
        for (int c = 0; c < 3; c++) {
            const uint32_t a = touch->vertex[c][k];
            touch->mobility[k] +=
                touch->units.mass *
                touch_corner_mobility(touch->weight[c][k], crowd[a], boundary->inverse_mass[a]);
        }
    }
}

static float expected_stiffness(const ffx_touch *touch, const ffx_boundary *boundary, size_t k,
                                float dt)
{
    ffx_vec3 lag = v3_scale(v3_load(touch->velocity, k), -1);
    for (int c = 0; c < 3; c++)
        lag = v3_add_scaled(lag, boundary->velocity[touch->vertex[c][k]], touch->weight[c][k]);
    return touch_expected_stiffness(touch->units, touch->gap[k],
                                    v3_dot(lag, v3_load(touch->normal, k)),
                                    touch->load_stiffness[k], dt);
}

static ffx_touch_rates find_rates(const ffx_touch *touch, const ffx_boundary *boundary, float dt)
{
    double highest = 0, squares = 0;
    for (size_t k = 0; k < touch->count; k++) {
        const double rate2 = expected_stiffness(touch, boundary, k, dt) * touch->mobility[k];
        highest = rate2 > highest ? rate2 : highest;
        squares += rate2 * rate2;
    }
    return (ffx_touch_rates){highest, sqrt(squares / (double)max_z(touch->count, 1))};
}

static double stable_substep(const ffx_boundary *boundary, ffx_touch_rates rates)
{
    const double length = sqrt(0.5 / fmin(rates.highest, OUTLIER * rates.root_mean_square));
    /* A whole number of the boundary's own substeps wastes none of them. */
    const double own = boundary->stable_substep;
    return length > own ? floor(length / own) * own : length;
}

ffx_status ffx_touch_count_substeps(const ffx_boundary *boundary, ffx_touch_rates rates, double dt,
                                    uint32_t *count)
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

static size_t part_count(const ffx_touch *touch)
{
    size_t parts = 1;
    while (parts < MAX_PARTS && touch->count >= 2 * parts * PART_GROUPS * FFX_GROUP)
        parts *= 2;
    return parts;
}

/* Sets the boundary's force. */
static void press(const ffx_context *context, ffx_touch *touch, ffx_boundary *boundary,
                  ffx_contact_substep substep)
{
    const size_t parts = part_count(touch), stride = 4 * boundary->vertex_count;
    const size_t groups = (touch->count + FFX_GROUP - 1) / FFX_GROUP;
    FFX_PARALLEL_FOR(context, touch->count)
    for (size_t part = 0; part < parts; part++) {
        const ffx_range contacts = {groups * part / parts * FFX_GROUP,
                                    groups * (part + 1) / parts * FFX_GROUP};
        float *sums = memset(touch->sums + part * stride, 0, stride * sizeof(float));
        FFX_DISPATCH(context, ffx_touch_press)(touch, boundary, substep, contacts, sums);
    }
    FFX_PARALLEL_FOR(context, boundary->vertex_count / 8)
    for (size_t a = 0; a < boundary->vertex_count; a++) {
        float sum[4] = {0};
        for (size_t part = 0; part < parts; part++)
            for (size_t axis = 0; axis < 4; axis++)
                sum[axis] += touch->sums[part * stride + 4 * a + axis];
        boundary->force[a] = v3(sum[0], sum[1], sum[2]);
    }
}

static void give_back(ffx_touch *touch, const ffx_flow *flow)
{
    float *memory = memset(touch->memory->columns[0], 0, touch->particle_count * sizeof(float));
    for (size_t k = 0; k < touch->count; k++) {
        const uint32_t i = touch->particle[k];
        v3_store(flow->velocity, i, v3_add(v3_load(flow->velocity, i), v3_load(touch->change, k)));
        memory[i] = max_f(memory[i], touch->force[k]);
    }
}

ffx_status ffx_touch_exchange(ffx_context *context, ffx_touch *touch, ffx_boundary *boundary,
                              const ffx_flow *flow)
{
    const float whole = max_f((float)flow->dt, 1e-20f);
    FFX_TRY(FFX_RESERVE(context, touch->sums, 4 * boundary->vertex_count * part_count(touch)));
    take_in_flow(touch, flow);
    find_mobilities(touch, boundary);
    uint32_t count = 1;
    FFX_TRY(
        ffx_touch_count_substeps(boundary, find_rates(touch, boundary, whole), flow->dt, &count));

    const float length = whole / (float)count;
    for (uint32_t k = 0; k < count; k++) {
        const ffx_contact_substep substep = {(float)k * length, length, whole, flow->grip};
        press(context, touch, boundary, substep);
        FFX_TRY(boundary->operations->advance(boundary, flow->dt / count));
    }
    boundary->tally.substeps += count;
    give_back(touch, flow);
    return FFX_OK;
}

void ffx_touch_free(ffx_touch *touch)
{
    for (size_t k = 0; k < FFX_COUNT_OF(touch->indices); k++)
        ffx_free(touch->indices[k]);
    for (size_t k = 0; k < FFX_COUNT_OF(touch->columns); k++)
        ffx_free(touch->columns[k]);
    ffx_free(touch->feet);
    ffx_free(touch->sums);
}
