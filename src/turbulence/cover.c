/* Puts points on bare liquid: all of it at first, and later what is emitted or torn open.
 *
 * Each face between a cell with particles and one without sends a scout into the band, and so does
 * each corner between such faces. Spray and sheets have no such corners, and send one along every
 * diagonal. A scout that finds no point there spreads a disc of them. */
#include "core/memory.h"
#include "exec/parallel.h"
#include "turbulence/surface.h"

#define DISC_RADIUS 0.75f  /* Scouts stand about 1 apart, so their discs overlap. */
#define SEED_SPACING 1.07f /* Point spacings. Any denser, and the overlaps stay crowded. */
#define GOLDEN_ANGLE 2.3999632f

enum {
    FULL = 2,   /* Particles, of the 8 that fill a cell. */
    CORNER = 6, /* The heading that follows the faces. Then come the diagonals. */
    HEADINGS = CORNER + 1 + 20,
    STRIPS_A_TASK = 16
};

/* A bit for each cell of a strip. */
typedef struct ffx_strip_scouts {
    uint16_t open[6], sent[HEADINGS];
} strip_scouts;

static ffx_vec3 face_direction(int face)
{
    return v3_along(face % 3, face < 3 ? -1.0f : 1.0f);
}

/* Towards a cube's 8 corners, and then the middles of its 12 edges. */
static ffx_vec3 diagonal(int number)
{
    const float a = number & 1 ? 1 : -1, b = number & 2 ? 1 : -1;
    if (number < 8)
        return v3_unit(v3(a, b, number & 4 ? 1 : -1));
    return v3_unit(v3_add(v3_along(number / 4 % 3, a), v3_along((number / 4 + 1) % 3, b)));
}

/* A bit for each cell with at least `least` particles, in the strip that starts at `cell`. */
static unsigned cells_with(const ffx_coarse *coarse, uint32_t least, ffx_cell cell)
{
    const uint32_t *start = ffx_cells_strip(&coarse->cells, cell);
    unsigned bits = 0;
    for (int x = 0; start && x < FFX_STRIP; x++)
        bits |= (unsigned)(start[x + 1] - start[x] >= least) << x;
    return bits;
}

/* For each face, a bit for each cell of the strip that has particles, and hardly any beyond that
 * face. A bubble that holds the band need not hold a whole empty cell. */
static void find_open_faces(const ffx_coarse *coarse, size_t strip, uint16_t open[6])
{
    const uint64_t key = coarse->cells.strips.keys[strip];
    const int32_t x = (int32_t)ffx_tile_coordinate(key, 0),
                  y = (int32_t)ffx_tile_coordinate(key, 1),
                  z = (int32_t)ffx_tile_coordinate(key, 2);
    const unsigned row = cells_with(coarse, FULL, (ffx_cell){x, y, z});
    const unsigned beyond[6] = {
        row << 1 | cells_with(coarse, FULL, (ffx_cell){x - FFX_STRIP, y, z}) >> (FFX_STRIP - 1),
        cells_with(coarse, FULL, (ffx_cell){x, y - 1, z}),
        cells_with(coarse, FULL, (ffx_cell){x, y, z - 1}),
        row >> 1 | cells_with(coarse, FULL, (ffx_cell){x + FFX_STRIP, y, z}) << (FFX_STRIP - 1),
        cells_with(coarse, FULL, (ffx_cell){x, y + 1, z}),
        cells_with(coarse, FULL, (ffx_cell){x, y, z + 1}),
    };
    const unsigned wet = cells_with(coarse, 1, (ffx_cell){x, y, z});
    for (int face = 0; face < 6; face++)
        open[face] = wet & ~beyond[face];
}

/* Out through a face, between the cell's open faces, or along a diagonal. */
static ffx_vec3 heading_of(const strip_scouts *strip, int x, int heading)
{
    if (heading < CORNER)
        return face_direction(heading);
    if (heading > CORNER)
        return diagonal(heading - CORNER - 1);
    ffx_vec3 sum = v3_all(0);
    for (int face = 0; face < 6; face++)
        sum = v3_add_scaled(sum, face_direction(face), (float)(strip->open[face] >> x & 1));
    return v3_unit(sum);
}

/* At the outer radius from the cell's particle that lies furthest along the heading. A diagonal
 * stops at a wall, where the band round a drop meets that of its image. */
static ffx_vec3 scout_start(const ffx_band *band, const strip_scouts *scouts, size_t strip, int x,
                            int heading)
{
    const ffx_coarse *coarse = band->coarse;
    const ffx_vec3 direction = heading_of(scouts, x, heading);
    const uint32_t *start = coarse->cells.sort.start + strip * FFX_STRIP + x;
    const ffx_run particles = {start[0], start[1]};
    ffx_vec3 outermost = v3_load(coarse->position, particles.begin);
    for (uint32_t k = particles.begin + 1; k < particles.end; k++) {
        const ffx_vec3 position = v3_load(coarse->position, k);
        if (v3_dot(v3_sub(position, outermost), direction) > 0)
            outermost = position;
    }
    const ffx_vec3 place = v3_add(outermost, direction);
    const ffx_box room = box_expand(band->walls->box, -0.05f);
    return heading > CORNER ? v3_min(v3_max(place, room.lower), room.upper) : place;
}

/* Most scouts would start beside a point or beyond a wall, and need not go. Returns how many do.
 * Between drops the band is far from where a scout starts, so the diagonal ones always go. */
static uint32_t choose_scouts(const ffx_surface *surface, const ffx_band *band, size_t strip,
                              strip_scouts *scouts)
{
    const uint16_t *open = scouts->open;
    const unsigned x = open[0] ^ open[3], y = open[1] ^ open[4], z = open[2] ^ open[5];
    const unsigned corners = (x & y) | (y & z) | (z & x);
    const unsigned thin = (open[0] & open[3]) | (open[1] & open[4]) | (open[2] & open[5]);
    const float covered = hypotf(0.7f * surface->spacing, 0.25f);
    uint32_t count = 0;
    for (int heading = 0; heading < HEADINGS; heading++) {
        scouts->sent[heading] = 0;
        const unsigned wanted = heading < CORNER    ? open[heading]
                                : heading == CORNER ? corners
                                                    : thin;
        for (unsigned cells = wanted; cells; cells &= cells - 1) {
            const int cell = __builtin_ctz(cells);
            const ffx_vec3 start = scout_start(band, scouts, strip, cell, heading);
            if (box_contains(band->walls->box, start) &&
                (heading > CORNER || !ffx_surface_has_point(surface, start, covered))) {
                scouts->sent[heading] |= 1u << cell;
                count++;
            }
        }
    }
    return count;
}

/* Leaves the scouts in spare_points. */
static ffx_status send_scouts(ffx_context *context, ffx_surface *surface, const ffx_band *band,
                              size_t *scout_count)
{
    const ffx_coarse *coarse = band->coarse;
    const size_t strips = coarse->count ? coarse->cells.strips.count : 0;
    FFX_TRY(FFX_RESERVE(context, surface->strips, strips));
    FFX_TRY(FFX_RESERVE(context, surface->sources, strips));
    uint32_t *offsets = surface->sources;
    FFX_PARALLEL_TASKS(context, coarse->count)
    for (size_t first = 0; first < strips; first += STRIPS_A_TASK) {
        for (size_t strip = first; strip < min_z(first + STRIPS_A_TASK, strips); strip++) {
            find_open_faces(coarse, strip, surface->strips[strip].open);
            offsets[strip] = choose_scouts(surface, band, strip, &surface->strips[strip]);
        }
    }
    const uint64_t count = ffx_prefix_sum(context, offsets, strips);
    if (count > FFX_MAX_PARTICLES)
        return ffx_fail(
            FFX_ERROR_LIMIT,
            "the surface needs %g points or more, but the limit is %d; use fewer particles",
            (double)count, FFX_MAX_PARTICLES);
    FFX_TRY(FFX_RESERVE(context, surface->spare_points, count));

    FFX_PARALLEL_FOR(context, count)
    for (size_t strip = 0; strip < strips; strip++) {
        const strip_scouts *chosen = &surface->strips[strip];
        ffx_fine_point *scout = surface->spare_points + offsets[strip];
        unsigned cells = 0;
        for (int heading = 0; heading < HEADINGS; heading++)
            cells |= chosen->sent[heading];
        for (; cells; cells &= cells - 1) {
            const int cell = __builtin_ctz(cells);
            for (int heading = 0; heading < HEADINGS; heading++) {
                if (chosen->sent[heading] >> cell & 1)
                    *scout++ = (ffx_fine_point){.position =
                                                    scout_start(band, chosen, strip, cell, heading),
                                                .role = FFX_POINT_LIVE};
            }
        }
    }
    *scout_count = count;
    return FFX_OK;
}

/* Moves points to the middle of the band. Those die that do not get there, or that come within
 * `clearance` of the surface's points on the way. */
static void settle(const ffx_context *context, const ffx_surface *surface, const ffx_band *band,
                   ffx_fine_point *points, size_t count, float clearance)
{
    const ffx_band_rule rules[] = {{0.5f, 0.5f, INFINITY, false}, {0.5f, 0.5f, 0.5f, false}};
    for (size_t pass = 0; pass < FFX_COUNT_OF(rules); pass++) {
        FFX_DISPATCH(context, ffx_band_project)(context, band, rules[pass], points, count);
        FFX_PARALLEL_FOR(context, 4 * count)
        for (size_t i = 0; i < count; i++) {
            if (points[i].role == FFX_POINT_LIVE &&
                ffx_surface_has_point(surface, points[i].position, clearance))
                points[i].role = FFX_POINT_DEAD;
        }
    }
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
    /* A point may lie a quarter of the coarse scale above or below the middle of the band. */
    const float hole_radius = hypotf(1.1f * surface->spacing, 0.25f);
    settle(context, surface, band, scouts, scout_count, hole_radius);

    const float disc_spacings = DISC_RADIUS / (SEED_SPACING * surface->spacing);
    const uint32_t disc_count = (uint32_t)(FFX_PI * disc_spacings * disc_spacings);
    FFX_TRY(FFX_RESERVE(context, surface->counts, scout_count + 1));
    FFX_PARALLEL_FOR(context, scout_count)
    for (size_t s = 0; s < scout_count; s++)
        surface->counts[s] = scouts[s].role == FFX_POINT_LIVE ? disc_count : 0;

    FFX_TRY(ffx_surface_append(context, surface, scout_count, &first));
    ffx_fine_point *seeds = surface->points + first;
    const size_t seed_count = surface->count - first;
    FFX_PARALLEL_FOR(context, seed_count)
    for (size_t s = 0; s < scout_count; s++) {
        if (surface->counts[s] != surface->counts[s + 1])
            spread_disc(&scouts[s], seeds + surface->counts[s], disc_count);
    }
    settle(context, surface, band, seeds, seed_count, surface->spacing);
    FFX_PARALLEL_FOR(context, seed_count)
    for (size_t n = 0; n < seed_count; n++) {
        if (seeds[n].role == FFX_POINT_LIVE)
            ffx_surface_inherit(surface, &seeds[n]);
    }
    return FFX_OK;
}
