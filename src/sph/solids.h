/* Walls and colliders. Each acts on a particle through its signed distance alone, as a mirror
 * would: it adds density, returns the particle's own pressure, and drags it by viscosity. */
#ifndef FFX_SPH_SOLIDS_H
#define FFX_SPH_SOLIDS_H

#include "geometry/colliders.h"
#include "sph/liquid.h"

/* A particle that may reach a solid before the next search. */
typedef struct ffx_sph_contact {
    uint32_t particle;
    uint32_t solid;  /* The domain's six walls, then the colliders. */
    ffx_vec3 normal; /* Out of the solid. */
    float distance;
    float slope; /* How fast the density that it adds falls along the normal, per metre. */
    ffx_vec3 impulse, angular_impulse; /* On a collider, since the search. */
} ffx_sph_contact;

/* Zeroed, it is ready for use. */
typedef struct ffx_sph_solids {
    ffx_colliders colliders;
    ffx_sph_contact *contacts; /* By particle. */
    size_t contact_count;
    uint32_t *first; /* Each particle's first contact. */
} ffx_sph_solids;

/* Lists the contacts of particles that have just been sorted. */
ffx_status ffx_sph_solids_find(ffx_context *context, const ffx_sph_model *model,
                               ffx_sph_solids *solids, ffx_sph_liquid *liquid);

/* Moves particles out of the solids as they are placed now, stops their approach, and measures
 * solid_cover. Returns the longest move. */
float ffx_sph_solids_resolve(const ffx_context *context, const ffx_sph_model *model,
                             ffx_sph_solids *solids, ffx_sph_liquid *liquid,
                             float *const position[3], float *const velocity[3]);

/* Adds the solids' pressure and viscous forces to next_velocity. */
void ffx_sph_solids_push(const ffx_context *context, const ffx_sph_model *model,
                         ffx_sph_solids *solids, ffx_sph_liquid *liquid, float dt);

/* Hands the contacts' impulses to the colliders, and empties the list. */
void ffx_sph_solids_flush(ffx_sph_solids *solids);

void ffx_sph_solids_free(ffx_sph_solids *solids);

#endif
