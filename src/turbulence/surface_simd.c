/* The upkeep of the fine points: crowding, normals, regularisation and gaps. */
#include "turbulence/stencil.h"

#define NORMAL_RELAXATION 0.75f
#define TANGENT_RELAXATION 0.25f /* Point spacings. */
#define POOL_BAND_WIDTH 0.31f    /* The band is narrower over a pool than round a lone particle. */

/* Sets each point's count to 1 if it must go, and else to 0. */
void FFX_KERNEL(ffx_surface_mark_crowded)(const ffx_context *context, ffx_surface *surface)
{
    const float limit = FFX_CROWDED * surface->spacing;
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t i = 0; i < surface->linked; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 place = load_records(surface->places + i).vector;
        const wide_int real = wide_before(i, surface->linked);
        wide_store_int(surface->counts + i, (wide_int){0});
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide_int close = edge_to(surface, place, row).squared < limit * limit;
            for (unsigned bits = wide_bits(close & real); bits; bits &= bits - 1) {
                const int lane = __builtin_ctz(bits);
                const ffx_fine_point *other = &surface->points[row[lane]];
                if (other->role == FFX_POINT_LIVE && other->birth < surface->points[i + lane].birth)
                    surface->counts[i + lane] = 1;
            }
        }
    }
}

void FFX_KERNEL(ffx_surface_fit_planes)(const ffx_context *context, ffx_surface *surface)
{
    const float inverse_radius = 1 / surface->radius;
    const size_t stride = sizeof(ffx_fine_point) / sizeof(float);
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t i = 0; i < surface->linked; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 place = load_records(surface->places + i).vector;
        const wide3 outward = load_fields(&surface->points[i].normal.x, stride).vector;
        plane_fit fit = fit_begin(outward);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const edge to = edge_to(surface, place, row);
            fit_add(&fit, fit_coordinates(&fit, to.offset), wide3_dot(to.offset, outward),
                    hat(to, inverse_radius));
        }
        store_records(surface->spare_records + i, fit_normal(&fit, outward), 1 / fit.total);
    }
}

void FFX_KERNEL(ffx_surface_smooth_normals)(const ffx_context *context, ffx_surface *surface)
{
    const float inverse_radius = 1 / surface->radius;
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t i = 0; i < surface->linked; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 place = load_records(surface->places + i).vector;
        const wide_record own = load_records(surface->spare_records + i);
        wide3 sum = own.vector;
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide3 other = gather_records(surface->spare_records, row).vector;
            const wide weight = hat(edge_to(surface, place, row), inverse_radius);
            sum = wide3_add_scaled(sum, other, same_sheet(weight, own.vector, other));
        }
        store_records(surface->normals + i, unit(sum), own.scalar);
    }
}

/* Of the lanes in `wanted`, those in which no neighbour is within a point spacing of `spot`. */
static unsigned vacant_lanes(const ffx_surface *surface, ffx_neighbour_list list, wide3 spot,
                             unsigned wanted)
{
    for (const uint32_t *row = list.begin; wanted && row < list.end; row += FFX_GROUP)
        wanted &=
            wide_bits(edge_to(surface, spot, row).squared >= surface->spacing * surface->spacing);
    return wanted;
}

typedef struct pulls {
    wide3 shift;
    wide3 crowding; /* Points along the surface, away from the emptiest side. */
} pulls;

FFX_INLINE pulls pulls_on(const ffx_surface *surface, ffx_neighbour_list list, wide3 place,
                          wide_record own)
{
    const float inverse_radius = 1 / surface->radius;
    const float inverse_probe_radius = 1 / (FFX_WAVE_RADIUS * surface->spacing);
    const wide3 normal = own.vector;
    wide total = own.scalar, rise = {0};
    wide3 spread = {0}, crowding = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const edge to = edge_to(surface, place, row);
        const wide_record other = gather_records(surface->normals, row);
        const wide above = wide3_dot(to.offset, normal);
        const wide3 across = wide3_add_scaled(to.offset, normal, -above);
        const wide to_tangent = inverse_length(wide3_dot(across, across));

        /* In the plane of our normal and the edge, let the other normal lean by an angle. Both
         * points lie on one circle if the edge dips by half of it. */
        const wide cosine = wide3_dot(other.vector, normal);
        const wide lean = wide3_dot(other.vector, across), sine = lean * to_tangent;
        const wide half_angle_run = wide_sqrt(cosine * cosine + sine * sine) + cosine;
        const wide dip = lean / wide_max(half_angle_run, wide_set(1e-6f));

        const wide weight = wide_keep(cosine > 0, hat(to, inverse_radius) * other.scalar);
        total += weight;
        rise += weight * (above + dip);
        spread = wide3_add_scaled(spread, across, weight * to_tangent);
        crowding = wide3_add_scaled(crowding, across, hat(to, inverse_probe_radius) * to_tangent);
    }
    const wide3 shift = wide3_add_scaled(wide3_scale(normal, NORMAL_RELAXATION * rise), spread,
                                         wide_set(-TANGENT_RELAXATION * surface->spacing));
    return (pulls){wide3_scale(shift, 1 / total), crowding};
}

/* Shifts are small, so the band is taken as flat where it was last measured. That saves most
 * points the sum over the particles in all rounds but the last. */
static void shift_within_band(ffx_fine_point *point, ffx_vec3 shift)
{
    if (point->level_known) {
        const float level = point->level + v3_dot(shift, point->normal) * (1 / POOL_BAND_WIDTH);
        point->level = clamp_f(level, 0, 1);
        shift = v3_add_scaled(shift, point->normal, (point->level - level) * POOL_BAND_WIDTH);
    }
    point->position = v3_add(point->position, shift);
}

void FFX_KERNEL(ffx_surface_regularise)(const ffx_context *context, ffx_surface *surface)
{
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t i = 0; i < surface->linked; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 place = load_records(surface->places + i).vector;
        const pulls pull = pulls_on(surface, list, place, load_records(surface->normals + i));

        const wide3 spot =
            wide3_add_scaled(place, unit(pull.crowding), wide_set(-surface->spacing));
        const unsigned lopsided = wide_bits(wide3_dot(pull.crowding, pull.crowding) > 1e-8f);
        const unsigned vacant = vacant_lanes(surface, list, spot, lopsided);
        store_records(surface->spare_records + i, spot, wide_set(0));
        for (int lane = 0; lane < FFX_LANES; lane++) {
            ffx_fine_point *point = &surface->points[i + lane];
            surface->counts[i + lane] = vacant >> lane & (point->role == FFX_POINT_LIVE);
            shift_within_band(point, lane_of(pull.shift, lane));
        }
    }
}
