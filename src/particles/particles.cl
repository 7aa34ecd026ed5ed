#include "exec/device/sums.clh"
#include "particles/columns.h"
#include "particles/particles_kernels.h"

/* The six peaks of the bounds, and that of the speed's square. */
FFX_DEVICE_KERNEL(measure_particles)
{
    GROUP_SCRATCH(scratch, 7);
    const ffx_row row = {state + min(thread_index(), count - 1), stride};
    const ffx_vec3 position = ffx_row_vector(row, FFX_POSITION_COLUMN);
    const ffx_vec3 velocity = ffx_row_vector(row, FFX_VELOCITY_COLUMN);
    float values[7];
    box_to_values((ffx_box){position, position}, values);
    values[6] = v3_dot(velocity, velocity);
    group_report(scratch, values, NULL, 0, maxima, 7);
}
