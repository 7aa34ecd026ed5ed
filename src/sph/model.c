#include "sph/model.h"

#include "core/vec.h"

#define SPH_REAL float
#include "sph/formulas.h"

/* In particle spacings. */
#define SUPPORT 2.0f
#define THINNEST_SKIN 0.1f
#define THICKEST_SKIN 0.5f

#define DEFAULT_SOUND_SPEED 60.0f /* In sqrt(g spacing). */
#define LOOK_AHEAD 1.0f           /* In spacing / sound speed. */
#define EASING_RATE 0.1f          /* In sqrt(g / spacing). */
#define COURANT_NUMBER 0.4
#define DIFFUSION_NUMBER 0.125

/* With their analytic factors the kernels are up to 5% off at this small support. */
static void calibrate_kernels(ffx_sph_model *model)
{
    const int depth = model->dimensions == 3 ? 1 : 0;
    float density = 0, layer = 0, gradient = 0, laplacian = 0;
    for (int z = -depth; z <= depth; z++)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++) {
                const float q = v3_length(v3(x, y, z)) / SUPPORT;
                density += poly6(1 - q * q);
                layer += x == 1 ? poly6(1 - q * q) : 0;
                gradient += q > 0 ? spiky_slope(1 - q) * (x * x) / (q * SUPPORT) : 0;
                laplacian += (1 - q) * (x * x) / 2;
            }
    model->density_scale = 1 / density;
    model->layer_density = layer / density;
    model->gradient_scale = 1 / (gradient * model->spacing);
    model->laplacian_scale = 1 / (laplacian * model->spacing * model->spacing);
}

ffx_sph_model ffx_sph_model_of(const ffx_sph_config *config, const ffx_particles *set)
{
    const float spacing = set->config.spacing;
    ffx_vec3 gravity = config->gravity;
    if (set->config.dimensions == 2)
        gravity.z = 0;
    /* A sound speed that followed the flow would pump energy into it with every change. */
    const float g = max_f(v3_length(gravity), FFX_STANDARD_GRAVITY);
    const float sound_speed =
        config->sound_speed > 0 ? config->sound_speed : DEFAULT_SOUND_SPEED * sqrtf(g * spacing);
    ffx_sph_model model = {
        .dimensions = set->config.dimensions,
        .domain = config->domain,
        .gravity = gravity,
        .spacing = spacing,
        .mass = ffx_particle_mass(set),
        .rest_density = set->config.density,
        .support = SUPPORT * spacing,
        .sound_speed = sound_speed,
        .viscosity = config->viscosity,
        .damping_speed = config->artificial_viscosity * sound_speed,
        .look_ahead = LOOK_AHEAD * spacing / sound_speed,
        .easing_rate = EASING_RATE * sqrtf(g / spacing),
    };
    calibrate_kernels(&model);
    return model;
}

/* A substep costs about 1 + 1.3 s + search_cost u / s, with the skin s and a substep's closing in u
 * both in spacings. This is the least of that. */
void ffx_sph_choose_skin(ffx_sph_model *model, float move, float search_cost)
{
    const float best = sqrtf(search_cost * 2 * move / (1.3f * model->spacing));
    model->skin = clamp_f(best, THINNEST_SKIN, THICKEST_SKIN) * model->spacing;
}

double ffx_sph_stable_substep(const ffx_sph_model *model, float speed)
{
    const double spacing = model->spacing;
    /* The signal speed counts a fall from rest too, for the sake of very soft liquid. */
    const double signal = fmax((double)model->sound_speed + model->damping_speed,
                               2 * sqrt(v3_length(model->gravity) * spacing));
    const double sound_rate = (signal + speed) / (COURANT_NUMBER * spacing);
    const double diffusion_rate = model->viscosity / (DIFFUSION_NUMBER * spacing * spacing);
    return 1 / hypot(sound_rate, diffusion_rate);
}
