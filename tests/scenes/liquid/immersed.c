/* A ball that settles or rises, and a disc that is towed. */
#include "scenes/liquid/immersed.h"

#include "scenes/families/body_host.h"
#include "scenes/liquid/liquid.h"

#define DIAMETER 0.12f

/* Under a constant force and a quadratic drag, the way is log cosh in time. */
static double settling_way(double ratio, double seconds)
{
    const double push = FFX_STANDARD_GRAVITY * fabs(ratio - 1) / (ratio + 0.5);
    const double drag = 0.75 * 0.47 / DIAMETER / (ratio + 0.5);
    return copysign(log(cosh(sqrt(push * drag) * seconds)) / drag, 1 - ratio);
}

settling ball_settle(tank_setup setup, float ratio, float depth, double seconds)
{
    const float half = 0.2f, radius = DIAMETER / 2, start = ratio > 1 ? depth - half : half;
    const float mass = 1000 * ratio * (float)FFX_PI * powf(DIAMETER, 3) / 6;
    setup.dimensions = 3;
    liquid_tank tank = tank_create(setup, (ffx_box){{-half, 0, -half}, {half, 2 * depth, half}});
    scene_fill_box(setup.context, tank.water, v3(-half, 0, -half), v3(half, depth, half));
    host_body ball = host_body_of(tank_add_sphere(&tank, v3_all(0), radius), mass,
                                  0.4f * mass * radius * radius, v3(0, start, 0));
    ball.room = (ffx_box){{radius - half, radius, radius - half},
                          {half - radius, 2 * depth, half - radius}};
    settling result = {0};
    for (int frame = 1; frame <= (int)(60 * seconds); frame++) {
        host_step(&ball, &tank, TANK_FRAME);
        if (frame == 90)
            result.way = (ball.position.y - start) / settling_way(ratio, 1.5);
    }
    const float gap = ratio > 1 ? ball.position.y - radius : depth - radius - ball.position.y;
    result.distance = max_f(gap, 0) / DIAMETER;
    tank_destroy(&tank);
    return result;
}

double disc_drag(tank_setup setup)
{
    const float diameter = 8 * setup.spacing, speed = 0.5f, length = 14 * diameter;
    const int frames = (int)(10 * diameter / speed * 60), unjudged = frames / 2;
    setup.dimensions = 2;
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = {length, 12 * diameter, 1}});
    scene_fill_box(setup.context, tank.water, v3_all(0), v3(length, 7 * diameter, 1));
    ffx_shape *disc = tank_add_sphere(&tank, v3_all(0), diameter / 2);
    double x = 2 * diameter, drag = 0;
    for (int frame = 0; frame < frames; frame++) {
        const float now = speed * min_f((float)(frame + 1) / 15, 1);
        must(ffx_shape_set_pose(disc, v3((float)x, 3 * diameter, 0), UPRIGHT));
        must(ffx_shape_set_velocity(disc, v3(now, 0, 0), v3_all(0)));
        tank_step(&tank, TANK_FRAME);
        x += now * TANK_FRAME;
        drag -= frame < unjudged ? 0 : tank_force(&tank, disc).x / (frames - unjudged);
    }
    tank_destroy(&tank);
    return drag / (500 * speed * speed * diameter * setup.spacing);
}
