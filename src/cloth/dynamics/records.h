/* The records that the kernels of cloth.cl read and write. The device compiles this too. */
#ifndef FFX_CLOTH_DYNAMICS_RECORDS_H
#define FFX_CLOTH_DYNAMICS_RECORDS_H

#include "cloth/springs/limit.h"
#include "exec/device/records.h"

enum {
    FFX_CLOTH_GROUP_ITEMS = 256, /* Vertices per work-group that has no tile. */
    FFX_ANY_TILE = 64,           /* The entry of `overstretched` that covers all tiles. */
};

/* The arrays in a cloth's `scratch` buffer, each with an ffx_vec4 for every vertex. Contacts
 * between cloths need the first two of all members, so those are in the group's `substep` buffer.
 */
enum {
    FFX_SCRATCH_VELOCITY = -2,
    FFX_SCRATCH_DISPLACEMENT,
    FFX_SCRATCH_RESIDUAL,
    FFX_SCRATCH_POSITION, /* From the run's origin; w is the inverse mass. */
    FFX_SCRATCH_OLD_VELOCITY,
    FFX_SCRATCH_LOAD,
    FFX_SCRATCH_PREDICTED,
    FFX_SCRATCH_BENDING, /* The sum of the moments at each vertex. */
    FFX_SCRATCH_MOMENTS, /* This one has four records for every hinge or face. */
};

/* The arrays in a cloth's `state` buffer, each with an ffx_vec4 for every vertex. */
enum {
    FFX_STATE_POSITION,
    FFX_STATE_VELOCITY,
    FFX_STATE_RESIDUAL,
    FFX_STATE_WARM_START, /* This one has a float for every spring. */
};

typedef struct ffx_gpu_spring {
    uint32_t a, b, tile;
    float rest_length, stiffness, damping;
} ffx_gpu_spring;

typedef struct __attribute__((aligned(16))) ffx_gpu_vertex {
    float mass, tether_length;
    uint32_t tether_pin;
    uint32_t pin; /* Its index among the pins, or UINT32_MAX. */
} ffx_gpu_vertex;

typedef struct __attribute__((aligned(16))) ffx_gpu_face {
    uint32_t vertex[3];
    float rest_area;
} ffx_gpu_face;

/* Seconds into the step, as the sum of two floats. */
typedef struct ffx_split_time {
    float high, low;
} ffx_split_time;

typedef struct ffx_gpu_pin_target {
    ffx_vec3 target; /* As in ffx_pin_target. */
    /* When the pin arrives; infinite if `target` is a velocity. */
    ffx_split_time end;
} ffx_gpu_pin_target;

/* Where the lists in a cloth's `tables` buffer begin. A level is a set of springs that share no
 * vertex, and one work-group solves the levels of a tile in order. A small cloth has one tile here,
 * however many it has on the CPU. Each list of starts ends with one more entry. */
typedef struct ffx_cloth_layout {
    uint32_t vertex_count, spring_count, hinge_count, tile_count;
    uint32_t level_starts; /* Into the springs. */
    uint32_t tile_starts;  /* Into the levels. */
    /* The vertices that each tile of the last phase touches, and then the unowned ones. */
    uint32_t owned_starts, owned;
    uint32_t hinge_starts, hinge_corners; /* At each vertex: 4 h + k for hinge h's vertex k. */
    uint32_t face_starts, face_corners;   /* At each vertex: 3 t + k for triangle t's corner k. */
} ffx_cloth_layout;

/* The columns of a summary's `extremes`. A mark fills one row, and clears the other for the next
 * mark. */
enum {
    FFX_EXTREME_SPEED = 6, /* Columns 0 to 5 are the bounds, for ffx_box_from_maxima. */
    FFX_EXTREME_STRAIN,
    FFX_EXTREMES
};

/* A cloth's stats and bounds, which the host reads once a step. */
typedef struct ffx_cloth_summary {
    ffx_exact_sum pin_impulse[3];
    ffx_ordered_float extremes[2][FFX_EXTREMES];
} ffx_cloth_summary;

typedef struct ffx_cloth_status {
    ffx_cloth_summary summary;
    /* The number of the last substep in which each tile had a spring beyond the strain limit. */
    uint32_t overstretched[FFX_ANY_TILE + 1];
} ffx_cloth_status;

/* One run of one cloth. See ffx_substep_plan for the fields that it shares. */
typedef struct ffx_gpu_cloth_run_plan {
    ffx_cloth_config config;
    ffx_cloth_layout layout;
    uint32_t member, first_vertex; /* In the group. */
    uint32_t group_vertex_count, body_count;
    uint32_t has_contacts;         /* The run has searched for some. */
    float typical_mass, thickness; /* As in ffx_gpu_contact_run. */
    uint32_t row;                  /* The row of ffx_cloth_summary.extremes to use. */
    uint32_t has_force, has_applied_force, pins_move;
    uint32_t count, first_substep, bend_every;
    float length, duration, warm_start_scale;
    ffx_limit_share limit;
    float bend_stiffness, damping_time, greatest_magnitude;
    ffx_split_time now;
    /* The times by which pins count as having arrived, before and after the run. */
    ffx_split_time arrived_before, arrived_after;
} ffx_gpu_cloth_run_plan;

/* The stages of a run that need no work-group's barrier. */
enum {
    FFX_STAGE_PINS,
    FFX_STAGE_CATCH, /* Flags the vertices that are caught. */
    FFX_STAGE_PACK,
    FFX_STAGE_MOMENTS,
    FFX_STAGE_BEND,
    FFX_STAGE_HOLD,     /* The shared contacts within the cloth. */
    FFX_STAGE_HOLD_ALL, /* Those of the whole group. */
    FFX_STAGE_FINISH,
};

/* One launch in a substep of a large cloth. Its first work-groups each take a tile, and any extra
 * ones finish the vertices of no tile. */
typedef struct ffx_cloth_launch {
    uint32_t substep; /* In the run. */
    uint32_t first_tile, tile_count;
    uint32_t limits;   /* The tiles enforce the strain limit instead of solving the springs. */
    uint32_t finishes; /* All work-groups end the substep for their vertices. */
} ffx_cloth_launch;

#endif
