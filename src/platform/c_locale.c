/* Switches one thread to the "C" locale, on POSIX and on Windows. */
#include "platform/c_locale.h"

#include <locale.h>

#ifdef _WIN32
#include <stdio.h>
#include <string.h>

/* This needs the Universal C Runtime. The older msvcrt.dll has only one locale for all threads,
 * which is not ours to change. */
void ffx_locale_reset(ffx_locale *saved)
{
    saved->threading = -1;
    if (strcmp(localeconv()->decimal_point, ".") == 0)
        return;
    saved->threading = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    if (saved->threading == -1)
        return;
    snprintf(saved->numeric, sizeof saved->numeric, "%s", setlocale(LC_NUMERIC, NULL));
    setlocale(LC_NUMERIC, "C");
}

void ffx_locale_restore(const ffx_locale *saved)
{
    if (saved->threading == -1)
        return;
    setlocale(LC_NUMERIC, saved->numeric);
    _configthreadlocale(saved->threading);
}
#else
void ffx_locale_reset(ffx_locale *saved)
{
    /* The "C" locale is static in the C library, so newlocale cannot fail. */
    saved->handle = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void ffx_locale_restore(const ffx_locale *saved)
{
    freelocale(uselocale(saved->handle));
}
#endif
