/* The calling thread's locale. The host's may write a half as 0,5, which no file format reads. */
#ifndef FFX_PLATFORM_C_LOCALE_H
#define FFX_PLATFORM_C_LOCALE_H

#ifdef _WIN32
typedef struct ffx_locale {
    int threading;     /* What _configthreadlocale returned, or -1 if nothing was changed. */
    char numeric[256]; /* The name of LC_NUMERIC. */
} ffx_locale;
#else
typedef struct ffx_locale {
    void *handle; /* A locale_t. */
} ffx_locale;
#endif

/* Saves the thread's locale, then has it read and write numbers as the "C" locale does. */
void ffx_locale_reset(ffx_locale *saved);
void ffx_locale_restore(const ffx_locale *saved);

#endif
