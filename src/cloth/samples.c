/* Boundary sampling of a cloth.
 *
 * As in Akinci et al. 2013, "Coupling elastic solids with SPH fluids", vertices and edges are
 * sampled once each and interiors along scan lines. Here counts are rounded up, which bounds the
 * holes, and the lines run parallel to the longest side and keep clear of the other two, which
 * bounds the crowding. Lengths in this file are in sample spacings. */
#include "cloth/samples.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "particles/particles.h"

#include <string.h>

/* An edge loses a sample only once the rest would be this close, and an interior is kept until its
 * shape has changed by this fraction. Without slack, samples would flicker and forces jump. */
#define SHRUNKEN_SPACING 0.8f
#define SHAPE_SLACK 0.1f
/* An edge of a whole number of spacings gets no extra part for its rounding error. */
#define ROUNDING 1e-3f

/* The fewest parts that are at most one spacing long; more than is allowed if it is absurd. */
static uint32_t parts_for(float length)
{
    return (uint32_t)ceilf(clamp_f(length - ROUNDING, 1, 2.0f * FFX_MAX_CLOTH_SAMPLES));
}

/* Returns how many edges changed. */
static size_t review_edges(ffx_cloth_samples *samples, const ffx_cloth *cloth)
{
    const ffx_cloth_topology *topology = &cloth->topology;
    const float scale = 1 / samples->spacing;
    size_t changes = 0;
    FFX_PARALLEL_FOR(cloth->handle.context, topology->edge_count / 4, reduction(+ : changes))
    for (size_t e = 0; e < topology->edge_count; e++) {
        const ffx_cloth_edge edge = topology->edges[e];
        const float length =
            scale * v3_distance(cloth->position[edge.a].xyz, cloth->position[edge.b].xyz);
        const float parts = (float)samples->edge_parts[e];
        if (parts == 0 || length - ROUNDING > parts || length < SHRUNKEN_SPACING * (parts - 1)) {
            samples->edge_parts[e] = parts_for(length);
            changes++;
        }
    }
    return changes;
}

static ffx_sampled_shape shape_of(const ffx_cloth *cloth, ffx_triangle triangle, float scale)
{
    const ffx_vec3 a = cloth->position[triangle.a].xyz;
    const ffx_vec3 ab = v3_scale(v3_sub(cloth->position[triangle.b].xyz, a), scale);
    const ffx_vec3 ac = v3_scale(v3_sub(cloth->position[triangle.c].xyz, a), scale);
    ffx_sampled_shape shape = {{v3_length(ab), v3_distance(ab, ac), v3_length(ac)}, 0};
    const float longest = max_f(max_f(shape.side[0], shape.side[1]), shape.side[2]);
    if (longest > 0)
        shape.height = v3_length(v3_cross(ab, ac)) / longest;
    return shape;
}

static bool has_drifted(float now, float then)
{
    return fabsf(now - then) > SHAPE_SLACK * then;
}

/* Returns how many interiors changed. Those too low for a scan line, then and now, do not count. */
static size_t review_interiors(ffx_cloth_samples *samples, const ffx_cloth *cloth)
{
    const ffx_cloth_topology *topology = &cloth->topology;
    const float scale = 1 / samples->spacing;
    size_t changes = 0;
    FFX_PARALLEL_FOR(cloth->handle.context, topology->triangle_count / 2, reduction(+ : changes))
    for (size_t t = 0; t < topology->triangle_count; t++) {
        const ffx_sampled_shape now = shape_of(cloth, topology->triangles[t], scale);
        const ffx_sampled_shape then = samples->shapes[t];
        bool drifted = has_drifted(now.height, then.height);
        for (int k = 0; k < 3; k++)
            drifted |= has_drifted(now.side[k], then.side[k]);
        if (drifted) {
            samples->shapes[t] = now;
            changes += parts_for(max_f(now.height, then.height)) > 1;
        }
    }
    return changes;
}

static ffx_sample_point point_on(ffx_triangle vertices, float on_b, float on_c)
{
    return (ffx_sample_point){{vertices.a, vertices.b, vertices.c}, {1 - on_b - on_c, on_b, on_c}};
}

/* Counts the samples inside triangle `t`, and with `write` stores them from index `first` on. */
static uint32_t scan_interior(ffx_cloth_samples *samples, const ffx_triangle *triangles, size_t t,
                              bool write, size_t first)
{
    const ffx_sampled_shape *shape = &samples->shapes[t];
    size_t base = shape->side[1] > shape->side[0] ? 1 : 0;
    base = shape->side[2] > shape->side[base] ? 2 : base;
    const ffx_triangle vertices = {ffx_corner_vertex(triangles, 3 * t, base),
                                   ffx_corner_vertex(triangles, 3 * t, base + 1),
                                   ffx_corner_vertex(triangles, 3 * t, base + 2)};
    const float length = shape->side[base];
    const uint32_t strips = parts_for(shape->height);
    uint32_t count = 0;

    for (uint32_t line = 1; line < strips && count <= FFX_MAX_CLOTH_SAMPLES; line++) {
        /* The weights of b, and of a, that lie half a spacing from the sides opposite them. */
        const float least_b = shape->side[(base + 2) % 3] / (2 * length * shape->height);
        const float least_a = shape->side[(base + 1) % 3] / (2 * length * shape->height);
        const float on_c = (float)line / strips, width = 1 - on_c - least_a - least_b;
        if (!(width > 0))
            break;
        const uint32_t along = parts_for(width * length);
        for (uint32_t k = 0; write && k < along; k++)
            samples->points[first + count + k] =
                point_on(vertices, least_b + width * (k + 0.5f) / along, on_c);
        count += along;
    }
    return count;
}

static ffx_status check_total(const ffx_cloth_samples *samples, uint64_t total)
{
    if (total <= FFX_MAX_CLOTH_SAMPLES)
        return FFX_OK;
    return ffx_fail(FFX_ERROR_LIMIT,
                    "at a spacing of %g m the cloth needs more than %d samples; use a larger "
                    "spacing, or set a strain_limit if the cloth has been torn wide",
                    samples->spacing, FFX_MAX_CLOTH_SAMPLES);
}

/* Fills `first` and gives the total. Edges are checked first, because they bound the scan lines. */
static ffx_status count_samples(ffx_cloth_samples *samples, const ffx_cloth *cloth, size_t *total)
{
    const ffx_cloth_topology *topology = &cloth->topology;
    uint32_t *on_edges = samples->first + cloth->vertex_count;
    uint32_t *inside = on_edges + topology->edge_count;
    uint64_t sum = 0;
    for (size_t i = 0; i < cloth->vertex_count; i++)
        sum += samples->first[i] = cloth->mass[i] > 0;
    for (size_t e = 0; e < topology->edge_count; e++)
        sum += on_edges[e] = samples->edge_parts[e] - 1;
    FFX_TRY(check_total(samples, sum));

    FFX_PARALLEL_FOR(cloth->handle.context, topology->triangle_count, reduction(+ : sum))
    for (size_t t = 0; t < topology->triangle_count; t++)
        sum += inside[t] = scan_interior(samples, topology->triangles, t, false, 0);
    FFX_TRY(check_total(samples, sum));
    *total = ffx_prefix_sum(cloth->handle.context, samples->first,
                            cloth->vertex_count + topology->edge_count + topology->triangle_count);
    return FFX_OK;
}

static void write_samples(ffx_cloth_samples *samples, const ffx_cloth *cloth)
{
    const ffx_cloth_topology *topology = &cloth->topology;
    const uint32_t *on_edges = samples->first + cloth->vertex_count;
    const uint32_t *inside = on_edges + topology->edge_count;

    FFX_PARALLEL_FOR(cloth->handle.context, cloth->vertex_count / 4)
    for (uint32_t i = 0; i < cloth->vertex_count; i++)
        if (cloth->mass[i] > 0)
            samples->points[samples->first[i]] = point_on((ffx_triangle){i, i, i}, 0, 0);

    FFX_PARALLEL_FOR(cloth->handle.context, topology->edge_count / 4)
    for (size_t e = 0; e < topology->edge_count; e++) {
        const ffx_cloth_edge edge = topology->edges[e];
        for (uint32_t k = 1; k < samples->edge_parts[e]; k++)
            samples->points[on_edges[e] + k - 1] = point_on((ffx_triangle){edge.a, edge.b, edge.a},
                                                            (float)k / samples->edge_parts[e], 0);
    }

    FFX_PARALLEL_FOR(cloth->handle.context, topology->triangle_count)
    for (size_t t = 0; t < topology->triangle_count; t++)
        scan_interior(samples, topology->triangles, t, true, inside[t]);
}

static ffx_status forget_layout(ffx_cloth_samples *samples, const ffx_cloth *cloth)
{
    ffx_context *context = cloth->handle.context;
    const size_t edges = cloth->topology.edge_count, triangles = cloth->topology.triangle_count;
    samples->count = 0;
    FFX_TRY(FFX_RESERVE(context, samples->edge_parts, edges));
    FFX_TRY(FFX_RESERVE(context, samples->shapes, triangles));
    FFX_TRY(FFX_RESERVE(context, samples->first, cloth->vertex_count + edges + triangles));
    memset(samples->edge_parts, 0, edges * sizeof *samples->edge_parts);
    memset(samples->shapes, 0, triangles * sizeof *samples->shapes);
    return FFX_OK;
}

ffx_status ffx_cloth_samples_update(ffx_cloth_samples *samples, const ffx_cloth *cloth,
                                    float spacing)
{
    if (samples->count == 0 || spacing != samples->spacing)
        FFX_TRY(forget_layout(samples, cloth));
    samples->spacing = spacing;
    if (review_edges(samples, cloth) + review_interiors(samples, cloth) == 0)
        return FFX_OK;

    size_t count = samples->count = 0;
    FFX_TRY(count_samples(samples, cloth, &count));
    FFX_TRY(FFX_RESERVE(cloth->handle.context, samples->points, count));
    write_samples(samples, cloth);
    samples->count = count;
    return FFX_OK;
}

void ffx_cloth_samples_blend(const ffx_cloth_samples *samples, const ffx_cloth *cloth,
                             const ffx_cloth_vector *on_vertices, float *const columns[3])
{
    FFX_PARALLEL_FOR(cloth->handle.context, samples->count / 2)
    for (size_t s = 0; s < samples->count; s++) {
        const ffx_sample_point point = samples->points[s];
        ffx_vec3 sum = v3_all(0);
        FFX_UNROLL
        for (int c = 0; c < 3; c++)
            sum = v3_add_scaled(sum, on_vertices[point.vertex[c]].xyz, point.weight[c]);
        v3_store(columns, s, sum);
    }
}

/* As on a regular mesh, a triangle has half of each sample on a side, and a sixth of a corner's. */
void ffx_cloth_samples_weigh(const ffx_cloth_samples *samples, const ffx_cloth *cloth, float *area)
{
    const ffx_cloth_topology *topology = &cloth->topology;
    const uint32_t *on_edges = samples->first + cloth->vertex_count;
    const uint32_t *inside = on_edges + topology->edge_count;
    memset(area, 0, samples->count * sizeof *area);
    for (size_t t = 0; t < topology->triangle_count; t++) {
        const uint32_t *edges = topology->edge_of_side + 3 * t;
        const size_t end = t + 1 < topology->triangle_count ? inside[t + 1] : samples->count;
        size_t halves = 1 + 2 * (end - inside[t]);
        for (int side = 0; side < 3; side++)
            halves += edges[side] == FFX_NO_EDGE ? 0 : samples->edge_parts[edges[side]] - 1;
        const ffx_triangle face = topology->triangles[t];
        const float half =
            ffx_spanned_area(cloth->position[face.a].xyz, cloth->position[face.b].xyz,
                             cloth->position[face.c].xyz) /
            (float)halves;

        for (size_t s = inside[t]; s < end; s++)
            area[s] = 2 * half;
        for (size_t side = 0; side < 3; side++) {
            area[samples->first[ffx_corner_vertex(topology->triangles, 3 * t, side)]] += half / 3;
            for (uint32_t k = 1; edges[side] != FFX_NO_EDGE && k < samples->edge_parts[edges[side]];
                 k++)
                area[on_edges[edges[side]] + k - 1] += half;
        }
    }
}

void ffx_cloth_samples_free(ffx_cloth_samples *samples)
{
    ffx_free(samples->points);
    ffx_free(samples->edge_parts);
    ffx_free(samples->shapes);
    ffx_free(samples->first);
    *samples = (ffx_cloth_samples){0};
}

static ffx_status sample_into(ffx_particles *set, ffx_cloth_samples *samples,
                              const ffx_cloth *cloth)
{
    FFX_TRY(ffx_cloth_samples_update(samples, cloth, set->config.spacing));
    FFX_TRY(ffx_particles_append(set, samples->count));
    ffx_cloth_samples_blend(samples, cloth, cloth->position, set->position);
    ffx_cloth_samples_blend(samples, cloth, cloth->velocity, set->velocity);
    return FFX_OK;
}

ffx_status ffx_cloth_sample(const ffx_cloth *cloth, float spacing, ffx_particles **samples)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    FFX_REQUIRE(samples);
    ffx_particles_config config;
    FFX_TRY(ffx_particles_defaults(&config, sizeof config));
    config.spacing = spacing;
    ffx_particles *set;
    FFX_TRY(ffx_particles_create(cloth->handle.context, &config, &set));

    ffx_cloth_samples layout = {0};
    const ffx_status status = sample_into(set, &layout, cloth);
    ffx_cloth_samples_free(&layout);
    if (status == FFX_OK)
        *samples = set;
    else
        ffx_particles_destroy(set);
    return status;
}
