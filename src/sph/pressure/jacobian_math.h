/* How the pressure at a contact couples to a collider with mass. The device compiles this too. */
#ifndef FFX_SPH_PRESSURE_JACOBIAN_MATH_H
#define FFX_SPH_PRESSURE_JACOBIAN_MATH_H

#include "bodies/colliders.h"
#include "sph/model_math.h"
#include "sph/solids/contact.h"

static inline bool is_with_body(GLOBAL const ffx_collider *items, ffx_sph_contact contact)
{
    return contact.collider != FFX_SPH_WALL && ffx_collider_has_mass(items + contact.collider);
}

/* The rate at which the particle's density rises, per unit of each of the body's velocities. */
static inline ffx_spatial jacobian_row(GLOBAL const ffx_collider *collider, ffx_sph_contact contact,
                                       ffx_vec3 point)
{
    return ffx_impulse_at(&collider->posed, point, v3_scale(contact.normal, contact.slope));
}

/* What a contact adds to its collider's mass ratio: its share of a particle, times how much the
 * velocity along its normal changes per N s. */
static inline float mass_ratio_from(const ffx_sph_model *model, GLOBAL const ffx_collider *collider,
                                    ffx_sph_contact contact, ffx_vec3 point)
{
    const float share = model->mass * contact.slope * model->spacing;
    contact.slope = 1;
    const ffx_spatial unit = jacobian_row(collider, contact, point);
    const ffx_spatial response = ffx_collider_response(collider, &unit);
    return share * (float)spatial_dot(&unit, &response);
}

/* The factor alpha of a particle that touches a body. All of a body's contacts push it at once, so
 * each must take smaller steps. */
static inline float alpha_at_body(const ffx_sph_model *model, float alpha, float slope,
                                  float mass_ratio)
{
    return alpha / (1 + slope * mass_ratio / model->spacing * alpha);
}

#endif
