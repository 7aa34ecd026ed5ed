/* Lays out and keeps the samples of cloth/sample_math.h. Lengths are in sample spacings. */
#include "cloth/samples.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "particles/particles.h"

#include <string.h>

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
        if (ffx_edge_needs_cutting(length, samples->edge_parts[e])) {
            samples->edge_parts[e] = ffx_sample_parts(length);
            changes++;
        }
    }
    return changes;
}

/* Returns how many interiors changed. Those too low for a scan line, then and now, do not count. */
static size_t review_interiors(ffx_cloth_samples *samples, const ffx_cloth *cloth)
{
    const ffx_cloth_topology *topology = &cloth->topology;
    const float scale = 1 / samples->spacing;
    size_t changes = 0;
    FFX_PARALLEL_FOR(cloth->handle.context, topology->triangle_count / 2, reduction(+ : changes))
    for (size_t t = 0; t < topology->triangle_count; t++) {
        const ffx_triangle face = topology->triangles[t];
        const ffx_sampled_shape now =
            ffx_sampled_shape_of(cloth->position[face.a].xyz, cloth->position[face.b].xyz,
                                 cloth->position[face.c].xyz, scale);
        const ffx_sampled_shape then = samples->shapes[t];
        if (ffx_shape_has_drifted(now, then)) {
            samples->shapes[t] = now;
            changes += ffx_sample_parts(max_f(now.height, then.height)) > 1;
        }
    }
    return changes;
}

static ffx_sample_point point_on(ffx_triangle vertices, float on_b, float on_c)
{
    return (ffx_sample_point){{vertices.a, vertices.b, vertices.c}, {1 - on_b - on_c, on_b, on_c}};
}

static void write_interior(const ffx_triangle *triangles, size_t t, ffx_scan scan,
                           ffx_sample_point *points)
{
    const ffx_triangle vertices = {ffx_corner_vertex(triangles, 3 * t, scan.base),
                                   ffx_corner_vertex(triangles, 3 * t, scan.base + 1),
                                   ffx_corner_vertex(triangles, 3 * t, scan.base + 2)};
    for (uint32_t number = 1; number < scan.strips; number++) {
        const ffx_scan_line line = ffx_scan_line_of(scan, number);
        for (uint32_t k = 0; k < line.count; k++)
            *points++ = point_on(vertices, line.first_b + (float)k * line.step_b, line.on_c);
    }
}

ffx_status ffx_cloth_samples_check(uint64_t total, float spacing)
{
    if (total <= FFX_MAX_CLOTH_SAMPLES)
        return FFX_OK;
    return ffx_fail(FFX_ERROR_LIMIT,
                    "at a spacing of %g m the cloth needs more than %d samples; use a larger "
                    "spacing, or set a strain_limit if the cloth has been torn wide",
                    spacing, FFX_MAX_CLOTH_SAMPLES);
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
    FFX_TRY(ffx_cloth_samples_check(sum, samples->spacing));

    FFX_PARALLEL_FOR(cloth->handle.context, topology->triangle_count, reduction(+ : sum))
    for (size_t t = 0; t < topology->triangle_count; t++)
        sum += inside[t] = ffx_scan_count(ffx_scan_of(samples->shapes[t]));
    FFX_TRY(ffx_cloth_samples_check(sum, samples->spacing));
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
        write_interior(topology->triangles, t, ffx_scan_of(samples->shapes[t]),
                       samples->points + inside[t]);
}

ffx_status ffx_cloth_samples_reset(ffx_cloth_samples *samples, const ffx_cloth *cloth,
                                   float spacing)
{
    ffx_context *context = cloth->handle.context;
    const size_t edges = cloth->topology.edge_count, triangles = cloth->topology.triangle_count;
    samples->count = 0;
    samples->spacing = 0;
    FFX_TRY(FFX_RESERVE(context, samples->edge_parts, edges));
    FFX_TRY(FFX_RESERVE(context, samples->shapes, triangles));
    FFX_TRY(FFX_RESERVE(context, samples->first, cloth->vertex_count + edges + triangles));
    memset(samples->edge_parts, 0, edges * sizeof *samples->edge_parts);
    memset(samples->shapes, 0, triangles * sizeof *samples->shapes);
    samples->spacing = spacing;
    return FFX_OK;
}

static ffx_status lay_out(ffx_cloth_samples *samples, const ffx_cloth *cloth)
{
    size_t count = samples->count = 0;
    FFX_TRY(count_samples(samples, cloth, &count));
    FFX_TRY(FFX_RESERVE(cloth->handle.context, samples->points, count));
    write_samples(samples, cloth);
    samples->count = count;
    return FFX_OK;
}

ffx_status ffx_cloth_samples_update(ffx_cloth_samples *samples, const ffx_cloth *cloth,
                                    float spacing)
{
    if (!samples->edge_parts || spacing != samples->spacing)
        FFX_TRY(ffx_cloth_samples_reset(samples, cloth, spacing));
    if (review_edges(samples, cloth) + review_interiors(samples, cloth) == 0 && samples->count > 0)
        return FFX_OK;
    const ffx_status status = lay_out(samples, cloth);
    if (status != FFX_OK)
        samples->spacing = 0;
    return status;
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

void ffx_cloth_samples_weigh(const ffx_cloth_samples *samples, const ffx_cloth *cloth, float *area)
{
    const ffx_cloth_topology *topology = &cloth->topology;
    const uint32_t *on_edges = samples->first + cloth->vertex_count;
    const uint32_t *inside = on_edges + topology->edge_count;
    memset(area, 0, samples->count * sizeof *area);
    for (size_t t = 0; t < topology->triangle_count; t++) {
        const uint32_t *edges = topology->edge_of_side + 3 * t;
        const size_t end = t + 1 < topology->triangle_count ? inside[t + 1] : samples->count;
        uint32_t on_sides = 0;
        for (int side = 0; side < 3; side++)
            on_sides += edges[side] == FFX_NO_EDGE ? 0 : samples->edge_parts[edges[side]] - 1;
        const ffx_triangle face = topology->triangles[t];
        const ffx_sample_shares shares = ffx_sample_shares_of(
            ffx_spanned_area(cloth->position[face.a].xyz, cloth->position[face.b].xyz,
                             cloth->position[face.c].xyz),
            (uint32_t)(end - inside[t]), on_sides);

        for (size_t s = inside[t]; s < end; s++)
            area[s] = shares.inner;
        for (size_t side = 0; side < 3; side++) {
            area[samples->first[ffx_corner_vertex(topology->triangles, 3 * t, side)]] +=
                shares.corner;
            for (uint32_t k = 1; edges[side] != FFX_NO_EDGE && k < samples->edge_parts[edges[side]];
                 k++)
                area[on_edges[edges[side]] + k - 1] += shares.side;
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
    FFX_TRY(ffx_cloth_fetch(cloth));
    FFX_TRY(ffx_cloth_samples_update(samples, cloth, set->config.spacing));
    FFX_TRY(ffx_particles_append(set, samples->count));
    ffx_cloth_samples_blend(samples, cloth, cloth->position, set->position);
    ffx_cloth_samples_blend(samples, cloth, cloth->velocity, set->velocity);
    return FFX_OK;
}

ffx_status ffx_cloth_sample(const ffx_cloth *cloth, float spacing, ffx_particles **samples)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(samples);
    FFX_REQUIRE(cloth);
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
