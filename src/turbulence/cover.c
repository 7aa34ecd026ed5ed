/* Puts points on bare liquid: all of it at first, and later what is emitted or torn open.
 *
 * Each face between a cell with particles and one without sends a scout into the band. A scout that
 * finds no point there spreads a disc of them. Liquid under the surface costs six look-ups a cell.
 */
#include "core/memory.h"
#include "core/parallel.h"
#include "turbulence/surface.h"

#define DISC_RADIUS 0.75f  /* Scouts stand about 1 apart, so their discs overlap. */
#define SEED_SPACING 1.07f /* Point spacings. Any denser, and the overlaps stay crowded. */
#define GOLDEN_ANGLE 2.3999632f

static ffx_cell cell_of(const ffx_coarse *coarse, size_t k)
{
    return ffx_cells_locate(&coarse->cells, v3_load(coarse->position, k));
}

static ffx_run particles_in(const ffx_coarse *coarse, ffx_cell cell)
{
    return ffx_cells_row(&coarse->cells, cell.x, cell.x, cell.y, cell.z);
}

static ffx_vec3 face_direction(int face)
{
    return v3_along(face % 3, face < 3 ? -1.0f : 1.0f);
}

static unsigned open_faces(const ffx_coarse *coarse, ffx_cell cell)
{
    unsigned faces = 0;
    for (int face = 0; face < 6; face++) {
        const ffx_vec3 step = face_direction(face);
        const ffx_run beyond = particles_in(
            coarse, (ffx_cell){cell.x + (int)step.x, cell.y + (int)step.y, cell.z + (int)step.z});
        faces |= (unsigned)(beyond.begin == beyond.end) << face;
    }
    return faces;
}

/* Starts at the outer radius from the particle that is nearest to the face. */
static ffx_fine_point scout_from(const ffx_coarse *coarse, ffx_run particles, int face)
{
    const ffx_vec3 direction = face_direction(face);
    ffx_vec3 outermost = v3_load(coarse->position, particles.begin);
    for (uint32_t k = particles.begin + 1; k < particles.end; k++) {
        const ffx_vec3 position = v3_load(coarse->position, k);
        if (v3_dot(v3_sub(position, outermost), direction) > 0)
            outermost = position;
    }
    return (ffx_fine_point){.position = v3_add(outermost, direction), .role = FFX_POINT_LIVE};
}

/* Leaves the scouts in spare_points. */
static ffx_status send_scouts(ffx_context *context, ffx_surface *surface, const ffx_band *band,
                              size_t *scout_count)
{
    const ffx_coarse *coarse = band->coarse;
    FFX_TRY(FFX_RESERVE(context, surface->ranks, coarse->count));
    uint32_t *faces = surface->ranks; /* Of each cell, at its first particle. */
    const ffx_blocks blocks = ffx_blocks_of(coarse->count, 1024);
    uint32_t offsets[FFX_MAX_BLOCKS] = {0};
    FFX_PARALLEL_TASKS(context, coarse->count)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t k = range.begin, cell_end = 0; k < range.end; k++) {
            faces[k] = 0;
            if (k < cell_end)
                continue;
            const ffx_cell cell = cell_of(coarse, k);
            const ffx_run particles = particles_in(coarse, cell);
            cell_end = particles.end;
            if (k == particles.begin)
                faces[k] = open_faces(coarse, cell);
            offsets[block] += (uint32_t)__builtin_popcount(faces[k]);
        }
    }
    const uint64_t count = ffx_prefix_sum(context, offsets, blocks.count);
    if (count > FFX_MAX_PARTICLES)
        return ffx_fail(FFX_ERROR_LIMIT, "the liquid has too much surface; use fewer particles");
    FFX_TRY(FFX_RESERVE(context, surface->spare_points, count));

    FFX_PARALLEL_TASKS(context, coarse->count)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        ffx_fine_point *scout = surface->spare_points + offsets[block];
        for (size_t k = range.begin; k < range.end; k++) {
            for (unsigned open = faces[k]; open; open &= open - 1, scout++) {
                *scout = scout_from(coarse, particles_in(coarse, cell_of(coarse, k)),
                                    __builtin_ctz(open));
                if (!box_contains(band->walls->box, scout->position))
                    scout->role = FFX_POINT_DEAD;
            }
        }
    }
    *scout_count = count;
    return FFX_OK;
}

/* Moves points to the middle of the band, and kills those that do not get there. */
static void settle(const ffx_context *context, const ffx_band *band, ffx_fine_point *points,
                   size_t count)
{
    const ffx_band_rule rules[] = {{0.5f, 0.5f, INFINITY, false}, {0.5f, 0.5f, 0.5f, false}};
    for (size_t pass = 0; pass < FFX_COUNT_OF(rules); pass++)
        FFX_DISPATCH(context, ffx_band_project)(context, band, rules[pass], points, count);
}

/* A sunflower spiral, which is even at any count. */
static void spread_disc(const ffx_fine_point *scout, ffx_fine_point *points, uint32_t count)
{
    const ffx_vec3 u = v3_perpendicular(scout->normal), v = v3_cross(scout->normal, u);
    for (uint32_t n = 0; n < count; n++) {
        const float radius = DISC_RADIUS * sqrtf(((float)n + 0.5f) / (float)count);
        const float angle = GOLDEN_ANGLE * (float)n;
        points[n].position = v3_add_scaled(v3_add_scaled(scout->position, u, radius * cosf(angle)),
                                           v, radius * sinf(angle));
    }
}

ffx_status ffx_surface_cover(ffx_context *context, ffx_surface *surface, const ffx_band *band)
{
    size_t scout_count, first;
    FFX_TRY(send_scouts(context, surface, band, &scout_count));
    ffx_fine_point *scouts = surface->spare_points;
    settle(context, band, scouts, scout_count);

    /* A point may lie a quarter of the coarse scale above or below the middle of the band. */
    const float hole_radius = hypotf(1.5f * surface->spacing, 0.25f);
    const float disc_spacings = DISC_RADIUS / (SEED_SPACING * surface->spacing);
    const uint32_t disc_count = (uint32_t)(FFX_PI * disc_spacings * disc_spacings);
    FFX_TRY(FFX_RESERVE(context, surface->counts, scout_count + 1));
    FFX_PARALLEL_FOR(context, scout_count)
    for (size_t s = 0; s < scout_count; s++) {
        const bool bare = scouts[s].role == FFX_POINT_LIVE &&
                          ffx_surface_inherit(surface, &scouts[s]) > hole_radius;
        surface->counts[s] = bare ? disc_count : 0;
    }

    FFX_TRY(ffx_surface_append(context, surface, scout_count, &first));
    ffx_fine_point *seeds = surface->points + first;
    const size_t seed_count = surface->count - first;
    FFX_PARALLEL_FOR(context, seed_count)
    for (size_t s = 0; s < scout_count; s++) {
        if (surface->counts[s] != surface->counts[s + 1])
            spread_disc(&scouts[s], seeds + surface->counts[s], disc_count);
    }
    settle(context, band, seeds, seed_count);
    FFX_PARALLEL_FOR(context, seed_count)
    for (size_t n = 0; n < seed_count; n++) {
        if (seeds[n].role == FFX_POINT_LIVE &&
            ffx_surface_inherit(surface, &seeds[n]) < surface->spacing)
            seeds[n].role = FFX_POINT_DEAD;
    }
    return FFX_OK;
}
