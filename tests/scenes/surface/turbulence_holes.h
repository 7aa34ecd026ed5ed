/* A dam break under a tap, and a brute-force search for holes in the points that cover it. */
#ifndef TESTS_SCENES_SURFACE_TURBULENCE_HOLES_H
#define TESTS_SCENES_SURFACE_TURBULENCE_HOLES_H

#include "scenes/surface/turbulence_liquids.h"

/* The radius of the widest hole in any frame, in point spacings. `width` is that of the column. */
float widest_hole_in_dam_break(ffx_context *context, ffx_turbulence_config config, float width,
                               int frames);

#endif
