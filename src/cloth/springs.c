/* Which springs a mesh gets, and how stiff they are.
 *
 * The three kinds are those of Provot 1995, "Deformation constraints in a mass-spring model to
 * describe rigid cloth behavior". A structural spring's stiffness is the fabric's times the area of
 * its triangles over its length squared (Van Gelder 1998, "Approximate simulation of elastic
 * membranes by triangulated spring meshes"), which is exact for grids and equilateral meshes. */
#include "cloth/springs.h"

#include "core/memory.h"

/* Slivers would give shares near 0 and infinity. */
#define LEAST_SHARE 0.05f
#define GREATEST_SHARE 20.0f
/* No vertex may ring more than this many times as fast as the cloth's mean. */
#define FREQUENCY_SPREAD 4.0
/* Of the longest substep that linear theory allows. */
#define SUBSTEP_SAFETY 0.95
#define BOUND_ROUNDS 12

static void add_spring(ffx_springs *springs, const ffx_mesh *mesh, ffx_spring_kind kind, size_t a,
                       size_t b, float share)
{
    const float length = v3_distance(mesh->vertices[a], mesh->vertices[b]);
    springs->list[springs->count++] = (ffx_spring){(uint32_t)a, (uint32_t)b, kind, length, share};
}

/* Structural and bend springs along `lines` threads of `length` vertices each. */
static void add_threads(ffx_springs *springs, const ffx_mesh *mesh, size_t lines,
                        size_t line_stride, size_t length, size_t stride, float share)
{
    for (size_t line = 0; line < lines; line++) {
        /* A thread on the hem stands for half the width. */
        const float own_share = line == 0 || line == lines - 1 ? share / 2 : share;
        for (size_t k = 0; k + 1 < length; k++) {
            const size_t a = line * line_stride + k * stride;
            add_spring(springs, mesh, FFX_SPRING_STRUCTURAL, a, a + stride, own_share);
            if (k + 2 < length)
                add_spring(springs, mesh, FFX_SPRING_BEND, a, a + 2 * stride, own_share);
        }
    }
}

static ffx_status find_on_grid(ffx_context *context, ffx_springs *springs, const ffx_mesh *mesh)
{
    FFX_TRY(FFX_RESERVE(context, springs->list, 6 * mesh->vertex_count));
    const size_t columns = mesh->grid_columns, rows = mesh->vertex_count / columns;
    const ffx_vec3 *rest = mesh->vertices;
    const ffx_vec3 u = v3_scale(v3_sub(rest[columns - 1], rest[0]), 1.0f / (columns - 1));
    const ffx_vec3 v = v3_scale(v3_sub(rest[(rows - 1) * columns], rest[0]), 1.0f / (rows - 1));
    const float cell = v3_length(v3_cross(u, v)), uu = v3_dot(u, u), vv = v3_dot(v, v);

    add_threads(springs, mesh, rows, columns, columns, 1, cell / uu);
    add_threads(springs, mesh, columns, 1, rows, columns, cell / vv);
    /* With this share, the two diagonals store the energy of a cell in simple shear. */
    const float share = (uu + vv) / (2 * cell);
    for (size_t a = 0; a + columns < mesh->vertex_count; a++) {
        if (a % columns == columns - 1)
            continue;
        add_spring(springs, mesh, FFX_SPRING_SHEAR, a, a + columns + 1, share);
        add_spring(springs, mesh, FFX_SPRING_SHEAR, a + 1, a + columns, share);
    }
    return FFX_OK;
}

/* Spring e is edge e. Bend springs join the far vertices of triangles that share an edge. */
static ffx_status find_on_triangles(ffx_context *context, ffx_springs *springs,
                                    const ffx_mesh *mesh, const ffx_cloth_topology *topology)
{
    const size_t sides = 3 * topology->triangle_count;
    uint32_t *facing = NULL; /* Per edge, one more than the last vertex seen opposite it. */
    FFX_TRY(FFX_RESERVE(context, springs->list, sides));
    FFX_TRY(FFX_RESERVE(context, facing, topology->edge_count));

    for (size_t e = 0; e < topology->edge_count; e++)
        add_spring(springs, mesh, FFX_SPRING_STRUCTURAL, topology->edges[e].a, topology->edges[e].b,
                   0);
    for (size_t side = 0; side < sides; side++) {
        const uint32_t e = topology->edge_of_side[side];
        const uint32_t far = ffx_corner_vertex(topology->triangles, side, 2);
        if (e == FFX_NO_EDGE || far == topology->edges[e].a || far == topology->edges[e].b)
            continue;
        ffx_spring *edge = &springs->list[e];
        edge->share += topology->rest_area[side / 3] / (edge->rest_length * edge->rest_length);
        if (facing[e] != 0 && facing[e] - 1 != far)
            add_spring(springs, mesh, FFX_SPRING_BEND, facing[e] - 1, far, 1);
        facing[e] = far + 1;
    }
    for (size_t e = 0; e < topology->edge_count; e++)
        springs->list[e].share = clamp_f(springs->list[e].share, LEAST_SHARE, GREATEST_SHARE);
    ffx_free(facing);
    return FFX_OK;
}

static ffx_status sort_ends(ffx_context *context, ffx_springs *springs, size_t vertex_count)
{
    uint32_t *keys = NULL;
    FFX_TRY(FFX_RESERVE(context, keys, 2 * springs->count));
    for (size_t s = 0; s < springs->count; s++) {
        keys[2 * s] = springs->list[s].a;
        keys[2 * s + 1] = springs->list[s].b;
    }
    const ffx_status status =
        ffx_sort_by_key(context, &springs->ends, keys, 2 * springs->count, vertex_count);
    ffx_free(keys);
    return status;
}

ffx_status ffx_springs_find(ffx_context *context, ffx_springs *springs, const ffx_mesh *mesh,
                            const ffx_cloth_topology *topology)
{
    FFX_TRY(FFX_RESERVE(context, springs->scratch, 2 * mesh->vertex_count));
    FFX_TRY(mesh->grid_columns ? find_on_grid(context, springs, mesh)
                               : find_on_triangles(context, springs, mesh, topology));
    return sort_ends(context, springs, mesh->vertex_count);
}

static double stiffness_at(const ffx_springs *springs, size_t vertex)
{
    double sum = 0;
    for (uint32_t k = springs->ends.start[vertex]; k < springs->ends.start[vertex + 1]; k++)
        sum += springs->stiffness[springs->slot[springs->ends.order[k] / 2]];
    return sum;
}

/* One sliver's light vertex would dictate the substep of the whole cloth, so its springs yield. */
static void choose_softening(const ffx_springs *springs, const float *mass, size_t vertex_count,
                             float *softening)
{
    double total_stiffness = 0, total_mass = 0;
    for (size_t i = 0; i < vertex_count; i++) {
        total_stiffness += stiffness_at(springs, i);
        total_mass += mass[i];
    }
    const double most_per_kg = FREQUENCY_SPREAD * FREQUENCY_SPREAD * total_stiffness / total_mass;
    for (size_t i = 0; i < vertex_count; i++) {
        const double stiffness = stiffness_at(springs, i);
        const double most = most_per_kg * mass[i];
        softening[i] = stiffness > most ? (float)(most / stiffness) : 1;
    }
}

/* Symplectic Euler is stable while h^2 K + 2 h C <= 4 M. However the cloth is folded or stretched,
 * K and C are no worse than if all springs lay in line and neighbours swung against each other. Any
 * positive amplitudes then bound the fastest mode (Collatz and Wielandt), and each round of power
 * iteration on them tightens the bound. */
static double longest_stable_substep(ffx_springs *springs, const float *mass, size_t vertex_count)
{
    float *amplitude = springs->scratch, *next = amplitude + vertex_count;
    for (size_t i = 0; i < vertex_count; i++)
        amplitude[i] = 1;

    double least_bound = INFINITY; /* On 1 / h. */
    for (int round = 0; round < BOUND_ROUNDS; round++) {
        double bound = 0;
        for (size_t i = 0; i < vertex_count; i++) {
            double stiffness = 0, damping = 0;
            for (uint32_t k = springs->ends.start[i]; k < springs->ends.start[i + 1]; k++) {
                const uint32_t end = springs->ends.order[k], slot = springs->slot[end / 2];
                const double swing = 1 + amplitude[ffx_spring_far_end(springs, end)] / amplitude[i];
                stiffness += springs->stiffness[slot] * swing / mass[i];
                damping += springs->damping[slot] * swing / mass[i];
            }
            const double rate = (damping + sqrt(damping * damping + 4 * stiffness)) / 4;
            bound = fmax(bound, rate);
            next[i] = (float)rate;
        }
        /* The floor keeps amplitudes positive where there are no springs. */
        for (size_t i = 0; i < vertex_count; i++)
            amplitude[i] *= max_f((float)(next[i] / bound), 0.1f);
        least_bound = fmin(least_bound, bound);
    }
    return SUBSTEP_SAFETY / least_bound;
}

double ffx_springs_tune(ffx_springs *springs, const ffx_cloth_config *config, const float *mass,
                        size_t vertex_count)
{
    const float fabric[] = {
        [FFX_SPRING_STRUCTURAL] = config->stretch_stiffness,
        [FFX_SPRING_SHEAR] = config->shear_stiffness,
        [FFX_SPRING_BEND] = config->bend_stiffness,
    };
    for (size_t s = 0; s < springs->count; s++)
        springs->stiffness[springs->slot[s]] =
            fabric[springs->list[s].kind] * springs->list[s].share;

    float *softening = springs->scratch;
    choose_softening(springs, mass, vertex_count, softening);
    for (size_t s = 0; s < springs->count; s++) {
        const uint32_t a = springs->list[s].a, b = springs->list[s].b, slot = springs->slot[s];
        const double reduced_mass = (double)mass[a] * mass[b] / ((double)mass[a] + mass[b]);
        springs->stiffness[slot] *= min_f(softening[a], softening[b]);
        springs->damping[slot] =
            (float)(2 * config->damping * sqrt(springs->stiffness[slot] * reduced_mass));
    }
    return longest_stable_substep(springs, mass, vertex_count);
}

void ffx_springs_free(ffx_springs *springs)
{
    ffx_free(springs->list);
    ffx_sort_free(&springs->ends);
    ffx_free(springs->slot);
    ffx_free(springs->a);
    ffx_free(springs->b);
    ffx_free(springs->rest_length);
    ffx_free(springs->stiffness);
    ffx_free(springs->damping);
    ffx_free(springs->scratch);
}
