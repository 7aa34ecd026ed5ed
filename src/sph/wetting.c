#include "sph/wetting.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/vec.h"

#include <float.h>
#include <string.h>

/* A contact substep is at most this many times spacing / (sound speed sqrt(mass ratio)). Cloth that
 * is wet on both sides would ring up at about 1.4. */
#define CONTACT_COURANT_NUMBER 1.2

enum {
    MAX_CONTACT_SUBSTEPS = 10000,
    LIGHT_WORK = 4 /* Copies are so cheap that threads pay only for more of them. */
};

static ffx_status reserve_columns(ffx_context *context, float *columns[3], size_t count)
{
    for (int axis = 0; axis < 3; axis++)
        FFX_TRY(FFX_RESERVE(context, columns[axis], count));
    return FFX_OK;
}

static ffx_status reserve_side(ffx_context *context, ffx_wet_side *side, size_t count)
{
    FFX_TRY(FFX_RESERVE(context, side->index, count));
    FFX_TRY(FFX_RESERVE(context, side->records, 8 * (count + FFX_GROUP)));
    return reserve_columns(context, side->position, count);
}

static void fetch_positions(const ffx_context *context, ffx_wet_side *side, float *const from[3])
{
    for (int axis = 0; axis < 3; axis++)
        ffx_permute(context, side->position[axis], from[axis], side->index, side->count);
}

static ffx_status sort_samples(ffx_context *context, ffx_wetting *wetting,
                               const ffx_boundary *boundary, float reach)
{
    ffx_wet_side *samples = &wetting->samples;
    const size_t count = boundary->sample_count;
    FFX_TRY(reserve_side(context, samples, count));
    FFX_TRY(reserve_columns(context, wetting->force, count));
    FFX_TRY(reserve_columns(context, wetting->wet_position, count + FFX_GROUP));
    FFX_TRY(FFX_RESERVE(context, wetting->volume, count));
    FFX_TRY(FFX_RESERVE(context, wetting->wet_groups, count / FFX_GROUP + 1));
    FFX_TRY(
        ffx_cells_build(context, &wetting->sample_cells, boundary->sample_position, count, reach));
    samples->count = count;
    memcpy(samples->index, wetting->sample_cells.sort.order, count * sizeof *samples->index);
    fetch_positions(context, samples, boundary->sample_position);
    return FFX_OK;
}

static void choose_wet_samples(ffx_wetting *wetting)
{
    const ffx_wet_side *samples = &wetting->samples;
    size_t groups = 0;
    for (size_t first = 0; first < samples->count; first += FFX_GROUP) {
        if (samples->near.groups[first / FFX_GROUP].rows == 0)
            continue;
        for (size_t lane = 0; lane < FFX_GROUP; lane++)
            v3_store(wetting->wet_position, groups * FFX_GROUP + lane,
                     v3_load(samples->position, min_z(first + lane, samples->count - 1)));
        wetting->wet_groups[groups++] = (uint32_t)first;
    }
    wetting->wet_group_count = groups;
}

/* Sets the boundary's force to each vertex's share of a vector on the wet samples. */
static void spread(const ffx_wetting *wetting, ffx_boundary *boundary, float *const on_samples[3])
{
    const ffx_wet_side *samples = &wetting->samples;
    ffx_vec3 *force = boundary->force;
    memset(force, 0, boundary->vertex_count * sizeof *force);
    for (size_t group = 0; group < wetting->wet_group_count; group++) {
        const size_t first = wetting->wet_groups[group];
        for (size_t b = first; b < min_z(first + FFX_GROUP, samples->count); b++)
            ffx_boundary_share_force(boundary->samples[samples->index[b]], v3_load(on_samples, b),
                                     force);
    }
}

/* Gives each wet sample a volume that is smaller where samples crowd, and finds the mass ratio. */
static ffx_status weigh_samples(ffx_context *context, const ffx_sph_model *model,
                                ffx_wetting *wetting, ffx_boundary *boundary)
{
    const ffx_neighbour_search search = {&wetting->sample_cells, wetting->samples.position,
                                         wetting->wet_position,
                                         wetting->wet_group_count * FFX_GROUP, model->support};
    FFX_TRY(ffx_neighbours_find(context, &wetting->sample_neighbours, &search));
    FFX_DISPATCH(context, ffx_wetting_weigh_samples)(context, model, wetting);

    spread(wetting, boundary, (float *[3]){wetting->volume, wetting->volume, wetting->volume});
    float greatest = 0;
    for (size_t a = 0; a < boundary->vertex_count; a++)
        greatest = max_f(boundary->force[a].x * boundary->inverse_mass[a], greatest);
    wetting->mass_ratio = greatest * model->mass / model->density_scale;
    return FFX_OK;
}

static ffx_neighbour_list rows_of_group(const ffx_wet_side *side, size_t group)
{
    return ffx_neighbours_of(&side->near, group * FFX_GROUP);
}

/* Lists the particles that the samples found, and makes the samples' lists refer to that list. */
static ffx_status choose_wet_particles(ffx_context *context, ffx_wetting *wetting, size_t count)
{
    ffx_wet_side *samples = &wetting->samples, *particles = &wetting->particles;
    const size_t groups = (samples->count + FFX_GROUP - 1) / FFX_GROUP;
    FFX_TRY(FFX_RESERVE(context, wetting->rank, count + 1));
    uint32_t *rank = wetting->rank;
    memset(rank, 0, (count + 1) * sizeof *rank);

    FFX_PARALLEL_FOR(context, samples->count)
    for (size_t group = 0; group < groups; group++) {
        const ffx_neighbour_list list = rows_of_group(samples, group);
        for (const uint32_t *entry = list.begin; entry < list.end; entry++)
            if (!__atomic_load_n(&rank[*entry], __ATOMIC_RELAXED))
                __atomic_store_n(&rank[*entry], 1, __ATOMIC_RELAXED);
    }
    ffx_prefix_sum(context, rank, count + 1);
    FFX_TRY(reserve_side(context, particles, rank[count]));
    particles->count = rank[count];

    FFX_PARALLEL_FOR(context, count / LIGHT_WORK)
    for (size_t i = 0; i < count; i++)
        if (rank[i + 1] > rank[i])
            particles->index[rank[i]] = (uint32_t)i;

    uint32_t *indices = samples->near.indices;
    FFX_PARALLEL_FOR(context, samples->count)
    for (size_t group = 0; group < groups; group++) {
        const ffx_neighbour_list list = rows_of_group(samples, group);
        for (const uint32_t *entry = list.begin; entry < list.end; entry++)
            indices[entry - indices] = rank[*entry];
    }
    return FFX_OK;
}

ffx_status ffx_wetting_find(ffx_context *context, const ffx_sph_model *model, ffx_wetting *wetting,
                            ffx_boundary *boundary, ffx_sph_liquid *liquid, const ffx_cells *cells)
{
    ffx_wet_side *samples = &wetting->samples, *particles = &wetting->particles;
    const ffx_particles *set = liquid->set;
    const float reach = model->support + model->skin;
    FFX_TRY(boundary->operations->resample(boundary));
    FFX_TRY(sort_samples(context, wetting, boundary, reach));

    const ffx_neighbour_search from_samples = {cells, set->position, samples->position,
                                               samples->count, reach};
    FFX_TRY(ffx_neighbours_find(context, &samples->near, &from_samples));
    choose_wet_samples(wetting);
    FFX_TRY(weigh_samples(context, model, wetting, boundary));

    FFX_TRY(choose_wet_particles(context, wetting, set->count));
    fetch_positions(context, particles, set->position);
    const ffx_neighbour_search from_particles = {&wetting->sample_cells, samples->position,
                                                 particles->position, particles->count, reach};
    FFX_TRY(ffx_neighbours_find(context, &particles->near, &from_particles));
    boundary->tally.crowded += particles->near.truncated || samples->near.truncated;

    FFX_TRY(reserve_columns(context, wetting->velocity, particles->count));
    FFX_TRY(reserve_columns(context, wetting->acceleration, particles->count));
    return FFX_RESERVE(context, wetting->other_excess, particles->count);
}

void ffx_wetting_measure(const ffx_context *context, const ffx_sph_model *model,
                         ffx_wetting *wetting, const ffx_boundary *boundary, ffx_sph_liquid *liquid)
{
    fetch_positions(context, &wetting->particles, liquid->set->position);
    FFX_DISPATCH(context, ffx_wetting_place_samples)(context, wetting, boundary);
    FFX_DISPATCH(context, ffx_wetting_cover)(context, model, wetting, liquid);
}

/* What the rest of the liquid does to the wet particles stays fixed for the substep. */
static void hold_liquid_forces(const ffx_context *context, const ffx_sph_model *model,
                               ffx_wetting *wetting, const ffx_sph_liquid *liquid, float dt)
{
    const float inverse_dt = 1 / max_f(dt, FLT_MIN), inverse_density = 1 / model->rest_density;
    FFX_PARALLEL_FOR(context, wetting->particles.count / LIGHT_WORK)
    for (size_t k = 0; k < wetting->particles.count; k++) {
        const uint32_t i = wetting->particles.index[k];
        const ffx_vec3 velocity = v3_load(liquid->set->velocity, i);
        const ffx_vec3 change = v3_sub(v3_load(liquid->next_velocity, i), velocity);
        v3_store(wetting->velocity, k, velocity);
        v3_store(wetting->acceleration, k, v3_scale(change, inverse_dt));
        wetting->other_excess[k] = liquid->density->columns[0][i] * inverse_density -
                                   liquid->boundary_cover[i] - liquid->unloaded->columns[0][i];
    }
}

static double stable_contact_substep(const ffx_sph_model *model, const ffx_wetting *wetting,
                                     const ffx_boundary *boundary)
{
    const double contact_rate = model->sound_speed * sqrt((double)wetting->mass_ratio) /
                                (CONTACT_COURANT_NUMBER * model->spacing);
    return 1 / hypot(contact_rate, 1 / boundary->stable_substep);
}

/* In m^2/s. It is capped where one contact substep would bring cloth and liquid to one velocity. */
static float limited_friction(const ffx_sph_model *model, const ffx_wetting *wetting,
                              const ffx_boundary *boundary, double dt)
{
    const double wanted = 0.5 * boundary->friction * model->support * model->sound_speed;
    return fmin(wanted, model->spacing * model->spacing / (dt * (2 + wetting->mass_ratio)));
}

ffx_status ffx_wetting_advance(const ffx_context *context, const ffx_sph_model *model,
                               ffx_wetting *wetting, ffx_boundary *boundary, ffx_sph_liquid *liquid,
                               double dt)
{
    const ffx_wet_side *particles = &wetting->particles;
    if (particles->count == 0) {
        spread(wetting, boundary, wetting->force);
        return boundary->operations->advance(boundary, dt);
    }

    const double needed = fmax(ceil(dt / stable_contact_substep(model, wetting, boundary)), 1);
    if (!(needed <= MAX_CONTACT_SUBSTEPS))
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the cloth needs %g contact substeps in each of the liquid's, but at most "
                        "%d are allowed; raise its areal_density or lower its stiffness",
                        needed, MAX_CONTACT_SUBSTEPS);
    const double length = dt / needed;
    const float friction = limited_friction(model, wetting, boundary, length);

    hold_liquid_forces(context, model, wetting, liquid, dt);
    for (int k = 0; k < (int)needed; k++) {
        if (k > 0)
            FFX_DISPATCH(context, ffx_wetting_place_samples)(context, wetting, boundary);
        const ffx_contact_substep substep = {k * length, length, friction};
        FFX_DISPATCH(context, ffx_wetting_exchange)(context, model, wetting, substep);
        spread(wetting, boundary, wetting->force);
        FFX_TRY(boundary->operations->advance(boundary, length));
    }
    boundary->tally.substeps += (uint64_t)needed;

    FFX_PARALLEL_FOR(context, particles->count / LIGHT_WORK)
    for (size_t k = 0; k < particles->count; k++)
        v3_store(liquid->next_velocity, particles->index[k], v3_load(wetting->velocity, k));
    return FFX_OK;
}

static void free_side(ffx_wet_side *side)
{
    ffx_free(side->index);
    ffx_free(side->records);
    for (int axis = 0; axis < 3; axis++)
        ffx_free(side->position[axis]);
    ffx_neighbours_free(&side->near);
}

void ffx_wetting_free(ffx_wetting *wetting)
{
    free_side(&wetting->particles);
    free_side(&wetting->samples);
    ffx_cells_free(&wetting->sample_cells);
    ffx_neighbours_free(&wetting->sample_neighbours);
    ffx_free(wetting->rank);
    ffx_free(wetting->volume);
    ffx_free(wetting->wet_groups);
    ffx_free(wetting->other_excess);
    for (int axis = 0; axis < 3; axis++) {
        ffx_free(wetting->wet_position[axis]);
        ffx_free(wetting->force[axis]);
        ffx_free(wetting->velocity[axis]);
        ffx_free(wetting->acceleration[axis]);
    }
}
