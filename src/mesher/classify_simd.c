/* Evaluates the field on the fine nodes, and classifies each as inside or outside the liquid. */
#include "mesher/nodes.h"

#define METABALL_RADIUS 1.5f /* In particle spacings. */

enum {
    RADIUS = 4, /* How many coarse nodes beyond the tile are read. */
    COARSE = FFX_BRICK + 2 * RADIUS,
    MAX_SIDE = FFX_MAX_CELLS + 3,
};

/* The interpolation along one axis: fine node j - 1 reads the three coarse nodes from first[j]
 * on. */
typedef struct stencils {
    int first[MAX_SIDE];
    float weights[MAX_SIDE][3];
} stencils;

static void find_stencils(const ffx_tile_job *job, int axis, stencils *along)
{
    const int cells = job->mesher->cells;
    const ffx_box clamp_box = sampling_box(job);
    for (int j = 0; j < cells + 3; j++) {
        const float at =
            clamp_to_box(clamp_box, axis, ((float)j - 0.5f) * FFX_BRICK / (float)cells);
        along->first[j] = ffx_spline_weights(
            clamp_f(at, 0.51f - RADIUS, FFX_BRICK + RADIUS - 1.51f), along->weights[j]);
    }
}

FFX_INLINE void mix_rows(const float *from, ptrdiff_t stride, const float weights[3],
                         ptrdiff_t length, float *to)
{
    const float a = weights[0], b = weights[1], c = weights[2];
    for (ptrdiff_t x = 0; x < length; x += FFX_LANES)
        wide_store(to + x, wide_load(from + x) * a + wide_load(from + stride + x) * b +
                               wide_load(from + 2 * stride + x) * c);
}

/* Upsamples the level with a quadratic B-spline, one axis at a time. `nodes` is the fine node
 * (-1, -1, -1). */
static void interpolate_level(const ffx_tile_job *job, const ffx_fine_field *fine, float *nodes)
{
    const int side = job->mesher->cells + 3;
    const ptrdiff_t row = fine->stride[1], plane = fine->stride[2];
    float *halo = job->scratch, *rows = halo + FFX_HALO_NODES, *planes = nodes + side * plane;
    halo_gather(job->tile, job->mesher->level, RADIUS, halo);
    stencils along[3];
    for (int axis = 0; axis < 3; axis++)
        find_stencils(job, axis, &along[axis]);

    memset(rows, 0, COARSE * (size_t)row * sizeof *rows);
    for (int z = along[2].first[0]; z < along[2].first[side - 1] + 3; z++) {
        for (int y = along[1].first[0]; y < along[1].first[side - 1] + 3; y++) {
            const float *from = halo + halo_index(0, y, z);
            for (int j = 0; j < side; j++) {
                const float *three = from + along[0].first[j], *weights = along[0].weights[j];
                rows[(y + RADIUS) * row + j] = three[0] * weights[0] + three[1] * weights[1] +
                                               three[2] * weights[2] - FFX_ISOVALUE;
            }
        }
        for (int j = 0; j < side; j++)
            mix_rows(rows + (along[1].first[j] + RADIUS) * row, row, along[1].weights[j], row,
                     planes + (z + RADIUS) * plane + j * row);
    }
    for (int j = 0; j < side; j++)
        mix_rows(planes + (along[2].first[j] + RADIUS) * plane, plane, along[2].weights[j], plane,
                 nodes + j * plane);
}

/* Adds one metaball to the field. `centre` and `radius` are in cells, from fine node (0, 0, 0). */
static void add_metaball(const ffx_fine_field *fine, int cells, const float centre[3], float radius,
                         float weight)
{
    int first[3], last[3];
    for (int axis = 0; axis < 3; axis++) {
        if (centre[axis] + radius < -1 || centre[axis] - radius > (float)(cells + 1))
            return;
        first[axis] = (int)max_f(centre[axis] - radius + 2, 0) - 1;
        last[axis] = min_i((int)(centre[axis] + radius + 1) - 1, cells + 1);
    }
    const float scale = 1 / (radius * radius);
    for (int x = first[0]; x <= last[0]; x += FFX_LANES) {
        const wide_int lanes = wide_lane_numbers() + x;
        const wide dx = wide_from_int(lanes) - centre[0];
        const wide across = wide_keep(lanes <= last[0], 1 - dx * dx * scale);
        for (int z = first[2]; z <= last[2]; z++) {
            const float dz = (float)z - centre[2];
            float *plane = fine->values + z * fine->stride[2] + x;
            for (int y = first[1]; y <= last[1]; y++) {
                const float dy = (float)y - centre[1];
                const wide rest = wide_positive_part(across - (dy * dy + dz * dz) * scale);
                float *row = plane + y * fine->stride[1];
                wide_store(row, wide_load(row) + rest * rest * (rest * weight));
            }
        }
    }
}

static void add_metaballs(const ffx_tile_job *job, const ffx_fine_field *fine)
{
    const ffx_mesher *mesher = job->mesher;
    const float per_spacing = (float)mesher->cells / FFX_BRICK;
    for (int which = 0; which < FFX_TILE_NEIGHBOURS; which++) {
        if (job->tile->neighbours[which] == FFX_NO_TILE)
            continue;
        const ffx_mesher_tile *other = &mesher->tiles[job->tile->neighbours[which]];
        float shift[3];
        for (int axis = 0; axis < 3; axis++)
            shift[axis] = (float)(mesher->cells * ffx_neighbour_tile_offset(which, axis)) - 0.5f;
        for (uint32_t k = 0; k < other->metaball_count; k++) {
            const ffx_metaball *ball = &mesher->metaballs[other->particles.begin + k];
            const float centre[3] = {ball->at[0] * per_spacing + shift[0],
                                     ball->at[1] * per_spacing + shift[1],
                                     ball->at[2] * per_spacing + shift[2]};
            add_metaball(fine, mesher->cells, centre, METABALL_RADIUS * per_spacing, ball->weight);
        }
    }
}

ffx_fine_field FFX_SIMD_FUNCTION(ffx_mesher_sample_fine)(const ffx_tile_job *job)
{
    const int side = job->mesher->cells + 3, row = (side + FFX_GROUP - 1) / FFX_GROUP * FFX_GROUP;
    float *nodes = job->scratch + 2 * (ptrdiff_t)FFX_HALO_NODES;
    ffx_fine_field fine = {.stride = {1, row, (ptrdiff_t)row * side}};
    fine.values = nodes + 1 + fine.stride[1] + fine.stride[2];
    interpolate_level(job, &fine, nodes);
    add_metaballs(job, &fine);
    return fine;
}

typedef enum content {
    ALL_AIR,
    ALL_LIQUID,
    MIXED
} content;

/* Whether the surface can cross a tile. The coarse nodes tell, since each fine value is a weighted
 * mean of them. */
static content content_of(const ffx_tile_job *job)
{
    bool has_metaballs = false;
    for (int which = 0; which < FFX_TILE_NEIGHBOURS; which++) {
        const uint32_t number = job->tile->neighbours[which];
        has_metaballs |= number != FFX_NO_TILE && job->mesher->tiles[number].metaball_count > 0;
    }
    const bool outside = job->tile->most_level <= FFX_ISOVALUE;
    if (outside ? has_metaballs : job->tile->least_level <= FFX_ISOVALUE)
        return MIXED;

    halo_gather(job->tile, job->mesher->level, 2, job->scratch);
    wide least = wide_set(INFINITY), most = -least;
    for (int z = -2; z < FFX_BRICK + 2; z++) {
        for (int y = -2; y < FFX_BRICK + 2; y++) {
            const float *row = job->scratch + halo_index(-2, y, z);
            for (int x = 0; x <= FFX_BRICK + 4 - FFX_LANES; x += 4) {
                least = wide_min(least, wide_load(row + x));
                most = wide_max(most, wide_load(row + x));
            }
        }
    }
    if (outside)
        return wide_largest(most) <= FFX_ISOVALUE ? ALL_AIR : MIXED;
    return wide_smallest(least) > FFX_ISOVALUE ? ALL_LIQUID : MIXED;
}

static void mark_liquid(const ffx_tile_job *job, const uint64_t open[3], uint64_t *inside)
{
    const int cells = job->mesher->cells;
    const content kind = open[0] && open[1] && open[2] ? content_of(job) : ALL_AIR;
    memset(inside, 0, (size_t)(cells * cells) * sizeof *inside);
    if (kind == ALL_AIR)
        return;
    const ffx_fine_field fine =
        kind == MIXED ? FFX_SIMD_FUNCTION(ffx_mesher_sample_fine)(job) : (ffx_fine_field){0};
    for (int z = 0; z < cells; z++) {
        for (int y = 0; y < cells; y++) {
            if (!(open[1] >> y & open[2] >> z & 1))
                continue;
            uint64_t bits = UINT64_MAX;
            if (fine.values) {
                const float *row = fine.values + y * fine.stride[1] + z * fine.stride[2];
                bits = 0;
                for (int x = 0; x < cells; x += FFX_LANES)
                    bits |= (uint64_t)wide_bits(wide_load(row + x) > 0) << x;
            }
            inside[z * cells + y] = bits & open[0];
        }
    }
}

static void clear_colliders(const ffx_tile_job *job, uint64_t *inside)
{
    const ffx_mesher *mesher = job->mesher;
    const int cells = mesher->cells;
    const float cell = mesher->cell_size, slack = 1 + 0.5f * mesher->spacing / cell;
    for (int row = 0; row < cells * cells; row++) {
        const int y = row % cells, z = row / cells;
        for (uint64_t rest = inside[row]; rest;) {
            const int x = __builtin_ctzll(rest);
            const ffx_vec3 node = fine_point(job, v3((float)x, (float)y, (float)z));
            const float distance =
                ffx_mesher_walls_distance(&mesher->walls, node, 10 * mesher->spacing, NULL) / cell;
            /* Far from the solid's surface, the next few nodes are on the same side of it. */
            const int alike = (int)clamp_f(fabsf(distance) - slack, 1, FFX_MAX_CELLS);
            const uint64_t run = rest & low_bits((size_t)min_i(x + alike, FFX_MAX_CELLS));
            if (distance < FINE_WALL_GAP)
                inside[row] &= ~run;
            rest &= ~run;
        }
    }
}

/* A cube belongs to the tile of its lowest node. The cubes of missing tiles must lie wholly outside
 * the liquid, or the mesh would have a hole. */
static void clear_borders(const ffx_tile_job *job, uint64_t *inside)
{
    const int cells = job->mesher->cells;
    for (int lower = 1; lower < 8; lower++) {
        const int x = lower & 1, y = lower >> 1 & 1, z = lower >> 2;
        if (job->tile->neighbours[FFX_OWN_TILE - x - 3 * y - 9 * z] != FFX_NO_TILE)
            continue;
        for (int k = 0; k < (z ? 1 : cells); k++) {
            for (int j = 0; j < (y ? 1 : cells); j++)
                inside[k * cells + j] &= x ? ~(uint64_t)1 : 0;
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_mesher_classify)(const ffx_tile_job *job)
{
    const ffx_box box = box_expand(fine_box(job), -FINE_WALL_GAP);
    uint64_t open[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        const float lower = v3_get(box.lower, axis), upper = v3_get(box.upper, axis);
        for (int j = 0; j < job->mesher->cells; j++)
            open[axis] |= (uint64_t)((float)j > lower && (float)j < upper) << j;
    }
    uint64_t *inside = job->mesher->inside + fine_first_row(job->mesher, job->number);
    mark_liquid(job, open, inside);
    if (job->tile->near_collider)
        clear_colliders(job, inside);
    if (job->tile->near_shell)
        ffx_mesher_clear_behind_shells(job, inside);
    clear_borders(job, inside);
}
