/* The level: a field on the coarse nodes that is 1/2 on the surface of the bulk of the liquid.
 *
 *
 * A narrow blur of the liquid fraction keeps features but also the particles' scatter, and a
 * broad one keeps neither. The detail is how far the narrow blur differs from that of a flat
 * surface, as the broad blur predicts it. As in wavelet shrinkage, it is kept where it is strong
 * and dropped where it is weak. Each blur is divided by the same blur of the open volume fraction,
 * so that walls do not count as air, and the liquid's surface runs on into them. */
#include "mesher/nodes.h"

enum {
    NARROW_RADIUS = 2,
    BROAD_RADIUS = 6,
    PASS_SIDE = FFX_BRICK + 2 * BROAD_RADIUS,
};

#define FULL 0.85f  /* Where the broad blur is above this, the level is 1. */
#define SLOPE 0.45f /* The level's slope across a flat surface, per spacing. */

/* The gains below were fitted together, so that balls, cubes, threads, sheets and
 * splashes hold their volume. tests/validate/mesher.c prints those figures. */
/* Detail whose root mean square is below this times `smoothing` is dropped. */
#define NOISE 0.08f
#define DETAIL_GAIN 2.3f /* Restores the broad part of the detail, which its blur has lowered. */
/* Of the unsharp mask, which restores the convex shapes that blurring has shrunk. */
#define UNSHARP_GAIN 0.34f
/* Raises the level further round liquid that is smaller than the broad blur. */
#define SMALL_GAIN 0.6f
#define EXCESS_GAIN 1.0f /* Moves a rough surface out by the liquid that it has left outside. */

/* The two blurs' weights, from the middle outwards. Their standard deviations are 0.85 and 2.5
 * spacings. */
static const float narrow_taps[NARROW_RADIUS + 1] = {0.43f, 0.26f, 0.025f};
static const float broad_taps[BROAD_RADIUS + 1] = {0.1554f, 0.1443f, 0.1156f, 0.0799f,
                                                   0.0476f, 0.0244f, 0.0105f};

FFX_INLINE void blur_row(const float *from, ptrdiff_t stride, const float *taps, int radius,
                         float *to)
{
    FFX_UNROLL
    for (int x = 0; x < FFX_BRICK; x += FFX_LANES) {
        wide sum = wide_load(from + x) * taps[0];
        FFX_UNROLL
        for (int k = 1; k <= radius; k++)
            sum += (wide_load(from + x - k * stride) + wide_load(from + x + k * stride)) * taps[k];
        wide_store(to + x, sum);
    }
}

FFX_INLINE void blur(const float *halo, const float *taps, int radius, float *brick)
{
    const int side = FFX_BRICK + 2 * radius;
    _Alignas(32) float rows[PASS_SIDE][FFX_BRICK], planes[PASS_SIDE][FFX_BRICK][FFX_BRICK];
    for (int z = 0; z < side; z++) {
        for (int y = 0; y < side; y++)
            blur_row(halo + halo_index(0, y - radius, z - radius), 1, taps, radius, rows[y]);
        for (int y = 0; y < FFX_BRICK; y++)
            blur_row((const float *)rows + (ptrdiff_t)(y + radius) * FFX_BRICK, FFX_BRICK, taps,
                     radius, planes[z][y]);
    }
    const ptrdiff_t plane = (ptrdiff_t)FFX_BRICK * FFX_BRICK;
    for (int node = 0; node < FFX_BRICK_NODES; node += FFX_BRICK)
        blur_row((const float *)planes + radius * plane + node, plane, taps, radius, brick + node);
}

static void blur_narrowly(const float *halo, float *brick)
{
    blur(halo, narrow_taps, NARROW_RADIUS, brick);
}

static void blur_broadly(const float *halo, float *brick)
{
    blur(halo, broad_taps, BROAD_RADIUS, brick);
}

/* The share of each node's volume that lies in no wall, and its blurs. */
typedef struct open_fractions {
    _Alignas(32) ffx_brick own, narrow, broad;
} open_fractions;

static void multiply_out(float lines[3][FFX_BRICK], float *brick)
{
    for (int row = 0; row < FFX_BRICK * FFX_BRICK; row++) {
        const float factor = lines[1][row % FFX_BRICK] * lines[2][row / FFX_BRICK];
        for (int x = 0; x < FFX_BRICK; x += FFX_LANES)
            wide_store(brick + (ptrdiff_t)row * FFX_BRICK + x, wide_load(lines[0] + x) * factor);
    }
}

/* The open fractions of the domain alone. A box is a product of three intervals, and so are its
 * blurs. */
static void open_box(float lines[3][FFX_HALO_SIDE], open_fractions *open)
{
    float own[3][FFX_BRICK], narrow[3][FFX_BRICK], broad[3][FFX_BRICK];
    for (int axis = 0; axis < 3; axis++) {
        memcpy(own[axis], lines[axis] + FFX_BRICK, sizeof own[axis]);
        blur_row(lines[axis] + FFX_BRICK, 1, narrow_taps, NARROW_RADIUS, narrow[axis]);
        blur_row(lines[axis] + FFX_BRICK, 1, broad_taps, BROAD_RADIUS, broad[axis]);
    }
    multiply_out(own, open->own);
    multiply_out(narrow, open->narrow);
    multiply_out(broad, open->broad);
}

static void open_near_colliders(const ffx_tile_job *job, float lines[3][FFX_HALO_SIDE],
                                open_fractions *open)
{
    float *halo = job->scratch;
    halo_gather(job->tile, job->mesher->solid_fraction, BROAD_RADIUS, halo);
    for (int z = -BROAD_RADIUS; z < FFX_BRICK + BROAD_RADIUS; z++) {
        for (int y = -BROAD_RADIUS; y < FFX_BRICK + BROAD_RADIUS; y++) {
            float *row = halo + halo_index(-FFX_BRICK, y, z);
            const float factor = lines[1][y + FFX_BRICK] * lines[2][z + FFX_BRICK];
            for (int x = 0; x < FFX_HALO_SIDE; x += FFX_LANES)
                wide_store(row + x,
                           wide_min(1 - wide_load(row + x), wide_load(lines[0] + x) * factor));
        }
    }
    for (int row = 0; row < FFX_BRICK * FFX_BRICK; row++)
        memcpy(open->own + (ptrdiff_t)row * FFX_BRICK,
               halo + halo_index(0, row % FFX_BRICK, row / FFX_BRICK), FFX_BRICK * sizeof(float));
    blur_narrowly(halo, open->narrow);
    blur_broadly(halo, open->broad);
}

static void find_open_fractions(const ffx_tile_job *job, open_fractions *open)
{
    const ffx_box box = ffx_tile_box(job->tile, job->mesher->spacing, job->mesher->walls.box);
    float lines[3][FFX_HALO_SIDE];
    for (int axis = 0; axis < 3; axis++) {
        const float lower = v3_get(box.lower, axis), upper = v3_get(box.upper, axis);
        for (int k = 0; k < FFX_HALO_SIDE; k++) {
            const float node = (float)(k - FFX_BRICK);
            lines[axis][k] = ffx_tent_below(upper - node) - ffx_tent_below(lower - node);
        }
    }
    if (job->tile->near_collider)
        open_near_colliders(job, lines, open);
    else
        open_box(lines, open);
}

/* A blur, divided by the same blur of the open fraction. */
FFX_INLINE wide normalised(const float *blurred, const float *open, int node)
{
    return wide_load(blurred + node) / wide_max(wide_load(open + node), wide_set(1e-5f));
}

/* Rises smoothly from 0 at `from` to 1 at `to`. */
FFX_INLINE wide smoothstep(wide value, float from, float to)
{
    const wide t = wide_clamp((value - from) * (1 / (to - from)), 0, 1);
    return t * t * (3 - 2 * t);
}

/* The value that the narrow blur has near a flat surface, where the broad blur is `broad`. */
FFX_INLINE wide steepened(wide broad)
{
    return smoothstep(broad, 0.25f, 0.75f);
}

/* 1 on the surface of a large body of liquid, and 0 around drops and sheets. */
FFX_INLINE wide bulkiness(wide broad)
{
    return smoothstep(broad, 0.2f, 0.3f);
}

void FFX_SIMD_FUNCTION(ffx_mesher_blur)(const ffx_tile_job *job)
{
    const ffx_mesher *mesher = job->mesher;
    float *narrow = mesher->narrow[job->number], *broad = mesher->broad[job->number];
    open_fractions open;
    find_open_fractions(job, &open);
    halo_gather(job->tile, mesher->liquid_fraction, BROAD_RADIUS, job->scratch);
    blur_narrowly(job->scratch, narrow);
    blur_broadly(job->scratch, broad);

    wide interior_excess = wide_set(0), area = interior_excess, least = wide_set(1),
         most = interior_excess;
    for (int node = 0; node < FFX_BRICK_NODES; node += FFX_LANES) {
        const wide narrow_blur = wide_min(normalised(narrow, open.narrow, node), wide_set(2));
        const wide broad_blur = wide_min(normalised(broad, open.broad, node), wide_set(1));
        const wide open_share = wide_load(open.own + node),
                   filled = smoothstep(narrow_blur, 0.25f, 0.75f);
        const wide excess =
            wide_keep(open_share > 0, wide_load(mesher->liquid_fraction[job->number] + node)) -
            open_share * filled;
        /* Only near the surface does uneven density say anything about its shape. */
        const wide deep = smoothstep(broad_blur, 0.75f, 0.9f);
        wide_store(narrow + node, narrow_blur);
        wide_store(broad + node, broad_blur);
        wide_store(mesher->detail[job->number] + node,
                   (narrow_blur - steepened(broad_blur)) * open_share * (1 - deep));
        wide_store(mesher->excess[job->number] + node, excess);
        interior_excess += excess * deep;
        /* Along a line of nodes through a flat surface, this term sums to about 1. */
        area += 2 * open_share * bulkiness(broad_blur) *
                wide_positive_part(narrow_blur * (1 - narrow_blur)) * (1 - deep);
        least = wide_min(least, broad_blur);
        most = wide_max(most, bulkiness(broad_blur));
    }
    job->tile->interior_excess = wide_sum(interior_excess);
    job->tile->area = wide_sum(area);
    job->tile->has_bulk = wide_largest(most) > 0;
    job->tile->submerged = wide_smallest(least) >= FULL;
}

static void square_halo(float *halo)
{
    for (int z = -BROAD_RADIUS; z < FFX_BRICK + BROAD_RADIUS; z++) {
        float *rows = halo + halo_index(-FFX_BRICK, -BROAD_RADIUS, z);
        for (int i = 0; i < PASS_SIDE * HALO_Y; i += FFX_LANES)
            wide_store(rows + i, wide_load(rows + i) * wide_load(rows + i));
    }
}

/* Broad blurs around each node. */
typedef struct local_means {
    _Alignas(32) ffx_brick detail, squared_detail, excess;
    open_fractions open;
} local_means;

static void find_local_means(const ffx_tile_job *job, local_means *near)
{
    find_open_fractions(job, &near->open);
    halo_gather(job->tile, job->mesher->excess, BROAD_RADIUS, job->scratch);
    blur_broadly(job->scratch, near->excess);
    if (!job->tile->has_bulk) { /* Spray is never smoothed. */
        memset(near->detail, 0, sizeof near->detail);
        memset(near->squared_detail, 0, sizeof near->squared_detail);
        return;
    }
    halo_gather(job->tile, job->mesher->detail, BROAD_RADIUS, job->scratch);
    blur_broadly(job->scratch, near->detail);
    square_halo(job->scratch);
    blur_broadly(job->scratch, near->squared_detail);
}

FFX_INLINE wide level_at(const ffx_tile_job *job, const local_means *near, int node)
{
    const ffx_mesher *mesher = job->mesher;
    const float *open = near->open.broad;
    const wide narrow_blur = wide_load(mesher->narrow[job->number] + node);
    const wide broad_blur = wide_load(mesher->broad[job->number] + node);
    const float noise = NOISE * mesher->config.smoothing + 1e-6f;
    const wide smoothness =
        bulkiness(broad_blur) * (1 - smoothstep(normalised(near->squared_detail, open, node),
                                                noise * noise, 4 * noise * noise));
    const wide smooth = steepened(broad_blur) + DETAIL_GAIN * normalised(near->detail, open, node);
    const wide blend = narrow_blur + smoothness * (smooth - narrow_blur);

    const wide excess = wide_clamp(normalised(near->excess, open, node), -0.1f, 0.3f);
    const wide level =
        blend + UNSHARP_GAIN * (blend - broad_blur) +
        SMALL_GAIN * narrow_blur * (1 - smoothstep(broad_blur, 0, 0.22f)) +
        EXCESS_GAIN * excess * (1 - smoothness) * smoothstep(narrow_blur, 0.05f, 0.53f) +
        SLOPE * mesher->dilation * bulkiness(broad_blur);
    /* A void with so much liquid around it is only a gap in the particles. */
    return level + smoothstep(broad_blur, 0.65f, FULL) * (1 - level);
}

void FFX_SIMD_FUNCTION(ffx_mesher_denoise)(const ffx_tile_job *job)
{
    local_means near;
    if (!job->tile->submerged)
        find_local_means(job, &near);
    wide least = wide_set(INFINITY), most = -least;
    for (int node = 0; node < FFX_BRICK_NODES; node += FFX_LANES) {
        const wide level = job->tile->submerged ? wide_set(1) : level_at(job, &near, node);
        wide_store(job->mesher->level[job->number] + node, level);
        least = wide_min(least, level);
        most = wide_max(most, level);
    }
    job->tile->least_level = wide_smallest(least);
    job->tile->most_level = wide_largest(most);
}
