/* Filling a shape with liquid, and draining it. */
#include "core/memory.h"
#include "core/parallel.h"
#include "core/vec.h"
#include "geometry/solid.h"
#include "particles/cells.h"
#include "particles/particles.h"

/* In spacings. It exceeds the 0.87 by which a point can miss a full lattice, and is below the 1 at
 * which two blocks lie side by side. */
static const float CLEARANCE = 0.95f;
static const double MAX_LATTICE_POINTS = 8.0 * FFX_MAX_PARTICLES;

/* Points at first + spacing * (i, j, k), centred in the shape's bounds. */
typedef struct lattice {
    const ffx_particles *set;
    ffx_solid solid;
    double first[3];
    size_t length[3];
    ffx_cells occupied;
} lattice;

static ffx_status lay_out(lattice *points)
{
    const ffx_box bounds = points->solid.bounds;
    const double spacing = points->set->config.spacing;
    double total = 1;
    points->length[2] = 1;
    for (int axis = 0; axis < points->set->config.dimensions; axis++) {
        const double lower = v3_get(bounds.lower, axis), upper = v3_get(bounds.upper, axis);
        if (!isfinite(upper - lower))
            return ffx_fail(FFX_ERROR_ARGUMENT, "shape is unbounded; fill a box instead");
        const double length = round((upper - lower) / spacing);
        total *= fmax(length, 1);
        if (total > MAX_LATTICE_POINTS || length > FFX_MAX_PARTICLES)
            return ffx_fail(FFX_ERROR_LIMIT,
                            "the shape's bounds hold at least %g particles; use a larger spacing "
                            "than %g m",
                            total, spacing);
        points->length[axis] = (size_t)length;
        points->first[axis] = (lower + upper - (length - 1) * spacing) / 2;
    }
    return FFX_OK;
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

/* Counts the free points of one row inside the shape, and stores them if `to` is not NULL. */
static uint32_t scan_row(const lattice *points, size_t row, float *const *to, size_t index)
{
    const double spacing = points->set->config.spacing;
    const size_t j = row % points->length[1], k = row / points->length[1];
    ffx_vec3 point = {0, (float)(points->first[1] + spacing * (double)j),
                      (float)(points->first[2] + spacing * (double)k)};
    uint32_t count = 0;
    for (size_t i = 0; i < points->length[0]; i++) {
        point.x = (float)(points->first[0] + spacing * (double)i);
        if (ffx_solid_distance(&points->solid, point, NULL) > 0 || is_occupied(points, point))
            continue;
        if (to)
            v3_store(to, index + count, point);
        count++;
    }
    return count;
}

static ffx_status fill(ffx_particles *set, lattice *points, uint32_t **row_start, ffx_vec3 velocity)
{
    ffx_context *context = set->handle.context;
    FFX_TRY(lay_out(points));
    FFX_TRY(ffx_particles_fetch(set, FFX_POSITIONS));
    const size_t rows = points->length[1] * points->length[2], first = set->count;
    FFX_TRY(FFX_RESERVE(context, *row_start, rows));
    FFX_TRY(ffx_cells_build(context, &points->occupied, set->position, first, set->config.spacing));

    FFX_PARALLEL_FOR(context, rows * points->length[0])
    for (size_t row = 0; row < rows; row++)
        (*row_start)[row] = scan_row(points, row, NULL, 0);
    FFX_TRY(ffx_particles_append(set, ffx_prefix_sum(context, *row_start, rows)));
    FFX_PARALLEL_FOR(context, rows * points->length[0])
    for (size_t row = 0; row < rows; row++) {
        const size_t start = first + (*row_start)[row];
        const size_t end = start + scan_row(points, row, set->position, start);
        for (size_t i = start; i < end; i++)
            v3_store(set->velocity, i, velocity);
    }
    return FFX_OK;
}

static ffx_status check_has_inside(const ffx_solid *solid)
{
    if (ffx_solid_is_shell(solid))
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
    lattice points = {.set = particles, .solid = ffx_solid_of(shape, particles->config.dimensions)};
    FFX_TRY(check_has_inside(&points.solid));
    uint32_t *row_start = NULL;
    const ffx_status status =
        fill(particles, &points, &row_start, ffx_particles_flatten(particles, velocity));
    ffx_free(row_start);
    ffx_cells_free(&points.occupied);
    return status;
}

static bool is_inside(const ffx_particles *set, size_t index, const void *solid)
{
    return ffx_solid_distance(solid, v3_load(set->position, index), NULL) <= 0;
}

ffx_status ffx_particles_remove_inside(ffx_particles *particles, const ffx_shape *shape,
                                       size_t *removed)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    FFX_REQUIRE(shape);
    const ffx_solid solid = ffx_solid_of(shape, particles->config.dimensions);
    FFX_TRY(check_has_inside(&solid));
    size_t count = 0, first = 0;
    FFX_TRY(ffx_particles_drain_mirror(particles, shape, &count, &first));
    count += ffx_particles_remove_if(particles, first, is_inside, &solid);
    if (removed)
        *removed = count;
    return FFX_OK;
}
