#include "core/substeps.h"

#include <math.h>

ffx_status ffx_substeps_next(const ffx_context *context, ffx_substeps *time, double longest,
                             double cap)
{
    const double share = time->done / time->total;
    FFX_TRY(ffx_report_progress(context, time->head_start + (1 - time->head_start) * share));
    if (cap > 0 && cap < longest)
        longest = cap;
    const double remaining = time->total - time->done;
    /* The slack keeps a step that equals the limit but for rounding in one piece. */
    const double pieces = ceil(remaining / longest * (1 - 1e-6));
    if (!(time->count + pieces <= FFX_MAX_SUBSTEPS))
        return ffx_fail(FFX_ERROR_LIMIT,
                        "dt is %g s, which takes more than %d substeps of %g s; use a shorter dt, "
                        "lower speeds or a coarser scene",
                        time->total, FFX_MAX_SUBSTEPS, longest);
    time->length = pieces > 1 ? remaining / pieces : remaining;
    return FFX_OK;
}

void ffx_substeps_complete(ffx_substeps *time)
{
    const bool last = time->length >= time->total - time->done;
    time->done = last ? time->total : time->done + time->length;
    time->count++;
}
