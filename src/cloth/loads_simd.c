/* What acts on the vertices besides the springs: weight, bending, the air and the caller's forces.
 * These are held for a run of substeps. */
#include "cloth/air_law.h"
#include "cloth/bend_law.h"
#include "cloth/blocks.h"
#include "cloth/team.h"

typedef struct loading {
    ffx_cloth *cloth;
    const ffx_vec3 *force;
    float duration;
} loading;

/* Saves the state to fall back on, and notes where bending takes the vertices to be. */
static void look_ahead(ffx_cloth *cloth, ffx_range vertices, float time)
{
    const float *position = floats(cloth->position), *velocity = floats(cloth->velocity);
    float *saved_position = floats(cloth->saved_position);
    float *saved_velocity = floats(cloth->saved_velocity), *ahead = floats(cloth->ahead);
    for (size_t i = 4 * vertices.begin; i < 4 * vertices.end; i += 4) {
        const quad at = quad_load(position + i), speed = quad_load(velocity + i);
        quad_store(saved_position + i, at);
        quad_store(saved_velocity + i, speed);
        quad_store(ahead + i, only_xyz(at + speed * time));
    }
}

static void blow_on_triangles(ffx_cloth *cloth, ffx_range triangles, float duration)
{
    const ffx_cloth_config *config = &cloth->config;
    const ffx_cloth_topology *topology = &cloth->topology;
    const ffx_cloth_vector *position = cloth->position, *velocity = cloth->velocity;
    for (size_t t = triangles.begin; t < triangles.end; t++) {
        const uint32_t a = topology->triangles[t].a, b = topology->triangles[t].b;
        const uint32_t c = topology->triangles[t].c;
        const ffx_vec3 sum = v3_add(v3_add(velocity[a].xyz, velocity[b].xyz), velocity[c].xyz);
        const ffx_vec3 span = v3_cross(v3_sub(position[b].xyz, position[a].xyz),
                                       v3_sub(position[c].xyz, position[a].xyz));
        const ffx_vec3 force =
            ffx_air_force(v3_add_scaled(config->wind, sum, -1.0f / 3), span, config->air_density,
                          config->normal_drag, config->tangential_drag,
                          config->areal_density * topology->rest_area[t] / duration);
        cloth->air_force[t].xyz = v3_scale(force, 1.0f / 3);
    }
}

/* `step` is in floats. */
FFX_INLINE quad second_difference(const float *middle, size_t step)
{
    const quad here = quad_load(middle);
    return (quad_load(middle - step) - here) + (quad_load(middle + step) - here);
}

/* The moments along the rows (0) or the columns (1). They stay 0 at the ends, and a row beyond. */
FFX_INLINE float *grid_moments(const ffx_bending *bending, size_t axis)
{
    return bending->moments + 4 * bending->columns * (1 + axis * (bending->rows + 2));
}

static void bend_grid(ffx_cloth *cloth, ffx_range rows)
{
    const ffx_bending *bending = &cloth->bending;
    const size_t row = 4 * bending->columns;
    const float *ahead = floats(cloth->ahead);
    float *along = grid_moments(bending, 0), *across = grid_moments(bending, 1);
    for (size_t j = rows.begin; j < rows.end; j++) {
        /* A thread on the hem stands for half the width. */
        const bool hem = j == 0 || j + 1 == bending->rows;
        const size_t first = j * row, last = first + row - 4;
        float stiffness = bending->stiffness * bending->grid_share[0] * (hem ? 0.5f : 1);
        for (size_t i = first + 4; i < last; i += 4)
            quad_store(along + i, second_difference(ahead + i, 4) * stiffness);
        if (hem)
            continue;
        stiffness = bending->stiffness * bending->grid_share[1];
        for (size_t i = first; i <= last; i += 4)
            quad_store(across + i, second_difference(ahead + i, row) * stiffness);
        quad_store(across + first, quad_load(across + first) * 0.5f);
        quad_store(across + last, quad_load(across + last) * 0.5f);
    }
}

static void bend_hinges(ffx_cloth *cloth, ffx_range hinges)
{
    const ffx_bending *bending = &cloth->bending;
    const ffx_cloth_vector *ahead = cloth->ahead;
    for (size_t h = hinges.begin; h < hinges.end; h++) {
        const ffx_hinge *hinge = &bending->hinges[h];
        const quad base = record(ahead, hinge->vertex[0]);
        quad kink = {0};
        FFX_UNROLL
        for (size_t k = 1; k < 4; k++)
            kink += (record(ahead, hinge->vertex[k]) - base) * hinge->weight[k];
        float pull = bending->stiffness * hinge->share;
        if (hinge->rest_kink > 0)
            pull = FFX_HINGE_PULL(v3_length(v3(kink[0], kink[1], kink[2])), hinge->rest_kink, pull);
        quad_store(bending->moments + 4 * h, kink * pull);
    }
}

FFX_INLINE quad hinge_force_on(const ffx_bending *bending, size_t vertex)
{
    quad sum = {0};
    for (size_t k = bending->corners.start[vertex]; k < bending->corners.start[vertex + 1]; k++) {
        const size_t corner = bending->corners.order[k], h = corner / 4;
        sum -= quad_load(bending->moments + 4 * h) * bending->hinges[h].weight[corner % 4];
    }
    return sum;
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

static void add_up(const loading *job, ffx_range vertices)
{
    const ffx_cloth *cloth = job->cloth;
    const ffx_bending bending = cloth->bending;
    const float *mass = cloth->mass;
    const quad gravity = as_quad(cloth->config.gravity);
    float *load = floats(cloth->load);
    for (size_t i = vertices.begin; i < vertices.end; i++) {
        quad sum = gravity * mass[i];
        if (bending.stiffness > 0 && bending.columns)
            sum -= second_difference(grid_moments(&bending, 0) + 4 * i, 4) +
                   second_difference(grid_moments(&bending, 1) + 4 * i, 4 * bending.columns);
        else if (bending.stiffness > 0)
            sum += hinge_force_on(&bending, i);
        quad_store(load + 4 * i, sum);
    }
    if (cloth->config.air_density > 0)
        for (size_t i = vertices.begin; i < vertices.end; i++)
            quad_add_to(load + 4 * i, air_force_on(cloth, i));
    add_forces(load, cloth->has_applied_force ? cloth->applied_force : NULL, vertices);
    add_forces(load, job->force, vertices);
}

static void find_loads(ffx_worker self, void *data)
{
    const loading *job = data;
    ffx_cloth *cloth = job->cloth;
    const ffx_bending *bending = &cloth->bending;
    const ffx_range vertices = ffx_share_of(self, 0, cloth->vertex_count);

    look_ahead(cloth, vertices, job->duration / 2 + bending->relaxation);
    if (cloth->config.air_density > 0)
        blow_on_triangles(cloth, ffx_share_of(self, 0, cloth->topology.triangle_count),
                          job->duration);
    ffx_wait_for_team(self);
    if (bending->stiffness > 0) {
        if (bending->columns)
            bend_grid(cloth, ffx_share_of(self, 0, bending->rows));
        else
            bend_hinges(cloth, ffx_share_of(self, 0, bending->hinge_count));
        ffx_wait_for_team(self);
    }
    add_up(job, vertices);
}

void FFX_KERNEL(ffx_cloth_find_loads)(ffx_cloth *cloth, const ffx_vec3 *force, float duration)
{
    ffx_work_as_team(cloth, find_loads, &(loading){cloth, force, duration});
}
