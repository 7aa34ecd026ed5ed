/* Symmetric 6 x 6 matrices that act on spatial vectors. */
#ifndef FFX_BODIES_HOST_MATRIX6_H
#define FFX_BODIES_HOST_MATRIX6_H

#include "math/spatial_vector.h"

typedef struct ffx_matrix6 {
    ffx_spatial rows[FFX_SPATIAL_ENTRIES];
} ffx_matrix6;

/* Orthonormal eigenvectors of a matrix. */
typedef struct ffx_basis6 {
    ffx_spatial axes[FFX_SPATIAL_ENTRIES];
} ffx_basis6;

ffx_spatial ffx_matrix6_times(const ffx_matrix6 *matrix, ffx_spatial v);
/* v^T matrix v, or 0 if rounding makes that negative. */
double ffx_matrix6_quadratic(const ffx_matrix6 *matrix, ffx_spatial v);
/* a + b * factor */
ffx_matrix6 ffx_matrix6_add_scaled(ffx_matrix6 a, const ffx_matrix6 *b, double factor);
/* v v^T */
ffx_matrix6 ffx_matrix6_outer(ffx_spatial v);
/* outer inner outer^T, where `outer` need not be symmetric. */
ffx_matrix6 ffx_matrix6_sandwich(const ffx_matrix6 *outer, const ffx_matrix6 *inner);

ffx_basis6 ffx_matrix6_eigenvectors(ffx_matrix6 matrix);
/* The matrix that has these eigenvectors and eigenvalues. */
ffx_matrix6 ffx_matrix6_compose(const ffx_basis6 *basis, const double values[FFX_SPATIAL_ENTRIES]);

#endif
