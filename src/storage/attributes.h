/* Named values on the particles of a set or the vertices of a mesh: a column per component. */
#ifndef FFX_STORAGE_ATTRIBUTES_H
#define FFX_STORAGE_ATTRIBUTES_H

#include "core/context.h"

enum {
    FFX_MAX_ATTRIBUTES = 32,
    FFX_MAX_COMPONENTS = 9,
    FFX_MAX_NAME = 64,
};

typedef struct ffx_attribute {
    char name[FFX_MAX_NAME];
    int components;
    float *columns[FFX_MAX_COMPONENTS];
} ffx_attribute;

/* A zeroed table is empty and ready for use. */
typedef struct ffx_attributes {
    ffx_attribute list[FFX_MAX_ATTRIBUTES];
    size_t count;
} ffx_attributes;

/* NULL if the table has no such attribute. Reserved names are found too. */
const ffx_attribute *ffx_attributes_find(const ffx_attributes *table, const char *name);

/* Finds an attribute, or creates it with `room` zeros in each column. One with another number of
 * components is replaced. The pointer is valid until an attribute is removed. */
ffx_status ffx_attributes_ensure(ffx_context *context, ffx_attributes *table, size_t room,
                                 const char *name, int components, ffx_attribute **attribute);

void ffx_attributes_free(ffx_attributes *table);

/* The bodies of the public attribute calls. The table's owner has `points` points, and a capacity
 * of `room` points. */
ffx_status ffx_attributes_set(ffx_context *context, ffx_attributes *table, size_t points,
                              size_t room, const char *name, int32_t components,
                              const float *values, size_t count);
ffx_status ffx_attributes_get(const ffx_context *context, const ffx_attributes *table,
                              size_t points, const char *name, float *values, size_t capacity);
ffx_status ffx_attributes_get_components(const ffx_attributes *table, const char *name,
                                         int32_t *components);
ffx_status ffx_attributes_remove(ffx_attributes *table, const char *name);
const char *ffx_attributes_name(const ffx_attributes *table, size_t index);

/* Whether the name is one of the library's own, which start with "ffx.". */
bool ffx_attribute_is_reserved(const char *name);

#endif
