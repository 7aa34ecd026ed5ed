/* What the grid knows of a movable boundary, which is called cloth here.
 *
 * Cloth parts each face whose two centres it lies between. It is too light to be a wall for the
 * pressure solve, so liquid may cross such a face, a vent, against the pressure that the cloth held
 * there in the last substep. The particles on the cloth are then tied to it while both move
 * (contact/penalty.h), and the tie's force corrects that pressure. At rest the tie is slack.
 *
 * Pressures here are over the density, in m^2/s^2. */
#ifndef FFX_FLIP_CLOTH_CLOTH_H
#define FFX_FLIP_CLOTH_CLOTH_H

#include "contact/particle_ccd.h"
#include "contact/penalty.h"
#include "grid/rows.h"

/* Where a triangle parts a face. */
typedef struct flip_parting {
    uint32_t cells[2]; /* LOWER and UPPER. */
    int32_t axis;
    float fraction;  /* Of the way between their centres. */
    ffx_vec3 normal; /* Unit, to either side. */
    float open;      /* As the colliders have left the face. */
} flip_parting;

/* Per grid cell. Indices count from 1, and 0 is none. */
typedef struct flip_cloth_mark {
    uint32_t parting; /* One at a corner of the cube whose lowest corner is this centre. */
    uint32_t cube, lining;
    uint32_t parted; /* Bit 2 axis + side, for each of the cell's faces. */
} flip_cloth_mark;

/* A cell that particles near the cloth see. It has its own copy of its LOWER and UPPER faces, as
 * records of x, y and z. */
typedef struct flip_lining {
    float velocity[2][4], weight[2][4]; /* Sums. The fourth weight counts particles. */
    float change[2][4], carry[2][4];    /* As on the grid; `carry` starts as the mean velocity. */
    uint32_t cell, parted;
    ffx_vec3 centre;
    bool liquid;

    /* The rest is only for a cell with parted faces, and the arrays go by face. */
    uint32_t parting[6];      /* The nearest. */
    float reach[6];           /* From the centre to the cloth, in cells. */
    float vent[6];            /* The open share, or 0. */
    float ghost[6];           /* The pressure at the cloth. */
    float room;               /* Up to the cloth, in cells. */
    float area, force;        /* Of its cloth, in m^2, and that times the pressure. */
    float pressure;           /* At the centre, if the cloth's were continued at rest. */
    float contacts, informed; /* Weights of the contacts, and of those that recall a pressure. */
} flip_lining;

/* Eight centres. Corner x + 2 y + 4 z. */
typedef struct flip_cube {
    uint32_t cells[8], linings[8];
    uint8_t joined[8]; /* The corners that each can reach without crossing cloth. */
    uint8_t lined;     /* Those with parted faces. */
} flip_cube;

/* A particle in a cube that has a corner with a parted face. */
typedef struct flip_bystander {
    float offset[4]; /* From corner 0, in cells. */
    float weight[8]; /* 0 behind the cloth. */
    uint32_t particle, cube;
    uint32_t contact; /* Its nearest, or FFX_BVH_NONE. */
    uint32_t visible; /* The corners on its side. */
    uint32_t vented;  /* The corners that tie that contact. */
    float area;       /* Of the cloth that it holds up, in m^2, */
    float pressure;   /* and the pressure there before the exchange. */
} flip_bystander;

/* The account of one connected body of liquid. Impulses are in m/s of one particle. */
typedef struct flip_pool {
    double gain[3];   /* What its particles got, less what has been booked as the cause. */
    float lift[3];    /* From colliders. One under water bears only what its two sides differ by. */
    float support[3]; /* That and all from walls, without signs. */
    float load;       /* From cloth, */
    ffx_vec3 spread[3]; /* and the same times each normal's outer product. */
    ffx_vec3 tilt;      /* A load grows by the share normal . tilt. */
    uint32_t particles;
} flip_pool;

/* Scratch for one substep. */
typedef struct flip_cloth {
    ffx_boundary *boundary; /* NULL if the step has no cloth. */
    ffx_attribute *memory;  /* Per particle: the pressure on the cloth under it, or 0. */
    ffx_penalty penalty;
    ffx_particle_ccd ccd;
    float *start[3], *start_velocity[3], *shifts;

    int32_t origin[3];  /* A cell near the liquid, which keeps coordinates small. */
    ffx_vec3 *vertices; /* In cells from its centre. */
    flip_cloth_mark *marks;
    flip_parting *partings;
    flip_lining *linings; /* Number 0 is a blank for hidden corners. */
    flip_cube *cubes;
    flip_bystander *bystanders;
    size_t parting_count, lining_count, cube_count, bystander_count;

    uint32_t *home;    /* Per particle: the lowest corner of its cube, and in the end its pool. */
    uint32_t *pool_of; /* Per cell. */
    flip_pool *pools;  /* Number 0 is the spray. */
    size_t pool_count;
} flip_cloth;

/* wetting.c: the particles and the cloth. */
ffx_status ffx_flip_cloth_begin(ffx_flip *flip);
double ffx_flip_cloth_substep(const ffx_flip *flip);
/* Remembers where the particles and the cloth are, for the two calls after it. */
ffx_status ffx_flip_cloth_mark(ffx_flip *flip);
/* Advances the cloth, and corrects the particles' move. */
ffx_status ffx_flip_cloth_exchange(ffx_flip *flip, double dt);
/* Puts back what has crossed. Either of the two returns everything to the mark if it fails. */
ffx_status ffx_flip_cloth_keep_sides(ffx_flip *flip);
void ffx_flip_cloth_free(flip_cloth *cloth);

/* partings.c. Sets `partings` and `marks`. */
ffx_status ffx_flip_part_faces(ffx_flip *flip);

/* sides_simd.c: transfers that keep to a particle's own side of the cloth. They overwrite what the
 * plain ones have done there. */
FFX_DECLARE_KERNEL(ffx_status, ffx_flip_to_lining, (ffx_flip * flip));
FFX_DECLARE_KERNEL(void, ffx_flip_from_lining, (ffx_flip * flip));

/* vents.c: the cloth in the pressure equation, in the order of a substep. */
/* Closes the parted faces on the grid, and gives their cells the volume and velocity of one side.
 */
void ffx_flip_fit_lining(ffx_flip *flip);
/* Opens those faces again, or closes them. */
void ffx_flip_close_cut_faces(const ffx_flip *flip, bool closed);
void ffx_flip_anchor_vents(ffx_flip *flip);
/* Reflects nothing at the cloth, where the divergence is the cloth's own motion. */
void ffx_flip_quiet_vents(ffx_flip *flip);
void ffx_flip_add_vent_flux(ffx_flip *flip);
void ffx_flip_push_vents(ffx_flip *flip);
void ffx_flip_measure_lining_drift(ffx_flip *flip);
void ffx_flip_shift_vents(ffx_flip *flip);

/* ties.c: the pressure's way between the vents and the contacts. */
/* Sets `ghost`, and loads the contacts with the same force. */
void ffx_flip_recall_pressure(ffx_flip *flip);
void ffx_flip_remember_pressure(ffx_flip *flip);

/* ledger.c. The first follows the pressure solve, and the second the particles' move. */
ffx_status ffx_flip_book_supports(ffx_flip *flip);
void ffx_flip_balance_loads(ffx_flip *flip);

#endif
