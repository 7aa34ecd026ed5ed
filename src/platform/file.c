/* The part of reading and replacing files that is the same on POSIX and on Windows. */
#include "platform/file.h"

#include "platform/clock.h"
#include "platform/file_system.h"
#include "platform/process.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_NAME_ATTEMPTS = 100,
    MAX_TRANSFER = 1 << 30 /* Bytes in one read or write: Windows counts them in an int. */
};

const char *ffx_file_error_text(int error)
{
    return error == FFX_NOT_A_REGULAR_FILE ? "Not a regular file" : strerror(error);
}

static unsigned transfer_size(size_t remaining)
{
    return remaining < MAX_TRANSFER ? (unsigned)remaining : MAX_TRANSFER;
}

int ffx_file_read(const ffx_file *file, void *bytes, size_t size, size_t *got)
{
    for (*got = 0; *got < size;) {
        const ssize_t count =
            read(file->descriptor, (char *)bytes + *got, transfer_size(size - *got));
        if (count == 0)
            break;
        if (count > 0)
            *got += (size_t)count;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

void ffx_file_close(const ffx_file *file)
{
    close(file->descriptor);
}

static bool is_separator(char c)
{
#ifdef _WIN32
    return c == '/' || c == '\\' || c == ':';
#else
    return c == '/';
#endif
}

int ffx_path_move_beside(char path[FFX_MAX_PATH], const char *name)
{
    size_t folder_length = name[0] == '/' ? 0 : strlen(path);
    while (folder_length > 0 && !is_separator(path[folder_length - 1]))
        folder_length--;
    const size_t size = strlen(name) + 1;
    if (folder_length + size > FFX_MAX_PATH)
        return ENAMETOOLONG;
    memcpy(path + folder_length, name, size);
    return 0;
}

/* The name is hidden and has no format's extension, so that a viewer that watches the folder does
 * not take it for a frame. mkstemp would ignore the umask. */
static int create_temporary(ffx_replacement *replacement, const ffx_file_target *target)
{
    memcpy(replacement->temporary, replacement->target, sizeof replacement->temporary);
    int error = EEXIST;
    for (int attempt = 0; attempt < MAX_NAME_ATTEMPTS && error == EEXIST; attempt++) {
        const uint64_t nanoseconds = (uint64_t)(ffx_clock() * 1e9);
        char name[32];
        snprintf(name, sizeof name, ".ffx-%016" PRIx64 ".tmp",
                 ((uint64_t)ffx_process_id() << 40) + nanoseconds + (uint64_t)attempt);
        error = ffx_path_move_beside(replacement->temporary, name);
        if (!error)
            error = ffx_system_create(replacement->temporary, target, &replacement->descriptor);
    }
    return error;
}

int ffx_replacement_begin(const char *path, ffx_replacement *replacement)
{
    ffx_file_target target;
    replacement->target[0] = '\0';
    int error = ffx_path_move_beside(replacement->target, path);
    if (!error)
        error = ffx_system_find_target(replacement->target, &target);
    return error ? error : create_temporary(replacement, &target);
}

int ffx_replacement_write(const ffx_replacement *replacement, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            write(replacement->descriptor, (const char *)bytes + done, transfer_size(size - done));
        if (count == 0)
            return EIO;
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

/* Some file systems report a full disk only when the file is synced or closed. */
int ffx_replacement_commit(const ffx_replacement *replacement)
{
    int error = ffx_system_sync(replacement->descriptor);
    if (close(replacement->descriptor) != 0 && !error)
        error = errno;
    if (!error)
        error = ffx_system_rename(replacement->temporary, replacement->target);
    if (error)
        ffx_system_remove(replacement->temporary);
    return error;
}

void ffx_replacement_abandon(const ffx_replacement *replacement)
{
    close(replacement->descriptor);
    ffx_system_remove(replacement->temporary);
}
