/* The impulse of a contact in one substep. The device compiles this too.
 *
 * It starts from zero in every substep, and needs no warm start: what one sweep leaves undone shows
 * as an overlap, which the next substeps push against. So a stack rests on overlaps of microns. */
#ifndef FFX_CLOTH_HELD_HOLD_MATH_H
#define FFX_CLOTH_HELD_HOLD_MATH_H

#ifdef FFX_ON_DEVICE
#include "math/wide.clh"
#else
#include "math/wide.h"
#endif

/* The fraction of an overlap that a substep removes. */
#define FFX_PUSH_STIFFNESS 0.5f

typedef struct wide_held_contact {
    wide3 normal;
    wide3 velocity; /* Relative to the obstacle. */
    wide gap;       /* Metres at the start of the substep; negative for an overlap. */
    wide friction;
    wide share; /* Of the friction, that is applied. */
    wide push;  /* The greatest speed at which an overlap opens. */
} wide_held_contact;

/* The change of the relative velocity that keeps the gap open, and lies in the friction cone.
 * `rate` is one over the substep. */
FFX_INLINE wide3 ffx_held_velocity_change(const wide_held_contact *contact, float rate)
{
    const wide gap = contact->gap;
    const wide closing = wide_max(wide_max(gap, FFX_PUSH_STIFFNESS * gap) * rate, -contact->push);
    const wide along = wide3_dot(contact->velocity, contact->normal);
    const wide stopped = wide_positive_part(-along - closing);
    const wide3 across = wide3_add_scaled(contact->velocity, contact->normal, -along);
    /* Where this is 0 / 0, or infinity times 0, the minimum is 1. */
    const wide braked =
        wide_min(contact->friction * stopped / wide_sqrt(wide3_dot(across, across)), wide_set(1));
    return wide3_add_scaled(wide3_scale(contact->normal, stopped), across,
                            -braked * contact->share);
}

#endif
