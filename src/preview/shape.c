/* Shapes, by sphere tracing their distance (Hart 1996). */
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

/* These take a ray in the world, and give the depth of a hit, or at least `last` for none. */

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

/* Tracing would crawl towards the horizon. */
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

    FFX_PARALLEL_TASKS(preview->handle.context, rect_area(rect))
    for (int y = rect.y0; y < rect.y1; y++)
        for (int x = rect.x0; x < rect.x1; x++) {
            const ptrdiff_t at = y * preview->stride + x;
            const ffx_ray ray = world_ray(camera, x, y);
            const float depth = bounded ? trace_bounded(camera, &posed, ray, preview->depth[at])
                                        : trace_half_space(camera, &posed, ray);
            if (!(depth < preview->depth[at]))
                continue;
            ffx_vec3 normal = v3_scale(camera->axes[2], -1); /* Of a cut by the near plane. */
            if (depth > camera->near)
                ffx_posed_distance(&posed, v3_add_scaled(ray.origin, ray.direction, depth),
                                   &normal);
            if (ffx_posed_is_shell(&posed) && v3_dot(normal, ray.direction) > 0)
                normal = v3_scale(normal, -1); /* The trace may end just behind it. */
            preview->depth[at] = depth;
            preview->color[at] = shade_solid(camera, color, view_vector(camera, normal));
        }
    return FFX_OK;
}
