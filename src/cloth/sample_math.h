/* Where the samples of an edge and of a triangle lie. Lengths are in sample spacings. The device
 * compiles this too.
 *
 * As in Akinci et al. 2013, "Coupling elastic solids with SPH fluids", vertices and edges are
 * sampled once each and interiors along scan lines. Here counts are rounded up, which bounds the
 * holes, and the lines run parallel to the longest side and keep clear of the other two, which
 * bounds the crowding. */
#ifndef FFX_CLOTH_SAMPLE_MATH_H
#define FFX_CLOTH_SAMPLE_MATH_H

#include "math/vec.h"

enum {
    FFX_MAX_CLOTH_SAMPLES = 1 << 24
};

/* Hysteresis, without which samples would flicker and forces jump. An edge loses a sample only once
 * the others would be at most SAMPLE_SHRUNKEN_SPACING apart. A triangle is resampled only once a
 * side or its height has changed by the fraction SAMPLE_SHAPE_SLACK. */
#define SAMPLE_SHRUNKEN_SPACING 0.8f
#define SAMPLE_SHAPE_SLACK 0.1f
/* In spacings. It keeps rounding error from adding a part to an edge of a whole number of
 * spacings. */
#define SAMPLE_ROUNDING 1e-3f

/* A triangle's size in spacings. Side k runs from corner k to the next, and the height is measured
 * from the longest side. */
typedef struct ffx_sampled_shape {
    float side[3], height;
} ffx_sampled_shape;

/* The fewest parts of a length that are at most one spacing long. An absurd length gives more than
 * FFX_MAX_CLOTH_SAMPLES, without overflow. */
static inline uint32_t ffx_sample_parts(float length)
{
    return (uint32_t)ceilf(clamp_f(length - SAMPLE_ROUNDING, 1, 2.0f * FFX_MAX_CLOTH_SAMPLES));
}

/* Whether an edge of `parts` segments must be divided anew. One that was never divided has 0. */
static inline bool ffx_edge_needs_cutting(float length, uint32_t parts)
{
    return parts == 0 || length - SAMPLE_ROUNDING > (float)parts ||
           length < SAMPLE_SHRUNKEN_SPACING * (float)(parts - 1);
}

/* `scale` is spacings per metre. */
static inline ffx_sampled_shape ffx_sampled_shape_of(ffx_vec3 a, ffx_vec3 b, ffx_vec3 c,
                                                     float scale)
{
    const ffx_vec3 ab = v3_scale(v3_sub(b, a), scale), ac = v3_scale(v3_sub(c, a), scale);
    ffx_sampled_shape shape = {{v3_length(ab), v3_distance(ab, ac), v3_length(ac)}, 0};
    const float longest = max_f(max_f(shape.side[0], shape.side[1]), shape.side[2]);
    if (longest > 0)
        shape.height = v3_length(v3_cross(ab, ac)) / longest;
    return shape;
}

static inline bool ffx_shape_has_drifted(ffx_sampled_shape now, ffx_sampled_shape then)
{
    bool drifted = fabsf(now.height - then.height) > SAMPLE_SHAPE_SLACK * then.height;
    for (int k = 0; k < 3; k++)
        drifted |= fabsf(now.side[k] - then.side[k]) > SAMPLE_SHAPE_SLACK * then.side[k];
    return drifted;
}

/* A triangle's scan lines, numbered from 1 to below `strips`. Here its corners are a, b and c,
 * counted from corner `base`, and the lines run along ab. */
typedef struct ffx_scan {
    uint32_t base, strips;
    float length;
    /* The barycentric weights of a and of b at half a spacing from their opposite sides. */
    float least_a, least_b;
} ffx_scan;

static inline ffx_scan ffx_scan_of(ffx_sampled_shape shape)
{
    uint32_t base = shape.side[1] > shape.side[0] ? 1 : 0;
    base = shape.side[2] > shape.side[base] ? 2 : base;
    ffx_scan scan = {base, ffx_sample_parts(shape.height), shape.side[base], 0, 0};
    if (scan.strips > 1) {
        scan.least_a = shape.side[(base + 1) % 3] / (2 * scan.length * shape.height);
        scan.least_b = shape.side[(base + 2) % 3] / (2 * scan.length * shape.height);
    }
    return scan;
}

/* A scan line. Its sample k has the barycentric weights first_b + k step_b and on_c. */
typedef struct ffx_scan_line {
    uint32_t count; /* If this is 0, so is that of every later line. */
    float first_b, step_b, on_c;
} ffx_scan_line;

static inline ffx_scan_line ffx_scan_line_of(ffx_scan scan, uint32_t number)
{
    const float on_c = (float)number / (float)scan.strips;
    const float width = 1 - on_c - scan.least_a - scan.least_b;
    if (number >= scan.strips || !(width > 0))
        return (ffx_scan_line){0, 0, 0, 0};
    const uint32_t count = ffx_sample_parts(width * scan.length);
    const float step = width / (float)count;
    return (ffx_scan_line){count, scan.least_b + 0.5f * step, step, on_c};
}

/* The number of a triangle's interior samples. It stops counting beyond FFX_MAX_CLOTH_SAMPLES. */
static inline uint32_t ffx_scan_count(ffx_scan scan)
{
    uint32_t count = 0;
    for (uint32_t number = 1; count <= FFX_MAX_CLOTH_SAMPLES; number++) {
        const uint32_t more = ffx_scan_line_of(scan, number).count;
        if (more == 0)
            break;
        count += more;
    }
    return count;
}

/* The parts of a triangle's area that its samples stand for. */
typedef struct ffx_sample_shares {
    float inner, side, corner;
} ffx_sample_shares;

/* As on a regular mesh, a triangle has half of each sample on a side, and a sixth of a corner's. */
static inline ffx_sample_shares ffx_sample_shares_of(float area, uint32_t inside, uint32_t on_sides)
{
    const float share = area / (float)(1 + 2 * inside + on_sides);
    return (ffx_sample_shares){2 * share, share, share / 3};
}

#endif
