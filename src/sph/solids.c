/* What particles and solids do to each other. */
#include "sph/solids.h"

#include "bodies/confine.h"
#include "core/memory.h"
#include "sph/collider_math.h"

enum {
    GIFT_BLOCKS = 32,
    FREEDOM_BLOCK = 64 /* Particles that share a bound on their freedom, if they are far off. */
};

ffx_blocks ffx_sph_gift_blocks(size_t count)
{
    return ffx_blocks_of(count, count / GIFT_BLOCKS + FFX_SPH_BLOCK);
}

void ffx_sph_give(const ffx_sph_model *model, const ffx_sph_solids *solids, size_t block,
                  uint32_t collider, ffx_vec3 point, ffx_vec3 change)
{
    if (collider == FFX_SPH_WALL)
        return;
    uint64_t *word = &solids->receivers[collider / 64];
    const uint64_t bit = UINT64_C(1) << collider % 64;
    if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit))
        __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
    ffx_impulse_add_at(&solids->gifts[block * solids->colliders.count + collider].impulse,
                       &solids->colliders.items[collider].posed, point,
                       v3_scale(change, -model->mass));
}

static void settle_gifts_of(ffx_sph_solids *solids, ffx_blocks blocks, size_t index)
{
    ffx_sph_gift total = {0};
    for (size_t block = 0; block < blocks.count; block++) {
        ffx_sph_gift *gift = &solids->gifts[block * solids->colliders.count + index];
        ffx_impulse_add(&total.impulse, &gift->impulse);
        total.mass += gift->mass;
        *gift = (ffx_sph_gift){0};
    }
    ffx_collider_apply_impact(&solids->colliders.items[index], &total.impulse, total.mass);
}

void ffx_sph_gifts_settle(ffx_sph_solids *solids, ffx_blocks blocks)
{
    for (size_t first = 0; first < solids->colliders.count; first += 64)
        for (uint64_t *word = &solids->receivers[first / 64]; *word; *word &= *word - 1)
            settle_gifts_of(solids, blocks, first + (size_t)__builtin_ctzll(*word));
}

ffx_vec3 ffx_sph_contact_velocity(const ffx_sph_solids *solids, const ffx_sph_contact *contact,
                                  ffx_vec3 point)
{
    return velocity_of_solid(&solids->colliders, contact->collider, point);
}

float ffx_sph_contact_grip(const ffx_sph_model *model, const ffx_sph_solids *solids,
                           const ffx_sph_contact *contact, float slip)
{
    return grip_of(model, friction_at(model, &solids->colliders, contact->collider), contact->slope,
                   slip);
}

void ffx_sph_solids_rub(const ffx_context *context, const ffx_sph_model *model,
                        ffx_sph_solids *solids, ffx_sph_liquid *liquid, const float *records,
                        float dt)
{
    const ffx_particles *set = liquid->set;
    const ffx_blocks blocks = ffx_sph_gift_blocks(solids->shore_count);
    FFX_PARALLEL_FOR(context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t s = range.begin; s < range.end; s++) {
            const ffx_sph_shore *shore = &solids->shore[s];
            const size_t i = shore->particle;
            const ffx_vec3 point = v3_load(set->position, i), velocity = v3_load(set->velocity, i);
            ffx_vec3 next = v3_load(liquid->next_velocity, i);
            float slip2 = 0;
            for (const ffx_sph_contact *c = shore->contacts; c < shore->contacts + shore->count;
                 c++) {
                if (c->slope == 0)
                    continue;
                const ffx_vec3 lag = v3_sub(ffx_sph_contact_velocity(solids, c, point), velocity);
                const float ratio =
                    c->collider == FFX_SPH_WALL ? 0 : solids->mass_ratio[c->collider];
                const ffx_vec3 change = rubbing(
                    model, *c, friction_at(model, &solids->colliders, c->collider), ratio, lag, dt);
                next = v3_add(next, change);
                const ffx_vec3 across = v3_cross(lag, c->normal);
                slip2 = max_f(v3_dot(across, across), slip2);
                ffx_sph_give(model, solids, block, c->collider, point,
                             v3_add_scaled(change, c->normal, records[4 * i + 3] * c->slope * dt));
            }
            v3_store(liquid->next_velocity, i, next);
            float *wear = liquid->wear->columns[0] + i;
            *wear = worn(model, *wear, sqrtf(slip2), records[4 * i + 3], dt);
        }
    }
    ffx_sph_gifts_settle(solids, blocks);
}

void ffx_sph_solids_press(const ffx_context *context, const ffx_sph_model *model,
                          ffx_sph_solids *solids, const ffx_sph_liquid *liquid)
{
    if (solids->colliders.count == 0)
        return;
    const ffx_blocks blocks = ffx_sph_gift_blocks(solids->shore_count);
    FFX_PARALLEL_FOR(context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t s = range.begin; s < range.end; s++) {
            const ffx_sph_shore *shore = &solids->shore[s];
            const size_t i = shore->particle;
            for (const ffx_sph_contact *c = shore->contacts; c < shore->contacts + shore->count;
                 c++)
                ffx_sph_give(model, solids, block, c->collider, v3_load(liquid->set->position, i),
                             v3_scale(c->normal, liquid->places[4 * i + 3] * c->slope));
        }
    }
    ffx_sph_gifts_settle(solids, blocks);
}

/* Corrects particle i of the given columns, and returns how far that moved it. */
static float confine(const ffx_sph_model *model, const ffx_sph_solids *solids, size_t i,
                     ffx_vec3 from, float *const position[3], float *const velocity[3],
                     ffx_hits *hits)
{
    const ffx_confinement rules = {model->room, model->clearance, .swept = hits != NULL};
    const ffx_vec3 wanted = v3_load(position, i);
    ffx_vec3 point = wanted, motion = v3_load(velocity, i);
    ffx_colliders_confine(&solids->colliders, &rules, from, &point, &motion, hits);
    v3_store(position, i, point);
    v3_store(velocity, i, motion);
    return v3_distance(wanted, point);
}

static void forget_load(const ffx_sph_model *model, ffx_sph_liquid *liquid, size_t i, float shift)
{
    if (counts_as_new(model, shift))
        liquid->unloaded->columns[0][i] = 0;
}

/* A collider without mass that stays out of sight does not count: a particle's freedom is at most
 * its sight, or else its distance from the collider's whole path. */
float ffx_sph_solids_speed(const ffx_sph_model *model, const ffx_sph_solids *solids, ffx_box wet)
{
    const ffx_box seen = box_expand(wet, SIGHT * model->spacing);
    return ffx_colliders_max_speed(&solids->colliders, ffx_box_intersection(seen, model->room));
}

static void spend_freedom(float *freedom, float *const from[3], float *const to[3], float move,
                          ffx_range range)
{
    const float *x = from[0], *y = from[1], *z = from[2];
    const float *next_x = to[0], *next_y = to[1], *next_z = to[2];
    FFX_VECTORIZE
    for (size_t i = range.begin; i < range.end; i++) {
        const float dx = next_x[i] - x[i], dy = next_y[i] - y[i], dz = next_z[i] - z[i];
        freedom[i] -= move + sqrtf(dx * dx + dy * dy + dz * dz);
    }
}

float ffx_sph_solids_confine(const ffx_context *context, const ffx_sph_model *model,
                             ffx_sph_solids *solids, ffx_sph_liquid *liquid, float move)
{
    const ffx_particles *set = liquid->set;
    if (solids->colliders.count == 0)
        return 0;
    float longest = 0;
    const ffx_blocks blocks = ffx_sph_gift_blocks(set->count);
    FFX_PARALLEL_TASKS(context, blocks.total, reduction(max : longest))
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        spend_freedom(solids->freedom, set->position, liquid->next_position, move, range);
        for (size_t i = range.begin; i < range.end; i++) {
            if (solids->freedom[i] >= model->clearance)
                continue;
            ffx_hits hits;
            const float shift = confine(model, solids, i, v3_load(set->position, i),
                                        liquid->next_position, liquid->next_velocity, &hits);
            for (const ffx_hit *hit = hits.items; hit < hits.items + hits.count; hit++) {
                ffx_sph_give(model, solids, block, hit->collider, hit->point, hit->velocity_change);
                solids->gifts[block * solids->colliders.count + hit->collider].mass += model->mass;
            }
            forget_load(model, liquid, i, shift);
            longest = max_f(longest, shift);
        }
    }
    ffx_sph_gifts_settle(solids, blocks);
    return longest;
}

/* Sets the particles' freedom, and moves those that begin the step too near to something. */
static void begin_block(const ffx_sph_model *model, ffx_sph_solids *solids, ffx_sph_liquid *liquid,
                        ffx_range range)
{
    const ffx_particles *set = liquid->set;
    const ffx_colliders *colliders = &solids->colliders;
    ffx_box bounds = box_empty();
    for (size_t i = range.begin; colliders->count > 0 && i < range.end; i++)
        bounds = box_include(bounds, v3_load(set->position, i));
    const float shared = ffx_colliders_gap(colliders, bounds);
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_vec3 point = v3_load(set->position, i);
        float freedom = shared > SIGHT * model->spacing ? shared : rough_freedom(colliders, point);
        if (starts_too_near(model, colliders, point, freedom)) {
            forget_load(model, liquid, i,
                        confine(model, solids, i, point, set->position, set->velocity, NULL));
            freedom = 0;
        }
        if (colliders->count > 0)
            solids->freedom[i] = freedom;
    }
}

ffx_status ffx_sph_solids_begin_step(ffx_context *context, const ffx_sph_model *model,
                                     ffx_sph_solids *solids, ffx_sph_liquid *liquid, size_t room)
{
    const size_t count = liquid->set->count, colliders = solids->colliders.count;
    FFX_TRY(FFX_RESERVE(context, solids->gifts, GIFT_BLOCKS * colliders));
    FFX_TRY(FFX_RESERVE(context, solids->receivers, (colliders + 63) / 64));
    FFX_TRY(FFX_RESERVE(context, solids->freedom, colliders > 0 ? room + FFX_GROUP : 0));

    FFX_PARALLEL_FOR(context, count)
    for (size_t first = 0; first < count; first += FREEDOM_BLOCK)
        begin_block(model, solids, liquid, (ffx_range){first, min_z(first + FREEDOM_BLOCK, count)});
    return FFX_OK;
}

void ffx_sph_solids_admit(const ffx_sph_model *model, ffx_sph_solids *solids, ffx_particles *set,
                          size_t particle, ffx_vec3 nozzle)
{
    confine(model, solids, particle, nozzle, set->position, set->velocity, NULL);
    if (solids->colliders.count > 0 && solids->freedom) /* A device keeps its own. */
        solids->freedom[particle] = 0;
}

void ffx_sph_solids_reorder(const ffx_context *context, ffx_sph_solids *solids,
                            ffx_sph_liquid *liquid, const uint32_t *order)
{
    if (solids->colliders.count == 0)
        return;
    ffx_permute(context, liquid->solid_cover, solids->freedom, order, liquid->set->count);
    FFX_SWAP(liquid->solid_cover, solids->freedom);
}

void ffx_sph_solids_free(ffx_sph_solids *solids)
{
    ffx_colliders_free(&solids->colliders);
    ffx_free(solids->shore);
    ffx_free(solids->freedom);
    ffx_free(solids->mass_ratio);
    ffx_free(solids->gifts);
    ffx_free(solids->receivers);
}
