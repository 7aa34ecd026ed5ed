/* The targets that keep a cloth near an animated character. */
#include "cloth/cloth.h"
#include "core/limits.h"
#include "core/memory.h"

#include <string.h>

static void free_skin(ffx_skin *skin)
{
    ffx_free(skin->from);
    ffx_free(skin->to);
    *skin = (ffx_skin){0};
}

void ffx_cloth_ties_free(ffx_cloth_ties *ties)
{
    free_skin(&ties->skin);
    ffx_free(ties->attachments);
    ffx_free(ties->stitches);
}

void ffx_cloth_ties_end_step(ffx_cloth *cloth)
{
    const ffx_skin *skin = &cloth->ties.skin;
    const size_t bytes = cloth->vertex_count * sizeof *skin->to;
    if (skin->to)
        memcpy(skin->from, skin->to, bytes);
}

static ffx_status check_distances(const float *max_distances, size_t count)
{
    FFX_REQUIRE(max_distances);
    for (size_t i = 0; i < count; i++)
        if (!(max_distances[i] >= 0))
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "max_distances[%zu] is %g but must be at least 0, or infinite for a "
                            "free vertex",
                            i, max_distances[i]);
    return FFX_OK;
}

static ffx_status allocate_skin(ffx_cloth *cloth)
{
    ffx_skin *skin = &cloth->ties.skin;
    const size_t count = cloth->vertex_count;
    if (FFX_RESERVE(cloth->handle.context, skin->from, count + 1) != FFX_OK ||
        FFX_RESERVE(cloth->handle.context, skin->to, count + 1) != FFX_OK) {
        free_skin(skin);
        return FFX_ERROR_MEMORY;
    }
    skin->from[count].w = skin->to[count].w = INFINITY;
    return FFX_OK;
}

static uint32_t tightest_of_weld(const ffx_cloth_welds *welds, const float *max_distances,
                                 uint32_t vertex)
{
    uint32_t tightest = vertex;
    while ((vertex = welds->next_copy[vertex]))
        tightest = max_distances[vertex] < max_distances[tightest] ? vertex : tightest;
    return tightest;
}

ffx_status ffx_cloth_set_skin(ffx_cloth *cloth, const ffx_vec3 *targets, const float *max_distances,
                              size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    ffx_skin *skin = &cloth->ties.skin;
    const bool is_new = !skin->to;
    bool changed = is_new == (count > 0);
    if (count == 0) {
        free_skin(skin);
    } else {
        FFX_TRY(ffx_cloth_check_per_vertex(cloth, "targets", targets, count));
        FFX_TRY(check_distances(max_distances, count));
        FFX_TRY(ffx_cloth_reserve_tie_tracks(cloth));
        FFX_TRY(allocate_skin(cloth));
    }
    for (uint32_t i = 0; i < count; i++) {
        const bool is_copy = cloth->welds.representative[i] != i;
        const uint32_t given = is_copy ? i : tightest_of_weld(&cloth->welds, max_distances, i);
        const float reach =
            is_copy || max_distances[given] > FFX_MAX_MAGNITUDE ? INFINITY : max_distances[given];
        changed |= !v3_equals(skin->to[i].xyz, targets[given]) || skin->to[i].w != reach;
        skin->to[i].xyz = targets[given];
        skin->to[i].w = skin->from[i].w = reach;
        if (is_new)
            skin->from[i] = skin->to[i];
    }
    /* A character that stands still sends the same skin in every frame, and its cloth may sleep. */
    if (changed)
        ffx_cloth_wake(cloth);
    return FFX_OK;
}
