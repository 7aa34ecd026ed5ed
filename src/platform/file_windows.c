/* Opening, creating and renaming files on Windows, through the calls that take UTF-16. */
#include "platform/file_system.h"

#ifdef _WIN32
#include "platform/windows_path.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

/* GetLastError as a value of errno. */
static int last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        return EACCES;
    case ERROR_DISK_FULL:
        return ENOSPC;
    case ERROR_INSUFFICIENT_BUFFER:
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_INVALID_NAME:
        return EINVAL;
    default:
        return EIO;
    }
}

static int open_descriptor(const char *path, int flags, int *descriptor)
{
    wchar_t wide[FFX_MAX_PATH];
    if (!ffx_widen_path(path, wide))
        return last_error();
    *descriptor = _wopen(wide, flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
    return *descriptor < 0 ? errno : 0;
}

int ffx_file_open(const char *path, ffx_file_kinds kinds, ffx_file *file)
{
    int error = open_descriptor(path, _O_RDONLY, &file->descriptor);
    if (error)
        return error;
    struct _stat64 status;
    if (_fstat64(file->descriptor, &status) != 0)
        error = errno;
    else if (kinds == FFX_REGULAR_FILES_ONLY && !S_ISREG(status.st_mode))
        error = FFX_NOT_A_REGULAR_FILE;
    else
        file->size = (uint64_t)status.st_size;
    if (error)
        ffx_file_close(file);
    return error;
}

static int get_final_path(HANDLE file, char path[FFX_MAX_PATH])
{
    wchar_t wide[FFX_MAX_PATH];
    const DWORD length = GetFinalPathNameByHandleW(file, wide, FFX_MAX_PATH, 0);
    if (length >= FFX_MAX_PATH)
        return ENAMETOOLONG;
    if (length == 0) /* Some file systems cannot tell; they have no links either. */
        return 0;
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, FFX_MAX_PATH, NULL, NULL) > 0
               ? 0
               : last_error();
}

/* A link to a missing file counts as no file, so the link itself is replaced. */
int ffx_system_find_target(char path[FFX_MAX_PATH], ffx_file_target *target)
{
    *target = (ffx_file_target){.exists = false};
    wchar_t wide[FFX_MAX_PATH];
    if (!ffx_widen_path(path, wide))
        return last_error();
    /* Asking for write access fails for a folder and for a write-protected file. */
    const HANDLE file =
        CreateFileW(wide, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND ? 0 : last_error();
    target->exists = true;
    const int error =
        GetFileType(file) == FILE_TYPE_DISK ? get_final_path(file, path) : FFX_NOT_A_REGULAR_FILE;
    CloseHandle(file);
    return error;
}

int ffx_system_create(const char *path, const ffx_file_target *target, int *descriptor)
{
    (void)target; /* The file inherits its folder's permissions. */
    return open_descriptor(path, _O_WRONLY | _O_CREAT | _O_EXCL, descriptor);
}

int ffx_system_sync(int descriptor)
{
    return _commit(descriptor) == 0 ? 0 : errno;
}

int ffx_system_rename(const char *from, const char *to)
{
    wchar_t wide_from[FFX_MAX_PATH], wide_to[FFX_MAX_PATH];
    return ffx_widen_path(from, wide_from) && ffx_widen_path(to, wide_to) &&
                   MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING)
               ? 0
               : last_error();
}

void ffx_system_remove(const char *path)
{
    wchar_t wide[FFX_MAX_PATH];
    if (ffx_widen_path(path, wide))
        DeleteFileW(wide);
}
#endif
