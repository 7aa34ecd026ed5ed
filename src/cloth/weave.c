#include "cloth/weave.h"

#include "core/memory.h"

/* Metres: longer than any span, and finite so that no stiffness times it is 0. */
#define SLACK_LENGTH 1e20f

static size_t whole_groups(size_t count)
{
    return (count + FFX_GROUP - 1) / FFX_GROUP * FFX_GROUP;
}

ffx_status ffx_weave_build(ffx_context *context, ffx_weave *weave, const ffx_springs *springs,
                           const ffx_mesh *mesh)
{
    const size_t row = mesh->grid_columns, tiles = springs->tile_count;
    /* A tile writes to one run of vertices. That must have no gaps, which others may be using. */
    if (row == 0 || mesh->vertex_count / tiles < 2 * row + tiles - 1)
        return FFX_OK;
    *weave = (ffx_weave){.in_use = true, .offset = {1, row, row + 1, row - 1, 2, 2 * row}};

    for (size_t tile = 0; tile < tiles; tile++) {
        ffx_range starts = {mesh->vertex_count, 0};
        for (size_t slot = springs->tiles[tile].begin; slot < springs->tiles[tile].end; slot++)
            if (springs->a[slot] < mesh->vertex_count)
                starts = (ffx_range){min_z(starts.begin, springs->a[slot]),
                                     max_z(starts.end, springs->a[slot] + 1)};
        weave->starts[tile] = starts;
        weave->stride = max_z(weave->stride, whole_groups(starts.end - starts.begin));
    }
    weave->column_length = whole_groups(weave->stride + 2 * row) + FFX_GROUP;

    const size_t count = tiles * FFX_WEAVE_DIRECTIONS * weave->stride;
    FFX_TRY(FFX_RESERVE(context, weave->rest_length, count));
    FFX_TRY(FFX_RESERVE(context, weave->stiffness, count));
    FFX_TRY(FFX_RESERVE(context, weave->damping, count));
    for (size_t k = 0; k < count; k++)
        weave->rest_length[k] = SLACK_LENGTH;
    return FFX_RESERVE(context, weave->columns,
                       ffx_springs_most_threads(springs) * FFX_WEAVE_COLUMNS *
                           weave->column_length);
}

void ffx_weave_tune(ffx_weave *weave, const ffx_springs *springs)
{
    for (size_t s = 0; weave->in_use && s < springs->count; s++) {
        const ffx_spring *spring = &springs->list[s];
        size_t direction = 2 * (size_t)spring->kind, tile = 0;
        direction += spring->b - spring->a != weave->offset[direction];
        while (springs->slot[s] >= springs->tiles[tile].end)
            tile++;
        const size_t k = (tile * FFX_WEAVE_DIRECTIONS + direction) * weave->stride + spring->a -
                         weave->starts[tile].begin;
        weave->rest_length[k] = spring->rest_length;
        weave->stiffness[k] = springs->stiffness[springs->slot[s]];
        weave->damping[k] = springs->damping[springs->slot[s]];
    }
}

void ffx_weave_free(ffx_weave *weave)
{
    ffx_free(weave->rest_length);
    ffx_free(weave->stiffness);
    ffx_free(weave->damping);
    ffx_free(weave->columns);
}
