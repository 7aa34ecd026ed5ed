/* Triangles, by edge functions in homogeneous coordinates (Olano and Greer 1997), which need no
 * clipping and interpolate rightly in perspective. */
#include "geometry/mesh.h"
#include "core/memory.h"
#include "exec/parallel.h"
#include "preview/preview.h"

/* A vertex in view space. */
typedef struct ffx_mesh_corner {
    ffx_vec3 point, normal;
} ffx_mesh_corner;

/* The cosine between a face and a vertex normal below which the vertex lies on a crease. */
#define CREASE_COSINE 0.83f

/* Its length is twice the area. */
static ffx_vec3 face_normal(const ffx_mesh_corner *corners, ffx_triangle triangle)
{
    const ffx_vec3 a = corners[triangle.a].point;
    return v3_cross(v3_sub(corners[triangle.b].point, a), v3_sub(corners[triangle.c].point, a));
}

static void place_corners(ffx_preview *preview, const ffx_mesh *mesh)
{
    ffx_mesh_corner *corners = preview->corners;
    FFX_PARALLEL_FOR(preview->handle.context, mesh->vertex_count)
    for (size_t i = 0; i < mesh->vertex_count; i++)
        corners[i] = (ffx_mesh_corner){.point = view_point(&preview->camera, mesh->vertices[i])};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const ffx_triangle triangle = mesh->triangles[i];
        const ffx_vec3 normal = face_normal(corners, triangle);
        corners[triangle.a].normal = v3_add(corners[triangle.a].normal, normal);
        corners[triangle.b].normal = v3_add(corners[triangle.b].normal, normal);
        corners[triangle.c].normal = v3_add(corners[triangle.c].normal, normal);
    }
}

static ffx_rect triangle_rect(const ffx_preview *preview, ffx_triangle triangle)
{
    const ffx_camera *camera = &preview->camera;
    const uint32_t ring[4] = {triangle.a, triangle.b, triangle.c, triangle.a};
    ffx_box bounds = box_empty();
    for (int edge = 0; edge < 3; edge++) {
        ffx_vec3 a = preview->corners[ring[edge]].point, b = preview->corners[ring[edge + 1]].point;
        if (ffx_camera_clip(camera, &a, &b))
            bounds =
                box_include(box_include(bounds, screen_point(camera, a)), screen_point(camera, b));
    }
    return ffx_camera_rect(camera, bounds);
}

/* The weight of the corner opposite to the edge from `a` to `b` is in proportion to
 * edge[0] u + edge[1] v + edge[2]. Swapping the ends negates it exactly, so no gaps open. */
static void edge_function(const ffx_camera *camera, ffx_vec3 a, ffx_vec3 b, double edge[3])
{
    const double aw = sample_width(camera, a.z), bw = sample_width(camera, b.z);
    edge[0] = a.y * bw - b.y * aw;
    edge[1] = b.x * aw - a.x * bw;
    edge[2] = (double)a.x * b.y - (double)b.x * a.y;
}

static void draw_triangle(ffx_preview *preview, ffx_triangle triangle, ffx_rect rect,
                          ffx_vec3 color)
{
    const ffx_camera *camera = &preview->camera;
    ffx_mesh_corner corners[3] = {preview->corners[triangle.a], preview->corners[triangle.b],
                                  preview->corners[triangle.c]};
    const ffx_vec3 face = v3_unit(face_normal(preview->corners, triangle));
    const ffx_vec3 sight = camera->spread > 0 ? corners[0].point : v3(0, 0, 1);
    const float side = v3_dot(face, sight) > 0 ? -1 : 1;
    double edges[3][3];
    for (int i = 0; i < 3; i++) {
        const ffx_vec3 smooth = v3_unit(corners[i].normal);
        corners[i].normal = v3_scale(v3_dot(smooth, face) > CREASE_COSINE ? smooth : face, side);
        edge_function(camera, corners[(i + 1) % 3].point, corners[(i + 2) % 3].point, edges[i]);
    }

    for (int y = rect.y0; y < rect.y1; y++)
        for (int x = rect.x0; x < rect.x1; x++) {
            const double u = x + 0.5 - camera->center_x, v = y + 0.5 - camera->center_y;
            const double a = edges[0][0] * u + (edges[0][1] * v + edges[0][2]);
            const double b = edges[1][0] * u + (edges[1][1] * v + edges[1][2]);
            const double c = edges[2][0] * u + (edges[2][1] * v + edges[2][2]);
            if (!((a >= 0 && b >= 0 && c >= 0) || (a <= 0 && b <= 0 && c <= 0)))
                continue;
            const double scale = 1 / (a + b + c);
            const ffx_vec3 weights = v3((float)(a * scale), (float)(b * scale), (float)(c * scale));
            const float depth =
                v3_dot(weights, v3(corners[0].point.z, corners[1].point.z, corners[2].point.z));
            const ptrdiff_t at = y * preview->stride + x;
            if (!(depth >= camera->near && depth < preview->depth[at]))
                continue;
            ffx_vec3 normal = v3_scale(corners[0].normal, weights.x);
            normal = v3_add_scaled(normal, corners[1].normal, weights.y);
            normal = v3_add_scaled(normal, corners[2].normal, weights.z);
            preview->depth[at] = depth;
            preview->color[at] = shade_solid(camera, color, v3_unit(normal));
        }
}

ffx_status ffx_preview_draw_mesh(ffx_preview *preview, const ffx_mesh *mesh, ffx_vec3 color)
{
    FFX_ENTER();
    FFX_REQUIRE(preview);
    FFX_REQUIRE(mesh);
    FFX_TRY(ffx_check_color("color", color));
    ffx_context *context = preview->handle.context;
    FFX_TRY(FFX_RESERVE(context, preview->corners, mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, preview->triangle_rects, mesh->triangle_count));

    place_corners(preview, mesh);
    uint64_t covered = 0;
    FFX_PARALLEL_FOR(context, mesh->triangle_count, reduction(+ : covered))
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        preview->triangle_rects[i] = triangle_rect(preview, mesh->triangles[i]);
        covered += rect_area(preview->triangle_rects[i]);
    }
    FFX_TRY(ffx_check_overdraw(preview, covered, mesh->triangle_count, "triangles' boxes",
                               "remove duplicates, and remesh long slivers"));

    const ffx_rect all = {0, 0, preview->camera.width, preview->camera.height};
    FFX_PARALLEL_TASKS(context, rect_area(all))
    for (int band = 0; band < band_count(all); band++) {
        const ffx_rect rows = band_of(all, band);
        for (size_t i = 0; i < mesh->triangle_count; i++) {
            ffx_rect rect = preview->triangle_rects[i];
            rect.y0 = max_i(rect.y0, rows.y0);
            rect.y1 = min_i(rect.y1, rows.y1);
            if (!rect_is_empty(rect))
                draw_triangle(preview, mesh->triangles[i], rect, color);
        }
    }
    return FFX_OK;
}
