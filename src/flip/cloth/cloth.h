/* FLIP's coupling to a movable boundary, which is called cloth here.
 *
 * Cloth cuts each face whose two nodes it lies between. It is too light to be a solid wall in the
 * pressure solve. So a cut face is a Dirichlet boundary: liquid may cross it, against the interface
 * pressure that the cloth held there in the last substep. Penalty contacts (contact/penalty.h) then
 * couple the particles to the cloth while both move, and their force corrects the interface
 * pressure. At rest that correction is 0.
 *
 * Pressures here are divided by the density, in m^2/s^2. */
#ifndef FFX_FLIP_CLOTH_CLOTH_H
#define FFX_FLIP_CLOTH_CLOTH_H

#include "contact/particle_ccd.h"
#include "contact/penalty.h"
#include "grid/rows.h"

/* A face that a triangle cuts. */
typedef struct flip_cut_face {
    uint32_t cells[2]; /* The LOWER and the UPPER cell. */
    int32_t axis;
    float fraction;  /* Where the cut lies, from 0 at the LOWER node to 1 at the UPPER. */
    ffx_vec3 normal; /* The triangle's unit normal, which may point to either side. */
    float open;      /* The open area that the colliders leave. */
} flip_cut_face;

/* Leads from a grid cell to the lists in flip_cloth. Indices count from 1, and 0 is none. */
typedef struct flip_cloth_lookup {
    uint32_t cut_face; /* Any cut face at a corner of the cell's element. */
    uint32_t element, one_sided;
    uint32_t cut_mask; /* Bit 2 axis + side, for each of the cell's faces that is cut. */
} flip_cloth_lookup;

/* A cell that exchanges only with the particles on its own side of the cloth. It has its own copy
 * of its LOWER and UPPER faces, as records of x, y and z. */
typedef struct flip_one_sided_cell {
    /* Sums over particles, of weight times velocity and of weight. The fourth weights of the two
     * sides add up to the particles' total weight in the cell. */
    float velocity[2][4], weight[2][4];
    /* The grid's `change` and `advection`, without the factor `wet`. `advection` starts as the mean
     * velocity. */
    float change[2][4], advection[2][4];
    uint32_t cell, cut_mask;
    ffx_vec3 centre;
    bool liquid;

    /* The fields below need a cell with cut faces. The arrays are by face: 2 axis + side. */
    uint32_t cut_face[6];        /* The nearest cut, as an index from 1 up, or 0. */
    float distance[6];           /* From the centre to the cloth, in cells. */
    float dirichlet_area[6];     /* The open area of a cut face, or 0. */
    float interface_pressure[6]; /* The Dirichlet value on a cut face. */
    float open_volume;           /* The cell's volume up to the cloth, in cells. */
    /* The cloth's area in the cell, in m^2, and that times the interface pressure. */
    float area, force;
    float pressure; /* The interface pressure, continued hydrostatically to the centre. */
    /* The summed weights of the cell's particles with a contact, and of those among them with a
     * previous pressure. */
    float contact_weight, known_weight;
} flip_one_sided_cell;

/* The cube between eight nodes. Its corners are numbered x + 2 y + 4 z. */
typedef struct flip_cloth_element {
    uint32_t cells[8], one_sided_cells[8];
    uint8_t joined[8];   /* By corner: the corners that it reaches without crossing cloth. */
    uint8_t cut_corners; /* The corners with cut faces. */
} flip_cloth_element;

/* A particle near cloth: its element has a corner with a cut face. */
typedef struct flip_near_particle {
    float offset[4]; /* From corner 0, in cells. */
    float weight[8]; /* By corner; 0 behind the cloth. */
    uint32_t particle, element;
    uint32_t contact;         /* Its nearest penalty contact, or FFX_BVH_NONE. */
    uint32_t visible;         /* A bit for each corner on its side of the cloth. */
    uint32_t coupled_corners; /* The corners whose interface pressure `contact` carries. */
    float area;               /* The area of cloth that it presses on, in m^2. */
    float pressure;           /* The interface pressure there, before the contacts are solved. */
} flip_near_particle;

/* The momentum balance of one connected component of the liquid. Impulses are divided by one
 * particle's mass, so they are in m/s. */
typedef struct flip_momentum_balance {
    double gain[3];          /* The particles' gain in momentum, less the known impulses on them. */
    float from_colliders[3]; /* The net impulse from colliders. */
    /* By axis: the magnitude of `from_colliders`, plus those of the impulses from the domain's
     * walls. */
    float support[3];
    float load; /* The sum of the normal impulses from cloth. */
    /* The sum in `load`, with each term times the outer product of its normal with itself. */
    ffx_vec3 normal_moments[3];
    ffx_vec3 correction; /* A contact's load grows by the fraction normal . correction. */
    uint32_t particles;
} flip_momentum_balance;

/* Scratch for one substep. */
typedef struct flip_cloth {
    ffx_boundary *boundary;           /* NULL if the step has no cloth. */
    ffx_attribute *previous_pressure; /* By particle: the interface pressure under it, or 0. */
    ffx_penalty penalty;
    ffx_particle_ccd ccd;
    float *start[3], *start_velocity[3]; /* By particle, as ffx_flip_cloth_save_state found them. */
    float *shifts; /* 4 floats a particle: its move, less its velocity times the substep. */

    int32_t origin[3];  /* A cell near the liquid, which keeps coordinates small. */
    ffx_vec3 *vertices; /* The cloth's vertices, in cells from the centre of `origin`. */
    flip_cloth_lookup *lookup;
    flip_cut_face *cut_faces;
    flip_one_sided_cell *one_sided_cells; /* Number 0 is a blank for corners behind the cloth. */
    flip_cloth_element *elements;
    flip_near_particle *near_particles;
    size_t cut_face_count, one_sided_count, element_count, near_count;

    /* By particle: the lowest cell of its element. ffx_flip_correct_momentum replaces that by its
     * component. */
    uint32_t *owner;
    uint32_t *component_of;          /* By cell: its connected component of the liquid. */
    flip_momentum_balance *balances; /* By component. Number 0 is the spray. */
    size_t component_count;
} flip_cloth;

/* contact.c: contact between particles and cloth. */

ffx_status ffx_flip_cloth_begin(ffx_flip *flip);
/* The longest substep that the coupling allows, in seconds. */
double ffx_flip_cloth_max_substep(const ffx_flip *flip);
/* Saves the state of the particles and the cloth. If either of the next two calls fails, it
 * restores that state. */
ffx_status ffx_flip_cloth_save_state(ffx_flip *flip);
/* Advances the cloth against the contacts, and corrects the particles' moves. */
ffx_status ffx_flip_cloth_solve_contacts(ffx_flip *flip, double dt);
/* Puts back the particles that have crossed the cloth, by continuous collision detection. */
ffx_status ffx_flip_cloth_undo_crossings(ffx_flip *flip);
void ffx_flip_cloth_free(flip_cloth *cloth);

/* cut_faces.c. Sets `cut_faces` and `lookup`. */
ffx_status ffx_flip_find_cut_faces(ffx_flip *flip);

/* one_sided_simd.c: transfers that keep to a particle's own side of the cloth. */

/* Lists the particles near cloth, and sums their momentum in the one-sided cells. */
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_flip_to_one_sided_cells, (ffx_flip * flip));
/* Moves the particles near cloth again, replacing the result of the plain transfer. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_flip_from_one_sided_cells, (ffx_flip * flip));

/* dirichlet.c: cut faces in the pressure equation, in the order of a substep. All calls but the
 * first are also made in a step without cloth, and then do nothing. */

/* Closes the cut faces on the grid, and gives their cells the volume and velocity of one side. */
void ffx_flip_fit_one_sided_cells(ffx_flip *flip);
/* Closes the cut faces on the grid, or opens them again. */
void ffx_flip_close_cut_faces(const ffx_flip *flip, bool closed);
/* Adds the Dirichlet boundaries to the matrix's diagonal. */
void ffx_flip_add_dirichlet_diagonal(ffx_flip *flip);
/* Turns off the reflection at cloth, where the divergence comes from the cloth's own motion. */
void ffx_flip_disable_reflection_at_cloth(ffx_flip *flip);
/* Adds the flow through the cut faces, and their interface pressure, to the right-hand side. */
void ffx_flip_add_dirichlet_flux(ffx_flip *flip);
/* Applies the body force and the pressure gradient on the cut faces. */
void ffx_flip_update_cut_faces(ffx_flip *flip);
/* Sets the drift correction's right-hand side in the one-sided cells. */
void ffx_flip_set_one_sided_drift(ffx_flip *flip);
/* Adds the drift correction's shift to the advection velocity of the cut faces. */
void ffx_flip_shift_cut_faces(ffx_flip *flip);

/* interface_pressure.c */

/* Sets the cut faces' `interface_pressure` from the particles' previous pressure, and preloads the
 * contacts with the same force. */
void ffx_flip_load_interface_pressure(ffx_flip *flip);
/* Stores each particle's interface pressure, corrected by its contact's force, for the next
 * substep. */
void ffx_flip_store_interface_pressure(ffx_flip *flip);

/* momentum.c */

/* After the pressure solve: sums the impulses of walls and colliders on each component. */
ffx_status ffx_flip_sum_supports(ffx_flip *flip);
/* After advection: scales the contacts' loads so that each component's momentum is conserved. */
void ffx_flip_correct_momentum(ffx_flip *flip);

#endif
