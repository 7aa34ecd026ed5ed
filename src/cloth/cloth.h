/* A cloth's state, as the rest of the library sees it. cloth/group.h advances it. */
#ifndef FFX_CLOTH_CLOTH_H
#define FFX_CLOTH_CLOTH_H

#include "bodies/colliders.h"
#include "cloth/bending/bending.h"
#include "cloth/dynamics/packed.h"
#include "cloth/mesh/welds.h"
#include "cloth/self_collision/patches.h"
#include "cloth/sleep/sleep.h"
#include "cloth/springs/springs.h"
#include "cloth/ties/jumps.h"
#include "cloth/ties/ties.h"
#include "cloth/topology.h"
#include "core/stages.h"
#include "exec/device/records.h"
#include "exec/residency.h"

/* The longest run, in seconds: the loads are held constant for that long. Default fabric takes
 * about 20 ms to follow a wind of 15 m/s. */
#define FFX_CLOTH_LONGEST_RUN 0.002

/* The pin that is nearest to a vertex along the springs, and how far that is at rest. */
typedef struct ffx_tether {
    uint32_t pin;
    float length; /* Metres; infinite if no pin is connected to the vertex. */
} ffx_tether;

typedef struct ffx_tethers {
    ffx_tether *of_vertex;
    uint32_t *pin; /* `pin` and `length` are `of_vertex` again, per packed vertex. */
    float *length;
    uint32_t *queue; /* `queue` and `queued` are scratch for the shortest-path search. */
    bool *queued;
    bool stale; /* The pins have changed since the tethers were found. */
} ffx_tethers;

/* Where a pin is going. */
typedef struct ffx_pin_target {
    ffx_vec3 target;  /* A position, or a velocity if `time_left` is infinite. */
    bool fresh;       /* The target was set after the cloth's last step. */
    double time_left; /* Seconds until the pin arrives; 0 if it stands still. */
} ffx_pin_target;

/* What ffx_cloth_group_rewind restores of a cloth, besides its vertices. */
typedef struct ffx_cloth_mark {
    double advanced;
    uint32_t substeps;
    float last_substep, overstrain, knee_shift;
    bool pins_move;
    double pin_impulse[3];
} ffx_cloth_mark;

/* Which inputs have changed since they were last uploaded to the device. */
typedef struct ffx_cloth_changes {
    bool material, pins, forces;
} ffx_cloth_changes;

/* The parts of a cloth's `residency`. */
enum {
    FFX_CLOTH_VERTICES = 1, /* Positions, velocities, residuals and reactions. */
    FFX_CLOTH_WARM_START = 2,
};

/* Arrays are per vertex, in the caller's order. Those of the state never move. Position, velocity,
 * load and residual end in one more record, of zeros, which padding lanes read. */
struct ffx_cloth {
    ffx_handle handle;
    ffx_cloth_config config;
    size_t vertex_count;
    ffx_mesh *source; /* A copy of the caller's mesh. */
    ffx_cloth_welds welds;
    ffx_cloth_topology topology;
    uint64_t revision; /* Rises whenever the tables of mesh/tables.h are replaced. */
    /* During a restore: the cloth whose tables this one is to adopt, or NULL if it keeps its own.
     */
    const ffx_cloth *restored;
    uint64_t fingerprint; /* Of the mesh. */
    float *mass;          /* kg; 0 only for vertices of no triangle. */
    float *area;          /* m^2 at rest. */
    ffx_colliders colliders;

    /* The state. Outside a step, use it through ffx_cloth_read_access or ffx_cloth_write_access. */
    ffx_vec4 *position; /* w is the inverse mass, and 0 for pinned and unused vertices. */
    ffx_vec4 *velocity; /* w is 0. A pinned vertex has its pin's. */
    ffx_vec4 *residual; /* Motion that was too small to change the position yet. */
    ffx_vec4 *reaction; /* N s on the pins that are not in pin_impulse yet. */
    ffx_residency residency;
    ffx_cloth_sleep sleep;

    /* Constraints. */
    ffx_springs springs;
    ffx_bending bending;
    ffx_tethers tethers;
    ffx_cloth_patches patches;
    ffx_cloth_ties ties;
    ffx_pin_history pin_history;
    /* The setting, or more if the pins are further apart than that allows. 0 is no limit. */
    float strain_limit;
    double stable_substep; /* Seconds. */
    float last_substep;    /* Seconds; 0 if the springs' warm start is not to be used. */
    /* The strain beyond the limit that the next run expects, which shortens its substeps; 0 if that
     * is below the limit's knee. */
    float overstrain;
    float knee_shift; /* The strain by which that knee is raised; 0 without overstrain. */

    /* Pins and forces. */
    bool *pinned;
    size_t pin_count;
    ffx_pin_target *pin_targets;
    ffx_vec3 *given_force;   /* From ffx_cloth_set_forces. */
    ffx_vec3 *applied_force; /* The same, with each weld's sum on its representative. */
    bool has_applied_force;
    bool pins_move; /* If false, no pin moves. If true, some may. */

    /* Scratch for a step. */
    struct ffx_cloth_group *group; /* A group of just this cloth, for ffx_cloth_step. */
    ffx_cloth_mark mark;
    ffx_packed_vertices packed;
    ffx_vec4 *load;                            /* Newtons from outside the fabric. */
    ffx_vec4 *air_force;                       /* Per triangle: newtons on each of its corners. */
    ffx_vec4 *saved_position, *saved_velocity; /* At the start of the run. */

    struct ffx_gpu_cloth *mirror; /* NULL without a device. */
    ffx_cloth_changes changes;

    /* Stats of the last step. */
    double pin_impulse[3]; /* N s on all pins together. */
    double advanced;
    uint32_t substeps;
    float max_strain, max_speed; /* Used only while the state is on the device. */
    ffx_stages stages;
};

/* The timed stages, in the order of stage_names in cloth.c. */
enum {
    FFX_CLOTH_STAGE_LOADS,
    FFX_CLOTH_STAGE_SPRINGS,
    FFX_CLOTH_STAGE_CONTACT,
};

/* The vertices on the host, valid until the cloth next changes. */
typedef struct ffx_cloth_view {
    const ffx_vec4 *position, *velocity;
} ffx_cloth_view;

/* Downloads the vertices if only the device has them. Threads may call it concurrently. */
ffx_status ffx_cloth_read_access(const ffx_cloth *cloth, ffx_cloth_view *view);
/* Makes the whole state valid on the host alone, which may then change it. */
ffx_status ffx_cloth_write_access(ffx_cloth *cloth);

/* Fills in defaults, and checks every setting. */
ffx_status ffx_cloth_read_config(ffx_cloth_config *config, const ffx_cloth_config *theirs);
/* Whether two configs give the same masses and stiffnesses. */
bool ffx_cloth_same_material(const ffx_cloth_config *a, const ffx_cloth_config *b);
/* Sets masses and stiffnesses from the config, and finds the longest stable substep. */
void ffx_cloth_apply_material(ffx_cloth *cloth);
/* Adopts a checked config. A change of material needs write access. */
void ffx_cloth_use_config(ffx_cloth *cloth, const ffx_cloth_config *config);

/* Check a caller's arrays: `count` indices of vertices, and one vector for each vertex. */
ffx_status ffx_cloth_check_indices(const ffx_cloth *cloth, const char *name,
                                   const uint32_t *indices, size_t count);
ffx_status ffx_cloth_check_per_vertex(const ffx_cloth *cloth, const char *name,
                                      const ffx_vec3 *vectors, size_t count);
/* Pins a vertex and stops it, or lets it go. It needs write access. */
void ffx_cloth_set_pinned(ffx_cloth *cloth, uint32_t vertex, bool pinned);

/* Sets `applied_force` from `given_force`. */
void ffx_cloth_gather_forces(ffx_cloth *cloth);
/* In metres: the setting, or its default for this mesh. */
float ffx_cloth_thickness(const ffx_cloth *cloth);

/* Zeroes the stats and the impulse on the pins. */
void ffx_cloth_reset_stats(ffx_cloth *cloth);
/* Comes before the cloth joins a group for a step of `dt` seconds. It may replace the tables. */
ffx_status ffx_cloth_prepare_step(ffx_cloth *cloth, double dt);
/* FFX_ERROR_LIMIT if `dt` seconds would take too many substeps. */
ffx_status ffx_cloth_check_substep_count(const ffx_cloth *cloth, double dt);

static inline float ffx_cloth_inverse_mass(const ffx_cloth *cloth, size_t vertex)
{
    const float mass = cloth->mass[vertex];
    return cloth->pinned[vertex] || mass == 0 ? 0 : 1 / mass;
}

/* Applies an impulse in N s during a step on the CPU. On a pinned vertex it goes to the pins.
 * Threads may call it for different vertices at once. */
static inline void ffx_cloth_apply_impulse(ffx_cloth *cloth, size_t vertex, ffx_vec3 impulse)
{
    ffx_vec3 *velocity = &cloth->velocity[vertex].xyz, *reaction = &cloth->reaction[vertex].xyz;
    if (cloth->pinned[vertex])
        *reaction = v3_add(*reaction, impulse);
    else
        *velocity = v3_add_scaled(*velocity, impulse, cloth->position[vertex].w);
}

#endif
