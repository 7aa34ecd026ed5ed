/* Cloth as the rest of the library sees it. Whoever drives it through one public step calls
 *
 *     ffx_cloth_begin_step(cloth);
 *     any number of ffx_cloth_advance and ffx_cloth_push
 *     ffx_cloth_end_step(cloth);      after a failure too
 *
 * These work on the host's arrays, and none of them allocates. */
#ifndef FFX_CLOTH_CLOTH_H
#define FFX_CLOTH_CLOTH_H

#include "bodies/colliders.h"
#include "core/stages.h"
#include "math/vec.h"

#include "cloth/bending/bending.h"
#include "cloth/self_collision/patches.h"
#include "cloth/springs/springs.h"
#include "cloth/topology.h"

/* A record of four floats, which one vector load fetches. */
typedef struct ffx_cloth_vector {
    ffx_vec3 xyz;
    float w;
} ffx_cloth_vector;

/* The pin that is nearest to a vertex along the fabric, and how far that is at rest. */
typedef struct ffx_tether {
    uint32_t pin;
    float length; /* Infinite if its piece has no pin. */
} ffx_tether;

typedef struct ffx_tethers {
    ffx_tether *of_vertex;
    uint32_t *pin; /* These two hold the same per place (see springs.h). */
    float *length;
    uint32_t *queue;
    bool *queued;
    bool stale;
} ffx_tethers;

/* Where a pin is going. */
typedef struct ffx_pin_target {
    ffx_vec3 target;  /* The velocity, if it keeps that. */
    bool fresh;       /* Set since the cloth was last stepped. */
    double time_left; /* 0 if it stands, and infinite if it keeps its velocity. */
} ffx_pin_target;

/* Scratch for a run of substeps, in the blocks of springs.h. */
typedef struct ffx_packed_vertices {
    float *position; /* From the run's origin; w is the inverse mass. */
    float *velocity, *old_velocity;
    float *delta_v;   /* The velocity that the loads add in a substep. */
    float *displacement; /* Since the run began. */
} ffx_packed_vertices;

/* What has changed since the device last got it. */
typedef struct ffx_cloth_changes {
    bool material, pins, forces;
} ffx_cloth_changes;

/* Arrays are per vertex, in the caller's order, and never move. Position, velocity, load and carry
 * end in one more record, of zeros, for padding. With a device, position and velocity are stale
 * without ffx_cloth_fetch. */
struct ffx_cloth {
    ffx_handle handle;
    ffx_cloth_config config;
    size_t vertex_count;
    ffx_cloth_topology topology; /* Triangles and edges. */
    uint64_t fingerprint;        /* Of the mesh. */

    /* w is the inverse mass. It is 0 for pinned and for unused vertices. */
    ffx_cloth_vector *position;
    ffx_cloth_vector *velocity; /* w is 0. A pinned vertex has its pin's. */
    float *mass;                /* kg; 0 only for unused vertices. */
    float *area;                /* m^2 at rest. */
    bool *pinned;
    size_t pin_count;
    double stable_substep; /* Seconds. ffx_cloth_advance cuts longer times into such substeps. */

    ffx_colliders colliders;
    ffx_cloth_patches patches;
    struct ffx_cloth_group *group; /* Of itself alone, for ffx_cloth_step. */
    struct ffx_gpu_cloth *mirror;  /* NULL without a device. */
    ffx_cloth_changes changes;

    /* The rest is the solver's own. */
    ffx_springs springs;
    ffx_bending bending;
    ffx_tethers tethers;
    ffx_packed_vertices packed;
    float last_substep; /* Seconds; 0 if the springs' warm start is not to be used. */
    ffx_pin_target *glides;
    bool pins_move;          /* False if none does. */
    ffx_vec3 *applied_force; /* From ffx_cloth_set_forces. */
    bool has_applied_force;
    ffx_cloth_vector *load;     /* Newtons from outside the fabric. */
    ffx_cloth_vector *residual;    /* Motion that was too small to change the position yet. */
    ffx_cloth_vector *reaction; /* Impulse on the pins that is not in pin_impulse yet. */
    ffx_cloth_vector *saved_position, *saved_velocity;
    ffx_cloth_vector *air_force; /* Per triangle, on each of its corners. */
    double pin_impulse[3];
    double advanced;
    uint32_t substeps;
    ffx_stages stages;
};

/* In the order of the stage names. */
enum {
    FFX_CLOTH_STAGE_LOADS,
    FFX_CLOTH_STAGE_SPRINGS,
    FFX_CLOTH_STAGE_CONTACT,
};

/* Brings positions and velocities up to date on the host. Threads may call it at once. */
ffx_status ffx_cloth_fetch(const ffx_cloth *cloth);
/* The same for the whole state, which the host may then change. */
ffx_status ffx_cloth_take(ffx_cloth *cloth);

/* Zeroes the stats and the pins' force. */
void ffx_cloth_begin_step(ffx_cloth *cloth);

/* Advances by `dt` seconds, in as many substeps as that takes, under gravity, the air and a steady
 * `force` in newtons on each vertex (or NULL). Force on a pinned vertex goes to the pins. It does
 * not report progress. It fails with FFX_ERROR_UNSTABLE or FFX_ERROR_LIMIT and stays finite. */
ffx_status ffx_cloth_advance(ffx_cloth *cloth, double dt, const ffx_vec3 *force);

void ffx_cloth_end_step(ffx_cloth *cloth);

/* Applies an impulse in N s; on a pinned vertex it goes to the pins. Threads may push different
 * vertices at once. */
static inline void ffx_cloth_push(ffx_cloth *cloth, size_t vertex, ffx_vec3 impulse)
{
    ffx_vec3 *velocity = &cloth->velocity[vertex].xyz, *reaction = &cloth->reaction[vertex].xyz;
    if (cloth->pinned[vertex])
        *reaction = v3_add(*reaction, impulse);
    else
        *velocity = v3_add_scaled(*velocity, impulse, cloth->position[vertex].w);
}

#endif
