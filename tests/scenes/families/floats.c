/* Lengths in the drawing are in spacings, from the middle of the pool's floor. */
#include "scenes/families/floats.h"

#include "scenes/families/body_host.h"
#include "scenes/families/lathe.h"
#include "scenes/geometry_models.h"
#include "scenes/liquid/liquid.h"

#include <stdlib.h>

#define G FFX_STANDARD_GRAVITY
#define WATER_DENSITY 1000

typedef enum body_kind {
    BOX,
    BALL,
    LOG,
    TRAY,
    MESH_BOX
} body_kind;
static const char *const kind_names[] = {"box", "ball", "log", "tray", "mesh box"};

typedef enum floor_kind {
    WALL,
    SOLID,
    SHELL,
    FLOOR_KINDS
} floor_kind;
static const char *const floor_names[] = {"the domain's floor", "a solid", "a shell"};

typedef struct pool {
    scene_scale scale;
    liquid_tank tank;
    float half_width, depth;
    body_kind kind;
    ffx_vec3 half; /* The body's. A log lies along z. */
    host_body body;
} pool;

static void make_pool(pool *scene, ffx_context *context, tank_solver solver, floor_kind floor)
{
    const scene_scale *scale = &scene->scale;
    const float w = scene->half_width, spacing = scale->spacing;
    const ffx_box domain = {{-w, floor == WALL ? 0 : -4.7f, -w}, {w, scene->depth + 60, w}};
    scene->tank = scaled_tank(context, solver, scale, domain, v3(0, 1, 0));
    const ffx_vec3 origin = scaled_to_world(scale, v3_all(0));
    const ffx_box below = {v3_scale(v3(-2 * w, -8, -2 * w), spacing),
                           v3_scale(v3(2 * w, 0, 2 * w), spacing)};
    ffx_shape *shape = NULL;
    if (floor == SHELL) {
        ffx_mesh *mesh;
        must(ffx_mesh_create_grid(context, v3(below.lower.x, 0, below.lower.z),
                                  v3(4 * w * spacing, 0, 0), v3(0, 0, 4 * w * spacing), 2, 2,
                                  &mesh));
        shape = tank_add_mesh(&scene->tank, mesh, true);
    } else if (floor != WALL) {
        shape = tank_add_box(&scene->tank, below.lower, below.upper);
    }
    if (shape)
        must(ffx_shape_set_pose(shape, origin, UPRIGHT));
    scene_fill_box(context, scene->tank.water, scaled_to_world(scale, v3(-w, 0, -w)),
                   scaled_to_world(scale, v3(w, scene->depth, w)));
}

/* The body's volume under a level that lies `draught` over its lowest point, while it is upright.
 */
static double volume_below(const pool *scene, double draught)
{
    const bool flat = scene->scale.dimensions == 2;
    const double r = scene->half.y, d = fmin(fmax(draught, 0), 2 * r);
    const double length = flat ? 1 : 2 * scene->half.z;
    if (scene->kind == BALL && !flat)
        return FFX_PI * d * d * (r - d / 3);
    if (scene->kind == BALL || scene->kind == LOG)
        return length * (r * r * acos(1 - d / r) - (r - d) * sqrt(d * (2 * r - d)));
    return length * 2 * scene->half.x * d;
}

static double draught_for(const pool *scene, double volume)
{
    double draught = scene->half.y;
    for (int halvings = 1; halvings < 20; halvings++)
        draught += ldexp(volume_below(scene, draught) < volume ? scene->half.y : -scene->half.y,
                         -halvings);
    return draught;
}

static ffx_shape *add_shape(pool *scene)
{
    liquid_tank *tank = &scene->tank;
    const ffx_vec3 half = v3_scale(scene->half, scene->scale.spacing);
    const ffx_box box = {v3_scale(half, -1), half};
    if (scene->kind == BALL)
        return tank_add_sphere(tank, v3_all(0), half.y);
    if (scene->kind == TRAY)
        return tank_add_cup(tank, box, 0);
    if (scene->kind == LOG)
        return tank_add_cylinder(tank, v3(0, 0, half.z), half.y);
    if (scene->kind == BOX)
        return tank_add_box(tank, box.lower, box.upper);
    triangle_soup soup = {0};
    soup_add_box(&soup, box);
    return tank_adopt(
        tank, scene_mesh_shape(tank->context, soup_to_mesh(tank->context, &soup), false, 16));
}

static void add_body(pool *scene, float density, ffx_vec3 position)
{
    const scene_scale *scale = &scene->scale;
    const float mass = density * (float)volume_below(scene, INFINITY) * powf(scale->spacing, 3);
    scene->body =
        host_body_of(add_shape(scene), mass, 0.5f * mass * powf(scene->half.x * scale->spacing, 2),
                     scaled_to_world(scale, position));
    const float room = scene->half_width - scene->half.x;
    scene->body.room = (ffx_box){scaled_to_world(scale, v3(-room, scene->half.y, -room)),
                                 scaled_to_world(scale, v3(room, INFINITY, room))};
    if (scale->dimensions == 2)
        scene->body.room.lower.z = scene->body.room.upper.z = scene->body.position.z = 0;
}

/* The water's level over the floor, with a body that displaces this volume. */
static double level_with(const pool *scene, double displaced)
{
    const double area = pow(2 * scene->half_width, scene->scale.dimensions - 1);
    return ((double)ffx_particles_count(scene->tank.water) + displaced) / area;
}

static double bottom_of(const pool *scene)
{
    return scaled_from_world(&scene->scale, scene->body.position).y - scene->half.y;
}

scene_metrics family_light_float(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = seed;
    pool scene = {draw_scale(&state, 0), .half_width = 13, .kind = (body_kind)(seed % 4)};
    scene.depth = (float)draw_integer(&state, 8, 11);
    const float size = draw_uniform(&state, 4, 6),
                density = 2 * powf(50, draw_uniform(&state, 0, 1));
    scene.half = v3(size, scene.kind == BALL || scene.kind == LOG ? size : size / 2, size);
    const float drop = draw_uniform(&state, 0, 3), shift = draw_uniform(&state, -1, 1);
    scene_metrics result = {0};
    describe_scene(&result, &scene.scale,
                   "%s of %.1f kg/m^3 and half width %.1f, from %.1f over %.0f",
                   kind_names[scene.kind], density, size, drop, scene.depth);
    make_pool(&scene, context, solver, SOLID);
    add_body(&scene, density, v3(shift, scene.depth + scene.half.y + drop, shift / 2));
    const double displaced = density / WATER_DENSITY * volume_below(&scene, INFINITY);
    const double wanted = level_with(&scene, displaced) - draught_for(&scene, displaced);

    const int rate = scene.scale.frame_rate;
    double least = INFINITY, most = -INFINITY;
    for (int frame = 0; frame < 6 * rate; frame++) {
        host_step(&scene.body, &scene.tank, scaled_frame(&scene.scale));
        /* Nothing slows a float that drifts or spins, so the host keeps it off the walls. */
        scene.body.linear.x = scene.body.linear.z = scene.body.angular.y = 0;
        if (frame >= 5 * rate) {
            least = fmin(bottom_of(&scene), least);
            most = fmax(bottom_of(&scene), most);
        }
    }
    result.metrics[0] = (scene_metric){"height", (least + most) / 2 - wanted, 0.3};
    /* A round hull curves within a cell, and keeps the water under it stirred. */
    const bool is_round = scene.kind == BALL || scene.kind == LOG;
    result.metrics[1] = (scene_metric){"bounce if flat", is_round ? 0 : most - least, 0.15};
    result.metrics[2] = (scene_metric){"bounce if round", is_round ? most - least : 0, 0.5};
    tank_destroy(&scene.tank);
    return result;
}

/* The volume of the gap under a box, less that of the particles in it. SPH's particles do not fit
 * there, so the level is higher by that much. */
static double empty_room_under(const pool *scene, float gap)
{
    const size_t count = ffx_particles_count(scene->tank.water);
    ffx_vec3 *points = malloc(count * sizeof *points);
    float *distances = malloc(count * sizeof *distances);
    must(ffx_particles_get_positions(scene->tank.water, points, count));
    for (size_t i = 0; i < count; i++)
        points[i].y += scene->scale.spacing;
    must(ffx_shape_get_distances(scene->body.shape, points, count, distances, NULL));
    double room = gap * volume_below(scene, 1);
    for (size_t i = 0; i < count; i++)
        room -= distances[i] < 0;
    free(points);
    free(distances);
    return room;
}

scene_metrics family_sunken_crate(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = seed;
    const floor_kind floor = (floor_kind)(seed % FLOOR_KINDS);
    pool scene = {draw_scale(&state, 0), .half_width = 11};
    scene.kind = draw_chance(&state, 0.3f) ? MESH_BOX : BOX;
    const float width = draw_uniform(&state, 4, 6), height = draw_uniform(&state, 4, 6);
    scene.half = v3(width, height, width);
    scene.depth = draw_chance(&state, 0.25f) ? 6 : (float)draw_integer(&state, 16, 28);
    const bool at_wall = draw_chance(&state, 0.4f);
    const float gap = draw_chance(&state, 0.5f) ? 0 : draw_uniform(&state, -0.1f, 0.4f);
    const float yaw = at_wall || scene.scale.dimensions == 2 ? 0 : draw_uniform(&state, 0, 1.5f);
    const float density = 20 * powf(400, draw_uniform(&state, 0, 1));
    scene_metrics result = {0};
    describe_scene(&result, &scene.scale,
                   "%s of %.0f kg/m^3, %.1f x %.1f, %.2f over %s%s, depth %.0f",
                   kind_names[scene.kind], density, 2 * width, 2 * height, gap, floor_names[floor],
                   at_wall ? ", at a wall" : "", scene.depth);
    make_pool(&scene, context, solver, floor);
    add_body(&scene, density, v3(at_wall ? scene.half_width - width : 0, height + gap, 0));
    scene.body.rotation = quat_about(v3(0, 1, 0), yaw);
    scene.body.joint = JOINT_CLAMP;

    const int rate = scene.scale.frame_rate;
    ffx_vec3 force = {0}, torque = {0};
    for (int frame = 0; frame < 2 * rate; frame++) {
        ffx_vec3 moment;
        const ffx_vec3 load = host_step(&scene.body, &scene.tank, scaled_frame(&scene.scale));
        tank_load(&scene.tank, scene.body.shape, NULL, &moment);
        force = v3_add_scaled(force, load, frame < rate ? 0 : 1.0f / (float)rate);
        torque = v3_add_scaled(torque, moment, frame < rate ? 0 : 1.0f / (float)rate);
    }
    const double empty = solver == TANK_FLIP ? 0 : empty_room_under(&scene, gap);
    double displaced = 0;
    for (int round = 0; round < 20; round++)
        displaced = volume_below(&scene, level_with(&scene, displaced + empty) - gap);
    const double spacing = scene.scale.spacing;
    const double buoyancy = WATER_DENSITY * G * displaced * pow(spacing, 3);
    const double limit = 0.05;
    result.metrics[0] = (scene_metric){"buoyancy", force.y / buoyancy - 1, limit};
    result.metrics[1] = (scene_metric){"sideways", hypotf(force.x, force.z) / buoyancy, limit};
    result.metrics[2] =
        (scene_metric){"torque", v3_length(torque) / (buoyancy * 2 * width * spacing), limit};
    tank_destroy(&scene.tank);
    return result;
}

/* In J. */
static double energy_of(const pool *scene)
{
    const liquid_means water = liquid_measure(scene->tank.water);
    return host_energy(&scene->body) +
           WATER_DENSITY * tank_volume(&scene->tank) * (water.kinetic + water.potential);
}

scene_metrics family_rising_body(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = seed;
    const floor_kind floor = (floor_kind)(seed % FLOOR_KINDS);
    pool scene = {draw_scale(&state, 0), .half_width = 14};
    scene.kind = draw_chance(&state, 0.3f) ? BALL : BOX;
    const float size = draw_uniform(&state, 3.5f, 7),
                density = 20 * powf(30, draw_uniform(&state, 0, 1));
    scene.half = v3(size, scene.kind == BALL ? size : draw_uniform(&state, 3, 5), size);
    scene.depth = (float)draw_integer(&state, 18, 28);
    scene_metrics result = {0};
    describe_scene(&result, &scene.scale, "%s of %.0f kg/m^3, %.1f x %.1f, on %s, depth %.0f",
                   kind_names[scene.kind], density, 2 * size, 2 * scene.half.y, floor_names[floor],
                   scene.depth);
    make_pool(&scene, context, solver, floor);
    add_body(&scene, density, v3(0, scene.half.y, 0));

    const double spacing = scene.scale.spacing, volume = volume_below(&scene, INFINITY);
    double start = 0, gain = 0, seconds = INFINITY;
    for (int frame = 0; frame < 2 * scene.scale.frame_rate && seconds == INFINITY; frame++) {
        host_step(&scene.body, &scene.tank, scaled_frame(&scene.scale));
        start = frame == 0 ? energy_of(&scene) : start; /* The body's water has now been removed. */
        gain = fmax(energy_of(&scene) - start, gain);
        if (bottom_of(&scene) + 2 * scene.half.y > level_with(&scene, volume))
            seconds = (frame + 1.0) / scene.scale.frame_rate;
    }
    result.metrics[0] = (scene_metric){"seconds to the surface", seconds, 1.5};
    /* Over the work that buoyancy would do through the whole depth. */
    result.metrics[1] = (scene_metric){
        "energy gain", gain / (WATER_DENSITY * G * volume * scene.depth * pow(spacing, 4)), 0.2};
    tank_destroy(&scene.tank);
    return result;
}

scene_metrics family_towed_ball(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = seed;
    const scene_scale scale = draw_scale(&state, seed % 3 ? 2 : 3);
    const bool flat = scale.dimensions == 2;
    const float radius = draw_uniform(&state, 3.5f, flat ? 8 : 4), length = flat ? 140 : 60;
    const float depth = flat ? 64 : 28, width = 10, froude = draw_uniform(&state, 0.7f, 1.4f);
    scene_metrics result = {0};
    describe_scene(&result, &scale, "radius %.1f at %.2f sqrt(g spacing)", radius, froude);
    liquid_tank tank =
        scaled_tank(context, solver, &scale, (ffx_box){{0, 0, -width}, {length, 2 * depth, width}},
                    v3(0, 1, 0));
    scene_fill_box(context, tank.water, scaled_to_world(&scale, v3(0, 0, -width)),
                   scaled_to_world(&scale, v3(length, depth, width)));
    ffx_shape *ball = tank_add_sphere(&tank, v3_all(0), radius * scale.spacing);

    const double dt = scaled_frame(&scale),
                 volume = FFX_PI * radius * radius * (flat ? 1 : 4 * radius / 3);
    const double buoyancy = WATER_DENSITY * G * volume * pow(scale.spacing, 3);
    float x = 3 * radius, last = 0;
    double jump = 0;
    for (int frame = 0; x < length - 3 * radius; frame++) {
        const float ramp = 4 * (float)(frame + 1) / (float)scale.frame_rate;
        const float speed = froude * scaled_speed(&scale) * min_f(ramp, 1);
        must(ffx_shape_set_pose(ball, scaled_to_world(&scale, v3(x, 0.4f * depth, 0)), UPRIGHT));
        must(ffx_shape_set_velocity(ball, v3(speed, 0, 0), v3_all(0)));
        tank_step(&tank, dt);
        x += speed * (float)dt / scale.spacing;
        const float drag = tank_force(&tank, ball).x;
        jump = ramp > 2 ? fmax(fabsf(drag - last), jump) : 0;
        last = drag;
    }
    /* A pocket without pressure gives several times the buoyancy. */
    result.metrics[0] = (scene_metric){"jump of the drag", jump / buoyancy, 0.5};
    tank_destroy(&tank);
    return result;
}
