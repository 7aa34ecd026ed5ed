/* The contacts that have several vertices or move a body, laid out for the substeps. The contacts
 * of a batch share no vertex, and so can fill a vector.
 *
 * Their vertices may belong to cloths with different packings, so each substep copies them into
 * nodes, solves those, and copies them back. */
#ifndef FFX_CLOTH_HELD_BATCHES_H
#define FFX_CLOTH_HELD_BATCHES_H

#include "cloth/collision/contacts.h"
#include "cloth/held/response.h"

typedef struct ffx_held_batch {
    ffx_held_lanes lanes;
    uint32_t node[4][FFX_GROUP]; /* Node 0 is padding, which cannot move. */
    float weight[4][FFX_GROUP];
    float mass[FFX_GROUP];   /* The effective mass. */
    float arm[3][FFX_GROUP]; /* From the body's position. */
    uint32_t corners;        /* The most vertices that one of its contacts has. */
    uint32_t body;           /* One more than an index into the bodies, or 0. */
    uint32_t count;
} ffx_held_batch;

typedef struct ffx_held_node {
    float *velocity;           /* The packed vertex's x. */
    const float *displacement; /* Likewise. */
    uint32_t stride;           /* Floats from x to y. */
    uint32_t vertex;           /* In the run. */
} ffx_held_node;

/* A collider with mass. Its velocity and way are relative to those of its sweep. */
typedef struct ffx_held_body {
    ffx_collider *collider;
    ffx_cloth_member *owner; /* Set after the substeps; NULL for a liquid's body. */
    ffx_held_response response;
    ffx_spatial32 velocity, way;
    uint32_t contact_count;
} ffx_held_body;

/* A zeroed struct is empty. */
typedef struct ffx_held_batches {
    ffx_held_batch *items;
    ffx_held_node *nodes;
    ffx_held_body *bodies;
    size_t count, node_count, body_count;
    ffx_vec4 *velocity;     /* Per node; w is the inverse mass. */
    ffx_vec4 *displacement; /* Per node. */

    /* Scratch for the layout. */
    uint32_t *node_of; /* Per vertex of the run; all 0 between layouts. */
    uint32_t *taken;   /* Per node: a bit for each open batch that has it. */
} ffx_held_batches;

/* Lay out some of the run's contacts, given by their indices. The last is solved first. */
ffx_status ffx_held_batches_lay_out(ffx_held_batches *batches, const ffx_cloth_run *run,
                                    const uint32_t *contacts, size_t count);
ffx_status ffx_held_rows_lay_out(ffx_held_rows *rows, const ffx_cloth_run *run,
                                 const ffx_cloth_member *member, const uint32_t *contacts,
                                 size_t count);
void ffx_held_batches_free(ffx_held_batches *batches);
void ffx_held_rows_free(ffx_held_rows *rows);

/* Solves the batches in a substep of `length` seconds that starts `time` seconds into the run, and
 * moves the bodies through it. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_hold_batches,
                          (const ffx_held_batches *batches, float time, float length));

#endif
