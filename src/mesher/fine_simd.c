/* Samples the field on the fine nodes, and tells which of them are wet. */
#include "mesher/fine.h"

#define BLOB_RADIUS 1.5f /* Spacings. */

enum {
    RADIUS = 4, /* Of the coarse nodes that are read. */
    COARSE = FFX_BRICK + 2 * RADIUS,
    MAX_SIDE = FFX_MAX_CELLS + 3,
};

/* Fine node j - 1 reads the three coarse ones from first[j] on. */
typedef struct stencils {
    int first[MAX_SIDE];
    float weights[MAX_SIDE][3];
} stencils;

static void find_stencils(const ffx_tile_job *job, int axis, stencils *along)
{
    const int cells = job->mesher->cells;
    const ffx_box held = window_box(job);
    for (int j = 0; j < cells + 3; j++) {
        const float at = window_held(held, axis, ((float)j - 0.5f) * FFX_BRICK / (float)cells);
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

/* One axis after the other. `nodes` is the fine node (-1, -1, -1). */
static void interpolate_level(const ffx_tile_job *job, const ffx_fine *fine, float *nodes)
{
    const int side = job->mesher->cells + 3;
    const ptrdiff_t row = fine->stride[1], plane = fine->stride[2];
    float *window = job->scratch, *rows = window + FFX_WINDOW_NODES, *planes = nodes + side * plane;
    window_gather(job->tile, job->mesher->level, RADIUS, window);
    stencils along[3];
    for (int axis = 0; axis < 3; axis++)
        find_stencils(job, axis, &along[axis]);

    memset(rows, 0, COARSE * (size_t)row * sizeof *rows);
    for (int z = along[2].first[0]; z < along[2].first[side - 1] + 3; z++) {
        for (int y = along[1].first[0]; y < along[1].first[side - 1] + 3; y++) {
            const float *from = window + window_index(0, y, z);
            for (int j = 0; j < side; j++) {
                const float *three = from + along[0].first[j], *weights = along[0].weights[j];
                rows[(y + RADIUS) * row + j] = three[0] * weights[0] + three[1] * weights[1] +
                                               three[2] * weights[2] - FFX_SURFACE_LEVEL;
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

/* `centre` and `radius` are in fine nodes. */
static void add_blob(const ffx_fine *fine, int cells, const float centre[3], float radius,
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

static void add_blobs(const ffx_tile_job *job, const ffx_fine *fine)
{
    const ffx_mesher *mesher = job->mesher;
    const float per_spacing = (float)mesher->cells / FFX_BRICK;
    for (int which = 0; which < FFX_AROUND; which++) {
        if (job->tile->around[which] == FFX_NO_TILE)
            continue;
        const ffx_mesher_tile *other = &mesher->tiles[job->tile->around[which]];
        float shift[3];
        for (int axis = 0; axis < 3; axis++)
            shift[axis] = (float)(mesher->cells * ffx_around_offset(which, axis)) - 0.5f;
        for (uint32_t k = 0; k < other->blob_count; k++) {
            const ffx_blob *blob = &mesher->blobs[other->particles.begin + k];
            const float centre[3] = {blob->at[0] * per_spacing + shift[0],
                                     blob->at[1] * per_spacing + shift[1],
                                     blob->at[2] * per_spacing + shift[2]};
            add_blob(fine, mesher->cells, centre, BLOB_RADIUS * per_spacing, blob->weight);
        }
    }
}

ffx_fine FFX_KERNEL(ffx_mesher_sample)(const ffx_tile_job *job)
{
    const int side = job->mesher->cells + 3, row = (side + FFX_GROUP - 1) / FFX_GROUP * FFX_GROUP;
    float *nodes = job->scratch + 2 * (ptrdiff_t)FFX_WINDOW_NODES;
    ffx_fine fine = {.stride = {1, row, (ptrdiff_t)row * side}};
    fine.values = nodes + 1 + fine.stride[1] + fine.stride[2];
    interpolate_level(job, &fine, nodes);
    add_blobs(job, &fine);
    return fine;
}

typedef enum content {
    ALL_AIR,
    ALL_LIQUID,
    MIXED
} content;

/* From the coarse nodes alone, of which each fine value is a mean. */
static content content_of(const ffx_tile_job *job)
{
    bool has_blobs = false;
    for (int which = 0; which < FFX_AROUND; which++) {
        const uint32_t number = job->tile->around[which];
        has_blobs |= number != FFX_NO_TILE && job->mesher->tiles[number].blob_count > 0;
    }
    const bool dry = job->tile->most_level <= FFX_SURFACE_LEVEL;
    if (dry ? has_blobs : job->tile->least_level <= FFX_SURFACE_LEVEL)
        return MIXED;

    window_gather(job->tile, job->mesher->level, 2, job->scratch);
    wide least = wide_set(INFINITY), most = -least;
    for (int z = -2; z < FFX_BRICK + 2; z++) {
        for (int y = -2; y < FFX_BRICK + 2; y++) {
            const float *row = job->scratch + window_index(-2, y, z);
            for (int x = 0; x <= FFX_BRICK + 4 - FFX_LANES; x += 4) {
                least = wide_min(least, wide_load(row + x));
                most = wide_max(most, wide_load(row + x));
            }
        }
    }
    if (dry)
        return wide_largest(most) <= FFX_SURFACE_LEVEL ? ALL_AIR : MIXED;
    return wide_smallest(least) > FFX_SURFACE_LEVEL ? ALL_LIQUID : MIXED;
}

static void mark_liquid(const ffx_tile_job *job, const uint64_t open[3], uint64_t *wet)
{
    const int cells = job->mesher->cells;
    const content kind = open[0] && open[1] && open[2] ? content_of(job) : ALL_AIR;
    memset(wet, 0, (size_t)(cells * cells) * sizeof *wet);
    if (kind == ALL_AIR)
        return;
    const ffx_fine fine = kind == MIXED ? FFX_KERNEL(ffx_mesher_sample)(job) : (ffx_fine){0};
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
            wet[z * cells + y] = bits & open[0];
        }
    }
}

static void clear_colliders(const ffx_tile_job *job, uint64_t *wet)
{
    const ffx_mesher *mesher = job->mesher;
    const int cells = mesher->cells;
    const float cell = mesher->cell_size, slack = 1 + 0.5f * mesher->spacing / cell;
    for (int row = 0; row < cells * cells; row++) {
        const int y = row % cells, z = row / cells;
        for (uint64_t rest = wet[row]; rest;) {
            const int x = __builtin_ctzll(rest);
            const ffx_vec3 node = fine_point(job, v3((float)x, (float)y, (float)z));
            const float distance =
                ffx_vessel_clearance(&mesher->vessel, node, 10 * mesher->spacing, NULL) / cell;
            /* The next few nodes are on the same side. */
            const int alike = (int)clamp_f(fabsf(distance) - slack, 1, FFX_MAX_CELLS);
            const uint64_t run = rest & fine_low_bits(min_i(x + alike, FFX_MAX_CELLS));
            if (distance < FINE_WALL_GAP)
                wet[row] &= ~run;
            rest &= ~run;
        }
    }
}

/* A cube belongs to the tile of its lowest node. Those of missing tiles must stay wholly dry, or
 * the mesh would have a hole. */
static void clear_borders(const ffx_tile_job *job, uint64_t *wet)
{
    const int cells = job->mesher->cells;
    for (int lower = 1; lower < 8; lower++) {
        const int x = lower & 1, y = lower >> 1 & 1, z = lower >> 2;
        if (job->tile->around[FFX_ITSELF - x - 3 * y - 9 * z] != FFX_NO_TILE)
            continue;
        for (int k = 0; k < (z ? 1 : cells); k++) {
            for (int j = 0; j < (y ? 1 : cells); j++)
                wet[k * cells + j] &= x ? ~(uint64_t)1 : 0;
        }
    }
}

void FFX_KERNEL(ffx_mesher_classify)(const ffx_tile_job *job)
{
    const ffx_box box = box_expand(fine_box(job), -FINE_WALL_GAP);
    uint64_t open[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        const float lower = v3_get(box.lower, axis), upper = v3_get(box.upper, axis);
        for (int j = 0; j < job->mesher->cells; j++)
            open[axis] |= (uint64_t)((float)j > lower && (float)j < upper) << j;
    }
    uint64_t *wet = job->mesher->wet + fine_first_row(job->mesher, job->number);
    mark_liquid(job, open, wet);
    if (job->tile->near_collider)
        clear_colliders(job, wet);
    if (job->tile->near_shell)
        ffx_mesher_clear_behind_shells(job, wet);
    clear_borders(job, wet);
}
