#include "geometry/crossing.h"

#include "geometry/precise.h"

/* How far edges are widened, in barycentric weight. */
#define WIDE_EDGES 1e-3
#define EXACT_EDGES 1e-8

enum {
    BISECTIONS = 40
};

/* A point as seen from the triangle's first corner: start + time * change. */
typedef struct motion {
    ffx_precise start, change;
} motion;

typedef struct encounter {
    motion first_edge, second_edge, point;
    double cubic[4]; /* The point's height times twice the area, by rising power of time. */
    double widening;
} encounter;

static motion relative_motion(ffx_path path, ffx_path origin)
{
    const ffx_precise start = d3_difference(path.start, origin.start);
    return (motion){start, d3_add_scaled(d3_difference(path.end, origin.end), start, -1)};
}

static ffx_precise at(motion moving, double time)
{
    return d3_add_scaled(moving.start, moving.change, time);
}

static encounter encounter_of(ffx_path point, const ffx_path corners[3], double widening)
{
    const motion e = relative_motion(corners[1], corners[0]);
    const motion f = relative_motion(corners[2], corners[0]);
    const motion q = relative_motion(point, corners[0]);
    const ffx_precise constant = d3_cross(e.start, f.start),
                      quadratic = d3_cross(e.change, f.change);
    const ffx_precise linear =
        d3_add_scaled(d3_cross(e.change, f.start), d3_cross(e.start, f.change), 1);
    return (encounter){
        e,
        f,
        q,
        {d3_dot(constant, q.start), d3_dot(linear, q.start) + d3_dot(constant, q.change),
         d3_dot(quadratic, q.start) + d3_dot(linear, q.change), d3_dot(quadratic, q.change)},
        widening};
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
    const ffx_precise e = at(meeting->first_edge, time), f = at(meeting->second_edge, time);
    const ffx_precise q = at(meeting->point, time), normal = d3_cross(e, f);
    const double scale = d3_dot(normal, normal);
    if (!(scale > 0))
        return false;
    const double second = d3_dot(d3_cross(q, f), normal) / scale;
    const double third = d3_dot(d3_cross(e, q), normal) / scale;
    const double weight[3] = {1 - second - third, second, third};
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        if (weight[k] < -meeting->widening)
            return false;
        sum += fmax(weight[k], 0);
    }

    ffx_precise facing = d3_cross(at(meeting->first_edge, 1), at(meeting->second_edge, 1));
    if (!(d3_dot(facing, facing) > 0))
        facing = normal;
    const double to_unit =
        (is_in_front(meeting->cubic, time) ? 1 : -1) / sqrt(d3_dot(facing, facing));
    crossing->time = (float)time;
    crossing->normal = v3(facing.x * to_unit, facing.y * to_unit, facing.z * to_unit);
    for (int k = 0; k < 3; k++)
        crossing->weight[k] = (float)(fmax(weight[k], 0) / sum);
    return true;
}

static bool find(ffx_path point, const ffx_path corners[3], float thickness, double widening,
                 ffx_crossing *crossing)
{
    const encounter meeting = encounter_of(point, corners, widening);
    const double *cubic = meeting.cubic;
    double cuts[4];
    const int pieces = monotonic_pieces(cubic, cuts);
    for (int k = 0; k < pieces; k++)
        if (is_in_front(cubic, cuts[k]) != is_in_front(cubic, cuts[k + 1]) &&
            lies_over(&meeting, bisect(cubic, cuts[k], cuts[k + 1]), crossing))
            return true;

    const ffx_precise normal = d3_cross(at(meeting.first_edge, 1), at(meeting.second_edge, 1));
    const double height = d3_dot(normal, at(meeting.point, 1));
    return height * height < (double)thickness * thickness * d3_dot(normal, normal) &&
           lies_over(&meeting, 1, crossing);
}

bool ffx_find_crossing(ffx_path point, const ffx_path corners[3], float thickness,
                       ffx_crossing *crossing)
{
    return find(point, corners, thickness, WIDE_EDGES, crossing);
}

bool ffx_find_exact_crossing(ffx_path point, const ffx_path corners[3], float thickness,
                             ffx_crossing *crossing)
{
    return find(point, corners, thickness, EXACT_EDGES, crossing);
}
