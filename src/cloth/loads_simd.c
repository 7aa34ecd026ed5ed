/* What acts on the vertices from outside: weight, the air and the caller's forces. These are
 * held for a run of substeps. */
#include "cloth/blocks.h"
#include "cloth/team.h"

#include "cloth/air_math.h"

typedef struct loading {
    ffx_cloth *cloth;
    const ffx_vec3 *force;
    float duration;
} loading;

/* The FFX_LANES triangles from `first` on. Lanes past the last one repeat it. */
FFX_INLINE void blow_on_triangles(const ffx_cloth *cloth, size_t first, float duration)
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

static void find_loads(ffx_worker self, void *data)
{
    const loading *job = data;
    ffx_cloth *cloth = job->cloth;
    const ffx_range vertices = ffx_share_of(self, 0, cloth->vertex_count);
    const size_t first = vertices.begin, bytes = (vertices.end - first) * sizeof(ffx_cloth_vector);
    memcpy(cloth->saved_position + first, cloth->position + first, bytes);
    memcpy(cloth->saved_velocity + first, cloth->velocity + first, bytes);

    const quad gravity = as_quad(cloth->config.gravity);
    const float *mass = cloth->mass;
    float *load = floats(cloth->load);
    for (size_t i = first; i < vertices.end; i++)
        quad_store(load + 4 * i, gravity * mass[i]);
    add_forces(load, cloth->has_applied_force ? cloth->applied_force : NULL, vertices);
    add_forces(load, job->force, vertices);
    if (cloth->config.air_density == 0)
        return;
    const ffx_range groups =
        ffx_share_of(self, 0, (cloth->topology.triangle_count + FFX_LANES - 1) / FFX_LANES);
    for (size_t group = groups.begin; group < groups.end; group++)
        blow_on_triangles(cloth, group * FFX_LANES, job->duration);
    ffx_wait_for_team(self);
    for (size_t i = first; i < vertices.end; i++)
        quad_add_to(load + 4 * i, air_force_on(cloth, i));
}

void FFX_KERNEL(ffx_cloth_find_loads)(ffx_cloth *cloth, const ffx_vec3 *force, float duration)
{
    ffx_work_as_team(cloth, find_loads, &(loading){cloth, force, duration});
}
