/* How far a triangle or a quad wrinkles. The device compiles this too.
 *
 * Fabric bears no compression: it buckles into wrinkles, which may be finer than the mesh (Pipkin
 * 1986, "The relaxed energy density for isotropic elastic membranes"). Wrinkles shorten a face's
 * springs, and of all that it could have, it takes those that leave them the least energy. */
#ifndef FFX_CLOTH_BENDING_WRINKLE_MATH_H
#define FFX_CLOTH_BENDING_WRINKLE_MATH_H

#include "math/simd.h"
#include "math/vec.h"
#ifdef FFX_ON_DEVICE
#include "math/wide.clh"
#else
#include "math/wide.h"
#endif

/* The floats that describe a face at rest. A triangle's spring k runs from corner k to the next. So
 * do a quad's first four, which its diagonals from corners 0 and 1 follow. */
enum {
    FFX_FACE_SPRINGS = 6,       /* At most. */
    FFX_WRINKLE_PER_LENGTH = 0, /* One over each spring's rest length. */
    /* Each spring's rest length, times the face's share of its stiffness. */
    FFX_WRINKLE_REACH = FFX_FACE_SPRINGS,
    /* A triangle's 3 x 3 orthonormal axes. Along them its cone is y0 >= |(s1 y1, s2 y2)|. */
    FFX_WRINKLE_AXES = FFX_WRINKLE_REACH + 3,
    FFX_WRINKLE_SLOPES = FFX_WRINKLE_AXES + 9, /* s1 and s2. */
    FFX_WRINKLE_FIELDS = FFX_WRINKLE_SLOPES + 2,
};

/* FFX_GROUP triangles or quads. A lane without one is all zeros. */
typedef struct ffx_wrinkle_batch {
    uint32_t index[4][FFX_GROUP]; /* Packed vertices; on the device, vertices. */
    float fields[FFX_WRINKLE_FIELDS * FFX_GROUP];
} ffx_wrinkle_batch;

/* Where the length that a face takes off its spring k is kept. No face uses 0. */
static inline uint32_t ffx_shortening_index(uint32_t face, uint32_t k)
{
    return (1 + face / FFX_GROUP * FFX_FACE_SPRINGS + k) * FFX_GROUP + face % FFX_GROUP;
}

/* The greatest strain that wrinkles take up. Deeper folds are left to the mesh, so that no face
 * collapses. */
#define FFX_DEEPEST_WRINKLE 0.15f

typedef struct ffx_wrinkle_material {
    float buckling;   /* A side buckles at this strain times its rest length squared, in m^2. */
    float resistance; /* Of wrinkles at a strain of 1, as a fraction of the springs' stiffness. */
} ffx_wrinkle_material;

/* A side buckles at Euler's load. Wrinkles then yield freely at first. They stiffen in proportion
 * to their depth and to the shear stiffness, so they spread out, and flatten again without a load.
 */
static inline ffx_wrinkle_material
ffx_wrinkle_material_of(float stretch_stiffness, float shear_stiffness, float bend_stiffness)
{
    return (ffx_wrinkle_material){(float)(FFX_PI * FFX_PI) * bend_stiffness / stretch_stiffness,
                                  min_f(shear_stiffness / stretch_stiffness, 1)};
}

/* `fields` points to a lane of a batch's. */
FFX_INLINE wide ffx_wrinkle_field(GLOBAL const float *fields, size_t field)
{
#ifdef FFX_ON_DEVICE
    return fields[field * FFX_GROUP];
#else
    return wide_load(fields + field * FFX_GROUP);
#endif
}

FFX_INLINE wide3 ffx_wrinkle_fields(GLOBAL const float *fields, size_t first)
{
    return (wide3){ffx_wrinkle_field(fields, first), ffx_wrinkle_field(fields, first + 1),
                   ffx_wrinkle_field(fields, first + 2)};
}

FFX_INLINE wide ffx_buckled_strain(wide3 from, wide3 to, wide per_length, float buckling)
{
    const wide3 span = wide3_sub(to, from);
    return 1 - (wide_sqrt(wide3_dot(span, span)) + buckling * per_length) * per_length;
}

/* The fraction of a compression of this `depth` that wrinkles take up. */
FFX_INLINE wide ffx_wrinkle_relief(wide depth, float resistance)
{
    return wide_min(1 - resistance * wide_min(depth, wide_set(FFX_DEEPEST_WRINKLE)),
                    FFX_DEEPEST_WRINKLE / wide_max(depth, wide_set(FFX_DEEPEST_WRINKLE)));
}

/* The face's part in what wrinkles take off its spring k, in metres. */
FFX_INLINE wide ffx_spring_shortening(wide strain, wide relief, GLOBAL const float *fields,
                                      size_t k)
{
    return wide_positive_part(strain) * relief * ffx_wrinkle_field(fields, FFX_WRINKLE_REACH + k);
}

/* A quad */

/* Each thread of a weave buckles by itself. The diagonals shorten alike, so they still resist
 * shear. */
FFX_INLINE void ffx_wrinkle_quad(const wide3 at[4], GLOBAL const float *fields,
                                 ffx_wrinkle_material material, wide shortening[FFX_FACE_SPRINGS])
{
    wide strain[FFX_FACE_SPRINGS];
    FFX_UNROLL
    for (size_t k = 0; k < FFX_FACE_SPRINGS; k++)
        strain[k] = ffx_buckled_strain(at[k % 4], at[k < 4 ? (k + 1) % 4 : k - 2],
                                       ffx_wrinkle_field(fields, FFX_WRINKLE_PER_LENGTH + k),
                                       material.buckling);
    strain[4] = strain[5] = (strain[4] + strain[5]) * 0.5f;
    FFX_UNROLL
    for (size_t k = 0; k < FFX_FACE_SPRINGS; k++)
        shortening[k] = ffx_spring_shortening(
            strain[k], ffx_wrinkle_relief(strain[k], k < 4 ? material.resistance : 0), fields, k);
}

/* A triangle
 *
 * Its wrinkles are a positive semidefinite strain. In terms of the sides' strains those form an
 * elliptic cone, so the best is the projection of the sides' compression onto the cone. */

/* The projection of a point onto the cone, under way. Its first coordinate is the root of a secular
 * equation, which Newton's method approaches from below (More and Sorensen 1983). */
typedef struct wide_projection {
    wide3 point;
    wide a, b; /* The squared slopes. */
    wide root;
} wide_projection;

enum {
    FFX_PROJECTION_ROUNDS = 2
};

/* Begins to project the compression of a triangle whose corners are `at`. */
FFX_INLINE wide_projection ffx_begin_projection(const wide3 at[3], GLOBAL const float *fields,
                                                ffx_wrinkle_material material)
{
    const wide3 per_length = ffx_wrinkle_fields(fields, FFX_WRINKLE_PER_LENGTH);
    const wide3 compression = {ffx_buckled_strain(at[0], at[1], per_length.x, material.buckling),
                               ffx_buckled_strain(at[1], at[2], per_length.y, material.buckling),
                               ffx_buckled_strain(at[2], at[0], per_length.z, material.buckling)};
    const wide3 p = {wide3_dot(compression, ffx_wrinkle_fields(fields, FFX_WRINKLE_AXES)),
                     wide3_dot(compression, ffx_wrinkle_fields(fields, FFX_WRINKLE_AXES + 3)),
                     wide3_dot(compression, ffx_wrinkle_fields(fields, FFX_WRINKLE_AXES + 6))};
    const wide s1 = ffx_wrinkle_field(fields, FFX_WRINKLE_SLOPES);
    const wide s2 = ffx_wrinkle_field(fields, FFX_WRINKLE_SLOPES + 1);
    const wide a = s1 * s1, b = s2 * s2;
    const wide bound = wide_max((a * p.x + s1 * wide_abs(p.y)) * (1 / (1 + a)),
                                (b * p.x + s2 * wide_abs(p.z)) * (1 / (1 + b)));
    return (wide_projection){p, a, b, wide_max(bound, wide_positive_part(p.x))};
}

/* The factor on a coordinate with this squared slope, over the root. */
FFX_INLINE wide ffx_projection_gain(const wide_projection *now, wide squared_slope)
{
    return 1 / wide_max(now->root + squared_slope * (now->root - now->point.x), wide_set(1e-12f));
}

FFX_INLINE void ffx_improve_projection(wide_projection *now)
{
    const wide gain_y = ffx_projection_gain(now, now->a), gain_z = ffx_projection_gain(now, now->b);
    const wide y = now->point.y * gain_y, z = now->point.z * gain_z;
    const wide u = now->a * y * y, v = now->b * z * z;
    const wide slope = u * (1 + now->a) * gain_y + v * (1 + now->b) * gain_z + 1e-12f;
    now->root += wide_positive_part((u + v) / slope * (wide_sqrt(u + v) - 1));
}

FFX_INLINE void ffx_wrinkle_triangle(const wide_projection *done, GLOBAL const float *fields,
                                     ffx_wrinkle_material material, wide shortening[3])
{
    const wide3 p = {done->root, done->point.y * done->root * ffx_projection_gain(done, done->a),
                     done->point.z * done->root * ffx_projection_gain(done, done->b)};
    wide3 strain = wide3_scale(ffx_wrinkle_fields(fields, FFX_WRINKLE_AXES), p.x);
    strain = wide3_add_scaled(strain, ffx_wrinkle_fields(fields, FFX_WRINKLE_AXES + 3), p.y);
    strain = wide3_add_scaled(strain, ffx_wrinkle_fields(fields, FFX_WRINKLE_AXES + 6), p.z);
    const wide relief = ffx_wrinkle_relief(wide_sqrt(wide3_dot(p, p)), material.resistance);
    shortening[0] = ffx_spring_shortening(strain.x, relief, fields, 0);
    shortening[1] = ffx_spring_shortening(strain.y, relief, fields, 1);
    shortening[2] = ffx_spring_shortening(strain.z, relief, fields, 2);
}

#endif
