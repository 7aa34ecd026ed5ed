/* Samples the liquid's surface where it has no points: all of it in the first step, and later what
 * is emitted or torn open.
 *
 * A candidate point is tried outside each face between a cell with particles and one without, and
 * outside each corner between such faces. Spray and sheets have no such corners, and try every
 * diagonal. A candidate that reaches the band and finds no point there becomes a disc of points. */
#include "core/limits.h"
#include "core/memory.h"
#include "turbulence/surface.h"

#define DISC_RADIUS 0.75f /* Candidates are about 1 apart, so their discs overlap. */
/* Between a disc's points, in point spacings. Any denser, and overlapping discs stay crowded. */
#define SAMPLE_SPACING 1.07f
#define GOLDEN_ANGLE 2.3999632f

enum {
    FULL_CELL = 2, /* A cell with fewer particles, of the usual 8, counts as air. */
    /* The direction between a cell's open faces. 0 to 5 are the faces, and 20 diagonals follow. */
    CORNER = 6,
    DIRECTIONS = CORNER + 1 + 20,
    STRIPS_PER_TASK = 16
};

/* Masks with a bit for each cell of one strip of coarse particles. */
typedef struct ffx_strip_candidates {
    uint16_t open[6]; /* Per face: the cells that have particles, and air beyond that face. */
    uint16_t chosen[DIRECTIONS]; /* Per direction: the cells that try a candidate there. */
} strip_candidates;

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

/* Fills a strip's `open` masks. A nearly empty cell counts as air, because a bubble that is large
 * enough for the band need not contain a wholly empty cell. */
static void find_open_faces(const ffx_coarse *coarse, size_t strip, uint16_t open[6])
{
    const uint64_t key = coarse->cells.strips.keys[strip];
    const int32_t x = (int32_t)ffx_tile_coordinate(key, 0),
                  y = (int32_t)ffx_tile_coordinate(key, 1),
                  z = (int32_t)ffx_tile_coordinate(key, 2);
    const unsigned row = cells_with(coarse, FULL_CELL, (ffx_cell){x, y, z});
    const unsigned beyond[6] = {
        row << 1 |
            cells_with(coarse, FULL_CELL, (ffx_cell){x - FFX_STRIP, y, z}) >> (FFX_STRIP - 1),
        cells_with(coarse, FULL_CELL, (ffx_cell){x, y - 1, z}),
        cells_with(coarse, FULL_CELL, (ffx_cell){x, y, z - 1}),
        row >> 1 | cells_with(coarse, FULL_CELL, (ffx_cell){x + FFX_STRIP, y, z})
                       << (FFX_STRIP - 1),
        cells_with(coarse, FULL_CELL, (ffx_cell){x, y + 1, z}),
        cells_with(coarse, FULL_CELL, (ffx_cell){x, y, z + 1}),
    };
    const unsigned occupied = cells_with(coarse, 1, (ffx_cell){x, y, z});
    for (int face = 0; face < 6; face++)
        open[face] = occupied & ~beyond[face];
}

/* The unit vector of a numbered direction: through a face, between the open faces of cell x, or
 * along a diagonal. */
static ffx_vec3 direction_of(const strip_candidates *strip, int x, int number)
{
    if (number < CORNER)
        return face_direction(number);
    if (number > CORNER)
        return diagonal(number - CORNER - 1);
    ffx_vec3 sum = v3_all(0);
    for (int face = 0; face < 6; face++)
        sum = v3_add_scaled(sum, face_direction(face), (float)(strip->open[face] >> x & 1));
    return v3_unit(sum);
}

/* The point on the band's outer envelope beyond the cell's outermost particle in a direction. A
 * diagonal stops at a wall, where the band around a drop meets that of its mirror image. */
static ffx_vec3 candidate_position(const ffx_band *band, const strip_candidates *candidates,
                                   size_t strip, int x, int number)
{
    const ffx_coarse *coarse = band->coarse;
    const ffx_vec3 direction = direction_of(candidates, x, number);
    const uint32_t *start = coarse->cells.sort.start + strip * FFX_STRIP + x;
    const ffx_run particles = {start[0], start[1]};
    ffx_vec3 outermost = v3_load(coarse->position, particles.begin);
    for (uint32_t k = particles.begin + 1; k < particles.end; k++) {
        const ffx_vec3 position = v3_load(coarse->position, k);
        if (v3_dot(v3_sub(position, outermost), direction) > 0)
            outermost = position;
    }
    const ffx_vec3 position = v3_add(outermost, direction);
    const ffx_box room = box_expand(band->walls->box, -0.05f);
    return number > CORNER ? v3_min(v3_max(position, room.lower), room.upper) : position;
}

/* Fills a strip's `chosen` masks, and returns how many bits they have set. Most candidates would
 * start beside a point or beyond a wall, and are left out. Diagonal ones are kept even beside a
 * point, because between drops the band is far from where they start. */
static uint32_t choose_candidates(const ffx_surface *surface, const ffx_band *band, size_t strip,
                                  ffx_directions directions, strip_candidates *candidates)
{
    const uint16_t *open = candidates->open;
    const unsigned x = open[0] ^ open[3], y = open[1] ^ open[4], z = open[2] ^ open[5];
    const unsigned corners = (x & y) | (y & z) | (z & x);
    const unsigned thin = (open[0] & open[3]) | (open[1] & open[4]) | (open[2] & open[5]);
    const float covered = hypotf(0.7f * surface->spacing, 0.25f);
    uint32_t count = 0;
    for (int number = 0; number < DIRECTIONS; number++) {
        candidates->chosen[number] = 0;
        if (!(number > CORNER ? directions.diagonals : directions.faces))
            continue;
        const unsigned wanted = number < CORNER ? open[number] : number == CORNER ? corners : thin;
        for (unsigned cells = wanted; cells; cells &= cells - 1) {
            const int cell = __builtin_ctz(cells);
            const ffx_vec3 start = candidate_position(band, candidates, strip, cell, number);
            if (box_contains(band->walls->box, start) &&
                (number > CORNER || !ffx_surface_has_point(surface, start, covered))) {
                candidates->chosen[number] |= 1u << cell;
                count++;
            }
        }
    }
    return count;
}

typedef struct sampling_job {
    const ffx_surface *surface;
    const ffx_band *band;
    size_t strip_count;
    ffx_directions directions;
    uint32_t disc_size; /* Points in a disc. */
    ffx_surface_point *appended;
} sampling_job;

/* Counts each strip's candidates into `sources`. */
static void count_candidates(const void *data, size_t task, size_t worker)
{
    (void)worker;
    const sampling_job *job = data;
    const ffx_surface *surface = job->surface;
    const size_t first = task * STRIPS_PER_TASK;
    for (size_t strip = first; strip < min_z(first + STRIPS_PER_TASK, job->strip_count); strip++) {
        find_open_faces(job->band->coarse, strip, surface->strips[strip].open);
        surface->sources[strip] =
            choose_candidates(surface, job->band, strip, job->directions, &surface->strips[strip]);
    }
}

static void write_candidates(const void *data, ffx_range strips)
{
    const sampling_job *job = data;
    const ffx_surface *surface = job->surface;
    for (size_t strip = strips.begin; strip < strips.end; strip++) {
        const strip_candidates *masks = &surface->strips[strip];
        ffx_surface_point *candidate = surface->spare_points + surface->sources[strip];
        unsigned cells = 0;
        for (int number = 0; number < DIRECTIONS; number++)
            cells |= masks->chosen[number];
        for (; cells; cells &= cells - 1) {
            const int cell = __builtin_ctz(cells);
            for (int number = 0; number < DIRECTIONS; number++) {
                if (masks->chosen[number] >> cell & 1)
                    *candidate++ = (ffx_surface_point){
                        .position = candidate_position(job->band, masks, strip, cell, number),
                        .role = FFX_POINT_LIVE};
            }
        }
    }
}

/* Lists the candidates in `spare_points`. */
static ffx_status list_candidates(ffx_context *context, ffx_surface *surface, const ffx_band *band,
                                  ffx_directions directions, size_t *candidate_count)
{
    const ffx_coarse *coarse = band->coarse;
    const size_t strips = coarse->count ? coarse->cells.strips.count : 0;
    const sampling_job job = {
        .surface = surface, .band = band, .strip_count = strips, .directions = directions};
    FFX_TRY(FFX_RESERVE(context, surface->strips, strips));
    FFX_TRY(FFX_RESERVE(context, surface->sources, strips));
    ffx_parallel_tasks(context, (strips + STRIPS_PER_TASK - 1) / STRIPS_PER_TASK, coarse->count,
                       count_candidates, &job);
    const uint64_t count = ffx_prefix_sum(context, surface->sources, strips);
    if (count > FFX_MAX_PARTICLES)
        return ffx_fail(
            FFX_ERROR_LIMIT,
            "the surface needs %g points or more, but the limit is %d; use fewer particles",
            (double)count, FFX_MAX_PARTICLES);
    FFX_TRY(FFX_RESERVE(context, surface->spare_points, count));
    ffx_parallel_for(context, 0, strips, count, write_candidates, &job);
    *candidate_count = count;
    return FFX_OK;
}

typedef struct reject_job {
    const ffx_surface *surface;
    ffx_surface_point *points;
    float clearance;
} reject_job;

static void reject_covered(const void *data, ffx_range range)
{
    const reject_job *job = data;
    for (size_t i = range.begin; i < range.end; i++) {
        ffx_surface_point *point = &job->points[i];
        if (point->role == FFX_POINT_LIVE &&
            ffx_surface_has_point(job->surface, point->position, job->clearance))
            point->role = FFX_POINT_DEAD;
    }
}

/* Moves new points to the middle of the band, in two Newton steps. It deletes those that do not get
 * there, and those that come within `clearance` of the surface's points on the way. */
static void project_and_reject(const ffx_context *context, const ffx_surface *surface,
                               const ffx_band *band, ffx_surface_point *points, size_t count,
                               float clearance)
{
    const ffx_band_constraint steps[] = {{0.5f, 0.5f, INFINITY, false}, {0.5f, 0.5f, 0.5f, false}};
    const reject_job job = {surface, points, clearance};
    for (size_t step = 0; step < FFX_COUNT_OF(steps); step++) {
        FFX_DISPATCH(context, ffx_band_project)(context, band, steps[step], points, count);
        ffx_parallel_for(context, 0, count, 4 * count, reject_covered, &job);
    }
}

/* Places points in the candidate's tangent plane, on a sunflower spiral, which is even at any
 * count. */
static void sample_disc(const ffx_surface_point *candidate, ffx_surface_point *points,
                        uint32_t count)
{
    const ffx_vec3 u = v3_perpendicular(candidate->normal), v = v3_cross(candidate->normal, u);
    for (uint32_t n = 0; n < count; n++) {
        const float radius = DISC_RADIUS * sqrtf(((float)n + 0.5f) / (float)count);
        const float angle = GOLDEN_ANGLE * (float)n;
        points[n].position = v3_add_scaled(
            v3_add_scaled(candidate->position, u, radius * cosf(angle)), v, radius * sinf(angle));
    }
}

static void count_disc_points(const void *data, ffx_range candidates)
{
    const sampling_job *job = data;
    const ffx_surface *surface = job->surface;
    for (size_t i = candidates.begin; i < candidates.end; i++)
        surface->counts[i] = surface->spare_points[i].role == FFX_POINT_LIVE ? job->disc_size : 0;
}

static void sample_discs(const void *data, ffx_range candidates)
{
    const sampling_job *job = data;
    const ffx_surface *surface = job->surface;
    for (size_t i = candidates.begin; i < candidates.end; i++) {
        if (surface->counts[i] != surface->counts[i + 1])
            sample_disc(&surface->spare_points[i], job->appended + surface->counts[i],
                        job->disc_size);
    }
}

static void interpolate_waves(const void *data, ffx_range range)
{
    const sampling_job *job = data;
    for (size_t i = range.begin; i < range.end; i++) {
        if (job->appended[i].role == FFX_POINT_LIVE)
            ffx_surface_interpolate(job->surface, &job->appended[i]);
    }
}

ffx_status ffx_surface_sample_liquid(ffx_context *context, ffx_surface *surface,
                                     const ffx_band *band, ffx_directions directions)
{
    size_t candidates;
    FFX_TRY(list_candidates(context, surface, band, directions, &candidates));
    /* A point may lie a quarter of the coarse scale above or below the middle of the band. */
    const float hole_radius = hypotf(1.1f * surface->spacing, 0.25f);
    project_and_reject(context, surface, band, surface->spare_points, candidates, hole_radius);

    const float disc_spacings = DISC_RADIUS / (SAMPLE_SPACING * surface->spacing);
    sampling_job job = {.surface = surface,
                        .disc_size = (uint32_t)(FFX_PI * disc_spacings * disc_spacings)};
    const size_t first = surface->count;
    FFX_TRY(FFX_RESERVE(context, surface->counts, candidates + 1));
    ffx_parallel_for(context, 0, candidates, candidates, count_disc_points, &job);
    FFX_TRY(ffx_surface_append(context, surface, candidates));

    const size_t added = surface->count - first;
    job.appended = surface->points + first;
    ffx_parallel_for(context, 0, candidates, added, sample_discs, &job);
    project_and_reject(context, surface, band, job.appended, added, surface->spacing);
    ffx_parallel_for(context, 0, added, added, interpolate_waves, &job);
    return FFX_OK;
}
