/* Spatial vectors (Featherstone 2008, "Rigid Body Dynamics Algorithms"): a rigid body's linear and
 * angular velocity, or an impulse and its moment. Both parts refer to a point that the user
 * chooses, which for a collider is its position. The device compiles this too. */
#ifndef FFX_MATH_SPATIAL_VECTOR_H
#define FFX_MATH_SPATIAL_VECTOR_H

#include "math/precise.h"

enum {
    FFX_SPATIAL_ENTRIES = 6
};

typedef struct ffx_spatial {
    ffx_real linear[3], angular[3];
} ffx_spatial;

/* An ffx_spatial rounded to floats, for buffers that the host and the device share. */
typedef struct ffx_spatial32 {
    ffx_vec3 linear, angular;
} ffx_spatial32;

/* Entry k of an ffx_spatial, which can be assigned to. The linear entries come first. */
#define SPATIAL_AT(vector, k) (*((k) < 3 ? (vector).linear + (k) : (vector).angular + (k) % 3))

static inline ffx_spatial spatial_zero(void)
{
    return (ffx_spatial){{0, 0, 0}, {0, 0, 0}};
}

static inline ffx_spatial spatial_of(ffx_vec3 linear, ffx_vec3 angular)
{
    return (ffx_spatial){{linear.x, linear.y, linear.z}, {angular.x, angular.y, angular.z}};
}

static inline ffx_spatial32 spatial_rounded(const ffx_spatial *v)
{
    return (ffx_spatial32){v3(v->linear[0], v->linear[1], v->linear[2]),
                           v3(v->angular[0], v->angular[1], v->angular[2])};
}

/* Adds `term` to `sum`. */
static inline void spatial_add(ffx_spatial *sum, const ffx_spatial *term)
{
    for (int axis = 0; axis < 3; axis++) {
        sum->linear[axis] += term->linear[axis];
        sum->angular[axis] += term->angular[axis];
    }
}

static inline ffx_spatial spatial_scale(const ffx_spatial *v, ffx_real factor)
{
    return (ffx_spatial){{factor * v->linear[0], factor * v->linear[1], factor * v->linear[2]},
                         {factor * v->angular[0], factor * v->angular[1], factor * v->angular[2]}};
}

/* a + b * factor */
static inline ffx_spatial spatial_add_scaled(ffx_spatial a, ffx_spatial b, ffx_real factor)
{
    const ffx_spatial term = spatial_scale(&b, factor);
    spatial_add(&a, &term);
    return a;
}

/* For a velocity and an impulse about the same point, the dot product is the work. */
static inline ffx_real spatial_dot(const ffx_spatial *a, const ffx_spatial *b)
{
    return d3_dot(d3_load(a->linear), d3_load(b->linear)) +
           d3_dot(d3_load(a->angular), d3_load(b->angular));
}

#ifndef FFX_ON_DEVICE
static inline double spatial_norm(ffx_spatial v)
{
    return sqrt(spatial_dot(&v, &v));
}

/* `v`, shortened if its norm exceeds `most`. */
static inline ffx_spatial spatial_limited(ffx_spatial v, double most)
{
    const double norm = spatial_norm(v);
    return spatial_scale(&v, norm > most ? most / norm : 1);
}
#endif

/* The velocity of the body's point that lies `arm` from the reference point. */
static inline ffx_precise spatial_velocity_at(const ffx_spatial *velocity, ffx_precise arm)
{
    return d3_add_scaled(d3_load(velocity->linear), d3_cross(d3_load(velocity->angular), arm), 1);
}

/* The same velocity, referred to the point that lies `arm` from the present reference point. */
static inline ffx_spatial spatial_moved(ffx_spatial velocity, ffx_precise arm)
{
    d3_store(velocity.linear, spatial_velocity_at(&velocity, arm));
    return velocity;
}

/* Adds to `sum` an impulse that acts `arm` from the reference point. */
static inline void spatial_add_at(ffx_spatial *sum, ffx_precise arm, ffx_precise impulse)
{
    ffx_spatial term;
    d3_store(term.linear, impulse);
    d3_store(term.angular, d3_cross(arm, impulse));
    spatial_add(sum, &term);
}

/* a + b * factor */
static inline ffx_spatial32 spatial32_add_scaled(ffx_spatial32 a, ffx_spatial32 b, float factor)
{
    return (ffx_spatial32){v3_add_scaled(a.linear, b.linear, factor),
                           v3_add_scaled(a.angular, b.angular, factor)};
}

/* spatial_velocity_at in floats. */
static inline ffx_vec3 spatial32_velocity_at(ffx_spatial32 velocity, ffx_vec3 arm)
{
    return v3_add(velocity.linear, v3_cross(velocity.angular, arm));
}

#endif
