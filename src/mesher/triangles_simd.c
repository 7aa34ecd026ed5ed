/* The connectivity of marching cubes, from the nodes' inside bits. Each fine node has one owner, so
 * all tiles see the same bits and the mesh is closed whatever the rounding. A vertex belongs to the
 * lower node of its edge, and its number follows from counting the cuts before it. */
#include "mesher/nodes.h"

/* The neighbouring tile that is one further along each axis whose bit is set in `steps`. */
FFX_INLINE uint32_t tile_above(const ffx_tile_job *job, int steps)
{
    return job->tile
        ->neighbours[FFX_OWN_TILE + (steps & 1) + 3 * (steps >> 1 & 1) + 9 * (steps >> 2)];
}

/* Which nodes of a row are inside, and which of those one further along x. */
typedef struct inside_row {
    uint64_t here, next;
} inside_row;

/* Reads rows 0 to `cells` of plane z. Row or plane number `cells` is the next tile's first. */
static void read_plane(const ffx_tile_job *job, int z, inside_row *rows)
{
    static const uint64_t outside[FFX_MAX_CELLS];
    const ffx_mesher *mesher = job->mesher;
    const int cells = mesher->cells;
    const uint64_t *planes[4];
    for (int k = 0; k < 4; k++) {
        const uint32_t number = tile_above(job, k + 4 * (z == cells));
        planes[k] = number == FFX_NO_TILE ? outside
                                          : mesher->inside + fine_first_row(mesher, number) +
                                                (z == cells ? 0 : z * cells);
    }
    for (int y = 0; y < cells; y++)
        rows[y] = (inside_row){planes[0][y], planes[0][y] >> 1 | (planes[1][y] & 1) << (cells - 1)};
    rows[cells] = (inside_row){planes[2][0], planes[2][0] >> 1 | (planes[3][0] & 1) << (cells - 1)};
}

/* A bit for each cube, between the rows low[0], low[1], high[0] and high[1], that is cut. */
FFX_INLINE uint64_t cut_cubes(const inside_row *low, const inside_row *high)
{
    const uint64_t first = low[0].here;
    return (first ^ low[0].next) | (first ^ low[1].here) | (first ^ low[1].next) |
           (first ^ high[0].here) | (first ^ high[0].next) | (first ^ high[1].here) |
           (first ^ high[1].next);
}

FFX_INLINE const ffx_cube *cube_at(const ffx_mesher *mesher, const inside_row *low,
                                   const inside_row *high, int x)
{
    const inside_row rows[4] = {low[0], low[1], high[0], high[1]};
    uint64_t inside = 0;
    FFX_UNROLL
    for (int k = 0; k < 4; k++)
        inside |= ((rows[k].here >> x & 1) | (rows[k].next >> x & 1) << 1) << 2 * k;
    return &mesher->cubes[inside];
}

FFX_INLINE uint32_t count_bits(uint64_t bits)
{
#ifdef __POPCNT__
    return (uint32_t)__builtin_popcountll(bits);
#else
    return wide_count_bits((uint32_t)bits) + wide_count_bits((uint32_t)(bits >> 32));
#endif
}

void FFX_SIMD_FUNCTION(ffx_mesher_count_cuts)(const ffx_tile_job *job)
{
    const ffx_mesher *mesher = job->mesher;
    ffx_cut_row *row = mesher->cut_rows + fine_first_row(mesher, job->number);
    inside_row planes[2][FFX_MAX_CELLS + 1];
    uint32_t vertices = 0, triangles = 0;
    read_plane(job, 0, planes[0]);
    for (int z = 0; z < mesher->cells; z++) {
        read_plane(job, z + 1, planes[(z + 1) % 2]);
        const inside_row *low = planes[z % 2], *high = planes[(z + 1) % 2];
        for (int y = 0; y < mesher->cells; y++, low++, high++, row++) {
            row->cuts[0] = low->here ^ low->next;
            row->cuts[1] = low->here ^ low[1].here;
            row->cuts[2] = low->here ^ high->here;
            for (int axis = 0; axis < 3; axis++) {
                row->first[axis] = vertices;
                vertices += count_bits(row->cuts[axis]);
            }
            for (uint64_t rest = cut_cubes(low, high); rest; rest &= rest - 1)
                triangles += cube_at(mesher, low, high, __builtin_ctzll(rest))->triangle_count;
        }
    }
    job->tile->vertex_count = vertices;
    job->tile->triangle_count = triangles;
}

/* The rows that hold the eight corners of a row of cubes. The odd ones are in the next tile along
 * x, and serve only the last cube. */
typedef struct corner_rows {
    const ffx_cut_row *rows[8];
    uint32_t first_vertex[8];
} corner_rows;

static void find_corner_rows(const ffx_tile_job *job, int y, int z, corner_rows *corners)
{
    static const ffx_cut_row uncut;
    const ffx_mesher *mesher = job->mesher;
    const int cells = mesher->cells;
    FFX_UNROLL
    for (int corner = 0; corner < 8; corner++) {
        const int j = y + (corner >> 1 & 1), k = z + (corner >> 2);
        const uint32_t number = tile_above(job, (corner & 1) + 2 * (j == cells) + 4 * (k == cells));
        const int row = (k == cells ? 0 : k) * cells + (j == cells ? 0 : j);
        const bool exists = number != FFX_NO_TILE;
        corners->rows[corner] =
            exists ? mesher->cut_rows + fine_first_row(mesher, number) + row : &uncut;
        corners->first_vertex[corner] = exists ? mesher->tiles[number].first_vertex : 0;
    }
}

FFX_INLINE uint32_t vertex_on(const corner_rows *corners, int cells, int x, int edge)
{
    const int axis = edge >> 3, node = x + (edge & 1), beyond = node == cells;
    const int corner = (edge & 6) + beyond;
    const ffx_cut_row *row = corners->rows[corner];
    const uint64_t before = ((uint64_t)1 << (beyond ? 0 : node)) - 1;
    return corners->first_vertex[corner] + row->first[axis] + count_bits(row->cuts[axis] & before);
}

void FFX_SIMD_FUNCTION(ffx_mesher_triangulate)(const ffx_tile_job *job)
{
    const ffx_mesher *mesher = job->mesher;
    if (job->tile->triangle_count == 0)
        return;
    const int cells = mesher->cells;
    ffx_triangle *triangle = job->mesh->triangles + job->tile->first_triangle;
    inside_row planes[2][FFX_MAX_CELLS + 1];
    read_plane(job, 0, planes[0]);
    for (int z = 0; z < cells; z++) {
        read_plane(job, z + 1, planes[(z + 1) % 2]);
        const inside_row *low = planes[z % 2], *high = planes[(z + 1) % 2];
        for (int y = 0; y < cells; y++, low++, high++) {
            uint64_t rest = cut_cubes(low, high);
            if (!rest)
                continue;
            corner_rows corners;
            find_corner_rows(job, y, z, &corners);
            for (; rest; rest &= rest - 1) {
                const int x = __builtin_ctzll(rest);
                const ffx_cube *cube = cube_at(mesher, low, high, x);
                uint32_t vertices[12];
                for (int k = 0; k < cube->edge_count; k++)
                    vertices[k] = vertex_on(&corners, cells, x, cube->edges[k]);
                for (int k = 0; k < cube->triangle_count; k++) {
                    const uint8_t *of = cube->triangles[k];
                    *triangle++ = (ffx_triangle){vertices[of[0]], vertices[of[1]], vertices[of[2]]};
                }
            }
        }
    }
}
