/* Turns particles into a closed mesh. docs/surface.md gives the method.
 *
 * Space is cut into tiles that are fixed in the world. A tile holds two grids: coarse nodes, one
 * particle spacing apart, for all that is done to the whole liquid, and fine nodes, one cell apart,
 * which are only looked at where the surface is. */
#ifndef FFX_MESHER_MESHER_H
#define FFX_MESHER_MESHER_H

#include "core/stages.h"
#include "geometry/mesh.h"
#include "mesher/cubes.h"
#include "mesher/ripples.h"
#include "particles/particles.h"
#include "spatial/cells.h"

enum {
    FFX_MESHER_TILES,
    FFX_MESHER_SPLAT,
    FFX_MESHER_LEVEL,
    FFX_MESHER_THIN,
    FFX_MESHER_CLASSIFY,
    FFX_MESHER_CONTOUR,
    FFX_MESHER_CARRY,
    FFX_MESHER_RIPPLES,
};

enum {
    FFX_BRICK = 8, /* Coarse nodes along a tile. The first lies on its lower corner. */
    FFX_BRICK_NODES = FFX_BRICK * FFX_BRICK * FFX_BRICK,
    FFX_SPLAT = FFX_BRICK + 1, /* A tile's particles also reach the next tile's first nodes. */
    FFX_SPLAT_NODES = FFX_SPLAT * FFX_SPLAT * FFX_SPLAT,
    FFX_WINDOW = 3 * FFX_BRICK, /* A copy of a tile's nodes with those round it. */
    FFX_WINDOW_NODES = FFX_WINDOW * FFX_WINDOW * FFX_WINDOW,
    FFX_MIN_CELLS = 4,  /* Along a tile. */
    FFX_MAX_CELLS = 64, /* A row of fine nodes is one word of bits. */
    FFX_AROUND = 27,
    FFX_ITSELF = 13,
};

/* The liquid is where the level is above this. */
#define FFX_SURFACE_LEVEL 0.5f

typedef float ffx_brick[FFX_BRICK_NODES];
/* At each node, the sum of the particles' weights, and of three values times those weights. */
typedef float ffx_splat[FFX_SPLAT_NODES][4];

/* A particle that the level misses, as a metaball. */
typedef struct ffx_blob {
    float at[3]; /* In spacings from its tile's corner. */
    float weight;
} ffx_blob;

typedef struct ffx_mesher_tile {
    double corner[3];            /* In the world. */
    uint32_t around[FFX_AROUND]; /* The 3 x 3 x 3 tiles, x fastest, or FFX_NO_TILE. */
    ffx_run particles;           /* Places in the sorted order. Its blobs begin at the same. */
    uint32_t splat;              /* FFX_NO_TILE if it has no particles. */
    uint32_t blob_count;
    float least_level, most_level;
    float buried, area; /* Excess deep in the liquid, and the bulk's surface. In spacings. */
    uint32_t vertex_count, triangle_count, first_vertex, first_triangle;
    bool has_bulk, submerged;
    bool near_box, near_collider; /* Within the reach of a window. */
    bool near_shell;              /* Within two spacings of its nodes. */
} ffx_mesher_tile;

/* The edges that leave a row of fine nodes upwards along each axis, and that the surface cuts. */
typedef struct ffx_cut_row {
    uint64_t cuts[3];
    uint32_t first[3]; /* The numbers of their first vertices within the tile. */
} ffx_cut_row;

struct ffx_mesher {
    ffx_handle handle;
    ffx_mesher_config config;
    ffx_vessel vessel;
    ffx_mesher_stats stats;
    ffx_stages stages;
    ffx_cube cubes[256];

    /* The rest is scratch, which each build fills anew. */
    float spacing, cell_size;
    int cells;        /* Along a tile. Fine node j lies j + 1/2 cells from the corner. */
    ffx_cells bins;   /* Its cells are the tiles. */
    uint32_t *needed; /* For each bin, a bit for each tile round it that it reaches. */
    ffx_tile_table table;
    ffx_mesher_tile *tiles;
    size_t tile_count;
    ffx_splat *splats;
    ffx_brick *mass, *solid; /* The shares of a node's volume that liquid and colliders take. */
    ffx_brick *narrow, *broad, *detail, *level; /* See level_simd.c. */
    ffx_brick *excess; /* The mass, less the share that the narrow blur would enclose. */
    float swell;       /* Spacings by which the bulk's surface is moved out. */
    ffx_blob *blobs;
    uint64_t *wet;         /* A bit for each fine node; cells^2 rows a tile. */
    ffx_cut_row *cut_rows; /* As many. */
    float *scratch;        /* For each thread in turn. */
    size_t scratch_length;
    ffx_ripples ripples;
};

ffx_status ffx_mesher_read_config(ffx_mesher_config *ours, const ffx_mesher_config *theirs);

static inline bool ffx_mesher_has_domain(const ffx_mesher_config *config)
{
    return v3_length(config->domain.lower) != 0 || v3_length(config->domain.upper) != 0;
}

/* Of around[which], along an axis: -1, 0 or 1. */
static inline int ffx_around_offset(int which, int axis)
{
    return (axis == 0 ? which : axis == 1 ? which / 3 : which / 9) % 3 - 1;
}

/* The point that lies (x, y, z) times `unit` metres from the tile's corner. */
static inline ffx_vec3 ffx_tile_point(const ffx_mesher_tile *tile, float unit, float x, float y,
                                      float z)
{
    return v3((float)(tile->corner[0] + (double)x * unit),
              (float)(tile->corner[1] + (double)y * unit),
              (float)(tile->corner[2] + (double)z * unit));
}

/* The reverse, along one axis. */
static inline float ffx_tile_along(const ffx_mesher_tile *tile, float unit, int axis, float world)
{
    return (float)(world - tile->corner[axis]) * (1 / unit);
}

static inline ffx_box ffx_tile_box(const ffx_mesher_tile *tile, float unit, ffx_box box)
{
    return (ffx_box){
        {ffx_tile_along(tile, unit, 0, box.lower.x), ffx_tile_along(tile, unit, 1, box.lower.y),
         ffx_tile_along(tile, unit, 2, box.lower.z)},
        {ffx_tile_along(tile, unit, 0, box.upper.x), ffx_tile_along(tile, unit, 1, box.upper.y),
         ffx_tile_along(tile, unit, 2, box.upper.z)},
    };
}

/* The weights of the quadratic B-spline at `at` >= -8, for the node returned and the next two. */
static inline int ffx_spline_weights(float at, float weights[3])
{
    const int nearest = (int)(at + 8.5f) - 8;
    const float t = at - (float)nearest;
    weights[0] = 0.5f * (0.5f - t) * (0.5f - t);
    weights[1] = 0.75f - t * t;
    weights[2] = 0.5f * (0.5f + t) * (0.5f + t);
    return nearest - 1;
}

/* Floats that a thread needs: two windows, and the fine nodes with their padding. */
static inline size_t ffx_mesher_scratch_length(int cells)
{
    const size_t side = (size_t)cells + 3,
                 fine = side * (side + FFX_GROUP) * (side + 2 * (size_t)FFX_BRICK);
    return (2 * (size_t)FFX_WINDOW_NODES + fine + 15) / 16 * 16;
}

/* Sorts the particles, lists the tiles within their reach, and reserves all scratch for those. */
ffx_status ffx_mesher_find_tiles(ffx_mesher *mesher, const ffx_particles *particles);
void ffx_mesher_free_tiles(ffx_mesher *mesher);

/* One tile's share of a stage. It writes to that tile alone. */
typedef struct ffx_tile_job {
    const ffx_mesher *mesher;
    ffx_mesher_tile *tile;
    size_t number;
    float *scratch;
    const ffx_particles *particles;
    ffx_mesh *mesh;
    const float *columns[3]; /* The particles' values to splat. */
    float *carried[3];       /* Where those go for the first vertex. */
    size_t stride;           /* Floats from one vertex to the next. */
} ffx_tile_job;

/* Fills `splats` from job->columns. */
FFX_DECLARE_KERNEL(void, ffx_mesher_splat, (const ffx_tile_job *job));
/* Fills `mass` and `solid`. */
FFX_DECLARE_KERNEL(void, ffx_mesher_weigh, (const ffx_tile_job *job));
/* Fills `narrow`, `broad`, `detail` and `excess`. */
FFX_DECLARE_KERNEL(void, ffx_mesher_blur, (const ffx_tile_job *job));
/* Fills `level`. */
FFX_DECLARE_KERNEL(void, ffx_mesher_calm, (const ffx_tile_job *job));
/* Fills `blobs`. */
FFX_DECLARE_KERNEL(void, ffx_mesher_find_blobs, (const ffx_tile_job *job));
/* Fills `wet`. */
FFX_DECLARE_KERNEL(void, ffx_mesher_classify, (const ffx_tile_job *job));
/* Fills `cut_rows`, and counts the tile's vertices and triangles. */
FFX_DECLARE_KERNEL(void, ffx_mesher_count, (const ffx_tile_job *job));
/* Fills the mesh's triangles. */
FFX_DECLARE_KERNEL(void, ffx_mesher_connect, (const ffx_tile_job *job));
/* Fills the mesh's vertices and normals. */
FFX_DECLARE_KERNEL(void, ffx_mesher_place, (const ffx_tile_job *job));
/* Fills job->carried from `splats`. */
FFX_DECLARE_KERNEL(void, ffx_mesher_carry, (const ffx_tile_job *job));

#endif
