/* The kernels of surface maintenance: crowding, normals, regularisation and gaps. */
#include "turbulence/stencil.h"

/* The share of the way to its neighbours' circular arcs that a point moves in a round, along its
 * normal. */
#define NORMAL_RELAXATION 0.75f
#define TANGENT_RELAXATION 0.25f /* The longest move along the surface, in point spacings. */
/* The band's width over flat liquid, which is less than around a lone particle. */
#define FLAT_BAND_WIDTH 0.31f

void FFX_SIMD_FUNCTION(ffx_surface_mark_crowded)(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    const float limit = FFX_MIN_POINT_DISTANCE * surface->spacing;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 position = load_vec4(surface->packed_positions + i).xyz;
        const wide_int real = wide_before(i, surface->sorted_count);
        wide_store_int(surface->counts + i, (wide_int){0});
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide_int close = edge_to(surface, position, row).squared < limit * limit;
            for (unsigned bits = wide_bits(close & real); bits; bits &= bits - 1) {
                const int lane = __builtin_ctz(bits);
                const ffx_surface_point *other = &surface->points[row[lane]];
                if (other->role == FFX_POINT_LIVE && other->id < surface->points[i + lane].id)
                    surface->counts[i + lane] = 1;
            }
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_surface_fit_planes)(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    const float inverse_radius = 1 / surface->radius;
    const size_t stride = sizeof(ffx_surface_point) / sizeof(float);
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 position = load_vec4(surface->packed_positions + i).xyz;
        const wide3 outward = load_fields(&surface->points[i].normal.x, stride).xyz;
        plane_fit fit = fit_begin(outward);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const edge to = edge_to(surface, position, row);
            fit_add(&fit, fit_coordinates(&fit, to.offset), wide3_dot(to.offset, outward),
                    hat(to, inverse_radius));
        }
        store_vec4(surface->spare_vectors + i, fit_normal(&fit, outward), 1 / fit.total);
    }
}

void FFX_SIMD_FUNCTION(ffx_surface_smooth_normals)(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    const float inverse_radius = 1 / surface->radius;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 position = load_vec4(surface->packed_positions + i).xyz;
        const wide4 own = load_vec4(surface->spare_vectors + i);
        wide3 sum = own.xyz;
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide3 other = gather_vec4(surface->spare_vectors, row).xyz;
            const wide weight = hat(edge_to(surface, position, row), inverse_radius);
            sum = wide3_add_scaled(sum, other, same_sheet(weight, own.xyz, other));
        }
        store_vec4(surface->normals + i, unit(sum), own.w);
    }
}

/* Those lanes of `wanted` in which no neighbour is within a point spacing of `gap`. */
static unsigned lanes_with_gap(const ffx_surface *surface, ffx_neighbour_list list, wide3 gap,
                               unsigned wanted)
{
    for (const uint32_t *row = list.begin; wanted && row < list.end; row += FFX_GROUP)
        wanted &=
            wide_bits(edge_to(surface, gap, row).squared >= surface->spacing * surface->spacing);
    return wanted;
}

typedef struct regularisation {
    wide3 shift;    /* The move along the normal plus the move along the surface. */
    wide3 crowding; /* A tangent towards the neighbours, and so away from any gap. */
} regularisation;

FFX_INLINE regularisation regularisation_of(const ffx_surface *surface, ffx_neighbour_list list,
                                            wide3 position, wide4 own)
{
    const float inverse_radius = 1 / surface->radius;
    const float inverse_probe_radius = 1 / (FFX_WAVE_RADIUS * surface->spacing);
    const wide3 normal = own.xyz;
    wide total = own.w, normal_offset = {0};
    wide3 tangent_offset = {0}, crowding = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const edge to = edge_to(surface, position, row);
        const wide4 other = gather_vec4(surface->normals, row);
        const wide above = wide3_dot(to.offset, normal);
        const wide3 across = wide3_add_scaled(to.offset, normal, -above);
        const wide to_tangent = inverse_length(wide3_dot(across, across));

        /* Normal regularisation moves a point onto the circular arc that both normals are
         * perpendicular to. In the plane of this normal and the edge, if the other normal leans by
         * an angle, then the arc's chord dips below the tangent by half of that angle. */
        const wide cosine = wide3_dot(other.xyz, normal);
        const wide lean = wide3_dot(other.xyz, across), sine = lean * to_tangent;
        const wide half_angle_run = wide_sqrt(cosine * cosine + sine * sine) + cosine;
        const wide dip = lean / wide_max(half_angle_run, wide_set(1e-6f));

        const wide weight = wide_keep(cosine > 0, hat(to, inverse_radius) * other.w);
        total += weight;
        normal_offset += weight * (above + dip);
        tangent_offset = wide3_add_scaled(tangent_offset, across, weight * to_tangent);
        crowding = wide3_add_scaled(crowding, across, hat(to, inverse_probe_radius) * to_tangent);
    }
    const wide3 shift =
        wide3_add_scaled(wide3_scale(normal, NORMAL_RELAXATION * normal_offset), tangent_offset,
                         wide_set(-TANGENT_RELAXATION * surface->spacing));
    return (regularisation){wide3_scale(shift, 1 / total), crowding};
}

/* Moves a point, but not out of the band. Shifts are small, so the band is taken as flat where it
 * was last measured. That spares most points the sum over particles in all rounds but the last. */
static void shift_within_band(ffx_surface_point *point, ffx_vec3 shift)
{
    if (point->level_known) {
        const float level = point->level + v3_dot(shift, point->normal) * (1 / FLAT_BAND_WIDTH);
        point->level = clamp_f(level, 0, 1);
        shift = v3_add_scaled(shift, point->normal, (point->level - level) * FLAT_BAND_WIDTH);
    }
    point->position = v3_add(point->position, shift);
}

void FFX_SIMD_FUNCTION(ffx_surface_shift_points)(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 position = load_vec4(surface->packed_positions + i).xyz;
        const regularisation step =
            regularisation_of(surface, list, position, load_vec4(surface->normals + i));

        const wide3 gap =
            wide3_add_scaled(position, unit(step.crowding), wide_set(-surface->spacing));
        const unsigned lopsided = wide_bits(wide3_dot(step.crowding, step.crowding) > 1e-8f);
        const unsigned vacant = lanes_with_gap(surface, list, gap, lopsided);
        store_vec4(surface->spare_vectors + i, gap, wide_set(0));
        for (int lane = 0; lane < FFX_LANES; lane++) {
            ffx_surface_point *point = &surface->points[i + lane];
            surface->counts[i + lane] = vacant >> lane & (point->role == FFX_POINT_LIVE);
            shift_within_band(point, lane_of(step.shift, lane));
        }
    }
}
