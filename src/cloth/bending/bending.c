/* Which hinges a mesh gets, and how stiff they are.
 *
 * Fabric that is bent to a curvature c stores bend_stiffness * c^2 / 2 per unit area. Because it
 * hardly stretches, a deflection that is linear in the positions measures c (Bergou et al. 2006, "A
 * quadratic bending model for inextensible surfaces"). */
#include "cloth/bending/bending.h"

#include "core/memory.h"

/* A triangle whose height is less than this fraction of the shared edge, or the reverse, is too
 * thin for a hinge. */
#define LEAST_HEIGHT 1e-3f
/* A rest deflection below this fraction of the shared edge is rounding error. */
#define LEAST_DEFLECTION 1e-4f
/* The cap on eigenvalue_bound_at, times the squared mean area of a vertex. A uniform mesh has about
 * 100, so this allows 4 times its frequency. */
#define GREATEST_EIGENVALUE 1600.0
/* The substep as a fraction of the longest that linear theory finds stable. */
#define SUBSTEP_SAFETY 0.7
/* The cap on `damping_time`, in seconds. More would brake a curved cloth that only rotates. */
#define LONGEST_DAMPING_TIME 0.005

static ffx_status build_on_grid(ffx_context *context, ffx_bending *bending, const ffx_mesh *mesh,
                                const ffx_springs *springs)
{
    ffx_vec3 u, v;
    ffx_grid_cell(mesh, &u, &v);
    const double cell = v3_length(v3_cross(u, v)), uu = v3_dot(u, u), vv = v3_dot(v, v);
    bending->eigenvalue = 16 / (uu * uu) + 16 / (vv * vv);

    const size_t packed_count = springs->block_count * FFX_GROUP,
                 row = springs->blocks_per_row * FFX_BLOCK_FLOATS;
    FFX_TRY(FFX_RESERVE(context, bending->scales[0], packed_count));
    FFX_TRY(FFX_RESERVE(context, bending->scales[1], packed_count));
    FFX_TRY(FFX_RESERVE(context, bending->scratch, 3 * (4 * packed_count + row) + row));
    bending->predicted = bending->scratch + row;
    bending->moments[0] = bending->predicted + 4 * packed_count + row;
    bending->moments[1] = bending->moments[0] + 4 * packed_count + row;

    const size_t columns = mesh->grid_columns, count = mesh->vertex_count;
    for (size_t index = 0; index < packed_count; index++) {
        const size_t i = springs->vertex_at[index];
        if (i == count)
            continue;
        /* A grid line does not bend at its ends, and on the border it stands for half the width. */
        const bool side = i % columns == 0 || i % columns == columns - 1;
        const bool end = i < columns || i + columns >= count;
        bending->scales[0][index] = side ? 0 : (float)(cell / (uu * uu) / (end ? 2 : 1));
        bending->scales[1][index] = end ? 0 : (float)(cell / (vv * vv) / (side ? 2 : 1));
    }
    return FFX_OK;
}

/* Adds the hinge of `edge` and the opposite vertices `left` and `right`, unless a triangle is too
 * thin. Its indices are the mesh's until index_by_packed_vertex. */
static void add_hinge(ffx_bending *bending, const ffx_vec3 *rest, ffx_cloth_edge edge,
                      uint32_t left, uint32_t right)
{
    const ffx_vec3 axis = v3_sub(rest[edge.b], rest[edge.a]);
    const float length = v3_length(axis);
    const uint32_t tips[] = {left, right};
    float along[2], height[2];
    for (size_t k = 0; k < 2; k++) {
        const ffx_vec3 arm = v3_sub(rest[tips[k]], rest[edge.a]);
        along[k] = v3_dot(arm, axis) / (length * length);
        height[k] = v3_length(v3_cross(arm, axis)) / length;
        if (!(height[k] > LEAST_HEIGHT * length && length > LEAST_HEIGHT * height[k]))
            return;
    }
    /* With the hinge laid flat, the line between the tips crosses the edge at the fraction
     * `to_right` of that line and `to_b` of the edge. The deflection is the fold's angle times
     * `arm_length`. */
    const float width = height[0] + height[1], to_right = height[0] / width;
    const float to_b = along[0] + to_right * (along[1] - along[0]);
    const float arm_length = to_right * height[1];
    ffx_hinge hinge = {
        .index = {edge.a, edge.b, left, right},
        .weight = {to_b - 1, -to_b, 1 - to_right, to_right},
        .scale = 2 * length / (width * arm_length * arm_length),
    };
    ffx_vec3 deflection = v3_all(0);
    for (size_t k = 1; k < 4; k++)
        deflection =
            v3_add_scaled(deflection, v3_sub(rest[hinge.index[k]], rest[edge.a]), hinge.weight[k]);
    hinge.rest_deflection =
        v3_length(deflection) > LEAST_DEFLECTION * length ? v3_length(deflection) : 0;
    bending->hinges[bending->hinge_count++] = hinge;
}

static ffx_status find_hinges(ffx_context *context, ffx_bending *bending, const ffx_mesh *mesh,
                              const ffx_cloth_topology *topology)
{
    const size_t sides = 3 * topology->triangle_count;
    uint32_t *facing = NULL; /* Per edge, one more than the last vertex seen opposite it. */
    FFX_TRY(FFX_RESERVE(context, bending->hinges, sides - topology->edge_count));
    FFX_TRY(FFX_RESERVE(context, facing, topology->edge_count));
    for (size_t side = 0; side < sides; side++) {
        const uint32_t e = topology->edge_of_side[side];
        const uint32_t far = ffx_corner_vertex(topology->triangles, side, 2);
        if (e == FFX_NO_EDGE || far == topology->edges[e].a || far == topology->edges[e].b)
            continue;
        if (facing[e] != 0 && facing[e] - 1 != far)
            add_hinge(bending, mesh->vertices, topology->edges[e], facing[e] - 1, far);
        facing[e] = far + 1;
    }
    ffx_free(facing);
    return FFX_OK;
}

static ffx_status sort_corners(ffx_context *context, ffx_bending *bending, size_t key_count)
{
    const size_t count = 4 * bending->hinge_count;
    uint32_t *keys = NULL;
    FFX_TRY(FFX_RESERVE(context, keys, count));
    for (size_t corner = 0; corner < count; corner++)
        keys[corner] = bending->hinges[corner / 4].index[corner % 4];
    const ffx_status status = ffx_sort_by_key(context, &bending->corners, keys, count, key_count);
    ffx_free(keys);
    return status;
}

/* Gershgorin's bound on the eigenvalues, from one vertex's row of the stiffness over the mass. */
static double eigenvalue_bound_at(const ffx_bending *bending, const float *area, size_t vertex)
{
    double sum = 0;
    for (uint32_t k = bending->corners.start[vertex]; k < bending->corners.start[vertex + 1]; k++) {
        const uint32_t corner = bending->corners.order[k];
        const ffx_hinge *hinge = &bending->hinges[corner / 4];
        for (size_t other = 0; other < 4; other++)
            sum += hinge->scale * fabsf(hinge->weight[corner % 4] * hinge->weight[other]) /
                   (double)area[vertex];
    }
    return sum;
}

/* One sliver would dictate the substep of the whole cloth, so its hinges are softened. */
static ffx_status soften_slivers(ffx_context *context, ffx_bending *bending, const float *area,
                                 size_t vertex_count)
{
    double total = 0, used = 0, *eigenvalue = NULL;
    FFX_TRY(FFX_RESERVE(context, eigenvalue, vertex_count));
    for (size_t i = 0; i < vertex_count; i++) {
        total += area[i];
        used += area[i] > 0;
        eigenvalue[i] = eigenvalue_bound_at(bending, area, i);
    }
    const double most = GREATEST_EIGENVALUE * used * used / (total * total);
    for (size_t h = 0; h < bending->hinge_count; h++) {
        double worst = 0;
        for (size_t k = 0; k < 4; k++)
            worst = fmax(worst, eigenvalue[bending->hinges[h].index[k]]);
        bending->hinges[h].scale *= (float)fmin(most / worst, 1);
        bending->eigenvalue = fmax(bending->eigenvalue, fmin(worst, most));
    }
    ffx_free(eigenvalue);
    return FFX_OK;
}

static ffx_status index_by_packed_vertex(ffx_context *context, ffx_bending *bending,
                                         const ffx_springs *springs, size_t vertex_count)
{
    const size_t packed_count = springs->block_count * FFX_GROUP,
                 corners = 4 * bending->hinge_count;
    uint32_t *index_of = NULL;
    FFX_TRY(FFX_RESERVE(context, index_of, vertex_count + 1));
    for (size_t index = 0; index < packed_count; index++)
        index_of[springs->vertex_at[index]] = (uint32_t)index;
    for (size_t corner = 0; corner < corners; corner++) {
        uint32_t *index = &bending->hinges[corner / 4].index[corner % 4];
        *index = index_of[*index];
    }
    ffx_free(index_of);

    FFX_TRY(sort_corners(context, bending, packed_count));
    FFX_TRY(FFX_RESERVE(context, bending->corner_weights, corners));
    for (size_t k = 0; k < corners; k++) {
        const uint32_t corner = bending->corners.order[k];
        bending->corner_weights[k] = bending->hinges[corner / 4].weight[corner % 4];
    }
    FFX_TRY(FFX_RESERVE(context, bending->scratch, 4 * packed_count + corners));
    bending->predicted = bending->scratch;
    bending->moments[0] = bending->scratch + 4 * packed_count;
    return FFX_OK;
}

ffx_status ffx_bending_build(ffx_context *context, ffx_bending *bending, const ffx_mesh *mesh,
                             const ffx_cloth_topology *topology, const ffx_springs *springs,
                             const float *area)
{
    if (springs->grid_columns) {
        ffx_mesh grid = *mesh;
        grid.grid_columns = springs->grid_columns;
        return build_on_grid(context, bending, &grid, springs);
    }
    FFX_TRY(find_hinges(context, bending, mesh, topology));
    FFX_TRY(sort_corners(context, bending, mesh->vertex_count));
    FFX_TRY(soften_slivers(context, bending, area, mesh->vertex_count));
    return index_by_packed_vertex(context, bending, springs, mesh->vertex_count);
}

/* Symplectic Euler is stable while (w h)^2 + 4 damping w h < 4 at the frequency w. */
double ffx_bending_tune(ffx_bending *bending, const ffx_cloth_config *config, double wanted)
{
    const double damping = config->damping;
    const double phase = SUBSTEP_SAFETY * 2 * (sqrt(damping * damping + 1) - damping);
    const double fastest =
        sqrt(bending->eigenvalue * config->bend_stiffness / config->areal_density);
    const double frequency = fastest * wanted > phase ? phase / wanted : fastest;
    const bool bends = frequency > 0;
    bending->stiffness = bends ? (float)(config->bend_stiffness * pow(frequency / fastest, 2)) : 0;
    bending->damping_time = bends ? (float)fmin(2 * damping / frequency, LONGEST_DAMPING_TIME) : 0;
    return bending->longest_hold = bends ? phase / frequency : INFINITY;
}

void ffx_bending_free(ffx_bending *bending)
{
    ffx_free(bending->scales[0]);
    ffx_free(bending->scales[1]);
    ffx_free(bending->hinges);
    ffx_free(bending->corner_weights);
    ffx_free(bending->scratch);
    ffx_sort_free(&bending->corners);
}
