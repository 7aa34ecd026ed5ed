/* Small scenes that run a few substeps on the CPU and on a device, and how far the two part. */
#ifndef TESTS_SCENES_SPH_AGREEMENT_H
#define TESTS_SCENES_SPH_AGREEMENT_H

#include "scenes/sph/sph_scenes.h"

typedef struct agreement_case {
    const char *name;
    ffx_sph_method method;
    int dimensions;
    float viscosity, surface_tension;
    bool collider, cloth, ccd;
} agreement_case;

enum {
    AGREEMENT_PLAIN_CASES = 6, /* The first so many have walls alone. */
    AGREEMENT_CASES = 14
};

extern const agreement_case agreement_cases[AGREEMENT_CASES];

/* The largest differences of any particle or vertex. */
typedef struct agreement {
    double position; /* In spacings. */
    double velocity; /* As a share of the highest speed. */
    bool repeats;    /* A second run on the device gave the same bits. */
} agreement;

/* What rounding may come to. The CPU keeps DFSPH's kernel slopes in 16 bits. */
#define AGREEMENT_TOLERANCE 1e-3

agreement agreement_measure(const agreement_case *which, ffx_context *cpu, ffx_context *device);

#endif
