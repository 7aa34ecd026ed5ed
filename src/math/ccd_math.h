/* The formulas of math/ccd.h: the point and the triangle are coplanar at the roots of a cubic in
 * time. The device compiles this too.
 *
 * On the device they run in single precision. Everything is measured from the triangle's first
 * corner, so a weight is off by about 1e-7 times the path's length over the triangle's height,
 * however far they are from the origin. WIDE_EDGES covers that error up to a ratio of about 1e4. */
#ifndef FFX_MATH_CCD_MATH_H
#define FFX_MATH_CCD_MATH_H

#include "math/ccd.h"
#include "math/precise.h"

/* How far edges are widened, in barycentric weight. */
#define WIDE_EDGES 1e-3
#ifdef FFX_ON_DEVICE
#define EXACT_EDGES 2e-5
#define BISECTIONS 26
#else
#define EXACT_EDGES 1e-8
#define BISECTIONS 40
#define NEWTON_STEPS 4
#endif

/* A point relative to the triangle's first corner: start + time * change. */
typedef struct linear_motion {
    ffx_precise start, change;
} linear_motion;

typedef struct ccd_problem {
    linear_motion first_edge, second_edge, point;
    ffx_real height[4]; /* The point's height times twice the area, by rising power of time. */
    ffx_real widening;
} ccd_problem;

static inline linear_motion relative_motion(ffx_path path, ffx_path origin)
{
    const ffx_precise start = d3_difference(path.start, origin.start);
    return (linear_motion){start, d3_add_scaled(d3_difference(path.end, origin.end), start, -1)};
}

static inline ffx_precise motion_at(linear_motion moving, ffx_real time)
{
    return d3_add_scaled(moving.start, moving.change, time);
}

static inline ccd_problem ccd_problem_of(ffx_path point, const ffx_path corners[3],
                                         ffx_real widening)
{
    const linear_motion e = relative_motion(corners[1], corners[0]);
    const linear_motion f = relative_motion(corners[2], corners[0]);
    const linear_motion q = relative_motion(point, corners[0]);
    const ffx_precise steady = d3_cross(e.start, f.start), quadratic = d3_cross(e.change, f.change);
    const ffx_precise linear =
        d3_add_scaled(d3_cross(e.change, f.start), d3_cross(e.start, f.change), 1);
    return (ccd_problem){
        e,
        f,
        q,
        {d3_dot(steady, q.start), d3_dot(linear, q.start) + d3_dot(steady, q.change),
         d3_dot(quadratic, q.start) + d3_dot(linear, q.change), d3_dot(quadratic, q.change)},
        widening};
}

/* A point in the plane counts as in front, so that each crossing changes the answer once. */
static inline bool is_in_front(const ffx_real height[4], ffx_real time)
{
    return height[0] + time * (height[1] + time * (height[2] + time * height[3])) >= 0;
}

/* Cuts [0, 1] into pieces on which the cubic is monotonic, and returns how many. The closed form of
 * its roots is of no use, since the leading terms vanish for a triangle that does not rotate. */
static inline int monotonic_pieces(const ffx_real height[4], ffx_real cuts[4])
{
    const ffx_real a = 3 * height[3], b = 2 * height[2], c = height[1];
    const ffx_real discriminant = b * b - 4 * a * c;
    int pieces = 0;
    cuts[0] = 0;
    if (discriminant > 0) {
        const ffx_real q = -0.5 * (b + copysign(sqrt(discriminant), b));
        const ffx_real one = c / q, other = a != 0 ? q / a : INFINITY;
        const ffx_real extrema[2] = {fmin(one, other), fmax(one, other)};
        for (int k = 0; k < 2; k++)
            if (extrema[k] > 0 && extrema[k] < 1)
                cuts[++pieces] = extrema[k];
    }
    cuts[++pieces] = 1;
    return pieces;
}

/* A time just before the cubic's root between `early` and `late`. */
static inline ffx_real bisect(const ffx_real height[4], ffx_real early, ffx_real late,
                              bool began_in_front)
{
#ifndef FFX_ON_DEVICE
    /* The cubic is mostly near linear, and then Newton's method brackets the root at once. */
    double root = 0.5 * (early + late);
    for (int k = 0; k < NEWTON_STEPS; k++)
        root -= (height[0] + root * (height[1] + root * (height[2] + root * height[3]))) /
                (height[1] + root * (2 * height[2] + root * 3 * height[3]));
    const double before = root - 0.5 / (1ull << BISECTIONS),
                 after = root + 0.5 / (1ull << BISECTIONS);
    if (before >= early && after <= late && is_in_front(height, before) == began_in_front &&
        is_in_front(height, after) != began_in_front)
        return before;
#endif
    for (int k = 0; k < BISECTIONS; k++) {
        const ffx_real middle = 0.5 * (early + late);
        if (is_in_front(height, middle) == began_in_front)
            early = middle;
        else
            late = middle;
    }
    return early;
}

/* Fills `crossing` if the point lies over the triangle at `time`. */
static inline bool lies_over(const ccd_problem *problem, ffx_real time, bool in_front,
                             ffx_crossing *crossing)
{
    const ffx_precise e = motion_at(problem->first_edge, time),
                      f = motion_at(problem->second_edge, time);
    const ffx_precise q = motion_at(problem->point, time), normal = d3_cross(e, f);
    const ffx_real scale = d3_dot(normal, normal);
    if (!(scale > 0))
        return false;
    const ffx_real second = d3_dot(d3_cross(q, f), normal) / scale;
    const ffx_real third = d3_dot(d3_cross(e, q), normal) / scale;
    const ffx_real weight[3] = {1 - second - third, second, third};
    ffx_real sum = 0;
    for (int k = 0; k < 3; k++) {
        if (weight[k] < -problem->widening)
            return false;
        sum += fmax(weight[k], (ffx_real)0);
    }

    ffx_precise facing =
        d3_cross(motion_at(problem->first_edge, 1), motion_at(problem->second_edge, 1));
    if (!(d3_dot(facing, facing) > 0))
        facing = normal;
    const ffx_real to_unit = (in_front ? 1 : -1) / sqrt(d3_dot(facing, facing));
    crossing->time = (float)time;
    crossing->normal = d3_rounded(d3_scale(facing, to_unit));
    for (int k = 0; k < 3; k++)
        crossing->weight[k] = (float)(fmax(weight[k], (ffx_real)0) / sum);
    return true;
}

/* The point's side is computed once at each end of a monotonic piece, so that rounding cannot give
 * two answers. */
static inline bool find_crossing(ffx_path point, const ffx_path corners[3], float thickness,
                                 ffx_real widening, ffx_crossing *crossing)
{
    const ccd_problem problem = ccd_problem_of(point, corners, widening);
    ffx_real cuts[4];
    const int pieces = monotonic_pieces(problem.height, cuts);
    bool in_front = is_in_front(problem.height, 0);
    for (int k = 0; k < pieces; k++) {
        if (is_in_front(problem.height, cuts[k + 1]) == in_front)
            continue;
        if (lies_over(&problem, bisect(problem.height, cuts[k], cuts[k + 1], in_front), in_front,
                      crossing))
            return true;
        in_front = !in_front;
    }

    const ffx_precise normal =
        d3_cross(motion_at(problem.first_edge, 1), motion_at(problem.second_edge, 1));
    const ffx_real height = d3_dot(normal, motion_at(problem.point, 1));
    return height * height < (ffx_real)thickness * thickness * d3_dot(normal, normal) &&
           lies_over(&problem, 1, in_front, crossing);
}

#endif
