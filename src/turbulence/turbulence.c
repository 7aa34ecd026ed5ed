/* The turbulence's public calls, except for the step. */
#include "turbulence/turbulence.h"

#include "bodies/accessors.h"
#include "core/accessors.h"
#include "core/memory.h"
#include "exec/context.h"
#include "exec/parallel.h"
#include "particles/particles.h"

static const char *const stage_names[] = {
    [FFX_TURBULENCE_PARTICLES] = "particles", [FFX_TURBULENCE_ADVECT] = "advect",
    [FFX_TURBULENCE_BAND] = "band",           [FFX_TURBULENCE_NEIGHBOURS] = "neighbours",
    [FFX_TURBULENCE_NORMALS] = "normals",     [FFX_TURBULENCE_REGULARISE] = "regularise",
    [FFX_TURBULENCE_COVER] = "cover",         [FFX_TURBULENCE_WAVES] = "waves",
    [FFX_TURBULENCE_OUTPUT] = "output",       NULL,
};

static const ffx_turbulence_config default_config = {
    .size = sizeof(ffx_turbulence_config),
    .match = FFX_MATCH_ID,
    .detail = 2,
    .strength = 1,
    .octaves = 1,
    .rounds = 4,
};

ffx_status ffx_turbulence_read_config(ffx_turbulence_config *ours,
                                      const ffx_turbulence_config *theirs)
{
    *ours = default_config;
    FFX_TRY(ffx_struct_read("config", ours, sizeof *ours, theirs));
    if (ffx_turbulence_has_domain(ours))
        FFX_TRY(ffx_check_box("domain", ours->domain, 3));
    FFX_TRY(ffx_check_enum("match", ours->match, 2, "id or velocity"));
    FFX_TRY(ffx_check_range("detail", ours->detail, 1, 4));
    FFX_TRY(ffx_check_range("strength", ours->strength, 0, 10));
    FFX_TRY(ffx_check_not_negative("speed", ours->speed));
    FFX_TRY(ffx_check_not_negative("damping", ours->damping));
    FFX_TRY(ffx_check_not_negative("wavelength", ours->wavelength));
    FFX_TRY(ffx_check_range("octaves", ours->octaves, 1, FFX_MAX_OCTAVES));
    FFX_TRY(ffx_check_not_negative("curvature_radius", ours->curvature_radius));
    FFX_TRY(ffx_check_not_negative("max_height", ours->max_height));
    FFX_TRY(ffx_check_range("rounds", ours->rounds, 1, 32));
    return ffx_check_range("inset", ours->inset, 0, 2);
}

FFX_DEFINE_CONFIG_CALLS(turbulence, default_config)

ffx_status ffx_turbulence_create(ffx_context *context, const ffx_turbulence_config *config,
                                 ffx_turbulence **turbulence)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(turbulence);
    ffx_turbulence_config checked;
    FFX_TRY(ffx_turbulence_read_config(&checked, config));
    ffx_particles_config liquid;
    FFX_TRY(ffx_particles_defaults(&liquid, sizeof liquid));
    ffx_turbulence *sim = ffx_handle_create(context, sizeof *sim);
    if (!sim)
        return FFX_ERROR_MEMORY;
    sim->config = checked;
    sim->liquid = liquid;
    sim->point_spacing = liquid.spacing / checked.detail;
    *turbulence = sim;
    return FFX_OK;
}

void ffx_turbulence_destroy(ffx_turbulence *turbulence)
{
    if (!turbulence || !ffx_handle_release(&turbulence->handle))
        return;
    ffx_colliders_free(&turbulence->colliders);
    ffx_coarse_free(&turbulence->coarse);
    ffx_free(turbulence->points);
    ffx_free(turbulence->shading_normals);
    ffx_coarse_free(&turbulence->next_coarse);
    ffx_surface_free(&turbulence->surface);
    ffx_waves_free(&turbulence->waves);
    ffx_handle_free(&turbulence->handle);
}

FFX_DEFINE_SET_CONFIG_CALL(turbulence)
FFX_DEFINE_COLLIDER_CALLS(turbulence, colliders)

typedef struct export_job {
    const ffx_turbulence *sim;
    const ffx_particles *set;
    const ffx_attribute *normals, *heights;
} export_job;

/* Writes the displaced points to the set, in metres. */
static void export_range(const void *data, ffx_range range)
{
    const export_job *job = data;
    const ffx_turbulence *sim = job->sim;
    const ffx_particles *set = job->set;
    const float unit = ffx_coarse_scale(&sim->liquid);
    const float inset = sim->config.inset * sim->liquid.spacing / unit;
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_surface_point *point = &sim->points[i];
        const ffx_vec3 displaced =
            v3_add_scaled(point->position, point->normal, point->height - inset);
        v3_store(set->position, i, v3_scale(displaced, unit));
        v3_store(set->velocity, i, v3_scale(point->velocity, unit));
        v3_store(job->normals->columns, i, sim->shading_normals[i]);
        job->heights->columns[0][i] = point->height * unit;
        set->ids[i] = point->id;
    }
}

static ffx_status export_points(const ffx_turbulence *sim, ffx_particles *set)
{
    ffx_attribute *normals, *heights;
    FFX_TRY(ffx_particles_append(set, sim->count));
    FFX_TRY(ffx_particles_ensure_attribute(set, "normal", 3, &normals));
    FFX_TRY(ffx_particles_ensure_attribute(set, "height", 1, &heights));
    const export_job job = {sim, set, normals, heights};
    ffx_parallel_for(sim->handle.context, 0, sim->count, sim->count, export_range, &job);
    set->next_id = sim->next_id;
    return FFX_OK;
}

ffx_status ffx_turbulence_get_points(const ffx_turbulence *turbulence, ffx_particles **points)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(points);
    FFX_REQUIRE(turbulence);
    ffx_particles_config config = turbulence->liquid;
    config.spacing = turbulence->point_spacing;
    ffx_particles *set;
    FFX_TRY(ffx_particles_create(turbulence->handle.context, &config, &set));
    const ffx_status status = export_points(turbulence, set);
    if (status == FFX_OK)
        *points = set;
    else
        ffx_particles_destroy(set);
    return status;
}

ffx_status ffx_turbulence_set_heights(ffx_turbulence *turbulence, const float *heights,
                                      size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(turbulence);
    if (count != turbulence->count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "count is %zu but must be the number of points, %zu",
                        count, turbulence->count);
    if (count > 0)
        FFX_REQUIRE(heights);
    for (size_t i = 0; i < count; i++) {
        if (!(fabsf(heights[i]) <= FFX_MAX_MAGNITUDE))
            return ffx_fail(FFX_ERROR_ARGUMENT, "heights[%zu] is %g but must lie within %g of 0", i,
                            heights[i], FFX_MAX_MAGNITUDE);
    }
    const float unit = ffx_coarse_scale(&turbulence->liquid);
    for (size_t i = 0; i < count; i++) {
        turbulence->points[i].height = heights[i] / unit;
        turbulence->points[i].rate = 0;
    }
    return FFX_OK;
}

FFX_DEFINE_STATS_CALL(turbulence)
FFX_DEFINE_STAGE_CALLS(turbulence, stage_names)
