/* A coupling, for its own files. */
#ifndef FFX_COUPLING_COUPLING_H
#define FFX_COUPLING_COUPLING_H

#include "coupling/fabric.h"

struct ffx_coupling {
    ffx_handle handle;
    ffx_coupling_config config;
    ffx_coupling_stats stats;
    ffx_stages stages;
    ffx_fabric fabric;
};

ffx_status ffx_coupling_read_config(ffx_coupling_config *ours, const ffx_coupling_config *theirs);

#endif
