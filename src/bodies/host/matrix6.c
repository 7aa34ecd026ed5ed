/* Arithmetic on symmetric 6 x 6 matrices, and their eigenvectors by Jacobi's rotations. */
#include "bodies/host/matrix6.h"

#define N FFX_SPATIAL_ENTRIES
#define AT(matrix, row, column) SPATIAL_AT((matrix).rows[row], column)

/* Jacobi's method converges quadratically, and takes about six sweeps. */
#define MOST_SWEEPS 16

ffx_spatial ffx_matrix6_times(const ffx_matrix6 *matrix, ffx_spatial v)
{
    ffx_spatial product;
    for (int row = 0; row < N; row++)
        SPATIAL_AT(product, row) = spatial_dot(&matrix->rows[row], &v);
    return product;
}

double ffx_matrix6_quadratic(const ffx_matrix6 *matrix, ffx_spatial v)
{
    const ffx_spatial product = ffx_matrix6_times(matrix, v);
    return fmax(spatial_dot(&v, &product), 0);
}

ffx_matrix6 ffx_matrix6_add_scaled(ffx_matrix6 a, const ffx_matrix6 *b, double factor)
{
    for (int row = 0; row < N; row++)
        a.rows[row] = spatial_add_scaled(a.rows[row], b->rows[row], factor);
    return a;
}

ffx_matrix6 ffx_matrix6_outer(ffx_spatial v)
{
    ffx_matrix6 product;
    for (int row = 0; row < N; row++)
        product.rows[row] = spatial_scale(&v, SPATIAL_AT(v, row));
    return product;
}

static void mirror_upper_triangle(ffx_matrix6 *matrix)
{
    for (int row = 1; row < N; row++)
        for (int column = 0; column < row; column++)
            AT(*matrix, row, column) = AT(*matrix, column, row);
}

ffx_matrix6 ffx_matrix6_sandwich(const ffx_matrix6 *outer, const ffx_matrix6 *inner)
{
    ffx_matrix6 product;
    for (int row = 0; row < N; row++)
        product.rows[row] = ffx_matrix6_times(outer, ffx_matrix6_times(inner, outer->rows[row]));
    mirror_upper_triangle(&product);
    return product;
}

static void rotate_pair(ffx_spatial *a, ffx_spatial *b, double cosine, double sine)
{
    const ffx_spatial first = spatial_add_scaled(spatial_scale(a, cosine), *b, -sine);
    *b = spatial_add_scaled(spatial_scale(b, cosine), *a, sine);
    *a = first;
}

/* Zeroes the entry (p, q). False if it was negligible already. */
static bool eliminate(ffx_matrix6 *matrix, ffx_basis6 *basis, int p, int q)
{
    const double pp = AT(*matrix, p, p), qq = AT(*matrix, q, q), pq = AT(*matrix, p, q);
    if (!(fabs(pq) > FFX_REAL_EPSILON * (fabs(pp) + fabs(qq))))
        return false;
    const double cotangent = (qq - pp) / (2 * pq); /* Of twice the angle. */
    const double tangent =
        copysign(1, cotangent) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
    const double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
    rotate_pair(&basis->axes[p], &basis->axes[q], cosine, sine);
    rotate_pair(&matrix->rows[p], &matrix->rows[q], cosine, sine);
    AT(*matrix, p, p) = pp - tangent * pq;
    AT(*matrix, q, q) = qq + tangent * pq;
    AT(*matrix, p, q) = AT(*matrix, q, p) = 0;
    for (int k = 0; k < N; k++) {
        AT(*matrix, k, p) = AT(*matrix, p, k);
        AT(*matrix, k, q) = AT(*matrix, q, k);
    }
    return true;
}

ffx_basis6 ffx_matrix6_eigenvectors(ffx_matrix6 matrix)
{
    ffx_basis6 basis = {0};
    for (int k = 0; k < N; k++)
        SPATIAL_AT(basis.axes[k], k) = 1;
    bool rotated = true;
    for (int sweep = 0; rotated && sweep < MOST_SWEEPS; sweep++) {
        rotated = false;
        for (int p = 0; p < N; p++)
            for (int q = p + 1; q < N; q++)
                rotated |= eliminate(&matrix, &basis, p, q);
    }
    return basis;
}

ffx_matrix6 ffx_matrix6_compose(const ffx_basis6 *basis, const double values[FFX_SPATIAL_ENTRIES])
{
    ffx_matrix6 sum = {0};
    for (int k = 0; k < N; k++) {
        const ffx_matrix6 projection = ffx_matrix6_outer(basis->axes[k]);
        sum = ffx_matrix6_add_scaled(sum, &projection, values[k]);
    }
    return sum;
}
