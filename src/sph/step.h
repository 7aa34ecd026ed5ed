/* A step of SPH in progress, and the tables of passes that the CPU and the device each implement.
 * sph/step.c chooses the substeps, and sph/substep.c calls the passes in order. */
#ifndef FFX_SPH_STEP_H
#define FFX_SPH_STEP_H

#include "core/substeps.h"
#include "sph/sph.h"

/* The argument of every pass. */
struct ffx_sph_job {
    const struct ffx_sph_passes *passes;
    ffx_context *context;
    ffx_particles *set;
    ffx_sph *sph;
    /* Parts of `sph` that nearly every pass needs. */
    ffx_sph_model *model;
    ffx_sph_liquid *liquid;
    ffx_sph_solids *solids;

    ffx_boundary *boundary; /* NULL if the step has no cloth. */
    const ffx_sph_boundary_passes *boundary_passes;

    size_t most_particles; /* Including emitted particles that are still to enter. */
    ffx_substeps time;
    float dt;           /* The length of this substep, in seconds. */
    bool searched;      /* The neighbour lists were rebuilt for this substep. */
    float liquid_speed; /* The speed of the fastest particle, in m/s. */
    float solid_speed;  /* Bounds how fast colliders close in on any particle in this substep. */
    ffx_box wet;        /* Bounds the liquid as the substep begins. Set only with colliders. */
    /* Upper bounds on the metres moved since the last neighbour search: by any particle, and by any
     * collider or cloth. */
    float liquid_travel, other_travel;
};

/* Each pass charges its own time to a stage. */
typedef struct ffx_sph_passes {
    /* Reserves memory, before emitted liquid is checked. It changes no particle. */
    ffx_status (*prepare)(ffx_sph_job *job);
    /* Moves particles out of walls and colliders, and sets liquid_speed. */
    ffx_status (*begin_step)(ffx_sph_job *job);
    ffx_sph_means (*means)(const ffx_sph_job *job);
    ffx_box (*bounds)(const ffx_sph_job *job); /* The particles' bounding box. */
    /* Sorts the particles, which may have grown in number, and lists their neighbours. */
    ffx_status (*find_neighbours)(ffx_sph_job *job);

    /* Comes first in a substep. Lists each particle's contacts with walls and colliders, and sets
     * the density that they add. After a search it drops the pairs that a thin collider separates.
     */
    ffx_status (*find_solid_contacts)(ffx_sph_job *job);
    /* Compressible methods: the density, and the pressure from the equation of state. */
    void (*compute_pressure)(ffx_sph_job *job);
    /* Compressible methods: next_velocity from gravity, pressure and explicit viscosity. */
    void (*apply_forces)(ffx_sph_job *job);
    /* Gives coincident particles small opposite pushes, or they would never part. */
    void (*separate_coincident)(ffx_sph_job *job);
    /* Gives the colliders the prediction's pressure on their true areas, less what
     * apply_wall_friction will give them for it. */
    ffx_status (*load_wetted_areas)(ffx_sph_job *job);
    /* Adds the solids' friction and damping to next_velocity. Colliders get the reaction to both
     * and to the prediction's pressure, and bodies get gravity. */
    ffx_status (*apply_wall_friction)(ffx_sph_job *job);
    ffx_status (*apply_tension)(ffx_sph_job *job);
    const ffx_viscosity_passes *viscosity;
    const ffx_dfsph_passes *dfsph;

    /* Places the colliders at the end of the substep, and sets solid_speed. */
    ffx_status (*move_colliders)(ffx_sph_job *job);
    /* Sets next_position, inside the walls. Either this pass or `commit` calls
     * ffx_sph_record_motion. */
    ffx_status (*advect)(ffx_sph_job *job);
    /* Projects next_position and next_velocity out of the colliders. */
    void (*confine)(ffx_sph_job *job, bool after_ccd);
    /* Copies next_position and next_velocity into the set. On failure the set is unchanged. */
    ffx_status (*commit)(ffx_sph_job *job);
    void (*advance_nozzles)(ffx_sph_job *job);
} ffx_sph_passes;

/* Advances the liquid, the colliders and the boundary by job->dt. */
ffx_status ffx_sph_substep(ffx_sph_job *job);

/* Records a substep's highest speed in m/s and longest move in metres. Fails if the liquid has
 * blown up. */
ffx_status ffx_sph_record_motion(ffx_sph_job *job, float speed, float move);

/* Takes all the substeps of a step with these passes. */
ffx_status ffx_sph_run(ffx_sph_job *job, const ffx_sph_passes *passes);

/* Each makes the particles valid on its processor, and calls ffx_sph_run with its passes. */
ffx_status ffx_sph_run_on_cpu(ffx_sph_job *job);
ffx_status ffx_sph_run_on_device(ffx_sph_job *job);

void ffx_gpu_sph_free(struct ffx_gpu_sph *solver);

/* On the CPU, charges the time since the last lap to `stage`. */
static inline void ffx_sph_lap(const ffx_sph_job *job, int stage)
{
    ffx_stages_lap(&job->sph->stages, stage);
}

/* Whether this substep needs load_wetted_areas. */
static inline bool ffx_sph_loads_areas(const ffx_sph_job *job)
{
    return job->model->most_interior > 0 && job->solids->colliders.count > 0;
}

#endif
