/* Buffered output to a file, which is written whole or not at all. */
#ifndef FFX_IO_OUTPUT_H
#define FFX_IO_OUTPUT_H

#include "core/context.h"
#include "platform/file.h"

#include <string.h>

enum {
    FFX_OUTPUT_BUFFER = 1 << 18, /* Bytes. */
    FFX_OUTPUT_LINE = 1 << 10,   /* The text of ffx_output_text must be shorter. */
    FFX_OUTPUT_ROW = 80,         /* A row of ffx_output_rows must be shorter. */
};

/* After a failure, an output drops what it is given, so a writer need not check each call. */
typedef struct ffx_output {
    const ffx_context *context;
    char *buffer;
    size_t used;
    const ffx_replacement *file;
    int error; /* The errno of the first failure, or 0. */
} ffx_output;

typedef void ffx_writer(ffx_output *output, const void *content);

/* Makes `path` hold what `writer` writes, in the "C" locale. On failure an earlier
 * file stays as it was and nothing else is left. A symbolic link is followed. A new file's
 * permissions follow the umask, and a replaced one keeps its own. */
ffx_status ffx_write_file(ffx_context *context, const char *path, ffx_writer *writer,
                          const void *content);

void ffx_output_flush(ffx_output *output);

/* `size` is at most FFX_OUTPUT_BUFFER. */
static inline void ffx_output_bytes(ffx_output *output, const void *bytes, size_t size)
{
    if (output->used + size > FFX_OUTPUT_BUFFER)
        ffx_output_flush(output);
    char *to = output->buffer + output->used;
    output->used += size;
    memcpy(to, bytes, size);
}

void ffx_output_text(ffx_output *output, const char *format, ...) FFX_PRINTF_LIKE(2, 3);

/* Formats one row into FFX_OUTPUT_ROW bytes, and returns what snprintf does. */
typedef int ffx_row_format(char *line, const void *content, size_t index);

/* Writes rows 0 to count - 1 in order. They are formatted on the context's threads. */
void ffx_output_rows(ffx_output *output, ffx_row_format *format, const void *content, size_t count);

#endif
