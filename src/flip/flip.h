/* The state of a FLIP solver (Zhu and Bridson 2005), and the stages of its substep. step.c has the
 * algorithm, and docs/methods/flip.md the equations.
 *
 * The pressure solve's unknown is p dt / (density h), so that its difference across a face is a
 * velocity. */
#ifndef FFX_FLIP_FLIP_H
#define FFX_FLIP_FLIP_H

#include "bodies/accumulator.h"
#include "bodies/seepage/seepage.h"
#include "core/stages.h"
#include "exec/sort.h"
#include "flip/cloth/cloth.h"
#include "grid/cut_cells/interpolation.h"
#include "grid/multigrid/poisson.h"
#include "math/vec.h"
#include "particles/emission_queue.h"
#include "spatial/neighbours.h"

/* APIC's velocity gradient in 1/s: component 3 a + b is d(velocity a) / d(position b). */
#define FLIP_AFFINE_ATTRIBUTE "ffx.affine"

/* 1 plus how freely a particle fell in its last substep (0 to 1), or 0 before its first substep.
 *
 * The integrator is a leapfrog, whose velocities lag the positions by half a substep. So that users
 * do not see this lag in free fall, the stored velocities lead by that fraction of half a substep's
 * gravity. */
#define FLIP_FALL_ATTRIBUTE "ffx.fall"

enum {
    MAX_CELLS_ALONG = 4000000,
    PAIRS = ROW / 2, /* Particles are sorted by tile, by row, then by pair of cells. */
    TILE_BINS = TILE_ROWS * PAIRS,
    TILE_SCRATCH = 34560, /* Floats that a worker needs for one tile's transfers. */
};

/* The largest relative density error that one substep removes, and its largest shift in cells. */
#define MAX_DRIFT 0.5f

typedef enum flip_stage {
    STAGE_SORT,
    STAGE_TO_GRID,
    STAGE_BOUNDARIES,
    STAGE_PRESSURE,
    STAGE_DRIFT,
    STAGE_EXTRAPOLATE,
    STAGE_TO_PARTICLES,
    STAGE_PUSH_APART,
    STAGE_FORCES,
    /* The stages below occur only with cloth. */
    STAGE_SIDES,
    STAGE_CONTACT,
    STAGE_CROSSING,
} flip_stage;

#define FLIP_LIQUID_STAGE_NAMES                                                                    \
    "sort", "to_grid", "boundaries", "pressure", "drift", "extrapolate", "to_particles",           \
        "push_apart", "forces"
#define FLIP_CLOTH_STAGE_NAMES "sides", "contact", "crossing"

/* The settings, resolved for the particle set that is being stepped. */
typedef struct flip_scales {
    int dimensions;
    float cell_size, radius; /* In metres. `radius` is the particles'. */
    float pic_time; /* Seconds in which the PIC part of the blend replaces a particle's velocity. */
    float clearance;       /* Metres that particles keep from solids. */
    float wave_time;       /* sqrt(cell_size / g), in seconds: the grid's own unit of time. */
    float particle_volume; /* One particle's volume, in cells. */
    /* spacing / (2 cell_size): the error of a node's volume at a wall, in cells, because a lattice
     * of particles ends up to half a spacing from where the wall is. */
    float wall_error;
    ffx_grid_frame frame;
    double cell_mass; /* The mass of a full cell at rest density, in kg. */
    ffx_vec3 gravity;
    ffx_box particle_bounds; /* Where particle centres may be. */
} flip_scales;

/* The particles, sorted by tile. */
typedef struct flip_bins {
    ffx_tile_table tiles; /* The tiles that hold particles. */
    ffx_sort sort;        /* TILE_BINS keys a tile. */
    uint32_t *keys;       /* Each particle's sort key. */
    /* By tile, in the order of `found`: what sorting the tiles adds to its sort keys. */
    uint32_t *renumbering;
    uint64_t *found;    /* Tile keys in the order in which the workers found them. */
    uint64_t *occupied; /* By tile: a bit for each row with particles. */
} flip_bins;

/* Where the particles near colliders lie. Valid while the grid has cut nodes. */
typedef struct flip_locations {
    ffx_location *items;  /* By particle, in the tiles that are `near`. */
    uint8_t *near;        /* By tile: whether it is near a collider. */
    uint8_t *row_bits[2]; /* Scratch, by row. */
} flip_locations;

/* The velocity in m/s that a particle gained from a collider with mass, computed as if the collider
 * were immovable. */
typedef struct flip_impact {
    ffx_vec3 change;
    uint32_t collider; /* The collider's index plus 1, or 0 for none. */
} flip_impact;

typedef struct flip_impulses {
    ffx_impulse_accumulator sums; /* A slot for each worker. Empty between stages. */
    flip_impact *impacts;         /* By particle, while there are colliders with mass. */
    float *recoil; /* By collider: the fraction of the impacts that its recoil undoes. */
} flip_impulses;

/* How a collider with mass responds to one search direction of the pressure solve. */
typedef struct flip_body_response {
    ffx_spatial impulse;
    ffx_spatial velocity;
    bool has_velocity; /* `velocity` has been computed from `impulse`. */
    bool is_wet;       /* Scratch of pressure/seepage.c: it has patches. */
} flip_body_response;

/* The flow at a wall patch. Each flow is a speed in m/s times an area in cell faces. */
typedef struct flip_wall_flow {
    float vacated; /* The volume that the wall's motion vacates. */
    float outflow; /* `vacated`, plus the patch's skew times the liquid's slip. */
    float slip;    /* The liquid's speed along the wall, times the patch's area. */
    bool attached; /* The liquid may not separate from the patch in this substep. */
} flip_wall_flow;

/* The contact between the liquid and an overhang. */
typedef struct flip_contact {
    float layer; /* In cells: the thickness of the liquid between the node and the overhang. */
    float gap;   /* In cells: the air between that layer and the overhang. */
    float inverse_theta; /* Of the face, for its free surface. */
    float inflow;        /* The right-hand side of its equation. */
    bool touching;
} flip_contact;

/* The pressure equation, and what the projection needs beside it. */
typedef struct flip_pressure {
    ffx_poisson poisson;
    /* Map rows between the grid's layout and the equation's. */
    uint32_t *grid_row_of, *poisson_row_of;
    union {
        struct { /* By unknown. */
            /* The largest divergence that may be reflected (see projection_simd.c), in m/s for each
             * second of the substep. */
            float *max_reflection;
            /* What each unit of a wall patch's `slip` adds to `max_reflection`. */
            float *reflection_at_wall;
            float *speed; /* The liquid's speed, in m/s. */
            /* 1 where the liquid separates from a wall, -1 where it may not, and otherwise 0. */
            float *released;
        };
        float *fields[4];
    };
    flip_wall_flow *wall_flows; /* By wall patch. */
    flip_contact *contacts;     /* By overhang. */
    /* The first contact's unknown, and its entry in the matrix. Their rows map to the grid's row 0.
     */
    size_t first_contact, first_contact_entry;
    flip_body_response *bodies;  /* By collider. */
    struct flip_region *regions; /* By pure-Neumann region. */
    ffx_seepage seepage;
    uint32_t *component_of; /* By unknown: its connected component. */
    struct flip_component {
        double volume, open_volume; /* The liquid and open volumes of its submerged nodes. */
        float cell_mass;            /* A full cell's mass at its mean density, in kg. */
        bool is_probed;             /* Scratch of pressure/seepage.c. */
    } * components;
} flip_pressure;

/* The velocity gradient in 1/s, as root mean squares weighted by kinetic energy. */
typedef struct flip_strain {
    float whole;
    float along_flow; /* The part by which the liquid speeds up along its own path. */
} flip_strain;

typedef struct flip_push_apart {
    ffx_cells cells;
    ffx_neighbours neighbours;
    /* The positions in the order of `cells`, and a pass's input and output: 4 floats a particle. */
    float *position[3], *records[2];
} flip_push_apart;

struct ffx_flip {
    ffx_handle handle;
    ffx_flip_config config;
    ffx_flip_stats stats;
    ffx_stages stages;
    ffx_colliders colliders;

    /* The fields below are scratch that lasts one step or one substep. */
    ffx_particles *set;
    ffx_attribute *affine;    /* NULL unless the transfer is APIC. */
    ffx_attribute *free_fall; /* NULL with cloth, whose contacts need the lagging velocities. */
    flip_scales scales;
    float dt;                        /* This substep's length, in seconds. */
    float time_left;                 /* Seconds of the step that remain after this substep. */
    ffx_vec3 body_acceleration;      /* In m/s^2: the sum of the uniform body forces per mass. */
    float liquid_speed, solid_speed; /* The highest speeds of particles and of colliders, in m/s. */
    /* Whether any collider has mass, and whether any has friction. */
    bool has_bodies, has_rough_colliders;
    ffx_emission_queue emission;
    flip_bins bins;
    ffx_grid grid;
    flip_locations locations;
    flip_pressure pressure;
    flip_impulses impulses;
    float *tile_scratch;   /* TILE_SCRATCH floats for each worker. */
    bool *scratch_is_zero; /* By worker, during the transfer to the grid. */
    flip_push_apart push_apart;
    flip_cloth cloth;
};

ffx_status ffx_flip_read_config(ffx_flip_config *into, const ffx_flip_config *config);

/* The two halves of ffx_flip_step, which the coupling calls separately: the check of the arguments,
 * and the step itself. `boundary` is the cloth, or NULL. */
ffx_status ffx_flip_check_step(ffx_flip *flip, const ffx_particles *particles, double dt);
ffx_status ffx_flip_advance(ffx_flip *flip, ffx_particles *particles, ffx_boundary *boundary,
                            double dt);

/* The world coordinate of a position that is given in grid coordinates. */
static inline float flip_world(const ffx_flip *flip, int axis, double coordinate)
{
    return ffx_grid_world(&flip->scales.frame, axis, coordinate);
}

static inline ffx_vec3 flip_tile_corner(const ffx_flip *flip, uint64_t tile)
{
    return v3(flip_world(flip, 0, ROW * ffx_tile_coordinate(tile, 0)),
              flip_world(flip, 1, ROW * ffx_tile_coordinate(tile, 1)),
              flip_world(flip, 2, ROW * ffx_tile_coordinate(tile, 2)));
}

/* The point at which cloth is tested against a cell: slightly off its centre, so that no cloth at a
 * round coordinate passes exactly through it. */
static inline ffx_vec3 flip_cell_point(const ffx_flip *flip, size_t cell)
{
    const int32_t *first = flip->grid.rows.items[cell / ROW].cell;
    return v3(flip_world(flip, 0, first[0] + (int32_t)(cell % ROW) + 0.50031),
              flip_world(flip, 1, first[1] + 0.50057), flip_world(flip, 2, first[2] + 0.50083));
}

/* A node's index in the pressure equation. It lies in row 0 if the node's row has no liquid. */
static inline size_t flip_unknown_of(const ffx_flip *flip, size_t node)
{
    return (size_t)flip->pressure.poisson_row_of[node / ROW] * ROW + node % ROW;
}

/* The unknown whose pressure acts on a patch. */
static inline size_t flip_unknown_at(const ffx_flip *flip, const ffx_wall_patch *patch)
{
    return patch->overhang ? flip->pressure.first_contact + patch->overhang - 1
                           : flip_unknown_of(flip, patch->node);
}

static inline size_t flip_node_of(const ffx_flip *flip, size_t unknown)
{
    return (size_t)flip->pressure.grid_row_of[unknown / ROW] * ROW + unknown % ROW;
}

/* sqrt(g cell_size): the speed of the grid's shortest waves. */
static inline float flip_wave_speed(const ffx_flip *flip)
{
    return flip->scales.cell_size / flip->scales.wave_time;
}

/* The velocity that the uniform body forces add in this substep, in m/s. */
static inline ffx_vec3 flip_body_force_gain(const ffx_flip *flip)
{
    return v3_scale(flip->body_acceleration, flip->dt);
}

/* The FLIP/PIC blend: the fraction of a particle's own velocity that survives this substep. 1 is
 * FLIP, and 0 is PIC. */
static inline float flip_blend_ratio(const ffx_flip *flip)
{
    return flip->config.transfer == FFX_TRANSFER_FLIP ? expf(-flip->dt / flip->scales.pic_time) : 0;
}

/* The fraction of the density error that this substep removes. It is proportional to dt, so that
 * short substeps do not speed up the correction. */
static inline float flip_drift_rate(const ffx_flip *flip)
{
    const float rate = flip->cloth.boundary ? 8 : 4;
    return min_f(rate * flip->dt / flip->scales.wave_time, 1) * flip->config.drift_rate;
}

/* scales.c. Checks the settings against a particle set, and resolves their defaults. */
ffx_status ffx_flip_resolve_scales(const ffx_flip_config *config, const ffx_particles *set,
                                   flip_scales *scales);
/* Fails if the domain has too many cells along an axis. */
ffx_status ffx_flip_check_extent(const flip_scales *scales);

/* time_step.c. The longest stable substep, in seconds, with `remaining` seconds of the step left.
 * It also sets `liquid_speed` and `solid_speed`. */
double ffx_flip_stable_substep(ffx_flip *flip, double remaining);
/* The longest accurate substep, which is known once the pressure equation is assembled. */
double ffx_flip_accurate_substep(ffx_flip *flip);

/* The stages, in the order of a substep. */

/* collide/push_apart_simd.c. Separates particles that overlap, if the settings ask for it. */
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_flip_push_apart, (ffx_flip * flip));
/* transfer/sort_simd.c. Sorts the particles by tile, and sets `bins`. */
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_flip_sort, (ffx_flip * flip));
/* transfer/layout.c. Builds the grid's rows around the particles. */
ffx_status ffx_flip_lay_out_grid(ffx_flip *flip);
/* transfer/locate.c. Sets `locations`, and marks the pieces of cut elements that hold particles. */
ffx_status ffx_flip_locate_particles(ffx_flip *flip);
/* transfer/to_grid_simd.c. Sums the grid's `weight` and `volume`, and momentum in `velocity`. */
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_flip_to_grid, (ffx_flip * flip));
/* pressure/assemble_simd.c. Builds the pressure equation's matrix for the nodes in the liquid. */
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_flip_assemble, (ffx_flip * flip));
/* pressure/strain_simd.c. Measures the velocity gradient, and sets the pressure's `max_reflection`,
 * `reflection_at_wall` and `speed`. */
FFX_DECLARE_SIMD_FUNCTION(flip_strain, ffx_flip_measure_strain, (ffx_flip * flip));
/* pressure/projection_simd.c. Solves for the pressure, sets the grid's `wet`, `change` and
 * `advection`, and applies the pressure to the colliders. */
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_flip_project, (ffx_flip * flip));
/* pressure/drift_simd.c. Adds to `advection` the shift that restores the liquid's density. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_flip_correct_drift, (ffx_flip * flip));
/* transfer/to_particles_simd.c. Updates the particles' velocities and advects them, against the
 * colliders in their new poses. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_flip_to_particles, (ffx_flip * flip));
/* collide/friction_simd.c. Brakes the particles along rough walls and colliders. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_flip_apply_friction, (ffx_flip * flip));

/* collide/collide.c. Projects a particle that has moved from `from` out of the walls and the
 * colliders, which swept through the substep meanwhile. `worker` is 0 outside parallel loops. */
void ffx_flip_collide(const ffx_flip *flip, size_t worker, size_t particle, ffx_vec3 from);
/* ffx_flip_collide for a move that took no time, during which the colliders stood still. */
void ffx_flip_collide_static(const ffx_flip *flip, size_t worker, size_t particle, ffx_vec3 from);

/* collide/impulses.c: the impulses of the liquid on the colliders. */

ffx_status ffx_flip_reserve_impulses(ffx_flip *flip);
/* Chooses how finely this substep's impulses are rounded, which makes their sums exact. */
void ffx_flip_choose_quantum(ffx_flip *flip);
/* Records that a collider changed a particle's velocity by `change` at `point`. `fraction` is how
 * much of the particle took on the collider's velocity. */
void ffx_flip_add_impact(const ffx_flip *flip, size_t worker, size_t particle, uint32_t collider,
                         ffx_vec3 point, ffx_vec3 change, float fraction);
/* Gives the colliders the impulses summed so far. */
void ffx_flip_apply_impulses(ffx_flip *flip);

#endif
