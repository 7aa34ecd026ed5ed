/* Horn 1987, "Closed-form solution of absolute orientation using unit quaternions": the best
 * rotation is the leading eigenvector of a symmetric 4 x 4 matrix. We add a weak pull towards a
 * guess, which decides what the points leave open. */
#include "geometry/rigid_fit.h"

/* The weight of a pull, as a share of the points' spread. Points that stray from a line by less
 * than a tenth of its length, the root of this, say little about the roll round it. */
#define PULL 0.01

enum {
    SQUARINGS = 40 /* Enough to part eigenvalues that differ by 1e-10 of their size. */
};

void ffx_rigid_fit_add(ffx_rigid_fit *fit, ffx_vec3 from, ffx_vec3 to)
{
    if (fit->count++ == 0) {
        fit->first_from = d3_of(from);
        fit->first_to = d3_of(to);
    }
    const ffx_precise a = d3_add_scaled(d3_of(from), fit->first_from, -1),
                      b = d3_add_scaled(d3_of(to), fit->first_to, -1);
    fit->from = d3_add_scaled(fit->from, a, 1);
    fit->to = d3_add_scaled(fit->to, b, 1);
    fit->from2 += d3_square(a);
    fit->to2 += d3_square(b);
    fit->travel2 += d3_square(d3_difference(to, from));
    fit->products[0] = d3_add_scaled(fit->products[0], b, a.x);
    fit->products[1] = d3_add_scaled(fit->products[1], b, a.y);
    fit->products[2] = d3_add_scaled(fit->products[2], b, a.z);
}

/* The sums about the centroids. */
typedef struct moments {
    ffx_precise from, to; /* The centroids. */
    ffx_precise products[3];
    double spread; /* The squared distances of both ends from their centroids. */
} moments;

static void add_pair(moments *m, ffx_precise from, ffx_precise to, double weight)
{
    m->products[0] = d3_add_scaled(m->products[0], to, weight * from.x);
    m->products[1] = d3_add_scaled(m->products[1], to, weight * from.y);
    m->products[2] = d3_add_scaled(m->products[2], to, weight * from.z);
}

static moments moments_of(const ffx_rigid_fit *fit)
{
    const double share = 1 / fit->count;
    moments m = {d3_add_scaled(fit->first_from, fit->from, share),
                 d3_add_scaled(fit->first_to, fit->to, share),
                 {fit->products[0], fit->products[1], fit->products[2]},
                 fit->from2 + fit->to2 - share * (d3_square(fit->from) + d3_square(fit->to))};
    add_pair(&m, fit->from, fit->to, -share);
    return m;
}

static void pull_towards(moments *m, const ffx_pose *guess, ffx_vec3 direction, double weight)
{
    add_pair(m, d3_of(direction), ffx_pose_rotate(guess, d3_of(direction)), weight);
}

static void pull_axes_towards(moments *m, const ffx_pose *guess, double weight)
{
    for (int axis = 0; axis < 3; axis++)
        pull_towards(m, guess, v3_along(axis, 1), weight);
}

/* Squares a positive semi-definite matrix, and scales it to a trace of 1. */
static void square(double matrix[4][4])
{
    double product[4][4] = {{0}}, trace = 0;
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++)
            for (int k = 0; k < 4; k++)
                product[i][j] += matrix[i][k] * matrix[k][j];
        trace += product[i][i];
    }
    for (int i = 0; i < 16; i++)
        matrix[i / 4][i % 4] = product[i / 4][i % 4] / trace;
}

static ffx_pose best_rotation(const moments *m)
{
    const ffx_precise x = m->products[0], y = m->products[1], z = m->products[2];
    /* No eigenvalue is below -shift, so the leading one also has the greatest magnitude. */
    const double shift = 2 * sqrt(d3_square(x) + d3_square(y) + d3_square(z));
    double horn[4][4] = {{shift + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                         {x.y + y.x, shift - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                         {z.x + x.z, y.z + z.y, shift - x.x - y.y + z.z, x.y - y.x},
                         {y.z - z.y, z.x - x.z, x.y - y.x, shift + x.x + y.y + z.z}};
    for (int k = 0; k < SQUARINGS; k++)
        square(horn);
    int row = 3;
    for (int k = 0; k < 3; k++)
        row = horn[k][k] > horn[row][row] ? k : row;
    const double *q = horn[row];
    const double length = sqrt(d3_square(d3_load(q)) + q[3] * q[3]);
    return (ffx_pose){.rotation = {q[0] / length, q[1] / length, q[2] / length, q[3] / length}};
}

ffx_pose ffx_rigid_fit_solve(const ffx_rigid_fit *fit, const ffx_pose *guess, ffx_vec3 up)
{
    const moments points = moments_of(fit);
    const double pull = points.spread > 0 ? PULL * points.spread / 2 : 1;
    moments guided = points;
    pull_towards(&guided, guess, up, pull);
    pull_axes_towards(&guided, guess, v3_length(up) > 0 ? PULL * pull : pull);
    ffx_pose motion = best_rotation(&guided);

    /* The pull has also biased what the points do decide. Pulling towards the result undoes it. */
    guided = points;
    pull_axes_towards(&guided, &motion, pull);
    motion = best_rotation(&guided);
    d3_store(motion.position, d3_add_scaled(points.to, ffx_pose_rotate(&motion, points.from), -1));
    return motion;
}

double ffx_rigid_fit_turn(const ffx_rigid_fit *fit, double size)
{
    const moments m = moments_of(fit);
    const double ways2 = m.spread - 2 * (m.products[0].x + m.products[1].y + m.products[2].z);
    return sqrt(fmax(ways2, 0) / (fmax(m.spread, 0) / 2 + fit->count * size * size));
}

double ffx_rigid_fit_error(const ffx_rigid_fit *fit, const ffx_pose *motion)
{
    if (!(fit->travel2 > 0))
        return INFINITY;
    const moments m = moments_of(fit);
    double error2 =
        m.spread + fit->count * d3_square(d3_add_scaled(ffx_pose_apply(motion, m.from), m.to, -1));
    for (int axis = 0; axis < 3; axis++)
        error2 -= 2 * d3_dot(ffx_pose_rotate(motion, d3_of(v3_along(axis, 1))), m.products[axis]);
    return sqrt(fmax(error2, 0) / fit->travel2);
}
