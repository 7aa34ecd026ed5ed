/* Mass properties: the volume, centroid and inertia of uniform shapes, and the mass that a caller
 * gives to a shape. */
#include "geometry/sdf/field.h"
#include "geometry/shape.h"
#include "math/precise.h"

#include <string.h>

typedef struct moments {
    double volume;
    ffx_vec3 centroid;
    double covariance[3][3]; /* The mean of x x^T about the centroid. */
} moments;

static void add_outer_product(double sum[3][3], ffx_precise v, double weight)
{
    const double x[3] = {v.x, v.y, v.z};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum[i][j] += weight * (x[i] * x[j]);
}

/* The moments of a body of revolution, from its variances along the axis and along one direction
 * across it. */
static moments round_moments(const ffx_shape_geometry *geometry, double volume, double along,
                             double across)
{
    moments found = {volume, geometry->center, {{across, 0, 0}, {0, across, 0}, {0, 0, across}}};
    add_outer_product(found.covariance, d3_of(geometry->axis), along - across);
    return found;
}

static moments capsule_moments(const ffx_shape_geometry *geometry)
{
    const double r = geometry->radius, h = geometry->half_length;
    const double tube = 2 * h / (2 * h + 4 * r / 3), caps = 1 - tube;
    return round_moments(geometry, FFX_PI * r * r * (2 * h + 4 * r / 3),
                         tube * h * h / 3 + caps * (h * h + 0.75 * h * r + r * r / 5),
                         r * r * (tube / 4 + caps / 5));
}

/* The integrals of 1, x x^T and x over simplices, with x measured from add_simplex's `origin`. */
typedef struct integrals {
    double size, squares[3][3];
    ffx_precise first;
} integrals;

/* Adds the facet itself if `corners` is 3 (a shell), or the tetrahedron that it forms with the
 * origin if `corners` is 4 (a solid). */
static void add_simplex(integrals *sum, const ffx_facet *facet, ffx_vec3 origin, int corners)
{
    const ffx_precise area = d3_of(ffx_facet_area(facet));
    const double size = corners == 3 ? sqrt(d3_dot(area, area))
                                     : d3_dot(area, d3_difference(facet->corners[0], origin)) / 3;
    const double weight = size / (corners * (corners + 1));
    ffx_precise total = {0};
    for (int i = 0; i < 3; i++) {
        const ffx_precise corner = d3_difference(facet->corners[i], origin);
        total = d3_add_scaled(total, corner, 1);
        add_outer_product(sum->squares, corner, weight);
    }
    add_outer_product(sum->squares, total, weight);
    sum->first = d3_add_scaled(sum->first, total, size / corners);
    sum->size += size;
}

static moments mesh_moments(const ffx_shape *shape)
{
    const ffx_field *field = shape->geometry.field;
    const ffx_shape_mesh *shape_mesh = &shape->mesh;
    integrals sum = {0};
    if (field) {
        const ffx_oriented_mesh *surface = ffx_field_surface(field);
        for (size_t i = 0; i < surface->count; i++)
            add_simplex(&sum, &surface->facets[i], field->center, 4);
    } else {
        for (size_t i = 0; i < shape_mesh->triangle_count; i++) {
            const ffx_facet facet =
                ffx_facet_of(shape_mesh->rest_vertices, shape_mesh->triangles[i]);
            add_simplex(&sum, &facet, shape->geometry.center, 3);
        }
    }
    const double unit = field ? field->cell_size : 1;
    const ffx_precise mean = d3_scale(sum.first, unit / sum.size);
    moments found = {.volume = field ? sum.size * unit * unit * unit : 0,
                     .centroid = v3_add(shape->geometry.center, d3_rounded(mean))};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            found.covariance[i][j] = sum.squares[i][j] * unit * unit / sum.size;
    add_outer_product(found.covariance, mean, -1);
    return found;
}

static moments moments_of(const ffx_shape *shape)
{
    const ffx_shape_geometry *geometry = &shape->geometry;
    const double r = geometry->radius, h = geometry->half_length;
    const ffx_precise s = d3_of(geometry->half_size);
    switch (geometry->kind) {
    case FFX_SHAPE_BOX:
        return (moments){8 * s.x * s.y * s.z,
                         geometry->center,
                         {{s.x * s.x / 3, 0, 0}, {0, s.y * s.y / 3, 0}, {0, 0, s.z * s.z / 3}}};
    case FFX_SHAPE_CAPSULE:
        return capsule_moments(geometry);
    case FFX_SHAPE_CYLINDER:
        return round_moments(geometry, 2 * FFX_PI * r * r * h, h * h / 3, r * r / 4);
    default:
        return mesh_moments(shape);
    }
}

static void inertia_of(const moments *uniform, double mass, float inertia[9])
{
    const double(*s)[3] = uniform->covariance;
    for (int i = 0; i < 3; i++) {
        const int u = (i + 1) % 3, v = (i + 2) % 3;
        for (int j = 0; j < 3; j++)
            inertia[3 * i + j] = (float)(mass * (i == j ? s[u][u] + s[v][v] : 0 - s[i][j]));
    }
}

static ffx_status check_bounded(const ffx_shape *shape)
{
    if (shape->geometry.kind == FFX_SHAPE_HALF_SPACE)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "shape is a half-space, which has no finite mass; use a box");
    return FFX_OK;
}

/* Makes the inertia exactly symmetric, and inverts it. */
static ffx_status invert_inertia(ffx_body *body)
{
    float *m = body->inertia;
    const double trace = (double)m[0] + m[4] + m[8];
    bool symmetric = true;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        symmetric &= fabs((double)m[3 * i + j] - m[3 * j + i]) <= 1e-4 * trace;
        m[3 * j + i] = m[3 * i + j];
    }
    const ffx_precise rows[3] = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}};
    const ffx_precise minors = d3_cross(rows[0], rows[1]);
    const double determinant = d3_dot(minors, rows[2]);
    if (!(symmetric && m[0] > 0 && minors.z > 0 && determinant > 0 && isfinite(determinant)))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "inertia, with the diagonal (%g, %g, %g), must be finite, symmetric and "
                        "positive definite; give none for that of the uniform shape",
                        m[0], m[4], m[8]);
    for (int i = 0; i < 3; i++)
        body->inverse_inertia[i] =
            d3_scale(d3_cross(rows[(i + 1) % 3], rows[(i + 2) % 3]), 1 / determinant);
    return FFX_OK;
}

ffx_status ffx_shape_set_mass(ffx_shape *shape, float mass, ffx_vec3 center, const float inertia[9])
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    FFX_TRY(ffx_check_not_negative("mass", mass));
    FFX_TRY(ffx_check_vec3("center", center));
    ffx_body body = {.mass = mass, .center = center};
    if (mass > 0) {
        FFX_TRY(check_bounded(shape));
        if (inertia) {
            memcpy(body.inertia, inertia, sizeof body.inertia);
        } else {
            const moments uniform = moments_of(shape);
            inertia_of(&uniform, mass, body.inertia);
        }
        FFX_TRY(invert_inertia(&body));
    }
    shape->body = body;
    if (mass == 0)
        shape->force = shape->torque = v3_all(0);
    shape->edits++;
    return FFX_OK;
}

ffx_status ffx_shape_get_mass(const ffx_shape *shape, float *mass, ffx_vec3 *center,
                              float inertia[9])
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    if (mass)
        *mass = shape->body.mass;
    if (center)
        *center = shape->body.center;
    if (inertia)
        memcpy(inertia, shape->body.inertia, sizeof shape->body.inertia);
    return FFX_OK;
}

ffx_status ffx_shape_get_moments(const ffx_shape *shape, float *volume, ffx_vec3 *centroid,
                                 float inertia[9])
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    FFX_TRY(check_bounded(shape));
    const moments uniform = moments_of(shape);
    if (volume)
        *volume = (float)uniform.volume;
    if (centroid)
        *centroid = uniform.centroid;
    if (inertia)
        inertia_of(&uniform, 1, inertia);
    return FFX_OK;
}
