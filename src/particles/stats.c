/* Reductions over whole sets: their bounds and their speeds. */
#include "particles/particles.h"

#include "exec/parallel.h"
#include "math/vec.h"
#include "math/wide.h"

static ffx_box bounds_of(float *const position[3], ffx_range range)
{
    ffx_box bounds = box_empty();
    quad lower[3], upper[3];
    for (int axis = 0; axis < 3; axis++) {
        lower[axis] = (quad){INFINITY, INFINITY, INFINITY, INFINITY};
        upper[axis] = -lower[axis];
    }
    size_t i = range.begin;
    for (; i + 4 <= range.end; i += 4) {
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            lower[axis] = quad_min(lower[axis], quad_load(position[axis] + i));
            upper[axis] = quad_max(upper[axis], quad_load(position[axis] + i));
        }
    }
    for (int k = 0; k < 4; k++)
        bounds = box_union(bounds, (ffx_box){v3(lower[0][k], lower[1][k], lower[2][k]),
                                             v3(upper[0][k], upper[1][k], upper[2][k])});
    for (; i < range.end; i++)
        bounds = box_include(bounds, v3_load(position, i));
    return bounds;
}

typedef struct bounds_job {
    float *const *position;
    ffx_blocks blocks;
    ffx_box *parts;
} bounds_job;

static void bound_block(const void *job, size_t block, size_t worker)
{
    (void)worker;
    const bounds_job *points = job;
    points->parts[block] = bounds_of(points->position, ffx_block(points->blocks, block));
}

ffx_box ffx_points_bounds(const ffx_context *context, float *const position[3], size_t count)
{
    const ffx_blocks blocks = ffx_blocks_of(count, 4096);
    ffx_box parts[FFX_MAX_BLOCKS], bounds = box_empty();
    ffx_parallel_tasks(context, blocks.count, count / 4, bound_block,
                       &(bounds_job){position, blocks, parts});
    for (size_t block = 0; block < blocks.count; block++)
        bounds = box_union(bounds, parts[block]);
    return bounds;
}

/* The longest vector's length, where its square overflows a float. NaN if any length is NaN. */
static float max_length_in_doubles(float *const vectors[3], size_t count)
{
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        const double x = vectors[0][i], y = vectors[1][i], z = vectors[2][i];
        const double length = sqrt(x * x + y * y + z * z);
        if (isnan(length))
            return NAN;
        most = fmax(most, length);
    }
    return (float)most;
}

/* The largest squared length of the vectors in three columns. Infinite if one is not finite. */
static float find_largest_square(const void *columns, ffx_range range)
{
    float *const *vectors = columns;
    quad most = {0};
    quad_int finite = ~(quad_int){0};
    size_t i = range.begin;
    for (; i + 4 <= range.end; i += 4) {
        const quad x = quad_load(vectors[0] + i), y = quad_load(vectors[1] + i),
                   z = quad_load(vectors[2] + i), square = x * x + y * y + z * z;
        most = quad_max(most, square);
        finite &= square < INFINITY;
    }
    for (; i < range.end; i++) {
        const ffx_vec3 vector = v3_load(vectors, i);
        const float square = v3_dot(vector, vector);
        most[0] = max_f(most[0], square);
        finite &= square < INFINITY ? -1 : 0;
    }
    return quad_bits(finite) == 15 ? max_f(max_f(most[0], most[1]), max_f(most[2], most[3]))
                                   : INFINITY;
}

float ffx_vectors_max_length(const ffx_context *context, float *const vectors[3], size_t count)
{
    const float most = ffx_parallel_max(context, 0, count, count / 8, find_largest_square, vectors);
    return isinf(most) ? max_length_in_doubles(vectors, count) : sqrtf(most);
}

typedef struct threshold_job {
    float *const *vectors;
    float square;
} threshold_job;

static uint64_t count_longer(const void *job, ffx_range range)
{
    const threshold_job *test = job;
    const float *const x = test->vectors[0], *const y = test->vectors[1],
                       *const z = test->vectors[2];
    const float square = test->square;
    uint32_t longer = 0;
    FFX_VECTORIZE_SUM(longer)
    for (size_t i = range.begin; i < range.end; i++)
        longer += x[i] * x[i] + y[i] * y[i] + z[i] * z[i] > square;
    return longer;
}

size_t ffx_vectors_count_longer(const ffx_context *context, float *const vectors[3], size_t count,
                                float length)
{
    const threshold_job job = {vectors, length * length};
    return ffx_parallel_count(context, 0, count, count / 8, count_longer, &job);
}

ffx_status ffx_particles_get_stats(const ffx_particles *particles, ffx_particles_stats *stats,
                                   size_t size)
{
    FFX_ENTER();
    FFX_REQUIRE(particles);
    const ffx_context *context = particles->handle.context;
    ffx_particles_stats result = {.bounds = box_empty()};
    FFX_TRY(FFX_IF_DEVICE(particles->on_device > 0, ffx_gpu_particles_measure(particles, &result),
                          FFX_OK));
    /* The particles past `on_device` are on the host alone, so no column has to be downloaded. */
    const size_t first = result.count, rest = particles->count - first;
    float *position[3], *velocity[3];
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = particles->position[axis] + first;
        velocity[axis] = particles->velocity[axis] + first;
    }
    result.count = particles->count;
    result.max_speed = max_f(result.max_speed, ffx_vectors_max_length(context, velocity, rest));
    result.bounds = result.count > 0
                        ? box_union(result.bounds, ffx_points_bounds(context, position, rest))
                        : (ffx_box){0};
    return ffx_struct_write("stats", stats, size, &result, sizeof result);
}
