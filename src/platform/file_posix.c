/* Opening, creating and renaming files on POSIX. */
#include "platform/file_system.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40 /* As in Linux. */
};

int ffx_file_open(const char *path, ffx_file_kinds kinds, ffx_file *file)
{
    /* Without O_NONBLOCK, opening a pipe would wait for its writer before it could be refused. */
    const bool regular_only = kinds == FFX_REGULAR_FILES_ONLY;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | (regular_only ? O_NONBLOCK : 0));
    if (file->descriptor < 0)
        return errno;
    struct stat status;
    int error = 0;
    if (fstat(file->descriptor, &status) != 0)
        error = errno;
    else if (regular_only && !S_ISREG(status.st_mode))
        error = FFX_NOT_A_REGULAR_FILE;
    else
        file->size = (uint64_t)status.st_size;
    if (error)
        ffx_file_close(file);
    return error;
}

/* Unlike realpath, this needs no file at the end of the links. */
static int follow_links(char path[FFX_MAX_PATH])
{
    for (int links = 0; links < MAX_LINKS; links++) {
        char link[FFX_MAX_PATH];
        const ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        link[length] = '\0';
        const int error = ffx_path_move_beside(path, link);
        if (error)
            return error;
    }
    return ELOOP;
}

int ffx_system_find_target(char path[FFX_MAX_PATH], ffx_file_target *target)
{
    *target = (ffx_file_target){.exists = false, .permissions = 0666};
    const int error = follow_links(path);
    struct stat status;
    if (error || stat(path, &status) != 0)
        return error;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : FFX_NOT_A_REGULAR_FILE;
    *target = (ffx_file_target){.exists = true, .permissions = status.st_mode & 0777};
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0 ? 0 : errno;
}

int ffx_system_create(const char *path, const ffx_file_target *target, int *descriptor)
{
    *descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, target->permissions);
    if (*descriptor < 0)
        return errno;
    if (target->exists) /* Undoes the umask, where the file system has permissions. */
        fchmod(*descriptor, target->permissions);
    return 0;
}

int ffx_system_sync(int descriptor)
{
    return fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno; /* EINVAL: it cannot be synced. */
}

int ffx_system_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 ? 0 : errno;
}

void ffx_system_remove(const char *path)
{
    unlink(path);
}
#endif
