/* The public calls of the SPH solver. */
#include "sph/sph.h"

#include "core/vec.h"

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

ffx_status ffx_sph_defaults(ffx_sph_config *config, size_t size)
{
    FFX_ENTER();
    return ffx_struct_write("config", config, size, &default_config, sizeof default_config);
}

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

ffx_status ffx_sph_get_config(const ffx_sph *sph, ffx_sph_config *config, size_t size)
{
    FFX_ENTER();
    FFX_REQUIRE(sph);
    return ffx_struct_write("config", config, size, &sph->config, sizeof sph->config);
}

ffx_status ffx_sph_set_config(ffx_sph *sph, const ffx_sph_config *config)
{
    FFX_ENTER();
    FFX_REQUIRE(sph);
    ffx_sph_config checked;
    FFX_TRY(ffx_sph_read_config(&checked, config));
    sph->config = checked;
    return FFX_OK;
}

ffx_status ffx_sph_add_collider(ffx_sph *sph, ffx_shape *shape)
{
    FFX_ENTER();
    FFX_REQUIRE(sph);
    return ffx_colliders_add(sph->handle.context, &sph->solids.colliders, shape);
}

ffx_status ffx_sph_remove_collider(ffx_sph *sph, const ffx_shape *shape)
{
    FFX_ENTER();
    FFX_REQUIRE(sph);
    return ffx_colliders_remove(&sph->solids.colliders, shape);
}

ffx_status ffx_sph_get_collider_force(const ffx_sph *sph, const ffx_shape *shape, ffx_vec3 *force,
                                      ffx_vec3 *torque)
{
    FFX_ENTER();
    FFX_REQUIRE(sph);
    return ffx_colliders_get_force(&sph->solids.colliders, shape, force, torque);
}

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
    return ffx_sph_advance(sph, particles, NULL, dt);
}

ffx_status ffx_sph_get_stats(const ffx_sph *sph, ffx_sph_stats *stats, size_t size)
{
    FFX_ENTER();
    FFX_REQUIRE(sph);
    return ffx_struct_write("stats", stats, size, &sph->stats, sizeof sph->stats);
}

const char *ffx_sph_stage_name(size_t index)
{
    return ffx_stages_name(stage_names, index);
}

ffx_status ffx_sph_get_stage_time(const ffx_sph *sph, const char *name, double *seconds)
{
    FFX_ENTER();
    FFX_REQUIRE(sph);
    return ffx_stages_get(&sph->stages, stage_names, name, seconds);
}
