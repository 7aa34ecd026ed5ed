/* Plays a drawn script through the public interface, and judges each frame. */
#include "scenes/cloth/drawn_cloth.h"

#include "scenes/cloth/cloth_energy.h"
#include "scenes/cloth/cloth_measures.h"
#include "scenes/cloth/cloth_script.h"
#include "scenes/families/lathe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RECOVERY_SECONDS 1.0 /* After a pinch or a jump. */
#define HOLD_SECONDS 1.25    /* From the end of the action until the pins let go. */
/* From then, at most, until rest. With no air, a fold that hangs free swings for many seconds. */
#define SETTLE_SECONDS 40.0
#define REST_SECONDS 0.25
#define REST_SPEED 0.01 /* m/s */
/* Of weight times size. Contact lifts layers apart by their thickness, 1/200 of the size each. */
#define ENERGY_TOLERANCE 0.02
/* Of a frame's work, which is known only from mean forces. */
#define WORK_TOLERANCE 0.05

enum {
    SELF_CROSSINGS,
    SOLID_CROSSINGS,
    STRAIN,
    SEAM,
    ENERGY,
    SPEED
};

typedef struct cloth_trial {
    cloth_script script;
    ffx_cloth *cloth;
    ffx_cloth_config config;
    ffx_shape *shapes[MAX_SOLIDS];
    plain_mesh surfaces[MAX_SOLIDS]; /* Of the solids, where they are now. */
    plain_mesh triangles;            /* The fabric, cut as the library's mesh is. */
    cloth_energy energy;
    ffx_vec3 *given;                  /* Room for a vector at each given vertex or pin. */
    ffx_vec3 *positions, *velocities; /* Of the fabric. */
    double energy_budget;             /* J: the most that it can have by now. */
    double fastest;                   /* m/s, in the last frame. */
    double first_failure[MAX_METRICS];
    scene_metrics result;
} cloth_trial;

static ffx_shape *create_shape(ffx_context *context, const drawn_solid *solid)
{
    const ffx_vec3 e = solid->extent, half_axis = {0, e.y - e.x, 0};
    ffx_shape *shape;
    if (solid->kind == SOLID_SPHERE) {
        must(ffx_shape_create_sphere(context, v3_all(0), e.x, &shape));
    } else if (solid->kind == SOLID_CAPSULE) {
        must(ffx_shape_create_capsule(context, v3_scale(half_axis, -1), half_axis, e.x, &shape));
    } else if (solid->kind == SOLID_BOX) {
        must(ffx_shape_create_box(context, v3_scale(e, -1), e, &shape));
    } else {
        ffx_mesh *mesh = plain_to_mesh(context, &solid->surface);
        must(ffx_shape_create_mesh(context, mesh, NULL, &shape));
        ffx_mesh_destroy(mesh);
    }
    must(ffx_shape_teleport(shape, solid->start.position, solid->start.rotation));
    return shape;
}

static ffx_mesh *create_mesh(ffx_context *context, const cloth_script *s)
{
    if (s->style != PANEL_GRID)
        return plain_to_mesh(context, &s->given);
    const ffx_vec3 *x = s->given.vertices;
    ffx_mesh *mesh;
    must(ffx_mesh_create_grid(context, x[0], v3_sub(x[s->columns - 1], x[0]),
                              v3_sub(x[s->given.vertex_count - s->columns], x[0]), s->columns,
                              s->rows, &mesh));
    return mesh;
}

static plain_mesh fabric_triangles(const cloth_script *s, const ffx_mesh *mesh)
{
    const size_t count = ffx_mesh_triangle_count(mesh);
    ffx_triangle *given = calloc(count, sizeof *given);
    must(ffx_mesh_get_triangles(mesh, given, count));
    plain_mesh triangles = {.sides = 3};
    for (size_t i = 0; i < s->fabric.vertex_count; i++)
        plain_add_vertex(&triangles, s->fabric.vertices[i]);
    for (const ffx_triangle *t = given; t < given + count; t++)
        plain_add_face(&triangles, (uint32_t[]){s->merged[t->a], s->merged[t->b], s->merged[t->c]});
    free(given);
    return triangles;
}

static void set_up(cloth_trial *t, ffx_context *context)
{
    const cloth_script *s = &t->script;
    ffx_mesh *mesh = create_mesh(context, s);
    must(ffx_cloth_defaults(&t->config, sizeof t->config));
    must(ffx_cloth_create(context, mesh, &t->config, &t->cloth));
    t->triangles = fabric_triangles(s, mesh);
    ffx_mesh_destroy(mesh);
    if (s->pin_count)
        must(ffx_cloth_pin(t->cloth, s->pins, s->pin_count));

    ffx_shape *ground;
    must(ffx_shape_create_half_space(context, v3(0, s->floor, 0), v3(0, 1, 0), &ground));
    must(ffx_cloth_add_collider(t->cloth, ground));
    ffx_shape_destroy(ground);
    for (size_t i = 0; i < s->solid_count; i++) {
        t->shapes[i] = create_shape(context, &s->solids[i]);
        must(ffx_cloth_add_collider(t->cloth, t->shapes[i]));
        plain_append(&t->surfaces[i], &s->solids[i].surface);
    }

    t->given = calloc(s->given.vertex_count, sizeof *t->given);
    t->positions = calloc(s->fabric.vertex_count, sizeof *t->positions);
    t->velocities = calloc(s->fabric.vertex_count, sizeof *t->velocities);
    memcpy(t->positions, s->fabric.vertices, s->fabric.vertex_count * sizeof *t->positions);
    t->energy = cloth_energy_create(&s->fabric, &t->triangles, &t->config);
    t->energy_budget = INFINITY;
    t->result = (scene_metrics){.metrics = {
                                    [SELF_CROSSINGS] = {"self-crossings", 0, 0},
                                    [SOLID_CROSSINGS] = {"solid-crossings", 0, 0},
                                    [STRAIN] = {"strain", 0, 2 * t->config.strain_limit},
                                    [SEAM] = {"seam", 0, 1e-5},
                                    [ENERGY] = {"energy", 0, ENERGY_TOLERANCE},
                                    [SPEED] = {"speed", 0, REST_SPEED},
                                }};
}

static void tear_down(cloth_trial *t)
{
    ffx_cloth_destroy(t->cloth);
    for (size_t i = 0; i < t->script.solid_count; i++) {
        ffx_shape_destroy(t->shapes[i]);
        plain_free(&t->surfaces[i]);
    }
    free(t->given);
    free(t->positions);
    free(t->velocities);
    cloth_energy_free(&t->energy);
    plain_free(&t->triangles);
    cloth_script_free(&t->script);
}

static double release_time(const cloth_script *s)
{
    return s->action_end + HOLD_SECONDS;
}

/* Tells the library where pins and solids are at the `end` of the next frame. */
static void animate(cloth_trial *t, double start, double end)
{
    const cloth_script *s = &t->script;
    if (ffx_cloth_pin_count(t->cloth) > 0 && start >= release_time(s))
        must(ffx_cloth_unpin(t->cloth, s->pins, s->pin_count));
    if (ffx_cloth_pin_count(t->cloth) > 0) {
        for (size_t i = 0; i < s->pin_count; i++)
            t->given[i] = script_pin_position(s, i, end);
        must(ffx_cloth_move_pins(t->cloth, s->pins, t->given, s->pin_count, 1.0 / s->frame_rate));
    }
    for (size_t i = 0; i < s->solid_count; i++) {
        const rigid_pose pose = script_solid_pose(s, i, end);
        const size_t count = s->solids[i].surface.vertex_count;
        must(ffx_shape_set_pose(t->shapes[i], pose.position, pose.rotation));
        script_solid_vertices(s, i, end, t->surfaces[i].vertices);
        if (s->motion == SOLIDS_DEFORMING)
            must(ffx_shape_set_vertices(t->shapes[i], t->surfaces[i].vertices, count));
        for (size_t k = 0; k < count; k++)
            t->surfaces[i].vertices[k] =
                v3_add(pose.position, quat_rotate(pose.rotation, t->surfaces[i].vertices[k]));
    }
}

static void record(cloth_trial *t, int index, double value, double time)
{
    scene_metric *metric = &t->result.metrics[index];
    if (!(value <= metric->limit) && metric->value <= metric->limit)
        t->first_failure[index] = time;
    if (isnan(value) || value > metric->value)
        metric->value = value;
}

/* A speed is also taken from the positions, since contact can move vertices without one. */
static void read_state(cloth_trial *t, double time)
{
    const cloth_script *s = &t->script;
    const size_t count = s->given.vertex_count;
    t->fastest = 0;
    must(ffx_cloth_get_velocities(t->cloth, t->given, count));
    for (size_t i = 0; i < count; i++) {
        t->velocities[s->merged[i]] = t->given[i];
        t->fastest = fmax(t->fastest, v3_length(t->given[i]));
    }
    must(ffx_cloth_get_positions(t->cloth, t->given, count));
    for (size_t i = 0; i < count; i++)
        t->fastest = fmax(t->fastest, (double)s->frame_rate *
                                          v3_distance(t->given[i], t->positions[s->merged[i]]));
    for (size_t i = 0; i < count; i++)
        t->positions[s->merged[i]] = t->given[i];
    for (size_t i = 0; i < count; i++)
        record(t, SEAM, v3_distance(t->given[i], t->positions[s->merged[i]]) / s->size, time);
}

static bool is_recovering(const cloth_script *s, double time)
{
    const double jump_end = s->action_start + 1.0 / s->frame_rate;
    return time > s->action_start &&
           ((script_has_jump(s) && time < jump_end + RECOVERY_SECONDS) ||
            (s->motion == SOLIDS_PINCHING && time < s->action_end + RECOVERY_SECONDS));
}

static void judge_crossings(cloth_trial *t, double time)
{
    const plain_mesh *cloth = &t->triangles;
    size_t with_solids = 0;
    for (size_t i = 0; i < cloth->vertex_count; i++)
        with_solids += t->positions[i].y < t->script.floor;
    for (size_t i = 0; i < t->script.solid_count; i++) {
        const plain_mesh *solid = &t->script.solids[i].surface;
        with_solids += count_crossings(cloth, t->positions, solid, t->surfaces[i].vertices) +
                       count_crossings(solid, t->surfaces[i].vertices, cloth, t->positions);
    }
    record(t, SOLID_CROSSINGS, (double)with_solids, time);
    record(t, SELF_CROSSINGS, (double)count_crossings(cloth, t->positions, cloth, t->positions),
           time);
}

static double with_margin(double work)
{
    return work + WORK_TOLERANCE * fabs(work);
}

/* The most work that pins and solids did on the cloth in a frame, in J. Each moves steadily within
 * it, and solids turn only about the vertical. */
static double work_done(const cloth_trial *t, double start, double end)
{
    const cloth_script *s = &t->script;
    const bool acting = end > s->action_start && start < s->action_end;
    if (acting &&
        (s->motion == SOLIDS_DEFORMING || (script_has_jump(s) && start <= s->action_start)))
        return INFINITY;
    double work = 0;
    ffx_vec3 force, torque;
    if (ffx_cloth_pin_count(t->cloth) > 0) {
        must(ffx_cloth_get_pin_force(t->cloth, &force));
        const ffx_vec3 move =
            v3_sub(script_pin_position(s, 0, end), script_pin_position(s, 0, start));
        work += with_margin(-v3_dot(force, move));
    }
    for (size_t i = 0; i < s->solid_count; i++) {
        const rigid_pose from = script_solid_pose(s, i, start), to = script_solid_pose(s, i, end);
        const ffx_quat back = {-from.rotation.x, -from.rotation.y, -from.rotation.z,
                               from.rotation.w};
        const ffx_quat turn = quat_product(to.rotation, back);
        must(ffx_cloth_get_collider_force(t->cloth, t->shapes[i], &force, &torque));
        work += with_margin(-v3_dot(force, v3_sub(to.position, from.position))) +
                with_margin(-2 * atan2f(turn.y, turn.w) * torque.y);
    }
    return work;
}

/* Motion and height may have no more energy than the cloth had in all at any earlier frame, plus
 * the work since. Against the start alone, what friction took would hide a later gain. */
static void judge_energy(cloth_trial *t, double work, double time)
{
    const double mechanical = cloth_mechanical_energy(&t->energy, t->positions, t->velocities);
    t->energy_budget += work;
    record(t, ENERGY, (mechanical - t->energy_budget) / (t->energy.weight * t->script.size), time);
    t->energy_budget =
        fmin(t->energy_budget, mechanical + cloth_elastic_bound(&t->energy, t->positions));
}

static void judge_frame(cloth_trial *t, double start, double end)
{
    const cloth_script *s = &t->script;
    const bool recovering = is_recovering(s, end);
    read_state(t, end);
    if (!recovering)
        judge_crossings(t, end);
    if (!recovering || s->solid_count == 0) {
        const cloth_strain strain = measure_strain(&s->fabric, t->positions);
        record(t, STRAIN, fmax(strain.greatest, strain.greatest_diagonal), end);
    }
    judge_energy(t, work_done(t, start, end), end);
}

static void dump(const cloth_trial *t, unsigned seed, int frame)
{
    char name[64];
    snprintf(name, sizeof name, "seed%u_cloth", seed);
    dump_frame(name, frame, &t->triangles, t->positions);
    for (size_t i = 0; i < t->script.solid_count; i++) {
        snprintf(name, sizeof name, "seed%u_collider%zu", seed, i);
        dump_frame(name, frame, &t->script.solids[i].surface, t->surfaces[i].vertices);
    }
}

static bool has_failed(const cloth_trial *t)
{
    bool any = false;
    for (int i = 0; i < MAX_METRICS; i++)
        any |= t->first_failure[i] > 0;
    return any;
}

/* Returns the time at which it ended: with rest, with a failure, or out of patience. */
static double play(cloth_trial *t, unsigned seed)
{
    const cloth_script *s = &t->script;
    const double dt = 1.0 / s->frame_rate;
    double *speed = &t->result.metrics[SPEED].value, window_start = release_time(s);
    judge_energy(t, 0, 0);
    for (int frame = 0;; frame++) {
        const double start = frame * dt, end = (frame + 1) * dt;
        animate(t, start, end);
        if (ffx_cloth_step(t->cloth, dt) != FFX_OK) {
            printf("seed %u: %s\n", seed, ffx_last_error());
            *speed = NAN;
            return start;
        }
        judge_frame(t, start, end);
        dump(t, seed, frame + 1);
        if (end <= window_start)
            continue;
        if (has_failed(t)) {
            t->result.metrics[SPEED].name = NULL;
            return end;
        }
        *speed = fmax(*speed, t->fastest);
        if (end < window_start + REST_SECONDS)
            continue;
        if (*speed <= REST_SPEED || end > release_time(s) + SETTLE_SECONDS)
            return end;
        *speed = 0;
        window_start = end;
    }
}

static void describe(cloth_trial *t, double end)
{
    char *text = t->result.scene;
    const size_t size = sizeof t->result.scene;
    cloth_script_describe(&t->script, text, size);
    snprintf(text + strlen(text), size - strlen(text), "; acts %.2f-%.2f s, ends %.1f s",
             t->script.action_start, t->script.action_end, end);
    for (int i = 0; i < MAX_METRICS; i++)
        if (t->first_failure[i] > 0)
            snprintf(text + strlen(text), size - strlen(text), ", %s at %.2f",
                     t->result.metrics[i].name, t->first_failure[i]);
}

scene_metrics family_cloth(ffx_context *context, tank_solver solver, unsigned seed)
{
    (void)solver;
    cloth_trial trial = {.script = cloth_script_draw(seed)};
    set_up(&trial, context);
    describe(&trial, play(&trial, seed));
    tear_down(&trial);
    return trial.result;
}
