/* A small shot with every kind of handle, for checkpoints. A plan says which of them take part.
 *
 * The sample file in the tests is of these shapes and cloths, so their geometry cannot change. */
#ifndef TESTS_SCENES_SHOTS_H
#define TESTS_SCENES_SHOTS_H

#include "scenes/scene.h"

typedef enum shot_solver {
    SHOT_DRY,
    SHOT_FLIP,
    SHOT_SPH,
} shot_solver;

typedef struct shot_plan {
    const char *name;
    shot_solver solver;
    int method; /* An ffx_transfer or an ffx_sph_method. */
    bool thick; /* With viscosity and tension, or for FLIP with friction and pushing apart. */
    bool flat, puddle; /* 2D; with hardly any liquid. */
    bool solids, waves;
    int cloths; /* One that is dry steps alone. */
    ffx_coupling_method coupling;
} shot_plan;

enum {
    SHOT_PADDLE, /* It moves, and is teleported. */
    SHOT_BALL,   /* It has mass. */
    SHOT_BLOB,   /* A solid that begins to deform. */
    SHOT_FLAP,   /* A shell that does too. */
    SHOT_DRAIN,
    SHOT_SHAPES
};

enum {
    SHOT_VERTICES = 25 /* Of a cloth. */
};

typedef struct shot {
    shot_plan plan;
    ffx_particles *water;
    ffx_emitter *tap;
    ffx_shape *shapes[SHOT_SHAPES];
    ffx_flip *flip;
    ffx_sph *sph;
    ffx_cloth *cloths[2]; /* A grid, and plain triangles. */
    ffx_coupling *coupling;
    ffx_turbulence *waves;
    ffx_mesher *mesher;
    ffx_checkpoint *checkpoint; /* Of all the above. */
} shot;

/* Handles as they are made, with other settings than the plan's, and with nothing in them. */
shot shot_blank(ffx_context *context, shot_plan plan);
shot shot_begin(ffx_context *context, shot_plan plan);
void shot_free(shot *scene);

/* A frame takes two beats: in an even one the host directs, and in an odd one all is stepped. */
void shot_play(shot *scene, int beat);

/* Of all that the public calls tell of the handles. */
uint64_t shot_hash(const shot *scene);

/* A save in memory, which the caller frees. */
typedef struct shot_save {
    uint8_t *bytes;
    size_t size;
} shot_save;

shot_save shot_saved(const shot *scene);
/* Gives altered bytes the length and the checksum that they should have. */
void shot_seal(ffx_context *context, shot_save save);

#endif
