/* Kernels on a whole particle set. */
#include "exec/device/sums.clh"
#include "particles/columns.h"
#include "particles/particles_kernels.h"

/* Finds seven maxima: six for the bounds, then the square of the speed. */
FFX_DEVICE_KERNEL(measure_particles)
{
    GROUP_SCRATCH(scratch, 7);
    const ffx_particle_row row = {state + min(thread_index(), count - 1), stride};
    const ffx_vec3 position = ffx_particle_vector(row, FFX_POSITION_COLUMN);
    const ffx_vec3 velocity = ffx_particle_vector(row, FFX_VELOCITY_COLUMN);
    float values[7];
    box_to_values((ffx_box){position, position}, values);
    values[6] = v3_dot(velocity, velocity);
    group_reduce(scratch, values, NULL, 0, maxima, 7);
}

/* Copies particle order[i] to place i of the new arrays. */
FFX_DEVICE_KERNEL(gather_particles)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const uint32_t from = order[i];
    for (size_t column = 0; column < column_count; column++)
        new_state[column * stride + i] = state[column * stride + from];
    new_ids[i] = ids[from];
}
