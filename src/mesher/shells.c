/* Keeps the mesh on the liquid's side of a shell. A shell has no interior to subtract. Instead, a
 * fine node is outside the liquid if shells hide it from all the particles near it. Where there is
 * liquid on both sides, the mesh thus passes through. */
#include "mesher/nodes.h"

/* How far a particle sees fine nodes, in spacings. An inside node that is farther from every
 * particle lies in a filled gap, and stays inside. */
#define VISIBILITY_RADIUS 2.0f

bool ffx_mesher_walls_cast_at_shells(const ffx_mesher_walls *walls, ffx_vec3 a, ffx_vec3 b,
                                     ffx_cast_hit *first)
{
    bool hit = false;
    for (size_t i = 0; i < walls->shells.count; i++) {
        ffx_cast_hit impact;
        if (ffx_posed_cast(&walls->shells.items[i].posed, a, b, &impact) &&
            (!hit || impact.fraction < first->fraction)) {
            *first = impact;
            hit = true;
        }
    }
    return hit;
}

/* A bit for each node of a row. */
typedef struct row_visibility {
    uint64_t hidden, seen; /* Hidden from some particle; seen by some particle. */
} row_visibility;

_Static_assert(sizeof(row_visibility[FFX_MAX_CELLS * FFX_MAX_CELLS]) <=
                   sizeof(float[2 * FFX_HALO_NODES]),
               "the rows fit the scratch");

/* The nodes of a row that lie within `reach` of `middle`. Both are in cells. */
static uint64_t nodes_within(float middle, float reach, int cells)
{
    const int first = max_i((int)ceilf(middle - reach), 0);
    const int last = min_i((int)floorf(middle + reach), cells - 1);
    return first > last ? 0 : UINT64_MAX << first & UINT64_MAX >> (63 - last);
}

/* Casts a ray from one particle to each inside node near it that no particle has seen yet. */
static void test_visibility(const ffx_tile_job *job, ffx_vec3 particle, const uint64_t *inside,
                            row_visibility *rows)
{
    const int cells = job->mesher->cells;
    const float radius = VISIBILITY_RADIUS * (float)cells / FFX_BRICK;
    float at[3];
    for (int axis = 0; axis < 3; axis++) {
        at[axis] =
            ffx_tile_along(job->tile, job->mesher->cell_size, axis, v3_get(particle, axis)) - 0.5f;
        if (!(at[axis] > -radius && at[axis] < (float)cells + radius))
            return;
    }
    for (uint64_t zs = nodes_within(at[2], radius, cells); zs; zs &= zs - 1) {
        for (uint64_t ys = nodes_within(at[1], radius, cells); ys; ys &= ys - 1) {
            const int y = __builtin_ctzll(ys), z = __builtin_ctzll(zs), row = z * cells + y;
            const float dy = at[1] - (float)y, dz = at[2] - (float)z;
            const float room = radius * radius - dy * dy - dz * dz;
            const uint64_t unseen = inside[row] & ~rows[row].seen;
            if (!unseen || room <= 0)
                continue;
            for (uint64_t xs = unseen & nodes_within(at[0], sqrtf(room), cells); xs; xs &= xs - 1) {
                const int x = __builtin_ctzll(xs);
                const ffx_vec3 node = fine_point(job, v3((float)x, (float)y, (float)z));
                ffx_cast_hit impact;
                if (ffx_mesher_walls_cast_at_shells(&job->mesher->walls, particle, node, &impact))
                    rows[row].hidden |= (uint64_t)1 << x;
                else
                    rows[row].seen |= (uint64_t)1 << x;
            }
        }
    }
}

void ffx_mesher_clear_behind_shells(const ffx_tile_job *job, uint64_t *inside)
{
    const ffx_mesher *mesher = job->mesher;
    const size_t row_count = (size_t)mesher->cells * (size_t)mesher->cells;
    row_visibility *rows = memset(job->scratch, 0, row_count * sizeof *rows);
    for (int which = 0; which < FFX_TILE_NEIGHBOURS; which++) {
        if (job->tile->neighbours[which] == FFX_NO_TILE)
            continue;
        const ffx_run run = mesher->tiles[job->tile->neighbours[which]].particles;
        for (uint32_t k = run.begin; k < run.end; k++)
            test_visibility(job, v3_load(job->particles->position, mesher->bins.sort.order[k]),
                            inside, rows);
    }
    for (size_t row = 0; row < row_count; row++)
        inside[row] &= rows[row].seen | ~rows[row].hidden;
}
