/* Named per-particle values. */
#include "particles/particles.h"

const ffx_attribute *ffx_particles_find_attribute(const ffx_particles *set, const char *name)
{
    return ffx_attributes_find(&set->attributes, name);
}

ffx_status ffx_particles_ensure_attribute(ffx_particles *set, const char *name, int components,
                                          ffx_attribute **attribute)
{
    const ffx_attribute *found = ffx_particles_find_attribute(set, name);
    if (!found || found->components != components)
        FFX_TRY(ffx_particles_reclaim(set));
    return ffx_attributes_ensure(set->handle.context, &set->attributes, set->capacity, name,
                                 components, attribute);
}

ffx_status ffx_particles_set_attribute(ffx_particles *particles, const char *name,
                                       int32_t components, const float *values, size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_particles_reclaim(particles));
    return ffx_attributes_set(particles->handle.context, &particles->attributes, particles->count,
                              particles->capacity, name, components, values, count);
}

ffx_status ffx_particles_get_attribute(const ffx_particles *particles, const char *name,
                                       float *values, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_TRY(ffx_particles_fetch(particles, FFX_ATTRIBUTES));
    return ffx_attributes_get(particles->handle.context, &particles->attributes, particles->count,
                              name, values, capacity);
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
    FFX_TRY(ffx_particles_reclaim(particles));
    return ffx_attributes_remove(&particles->attributes, name);
}

const char *ffx_particles_attribute_name(const ffx_particles *particles, size_t index)
{
    return particles ? ffx_attributes_name(&particles->attributes, index) : NULL;
}
