/* The cloth's public calls: creation, settings, the step, and arrays in and out. */
#include "cloth/cloth.h"

#include "bodies/accessors.h"
#include "bodies/colliders_save.h"
#include "cloth/cloth_device.h"
#include "cloth/mesh/tables.h"
#include "core/accessors.h"
#include "core/limits.h"
#include "core/memory.h"
#include "exec/context.h"
#include "exec/parallel.h"

#include <string.h>

static const char *const stage_names[] = {"loads", "springs", "contact", NULL};

static const ffx_cloth_config default_config = {
    .size = sizeof(ffx_cloth_config),
    .method = FFX_CLOTH_XPBD,
    .gravity = {0, -FFX_STANDARD_GRAVITY, 0},
    .areal_density = 0.2f,
    .stretch_stiffness = 1000,
    .shear_stiffness = 50,
    .bend_stiffness = 2e-5f,
    .damping = 0.2f,
    .strain_limit = 0.1f,
    .normal_drag = 1.2f,
    .tangential_drag = 0.05f,
    .tethers = 1,
    .friction = 0.4f,
    .layer_friction = 0.4f,
    .self_collision = 1,
    .weld = 1,
    .sleep_speed = 0.002f,
    .jump_speed = 20,
};

ffx_status ffx_cloth_read_config(ffx_cloth_config *config, const ffx_cloth_config *theirs)
{
    *config = default_config;
    FFX_TRY(ffx_struct_read("config", config, sizeof *config, theirs));
    FFX_TRY(ffx_check_enum("method", config->method, 2, "0 (forces) or 1 (xpbd)"));
    FFX_TRY(ffx_check_vec3("gravity", config->gravity));
    FFX_TRY(ffx_check_range("areal_density", config->areal_density, 1e-6f, 1e6));
    FFX_TRY(ffx_check_positive("stretch_stiffness", config->stretch_stiffness));
    FFX_TRY(ffx_check_not_negative("shear_stiffness", config->shear_stiffness));
    FFX_TRY(ffx_check_not_negative("bend_stiffness", config->bend_stiffness));
    FFX_TRY(ffx_check_range("damping", config->damping, 0, 1));
    FFX_TRY(ffx_check_not_negative("strain_limit", config->strain_limit));
    FFX_TRY(ffx_check_not_negative("air_density", config->air_density));
    FFX_TRY(ffx_check_vec3("wind", config->wind));
    FFX_TRY(ffx_check_not_negative("normal_drag", config->normal_drag));
    FFX_TRY(ffx_check_not_negative("tangential_drag", config->tangential_drag));
    FFX_TRY(ffx_check_enum("tethers", config->tethers, 2, "0 (off) or 1 (on)"));
    FFX_TRY(ffx_check_not_negative("max_substep", config->max_substep));
    FFX_TRY(ffx_check_not_negative("thickness", config->thickness));
    FFX_TRY(ffx_check_not_negative("friction", config->friction));
    FFX_TRY(ffx_check_enum("self_collision", config->self_collision, 2, "0 (off) or 1 (on)"));
    FFX_TRY(ffx_check_not_negative("layer_friction", config->layer_friction));
    FFX_TRY(ffx_check_enum("weld", config->weld, 2, "0 (off) or 1 (on)"));
    FFX_TRY(ffx_check_not_negative("sleep_speed", config->sleep_speed));
    FFX_TRY(ffx_check_not_negative("jump_speed", config->jump_speed));
    FFX_TRY(ffx_check_range("target_substep", config->target_substep, 0, FFX_CLOTH_LONGEST_RUN));
    if (config->max_substep > 0 && config->target_substep > config->max_substep)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "target_substep is %g but max_substep is %g, so the cloth would be "
                        "softened for nothing; lower the one or raise the other",
                        config->target_substep, config->max_substep);
    if (config->air_density == 0 && v3_length(config->wind) > 0)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "wind is (%g, %g, %g) but air_density is 0, so it would do nothing; "
                        "set air_density to 1.2 for air",
                        config->wind.x, config->wind.y, config->wind.z);
    return FFX_OK;
}

/* Makes the cloth the one member of its own group. */
static ffx_status fill_own_group(ffx_cloth *cloth)
{
    ffx_cloth_group_clear(cloth->group, cloth->handle.context);
    return ffx_cloth_group_add(cloth->group, cloth);
}

/* The default thickness is the lesser of these fractions of the mean edge length, and of the
 * cloth's width (the square root of its area). */
#define THICKNESS_PER_EDGE 0.2f
#define THICKNESS_PER_WIDTH 0.005f

float ffx_cloth_thickness(const ffx_cloth *cloth)
{
    return cloth->config.thickness > 0 ? cloth->config.thickness
                                       : min_f(THICKNESS_PER_EDGE * cloth->patches.mean_edge,
                                               THICKNESS_PER_WIDTH * cloth->patches.width);
}

static ffx_status build(ffx_cloth *cloth, const ffx_mesh *mesh)
{
    ffx_context *context = cloth->handle.context;
    const bool may_repeat = cloth->config.weld && !mesh->grid_columns;
    FFX_TRY(
        ffx_cloth_check_budget(context, mesh->vertex_count, may_repeat ? 0 : mesh->triangle_count));
    cloth->fingerprint = ffx_mesh_fingerprint(mesh);
    FFX_TRY(ffx_cloth_copy_source(context, mesh, &cloth->source));
    FFX_TRY(ffx_cloth_welds_create(&cloth->welds, cloth->source));
    if (cloth->config.weld)
        FFX_TRY(ffx_cloth_welds_find(&cloth->welds, cloth->source));
    FFX_TRY(ffx_cloth_build(cloth));
    FFX_TRY(ffx_cloth_sleep_reserve(cloth));
    FFX_TRY(ffx_pin_history_reserve(cloth));
    FFX_TRY(FFX_RESERVE(context, cloth->group, 1));
    FFX_TRY(fill_own_group(cloth));
    return ffx_cloth_group_reserve(cloth->group);
}

FFX_DEFINE_CONFIG_CALLS(cloth, default_config)

static ffx_status check_size(const ffx_mesh *mesh)
{
    if (mesh->triangle_count == 0 || mesh->vertex_count < 3)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "mesh has a vertex count of %zu and a triangle count of %zu, but cloth "
                        "needs at least 3 and 1",
                        mesh->vertex_count, mesh->triangle_count);
    if (max_z(mesh->vertex_count, mesh->triangle_count) > FFX_MAX_CLOTH_ELEMENTS)
        return ffx_fail(
            FFX_ERROR_LIMIT,
            "mesh has %zu vertices and %zu triangles, but the limit for cloth is %zu of "
            "each; use a coarser mesh",
            mesh->vertex_count, mesh->triangle_count, FFX_MAX_CLOTH_ELEMENTS);
    return FFX_OK;
}

ffx_status ffx_cloth_create(ffx_context *context, const ffx_mesh *mesh,
                            const ffx_cloth_config *config, ffx_cloth **cloth)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(cloth);
    FFX_REQUIRE(mesh);
    ffx_cloth_config settings;
    FFX_TRY(ffx_cloth_read_config(&settings, config));
    FFX_TRY(check_size(mesh));

    ffx_cloth *made = ffx_handle_create(context, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    made->config = settings;
    made->strain_limit = settings.strain_limit;
    const ffx_status status = build(made, mesh);
    if (status == FFX_OK)
        *cloth = made;
    else
        ffx_cloth_destroy(made);
    return status;
}

void ffx_cloth_destroy(ffx_cloth *cloth)
{
    if (!cloth || !ffx_handle_release(&cloth->handle))
        return;
    void *const arrays[] = {
        cloth->position,       cloth->velocity,
        cloth->load,           cloth->residual,
        cloth->reaction,       cloth->saved_position,
        cloth->saved_velocity, cloth->mass,
        cloth->area,           cloth->pinned,
        cloth->pin_targets,    cloth->applied_force,
        cloth->air_force,      cloth->tethers.of_vertex,
        cloth->tethers.pin,    cloth->tethers.length,
        cloth->tethers.queue,  cloth->tethers.queued,
        cloth->given_force,
    };
    for (size_t k = 0; k < FFX_COUNT_OF(arrays); k++)
        ffx_free(arrays[k]);
    if (cloth->group)
        ffx_cloth_group_free(cloth->group);
    ffx_free(cloth->group);
    FFX_IF_DEVICE(cloth->mirror, ffx_gpu_cloth_free(cloth->mirror), (void)0);
    ffx_colliders_free(&cloth->colliders);
    ffx_mesh_destroy(cloth->source);
    ffx_cloth_welds_free(&cloth->welds);
    ffx_cloth_patches_free(&cloth->patches);
    ffx_cloth_topology_free(&cloth->topology);
    ffx_packed_vertices_free(&cloth->packed);
    ffx_cloth_ties_free(&cloth->ties);
    ffx_cloth_sleep_free(&cloth->sleep);
    ffx_pin_history_free(&cloth->pin_history);
    ffx_springs_free(&cloth->springs);
    ffx_bending_free(&cloth->bending);
    ffx_handle_free(&cloth->handle);
}

ffx_status ffx_cloth_read_access(const ffx_cloth *cloth, ffx_cloth_view *view)
{
    *view = (ffx_cloth_view){cloth->position, cloth->velocity};
    return ffx_residency_read(&cloth->residency, cloth, FFX_CLOTH_VERTICES);
}

ffx_status ffx_cloth_write_access(ffx_cloth *cloth)
{
    return ffx_residency_write(&cloth->residency, cloth);
}

void ffx_cloth_reset_stats(ffx_cloth *cloth)
{
    ffx_stages_start(&cloth->stages);
    memset(cloth->pin_impulse, 0, sizeof cloth->pin_impulse);
    cloth->advanced = 0;
    cloth->substeps = 0;
}

ffx_status ffx_cloth_prepare_step(ffx_cloth *cloth, double dt)
{
    FFX_TRY(ffx_cloth_close_seams(cloth));
    return dt > 0 ? ffx_cloth_finish_teleport(cloth) : FFX_OK;
}

ffx_status ffx_cloth_step(ffx_cloth *cloth, double dt)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    FFX_TRY(ffx_check_not_negative("dt", dt));
    ffx_cloth_reset_stats(cloth);
    FFX_TRY(ffx_cloth_check_substep_count(cloth, dt));
    FFX_TRY(ffx_cloth_prepare_step(cloth, dt));
    FFX_TRY(fill_own_group(cloth));
    return ffx_cloth_group_step(cloth->group, dt);
}

FFX_DEFINE_STAGE_CALLS(cloth, stage_names)
FFX_DEFINE_COLLIDER_FORCE_CALL(cloth, colliders)
FFX_DEFINE_MOVE_BODIES_CALL(cloth, colliders, NULL)

ffx_status ffx_cloth_add_collider(ffx_cloth *cloth, ffx_shape *shape)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    return ffx_colliders_add(cloth->handle.context, &cloth->colliders, shape);
}

ffx_status ffx_cloth_remove_collider(ffx_cloth *cloth, const ffx_shape *shape)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    const uint32_t index = ffx_cloth_collider_index(cloth, shape);
    FFX_TRY(ffx_colliders_remove(&cloth->colliders, shape));
    ffx_cloth_detach_collider(cloth, index);
    ffx_cloth_wake(cloth);
    return FFX_OK;
}

ffx_status ffx_cloth_set_config(ffx_cloth *cloth, const ffx_cloth_config *config)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    ffx_cloth_config settings;
    FFX_TRY(ffx_cloth_read_config(&settings, config));
    if (settings.weld != cloth->config.weld)
        return ffx_fail(
            FFX_ERROR_ARGUMENT,
            "weld is %d but the cloth was made with %d; make another cloth to change it",
            settings.weld, cloth->config.weld);
    if (!ffx_cloth_same_material(&settings, &cloth->config))
        FFX_TRY(ffx_cloth_write_access(cloth));
    if (memcmp((const void *)&settings, (const void *)&cloth->config, sizeof settings) != 0)
        ffx_cloth_wake(cloth);
    ffx_cloth_use_config(cloth, &settings);
    return FFX_OK;
}

size_t ffx_cloth_vertex_count(const ffx_cloth *cloth)
{
    return cloth ? cloth->vertex_count : 0;
}

static ffx_status get_vectors(const ffx_cloth *cloth, bool of_velocities, const char *name,
                              ffx_vec3 *vectors, size_t capacity)
{
    FFX_TRY(ffx_check_capacity(name, vectors, capacity, cloth->vertex_count));
    ffx_cloth_view view;
    FFX_TRY(ffx_cloth_read_access(cloth, &view));
    const ffx_vec4 *records = of_velocities ? view.velocity : view.position;
    for (size_t i = 0; i < cloth->vertex_count; i++)
        vectors[i] = records[cloth->welds.representative[i]].xyz;
    return FFX_OK;
}

ffx_status ffx_cloth_get_positions(const ffx_cloth *cloth, ffx_vec3 *positions, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    return get_vectors(cloth, false, "positions", positions, capacity);
}

ffx_status ffx_cloth_get_velocities(const ffx_cloth *cloth, ffx_vec3 *velocities, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    return get_vectors(cloth, true, "velocities", velocities, capacity);
}

ffx_status ffx_cloth_get_masses(const ffx_cloth *cloth, float *masses, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    FFX_TRY(ffx_check_capacity("masses", masses, capacity, cloth->vertex_count));
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        const uint32_t first = cloth->welds.representative[i];
        masses[i] = first < i ? masses[first] : cloth->mass[i] / ffx_weld_size(&cloth->welds, i);
    }
    return FFX_OK;
}

ffx_status ffx_cloth_check_per_vertex(const ffx_cloth *cloth, const char *name,
                                      const ffx_vec3 *vectors, size_t count)
{
    FFX_REQUIRE(cloth);
    if (count != cloth->vertex_count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "count is %zu but must be the vertex count, %zu", count,
                        cloth->vertex_count);
    return ffx_check_vec3_array(name, vectors, count);
}

/* The sum of the caller's vectors over the weld that `vertex` represents, over `divisor`. */
static ffx_vec3 sum_over_weld(const ffx_cloth *cloth, const ffx_vec3 *vectors, uint32_t vertex,
                              double divisor)
{
    ffx_precise sum = d3_of(vectors[vertex]);
    while ((vertex = cloth->welds.next_copy[vertex]))
        sum = d3_add_scaled(sum, d3_of(vectors[vertex]), 1);
    return v3(sum.x / divisor, sum.y / divisor, sum.z / divisor);
}

/* The mean over a weld for its representative. A copy keeps its own vector, which nothing reads. */
static ffx_vec3 mean_over_weld(const ffx_cloth *cloth, const ffx_vec3 *vectors, uint32_t vertex)
{
    return cloth->welds.representative[vertex] == vertex
               ? sum_over_weld(cloth, vectors, vertex, ffx_weld_size(&cloth->welds, vertex))
               : vectors[vertex];
}

ffx_status ffx_cloth_set_positions(ffx_cloth *cloth, const ffx_vec3 *positions, size_t count)
{
    FFX_ENTER();
    FFX_TRY(ffx_cloth_check_per_vertex(cloth, "positions", positions, count));
    FFX_TRY(ffx_cloth_write_access(cloth));
    for (uint32_t i = 0; i < count; i++) {
        cloth->position[i].xyz = mean_over_weld(cloth, positions, i);
        cloth->residual[i].xyz = v3_all(0);
    }
    cloth->last_substep = cloth->overstrain = cloth->knee_shift = 0;
    ffx_cloth_wake(cloth);
    return FFX_OK;
}

ffx_status ffx_cloth_set_velocities(ffx_cloth *cloth, const ffx_vec3 *velocities, size_t count)
{
    FFX_ENTER();
    FFX_TRY(ffx_cloth_check_per_vertex(cloth, "velocities", velocities, count));
    FFX_TRY(ffx_cloth_write_access(cloth));
    for (uint32_t i = 0; i < count; i++)
        if (cloth->position[i].w > 0)
            cloth->velocity[i].xyz = mean_over_weld(cloth, velocities, i);
    ffx_cloth_wake(cloth);
    return FFX_OK;
}

void ffx_cloth_gather_forces(ffx_cloth *cloth)
{
    for (uint32_t i = 0; i < cloth->vertex_count; i++)
        cloth->applied_force[i] = cloth->welds.representative[i] == i
                                      ? sum_over_weld(cloth, cloth->given_force, i, 1)
                                      : v3_all(0);
    cloth->changes.forces = true;
}

ffx_status ffx_cloth_set_forces(ffx_cloth *cloth, const ffx_vec3 *forces, size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    const size_t bytes = cloth->vertex_count * sizeof *forces;
    if (count > 0)
        FFX_TRY(ffx_cloth_check_per_vertex(cloth, "forces", forces, count));
    if (cloth->has_applied_force == (count > 0) &&
        (count == 0 || memcmp(cloth->given_force, forces, bytes) == 0))
        return FFX_OK;
    if (count > 0)
        memcpy(cloth->given_force, forces, bytes);
    else
        memset(cloth->given_force, 0, bytes);
    cloth->has_applied_force = count > 0;
    ffx_cloth_gather_forces(cloth);
    ffx_cloth_wake(cloth);
    return FFX_OK;
}

ffx_status ffx_cloth_get_forces(const ffx_cloth *cloth, ffx_vec3 *forces, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    FFX_TRY(ffx_check_capacity("forces", forces, capacity, cloth->vertex_count));
    memcpy(forces, cloth->given_force, cloth->vertex_count * sizeof *forces);
    return FFX_OK;
}

static float find_max_strain(const void *job, ffx_range springs)
{
    const ffx_cloth *cloth = job;
    float strain = 0;
    for (size_t s = springs.begin; s < springs.end; s++) {
        const ffx_spring *spring = &cloth->springs.list[s];
        if (spring->rest_length == 0)
            continue;
        const float length =
            v3_distance(cloth->position[spring->a].xyz, cloth->position[spring->b].xyz);
        strain = max_f(length / spring->rest_length - 1, strain);
    }
    return strain;
}

static float find_max_speed(const void *job, ffx_range vertices)
{
    const ffx_cloth *cloth = job;
    float speed = 0;
    for (size_t i = vertices.begin; i < vertices.end; i++) {
        /* In doubles, since the square of a speed may overflow a float. */
        const ffx_precise velocity = d3_of(cloth->velocity[i].xyz);
        speed = max_f((float)sqrt(d3_dot(velocity, velocity)), speed);
    }
    return speed;
}

ffx_status ffx_cloth_get_stats(const ffx_cloth *cloth, ffx_cloth_stats *stats, size_t size)
{
    FFX_ENTER();
    FFX_REQUIRE(cloth);
    ffx_cloth_stats ours = {
        .substeps = cloth->substeps,
        .advanced = cloth->advanced,
        .springs = (uint32_t)cloth->springs.count,
        .pins = (uint32_t)ffx_cloth_pin_count(cloth),
        .max_strain = cloth->max_strain,
        .max_speed = cloth->max_speed,
        .sleeping = cloth->sleep.asleep,
        .stitches = (uint32_t)cloth->ties.stitch_count,
    };
    if (!cloth->residency.valid_on_device) {
        const ffx_context *context = cloth->handle.context;
        const size_t count = cloth->vertex_count;
        ours.max_strain =
            ffx_parallel_max(context, 0, cloth->springs.count, count, find_max_strain, cloth);
        ours.max_speed = ffx_parallel_max(context, 0, count, count, find_max_speed, cloth);
    }
    return ffx_struct_write("stats", stats, size, &ours, sizeof ours);
}
