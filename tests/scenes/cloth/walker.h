/* A person 1.75 m tall who walks along z on the floor y = 0, and a dress that fits. */
#ifndef TESTS_SCENES_CLOTH_WALKER_H
#define TESTS_SCENES_CLOTH_WALKER_H

#include "scenes/cloth/plain_mesh.h"

/* One closed mesh, with its arms held out. */
plain_mesh walker_body(void);

/* With sleeves to the elbow and a hem above the knee. It surrounds that body without touching. */
plain_mesh walker_dress(void);

/* The vertices of `body` at `time` seconds. In the first half second it lowers its arms and gets
 * into its stride, of 1.2 m/s and two steps a second. */
void walker_pose(const plain_mesh *body, double time, ffx_vec3 *positions);

#endif
