/* Water and cloth together, with default settings, whichever solver moves the water. */
#ifndef TESTS_SCENES_CLOTH_WET_CLOTH_H
#define TESTS_SCENES_CLOTH_WET_CLOTH_H

#include "scenes/liquid/tank.h"

typedef struct wet_setup {
    tank_setup tank;
    ffx_coupling_method method;
    float areal_density;
} wet_setup;

static inline wet_setup wet_setup_of(ffx_context *owner, tank_solver solver, float areal_density)
{
    return (wet_setup){tank_setup_of(owner, solver, 3), FFX_COUPLING_SAMPLES, areal_density};
}

typedef struct wet_figures {
    size_t particles;
    size_t leaks; /* The most particles on the wrong side at any check, by brute force. */
    uint64_t corrections;
    double carried;  /* The pins' last force, over the weight of water and cloth. */
    double speed;    /* Of the water at the end: the root mean square. */
    double crowding; /* Particles within a spacing of the cloth, over those of a lattice's layer. */
} wet_figures;

/* 20 litres fall into a sagging sheet that closes off a shaft. */
wet_figures wet_hammock(wet_setup setup, double seconds);
/* A closed bag of 11 litres is thrown at the walls and the floor, anew every half second. */
wet_figures wet_bag(wet_setup setup, double seconds);
/* A jet of 10 m/s strikes a pinned sheet for 0.2 s. */
wet_figures wet_jet(wet_setup setup, double seconds);
/* Water hits a sheet that is stretched to twice its size. */
wet_figures wet_stretched_sheet(wet_setup setup, double seconds);

/* Without gravity, water hits a free bag from inside. The change of the total momentum, as a share
 * of it. */
double wet_momentum_drift(wet_setup setup, double seconds);

/* Without gravity, water strikes a fixed sheet at 2 m/s. The highest speed that still water on the
 * other side gets. */
double wet_speed_behind_sheet(wet_setup setup, double seconds);

/* The triangles of `cloth` that lie straight above `point`. */
size_t wet_layers_above(const ffx_mesh *cloth, ffx_vec3 point);

#endif
