/* Puts the springs of any mesh into solving order: by phase, by tile, and then in bundles.
 *
 * Gathering and scattering vertices costs more than solving a spring. So the springs are packed
 * into clusters of four vertices, which one gather serves: a quad with its diagonals, two
 * triangles, a chain of three springs, or two separate ones. A bundle has a cluster in each lane.
 *
 * Colouring the clusters alone would need a barrier after each colour, and stream the whole cloth
 * through the cache as often. Tiles are slices across the cloth, so that only successive ones touch
 * and two phases usually suffice. */
#include "cloth/springs/springs.h"

#include "core/memory.h"

#include <string.h>

#define UNSET UINT32_MAX

enum {
    /* A cluster is sought among this many of a vertex's springs, so that a hub costs no more. */
    MOST_ENDS_SEARCHED = 16,
    COLOURS = 64,
};

typedef struct cluster {
    uint32_t vertices[4];                 /* UNSET for none. */
    uint32_t springs[FFX_BUNDLE_BATCHES]; /* The first `size`, placed as in ffx_bundle_ends. */
    uint32_t size, tile;
} cluster;

typedef struct mesh_ordering {
    ffx_springs *springs;
    size_t vertex_count;
    uint32_t *rank, *queue; /* Per vertex. */
    uint64_t *taken;        /* Per vertex: the colours, tiles or bundle that have it. */
    size_t tile_width;      /* In ranks. */
    bool *clustered;        /* Per spring. */
    cluster *clusters;
    size_t cluster_count;
    size_t order[FFX_MAX_SPRING_TILES]; /* Each tile's position in the solving order. */
    uint32_t *keys;                     /* Per cluster. */
    ffx_sort sorted;                    /* The clusters in solving order. */
} mesh_ordering;

/* Ranks vertices breadth first, so that the ends of a spring have ranks that are close. */
static void rank_vertices(mesh_ordering *work)
{
    const ffx_springs *springs = work->springs;
    memset(work->rank, 0xff, work->vertex_count * sizeof *work->rank);
    uint32_t head = 0, tail = 0;
    for (uint32_t seed = 0; seed < work->vertex_count; seed++) {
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

/* Clusters */

static uint32_t tile_of(const mesh_ordering *work, uint32_t vertex)
{
    return (uint32_t)(work->rank[vertex] / work->tile_width);
}

/* The springs at a vertex that are in no cluster yet, and their far ends. */
typedef struct free_springs {
    uint32_t springs[MOST_ENDS_SEARCHED], far[MOST_ENDS_SEARCHED];
    size_t count;
} free_springs;

static void list_free_springs(const mesh_ordering *work, uint32_t vertex, free_springs *list)
{
    const ffx_sort *ends = &work->springs->ends;
    const size_t last = min_z(ends->start[vertex + 1], ends->start[vertex] + MOST_ENDS_SEARCHED);
    list->count = 0;
    for (size_t k = ends->start[vertex]; k < last; k++) {
        if (work->clustered[ends->order[k] / 2])
            continue;
        list->springs[list->count] = ends->order[k] / 2;
        list->far[list->count++] = ffx_spring_far_end(work->springs, ends->order[k]);
    }
}

static uint32_t spring_to(const free_springs *list, uint32_t vertex)
{
    for (size_t k = 0; k < list->count; k++)
        if (list->far[k] == vertex)
            return list->springs[k];
    return UNSET;
}

/* Adds a cluster, unless it reaches over more than two tiles, which would cost a phase. */
static bool add_cluster(mesh_ordering *work, cluster found)
{
    uint32_t last_tile = 0;
    found.tile = UNSET;
    for (size_t k = 0; k < 4; k++) {
        found.tile = (uint32_t)min_z(found.tile, tile_of(work, found.vertices[k]));
        last_tile = (uint32_t)max_z(last_tile, tile_of(work, found.vertices[k]));
    }
    if (last_tile > found.tile + 1)
        return false;
    for (size_t k = 0; k < found.size; k++)
        work->clustered[found.springs[k]] = true;
    work->clusters[work->cluster_count++] = found;
    return true;
}

/* Adds a cluster of `size` springs, at least 3, in which `seed` joins the vertices 1 and 2. */
static bool grow_cluster(mesh_ordering *work, uint32_t seed, uint32_t one, uint32_t two,
                         uint32_t size)
{
    free_springs at_zero = {.count = 0}, at_one, at_two;
    list_free_springs(work, one, &at_one);
    list_free_springs(work, two, &at_two);
    for (size_t i = 0; i < at_one.count; i++) {
        const uint32_t zero = at_one.far[i], zero_two = spring_to(&at_two, zero);
        if (zero == two || (size > 4 && zero_two == UNSET))
            continue;
        if (size > 3)
            list_free_springs(work, zero, &at_zero);
        for (size_t j = 0; j < at_two.count; j++) {
            const uint32_t three = at_two.far[j], three_zero = spring_to(&at_zero, three);
            if (three == one || three == zero || (size > 3 && three_zero == UNSET))
                continue;
            const cluster found = {{zero, one, two, three},
                                   {at_one.springs[i], at_two.springs[j], seed, three_zero,
                                    zero_two, spring_to(&at_one, three)},
                                   size,
                                   0};
            if (found.springs[size - 1] != UNSET && add_cluster(work, found))
                return true;
        }
    }
    return false;
}

/* Takes the vertices by rank, so that the clusters pack tightly behind an advancing front. */
static void find_clusters(mesh_ordering *work, uint32_t size)
{
    const ffx_sort *ends = &work->springs->ends;
    for (size_t rank = 0; rank < work->vertex_count; rank++) {
        const uint32_t vertex = work->queue[rank];
        for (uint32_t k = ends->start[vertex]; k < ends->start[vertex + 1]; k++)
            if (!work->clustered[ends->order[k] / 2])
                grow_cluster(work, ends->order[k] / 2, vertex,
                             ffx_spring_far_end(work->springs, ends->order[k]), size);
    }
}

/* The remaining springs form clusters in twos, where two of a tile share no vertex. */
static void pair_remaining_springs(mesh_ordering *work)
{
    cluster *open[FFX_MAX_SPRING_TILES] = {0};
    for (uint32_t s = 0; s < work->springs->count; s++) {
        if (work->clustered[s])
            continue;
        const uint32_t a = work->springs->list[s].a, b = work->springs->list[s].b;
        const uint32_t tile = (uint32_t)min_z(tile_of(work, a), tile_of(work, b));
        cluster *last = open[tile];
        if (last && last->vertices[0] != a && last->vertices[0] != b && last->vertices[1] != a &&
            last->vertices[1] != b) {
            *last = (cluster){
                {last->vertices[0], last->vertices[1], a, b}, {last->springs[0], s}, 2, tile};
            open[tile] = NULL;
        } else {
            open[tile] = &work->clusters[work->cluster_count++];
            *open[tile] = (cluster){{a, b, UNSET, UNSET}, {s}, 1, tile};
        }
    }
}

/* Order */

/* The union of the masks in `taken` at a cluster's vertices, to each of which it adds `bits`. */
static uint64_t take(mesh_ordering *work, const cluster *taker, uint64_t bits)
{
    uint64_t all = 0;
    for (size_t k = 0; k < 4; k++)
        if (taker->vertices[k] != UNSET)
            all |= work->taken[taker->vertices[k]] |= bits;
    return all;
}

/* Each phase greedily takes the tiles that share no vertex with those that it has already. */
static void group_into_phases(mesh_ordering *work)
{
    ffx_springs *springs = work->springs;
    uint64_t touches[FFX_MAX_SPRING_TILES] = {0}, placed = 0;
    memset(work->taken, 0, work->vertex_count * sizeof *work->taken);
    for (size_t c = 0; c < work->cluster_count; c++)
        take(work, &work->clusters[c], UINT64_C(1) << work->clusters[c].tile);
    for (size_t c = 0; c < work->cluster_count; c++)
        touches[work->clusters[c].tile] |= take(work, &work->clusters[c], 0);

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

/* Sorts the clusters by tile, then by falling size, then by a greedy colouring of each size. The
 * last colour takes all that find no other. */
static ffx_status sort_clusters(ffx_context *context, mesh_ordering *work)
{
    FFX_TRY(FFX_RESERVE(context, work->keys, work->cluster_count));
    for (size_t kind = 0; kind < FFX_BUNDLE_BATCHES; kind++) {
        memset(work->taken, 0, work->vertex_count * sizeof *work->taken);
        for (size_t c = 0; c < work->cluster_count; c++) {
            const cluster *next = &work->clusters[c];
            if (next->size != FFX_BUNDLE_BATCHES - kind)
                continue;
            const int colour = __builtin_ctzll(~take(work, next, 0) | UINT64_C(1) << (COLOURS - 1));
            take(work, next, UINT64_C(1) << colour);
            work->keys[c] =
                (uint32_t)((work->order[next->tile] * FFX_BUNDLE_BATCHES + kind) * COLOURS +
                           colour);
        }
    }
    return ffx_sort_by_key(context, &work->sorted, work->keys, work->cluster_count,
                           work->springs->tile_count * FFX_BUNDLE_BATCHES * COLOURS);
}

/* Bundles */

/* Vertices are packed by rank. After them each tile has a spare block, for its empty lanes. */
static size_t first_spare_block(const mesh_ordering *work)
{
    return (work->vertex_count + FFX_GROUP - 1) / FFX_GROUP;
}

static ffx_status open_bundle(ffx_context *context, mesh_ordering *work, size_t tile, uint32_t size)
{
    ffx_springs *springs = work->springs;
    FFX_TRY(FFX_GROW(context, springs->bundles, springs->bundle_count + 1));
    ffx_spring_bundle *bundle = &springs->bundles[springs->bundle_count++];
    bundle->first_batch = (uint32_t)springs->tiles[tile].end;
    bundle->batch_count = size;
    springs->tiles[tile].end += size;
    for (size_t k = 0; k < 4; k++)
        for (size_t lane = 0; lane < FFX_GROUP; lane++)
            bundle->offsets[k][lane] =
                (uint32_t)(4 * ((first_spare_block(work) + tile) * FFX_GROUP + lane));
    return FFX_OK;
}

static bool is_in_last_bundle(const mesh_ordering *work, const cluster *next)
{
    for (size_t k = 0; k < 4; k++)
        if (next->vertices[k] != UNSET &&
            work->taken[next->vertices[k]] == work->springs->bundle_count)
            return true;
    return false;
}

static void add_to_last_bundle(mesh_ordering *work, const cluster *next, uint32_t lane)
{
    ffx_springs *springs = work->springs;
    ffx_spring_bundle *bundle = &springs->bundles[springs->bundle_count - 1];
    for (size_t k = 0; k < 4 && next->vertices[k] != UNSET; k++) {
        bundle->offsets[k][lane] = 4 * work->rank[next->vertices[k]];
        work->taken[next->vertices[k]] = springs->bundle_count;
    }
    for (uint32_t k = 0; k < next->size; k++)
        springs->slot[next->springs[k]] = (bundle->first_batch + k) * FFX_GROUP + lane;
}

/* A bundle takes its tile's clusters in order, until it is full or the next shares a vertex. */
static ffx_status fill_bundles(ffx_context *context, mesh_ordering *work)
{
    ffx_springs *springs = work->springs;
    memset(work->taken, 0, work->vertex_count * sizeof *work->taken);
    for (size_t tile = 0; tile < springs->tile_count; tile++) {
        const size_t batches = tile > 0 ? springs->tiles[tile - 1].end : 0;
        const size_t keys = (size_t)FFX_BUNDLE_BATCHES * COLOURS;
        springs->tiles[tile] = (ffx_range){batches, batches};
        uint32_t lane = FFX_GROUP;
        for (size_t k = work->sorted.start[tile * keys]; k < work->sorted.start[(tile + 1) * keys];
             k++) {
            const cluster *next = &work->clusters[work->sorted.order[k]];
            if (lane == FFX_GROUP || is_in_last_bundle(work, next)) {
                FFX_TRY(open_bundle(context, work, tile, next->size));
                lane = 0;
            }
            add_to_last_bundle(work, next, lane++);
        }
    }
    return FFX_OK;
}

static ffx_status index_bundles_and_vertices(ffx_context *context, const mesh_ordering *work)
{
    ffx_springs *springs = work->springs;
    const size_t batches = springs->tiles[springs->tile_count - 1].end;
    FFX_TRY(FFX_RESERVE(context, springs->shortening, batches * FFX_GROUP));
    FFX_TRY(FFX_RESERVE(context, springs->bundle_at, batches + 1));
    for (uint32_t k = 0; k < springs->bundle_count; k++)
        springs->bundle_at[springs->bundles[k].first_batch] = k;
    springs->bundle_at[batches] = (uint32_t)springs->bundle_count;

    springs->block_count = first_spare_block(work) + springs->tile_count;
    FFX_TRY(FFX_RESERVE(context, springs->vertex_at, springs->block_count * FFX_GROUP));
    for (size_t index = 0; index < springs->block_count * FFX_GROUP; index++)
        springs->vertex_at[index] =
            index < work->vertex_count ? work->queue[index] : (uint32_t)work->vertex_count;
    return FFX_OK;
}

static ffx_status arrange(ffx_context *context, mesh_ordering *work)
{
    ffx_springs *springs = work->springs;
    FFX_TRY(FFX_RESERVE(context, work->rank, work->vertex_count));
    FFX_TRY(FFX_RESERVE(context, work->queue, work->vertex_count));
    FFX_TRY(FFX_RESERVE(context, work->taken, work->vertex_count));
    FFX_TRY(FFX_RESERVE(context, work->clustered, springs->count));
    FFX_TRY(FFX_RESERVE(context, work->clusters, springs->count));
    springs->tile_count = ffx_spring_tiles_for(work->vertex_count);
    work->tile_width = work->vertex_count / springs->tile_count + 1;

    rank_vertices(work);
    for (uint32_t size = FFX_BUNDLE_BATCHES; size >= 3; size--)
        find_clusters(work, size);
    pair_remaining_springs(work);
    group_into_phases(work);
    FFX_TRY(sort_clusters(context, work));
    FFX_TRY(fill_bundles(context, work));
    return index_bundles_and_vertices(context, work);
}

ffx_status ffx_springs_order_mesh(ffx_context *context, ffx_springs *springs, size_t vertex_count)
{
    mesh_ordering work = {.springs = springs, .vertex_count = vertex_count};
    const ffx_status status = arrange(context, &work);
    ffx_free(work.rank);
    ffx_free(work.queue);
    ffx_free(work.taken);
    ffx_free(work.clustered);
    ffx_free(work.clusters);
    ffx_free(work.keys);
    ffx_sort_free(&work.sorted);
    return status;
}
