/* Which springs a mesh gets, and how stiff they are.
 *
 * Structural and shear springs are those of Provot 1995, "Deformation constraints in a mass-spring
 * model to describe rigid cloth behavior". A structural spring's stiffness is the fabric's times
 * the area of its triangles over its length squared (Van Gelder 1998, "Approximate simulation of
 * elastic membranes by triangulated spring meshes"), which is exact for grids and equilateral
 * meshes. */
#include "cloth/springs/springs.h"

#include "cloth/springs/outliers.h"
#include "core/memory.h"

/* Bounds on a spring's stiffness scale, which slivers would take to 0 or infinity. */
#define LEAST_SCALE 0.05f
#define GREATEST_SCALE 20.0f
/* The cap on a vertex's stiffness over its mass lies between these multiples of the cloth's mean.
 * The first leaves the corners of a regular mesh alone, which have 1.5 times the mean. */
#define LEAST_CAP 1.6
#define GREATEST_CAP 16.0
#define ADDED_COMPLIANCE 0.05 /* See ffx_outlier_cap. */
/* The substep as a fraction of the longest that linear theory finds stable. */
#define SUBSTEP_SAFETY 0.95
/* The rest length of an empty lane, in metres: longer than any span, but finite, so that its zero
 * stiffness gives no NaN. */
#define SLACK_LENGTH 1e20f
#define BOUND_ROUNDS 12 /* Rounds of power iteration in longest_stable_substep. */

static void add_spring(ffx_springs *springs, const ffx_mesh *mesh, ffx_spring_kind kind, size_t a,
                       size_t b, float scale)
{
    const float length = v3_distance(mesh->vertices[a], mesh->vertices[b]);
    springs->list[springs->count++] = (ffx_spring){(uint32_t)a, (uint32_t)b, kind, length, scale};
}

/* Structural springs along `lines` grid lines of `length` vertices each. */
static void add_grid_lines(ffx_springs *springs, const ffx_mesh *mesh, size_t lines,
                           size_t line_stride, size_t length, size_t stride, float scale)
{
    for (size_t line = 0; line < lines; line++) {
        /* A line on the border stands for half the width. */
        const float own_scale = line == 0 || line == lines - 1 ? scale / 2 : scale;
        for (size_t k = 0; k + 1 < length; k++) {
            const size_t a = line * line_stride + k * stride;
            add_spring(springs, mesh, FFX_SPRING_STRUCTURAL, a, a + stride, own_scale);
        }
    }
}

static ffx_status find_on_grid(ffx_context *context, ffx_springs *springs, const ffx_mesh *mesh)
{
    FFX_TRY(FFX_RESERVE(context, springs->list, 4 * mesh->vertex_count));
    const size_t columns = mesh->grid_columns, rows = mesh->vertex_count / columns;
    ffx_vec3 u, v;
    ffx_grid_cell(mesh, &u, &v);
    const float cell = v3_length(v3_cross(u, v)), uu = v3_dot(u, u), vv = v3_dot(v, v);

    add_grid_lines(springs, mesh, rows, columns, columns, 1, cell / uu);
    add_grid_lines(springs, mesh, columns, 1, rows, columns, cell / vv);
    /* With this scale, the two diagonals store the energy of a cell in simple shear. */
    const float scale = (uu + vv) / (2 * cell);
    for (size_t a = 0; a + columns < mesh->vertex_count; a++) {
        if (a % columns == columns - 1)
            continue;
        add_spring(springs, mesh, FFX_SPRING_SHEAR, a, a + columns + 1, scale);
        add_spring(springs, mesh, FFX_SPRING_SHEAR, a + 1, a + columns, scale);
    }
    return FFX_OK;
}

static void add_area(ffx_springs *springs, uint32_t edge, float area)
{
    if (edge == FFX_NO_EDGE)
        return;
    ffx_spring *spring = &springs->list[edge];
    spring->scale += area / (spring->rest_length * spring->rest_length);
}

/* A quad is like a grid's cell: its sides are structural springs, and its diagonals only resist
 * shear. */
static void add_quad(ffx_springs *springs, const ffx_cloth_topology *topology,
                     ffx_diagonal diagonal)
{
    const float area =
        topology->rest_area[diagonal.own / 3] + topology->rest_area[diagonal.other / 3];
    float squares = 0;
    for (size_t k = 0; k < 4; k++) {
        const size_t side = ffx_side_after(k < 2 ? diagonal.own : diagonal.other, 1 + k % 2);
        const uint32_t edge = topology->edge_of_side[side];
        add_area(springs, edge, area / 2);
        squares += topology->rest_length[edge] * topology->rest_length[edge];
    }
    const float scale = min_f(squares / (4 * area), GREATEST_SCALE);
    ffx_spring *first = &springs->list[topology->edge_of_side[diagonal.own]];
    first->kind = FFX_SPRING_SHEAR;
    first->scale = scale;
    springs->list[springs->count++] =
        (ffx_spring){ffx_corner_vertex(topology->triangles, diagonal.own, 2),
                     ffx_corner_vertex(topology->triangles, diagonal.other, 2), FFX_SPRING_SHEAR,
                     v3_distance(ffx_rest_corner(topology, diagonal.own, 2),
                                 ffx_rest_corner(topology, diagonal.other, 2)),
                     scale};
}

/* Spring e is edge e. The second diagonals of quads follow. */
static ffx_status find_on_faces(ffx_context *context, ffx_springs *springs,
                                const ffx_cloth_topology *topology, const ffx_diagonal *diagonals)
{
    FFX_TRY(
        FFX_RESERVE(context, springs->list, topology->edge_count + topology->triangle_count / 2));
    for (size_t e = 0; e < topology->edge_count; e++)
        springs->list[springs->count++] =
            (ffx_spring){topology->edges[e].a, topology->edges[e].b, FFX_SPRING_STRUCTURAL,
                         topology->rest_length[e], 0};
    for (size_t t = 0; t < topology->triangle_count; t++) {
        if (diagonals[t].own == FFX_NO_SIDE)
            for (size_t side = 3 * t; side < 3 * t + 3; side++)
                add_area(springs, topology->edge_of_side[side], topology->rest_area[t]);
        else if (diagonals[t].own < diagonals[t].other)
            add_quad(springs, topology, diagonals[t]);
    }
    for (size_t e = 0; e < topology->edge_count; e++)
        springs->list[e].scale = clamp_f(springs->list[e].scale, LEAST_SCALE, GREATEST_SCALE);
    return FFX_OK;
}

/* Finds the springs. It gives `mesh` its grid_columns if it turns out to be a grid. */
static ffx_status find_springs(ffx_context *context, ffx_springs *springs, ffx_mesh *mesh,
                               const ffx_cloth_topology *topology)
{
    if (!mesh->grid_columns) {
        FFX_TRY(FFX_RESERVE(context, springs->diagonals, topology->triangle_count));
        FFX_TRY(ffx_find_quads(context, mesh, topology, springs->diagonals));
        mesh->grid_columns = ffx_grid_columns_of_quads(mesh, topology, springs->diagonals);
    }
    springs->grid_columns = mesh->grid_columns;
    return mesh->grid_columns ? find_on_grid(context, springs, mesh)
                              : find_on_faces(context, springs, topology, springs->diagonals);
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

#define OF_SPRING(springs, s, field)                                                               \
    ((springs)->batches[(springs)->slot[s] / FFX_GROUP].field[(springs)->slot[s] % FFX_GROUP])

ffx_status ffx_springs_build(ffx_context *context, ffx_springs *springs, const ffx_mesh *mesh,
                             const ffx_cloth_topology *topology)
{
    FFX_TRY(FFX_RESERVE(context, springs->scratch, 2 * mesh->vertex_count));
    ffx_mesh sheet = *mesh;
    FFX_TRY(find_springs(context, springs, &sheet, topology));
    FFX_TRY(sort_ends(context, springs, mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, springs->slot, springs->count));
    FFX_TRY(sheet.grid_columns ? ffx_springs_order_grid(context, springs, &sheet)
                               : ffx_springs_order_mesh(context, springs, mesh->vertex_count));

    const size_t batches = springs->tiles[springs->tile_count - 1].end;
    FFX_TRY(FFX_RESERVE(context, springs->batches, batches));
    for (size_t slot = 0; slot < batches * FFX_GROUP; slot++)
        springs->batches[slot / FFX_GROUP].rest_length[slot % FFX_GROUP] = SLACK_LENGTH;
    for (size_t s = 0; s < springs->count; s++)
        OF_SPRING(springs, s, rest_length) = springs->list[s].rest_length;
    return FFX_OK;
}

static double stiffness_at(const ffx_springs *springs, size_t vertex)
{
    double sum = 0;
    for (uint32_t k = springs->ends.start[vertex]; k < springs->ends.start[vertex + 1]; k++)
        sum += OF_SPRING(springs, springs->ends.order[k] / 2, stiffness);
    return sum;
}

/* The level to which a vertex's stiffest springs must be cut, for all to add up to `total`. Each
 * round raises it towards that. */
static double level_for_total(const ffx_springs *springs, size_t vertex, double total)
{
    double level = 0;
    for (int round = 0; round < 4; round++) {
        double left = total, cut = 0;
        for (uint32_t k = springs->ends.start[vertex]; k < springs->ends.start[vertex + 1]; k++) {
            const float stiffness = OF_SPRING(springs, springs->ends.order[k] / 2, stiffness);
            left -= stiffness > level ? 0 : stiffness;
            cut += stiffness > level;
        }
        level = left / fmax(cut, 1);
    }
    return level;
}

/* Softens the stiffest springs of the vertices that would vibrate much faster than most. Those are
 * the shortest springs, which a given tension strains the least. */
static void soften_outliers(ffx_springs *springs, const float *mass, size_t vertex_count)
{
    float *rates = springs->scratch, *levels = rates + vertex_count;
    double total_stiffness = 0, total_mass = 0;
    for (size_t i = 0; i < vertex_count; i++) {
        const double stiffness = stiffness_at(springs, i);
        rates[i] = stiffness > 0 ? (float)(stiffness / mass[i]) : 0;
        total_stiffness += stiffness;
        total_mass += mass[i];
    }
    const double mean = total_stiffness / total_mass;
    const double cap = ffx_outlier_cap(rates, vertex_count, LEAST_CAP * mean, GREATEST_CAP * mean,
                                       ADDED_COMPLIANCE);
    for (size_t i = 0; i < vertex_count; i++)
        levels[i] = rates[i] > cap ? (float)level_for_total(springs, i, cap * mass[i]) : INFINITY;
    for (size_t s = 0; s < springs->count; s++)
        OF_SPRING(springs, s, stiffness) =
            min_f(OF_SPRING(springs, s, stiffness),
                  min_f(levels[springs->list[s].a], levels[springs->list[s].b]));
}

static void set_damping(ffx_springs *springs, const float *mass, float damping_ratio)
{
    for (size_t s = 0; s < springs->count; s++) {
        const uint32_t a = springs->list[s].a, b = springs->list[s].b;
        const double reduced_mass = (double)mass[a] * mass[b] / ((double)mass[a] + mass[b]);
        OF_SPRING(springs, s, damping) =
            (float)(2 * damping_ratio * sqrt(OF_SPRING(springs, s, stiffness) * reduced_mass));
    }
}

/* Caps each vertex's total stiffness at `most_per_kg` times its mass, in all its springs alike. */
static void soften(ffx_springs *springs, const float *mass, size_t vertex_count, double most_per_kg)
{
    float *kept = springs->scratch;
    for (size_t i = 0; i < vertex_count; i++) {
        const double stiffness = stiffness_at(springs, i), most = most_per_kg * mass[i];
        kept[i] = stiffness > most ? (float)(most / stiffness) : 1;
    }
    for (size_t s = 0; s < springs->count; s++)
        OF_SPRING(springs, s, stiffness) *=
            min_f(kept[springs->list[s].a], kept[springs->list[s].b]);
}

/* Symplectic Euler is stable while h^2 K + 2 h C <= 4 M. However the cloth is folded or stretched,
 * K and C are no worse than if all springs lay in line and neighbours swung against each other. Any
 * positive amplitudes then bound the fastest mode (Collatz and Wielandt), and each round of power
 * iteration on them tightens the bound.
 *
 * XPBD damps implicitly, so C drops out. K remains, because its warm start lags by a substep, and
 * because a stretched spring pulls sideways explicitly. */
static double longest_stable_substep(ffx_springs *springs, const float *mass, size_t vertex_count,
                                     bool by_forces)
{
    float *amplitude = springs->scratch, *next = amplitude + vertex_count;
    for (size_t i = 0; i < vertex_count; i++)
        amplitude[i] = 1;

    double least_bound = INFINITY; /* The tightest bound so far on 1 / h. */
    for (int round = 0; round < BOUND_ROUNDS; round++) {
        double bound = 0;
        for (size_t i = 0; i < vertex_count; i++) {
            double stiffness = 0, damping = 0;
            for (uint32_t k = springs->ends.start[i]; k < springs->ends.start[i + 1]; k++) {
                const uint32_t end = springs->ends.order[k];
                const double mode_factor =
                    1 + amplitude[ffx_spring_far_end(springs, end)] / amplitude[i];
                stiffness += OF_SPRING(springs, end / 2, stiffness) * mode_factor / mass[i];
                damping +=
                    by_forces ? OF_SPRING(springs, end / 2, damping) * mode_factor / mass[i] : 0;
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
                        size_t vertex_count, double wanted)
{
    const bool by_forces = config->method == FFX_CLOTH_FORCES;
    for (size_t s = 0; s < springs->count; s++) {
        const bool shears = springs->list[s].kind == FFX_SPRING_SHEAR;
        OF_SPRING(springs, s, stiffness) =
            (shears ? config->shear_stiffness : config->stretch_stiffness) * springs->list[s].scale;
    }
    soften_outliers(springs, mass, vertex_count);
    set_damping(springs, mass, config->damping);
    double longest = longest_stable_substep(springs, mass, vertex_count, by_forces);
    if (longest >= wanted)
        return longest;

    /* The finest parts are softened first. If that is not enough, all springs are. */
    soften(springs, mass, vertex_count, 2 * pow(SUBSTEP_SAFETY / wanted, 2));
    set_damping(springs, mass, config->damping);
    longest = longest_stable_substep(springs, mass, vertex_count, by_forces);
    const float shortfall = (float)fmin(longest / wanted, 1);
    for (size_t s = 0; s < springs->count; s++) {
        OF_SPRING(springs, s, stiffness) *= shortfall * shortfall;
        OF_SPRING(springs, s, damping) *= shortfall;
    }
    return wanted;
}

void ffx_springs_free(ffx_springs *springs)
{
    ffx_free(springs->list);
    ffx_sort_free(&springs->ends);
    ffx_free(springs->slot);
    ffx_free(springs->a);
    ffx_free(springs->b);
    ffx_free(springs->bundles);
    ffx_free(springs->shortening);
    ffx_free(springs->bundle_at);
    ffx_free(springs->diagonals);
    ffx_free(springs->vertex_at);
    ffx_free(springs->batches);
    ffx_free(springs->scratch);
}
