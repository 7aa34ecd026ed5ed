/* The exchange of momentum between a liquid and a movable boundary, on either processor.
 *
 * Within one substep of the liquid, the boundary and the particles in contact with it take several
 * short contact substeps together. contact/penalty.h says why. */
#ifndef FFX_CONTACT_EXCHANGE_H
#define FFX_CONTACT_EXCHANGE_H

#include "contact/boundary.h"
#include "contact/penalty_units.h"

/* The maximum and the RMS of the contacts' squared frequencies, in 1/s^2, or 0 with no contact. */
typedef struct ffx_penalty_rates {
    double highest, root_mean_square;
} ffx_penalty_rates;

/* The passes of the exchange. `job` is what was given to ffx_exchange_run. */
typedef struct ffx_exchange_passes {
    /* Copies the particles' motion into the contacts, and measures their stiffness over `dt`. */
    ffx_status (*load_flow)(void *job, float dt, ffx_penalty_rates *rates);
    /* Updates each contact's force, and sums these at the vertices. It changes no particle. */
    void (*apply_forces)(void *job, ffx_contact_substep substep);
    /* Advances the boundary under the forces from apply_forces. */
    ffx_status (*advance_boundary)(void *job, double dt);
    /* Waits for a device. If a buffer was too small, it grows that, rewinds the boundary and sets
     * `redo`. NULL on the CPU. */
    ffx_status (*check)(void *job, bool *redo);
    /* Adds the contacts' changes of velocity to the particles, and keeps the forces for the next
     * preload. */
    void (*store_flow)(void *job);
} ffx_exchange_passes;

/* Advances the boundary by `dt` seconds, and corrects the particles' velocities. `friction_rate` is
 * the share of its slip that a particle loses in a second. On failure no particle has changed. */
ffx_status ffx_exchange_run(const ffx_exchange_passes *passes, void *job, ffx_boundary *boundary,
                            double dt, float friction_rate);

#endif
