/* Still, carried, tipped and poured water in random containers. */
#include "scenes/families/container_water.h"

#include "scenes/families/containers.h"
#include "scenes/liquid/liquid.h"

#include <stdlib.h>

enum {
    SLICES = 1024,
    MAX_PARTICLES = 1 << 15
};

/* How an ideal liquid would lie in the container. Heights are against gravity, from the container's
 * origin. Lengths are in spacings, so a volume is a number of particles. */
typedef struct hydrostatics {
    double lowest;
    double volume[SLICES], centre[SLICES]; /* Under each of a series of rising levels. */
} hydrostatics;

static ffx_vec3 own_up(const container *c)
{
    return quat_unrotate(c->rotation, c->up);
}

/* Integrates over an evenly spread series of points (Roberts 2018, the R3 sequence). */
static hydrostatics solve_hydrostatics(const container *c)
{
    const int samples = 100000;
    const bool flat = c->scale.dimensions == 2;
    const double width = 2 * container_half_width(c), breadth = flat ? 0 : width;
    const double share = width * c->rim * (flat ? 1 : breadth) / samples;
    const ffx_vec3 up = own_up(c);
    hydrostatics h = {.lowest = INFINITY};
    double moment[SLICES] = {0};
    for (int i = 0; i < samples; i++) {
        const ffx_vec3 point = v3(width * (fmod(i * 0.8191725133961645, 1) - 0.5),
                                  c->rim * fmod(i * 0.6710436067037893, 1),
                                  breadth * (fmod(i * 0.5497004779019703, 1) - 0.5));
        if (container_clearance(c, point) < 0)
            continue;
        const double height = v3_dot(point, up);
        const int slice = (int)clamp_f(SLICES * (height + width) / (c->rim + width), 0, SLICES - 1);
        h.volume[slice] += share;
        moment[slice] += share * height;
        h.lowest = fmin(h.lowest, height);
    }
    for (int i = 1; i < SLICES; i++) {
        h.volume[i] += h.volume[i - 1];
        moment[i] += moment[i - 1];
    }
    for (int i = 0; i < SLICES; i++)
        h.centre[i] = h.volume[i] > 0 ? moment[i] / h.volume[i] : h.lowest;
    return h;
}

/* The `to` that goes with a value of `from`, which never falls. NaN beyond the table. */
static double look_up(const double from[SLICES], const double to[SLICES], double value)
{
    for (int i = 1; i < SLICES; i++)
        if (from[i - 1] <= value && value < from[i])
            return to[i - 1] +
                   (to[i] - to[i - 1]) * (value - from[i - 1]) / (from[i] - from[i - 1]);
    return NAN;
}

/* The lattice lies along the world's axes if gravity does, and is otherwise turned so that its
 * layers are level. Cut aslant, it would end in terraces, which a true liquid turns into waves of
 * about 0.2 sqrt(g spacing). */
static ffx_quat lattice_rotation(const container *c)
{
    if (fabsf(c->up.x) == 1 || fabsf(c->up.y) == 1 || fabsf(c->up.z) == 1)
        return UPRIGHT;
    const ffx_vec3 axis = v3_cross(v3(0, 1, 0), own_up(c));
    return quat_product(c->rotation, quat_about(v3_unit(axis), asinf(v3_length(axis))));
}

/* The points of the lattice that lie in the container and under the level. */
static size_t clip_lattice(const container *c, ffx_vec3 phase, ffx_vec3 *points, double *centre)
{
    const int reach = (int)(1.5f * container_half_width(c) + c->depth);
    const int reach_z = c->scale.dimensions == 3 ? reach : 0;
    const float level = c->depth * own_up(c).y;
    const ffx_quat turn = lattice_rotation(c);
    size_t count = 0;
    double sum = 0;
    for (int k = -reach_z; k <= reach_z; k++)
        for (int j = -reach; j <= reach; j++)
            for (int i = -reach; i <= reach; i++) {
                const ffx_vec3 point =
                    quat_rotate(turn, v3(i + phase.x, j + phase.y, reach_z ? k + phase.z : 0));
                const float height = v3_dot(point, c->up);
                if (height >= level || height < -c->depth ||
                    container_clearance(c, quat_unrotate(c->rotation, point)) < 0.005f)
                    continue;
                if (count == MAX_PARTICLES)
                    abort();
                points[count++] = point;
                sum += height;
            }
    *centre = sum / (double)count;
    return count;
}

/* A clipped lattice can hold several percent more or less than the room that it spans, and a right
 * solver would then change its depth. So it is shifted until it lies as the ideal liquid does. */
static void fill(liquid_tank *tank, const container *c, const hydrostatics *h)
{
    ffx_vec3 *points = malloc(MAX_PARTICLES * sizeof *points), best = v3_all(0.5f);
    if (!points)
        abort();
    double least_error = INFINITY, centre;
    for (uint64_t n = 0; n < 64 && least_error > 0.002; n++) {
        const ffx_vec3 phase =
            n ? v3(hash_unit(3 * n), hash_unit(3 * n + 1), hash_unit(3 * n + 2)) : best;
        const double ideal =
            look_up(h->volume, h->centre, (double)clip_lattice(c, phase, points, &centre));
        const double error = fabs(centre - ideal) / (ideal - h->lowest);
        if (error < least_error) {
            least_error = error;
            best = phase;
        }
    }
    const size_t count = clip_lattice(c, best, points, &centre);
    for (size_t i = 0; i < count; i++)
        points[i] = scaled_to_world(&c->scale, points[i]);
    must(ffx_particles_add(tank->water, points, NULL, NULL, count));
    free(points);
}

typedef enum particle_state {
    FATE_HELD,
    FATE_REACHED_RIM,
    FATE_CROSSED
} particle_state;

typedef struct trial {
    container c;
    container_tank built;
    hydrostatics ideal;
    ffx_vec3 shift; /* The container's pose now. */
    ffx_quat rotation;
    size_t added, inside, crossed;
    double centre;                 /* The mean height of those inside. */
    uint8_t states[MAX_PARTICLES]; /* By id. */
} trial;

/* Finds where each particle is. One that has been at the rim may rightly be outside. */
static void inspect(trial *t)
{
    const ffx_particles *water = t->built.tank.water;
    ffx_vec3 *positions = scene_positions(water);
    uint64_t *ids = scene_ids(water);
    const float rim = t->c.kind == CONTAINER_HALF_SPACES ? INFINITY : t->c.rim;
    double sum = 0;
    t->inside = 0;
    for (size_t i = 0; i < ffx_particles_count(water); i++) {
        const ffx_vec3 point = v3_sub(scaled_from_world(&t->c.scale, positions[i]), t->shift);
        const ffx_vec3 own = quat_unrotate(t->rotation, point);
        uint8_t *fate = &t->states[ids[i] % MAX_PARTICLES];
        if (own.y > rim - 2 && *fate == FATE_HELD)
            *fate = FATE_REACHED_RIM;
        if (own.y < rim && container_clearance(&t->c, own) > -CROSSING_DEPTH) {
            t->inside++;
            sum += v3_dot(point, t->c.up);
        } else if (*fate == FATE_HELD) {
            *fate = FATE_CROSSED;
            t->crossed++;
        }
    }
    t->centre = sum / (double)t->inside;
    free(positions);
    free(ids);
}

/* One frame, with at most 30 inspections a second, which would otherwise cost as much as steps. */
static void advance(trial *t, int frame)
{
    tank_step(&t->built.tank, scaled_frame(&t->c.scale));
    if ((frame + 1) % max_i(1, t->c.scale.frame_rate / 30) == 0)
        inspect(t);
}

static trial *start_trial(ffx_context *context, tank_solver solver, container c, bool filled)
{
    trial *t = calloc(1, sizeof *t);
    if (!t)
        abort();
    t->c = c;
    t->built = container_build(context, solver, &c);
    t->ideal = solve_hydrostatics(&c);
    t->rotation = c.rotation;
    if (filled) {
        fill(&t->built.tank, &c, &t->ideal);
        t->added = ffx_particles_count(t->built.tank.water);
        inspect(t);
    }
    return t;
}

/* The first step may drop a few new particles that graze a wall, as within its field's error. */
static void take_first_step(trial *t)
{
    advance(t, 0);
    t->added = max_z(ffx_particles_count(t->built.tank.water), t->added - t->added / 200);
}

static scene_metric crossed_metric(const trial *t)
{
    const double vanished = (double)t->added - (double)ffx_particles_count(t->built.tank.water);
    return (scene_metric){"crossed", (double)t->crossed + fabs(vanished), 0};
}

static void end_trial(trial *t, scene_metrics *result)
{
    container_describe(&t->c, result);
    tank_destroy(&t->built.tank);
    free(t);
}

scene_metrics family_still(ffx_context *context, tank_solver solver, unsigned seed)
{
    trial *t = start_trial(context, solver, container_draw(seed, CONTAINER_ANY), true);
    const liquid_tank *tank = &t->built.tank;
    const double start = t->centre - t->ideal.lowest;
    const int frames = 2 * t->c.scale.frame_rate, judged = frames / 4;
    double load = 0, speed = 0;
    take_first_step(t);
    for (int frame = 1; frame < frames; frame++) {
        advance(t, frame);
        if (frame < frames - judged)
            continue;
        speed = fmax(speed, liquid_max_speed(tank->water));
        for (int i = 0; i < t->built.collider_count; i++)
            load -= v3_dot(tank_force(tank, t->built.colliders[i]), t->c.up) / (double)judged;
    }
    scene_metrics result = {.metrics = {{"depth", (t->centre - t->ideal.lowest) / start - 1, 0.02},
                                        {"speed", speed / scaled_speed(&t->c.scale), 0.1},
                                        crossed_metric(t)}};
    const double weight = 1000 * FFX_STANDARD_GRAVITY * tank_volume(tank);
    if (container_bears_all_weight(&t->c))
        result.metrics[3] = (scene_metric){"weight", load / weight - 1, 0.03};
    end_trial(t, &result);
    return result;
}

/* Damps the water to rest for three seconds, in the container's first orientation. */
static scene_metrics settle_and_measure(trial *t)
{
    ffx_particles *water = t->built.tank.water;
    const int frame_rate = t->c.scale.frame_rate;
    t->c.scale.frame_rate = min_i(frame_rate, 60);
    for (int frame = 0; frame < 3 * t->c.scale.frame_rate; frame++) {
        liquid_damp(water, expf(-4 / (float)t->c.scale.frame_rate));
        advance(t, frame);
    }
    t->c.scale.frame_rate = frame_rate;
    const double volume = look_up(t->ideal.centre, t->ideal.volume, t->centre);
    const double spilt = (double)ffx_particles_count(water) - (double)(t->inside + t->crossed);
    scene_metrics result = {.metrics = {{"volume", volume / (double)t->inside - 1, 0.03},
                                        crossed_metric(t),
                                        {"spilt", fmax(spilt, 0) / (double)t->added, 0.25}}};
    end_trial(t, &result);
    return result;
}

/* The container travels to this pose during the frame. */
static void move_to(trial *t, ffx_vec3 shift, ffx_quat rotation, int frame)
{
    t->shift = shift;
    t->rotation = rotation;
    for (int i = 0; i < t->built.collider_count; i++)
        must(ffx_shape_set_pose(t->built.colliders[i], scaled_to_world(&t->c.scale, shift),
                                rotation));
    advance(t, frame);
}

/* Up to 45 spacings in any direction in 1.5 s, which takes up to g / 4. */
scene_metrics family_carried(ffx_context *context, tank_solver solver, unsigned seed)
{
    trial *t = start_trial(context, solver, container_draw(seed, CONTAINER_MOVABLE), true);
    uint64_t state = seed;
    const float distance = draw_uniform(&state, 20, 45);
    const ffx_vec3 way = v3_scale(draw_direction(&state, t->c.scale.dimensions), distance);
    const int frames = 3 * t->c.scale.frame_rate / 2;
    take_first_step(t);
    for (int frame = 1; frame <= frames; frame++) {
        const double angle = 2 * FFX_PI * frame / frames;
        move_to(t, v3_scale(way, (angle - sin(angle)) / (2 * FFX_PI)), t->c.rotation, frame);
    }
    return settle_and_measure(t);
}

/* By 15 to 30 degrees and back in 2 s, about the middle of the surface. The seeds are shifted, so
 * that other containers are tipped than are carried. */
scene_metrics family_tipped(ffx_context *context, tank_solver solver, unsigned seed)
{
    trial *t = start_trial(context, solver, container_draw(seed + 8004, CONTAINER_MOVABLE), true);
    uint64_t state = seed;
    const float most = draw_uniform(&state, 15, 30) * DEGREE;
    const ffx_vec3 axis = t->c.scale.dimensions == 2
                              ? v3(0, 0, 1)
                              : v3_unit(v3_cross(t->c.up, draw_direction(&state, 3)));
    const ffx_vec3 pivot = quat_rotate(t->c.rotation, v3(0, t->c.depth, 0));
    const int frames = 2 * t->c.scale.frame_rate;
    take_first_step(t);
    for (int frame = 1; frame <= frames; frame++) {
        const ffx_quat tip = quat_about(axis, most * (1 - cos(2 * FFX_PI * frame / frames)) / 2);
        move_to(t, v3_sub(pivot, quat_rotate(tip, pivot)), quat_product(tip, t->c.rotation), frame);
    }
    return settle_and_measure(t);
}

/* A tap under the rim fills the empty container to its depth in 2 s, at 1 m/s. */
scene_metrics family_poured(ffx_context *context, tank_solver solver, unsigned seed)
{
    trial *t = start_trial(context, solver, container_draw(seed, CONTAINER_UNOBSTRUCTED), false);
    const container *c = &t->c;
    ffx_vec3 *points = malloc(MAX_PARTICLES * sizeof *points);
    if (!points)
        abort();
    const float jet_length = 100;
    const float area = (float)clip_lattice(c, v3_all(0.5f), points, &t->centre) / jet_length;
    free(points);
    const float radius = c->scale.dimensions == 2 ? area / 2 : sqrtf(area / (float)FFX_PI);
    const int frames = 2 * c->scale.frame_rate;
    const double dt = scaled_frame(&c->scale);
    const ffx_vec3 opening = quat_rotate(c->rotation, v3(0, c->depth + 2, 0));
    ffx_emitter *tap;
    CREATE(emitter, tap, config.position = scaled_to_world(&c->scale, opening),
           config.velocity = v3_scale(c->up, -jet_length * c->scale.spacing / (frames * dt)),
           config.radius = radius * c->scale.spacing);
    for (int frame = 0; frame < frames; frame++) {
        must(ffx_emitter_step(tap, t->built.tank.water, dt));
        advance(t, frame);
    }
    ffx_emitter_stats stats;
    must(ffx_emitter_get_stats(tap, &stats, sizeof stats));
    t->added = stats.total_emitted;
    ffx_emitter_destroy(tap);
    return settle_and_measure(t);
}
