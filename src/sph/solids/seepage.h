/* The film between a body and another solid. Its load is found on the host once a step, from the
 * pressures that the last step left, so the CPU and the device share it. */
#ifndef FFX_SPH_SOLIDS_SEEPAGE_H
#define FFX_SPH_SOLIDS_SEEPAGE_H

#include "bodies/seepage/seepage.h"
#include "geometry/bvh/bvh.h"
#include "sph/liquid.h"
#include "sph/solids/wetted_load_math.h"

/* Zeroed, it is ready for use. */
typedef struct ffx_sph_seepage {
    ffx_seepage film;
    ffx_box *blocks; /* The bounds of runs of particles, which lie close together. */
    ffx_bvh tree;    /* Of `blocks`. */
    /* By collider, and valid if the film has loads. A force is about the collider's position. */
    ffx_spatial *forces;
    ffx_wetted_film *films;
    ffx_vec3 *load_forces;  /* Per load of the film, in N. */
    float *patch_pressures; /* Per patch of the film: the mean, in Pa. */
} ffx_sph_seepage;

/* Each collider's film, or NULL if there is none. */
static inline const ffx_wetted_film *ffx_sph_films(const ffx_sph_seepage *seepage)
{
    return seepage->film.load_count > 0 ? seepage->films : NULL;
}

/* Finds the forces for a step. It may read the set back from a device, so it must come before
 * ffx_gpu_enter. */
ffx_status ffx_sph_find_seepage(const ffx_sph_job *job);
/* Gives the colliders this substep's impulse. It must come after their other explicit forces. */
ffx_status ffx_sph_apply_seepage(const ffx_sph_job *job);
void ffx_sph_seepage_free(ffx_sph_seepage *seepage);

#endif
