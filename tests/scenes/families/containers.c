/* Generates random containers, and builds their colliders. */
#include "scenes/families/containers.h"

static float draw_wall(uint64_t *state)
{
    switch (draw_integer(state, 0, 2)) {
    case 0:
        return draw_uniform(state, 0.1f, 2);
    case 1:
        return (float)draw_integer(state, 1, 10);
    default:
        return draw_uniform(state, 2, 10);
    }
}

static void draw_profile(uint64_t *state, container *c)
{
    c->profile = (container_profile)draw_integer(state, PROFILE_STRAIGHT, PROFILE_BELLIED);
    c->sides = 8 * draw_integer(state, 2, 6);
    const float radius = c->half_x + draw_uniform(state, 0.5f, 1.5f);
    const float narrowing = draw_uniform(state, 0.55f, 0.8f);
    lathe_ring *ring = c->rings;
    *ring++ = (lathe_ring){0, 0};
    switch (c->profile) {
    case PROFILE_STRAIGHT:
        *ring++ = (lathe_ring){radius, 0};
        *ring++ = (lathe_ring){radius, c->rim};
        break;
    case PROFILE_TAPERED:
        *ring++ = (lathe_ring){radius * narrowing, 0};
        *ring++ =
            (lathe_ring){radius * (narrowing + (1.15f - narrowing) * c->rim / c->depth), c->rim};
        break;
    case PROFILE_BOWL:
        for (int i = 1; i <= 8; i++) {
            const float angle = 90 * DEGREE * (float)i / 8;
            *ring++ = (lathe_ring){1.2f * radius * sinf(angle), c->depth * (1 - cosf(angle))};
        }
        *ring++ = (lathe_ring){1.2f * radius, c->rim};
        break;
    case PROFILE_BELLIED:
        for (int i = 0; i <= 8; i++) {
            const float bulge = (1.15f - narrowing) * sinf(160 * DEGREE * (float)i / 8);
            *ring++ = (lathe_ring){radius * (narrowing + bulge), c->rim * (float)i / 8};
        }
        break;
    }
    c->ring_count = (int)(ring - c->rings);
}

static void draw_obstacle(uint64_t *state, container *c)
{
    /* A box takes whole spacings, so that the lattice can fill the room beside it. */
    const bool whole = c->obstacle == OBSTACLE_BOX;
    const float radius = draw_uniform(state, 2, 4), x = draw_uniform(state, -1.4f, 1.4f);
    const float z = c->scale.dimensions == 3 ? draw_uniform(state, -1.4f, 1.4f) : 0;
    const float sunk = draw_chance(state, 0.6f) ? 0 : draw_uniform(state, 0, 2);
    const float top = draw_uniform(state, 2 * radius + 1, c->depth + 6);
    c->obstacle_radius = whole ? roundf(radius) : radius;
    c->obstacle_base = whole ? v3(roundf(x), -sunk, roundf(z)) : v3(x, -sunk, z);
    c->obstacle_height = c->obstacle == OBSTACLE_SPHERE ? 2 * radius : roundf(top) + sunk;
}

/* The container leans by up to 15 degrees against gravity, and the two by any angle against the
 * grid. */
static void draw_orientation(uint64_t *state, container *c)
{
    const bool flat = c->scale.dimensions == 2;
    const ffx_vec3 y = {0, 1, 0}, z = {0, 0, 1};
    const ffx_quat yaw = flat ? UPRIGHT : quat_about(y, draw_uniform(state, 0, 360 * DEGREE));
    const ffx_quat lean = quat_about(quat_rotate(yaw, z), draw_uniform(state, -15, 15) * DEGREE);
    c->rotation = UPRIGHT;
    c->up = y;
    switch (draw_integer(state, 0, container_is_movable(c) ? 5 : 2)) {
    case 2:
        c->up = quat_rotate(lean, y);
        break;
    case 3:
        c->rotation = quat_product(lean, yaw);
        break;
    case 4: {
        const ffx_vec3 axis = flat || draw_chance(state, 0.5f) ? z : v3(1, 0, 0);
        c->rotation = quat_about(axis, 90 * DEGREE * (float)draw_integer(state, 1, 3));
        const ffx_vec3 up = quat_rotate(c->rotation, y);
        c->up = v3(roundf(up.x), roundf(up.y), roundf(up.z));
        break;
    }
    case 5: {
        const ffx_vec3 axis = flat ? z : draw_direction(state, 3);
        c->rotation = quat_about(axis, draw_uniform(state, 20, 340) * DEGREE);
        c->up = quat_rotate(c->rotation, quat_rotate(lean, y));
        break;
    }
    default:
        break;
    }
}

container container_draw(unsigned seed, container_use use)
{
    static const struct {
        container_kind kind;
        obstacle_kind obstacle;
    } menu[] = {
        {CONTAINER_LATHED_SOLID, OBSTACLE_NONE},   {CONTAINER_LATHED_SHELL, OBSTACLE_NONE},
        {CONTAINER_TOUCHING_BOXES, OBSTACLE_NONE}, {CONTAINER_LATHED_SOLID, OBSTACLE_NONE},
        {CONTAINER_HALF_SPACES, OBSTACLE_NONE},    {CONTAINER_OVERLAPPING_BOXES, OBSTACLE_NONE},
        {CONTAINER_BOX_SHELL, OBSTACLE_NONE},      {CONTAINER_LATHED_SOLID, OBSTACLE_NONE},
        {CONTAINER_FLUSH_BOXES, OBSTACLE_NONE},    {CONTAINER_STANDING_BOXES, OBSTACLE_NONE},
        {CONTAINER_SLAB, OBSTACLE_NONE},           {CONTAINER_DOMAIN, OBSTACLE_SPHERE},
        {CONTAINER_DOMAIN, OBSTACLE_CAPSULE},      {CONTAINER_DOMAIN, OBSTACLE_CYLINDER},
        {CONTAINER_DOMAIN, OBSTACLE_BOX},          {CONTAINER_LATHED_SHELL, OBSTACLE_NONE},
    };
    const unsigned choice = seed % (use == CONTAINER_ANY ? 16 : use == CONTAINER_MOVABLE ? 8 : 11);
    uint64_t state = hash_u64(seed) + use;
    container c = {.kind = menu[choice].kind, .obstacle = menu[choice].obstacle};
    c.scale = draw_scale(&state, 0);
    const bool flat = c.scale.dimensions == 2;
    c.half_x = (float)(flat ? draw_integer(&state, 12, 28) : draw_integer(&state, 7, 9));
    c.half_z = (float)draw_integer(&state, 7, 9);
    c.depth = (float)(flat ? draw_integer(&state, 16, 36) : draw_integer(&state, 10, 13));
    c.rim = c.depth + c.half_x + 4;
    if (c.kind != CONTAINER_LATHED_SHELL && c.kind != CONTAINER_BOX_SHELL &&
        c.kind != CONTAINER_HALF_SPACES && c.kind != CONTAINER_DOMAIN)
        c.wall = draw_wall(&state);
    if (c.kind == CONTAINER_SLAB) {
        c.wall = draw_chance(&state, 0.2f) ? 0 : c.wall;
        c.overhang = draw_chance(&state, 0.5f) ? 0 : 5;
    }
    if (c.kind == CONTAINER_HALF_SPACES && draw_chance(&state, 0.7f))
        c.flare = draw_uniform(&state, 0, 25) * DEGREE;
    if (container_is_lathed(&c))
        draw_profile(&state, &c);
    else if (use == CONTAINER_ANY && !c.obstacle && draw_chance(&state, 0.25f))
        c.obstacle = (obstacle_kind)draw_integer(&state, OBSTACLE_SPHERE, OBSTACLE_BOX);
    if (c.obstacle)
        draw_obstacle(&state, &c);
    draw_orientation(&state, &c);
    return c;
}

void container_describe(const container *c, scene_metrics *result)
{
    static const char *const kinds[] = {
        "lathed solid", "lathed shell", "touching boxes", "overlapping boxes",
        "box shell",    "half-spaces",  "flush boxes",    "standing boxes",
        "slab",         "domain"};
    static const char *const profiles[] = {"straight ", "tapered ", "bowl-like ", "bellied "};
    static const char *const obstacles[] = {"", " with a sphere", " with a capsule",
                                            " with a cylinder", " with a box"};
    const ffx_vec3 axis = quat_rotate(c->rotation, v3(0, 1, 0));
    describe_scene(
        result, &c->scale,
        "%s%s%s, wall %.2f cells, depth %.0f, axis (%.2f %.2f %.2f), up (%.2f %.2f %.2f)",
        container_is_lathed(c) ? profiles[c->profile] : "", kinds[c->kind], obstacles[c->obstacle],
        c->wall / 2, c->depth, axis.x, axis.y, axis.z, c->up.x, c->up.y, c->up.z);
}

bool container_bears_all_weight(const container *c)
{
    return c->kind <= CONTAINER_FLUSH_BOXES || (c->kind == CONTAINER_SLAB && c->up.y == 1);
}

/* Out of the water, between ring `i` and the next. */
static lathe_ring profile_normal(const container *c, int i)
{
    const float out = c->rings[i + 1].radius - c->rings[i].radius;
    const float up = c->rings[i + 1].height - c->rings[i].height;
    const float length = sqrtf(out * out + up * up);
    return (lathe_ring){up / length, -out / length};
}

static float obstacle_distance(const container *c, ffx_vec3 point)
{
    const ffx_vec3 p = v3_sub(point, c->obstacle_base);
    const float radius = c->obstacle_radius, beyond_ends = max_f(-p.y, p.y - c->obstacle_height);
    switch (c->obstacle) {
    case OBSTACLE_NONE:
        return INFINITY;
    case OBSTACLE_BOX:
        return max_f(max_f(fabsf(p.x), fabsf(p.z)) - radius, beyond_ends);
    case OBSTACLE_CYLINDER:
        return max_f(hypotf(p.x, p.z) - radius, beyond_ends);
    default:
        return v3_distance(p, v3(0, clamp_f(p.y, radius, c->obstacle_height - radius), 0)) - radius;
    }
}

float container_clearance(const container *c, ffx_vec3 point)
{
    float least = obstacle_distance(c, point);
    if (!container_is_lathed(c)) {
        const float inside = min_f(c->half_x - fabsf(point.x), c->half_z - fabsf(point.z));
        return min_f(min_f(least, point.y), inside * cosf(c->flare) + point.y * sinf(c->flare));
    }
    const float radius = lathe_radius(point.x, point.z, c->sides);
    for (int i = 0; i + 1 < c->ring_count; i++) {
        const lathe_ring normal = profile_normal(c, i), ring = c->rings[i];
        least = min_f(least, (ring.radius - radius) * normal.radius +
                                 (ring.height - point.y) * normal.height);
    }
    return least;
}

float container_half_width(const container *c)
{
    float most = max_f(c->half_x, c->half_z) + c->rim * tanf(c->flare);
    for (int i = 0; i < c->ring_count; i++)
        most = max_f(most, c->rings[i].radius);
    return most;
}

static ffx_box domain_of(const container *c)
{
    if (container_is_movable(c))
        return (ffx_box){v3_all(-250), v3_all(250)};
    const float side = c->kind == CONTAINER_FLUSH_BOXES      ? c->wall
                       : c->kind == CONTAINER_STANDING_BOXES ? c->wall + 6
                                                             : 0;
    const float below = c->kind == CONTAINER_FLUSH_BOXES ? c->wall
                        : c->kind == CONTAINER_SLAB      ? c->wall + 6
                                                         : 0;
    const float x = c->half_x + side, z = c->half_z + side;
    return (ffx_box){{-x, -below, -z}, {x, c->rim + 20, z}};
}

/* A movable container is made around the origin and then posed. The others are made in place, so
 * that faces which meet the domain's have the very same coordinates. */
static ffx_vec3 as_made(const container *c, ffx_vec3 point)
{
    return container_is_movable(c) ? v3_scale(point, c->scale.spacing)
                                   : scaled_to_world(&c->scale, point);
}

static void keep(container_tank *built, ffx_shape *shape)
{
    built->colliders[built->collider_count++] = shape;
}

static void add_box(container_tank *built, const container *c, ffx_vec3 lower, ffx_vec3 upper)
{
    keep(built, tank_add_box(&built->tank, as_made(c, lower), as_made(c, upper)));
}

static void add_lathed(container_tank *built, const container *c)
{
    /* Up the outside, whose corners are mitred, and down the inside. */
    lathe_ring rings[2 * MAX_RINGS];
    int count = 0;
    for (int i = 0; c->wall > 0 && i < c->ring_count; i++) {
        const lathe_ring b = profile_normal(c, min_i(i, c->ring_count - 2));
        const lathe_ring a = i > 0 ? profile_normal(c, i - 1) : (lathe_ring){-b.radius, b.height};
        const float reach = c->wall / (1 + a.radius * b.radius + a.height * b.height);
        rings[count++] = (lathe_ring){c->rings[i].radius + reach * (a.radius + b.radius),
                                      c->rings[i].height + reach * (a.height + b.height)};
    }
    for (int i = c->ring_count - 1; i >= 0; i--)
        rings[count++] = c->rings[i];
    ffx_context *context = built->tank.context;
    ffx_mesh *mesh = lathe_mesh(context, rings, count, c->sides, 1, c->scale.spacing);
    keep(built, tank_adopt(&built->tank, scene_mesh_shape(context, mesh, c->wall == 0, 48)));
}

static void add_tub(container_tank *built, const container *c)
{
    const float x = c->half_x, z = c->half_z, out_x = x + c->wall, out_z = z + c->wall;
    const bool overlap = c->kind == CONTAINER_OVERLAPPING_BOXES;
    const float bottom = overlap ? -c->wall : 0, end = overlap ? out_x : x;
    if (c->kind != CONTAINER_STANDING_BOXES)
        add_box(built, c, v3(-out_x, -c->wall, -out_z), v3(out_x, 0, out_z));
    add_box(built, c, v3(-out_x, bottom, -out_z), v3(-x, c->rim, out_z));
    add_box(built, c, v3(x, bottom, -out_z), v3(out_x, c->rim, out_z));
    if (c->scale.dimensions == 3) {
        add_box(built, c, v3(-end, bottom, -out_z), v3(end, c->rim, -z));
        add_box(built, c, v3(-end, bottom, z), v3(end, c->rim, out_z));
    }
}

static void add_half_spaces(container_tank *built, const container *c)
{
    keep(built, tank_add_half_space(&built->tank, v3_all(0), v3(0, 1, 0)));
    for (int axis = 0; axis < c->scale.dimensions; axis += 2)
        for (int sign = -1; sign <= 1; sign += 2) {
            const ffx_vec3 point = v3_along(axis, (float)sign * (axis ? c->half_z : c->half_x));
            ffx_vec3 normal = v3_along(axis, (float)-sign * cosf(c->flare));
            normal.y = sinf(c->flare);
            keep(built, tank_add_half_space(&built->tank, as_made(c, point), normal));
        }
}

static void add_slab(container_tank *built, const container *c)
{
    const float x = c->half_x + c->overhang, z = c->half_z + c->overhang;
    if (c->wall > 0) {
        add_box(built, c, v3(-x, -c->wall, -z), v3(x, 0, z));
        return;
    }
    const ffx_vec3 low = as_made(c, v3(-x, 0, -z)), high = as_made(c, v3(x, 0, z));
    const ffx_vec3 corners[] = {low, {low.x, low.y, high.z}, high, {high.x, low.y, low.z}};
    const ffx_triangle triangles[] = {{0, 1, 2}, {0, 2, 3}};
    ffx_mesh *mesh;
    must(ffx_mesh_create(built->tank.context, corners, 4, triangles, 2, &mesh));
    keep(built, tank_add_mesh(&built->tank, mesh, true));
}

static void add_obstacle(container_tank *built, const container *c)
{
    const float r = c->obstacle_radius, radius = r * c->scale.spacing;
    const ffx_vec3 base = c->obstacle_base, top = v3_add(base, v3(0, c->obstacle_height, 0));
    const ffx_vec3 cap = v3(0, c->obstacle == OBSTACLE_CYLINDER ? 0 : r, 0);
    const ffx_vec3 a = as_made(c, v3_add(base, cap)), b = as_made(c, v3_sub(top, cap));
    if (c->obstacle == OBSTACLE_BOX) {
        add_box(built, c, v3_sub(base, v3(r, 0, r)), v3_add(top, v3(r, 0, r)));
        return;
    }
    ffx_context *context = built->tank.context;
    ffx_shape *shape;
    must(c->obstacle == OBSTACLE_SPHERE ? ffx_shape_create_sphere(context, a, radius, &shape)
         : c->obstacle == OBSTACLE_CAPSULE
             ? ffx_shape_create_capsule(context, a, b, radius, &shape)
             : ffx_shape_create_cylinder(context, a, b, radius, &shape));
    keep(built, tank_adopt(&built->tank, shape));
}

container_tank container_build(ffx_context *context, tank_solver solver, const container *c)
{
    container_tank built = {.tank = scaled_tank(context, solver, &c->scale, domain_of(c), c->up)};
    if (container_is_lathed(c)) {
        add_lathed(&built, c);
    } else if (c->kind == CONTAINER_BOX_SHELL) {
        const ffx_box inside = {as_made(c, v3(-c->half_x, 0, -c->half_z)),
                                as_made(c, v3(c->half_x, c->rim, c->half_z))};
        keep(&built, tank_add_cup(&built.tank, inside, 0));
    } else if (c->kind == CONTAINER_HALF_SPACES) {
        add_half_spaces(&built, c);
    } else if (c->kind == CONTAINER_SLAB) {
        add_slab(&built, c);
    } else if (c->kind != CONTAINER_DOMAIN) {
        add_tub(&built, c);
    }
    if (c->obstacle)
        add_obstacle(&built, c);
    for (int i = 0; container_is_movable(c) && i < built.collider_count; i++)
        must(ffx_shape_set_pose(built.colliders[i], scaled_to_world(&c->scale, v3_all(0)),
                                c->rotation));
    return built;
}
