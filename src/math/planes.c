/* Seidel's incremental method: if the solution for the planes so far violates the next one, the new
 * solution lies on that one (Seidel 1991, "Small-dimensional linear programming and convex hulls
 * made easy"). The device compiles this too. */
#include "math/planes.h"

/* Normals count as linearly dependent if the squared sine of their angle is below this. */
#define LEAST_SINE_SQUARED 1e-9

/* The shortest vector on all the active planes. False if their normals are not independent. */
static bool solve_active_set(const ffx_plane *planes, ffx_active_set *result)
{
    const int count = result->count;
    const ffx_plane *first = &planes[result->planes[0]];
    const ffx_precise a = d3_of(first->normal);
    if (count == 1) {
        if (!(d3_square(a) > LEAST_SINE_SQUARED))
            return false;
        result->multipliers[0] = first->offset / d3_square(a);
        result->vector = d3_scale(a, result->multipliers[0]);
        return true;
    }

    /* Cramer's rule. Two planes get a third through the origin, perpendicular to both. */
    const ffx_precise b = d3_of(planes[result->planes[1]].normal), ab = d3_cross(a, b);
    const ffx_precise c = count == 3 ? d3_of(planes[result->planes[2]].normal) : ab;
    const ffx_real volume = d3_dot(ab, c);
    if (!(volume * volume > LEAST_SINE_SQUARED * d3_square(ab)))
        return false;
    const ffx_precise duals[3] = {d3_cross(b, c), d3_cross(c, a), ab};
    ffx_precise sum = d3_of(v3_all(0));
    for (int i = 0; i < count; i++)
        sum = d3_add_scaled(sum, duals[i], planes[result->planes[i]].offset);
    result->vector = d3_scale(sum, 1 / volume);
    for (int i = 0; i < count; i++)
        result->multipliers[i] = d3_dot(result->vector, duals[i]) / volume;
    return true;
}

static bool satisfies_plane(const ffx_plane *plane, ffx_precise vector)
{
    const ffx_real rounding = 8 * FFX_REAL_EPSILON * sqrt(d3_square(vector));
    return d3_dot(d3_of(plane->normal), vector) >=
           plane->offset - 1e-6 * fabs(plane->offset) - rounding - 1e-12;
}

/* Seidel's recursion as a loop: when a plane joins the active set, the planes that come before it
 * are checked again. */
bool ffx_project_on_planes(const ffx_plane *planes, int count, ffx_active_set *result)
{
    result->count = 0;
    result->vector = d3_of(v3_all(0));
    for (int active = 0, next = 0; active > 0 || next < count;) {
        if (active > 0 && next == result->planes[active - 1]) {
            active--;
            next++;
        } else if (satisfies_plane(&planes[next], result->vector)) {
            next++;
        } else {
            if (active == 3)
                return false;
            result->planes[active++] = next;
            result->count = active;
            next = 0;
            if (!solve_active_set(planes, result))
                return false;
        }
    }
    return true;
}
