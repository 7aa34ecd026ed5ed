/* The state of a FLIP solver (Zhu and Bridson 2005), and the stages of its substep. step.c has the
 * algorithm, and docs/methods/flip.md the equations.
 *
 * The pressure solve's unknown is p dt / (density h), so that its difference across a face is a
 * velocity. */
#ifndef FFX_FLIP_FLIP_H
#define FFX_FLIP_FLIP_H

#include "bodies/accumulator.h"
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
    /* These occur only with cloth. */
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
    float particle_volume; /* In cells. */
    float wall_error; /* In cells: the volume by which a lattice of particles may miss a wall. */
    ffx_grid_frame frame;
    double cell_mass; /* Of a full cell, in kg. */
    ffx_vec3 gravity;
    ffx_box particle_bounds; /* Where particle centres may be. */
} flip_scales;

/* The particles, sorted by tile. */
typedef struct flip_bins {
    ffx_tile_table tiles;  /* Those with particles. */
    ffx_sort sort;         /* TILE_BINS keys a tile. */
    uint32_t *keys;        /* By particle. */
    uint32_t *renumbering; /* By tile as first found: what sorting the tiles adds to its keys. */
    uint64_t *found;       /* Tile keys in the order in which the workers found them. */
    uint64_t *occupied;    /* Per tile, the rows with particles. */
} flip_bins;

/* Where the particles near colliders lie. Valid while the grid has cut nodes. */
typedef struct flip_locations {
    ffx_location *items;  /* By particle, in the tiles that are `near`. */
    uint8_t *near;        /* By tile: whether it is near a collider. */
    uint8_t *row_bits[2]; /* Scratch, by row. */
} flip_locations;

/* The velocity that a particle gained from a collider with mass, which it took to be immovable. */
typedef struct flip_impact {
    ffx_vec3 change;
    uint32_t collider; /* From 1 up, or 0 for none. */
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
} flip_body_response;

/* The flow at a wall patch, in m/s times its area. */
typedef struct flip_wall_flow {
    float vacated; /* The volume that the wall's motion vacates. */
    float outflow; /* That, plus the patch's skew times the liquid's slip. */
    float slip;    /* The slip along the wall. */
    bool attached; /* The liquid may not separate from it in this substep. */
} flip_wall_flow;

/* The pressure equation, and what the projection needs beside it. */
typedef struct flip_pressure {
    ffx_poisson poisson;
    /* Map rows between the grid's layout and the equation's. */
    uint32_t *grid_row_of, *poisson_row_of;
    union {
        struct { /* By unknown. */
            /* The largest divergence that may be reflected, in m/s per second of the substep. */
            float *max_reflection;
            /* What each m/s of slip along each cell of wall adds to that. */
            float *reflection_at_wall;
            float *speed; /* Of the liquid, in m/s. */
            /* 1 where the liquid separates from a wall, -1 where it may not, and otherwise 0. */
            float *released;
        };
        float *fields[4];
    };
    flip_wall_flow *wall_flows;  /* By wall patch. */
    flip_body_response *bodies;  /* By collider. */
    struct flip_region *regions; /* By pure-Neumann region. */
    uint32_t *component_of;      /* By unknown: its connected component. */
    struct flip_component {
        double volume, open_volume; /* The liquid and open volumes of its submerged nodes. */
        float cell_mass;            /* Of a full cell, in kg. */
    } * components;
} flip_pressure;

/* The velocity gradient in 1/s, as root mean squares weighted by kinetic energy. */
typedef struct flip_strain {
    float whole;
    float along_flow; /* Only the liquid's acceleration along its own path. */
} flip_strain;

typedef struct flip_push_apart {
    ffx_cells cells;
    ffx_neighbours neighbours;
    float *position[3], *records[2];
} flip_push_apart;

struct ffx_flip {
    ffx_handle handle;
    ffx_flip_config config;
    ffx_flip_stats stats;
    ffx_stages stages;
    ffx_colliders colliders;

    /* The rest is scratch that lasts one step or one substep. */
    ffx_particles *set;
    ffx_attribute *affine;    /* NULL unless the transfer is APIC. */
    ffx_attribute *free_fall; /* NULL with cloth, whose contacts need the lagging velocities. */
    flip_scales scales;
    float dt;                        /* Of this substep, in seconds. */
    float time_left;                 /* The seconds of the step that remain after it. */
    ffx_vec3 body_acceleration;      /* In m/s^2: the sum of the uniform body forces per mass. */
    float liquid_speed, solid_speed; /* The highest, in m/s. */
    bool has_bodies, has_rough_colliders; /* Whether any collider has mass; has friction. */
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

/* The two halves of ffx_flip_step, for the coupling. `boundary` may be NULL. */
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
/* pressure/strain_simd.c. Also sets `max_reflection`, `reflection_at_wall` and `speed`. */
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
/* The same for a move that took no time, during which the colliders stood still. */
void ffx_flip_collide_static(const ffx_flip *flip, size_t worker, size_t particle, ffx_vec3 from);

/* collide/impulses.c: what the liquid gives the colliders. */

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
