/* Finds a mesh's hinges, assembles their stiffness matrix from the triangles' curvatures, and
 * bounds the frequency at which they vibrate. */
#include "cloth/bending/hinges.h"

#include "cloth/bending/curvature.h"
#include "cloth/springs/outliers.h"
#include "core/memory.h"
#include "math/precise.h"

#include <string.h>

/* A triangle whose height is less than this fraction of a side is too thin for hinges. */
#define LEAST_HEIGHT 1e-3
/* The cap on a vertex's squared frequency lies between these multiples of a regular mesh's, which
 * is REGULAR_RATE over the squared area of a vertex. */
#define LEAST_CAP 3.0
#define GREATEST_CAP 16.0
#define REGULAR_RATE 150.0
#define ADDED_COMPLIANCE 0.005 /* See ffx_outlier_cap. */
#define BOUND_ROUNDS 6         /* Rounds of power iteration. */

typedef struct hinge_record {
    uint32_t vertices[4];
    float gradient[4]; /* Bounds on its size at each vertex, at any angle, in 1/m. */
    float bend;        /* In the mode that find_rates tries. */
    float kept;        /* The factor by which soften_slivers scales its row and column. */
} hinge_record;

typedef struct hinge_builder {
    ffx_context *context;
    const ffx_cloth_topology *topology;
    ffx_bending_vertices vertices;
    ffx_hinges *hinges;
    hinge_record *records;
    ffx_hinge_side *sides;
    uint32_t *last_side;               /* Per edge. */
    ffx_side_rotation *rotations;      /* Per side. */
    float (*rotation_stiffness)[3][3]; /* Per triangle. */
    uint32_t *keys;
    ffx_sort terms;   /* Of each hinge: FFX_ROTATION_TERMS times a side, plus a term of it. */
    uint32_t *places; /* Per hinge: its entry in the row that last had it. */
    float *amplitudes, *rates; /* Per vertex. */
    double regular_rate;       /* The unit of `rates`, which keeps them in a float's range. */
} hinge_builder;

/* Hinges */

static ffx_hinge_side measure_side(const ffx_cloth_topology *topology, size_t side)
{
    const ffx_vec3 start = ffx_rest_corner(topology, side, 0);
    const ffx_precise edge = d3_difference(ffx_rest_corner(topology, side, 1), start);
    const ffx_precise arm = d3_difference(ffx_rest_corner(topology, side, 2), start);
    const double length = sqrt(d3_square(edge));
    if (length == 0)
        return (ffx_hinge_side){.opposite = FFX_NO_SIDE};
    return (ffx_hinge_side){.length = length,
                            .along = d3_dot(arm, edge) / length,
                            .height = sqrt(d3_square(d3_cross(edge, arm))) / length,
                            .opposite = FFX_NO_SIDE};
}

static bool can_hinge(const hinge_builder *builder, size_t triangle)
{
    bool can = true;
    for (size_t side = 3 * triangle; side < 3 * triangle + 3; side++)
        can &= builder->topology->edge_of_side[side] != FFX_NO_EDGE &&
               builder->sides[side].height > LEAST_HEIGHT * builder->sides[side].length;
    return can;
}

/* A hinge across a seam is flat at rest. */
static void set_rest_angle(const ffx_cloth_topology *topology, size_t left, size_t right,
                           ffx_hinge_batch *batch, size_t lane)
{
    double cosine = 1, sine = 0;
    if (ffx_sides_are_joined_at_rest(topology, left, right)) {
        const ffx_vec3 start = ffx_rest_corner(topology, left, 0);
        const ffx_precise edge = d3_difference(ffx_rest_corner(topology, left, 1), start);
        const ffx_precise arm = d3_difference(ffx_rest_corner(topology, right, 2), start);
        const ffx_precise normal =
            d3_cross(edge, d3_difference(ffx_rest_corner(topology, left, 2), start));
        cosine = d3_dot(normal, d3_cross(arm, edge));
        sine = d3_dot(normal, arm) * sqrt(d3_square(edge));
    }
    batch->rest_cosine[lane] = (float)(cosine / hypot(cosine, sine));
    batch->rest_sine[lane] = (float)(sine / hypot(cosine, sine));
}

/* The hinge runs as its `left` side does. Where more than two triangles meet, each is hinged to the
 * one before it, and a side keeps its first hinge. */
static void add_hinge(hinge_builder *builder, uint32_t left, uint32_t right)
{
    const ffx_triangle *triangles = builder->topology->triangles;
    const uint32_t h = (uint32_t)builder->hinges->count++;
    hinge_record *record = &builder->records[h];
    for (size_t k = 0; k < 4; k++)
        record->vertices[k] = ffx_corner_vertex(triangles, k < 3 ? left : right, min_z(k, 2));
    const bool runs_along = ffx_corner_vertex(triangles, right, 0) == record->vertices[0];
    for (size_t k = 0; k < 2; k++) {
        ffx_hinge_side *side = &builder->sides[k ? right : left];
        const size_t start = k && !runs_along;
        record->gradient[start] += (float)(fabs(1 - side->along / side->length) / side->height);
        record->gradient[1 - start] += (float)(fabs(side->along / side->length) / side->height);
        record->gradient[2 + k] = (float)(1 / side->height);
        if (side->opposite != FFX_NO_SIDE)
            continue;
        side->hinge = h;
        side->opposite = k ? left : right;
        side->runs_along = runs_along;
        side->sign = k && runs_along ? -1 : 1;
    }

    ffx_hinge_batch *batch = &builder->hinges->batches[h / FFX_GROUP];
    set_rest_angle(builder->topology, left, right, batch, h % FFX_GROUP);
    for (size_t k = 0; k < 4; k++) {
        batch->index[k][h % FFX_GROUP] = builder->vertices.index_of[record->vertices[k]];
        batch->greatest_gradient[h % FFX_GROUP] +=
            (float)FFX_GRADIENT_HEADROOM * record->gradient[k];
    }
}

static ffx_status find_hinges(hinge_builder *builder)
{
    const ffx_cloth_topology *topology = builder->topology;
    const size_t sides = 3 * topology->triangle_count, most = sides - topology->edge_count;
    FFX_TRY(FFX_RESERVE(builder->context, builder->sides, sides));
    FFX_TRY(FFX_RESERVE(builder->context, builder->last_side, topology->edge_count));
    FFX_TRY(FFX_RESERVE(builder->context, builder->records, most));
    FFX_TRY(FFX_RESERVE(builder->context, builder->hinges->batches, most / FFX_GROUP + 1));
    memset(builder->last_side, 0xff, topology->edge_count * sizeof *builder->last_side);
    for (size_t side = 0; side < sides; side++)
        builder->sides[side] = measure_side(topology, side);
    for (uint32_t side = 0; side < sides; side++) {
        if (!can_hinge(builder, side / 3))
            continue;
        uint32_t *last = &builder->last_side[topology->edge_of_side[side]];
        if (*last != FFX_NO_SIDE && ffx_corner_vertex(topology->triangles, *last, 2) !=
                                        ffx_corner_vertex(topology->triangles, side, 2))
            add_hinge(builder, *last, side);
        *last = side;
    }
    builder->hinges->batch_count = (builder->hinges->count + FFX_GROUP - 1) / FFX_GROUP;
    return FFX_OK;
}

static ffx_status sort_corners(hinge_builder *builder)
{
    const size_t count = 4 * builder->hinges->count;
    FFX_TRY(FFX_RESERVE(builder->context, builder->keys, count));
    for (size_t corner = 0; corner < count; corner++)
        builder->keys[corner] =
            builder->vertices.index_of[builder->records[corner / 4].vertices[corner % 4]];
    return ffx_sort_by_key(builder->context, &builder->hinges->corners, builder->keys, count,
                           builder->vertices.packed_count);
}

/* The stiffness matrix */

static ffx_status find_rotations(hinge_builder *builder)
{
    const size_t triangles = builder->topology->triangle_count, count = builder->hinges->count;
    const size_t terms = 3 * triangles * FFX_ROTATION_TERMS;
    FFX_TRY(FFX_RESERVE(builder->context, builder->rotations, 3 * triangles));
    FFX_TRY(FFX_RESERVE(builder->context, builder->rotation_stiffness, triangles));
    FFX_TRY(FFX_RESERVE(builder->context, builder->keys, terms));
    for (size_t side = 0; side < 3 * triangles; side++) {
        const ffx_side_rotation rotation = ffx_side_rotation_of(builder->sides, side);
        builder->rotations[side] = rotation;
        for (size_t k = 0; k < FFX_ROTATION_TERMS; k++)
            builder->keys[FFX_ROTATION_TERMS * side + k] =
                rotation.weights[k] != 0 ? rotation.hinges[k] : (uint32_t)count;
    }
    for (size_t t = 0; t < triangles; t++)
        if (can_hinge(builder, t))
            ffx_rotation_stiffness(builder->sides + 3 * t, builder->rotation_stiffness[t]);
    return ffx_sort_by_key(builder->context, &builder->terms, builder->keys, terms, count + 1);
}

/* Adds to the entry for `column` in the row of hinge h, which has `*length` entries so far. The
 * rows of a batch are padded to its longest. */
static ffx_status add_entry(hinge_builder *builder, size_t h, uint32_t *length, uint32_t column,
                            float stiffness)
{
    ffx_hinges *hinges = builder->hinges;
    const size_t lane = h % FFX_GROUP;
    uint32_t *starts = &hinges->row_starts[h / FFX_GROUP], *place = &builder->places[column];
    if (*place >= *length || hinges->stiffness[starts[0] + *place].hinge[lane] != column) {
        *place = (*length)++;
        if (starts[0] + *place == starts[1]) {
            FFX_TRY(FFX_GROW(builder->context, hinges->stiffness, starts[1] + 1));
            hinges->stiffness[starts[1]++] = (ffx_stiffness_batch){{0}, {0}};
        }
        hinges->stiffness[starts[0] + *place].hinge[lane] = column;
    }
    hinges->stiffness[starts[0] + *place].stiffness[lane] += stiffness;
    return FFX_OK;
}

static ffx_status assemble_row(hinge_builder *builder, size_t h)
{
    uint32_t length = 0;
    for (uint32_t k = builder->terms.start[h]; k < builder->terms.start[h + 1]; k++) {
        const size_t term = builder->terms.order[k], side = term / FFX_ROTATION_TERMS;
        const float weight = builder->rotations[side].weights[term % FFX_ROTATION_TERMS];
        for (size_t other = 0; other < 3; other++) {
            const ffx_side_rotation *rotation = &builder->rotations[side - side % 3 + other];
            const float coupling = weight * builder->rotation_stiffness[side / 3][side % 3][other];
            for (size_t j = 0; j < FFX_ROTATION_TERMS; j++)
                if (rotation->weights[j] != 0)
                    FFX_TRY(add_entry(builder, h, &length, rotation->hinges[j],
                                      coupling * rotation->weights[j]));
        }
    }
    return FFX_OK;
}

static ffx_status assemble(hinge_builder *builder)
{
    ffx_hinges *hinges = builder->hinges;
    FFX_TRY(FFX_RESERVE(builder->context, builder->places, hinges->count));
    FFX_TRY(FFX_RESERVE(builder->context, hinges->row_starts, hinges->batch_count + 1));
    for (size_t h = 0; h < hinges->count; h++) {
        if (h % FFX_GROUP == 0)
            hinges->row_starts[h / FFX_GROUP + 1] = hinges->row_starts[h / FFX_GROUP];
        FFX_TRY(assemble_row(builder, h));
    }
    return FFX_OK;
}

/* The fastest mode */

/* However the hinges are folded, the mode with given amplitudes is no faster than if all its terms
 * had one sign. Sets each vertex's squared frequency in that case, and returns the greatest, which
 * bounds all modes (Collatz and Wielandt). */
static double find_rates(const hinge_builder *builder)
{
    const ffx_hinges *hinges = builder->hinges;
    hinge_record *records = builder->records;
    for (size_t h = 0; h < hinges->count; h++) {
        records[h].bend = 0;
        for (size_t k = 0; k < 4; k++)
            records[h].bend += records[h].gradient[k] * builder->amplitudes[records[h].vertices[k]];
    }
    memset(builder->rates, 0, builder->vertices.count * sizeof *builder->rates);
    for (size_t h = 0; h < hinges->count; h++) {
        const uint32_t *starts = &hinges->row_starts[h / FFX_GROUP];
        double moment = 0;
        for (uint32_t k = starts[0]; k < starts[1]; k++)
            moment += fabsf(hinges->stiffness[k].stiffness[h % FFX_GROUP]) *
                      records[hinges->stiffness[k].hinge[h % FFX_GROUP]].bend;
        for (size_t k = 0; k < 4; k++) {
            const uint32_t i = records[h].vertices[k];
            builder->rates[i] += (float)(records[h].gradient[k] * moment /
                                         (builder->regular_rate * builder->vertices.area[i] *
                                          builder->amplitudes[i]));
        }
    }
    double greatest = 0;
    for (size_t i = 0; i < builder->vertices.count; i++)
        greatest = fmax(greatest, builder->rates[i]);
    return greatest;
}

/* A few thin triangles would dictate the substep of the whole cloth, so their hinges are softened.
 * Scaling rows and columns alike keeps the matrix symmetric. */
static void soften_slivers(hinge_builder *builder)
{
    const ffx_hinges *hinges = builder->hinges;
    double total = 0, used = 0;
    for (size_t i = 0; i < builder->vertices.count; i++) {
        total += builder->vertices.area[i];
        used += builder->vertices.area[i] > 0;
        builder->amplitudes[i] = 1;
    }
    builder->regular_rate = REGULAR_RATE * used * used / (total * total);
    if (find_rates(builder) <= LEAST_CAP)
        return;
    const double most = ffx_outlier_cap(builder->rates, builder->vertices.count, LEAST_CAP,
                                        GREATEST_CAP, ADDED_COMPLIANCE);
    for (size_t h = 0; h < hinges->count; h++) {
        double worst = most;
        for (size_t k = 0; k < 4; k++)
            worst = fmax(worst, builder->rates[builder->records[h].vertices[k]]);
        builder->records[h].kept = (float)sqrt(most / worst);
    }
    for (size_t h = 0; h < hinges->count; h++) {
        const uint32_t *starts = &hinges->row_starts[h / FFX_GROUP];
        for (uint32_t k = starts[0]; k < starts[1]; k++)
            hinges->stiffness[k].stiffness[h % FFX_GROUP] *=
                builder->records[h].kept *
                builder->records[hinges->stiffness[k].hinge[h % FFX_GROUP]].kept;
    }
}

static double bound_eigenvalues(const hinge_builder *builder)
{
    double least = INFINITY;
    for (int round = 0; round < BOUND_ROUNDS && least > 0; round++) {
        const double bound = find_rates(builder);
        /* The floor keeps amplitudes positive where there are no hinges. */
        for (size_t i = 0; i < builder->vertices.count; i++)
            builder->amplitudes[i] *= (float)fmax(builder->rates[i] / bound, 0.1);
        least = fmin(least, bound);
    }
    return least * builder->regular_rate;
}

static ffx_status build(hinge_builder *builder)
{
    FFX_TRY(find_hinges(builder));
    FFX_TRY(sort_corners(builder));
    FFX_TRY(find_rotations(builder));
    FFX_TRY(assemble(builder));
    FFX_TRY(FFX_RESERVE(builder->context, builder->amplitudes, builder->vertices.count));
    FFX_TRY(FFX_RESERVE(builder->context, builder->rates, builder->vertices.count));
    soften_slivers(builder);
    builder->hinges->eigenvalue = bound_eigenvalues(builder);
    return FFX_OK;
}

ffx_status ffx_hinges_build(ffx_context *context, ffx_hinges *hinges,
                            const ffx_cloth_topology *topology, ffx_bending_vertices vertices)
{
    hinge_builder builder = {
        .context = context, .topology = topology, .vertices = vertices, .hinges = hinges};
    const ffx_status status = build(&builder);
    void *const arrays[] = {builder.records,   builder.sides,      builder.last_side,
                            builder.rotations, builder.keys,       builder.rotation_stiffness,
                            builder.places,    builder.amplitudes, builder.rates};
    for (size_t k = 0; k < FFX_COUNT_OF(arrays); k++)
        ffx_free(arrays[k]);
    ffx_sort_free(&builder.terms);
    return status;
}

void ffx_hinges_free(ffx_hinges *hinges)
{
    ffx_free(hinges->batches);
    ffx_free(hinges->stiffness);
    ffx_free(hinges->row_starts);
    ffx_sort_free(&hinges->corners);
}
