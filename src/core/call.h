/* A public call sets aside the host's floating-point environment and locale, and puts them back. */
#ifndef FFX_CORE_CALL_H
#define FFX_CORE_CALL_H

#include <stdbool.h>

/* Begins every public function that can fail or that computes. It does nothing in a nested call. */
#define FFX_ENTER()                                                                                \
    const bool ffx_outermost __attribute__((cleanup(ffx_leave), unused)) = ffx_enter(__func__)

bool ffx_enter(const char *name);
void ffx_leave(const bool *outermost);

typedef struct ffx_call {
    const char *name; /* NULL outside the library. */
    double reported;  /* ffx_clock() at the call's start, or when it last reported progress. */
} ffx_call;

/* The public call that this thread is in. */
ffx_call *ffx_running_call(void);

/* Runs the rest of the block with the host's floating-point environment and locale. It is for
 * callbacks, which may call the library too. */
#define FFX_AS_HOST()                                                                              \
    const ffx_call ffx_suspended __attribute__((cleanup(ffx_resume), unused)) = ffx_suspend()

ffx_call ffx_suspend(void);
void ffx_resume(const ffx_call *suspended);

#endif
