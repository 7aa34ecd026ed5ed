#include "core/call.h"

#include "core/stages.h"

#include <fenv.h>
#include <locale.h>
#include <string.h>

static _Thread_local struct {
    ffx_call call;
    fenv_t hosts_environment;
    locale_t hosts_locale;
    bool modes_differ;
    int team; /* The size of the last team of several since the host last ran. */
} thread;

/* Rounds to nearest, keeps subnormal numbers, and masks exceptions. */
static bool reset_mode(void)
{
    femode_t modes[2];
    memset(modes, 0, sizeof modes);
    fegetmode(&modes[0]);
    fesetmode(FE_DFL_MODE);
    fegetmode(&modes[1]);
    return memcmp(&modes[0], &modes[1], sizeof *modes) != 0;
}

void ffx_resume(const ffx_call *suspended)
{
    if (!suspended->name)
        return;
    fegetenv(&thread.hosts_environment);
    thread.modes_differ = reset_mode();
    /* The host's may write 0,5. This one is static in the C library, so the call cannot fail. */
    thread.hosts_locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    thread.team = 1;
    thread.call = *suspended;
}

ffx_call ffx_suspend(void)
{
    const ffx_call call = thread.call;
    if (call.name) {
        thread.call.name = NULL;
        freelocale(uselocale(thread.hosts_locale));
        fesetenv(&thread.hosts_environment);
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

int ffx_gather_team(int threads)
{
    if (threads == 1 || !thread.call.name || !thread.modes_differ)
        return threads;
    if (threads > thread.team) {
        FFX_AS_HOST();
#pragma omp parallel num_threads(threads)
        __asm__ volatile(""); /* A compiler drops an empty region. */
    }
    thread.team = threads; /* libgomp ends the threads that a smaller team leaves idle. */
    return threads;
}
