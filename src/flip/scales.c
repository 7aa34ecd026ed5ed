/* Resolves FLIP's settings for a particle set: the cell size, the time scales and the domain. */
#include "flip/flip.h"

#include "geometry/shape.h"

/* The acceleration that sets the scene's time scale, also where there is no gravity. */
static float typical_acceleration(ffx_vec3 gravity)
{
    const float g = v3_length(gravity);
    return g > 0 ? g : FFX_STANDARD_GRAVITY;
}

static ffx_status resolve_domain(const ffx_box *domain, flip_scales *scales)
{
    const float h = scales->cell_size;
    FFX_TRY(ffx_check_box("domain", *domain, scales->dimensions));
    float extent[3] = {0};
    for (int axis = 0; axis < scales->dimensions; axis++) {
        const float length = v3_get(domain->upper, axis) - v3_get(domain->lower, axis);
        if (length < 2 * scales->clearance)
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "domain is %g m across, which is too narrow for particles that keep %g "
                            "m from its walls",
                            length, scales->clearance);
        /* An upper wall within 0.01 cells of a grid line, as by rounding, counts as on it. */
        const float cells = length / h;
        extent[axis] = fabsf(cells - roundf(cells)) < 0.01f ? max_f(roundf(cells), 1) : cells;
    }
    scales->frame = ffx_grid_frame_of(scales->dimensions, h, domain->lower, extent);
    scales->particle_bounds = box_expand(*domain, -scales->clearance);
    if (scales->dimensions == 2)
        scales->particle_bounds.lower.z = scales->particle_bounds.upper.z = 0;
    return FFX_OK;
}

ffx_status ffx_flip_check_extent(const flip_scales *scales)
{
    const ffx_grid_axis *axes = scales->frame.axes;
    const float cells = max_f(max_f(axes[0].extent, axes[1].extent), axes[2].extent);
    if (cells > MAX_CELLS_ALONG)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "domain is %g m long, which is over %d cells of %g m; shrink it",
                        cells * scales->cell_size, MAX_CELLS_ALONG, scales->cell_size);
    return FFX_OK;
}

ffx_status ffx_flip_resolve_scales(const ffx_flip_config *config, const ffx_particles *set,
                                   flip_scales *scales)
{
    const float spacing = set->config.spacing;
    const float h = config->cell_size > 0 ? config->cell_size : 2 * spacing;
    if (h < 0.999f * spacing || h > 16.001f * spacing)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "cell_size is %g m but must be 1 to 16 times the particle spacing of %g m",
                        h, spacing);
    if (config->particle_radius > spacing)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "particle_radius is %g m but must not exceed the particle spacing of %g m",
                        config->particle_radius, spacing);
    *scales = (flip_scales){
        .dimensions = set->config.dimensions,
        .cell_size = h,
        .radius = config->particle_radius > 0 ? config->particle_radius : 0.4f * spacing,
        .particle_volume = powf(spacing / h, (float)set->config.dimensions),
        .wall_error = 0.5f * spacing / h,
        .gravity = ffx_particles_flatten(set, config->gravity),
    };
    scales->cell_mass = ffx_particle_mass(set) / scales->particle_volume;
    scales->clearance = config->push_apart_passes > 0 ? scales->radius : spacing / 20;
    scales->wave_time = sqrtf(h / typical_acceleration(scales->gravity));
    scales->pic_time = config->pic_time > 0 ? config->pic_time : 5 * scales->wave_time;

    return resolve_domain(&config->domain, scales);
}
