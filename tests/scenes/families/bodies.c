/* Draws bodies and their hosts, and holds the results against Archimedes and the energy. Lengths in
 * the drawing are in spacings. */
#include "scenes/families/bodies.h"

#include "scenes/families/body_host.h"
#include "scenes/families/lathe.h"
#include "scenes/liquid/liquid.h"

#include <stdlib.h>

#define G FFX_STANDARD_GRAVITY
#define WATER_DENSITY 1000

/* In seconds at a spacing of 2 cm: a scene's length, the end of its handling, and the time at its
 * end over which means are taken. */
#define DURATION 6
#define HANDLED 2
#define MEASURED 2

typedef enum treatment {
    FREE,
    MOVED,
    CLAMPED,
    TETHERED,
    HINGED,
    CARRIED,
    LET_GO,
    ON_TABLE,
    POSED
} treatment;

static const char *const treatment_names[] = {
    "free",   "moved by the library", "clamped",         "tethered", "hinged", "carried",
    "let go", "on a table",           "carried by poses"};

typedef struct body_scene {
    scene_scale scale;
    liquid_tank tank;
    host_body body;
    treatment treatment;
    float density;
    ffx_vec3 start, swing; /* A carried body goes to start + swing and back, in metres. */
} body_scene;

static body_scene draw_scene(uint64_t *state, treatment how, int dimensions)
{
    body_scene scene = {draw_scale(state, dimensions), .treatment = how};
    scene.density = 20 * powf(400, draw_uniform(state, 0, 1));
    return scene;
}

static void draw_host(uint64_t *state, body_scene *scene, ffx_shape *shape, float volume,
                      float radius, ffx_vec3 position)
{
    const float spacing = scene->scale.spacing, mass = scene->density * volume * powf(spacing, 3);
    scene->start = scaled_to_world(&scene->scale, position);
    scene->body = host_body_of(shape, mass, 0.5f * mass * powf(radius * spacing, 2), scene->start);
    scene->body.substeps = draw_chance(state, 0.5f) ? 1 : draw_integer(state, 2, 10);
    scene->body.damping =
        draw_chance(state, 0.5f) ? 0 : draw_uniform(state, 0, 1) * sqrtf(0.02f / spacing);
    scene->swing = v3_scale(draw_direction(state, scene->scale.dimensions), 2 * spacing);
}

/* Puts a carried body where it is after `time`, in seconds at a spacing of 2 cm. */
static void carry(body_scene *scene, double time)
{
    const double rate = 2 * FFX_PI / HANDLED, phase = rate * fmin(time, HANDLED);
    const double per_second = 1 / (scaled_frame(&scene->scale) * scene->scale.frame_rate);
    const bool gives_velocity = scene->treatment == CARRIED && time < HANDLED;
    scene->body.position = v3_add_scaled(scene->start, scene->swing, (float)(1 - cos(phase)) / 2);
    scene->body.linear =
        v3_scale(scene->swing, gives_velocity ? (float)(sin(phase) * rate * per_second / 2) : 0);
}

/* Returns the liquid's force. */
static ffx_vec3 take_frame(body_scene *scene, int frame)
{
    host_body *body = &scene->body;
    liquid_tank *tank = &scene->tank;
    const double dt = scaled_frame(&scene->scale);
    if (scene->treatment == CARRIED || scene->treatment == POSED)
        carry(scene, (double)frame / scene->scale.frame_rate);
    if (scene->treatment == LET_GO && frame == scene->scale.frame_rate / 2) {
        body->joint = JOINT_NONE;
        must(ffx_shape_set_load(body->shape, v3_all(0), v3_all(0)));
    }
    if (scene->treatment != MOVED)
        return host_step(body, tank, dt);
    tank_step(tank, dt);
    must(tank->flip ? ffx_flip_move_bodies(tank->flip) : ffx_sph_move_bodies(tank->sph));
    host_read(body);
    return tank_force(tank, body->shape);
}

static double water_mass(const body_scene *scene)
{
    return WATER_DENSITY * tank_volume(&scene->tank);
}

static double total_energy(const body_scene *scene, const liquid_means *water)
{
    return host_energy(&scene->body) + water_mass(scene) * (water->kinetic + water->potential);
}

/* What still water would do with the body where it is, in spacings. */
typedef struct hydrostatics {
    double displaced; /* A volume. */
    double height;    /* Of the water's centre, over the floor. */
} hydrostatics;

typedef void statics_model(const body_scene *scene, const void *layout, hydrostatics *result);

typedef struct outcome {
    double lift;         /* In weights of a cubic spacing of water. */
    double volume_error; /* Of the height of the water's centre. */
    double energy_gain;  /* In the water's weight times a spacing. */
    double speed;        /* The water's root mean square, in sqrt(g spacing). */
    double displaced;
} outcome;

/* `floor` gives the height of the water's floor in metres. */
static outcome run(body_scene *scene, statics_model *model, const void *layout,
                   double (*floor_of)(const body_scene *, const void *))
{
    const int rate = scene->scale.frame_rate, samples = 6 * MEASURED;
    const double spacing = scene->scale.spacing;
    const bool is_driven = scene->treatment == CARRIED || scene->treatment == POSED;
    outcome result = {0};
    double least_energy = INFINITY;
    host_write(&scene->body);
    for (int frame = 0; frame < DURATION * rate; frame++) {
        const double lift = take_frame(scene, frame).y / (WATER_DENSITY * G * pow(spacing, 3));
        const liquid_means water = liquid_measure(scene->tank.water);
        const double energy = total_energy(scene, &water) / (water_mass(scene) * G * spacing);
        /* The first frame removes the water that the body stands in. */
        if (frame == 0 || (is_driven && frame <= HANDLED * rate))
            least_energy = energy;
        result.energy_gain = fmax(result.energy_gain, energy - least_energy);
        if (frame < (DURATION - MEASURED) * rate)
            continue;
        result.lift += lift / (MEASURED * rate);
        if (frame % (rate / 6) != 0)
            continue;
        hydrostatics still;
        host_write(&scene->body);
        model(scene, layout, &still);
        const double height = (water.position.y - floor_of(scene, layout)) / spacing;
        result.displaced += still.displaced / samples;
        result.volume_error += (height / still.height - 1) / samples;
        result.speed += sqrt(2 * water.kinetic) / scaled_speed(&scene->scale) / samples;
    }
    return result;
}

static scene_metrics judge(const body_scene *scene, const char *name, double lift_error,
                           const outcome *seen)
{
    scene_metrics result = {.metrics = {{"buoyancy", lift_error, 0.05},
                                        {"volume", seen->volume_error, 0.03},
                                        {"gain of energy", seen->energy_gain, 0.15},
                                        {"last speed", seen->speed, 0.5}}};
    describe_scene(&result, &scene->scale, "%s of %.0f kg/m^3, %s, %d substeps, damping %.2g", name,
                   scene->density, treatment_names[scene->treatment], scene->body.substeps,
                   scene->body.damping);
    return result;
}

/* Pools */

typedef struct pool {
    ffx_vec3 size;        /* Of the water, with the body in it. In 2D it is 1 along z. */
    float volume, radius; /* The body's, and that of the ball round it. */
} pool;

static double pool_floor(const body_scene *scene, const void *layout)
{
    (void)layout;
    return scaled_to_world(&scene->scale, v3_all(0)).y;
}

/* The area of the body's level section at `height`. */
static double section_at(const body_scene *scene, const pool *layout, float height)
{
    enum {
        SIDE = 40
    };
    const scene_scale *scale = &scene->scale;
    const ffx_vec3 centre = scaled_from_world(scale, scene->body.position);
    const bool flat = scale->dimensions == 2;
    const int count = SIDE * SIDE, rows = flat ? 1 : SIDE, columns = count / rows;
    if (fabsf(height - centre.y) > layout->radius)
        return 0;
    ffx_vec3 points[SIDE * SIDE];
    float distances[SIDE * SIDE];
    for (int k = 0; k < count; k++) { /* Jittered, so that no face falls between two rows. */
        const int row = k / columns;
        const float u = ((float)(k % columns) + hash_unit(hash_u64(k))) / (float)columns,
                    w = ((float)row + hash_unit(hash_u64(k + count))) / (float)rows;
        points[k] = scaled_to_world(scale, v3(centre.x + layout->radius * (2 * u - 1), height,
                                              flat ? 0 : centre.z + layout->radius * (2 * w - 1)));
    }
    must(ffx_shape_get_distances(scene->body.shape, points, count, distances, NULL));
    int inside = 0;
    for (int k = 0; k < count; k++)
        inside += distances[k] < 0;
    return inside * pow(2 * layout->radius, scale->dimensions - 1) / count;
}

/* Fills the pool slice by slice. */
static void pool_statics(const body_scene *scene, const void *opaque, hydrostatics *result)
{
    const pool *layout = opaque;
    const double total = (double)ffx_particles_count(scene->tank.water), slice = 0.1;
    *result = (hydrostatics){0};
    for (double left = total, height = 0; left > 1e-9; height += slice) {
        const double section = section_at(scene, layout, (float)(height + slice / 2));
        const double open = layout->size.x * layout->size.z - section;
        const double thickness = fmin(slice, left / open);
        result->displaced += section * thickness;
        result->height += open * thickness * (height + thickness / 2) / total;
        left -= open * thickness;
    }
}

static ffx_shape *draw_solid(uint64_t *state, body_scene *scene, pool *layout, const char **name)
{
    const bool flat = scene->scale.dimensions == 2;
    const float unit = scene->scale.spacing, a = draw_uniform(state, 4, flat ? 6 : 4.5f),
                b = draw_uniform(state, 3.5f, 4);
    const int kind = draw_integer(state, 0, 2);
    *name = (const char *[]){"box", "ball", "cylinder"}[kind];
    if (kind == 0) {
        layout->volume = 4 * a * b * (flat ? 1 : 2 * b);
        layout->radius = v3_length(v3(a, b, flat ? 0 : b));
        const ffx_vec3 half = v3_scale(v3(a, b, b), unit);
        return tank_add_box(&scene->tank, v3_scale(half, -1), half);
    }
    if (kind == 1) {
        layout->radius = a + 1;
        layout->volume = (float)FFX_PI * powf(a + 1, 2) * (flat ? 1 : 4 * (a + 1) / 3);
        return tank_add_sphere(&scene->tank, v3_all(0), layout->radius * unit);
    }
    layout->volume = (float)FFX_PI * a * a * (flat ? 1 : 2 * b);
    layout->radius = hypotf(a, flat ? 0 : b);
    return tank_add_cylinder(&scene->tank, v3(0, 0, b * unit), a * unit);
}

static void attach(body_scene *scene, const pool *layout)
{
    host_body *body = &scene->body;
    const float unit = scene->scale.spacing, side = scene->density < WATER_DENSITY ? -1 : 1;
    /* The host's own walls keep the body clear of the tank's. */
    const ffx_vec3 margin = v3_all(layout->radius + 2);
    const ffx_vec3 far = v3_sub(v3(layout->size.x, INFINITY, layout->size.z), margin);
    body->room =
        (ffx_box){scaled_to_world(&scene->scale, margin), scaled_to_world(&scene->scale, far)};
    if (scene->scale.dimensions == 2)
        body->room.lower.z = body->room.upper.z = 0;
    if (scene->treatment == TETHERED) { /* It is slack at first. */
        body->joint = JOINT_ROPE;
        body->anchor = v3_add(body->position, v3(unit, side * 8 * unit, 0));
        body->length = 9.5f * unit;
    } else if (scene->treatment == HINGED) {
        body->joint = JOINT_HINGE;
        body->anchor = v3_add(body->position, v3(2 * unit, side * 1.5f * unit, 0));
    } else if (scene->treatment != FREE) {
        body->joint = JOINT_CLAMP;
    }
}

scene_metrics family_pool_body(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = seed;
    body_scene scene = draw_scene(&state, (treatment)(seed % ON_TABLE), seed % 3 == 2 ? 3 : 2);
    const bool flat = scene.scale.dimensions == 2;
    pool layout = {.size = flat ? v3(44, 30, 1) : v3(24, 24, 22)};
    /* The water's lattice fills the tank exactly, and the body lies anywhere in it. */
    const ffx_vec3 shift = v3_scale(scene.scale.offset, 0.5f);
    scene.scale.offset = v3_all(0);
    const ffx_box domain = {.upper = {layout.size.x, 3 * layout.size.y, layout.size.z}};
    scene.tank = scaled_tank(context, solver, &scene.scale, domain, v3(0, 1, 0));
    scene_fill_box(context, scene.tank.water, v3_all(0),
                   scaled_to_world(&scene.scale, layout.size));

    const char *name;
    ffx_shape *shape = draw_solid(&state, &scene, &layout, &name);
    ffx_vec3 position = v3_add(v3_scale(layout.size, 0.5f), shift);
    position.z = flat ? 0 : position.z;
    if (scene.treatment <= MOVED && draw_chance(&state, 0.5f))
        position.y = layout.size.y + layout.radius;
    draw_host(&state, &scene, shape, layout.volume, layout.radius * 0.8f, position);
    const ffx_vec3 axis = flat ? v3(0, 0, 1) : draw_direction(&state, 3);
    scene.body.rotation = quat_about(axis, draw_uniform(&state, 0, 1));
    attach(&scene, &layout);

    const outcome seen = run(&scene, pool_statics, &layout, pool_floor);
    tank_destroy(&scene.tank);
    return judge(&scene, name, (seen.lift - seen.displaced) / layout.volume, &seen);
}

/* Cups */

static double cup_floor(const body_scene *scene, const void *inside)
{
    return scene->body.position.y + ((const ffx_box *)inside)->lower.y;
}

static void cup_statics(const body_scene *scene, const void *inside, hydrostatics *result)
{
    const ffx_box *box = inside;
    const ffx_vec3 size = v3_scale(v3_sub(box->upper, box->lower), 1 / scene->scale.spacing);
    const double volume = (double)ffx_particles_count(scene->tank.water);
    *result =
        (hydrostatics){-volume, volume / size.x / (scene->scale.dimensions == 2 ? 1 : size.z) / 2};
}

scene_metrics family_held_cup(ffx_context *context, tank_solver solver, unsigned seed)
{
    static const treatment treatments[] = {CLAMPED, ON_TABLE, CARRIED, POSED};
    uint64_t state = seed;
    body_scene scene = draw_scene(&state, treatments[seed % 4], seed % 3 == 2 ? 3 : 2);
    const bool flat = scene.scale.dimensions == 2, is_shell = draw_chance(&state, 0.5f);
    const float unit = scene.scale.spacing,
                width = 2 * (float)draw_integer(&state, 6, flat ? 12 : 8);
    const float depth = (float)draw_integer(&state, 12, 18), height = 2 * ceilf(depth / 2 + 4);
    const ffx_box domain = {v3_all(-100), v3_all(100)};
    scene.tank = scaled_tank(context, solver, &scene.scale, domain, v3(0, 1, 0));

    const ffx_vec3 half = v3_scale(v3(width, height, width), unit / 2);
    const ffx_box inside = {v3_scale(half, -1), half};
    ffx_shape *shape = tank_add_cup(&scene.tank, inside, is_shell ? 0 : 2 * unit);
    /* It weighs as much as walls of one spacing. */
    const float walls = flat ? width + 2 * height : width * (width + 4 * height);
    draw_host(&state, &scene, shape, walls, width / 2, v3_all(0));
    scene.body.joint = scene.treatment == ON_TABLE ? JOINT_TABLE : JOINT_CLAMP;
    scene.body.anchor = scene.start;

    const int columns = (int)width, count = columns * (int)depth * (flat ? 1 : columns);
    ffx_vec3 *points = calloc((size_t)count, sizeof *points);
    for (int k = 0; k < count; k++) {
        const int layer = k / (flat ? columns : columns * columns), row = k / columns % columns;
        const ffx_vec3 cell =
            v3_add(v3((float)(k % columns), (float)layer, (float)row), v3_all(0.5f));
        points[k] = v3_add_scaled(v3_add(scene.start, inside.lower), cell, unit);
        points[k].z = flat ? 0 : points[k].z;
    }
    must(ffx_particles_add(scene.tank.water, points, NULL, NULL, (size_t)count));
    free(points);

    const outcome seen = run(&scene, cup_statics, &inside, cup_floor);
    tank_destroy(&scene.tank);
    return judge(&scene, is_shell ? "shell" : "cup", -seen.lift / count - 1, &seen);
}
