/* Times the stages of a step, and looks them up by name. */
#include "core/stages.h"

#include <stdio.h>
#include <string.h>

void ffx_stages_start(ffx_stages *stages)
{
    *stages = (ffx_stages){.last_lap = ffx_clock()};
}

void ffx_stages_lap(ffx_stages *stages, int stage)
{
    const double now = ffx_clock();
    stages->seconds[stage] += now - stages->last_lap;
    stages->last_lap = now;
}

const char *ffx_stages_name(const char *const *names, size_t index)
{
    for (; *names && index > 0; index--)
        names++;
    return *names;
}

ffx_status ffx_stages_get(const ffx_stages *stages, const char *const *names, const char *name,
                          double *seconds)
{
    FFX_REQUIRE(name);
    FFX_REQUIRE(seconds);
    char known[256] = "";
    for (size_t stage = 0; names[stage]; stage++) {
        if (strcmp(names[stage], name) == 0) {
            *seconds = stages->seconds[stage];
            return FFX_OK;
        }
        const size_t length = strlen(known);
        snprintf(known + length, sizeof known - length, "%s%s", stage ? ", " : "", names[stage]);
    }
    return ffx_fail(FFX_ERROR_ARGUMENT, "there is no stage \"%.64s\"; the stages are %s", name,
                    known);
}
