/* Puts the springs of any mesh into solving order: by phase, then by tile, then by colour.
 *
 * Colouring the springs alone would need a barrier after each of a dozen colours, and stream the
 * whole cloth through the cache as often. Tiles are slices across the cloth, so that only
 * successive ones touch and two phases usually suffice. */
#include "cloth/springs/springs.h"

#include "core/memory.h"

#include <string.h>

#define UNSET UINT32_MAX

typedef struct colouring {
    uint32_t *rank, *queue;  /* Per vertex. */
    uint64_t *taken;         /* Per vertex, a bit for each colour or tile that touches it. */
    uint32_t *tile, *colour; /* Per spring. */
    uint32_t *next_slot;     /* Per tile and colour. */
    size_t colours;
    size_t order[FFX_MAX_SPRING_TILES]; /* Each tile's position in the solving order. */
} colouring;

/* Ranks vertices breadth first, so that the ends of a spring have ranks that are close. */
static void rank_vertices(colouring *work, const ffx_springs *springs, size_t vertex_count)
{
    memset(work->rank, 0xff, vertex_count * sizeof *work->rank);
    uint32_t head = 0, tail = 0;
    for (uint32_t seed = 0; seed < vertex_count; seed++) {
        if (work->rank[seed] != UNSET)
            continue;
        work->rank[seed] = tail;
        work->queue[tail++] = seed;
        for (; head < tail; head++) {
            const uint32_t *start = &springs->ends.start[work->queue[head]];
            for (uint32_t k = start[0]; k < start[1]; k++) {
                const uint32_t far = ffx_spring_far_end(springs, springs->ends.order[k]);
                if (work->rank[far] == UNSET) {
                    work->rank[far] = tail;
                    work->queue[tail++] = far;
                }
            }
        }
    }
}

static void cut_into_tiles(colouring *work, ffx_springs *springs, size_t vertex_count)
{
    const size_t tiles = ffx_spring_tiles_for(vertex_count);
    const uint64_t width = vertex_count / tiles + 1;
    springs->tile_count = tiles;
    for (size_t s = 0; s < springs->count; s++) {
        const uint64_t rank = min_z(work->rank[springs->list[s].a], work->rank[springs->list[s].b]);
        work->tile[s] = (uint32_t)(rank / width);
    }
}

/* Each phase greedily takes the tiles that share no vertex with those that it has already. */
static void group_into_phases(colouring *work, ffx_springs *springs, size_t vertex_count)
{
    uint64_t touches[FFX_MAX_SPRING_TILES] = {0}, placed = 0;
    memset(work->taken, 0, vertex_count * sizeof *work->taken);
    for (size_t s = 0; s < springs->count; s++) {
        work->taken[springs->list[s].a] |= UINT64_C(1) << work->tile[s];
        work->taken[springs->list[s].b] |= UINT64_C(1) << work->tile[s];
    }
    for (size_t s = 0; s < springs->count; s++)
        touches[work->tile[s]] |= work->taken[springs->list[s].a] | work->taken[springs->list[s].b];

    for (size_t count = 0; count < springs->tile_count;) {
        uint64_t phase = 0;
        for (size_t tile = 0; tile < springs->tile_count; tile++) {
            if ((placed >> tile & 1) || (touches[tile] & phase))
                continue;
            phase |= UINT64_C(1) << tile;
            work->order[tile] = count++;
        }
        placed |= phase;
        springs->phase_start[++springs->phase_count] = count;
    }
}

/* Greedy colouring. A vertex with more springs than a mask has bits takes further rounds. */
static void colour_springs(colouring *work, const ffx_springs *springs, size_t vertex_count)
{
    for (bool unfinished = true; unfinished;) {
        const size_t first = work->colours;
        unfinished = false;
        memset(work->taken, 0, vertex_count * sizeof *work->taken);
        for (size_t s = 0; s < springs->count; s++) {
            const ffx_spring *spring = &springs->list[s];
            if (work->colour[s] != UNSET)
                continue;
            const uint64_t available = ~(work->taken[spring->a] | work->taken[spring->b]);
            if (!available) {
                unfinished = true;
                continue;
            }
            const int bit = __builtin_ctzll(available);
            work->taken[spring->a] |= UINT64_C(1) << bit;
            work->taken[spring->b] |= UINT64_C(1) << bit;
            work->colour[s] = (uint32_t)(first + bit);
            work->colours = max_z(work->colours, first + bit + 1);
        }
    }
}

static uint32_t *next_slot_of(const colouring *work, size_t spring)
{
    return &work->next_slot[work->order[work->tile[spring]] * work->colours + work->colour[spring]];
}

/* Gives each colour of each tile whole batches, and returns the total number of slots. */
static size_t measure_tiles(colouring *work, ffx_springs *springs)
{
    for (size_t s = 0; s < springs->count; s++)
        ++*next_slot_of(work, s);
    size_t slots = 0;
    for (size_t tile = 0; tile < springs->tile_count; tile++) {
        springs->tiles[tile].begin = slots / FFX_GROUP;
        for (size_t colour = 0; colour < work->colours; colour++) {
            uint32_t *next = &work->next_slot[tile * work->colours + colour];
            const size_t batches = (*next + FFX_GROUP - 1) / FFX_GROUP;
            *next = (uint32_t)slots;
            slots += batches * FFX_GROUP;
        }
        springs->tiles[tile].end = slots / FFX_GROUP;
    }
    return slots;
}

/* Vertices are packed by rank. Each tile pads its batches with a spare block of its own. */
static ffx_status fill_slots(ffx_context *context, colouring *work, ffx_springs *springs,
                             size_t vertex_count)
{
    FFX_TRY(FFX_RESERVE(context, work->next_slot, springs->tile_count * work->colours));
    const size_t slots = measure_tiles(work, springs);
    const size_t first_spare = (vertex_count + FFX_GROUP - 1) / FFX_GROUP;
    springs->block_count = first_spare + springs->tile_count;
    FFX_TRY(FFX_RESERVE(context, springs->vertex_at, springs->block_count * FFX_GROUP));
    FFX_TRY(FFX_RESERVE(context, springs->a, slots));
    FFX_TRY(FFX_RESERVE(context, springs->b, slots));

    for (size_t index = 0; index < springs->block_count * FFX_GROUP; index++)
        springs->vertex_at[index] =
            index < vertex_count ? work->queue[index] : (uint32_t)vertex_count;
    for (size_t tile = 0; tile < springs->tile_count; tile++) {
        const ffx_range batches = springs->tiles[tile];
        for (size_t slot = batches.begin * FFX_GROUP; slot < batches.end * FFX_GROUP; slot++)
            springs->a[slot] = springs->b[slot] =
                (uint32_t)((first_spare + tile) * FFX_GROUP + slot % FFX_GROUP);
    }
    for (size_t s = 0; s < springs->count; s++) {
        const uint32_t slot = springs->slot[s] = (*next_slot_of(work, s))++;
        springs->a[slot] = work->rank[springs->list[s].a];
        springs->b[slot] = work->rank[springs->list[s].b];
    }
    return FFX_OK;
}

static ffx_status arrange(ffx_context *context, colouring *work, ffx_springs *springs,
                          size_t vertex_count)
{
    FFX_TRY(FFX_RESERVE(context, work->rank, vertex_count));
    FFX_TRY(FFX_RESERVE(context, work->queue, vertex_count));
    FFX_TRY(FFX_RESERVE(context, work->taken, vertex_count));
    FFX_TRY(FFX_RESERVE(context, work->tile, springs->count));
    FFX_TRY(FFX_RESERVE(context, work->colour, springs->count));
    memset(work->colour, 0xff, springs->count * sizeof *work->colour);

    rank_vertices(work, springs, vertex_count);
    cut_into_tiles(work, springs, vertex_count);
    group_into_phases(work, springs, vertex_count);
    colour_springs(work, springs, vertex_count);
    return fill_slots(context, work, springs, vertex_count);
}

ffx_status ffx_springs_order_mesh(ffx_context *context, ffx_springs *springs, size_t vertex_count)
{
    colouring work = {0};
    const ffx_status status = arrange(context, &work, springs, vertex_count);
    ffx_free(work.rank);
    ffx_free(work.queue);
    ffx_free(work.taken);
    ffx_free(work.tile);
    ffx_free(work.colour);
    ffx_free(work.next_slot);
    return status;
}
