/* Enters and leaves the library on one thread. */
#include "core/call.h"

#include "platform/c_locale.h"
#include "platform/clock.h"
#include "platform/float_mode.h"

#include <stddef.h>

static _Thread_local struct {
    ffx_call call;
    ffx_float_mode host_mode;
    ffx_locale host_locale;
} thread;

void ffx_resume(const ffx_call *suspended)
{
    if (!suspended->name)
        return;
    ffx_float_mode_reset(&thread.host_mode);
    ffx_locale_reset(&thread.host_locale);
    thread.call = *suspended;
}

ffx_call ffx_suspend(void)
{
    const ffx_call call = thread.call;
    if (call.name) {
        thread.call.name = NULL;
        ffx_locale_restore(&thread.host_locale);
        ffx_float_mode_restore(&thread.host_mode);
    }
    return call;
}

bool ffx_enter(const char *name)
{
    if (thread.call.name)
        return false;
    ffx_resume(&(ffx_call){.name = name});
    thread.call.reported = ffx_clock();
    return true;
}

void ffx_leave(const bool *outermost)
{
    if (*outermost)
        ffx_suspend();
}

ffx_call *ffx_running_call(void)
{
    return &thread.call;
}
