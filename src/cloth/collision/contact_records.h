/* The records in the buffers of contact_device.h. The device compiles this too. */
#ifndef FFX_CLOTH_COLLISION_CONTACT_RECORDS_H
#define FFX_CLOTH_COLLISION_CONTACT_RECORDS_H

#include "cloth/collision/contact_math.h"
#include "cloth/held/response.h"
#include "cloth/self_collision/search_records.h"
#include "exec/device/records.h"
#include "math/spatial_vector.h"

/* A cloth, and where it starts in the arrays that all share. */
typedef struct ffx_gpu_member {
    uint32_t first_vertex, first_patch, first_triangle;
    uint32_t self_collision;
    float thickness, mean_edge, friction, layer_friction, strain_limit;
} ffx_gpu_member;

/* The device's ffx_cloth_contact. Each vertex has linked lists of its contacts. A link is
 * 4 (index + 1) + k, where the vertex is number k of the contact `index`; 0 ends a list. */
typedef struct __attribute__((aligned(16))) ffx_gpu_contact_item {
    ffx_vec3 impulse;
    float split_weight; /* Weight for mass splitting: its last unsplit correction, in metres. */
    float weight[4];
    uint32_t next[4]; /* Links to further contacts of each vertex. */
    uint32_t vertex[4];
    ffx_vec3 normal;
    float separation;
    ffx_vec3 velocity;
    float friction;
    ffx_vec3 arm;          /* From the collider's position at the end of its sweep. */
    uint32_t body;         /* One more than the collider's index among the bodies, or 0. */
    ffx_vec3 held_impulse; /* Summed over the substeps, unless it moves a body. */
    uint32_t kind;
    ffx_vec3 way; /* From an anchor's vertex, at the run's start, to its goal. */
    float mass;
    /* The body's greatest inverse mass along any axis, in 1/kg. Until weigh_contact sets that, it
     * is a flag: 1 if the body has mass. */
    float inverse_body_mass;
    uint32_t count, yields;
} ffx_gpu_contact_item;

/* Links to a vertex's first contacts. */
typedef struct ffx_gpu_links {
    uint32_t own;    /* Contacts of this vertex alone, in the order in which they are solved. */
    uint32_t shared; /* Contacts with other vertices too, in no order. */
} ffx_gpu_links;

enum {
    /* Copies of a body's impulse sum, so that few threads contend for each. */
    FFX_LOAD_STRIPES = 16
};

/* A collider, as contacts see it. */
typedef struct ffx_gpu_body {
    /* All fields but `impulses` matter only if the collider has mass. */
    ffx_held_response response;
    /* Its velocity relative to that of its pose: as the host has it, and with the impulses since.
     */
    ffx_spatial32 host_velocity, velocity;
    ffx_spatial32 way;      /* By which the run's substeps have moved it from its sweep. */
    uint32_t contact_count; /* Its contacts: those held, and then those that have closed. */
    uint32_t mover;         /* The member whose substeps move it. */
    uint32_t is_shifted;    /* It is that member's own, and keeps its way. */

    ffx_fixed impulses[FFX_LOAD_STRIPES][6];
} ffx_gpu_body;

/* What a collider has received since the host last read it. */
typedef struct ffx_gpu_body_load {
    ffx_spatial32 impulse, way;
} ffx_gpu_body_load;

/* How far a run has come, and how full the lists are. */
typedef struct ffx_gpu_progress {
    uint32_t stage, round, sweep, zone_round;
    uint32_t after_substeps;
    uint32_t halted;        /* A list has overflowed, and the links are stale. */
    uint32_t on_velocities; /* The motions are final, and velocities are being corrected. */
    uint32_t unsolved; /* Contacts with several vertices have been added since the last sweep. */
    uint32_t shared, zoned;  /* There are contacts with several vertices; there are impact zones. */
    uint32_t loads, two_way; /* Contacts have closed on colliders, and on some with mass. */
    /* The candidate lists are gone, but cull_pair has not yet reset the pairs. */
    uint32_t lists_dropped;
    uint32_t contact_count, held_count;
    uint32_t pair_count, candidate_count, stale_count, renewed_count;
    uint32_t passes;
} ffx_gpu_progress;

/* What the threads found in one pass. */
typedef struct ffx_gpu_outcome {
    uint32_t added; /* Items appended to the list that the stage fills. */
    uint32_t stale; /* Candidates that went stale. */
    uint32_t found; /* FOUND_ bits. */
} ffx_gpu_outcome;

/* Pass t writes progress[t % 2] and adds to outcomes[t % 3]. obstacles.cl counts as pass -1. */
typedef struct ffx_gpu_contact_state {
    ffx_gpu_progress progress[2];
    ffx_gpu_outcome outcomes[3];
} ffx_gpu_contact_state;

/* One cloth and one list of colliders during a run. */
typedef struct ffx_gpu_collider_plan {
    uint32_t member, vertex_count, first_edge, edge_count, triangle_count;
    uint32_t collider_count, first_body;
    uint32_t are_own;     /* The colliders are the cloth's, and not the surroundings'. */
    uint32_t again;       /* See ffx_find_obstacle_contacts. */
    uint32_t first_plane; /* Into the planes, which are stored collider by collider. */
    uint32_t known;       /* There are planes from the last run. */
    float begin, length;  /* Seconds, from the start of the colliders' sweeps. */
    uint32_t contact_capacity;
} ffx_gpu_collider_plan;

/* One cloth's ties, in the buffers that all share. Its skin's `from` is followed by its `to`. */
typedef struct ffx_gpu_ties {
    uint32_t first_skin, has_skin;
    uint32_t first_attachment, attachment_count;
    uint32_t first_stitch, stitch_count;
    float step, step_fraction; /* As in ffx_cloth_run. */
} ffx_gpu_ties;

typedef struct ffx_gpu_capacities {
    uint32_t contacts, pairs, candidates;
} ffx_gpu_capacities;

static inline bool ffx_capacities_exceed(ffx_gpu_capacities a, ffx_gpu_capacities b)
{
    return a.contacts > b.contacts || a.pairs > b.pairs || a.candidates > b.candidates;
}

typedef struct ffx_gpu_contact_run {
    uint32_t vertex_count, member_count, body_count;
    uint32_t patch_count; /* 0 if self-collision is impossible. */
    uint32_t fresh;       /* Pairs and lists of earlier runs are not to be used. */
    ffx_gpu_capacities capacities;
    float length;     /* Seconds. */
    uint32_t is_taut; /* As in ffx_cloth_run. */
    float mass;       /* Of a typical vertex, in kg. It scales the fixed-point sums. */
    float thickness;  /* The least of the members'. */
} ffx_gpu_contact_run;

/* A report on all runs of an interval. */
typedef struct ffx_gpu_contact_report {
    ffx_gpu_capacities needed; /* Lower bounds on the capacities that the lists need. */
    uint32_t crowding;         /* The most candidates that were in use. */
    uint32_t passes;           /* The most passes that a run took. */
    uint32_t touching;         /* Two cloths had a contact. */
    uint32_t zoned;            /* A run needed impact zones. */
    uint32_t corrected;        /* The solver has changed a motion. */
    uint32_t loaded;           /* Colliders have received impulses. */
} ffx_gpu_contact_report;

enum {
    FFX_REPORTED_MEMBERS = 16 /* Members whose numbers differ by this share an entry. */
};

/* What the host reads of a group of cloths after each interval. */
typedef struct ffx_cloth_report {
    uint32_t broken; /* One more than the index of a cloth that blew up, or 0. */
    ffx_ordered_float overstrain[FFX_REPORTED_MEMBERS][2]; /* In first and last substeps. */
    ffx_gpu_contact_report contact;
} ffx_cloth_report;

#endif
