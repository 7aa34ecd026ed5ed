/* A wooden box is dropped askew into a tank, rights itself and floats. The library moves only the
 * water: this program stands for a game's physics engine, and moves the box by the force and the
 * torque that the solver reports. */
#include <math.h>
#include <stdio.h>

#include "support/example.h"

#define FRAMES 150
#define MEASURED_FRAMES 60 /* The last ones. The box still bobs on its own waves. */
#define STEPS_PER_FRAME 2

static const ffx_box tank = {{0, 0, 0}, {0.8f, 0.5f, 0.48f}};
static const float depth = 0.2f;                    /* Of the water, in metres. */
static const ffx_vec3 half = {0.15f, 0.06f, 0.11f}; /* Of the box's sides. */
static const float wood = 400;                      /* kg/m^3. */

/* A rigid body whose centre of mass is its position. */
typedef struct body {
    float mass;
    ffx_vec3 inertia; /* About its own axes, in kg m^2. */
    ffx_vec3 position, velocity, angular_momentum;
    ffx_quat rotation;
} body;

static ffx_vec3 add_scaled(ffx_vec3 a, float scale, ffx_vec3 b)
{
    return (ffx_vec3){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static ffx_quat multiply(ffx_quat a, ffx_quat b)
{
    return (ffx_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                      a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                      a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
                      a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static ffx_quat inverse(ffx_quat q)
{
    return (ffx_quat){-q.x, -q.y, -q.z, q.w};
}

static ffx_vec3 rotate(ffx_quat q, ffx_vec3 v)
{
    const ffx_quat turned = multiply(multiply(q, (ffx_quat){v.x, v.y, v.z, 0}), inverse(q));
    return (ffx_vec3){turned.x, turned.y, turned.z};
}

/* In world axes, as the library wants it. */
static ffx_vec3 angular_velocity(const body *b)
{
    const ffx_vec3 own = rotate(inverse(b->rotation), b->angular_momentum);
    return rotate(b->rotation,
                  (ffx_vec3){own.x / b->inertia.x, own.y / b->inertia.y, own.z / b->inertia.z});
}

/* Symplectic Euler. The force is the water's alone, so gravity is added here. */
static void integrate(body *b, ffx_vec3 gravity, ffx_vec3 force, ffx_vec3 torque, float dt)
{
    b->velocity = add_scaled(b->velocity, dt, add_scaled(gravity, 1 / b->mass, force));
    b->position = add_scaled(b->position, dt, b->velocity);
    b->angular_momentum = add_scaled(b->angular_momentum, dt, torque);

    const ffx_vec3 turn = add_scaled((ffx_vec3){0, 0, 0}, dt / 2, angular_velocity(b));
    const ffx_quat q = multiply((ffx_quat){turn.x, turn.y, turn.z, 1}, b->rotation);
    const float length = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    b->rotation = (ffx_quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

int main(int argc, char **argv)
{
    film movie = film_start(argc, argv, NULL, FRAMES);
    const ffx_vec3 zero = {0, 0, 0};

    ffx_particles_config liquid;
    check(ffx_particles_defaults(&liquid, sizeof liquid));
    ffx_particles *water;
    ffx_shape *pool;
    check(ffx_particles_create(NULL, &liquid, &water));
    check(ffx_shape_create_box(NULL, zero, (ffx_vec3){tank.upper.x, depth, tank.upper.z}, &pool));
    check(ffx_particles_fill(water, pool, zero));

    /* It is made round the origin, so that the torque is about its centre of mass. With a mass, it
     * yields to the water within a step, which keeps a light body stable. */
    ffx_shape *shape;
    float volume, inertia[9];
    check(ffx_shape_create_box(NULL, add_scaled(zero, -1, half), half, &shape));
    check(ffx_shape_get_moments(shape, &volume, NULL, NULL));
    check(ffx_shape_set_mass(shape, wood * volume, zero, NULL));
    check(ffx_shape_get_mass(shape, NULL, NULL, inertia));
    body box = {.mass = wood * volume,
                .inertia = {inertia[0], inertia[4], inertia[8]},
                .position = {0.4f, 0.36f, 0.24f},
                .rotation = {0, 0, sinf(0.3f), cosf(0.3f)}};
    check(ffx_shape_set_pose(shape, box.position, box.rotation));

    ffx_flip_config settings;
    check(ffx_flip_defaults(&settings, sizeof settings));
    settings.domain = tank;
    ffx_flip *flip;
    check(ffx_flip_create(NULL, &settings, &flip));
    check(ffx_flip_add_collider(flip, shape));

    ffx_preview_config view;
    check(ffx_preview_defaults(&view, sizeof view));
    view.supersampling = 1;
    check(ffx_preview_frame_box(&view, tank, (ffx_vec3){-0.25f, -0.4f, -1}));
    ffx_preview *preview;
    check(ffx_preview_create(NULL, &view, &preview));

    const double dt = FRAME_SECONDS / STEPS_PER_FRAME;
    float mean_height = 0;
    for (int frame = 0; frame < movie.frames; frame++) {
        for (int step = 0; step < STEPS_PER_FRAME; step++) {
            ffx_vec3 force, torque;
            check(ffx_flip_step(flip, water, dt));
            check(ffx_flip_get_collider_force(flip, shape, &force, &torque));
            integrate(&box, settings.gravity, force, torque, (float)dt);
            check(ffx_shape_set_pose(shape, box.position, box.rotation));
            check(ffx_shape_set_velocity(shape, box.velocity, angular_velocity(&box)));
        }
        check(ffx_preview_clear(preview));
        check(ffx_preview_draw_tank(preview, tank));
        check(ffx_preview_draw_shape(preview, shape, (ffx_vec3){0.85f, 0.6f, 0.35f}));
        check(ffx_preview_draw_particles(preview, water, NULL));
        film_add(&movie, preview);
        if (frame >= FRAMES - MEASURED_FRAMES)
            mean_height += box.position.y / MEASURED_FRAMES;
    }

    /* Archimedes: the box displaces its own mass of water, which raises the level. */
    const float displaced = box.mass / liquid.density;
    const float level = depth + displaced / (tank.upper.x * tank.upper.z);
    printf("The box draws %.1f mm of water; Archimedes says %.1f mm.\n",
           1000 * (level - (mean_height - half.y)), 1000 * displaced / (4 * half.x * half.z));

    ffx_preview_destroy(preview);
    ffx_flip_destroy(flip);
    ffx_shape_destroy(shape);
    ffx_shape_destroy(pool);
    ffx_particles_destroy(water);
    return 0;
}
