/* The area of a collider on which a contact's pressure acts. The device compiles this too.
 *
 * A contact's slope is about its area too, but varies by a tenth with the packing. At a depth of 30
 * spacings, that error would outweigh a small body's buoyancy. */
#ifndef FFX_SPH_SOLIDS_WETTED_MATH_H
#define FFX_SPH_SOLIDS_WETTED_MATH_H

#include "bodies/colliders.h"
#include "sph/model_math.h"
#include "sph/solids/contact.h"

/* In spacings: the radius of the kernel that shares out the surface. Particles whose feet are this
 * far apart must still be neighbours. */
#define FOOTPRINT 1.8f
/* The slope, per spacing, at which a contact claims half as much as one that is pressed on. */
#define HALF_CLAIM 0.2f

/* The areas of a closed surface, as vectors, add up to 0. A remainder of less than the first share
 * of the wetted area is the error of the sum, and one of more than the second is a dry part. */
#define CLOSED_REMAINDER 0.03f
#define OPEN_REMAINDER 0.06f

static inline bool is_on_collider(ffx_sph_contact contact)
{
    return contact.collider != FFX_SPH_WALL && contact.slope > 0;
}

/* The point of the solid that a particle at `point` touches. */
static inline ffx_vec3 foot_of(ffx_sph_contact contact, ffx_vec3 point)
{
    return v3_add_scaled(point, contact.normal, -contact.distance);
}

/* A contact's claim to the surface at `place`. */
static inline float claim_at(const ffx_sph_model *model, ffx_sph_contact contact, ffx_vec3 point,
                             ffx_vec3 place)
{
    const ffx_vec3 offset = v3_sub(place, foot_of(contact, point));
    const float radius = FOOTPRINT * model->spacing, slope = contact.slope * model->spacing;
    const float nearness2 = max_f(1 - v3_dot(offset, offset) / (radius * radius), 0);
    return nearness2 * nearness2 * nearness2 * slope / (slope + HALF_CLAIM);
}

/* A contact's area over a particle's volume, in 1/m: its share of the `claims` of all contacts at
 * its foot, times the kernel's integral (Shepard 1968). */
static inline float area_of(const ffx_sph_model *model, ffx_sph_contact contact, ffx_vec3 point,
                            float claims)
{
    const float integral =
        model->dimensions == 3 ? 0.25f * FFX_PI * FOOTPRINT * FOOTPRINT : FOOTPRINT * (32.0f / 35);
    const float own = claim_at(model, contact, point, foot_of(contact, point));
    return integral * own / (max_f(claims, 1e-30f) * model->spacing);
}

/* A particle's pressure, and two fields of its wide_gradient. */
typedef struct ffx_wetting {
    float pressure, interior, rise_to_solids;
} ffx_wetting;

typedef struct ffx_contact_load {
    float area;  /* In 1/m. At the liquid's surface it is the slope. */
    float added; /* The acceleration to add to the pressure times the slope, against the normal. */
} ffx_contact_load;

static inline ffx_contact_load contact_load_of(const ffx_sph_model *model, ffx_sph_contact contact,
                                               float area, ffx_wetting wetting)
{
    const float rise = wetting.rise_to_solids - v3_dot(model->gravity, contact.normal);
    const float at_foot = max_f(wetting.pressure + rise * contact.distance, 0);
    return (ffx_contact_load){contact.slope + wetting.interior * (area - contact.slope),
                              wetting.interior *
                                  (at_foot * area - wetting.pressure * contact.slope)};
}

/* The pressure that must exert no force or torque on a collider: its `least`, if it is wet all
 * over. `vector_area` is the sum of its contacts' areas times their normals. */
static inline float enclosing_pressure(ffx_vec3 vector_area, float area, float least)
{
    const float remainder = v3_length(vector_area) / max_f(area, 1e-30f);
    return least *
           clamp_f((OPEN_REMAINDER - remainder) / (OPEN_REMAINDER - CLOSED_REMAINDER), 0, 1);
}

#endif
