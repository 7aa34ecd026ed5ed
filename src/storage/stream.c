/* Writes the values of a checkpoint, and reads them back with checks. */
#include "storage/stream.h"

#include "math/simd.h"
#include "math/vec.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Writing */

static void finish_block(ffx_sink *sink, size_t size)
{
    sink->checksum += ffx_xxh64(sink->block, size, (sink->size - 1) / FFX_CHECKSUM_BLOCK);
    if (sink->flush)
        sink->flush(sink->user, sink->block, size);
    else
        sink->block += size;
}

void ffx_put(ffx_sink *sink, const void *bytes, size_t size)
{
    if (!sink->block) {
        sink->size += size;
        return;
    }
    for (size_t done = 0; done < size;) {
        const size_t used = sink->size % FFX_CHECKSUM_BLOCK;
        const size_t part = min_z(size - done, FFX_CHECKSUM_BLOCK - used);
        memcpy(sink->block + used, (const uint8_t *)bytes + done, part);
        done += part;
        sink->size += part;
        if (used + part == FFX_CHECKSUM_BLOCK)
            finish_block(sink, FFX_CHECKSUM_BLOCK);
    }
}

void ffx_sink_close(ffx_sink *sink)
{
    if (sink->block) {
        if (sink->size % FFX_CHECKSUM_BLOCK > 0)
            finish_block(sink, sink->size % FFX_CHECKSUM_BLOCK);
        if (sink->flush)
            sink->flush(sink->user, &sink->checksum, sizeof sink->checksum);
        else
            memcpy(sink->block, &sink->checksum, sizeof sink->checksum);
    }
    sink->size += sizeof sink->checksum;
}

void ffx_put_u32(ffx_sink *sink, uint32_t value)
{
    ffx_put(sink, &value, sizeof value);
}

void ffx_put_u64(ffx_sink *sink, uint64_t value)
{
    ffx_put(sink, &value, sizeof value);
}

void ffx_put_f32(ffx_sink *sink, float value)
{
    ffx_put(sink, &value, sizeof value);
}

void ffx_put_f64(ffx_sink *sink, double value)
{
    ffx_put(sink, &value, sizeof value);
}

void ffx_put_vec3(ffx_sink *sink, ffx_vec3 value)
{
    ffx_put(sink, &value, sizeof value);
}

void ffx_put_name(ffx_sink *sink, const char *name)
{
    ffx_put_u32(sink, (uint32_t)strlen(name));
    ffx_put(sink, name, strlen(name));
}

void ffx_put_sized(ffx_sink *sink, const void *sized, size_t size)
{
    ffx_put_u32(sink, (uint32_t)size);
    ffx_put(sink, (const uint32_t *)sized + 1, size - sizeof(uint32_t));
}

ffx_status ffx_put_handle(ffx_sink *sink, const void *handle, const char *role)
{
    for (uint32_t index = 0; index < sink->handle_list->count; index++) {
        if (sink->handle_list->items[index].handle == handle) {
            ffx_put_u32(sink, index);
            return FFX_OK;
        }
    }
    return ffx_fail(FFX_ERROR_ARGUMENT, "it has a %s that is not listed; list that too", role);
}

void ffx_put_rows(ffx_sink *sink, ffx_row_packer *pack, const void *items, size_t count,
                  size_t row_size)
{
    if (!sink->block) {
        sink->size += count * row_size;
        return;
    }
    _Alignas(16) uint8_t rows[4096];
    const size_t most = sizeof rows / row_size;
    for (size_t first = 0; first < count; first += most) {
        const size_t part = min_z(count - first, most);
        pack(rows, items, first, part);
        ffx_put(sink, rows, part * row_size);
    }
}

/* Reading */

ffx_status ffx_source_fail(ffx_source *source, ffx_status status, const char *format, ...)
{
    if (source->status == FFX_OK) {
        source->status = status;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(source->problem, sizeof source->problem, format, arguments);
        va_end(arguments);
    }
    return source->status;
}

const uint8_t *ffx_get(ffx_source *source, const char *what, uint64_t count, size_t size)
{
    if (count > (size_t)(source->end - source->next) / size)
        ffx_source_fail(source, FFX_ERROR_FORMAT, "it is too short to hold %s", what);
    if (source->status != FFX_OK)
        return NULL;
    const uint8_t *first = source->next;
    source->next += count * size;
    return first;
}

void ffx_get_unchecked(ffx_source *source, const char *what, void *value, size_t size)
{
    const uint8_t *bytes = ffx_get(source, what, 1, size);
    if (bytes)
        memcpy(value, bytes, size);
    else
        memset(value, 0, size);
}

/* Whether any magnitude exceeds `most` or is NaN. Without their sign bits, floats compare as their
 * bits do, and NaN is above them all. */
static bool floats_exceed(const uint8_t *bytes, size_t count, float most)
{
    typedef int32_t unaligned_word __attribute__((aligned(1), may_alias));
    const unaligned_word *words = (const unaligned_word *)bytes;
    int32_t limit, beyond = 0;
    memcpy(&limit, &most, sizeof limit);
    FFX_PRAGMA(omp simd reduction(| : beyond))
    for (size_t i = 0; i < count; i++)
        beyond |= limit - (words[i] & INT32_MAX);
    return beyond < 0;
}

const uint8_t *ffx_get_floats(ffx_source *source, const char *what, uint64_t count, float most)
{
    const uint8_t *bytes = ffx_get(source, what, count, sizeof(float));
    if (!bytes || !floats_exceed(bytes, count, most))
        return bytes;
    ffx_source_fail(source, FFX_ERROR_FORMAT, "a value of %s is NaN or beyond %g", what, most);
    return NULL;
}

static uint64_t check_at_most(ffx_source *source, const char *what, uint64_t value, uint64_t most)
{
    if (value <= most)
        return value;
    ffx_source_fail(source, FFX_ERROR_FORMAT, "%s is %" PRIu64 " but must be at most %" PRIu64,
                    what, value, most);
    return 0;
}

static double check_between(ffx_source *source, const char *what, double value, double least,
                            double most)
{
    if (value >= least && value <= most)
        return value;
    ffx_source_fail(source, FFX_ERROR_FORMAT, "%s is %g but must lie between %g and %g", what,
                    value, least, most);
    return 0;
}

uint32_t ffx_get_u32(ffx_source *source, const char *what, uint32_t most)
{
    uint32_t value;
    ffx_get_unchecked(source, what, &value, sizeof value);
    return (uint32_t)check_at_most(source, what, value, most);
}

uint64_t ffx_get_u64(ffx_source *source, const char *what, uint64_t most)
{
    uint64_t value;
    ffx_get_unchecked(source, what, &value, sizeof value);
    return check_at_most(source, what, value, most);
}

float ffx_get_f32(ffx_source *source, const char *what, float least, float most)
{
    float value;
    ffx_get_unchecked(source, what, &value, sizeof value);
    return (float)check_between(source, what, value, least, most);
}

double ffx_get_f64(ffx_source *source, const char *what, double least, double most)
{
    double value;
    ffx_get_unchecked(source, what, &value, sizeof value);
    return check_between(source, what, value, least, most);
}

ffx_vec3 ffx_get_vec3(ffx_source *source, const char *what, float most)
{
    ffx_vec3 value = {0};
    const uint8_t *bytes = ffx_get_floats(source, what, 3, most);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return value;
}

void ffx_get_name(ffx_source *source, char name[FFX_MAX_NAME])
{
    const size_t length = ffx_get_u32(source, "the length of a name", FFX_MAX_NAME - 1);
    const uint8_t *bytes = ffx_get(source, "a name", length, 1);
    memset(name, 0, FFX_MAX_NAME);
    if (bytes && length > 0 && !memchr(bytes, 0, length))
        memcpy(name, bytes, length);
    else
        ffx_source_fail(source, FFX_ERROR_FORMAT, "a name is empty or holds a zero");
}

void ffx_get_sized(ffx_source *source, const char *what, void *sized, size_t size)
{
    const uint32_t theirs = ffx_get_u32(source, what, UINT32_MAX), head = sizeof theirs;
    if (theirs < head || theirs > size || theirs % head != 0)
        ffx_source_fail(source, FFX_ERROR_FORMAT,
                        "%s has %u bytes, but this release knows %zu; if a later one wrote it, "
                        "use that",
                        what, theirs, size);
    const uint8_t *fields = ffx_get(source, what, theirs - head, 1);
    memset(sized, 0, size);
    *(uint32_t *)sized = fields ? theirs : head;
    if (fields)
        memcpy((uint32_t *)sized + 1, fields, theirs - head);
}

void *ffx_get_handle(ffx_source *source, const ffx_saver *saver)
{
    const uint32_t index = ffx_get_u32(source, "a reference", UINT32_MAX);
    if (index >= source->handle_list->count || source->handle_list->items[index].saver != saver)
        ffx_source_fail(source, FFX_ERROR_FORMAT, "it refers to record %u, which is not %s", index,
                        saver->noun);
    return source->status == FFX_OK ? source->handle_list->items[index].handle : NULL;
}
