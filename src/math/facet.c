/* Areas and closest points of a triangle, in ffx_precise because a sliver's products cancel. The
 * device compiles this too. */
#include "math/facet.h"

#include "math/precise.h"

ffx_vec3 ffx_facet_area(const ffx_facet *facet)
{
    const ffx_vec3 *c = facet->corners;
    return v3_scale(d3_rounded(d3_cross(d3_difference(c[1], c[0]), d3_difference(c[2], c[0]))),
                    0.5f);
}

/* The vector from the closest point of the segment ab to `point`. */
static inline ffx_precise offset_from_edge(ffx_vec3 a, ffx_vec3 b, ffx_vec3 point)
{
    const ffx_precise edge = d3_difference(b, a), p = d3_difference(point, a);
    const ffx_real numerator = d3_dot(p, edge), denominator = d3_square(edge);
    if (numerator <= 0 || numerator >= denominator)
        return numerator <= 0 ? p : d3_difference(point, b);
    return d3_add_scaled(p, edge, -numerator / denominator);
}

/* This function cannot use closest_on_triangle, which subtracts a + u ab + v ac from the
 * point. Rounding u and v to floats moves that by 1e-7 of the triangle's size, which on a large
 * floor can exceed the offset itself, and the device has no doubles for u and v. Here the offset
 * over the face is a multiple of the exact normal, so its direction and side are right at any
 * distance. */
ffx_vec3 ffx_facet_offset(const ffx_facet *facet, ffx_vec3 point)
{
    const ffx_vec3 *c = facet->corners;
    const ffx_precise u = d3_difference(c[1], c[0]), v = d3_difference(c[2], c[0]);
    const ffx_precise p = d3_difference(point, c[0]);

    /* A fourth power of a length may leave the range of a float, so on the device one factor of the
     * normal is scaled down. */
    const ffx_precise normal = d3_cross(u, v);
    const ffx_real scale = sizeof(ffx_real) > sizeof(float) ? 1 : 1 / (d3_square(u) + d3_square(v));
    const ffx_precise scaled = d3_scale(normal, scale), lateral = d3_cross(p, scaled);
    const ffx_real denominator = d3_dot(normal, scaled);
    const ffx_real s = -d3_dot(v, lateral), t = d3_dot(u, lateral);
    const bool has_area = denominator > 1e-14 * scale * d3_square(u) * d3_square(v);
    const bool beyond[3] = {!has_area || t < 0, !has_area || s + t > denominator,
                            !has_area || s < 0};
    if (!beyond[0] && !beyond[1] && !beyond[2])
        return d3_rounded(d3_scale(normal, d3_dot(p, scaled) / denominator));

    ffx_precise nearest = p;
    ffx_real least = INFINITY;
    for (int i = 0; i < 3; i++) {
        if (!beyond[i])
            continue;
        const ffx_precise offset = offset_from_edge(c[i], c[(i + 1) % 3], point);
        if (d3_square(offset) < least) {
            least = d3_square(offset);
            nearest = offset;
        }
    }
    return d3_rounded(nearest);
}

bool ffx_facet_section_offset(const ffx_facet *facet, ffx_vec3 point, ffx_vec3 section,
                              ffx_vec3 *offset)
{
    ffx_vec3 ends[3];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        const ffx_vec3 a = facet->corners[i], b = facet->corners[(i + 1) % 3];
        const float height_a = v3_dot(v3_sub(a, point), section);
        const float height_b = v3_dot(v3_sub(b, point), section);
        if ((height_a < 0) != (height_b < 0))
            ends[count++] = v3_lerp(a, b, height_a / (height_a - height_b));
    }
    if (count < 2)
        return false;
    *offset = d3_rounded(offset_from_edge(ends[0], ends[1], point));
    return true;
}

void ffx_facet_weights(const ffx_facet *facet, ffx_vec3 point, float weights[3])
{
    const ffx_vec3 *c = facet->corners;
    float sum = 0;
    for (int i = 0; i < 3; i++) {
        const ffx_facet opposite = {{point, c[(i + 1) % 3], c[(i + 2) % 3]}};
        weights[i] = v3_length(ffx_facet_area(&opposite));
        sum += weights[i];
    }
    for (int i = 0; i < 3; i++)
        weights[i] = sum > 0 ? weights[i] / sum : 1.0f / 3;
}
