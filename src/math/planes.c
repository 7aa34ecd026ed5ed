/* If the answer for the planes so far lies behind the next one, the new answer lies on that one
 * (Seidel 1991, "Small-dimensional linear programming and convex hulls made easy"). The device
 * compiles this too. */
#include "math/planes.h"

#define LEAST_SINE_SQUARED 1e-9

/* The shortest vector on all the chosen planes. False if their normals are not independent. */
static bool meet_planes(const ffx_plane *planes, ffx_foothold *result)
{
    const int count = result->count;
    const ffx_plane *first = &planes[result->planes[0]];
    const ffx_precise a = d3_of(first->normal);
    if (count == 1) {
        if (!(d3_square(a) > LEAST_SINE_SQUARED))
            return false;
        result->shares[0] = first->least / d3_square(a);
        result->vector = d3_scale(a, result->shares[0]);
        return true;
    }

    /* Cramer's rule. Two planes get a third through the origin, across both. */
    const ffx_precise b = d3_of(planes[result->planes[1]].normal), ab = d3_cross(a, b);
    const ffx_precise c = count == 3 ? d3_of(planes[result->planes[2]].normal) : ab;
    const ffx_real volume = d3_dot(ab, c);
    if (!(volume * volume > LEAST_SINE_SQUARED * d3_square(ab)))
        return false;
    const ffx_precise duals[3] = {d3_cross(b, c), d3_cross(c, a), ab};
    ffx_precise sum = d3_of(v3_all(0));
    for (int i = 0; i < count; i++)
        sum = d3_add_scaled(sum, duals[i], planes[result->planes[i]].least);
    result->vector = d3_scale(sum, 1 / volume);
    for (int i = 0; i < count; i++)
        result->shares[i] = d3_dot(result->vector, duals[i]) / volume;
    return true;
}

static bool plane_admits(const ffx_plane *plane, ffx_precise vector)
{
    const ffx_real rounding = 8 * FFX_REAL_EPSILON * sqrt(d3_square(vector));
    return d3_dot(d3_of(plane->normal), vector) >=
           plane->least - 1e-6 * fabs(plane->least) - rounding - 1e-12;
}

/* With `held` planes chosen, it tries those that come before the last of them. */
bool ffx_project_on_planes(const ffx_plane *planes, int count, ffx_foothold *result)
{
    result->count = 0;
    result->vector = d3_of(v3_all(0));
    for (int held = 0, next = 0; held > 0 || next < count;) {
        if (held > 0 && next == result->planes[held - 1]) {
            held--;
            next++;
        } else if (plane_admits(&planes[next], result->vector)) {
            next++;
        } else {
            if (held == 3)
                return false;
            result->planes[held++] = next;
            result->count = held;
            next = 0;
            if (!meet_planes(planes, result))
                return false;
        }
    }
    return true;
}
