/* A step in progress. Its schedule is the same on the CPU and on a device; its passes are not. */
#ifndef FFX_SPH_STEP_H
#define FFX_SPH_STEP_H

#include "core/substeps.h"
#include "sph/sph.h"

typedef struct ffx_sph_job {
    const struct ffx_sph_passes *passes;
    ffx_sph *sph;
    ffx_context *context;
    ffx_particles *set;
    ffx_boundary *boundary; /* May be NULL. */
    size_t most_particles;  /* With those that wait in a nozzle. */
    ffx_substeps time;
    float dt;           /* Of the substep. */
    float liquid_speed; /* Of the fastest particle. */
    float solid_speed;  /* Bounds how fast colliders close in on any particle in this substep. */
    ffx_box wet;        /* Holds the liquid as the substep begins, if any collider moves. */
    /* Metres since the last search: bounds for any particle, and for any solid or sample. */
    float liquid_travel, other_travel;
} ffx_sph_job;

typedef struct ffx_sph_passes {
    /* Makes room, before new liquid is checked. It changes no particle. */
    ffx_status (*prepare)(ffx_sph_job *now);
    /* Moves particles out of walls and solids, and sets liquid_speed. */
    ffx_status (*begin)(ffx_sph_job *now);
    ffx_dfsph_moments (*moments)(const ffx_sph_job *now);
    ffx_box (*bounds)(const ffx_sph_job *now); /* Of the particles. */
    /* Of the part that could reach the liquid. */
    float (*boundary_speed)(const ffx_sph_job *now);
    /* Sorts the particles, which may have grown in number, and lists their neighbours. */
    ffx_status (*search)(ffx_sph_job *now);
    /* Calls ffx_sph_moved, and adds further corrections to liquid_travel. */
    ffx_status (*substep)(ffx_sph_job *now, bool searched);
} ffx_sph_passes;

/* Takes all the substeps. */
ffx_status ffx_sph_run(ffx_sph_job *now);

/* Books a substep's motion, or fails if the liquid has flown apart. */
ffx_status ffx_sph_moved(ffx_sph_job *now, ffx_sph_motion motion);

/* Each chooses the passes, and calls ffx_sph_run. */
ffx_status ffx_sph_run_on_cpu(ffx_sph_job *now);
ffx_status ffx_sph_run_on_device(ffx_sph_job *now);

void ffx_gpu_sph_free(struct ffx_gpu_sph *solver);

#endif
