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
/* In spacings: the chord between feet that are nearer than this has no direction. */
#define SHORTEST_CHORD 0.1f

static inline bool is_on_collider(ffx_sph_contact contact)
{
    return contact.collider != FFX_SPH_WALL && pressing_slope(contact) > 0;
}

/* Liquid that is wedged between solids may have lost its pressure. It then counts as no wetting, so
 * that the body is buoyed there as by a film. */
static inline bool is_wedged(const ffx_sph_model *model, uint32_t contact_count, float pressure)
{
    return contact_count > 1 && pressure <= model->surface_pressure;
}

/* For a contact that is on no collider: about its load, on the axis of its wall. */
static inline ffx_vec3 wall_load_of(ffx_sph_contact contact, float pressure)
{
    const ffx_vec3 n = contact.normal;
    return v3_scale(v3(fabsf(n.x), fabsf(n.y), fabsf(n.z)), pressing_slope(contact) * pressure);
}

/* The point of a solid that a particle touches, and the normal there. */
typedef struct ffx_foot {
    ffx_vec3 point, normal;
} ffx_foot;

static inline ffx_foot foot_of(ffx_sph_contact contact, ffx_vec3 point)
{
    return (ffx_foot){v3_add_scaled(point, contact.normal, -contact.distance), contact.normal};
}

/* A contact's claim to the surface that lies a `chord` from its foot, and has this `normal`. */
static inline float claim_at(const ffx_sph_model *model, ffx_sph_contact contact, ffx_vec3 chord,
                             ffx_vec3 normal)
{
    /* Across a right angle, this makes it the distance along the two faces. On a ball it is
     * nearly 0, and there the chord gives the right area. */
    const float bend = 1 - v3_dot(contact.normal, normal);
    const float detour2 =
        2 * fabsf(v3_dot(chord, contact.normal) * v3_dot(chord, normal)) * bend * bend;
    const float radius = FOOTPRINT * model->spacing, slope = contact.slope * model->spacing;
    const float nearness2 = max_f(1 - (v3_dot(chord, chord) + detour2) / (radius * radius), 0);
    return nearness2 * nearness2 * nearness2 * slope / (slope + HALF_CLAIM);
}

/* The claims of contacts to the surface at one foot. */
typedef struct ffx_claims {
    float all;
    float aslant; /* Of each claim times the squared sine of the surface's slant towards it. */
} ffx_claims;

/* On a smooth surface, two feet lie equally far behind each other's tangent planes. A foot on a
 * sharp edge lies in its neighbours' planes, and its surface slants away from its normal. */
static inline ffx_claims with_claim(const ffx_sph_model *model, ffx_claims sum,
                                    ffx_sph_contact contact, ffx_vec3 point, ffx_foot place)
{
    const ffx_vec3 chord = v3_sub(place.point, foot_of(contact, point).point);
    const float claim = claim_at(model, contact, chord, place.normal);
    const float drop = max_f(v3_dot(chord, place.normal), 0), back = v3_dot(chord, contact.normal);
    const float shortest = SHORTEST_CHORD * model->spacing;
    const float sine2 =
        max_f(drop * drop - back * back, 0) / (v3_dot(chord, chord) + shortest * shortest);
    return (ffx_claims){sum.all + claim, sum.aslant + claim * sine2};
}

/* A contact's area over a particle's volume, in 1/m: its share of the claims at its foot, times the
 * kernel's integral (Shepard 1968). It is projected on the contact's normal. */
static inline float area_of(const ffx_sph_model *model, ffx_sph_contact contact, ffx_claims claims)
{
    const float integral =
        model->dimensions == 3 ? 0.25f * FFX_PI * FOOTPRINT * FOOTPRINT : FOOTPRINT * (32.0f / 35);
    const float own = claim_at(model, contact, v3_all(0), contact.normal);
    const float all = max_f(claims.all, 1e-30f);
    return integral * own / (all * model->spacing) * (1 - claims.aslant / all);
}

/* A particle's acting pressure, two fields of its wide_gradient, and its "pressure" attribute. */
typedef struct ffx_wetting {
    float pressure, interior, rise_to_solids, reported;
} ffx_wetting;

typedef struct ffx_contact_load {
    float area;  /* In 1/m. At the liquid's surface it is the slope. */
    float added; /* The acceleration to add to the pressure times the slope, against the normal. */
} ffx_contact_load;

/* The slopes of a clump add up to far more than the area that it covers, and its pressure is lower
 * by as much. So a slope counts for at most this many times its share of the surface. */
#define MAX_CROWDING 1.5f

static inline ffx_contact_load contact_load_of(const ffx_sph_model *model, ffx_sph_contact contact,
                                               float area, ffx_wetting wetting)
{
    /* WCSPH keeps part of its pair force at any depth, so its acting pressure is not the stress. */
    const bool partly_paired = model->config.method == FFX_SPH_WCSPH;
    const float stress = partly_paired ? wetting.reported / model->rest_density : wetting.pressure;
    const float depth = wetting.interior / (partly_paired ? FFX_WCSPH_INTERIOR : 1);
    const float rise = wetting.rise_to_solids - v3_dot(model->gravity, contact.normal);
    const float at_foot = max_f(stress + rise * contact.distance, 0);
    const float paired = min_f(contact.slope, MAX_CROWDING * area);
    return (ffx_contact_load){paired + depth * (area - paired),
                              depth * (at_foot * area - wetting.pressure * contact.slope)};
}

#endif
