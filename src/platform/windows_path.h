/* Paths are UTF-8 in the library and UTF-16 in Windows. Only for files that Windows compiles. */
#ifndef FFX_PLATFORM_WINDOWS_PATH_H
#define FFX_PLATFORM_WINDOWS_PATH_H

#include "platform/file.h"

#include <windows.h>

/* False if `path` is too long or is not UTF-8; GetLastError says which. */
static inline bool ffx_widen_path(const char *path, wchar_t wide[FFX_MAX_PATH])
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, FFX_MAX_PATH) > 0;
}

#endif
