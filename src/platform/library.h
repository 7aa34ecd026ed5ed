/* Shared libraries that are loaded at run time. They are never unloaded. */
#ifndef FFX_PLATFORM_LIBRARY_H
#define FFX_PLATFORM_LIBRARY_H

#include <stddef.h>

typedef struct ffx_library ffx_library;

/* Cast it to the function's own type before the call. */
typedef void (*ffx_function)(void);

/* `name` is a file's name or its path, in UTF-8. Both return NULL on failure. */
ffx_library *ffx_library_open(const char *name);
ffx_function ffx_library_find(ffx_library *library, const char *function);

/* Says why one of those has just failed on this thread. */
void ffx_library_get_error(char *text, size_t capacity);

/* Keeps the shared library that holds `function` loaded until the process ends. */
void ffx_library_pin(ffx_function function);

#endif
