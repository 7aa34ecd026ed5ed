/* The constants and the time step of surface tension, and its pass on the CPU. */
#include "sph/tension/tension.h"

#include "core/memory.h"
#include "sph/step.h"

/* The radius of the dent in cohesion's kernel, in spacings, found by trial. It must stay below
 * sqrt(2), because the calibration counts only the nearest neighbours. */
#define DENT_RANGE 1.3f

/* Cohesion's share of the tension. With none, liquid lets go of solids. With all of it, a drop in
 * 3D has half of Laplace's pressure. */
#define COHESION 0.2f

/* The least gradient of the colour field that counts, per spacing. Disorder gives deep liquid small
 * gradients, which would read as a surface. */
#define LEAST_SLOPE 0.01f

/* The outer layer of particles crowds into a crust, whose pressure bears some of the stress. With
 * the spiky kernel it has under half the spline's pressure in 3D, so there only this share of the
 * tension is applied. It was found by trial on drops and bridges. */
#define MULLER_SHARE 0.8f

/* The capillary limit of Brackbill, Kothe and Zemach 1992. */
double ffx_sph_tension_substep(const ffx_sph_model *model)
{
    const double spacing = model->spacing;
    return spacing *
           sqrt(model->rest_density * spacing / (2 * FFX_PI * model->config.surface_tension));
}

ffx_tension_constants ffx_sph_tension_calibrate(const ffx_sph_model *model, float dt)
{
    const int depth = model->dimensions == 3 ? TENSION_LAYERS : 0;
    float weights = 0, layers = 0, squares = 0, slopes = 0;
    for (int x = -TENSION_LAYERS; x <= TENSION_LAYERS; x++) {
        layers += layer_at(model->dimensions, x).value;
        for (int y = -TENSION_LAYERS; y <= TENSION_LAYERS; y++)
            for (int z = -depth; z <= depth; z++) {
                const float nearness2 =
                    max_f(1 - (x * x + y * y + z * z) / (TENSION_RANGE * TENSION_RANGE), 0);
                weights += nearness2 * nearness2;
            }
    }
    const float dent = 1 - 1 / (DENT_RANGE * DENT_RANGE); /* At the nearest neighbours. */
    ffx_tension_constants constants = {.range = TENSION_RANGE * model->spacing,
                                       .dent_range = DENT_RANGE * model->spacing,
                                       .colour_scale = 1 / weights,
                                       .dented_scale =
                                           1 / (weights - 2 * model->dimensions * dent * dent),
                                       .layer_scale = 1 / layers,
                                       .least_slope = LEAST_SLOPE / model->spacing};
    for (int k = 0; k < TENSION_LAYERS; k++) {
        const kernel_share empty = share_beyond_plane(&constants, model->dimensions, 0.5f + k);
        const float exposure = max_f(FFX_SPH_FULL - 1 + empty.value, 0);
        squares += exposure * exposure;
        slopes += max_f(empty.slope - LEAST_SLOPE, 0);
    }
    const bool weak_crust = model->config.method == FFX_SPH_MULLER && model->dimensions == 3;
    const float impulse_scale =
        (weak_crust ? MULLER_SHARE : 1) * model->config.surface_tension / model->rest_density * dt;
    constants.stress_scale = (1 - COHESION) * impulse_scale / slopes;
    constants.cohesion_scale = 2 * COHESION * impulse_scale / (model->spacing * squares);
    return constants;
}

/* Lists the solids near a point, and returns the share of the kernel that they fill. */
static float find_solid_fraction(const ffx_sph_job *job, ffx_vec3 point, ffx_sph_contact_list *list)
{
    const ffx_tension_constants *constants = &job->sph->tension.constants;
    ffx_sph_find_solids_near(job, point, tension_solid_range(job->model, constants), list);
    return tension_solid_fraction(job->model, constants, list);
}

static void pack_sorted(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_sph_tension *tension = &job->sph->tension;
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_vec3 point = v3_load(job->set->position, tension->cells.sort.order[i]);
        ffx_sph_contact_list list;
        v3_store(tension->position, i, point);
        const float solid_fraction = find_solid_fraction(job, point, &list);
        ffx_sph_store_record(tension->positions + 4 * i, point, solid_fraction);
        ffx_sph_store_record(tension->slopes + 4 * i, tension_solid_slope(&list), 0);
    }
}

/* Tension's kernel is wider than the liquid's, so it has its own sort and its own lists. */
static ffx_status find_neighbours(const ffx_sph_job *job)
{
    ffx_context *context = job->context;
    ffx_sph_tension *tension = &job->sph->tension;
    const size_t count = job->set->count, capacity = count + FFX_GROUP;
    const float range = tension->constants.range;
    for (int axis = 0; axis < 3; axis++)
        FFX_TRY(FFX_RESERVE(context, tension->position[axis], capacity));
    FFX_TRY(FFX_RESERVE(context, tension->slopes, 4 * capacity));
    FFX_TRY(FFX_RESERVE(context, tension->stresses, FFX_SPH_STRESS * capacity));
    FFX_TRY(FFX_RESERVE(context, tension->positions, 4 * capacity));
    FFX_TRY(ffx_cells_build(context, &tension->cells, job->set->position, count, range));

    ffx_sph_for_particles(job, count, pack_sorted);
    for (size_t i = count; i < capacity; i++) {
        ffx_sph_pad_records(tension->positions, 4, i, FFX_SPH_FAR);
        ffx_sph_pad_records(tension->slopes, 4, i, 0);
    }
    const ffx_neighbour_search search = {&tension->cells, tension->position, tension->position,
                                         count, range};
    return ffx_neighbours_find(context, &tension->neighbours, &search);
}

static ffx_tension_stress stress_in(const float *record)
{
    const float *normal = record + FFX_SPH_STRESS_NORMAL, *skew = record + FFX_SPH_STRESS_SKEW;
    return (ffx_tension_stress){v3(normal[0], normal[1], normal[2]), v3(skew[0], skew[1], skew[2]),
                                record[FFX_SPH_STRESS_STRENGTH], record[FFX_SPH_STRESS_EXPOSURE],
                                record[FFX_SPH_STRESS_COLOUR]};
}

static void apply_solid_tension(const ffx_sph_job *job, ffx_range range, size_t slot)
{
    const ffx_sph_tension *tension = &job->sph->tension;
    float *const *velocity = job->liquid->next_velocity;
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_tension_stress own = stress_in(tension->stresses + FFX_SPH_STRESS * i);
        if (tension->positions[4 * i + 3] == 0 || (own.exposure == 0 && own.strength == 0))
            continue;
        const size_t particle = tension->cells.sort.order[i];
        const ffx_vec3 point = v3_load(tension->position, i);
        ffx_sph_contact_list list;
        find_solid_fraction(job, point, &list);
        for (const ffx_sph_contact *c = list.contacts; c < list.contacts + list.count; c++) {
            const ffx_vec3 change = tension_from_solid(&tension->constants, &own, c);
            v3_store(velocity, particle, v3_add(v3_load(velocity, particle), change));
            ffx_sph_add_reaction(job, slot, c->collider, point, change);
        }
    }
}

ffx_status ffx_sph_apply_tension(ffx_sph_job *job)
{
    job->sph->tension.constants = ffx_sph_tension_calibrate(job->model, job->dt);
    FFX_TRY(find_neighbours(job));
    FFX_DISPATCH(job->context, ffx_sph_apply_pair_tension)(job);
    ffx_sph_for_reactions(job, job->set->count, apply_solid_tension);
    ffx_sph_lap(job, FFX_SPH_STAGE_TENSION);
    return FFX_OK;
}

void ffx_sph_tension_free(ffx_sph_tension *tension)
{
    ffx_cells_free(&tension->cells);
    ffx_neighbours_free(&tension->neighbours);
    for (int axis = 0; axis < 3; axis++)
        ffx_free(tension->position[axis]);
    ffx_free(tension->slopes);
    ffx_free(tension->stresses);
    ffx_free(tension->positions);
}
