#include "sph/tension.h"

#include "core/memory.h"
#include "math/vec.h"

/* Found by trial. It must stay below sqrt(2), for calibrate() counts only nearest neighbours. */
#define DENT_RANGE 1.3f

/* Cohesion's share of the tension. With none, liquid lets go of solids. With all of it, a drop in
 * 3D has half of Laplace's pressure. */
#define COHESION 0.2f

/* Per spacing. Disorder gives deep liquid slopes of the fill, which would read as a surface. */
#define LEAST_SLOPE 0.01f

/* Brackbill, Kothe and Zemach 1992. */
double ffx_sph_tension_substep(const ffx_sph_model *model)
{
    const double spacing = model->spacing;
    return spacing *
           sqrt(model->rest_density * spacing / (2 * FFX_PI * model->config.surface_tension));
}

ffx_tension_law ffx_sph_tension_calibrate(const ffx_sph_model *model, float dt)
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
    ffx_tension_law law = {.range = TENSION_RANGE * model->spacing,
                           .dent_range = DENT_RANGE * model->spacing,
                           .fill_scale = 1 / weights,
                           .dented_scale = 1 / (weights - 2 * model->dimensions * dent * dent),
                           .layer_scale = 1 / layers,
                           .least_slope = LEAST_SLOPE / model->spacing};
    for (int k = 0; k < TENSION_LAYERS; k++) {
        const kernel_share empty = beyond(&law, model->dimensions, 0.5f + k);
        const float exposure = max_f(FFX_SPH_FULL - 1 + empty.value, 0);
        squares += exposure * exposure;
        slopes += max_f(empty.slope - LEAST_SLOPE, 0);
    }
    const float kick = model->config.surface_tension / model->rest_density * dt;
    law.stress_kick = (1 - COHESION) * kick / slopes;
    law.cohesion_kick = 2 * COHESION * kick / (model->spacing * squares);
    return law;
}

/* Returns the share that solids fill. */
static float find_cover(const ffx_sph_tension_task *task, const ffx_sph_solids *solids,
                        ffx_vec3 point, ffx_sph_shore *shore)
{
    ffx_sph_solids_look(task->model, solids, point, tension_sight(task->model, &task->law), shore);
    return tension_cover(task->model, &task->law, shore);
}

static void store_record(float *record, ffx_vec3 vector, float scalar)
{
    record[0] = vector.x;
    record[1] = vector.y;
    record[2] = vector.z;
    record[3] = scalar;
}

static ffx_status survey(ffx_context *context, const ffx_sph_tension_task *task,
                         const ffx_sph_solids *solids)
{
    ffx_sph_tension *tension = task->tension;
    const ffx_particles *set = task->liquid->set;
    const size_t room = set->count + FFX_GROUP;
    for (int axis = 0; axis < 3; axis++)
        FFX_TRY(FFX_RESERVE(context, tension->position[axis], room));
    FFX_TRY(FFX_RESERVE(context, tension->slopes, 4 * room));
    FFX_TRY(FFX_RESERVE(context, tension->stresses, FFX_SPH_STRESS * room));
    FFX_TRY(FFX_RESERVE(context, tension->places, 4 * room));
    FFX_TRY(ffx_cells_build(context, &tension->cells, set->position, set->count, task->law.range));

    FFX_PARALLEL_FOR(context, set->count)
    for (size_t i = 0; i < set->count; i++) {
        const ffx_vec3 point = v3_load(set->position, tension->cells.sort.order[i]);
        ffx_sph_shore shore;
        v3_store(tension->position, i, point);
        const float cover = find_cover(task, solids, point, &shore);
        store_record(tension->places + 4 * i, point, cover);
        store_record(tension->slopes + 4 * i, tension_cover_slope(&shore), 0);
    }
    for (size_t i = set->count; i < room; i++) {
        ffx_sph_pad_records(tension->places, 4, i, FFX_SPH_FAR);
        ffx_sph_pad_records(tension->slopes, 4, i, 0);
    }
    const ffx_neighbour_search search = {&tension->cells, tension->position, tension->position,
                                         set->count, task->law.range};
    return ffx_neighbours_find(context, &tension->neighbours, &search);
}

static ffx_tension_stress stress_in(const float *record)
{
    const float *normal = record + FFX_SPH_STRESS_NORMAL, *lean = record + FFX_SPH_STRESS_LEAN;
    return (ffx_tension_stress){v3(normal[0], normal[1], normal[2]), v3(lean[0], lean[1], lean[2]),
                                record[FFX_SPH_STRESS_STRENGTH], record[FFX_SPH_STRESS_EXPOSURE],
                                record[FFX_SPH_STRESS_FILL]};
}

static void pull_on_solids(const ffx_sph_tension_task *task, ffx_sph_solids *solids)
{
    const ffx_sph_tension *tension = task->tension;
    float *const *velocity = task->liquid->next_velocity;
    const ffx_blocks blocks = ffx_sph_gift_blocks(tension->cells.count);
    FFX_PARALLEL_FOR(task->context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t i = range.begin; i < range.end; i++) {
            const ffx_tension_stress own = stress_in(tension->stresses + FFX_SPH_STRESS * i);
            if (tension->places[4 * i + 3] == 0 || (own.exposure == 0 && own.strength == 0))
                continue;
            const size_t particle = tension->cells.sort.order[i];
            const ffx_vec3 point = v3_load(tension->position, i);
            ffx_sph_shore shore;
            find_cover(task, solids, point, &shore);
            for (const ffx_sph_contact *c = shore.contacts; c < shore.contacts + shore.count; c++) {
                const ffx_vec3 change = pull_of_solid(&task->law, &own, c);
                v3_store(velocity, particle, v3_add(v3_load(velocity, particle), change));
                ffx_sph_give(task->model, solids, block, c->collider, point, change);
            }
        }
    }
    ffx_sph_gifts_settle(solids, blocks);
}

ffx_status ffx_sph_tension_apply(ffx_context *context, const ffx_sph_model *model,
                                 ffx_sph_tension *tension, ffx_sph_liquid *liquid,
                                 ffx_sph_solids *solids, float dt)
{
    if (model->config.surface_tension == 0)
        return FFX_OK;
    const ffx_sph_tension_task task = {context, model, tension, liquid,
                                       ffx_sph_tension_calibrate(model, dt)};
    FFX_TRY(survey(context, &task, solids));
    FFX_DISPATCH(context, ffx_sph_tension_pull)(&task);
    pull_on_solids(&task, solids);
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
    ffx_free(tension->places);
}
