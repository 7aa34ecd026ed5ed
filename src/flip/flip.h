/* FLIP liquid (Zhu and Bridson 2005) on the grid of src/grid. step.c has the algorithm.
 *
 * The pressure solve's unknown is p dt / (density h), so that its difference across a face is a
 * velocity. */
#ifndef FFX_FLIP_FLIP_H
#define FFX_FLIP_FLIP_H

#include "core/stages.h"
#include "exec/sort.h"
#include "flip/cloth/cloth.h"
#include "grid/cut_cells/interpolation.h"
#include "grid/multigrid/poisson.h"
#include "math/vec.h"
#include "particles/intake.h"
#include "spatial/neighbours.h"

/* APIC's velocity gradient in 1/s: component 3 a + b is d(velocity a) / d(position b). */
#define FLIP_AFFINE_ATTRIBUTE "ffx.affine"

/* 1 plus how freely a particle fell in its last substep, or 0 before its first.
 * The scheme is a leapfrog, whose velocities lag by half a substep. The set's own velocities do not
 * lag in free fall: they hold that share of half a substep's gravity more. */
#define FLIP_FALL_ATTRIBUTE "ffx.fall"

enum {
    MAX_CELLS_ALONG = 4000000,
    PAIRS = ROW / 2, /* Particles are sorted by tile, by row, then by pair of cells. */
    TILE_BINS = TILE_ROWS * PAIRS,
    TILE_SCRATCH = 34560, /* Floats that a thread needs for one tile's transfers. */
};

/* The largest density error that one substep removes, and its largest shift in cells. */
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

/* The settings, resolved for the set that is being stepped. */
typedef struct flip_scales {
    int dimensions;
    float cell_size, radius, pic_time;
    float clearance;       /* Metres that particles keep from solids. */
    float ripple_time;     /* sqrt(cell_size / g): the grid's own unit of time. */
    float particle_volume; /* In cells. */
    float wall_error;      /* In cells: the volume that sampling alone adds or takes at a wall. */
    ffx_grid_frame frame;
    double cell_mass; /* Of a full cell, in kg. */
    ffx_vec3 gravity;
    ffx_box room; /* Where particle centres may be. */
} flip_scales;

/* The particles of each tile. */
typedef struct flip_bins {
    ffx_tile_table tiles; /* Those with particles. */
    ffx_sort sort;        /* TILE_BINS keys a tile. */
    uint32_t *keys, *renumbering;
    uint64_t *found;    /* Tile keys in the order in which they were met. */
    uint64_t *occupied; /* Per tile, the rows with particles. */
} flip_bins;

/* Where the particles near colliders lie. Valid while the grid has sites. */
typedef struct flip_places {
    ffx_place *items;     /* By particle, in the tiles that are `near`. */
    uint8_t *near;        /* By tile. */
    uint8_t *row_bits[2]; /* Scratch, by row. */
} flip_places;

/* What a collider has taken, and from how many particles that met it one by one. */
typedef struct flip_impulse {
    ffx_impulse impulse;
    double particles;
    double padding; /* To a cache line, since each thread has its own. */
} flip_impulse;

/* What a particle's velocity gained from a collider with mass that it took for immovable. */
typedef struct flip_blow {
    ffx_vec3 change;
    uint32_t collider; /* From 1 up, or 0 for none. */
} flip_blow;

typedef struct flip_impulses {
    flip_blow *blows;                /* By particle, while there are colliders with mass. */
    float *yielded;                  /* By collider: the share of the blows that it gave way to. */
    flip_impulse *sums;              /* By collider and thread. They are 0 between substeps. */
    uint8_t *touched;                /* By collider: whether any sum is not 0. */
    double quantum, angular_quantum; /* Parts round to these, so sums are exact in any order. */
} flip_impulses;

/* How a collider with mass answers one trial pressure. */
typedef struct flip_body {
    ffx_impulse impulse;
    ffx_twist twist;
    bool answered;
} flip_body;

/* At a wall patch, in m/s times its area. */
typedef struct flip_wall_flow {
    float room;    /* The room that the wall's motion makes for the liquid. */
    float outflow; /* That room, plus the patch's skew times the slip. */
    float along;   /* The liquid's slip. */
    bool held;     /* The liquid may not leave it in this substep. */
} flip_wall_flow;

/* The pressure equation, and what the projection needs beside it. */
typedef struct flip_pressure {
    ffx_poisson poisson;
    uint32_t *grid_row_of, *poisson_row_of; /* Between the two layouts. */
    union {
        struct {               /* By unknown. */
            float *reflection; /* The most outflow, in m/s per second of the substep, that turning
                                  flow may ask for. */
            float *reflection_at_wall; /* The same for each m/s of flow along each cell of wall. */
            float *speed;              /* Of the liquid, in m/s. */
            float *released; /* 1 where the liquid is leaving a wall, -1 where it may not, or else
                                0. */
        };
        float *fields[4];
    };
    flip_wall_flow *wall_flows; /* By wall patch. */
    flip_body *bodies;          /* By collider. */
    struct flip_region *regions;
    uint32_t *component_of; /* By unknown. */
    struct flip_component {
        double volume, room; /* Of its submerged nodes. */
        float cell_mass;     /* Of a full cell, in kg. */
    } * components;
} flip_pressure;

/* The velocity's gradient in 1/s: root mean squares, weighted by kinetic energy. */
typedef struct flip_strain {
    float whole;
    float along_flow; /* Only how the liquid speeds up along its own path. */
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
    ffx_attribute *affine; /* NULL unless the transfer is APIC. */
    ffx_attribute *fall;   /* NULL with cloth, whose exchange needs the velocities that moved. */
    flip_scales scales;
    float later_time; /* Of the step, after this substep. */
    float dt, liquid_speed, solid_speed;
    bool has_bodies, has_rough_colliders;
    ffx_intake intake;
    flip_bins bins;
    ffx_grid grid;
    flip_places places;
    flip_pressure pressure;
    flip_impulses impulses;
    float *tile_scratch;
    flip_push_apart push_apart;
    flip_cloth cloth;
};

ffx_status ffx_flip_read_config(ffx_flip_config *into, const ffx_flip_config *config);

/* The two halves of ffx_flip_step. `boundary` may be NULL. */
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

/* Where a cell meets cloth: a hair off its centre, so that no wall at a round coordinate passes
 * right through it. */
static inline ffx_vec3 flip_cell_point(const ffx_flip *flip, size_t cell)
{
    const int32_t *first = flip->grid.rows.items[cell / ROW].cell;
    return v3(flip_world(flip, 0, first[0] + (int32_t)(cell % ROW) + 0.50031),
              flip_world(flip, 1, first[1] + 0.50057), flip_world(flip, 2, first[2] + 0.50083));
}

/* A node's index in the pressure equation. Its row is 0 if it has no liquid. */
static inline size_t flip_unknown_of(const ffx_flip *flip, size_t node)
{
    return (size_t)flip->pressure.poisson_row_of[node / ROW] * ROW + node % ROW;
}

static inline size_t flip_node_of(const ffx_flip *flip, size_t unknown)
{
    return (size_t)flip->pressure.grid_row_of[unknown / ROW] * ROW + unknown % ROW;
}

/* sqrt(g cell_size): the speed of the grid's shortest waves. */
static inline float flip_ripple_speed(const ffx_flip *flip)
{
    return flip->scales.cell_size / flip->scales.ripple_time;
}

/* The share of a particle's own velocity that survives this substep: 1 is FLIP, 0 is PIC. */
static inline float flip_kept_share(const ffx_flip *flip)
{
    return flip->config.transfer == FFX_TRANSFER_FLIP ? expf(-flip->dt / flip->scales.pic_time) : 0;
}

/* The share of the density error that this substep removes. Short substeps must not hasten it. */
static inline float flip_drift_rate(const ffx_flip *flip)
{
    const float pace = flip->cloth.boundary ? 8 : 4;
    return min_f(pace * flip->dt / flip->scales.ripple_time, 1) * flip->config.drift_rate;
}

/* The stages, in the order of a substep. */

FFX_DECLARE_KERNEL(ffx_status, ffx_flip_push_apart, (ffx_flip * flip));
/* Sorts the particles by tile, and lays out the grid's rows round them. */
FFX_DECLARE_KERNEL(ffx_status, ffx_flip_sort, (ffx_flip * flip));
ffx_status ffx_flip_lay_out_grid(ffx_flip *flip);
/* Sets `places`, and marks the pieces that they occupy. */
ffx_status ffx_flip_place_particles(ffx_flip *flip);
/* Sums momentum into the grid's `velocity`, with `weight`, and `volume`. */
FFX_DECLARE_KERNEL(void, ffx_flip_to_grid, (ffx_flip * flip));
/* Sets up the pressure equation for the nodes in the liquid. */
FFX_DECLARE_KERNEL(ffx_status, ffx_flip_assemble, (ffx_flip * flip));
/* Sets the two `reflection`s and `speed`. */
FFX_DECLARE_KERNEL(flip_strain, ffx_flip_measure_strain, (ffx_flip * flip));
/* Sets the grid's `wet`, `change` and `advection`, and loads the colliders. */
FFX_DECLARE_KERNEL(ffx_status, ffx_flip_project, (ffx_flip * flip));
/* Adds to `advection` what restores the liquid's density. */
FFX_DECLARE_KERNEL(void, ffx_flip_correct_drift, (ffx_flip * flip));
/* Updates the particles' velocities and moves them, against the colliders as now placed. */
FFX_DECLARE_KERNEL(void, ffx_flip_to_particles, (ffx_flip * flip));
/* Brakes the particles along rough walls and colliders. */
FFX_DECLARE_KERNEL(void, ffx_flip_apply_friction, (ffx_flip * flip));

/* Keeps a particle that has moved from `from` clear of the walls and the colliders. The first is
 * for a move that took the whole substep, and the second for one past colliders that stood still.
 */
void ffx_flip_collide(const ffx_flip *flip, size_t particle, ffx_vec3 from);
void ffx_flip_collide_at_once(const ffx_flip *flip, size_t particle, ffx_vec3 from);

/* impulses.c. Any thread may add what the liquid gave a collider. Settling hands it over. */
ffx_status ffx_flip_reserve_impulses(ffx_flip *flip);
void ffx_flip_choose_quantum(ffx_flip *flip);
void ffx_flip_add_impulse(const ffx_flip *flip, size_t collider, const ffx_impulse *impulse);
/* A `share` of a particle has taken on a collider's velocity, which changed its own by `change`. */
void ffx_flip_add_blow(const ffx_flip *flip, size_t particle, uint32_t collider, ffx_vec3 point,
                       ffx_vec3 change, float share);
void ffx_flip_settle_impulses(ffx_flip *flip);

#endif
