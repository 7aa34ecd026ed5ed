/* A shell has no inside to cut from the liquid. Instead a fine node is dry if shells hide all the
 * particles near it. Where liquid lies on both sides, the mesh thus passes through. */
#include "mesher/fine.h"

/* In spacings. A wet node that is farther from every particle lies in a filled gap. */
#define SIGHT 2.0f

bool ffx_vessel_cast_at_shells(const ffx_vessel *vessel, ffx_vec3 a, ffx_vec3 b, ffx_impact *first)
{
    bool met = false;
    for (size_t i = 0; i < vessel->shells.count; i++) {
        ffx_impact impact;
        if (ffx_posed_cast(&vessel->shells.items[i].posed, a, b, &impact) &&
            (!met || impact.fraction < first->fraction)) {
            *first = impact;
            met = true;
        }
    }
    return met;
}

/* A bit for each node of a row. */
typedef struct row_sight {
    uint64_t hidden, seen; /* From some particle, and by some particle. */
} row_sight;

_Static_assert(sizeof(row_sight[FFX_MAX_CELLS * FFX_MAX_CELLS]) <=
                   sizeof(float[2 * FFX_WINDOW_NODES]),
               "the rows fit the scratch");

/* The nodes of a row that lie within `reach` of `middle`. Both are in cells. */
static uint64_t nodes_within(float middle, float reach, int cells)
{
    const int first = max_i((int)ceilf(middle - reach), 0);
    const int last = min_i((int)floorf(middle + reach), cells - 1);
    return first > last ? 0 : UINT64_MAX << first & UINT64_MAX >> (63 - last);
}

static void look_from(const ffx_tile_job *job, ffx_vec3 particle, const uint64_t *wet,
                      row_sight *rows)
{
    const int cells = job->mesher->cells;
    const float sight = SIGHT * (float)cells / FFX_BRICK;
    float at[3];
    for (int axis = 0; axis < 3; axis++) {
        at[axis] =
            ffx_tile_along(job->tile, job->mesher->cell_size, axis, v3_get(particle, axis)) - 0.5f;
        if (!(at[axis] > -sight && at[axis] < (float)cells + sight))
            return;
    }
    for (uint64_t zs = nodes_within(at[2], sight, cells); zs; zs &= zs - 1) {
        for (uint64_t ys = nodes_within(at[1], sight, cells); ys; ys &= ys - 1) {
            const int y = __builtin_ctzll(ys), z = __builtin_ctzll(zs), row = z * cells + y;
            const float dy = at[1] - (float)y, dz = at[2] - (float)z;
            const float room = sight * sight - dy * dy - dz * dz;
            const uint64_t unseen = wet[row] & ~rows[row].seen;
            if (!unseen || room <= 0)
                continue;
            for (uint64_t xs = unseen & nodes_within(at[0], sqrtf(room), cells); xs; xs &= xs - 1) {
                const int x = __builtin_ctzll(xs);
                const ffx_vec3 node = fine_point(job, v3((float)x, (float)y, (float)z));
                ffx_impact impact;
                if (ffx_vessel_cast_at_shells(&job->mesher->vessel, particle, node, &impact))
                    rows[row].hidden |= (uint64_t)1 << x;
                else
                    rows[row].seen |= (uint64_t)1 << x;
            }
        }
    }
}

void ffx_mesher_clear_behind_shells(const ffx_tile_job *job, uint64_t *wet)
{
    const ffx_mesher *mesher = job->mesher;
    const size_t row_count = (size_t)mesher->cells * (size_t)mesher->cells;
    row_sight *rows = memset(job->scratch, 0, row_count * sizeof *rows);
    for (int which = 0; which < FFX_AROUND; which++) {
        if (job->tile->around[which] == FFX_NO_TILE)
            continue;
        const ffx_run run = mesher->tiles[job->tile->around[which]].particles;
        for (uint32_t k = run.begin; k < run.end; k++)
            look_from(job, v3_load(job->particles->position, mesher->bins.sort.order[k]), wet,
                      rows);
    }
    for (size_t row = 0; row < row_count; row++)
        wet[row] &= rows[row].seen | ~rows[row].hidden;
}
