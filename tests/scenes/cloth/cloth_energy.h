/* The energy of cloth in joules, worked out from its settings and without the library. */
#ifndef TESTS_SCENES_CLOTH_CLOTH_ENERGY_H
#define TESTS_SCENES_CLOTH_CLOTH_ENERGY_H

#include "scenes/cloth/plain_mesh.h"

typedef struct energy_hinge {
    uint32_t vertices[4]; /* The edge, then the far corners. */
    double rest_angle, stiffness;
} energy_hinge;

typedef struct cloth_energy {
    const plain_mesh *faces;
    ffx_cloth_config config;
    double *masses, weight; /* kg and N. */
    energy_hinge *hinges;
    size_t hinge_count;
} cloth_energy;

/* `triangles` are the `faces`, cut up and wound alike. It keeps a pointer to the faces. */
cloth_energy cloth_energy_create(const plain_mesh *faces, const plain_mesh *triangles,
                                 const ffx_cloth_config *config);
void cloth_energy_free(cloth_energy *energy);

/* Of motion and of height. */
double cloth_mechanical_energy(const cloth_energy *energy, const ffx_vec3 *positions,
                               const ffx_vec3 *velocities);

/* More than springs and hinges of the set stiffness can store: twice a continuum's estimate, so
 * that it holds for any reasonable way to share the stiffness out. */
double cloth_elastic_bound(const cloth_energy *energy, const ffx_vec3 *positions);

#endif
