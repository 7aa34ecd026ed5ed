/* Cuts a step into substeps that add up to it exactly.
 *
 *     for (ffx_substeps time = {.total = dt}; time.done < dt; ffx_substeps_complete(&time)) {
 *         FFX_TRY(ffx_substeps_next(context, &time, longest_stable, config.max_substep));
 *         ... advance by time.length ...
 *     }
 */
#ifndef FFX_CORE_SUBSTEPS_H
#define FFX_CORE_SUBSTEPS_H

#include "core/context.h"
#include "core/limits.h"

typedef struct ffx_substeps {
    double total, done, length; /* Seconds: the step, its completed part, the current substep. */
    uint32_t count;             /* Substeps completed. */
    double head_start;          /* The share of the call's work that came before the substeps. */
    size_t elements;            /* Particles or points that each substep moves. */
} ffx_substeps;

/* The most substeps that one step may take, with `elements` particles, vertices or points. */
uint32_t ffx_most_substeps(size_t elements);

/* Reports progress, then shares what remains evenly among substeps no longer than `longest`, nor
 * than `cap` unless that is 0. Fails if the host cancels, or if they would be too many. */
ffx_status ffx_substeps_next(const ffx_context *context, ffx_substeps *time, double longest,
                             double cap);
void ffx_substeps_complete(ffx_substeps *time);

#endif
