/* Queries of the signed distance field of field.h. The device compiles this too. */
#include "geometry/sdf/field.h"

#include "math/box.h"

/* A cell's eight values, x fastest, and a point in it, from 0 to 1 along each axis. */
typedef struct field_cell {
    float values[8];
    ffx_vec3 fraction;
} field_cell;

static inline field_cell field_cell_at(GLOBAL const float *first, size_t row, size_t slice,
                                       ffx_vec3 fraction)
{
    GLOBAL const float *far = first + slice;
    return (field_cell){
        {first[0], first[1], first[row], first[row + 1], far[0], far[1], far[row], far[row + 1]},
        fraction};
}

static inline float lerp_nodes(float a, float b, float t)
{
    return a + (b - a) * t;
}

static inline float interpolate_cell(const field_cell *c, ffx_vec3 *gradient)
{
    const float *v = c->values;
    const ffx_vec3 t = c->fraction;
    const float v00 = lerp_nodes(v[0], v[4], t.z), v10 = lerp_nodes(v[1], v[5], t.z);
    const float v01 = lerp_nodes(v[2], v[6], t.z), v11 = lerp_nodes(v[3], v[7], t.z);
    const float v0 = lerp_nodes(v00, v01, t.y), v1 = lerp_nodes(v10, v11, t.y);
    if (gradient)
        *gradient = v3(v1 - v0, lerp_nodes(v01 - v00, v11 - v10, t.x),
                       lerp_nodes(lerp_nodes(v[4] - v[0], v[5] - v[1], t.x),
                                  lerp_nodes(v[6] - v[2], v[7] - v[3], t.x), t.y));
    return lerp_nodes(v0, v1, t.x);
}

/* A lower bound on the unsigned distance, in cells. Interpolating the distance d overestimates it
 * round a convex surface. But d^2 - |x|^2 is concave for any surface, so interpolating that never
 * overestimates. */
static inline float brick_lower_bound(field_cell brick)
{
    for (int i = 0; i < 8; i++)
        brick.values[i] *= brick.values[i];
    const ffx_vec3 t = brick.fraction;
    const float variance = FFX_FIELD_BRICK * FFX_FIELD_BRICK * v3_dot(t, v3_sub(v3_all(1), t));
    return sqrtf(max_f(interpolate_cell(&brick, NULL) - variance, 0));
}

ffx_vec3 ffx_field_normal(GLOBAL const ffx_field *field, ffx_nearest nearest, bool inside)
{
    const float distance = v3_length(nearest.offset);
    if (distance > FFX_ORIENTED_MESH_TOLERANCE)
        return v3_scale(nearest.offset, (inside ? -1.0f : 1.0f) / distance);
    const ffx_facet facet = ffx_oriented_mesh_facets(ffx_field_surface(field))[nearest.item];
    return v3_unit(ffx_facet_area(&facet));
}

/* Whether the point is inside. Two points are on the same side if their distances to the surface
 * add up to more than the gap between them, so the sign at a cell's corner often saves a ray. */
static bool field_encloses(GLOBAL const ffx_field *field, const field_cell *c, ffx_vec3 point,
                           float distance)
{
    for (int i = 0; i < 8; i++) {
        const ffx_vec3 corner = ffx_box_corner((ffx_box){v3_all(0), v3_all(1)}, i);
        const ffx_vec3 gap = v3_sub(corner, c->fraction);
        const float reach = distance + fabsf(c->values[i]) - FFX_ORIENTED_MESH_TOLERANCE;
        if (reach > 0 && reach * reach > v3_dot(gap, gap))
            return c->values[i] < 0;
    }
    return ffx_oriented_mesh_contains(&field->oriented, point);
}

static __attribute__((noinline)) float measure_exactly(GLOBAL const ffx_field *field,
                                                       const field_cell *c, ffx_vec3 point,
                                                       ffx_vec3 *gradient)
{
    GLOBAL const ffx_oriented_mesh *surface = ffx_field_surface(field);
    const ffx_nearest nearest =
        ffx_bvh_nearest(&surface->bvh, ffx_oriented_mesh_facets(surface), point);
    const float distance = v3_length(nearest.offset);
    const bool inside = field_encloses(field, c, point, distance);
    if (gradient)
        *gradient = ffx_field_normal(field, nearest, inside);
    return inside ? -distance : distance;
}

/* The distance in cells, at a point within the grid. The gradient is not normalised. */
static inline float look_up_field(GLOBAL const ffx_field *field, ffx_vec3 point, ffx_vec3 *gradient)
{
    const size_t x = (unsigned)point.x, y = (unsigned)point.y, z = (unsigned)point.z;
    const size_t i = x / FFX_FIELD_BRICK, j = y / FFX_FIELD_BRICK, k = z / FFX_FIELD_BRICK;
    const uint32_t slot =
        FFX_DEREF(uint32_t, field->slots)[(k * field->size[1] + j) * field->size[0] + i];

    if (slot >= FFX_FIELD_CURVED) {
        const size_t row = field->size[0] + 1, slice = row * (field->size[1] + 1);
        const ffx_vec3 fraction =
            v3_sub(v3_scale(point, 1.0f / FFX_FIELD_BRICK), v3((int)i, (int)j, (int)k));
        const field_cell brick = field_cell_at(
            &FFX_DEREF(float, field->corners)[k * slice + j * row + i], row, slice, fraction);
        const float distance = interpolate_cell(&brick, gradient);
        if (slot == FFX_FIELD_FLAT)
            return distance;
        return copysignf(brick_lower_bound(brick), distance);
    }

    GLOBAL const ffx_field_brick *brick = FFX_DEREF(ffx_field_brick, field->bricks) + slot;
    const size_t u = x % FFX_FIELD_BRICK, v = y % FFX_FIELD_BRICK, w = z % FFX_FIELD_BRICK;
    const size_t row = FFX_FIELD_SIDE, slice = row * row;
    const field_cell c = field_cell_at(&brick->distances[w * slice + v * row + u], row, slice,
                                       v3_sub(point, v3((int)x, (int)y, (int)z)));
    if (brick->exact_cells >> ((w * FFX_FIELD_BRICK + v) * FFX_FIELD_BRICK + u) & 1)
        return measure_exactly(field, &c, point, gradient);
    return interpolate_cell(&c, gradient);
}

static inline ffx_vec3 unit_or_any(ffx_vec3 v)
{
    const float length = v3_length(v);
    return length > 1e-18f ? v3_scale(v, 1 / length) : v3(1, 0, 0);
}

float ffx_field_distance(GLOBAL const ffx_field *field, ffx_vec3 point, ffx_vec3 *normal)
{
    const ffx_vec3 far_corner =
        v3_sub(v3_scale(v3(field->size[0], field->size[1], field->size[2]), FFX_FIELD_BRICK),
               v3_all(FFX_ORIENTED_MESH_TOLERANCE));
    const ffx_vec3 wanted = v3_add_scaled(field->center, point, field->cells_per_metre);
    const ffx_vec3 within = ffx_box_nearest((ffx_box){v3_all(0), far_corner}, wanted);
    const float distance = look_up_field(field, within, normal) * field->cell_size;
    if (normal)
        *normal = unit_or_any(*normal);
    if (wanted.x == within.x && wanted.y == within.y && wanted.z == within.z)
        return distance;

    /* Beyond the grid, a lower bound by the law of cosines: the whole mesh lies at least a margin
     * behind the grid's side. */
    const ffx_vec3 from_center = v3_sub(within, field->center);
    const ffx_vec3 gap = v3_add_scaled(point, from_center, -field->cell_size);
    const ffx_vec3 margins = v3_sub(v3_abs(from_center), field->half_size);
    const float behind = v3_dot(v3_abs(gap), margins) * field->cell_size;
    if (normal)
        *normal = unit_or_any(v3_add_scaled(gap, *normal, distance));
    return sqrtf(v3_dot(gap, gap) + distance * distance + 2 * behind);
}

ffx_vec3 ffx_field_to_cells(GLOBAL const ffx_field *field, ffx_vec3 point, const ffx_vec3 *section)
{
    /* A 2D outline is often extruded from the plane itself, so cut a little towards the middle. The
     * side changes just off the middle, or rounding would choose it for a centred mesh. */
    const float shift = 4 * FFX_ORIENTED_MESH_TOLERANCE * field->cell_size;
    if (section)
        point =
            v3_add_scaled(point, *section, v3_dot(point, *section) > -shift / 2 ? -shift : shift);
    return v3_add_scaled(field->center, point, field->cells_per_metre);
}

float ffx_field_section_distance(GLOBAL const ffx_field *field, ffx_vec3 point, ffx_vec3 section,
                                 ffx_vec3 *normal)
{
    GLOBAL const ffx_oriented_mesh *surface = ffx_field_surface(field);
    const ffx_vec3 in_cells = ffx_field_to_cells(field, point, &section);
    const ffx_nearest nearest = ffx_bvh_nearest_within(
        &surface->bvh, ffx_oriented_mesh_facets(surface), in_cells, &section, INFINITY);
    *normal = v3_perpendicular(section);
    if (nearest.item == FFX_BVH_NONE)
        return INFINITY;

    /* The field gives the sign, except within half a cell of the surface, where rays decide. */
    const float rough = ffx_field_distance(field, point, NULL);
    const bool inside = fabsf(rough) > 0.5f * field->cell_size
                            ? rough < 0
                            : ffx_oriented_mesh_contains(&field->oriented, in_cells);
    const ffx_vec3 outward = ffx_field_normal(field, nearest, inside);
    const ffx_vec3 in_plane = v3_add_scaled(outward, section, -v3_dot(outward, section));
    if (v3_length(in_plane) > 1e-6f)
        *normal = v3_unit(in_plane);
    return v3_length(nearest.offset) * (inside ? -field->cell_size : field->cell_size);
}
