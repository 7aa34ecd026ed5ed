/* The interface pressure between liquid and cloth. The grid is rebuilt in each substep, so the
 * particles that touch the cloth carry it. It is averaged without its hydrostatic part, so that
 * still water stays exact. */
#include "flip/flip.h"

#include <string.h>

#define PENALTY_REAL float
#include "contact/penalty_force_math.h"

/* A loaded contact's stiffness: the velocity that its spring and damper remove in a substep, as a
 * multiple of the relative velocity. */
#define STIFFNESS 4
/* In squared particle spacings. A contact has its full stiffness from MIN_AREA of cloth upwards,
 * and presses on at most MAX_AREA. */
static const float MIN_AREA = 0.5f, MAX_AREA = 4;

/* The time in seconds over which a contact's impulse counts as a force: the substep, with a lower
 * bound. Without that, a very short substep would pass an impact's pressure on to the next. */
static float response_time(const ffx_flip *flip)
{
    return max_f(flip->dt, 0.01f * flip->scales.wave_time);
}

/* The point on the cloth that is closest to contact `k`'s particle. */
static ffx_vec3 closest_point(const ffx_penalty *penalty, size_t k)
{
    return v3_add_scaled(v3_load(penalty->origin, k), v3_load(penalty->normal, k),
                         -penalty->gap[k]);
}

/* How much the hydrostatic pressure rises from a cell's centre to `point`. */
static float rise_to(const ffx_flip *flip, const flip_one_sided_cell *one_sided, ffx_vec3 point)
{
    return v3_dot(flip->scales.gravity, v3_sub(point, one_sided->centre));
}

/* The liquid corners of a particle's element that have cut faces. None if it has no contact. */
static unsigned find_coupled_corners(const flip_cloth *cloth, const flip_near_particle *near)
{
    const flip_cloth_element *element = &cloth->elements[near->element];
    unsigned coupled_corners = 0;
    for (unsigned left = near->contact == FFX_BVH_NONE ? 0 : element->cut_corners; left;
         left &= left - 1) {
        const int corner = __builtin_ctz(left);
        coupled_corners |=
            (unsigned)(near->weight[corner] > 1e-6f &&
                       cloth->one_sided_cells[element->one_sided_cells[corner]].liquid)
            << corner;
    }
    return coupled_corners;
}

static flip_one_sided_cell *one_sided_at(const flip_cloth *cloth, const flip_near_particle *near,
                                         int corner)
{
    return &cloth->one_sided_cells[cloth->elements[near->element].one_sided_cells[corner]];
}

static void sum_previous_pressures(const ffx_flip *flip, flip_near_particle *near)
{
    const flip_cloth *cloth = &flip->cloth;
    near->coupled_corners = find_coupled_corners(cloth, near);
    if (!near->coupled_corners)
        return;
    const ffx_vec3 closest = closest_point(&cloth->penalty, near->contact);
    const float pressure = cloth->previous_pressure->columns[0][near->particle];
    for (unsigned left = near->coupled_corners; left; left &= left - 1) {
        flip_one_sided_cell *one_sided = one_sided_at(cloth, near, __builtin_ctz(left));
        const float weight = near->weight[__builtin_ctz(left)],
                    known_weight = pressure != 0 ? weight : 0;
        one_sided->contact_weight += weight;
        one_sided->known_weight += known_weight;
        one_sided->pressure += known_weight * (pressure - rise_to(flip, one_sided, closest));
    }
}

/* Sets a cell's interface pressures. Cloth does not pull, and cannot press on liquid that hardly
 * touches it. */
static void set_interface_pressures(const ffx_flip *flip, flip_one_sided_cell *one_sided)
{
    const float h = flip->scales.cell_size, spacing = flip->set->config.spacing;
    float areas[6] = {0};
    for (int face = 0; face < 6; face++) {
        if (one_sided->cut_face[face]) {
            const ffx_vec3 normal = flip->cloth.cut_faces[one_sided->cut_face[face] - 1].normal;
            areas[face] = h * h * one_sided->dirichlet_area[face] * fabsf(v3_get(normal, face / 2));
            one_sided->area += areas[face];
        }
    }
    const float most = MAX_AREA * spacing * spacing * one_sided->contact_weight;
    const float touched = most < one_sided->area ? most / one_sided->area : 1;
    one_sided->area *= touched;
    if (!(one_sided->known_weight > 0))
        return;
    one_sided->pressure /= one_sided->known_weight;
    for (int face = 0; face < 6; face++) {
        const float offset = (face % 2 == UPPER ? h : -h) * one_sided->distance[face];
        one_sided->interface_pressure[face] =
            touched *
            max_f(one_sided->pressure + v3_get(flip->scales.gravity, face / 2) * offset, 0);
        one_sided->force += areas[face] * one_sided->interface_pressure[face];
    }
}

/* Gives a particle's contact its part of the force on the cells around it, and its stiffness. */
static void load_contact(ffx_flip *flip, flip_near_particle *near)
{
    ffx_penalty *penalty = &flip->cloth.penalty;
    const size_t k = near->contact;
    const ffx_vec3 closest = closest_point(penalty, k);
    float force = 0, known_weight = 0, pressure = 0;
    for (unsigned left = near->coupled_corners; left; left &= left - 1) {
        const flip_one_sided_cell *one_sided =
            one_sided_at(&flip->cloth, near, __builtin_ctz(left));
        const float weight = near->weight[__builtin_ctz(left)],
                    share = weight / one_sided->contact_weight;
        near->area += share * one_sided->area;
        force += share * one_sided->force;
        known_weight += weight;
        pressure += one_sided->known_weight > 0
                        ? weight * (one_sided->pressure + rise_to(flip, one_sided, closest))
                        : 0;
    }
    const float spacing = flip->set->config.spacing;
    const float time = response_time(flip);
    const float lead = PENALTY_DAMPING_TIME * sqrtf(spacing / penalty->units.weight);
    near->pressure = pressure / known_weight;
    penalty->load[k] = penalty->preload[k] = penalty->force[k] =
        force / (spacing * spacing * spacing);
    penalty->load_stiffness[k] =
        STIFFNESS / (time * (time + lead)) * min_f(near->area / (MIN_AREA * spacing * spacing), 1);
}

void ffx_flip_load_interface_pressure(ffx_flip *flip)
{
    const flip_cloth *cloth = &flip->cloth;
    for (size_t n = 1; n < cloth->one_sided_count; n++) {
        flip_one_sided_cell *one_sided = &cloth->one_sided_cells[n];
        one_sided->liquid = one_sided->open_volume > 0 && flip->grid.level_set[one_sided->cell] < 0;
    }
    for (size_t n = 0; n < cloth->near_count; n++)
        sum_previous_pressures(flip, &cloth->near_particles[n]);
    for (size_t n = 1; n < cloth->one_sided_count; n++)
        if (cloth->one_sided_cells[n].liquid)
            set_interface_pressures(flip, &cloth->one_sided_cells[n]);
    for (size_t n = 0; n < cloth->near_count; n++)
        if (cloth->near_particles[n].coupled_corners)
            load_contact(flip, &cloth->near_particles[n]);
}

void ffx_flip_store_interface_pressure(ffx_flip *flip)
{
    const flip_cloth *cloth = &flip->cloth;
    const ffx_penalty *penalty = &cloth->penalty;
    const float spacing = flip->set->config.spacing;
    /* The pressure may be negative by one cell of head, so that the hydrostatic profile continues
     * just above the waterline. */
    const float least = -v3_length(flip->scales.gravity) * flip->scales.cell_size;
    float *previous_pressure =
        memset(cloth->previous_pressure->columns[0], 0, flip->set->count * sizeof(float));
    for (size_t n = 0; n < cloth->near_count; n++) {
        const flip_near_particle *near = &cloth->near_particles[n];
        if (!near->coupled_corners)
            continue;
        const size_t k = near->contact;
        const float force =
            v3_dot(v3_load(penalty->change, k), v3_load(penalty->normal, k)) / response_time(flip);
        const float area = max_f(near->area / (spacing * spacing), MIN_AREA);
        const float pressure = max_f(near->pressure + force * spacing / area, least);
        /* 0 is reserved for particles without a previous pressure. */
        previous_pressure[near->particle] = pressure != 0 ? pressure : -1e-20f;
    }
}
