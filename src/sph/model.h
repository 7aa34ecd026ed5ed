/* Resolves a step's numbers, and the length of its substeps. */
#ifndef FFX_SPH_MODEL_H
#define FFX_SPH_MODEL_H

#include "particles/particles.h"
#include "sph/model_math.h"

ffx_sph_model ffx_sph_model_of(const ffx_sph_config *config, const ffx_particles *set);

/* Sets the neighbour lists' `skin` and `reach`, for things that go `move` metres in a substep. The
 * `last` substep of a step needs no skin. */
void ffx_sph_choose_skin(ffx_sph_model *model, float move, bool last);

/* The scales of the flow that limit a substep. */
typedef struct ffx_sph_scales {
    float speed;      /* Of the fastest thing. */
    float pressure;   /* In the deepest liquid, if that is incompressible. */
    float mass_ratio; /* The most liquid that touches a free body, per unit of the body's mass. */
} ffx_sph_scales;

/* The longest stable substep in seconds, apart from surface tension. */
double ffx_sph_stable_substep(const ffx_sph_model *model, ffx_sph_scales scales);

#endif
