/* What particles and solids do to each other on the CPU: friction, reactions and confinement. */
#include "sph/solids/solids.h"

#include "bodies/confine.h"
#include "core/memory.h"
#include "sph/solids/collider_math.h"
#include "sph/step.h"

#include <stdlib.h>

enum {
    /* This many consecutive particles share one bound on their free distance, if they are far
     * off. */
    FREE_DISTANCE_BLOCK = 64
};

/* Reactions */

typedef struct reaction_job {
    const ffx_sph_job *job;
    void (*body)(const ffx_sph_job *job, ffx_range range, size_t slot);
    ffx_blocks blocks;
} reaction_job;

static void run_block(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const reaction_job *loop = opaque;
    loop->body(loop->job, ffx_block(loop->blocks, block), block);
}

void ffx_sph_for_reactions(const ffx_sph_job *job, size_t count,
                           void (*body)(const ffx_sph_job *job, ffx_range range, size_t slot))
{
    const reaction_job loop = {
        job, body, ffx_blocks_of(count, count / FFX_SPH_REACTION_SLOTS + FFX_SPH_BLOCK)};
    ffx_parallel_tasks(job->context, loop.blocks.count, count, run_block, &loop);
    ffx_accumulator_apply(&job->solids->reactions, &job->solids->colliders);
}

void ffx_sph_add_reaction(const ffx_sph_job *job, size_t slot, uint32_t collider, ffx_vec3 point,
                          ffx_vec3 change)
{
    if (collider != FFX_SPH_WALL)
        ffx_accumulator_add_at(&job->solids->reactions, slot, &job->solids->colliders, collider,
                               point, v3_scale(change, -job->model->mass), 0);
}

/* Friction and pressure */

ffx_vec3 ffx_sph_contact_velocity(const ffx_sph_solids *solids, const ffx_sph_contact *contact,
                                  ffx_vec3 point)
{
    return velocity_of_solid(&solids->colliders, contact->collider, point);
}

float ffx_sph_contact_drag(const ffx_sph_job *job, const ffx_sph_contact *contact)
{
    const float friction = friction_at(job->model, &job->solids->colliders, contact->collider);
    return drag_rate(job->model, friction, contact->slope, 0) * job->dt;
}

static void apply_wall_friction(const ffx_sph_job *job, ffx_range range, size_t slot)
{
    const ffx_sph_model *model = job->model;
    const ffx_sph_solids *solids = job->solids;
    const ffx_sph_liquid *liquid = job->liquid;
    const float *records = ffx_sph_pressure_records(model, liquid), dt = job->dt;
    for (size_t k = range.begin; k < range.end; k++) {
        const ffx_sph_contact_list *list = &solids->contact_lists[k];
        const size_t i = list->particle;
        const ffx_vec3 point = v3_load(job->set->position, i),
                       velocity = v3_load(job->set->velocity, i);
        const float pressure = records[4 * i + 3];
        ffx_vec3 next = v3_load(liquid->next_velocity, i);
        for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++) {
            if (c->slope == 0)
                continue;
            const ffx_vec3 relative_velocity =
                v3_sub(ffx_sph_contact_velocity(solids, c, point), velocity);
            const float mass_ratio =
                c->collider == FFX_SPH_WALL ? 0 : solids->mass_ratio[c->collider];
            const ffx_vec3 change =
                wall_friction_change(model, *c, friction_at(model, &solids->colliders, c->collider),
                                     mass_ratio, relative_velocity, dt);
            next = v3_add(next, change);
            if (!c->in_film)
                ffx_sph_add_reaction(job, slot, c->collider, point,
                                     v3_add_scaled(change, c->normal, pressure * c->slope * dt));
        }
        v3_store(liquid->next_velocity, i, next);
    }
}

ffx_status ffx_sph_apply_wall_friction(ffx_sph_job *job)
{
    ffx_sph_for_reactions(job, job->solids->contact_list_count, apply_wall_friction);
    ffx_colliders_apply_gravity(&job->solids->colliders, job->model->gravity, job->time.length);
    ffx_sph_lap(job, FFX_SPH_STAGE_SOLIDS);
    return FFX_OK;
}

static void add_pressure_reactions(const ffx_sph_job *job, ffx_range range, size_t slot)
{
    for (size_t k = range.begin; k < range.end; k++) {
        const ffx_sph_contact_list *list = &job->solids->contact_lists[k];
        const size_t i = list->particle;
        const float impulse = job->liquid->positions[4 * i + 3];
        for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++)
            ffx_sph_add_reaction(job, slot, c->collider, v3_load(job->set->position, i),
                                 v3_scale(c->normal, impulse * pressing_slope(*c)));
    }
}

ffx_status ffx_sph_apply_pressure_reaction(ffx_sph_job *job)
{
    if (job->solids->colliders.count > 0)
        ffx_sph_for_reactions(job, job->solids->contact_list_count, add_pressure_reactions);
    return FFX_OK;
}

/* Confinement */

/* Corrects particle i of the given columns, and returns how far that moved it. With `hits` it
 * sweeps the path from `from`, and without it only projects the end. */
static float confine_particle(const ffx_sph_job *job, size_t i, ffx_vec3 from,
                              float *const position[3], float *const velocity[3], ffx_hits *hits)
{
    const ffx_confinement rules = {job->model->interior, job->model->clearance,
                                   .swept = hits != NULL};
    const ffx_vec3 wanted = v3_load(position, i);
    ffx_vec3 point = wanted, corrected_velocity = v3_load(velocity, i);
    ffx_colliders_confine(&job->solids->colliders, &rules, from, &point, &corrected_velocity, hits);
    v3_store(position, i, point);
    v3_store(velocity, i, corrected_velocity);
    return v3_distance(wanted, point);
}

static void reset_target_density(const ffx_sph_job *job, size_t i, float shift)
{
    if (counts_as_new(job->model, shift))
        job->liquid->target_density->columns[0][i] = 0;
}

/* The speed at which colliders use up the particles' free distance. One without mass that stays out
 * of range does not count: a free distance is at most QUERY_RANGE, or else the distance from that
 * collider's whole path. */
static float collider_speed(const ffx_sph_job *job)
{
    const ffx_box in_range =
        box_expand(box_expand(job->wet, job->liquid_travel), QUERY_RANGE * job->model->spacing);
    return ffx_colliders_max_speed(&job->solids->colliders,
                                   ffx_box_intersection(in_range, job->model->interior));
}

ffx_status ffx_sph_move_colliders(ffx_sph_job *job)
{
    job->solid_speed = collider_speed(job); /* With the bodies' velocities before they move. */
    ffx_colliders_place(&job->solids->colliders, job->time.done + job->time.length);
    return FFX_OK;
}

static void reduce_free_distance(float *free_distance, float *const from[3], float *const to[3],
                                 float collider_move, ffx_range range)
{
    const float *x = from[0], *y = from[1], *z = from[2];
    const float *next_x = to[0], *next_y = to[1], *next_z = to[2];
    FFX_VECTORIZE
    for (size_t i = range.begin; i < range.end; i++) {
        const float dx = next_x[i] - x[i], dy = next_y[i] - y[i], dz = next_z[i] - z[i];
        free_distance[i] -= collider_move + sqrtf(dx * dx + dy * dy + dz * dz);
    }
}

static int compare_particles(const void *particle, const void *list)
{
    const size_t a = *(const size_t *)particle, b = ((const ffx_sph_contact_list *)list)->particle;
    return (a > b) - (a < b);
}

static bool is_in_film(const ffx_sph_solids *solids, size_t particle)
{
    const ffx_sph_contact_list *list =
        bsearch(&particle, solids->contact_lists, solids->contact_list_count, sizeof *list,
                compare_particles);
    bool found = false;
    for (uint32_t k = 0; list && k < list->count; k++)
        found |= list->contacts[k].in_film;
    return found;
}

static void confine(const ffx_sph_job *job, ffx_range range, size_t slot)
{
    const ffx_sph_liquid *liquid = job->liquid;
    ffx_sph_solids *solids = job->solids;
    float *free_distance = solids->free_distance, longest = 0;
    const float mass = job->model->mass, clearance = job->model->clearance;
    reduce_free_distance(free_distance, job->set->position, liquid->next_position,
                         job->solid_speed * job->dt, range);
    for (size_t i = range.begin; i < range.end; i++) {
        if (free_distance[i] >= clearance)
            continue;
        ffx_hits hits;
        const float shift = confine_particle(job, i, v3_load(job->set->position, i),
                                             liquid->next_position, liquid->next_velocity, &hits);
        if (hits.count > 0 && is_in_film(solids, i))
            hits.count = 0;
        for (const ffx_hit *hit = hits.items; hit < hits.items + hits.count; hit++)
            ffx_accumulator_add_at(&solids->reactions, slot, &solids->colliders, hit->collider,
                                   hit->point, v3_scale(hit->velocity_change, -mass), mass);
        reset_target_density(job, i, shift);
        longest = max_f(longest, shift);
    }
    solids->longest_shift[slot] = longest;
}

void ffx_sph_confine(ffx_sph_job *job, bool after_ccd)
{
    (void)after_ccd;
    ffx_sph_solids *solids = job->solids;
    if (solids->colliders.count == 0)
        return;
    job->solid_speed = max_f(job->solid_speed, collider_speed(job));
    ffx_sph_for_reactions(job, job->set->count, confine);
    float longest = 0;
    for (size_t slot = 0; slot < FFX_SPH_REACTION_SLOTS; slot++) {
        longest = max_f(longest, solids->longest_shift[slot]);
        solids->longest_shift[slot] = 0;
    }
    job->liquid_travel += longest;
    ffx_sph_lap(job, FFX_SPH_STAGE_SOLIDS);
}

/* The start of a step */

/* Sets the particles' free distance, and moves those that begin the step too near to a solid. */
static void begin_block(const ffx_sph_job *job, ffx_range range)
{
    const ffx_sph_model *model = job->model;
    const ffx_particles *set = job->set;
    const ffx_colliders *colliders = &job->solids->colliders;
    ffx_box bounds = box_empty();
    for (size_t i = range.begin; colliders->count > 0 && i < range.end; i++)
        bounds = box_include(bounds, v3_load(set->position, i));
    const float shared = ffx_colliders_gap(colliders, bounds);
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_vec3 point = v3_load(set->position, i);
        float free_distance =
            shared > QUERY_RANGE * model->spacing ? shared : free_distance_bound(colliders, point);
        if (starts_too_near(model, colliders, point, free_distance)) {
            reset_target_density(
                job, i, confine_particle(job, i, point, set->position, set->velocity, NULL));
            free_distance = 0;
        }
        if (colliders->count > 0)
            job->solids->free_distance[i] = free_distance;
    }
}

static void begin_blocks(const void *opaque, ffx_range blocks)
{
    const ffx_sph_job *job = opaque;
    for (size_t block = blocks.begin; block < blocks.end; block++)
        begin_block(job, (ffx_range){block * FREE_DISTANCE_BLOCK,
                                     min_z((block + 1) * FREE_DISTANCE_BLOCK, job->set->count)});
}

ffx_status ffx_sph_solids_begin_step(ffx_sph_job *job)
{
    ffx_sph_solids *solids = job->solids;
    const size_t count = job->set->count, colliders = solids->colliders.count;
    FFX_TRY(ffx_accumulator_reserve(job->context, &solids->reactions, colliders,
                                    FFX_SPH_REACTION_SLOTS));
    FFX_TRY(FFX_RESERVE(job->context, solids->free_distance,
                        colliders > 0 ? job->most_particles + FFX_GROUP : 0));
    const size_t blocks = (count + FREE_DISTANCE_BLOCK - 1) / FREE_DISTANCE_BLOCK;
    ffx_parallel_for(job->context, 0, blocks, count, begin_blocks, job);
    return FFX_OK;
}

void ffx_sph_solids_admit(const ffx_sph_job *job, size_t particle, ffx_vec3 nozzle)
{
    const ffx_sph_solids *solids = job->solids;
    confine_particle(job, particle, nozzle, job->set->position, job->set->velocity, NULL);
    if (solids->colliders.count > 0 && solids->free_distance) /* A device keeps its own. */
        solids->free_distance[particle] = 0;
}

void ffx_sph_solids_reorder(const ffx_sph_job *job, const uint32_t *order)
{
    if (job->solids->colliders.count == 0)
        return;
    ffx_permute(job->context, job->liquid->solid_density, job->solids->free_distance, order,
                job->set->count);
    FFX_SWAP(job->liquid->solid_density, job->solids->free_distance);
}

void ffx_sph_solids_free(ffx_sph_solids *solids)
{
    ffx_colliders_free(&solids->colliders);
    ffx_free(solids->mass_ratio);
    ffx_free(solids->contact_lists);
    ffx_free(solids->free_distance);
    ffx_accumulator_free(&solids->reactions);
}
