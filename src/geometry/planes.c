/* If the answer for the planes so far lies behind the next one, the new answer lies on that one
 * (Seidel 1991, "Small-dimensional linear programming and convex hulls made easy"). */
#include "geometry/planes.h"

/* The shortest vector on all the chosen planes. False if their normals are not independent. */
static bool meet(const ffx_plane *planes, ffx_foothold *result)
{
    double rows[3][4];
    const int count = result->count;
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++)
            rows[i][j] = d3_dot(planes[result->planes[i]].normal, planes[result->planes[j]].normal);
        rows[i][count] = planes[result->planes[i]].least;
    }
    for (int i = 0; i < count; i++) {
        if (!(rows[i][i] > 1e-9))
            return false;
        for (int other = 0; other < count; other++) {
            const double factor = other == i ? 0 : rows[other][i] / rows[i][i];
            for (int j = 0; j <= count; j++)
                rows[other][j] -= factor * rows[i][j];
        }
    }
    result->vector = (ffx_precise){0};
    for (int i = 0; i < count; i++) {
        result->shares[i] = rows[i][count] / rows[i][i];
        result->vector =
            d3_add_scaled(result->vector, planes[result->planes[i]].normal, result->shares[i]);
    }
    return true;
}

/* Among the vectors on the first `chosen` planes of the result. */
static bool project(const ffx_plane *planes, int count, int chosen, ffx_foothold *result)
{
    result->count = chosen;
    if (!meet(planes, result))
        return false;
    for (int i = 0; i < count; i++) {
        const double least = planes[i].least;
        if (d3_dot(planes[i].normal, result->vector) >= least - 1e-6 * fabs(least) - 1e-12)
            continue;
        if (chosen == 3)
            return false;
        result->planes[chosen] = i;
        if (!project(planes, i, chosen + 1, result))
            return false;
    }
    return true;
}

bool ffx_project_on_planes(const ffx_plane *planes, int count, ffx_foothold *result)
{
    return project(planes, count, 0, result);
}
