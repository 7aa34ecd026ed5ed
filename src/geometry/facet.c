/* In double precision, because a sliver's products cancel. */
#include "geometry/facet.h"

#include "geometry/precise.h"

/* part / whole, held between 0 and 1. */
static inline double share(double part, double whole)
{
    return part <= 0 ? 0 : part >= whole ? 1 : part / whole;
}

ffx_vec3 ffx_facet_area(const ffx_facet *facet)
{
    const ffx_vec3 *c = facet->corners;
    const ffx_precise u = d3_difference(c[1], c[0]), v = d3_difference(c[2], c[0]);
    return v3(0.5 * (u.y * v.z - u.z * v.y), 0.5 * (u.z * v.x - u.x * v.z),
              0.5 * (u.x * v.y - u.y * v.x));
}

/* p - (s u + t v) */
static inline ffx_vec3 remainder_of(ffx_precise p, ffx_precise u, double s, ffx_precise v, double t)
{
    return v3(p.x - s * u.x - t * v.x, p.y - s * u.y - t * v.y, p.z - s * u.z - t * v.z);
}

ffx_vec3 ffx_facet_offset(const ffx_facet *facet, ffx_vec3 point)
{
    const ffx_vec3 *c = facet->corners;
    const ffx_precise u = d3_difference(c[1], c[0]), v = d3_difference(c[2], c[0]);
    const ffx_precise p = d3_difference(point, c[0]);
    const double uu = d3_dot(u, u), uv = d3_dot(u, v), vv = d3_dot(v, v), pu = d3_dot(p, u),
                 pv = d3_dot(p, v);

    const double whole = uu * vv - uv * uv, s = vv * pu - uv * pv, t = uu * pv - uv * pu;
    if (s >= 0 && t >= 0 && s + t <= whole && whole > 1e-14 * uu * vv)
        return remainder_of(p, u, s / whole, v, t / whole);

    /* Otherwise it is on an edge. Each excess is the squared distance less that to corner 0. */
    const double ww = uu - 2 * uv + vv, pw = pv - pu - uv + uu;
    const double on_u = share(pu, uu), on_v = share(pv, vv), on_w = share(pw, ww);
    const double excess_u = on_u * (on_u * uu - 2 * pu), excess_v = on_v * (on_v * vv - 2 * pv);
    const double excess_w = uu - 2 * pu + on_w * (on_w * ww - 2 * pw);
    if (excess_w < excess_u && excess_w < excess_v)
        return remainder_of(p, u, 1 - on_w, v, on_w);
    return excess_u < excess_v ? remainder_of(p, u, on_u, v, 0) : remainder_of(p, u, 0, v, on_v);
}

bool ffx_facet_section_offset(const ffx_facet *facet, ffx_vec3 point, ffx_vec3 across,
                              ffx_vec3 *offset)
{
    ffx_vec3 ends[3];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        const ffx_vec3 a = facet->corners[i], b = facet->corners[(i + 1) % 3];
        const float height_a = v3_dot(v3_sub(a, point), across);
        const float height_b = v3_dot(v3_sub(b, point), across);
        if ((height_a < 0) != (height_b < 0))
            ends[count++] = v3_lerp(a, b, height_a / (height_a - height_b));
    }
    if (count < 2)
        return false;
    *offset = ffx_facet_offset(&(ffx_facet){{ends[0], ends[1], ends[1]}}, point);
    return true;
}

void ffx_facet_weights(const ffx_facet *facet, ffx_vec3 point, float weights[3])
{
    const ffx_vec3 *c = facet->corners;
    float sum = 0;
    for (int i = 0; i < 3; i++) {
        weights[i] =
            v3_length(ffx_facet_area(&(ffx_facet){{point, c[(i + 1) % 3], c[(i + 2) % 3]}}));
        sum += weights[i];
    }
    for (int i = 0; i < 3; i++)
        weights[i] = sum > 0 ? weights[i] / sum : 1.0f / 3;
}
