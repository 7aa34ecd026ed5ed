/* Loads the wetted surfaces of the colliders on the CPU. */
#include "core/memory.h"
#include "sph/step.h"

#include <string.h>

static void index_lists(const ffx_sph_job *job)
{
    const ffx_sph_solids *solids = job->solids;
    memset(job->sph->wetted.list_of, 0, (job->set->count + 1) * sizeof *job->sph->wetted.list_of);
    for (size_t k = 0; k < solids->contact_list_count; k++)
        job->sph->wetted.list_of[solids->contact_lists[k].particle] = (uint32_t)k + 1;
}

static ffx_claims with_claims_of(const ffx_sph_job *job, ffx_claims sum,
                                 const ffx_sph_contact_list *list, ffx_foot place)
{
    const ffx_vec3 point = v3_load(job->set->position, list->particle);
    for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++)
        sum = with_claim(job->model, sum, *c, point, place);
    return sum;
}

/* The claims of a particle and its neighbours to the surface at `place`. */
static ffx_claims claims_round(const ffx_sph_job *job, const ffx_sph_contact_list *own,
                               ffx_foot place)
{
    const ffx_sph_contact_list *lists = job->solids->contact_lists;
    const uint32_t *list_of = job->sph->wetted.list_of;
    const ffx_neighbour_list neighbours =
        ffx_neighbours_of(&job->liquid->neighbours, own->particle);
    ffx_claims sum = with_claims_of(job, (ffx_claims){0, 0}, own, place);
    for (const uint32_t *j = neighbours.begin; j < neighbours.end; j += FFX_GROUP)
        if (list_of[*j] > 0)
            sum = with_claims_of(job, sum, &lists[list_of[*j] - 1], place);
    return sum;
}

static void find_loads(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const float *records = ffx_sph_pressure_records(job->model, job->liquid);
    for (size_t k = range.begin; k < range.end; k++) {
        const ffx_sph_contact_list *list = &job->solids->contact_lists[k];
        const size_t i = list->particle;
        const ffx_vec3 point = v3_load(job->set->position, i);
        const ffx_wetting wetting = {records[4 * i + 3], job->liquid->interior[i],
                                     job->liquid->next_position[2][i],
                                     job->liquid->pressure->columns[0][i]};
        for (uint32_t c = 0; c < list->count; c++) {
            const ffx_sph_contact contact = list->contacts[c];
            if (!is_on_collider(contact))
                continue;
            const ffx_claims claims = claims_round(job, list, foot_of(contact, point));
            job->sph->wetted.loads[FFX_SPH_MAX_CONTACTS * k + c] =
                contact_load_of(job->model, contact, area_of(job->model, contact, claims), wetting);
        }
    }
}

static void add_to_surface(const ffx_sph_job *job, const ffx_sph_contact_list *list,
                           ffx_sph_contact contact, ffx_contact_load load)
{
    const size_t i = list->particle;
    ffx_wetted_surface *surface = &job->sph->wetted.surfaces[contact.collider];
    const ffx_vec3 point = v3_load(job->set->position, i);
    const ffx_spatial normal = ffx_impulse_at(&job->solids->colliders.items[contact.collider].posed,
                                              point, contact.normal);
    const ffx_spatial added = spatial_scale(&normal, load.added),
                      area = spatial_scale(&normal, load.area);
    const float pressure = ffx_sph_pressure_records(job->model, job->liquid)[4 * i + 3];
    spatial_add(&surface->added, &added);
    if (is_wedged(job->model, list->count, pressure))
        return;
    spatial_add(&surface->vector_area, &area);
    surface->pressed += load.area * pressure;
    surface->moment = d3_add_scaled(surface->moment, d3_of(point), load.area);
    surface->least = surface->area > 0 ? min_f(surface->least, pressure) : pressure;
    surface->area += load.area;
}

static void sum_surfaces(const ffx_sph_job *job)
{
    ffx_sph_wetted *wetted = &job->sph->wetted;
    const float *records = ffx_sph_pressure_records(job->model, job->liquid);
    memset(wetted->surfaces, 0, job->solids->colliders.count * sizeof *wetted->surfaces);
    wetted->walls = (ffx_precise){0};
    for (size_t k = 0; k < job->solids->contact_list_count; k++) {
        const ffx_sph_contact_list *list = &job->solids->contact_lists[k];
        for (uint32_t c = 0; c < list->count; c++) {
            const ffx_sph_contact contact = list->contacts[c];
            if (is_on_collider(contact))
                add_to_surface(job, list, contact, wetted->loads[FFX_SPH_MAX_CONTACTS * k + c]);
            else
                wetted->walls = d3_add_scaled(
                    wetted->walls,
                    d3_of(wall_load_of(contact, records[4 * (size_t)list->particle + 3])), 1);
        }
    }
}

/* The colliders get them with the next reactions, since friction must see their velocities as they
 * were. */
static void give_loads(const ffx_sph_job *job)
{
    const ffx_sph_wetted *wetted = &job->sph->wetted;
    const ffx_colliders *colliders = &job->solids->colliders;
    for (size_t k = 0; k < colliders->count; k++) {
        const ffx_spatial impulse =
            spatial_scale(&wetted->surfaces[k].load, (double)job->model->mass * job->dt);
        if (spatial_dot(&impulse, &impulse) > 0)
            ffx_accumulator_add(&job->solids->reactions, 0, k, &impulse, 0);
    }
}

ffx_status ffx_sph_load_wetted_areas(ffx_sph_job *job)
{
    ffx_sph_wetted *wetted = &job->sph->wetted;
    const size_t lists = job->solids->contact_list_count;
    if (!is_held(job->solids->sides, job->model->gravity))
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(job->context, wetted->surfaces, job->solids->colliders.count));
    FFX_TRY(FFX_RESERVE(job->context, wetted->list_of, job->most_particles + 1));
    FFX_TRY(FFX_RESERVE(job->context, wetted->loads, FFX_SPH_MAX_CONTACTS * lists));
    index_lists(job);
    ffx_parallel_for(job->context, 0, lists, lists, find_loads, job);
    sum_surfaces(job);
    find_wetted_loads(job->model, job->solids->colliders.items,
                      (uint32_t)job->solids->colliders.count, wetted->surfaces,
                      ffx_sph_films(&job->sph->seepage), wetted->walls, wetted->unpaired);
    give_loads(job);
    ffx_sph_lap(job, FFX_SPH_STAGE_SOLIDS);
    return FFX_OK;
}

void ffx_sph_cancel_unfelt(const ffx_sph_job *job)
{
    const ffx_sph_wetted *wetted = &job->sph->wetted;
    const ffx_colliders *colliders = &job->solids->colliders;
    if (!is_held(job->solids->sides, job->model->gravity))
        return;
    FFX_DISPATCH(job->context, ffx_dfsph_sum_unfelt)(job);
    find_later_loads(colliders->items, (uint32_t)colliders->count, wetted->surfaces, wetted->walls,
                     wetted->unpaired);
    give_loads(job);
}

void ffx_sph_wetted_free(ffx_sph_wetted *wetted)
{
    ffx_free(wetted->surfaces);
    ffx_free(wetted->list_of);
    ffx_free(wetted->loads);
}
