/* What the host reads of a group of cloths after a stretch of time. The device compiles this too.
 */
#ifndef FFX_CLOTH_REPORT_H
#define FFX_CLOTH_REPORT_H

#include "cloth/collision/contact_records.h"

typedef struct ffx_cloth_report {
    uint32_t broken; /* One more than the index of a cloth that flew apart, or 0. */
    ffx_gpu_contact_report contact;
} ffx_cloth_report;

#endif
