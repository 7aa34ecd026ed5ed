/* The frame of reference in which a tile's particles are advected. */
#include "flip/flip.h"

enum {
    FLOW_SAMPLES = 16
};

ffx_vec3 ffx_flip_frame_of_flow(const ffx_flip *flip, size_t first, size_t end)
{
    ffx_vec3 frame = {0}, flow = {0};
    if (flip->solid_speed == 0)
        return frame;
    ffx_box region = box_empty();
    for (size_t n = 0; n < FLOW_SAMPLES; n++) {
        const size_t i = first + (end - first) * n / FLOW_SAMPLES;
        flow = v3_add_scaled(flow, v3_load(flip->set->velocity, i), 1.0f / FLOW_SAMPLES);
        region = box_include(region, v3_load(flip->set->position, i));
    }
    region = box_expand(region, flip->scales.cell_size + flip->solid_speed * flip->dt);
    for (size_t i = 0; i < flip->colliders.count; i++) {
        const ffx_solid *solid = &flip->colliders.items[i].solid;
        const ffx_vec3 centre = v3_lerp(solid->bounds.lower, solid->bounds.upper, 0.5f);
        if (!box_overlaps(solid->bounds, region))
            continue;
        const ffx_vec3 arm = v3_is_finite(centre) ? v3_sub(centre, solid->position) : v3_all(0);
        const ffx_vec3 velocity = v3_add(solid->linear, v3_cross(solid->angular, arm));
        if (v3_distance(flow, velocity) < v3_distance(flow, frame))
            frame = velocity;
    }
    return frame;
}
