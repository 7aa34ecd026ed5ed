/* Derives a step's constants from SPH's settings, and finds the longest stable substep. */
#include "sph/model.h"

#include "math/vec.h"
#include "sph/kernel_math.h"

/* In particle spacings: the kernels' radius, the search radius of the cubic spline, the bounds on
 * the Verlet skin, and the least distance from a solid. */
#define SUPPORT 2.0f
#define TRIMMED_SUPPORT 1.95f /* Beyond this lie 7% of the pairs, and 0.001% of the density. */
#define THINNEST_SKIN 0.1f
#define THICKEST_SKIN 0.5f
#define CLEARANCE 0.25f

/* In units of the model's ripple_speed. The second is multiplied by artificial_viscosity. */
#define DEFAULT_SOUND_SPEED 60.0f
#define INCOMPRESSIBLE_DAMPING_SPEED 10.0f

/* The share of sigma / (density spacing) in the ripple speed's square. At the default sound speed,
 * the pressure in the smallest drops then compresses them by about 1%. */
#define CAPILLARY_SHARE 0.0625f

/* In spacings. DFSPH's first layer crowds, and would stand 0.555 spacings off a mirror in a solid's
 * surface. Liquid loses that much at each wall, which the other methods cannot spare. */
#define WALL_SETBACK 0.01f

/* In spacings. A single layer of particles cannot be squeezed out as water would be, and would
 * carry a body. The compressible methods would shoot it out if the body did not feel it. */
#define FILM_GAP 1.5f

#define LOOK_AHEAD 1.0f  /* The model's look_ahead, in spacing / sound speed. */
#define EASING_RATE 0.1f /* The model's easing_rate, in ripple speed / spacing. */
#define SEARCH_COST 1.0f /* The time of a neighbour search, over that of a substep. */

/* Normalizes the kernels on the cubic lattice. With their analytic factors Müller's kernels are up
 * to 5% off at this small support. The cubic spline's gradient stays that of its density, or the
 * pressure solve would not be symmetric. */
static void calibrate_kernels(ffx_sph_model *model)
{
    const bool spline = model->config.method != FFX_SPH_MULLER;
    const int depth = model->dimensions == 3 ? 1 : 0;
    float density = 0, layer = 0, gradient = 0, laplacian = 0;
    for (int z = -depth; z <= depth; z++)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++) {
                const float q = v3_length(v3(x, y, z)) / SUPPORT, core = max_f(0.5f - q, 0);
                const float weight = spline ? cubic(1 - q, core) : poly6(1 - q * q);
                density += weight;
                layer += x == 1 ? weight : 0;
                if (x == 0)
                    continue;
                const float slope = (spline ? cubic_slope(1 - q, core) : spiky_slope(1 - q)) / q;
                gradient += slope;
                laplacian +=
                    y == 0 ? 0 : viscous_weight(1 - q * q) / (2 * q * q * SUPPORT * SUPPORT);
            }
    const float area = model->spacing * model->spacing;
    model->density_scale = 1 / density;
    model->layer_density = layer / density;
    model->gradient_scale = 1 / ((spline ? density * SUPPORT * SUPPORT : gradient) * area);
    model->laplacian_scale = 1 / (laplacian * area);
}

ffx_sph_model ffx_sph_model_of(const ffx_sph_config *config, const ffx_particles *set)
{
    const float spacing = set->config.spacing;
    const ffx_vec3 gravity = ffx_particles_flatten(set, config->gravity);
    const float ripple_speed =
        sqrtf(max_f(v3_length(gravity), FFX_STANDARD_GRAVITY) * spacing +
              CAPILLARY_SHARE * config->surface_tension / (set->config.density * spacing));
    const ffx_box interior = box_expand(config->domain, -CLEARANCE * spacing);
    ffx_sph_model model = {
        .config = *config,
        .dimensions = set->config.dimensions,
        .interior = {ffx_particles_flatten(set, interior.lower),
                     ffx_particles_flatten(set, interior.upper)},
        .gravity = gravity,
        .spacing = spacing,
        .mass = ffx_particle_mass(set),
        .rest_density = set->config.density,
        .support = SUPPORT * spacing,
        .reach = TRIMMED_SUPPORT * spacing,
        .clearance = CLEARANCE * spacing,
        .film_gap = config->method == FFX_SPH_DFSPH ? FILM_GAP * spacing : 0,
        .ripple_speed = ripple_speed,
        .surface_pressure = v3_length(gravity) * spacing +
                            config->surface_tension / (set->config.density * spacing),
        .damping_speed = config->artificial_viscosity * INCOMPRESSIBLE_DAMPING_SPEED * ripple_speed,
        .most_interior = config->method == FFX_SPH_WCSPH ? FFX_WCSPH_INTERIOR : 0,
        .open_pressure = INFINITY,
        .easing_rate = EASING_RATE * ripple_speed / spacing,
    };
    if (!ffx_sph_is_incompressible(&model)) {
        /* A sound speed that followed the flow would pump energy into it with every change. */
        model.sound_speed =
            config->sound_speed > 0 ? config->sound_speed : DEFAULT_SOUND_SPEED * ripple_speed;
        model.damping_speed = config->artificial_viscosity * model.sound_speed;
        model.look_ahead = LOOK_AHEAD * spacing / model.sound_speed;
    }
    calibrate_kernels(&model);
    const float setback = ffx_sph_is_incompressible(&model) ? WALL_SETBACK : 0;
    model.wall_setback = setback * spacing;
    model.resting_slope = wall_slope(1 - 2 * setback, model.layer_density);
    return model;
}

/* A substep costs about 1 + 1.3 s + SEARCH_COST u / s, where s is the Verlet skin and u is how far
 * particles close in per substep, both in spacings. This chooses the s of least cost. DFSPH's
 * substeps are too long for any skin. */
void ffx_sph_choose_skin(ffx_sph_model *model, float move, bool last)
{
    if (ffx_sph_is_incompressible(model))
        return;
    const float best = sqrtf(SEARCH_COST * 2 * move / (1.3f * model->spacing));
    model->skin = last ? 0 : clamp_f(best, THINNEST_SKIN, THICKEST_SKIN) * model->spacing;
    model->reach =
        model->skin + (model->config.method == FFX_SPH_MULLER ? model->support
                                                              : TRIMMED_SUPPORT * model->spacing);
}

/* The inverse of the substep at which the fastest signal is stable, in 1/s. */
static double signal_rate(const ffx_sph_model *model, ffx_sph_scales scales)
{
    /* Even a fixed pressure p makes neighbours ring, at about 2 sqrt(p) / spacing. */
    if (ffx_sph_is_incompressible(model))
        return fmax(2.5 * sqrt((double)scales.pressure), 2 * model->damping_speed) / model->spacing;
    const double courant_number = model->config.method == FFX_SPH_MULLER ? 0.4 : 0.7;
    const double sound = model->sound_speed * sqrt(1 + 0.25 * scales.mass_ratio);
    return (sound + model->damping_speed + scales.speed) / (courant_number * model->spacing);
}

double ffx_sph_stable_substep(const ffx_sph_model *model, ffx_sph_scales scales)
{
    const double spacing = model->spacing;
    const double fall_rate = 5 * sqrt(v3_length(model->gravity) / spacing);
    const double flow_rate = scales.speed / (model->config.max_cfl * spacing);
    return 1 / fmax(fmax(fall_rate, flow_rate), signal_rate(model, scales));
}
