/* The per-thread message, and the checks on arguments. */
#include "core/error.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[5120]; /* A driver's build log needs the most. */

const char *ffx_last_error(void)
{
    return message;
}

void ffx_set_error(const char *format, ...)
{
    const char *call = ffx_running_call()->name;
    const int prefix = snprintf(message, sizeof message, "%s: ", call ? call : "libfluidfx");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + prefix, sizeof message - (size_t)prefix, format, arguments);
    va_end(arguments);
}

static bool continues_utf8(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

ffx_shown_path ffx_show_path(const char *path)
{
    ffx_shown_path shown;
    const size_t length = strlen(path);
    if (length < sizeof shown.text) {
        memcpy(shown.text, path, length + 1);
        return shown;
    }
    size_t head = (sizeof shown.text - sizeof "...") / 2, tail = length - head;
    while (head > 0 && continues_utf8(path[head]))
        head--;
    while (continues_utf8(path[tail]))
        tail++;
    snprintf(shown.text, sizeof shown.text, "%.*s...%s", (int)head, path, path + tail);
    return shown;
}

ffx_status ffx_check_range(const char *name, double value, double least, double most)
{
    least = fmax(least, -FFX_MAX_MAGNITUDE);
    most = fmin(most, FFX_MAX_MAGNITUDE);
    if (!(value >= least && value <= most))
        return ffx_fail(FFX_ERROR_ARGUMENT, "%s is %g but must lie between %g and %g", name, value,
                        least, most);
    return FFX_OK;
}

ffx_status ffx_check_positive(const char *name, double value)
{
    if (!(value > 0 && value <= FFX_MAX_MAGNITUDE))
        return ffx_fail(FFX_ERROR_ARGUMENT, "%s is %g but must be positive and at most %g", name,
                        value, FFX_MAX_MAGNITUDE);
    return FFX_OK;
}

ffx_status ffx_check_not_negative(const char *name, double value)
{
    return ffx_check_range(name, value, 0, FFX_MAX_MAGNITUDE);
}

static bool is_within_max_magnitude(ffx_vec3 v)
{
    return fabsf(v.x) <= FFX_MAX_MAGNITUDE && fabsf(v.y) <= FFX_MAX_MAGNITUDE &&
           fabsf(v.z) <= FFX_MAX_MAGNITUDE;
}

ffx_status ffx_check_rotation(ffx_quat rotation)
{
    const double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    const double length = sqrt(x * x + y * y + z * z + w * w);
    if (!(length > 0 && isfinite(length)))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "rotation is (%g, %g, %g, %g) but must be finite and not zero; no rotation "
                        "is (0, 0, 0, 1)",
                        x, y, z, w);
    return FFX_OK;
}

ffx_status ffx_check_vec3(const char *name, ffx_vec3 value)
{
    if (!is_within_max_magnitude(value))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "%s is (%g, %g, %g) but must be finite, with no component beyond %g", name,
                        value.x, value.y, value.z, FFX_MAX_MAGNITUDE);
    return FFX_OK;
}

ffx_status ffx_check_vec3_array(const char *name, const ffx_vec3 *values, size_t count)
{
    FFX_TRY(ffx_check_capacity(name, values, count, count));
    for (size_t i = 0; i < count; i++) {
        if (!is_within_max_magnitude(values[i])) {
            char element[96];
            snprintf(element, sizeof element, "%s[%zu]", name, i);
            return ffx_check_vec3(element, values[i]);
        }
    }
    return FFX_OK;
}

ffx_status ffx_check_box(const char *name, ffx_box box, int dimensions)
{
    FFX_TRY(ffx_check_vec3(name, box.lower));
    FFX_TRY(ffx_check_vec3(name, box.upper));
    if (box.lower.x < box.upper.x && box.lower.y < box.upper.y &&
        (dimensions < 3 || box.lower.z < box.upper.z))
        return FFX_OK;
    return ffx_fail(FFX_ERROR_ARGUMENT,
                    "%s runs from (%g, %g, %g) to (%g, %g, %g), but its upper corner must exceed "
                    "its lower one along %s",
                    name, box.lower.x, box.lower.y, box.lower.z, box.upper.x, box.upper.y,
                    box.upper.z, dimensions < 3 ? "x and y" : "x, y and z");
}

ffx_status ffx_check_enum(const char *name, int32_t value, int32_t count, const char *choices)
{
    if (value < 0 || value >= count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "%s is %d but must be %s", name, value, choices);
    return FFX_OK;
}

ffx_status ffx_check_capacity(const char *name, const void *array, size_t capacity, size_t needed)
{
    if (capacity < needed)
        return ffx_fail(FFX_ERROR_CAPACITY, "%s has a capacity of %zu but needs %zu", name,
                        capacity, needed);
    if (needed > 0 && !array)
        return ffx_fail(FFX_ERROR_ARGUMENT, "%s is NULL", name);
    return FFX_OK;
}
