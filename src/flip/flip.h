/* FLIP liquid (Zhu and Bridson 2005) on a sparse staggered grid. step.c has the algorithm.
 *
 * A cell's index also names its three LOWER faces. Grid velocities are in m/s, and the pressure
 * solve's unknown is p dt / (density h), so that its difference across a face is a velocity. */
#ifndef FFX_FLIP_FLIP_H
#define FFX_FLIP_FLIP_H

#include "core/sort.h"
#include "core/stages.h"
#include "core/vec.h"
#include "flip/cloth.h"
#include "flip/poisson.h"
#include "particles/intake.h"
#include "particles/neighbours.h"

/* APIC's velocity gradient in 1/s: component 3 a + b is d(velocity a) / d(position b). */
#define FLIP_AFFINE_ATTRIBUTE "ffx.affine"

enum {
    FIRST_CELL = 1 << 16, /* The coordinate at the domain's lower corner; aligned on all levels. */
    MAX_CELLS_ALONG = 4000000,
    PAIRS = ROW / 2, /* Particles are sorted by tile, by row, then by pair of cells. */
    TILE_BINS = TILE_ROWS * PAIRS,
    TILE_SCRATCH = 20736, /* Floats that a thread needs for one tile's transfers. */
};

/* A cell is liquid from this fill upwards, and the free surface lies where the fill has it. */
#define SURFACE_FILL 0.5f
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
    /* These occur only with cloth. */
    STAGE_SIDES,
    STAGE_CONTACT,
    STAGE_CROSSING,
} flip_stage;

#define FLIP_LIQUID_STAGE_NAMES                                                                    \
    "sort", "to_grid", "boundaries", "pressure", "drift", "extrapolate", "to_particles",           \
        "push_apart"
#define FLIP_CLOTH_STAGE_NAMES "sides", "contact", "crossing"

/* The settings, resolved for the set that is being stepped. */
typedef struct flip_scales {
    int dimensions;
    float cell_size, radius, pic_time;
    float clearance;       /* Metres that particles keep from solids. */
    float ripple_time;     /* sqrt(cell_size / g): the grid's own unit of time. */
    float particle_volume; /* In cells. */
    float extent[3];       /* Of the domain, in cells. */
    double cell_mass;      /* Of a full cell, in kg. */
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

typedef struct flip_grid {
    flip_rows rows; /* All within two cells of a particle. */
    union {
        struct {
            float *velocity[3]; /* As the particles gave it. */
            float *weight[3];   /* Positive where the field that is next extrapolated is known. */
            float *volume;      /* Of the particles under a cell's hat kernel, in cells. */
            float *capacity;    /* What `volume` is in full liquid: less than 1 near solids. */
            float *fill;        /* volume / capacity. */
            float *open[3];     /* The share of a face that no solid covers. */
            float *change[3];   /* Of the velocity, by pressure. Finally what a particle gains. */
            float *carry[3];    /* The drift correction in m/s. Finally what moves a particle. */
            float *sums[3];     /* Scratch. */
        };
        float *fields[21];
    };
} flip_grid;

/* A face that a collider covers in part, beside liquid. */
typedef struct flip_contact {
    uint32_t cells[2]; /* The LOWER and UPPER unknown of the pressure equation, or 0. */
    uint32_t collider;
    int32_t axis;
    float cover;
    ffx_vec3 point;
    uint32_t face;        /* Its index on the grid. */
    ffx_vec3 wall_normal; /* Of the thin wall that closes it, or 0. */
    float slivers[2];     /* The liquid between that wall and the two centres, in cells. */
    float change;         /* Scratch, for such a face. */
} flip_contact;

/* What colliders have taken from single particles and faces, and from how much liquid. */
typedef struct flip_tally {
    ffx_impulse impulse;
    double particles;
    double padding; /* To a cache line, since each thread has its own. */
} flip_tally;

/* The colliders as the grid sees them. Valid only if there are any. */
typedef struct flip_solids {
    union {
        struct {
            float *distance; /* From a cell's centre, in cells; a lower bound from 2 upwards. */
            float *cover[3]; /* The share of a face that is solid. Valid in `near` cells. */
        };
        float *fields[4];
    };
    uint32_t *nearest; /* Per cell within 2 of a collider: which. */
    uint8_t *walled;   /* Per cell, a bit for each LOWER face that a thin wall closes. */
    uint32_t *row_contacts;
    uint8_t *near;      /* Per row, a bit for each cell that a collider may touch. */
    uint8_t *afloat;    /* Likewise for each cell on a calm shore that the level reaches. */
    uint8_t *bent;      /* Likewise where the distance is not linear. */
    uint32_t *touching; /* Per row, 8 bits an axis: the LOWER faces that are contacts. */
    flip_contact *contacts;
    size_t contact_count;

    flip_tally *tallies; /* Per thread and collider. */
    double quantum,
        angular_quantum; /* Tallies round to these, which makes their sums exact in any order. */
    ffx_twist *twists;   /* Scratch, per collider. */
} flip_solids;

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
    flip_scales scales;
    float dt, liquid_speed, solid_speed;
    ffx_intake intake;
    flip_bins bins;
    flip_grid grid;
    flip_solids solids;
    float *drag[3]; /* What friction has added to the grid's velocity. */
    flip_poisson poisson;
    uint32_t *grid_row_of, *poisson_row_of; /* Between the two layouts. */
    float *tile_scratch;
    flip_push_apart push_apart;
    flip_cloth cloth;
};

ffx_status ffx_flip_read_config(ffx_flip_config *into, const ffx_flip_config *config);

/* The two halves of ffx_flip_step. `boundary` may be NULL. */
ffx_status ffx_flip_check_step(ffx_flip *flip, const ffx_particles *particles, double dt);
ffx_status ffx_flip_advance(ffx_flip *flip, ffx_particles *particles, ffx_boundary *boundary,
                            double dt);

/* The index of a cell's face number 2 axis + side. */
static inline size_t flip_face_of(const flip_grid *grid, size_t cell, int face)
{
    return face % 2 == LOWER ? cell : ffx_cell_beside(&grid->rows, cell, face / 2, UPPER);
}

/* The world coordinate of a position that is given in grid coordinates. */
static inline float flip_world(const ffx_flip *flip, int axis, double coordinate)
{
    if (axis >= flip->scales.dimensions)
        return 0;
    return (float)(v3_get(flip->config.domain.lower, axis) +
                   (coordinate - FIRST_CELL) * flip->scales.cell_size);
}

static inline ffx_vec3 flip_tile_corner(const ffx_flip *flip, uint64_t tile)
{
    return v3(flip_world(flip, 0, ROW * ffx_tile_coordinate(tile, 0)),
              flip_world(flip, 1, ROW * ffx_tile_coordinate(tile, 1)),
              flip_world(flip, 2, ROW * ffx_tile_coordinate(tile, 2)));
}

/* Where a cell meets colliders: a hair off its centre, so that no wall at a round coordinate passes
 * right through it. */
static inline ffx_vec3 flip_cell_point(const ffx_flip *flip, size_t cell)
{
    const int32_t *first = flip->grid.rows.items[cell / ROW].cell;
    return v3(flip_world(flip, 0, first[0] + (int32_t)(cell % ROW) + 0.50031),
              flip_world(flip, 1, first[1] + 0.50057), flip_world(flip, 2, first[2] + 0.50083));
}

static inline bool flip_has_bodies(const ffx_flip *flip)
{
    return ffx_colliders_have_mass(&flip->colliders);
}

/* The share of a particle's own velocity that survives this substep: 1 is FLIP, 0 is PIC. */
static inline float flip_kept_share(const ffx_flip *flip)
{
    return flip->config.transfer == FFX_TRANSFER_FLIP ? expf(-flip->dt / flip->scales.pic_time) : 0;
}

/* Cloth answers the drift correction with force, so with cloth short substeps must not hasten it.
 */
static inline float flip_drift_rate(const ffx_flip *flip)
{
    const float pace = flip->cloth.boundary ? min_f(8 * flip->dt / flip->scales.ripple_time, 1) : 1;
    return pace * flip->config.drift_rate;
}

/* The share of a hat kernel that lies outside a plane solid, `distance` cells from its centre. */
static inline float flip_kernel_outside(float distance)
{
    const float t = clamp_f(distance, -1, 1);
    return 0.5f + t - 0.5f * t * fabsf(t);
}

/* The stages, in the order of a substep. */

/* Sorts the particles by tile, and lays out the grid round them. */
FFX_DECLARE_KERNEL(ffx_status, ffx_flip_sort, (ffx_flip * flip));
ffx_status ffx_flip_lay_out_grid(ffx_flip *flip);
/* Sums momentum into `velocity`, with `weight`, and `volume`. */
FFX_DECLARE_KERNEL(void, ffx_flip_to_grid, (ffx_flip * flip));
/* Divides by the weights, and extends the velocity one cell beyond the particles. */
FFX_DECLARE_KERNEL(void, ffx_flip_finish_velocity, (ffx_flip * flip));
/* Sets `open`, `capacity` and `fill` by the domain's walls; the next three correct them. */
FFX_DECLARE_KERNEL(void, ffx_flip_mark_walls, (ffx_flip * flip));
FFX_DECLARE_KERNEL(ffx_status, ffx_flip_mark_colliders, (ffx_flip * flip));
FFX_DECLARE_KERNEL(void, ffx_flip_level_shores, (ffx_flip * flip));
FFX_DECLARE_KERNEL(void, ffx_flip_release_films, (ffx_flip * flip));
/* Sets up the pressure equation for the liquid cells. */
FFX_DECLARE_KERNEL(ffx_status, ffx_flip_assemble, (ffx_flip * flip));
FFX_DECLARE_KERNEL(ffx_status, ffx_flip_find_contacts, (ffx_flip * flip));
/* Brakes `velocity` along rough solids. The second makes that part of what particles gain. */
ffx_status ffx_flip_apply_friction(ffx_flip *flip);
void ffx_flip_pass_on_friction(ffx_flip *flip);
bool ffx_flip_has_friction(const ffx_flip *flip);
void ffx_flip_load_bodies_with_slivers(ffx_flip *flip);
/* Sets `change` and its `weight`, and loads the colliders. */
FFX_DECLARE_KERNEL(ffx_status, ffx_flip_project, (ffx_flip * flip));
void ffx_flip_add_collider_flux(ffx_flip *flip);
/* The poisson_goal.extra_term of colliders with mass, which give way to the pressure. */
double ffx_flip_yield_to_pressure(void *user, const float *pressure, float *image);
void ffx_flip_load_colliders(ffx_flip *flip);
/* Sets `carry`. */
FFX_DECLARE_KERNEL(void, ffx_flip_correct_drift, (ffx_flip * flip));
/* These two prepare the faces in and behind colliders for the extrapolation. */
void ffx_flip_slide_along_thin_walls(ffx_flip *flip);
FFX_DECLARE_KERNEL(void, ffx_flip_wet_colliders, (ffx_flip * flip));
/* Extends `change` and `carry` into the air, and gives them their final meanings. */
FFX_DECLARE_KERNEL(void, ffx_flip_extrapolate, (ffx_flip * flip));

/* Updates the particles' velocities and moves them, against the colliders as now placed. */
FFX_DECLARE_KERNEL(void, ffx_flip_to_particles, (ffx_flip * flip));
FFX_DECLARE_KERNEL(ffx_status, ffx_flip_push_apart, (ffx_flip * flip));

/* Keeps a particle that has moved from `from` clear of the walls and the colliders. The first is
 * for a move that took the whole substep, and the second for one past colliders that stood still.
 */
void ffx_flip_collide(const ffx_flip *flip, size_t particle, ffx_vec3 from);
void ffx_flip_collide_at_once(const ffx_flip *flip, size_t particle, ffx_vec3 from);

/* The velocity of the collider that these particles travel with, or 0. The flow in a vessel moves
 * along with it, and so must the advection's second sample, or it would be taken beyond the wall.
 */
ffx_vec3 ffx_flip_frame_of_flow(const ffx_flip *flip, size_t first, size_t end);

/* Any thread may tally what `mass` kg of liquid gave a collider. Settling hands it over. */
ffx_status ffx_flip_open_tallies(ffx_flip *flip);
void ffx_flip_tally(const ffx_flip *flip, size_t collider, ffx_vec3 point, ffx_vec3 impulse,
                    float mass);
void ffx_flip_tally_impulse(const ffx_flip *flip, size_t collider, const ffx_impulse *impulse,
                            float mass);
void ffx_flip_settle_tallies(ffx_flip *flip);

#endif
