/* One short substep of a contact's force. The includer supplies the wide float, and
 * contact/penalty_force_math.h over it. The device compiles this too. */
#ifndef FFX_CONTACT_PENALTY_SUBSTEP_MATH_H
#define FFX_CONTACT_PENALTY_SUBSTEP_MATH_H

#include "contact/penalty_units.h"

/* One contact in each lane. ffx_penalty explains the fields. */
typedef struct wide_contact {
    wide3 normal, origin, velocity, change;
    wide gap, shift, load, load_stiffness, preload, force, mobility;
} wide_contact;

FFX_INLINE wide3 blend_corners(const wide3 corners[3], wide u, wide v)
{
    const wide3 offset = wide3_add_scaled(wide3_scale(wide3_sub(corners[1], corners[0]), u),
                                          wide3_sub(corners[2], corners[0]), v);
    return wide3_add(corners[0], offset);
}

/* The contact's next force: one Jacobi step of backward Euler from the last force, so damping is
 * stable on light cloth. */
FFX_INLINE wide next_force(ffx_penalty_units units, const wide_contact *contact, wide gap,
                           wide approach, float length)
{
    const float unit = PENALTY_DEPTH * units.spacing;
    const float damping_time = PENALTY_DAMPING_TIME * sqrtf(units.spacing / units.weight);
    const wide stiffest = 0.5f / (length * length * contact->mobility);
    const wide overlap = wide_positive_part(PENALTY_GAP * units.spacing - gap);
    const wide depth = wide_min(overlap * (1 / unit), wide_set(PENALTY_GAP / PENALTY_DEPTH));
    const wide spring = wide_min(units.weight * penalty_force(depth), stiffest * overlap);

    const wide load_stiffness = wide_min(contact->load_stiffness, stiffest);
    const wide load = wide_positive_part(contact->load + load_stiffness * (contact->gap - gap));
    const wide stiffness =
        wide_min(wide_keep(overlap > 0, units.weight / unit * penalty_stiffness(depth)) +
                     wide_keep(load > 0, load_stiffness),
                 stiffest);

    const wide wanted = spring + load + stiffness * damping_time * approach;
    return wide_positive_part(contact->force +
                              (wanted - contact->force) / (1 + length * (length + damping_time) *
                                                                   contact->mobility * stiffness));
}

/* Updates `force` and `change`, from the position and velocity of the closest point. Returns the
 * acceleration that the cloth gives the particle. */
FFX_INLINE wide3 step_contact(ffx_penalty_units units, ffx_contact_substep substep,
                              wide_contact *contact, wide3 closest, wide3 closest_velocity)
{
    const wide3 normal = contact->normal, velocity = wide3_add(contact->velocity, contact->change);
    /* This path ends where the liquid's own advection will put the particle. */
    const wide3 offset =
        wide3_add_scaled(wide3_sub(contact->origin, closest), velocity, wide_set(substep.elapsed));
    const wide gap = wide3_dot(offset, normal) + contact->shift * (substep.elapsed / substep.whole);
    const wide3 relative_velocity = wide3_sub(closest_velocity, velocity);
    const wide approach = wide3_dot(relative_velocity, normal);
    contact->force = next_force(units, contact, gap, approach, substep.length);

    /* Friction fades out by one spacing, and never takes more than half of the slip at once. */
    const wide friction_rate =
        wide_min(substep.friction_rate * wide_clamp(2 - gap * (2 / units.spacing), 0, 1),
                 0.5f / (substep.length * contact->mobility));
    const wide3 acceleration = wide3_add_scaled(wide3_scale(relative_velocity, friction_rate),
                                                normal, contact->force - friction_rate * approach);
    contact->change =
        wide3_add_scaled(contact->change, wide3_add_scaled(acceleration, normal, -contact->preload),
                         wide_set(substep.length));
    return acceleration;
}

#endif
