/* Failures: the per-thread message, and the checks that public calls make on their arguments. */
#ifndef FFX_CORE_ERROR_H
#define FFX_CORE_ERROR_H

#include "core/call.h"
#include "platform/compiler.h"

#include <libfluidfx.h>

void ffx_set_error(const char *format, ...) FFX_PRINTF_LIKE(1, 2);

/* Records "call: message" and evaluates to `status`. Not for use on worker threads. */
#define ffx_fail(status, ...) (ffx_set_error(__VA_ARGS__), (ffx_status)(status))

/* A path for a message. A long one loses its middle, which leaves room for the cause after it. */
typedef struct ffx_shown_path {
    char text[512];
} ffx_shown_path;

ffx_shown_path ffx_show_path(const char *path);

#define FFX_TRY(call)                                                                              \
    do {                                                                                           \
        const ffx_status ffx_tried = (call);                                                       \
        if (ffx_tried != FFX_OK)                                                                   \
            return ffx_tried;                                                                      \
    } while (0)

#define FFX_REQUIRE(pointer)                                                                       \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return ffx_fail(FFX_ERROR_ARGUMENT, "%s is NULL", #pointer);                           \
    } while (0)

/* The first check in a call that makes a handle, so that `*output` is NULL after any failure. */
#define FFX_REQUIRE_OUTPUT(output)                                                                 \
    do {                                                                                           \
        FFX_REQUIRE(output);                                                                       \
        *(output) = NULL;                                                                          \
    } while (0)

/* No input may exceed this, so that squares and products of inputs stay finite in a float. */
#define FFX_MAX_MAGNITUDE 1e12f

/* The checks of floats and vectors below also refuse NaN, infinity and anything beyond
 * FFX_MAX_MAGNITUDE. */
ffx_status ffx_check_range(const char *name, double value, double least, double most);
ffx_status ffx_check_positive(const char *name, double value);
ffx_status ffx_check_not_negative(const char *name, double value);
ffx_status ffx_check_vec3(const char *name, ffx_vec3 value);
ffx_status ffx_check_vec3_array(const char *name, const ffx_vec3 *values, size_t count);
/* Checks that a quaternion can be normalised. */
ffx_status ffx_check_rotation(ffx_quat rotation);
/* Checks that the box has a positive extent along each of the first `dimensions` axes. */
ffx_status ffx_check_box(const char *name, ffx_box box, int dimensions);
/* `choices` spells out the values 0 .. count - 1 for the message. */
ffx_status ffx_check_enum(const char *name, int32_t value, int32_t count, const char *choices);
/* Checks that an output array is large enough, and is not NULL unless `needed` is 0. */
ffx_status ffx_check_capacity(const char *name, const void *array, size_t capacity, size_t needed);

#endif
