/* The kernels of the samples in cloth/sample_math.h, which are never listed here. A triangle keeps
 * only its subdivision, and a particle visits those of its samples that are in reach, each with the
 * area that this triangle gives it. So renewing them takes no sort, no prefix sum and no memory. */
#include "coupling/coupling.clh"

#include "sph/kernel_math.h"

#include "coupling/coupling_kernels.h"
#include "sph/boundary/samples_math.h"

/* Renews a triangle's layout, and returns how many samples it counts as its own. */
static inline float update_layout(GLOBAL ffx_sample_layout *kept, const ffx_facet *facet,
                                  float spacing)
{
    const ffx_vec3 *corners = facet->corners;
    const ffx_sampled_shape current =
        ffx_sampled_shape_of(corners[0], corners[1], corners[2], 1 / spacing);
    ffx_sample_layout layout = *kept;
    if (ffx_shape_has_drifted(current, layout.shape))
        layout.shape = current;
    const uint32_t inside = ffx_scan_count(ffx_scan_of(layout.shape));
    uint32_t on_sides = 0, own = inside;
    for (int side = 0; side < 3; side++) {
        /* From the ends alone, so that both triangles of an edge get the same bits. */
        const float length = v3_distance(corners[side], corners[(side + 1) % 3]) / spacing;
        if (ffx_edge_needs_cutting(length, layout.parts[side]))
            layout.parts[side] = ffx_sample_parts(length);
        on_sides += layout.parts[side] - 1;
        own += layout.own_sides >> side & 1 ? layout.parts[side] - 1 : 0;
    }
    const float longest = max_f(max_f(current.side[0], current.side[1]), current.side[2]);
    layout.shares =
        ffx_sample_shares_of(0.5f * longest * current.height * spacing * spacing, inside, on_sides);
    *kept = layout;
    return (float)own;
}

FFX_DEVICE_KERNEL(update_layouts)
{
    GROUP_SCRATCH(scratch, 1);
    const uint32_t t = thread_index();
    float count = 0;
    if (t < triangle_count && report->near_count > 0) {
        const ffx_facet facet = facet_at(vertices, triangles[t]);
        count = update_layout(layouts + t, &facet, spacing);
    }
    group_reduce(scratch, &count, &report->samples, 1, NULL, 0);
}

/* A particle, and its sum over the samples so far. */
typedef struct sample_query {
    ffx_vec3 point, normal;
    float support;
    sample_constants constants;
    wide_sample_density sum;
} sample_query;

typedef struct span {
    uint32_t begin, end;
} span;

/* The indices k in `all` for which the plane through start + k step, normal to `step`, is within
 * the particle's support. */
static inline span span_in_reach(const sample_query *own, ffx_vec3 start, ffx_vec3 step, span all)
{
    const float inverse2 = 1 / v3_dot(step, step), radius = own->support * sqrtf(inverse2);
    const float middle = v3_dot(v3_sub(own->point, start), step) * inverse2;
    return (span){(uint32_t)clamp_f(ceilf(middle - radius), (float)all.begin, (float)all.end),
                  (uint32_t)clamp_f(ceilf(middle + radius), (float)all.begin, (float)all.end)};
}

static inline void gather_row(sample_query *own, ffx_vec3 start, ffx_vec3 step, span all,
                              float area)
{
    const span near = span_in_reach(own, start, step, all);
    const ffx_vec3 offset = v3_sub(own->point, start);
    for (uint32_t k = near.begin; k < near.end; k++)
        own->sum = add_sample(own->sum, own->constants, v3_add_scaled(offset, step, -(float)k),
                              area, own->normal);
}

static inline ffx_vec3 corner_of(const ffx_facet *facet, uint32_t corner)
{
    return corner == 1 ? facet->corners[1] : corner == 2 ? facet->corners[2] : facet->corners[0];
}

static inline void gather_interior(sample_query *own, const ffx_facet *facet, ffx_scan scan,
                                   float area)
{
    const ffx_vec3 a = corner_of(facet, scan.base);
    const ffx_vec3 ab = v3_sub(corner_of(facet, (scan.base + 1) % 3), a);
    const ffx_vec3 ac = v3_sub(corner_of(facet, (scan.base + 2) % 3), a);
    const ffx_vec3 up = v3_add_scaled(ac, ab, -v3_dot(ac, ab) / v3_dot(ab, ab));
    const span lines =
        span_in_reach(own, a, v3_scale(up, 1 / (float)scan.strips), (span){1, scan.strips});
    for (uint32_t number = lines.begin; number < lines.end; number++) {
        const ffx_scan_line line = ffx_scan_line_of(scan, number);
        if (line.count > 0)
            gather_row(own, v3_add_scaled(v3_add_scaled(a, ab, line.first_b), ac, line.on_c),
                       v3_scale(ab, line.step_b), (span){0, line.count}, area);
    }
}

static inline void gather_triangle(sample_query *own, const ffx_facet *facet,
                                   ffx_sample_layout layout)
{
    for (int side = 0; side < 3; side++) {
        const ffx_vec3 corner = facet->corners[side];
        const uint32_t parts = layout.parts[side];
        own->sum = add_sample(own->sum, own->constants, v3_sub(own->point, corner),
                              layout.shares.corner, own->normal);
        if (parts > 1)
            gather_row(own, corner,
                       v3_scale(v3_sub(facet->corners[(side + 1) % 3], corner), 1 / (float)parts),
                       (span){1, parts}, layout.shares.side);
    }
    if (ffx_sample_parts(layout.shape.height) > 1)
        gather_interior(own, facet, ffx_scan_of(layout.shape), layout.shares.inner);
}

/* Sets each contact's slope, and adds the samples' density to the scalar of `solids`. */
FFX_DEVICE_KERNEL(gather_density)
{
    if (thread_index() >= report->contacts)
        return;
    GLOBAL ffx_penalty_record *contact = contacts + thread_index();
    sample_query own = {contact->origin,
                        contact->normal,
                        FFX_SAMPLE_SUPPORT * spacing,
                        sample_constants_of(spacing, layer_density),
                        {0, 0}};
    for (uint32_t cursor = 0, t;
         next_within(nodes, node_count, own.point, own.support * own.support, &cursor, &t);) {
        const ffx_facet facet = facet_at(vertices, triangles[t]);
        gather_triangle(&own, &facet, layouts[t]);
    }
    const wide_sample_density found = sample_density_of(own.sum, own.constants);
    contact->slope = found.slope;
    if (contact->count > 0)
        solids[contact->particle].w += found.density;
}
