/* Builds what a cloth bends by, and sets its stiffness and damping.
 *
 * Fabric stores bend_stiffness / 2 times the squared norm of its curvature tensor per unit area. A
 * grid is flat at rest and hardly stretches, so differences that are linear in the positions
 * measure that (Bergou et al. 2006, "A quadratic bending model for inextensible surfaces"). Other
 * meshes have hinges. */
#include "cloth/bending/bending.h"

#include "core/memory.h"

/* A grid's substep as a fraction of the longest that linear theory finds stable. The hinges' bound
 * is for the worst of all folds, so they need only room for their gradients to grow. */
#define GRID_SAFETY 0.7
#define HINGE_SAFETY (1 / FFX_GRADIENT_HEADROOM)
/* The cap on `damping_time`, in seconds. More would brake a curved cloth that only rotates. */
#define LONGEST_DAMPING_TIME 0.005

static ffx_status build_on_grid(ffx_context *context, ffx_bending *bending, const ffx_mesh *mesh,
                                const ffx_springs *springs)
{
    ffx_vec3 u, v;
    ffx_grid_cell(mesh, &u, &v);
    const double cell = v3_length(v3_cross(u, v)), uu = v3_dot(u, u), vv = v3_dot(v, v);
    bending->eigenvalue = pow(4 / uu + 4 / vv, 2);

    const size_t packed_count = springs->block_count * FFX_GROUP,
                 row = springs->blocks_per_row * FFX_BLOCK_FLOATS;
    const size_t stride = 4 * packed_count + row;
    FFX_TRY(FFX_RESERVE(context, bending->scratch, row + (1 + FFX_GRID_DIFFERENCES) * stride));
    bending->predicted = bending->scratch + row;
    for (size_t k = 0; k < FFX_GRID_DIFFERENCES; k++) {
        FFX_TRY(FFX_RESERVE(context, bending->scales[k], packed_count));
        bending->grid_moments[k] = bending->predicted + (1 + k) * stride;
    }

    const size_t columns = mesh->grid_columns, count = mesh->vertex_count;
    for (size_t index = 0; index < packed_count; index++) {
        const size_t i = springs->vertex_at[index];
        if (i == count)
            continue;
        /* A grid line does not bend at its ends, and on the border it stands for half the width. */
        const bool side = i % columns == 0 || i % columns == columns - 1;
        const bool end = i < columns || i + columns >= count;
        bending->scales[FFX_ALONG_ROW][index] =
            side ? 0 : (float)(cell / (uu * uu) / (end ? 2 : 1));
        bending->scales[FFX_ALONG_COLUMN][index] =
            end ? 0 : (float)(cell / (vv * vv) / (side ? 2 : 1));
        const bool has_cell = i % columns < columns - 1 && i + columns < count;
        bending->scales[FFX_TWIST][index] = has_cell ? (float)(2 * cell / (uu * vv)) : 0;
    }
    return FFX_OK;
}

static ffx_status build_on_faces(ffx_context *context, ffx_bending *bending,
                                 const ffx_cloth_topology *topology, const ffx_springs *springs,
                                 ffx_bending_vertices vertices)
{
    FFX_TRY(ffx_wrinkles_build(context, &bending->wrinkles, topology, springs, vertices.index_of));
    FFX_TRY(ffx_hinges_build(context, &bending->hinges, topology, vertices));
    bending->eigenvalue = bending->hinges.eigenvalue;
    const size_t lanes = bending->hinges.batch_count * FFX_GROUP;
    FFX_TRY(FFX_RESERVE(context, bending->scratch, 4 * vertices.packed_count + 18 * lanes));
    bending->predicted = bending->scratch;
    bending->gradients = bending->predicted + 4 * vertices.packed_count;
    bending->bends = bending->gradients + 16 * lanes;
    bending->moments = bending->bends + lanes;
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
    const size_t packed_count = springs->block_count * FFX_GROUP;
    uint32_t *index_of = NULL;
    FFX_TRY(FFX_RESERVE(context, index_of, mesh->vertex_count + 1));
    for (size_t index = 0; index < packed_count; index++)
        index_of[springs->vertex_at[index]] = (uint32_t)index;
    const ffx_status status =
        build_on_faces(context, bending, topology, springs,
                       (ffx_bending_vertices){area, index_of, mesh->vertex_count, packed_count});
    ffx_free(index_of);
    return status;
}

/* Symplectic Euler is stable while (w h)^2 + 4 damping w h < 4 at the frequency w. */
double ffx_bending_tune(ffx_bending *bending, const ffx_cloth_config *config, double wanted)
{
    const double damping = config->damping;
    const double safety = bending->hinges.count > 0 ? HINGE_SAFETY : GRID_SAFETY;
    const double phase = safety * 2 * (sqrt(damping * damping + 1) - damping);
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
    for (size_t k = 0; k < FFX_GRID_DIFFERENCES; k++)
        ffx_free(bending->scales[k]);
    ffx_hinges_free(&bending->hinges);
    ffx_wrinkles_free(&bending->wrinkles);
    ffx_free(bending->scratch);
}
