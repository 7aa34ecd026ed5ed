/* Filling a shape with liquid, and draining it. */
#include "core/memory.h"
#include "exec/parallel.h"
#include "geometry/posed_shape.h"
#include "math/vec.h"
#include "particles/particles.h"
#include "spatial/cells.h"

/* In spacings. It exceeds the 0.87 by which a point can miss a full lattice, and is below the 1 at
 * which two blocks lie side by side. */
static const float CLEARANCE = 0.95f;

enum {
    SHORT_ROW = 16,   /* Points that are tried one by one. */
    POLLED = 1 << 14, /* Points that are tried to foresee the size of a large fill. */
    LARGE_FILL = 1 << 20
};

/* Points at first + spacing * (i, j, k), centred in the shape's bounds. */
typedef struct lattice {
    const ffx_particles *set;
    ffx_posed_shape posed;
    double first[3];
    size_t length[3], total;
    float doubt; /* How far a distance may be out, in metres. */
    ffx_cells occupied;
} lattice;

/* The points from `begin` up to `end` along each axis. */
typedef struct region {
    size_t begin[3], end[3];
} region;

static ffx_status lay_out(lattice *points)
{
    const ffx_box bounds = points->posed.bounds;
    const double spacing = points->set->config.spacing;
    double length[3] = {1, 1, 1}, farthest = v3_length(points->posed.position);
    for (int axis = 0; axis < points->set->config.dimensions; axis++) {
        const double lower = v3_get(bounds.lower, axis), upper = v3_get(bounds.upper, axis);
        if (!isfinite(upper - lower))
            return ffx_fail(FFX_ERROR_ARGUMENT, "shape is unbounded; fill a box instead");
        length[axis] = round((upper - lower) / spacing);
        points->first[axis] = (lower + upper - (length[axis] - 1) * spacing) / 2;
        farthest = fmax(farthest, fmax(-lower, upper));
    }
    const double total = length[0] * length[1] * length[2];
    if (total > (double)FFX_MAX_FILL_POINTS)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the shape's bounds have room for %g particles, but the limit is %g; use a "
                        "larger spacing than %g m, or fill the shape in parts",
                        total, (double)FFX_MAX_FILL_POINTS, spacing);
    points->total = (size_t)total;
    for (int axis = 0; axis < 3 && total > 0; axis++)
        points->length[axis] = (size_t)length[axis];
    points->doubt = ffx_posed_error(&points->posed) + (float)(spacing + 1e-5 * farthest);
    return FFX_OK;
}

static ffx_vec3 point_at(const lattice *points, double i, double j, double k)
{
    const double *first = points->first, spacing = points->set->config.spacing;
    return v3(first[0] + spacing * i, first[1] + spacing * j, first[2] + spacing * k);
}

static bool is_occupied(const lattice *points, ffx_vec3 point)
{
    const ffx_cells *cells = &points->occupied;
    if (cells->count == 0)
        return false;
    ffx_run runs[FFX_NEAR_RUNS];
    const int run_count = ffx_cells_near(cells, ffx_cells_locate(cells, point), runs);
    for (int r = 0; r < run_count; r++)
        for (uint32_t k = runs[r].begin; k < runs[r].end; k++)
            if (v3_distance(point, v3_load(points->set->position, cells->sort.order[k])) <
                CLEARANCE * points->set->config.spacing)
                return true;
    return false;
}

static bool is_wanted(const lattice *points, ffx_vec3 point)
{
    return ffx_posed_distance(&points->posed, point, NULL) <= 0 && !is_occupied(points, point);
}

/* Counting billions of points would take minutes, so a poll refuses those fills that surely do not
 * fit: its count is lowered by six standard deviations. */
static ffx_status foresee_size(const lattice *points)
{
    if (points->total < LARGE_FILL)
        return FFX_OK;
    double hits = 0;
    for (uint64_t n = 0; n < POLLED; n++) {
        const size_t index = hash_u64(n) % points->total, row = index / points->length[0];
        const size_t i = index % points->length[0], j = row % points->length[1];
        const size_t k = row / points->length[1];
        hits += is_wanted(points, point_at(points, (double)i, (double)j, (double)k));
    }
    const double deviation = sqrt(hits * (1 - hits / POLLED)) + 1;
    const double least = fmax(hits - 6 * deviation, 0) / POLLED * (double)points->total;
    if ((double)points->set->count + least > FFX_MAX_PARTICLES)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the shape takes about %.2g particles, which would pass the limit of %d in "
                        "a set; use a larger spacing than %g m",
                        hits / POLLED * (double)points->total, FFX_MAX_PARTICLES,
                        points->set->config.spacing);
    return ffx_particles_check_budget(points->set, points->set->count + (size_t)least);
}

static bool is_outside(const lattice *points, region part)
{
    double middle[3], square = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double half = (double)(part.end[axis] - 1 - part.begin[axis]) / 2;
        middle[axis] = (double)part.begin[axis] + half;
        square += half * half;
    }
    const ffx_vec3 center = point_at(points, middle[0], middle[1], middle[2]);
    return ffx_posed_distance(&points->posed, center, NULL) >
           sqrt(square) * points->set->config.spacing + points->doubt;
}

/* Cutting across this axis keeps the points in their order, which has x fastest. */
static int slowest_axis(region part)
{
    return part.end[2] - part.begin[2] > 1 ? 2 : part.end[1] - part.begin[1] > 1 ? 1 : 0;
}

/* Numbers the wanted points from `index`, stores them if `to` is not NULL, and returns the next
 * number. Empty space is passed over in large parts, so a thin shape in wide bounds is quick. */
/* NOLINTNEXTLINE(misc-no-recursion): each level halves the region. */
static size_t scan(const lattice *points, region part, float *const *to, size_t index)
{
    if (is_outside(points, part))
        return index;
    const int axis = slowest_axis(part);
    if (axis > 0 || part.end[0] - part.begin[0] > SHORT_ROW) {
        region lower = part, upper = part;
        lower.end[axis] = upper.begin[axis] = (part.begin[axis] + part.end[axis]) / 2;
        return scan(points, upper, to, scan(points, lower, to, index));
    }
    for (size_t i = part.begin[0]; i < part.end[0]; i++) {
        const ffx_vec3 point =
            point_at(points, (double)i, (double)part.begin[1], (double)part.begin[2]);
        if (!is_wanted(points, point))
            continue;
        if (to)
            v3_store(to, index, point);
        index++;
    }
    return index;
}

static region slab_of(region whole, ffx_range range)
{
    const int axis = slowest_axis(whole);
    whole.begin[axis] = range.begin;
    whole.end[axis] = range.end;
    return whole;
}

static ffx_status fill(ffx_particles *set, lattice *points, ffx_vec3 velocity)
{
    ffx_context *context = set->handle.context;
    FFX_TRY(lay_out(points));
    if (points->total == 0)
        return FFX_OK;
    FFX_TRY(ffx_particles_fetch(set, FFX_POSITIONS));
    FFX_TRY(ffx_cells_build(context, &points->occupied, set->position, set->count,
                            set->config.spacing));
    FFX_TRY(foresee_size(points));

    const region whole = {.end = {points->length[0], points->length[1], points->length[2]}};
    const ffx_blocks slabs = ffx_blocks_of(whole.end[slowest_axis(whole)], 1);
    size_t start[FFX_MAX_BLOCKS + 1] = {set->count};
    FFX_PARALLEL_TASKS(context, points->total)
    for (size_t s = 0; s < slabs.count; s++)
        start[s + 1] = scan(points, slab_of(whole, ffx_block(slabs, s)), NULL, 0);
    for (size_t s = 0; s < slabs.count; s++)
        start[s + 1] += start[s];
    FFX_TRY(ffx_particles_append(set, start[slabs.count] - start[0]));
    FFX_PARALLEL_TASKS(context, points->total)
    for (size_t s = 0; s < slabs.count; s++) {
        scan(points, slab_of(whole, ffx_block(slabs, s)), set->position, start[s]);
        for (size_t i = start[s]; i < start[s + 1]; i++)
            v3_store(set->velocity, i, velocity);
    }
    return FFX_OK;
}

static ffx_status check_has_inside(const ffx_posed_shape *posed)
{
    if (ffx_posed_is_shell(posed))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "shape is a shell, which has no inside; use a solid shape for the region");
    return FFX_OK;
}

ffx_status ffx_particles_fill(ffx_particles *particles, const ffx_shape *shape, ffx_vec3 velocity)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_REQUIRE(shape);
    FFX_TRY(ffx_check_vec3("velocity", velocity));
    lattice points = {.set = particles,
                      .posed = ffx_posed_shape_of(shape, particles->config.dimensions)};
    FFX_TRY(check_has_inside(&points.posed));
    const ffx_status status = fill(particles, &points, ffx_particles_flatten(particles, velocity));
    ffx_cells_free(&points.occupied);
    return status;
}

static bool is_inside(const ffx_particles *set, size_t index, const void *posed)
{
    return ffx_posed_distance(posed, v3_load(set->position, index), NULL) <= 0;
}

ffx_status ffx_particles_remove_inside(ffx_particles *particles, const ffx_shape *shape,
                                       size_t *removed)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_REQUIRE(shape);
    const ffx_posed_shape posed = ffx_posed_shape_of(shape, particles->config.dimensions);
    FFX_TRY(check_has_inside(&posed));
    size_t count = 0;
    FFX_TRY(FFX_IF_DEVICE(particles->on_device > 0,
                          ffx_gpu_particles_drain(particles, shape, &count), FFX_OK));
    count += ffx_particles_remove_if(particles, particles->on_device, is_inside, &posed);
    if (removed)
        *removed = count;
    return FFX_OK;
}
