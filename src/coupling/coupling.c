/* The public calls of the coupling. The solver does the work, on the cloths as a boundary. */
#include "coupling/coupling.h"

#include "cloth/cloth.h"
#include "cloth/group_device.h"
#include "core/accessors.h"
#include "exec/context.h"
#include "exec/device.h"
#include "flip/flip.h"
#include "sph/sph.h"

#include <string.h>

/* The least sample spacing, in particle spacings. Finer samples overflow a particle's list. */
#define FINEST_SAMPLING 0.25f

/* SPH's stages in their own order, then the cloth's, then those that only FLIP has. */
static const char *const stage_names[] = {FFX_SPH_LIQUID_STAGE_NAMES,
                                          FFX_SPH_BOUNDARY_STAGE_NAMES,
                                          "cloth",
                                          "to_grid",
                                          "boundaries",
                                          "drift",
                                          "extrapolate",
                                          "to_particles",
                                          "push_apart",
                                          "sides",
                                          NULL};
static const char *const flip_stage_names[] = {FLIP_LIQUID_STAGE_NAMES, FLIP_CLOTH_STAGE_NAMES,
                                               NULL};

static const ffx_coupling_config default_config = {
    .size = sizeof default_config,
    .method = FFX_COUPLING_SAMPLES,
    .friction = 0.2f,
};

ffx_status ffx_coupling_read_config(ffx_coupling_config *ours, const ffx_coupling_config *theirs)
{
    *ours = default_config;
    FFX_TRY(ffx_struct_read("config", ours, sizeof *ours, theirs));
    FFX_TRY(ffx_check_enum("method", ours->method, 2, "FFX_COUPLING_SAMPLES or FFX_COUPLING_CCD"));
    if (ours->method == FFX_COUPLING_CCD && ours->sample_spacing != 0)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "sample_spacing is %g m, but FFX_COUPLING_CCD has no samples; set it to 0",
                        ours->sample_spacing);
    FFX_TRY(ffx_check_not_negative("sample_spacing", ours->sample_spacing));
    return ffx_check_range("friction", ours->friction, 0, 1);
}

FFX_DEFINE_CONFIG_CALLS(coupling, default_config)

ffx_status ffx_coupling_create(ffx_context *context, const ffx_coupling_config *config,
                               ffx_coupling **coupling)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(coupling);
    ffx_coupling_config checked;
    FFX_TRY(ffx_coupling_read_config(&checked, config));
    ffx_coupling *made = ffx_handle_create(context, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    made->config = checked;
    made->cloth_set.context = made->handle.context;
    *coupling = made;
    return FFX_OK;
}

void ffx_coupling_destroy(ffx_coupling *coupling)
{
    if (!coupling || !ffx_handle_release(&coupling->handle))
        return;
    ffx_cloth_set_free(&coupling->cloth_set);
    ffx_handle_free(&coupling->handle);
}

FFX_DEFINE_SET_CONFIG_CALL(coupling)

ffx_status ffx_coupling_add_cloth(ffx_coupling *coupling, ffx_cloth *cloth)
{
    FFX_ENTER();
    FFX_REQUIRE(coupling);
    FFX_REQUIRE(cloth);
    return ffx_cloth_set_add(&coupling->cloth_set, cloth);
}

ffx_status ffx_coupling_remove_cloth(ffx_coupling *coupling, const ffx_cloth *cloth)
{
    FFX_ENTER();
    FFX_REQUIRE(coupling);
    FFX_REQUIRE(cloth);
    return ffx_cloth_set_remove(&coupling->cloth_set, cloth);
}

static ffx_status choose_sample_spacing(const ffx_coupling *coupling, const ffx_particles *set,
                                        float *sample_spacing)
{
    const float spacing = set->config.spacing, asked = coupling->config.sample_spacing;
    *sample_spacing = asked > 0 ? asked : spacing;
    if (*sample_spacing > spacing || *sample_spacing < FINEST_SAMPLING * spacing)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "sample_spacing is %g m but must lie between %g and the particle spacing, "
                        "%g m; 0 chooses it",
                        asked, FINEST_SAMPLING * spacing, spacing);
    if (coupling->config.method == FFX_COUPLING_CCD)
        *sample_spacing = 0;
    return FFX_OK;
}

static int stage_named(const char *name)
{
    int stage = 0;
    while (stage_names[stage + 1] && strcmp(stage_names[stage], name) != 0)
        stage++;
    return stage;
}

/* Fills the stats and the stage times. `names` are those of the solver's `stages`. */
static void record_step(ffx_coupling *coupling, uint32_t substeps, double advanced,
                        const ffx_stages *stages, const char *const *names)
{
    const ffx_boundary *boundary = &coupling->cloth_set.boundary;
    coupling->stats = (ffx_coupling_stats){.substeps = substeps,
                                           .advanced = advanced,
                                           .contact_substeps = boundary->counts.substeps,
                                           .samples = boundary->sample_count,
                                           .corrections = boundary->counts.corrections,
                                           .crowded = boundary->counts.crowded};
    coupling->stages = (ffx_stages){0};
    double *seconds = coupling->stages.seconds;
    for (size_t stage = 0; names[stage]; stage++)
        seconds[stage_named(names[stage])] = stages->seconds[stage];
    /* The solver counts the cloth's time as contact. */
    double *contact = &seconds[stage_named("contact")], *cloth = &seconds[stage_named("cloth")];
    *cloth = fmin(coupling->cloth_set.seconds, *contact);
    *contact -= *cloth;
}

static ffx_status open_step(ffx_coupling *coupling, float sample_spacing, float friction, double dt)
{
    ffx_cloth_set *cloth_set = &coupling->cloth_set;
    coupling->stats = (ffx_coupling_stats){0};
    FFX_TRY(ffx_cloth_set_open_step(cloth_set, sample_spacing, friction));
    /* The cloths see one substep of the liquid at a time, so their limit on a whole step is checked
     * here. */
    for (size_t k = 0; k < cloth_set->piece_count; k++)
        FFX_TRY(ffx_cloth_check_substep_count(cloth_set->pieces[k].cloth, dt));
    for (size_t k = 0; k < cloth_set->piece_count; k++)
        FFX_TRY(ffx_cloth_prepare_step(cloth_set->pieces[k].cloth, dt));
    return ffx_cloth_set_is_outdated(cloth_set)
               ? ffx_cloth_set_open_step(cloth_set, sample_spacing, friction)
               : FFX_OK;
}

static ffx_status check_has_3d(const ffx_particles *particles)
{
    if (particles->config.dimensions != 3)
        return ffx_fail(FFX_ERROR_UNSUPPORTED,
                        "particles has dimensions 2, but cloth exists only in 3D; use a 3D set");
    return FFX_OK;
}

/* NULL if there is no cloth. */
static ffx_boundary *boundary_of(ffx_cloth_set *cloth_set)
{
    return cloth_set->piece_count > 0 ? &cloth_set->boundary : NULL;
}

ffx_status ffx_coupling_step_sph(ffx_coupling *coupling, ffx_sph *sph, ffx_particles *particles,
                                 double dt)
{
    FFX_ENTER();
    FFX_REQUIRE(coupling);
    FFX_TRY(ffx_sph_check_step(sph, particles, dt));
    ffx_cloth_set *cloth_set = &coupling->cloth_set;
    FFX_TRY(ffx_cloth_set_check_context(cloth_set, "sph", sph->handle.context));
    float sample_spacing;
    FFX_TRY(choose_sample_spacing(coupling, particles, &sample_spacing));
    FFX_TRY(check_has_3d(particles));
    sph->stats = (ffx_sph_stats){.converged = 1};
    FFX_TRY(open_step(coupling, sample_spacing, coupling->config.friction, dt));

    const bool on_device = cloth_set->context->gpu;
    FFX_TRY(FFX_IF_DEVICE(on_device, ffx_cloth_set_begin_on_device(cloth_set, particles, dt),
                          ffx_cloth_set_begin_step(cloth_set, dt)));
    const ffx_sph_boundary_passes *passes =
        FFX_IF_DEVICE(on_device, &ffx_coupling_device_passes, &ffx_sph_boundary_cpu_passes);
    const ffx_status status = ffx_sph_advance(sph, particles, boundary_of(cloth_set), passes, dt);
    const ffx_status ended = ffx_cloth_set_end_step(cloth_set);
    if (on_device) { /* Count the cloths' time as contact, as the CPU does. */
        cloth_set->seconds =
            FFX_IF_DEVICE(on_device, ffx_gpu_cloths_seconds(cloth_set->group.device), 0);
        sph->stages.seconds[FFX_SPH_STAGE_CONTACT] += cloth_set->seconds;
    }
    record_step(coupling, sph->stats.substeps, sph->stats.advanced, &sph->stages, stage_names);
    return status != FFX_OK ? status : ended;
}

ffx_status ffx_coupling_step_flip(ffx_coupling *coupling, ffx_flip *flip, ffx_particles *particles,
                                  double dt)
{
    FFX_ENTER();
    FFX_REQUIRE(coupling);
    FFX_TRY(ffx_flip_check_step(flip, particles, dt));
    if (coupling->config.method != default_config.method)
        return ffx_fail(FFX_ERROR_UNSUPPORTED, "method is FFX_COUPLING_CCD, which is for SPH; FLIP "
                                               "has one method, so leave it at its default");
    if (coupling->config.sample_spacing != 0)
        return ffx_fail(FFX_ERROR_UNSUPPORTED,
                        "sample_spacing is %g m, but FLIP takes no samples; set it to 0",
                        coupling->config.sample_spacing);
    ffx_cloth_set *cloth_set = &coupling->cloth_set;
    FFX_TRY(check_has_3d(particles));
    flip->stats = (ffx_flip_stats){.converged = 1};
    FFX_TRY(open_step(coupling, 0, coupling->config.friction, dt));
    FFX_TRY(ffx_cloth_set_begin_step(cloth_set, dt));
    const ffx_status status = ffx_flip_advance(flip, particles, boundary_of(cloth_set), dt);
    const ffx_status ended = ffx_cloth_set_end_step(cloth_set);
    record_step(coupling, flip->stats.substeps, flip->stats.advanced, &flip->stages,
                flip_stage_names);
    return status != FFX_OK ? status : ended;
}

ffx_status ffx_coupling_step_cloth(ffx_coupling *coupling, double dt)
{
    FFX_ENTER();
    FFX_REQUIRE(coupling);
    FFX_TRY(ffx_check_not_negative("dt", dt));
    ffx_cloth_set *cloth_set = &coupling->cloth_set;
    ffx_stages_start(&coupling->stages);
    FFX_TRY(open_step(coupling, 0, 0, dt));
    cloth_set->group.progress.done = 0;
    const ffx_status status = ffx_cloth_group_step(&cloth_set->group, dt);
    coupling->stats.advanced = cloth_set->group.progress.done;
    ffx_stages_lap(&coupling->stages, stage_named("cloth"));
    return status;
}

FFX_DEFINE_STATS_CALL(coupling)
FFX_DEFINE_STAGE_CALLS(coupling, stage_names)
