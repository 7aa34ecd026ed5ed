/* Buffers a writer's output, and formats rows of text in parallel. */
#include "io/output.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "math/vec.h"
#include "platform/c_locale.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* ffx_output_rows cuts the buffer into slices, and each task fills one. */
enum {
    SLICES = 32,
    SLICE_BYTES = FFX_OUTPUT_BUFFER / SLICES,
    SLICE_ROWS = SLICE_BYTES / FFX_OUTPUT_ROW,
    BATCH_ROWS = SLICES * SLICE_ROWS
};

void ffx_output_flush(ffx_output *output)
{
    if (!output->error)
        output->error = ffx_replacement_write(output->file, output->buffer, output->used);
    output->used = 0;
}

void ffx_output_text(ffx_output *output, const char *format, ...)
{
    if (output->used + FFX_OUTPUT_LINE > FFX_OUTPUT_BUFFER)
        ffx_output_flush(output);
    if (output->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(output->buffer + output->used, FFX_OUTPUT_LINE, format, arguments);
    va_end(arguments);
    if (length >= 0 && length < FFX_OUTPUT_LINE)
        output->used += (size_t)length;
    else
        output->error = EOVERFLOW;
}

/* A batch of up to BATCH_ROWS rows, which fit in the buffer even at their longest. */
typedef struct row_batch {
    ffx_row_format *format;
    const void *content;
    ffx_range rows;
    char *buffer;
    size_t *lengths; /* Bytes in each slice, or SIZE_MAX if one of its rows was too long. */
} row_batch;

static void format_slice(const void *job, size_t slice, size_t worker)
{
    (void)worker;
    const row_batch *batch = job;
    const size_t begin = batch->rows.begin + slice * SLICE_ROWS;
    const size_t end = min_z(begin + SLICE_ROWS, batch->rows.end);
    char *text = batch->buffer + slice * SLICE_BYTES;
    ffx_locale workers_locale;
    ffx_locale_reset(&workers_locale);
    size_t used = 0;
    for (size_t row = begin; row < end && used != SIZE_MAX; row++) {
        const int length = batch->format(text + used, batch->content, row);
        used = length >= 0 && length < FFX_OUTPUT_ROW ? used + (size_t)length : SIZE_MAX;
    }
    ffx_locale_restore(&workers_locale);
    batch->lengths[slice] = used;
}

/* Closes the gaps between the slices. */
static void join_slices(ffx_output *output, const size_t lengths[SLICES])
{
    for (size_t slice = 0; slice < SLICES; slice++) {
        if (lengths[slice] == SIZE_MAX) {
            output->error = EOVERFLOW;
            return;
        }
        memmove(output->buffer + output->used, output->buffer + slice * SLICE_BYTES,
                lengths[slice]);
        output->used += lengths[slice];
    }
}

void ffx_output_rows(ffx_output *output, ffx_row_format *format, const void *content, size_t count)
{
    for (size_t first = 0; first < count && !output->error; first += BATCH_ROWS) {
        ffx_output_flush(output);
        size_t lengths[SLICES];
        const row_batch batch = {.format = format,
                                 .content = content,
                                 .rows = {first, min_z(first + BATCH_ROWS, count)},
                                 .buffer = output->buffer,
                                 .lengths = lengths};
        ffx_parallel_tasks(output->context, SLICES, count, format_slice, &batch);
        join_slices(output, lengths);
    }
}

/* Returns an error of platform/file.h. */
static int replace_file(const char *path, ffx_output output, ffx_writer *writer,
                        const void *content)
{
    ffx_replacement file;
    const int error = ffx_replacement_begin(path, &file);
    if (error)
        return error;
    output.file = &file;
    writer(&output, content);
    ffx_output_flush(&output);
    if (!output.error)
        return ffx_replacement_commit(&file);
    ffx_replacement_abandon(&file);
    return output.error;
}

ffx_status ffx_write_file(ffx_context *context, const char *path, ffx_writer *writer,
                          const void *content)
{
    ffx_output output = {.context = context};
    FFX_TRY(FFX_RESERVE(context, output.buffer, FFX_OUTPUT_BUFFER));
    const int error = replace_file(path, output, writer, content);
    ffx_free(output.buffer);
    if (error)
        return ffx_fail(FFX_ERROR_IO, "cannot write \"%s\": %s", ffx_show_path(path).text,
                        ffx_file_error_text(error));
    return FFX_OK;
}
