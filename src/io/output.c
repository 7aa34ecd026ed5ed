#include "io/output.h"

#include "core/memory.h"
#include "core/stages.h"
#include "exec/parallel.h"
#include "math/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40, /* As in Linux. */
    MAX_ATTEMPTS = 100,
    SLICES = 32, /* Of the buffer, for threads to fill. */
    SLICE_BYTES = FFX_OUTPUT_BUFFER / SLICES,
    SLICE_ROWS = SLICE_BYTES / FFX_OUTPUT_ROW,
    NOT_A_FILE = -1, /* Beside the values of errno, which the functions below return. */
};

void ffx_output_flush(ffx_output *output)
{
    for (size_t done = 0; done < output->used && !output->error;) {
        const ssize_t written = write(output->file, output->buffer + done, output->used - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            output->error = written == 0 ? EIO : errno;
    }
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

/* Returns the length, or SIZE_MAX if a row did not fit. */
static size_t fill_slice(char *slice, ffx_row_format *format, const void *content, ffx_range rows)
{
    size_t used = 0;
    for (size_t row = rows.begin; row < rows.end; row++) {
        const int length = format(slice + used, content, row);
        if (length < 0 || length >= FFX_OUTPUT_ROW)
            return SIZE_MAX;
        used += (size_t)length;
    }
    return used;
}

void ffx_output_rows(ffx_output *output, ffx_row_format *format, const void *content, size_t count)
{
    const locale_t plain = uselocale((locale_t)0);
    for (size_t first = 0; first < count && !output->error; first += (size_t)SLICES * SLICE_ROWS) {
        ffx_output_flush(output);
        size_t lengths[SLICES];
        FFX_PARALLEL_TASKS(output->context, count)
        for (size_t slice = 0; slice < SLICES; slice++) {
            const size_t begin = first + slice * SLICE_ROWS;
            const locale_t own = uselocale(plain); /* Each thread has its own. */
            lengths[slice] = fill_slice(output->buffer + slice * SLICE_BYTES, format, content,
                                        (ffx_range){begin, min_z(begin + SLICE_ROWS, count)});
            uselocale(own);
        }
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
}

/* Makes `path` the path of `name` as seen from the folder that `path` lies in. */
static int move_beside(char path[PATH_MAX], const char *name)
{
    const char *slash = strrchr(path, '/');
    const size_t kept = slash && name[0] != '/' ? (size_t)(slash + 1 - path) : 0;
    const size_t size = strlen(name) + 1;
    if (kept + size > PATH_MAX)
        return ENAMETOOLONG;
    memcpy(path + kept, name, size);
    return 0;
}

/* Renaming onto a link would replace the link. Unlike realpath, this needs no file at its end. */
static int follow_links(char path[PATH_MAX])
{
    for (int links = 0; links < MAX_LINKS; links++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        link[length] = 0;
        const int error = move_beside(path, link);
        if (error)
            return error;
    }
    return ELOOP;
}

/* The name is hidden and has no format's extension, so that a viewer that watches the folder does
 * not take it for a frame. mkstemp would ignore the umask. */
static int create_beside(char path[PATH_MAX], mode_t mode, int *file)
{
    uint64_t seed = hash_u64((uint64_t)(ffx_clock() * 1e9)) ^ (uint64_t)gettid();
    int error = EEXIST;
    for (int attempt = 0; attempt < MAX_ATTEMPTS && error == EEXIST; attempt++) {
        char name[32];
        snprintf(name, sizeof name, ".ffx-%016" PRIx64 ".tmp", seed = hash_u64(seed));
        if ((error = move_beside(path, name)))
            break;
        *file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        error = *file < 0 ? errno : 0;
    }
    return error;
}

/* Some file systems report a full disk only at fsync or close. */
static int finish(ffx_output *output)
{
    ffx_output_flush(output);
    if (!output->error && fsync(output->file) != 0 && errno != EINVAL)
        output->error = errno;
    if (close(output->file) != 0 && !output->error)
        output->error = errno;
    return output->error;
}

static int replace(const char *path, ffx_output *output, ffx_writer *writer, const void *content)
{
    char target[PATH_MAX] = "", temporary[PATH_MAX];
    int error = move_beside(target, path);
    if (error || (error = follow_links(target)))
        return error;

    /* A rename would take the place of a pipe, a device or a write-protected file as well. */
    struct stat earlier;
    const bool exists = stat(target, &earlier) == 0;
    if (exists && !S_ISREG(earlier.st_mode))
        return S_ISDIR(earlier.st_mode) ? EISDIR : NOT_A_FILE;
    if (exists && faccessat(AT_FDCWD, target, W_OK, AT_EACCESS) != 0)
        return errno;

    const mode_t mode = exists ? earlier.st_mode & 0777 : 0666;
    memcpy(temporary, target, sizeof temporary);
    if ((error = create_beside(temporary, mode, &output->file)))
        return error;
    if (exists)
        fchmod(output->file, mode); /* Undoes the umask, where the file system has modes. */
    writer(output, content);
    error = finish(output);
    if (!error && rename(temporary, target) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

ffx_status ffx_write_file(ffx_context *context, const char *path, ffx_writer *writer,
                          const void *content)
{
    ffx_output output = {.context = context};
    FFX_TRY(FFX_RESERVE(context, output.buffer, FFX_OUTPUT_BUFFER));
    const int error = replace(path, &output, writer, content);
    if (error)
        ffx_set_error("cannot write \"%s\": %s", path,
                      error == NOT_A_FILE ? "Not a regular file" : strerror(error));
    ffx_free(output.buffer);
    return error ? FFX_ERROR_IO : FFX_OK;
}
