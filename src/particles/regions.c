/* Fills a shape with a lattice of particles, and removes the particles inside a shape. */
#include "core/memory.h"
#include "exec/parallel.h"
#include "geometry/posed_shape.h"
#include "math/vec.h"
#include "particles/particles.h"
#include "spatial/cells.h"

/* The least distance of a new particle from an old one, in spacings. It exceeds sqrt(3) / 2, the
 * farthest that a point can be from a full lattice, and is below 1, so that blocks can adjoin. */
static const float CLEARANCE = 0.95f;

enum {
    SHORT_ROW = 16,    /* The points of a row up to this long are tested one by one. */
    SAMPLES = 1 << 14, /* Random points that estimate the size of a large fill. */
    LARGE_FILL = 1 << 20
};

/* Points at first + spacing * (i, j, k), centred in the shape's bounds. */
typedef struct lattice {
    const ffx_particles *set;
    ffx_posed_shape posed;
    double first[3];
    size_t length[3], total;
    float distance_error; /* A bound on the error of the shape's distances, in metres. */
    ffx_cells occupied;
} lattice;

/* The points from `begin` up to `end` along each axis. */
typedef struct region {
    size_t begin[3], end[3];
} region;

static ffx_status plan_lattice(lattice *points)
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
    points->distance_error = ffx_posed_error(&points->posed) + (float)(spacing + 1e-5 * farthest);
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

static bool is_free_inside(const lattice *points, ffx_vec3 point)
{
    return ffx_posed_distance(&points->posed, point, NULL) <= 0 && !is_occupied(points, point);
}

/* Counting billions of points would take minutes, so a random sample refuses the fills that surely
 * do not fit. The sample's count is lowered by six standard deviations. */
static ffx_status check_estimated_size(const lattice *points)
{
    if (points->total < LARGE_FILL)
        return FFX_OK;
    double hits = 0;
    for (uint64_t n = 0; n < SAMPLES; n++) {
        const size_t index = hash_u64(n) % points->total, row = index / points->length[0];
        const size_t i = index % points->length[0], j = row % points->length[1];
        const size_t k = row / points->length[1];
        hits += is_free_inside(points, point_at(points, (double)i, (double)j, (double)k));
    }
    const double deviation = sqrt(hits * (1 - hits / SAMPLES)) + 1;
    const double least = fmax(hits - 6 * deviation, 0) / SAMPLES * (double)points->total;
    if ((double)points->set->count + least > FFX_MAX_PARTICLES)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the shape takes about %.2g particles, which would pass the limit of %d in "
                        "a set; use a larger spacing than %g m",
                        hits / SAMPLES * (double)points->total, FFX_MAX_PARTICLES,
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
           sqrt(square) * points->set->config.spacing + points->distance_error;
}

/* The last axis along which the region has several points. Cutting across it keeps the points in
 * their order, which has x fastest. */
static int slowest_axis(region part)
{
    return part.end[2] - part.begin[2] > 1 ? 2 : part.end[1] - part.begin[1] > 1 ? 1 : 0;
}

/* Numbers the free points inside the shape from `index`, stores them if `to` is not NULL, and
 * returns the next number. Empty space is skipped in large parts, so a thin shape in wide bounds is
 * quick. */
/* NOLINTNEXTLINE(misc-no-recursion): each level halves the region. */
static size_t list_points(const lattice *points, region part, float *const *to, size_t index)
{
    if (is_outside(points, part))
        return index;
    const int axis = slowest_axis(part);
    if (axis > 0 || part.end[0] - part.begin[0] > SHORT_ROW) {
        region lower = part, upper = part;
        lower.end[axis] = upper.begin[axis] = (part.begin[axis] + part.end[axis]) / 2;
        return list_points(points, upper, to, list_points(points, lower, to, index));
    }
    for (size_t i = part.begin[0]; i < part.end[0]; i++) {
        const ffx_vec3 point =
            point_at(points, (double)i, (double)part.begin[1], (double)part.begin[2]);
        if (!is_free_inside(points, point))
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

/* Each task takes one slab of the lattice, first to count its points and then to store them. */
typedef struct fill_job {
    const lattice *points;
    region whole;
    ffx_blocks slabs;
    size_t *start; /* Each slab's first index in the set, and then the end of the last slab. */
    ffx_vec3 velocity;
} fill_job;

static void count_slab(const void *job, size_t slab, size_t worker)
{
    (void)worker;
    const fill_job *fill = job;
    const region part = slab_of(fill->whole, ffx_block(fill->slabs, slab));
    fill->start[slab + 1] = list_points(fill->points, part, NULL, 0);
}

static void store_slab(const void *job, size_t slab, size_t worker)
{
    (void)worker;
    const fill_job fill = *(const fill_job *)job;
    const ffx_particles *set = fill.points->set;
    const region part = slab_of(fill.whole, ffx_block(fill.slabs, slab));
    list_points(fill.points, part, set->position, fill.start[slab]);
    for (size_t i = fill.start[slab]; i < fill.start[slab + 1]; i++)
        v3_store(set->velocity, i, fill.velocity);
}

static ffx_status fill_lattice(ffx_particles *set, lattice *points, ffx_vec3 velocity)
{
    ffx_context *context = set->handle.context;
    FFX_TRY(plan_lattice(points));
    if (points->total == 0)
        return FFX_OK;
    ffx_particle_view view;
    FFX_TRY(ffx_particles_read_access(set, FFX_POSITIONS, &view));
    FFX_TRY(ffx_cells_build(context, &points->occupied, view.position, view.count,
                            set->config.spacing));
    FFX_TRY(check_estimated_size(points));

    const region whole = {.end = {points->length[0], points->length[1], points->length[2]}};
    const ffx_blocks slabs = ffx_blocks_of(whole.end[slowest_axis(whole)], 1);
    size_t start[FFX_MAX_BLOCKS + 1] = {set->count};
    const fill_job job = {points, whole, slabs, start, velocity};
    ffx_parallel_tasks(context, slabs.count, points->total, count_slab, &job);
    for (size_t s = 0; s < slabs.count; s++)
        start[s + 1] += start[s];
    FFX_TRY(ffx_particles_append(set, start[slabs.count] - start[0]));
    ffx_parallel_tasks(context, slabs.count, points->total, store_slab, &job);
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
    const ffx_status status =
        fill_lattice(particles, &points, ffx_particles_flatten(particles, velocity));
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
