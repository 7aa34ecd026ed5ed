/* Scenes of cloth in contact, and an independent count of crossings. */
#include "scenes/cloth/cloth_drapes.h"

#include "cloth/cloth.h"
#include "geometry/mesh.h"
#include "math/facet.h"
#include "math/precise.h"
#include "scenes/cloth/cloth_sheets.h"

#include <stdlib.h>

ffx_cloth *drape_grid(ffx_context *context, ffx_vec3 origin, ffx_vec3 u, ffx_vec3 v, size_t side,
                      const ffx_cloth_config *config)
{
    ffx_mesh *mesh;
    ffx_cloth *cloth;
    must(ffx_mesh_create_grid(context, origin, u, v, side, side, &mesh));
    must(ffx_cloth_create(context, mesh, config, &cloth));
    ffx_mesh_destroy(mesh);
    return cloth;
}

void drape_add_floor(ffx_context *context, ffx_cloth *cloth, float height)
{
    ffx_shape *ground;
    must(ffx_shape_create_half_space(context, v3(0, height, 0), v3(0, 1, 0), &ground));
    must(ffx_cloth_add_collider(cloth, ground));
    ffx_shape_destroy(ground);
}

ffx_cloth *drape_over_sphere(ffx_context *context, size_t side, const ffx_cloth_config *config)
{
    ffx_cloth *cloth = drape_grid(context, v3(-0.5f, 0.25f, -0.03f), v3(1, 0, 0.02f),
                                  v3(0, 0.995f, 0.1f), side, config);
    ffx_shape *sphere;
    must(ffx_shape_create_sphere(context, v3_all(0), DRAPE_RADIUS, &sphere));
    must(ffx_cloth_add_collider(cloth, sphere));
    ffx_shape_destroy(sphere);
    drape_add_floor(context, cloth, -DRAPE_RADIUS);
    return cloth;
}

ffx_cloth *drape_pleats(ffx_context *context, size_t side)
{
    const ffx_cloth_config config = sheet_defaults();
    const float cell = 0.02f, width = cell * (float)(side - 1);
    ffx_cloth *cloth =
        drape_grid(context, v3_all(0), v3(width, 0, 0), v3(0, 0, width), side, &config);
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        const size_t row = i / side;
        const float rise = (float)row, share = rise / (float)(side - 1);
        writable(cloth)->position[i].xyz =
            v3(cell * (float)(i % side) + 0.003f * rise, 0.002f * rise, cell * (float)(row % 2));
        cloth->velocity[i].xyz = v3(0, -15 - 15 * share * hash_unit(i), 0);
    }
    drape_add_floor(context, cloth, -0.006f);
    return cloth;
}

static double volume(ffx_vec3 a, ffx_vec3 b, ffx_vec3 c, ffx_vec3 d)
{
    return d3_dot(d3_cross(d3_difference(b, a), d3_difference(c, a)), d3_difference(d, a));
}

static bool pierces(ffx_vec3 p, ffx_vec3 q, const ffx_vec3 c[3])
{
    if (volume(c[0], c[1], c[2], p) * volume(c[0], c[1], c[2], q) >= 0)
        return false;
    const double pass = volume(p, q, c[0], c[1]);
    return pass * volume(p, q, c[1], c[2]) > 0 && pass * volume(p, q, c[2], c[0]) > 0;
}

static bool has_corner(ffx_triangle triangle, uint32_t vertex)
{
    return triangle.a == vertex || triangle.b == vertex || triangle.c == vertex;
}

size_t drape_crossings(const ffx_cloth *a, const ffx_cloth *b)
{
    ffx_mesh *edges, *faces;
    must(ffx_cloth_get_mesh(a, &edges));
    must(ffx_cloth_get_mesh(b, &faces));
    ffx_box *boxes = malloc(edges->triangle_count * sizeof *boxes);
    for (size_t s = 0; s < edges->triangle_count; s++) {
        const ffx_facet facet = ffx_facet_of(edges->vertices, edges->triangles[s]);
        boxes[s] = ffx_facet_bounds(&facet);
    }
    size_t count = 0;
    for (size_t t = 0; t < faces->triangle_count; t++) {
        const ffx_triangle face = faces->triangles[t];
        const ffx_facet facet = ffx_facet_of(faces->vertices, face);
        const ffx_box box = ffx_facet_bounds(&facet);
        for (size_t s = 0; s < edges->triangle_count; s++) {
            if (!box_overlaps(box, boxes[s]))
                continue;
            const ffx_triangle sides = edges->triangles[s];
            const uint32_t ends[4] = {sides.a, sides.b, sides.c, sides.a};
            for (int k = 0; k < 3; k++)
                if (a != b || !(has_corner(face, ends[k]) || has_corner(face, ends[k + 1])))
                    count += pierces(edges->vertices[ends[k]], edges->vertices[ends[k + 1]],
                                     facet.corners);
        }
    }
    free(boxes);
    ffx_mesh_destroy(edges);
    ffx_mesh_destroy(faces);
    return count;
}
