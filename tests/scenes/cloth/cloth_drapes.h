/* Scenes and measures for cloth in contact. */
#ifndef TESTS_SCENES_CLOTH_CLOTH_DRAPES_H
#define TESTS_SCENES_CLOTH_CLOTH_DRAPES_H

#include "scenes/scene.h"

#define DRAPE_RADIUS 0.2f /* Of the sphere, whose centre is the origin. It stands on a floor. */

/* A grid of side x side vertices that spans u and v from `origin`. */
ffx_cloth *drape_grid(ffx_context *context, ffx_vec3 origin, ffx_vec3 u, ffx_vec3 v, size_t side,
                      const ffx_cloth_config *config);

/* Gives the cloth a level floor. */
void drape_add_floor(ffx_context *context, ffx_cloth *cloth, float height);

/* A 1 m sheet that stands nearly on edge over the sphere, so that it lands on it in folds. */
ffx_cloth *drape_over_sphere(ffx_context *context, size_t side, const ffx_cloth_config *config);

/* A sheet in pleats 4 mm apart, which are thrown at a floor 6 mm under them at up to 30 m/s. Within
 * a millisecond they need every remedy against crossing. */
ffx_cloth *drape_pleats(ffx_context *context, size_t side);

/* How many edges of `a` pass through triangles of `b`, which may be the same cloth. It tries all
 * pairs, in double precision, and shares nothing with the library's own tests. */
size_t drape_crossings(const ffx_cloth *a, const ffx_cloth *b);

#endif
