/* Chooses the lengths of substeps, and limits their number. */
#include "core/substeps.h"

#include <math.h>

uint32_t ffx_most_substeps(size_t elements)
{
    const double affordable = FFX_MAX_STEP_WORK / fmax((double)elements, 1);
    return (uint32_t)fmin(fmax(affordable, FFX_ASSURED_SUBSTEPS), FFX_MAX_SUBSTEPS);
}

ffx_status ffx_substeps_next(const ffx_context *context, ffx_substeps *time, double longest,
                             double cap)
{
    const double share = time->done / time->total;
    FFX_TRY(ffx_report_progress(context, time->head_start + (1 - time->head_start) * share));
    if (cap > 0 && cap < longest)
        longest = cap;
    const double remaining = time->total - time->done;
    /* The slack avoids an extra substep where `remaining` exceeds `longest` only by rounding. */
    const double pieces = ceil(remaining / longest * (1 - 1e-6));
    const uint32_t most = ffx_most_substeps(time->elements);
    if (!(time->count + pieces <= most))
        return ffx_fail(FFX_ERROR_LIMIT,
                        "dt is %g s, which takes %g substeps of %g s, but the limit for a scene of "
                        "this size is %u; take shorter steps, or %s",
                        time->total, time->count + pieces, longest, most,
                        longest == cap ? "raise max_substep"
                                       : "look for a huge speed, gravity or other setting");
    time->length = pieces > 1 ? remaining / pieces : remaining;
    return FFX_OK;
}

void ffx_substeps_complete(ffx_substeps *time)
{
    const bool last = time->length >= time->total - time->done;
    time->done = last ? time->total : time->done + time->length;
    time->count++;
}
