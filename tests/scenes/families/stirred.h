/* Families of scenes in 2D in which liquid must come to rest by itself. */
#ifndef TESTS_SCENES_FAMILIES_STIRRED_H
#define TESTS_SCENES_FAMILIES_STIRRED_H

#include "scenes/families/families.h"

/* A standing wave of about a spacing or less, for 16 periods. */
scene_metrics family_small_wave(ffx_context *context, tank_solver solver, unsigned seed);

/* A deep pool whose particles get random velocities. Odd seeds have very short substeps. */
scene_metrics family_stirred_pool(ffx_context *context, tank_solver solver, unsigned seed);

/* Still water round a disc that is within a spacing of the floor, over it or in it. */
scene_metrics family_wedge(ffx_context *context, tank_solver solver, unsigned seed);

/* Still water round a box that is one to two spacings over the floor. */
scene_metrics family_slit(ffx_context *context, tank_solver solver, unsigned seed);

#endif
