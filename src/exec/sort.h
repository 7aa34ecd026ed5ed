/* A stable, parallel counting sort of indices by small integer keys. */
#ifndef FFX_EXEC_SORT_H
#define FFX_EXEC_SORT_H

#include "core/context.h"

typedef struct ffx_sort {
    uint32_t *order; /* order[k] is the index of the element that comes k-th. */
    uint32_t *start; /* Key b has the places start[b] up to start[b + 1]. */
    uint32_t *histograms;
} ffx_sort;

/* Every key is below `key_count`. A zeroed ffx_sort is ready for use. */
ffx_status ffx_sort_by_key(ffx_context *context, ffx_sort *sort, const uint32_t *keys, size_t count,
                           size_t key_count);
void ffx_sort_free(ffx_sort *sort);

/* to[k] = from[order[k]] */
void ffx_permute(const ffx_context *context, float *to, const float *from, const uint32_t *order,
                 size_t count);

#endif
