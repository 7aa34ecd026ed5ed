/* The table of attributes, and the checks and copies of the public attribute calls. */
#include "storage/attributes.h"

#include "core/memory.h"
#include "exec/parallel.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool ffx_attribute_is_reserved(const char *name)
{
    return strncmp(name, "ffx.", 4) == 0;
}

static ffx_status check_name(const char *name)
{
    FFX_REQUIRE(name);
    if (name[0] == '\0' || strlen(name) >= FFX_MAX_NAME)
        return ffx_fail(FFX_ERROR_ARGUMENT, "name is \"%.64s\" but must have 1 to %d bytes", name,
                        FFX_MAX_NAME - 1);
    if (ffx_attribute_is_reserved(name))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "name is \"%s\", but names that start with \"ffx.\" are reserved", name);
    return FFX_OK;
}

static size_t index_of(const ffx_attributes *table, const char *name)
{
    size_t index = 0;
    while (index < table->count && strcmp(table->list[index].name, name) != 0)
        index++;
    return index;
}

const ffx_attribute *ffx_attributes_find(const ffx_attributes *table, const char *name)
{
    const size_t index = index_of(table, name);
    return index < table->count ? &table->list[index] : NULL;
}

static ffx_status check_exists(const ffx_attributes *table, const char *name)
{
    FFX_TRY(check_name(name));
    if (!ffx_attributes_find(table, name))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "there is no attribute \"%s\"; set it, or first run the step that "
                        "writes it",
                        name);
    return FFX_OK;
}

static void free_columns(ffx_attribute *attribute)
{
    for (int component = 0; component < attribute->components; component++)
        ffx_free(attribute->columns[component]);
}

ffx_status ffx_attributes_ensure(ffx_context *context, ffx_attributes *table, size_t room,
                                 const char *name, int components, ffx_attribute **attribute)
{
    const size_t index = index_of(table, name);
    if (index == FFX_MAX_ATTRIBUTES)
        return ffx_fail(FFX_ERROR_LIMIT, "\"%s\" would pass the limit of %d attributes; remove one",
                        name, FFX_MAX_ATTRIBUTES);
    ffx_attribute *slot = &table->list[index];
    if (slot->components != components) {
        ffx_attribute made = {.components = components};
        snprintf(made.name, sizeof made.name, "%s", name);
        for (int component = 0; component < components; component++) {
            if (FFX_RESERVE(context, made.columns[component], room) != FFX_OK) {
                free_columns(&made);
                return FFX_ERROR_MEMORY;
            }
        }
        free_columns(slot);
        *slot = made;
        table->count += index == table->count;
    }
    *attribute = slot;
    return FFX_OK;
}

void ffx_attributes_free(ffx_attributes *table)
{
    for (size_t a = 0; a < table->count; a++)
        free_columns(&table->list[a]);
}

/* A transposition between the caller's interleaved values and an attribute's columns. */
typedef struct copy_job {
    const ffx_attribute *attribute;
    const float *from;
    float *to;
} copy_job;

static void store_values(const void *job, ffx_range range)
{
    const copy_job copy = *(const copy_job *)job;
    const size_t stride = (size_t)copy.attribute->components;
    for (size_t i = range.begin; i < range.end; i++)
        for (size_t component = 0; component < stride; component++)
            copy.attribute->columns[component][i] = copy.from[i * stride + component];
}

static void load_values(const void *job, ffx_range range)
{
    const copy_job copy = *(const copy_job *)job;
    const size_t stride = (size_t)copy.attribute->components;
    for (size_t i = range.begin; i < range.end; i++)
        for (size_t component = 0; component < stride; component++)
            copy.to[i * stride + component] = copy.attribute->columns[component][i];
}

ffx_status ffx_attributes_set(ffx_context *context, ffx_attributes *table, size_t points,
                              size_t room, const char *name, int32_t components,
                              const float *values, size_t count)
{
    FFX_TRY(check_name(name));
    FFX_TRY(ffx_check_range("components", components, 1, FFX_MAX_COMPONENTS));
    const size_t stride = (size_t)components;
    if (count != points * stride)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "values has %zu floats, but %zu points with %d components need %zu", count,
                        points, components, points * stride);
    FFX_TRY(ffx_check_capacity("values", values, count, count));
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return ffx_fail(FFX_ERROR_ARGUMENT, "values[%zu] is %g but must be finite", i,
                            values[i]);

    ffx_attribute *attribute;
    FFX_TRY(ffx_attributes_ensure(context, table, room, name, components, &attribute));
    const copy_job job = {.attribute = attribute, .from = values};
    ffx_parallel_for(context, 0, points, count / 8, store_values, &job);
    return FFX_OK;
}

ffx_status ffx_attributes_get(const ffx_context *context, const ffx_attributes *table,
                              size_t points, const char *name, float *values, size_t capacity)
{
    FFX_TRY(check_exists(table, name));
    const ffx_attribute *attribute = &table->list[index_of(table, name)];
    const size_t stride = (size_t)attribute->components;
    FFX_TRY(ffx_check_capacity("values", values, capacity, points * stride));
    const copy_job job = {.attribute = attribute, .to = values};
    ffx_parallel_for(context, 0, points, points * stride / 8, load_values, &job);
    return FFX_OK;
}

ffx_status ffx_attributes_get_components(const ffx_attributes *table, const char *name,
                                         int32_t *components)
{
    FFX_REQUIRE(components);
    FFX_TRY(check_exists(table, name));
    *components = table->list[index_of(table, name)].components;
    return FFX_OK;
}

ffx_status ffx_attributes_remove(ffx_attributes *table, const char *name)
{
    FFX_TRY(check_exists(table, name));
    size_t index = index_of(table, name);
    free_columns(&table->list[index]);
    for (table->count--; index < table->count; index++)
        table->list[index] = table->list[index + 1];
    table->list[index] = (ffx_attribute){0};
    return FFX_OK;
}

const char *ffx_attributes_name(const ffx_attributes *table, size_t index)
{
    for (size_t a = 0; a < table->count; a++)
        if (!ffx_attribute_is_reserved(table->list[a].name) && index-- == 0)
            return table->list[a].name;
    return NULL;
}
