/* Flows with known answers: dam breaks, waves, drains, jets and pistons. */
#include "scenes/liquid/flows.h"

#include "scenes/families/lathe.h"
#include "scenes/liquid/liquid.h"

#include <stdlib.h>

static const double G = FFX_STANDARD_GRAVITY, DT = 1.0 / 60, DENSITY = 1000;

void tank_cap_substep(liquid_tank *tank, double seconds)
{
    if (tank->flip) {
        ffx_flip_config config;
        must(ffx_flip_get_config(tank->flip, &config, sizeof config));
        config.max_substep = seconds;
        must(ffx_flip_set_config(tank->flip, &config));
    } else {
        ffx_sph_config config;
        must(ffx_sph_get_config(tank->sph, &config, sizeof config));
        config.max_substep = seconds;
        must(ffx_sph_set_config(tank->sph, &config));
    }
}

static void fill_box(liquid_tank *tank, ffx_vec3 lower, ffx_vec3 upper)
{
    scene_fill_box(tank->context, tank->water, lower, upper);
}

/* A level shell that reaches a metre each way along z. */
static void add_plate(liquid_tank *tank, float from_x, float to_x, float y)
{
    ffx_mesh *plate;
    must(ffx_mesh_create_grid(tank->context, v3(from_x, y, -1), v3(0, 0, 2),
                              v3(to_x - from_x, 0, 0), 2, 2, &plate));
    tank_add_mesh(tank, plate, true);
}

static size_t count_above(const liquid_tank *tank, float y)
{
    ffx_vec3 *positions = scene_positions(tank->water);
    size_t count = 0;
    for (size_t i = 0; i < ffx_particles_count(tank->water); i++)
        count += positions[i].y > y;
    free(positions);
    return count;
}

/* When a value that went from `before` to `after` in frame number `frame` passed `mark`. */
static double time_of_passing(int frame, double before, double after, double mark)
{
    return (frame + (mark - before) / (after - before)) * DT;
}

liquid_tank column_in_tank(tank_setup setup, float breadth)
{
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = {1.2f, 0.8f, breadth}});
    fill_box(&tank, v3_all(0), v3(0.4f, 0.4f, breadth));
    return tank;
}

double column_energy(const liquid_tank *tank)
{
    const liquid_means means = liquid_measure(tank->water);
    const double at_start = G * 0.2, when_level = at_start / 3;
    return (means.kinetic + means.potential - when_level) / (at_start - when_level);
}

double column_energy_kept(tank_setup setup, float breadth, int frame_rate)
{
    liquid_tank tank = column_in_tank(setup, breadth);
    for (int frame = 0; frame < frame_rate; frame++)
        tank_step(&tank, 1.0 / frame_rate);
    const double kept = column_energy(&tank);
    tank_destroy(&tank);
    return kept;
}

double throw_error(tank_setup setup, int frame_rate)
{
    liquid_tank tank = tank_create(setup, (ffx_box){v3_all(-3), v3_all(3)});
    const ffx_vec3 velocity = {1, 3, 0};
    ffx_shape *ball;
    must(ffx_shape_create_sphere(setup.context, v3_all(0), 0.15f, &ball));
    must(ffx_particles_fill(tank.water, ball, velocity));
    ffx_shape_destroy(ball);
    const ffx_vec3 start = liquid_measure(tank.water).position;
    double farthest = 0, rise = 0;
    for (int frame = 1; frame <= frame_rate / 2; frame++) {
        tank_step(&tank, 1.0 / frame_rate);
        const double t = (double)frame / frame_rate;
        rise = velocity.y * t - G * t * t / 2;
        const ffx_vec3 exact = v3_add(start, v3(velocity.x * t, rise, 0));
        farthest = fmax(farthest, v3_distance(liquid_measure(tank.water).position, exact));
    }
    tank_destroy(&tank);
    return farthest / rise;
}

/* The coefficient of cos(pi x) in the surface's height, for a tank 1 m long. */
static double mode_height(const liquid_tank *tank, float depth)
{
    const size_t count = ffx_particles_count(tank->water);
    ffx_vec3 *positions = scene_positions(tank->water);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += cos(FFX_PI * positions[i].x);
    free(positions);
    return 2 * depth * sum / (double)count;
}

standing_wave standing_wave_measure(tank_setup setup, float depth, float amplitude, int periods)
{
    setup.dimensions = 2;
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = v3_all(1)});
    fill_box(&tank, v3_all(0), v3(1, depth, 1));
    /* It starts level and at full speed, so that the lattice need not follow a curved surface. */
    const double k = FFX_PI, omega = sqrt(G * k * tanh(k * depth)), period = 2 * FFX_PI / omega;
    const double speed = amplitude * omega / sinh(k * depth);
    ffx_vec3 *values = scene_positions(tank.water);
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++) {
        const double x = k * values[i].x, y = k * values[i].y;
        values[i] = v3(-speed * sin(x) * cosh(y), speed * cos(x) * sinh(y), 0);
    }
    must(ffx_particles_set_velocities(tank.water, values, ffx_particles_count(tank.water)));
    free(values);

    double before = 0, crest = 0, trough = 0, last_rise = 0;
    int rises = 0;
    for (int frame = 0; frame * DT < (periods + 0.5) * period; frame++) {
        tank_step(&tank, DT);
        const double height = mode_height(&tank, depth);
        if (before < 0 && height >= 0) {
            last_rise = time_of_passing(frame, before, height, 0);
            rises++;
        }
        if (frame * DT > (periods - 0.5) * period) {
            crest = fmax(crest, height);
            trough = fmin(trough, height);
        }
        before = height;
    }
    tank_destroy(&tank);
    return (standing_wave){(crest - trough) / (2 * amplitude), last_rise / (rises * period)};
}

double drain_time_error(tank_setup setup, float offset, double max_substep)
{
    const float width = 0.6f, slot = 0.06f, middle = offset * setup.spacing;
    const double marks[2] = {0.7, 0.3};
    setup.dimensions = 2;
    liquid_tank tank = tank_create(setup, (ffx_box){{-width / 2, -0.6f, 0}, {width / 2, 1, 1}});
    tank_cap_substep(&tank, max_substep);
    add_plate(&tank, -width, middle - slot / 2, 0);
    add_plate(&tank, middle + slot / 2, width, 0);
    fill_box(&tank, v3(-width / 2, 0, 0), v3(width / 2, 0.8f, 1));
    ffx_shape *sink;
    must(ffx_shape_create_box(setup.context, v3_all(-1), v3(1, -0.2f, 1), &sink));

    double level = 0.8, times[2] = {INFINITY, INFINITY};
    for (int frame = 0; frame < 600 && level > marks[1]; frame++) {
        tank_step(&tank, DT);
        must(ffx_particles_remove_inside(tank.water, sink, NULL));
        const double now = (double)count_above(&tank, 0) * setup.spacing * setup.spacing / width;
        for (int i = 0; i < 2; i++)
            if (level > marks[i] && now <= marks[i])
                times[i] = time_of_passing(frame, level, now, marks[i]);
        level = now;
    }
    ffx_shape_destroy(sink);
    tank_destroy(&tank);
    const double jet = slot * FFX_PI / (FFX_PI + 2);
    const double exact = width / jet * sqrt(2 / G) * (sqrt(marks[0]) - sqrt(marks[1]));
    return (times[1] - times[0]) / exact - 1;
}

wall_impact wall_impact_measure(tank_setup setup, double max_substep)
{
    setup.dimensions = 2;
    liquid_tank tank = tank_create(setup, (ffx_box){{-0.2f, 0, 0}, {1.8f, 2, 1}});
    tank_cap_substep(&tank, max_substep);
    const ffx_shape *near = tank_add_box(&tank, v3_all(-1), v3(0, 3, 1));
    const ffx_shape *far = tank_add_box(&tank, v3(1.61f, -1, -1), v3(2, 3, 1));
    fill_box(&tank, v3_all(0), v3(0.6f, 0.3f, 1));
    double on_near = 0, on_far = 0;
    for (int frame = 0; frame < 58; frame++) {
        tank_step(&tank, DT);
        on_near += tank_force(&tank, near).x * DT;
        on_far += tank_force(&tank, far).x * DT;
    }
    const double momentum = DENSITY * tank_volume(&tank) * liquid_measure(tank.water).velocity.x;
    tank_destroy(&tank);
    return (wall_impact){on_far / setup.spacing, (on_near + on_far + momentum) / on_far};
}

double ceiling_fall_time(tank_setup setup, ceiling_kind kind)
{
    /* A collider's underside lies inside a cell. */
    const float ceiling = kind == CEILING_DOMAIN ? 1 : 1 + setup.spacing, fall = 0.3f;
    const float top = kind == CEILING_DOMAIN ? ceiling : 1.4f;
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = {0.4f, top, 0.4f}});
    if (kind == CEILING_BOX)
        tank_add_box(&tank, v3(-1, ceiling, -1), v3(1, 1.2f, 1));
    else if (kind == CEILING_SHELL)
        add_plate(&tank, -1, 1, ceiling);
    fill_box(&tank, v3(0, ceiling - 0.2f, 0), v3(0.4f, ceiling, 0.4f));
    const double start = liquid_measure(tank.water).position.y;
    double fallen = 0, time = INFINITY;
    for (int frame = 0; frame < 120 && fallen < fall; frame++) {
        tank_step(&tank, DT);
        const double now = start - liquid_measure(tank.water).position.y;
        if (now >= fall)
            time = time_of_passing(frame, fallen, now, fall);
        fallen = now;
    }
    tank_destroy(&tank);
    return time / sqrt(2 * fall / G);
}

double submerged_tap_error(tank_setup setup, int frame_rate)
{
    const float length = 0.6f, breadth = 0.4f;
    setup.dimensions = 3;
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = {length, 1.2f, breadth}});
    fill_box(&tank, v3_all(0), v3(length, 0.32f, breadth));
    ffx_context *context = setup.context;
    ffx_emitter *tap;
    /* The jet is slow enough that its waves raise the centre of mass by well under 1%. */
    CREATE(emitter, tap, config.position = v3(0.1f, 0.14f, 0.2f), config.velocity = v3(1, 0, 0),
           config.radius = 0.08f);
    double worst = 0;
    for (int frame = 0; frame < 2 * frame_rate; frame++) {
        must(ffx_emitter_step(tap, tank.water, 1.0 / frame_rate));
        tank_step(&tank, 1.0 / frame_rate);
        const double exact =
            0.32 + FFX_PI * 0.08 * 0.08 * (frame + 1) / frame_rate / (length * breadth);
        const double error = 2 * liquid_measure(tank.water).position.y / exact - 1;
        worst = fabs(error) > fabs(worst) ? error : worst;
    }
    ffx_emitter_destroy(tap);
    tank_destroy(&tank);
    return worst;
}

double funnel_discharge(tank_setup setup, float neck, float offset)
{
    const int sides = 32, frames = 30;
    const float depth = 0.28f, widening = 0.75f, radius = neck * setup.spacing / 2;
    const ffx_vec3 outlet = v3_scale(v3(1, 0.6f, 0.3f), offset * setup.spacing);
    setup.dimensions = 3;
    liquid_tank tank = tank_create(setup, (ffx_box){{-0.6f, -2, -0.6f}, v3_all(0.6f)});
    const lathe_ring cone[] = {{radius, 0}, {radius + widening * 0.4f, 0.4f}};
    ffx_shape *funnel = tank_add_mesh(&tank, lathe_mesh(setup.context, cone, 2, sides, 1, 1), true);
    must(ffx_shape_set_pose(funnel, outlet, UPRIGHT));

    fill_box(&tank, v3(-0.32f, 0, -0.32f), v3(0.32f, depth, 0.32f));
    ffx_vec3 *points = scene_positions(tank.water);
    size_t count = 0;
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++)
        if (lathe_radius(points[i].x, points[i].z, sides) <
            radius + widening * points[i].y - 0.05f * setup.spacing)
            points[count++] = v3_add(points[i], outlet);
    must(ffx_particles_clear(tank.water));
    must(ffx_particles_add(tank.water, points, NULL, NULL, count));
    free(points);

    tank_run(&tank, frames * DT);
    const double left = (double)(count - count_above(&tank, outlet.y)) * pow(setup.spacing, 3);
    tank_destroy(&tank);
    return left / (FFX_PI * radius * radius * sqrt(2 * G * depth) * frames * DT);
}

stacked_loads stacked_wall_loads(tank_setup setup, float seam)
{
    const float s = setup.spacing, depth = 30 * s, face = 21 * s, breadth = 14 * s;
    const float wet[4] = {0, seam * s, (seam + 2) * s, depth};
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = {40 * s, 50 * s, breadth}});
    const ffx_shape *boxes[3];
    for (int i = 0; i < 3; i++)
        boxes[i] = tank_add_box(&tank, v3(face, i == 0 ? -10 * s : wet[i], -10 * s),
                                v3(50 * s, i == 2 ? 60 * s : wet[i + 1], 30 * s));
    fill_box(&tank, v3_all(0), v3(face, depth, breadth));
    tank_run(&tank, 0.5);
    stacked_loads loads = {0};
    for (int frame = 0; frame < 30; frame++) {
        tank_step(&tank, DT);
        for (int i = 0; i < 3; i++) {
            const double area = (wet[i + 1] - wet[i]) * (setup.dimensions == 2 ? s : breadth);
            const double pressure = DENSITY * G * (depth - (wet[i] + wet[i + 1]) / 2);
            loads.share[i] += tank_force(&tank, boxes[i]).x / (pressure * area) / 30;
        }
    }
    tank_destroy(&tank);
    return loads;
}

resting_piston piston_rest(tank_setup setup, float drop)
{
    const float depth = 0.4f, width = 0.28f;
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = {width, 1, width}});
    fill_box(&tank, v3_all(0), v3(width, depth, width));
    ffx_shape *piston = tank_add_box(&tank, v3(-0.24f, 0, -0.24f), v3_all(0.24f));
    /* The inertia stands in for the guide that keeps a piston from turning. */
    const float mass = 2 * DENSITY * tank_volume(&tank), moment = 1000 * mass;
    const float inertia[9] = {moment, 0, 0, 0, moment, 0, 0, 0, moment};
    must(ffx_shape_set_mass(piston, mass, v3(0, 0.12f, 0), inertia));

    resting_piston means = {0};
    double height = depth + drop, velocity = 0;
    for (int frame = 0; frame < 120; frame++) {
        const ffx_vec3 position = v3(width / 2, height, setup.dimensions == 2 ? 0 : width / 2);
        must(ffx_shape_set_pose(piston, position, UPRIGHT));
        must(ffx_shape_set_velocity(piston, v3(0, velocity, 0), v3_all(0)));
        tank_step(&tank, DT);
        const double force = tank_force(&tank, piston).y;
        velocity += (force / mass - G) * DT;
        height += velocity * DT;
        if (height < depth / 2) { /* It has failed, and would go on through the floor. */
            means = (resting_piston){height / depth, force / (mass * G)};
            break;
        }
        if (frame >= 60) {
            means.height += height / depth / 60;
            means.force += force / (mass * G) / 60;
        }
    }
    tank_destroy(&tank);
    return means;
}
