/* A set's attributes: named values on each particle. */
#include "particles/particles.h"

#include <math.h>
#include <string.h>

const ffx_attribute *ffx_particles_find_attribute(const ffx_particles *set, const char *name)
{
    return ffx_attributes_find(&set->attributes, name);
}

ffx_status ffx_particles_ensure_attribute(ffx_particles *set, const char *name, int components,
                                          ffx_attribute **attribute)
{
    const ffx_attribute *found = ffx_particles_find_attribute(set, name);
    if (!found || found->components != components)
        FFX_TRY(ffx_particles_write_access(set));
    return ffx_attributes_ensure(set->handle.context, &set->attributes, set->capacity, name,
                                 components, attribute);
}

ffx_status ffx_particles_set_attribute(ffx_particles *particles, const char *name,
                                       int32_t components, const float *values, size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_particles_write_access(particles));
    return ffx_attributes_set(particles->handle.context, &particles->attributes, particles->count,
                              particles->capacity, name, components, values, count);
}

ffx_status ffx_particles_get_attribute(const ffx_particles *particles, const char *name,
                                       float *values, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    ffx_particle_view view;
    FFX_TRY(ffx_particles_read_access(particles, FFX_ATTRIBUTES, &view));
    return ffx_attributes_get(particles->handle.context, view.attributes, view.count, name, values,
                              capacity);
}

ffx_status ffx_particles_get_attribute_components(const ffx_particles *particles, const char *name,
                                                  int32_t *components)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    return ffx_attributes_get_components(&particles->attributes, name, components);
}

ffx_status ffx_particles_remove_attribute(ffx_particles *particles, const char *name)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_particles_write_access(particles));
    return ffx_attributes_remove(&particles->attributes, name);
}

const char *ffx_particles_attribute_name(const ffx_particles *particles, size_t index)
{
    return particles ? ffx_attributes_name(&particles->attributes, index) : NULL;
}

ffx_status ffx_particles_recover(ffx_particles *set, ffx_status status)
{
    if (status != FFX_ERROR_UNSTABLE)
        return status;
    FFX_TRY(ffx_particles_write_access(set));
    for (size_t a = 0; a < set->attributes.count; a++) {
        const ffx_attribute *attribute = &set->attributes.list[a];
        const bool warm_start = ffx_attribute_is_reserved(attribute->name) &&
                                strcmp(attribute->name, FFX_DELAY_ATTRIBUTE) != 0;
        for (int component = 0; component < attribute->components; component++) {
            float *values = attribute->columns[component];
            for (size_t i = 0; i < set->count; i++)
                values[i] = warm_start || !isfinite(values[i]) ? 0 : values[i];
        }
    }
    return status;
}
