/* The contacts that single vertices have with obstacles that they cannot move, laid out for the
 * substeps. A row has one contact, or none, for each vertex of a packed block. */
#ifndef FFX_CLOTH_HELD_ROWS_H
#define FFX_CLOTH_HELD_ROWS_H

#include "core/context.h"
#include "math/simd.h"

/* FFX_GROUP contacts, as ffx_cloth_contact has them. A lane of zeros does nothing. */
typedef struct ffx_held_lanes {
    float normal[3][FFX_GROUP], velocity[3][FFX_GROUP];
    float separation[FFX_GROUP], friction[FFX_GROUP], share[FFX_GROUP], push[FFX_GROUP];
    float change[3][FFX_GROUP];  /* Of the relative velocity, summed over the substeps. */
    uint32_t contact[FFX_GROUP]; /* One more than its index in the run, or 0. */
} ffx_held_lanes;

/* One cloth's rows. A zeroed struct is empty. */
typedef struct ffx_held_rows {
    ffx_held_lanes *items;
    size_t count;
    uint32_t *start;  /* Per packed block, and one more: its first row. Unused without rows. */
    uint32_t *filled; /* Scratch, per packed vertex. */
} ffx_held_rows;

#endif
