/* Rasterises triangles, by edge functions in homogeneous coordinates (Olano and Greer 1997), which
 * need no clipping and interpolate correctly in perspective. */
#include "geometry/mesh.h"
#include "core/memory.h"
#include "exec/parallel.h"
#include "preview/preview.h"

/* A vertex in view space. */
typedef struct ffx_view_vertex {
    ffx_vec3 point, normal;
} ffx_view_vertex;

/* The cosine between a face and a vertex normal below which the vertex lies on a crease. */
#define CREASE_COSINE 0.83f

/* A triangle's normal, whose length is twice its area. */
static ffx_vec3 face_normal(const ffx_view_vertex *corners, ffx_triangle triangle)
{
    const ffx_vec3 a = corners[triangle.a].point;
    return v3_cross(v3_sub(corners[triangle.b].point, a), v3_sub(corners[triangle.c].point, a));
}

typedef struct mesh_job {
    const ffx_preview *preview;
    const ffx_mesh *mesh;
    ffx_vec3 color;
} mesh_job;

static void transform_vertices(const void *data, ffx_range range)
{
    const mesh_job *job = data;
    const ffx_preview *preview = job->preview;
    for (size_t i = range.begin; i < range.end; i++)
        preview->vertices[i] =
            (ffx_view_vertex){.point = view_point(&preview->camera, job->mesh->vertices[i])};
}

static void sum_face_normals(const ffx_mesh *mesh, ffx_view_vertex *corners)
{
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
        ffx_vec3 a = preview->vertices[ring[edge]].point,
                 b = preview->vertices[ring[edge + 1]].point;
        if (ffx_camera_clip(camera, &a, &b))
            bounds =
                box_include(box_include(bounds, screen_point(camera, a)), screen_point(camera, b));
    }
    return ffx_camera_rect(camera, bounds);
}

/* The weight of the corner opposite to the edge from `a` to `b` is in proportion to edge[0] u +
 * edge[1] v + edge[2], at (u, v) samples from the screen's centre. Swapping the ends negates it
 * exactly, so no gaps open. */
static void edge_function(const ffx_camera *camera, ffx_vec3 a, ffx_vec3 b, double edge[3])
{
    const double aw = sample_width(camera, a.z), bw = sample_width(camera, b.z);
    edge[0] = a.y * bw - b.y * aw;
    edge[1] = b.x * aw - a.x * bw;
    edge[2] = (double)a.x * b.y - (double)b.x * a.y;
}

static void draw_triangle(const ffx_preview *preview, ffx_triangle triangle, ffx_rect rect,
                          ffx_vec3 color)
{
    const ffx_camera *camera = &preview->camera;
    ffx_view_vertex corners[3] = {preview->vertices[triangle.a], preview->vertices[triangle.b],
                                  preview->vertices[triangle.c]};
    const ffx_vec3 face = v3_unit(face_normal(preview->vertices, triangle));
    const ffx_vec3 view_ray = camera->spread > 0 ? corners[0].point : v3(0, 0, 1);
    const float side = v3_dot(face, view_ray) > 0 ? -1 : 1;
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

/* Finds each triangle's rectangle on the screen, and returns their total area. */
static uint64_t bound_triangles(const void *data, ffx_range range)
{
    const mesh_job *job = data;
    ffx_rect *rects = job->preview->triangle_rects;
    uint64_t covered = 0;
    for (size_t i = range.begin; i < range.end; i++) {
        rects[i] = triangle_rect(job->preview, job->mesh->triangles[i]);
        covered += rect_area(rects[i]);
    }
    return covered;
}

static void draw_triangles(const void *data, ffx_rect band)
{
    const mesh_job job = *(const mesh_job *)data;
    for (size_t i = 0; i < job.mesh->triangle_count; i++) {
        ffx_rect rect = job.preview->triangle_rects[i];
        rect.y0 = max_i(rect.y0, band.y0);
        rect.y1 = min_i(rect.y1, band.y1);
        if (!rect_is_empty(rect))
            draw_triangle(job.preview, job.mesh->triangles[i], rect, job.color);
    }
}

ffx_status ffx_preview_draw_mesh(ffx_preview *preview, const ffx_mesh *mesh, ffx_vec3 color)
{
    FFX_ENTER();
    FFX_REQUIRE(preview);
    FFX_REQUIRE(mesh);
    FFX_TRY(ffx_check_color("color", color));
    ffx_context *context = preview->handle.context;
    FFX_TRY(FFX_RESERVE(context, preview->vertices, mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, preview->triangle_rects, mesh->triangle_count));

    const mesh_job job = {preview, mesh, color};
    ffx_parallel_for(context, 0, mesh->vertex_count, mesh->vertex_count, transform_vertices, &job);
    sum_face_normals(mesh, preview->vertices);
    const uint64_t covered = ffx_parallel_count(context, 0, mesh->triangle_count,
                                                mesh->triangle_count, bound_triangles, &job);
    FFX_TRY(ffx_check_overdraw(preview, covered, mesh->triangle_count, "triangles' boxes",
                               "remove duplicates, and remesh long slivers"));

    const ffx_rect all = {0, 0, preview->camera.width, preview->camera.height};
    ffx_preview_for_each_band(preview, all, draw_triangles, &job);
    return FFX_OK;
}
