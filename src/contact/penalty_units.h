/* The scales and times that contacts with cloth work with. The device compiles this too. */
#ifndef FFX_CONTACT_PENALTY_UNITS_H
#define FFX_CONTACT_PENALTY_UNITS_H

typedef struct ffx_penalty_units {
    float spacing, mass; /* A particle's spacing in metres, and its mass in kg. */
    float weight;        /* m/s^2: gravity, but at least the earth's. */
} ffx_penalty_units;

/* One contact substep. `elapsed` and `length` are its start and length within the liquid's `whole`
 * substep, in seconds. */
typedef struct ffx_contact_substep {
    float elapsed, length, whole;
    float friction_rate; /* The share of its slip that a particle loses in a second. */
} ffx_contact_substep;

#endif
