/* A body and a dress from blended cones, and a walk by linear blend skinning. Both are symmetric in
 * x, so the shapes describe the side x > 0. */
#include "scenes/cloth/walker.h"

#include "scenes/families/lathe.h"

/* The hull of two spheres, flattened along z to `depth` times its width. */
typedef struct limb {
    ffx_vec3 from, to;
    float from_radius, to_radius, depth;
} limb;

enum {
    TRUNK,
    SHOULDERS,
    NECK,
    HEAD,
    UPPER_ARM,
    FOREARM,
    THIGH,
    SHIN,
    LIMBS
};

static const limb limbs[LIMBS] = {
    [TRUNK] = {{0, 1.0f, 0}, {0, 1.31f, 0}, 0.15f, 0.145f, 0.7f},
    [SHOULDERS] = {{0, 1.42f, 0}, {0.19f, 1.41f, 0}, 0.06f, 0.052f, 1},
    [NECK] = {{0, 1.45f, 0}, {0, 1.6f, 0}, 0.05f, 0.048f, 1},
    [HEAD] = {{0, 1.63f, 0}, {0, 1.665f, 0}, 0.075f, 0.085f, 1.1f},
    [UPPER_ARM] = {{0.2f, 1.41f, 0}, {0.43f, 1.22f, 0}, 0.048f, 0.042f, 1},
    [FOREARM] = {{0.43f, 1.22f, 0}, {0.68f, 1.01f, 0}, 0.042f, 0.034f, 1},
    [THIGH] = {{0.09f, 0.92f, 0}, {0.12f, 0.5f, 0}, 0.075f, 0.055f, 1},
    [SHIN] = {{0.12f, 0.5f, 0}, {0.13f, 0.05f, 0}, 0.055f, 0.04f, 1},
};

static const limb bodice = {{0, 1.05f, 0}, {0, 1.31f, 0}, 0.19f, 0.18f, 0.75f};
static const limb skirt = {{0, 0.55f, 0}, {0, 1.05f, 0}, 0.28f, 0.19f, 0.8f};
static const limb yoke = {{0, 1.42f, 0}, {0.19f, 1.41f, 0}, 0.085f, 0.075f, 1};
static const limb sleeve = {{0.2f, 1.405f, 0}, {0.5f, 1.155f, 0}, 0.072f, 0.066f, 1};

static float limb_distance(const limb *l, ffx_vec3 point)
{
    const ffx_vec3 p = v3_sub(v3(fabsf(point.x), point.y, point.z / l->depth), l->from);
    const ffx_vec3 axis = v3_sub(l->to, l->from);
    const float t = clamp_f(v3_dot(p, axis) / v3_dot(axis, axis), 0, 1);
    return v3_distance(p, v3_scale(axis, t)) -
           (l->from_radius + t * (l->to_radius - l->from_radius));
}

/* The lesser, rounded off where the two are within `width` of each other. */
static float blend(float a, float b, float width)
{
    const float overlap = max_f(0, 1 - fabsf(a - b) / width);
    return min_f(a, b) - 0.25f * width * overlap * overlap;
}

static float body_distance(ffx_vec3 point)
{
    float distance = 1;
    for (int i = 0; i < LIMBS; i++)
        distance = blend(distance, limb_distance(&limbs[i], point), 0.02f);
    return distance;
}

static float dress_distance(ffx_vec3 point)
{
    const float trunk = min_f(limb_distance(&bodice, point), limb_distance(&skirt, point));
    const float arms = min_f(limb_distance(&yoke, point), limb_distance(&sleeve, point));
    return blend(trunk, arms, 0.04f);
}

/* Positive in the openings for the legs, the neck and the arms. */
static float dress_openings(ffx_vec3 point)
{
    const ffx_vec3 side = v3(fabsf(point.x), point.y, point.z);
    const ffx_vec3 along_arm = v3_unit(v3_sub(sleeve.to, sleeve.from));
    const float cuff = min_f(v3_dot(v3_sub(side, sleeve.to), along_arm) + 0.04f, side.x - 0.33f);
    const float collar = 0.11f - v3_distance(point, v3(0, 1.56f, 0));
    return max_f(max_f(0.62f - point.y, collar), cuff);
}

plain_mesh walker_body(void)
{
    const ffx_box bounds = {{-0.8f, -0.1f, -0.21f}, {0.8f, 1.85f, 0.21f}};
    return plain_contour(body_distance, NULL, bounds, 0.034f);
}

plain_mesh walker_dress(void)
{
    const ffx_box bounds = {{-0.65f, 0.2f, -0.3f}, {0.65f, 1.6f, 0.3f}};
    return plain_contour(dress_distance, dress_openings, bounds, 0.0248f);
}

/* From 0 at `start` to 1 at `end`, without a kink. */
static float ramp(float value, float start, float end)
{
    const float t = clamp_f((value - start) / (end - start), 0, 1);
    return t * t * (3 - 2 * t);
}

/* Turns `point` about the joint at the start of a limb, as far as `weight` says. */
static ffx_vec3 bend(ffx_vec3 point, int joint, ffx_quat turn, float weight)
{
    const ffx_vec3 pivot = limbs[joint].from;
    return v3_lerp(point, v3_add(pivot, quat_rotate(turn, v3_sub(point, pivot))), weight);
}

/* The weight of a joint at a point that belongs to its arm or leg: 0 above it, and 1 below. */
static float past_joint(ffx_vec3 point, int joint, float width)
{
    const ffx_vec3 axis = v3_unit(v3_sub(limbs[joint].to, limbs[joint].from));
    return ramp(v3_dot(v3_sub(point, limbs[joint].from), axis), -width, width);
}

/* Poses the side x > 0. Its leg is foremost at a `phase` of a quarter turn. */
static ffx_vec3 pose_side(ffx_vec3 rest, float phase, float effort)
{
    const ffx_vec3 forward_swing = {-1, 0, 0}, lowering = {0, 0, -1};
    const float to_arm =
        min_f(limb_distance(&limbs[UPPER_ARM], rest), limb_distance(&limbs[FOREARM], rest));
    const float to_trunk =
        min_f(limb_distance(&limbs[TRUNK], rest), limb_distance(&limbs[THIGH], rest));
    const float arm = ramp(to_trunk - to_arm, -0.05f, 0.05f) * ramp(rest.y, 0.8f, 0.9f);
    const float leg = (1 - arm) * ramp(rest.x, 0, 0.04f), swing = effort * sinf(phase);

    const ffx_quat elbow = quat_about(v3(-0.64f, -0.77f, 0), (20 * effort - 10 * swing) * DEGREE);
    const ffx_quat shoulder = quat_product(quat_about(forward_swing, -25 * DEGREE * swing),
                                           quat_about(lowering, 25 * DEGREE * effort));
    const float lift = 0.5f + 0.5f * cosf(phase + 0.5f);
    const ffx_quat knee = quat_about(forward_swing, -55 * DEGREE * effort * lift * lift);
    const ffx_quat hip = quat_about(forward_swing, (5 * effort + 22 * swing) * DEGREE);

    ffx_vec3 point = bend(rest, FOREARM, elbow, arm * past_joint(rest, FOREARM, 0.06f));
    point = bend(point, UPPER_ARM, shoulder, arm * past_joint(rest, UPPER_ARM, 0.07f));
    point = bend(point, SHIN, knee, leg * past_joint(rest, SHIN, 0.08f));
    return bend(point, THIGH, hip, leg * past_joint(rest, THIGH, 0.1f));
}

void walker_pose(const plain_mesh *body, double time, ffx_vec3 *positions)
{
    const float start_up = 0.5f, speed = 1.2f, t = (float)time, effort = ramp(t, 0, start_up);
    const float phase = 2 * (float)FFX_PI * t, early = min_f(t, start_up);
    const ffx_vec3 travel = {0.015f * effort * cosf(phase), 0.015f * effort * cosf(2 * phase),
                             speed * (0.5f * early * early / start_up + t - early)};
    for (size_t i = 0; i < body->vertex_count; i++) {
        const ffx_vec3 rest = body->vertices[i];
        const float side = rest.x < 0 ? -1 : 1;
        ffx_vec3 point = pose_side(v3(side * rest.x, rest.y, rest.z),
                                   side < 0 ? phase + (float)FFX_PI : phase, effort);
        point.x *= side;
        /* The shoulders turn against the hips. */
        const float twist = 6 * DEGREE * effort * sinf(phase) * (2 * ramp(rest.y, 0.9f, 1.4f) - 1);
        positions[i] = v3_add(quat_rotate(quat_about(v3(0, 1, 0), twist), point), travel);
    }
}
