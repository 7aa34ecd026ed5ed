/* The public calls of the SPH solver. */
#include "sph/sph.h"

#include "bodies/accessors.h"
#include "core/accessors.h"
#include "exec/context.h"
#include "math/vec.h"

static const char *const stage_names[] = {FFX_SPH_LIQUID_STAGE_NAMES, NULL};

static const ffx_sph_config default_config = {
    .size = sizeof default_config,
    .method = FFX_SPH_DFSPH,
    .gravity = {0, -FFX_STANDARD_GRAVITY, 0},
    .viscosity = 1e-6f,
    .artificial_viscosity = 0.05f,
    .max_cfl = 0.8f,
    .density_tolerance = 1e-3f,
    .divergence_tolerance = 1e-3f,
    .max_iterations = 100,
};

ffx_status ffx_sph_read_config(ffx_sph_config *ours, const ffx_sph_config *theirs)
{
    *ours = default_config;
    FFX_TRY(ffx_struct_read("config", ours, sizeof *ours, theirs));
    FFX_TRY(ffx_check_enum("method", ours->method, 3,
                           "FFX_SPH_DFSPH, FFX_SPH_WCSPH or FFX_SPH_MULLER"));
    FFX_TRY(ffx_check_box("domain", ours->domain, 2));
    FFX_TRY(ffx_check_vec3("gravity", ours->gravity));
    FFX_TRY(ffx_check_not_negative("viscosity", ours->viscosity));
    FFX_TRY(ffx_check_not_negative("surface_tension", ours->surface_tension));
    FFX_TRY(ffx_check_range("wall_friction", ours->wall_friction, 0, 1));
    FFX_TRY(ffx_check_range("max_cfl", ours->max_cfl, 0.01f, 2));
    FFX_TRY(ffx_check_range("density_tolerance", ours->density_tolerance, 1e-6f, 0.1f));
    FFX_TRY(ffx_check_range("divergence_tolerance", ours->divergence_tolerance, 1e-6f, 0.1f));
    FFX_TRY(ffx_check_range("max_iterations", ours->max_iterations, 2, 100000));
    FFX_TRY(ffx_check_not_negative("sound_speed", ours->sound_speed));
    FFX_TRY(ffx_check_range("artificial_viscosity", ours->artificial_viscosity, 0, 1));
    return ffx_check_not_negative("max_substep", ours->max_substep);
}

FFX_DEFINE_CONFIG_CALLS(sph, default_config)

ffx_status ffx_sph_create(ffx_context *context, const ffx_sph_config *config, ffx_sph **sph)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(sph);
    ffx_sph_config checked;
    FFX_TRY(ffx_sph_read_config(&checked, config));
    ffx_sph *made = ffx_handle_create(context, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    made->config = checked;
    made->stats.converged = 1;
    *sph = made;
    return FFX_OK;
}

void ffx_sph_destroy(ffx_sph *sph)
{
    if (!sph || !ffx_handle_release(&sph->handle))
        return;
    ffx_sph_free_scratch(sph);
    ffx_sph_solids_free(&sph->solids);
    ffx_handle_free(&sph->handle);
}

FFX_DEFINE_SET_CONFIG_CALL(sph)
FFX_DEFINE_COLLIDER_CALLS(sph, solids.colliders)
FFX_DEFINE_COLLIDER_FORCE_CALL(sph, solids.colliders)
FFX_DEFINE_MOVE_BODIES_CALL(sph, solids.colliders, &sph->config.domain)

ffx_status ffx_sph_check_step(const ffx_sph *sph, const ffx_particles *particles, double dt)
{
    FFX_REQUIRE(sph);
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_check_not_negative("dt", dt));

    const ffx_vec3 extent = v3_sub(sph->config.domain.upper, sph->config.domain.lower);
    for (int axis = 0; axis < particles->config.dimensions; axis++)
        if (v3_get(extent, axis) < 0.999f * particles->config.spacing)
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "domain is %g m wide along %c, less than the particle spacing of %g m; "
                            "widen it or use finer particles",
                            v3_get(extent, axis), 'x' + axis, particles->config.spacing);
    return FFX_OK;
}

ffx_status ffx_sph_step(ffx_sph *sph, ffx_particles *particles, double dt)
{
    FFX_ENTER();
    FFX_TRY(ffx_sph_check_step(sph, particles, dt));
    return ffx_sph_advance(sph, particles, NULL, NULL, dt);
}

FFX_DEFINE_STATS_CALL(sph)
FFX_DEFINE_STAGE_CALLS(sph, stage_names)
