/* Measurements of a liquid, and Martin and Moyce's collapsing column. */
#include "scenes/liquid/liquid.h"

#include <stdlib.h>

liquid_means liquid_measure(const ffx_particles *water)
{
    const size_t count = ffx_particles_count(water);
    ffx_vec3 *positions = scene_positions(water), *velocities = scene_velocities(water);
    double x[3] = {0}, v[3] = {0}, kinetic = 0;
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            x[axis] += v3_get(positions[i], axis) / (double)count;
            v[axis] += v3_get(velocities[i], axis) / (double)count;
        }
        kinetic += v3_dot(velocities[i], velocities[i]) / (2 * (double)count);
    }
    free(positions);
    free(velocities);
    return (liquid_means){v3(x[0], x[1], x[2]), v3(v[0], v[1], v[2]), kinetic,
                          FFX_STANDARD_GRAVITY * x[1]};
}

float liquid_max_speed(const ffx_particles *water)
{
    ffx_particles_stats stats;
    must(ffx_particles_get_stats(water, &stats, sizeof stats));
    return stats.max_speed;
}

float liquid_clearance(const ffx_particles *water, const ffx_shape *shape)
{
    const size_t count = ffx_particles_count(water);
    ffx_vec3 *positions = scene_positions(water);
    float *distances = calloc(count + 1, sizeof *distances), least = INFINITY;
    must(ffx_shape_get_distances(shape, positions, count, distances, NULL));
    for (size_t i = 0; i < count; i++)
        least = min_f(least, distances[i]);
    free(positions);
    free(distances);
    return least;
}

void liquid_damp(ffx_particles *water, float kept)
{
    const size_t count = ffx_particles_count(water);
    ffx_vec3 *velocities = scene_velocities(water);
    for (size_t i = 0; i < count; i++)
        velocities[i] = v3_scale(velocities[i], kept);
    must(ffx_particles_set_velocities(water, velocities, count));
    free(velocities);
}

double liquid_settled_depth(ffx_particles *water, liquid_step step, void *solver)
{
    for (int frame = 0; frame < 180; frame++) {
        liquid_damp(water, 0.95f);
        step(solver, water, 1.0 / 60);
    }
    return 2 * liquid_measure(water).position.y;
}

#define WIDTH 0.05715f /* Of the column, in metres. It is twice as high. */
const ffx_vec3 surge_tank = {24 * WIDTH, 3 * WIDTH, WIDTH / 2};
const float surge_spacing = WIDTH / 16;

/* Times are t sqrt(2 g / width). Those without a height are the front's, from 1.19 to 3.33, over
 * which the experiment's front moves at FRONT_SPEED widths per unit of time. */
static const double FRONT_SPEED = 1.288;
static const struct {
    double time, height;
} readings[] = {
    {0.792, 0.94}, {1.089, 0.89}, {1.19, 0},     {1.315, 0.83}, {1.43, 0},     {1.527, 0.78},
    {1.63, 0},     {1.810, 0.72}, {1.83, 0},     {1.98, 0},     {2.065, 0.67}, {2.20, 0},
    {2.32, 0},     {2.348, 0.61}, {2.51, 0},     {2.602, 0.56}, {2.65, 0},     {2.828, 0.50},
    {2.83, 0},     {2.98, 0},     {3.11, 0},     {3.125, 0.44}, {3.33, 0},     {3.465, 0.39},
    {3.818, 0.33}, {4.327, 0.28}, {4.865, 0.22}, {5.940, 0.17}, {7.425, 0.11}, {10.465, 0.06},
};

static int by_x(const void *left, const void *right)
{
    const ffx_vec3 *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

surge_error surge_measure(ffx_context *context, ffx_particles *water, liquid_step step,
                          void *solver)
{
    scene_fill_box(context, water, v3_all(0), v3(WIDTH, 2 * WIDTH, surge_tank.z));
    const size_t count = ffx_particles_count(water);
    surge_error error = {0};
    double now = 0, n = 0, sum_t = 0, sum_z = 0, sum_tt = 0, sum_tz = 0;
    for (size_t r = 0; r < sizeof readings / sizeof *readings; r++) {
        step(solver, water, (readings[r].time - now) * sqrt(WIDTH / (2.0 * FFX_STANDARD_GRAVITY)));
        now = readings[r].time;
        ffx_vec3 *positions = scene_positions(water);
        qsort(positions, count, sizeof *positions, by_x);
        if (readings[r].height > 0) {
            float top = 0;
            for (size_t i = 0; i < count && positions[i].x < WIDTH / 4; i++)
                top = max_f(top, positions[i].y + surge_spacing / 2);
            error.height = fmax(error.height, fabs(top / (2 * WIDTH) - readings[r].height));
            scene_plot("height", now, top / (2 * WIDTH));
            scene_plot("experiment", now, readings[r].height);
        } else {
            const double front = positions[count * 995 / 1000].x / WIDTH;
            scene_plot("front", now, front);
            n++;
            sum_t += now;
            sum_z += front;
            sum_tt += now * now;
            sum_tz += now * front;
        }
        free(positions);
    }
    error.front_speed =
        (n * sum_tz - sum_t * sum_z) / (n * sum_tt - sum_t * sum_t) / FRONT_SPEED - 1;
    return error;
}
