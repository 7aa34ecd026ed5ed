/* Long range attachments (Kim, Chentanez and Mueller 2012), here called tethers.
 *
 * A sweep of the strain limit carries a pull only a few springs far, so a heavy load on light cloth
 * outruns it. A tether states at once what the limits along the shortest chain of springs to a pin
 * imply together, and so never forbids a shape that they allow. */
#include "cloth/dynamics/tethers.h"

#include "cloth/dynamics/run.h"
#include "core/memory.h"

#include <string.h>

enum {
    LANDMARKS = 8, /* Pins whose distances to all others are found. */
    NEIGHBOURS = 4 /* About as many spans join a pin to those round it. */
};

#define ALL_PINS UINT32_MAX

/* Shortest paths from the pinned vertex `source`, or from ALL_PINS at once, by Bellman-Ford with a
 * queue. A spring between two pins is no part of a path, as no limit acts on it. */
static void find_paths(const ffx_cloth *cloth, uint32_t source, ffx_tether *tethers)
{
    const ffx_springs *springs = &cloth->springs;
    const size_t count = cloth->vertex_count;
    uint32_t *queue = cloth->tethers.queue;
    bool *queued = cloth->tethers.queued;
    size_t head = 0, tail = 0;
    for (uint32_t i = 0; i < count; i++) {
        queued[i] = source == ALL_PINS ? cloth->pinned[i] : i == source;
        tethers[i] = (ffx_tether){i, queued[i] ? 0 : INFINITY};
        if (queued[i])
            queue[tail++] = i;
    }
    while (count > 0 && head < tail) {
        const uint32_t near = queue[head++ % count];
        queued[near] = false;
        for (uint32_t k = springs->ends.start[near]; k < springs->ends.start[near + 1]; k++) {
            const ffx_spring *spring = &springs->list[springs->ends.order[k] / 2];
            const uint32_t far = ffx_spring_far_end(springs, springs->ends.order[k]);
            const float length = tethers[near].length + spring->rest_length;
            if (length >= tethers[far].length || (cloth->pinned[near] && cloth->pinned[far]))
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
    find_paths(cloth, ALL_PINS, tethers->of_vertex);
    for (size_t index = 0; index < cloth->springs.block_count * FFX_GROUP; index++) {
        const uint32_t vertex = cloth->springs.vertex_at[index];
        const bool padding = vertex == cloth->vertex_count;
        tethers->pin[index] = padding ? vertex : tethers->of_vertex[vertex].pin;
        tethers->length[index] = padding ? INFINITY : tethers->of_vertex[vertex].length;
    }
    tethers->stale = cloth->pin_history.has_spans = false;
    cloth->pin_history.span_count = 0;
}

/* Spans */

static uint32_t track_of(const ffx_pin_history *history, size_t vertex)
{
    size_t low = 0;
    for (size_t high = history->track_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (history->tracks[middle].vertex < vertex)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

static ffx_status add_span(ffx_cloth *cloth, ffx_pin_span span)
{
    ffx_pin_history *history = &cloth->pin_history;
    FFX_TRY(FFX_GROW(cloth->handle.context, history->spans, history->span_count + 1));
    history->spans[history->span_count++] = span;
    return FFX_OK;
}

/* Joins the pins of each two tethers that a spring joins. Many springs join the same two pins. A
 * table of the latest span for each hash merges most of those, and the rest do no harm. */
static ffx_status join_neighbours(ffx_cloth *cloth)
{
    ffx_pin_history *history = &cloth->pin_history;
    uint32_t *latest = cloth->tethers.queue;
    memset(latest, 0xff, cloth->vertex_count * sizeof *latest);
    for (size_t s = 0; s < cloth->springs.count; s++) {
        const ffx_spring *spring = &cloth->springs.list[s];
        const ffx_tether a = cloth->tethers.of_vertex[spring->a],
                         b = cloth->tethers.of_vertex[spring->b];
        const float length = a.length + spring->rest_length + b.length;
        if (!(length > 0 && length < INFINITY) ||
            (a.pin == b.pin && a.length > 0 && b.length > 0) ||
            (cloth->pinned[spring->a] && cloth->pinned[spring->b]))
            continue;
        const uint32_t first = track_of(history, min_z(a.pin, b.pin)),
                       second = track_of(history, max_z(a.pin, b.pin));
        history->to_landmark[first] = history->to_landmark[second] = INFINITY;
        if (first == second)
            continue;
        uint32_t *at = &latest[hash_u64((uint64_t)first << 32 | second) % cloth->vertex_count];
        if (*at != UINT32_MAX && history->spans[*at].a == first &&
            history->spans[*at].b == second) {
            history->spans[*at].length = min_f(length, history->spans[*at].length);
            continue;
        }
        *at = (uint32_t)history->span_count;
        FFX_TRY(add_span(cloth, (ffx_pin_span){first, second, length}));
    }
    return FFX_OK;
}

/* Neighbours alone miss a frame that is stretched along its longer side. So a few pins, each as far
 * as can be from those before, are joined to all the others. */
static ffx_status join_landmarks(ffx_cloth *cloth)
{
    const ffx_pin_history *history = &cloth->pin_history;
    const ffx_pin_track *tracks = history->tracks;
    float *to_landmark = history->to_landmark;
    for (int round = 0; round < LANDMARKS; round++) {
        uint32_t landmark = 0;
        for (uint32_t k = 1; k < cloth->pin_count; k++)
            landmark = to_landmark[k] > to_landmark[landmark] ? k : landmark;
        if (to_landmark[landmark] == 0)
            break;
        find_paths(cloth, tracks[landmark].vertex, history->paths);
        for (uint32_t k = 0; k < cloth->pin_count; k++) {
            const float length = history->paths[tracks[k].vertex].length;
            to_landmark[k] = min_f(length, to_landmark[k]);
            if (length > 0 && length < INFINITY)
                FFX_TRY(add_span(cloth, (ffx_pin_span){landmark, k, length}));
        }
    }
    return FFX_OK;
}

ffx_status ffx_cloth_find_pin_spans(ffx_cloth *cloth)
{
    ffx_pin_history *history = &cloth->pin_history;
    history->span_count = 0;
    if (cloth->pin_count > 1) {
        FFX_TRY(FFX_RESERVE(cloth->handle.context, history->to_landmark, cloth->pin_count));
        memset(history->to_landmark, 0, cloth->pin_count * sizeof *history->to_landmark);
        FFX_TRY(join_neighbours(cloth));
        FFX_TRY(join_landmarks(cloth));
    }
    history->has_spans = true;
    return FFX_OK;
}

ffx_status ffx_cloth_reserve_pin_spans(ffx_cloth *cloth, size_t pin_count)
{
    ffx_context *context = cloth->handle.context;
    ffx_pin_history *history = &cloth->pin_history;
    FFX_TRY(FFX_RESERVE(context, history->paths, cloth->vertex_count));
    FFX_TRY(FFX_RESERVE(context, history->to_landmark, pin_count));
    return FFX_RESERVE(context, history->spans, (LANDMARKS + NEIGHBOURS) * pin_count);
}
