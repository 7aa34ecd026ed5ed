/* Places the samples of cloth/sample_math.h, and renews them as the cloth deforms. Lengths are in
 * sample spacings. */
#include "cloth/samples.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "particles/particles.h"

#include <string.h>

typedef struct sample_job {
    const ffx_cloth_samples *samples;
    const ffx_cloth *cloth;
} sample_job;

static uint32_t *first_on_edges(const sample_job *job)
{
    return job->samples->first + job->cloth->vertex_count;
}

static uint32_t *first_in_triangles(const sample_job *job)
{
    return first_on_edges(job) + job->cloth->topology.edge_count;
}

/* Divides anew the edges whose lengths have changed too much, and returns their number. */
static uint64_t update_edges(const void *opaque, ffx_range edges)
{
    const ffx_cloth_samples *samples = ((const sample_job *)opaque)->samples;
    const ffx_cloth *cloth = ((const sample_job *)opaque)->cloth;
    const ffx_cloth_topology *topology = &cloth->topology;
    const float scale = 1 / samples->spacing;
    uint64_t changes = 0;
    for (size_t e = edges.begin; e < edges.end; e++) {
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

/* Records the shapes of triangles that have deformed too much, and returns how many did. Those that
 * are too thin for a scan line, both before and now, do not count. */
static uint64_t update_interiors(const void *opaque, ffx_range triangles)
{
    const ffx_cloth_samples *samples = ((const sample_job *)opaque)->samples;
    const ffx_cloth *cloth = ((const sample_job *)opaque)->cloth;
    const ffx_cloth_topology *topology = &cloth->topology;
    const float scale = 1 / samples->spacing;
    uint64_t changes = 0;
    for (size_t t = triangles.begin; t < triangles.end; t++) {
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

static uint64_t count_interior_samples(const void *opaque, ffx_range triangles)
{
    const sample_job *job = opaque;
    uint32_t *counts = first_in_triangles(job);
    uint64_t sum = 0;
    for (size_t t = triangles.begin; t < triangles.end; t++)
        sum += counts[t] = ffx_scan_count(ffx_scan_of(job->samples->shapes[t]));
    return sum;
}

/* Fills `first` and gives the total. Edges are checked first, because they bound the scan lines. */
static ffx_status count_samples(ffx_cloth_samples *samples, const ffx_cloth *cloth, size_t *total)
{
    const ffx_context *context = cloth->handle.context;
    const size_t edges = cloth->topology.edge_count, triangles = cloth->topology.triangle_count;
    const sample_job job = {samples, cloth};
    uint32_t *on_edges = first_on_edges(&job);
    uint64_t sum = 0;
    for (size_t i = 0; i < cloth->vertex_count; i++)
        sum += samples->first[i] = cloth->mass[i] > 0;
    for (size_t e = 0; e < edges; e++)
        sum += on_edges[e] = samples->edge_parts[e] - 1;
    FFX_TRY(ffx_cloth_samples_check(sum, samples->spacing));

    sum += ffx_parallel_count(context, 0, triangles, triangles, count_interior_samples, &job);
    FFX_TRY(ffx_cloth_samples_check(sum, samples->spacing));
    *total = ffx_prefix_sum(context, samples->first, cloth->vertex_count + edges + triangles);
    return FFX_OK;
}

static void write_vertex_samples(const void *opaque, ffx_range vertices)
{
    const sample_job *job = opaque;
    for (uint32_t i = (uint32_t)vertices.begin; i < vertices.end; i++)
        if (job->cloth->mass[i] > 0)
            job->samples->points[job->samples->first[i]] = point_on((ffx_triangle){i, i, i}, 0, 0);
}

static void write_edge_samples(const void *opaque, ffx_range edges)
{
    const sample_job *job = opaque;
    const uint32_t *first = first_on_edges(job);
    for (size_t e = edges.begin; e < edges.end; e++) {
        const ffx_cloth_edge edge = job->cloth->topology.edges[e];
        const uint32_t parts = job->samples->edge_parts[e];
        for (uint32_t k = 1; k < parts; k++)
            job->samples->points[first[e] + k - 1] =
                point_on((ffx_triangle){edge.a, edge.b, edge.a}, (float)k / parts, 0);
    }
}

static void write_interior_samples(const void *opaque, ffx_range triangles)
{
    const sample_job *job = opaque;
    const uint32_t *first = first_in_triangles(job);
    for (size_t t = triangles.begin; t < triangles.end; t++)
        write_interior(job->cloth->topology.triangles, t, ffx_scan_of(job->samples->shapes[t]),
                       job->samples->points + first[t]);
}

static void write_samples(ffx_cloth_samples *samples, const ffx_cloth *cloth)
{
    const ffx_context *context = cloth->handle.context;
    const size_t edges = cloth->topology.edge_count, triangles = cloth->topology.triangle_count;
    const sample_job job = {samples, cloth};
    ffx_parallel_for(context, 0, cloth->vertex_count, cloth->vertex_count / 4, write_vertex_samples,
                     &job);
    ffx_parallel_for(context, 0, edges, edges / 4, write_edge_samples, &job);
    ffx_parallel_for(context, 0, triangles, triangles, write_interior_samples, &job);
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
    const ffx_context *context = cloth->handle.context;
    const size_t edges = cloth->topology.edge_count, triangles = cloth->topology.triangle_count;
    const sample_job job = {samples, cloth};
    uint64_t changes = ffx_parallel_count(context, 0, edges, edges / 4, update_edges, &job);
    changes += ffx_parallel_count(context, 0, triangles, triangles / 2, update_interiors, &job);
    if (changes == 0 && samples->count > 0)
        return FFX_OK;
    const ffx_status status = lay_out(samples, cloth);
    if (status != FFX_OK)
        samples->spacing = 0;
    return status;
}

typedef struct blend_job {
    const ffx_sample_point *points;
    const ffx_vec4 *on_vertices;
    float *const *columns;
} blend_job;

static void blend_samples(const void *opaque, ffx_range samples)
{
    const blend_job job = *(const blend_job *)opaque;
    for (size_t s = samples.begin; s < samples.end; s++) {
        const ffx_sample_point point = job.points[s];
        ffx_vec3 sum = v3_all(0);
        FFX_UNROLL
        for (int c = 0; c < 3; c++)
            sum = v3_add_scaled(sum, job.on_vertices[point.vertex[c]].xyz, point.weight[c]);
        v3_store(job.columns, s, sum);
    }
}

void ffx_cloth_samples_blend(const ffx_cloth_samples *samples, const ffx_cloth *cloth,
                             const ffx_vec4 *on_vertices, float *const columns[3])
{
    ffx_parallel_for(cloth->handle.context, 0, samples->count, samples->count / 2, blend_samples,
                     &(blend_job){samples->points, on_vertices, columns});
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
    ffx_cloth_view view;
    FFX_TRY(ffx_cloth_read_access(cloth, &view));
    FFX_TRY(ffx_cloth_samples_update(samples, cloth, set->config.spacing));
    FFX_TRY(ffx_particles_append(set, samples->count));
    ffx_cloth_samples_blend(samples, cloth, view.position, set->position);
    ffx_cloth_samples_blend(samples, cloth, view.velocity, set->velocity);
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
