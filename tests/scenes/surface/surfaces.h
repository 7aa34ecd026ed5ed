/* Meshing liquids, and measuring the meshes by other means than the mesher's own. */
#ifndef TESTS_SCENES_SURFACE_SURFACES_H
#define TESTS_SCENES_SURFACE_SURFACES_H

#include "scenes/scene.h"

/* A copy of a mesh as plain arrays. */
typedef struct plain_mesh {
    size_t vertex_count, triangle_count;
    ffx_vec3 *vertices, *normals, *velocities;
    ffx_triangle *triangles;
} plain_mesh;

plain_mesh surface_copy(const ffx_mesh *mesh);

/* All 0 for no domain. */
ffx_mesher_config mesher_config_in(ffx_box domain);
ffx_mesher *mesher_from(ffx_context *context, ffx_mesher_config config);
/* `waves` may be NULL. */
plain_mesh mesher_run(ffx_mesher *mesher, const ffx_particles *water, const ffx_turbulence *waves);
/* With a mesher of its own. */
plain_mesh surface_of(ffx_context *context, ffx_mesher_config config, const ffx_particles *water);
void surface_free(plain_mesh *mesh);

/* NULL if the mesh is closed, oriented and manifold at every edge and vertex, with finite values
 * and unit normals. Otherwise what is wrong. */
const char *surface_flaw(const plain_mesh *mesh);
/* Of a closed mesh: 2 for each piece, less 2 for each hole through one. */
long surface_euler(const plain_mesh *mesh);
double surface_volume(const plain_mesh *mesh);
double surface_area(const plain_mesh *mesh);
/* The enclosed volume over the count times the spacing cubed. */
double surface_fullness(const plain_mesh *mesh, const ffx_particles *water);
uint64_t surface_hash(const plain_mesh *mesh);

/* Of the vertices whose normals point upwards, along y. */
typedef struct surface_top {
    double height, roughness; /* Mean and standard deviation. */
    double lowest, highest;
    double tilt; /* Root mean square of the normals' angles, in degrees. */
} surface_top;

surface_top surface_measure_top(const plain_mesh *mesh);

/* Adds a lattice of nx x ny x nz particles from `corner`, along axes that are turned at random by
 * `seed` unless that is 0, and each moved by up to jitter / 2 spacings. */
void liquid_add_lattice(ffx_particles *water, ffx_vec3 corner, const int counts[3], float jitter,
                        uint64_t seed);
/* Adds `count` particles at independent random places in the box. */
void liquid_add_cloud(ffx_particles *water, ffx_box box, size_t count, uint64_t seed);

#endif
