/* The load of DFSPH's warm pressure on colliders, on the CPU. sph/solids/wetted_math.h has the
 * formulas. */
#include "core/memory.h"
#include "sph/solids/wetted_math.h"
#include "sph/step.h"

#include <string.h>

static void index_lists(const ffx_sph_job *job)
{
    const ffx_sph_solids *solids = job->solids;
    memset(solids->list_of, 0, (job->set->count + 1) * sizeof *solids->list_of);
    for (size_t k = 0; k < solids->contact_list_count; k++)
        solids->list_of[solids->contact_lists[k].particle] = (uint32_t)k + 1;
}

static float claims_of(const ffx_sph_job *job, const ffx_sph_contact_list *list, ffx_vec3 place)
{
    const ffx_vec3 point = v3_load(job->set->position, list->particle);
    float sum = 0;
    for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++)
        sum += claim_at(job->model, *c, point, place);
    return sum;
}

/* The claims of a particle and its neighbours to the surface at `place`. */
static float claims_round(const ffx_sph_job *job, const ffx_sph_contact_list *own, ffx_vec3 place)
{
    const ffx_sph_solids *solids = job->solids;
    const ffx_neighbour_list neighbours =
        ffx_neighbours_of(&job->liquid->neighbours, own->particle);
    float sum = claims_of(job, own, place);
    for (const uint32_t *j = neighbours.begin; j < neighbours.end; j += FFX_GROUP)
        if (solids->list_of[*j] > 0)
            sum += claims_of(job, &solids->contact_lists[solids->list_of[*j] - 1], place);
    return sum;
}

/* Sets `areas`, and gives the colliders what the areas add to the load. */
static void add_loads(const ffx_sph_job *job, ffx_range range, size_t slot)
{
    const ffx_sph_solids *solids = job->solids;
    const ffx_dfsph *dfsph = &job->sph->dfsph;
    for (size_t k = range.begin; k < range.end; k++) {
        const ffx_sph_contact_list *list = &solids->contact_lists[k];
        const size_t i = list->particle;
        const ffx_vec3 point = v3_load(job->set->position, i);
        const ffx_wetting wetting = {job->liquid->positions[4 * i + 3], dfsph->interior[i],
                                     dfsph->rise_to_solids[i]};
        for (uint32_t c = 0; c < list->count; c++) {
            const ffx_sph_contact contact = list->contacts[c];
            if (!is_on_collider(contact))
                continue;
            const float claims = claims_round(job, list, foot_of(contact, point));
            const ffx_contact_load load = contact_load_of(
                job->model, contact, area_of(job->model, contact, point, claims), wetting);
            solids->areas[FFX_SPH_MAX_CONTACTS * k + c] = load.area;
            ffx_sph_add_reaction(job, slot, contact.collider, point,
                                 v3_scale(contact.normal, load.added * job->dt));
        }
    }
}

static void sum_wetted_surfaces(const ffx_sph_job *job)
{
    const ffx_sph_solids *solids = job->solids;
    for (size_t k = 0; k < solids->contact_list_count; k++) {
        const ffx_sph_contact_list *list = &solids->contact_lists[k];
        const size_t i = list->particle;
        for (uint32_t c = 0; c < list->count; c++) {
            const ffx_sph_contact *contact = &list->contacts[c];
            if (!is_on_collider(*contact))
                continue;
            ffx_wetted_surface *wetted = &solids->wetted[contact->collider];
            const float area = solids->areas[FFX_SPH_MAX_CONTACTS * k + c];
            const float pressure = job->liquid->positions[4 * i + 3];
            wetted->least = wetted->area > 0 ? min_f(wetted->least, pressure) : pressure;
            wetted->area += area;
            ffx_impulse_add_at(&wetted->vector_area,
                               &solids->colliders.items[contact->collider].posed,
                               v3_load(job->set->position, i), v3_scale(contact->normal, area));
        }
    }
}

void ffx_sph_close_surfaces(const ffx_sph_job *job)
{
    ffx_colliders *colliders = &job->solids->colliders;
    for (size_t index = 0; index < colliders->count; index++) {
        ffx_wetted_surface *wetted = &job->solids->wetted[index];
        if (!(wetted->area > 0))
            continue;
        const float pressure = enclosing_pressure(d3_rounded(d3_load(wetted->vector_area.linear)),
                                                  (float)wetted->area, wetted->least);
        const ffx_spatial impulse =
            spatial_scale(&wetted->vector_area, (double)pressure * job->model->mass * job->dt);
        ffx_collider_apply_impulse(&colliders->items[index], &impulse);
        *wetted = (ffx_wetted_surface){0};
    }
}

ffx_status ffx_sph_load_wetted_areas(ffx_sph_job *job)
{
    ffx_sph_solids *solids = job->solids;
    if (solids->colliders.count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(job->context, solids->list_of, job->most_particles + 1));
    FFX_TRY(FFX_RESERVE(job->context, solids->areas,
                        FFX_SPH_MAX_CONTACTS * solids->contact_list_count));
    index_lists(job);
    ffx_sph_for_reactions(job, solids->contact_list_count, add_loads);
    sum_wetted_surfaces(job);
    ffx_sph_close_surfaces(job);
    ffx_sph_lap(job, FFX_SPH_STAGE_SOLIDS);
    return FFX_OK;
}
