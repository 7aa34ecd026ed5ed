/* Strain and crossings, by brute force. */
#include "scenes/cloth/cloth_measures.h"

#include "math/precise.h"

#include <stdio.h>
#include <stdlib.h>

static double stretch(const ffx_vec3 *rest, const ffx_vec3 *now, uint32_t a, uint32_t b)
{
    const double ratio =
        d3_square(d3_difference(now[a], now[b])) / d3_square(d3_difference(rest[a], rest[b]));
    return isnan(ratio) ? INFINITY : fmax(0, sqrt(ratio) - 1);
}

cloth_strain measure_strain(const plain_mesh *mesh, const ffx_vec3 *positions)
{
    cloth_strain strain = {0};
    const uint32_t sides = mesh->sides;
    for (size_t face = 0; face < mesh->face_count; face++) {
        const uint32_t *c = mesh->corners + sides * face;
        for (uint32_t k = 0; k < sides; k++) {
            const double side = stretch(mesh->vertices, positions, c[k], c[(k + 1) % sides]);
            strain.greatest = fmax(strain.greatest, side);
            strain.mean += side / (double)(sides * mesh->face_count);
            if (k + 2 < sides && sides == 4)
                strain.greatest_diagonal = fmax(strain.greatest_diagonal,
                                                stretch(mesh->vertices, positions, c[k], c[k + 2]));
        }
    }
    return strain;
}

static double volume(ffx_vec3 a, ffx_vec3 b, ffx_vec3 c, ffx_vec3 d)
{
    return d3_dot(d3_cross(d3_difference(b, a), d3_difference(c, a)), d3_difference(d, a));
}

static bool pierces(ffx_vec3 p, ffx_vec3 q, ffx_vec3 a, ffx_vec3 b, ffx_vec3 c)
{
    const double before = volume(a, b, c, p), after = volume(a, b, c, q);
    /* Within rounding of the triangle's plane, the signs mean nothing. */
    const double size = v3_distance(a, b) + v3_distance(a, c) + v3_distance(p, q);
    if (before * after >= 0 || fabs(before - after) < 1e-12 * size * size * size)
        return false;
    const double pass = volume(p, q, a, b);
    return pass * volume(p, q, b, c) > 0 && pass * volume(p, q, c, a) > 0;
}

static ffx_box triangle_bounds(const uint32_t *corners, const ffx_vec3 *x)
{
    const ffx_box first = {x[corners[0]], x[corners[0]]};
    return box_include(box_include(first, x[corners[1]]), x[corners[2]]);
}

static bool has_corner(const uint32_t *corners, uint32_t vertex)
{
    return corners[0] == vertex || corners[1] == vertex || corners[2] == vertex;
}

size_t count_crossings(const plain_mesh *a, const ffx_vec3 *a_positions, const plain_mesh *b,
                       const ffx_vec3 *b_positions)
{
    ffx_box *boxes = calloc(a->face_count + 1, sizeof *boxes);
    ffx_box all = box_empty();
    for (size_t s = 0; s < a->face_count; s++) {
        boxes[s] = triangle_bounds(a->corners + 3 * s, a_positions);
        all = box_union(all, boxes[s]);
    }
    size_t count = 0;
    for (size_t t = 0; t < b->face_count; t++) {
        const uint32_t *face = b->corners + 3 * t;
        const ffx_box box = triangle_bounds(face, b_positions);
        if (!box_overlaps(box, all))
            continue;
        for (size_t s = 0; s < a->face_count; s++) {
            if (!box_overlaps(box, boxes[s]))
                continue;
            for (size_t k = 0; k < 3; k++) {
                const uint32_t p = a->corners[3 * s + k], q = a->corners[3 * s + (k + 1) % 3];
                if (a != b || !(has_corner(face, p) || has_corner(face, q)))
                    count += pierces(a_positions[p], a_positions[q], b_positions[face[0]],
                                     b_positions[face[1]], b_positions[face[2]]);
            }
        }
    }
    free(boxes);
    return count;
}

void dump_frame(const char *name, int frame, const plain_mesh *mesh, const ffx_vec3 *positions)
{
    const char *folder = getenv("FFX_TEST_FRAMES");
    if (!folder)
        return;
    char path[1024];
    snprintf(path, sizeof path, "%s/%s_%04d.obj", folder, name, frame);
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        fprintf(file, "v %.9g %.9g %.9g\n", positions[i].x, positions[i].y, positions[i].z);
    for (size_t k = 0; k < mesh->sides * mesh->face_count; k++)
        fprintf(file, "%s %u%s", k % mesh->sides ? "" : "f", mesh->corners[k] + 1,
                (k + 1) % mesh->sides ? "" : "\n");
    fclose(file);
}
