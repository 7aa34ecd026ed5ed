/* Derives a step's constants (ffx_sph_model) from the settings, and limits its substeps. */
#ifndef FFX_SPH_MODEL_H
#define FFX_SPH_MODEL_H

#include "particles/particles.h"
#include "sph/model_math.h"

ffx_sph_model ffx_sph_model_of(const ffx_sph_config *config, const ffx_particles *set);

/* Sets the neighbour lists' `skin` and `reach`, given that nothing moves over `move` metres in a
 * substep. The `last` substep of a step needs no skin. */
void ffx_sph_choose_skin(ffx_sph_model *model, float move, bool last);

/* The scales of the flow that limit a substep. */
typedef struct ffx_sph_scales {
    float speed;      /* m/s: of the fastest particle, jet, collider or cloth. */
    float pressure;   /* DFSPH only: the pressure in the deepest liquid, in m^2/s^2. */
    float mass_ratio; /* The most liquid that touches a free body, per unit of the body's mass. */
} ffx_sph_scales;

/* The longest stable substep in seconds, apart from surface tension. */
double ffx_sph_stable_substep(const ffx_sph_model *model, ffx_sph_scales scales);

#endif
