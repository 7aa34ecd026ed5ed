/* What the host reads of a group of cloths after a stretch of time. The device compiles this too.
 */
#ifndef FFX_GPU_CLOTH_REPORT_H
#define FFX_GPU_CLOTH_REPORT_H

#include "gpu/records.h"

/* The contacts' fields belong here too, so that one read serves. */
typedef struct ffx_cloth_report {
    uint32_t broken; /* One more than the index of a cloth that flew apart, or 0. */
} ffx_cloth_report;

#endif
