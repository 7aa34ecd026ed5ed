/* Named per-particle values. */
#include "particles/particles.h"

#include "core/memory.h"
#include "core/parallel.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_reserved(const char *name)
{
    return strncmp(name, "ffx.", 4) == 0;
}

static ffx_status check_name(const char *name)
{
    FFX_REQUIRE(name);
    if (name[0] == '\0' || strnlen(name, FFX_MAX_NAME) == FFX_MAX_NAME)
        return ffx_fail(FFX_ERROR_ARGUMENT, "name is \"%.64s\" but must have 1 to %d bytes", name,
                        FFX_MAX_NAME - 1);
    if (is_reserved(name))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "name is \"%s\", but names that start with \"ffx.\" are reserved", name);
    return FFX_OK;
}

static size_t index_of(const ffx_particles *set, const char *name)
{
    size_t index = 0;
    while (index < set->attribute_count && strcmp(set->attributes[index].name, name) != 0)
        index++;
    return index;
}

const ffx_attribute *ffx_particles_find_attribute(const ffx_particles *set, const char *name)
{
    const size_t index = index_of(set, name);
    return index < set->attribute_count ? &set->attributes[index] : NULL;
}

static ffx_status check_exists(const ffx_particles *particles, const char *name)
{
    FFX_REQUIRE(particles);
    FFX_TRY(check_name(name));
    if (!ffx_particles_find_attribute(particles, name))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "the set has no attribute \"%s\"; set it, or first run the step that "
                        "writes it",
                        name);
    return FFX_OK;
}

static void free_columns(ffx_attribute *attribute)
{
    for (int component = 0; component < attribute->components; component++)
        ffx_free(attribute->columns[component]);
}

ffx_status ffx_particles_ensure_attribute(ffx_particles *set, const char *name, int components,
                                          ffx_attribute **attribute)
{
    const size_t index = index_of(set, name);
    if (index == FFX_MAX_ATTRIBUTES)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "\"%s\" would pass the limit of %d attributes in a set; remove one", name,
                        FFX_MAX_ATTRIBUTES);
    ffx_attribute *slot = &set->attributes[index];
    if (slot->components != components) {
        ffx_attribute made = {.components = components};
        snprintf(made.name, sizeof made.name, "%s", name);
        for (int component = 0; component < components; component++) {
            if (FFX_RESERVE(set->handle.context, made.columns[component], set->capacity) !=
                FFX_OK) {
                free_columns(&made);
                return FFX_ERROR_MEMORY;
            }
        }
        free_columns(slot);
        *slot = made;
        set->attribute_count += index == set->attribute_count;
    }
    *attribute = slot;
    return FFX_OK;
}

ffx_status ffx_particles_set_attribute(ffx_particles *particles, const char *name,
                                       int32_t components, const float *values, size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_TRY(check_name(name));
    FFX_TRY(ffx_check_range("components", components, 1, FFX_MAX_COMPONENTS));
    const size_t stride = (size_t)components;
    if (count != particles->count * stride)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "values has %zu floats, but %zu particles with %d components need %zu",
                        count, particles->count, components, particles->count * stride);
    FFX_TRY(ffx_check_capacity("values", values, count, count));
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return ffx_fail(FFX_ERROR_ARGUMENT, "values[%zu] is %g but must be finite", i,
                            values[i]);

    ffx_attribute *attribute;
    FFX_TRY(ffx_particles_ensure_attribute(particles, name, components, &attribute));
    FFX_PARALLEL_FOR(particles->handle.context, count / 8)
    for (size_t i = 0; i < particles->count; i++)
        for (size_t component = 0; component < stride; component++)
            attribute->columns[component][i] = values[i * stride + component];
    return FFX_OK;
}

ffx_status ffx_particles_get_attribute(const ffx_particles *particles, const char *name,
                                       float *values, size_t capacity)
{
    FFX_ENTER();
    FFX_TRY(check_exists(particles, name));
    const ffx_attribute *attribute = &particles->attributes[index_of(particles, name)];
    const size_t stride = (size_t)attribute->components;
    FFX_TRY(ffx_check_capacity("values", values, capacity, particles->count * stride));
    FFX_PARALLEL_FOR(particles->handle.context, particles->count * stride / 8)
    for (size_t i = 0; i < particles->count; i++)
        for (size_t component = 0; component < stride; component++)
            values[i * stride + component] = attribute->columns[component][i];
    return FFX_OK;
}

ffx_status ffx_particles_get_attribute_components(const ffx_particles *particles, const char *name,
                                                  int32_t *components)
{
    FFX_ENTER();
    FFX_REQUIRE(components);
    FFX_TRY(check_exists(particles, name));
    *components = particles->attributes[index_of(particles, name)].components;
    return FFX_OK;
}

ffx_status ffx_particles_remove_attribute(ffx_particles *particles, const char *name)
{
    FFX_ENTER();
    FFX_TRY(check_exists(particles, name));
    size_t index = index_of(particles, name);
    free_columns(&particles->attributes[index]);
    for (particles->attribute_count--; index < particles->attribute_count; index++)
        particles->attributes[index] = particles->attributes[index + 1];
    particles->attributes[index] = (ffx_attribute){0};
    return FFX_OK;
}

const char *ffx_particles_attribute_name(const ffx_particles *particles, size_t index)
{
    for (size_t a = 0; particles && a < particles->attribute_count; a++)
        if (!is_reserved(particles->attributes[a].name) && index-- == 0)
            return particles->attributes[a].name;
    return NULL;
}
