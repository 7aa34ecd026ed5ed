#include "geometry/crossing.h"

#define EDGE_TOLERANCE 1e-3 /* In barycentric weight. */

enum {
    BISECTIONS = 40
};

typedef struct vector {
    double x, y, z;
} vector;

/* A point as seen from the triangle's first corner: start + time * change. */
typedef struct motion {
    vector start, change;
} motion;

typedef struct encounter {
    motion first_edge, second_edge, point;
    double cubic[4]; /* The point's height times twice the area, by rising power of time. */
} encounter;

static vector difference(ffx_vec3 a, ffx_vec3 b)
{
    return (vector){(double)a.x - b.x, (double)a.y - b.y, (double)a.z - b.z};
}

static vector add_scaled(vector a, vector b, double factor)
{
    return (vector){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static double dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static motion relative_motion(ffx_path path, ffx_path origin)
{
    const vector start = difference(path.start, origin.start);
    return (motion){start, add_scaled(difference(path.end, origin.end), start, -1)};
}

static vector at(motion moving, double time)
{
    return add_scaled(moving.start, moving.change, time);
}

static encounter encounter_of(ffx_path point, const ffx_path corners[3])
{
    const motion e = relative_motion(corners[1], corners[0]);
    const motion f = relative_motion(corners[2], corners[0]);
    const motion q = relative_motion(point, corners[0]);
    const vector constant = cross(e.start, f.start), quadratic = cross(e.change, f.change);
    const vector linear = add_scaled(cross(e.change, f.start), cross(e.start, f.change), 1);
    return (encounter){e,
                       f,
                       q,
                       {dot(constant, q.start), dot(linear, q.start) + dot(constant, q.change),
                        dot(quadratic, q.start) + dot(linear, q.change), dot(quadratic, q.change)}};
}

/* A point in the plane counts as in front, so that each passage changes the answer once. */
static bool is_in_front(const double cubic[4], double time)
{
    return cubic[0] + time * (cubic[1] + time * (cubic[2] + time * cubic[3])) >= 0;
}

/* Cuts [0, 1] into pieces on which the cubic is monotonic, and returns how many. The closed form of
 * its roots is of no use, since the leading terms vanish for a triangle that does not turn. */
static int monotonic_pieces(const double cubic[4], double cuts[4])
{
    const double a = 3 * cubic[3], b = 2 * cubic[2], c = cubic[1];
    const double discriminant = b * b - 4 * a * c;
    int pieces = 0;
    cuts[0] = 0;
    if (discriminant > 0) {
        const double q = -0.5 * (b + copysign(sqrt(discriminant), b));
        const double one = c / q, other = a != 0 ? q / a : INFINITY;
        const double turns[2] = {fmin(one, other), fmax(one, other)};
        for (int k = 0; k < 2; k++)
            if (turns[k] > 0 && turns[k] < 1)
                cuts[++pieces] = turns[k];
    }
    cuts[++pieces] = 1;
    return pieces;
}

static double bisect(const double cubic[4], double early, double late)
{
    const bool began_in_front = is_in_front(cubic, early);
    for (int k = 0; k < BISECTIONS; k++) {
        const double middle = 0.5 * (early + late);
        if (is_in_front(cubic, middle) == began_in_front)
            early = middle;
        else
            late = middle;
    }
    return early;
}

/* Fills `crossing` if the point lies over the triangle at `time`. */
static bool lies_over(const encounter *meeting, double time, ffx_crossing *crossing)
{
    const vector e = at(meeting->first_edge, time), f = at(meeting->second_edge, time);
    const vector q = at(meeting->point, time), normal = cross(e, f);
    const double scale = dot(normal, normal);
    if (!(scale > 0))
        return false;
    const double second = dot(cross(q, f), normal) / scale;
    const double third = dot(cross(e, q), normal) / scale;
    const double weight[3] = {1 - second - third, second, third};
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        if (weight[k] < -EDGE_TOLERANCE)
            return false;
        sum += fmax(weight[k], 0);
    }

    vector facing = cross(at(meeting->first_edge, 1), at(meeting->second_edge, 1));
    if (!(dot(facing, facing) > 0))
        facing = normal;
    const double to_unit = (is_in_front(meeting->cubic, time) ? 1 : -1) / sqrt(dot(facing, facing));
    crossing->time = (float)time;
    crossing->normal = v3(facing.x * to_unit, facing.y * to_unit, facing.z * to_unit);
    for (int k = 0; k < 3; k++)
        crossing->weight[k] = (float)(fmax(weight[k], 0) / sum);
    return true;
}

bool ffx_find_crossing(ffx_path point, const ffx_path corners[3], float thickness,
                       ffx_crossing *crossing)
{
    const encounter meeting = encounter_of(point, corners);
    const double *cubic = meeting.cubic;
    double cuts[4];
    const int pieces = monotonic_pieces(cubic, cuts);
    for (int k = 0; k < pieces; k++)
        if (is_in_front(cubic, cuts[k]) != is_in_front(cubic, cuts[k + 1]) &&
            lies_over(&meeting, bisect(cubic, cuts[k], cuts[k + 1]), crossing))
            return true;

    const vector normal = cross(at(meeting.first_edge, 1), at(meeting.second_edge, 1));
    const double height = dot(normal, at(meeting.point, 1));
    return height * height < (double)thickness * thickness * dot(normal, normal) &&
           lies_over(&meeting, 1, crossing);
}
