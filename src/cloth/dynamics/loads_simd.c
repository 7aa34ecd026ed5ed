/* The loads on the vertices: weight, the air and the caller's forces. They are held constant for a
 * run of substeps. */
#include "cloth/dynamics/air_math.h"
#include "cloth/dynamics/packed_wide.h"

typedef struct load_job {
    const ffx_cloth *cloth;
    const ffx_vec3 *force; /* May be NULL. */
    float duration;
} load_job;

/* Fills air_force for FFX_LANES triangles from `first` on. Spare lanes repeat the last triangle. */
FFX_INLINE void find_air_force_of_lanes(const ffx_cloth *cloth, size_t first, float duration)
{
    const ffx_cloth_topology *topology = &cloth->topology;
    uint32_t corners[3][FFX_LANES];
    for (size_t lane = 0; lane < FFX_LANES; lane++) {
        const ffx_triangle t =
            topology->triangles[min_z(first + lane, topology->triangle_count - 1)];
        corners[0][lane] = t.a;
        corners[1][lane] = t.b;
        corners[2][lane] = t.c;
    }
    wide3 at[3], velocity[3];
    FFX_UNROLL
    for (size_t k = 0; k < 3; k++) {
        at[k] = gather_records(cloth->position, corners[k]).xyz;
        velocity[k] = gather_records(cloth->velocity, corners[k]).xyz;
    }
    const wide3 third = ffx_air_force(&cloth->config, at, velocity,
                                      wide_load(topology->rest_area + first), duration);
    wide_store4(floats(cloth->air_force + first), 4, third.x, third.y, third.z, wide_set(0));
}

FFX_INLINE quad air_force_on(const ffx_cloth *cloth, size_t vertex)
{
    const ffx_sort *corners = &cloth->topology.corners;
    quad sum = {0};
    for (uint32_t k = corners->start[vertex]; k < corners->start[vertex + 1]; k++)
        sum += record(cloth->air_force, corners->order[k] / 3);
    return sum;
}

static void add_forces(float *load, const ffx_vec3 *force, ffx_range vertices)
{
    for (size_t i = vertices.begin; force && i < vertices.end; i++)
        quad_add_to(load + 4 * i, as_quad(force[i]));
}

static void find_air_forces(const void *opaque, ffx_range triangles)
{
    const load_job job = *(const load_job *)opaque;
    for (size_t first = triangles.begin; first < triangles.end; first += FFX_LANES)
        find_air_force_of_lanes(job.cloth, first, job.duration);
}

static void save_state_and_sum_loads(const void *opaque, ffx_range vertices)
{
    const load_job *job = opaque;
    const ffx_cloth *cloth = job->cloth;
    const size_t first = vertices.begin, bytes = (vertices.end - first) * sizeof(ffx_vec4);
    memcpy(cloth->saved_position + first, cloth->position + first, bytes);
    memcpy(cloth->saved_velocity + first, cloth->velocity + first, bytes);

    const quad gravity = as_quad(cloth->config.gravity);
    const float *mass = cloth->mass;
    float *load = floats(cloth->load);
    for (size_t i = first; i < vertices.end; i++)
        quad_store(load + 4 * i, gravity * mass[i]);
    add_forces(load, cloth->has_applied_force ? cloth->applied_force : NULL, vertices);
    add_forces(load, job->force, vertices);
    if (cloth->config.air_density > 0)
        for (size_t i = first; i < vertices.end; i++)
            quad_add_to(load + 4 * i, air_force_on(cloth, i));
}

void FFX_SIMD_FUNCTION(ffx_cloth_find_loads)(ffx_cloth *cloth, const ffx_vec3 *force,
                                             float duration)
{
    const ffx_context *context = cloth->handle.context;
    const load_job job = {cloth, force, duration};
    const size_t work = ffx_cloth_loop_work(cloth);
    if (cloth->config.air_density > 0)
        ffx_parallel_for(context, 0, cloth->topology.triangle_count, work, find_air_forces, &job);
    ffx_parallel_for(context, 0, cloth->vertex_count, work, save_state_and_sum_loads, &job);
}
