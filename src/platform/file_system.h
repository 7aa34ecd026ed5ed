/* The operations under platform/file.c that file_posix.c and file_windows.c each implement. They
 * return errors as platform/file.h says. */
#ifndef FFX_PLATFORM_FILE_SYSTEM_H
#define FFX_PLATFORM_FILE_SYSTEM_H

#include "platform/file.h"

/* What a path leads to, as far as replacing it goes. */
typedef struct ffx_file_target {
    bool exists;
    unsigned permissions;
} ffx_file_target;

/* Makes `path` the path of `name` as seen from the folder that `path` lies in. In file.c. */
int ffx_path_move_beside(char path[FFX_MAX_PATH], const char *name);

/* Follows symbolic links in `path`, because renaming onto a link would replace the link. It refuses
 * a pipe, a device and a write-protected file, which a rename would replace too. */
int ffx_system_find_target(char path[FFX_MAX_PATH], ffx_file_target *target);
/* Creates a file to write that is to replace `target`. EEXIST if `path` is taken. */
int ffx_system_create(const char *path, const ffx_file_target *target, int *descriptor);
/* Waits until the file's content is on the disk. */
int ffx_system_sync(int descriptor);
int ffx_system_rename(const char *from, const char *to);
void ffx_system_remove(const char *path);

#endif
