/* Draws shapes, by sphere tracing their distance (Hart 1996). */
#include "exec/parallel.h"
#include "geometry/posed_shape.h"
#include "preview/preview.h"

enum {
    MAX_TRACE_STEPS = 200
};

/* Narrows the depths from `*first` to `*last` to those at which a ray is inside `box`. */
static void clip_to_box(ffx_ray ray, ffx_box box, float *first, float *last)
{
    for (int axis = 0; axis < 3; axis++) {
        const float origin = v3_get(ray.origin, axis), rate = 1 / v3_get(ray.direction, axis);
        const float lower = (v3_get(box.lower, axis) - origin) * rate;
        const float upper = (v3_get(box.upper, axis) - origin) * rate;
        *first = max_f(min_f(lower, upper), *first);
        *last = min_f(max_f(lower, upper), *last);
    }
}

/* The depth at which a ray in the world hits a shape with finite bounds. It is at least `last` for
 * a miss. */
static float trace_bounded(const ffx_camera *camera, const ffx_posed_shape *posed, ffx_ray ray,
                           float last)
{
    float depth = camera->near;
    const float nearest_drawn = last;
    clip_to_box(ray, posed->bounds, &depth, &last);
    /* The last step may overshoot a shell's face that lies on the bounds. */
    last = min_f(last + sample_width(camera, last), nearest_drawn);
    const float depth_per_metre = 1 / v3_length(ray.direction);
    for (int step = 0; step < MAX_TRACE_STEPS && depth <= last; step++) {
        const float distance =
            ffx_posed_distance(posed, v3_add_scaled(ray.origin, ray.direction, depth), NULL);
        const float width = sample_width(camera, depth);
        if (distance < 0.05f * width)
            return depth;
        depth += max_f(distance, 0.1f * width) * depth_per_metre;
    }
    return FFX_FAR;
}

/* The depth at which a ray hits a half-space, in closed form: tracing would crawl near the horizon.
 */
static float trace_half_space(const ffx_camera *camera, const ffx_posed_shape *posed, ffx_ray ray)
{
    ffx_vec3 normal;
    const float height =
        ffx_posed_distance(posed, v3_add_scaled(ray.origin, ray.direction, camera->near), &normal);
    const float descent = -v3_dot(normal, ray.direction);
    if (height <= 0)
        return camera->near;
    return descent > 1e-6f ? camera->near + height / descent : FFX_FAR;
}

typedef struct shape_job {
    const ffx_preview *preview;
    ffx_posed_shape posed;
    bool bounded;
    ffx_rect rect;
    ffx_vec3 color;
} shape_job;

static void trace_row(const void *data, size_t row, size_t worker)
{
    (void)worker;
    const shape_job *job = data;
    const ffx_preview *preview = job->preview;
    const ffx_camera *camera = &preview->camera;
    const ffx_posed_shape *posed = &job->posed;
    const int y = job->rect.y0 + (int)row;
    for (int x = job->rect.x0; x < job->rect.x1; x++) {
        const ptrdiff_t at = y * preview->stride + x;
        const ffx_ray ray = world_ray(camera, x, y);
        const float depth = job->bounded ? trace_bounded(camera, posed, ray, preview->depth[at])
                                         : trace_half_space(camera, posed, ray);
        if (!(depth < preview->depth[at]))
            continue;
        /* Kept where the near plane cuts the shape. */
        ffx_vec3 normal = v3_scale(camera->axes[2], -1);
        if (depth > camera->near)
            ffx_posed_distance(posed, v3_add_scaled(ray.origin, ray.direction, depth), &normal);
        if (ffx_posed_is_shell(posed) && v3_dot(normal, ray.direction) > 0)
            normal = v3_scale(normal, -1); /* The trace may end just behind a shell. */
        preview->depth[at] = depth;
        preview->color[at] = shade_solid(camera, job->color, view_vector(camera, normal));
    }
}

ffx_status ffx_preview_draw_shape(ffx_preview *preview, const ffx_shape *shape, ffx_vec3 color)
{
    FFX_ENTER();
    FFX_REQUIRE(preview);
    FFX_REQUIRE(shape);
    FFX_TRY(ffx_check_color("color", color));
    const ffx_camera *camera = &preview->camera;
    const ffx_posed_shape posed = ffx_posed_shape_of(shape, 3);
    const bool bounded = v3_is_finite(v3_sub(posed.bounds.upper, posed.bounds.lower));
    const ffx_rect rect = bounded ? ffx_camera_rect_of_box(camera, posed.bounds)
                                  : (ffx_rect){0, 0, camera->width, camera->height};
    const shape_job job = {preview, posed, bounded, rect, color};
    if (!rect_is_empty(rect))
        ffx_parallel_tasks(preview->handle.context, (size_t)(rect.y1 - rect.y0), rect_area(rect),
                           trace_row, &job);
    return FFX_OK;
}
