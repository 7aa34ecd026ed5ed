/* How a contact pushes a collider that has mass. The device compiles this too. */
#ifndef FFX_SPH_LEVER_MATH_H
#define FFX_SPH_LEVER_MATH_H

#include "bodies/colliders.h"
#include "sph/contact.h"
#include "sph/numbers.h"

static inline ffx_real work_of(const ffx_impulse *impulse, const ffx_twist *twist)
{
    return d3_dot(d3_load(twist->linear), d3_load(impulse->linear)) +
           d3_dot(d3_load(twist->angular), d3_load(impulse->angular));
}

/* The rise of the density per unit of the body's velocities. */
static inline ffx_impulse lever_of(GLOBAL const ffx_collider *collider, ffx_sph_contact contact,
                                   ffx_vec3 point)
{
    ffx_impulse lever = {{0, 0, 0}, {0, 0, 0}};
    ffx_impulse_add_at(&lever, &collider->posed, point, v3_scale(contact.normal, contact.slope));
    return lever;
}

/* What a contact adds to its collider's mass ratio: its share of a particle, times how much the
 * velocity along its normal changes per N s. */
static inline float mass_ratio_from(const ffx_sph_model *model, GLOBAL const ffx_collider *collider,
                                    ffx_sph_contact contact, ffx_vec3 point)
{
    const float share = model->mass * contact.slope * model->spacing;
    contact.slope = 1;
    const ffx_impulse unit = lever_of(collider, contact, point);
    const ffx_twist twist = ffx_collider_response(collider, &unit);
    return share * (float)work_of(&unit, &twist);
}

/* All of a body's contacts push it at once, so each must take smaller steps. */
static inline float compliance_on_lever(const ffx_sph_model *model, float compliance, float slope,
                                        float mass_ratio)
{
    return compliance / (1 + slope * mass_ratio / model->spacing * compliance);
}

#endif
