/* Surface reconstruction: turns particles into a closed mesh. build.c has the stages, and
 * docs/methods/mesher.md the method.
 *
 * Space is cut into tiles that are fixed in the world. A tile has two grids. Its coarse nodes, one
 * particle spacing apart, hold the level: an implicit function whose isosurface bounds the liquid.
 * Its fine nodes, one cell apart, are those of marching cubes, and are evaluated only near the
 * surface. */
#ifndef FFX_MESHER_MESHER_H
#define FFX_MESHER_MESHER_H

#include "core/stages.h"
#include "geometry/mesh.h"
#include "mesher/cubes.h"
#include "mesher/ripples.h"
#include "particles/view.h"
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
    /* Nodes along a splat: a tile's particles also reach the next tile's first nodes. */
    FFX_SPLAT = FFX_BRICK + 1,
    FFX_SPLAT_NODES = FFX_SPLAT * FFX_SPLAT * FFX_SPLAT,
    FFX_HALO_SIDE = 3 * FFX_BRICK, /* A halo is a dense copy of the nodes of 3 x 3 x 3 tiles. */
    FFX_HALO_NODES = FFX_HALO_SIDE * FFX_HALO_SIDE * FFX_HALO_SIDE,
    FFX_MIN_CELLS = 4,        /* The fewest marching cubes along a tile. */
    FFX_MAX_CELLS = 64,       /* The most, since a row of fine nodes is one 64-bit word. */
    FFX_TILE_NEIGHBOURS = 27, /* The 3 x 3 x 3 tiles around a tile, x fastest. */
    FFX_OWN_TILE = 13,        /* The index of the tile itself among those 27. */
};

/* The liquid is where the level, the implicit function on the coarse nodes, is above this. */
#define FFX_ISOVALUE 0.5f

typedef float ffx_brick[FFX_BRICK_NODES];
/* At each node, the sum of the particles' weights, and of three values times those weights. */
typedef float ffx_splat[FFX_SPLAT_NODES][4];

/* Stands for a particle of liquid that is too thin to raise the level to the isovalue. */
typedef struct ffx_metaball {
    float at[3]; /* In spacings from its tile's corner. */
    float weight;
} ffx_metaball;

typedef struct ffx_mesher_tile {
    double corner[3];                         /* In the world. */
    uint32_t neighbours[FFX_TILE_NEIGHBOURS]; /* Tile numbers, or FFX_NO_TILE. */
    ffx_run particles; /* In the bins' order. The tile's metaballs begin at the same index. */
    uint32_t splat;    /* An index into `splats`, or FFX_NO_TILE if the tile has no particles. */
    uint32_t metaball_count;
    float least_level, most_level;
    /* The sum of `excess` over the nodes deep in the liquid, in spacings cubed. */
    float interior_excess;
    float area; /* Of the surface of the bulk liquid, in spacings squared. */
    uint32_t vertex_count, triangle_count, first_vertex, first_triangle;
    bool has_bulk;                /* The tile is near a large body of liquid, and not only spray. */
    bool submerged;               /* All of its nodes lie deep in the liquid. */
    bool near_box, near_collider; /* A face of the domain, or a solid, may reach into its halo. */
    bool near_shell;              /* A shell may lie within two spacings of its nodes. */
} ffx_mesher_tile;

/* For each axis, a bit for each node in a row of fine nodes: the surface cuts its edge to the next
 * node along that axis. */
typedef struct ffx_cut_row {
    uint64_t cuts[3];
    uint32_t first[3]; /* Per axis: the number, within the tile, of the first cut's vertex. */
} ffx_cut_row;

struct ffx_mesher {
    ffx_handle handle;
    ffx_mesher_config config;
    ffx_mesher_walls walls;
    ffx_mesher_stats stats;
    ffx_stages stages;
    ffx_cube cubes[256];

    /* The rest is scratch, which each build fills anew. */
    float spacing, cell_size;
    int cells;        /* Cubes along a tile. Fine node j lies j + 1/2 cells from the corner. */
    ffx_cells bins;   /* Sorts the particles into cells that coincide with the tiles. */
    uint32_t *needed; /* Per bin: a bit for each neighbouring tile that its particles reach. */
    ffx_tile_table table;
    ffx_mesher_tile *tiles;
    size_t tile_count;
    ffx_splat *splats;
    ffx_brick *liquid_fraction,
        *solid_fraction; /* The shares of a node's volume that liquid and solids take. */
    /* The two blurs of the liquid fraction, the narrow one's departure from a flat surface, and the
     * result: see level_simd.c. */
    ffx_brick *narrow, *broad, *detail, *level;
    ffx_brick *excess; /* The liquid fraction, less the share that the narrow blur would enclose. */
    float dilation;    /* Spacings by which the bulk's surface is moved out. */
    ffx_metaball *metaballs;
    uint64_t *inside;      /* A bit for each fine node in the liquid; cells^2 rows per tile. */
    ffx_cut_row *cut_rows; /* One for each row of `inside`. */
    float *scratch;        /* scratch_length floats for each worker. */
    size_t scratch_length;
    ffx_ripples ripples;
};

ffx_status ffx_mesher_read_config(ffx_mesher_config *ours, const ffx_mesher_config *theirs);

static inline bool ffx_mesher_has_domain(const ffx_mesher_config *config)
{
    return v3_length(config->domain.lower) != 0 || v3_length(config->domain.upper) != 0;
}

/* The offset of neighbours[which] along an axis: -1, 0 or 1. */
static inline int ffx_neighbour_tile_offset(int which, int axis)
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

/* A world coordinate as a distance from the tile's corner, in units of `unit` metres. */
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

/* The floats that a worker needs: two halos, and the fine nodes with their padding. */
static inline size_t ffx_mesher_scratch_length(int cells)
{
    const size_t side = (size_t)cells + 3,
                 fine = side * (side + FFX_GROUP) * (side + 2 * (size_t)FFX_BRICK);
    return (2 * (size_t)FFX_HALO_NODES + fine + 15) / 16 * 16;
}

/* Sorts the particles, lists the tiles within their reach, and reserves those tiles' arrays. */
ffx_status ffx_mesher_find_tiles(ffx_mesher *mesher, const ffx_particle_view *particles);
void ffx_mesher_free_tiles(ffx_mesher *mesher);

/* What a kernel needs to run on one tile. It may read the neighbours, but writes only to that tile.
 */
typedef struct ffx_tile_job {
    const ffx_mesher *mesher;
    ffx_mesher_tile *tile;
    size_t number;
    float *scratch;
    const ffx_particle_view *particles;
    ffx_mesh *mesh;
    const float *columns[3]; /* The particles' values to splat. */
    float *outputs[3];       /* Where the interpolated values of the mesh's vertex 0 go. */
    size_t stride;           /* Floats from one vertex to the next. */
} ffx_tile_job;

/* Spreads each particle's weight, and its values in job->columns, to the coarse nodes in `splats`.
 */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_mesher_splat, (const ffx_tile_job *job));
/* Fills `liquid_fraction` from the splats, and `solid_fraction` from the colliders. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_mesher_find_fractions, (const ffx_tile_job *job));
/* Blurs the liquid fraction into `narrow` and `broad`, and derives `detail` and `excess`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_mesher_blur, (const ffx_tile_job *job));
/* Blends the blurs into `level`, which keeps strong detail and drops weak detail. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_mesher_denoise, (const ffx_tile_job *job));
/* Makes a metaball of each particle that the level leaves outside. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_mesher_make_metaballs, (const ffx_tile_job *job));
/* Sets the bits of `inside` for the fine nodes that are in the liquid and in no wall. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_mesher_classify, (const ffx_tile_job *job));
/* Fills `cut_rows`, and counts the tile's vertices and triangles. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_mesher_count_cuts, (const ffx_tile_job *job));
/* Writes the mesh's triangles. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_mesher_triangulate, (const ffx_tile_job *job));
/* Writes the mesh's vertices and normals. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_mesher_place_vertices, (const ffx_tile_job *job));
/* Interpolates the values in `splats` at the vertices, into job->outputs. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_mesher_interpolate, (const ffx_tile_job *job));

#endif
