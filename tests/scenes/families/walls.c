/* Water along random slopes, round tanks and dividing walls. */
#include "scenes/families/walls.h"

#include "scenes/families/lathe.h"
#include "scenes/geometry_models.h"
#include "scenes/liquid/liquid.h"

#include <stdlib.h>

typedef enum wall_kind {
    WALL_SHELL,
    WALL_THIN,
    WALL_THICK,
    WALL_HALF_SPACE
} wall_kind;

static float draw_thickness(uint64_t *state, wall_kind kind)
{
    return kind == WALL_THIN    ? draw_uniform(state, 0.1f, 2)
           : kind == WALL_THICK ? draw_uniform(state, 2, 10)
                                : 0;
}

/* A flat wall. In its own frame it lies just under y = 0. Lengths are in spacings. */
typedef struct flat_wall {
    wall_kind kind;
    float thickness;
    bool meshed; /* A solid is a mesh or a box. */
    ffx_quat rotation;
} flat_wall;

static flat_wall draw_flat_wall(uint64_t *state, wall_kind kind)
{
    flat_wall wall = {.kind = kind, .thickness = draw_thickness(state, kind)};
    /* A mesh as long as the slope and thinner than this is refused as flat. */
    wall.meshed = draw_chance(state, 0.5f) && wall.thickness > 0.3f;
    return wall;
}

static const char *wall_name(const flat_wall *wall)
{
    return wall->kind == WALL_SHELL        ? "shell"
           : wall->kind == WALL_HALF_SPACE ? "half-space"
           : wall->meshed                  ? "solid mesh"
                                           : "box";
}

static void add_flat_wall(liquid_tank *tank, const scene_scale *scale, const flat_wall *wall,
                          float half_x, float half_z)
{
    const ffx_box box = {v3_scale(v3(-half_x, -wall->thickness, -half_z), scale->spacing),
                         v3_scale(v3(half_x, 0, half_z), scale->spacing)};
    ffx_shape *shape;
    if (wall->kind == WALL_HALF_SPACE) {
        shape = tank_add_half_space(tank, v3_all(0), v3(0, 1, 0));
    } else if (wall->kind == WALL_SHELL) {
        ffx_mesh *sheet;
        must(ffx_mesh_create_grid(tank->context, box.lower, v3(0, 0, 2 * box.upper.z),
                                  v3(2 * box.upper.x, 0, 0), 4, 24, &sheet));
        shape = tank_add_mesh(tank, sheet, true);
    } else if (wall->meshed) {
        triangle_soup soup = {0};
        soup_add_box(&soup, box);
        shape = tank_add_mesh(tank, soup_to_mesh(tank->context, &soup), false);
    } else {
        shape = tank_add_box(tank, box.lower, box.upper);
    }
    must(ffx_shape_set_pose(shape, scaled_to_world(scale, v3_all(0)), wall->rotation));
}

/* From the wall's upper face to a point of the world. */
static float height_over(const flat_wall *wall, const scene_scale *scale, ffx_vec3 point)
{
    return quat_unrotate(wall->rotation, scaled_from_world(scale, point)).y;
}

/* The lattice in a box whose corners are whole spacings, turned and then put in the world. The
 * caller frees it. */
static ffx_vec3 *lattice_in(const scene_scale *scale, ffx_box box, ffx_quat rotation, size_t *count)
{
    const bool flat = scale->dimensions == 2;
    const ffx_vec3 size = v3_sub(box.upper, box.lower);
    const size_t nx = (size_t)size.x, ny = (size_t)size.y;
    *count = nx * ny * (flat ? 1 : (size_t)size.z);
    ffx_vec3 *points = calloc(*count, sizeof *points);
    if (!points)
        abort();
    for (size_t i = 0; i < *count; i++) {
        const size_t row = i / nx, layer = row / ny;
        ffx_vec3 point = v3_add(box.lower, v3(i % nx + 0.5, row % ny + 0.5, layer + 0.5));
        point.z = flat ? 0 : point.z;
        points[i] = scaled_to_world(scale, quat_rotate(rotation, point));
    }
    return points;
}

static void set_velocities(ffx_particles *water, ffx_vec3 linear, float spin, ffx_vec3 centre)
{
    const size_t count = ffx_particles_count(water);
    ffx_vec3 *values = scene_positions(water);
    for (size_t i = 0; i < count; i++)
        values[i] = v3_add(linear, v3_cross(v3(0, 0, spin), v3_sub(values[i], centre)));
    must(ffx_particles_set_velocities(water, values, count));
    free(values);
}

scene_metrics family_slope(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = hash_u64(seed) + 100;
    const scene_scale scale = draw_scale(&state, 0);
    flat_wall bed = draw_flat_wall(&state, (wall_kind)(seed % 4));
    const float angle = draw_uniform(&state, 5, 30) * DEGREE;
    /* Mostly gravity lies along -y, but the bed may lie along the grid, or neither. */
    const int lie = draw_integer(&state, 0, 4);
    const float tilt = lie == 0 ? 0 : lie == 1 ? draw_uniform(&state, -45, 45) * DEGREE : -angle;
    const float start_speed = draw_uniform(&state, 0, 3) * scaled_speed(&scale);
    bed.rotation = quat_about(v3(0, 0, 1), tilt);
    const ffx_vec3 up = v3(-sinf(tilt + angle), cosf(tilt + angle), 0);
    const ffx_vec3 downhill = quat_rotate(bed.rotation, v3(1, 0, 0));

    /* Only the sides of the domain are within reach, and they push across the slope. */
    const ffx_box domain = {{-700, -700, -7}, {700, 700, 7}};
    liquid_tank tank = scaled_tank(context, solver, &scale, domain, up);
    add_flat_wall(&tank, &scale, &bed, 600, 20);
    const float length = scale.dimensions == 2 ? 120 : 24;
    size_t count;
    ffx_vec3 *points =
        lattice_in(&scale, (ffx_box){{-100, 0, -7}, {length - 100, 10, 7}}, bed.rotation, &count);
    must(ffx_particles_add(tank.water, points, NULL, NULL, count));
    free(points);
    set_velocities(tank.water, v3_scale(downhill, start_speed), 0, v3_all(0));

    for (int frame = 0; frame < scale.frame_rate; frame++)
        tank_step(&tank, scaled_frame(&scale));
    const double gain = v3_dot(liquid_measure(tank.water).velocity, downhill) - start_speed;
    const double exact =
        scale.frame_rate * scaled_frame(&scale) * FFX_STANDARD_GRAVITY * sinf(angle);
    points = scene_positions(tank.water);
    size_t crossed = count;
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++)
        crossed -= height_over(&bed, &scale, points[i]) > -CROSSING_DEPTH;
    free(points);
    tank_destroy(&tank);

    scene_metrics result = {
        .metrics = {{"gain", gain / exact - 1, 0.03}, {"crossed", (double)crossed, 0}}};
    describe_scene(&result, &scale, "%s of %.2f cells, slope %.1f, %.1f to the grid, start %.2f",
                   wall_name(&bed), bed.thickness / 2, angle / DEGREE, tilt / DEGREE,
                   start_speed / scaled_speed(&scale));
    return result;
}

enum {
    TANK_SIDES = 96
};

static int by_radius(const void *left, const void *right)
{
    const float a = v3_length(*(const ffx_vec3 *)left), b = v3_length(*(const ffx_vec3 *)right);
    return (a > b) - (a < b);
}

/* The innermost points of a lattice, and no more of them than the tank has room for. */
static void fill_round_tank(liquid_tank *tank, const scene_scale *scale, float radius)
{
    const scene_scale unscaled = {.dimensions = 2, .spacing = 1};
    const float reach = ceilf(radius);
    const float room = TANK_SIDES * radius * radius * sinf(360 * DEGREE / TANK_SIDES) / 2;
    size_t count, kept = 0;
    ffx_vec3 *points =
        lattice_in(&unscaled, (ffx_box){v3_all(-reach), v3_all(reach)}, UPRIGHT, &count);
    qsort(points, count, sizeof *points, by_radius);
    for (size_t i = 0; i < count && (float)(kept + 1) <= room; i++)
        if (lathe_radius(points[i].x, points[i].y, TANK_SIDES) < radius - 0.01f)
            points[kept++] = scaled_to_world(scale, points[i]);
    must(ffx_particles_add(tank->water, points, NULL, NULL, kept));
    free(points);
}

scene_metrics family_round_tank(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = hash_u64(seed) + 200;
    const scene_scale scale = draw_scale(&state, 2);
    const float thickness = draw_thickness(&state, (wall_kind)(seed % 3));
    const float radius = draw_uniform(&state, 15, 20), outer = radius + thickness;
    const float sense = draw_chance(&state, 0.5f) ? 1 : -1;

    const ffx_box domain = {v3_all(-40), v3_all(40)};
    liquid_tank tank = scaled_tank(context, solver, &scale, domain, v3_all(0));
    const lathe_ring rings[] = {
        {radius, 15}, {radius, -15}, {outer, -15}, {outer, 15}, {radius, 15}};
    const bool shell = thickness == 0;
    ffx_mesh *tube = lathe_mesh(context, rings, shell ? 2 : 5, TANK_SIDES, 2, scale.spacing);
    const ffx_vec3 centre = scaled_to_world(&scale, v3_all(0));
    must(ffx_shape_set_pose(tank_add_mesh(&tank, tube, shell), centre, UPRIGHT));
    fill_round_tank(&tank, &scale, radius);
    const double turn = scale.frame_rate * scaled_frame(&scale);
    set_velocities(tank.water, v3_all(0), sense * 2 * FFX_PI / turn, centre);

    size_t crossed = ffx_particles_count(tank.water);
    const double start = liquid_measure(tank.water).kinetic;
    for (int frame = 0; frame < 5 * scale.frame_rate; frame++)
        tank_step(&tank, scaled_frame(&scale));
    const double kept = liquid_measure(tank.water).kinetic / start;
    ffx_vec3 *points = scene_positions(tank.water);
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++)
        crossed -= v3_length(scaled_from_world(&scale, points[i])) < radius + CROSSING_DEPTH;
    free(points);
    tank_destroy(&tank);

    scene_metrics result = {
        .metrics = {{"energy", kept - 1, 0.2}, {"crossed", (double)crossed, 0}}};
    describe_scene(&result, &scale, "radius %.1f, wall %.2f cells", radius, thickness / 2);
    return result;
}

/* Fills what lies in `box` on the pool's side of the wall, or on the far side. */
static void fill_side(liquid_tank *tank, const scene_scale *scale, const flat_wall *wall,
                      ffx_box box, bool pool)
{
    size_t count, kept = 0;
    ffx_vec3 *points = lattice_in(scale, box, UPRIGHT, &count);
    for (size_t i = 0; i < count; i++) {
        const float height = height_over(wall, scale, points[i]);
        if ((pool ? height : -wall->thickness - height) > 0.01f)
            points[kept++] = points[i];
    }
    must(ffx_particles_add(tank->water, points, NULL, NULL, kept));
    free(points);
}

scene_metrics family_divided_pool(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = hash_u64(seed) + 300;
    const scene_scale scale = draw_scale(&state, 0);
    const bool flat = scale.dimensions == 2;
    flat_wall wall = draw_flat_wall(&state, (wall_kind)(seed % 3));
    const bool slanted = draw_chance(&state, 0.6f);
    const float lean = slanted ? draw_uniform(&state, -12, 12) : 0;
    const float yaw = slanted && !flat ? draw_uniform(&state, -12, 12) : 0;
    wall.rotation = quat_product(quat_about(v3(0, 1, 0), yaw * DEGREE),
                                 quat_about(v3(0, 0, 1), (lean - 90) * DEGREE));

    /* The pool lies towards +x. The dam's water runs into the wall in 2D, and along it in 3D. */
    const float far = -ceilf(wall.thickness) - (flat ? 60.0f : 10.0f);
    const ffx_box domain = {{far, -6, -11}, {flat ? 40 : 14, flat ? 54 : 24, 11}};
    const ffx_box pool = {domain.lower, {domain.upper.x, flat ? 14 : 4, 11}};
    const ffx_box dam = {domain.lower, flat ? v3(far + 25, 24, 11) : v3(5, 12, -3)};
    liquid_tank tank = scaled_tank(context, solver, &scale, domain, v3(0, 1, 0));
    add_flat_wall(&tank, &scale, &wall, 80, 40);
    fill_side(&tank, &scale, &wall, pool, true);
    uint64_t *ids = scene_ids(tank.water);
    const uint64_t last_in_pool = ids[ffx_particles_count(tank.water) - 1];
    free(ids);
    fill_side(&tank, &scale, &wall, dam, false);

    const size_t count = ffx_particles_count(tank.water);
    size_t most_crossed = 0;
    float speed = 0;
    for (int frame = 0; frame < 3 * scale.frame_rate / 2; frame++) {
        tank_step(&tank, scaled_frame(&scale));
        ffx_vec3 *points = scene_positions(tank.water), *velocities = scene_velocities(tank.water);
        ids = scene_ids(tank.water);
        size_t crossed = count;
        for (size_t i = 0; i < ffx_particles_count(tank.water); i++) {
            const float height = height_over(&wall, &scale, points[i]);
            const bool in_pool = ids[i] <= last_in_pool;
            crossed -= (in_pool ? height : -wall.thickness - height) > -CROSSING_DEPTH;
            speed = max_f(speed, in_pool ? v3_length(velocities[i]) : 0);
        }
        most_crossed = max_z(most_crossed, crossed);
        free(points);
        free(velocities);
        free(ids);
    }
    tank_destroy(&tank);

    scene_metrics result = {.metrics = {{"speed", speed / scaled_speed(&scale), 0.1},
                                        {"crossed", (double)most_crossed, 0}}};
    describe_scene(&result, &scale, "%s of %.2f cells, lean %.1f, yaw %.1f", wall_name(&wall),
                   wall.thickness / 2, lean, yaw);
    return result;
}
