/* The pressure on the cloth lives on the particles that touch it, since the grid does not last.
 * It is averaged as a head, without its hydrostatic part, so that a pool at rest stays exact. */
#include "flip/flip.h"

#include <string.h>

#define TOUCH_REAL float
#include "contact/penalty_force_math.h"

/* What a tie's spring and damper together take in a substep, over the velocity that it lags by. */
#define TIE 4
/* In squared spacings: the least cloth that a full tie holds, and the most that any does. */
static const float LEAST_AREA = 0.5f, MOST_AREA = 4;

/* A shorter substep counts as this long, or it would leave an impact's pressure for the next. */
static float response_time(const ffx_flip *flip)
{
    return max_f(flip->dt, 0.01f * flip->scales.ripple_time);
}

static ffx_vec3 foot_of(const ffx_penalty *penalty, size_t k)
{
    return v3_add_scaled(v3_load(penalty->origin, k), v3_load(penalty->normal, k),
                         -penalty->gap[k]);
}

/* The pressure that rises from a cell's centre to `point` in liquid at rest. */
static float rise_to(const ffx_flip *flip, const flip_lining *lining, ffx_vec3 point)
{
    return v3_dot(flip->scales.gravity, v3_sub(point, lining->centre));
}

/* The corners of a contact's cube that have vents. */
static unsigned vented_corners(const flip_cloth *cloth, const flip_bystander *one)
{
    const flip_cube *cube = &cloth->cubes[one->cube];
    unsigned vented = 0;
    for (unsigned left = one->contact == FFX_BVH_NONE ? 0 : cube->lined; left; left &= left - 1) {
        const int corner = __builtin_ctz(left);
        vented |=
            (unsigned)(one->weight[corner] > 1e-6f && cloth->linings[cube->linings[corner]].liquid)
            << corner;
    }
    return vented;
}

static flip_lining *lining_at(const flip_cloth *cloth, const flip_bystander *one, int corner)
{
    return &cloth->linings[cloth->cubes[one->cube].linings[corner]];
}

static void sum_memories(const ffx_flip *flip, flip_bystander *one)
{
    const flip_cloth *cloth = &flip->cloth;
    one->vented = vented_corners(cloth, one);
    if (!one->vented)
        return;
    const ffx_vec3 foot = foot_of(&cloth->penalty, one->contact);
    const float pressure = cloth->memory->columns[0][one->particle];
    for (unsigned left = one->vented; left; left &= left - 1) {
        flip_lining *lining = lining_at(cloth, one, __builtin_ctz(left));
        const float weight = one->weight[__builtin_ctz(left)],
                    informed = pressure != 0 ? weight : 0;
        lining->contacts += weight;
        lining->informed += informed;
        lining->pressure += informed * (pressure - rise_to(flip, lining, foot));
    }
}

/* Cloth does not pull, and cannot press on liquid that hardly touches it. */
static void set_ghosts(const ffx_flip *flip, flip_lining *lining)
{
    const float h = flip->scales.cell_size, spacing = flip->set->config.spacing;
    float areas[6] = {0};
    for (int face = 0; face < 6; face++) {
        if (lining->parting[face]) {
            const ffx_vec3 normal = flip->cloth.partings[lining->parting[face] - 1].normal;
            areas[face] = h * h * lining->vent[face] * fabsf(v3_get(normal, face / 2));
            lining->area += areas[face];
        }
    }
    const float most = MOST_AREA * spacing * spacing * lining->contacts;
    const float touched = most < lining->area ? most / lining->area : 1;
    lining->area *= touched;
    if (!(lining->informed > 0))
        return;
    lining->pressure /= lining->informed;
    for (int face = 0; face < 6; face++) {
        const float way = (face % 2 == UPPER ? h : -h) * lining->reach[face];
        lining->ghost[face] =
            touched * max_f(lining->pressure + v3_get(flip->scales.gravity, face / 2) * way, 0);
        lining->force += areas[face] * lining->ghost[face];
    }
}

static void tie(ffx_flip *flip, flip_bystander *one)
{
    ffx_penalty *penalty = &flip->cloth.penalty;
    const size_t k = one->contact;
    const ffx_vec3 foot = foot_of(penalty, k);
    float force = 0, informed = 0, pressure = 0;
    for (unsigned left = one->vented; left; left &= left - 1) {
        const flip_lining *lining = lining_at(&flip->cloth, one, __builtin_ctz(left));
        const float weight = one->weight[__builtin_ctz(left)], share = weight / lining->contacts;
        one->area += share * lining->area;
        force += share * lining->force;
        informed += weight;
        pressure +=
            lining->informed > 0 ? weight * (lining->pressure + rise_to(flip, lining, foot)) : 0;
    }
    const float spacing = flip->set->config.spacing;
    const float time = response_time(flip);
    const float lead = TOUCH_LEAD * sqrtf(spacing / penalty->units.weight);
    one->pressure = pressure / informed;
    penalty->load[k] = penalty->preload[k] = penalty->force[k] =
        force / (spacing * spacing * spacing);
    penalty->load_stiffness[k] =
        TIE / (time * (time + lead)) * min_f(one->area / (LEAST_AREA * spacing * spacing), 1);
}

void ffx_flip_recall_pressure(ffx_flip *flip)
{
    const flip_cloth *cloth = &flip->cloth;
    for (size_t n = 1; n < cloth->lining_count; n++) {
        flip_lining *lining = &cloth->linings[n];
        lining->liquid = lining->room > 0 && flip->grid.level_set[lining->cell] < 0;
    }
    for (size_t n = 0; n < cloth->bystander_count; n++)
        sum_memories(flip, &cloth->bystanders[n]);
    for (size_t n = 1; n < cloth->lining_count; n++)
        if (cloth->linings[n].liquid)
            set_ghosts(flip, &cloth->linings[n]);
    for (size_t n = 0; n < cloth->bystander_count; n++)
        if (cloth->bystanders[n].vented)
            tie(flip, &cloth->bystanders[n]);
}

void ffx_flip_remember_pressure(ffx_flip *flip)
{
    const flip_cloth *cloth = &flip->cloth;
    const ffx_penalty *penalty = &cloth->penalty;
    const float spacing = flip->set->config.spacing;
    /* The head stays level a little above the waterline. */
    const float least = -v3_length(flip->scales.gravity) * flip->scales.cell_size;
    float *memory = memset(cloth->memory->columns[0], 0, flip->set->count * sizeof(float));
    for (size_t n = 0; n < cloth->bystander_count; n++) {
        const flip_bystander *one = &cloth->bystanders[n];
        if (!one->vented)
            continue;
        const size_t k = one->contact;
        const float force =
            v3_dot(v3_load(penalty->change, k), v3_load(penalty->normal, k)) / response_time(flip);
        const float area = max_f(one->area / (spacing * spacing), LEAST_AREA);
        const float pressure = max_f(one->pressure + force * spacing / area, least);
        memory[one->particle] = pressure != 0 ? pressure : -1e-20f;
    }
}
