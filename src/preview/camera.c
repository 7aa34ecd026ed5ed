/* Sets up the camera and its lights, and frames a box. */
#include "preview/camera.h"

#include "core/context.h"

enum {
    MAX_SIDE = 8192,
    MAX_SUPERSAMPLING = 4
};

static ffx_status check_lens(const ffx_preview_config *config)
{
    FFX_TRY(ffx_check_range("width", config->width, 1, MAX_SIDE));
    FFX_TRY(ffx_check_range("height", config->height, 1, MAX_SIDE));
    FFX_TRY(ffx_check_range("supersampling", config->supersampling, 1, MAX_SUPERSAMPLING));
    FFX_TRY(ffx_check_enum("projection", config->projection, 2, "perspective or orthographic"));
    FFX_TRY(ffx_check_range("field_of_view", config->field_of_view, 0.001f, 3));
    FFX_TRY(ffx_check_not_negative("near_distance", config->near_distance));
    return ffx_check_vec3("up", config->up);
}

static ffx_status orient(ffx_vec3 direction, ffx_vec3 up, ffx_vec3 axes[3])
{
    axes[2] = v3_unit(direction);
    const ffx_vec3 right = v3_cross(axes[2], v3_unit(up));
    if (v3_length(right) < 1e-4f)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "up is (%g, %g, %g), which is zero or lies along the line of sight; tilt "
                        "the view or choose another up",
                        up.x, up.y, up.z);
    axes[0] = v3_unit(right);
    axes[1] = v3_cross(axes[2], axes[0]);
    return FFX_OK;
}

/* The lights turn with the camera about the vertical, so every view is well lit. */
static void place_lights(ffx_camera *camera, ffx_vec3 up)
{
    const ffx_vec3 sky = view_vector(camera, v3_unit(up)), right = v3(1, 0, 0);
    const ffx_vec3 ahead = v3_cross(sky, right);
    camera->sky = sky;
    camera->lamp = v3_unit(v3_add_scaled(v3_add_scaled(sky, right, -0.55f), ahead, -0.7f));
    camera->sun = v3_unit(v3_add_scaled(v3_add_scaled(sky, right, -0.45f), ahead, 0.6f));
}

ffx_status ffx_camera_of(const ffx_preview_config *config, ffx_camera *camera)
{
    FFX_TRY(check_lens(config));
    FFX_TRY(ffx_check_vec3("eye", config->eye));
    FFX_TRY(ffx_check_vec3("target", config->target));
    const float distance = v3_distance(config->eye, config->target);
    if (distance < 1e-9f)
        return ffx_fail(FFX_ERROR_ARGUMENT, "eye and target are %g m apart; move one of them",
                        distance);

    *camera = (ffx_camera){.eye = config->eye,
                           .width = config->width * config->supersampling,
                           .height = config->height * config->supersampling};
    FFX_TRY(orient(v3_sub(config->target, config->eye), config->up, camera->axes));
    camera->center_x = 0.5f * (float)camera->width;
    camera->center_y = 0.5f * (float)camera->height;
    camera->near = config->near_distance > 0 ? config->near_distance : 1e-3f * distance;
    camera->view_height = 2 * distance * tanf(0.5f * config->field_of_view);
    const float pitch = camera->view_height / (float)camera->height;
    if (config->projection == FFX_PROJECTION_ORTHOGRAPHIC)
        camera->pitch = pitch;
    else
        camera->spread = pitch / distance;
    place_lights(camera, config->up);
    return FFX_OK;
}

bool ffx_camera_clip(const ffx_camera *camera, ffx_vec3 *a, ffx_vec3 *b)
{
    ffx_vec3 *nearer = a->z < b->z ? a : b, *farther = a->z < b->z ? b : a;
    if (farther->z < camera->near)
        return false;
    if (nearer->z < camera->near) {
        *nearer = v3_lerp(*nearer, *farther, (camera->near - nearer->z) / (farther->z - nearer->z));
        nearer->z = camera->near;
    }
    return true;
}

ffx_rect ffx_camera_rect(const ffx_camera *camera, ffx_box screen_bounds)
{
    const float width = (float)camera->width, height = (float)camera->height;
    const float reach = 0.51f; /* To a sample's centre, with room for rounding. */
    return (ffx_rect){(int)clamp_f(screen_bounds.lower.x + (1 - reach), 0, width),
                      (int)clamp_f(screen_bounds.lower.y + (1 - reach), 0, height),
                      (int)clamp_f(screen_bounds.upper.x + reach, 0, width),
                      (int)clamp_f(screen_bounds.upper.y + reach, 0, height)};
}

ffx_rect ffx_camera_rect_of_box(const ffx_camera *camera, ffx_box box)
{
    ffx_box bounds = box_empty();
    for (int corner = 0; corner < 8; corner++) {
        const ffx_vec3 point = view_point(camera, corner_of(box, corner));
        if (point.z < camera->near)
            return (ffx_rect){0, 0, camera->width, camera->height};
        bounds = box_include(bounds, screen_point(camera, point));
    }
    return ffx_camera_rect(camera, bounds);
}

ffx_status ffx_check_drawn_box(ffx_box box)
{
    FFX_TRY(ffx_check_vec3("box.lower", box.lower));
    FFX_TRY(ffx_check_vec3("box.upper", box.upper));
    const ffx_vec3 size = v3_sub(box.upper, box.lower);
    if (size.x < 0 || size.y < 0 || size.z < 0 || !(v3_length(size) > 0))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "box measures (%g, %g, %g); upper must exceed lower along some axis and "
                        "be below it along none",
                        size.x, size.y, size.z);
    return FFX_OK;
}

/* Slides the four side planes of the view frustum in until each touches the box. The eye must be
 * where opposite planes meet, or further back. */
static ffx_status frame_box(ffx_preview_config *config, ffx_box box, ffx_vec3 direction)
{
    const float margin = 1.05f;
    ffx_camera camera = {.eye = v3_lerp(box.lower, box.upper, 0.5f)};
    FFX_TRY(orient(direction, config->up, camera.axes));
    const bool parallel = config->projection == FFX_PROJECTION_ORTHOGRAPHIC;
    const float slope_y = tanf(0.5f * config->field_of_view) / margin;
    const float slope_x = slope_y * (float)config->width / (float)config->height;

    /* x and y: where the four side planes cross the depth of the box's centre. z: the box's own
     * range of depth. */
    ffx_box sides = box_empty();
    for (int corner = 0; corner < 8; corner++) {
        const ffx_vec3 point = view_point(&camera, corner_of(box, corner));
        const ffx_vec3 widening = v3_scale(v3(slope_x, slope_y, 0), parallel ? 0 : point.z);
        sides = box_union(sides, (ffx_box){v3_add(point, widening), v3_sub(point, widening)});
    }
    const ffx_vec3 size = v3_sub(sides.upper, sides.lower);
    const ffx_vec3 middle = v3_lerp(sides.lower, sides.upper, 0.5f);
    const float to_fit = 0.5f * max_f(size.x / slope_x, size.y / slope_y);
    const float distance = max_f(to_fit, margin * (0.5f * size.z + config->near_distance));
    if (parallel && distance > to_fit)
        config->field_of_view = max_f(2 * atanf(margin * slope_y * to_fit / distance), 0.001f);
    config->target = v3_add_scaled(v3_add_scaled(camera.eye, camera.axes[0], middle.x),
                                   camera.axes[1], middle.y);
    config->eye = v3_add_scaled(config->target, camera.axes[2], -distance);
    return FFX_OK;
}

ffx_status ffx_preview_frame_box(ffx_preview_config *config, ffx_box box, ffx_vec3 direction)
{
    FFX_ENTER();
    FFX_REQUIRE(config);
    ffx_preview_config framed;
    FFX_TRY(ffx_preview_defaults(&framed, sizeof framed));
    FFX_TRY(ffx_struct_read("config", &framed, sizeof framed, config));
    FFX_TRY(check_lens(&framed));
    FFX_TRY(ffx_check_drawn_box(box));
    FFX_TRY(ffx_check_vec3("direction", direction));
    if (!(v3_length(direction) > 0))
        return ffx_fail(FFX_ERROR_ARGUMENT, "direction is zero; (0, 0, -1) faces a 2D scene");
    FFX_TRY(frame_box(&framed, box, direction));
    return ffx_struct_write("config", config, config->size, &framed, sizeof framed);
}
