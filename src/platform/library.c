/* Dynamic loading on POSIX and on Windows. */
#include "platform/library.h"

#include <stdio.h>

#ifdef _WIN32
#include "platform/windows_path.h"

ffx_library *ffx_library_open(const char *name)
{
    wchar_t wide[FFX_MAX_PATH];
    /* The default folders leave out the working one, where a stranger's DLL may lie. */
    return ffx_widen_path(name, wide)
               ? (ffx_library *)LoadLibraryExW(wide, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
               : NULL;
}

ffx_function ffx_library_find(ffx_library *library, const char *function)
{
    return (ffx_function)GetProcAddress((HMODULE)library, function);
}

void ffx_library_get_error(char *text, size_t capacity)
{
    snprintf(text, capacity, "Windows error %lu", GetLastError());
}

void ffx_library_pin(ffx_function function)
{
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       __extension__(const wchar_t *) function, &module);
}
#else
#include <dlfcn.h>

ffx_library *ffx_library_open(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

ffx_function ffx_library_find(ffx_library *library, const char *function)
{
    return __extension__(ffx_function) dlsym(library, function);
}

void ffx_library_get_error(char *text, size_t capacity)
{
    const char *error = dlerror();
    snprintf(text, capacity, "%s", error ? error : "no reason is given");
}

void ffx_library_pin(ffx_function function)
{
    Dl_info library;
    if (dladdr(__extension__(void *) function, &library))
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
#endif
