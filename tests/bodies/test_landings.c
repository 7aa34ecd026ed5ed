/* Random bodies that the library moves are thrown about a room, and must come to rest. */
#include "geometry/posed_shape.h"
#include "geometry/shape.h"
#include "scenes/families/body_host.h"
#include "scenes/families/families.h"
#include "scenes/families/lathe.h"
#include "scenes/liquid/liquid.h"
#include "support/testing.h"

#define G FFX_STANDARD_GRAVITY

static const ffx_vec3 zero = {0, 0, 0};

typedef enum solid {
    BOX,
    BALL,
    CYLINDER,
    CAPSULE,
    SOLIDS
} solid;

/* In 2D a cylinder lies along z, and is a disc. */
static ffx_shape *add_solid(liquid_tank *tank, solid kind, ffx_vec3 half, bool flat)
{
    if (kind == BOX)
        return tank_add_box(tank, v3_scale(half, -1), half);
    if (kind == BALL)
        return tank_add_sphere(tank, zero, half.x);
    const ffx_vec3 end = v3_along(flat && kind == CYLINDER ? 2 : 1, half.y);
    ffx_shape *shape;
    must((kind == CYLINDER ? ffx_shape_create_cylinder : ffx_shape_create_capsule)(
        tank->context, v3_scale(end, -1), end, half.x, &shape));
    return tank_adopt(tank, shape);
}

static void take_frame(liquid_tank *tank, host_body *body, double dt)
{
    tank_step(tank, dt);
    must(ffx_flip_move_bodies(tank->flip));
    host_read(body);
}

/* The height from which the body would have fallen to have its energy. */
static double head_of(const host_body *body)
{
    const ffx_vec3 spin = quat_unrotate(body->rotation, body->angular);
    double twice = v3_dot(body->linear, body->linear);
    for (int i = 0; i < 9; i++)
        twice += body->shape->body.inertia[i] / body->shape->body.mass * v3_get(spin, i / 3) *
                 v3_get(spin, i % 3);
    return body->position.y + twice / (2 * G);
}

/* From the floor at y = 0 to the body's lowest point. */
static double gap_under(const host_body *body, int dimensions)
{
    const ffx_posed_shape posed = ffx_posed_shape_of(body->shape, dimensions);
    return body->position.y + ffx_shape_support(body->shape, &posed, v3(0, -1, 0), zero).y;
}

/* A body may lean on a wall of the room, which is `width` wide. */
static bool is_propped(const host_body *body, int dimensions, float width)
{
    const ffx_posed_shape posed = ffx_posed_shape_of(body->shape, dimensions);
    for (int wall = 0; wall < 2 * (dimensions - 1); wall++) {
        const int axis = wall / 2 * 2;
        const ffx_vec3 arm =
            ffx_shape_support(body->shape, &posed, v3_along(axis, wall % 2 ? 1 : -1), zero);
        if (fabsf(v3_get(v3_add(body->position, arm), axis) / width - 0.5f) > 0.4999f)
            return true;
    }
    return false;
}

/* The sine of the angle from the nearest pose in which the body can lie. */
static double lean_of(const host_body *body, solid kind, bool flat)
{
    const ffx_vec3 up = quat_unrotate(body->rotation, v3(0, 1, 0));
    const double on_side = fabsf(up.y), on_end = hypotf(up.x, up.z);
    if (kind == BOX)
        return fmin(on_end, fminf(hypotf(up.x, up.y), hypotf(up.y, up.z)));
    if (kind == BALL || (kind == CYLINDER && flat))
        return 0;
    return kind == CYLINDER ? fmin(on_side, on_end) : on_side;
}

/* Lengths are in spacings and times in seconds at a spacing of 2 cm. A body is 4 to 16 across. */
static scene_metrics throw_body(ffx_context *owner, tank_solver solver, unsigned seed, bool wet)
{
    static const char *const names[] = {"box", "ball", "cylinder", "capsule"};
    uint64_t state = seed;
    scene_scale scale = draw_scale(&state, wet ? 2 : 0);
    scale.offset = zero;
    const bool flat = scale.dimensions == 2;
    const float unit = scale.spacing, pace = scaled_speed(&scale), size = 6 * unit;
    liquid_tank tank =
        scaled_tank(owner, solver, &scale, (ffx_box){.upper = {48, 80, 48}}, v3(0, 1, 0));
    if (wet)
        scene_fill_box(owner, tank.water, zero, scaled_to_world(&scale, v3(48, 20, 1)));

    float half[3];
    for (int k = 0; k < 3; k++)
        half[k] = unit * (wet ? draw_uniform(&state, 3.5f, 5) : draw_uniform(&state, 2, 8));
    const solid kind = (solid)(seed % SOLIDS);
    host_body body = {.shape = add_solid(&tank, kind, v3(half[0], half[1], half[2]), flat)};
    /* Every such solid sinks with this mass. */
    const float section = 4 * half[0] *
                          (kind == BOX       ? half[1]
                           : kind == CAPSULE ? half[0] + half[1]
                                             : half[0]);
    must(ffx_shape_set_mass(body.shape, draw_uniform(&state, 2000, 8000) * section * unit, zero,
                            NULL));
    body.position =
        v3(24 * unit, draw_uniform(&state, wet ? 31 : 17, 45) * unit, flat ? 0 : 24 * unit);
    const ffx_vec3 axis = flat ? v3(0, 0, 1) : draw_direction(&state, 3);
    body.rotation = quat_about(axis, draw_uniform(&state, 0, 2 * FFX_PI));
    const ffx_vec3 heading = draw_direction(&state, scale.dimensions);
    body.linear = v3_scale(heading, pace * draw_uniform(&state, 0, wet ? 3 : 20));
    const ffx_vec3 spin = flat ? v3(0, 0, 1) : draw_direction(&state, 3);
    body.angular = v3_scale(spin, pace / unit * draw_uniform(&state, -1, 1) * (wet ? 0.3f : 1));
    host_write(&body);

    double gain = 0, depth = 0, head = head_of(&body), sinking = 0;
    for (int frame = 0, still = 0; frame < (wet ? 18 : 30) * scale.frame_rate && still < 10;
         frame++) {
        /* The splash leaves a standing wave, which would rock a round body for minutes. */
        const float seconds = (float)frame / (float)scale.frame_rate;
        if (wet && seconds >= 12 && seconds < 15)
            liquid_damp(tank.water, expf(-4 / (float)scale.frame_rate));
        const bool was_down = gap_under(&body, scale.dimensions) < 0.2 * unit;
        take_frame(&tank, &body, scaled_frame(&scale));
        const double gap = gap_under(&body, scale.dimensions);
        gain = fmax(gain, head_of(&body) - head);
        head = wet ? head : fmin(head, head_of(&body));
        depth = fmax(depth, -gap);
        sinking = fmax(sinking, was_down && gap < 0.2 * unit
                                    ? -body.linear.y - 2 * size * fabsf(body.angular.z)
                                    : 0);
        still =
            v3_length(body.linear) + size * v3_length(body.angular) < 1e-5 * pace ? still + 1 : 0;
    }
    const double speed = v3_length(body.linear) + size * v3_length(body.angular);
    const bool propped = is_propped(&body, scale.dimensions, 48 * unit);
    scene_metrics result = {
        .metrics = {{"gain of energy", gain / size, 0.01},
                    {"depth in the floor", depth / size, 0.002},
                    {"last gap", gap_under(&body, scale.dimensions) / size, 0.002},
                    {"last speed", speed / pace, 1e-3},
                    {"lean", propped ? 0 : lean_of(&body, kind, flat), 0.002}}};
    if (wet)
        result.metrics[4] = (scene_metric){"speed into the floor", sinking / pace, 1};
    describe_scene(&result, &scale, "%s", names[kind]);
    tank_destroy(&tank);
    return result;
}

static scene_metrics family_dry(ffx_context *owner, tank_solver solver, unsigned seed)
{
    return throw_body(owner, solver, seed, false);
}

static scene_metrics family_wet(ffx_context *owner, tank_solver solver, unsigned seed)
{
    return throw_body(owner, solver, seed, true);
}

START_TEST(a_thrown_body_comes_to_rest_and_gains_no_energy)
{
    ck_assert_uint_eq(family_count_failures("dry", family_dry, context, TANK_FLIP, 100), 0);
}
END_TEST

START_TEST(a_stone_settles_on_the_floor_of_a_pool)
{
    ck_assert_uint_eq(family_count_failures("wet", family_wet, context, TANK_FLIP, 8), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_thrown_body_comes_to_rest_and_gains_no_energy);
    tcase_add_test(tests, a_stone_settles_on_the_floor_of_a_pool);
}
