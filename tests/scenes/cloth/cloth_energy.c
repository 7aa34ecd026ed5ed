/* Lumped masses, and the hinges of Grinspun et al. 2003, "Discrete shells". */
#include "scenes/cloth/cloth_energy.h"

#include "math/precise.h"

#include <stdlib.h>

#define MARGIN 2

static ffx_precise twice_area(const ffx_vec3 *x, uint32_t a, uint32_t b, uint32_t c)
{
    return d3_cross(d3_difference(x[b], x[a]), d3_difference(x[c], x[a]));
}

static double area(const ffx_vec3 *x, uint32_t a, uint32_t b, uint32_t c)
{
    return sqrt(d3_square(twice_area(x, a, b, c))) / 2;
}

static double dihedral_angle(const ffx_vec3 *x, const uint32_t v[4])
{
    const ffx_precise m = twice_area(x, v[0], v[1], v[2]), n = twice_area(x, v[1], v[0], v[3]);
    const ffx_precise edge = d3_difference(x[v[1]], x[v[0]]);
    return atan2(d3_dot(d3_cross(m, n), edge), d3_dot(m, n) * sqrt(d3_square(edge)));
}

static uint32_t corner_after(const plain_mesh *triangles, size_t corner, size_t steps)
{
    return triangles->corners[corner - corner % 3 + (corner + steps) % 3];
}

static void find_hinges(cloth_energy *energy, const plain_mesh *triangles)
{
    const ffx_vec3 *x = triangles->vertices;
    const size_t corners = 3 * triangles->face_count;
    energy->hinges = calloc(corners + 1, sizeof *energy->hinges);
    for (size_t i = 0; i < corners; i++) {
        const uint32_t a = triangles->corners[i], b = corner_after(triangles, i, 1);
        for (size_t j = 0; j < i; j++) {
            if (triangles->corners[j] != b || corner_after(triangles, j, 1) != a)
                continue;
            const uint32_t c = corner_after(triangles, i, 2), d = corner_after(triangles, j, 2);
            energy_hinge hinge = {.vertices = {a, b, c, d}};
            hinge.rest_angle = dihedral_angle(x, hinge.vertices);
            hinge.stiffness = energy->config.bend_stiffness * d3_square(d3_difference(x[a], x[b])) /
                              (area(x, a, b, c) + area(x, a, b, d));
            energy->hinges[energy->hinge_count++] = hinge;
        }
    }
}

cloth_energy cloth_energy_create(const plain_mesh *faces, const plain_mesh *triangles,
                                 const ffx_cloth_config *config)
{
    cloth_energy energy = {.faces = faces, .config = *config};
    energy.masses = calloc(faces->vertex_count + 1, sizeof *energy.masses);
    for (size_t t = 0; t < triangles->face_count; t++) {
        const uint32_t *c = triangles->corners + 3 * t;
        const double mass = config->areal_density * area(triangles->vertices, c[0], c[1], c[2]);
        for (int k = 0; k < 3; k++)
            energy.masses[c[k]] += mass / 3;
        energy.weight += mass * v3_length(config->gravity);
    }
    find_hinges(&energy, triangles);
    return energy;
}

void cloth_energy_free(cloth_energy *energy)
{
    free(energy->masses);
    free(energy->hinges);
}

double cloth_mechanical_energy(const cloth_energy *energy, const ffx_vec3 *positions,
                               const ffx_vec3 *velocities)
{
    const ffx_precise gravity = d3_of(energy->config.gravity);
    double sum = 0;
    for (size_t i = 0; i < energy->faces->vertex_count; i++)
        sum += energy->masses[i] *
               (d3_square(d3_of(velocities[i])) / 2 - d3_dot(gravity, d3_of(positions[i])));
    return sum;
}

static double squared_strain(const ffx_vec3 *rest, const ffx_vec3 *now, uint32_t a, uint32_t b)
{
    const double strain = (double)v3_distance(now[a], now[b]) / v3_distance(rest[a], rest[b]) - 1;
    return strain * strain;
}

double cloth_elastic_bound(const cloth_energy *energy, const ffx_vec3 *positions)
{
    const plain_mesh *mesh = energy->faces;
    const ffx_vec3 *rest = mesh->vertices;
    double sum = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        const uint32_t sides = mesh->sides, *c = mesh->corners + sides * face;
        double stretch = 0, shear = 0, size = area(rest, c[0], c[1], c[2]);
        /* The sides stand for the two directions of the weave. */
        for (uint32_t k = 0; k < sides; k++)
            stretch += 2 * squared_strain(rest, positions, c[k], c[(k + 1) % sides]) / sides;
        if (sides == 4) {
            size += area(rest, c[0], c[2], c[3]);
            shear = 2 * (squared_strain(rest, positions, c[0], c[2]) +
                         squared_strain(rest, positions, c[1], c[3]));
        }
        sum +=
            size / 2 *
            (energy->config.stretch_stiffness * stretch + energy->config.shear_stiffness * shear);
    }
    for (const energy_hinge *h = energy->hinges; h < energy->hinges + energy->hinge_count; h++) {
        const double bend = dihedral_angle(positions, h->vertices) - h->rest_angle;
        sum += h->stiffness * bend * bend / 2;
    }
    return MARGIN * sum;
}
