/* A cloth's ties, as contacts for one run. The device compiles this too. */
#ifndef FFX_CLOTH_OBSTACLES_TIE_MATH_H
#define FFX_CLOTH_OBSTACLES_TIE_MATH_H

#include "cloth/collision/contact_math.h"
#include "cloth/obstacles/pair_math.h"
#include "cloth/ties/ties.h"

#define STITCH_BRAKING_TIME 0.005f /* Seconds. */

static inline ffx_found_contact anchor_at(uint32_t vertex, ffx_vec3 goal, ffx_vec3 velocity)
{
    return (ffx_found_contact){.kind = FFX_CONTACT_ANCHOR,
                               .count = 1,
                               .vertex = {vertex},
                               .weight = {1},
                               .point = goal,
                               .velocity = velocity,
                               .friction = INFINITY};
}

/* `e` is for one of the cloth's own colliders, whose sweep ends with the run. */
static inline ffx_found_contact attachment_contact(const collider_pair *e,
                                                   ffx_attachment attachment)
{
    const ffx_attached_point place = ffx_attachment_place(e->collider, attachment);
    return anchor_at(attachment.vertex, ffx_posed_to_world(&e->now, place.point),
                     velocity_of_surface(e, place.point, place.velocity));
}

/* A run's part of the step. */
typedef struct skin_time {
    float length, step; /* Seconds. */
    float fraction;     /* Of the step, at the run's end. */
} skin_time;

/* Whether vertex `i` would end the run near the bound of its skin, which the contact then stands
 * for. A ball that is too small for a plane to do that is taken as a point. */
static inline bool find_skin_contact(uint32_t i, ffx_vec4 from, ffx_vec4 to, skin_time time,
                                     ffx_vec3 start, ffx_vec3 motion, float thickness,
                                     ffx_found_contact *contact)
{
    const ffx_vec3 centre = v3_lerp(from.xyz, to.xyz, time.fraction);
    const ffx_vec3 inward = v3_sub(centre, v3_add(start, motion));
    const float distance = v3_length(inward);
    *contact = anchor_at(i, centre, v3_scale(v3_sub(to.xyz, from.xyz), 1 / time.step));
    if (to.w < FFX_STRAY_DISTANCE * thickness)
        return true;
    if (!(distance > max_f(to.w - thickness, 0)))
        return false;
    contact->kind = FFX_CONTACT_VERTEX;
    contact->friction = 0;
    contact->normal = v3_scale(inward, 1 / distance);
    contact->separation =
        to.w - distance -
        v3_dot(contact->normal, v3_add_scaled(motion, contact->velocity, -time.length));
    return true;
}

/* The motion that takes a vertex to its tie, if it would break that. */
static inline ffx_vec3 motion_within_tie(const ffx_found_contact *tie, ffx_vec3 start,
                                         ffx_vec3 motion, float length)
{
    if (tie->kind == FFX_CONTACT_ANCHOR)
        return v3_sub(tie->point, start);
    const float height =
        tie->separation + v3_dot(tie->normal, v3_add_scaled(motion, tie->velocity, -length));
    return v3_add_scaled(motion, tie->normal, max_f(-height, 0));
}

/* A stitch gives its ends a velocity towards each other, and so also damps their swing. As a rope
 * whose direction is held for a run, a short one would be unstable. */
static inline ffx_found_contact stitch_contact(ffx_stitch stitch, ffx_vec3 a, ffx_vec3 b,
                                               float thickness)
{
    const float spare = v3_distance(a, b) - FFX_STITCH_GAPS * thickness;
    const float speed = clamp_f(spare / STITCH_BRAKING_TIME, 0, FFX_STITCH_SPEED);
    return (ffx_found_contact){.kind = FFX_CONTACT_STITCH,
                               .count = 2,
                               .vertex = {stitch.a, stitch.b},
                               .weight = {1, -1},
                               .velocity = v3_scale(v3_unit(v3_sub(b, a)), speed),
                               .friction = INFINITY};
}

#endif
