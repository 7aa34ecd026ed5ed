/* Reading a file, and replacing one whole or not at all. Paths are UTF-8 on Windows too.
 *
 * A function that returns an int gives 0, a value of errno, or FFX_NOT_A_REGULAR_FILE. */
#ifndef FFX_PLATFORM_FILE_H
#define FFX_PLATFORM_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FFX_MAX_PATH = 4096, /* Bytes, with the final zero. */
    FFX_NOT_A_REGULAR_FILE = -1
};

const char *ffx_file_error_text(int error);

/* Reading */

typedef enum ffx_file_kinds {
    FFX_REGULAR_FILES_ONLY,
    FFX_PIPES_TOO /* Opening and reading one may wait. */
} ffx_file_kinds;

typedef struct ffx_file {
    int descriptor;
    uint64_t size; /* Bytes when it was opened; 0 for a pipe. */
} ffx_file;

int ffx_file_open(const char *path, ffx_file_kinds kinds, ffx_file *file);
/* Reads the next `size` bytes. `*got` is less only at the file's end. */
int ffx_file_read(const ffx_file *file, void *bytes, size_t size, size_t *got);
void ffx_file_close(const ffx_file *file);

/* Replacing */

/* A temporary file that lies beside its target, and is renamed to that once it is complete. */
typedef struct ffx_replacement {
    int descriptor;
    char target[FFX_MAX_PATH], temporary[FFX_MAX_PATH];
} ffx_replacement;

/* A symbolic link is followed. On POSIX, a new file's permissions follow the umask, and a replaced
 * file keeps its own. After success, call one of commit and abandon. */
int ffx_replacement_begin(const char *path, ffx_replacement *replacement);
int ffx_replacement_write(const ffx_replacement *replacement, const void *bytes, size_t size);
/* If this fails, the target stays as it was and nothing else is left. */
int ffx_replacement_commit(const ffx_replacement *replacement);
void ffx_replacement_abandon(const ffx_replacement *replacement);

#endif
