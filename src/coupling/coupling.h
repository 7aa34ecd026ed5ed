/* The coupling's handle, for the files of this module. */
#ifndef FFX_COUPLING_COUPLING_H
#define FFX_COUPLING_COUPLING_H

#include "coupling/cloth_set.h"

struct ffx_coupling {
    ffx_handle handle;
    ffx_coupling_config config;
    ffx_coupling_stats stats;
    ffx_stages stages;
    ffx_cloth_set cloth_set;
};

ffx_status ffx_coupling_read_config(ffx_coupling_config *ours, const ffx_coupling_config *theirs);

/* The passes through which SPH reaches the cloths on a device. */
extern const struct ffx_sph_boundary_passes ffx_coupling_device_passes;

#endif
