/* The camera. View space is in metres from the eye: x to the right, y down and z ahead, so z is
 * depth. The screen is in samples from the top left corner. A pixel is the mean of `supersampling`
 * squared samples. */
#ifndef FFX_PREVIEW_CAMERA_H
#define FFX_PREVIEW_CAMERA_H

#include "core/error.h"
#include "math/vec.h"

typedef struct ffx_camera {
    ffx_vec3 eye, axes[3]; /* The origin and the unit axes of view space, in the world. */
    int width, height;     /* The screen's size in samples: pixels times `supersampling`. */
    float center_x, center_y;
    /* A sample at depth z is pitch + spread * z metres wide. One of the two is 0, so the same
     * formulas serve both projections. */
    float pitch, spread;
    float near;
    float view_height; /* The metres that the image's height spans at the target's depth. */
    /* `sky`, `lamp` and `sun` are unit vectors in view space. */
    ffx_vec3 sky;  /* Straight up. */
    ffx_vec3 lamp; /* Towards the light on solids, which is over the viewer's shoulder. */
    ffx_vec3 sun;  /* Towards the light that glints on water, which is ahead of the viewer. */
} ffx_camera;

/* The samples with x0 <= x < x1 and y0 <= y < y1. */
typedef struct ffx_rect {
    int x0, y0, x1, y1;
} ffx_rect;

/* origin + z * direction is the point at depth z. */
typedef struct ffx_ray {
    ffx_vec3 origin, direction;
} ffx_ray;

/* Makes the camera of a config, and checks the settings that it uses. */
ffx_status ffx_camera_of(const ffx_preview_config *config, ffx_camera *camera);

/* Cuts off the part of a segment in view space that is before the near plane. False if none is
 * left. */
bool ffx_camera_clip(const ffx_camera *camera, ffx_vec3 *a, ffx_vec3 *b);

/* The samples whose centres lie within bounds on the screen. */
ffx_rect ffx_camera_rect(const ffx_camera *camera, ffx_box screen_bounds);

/* The samples that a finite box in the world may cover. */
ffx_rect ffx_camera_rect_of_box(const ffx_camera *camera, ffx_box box);

/* Refuses a box that is inside out. A flat one will do. */
ffx_status ffx_check_drawn_box(ffx_box box);

/* Bits 0, 1 and 2 of `corner` choose the upper bound along x, y and z. */
static inline ffx_vec3 corner_of(ffx_box box, int corner)
{
    return v3(corner & 1 ? box.upper.x : box.lower.x, corner & 2 ? box.upper.y : box.lower.y,
              corner & 4 ? box.upper.z : box.lower.z);
}

static inline ffx_vec3 view_vector(const ffx_camera *camera, ffx_vec3 world)
{
    return v3(v3_dot(world, camera->axes[0]), v3_dot(world, camera->axes[1]),
              v3_dot(world, camera->axes[2]));
}

static inline ffx_vec3 view_point(const ffx_camera *camera, ffx_vec3 world)
{
    return view_vector(camera, v3_sub(world, camera->eye));
}

/* The width in metres that one sample covers at this depth. */
static inline float sample_width(const ffx_camera *camera, float depth)
{
    return camera->pitch + camera->spread * depth;
}

/* x and y on the screen, and the depth, of a point in view space that is beyond the near plane. */
static inline ffx_vec3 screen_point(const ffx_camera *camera, ffx_vec3 view)
{
    const float scale = 1 / sample_width(camera, view.z);
    return v3(camera->center_x + view.x * scale, camera->center_y + view.y * scale, view.z);
}

static inline ffx_ray world_ray(const ffx_camera *camera, int x, int y)
{
    const ffx_vec3 across =
        v3_add_scaled(v3_scale(camera->axes[0], (float)x + 0.5f - camera->center_x),
                      camera->axes[1], (float)y + 0.5f - camera->center_y);
    return (ffx_ray){v3_add_scaled(camera->eye, across, camera->pitch),
                     v3_add_scaled(camera->axes[2], across, camera->spread)};
}

static inline bool rect_is_empty(ffx_rect rect)
{
    return rect.x0 >= rect.x1 || rect.y0 >= rect.y1;
}

static inline size_t rect_area(ffx_rect rect)
{
    return rect_is_empty(rect) ? 0 : (size_t)(rect.x1 - rect.x0) * (size_t)(rect.y1 - rect.y0);
}

#endif
