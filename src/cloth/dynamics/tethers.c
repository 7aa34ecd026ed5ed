/* Long range attachments (Kim, Chentanez and Mueller 2012), here called tethers.
 *
 * A sweep of the strain limit carries a pull only a few springs far, so a heavy load on light cloth
 * outruns it. A tether states at once what the limits along the shortest chain of springs to a pin
 * imply together, and so never forbids a shape that they allow. */
#include "cloth/dynamics/run.h"

/* Shortest paths from all pins at once, by Bellman-Ford with a queue. */
static void find_nearest_pins(ffx_cloth *cloth)
{
    const ffx_springs *springs = &cloth->springs;
    const size_t count = cloth->vertex_count;
    ffx_tether *tethers = cloth->tethers.of_vertex;
    uint32_t *queue = cloth->tethers.queue;
    bool *queued = cloth->tethers.queued;
    size_t head = 0, tail = 0;
    for (uint32_t i = 0; i < count; i++) {
        tethers[i] = (ffx_tether){i, cloth->pinned[i] ? 0 : INFINITY};
        queued[i] = cloth->pinned[i];
        if (cloth->pinned[i])
            queue[tail++] = i;
    }
    while (count > 0 && head < tail) {
        const uint32_t near = queue[head++ % count];
        queued[near] = false;
        for (uint32_t k = springs->ends.start[near]; k < springs->ends.start[near + 1]; k++) {
            const ffx_spring *spring = &springs->list[springs->ends.order[k] / 2];
            const uint32_t far = ffx_spring_far_end(springs, springs->ends.order[k]);
            const float length = tethers[near].length + spring->rest_length;
            if (length >= tethers[far].length)
                continue;
            tethers[far] = (ffx_tether){tethers[near].pin, length};
            if (!queued[far])
                queue[tail++ % count] = far;
            queued[far] = true;
        }
    }
}

void ffx_cloth_find_tethers(ffx_cloth *cloth)
{
    ffx_tethers *tethers = &cloth->tethers;
    find_nearest_pins(cloth);
    for (size_t index = 0; index < cloth->springs.block_count * FFX_GROUP; index++) {
        const uint32_t vertex = cloth->springs.vertex_at[index];
        const bool padding = vertex == cloth->vertex_count;
        tethers->pin[index] = padding ? vertex : tethers->of_vertex[vertex].pin;
        tethers->length[index] = padding ? INFINITY : tethers->of_vertex[vertex].length;
    }
    tethers->stale = false;
}
