/* Square sheets of cloth, as grids and as irregular meshes. */
#include "scenes/cloth/cloth_sheets.h"

#include "cloth/cloth.h"
#include "geometry/mesh.h"

#include <stdlib.h>

ffx_cloth_config sheet_defaults(void)
{
    ffx_cloth_config config;
    must(ffx_cloth_defaults(&config, sizeof config));
    return config;
}

static void make_irregular(ffx_mesh *mesh, uint32_t side)
{
    ffx_triangle *next = mesh->triangles;
    for (uint32_t j = 0; j + 1 < side; j++) {
        for (uint32_t i = 0; i + 1 < side; i++) {
            const uint32_t a = j * side + i, b = a + 1, c = b + side, d = a + side;
            const ffx_vec3 jitter = {hash_unit(3 * a) - 0.5f, 0, hash_unit(3 * a + 1) - 0.5f};
            if (i > 0 && j > 0)
                mesh->vertices[a] = v3_add_scaled(mesh->vertices[a], jitter, 0.4f / (side - 1));
            const bool flip = hash_unit(3 * a + 2) < 0.5f;
            *next++ = flip ? (ffx_triangle){a, b, d} : (ffx_triangle){a, b, c};
            *next++ = flip ? (ffx_triangle){b, d, c} : (ffx_triangle){a, c, d};
        }
    }
    mesh->grid_columns = 0;
}

ffx_cloth *sheet_create(ffx_context *context, sheet_kind kind, uint32_t side,
                        const ffx_cloth_config *config)
{
    ffx_mesh *mesh;
    ffx_cloth *cloth;
    must(ffx_mesh_create_grid(context, v3_all(0), v3(1, 0, 0), v3(0, 0, 1), side, side, &mesh));
    if (kind == SHEET_IRREGULAR)
        make_irregular(mesh, side);
    must(ffx_cloth_create(context, mesh, config, &cloth));
    ffx_mesh_destroy(mesh);
    return cloth;
}

void sheet_pin_corners(ffx_cloth *cloth, uint32_t side, size_t corners)
{
    const uint32_t indices[] = {0, side - 1, side * (side - 1), side * side - 1};
    must(ffx_cloth_pin(cloth, indices, corners));
}

ffx_cloth_stats sheet_stats(const ffx_cloth *cloth)
{
    ffx_cloth_stats stats;
    must(ffx_cloth_get_stats(cloth, &stats, sizeof stats));
    return stats;
}

const ffx_cloth *readable(const ffx_cloth *cloth)
{
    must(ffx_cloth_read_access(cloth, &(ffx_cloth_view){0}));
    return cloth;
}

ffx_cloth *writable(ffx_cloth *cloth)
{
    must(ffx_cloth_write_access(cloth));
    return cloth;
}

ffx_vec3 *sheet_positions(const ffx_cloth *cloth)
{
    const size_t count = ffx_cloth_vertex_count(cloth);
    ffx_vec3 *positions = calloc(count, sizeof *positions);
    must(ffx_cloth_get_positions(cloth, positions, count));
    return positions;
}
