/* The density and the friction of the planes that stand for solids near one particle. The device
 * compiles this too. */
#ifndef FFX_SPH_SOLIDS_WALL_MATH_H
#define FFX_SPH_SOLIDS_WALL_MATH_H

#include "math/vec4.h"
#include "sph/kernel_math.h"
#include "sph/model_math.h"
#include "sph/solids/contact.h"

/* In spacing * ripple speed. The boundary layer of a thin liquid is far finer than a particle, so
 * full friction acts with at least this viscosity. */
#define EDDY_VISCOSITY 0.5f
/* Up to this slip * spacing / viscosity, the particles resolve the boundary layer. */
#define LAMINAR_REYNOLDS 10.0f

/* Liquid would rattle between two solids whose normals have a cosine below ACUTE, and the pressure
 * would feed that. So it is damped across the gap, and dragged along it at NARROW_DRAG ripple
 * speeds per spacing. Where they add over TIGHT_DENSITY to the density, it sticks to them. */
#define ACUTE (-0.2f)
#define NARROW_DRAG 3.0f
#define TIGHT_DENSITY 0.4f

/* In spacings. Solids count as this much further off, so that a shell which lies on one is in front
 * of it whatever the rounding. */
#define SOLID_LAG 1e-4f
/* The cosine above which two faces count as parallel. */
#define PARALLEL 0.99f

/* Of two parallel faces, the nearer hides the other, as a cup's bottom hides the table. If the list
 * is full, the contact replaces the furthest. */
static inline void add_contact(ffx_sph_contact_list *list, ffx_sph_contact contact)
{
    for (ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++)
        if (v3_dot(c->normal, contact.normal) > PARALLEL) {
            *c = contact.distance < c->distance ? contact : *c;
            return;
        }
    if (list->count < FFX_SPH_MAX_CONTACTS) {
        list->contacts[list->count++] = contact;
        return;
    }
    ffx_sph_contact *furthest = list->contacts;
    for (int k = 1; k < FFX_SPH_MAX_CONTACTS; k++)
        furthest = list->contacts[k].distance > furthest->distance ? list->contacts + k : furthest;
    if (contact.distance < furthest->distance)
        *furthest = contact;
}

static inline void add_walls(const ffx_sph_model *model, ffx_sph_contact_list *list, ffx_vec3 point)
{
    const ffx_vec3 below = v3_sub(point, model->config.domain.lower);
    const ffx_vec3 above = v3_sub(model->config.domain.upper, point);
    FFX_UNROLL
    for (int wall = 0; wall < 6; wall++) {
        const float distance = v3_get(wall % 2 ? above : below, wall / 2);
        if (distance < model->spacing && wall / 2 < model->dimensions)
            add_contact(list, (ffx_sph_contact){FFX_SPH_WALL, v3_along(wall / 2, wall % 2 ? -1 : 1),
                                                distance + SOLID_LAG * model->spacing, 0, 0, 0});
    }
}

static inline uint32_t room_of(const ffx_sph_contact_list *list, float density, float slope2)
{
    if (IS_PINCHED(density, slope2))
        return FFX_SPH_NO_ROOM;
    for (uint32_t k = 1; k < list->count; k++)
        for (uint32_t j = 0; j < k; j++)
            if (v3_dot(list->contacts[j].normal, list->contacts[k].normal) < ACUTE)
                return density > TIGHT_DENSITY ? FFX_SPH_TIGHT_ROOM : FFX_SPH_NARROW_ROOM;
    return FFX_SPH_AMPLE_ROOM;
}

/* Completes the contacts. Returns minus the gradient, per metre, of the density that they add
 * together, and in w that density.
 *
 * Where solids meet they fill some of the same space, so the total is a little less than the sum.
 * Multiplying the open fractions would do that too, but would make corners soft. */
static inline ffx_vec4 solid_density_of(const ffx_sph_model *model, ffx_sph_contact_list *list)
{
    const float inverse_spacing = 1 / model->spacing, layer = model->layer_density;
    ffx_sph_contact *contacts = list->contacts;
    const uint32_t count = list->count;
    float densities[FFX_SPH_MAX_CONTACTS], sum = 0, squares = 0;
    for (uint32_t k = 0; k < count; k++) {
        const float distance =
            clamp_f(contacts[k].distance + model->wall_setback, model->clearance, model->spacing);
        const float depth = 2 * (model->spacing - distance) * inverse_spacing;
        densities[k] = wall_density(depth, layer);
        contacts[k].slope = wall_slope(depth, layer) * inverse_spacing;
        sum += densities[k];
        squares += densities[k] * densities[k];
    }
    const float inverse_sum = 1 / max_f(sum, 1e-9f), mean = squares * inverse_sum;
    ffx_vec3 slope = {0};
    for (uint32_t k = 0; k < count; k++) {
        contacts[k].slope *= 1 - layer + layer * (2 * densities[k] - mean) * inverse_sum;
        slope = v3_add_scaled(slope, contacts[k].normal, contacts[k].slope);
    }
    const float density = sum + layer * (mean - sum);
    const uint32_t room =
        room_of(list, density, v3_dot(slope, slope) * (model->spacing * model->spacing));
    for (uint32_t k = 0; k < count; k++)
        contacts[k].room = (uint16_t)room;
    return (ffx_vec4){slope, density};
}

/* The share of its `slip` along a solid that a particle loses in a second. Without slip the mirror
 * image, one spacing away, moves the opposite way. */
static inline float drag_rate(const ffx_sph_model *model, float friction, float slope, float slip)
{
    const bool laminar = slip * model->spacing <= LAMINAR_REYNOLDS * model->config.viscosity;
    const float eddies = laminar ? 0 : EDDY_VISCOSITY * model->spacing * model->ripple_speed;
    const float viscosity = max_f(model->config.viscosity, eddies);
    return friction * 2 * viscosity / model->spacing * slope / model->resting_slope;
}

/* The change in a particle's velocity from friction and damping at one contact. `relative_velocity`
 * is the solid's less the particle's. */
static inline ffx_vec3 wall_friction_change(const ffx_sph_model *model, ffx_sph_contact contact,
                                            float friction, float mass_ratio,
                                            ffx_vec3 relative_velocity, float dt)
{
    const bool implicit = ffx_sph_viscosity_is_implicit(model);
    const float most = 0.5f / (1 + mass_ratio); /* More would make a light body overshoot. */
    if (contact.room >= FFX_SPH_TIGHT_ROOM)
        return v3_scale(relative_velocity, most);
    const bool narrow = contact.room == FFX_SPH_NARROW_ROOM;
    const float slip = v3_length(relative_velocity);
    const float rate = max_f(implicit ? 0 : drag_rate(model, friction, contact.slope, slip),
                             narrow ? NARROW_DRAG * model->ripple_speed / model->spacing : 0);
    const float drag = min_f(rate * dt, most);
    const float damping = min_f(model->damping_speed * contact.slope * dt, most);
    const float approach = v3_dot(relative_velocity, contact.normal);
    return v3_add_scaled(v3_scale(relative_velocity, drag), contact.normal,
                         (narrow ? most * approach : damping * max_f(approach, 0)) -
                             drag * approach);
}

/* A particle that was moved far may have landed on others, so its target density starts afresh. */
static inline bool counts_as_new(const ffx_sph_model *model, float shift)
{
    return shift > 0.5f * model->spacing;
}

#endif
