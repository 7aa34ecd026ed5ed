/* What the coupling keeps in buffers. The device compiles this too. */
#ifndef FFX_COUPLING_COUPLING_LAYOUT_H
#define FFX_COUPLING_COUPLING_LAYOUT_H

#include "cloth/sample_math.h"
#include "exec/device/records.h"

#define FFX_NO_PENALTY_CONTACT UINT32_MAX

/* One contact; contact/penalty.h explains the fields. A particle's second contact follows its
 * first. */
typedef struct __attribute__((aligned(16))) ffx_penalty_record {
    ffx_triangle face;
    uint32_t particle;
    ffx_vec3 normal;
    float gap;
    ffx_vec3 origin;
    float shift;
    ffx_vec3 velocity;
    float mobility;
    float u, v; /* The weights of the second and third corner. */
    float load, load_stiffness;
    float preload;
    float slope;    /* The fall of the samples' density, per metre along the normal. */
    uint32_t count; /* The particle's number of contacts, or 0 in its second contact. */
} ffx_penalty_record;

/* The sums of the particles' forces or impulses on one vertex. take_push clears them. */
typedef struct __attribute__((aligned(16))) ffx_vertex_sums {
    ffx_fixed push[3];
    ffx_fixed weight_sum; /* The sum of the contacts' barycentric weights at this vertex. */
} ffx_vertex_sums;

/* How one triangle is sampled. */
typedef struct __attribute__((aligned(16))) ffx_sample_layout {
    ffx_sampled_shape shape;
    uint32_t parts[3];  /* The number of equal parts into which each side is cut. */
    uint32_t own_sides; /* A bit for each side whose edge no earlier triangle has. */
    ffx_sample_shares shares;
} ffx_sample_layout;

/* What one substep of the liquid tells the host. It is zeroed at the end of each. */
typedef struct ffx_coupling_report {
    uint32_t corrections; /* First, because SPH reads it as its `ccd_corrections`. */
    uint32_t near_count;  /* Particles within reach of the bounds of a triangle. */
    uint32_t contacts;
    uint32_t candidates;            /* Particles that may have crossed a triangle. */
    ffx_ordered_float highest_rate; /* A contact's squared frequency times the squared substep. */
    ffx_ordered_float shift;        /* The longest correction, in metres. */
    ffx_ordered_float speed2;       /* The top squared speed of vertices near the liquid. */
    ffx_exact_sum squared_rates;
    ffx_exact_sum samples; /* The number of samples, without those on vertices. */
} ffx_coupling_report;

#endif
