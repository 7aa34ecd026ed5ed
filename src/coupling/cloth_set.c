/* Keeps the list of a coupling's cloths, and implements the boundary's operations on the CPU. */
#include "coupling/cloth_set.h"

#include "cloth/cloth.h"
#include "core/memory.h"
#include "coupling/coupling_device.h"
#include "exec/device.h"
#include "math/facet.h"

#include <string.h>

/* The list */

static size_t index_of(const ffx_cloth_set *cloth_set, const ffx_cloth *cloth)
{
    size_t index = 0;
    while (index < cloth_set->piece_count && cloth_set->pieces[index].cloth != cloth)
        index++;
    return index;
}

ffx_status ffx_cloth_set_check_context(const ffx_cloth_set *cloth_set, const char *name,
                                       const ffx_context *theirs)
{
    if (theirs == cloth_set->context || !(theirs->gpu || cloth_set->context->gpu))
        return FFX_OK;
    return ffx_fail(FFX_ERROR_ARGUMENT,
                    "%s is in another context than the coupling, and one of the two has an "
                    "OpenCL device; create both in the same context",
                    name);
}

float ffx_cloth_set_device_spacing(const ffx_cloth_set *cloth_set)
{
    return cloth_set->device ? cloth_set->device->samples.spacing : 0;
}

void ffx_cloth_set_forget_device_subdivision(ffx_cloth_set *cloth_set)
{
    if (cloth_set->device)
        cloth_set->device->samples.spacing = 0;
}

/* Drops the BVH after the list of cloths has changed. With a device it also drops every cloth's
 * subdivision, both the device's and any that waits to be sent there. */
static void forget_members(ffx_cloth_set *cloth_set)
{
    cloth_set->boundary.tree.node_count = 0;
    ffx_cloth_set_forget_device_subdivision(cloth_set);
    for (size_t k = 0; cloth_set->context->gpu && k < cloth_set->piece_count; k++)
        cloth_set->pieces[k].samples.spacing = 0;
}

ffx_status ffx_cloth_set_add(ffx_cloth_set *cloth_set, ffx_cloth *cloth)
{
    if (index_of(cloth_set, cloth) < cloth_set->piece_count)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "cloth is already in this coupling; make another cloth for a second one");
    FFX_TRY(ffx_cloth_set_check_context(cloth_set, "cloth", cloth->handle.context));
    FFX_TRY(FFX_GROW(cloth_set->context, cloth_set->pieces, cloth_set->piece_count + 1));
    ffx_handle_retain(&cloth->handle);
    forget_members(cloth_set);
    cloth_set->pieces[cloth_set->piece_count++] =
        (ffx_cloth_set_piece){.cloth = cloth, .revision = cloth->revision};
    return FFX_OK;
}

static void free_piece(ffx_cloth_set_piece *piece)
{
    ffx_cloth_samples_free(&piece->samples);
    ffx_cloth_destroy(piece->cloth);
}

ffx_status ffx_cloth_set_remove(ffx_cloth_set *cloth_set, const ffx_cloth *cloth)
{
    const size_t index = index_of(cloth_set, cloth);
    if (index == cloth_set->piece_count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "cloth is not in this coupling; add it first");
    ffx_cloth_set_piece *piece = &cloth_set->pieces[index];
    free_piece(piece);
    forget_members(cloth_set);
    memmove(piece, piece + 1, (--cloth_set->piece_count - index) * sizeof *piece);
    return FFX_OK;
}

void ffx_cloth_set_free(ffx_cloth_set *cloth_set)
{
    ffx_boundary *boundary = &cloth_set->boundary;
    for (size_t k = 0; k < cloth_set->piece_count; k++)
        free_piece(&cloth_set->pieces[k]);
    ffx_free(cloth_set->pieces);
    FFX_IF_DEVICE(cloth_set->device, ffx_gpu_coupling_free(cloth_set->device), (void)0);
    ffx_cloth_group_free(&cloth_set->group);
    ffx_free(boundary->triangles);
    ffx_free(boundary->position);
    ffx_free(boundary->marked_position);
    ffx_free(boundary->velocity);
    ffx_free(boundary->inverse_mass);
    ffx_free(boundary->force);
    ffx_bvh_free(&boundary->tree);
    ffx_free(boundary->sweeps);
    ffx_free(boundary->sample_area);
    for (int axis = 0; axis < 3; axis++)
        ffx_free(boundary->sample_position[axis]);
}

/* The boundary's operations */

static void copy_vertices(ffx_boundary *boundary, const ffx_cloth_set_piece *piece)
{
    const ffx_cloth *cloth = piece->cloth;
    ffx_vec3 *position = boundary->position + piece->first_vertex;
    ffx_vec3 *velocity = boundary->velocity + piece->first_vertex;
    for (size_t a = 0; a < cloth->vertex_count; a++) {
        position[a] = cloth->position[a].xyz;
        velocity[a] = cloth->velocity[a].xyz;
    }
}

static void append_samples(ffx_boundary *boundary, const ffx_cloth_set_piece *piece)
{
    float *columns[3];
    for (int axis = 0; axis < 3; axis++)
        columns[axis] = boundary->sample_position[axis] + boundary->sample_count;
    ffx_cloth_samples_blend(&piece->samples, piece->cloth, piece->cloth->position, columns);
    ffx_cloth_samples_weigh(&piece->samples, piece->cloth,
                            boundary->sample_area + boundary->sample_count);
    boundary->sample_count += piece->samples.count;
}

static ffx_status resample(ffx_boundary *boundary)
{
    ffx_cloth_set *cloth_set = (ffx_cloth_set *)boundary;
    size_t count = 0;
    for (size_t k = 0; k < cloth_set->piece_count; k++) {
        ffx_cloth_set_piece *piece = &cloth_set->pieces[k];
        FFX_TRY(ffx_cloth_samples_update(&piece->samples, piece->cloth, cloth_set->sample_spacing));
        count += piece->samples.count;
    }
    if (count > FFX_MAX_CLOTH_SAMPLES)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the cloths need %zu samples together, but at most %d are allowed; use "
                        "coarser particles or less cloth",
                        count, FFX_MAX_CLOTH_SAMPLES);
    FFX_TRY(FFX_RESERVE(cloth_set->context, boundary->sample_area, count));
    for (int axis = 0; axis < 3; axis++)
        FFX_TRY(FFX_RESERVE(cloth_set->context, boundary->sample_position[axis], count));
    boundary->sample_count = 0;
    for (size_t k = 0; k < cloth_set->piece_count; k++)
        append_samples(boundary, &cloth_set->pieces[k]);
    return FFX_OK;
}

static void mark(ffx_boundary *boundary)
{
    ffx_cloth_group_mark(&((ffx_cloth_set *)boundary)->group);
    memcpy(boundary->marked_position, boundary->position,
           boundary->vertex_count * sizeof(ffx_vec3));
}

static void rewind_to_mark(ffx_boundary *boundary)
{
    ffx_cloth_group_rewind(&((ffx_cloth_set *)boundary)->group);
}

static ffx_status advance(ffx_boundary *boundary, double dt)
{
    ffx_cloth_set *cloth_set = (ffx_cloth_set *)boundary;
    const double start = ffx_clock();
    const ffx_surroundings around = {boundary->domain, boundary->colliders,
                                     cloth_set->group.time - cloth_set->group.marked_time};
    FFX_TRY(ffx_cloth_group_advance(&cloth_set->group, dt, boundary->force, &around));
    for (size_t k = 0; k < cloth_set->piece_count; k++)
        copy_vertices(boundary, &cloth_set->pieces[k]);
    cloth_set->seconds += ffx_clock() - start;
    return FFX_OK;
}

static void push(ffx_boundary *boundary, uint32_t vertex, ffx_vec3 impulse)
{
    const ffx_cloth_set *cloth_set = (ffx_cloth_set *)boundary;
    const ffx_cloth_set_piece *piece = &cloth_set->pieces[cloth_set->piece_count - 1];
    while (piece->first_vertex > vertex)
        piece--;
    ffx_cloth_apply_impulse(piece->cloth, vertex - piece->first_vertex, impulse);
    boundary->velocity[vertex] = piece->cloth->velocity[vertex - piece->first_vertex].xyz;
}

static const ffx_boundary_operations operations = {
    .resample = resample,
    .mark = mark,
    .rewind = rewind_to_mark,
    .advance = advance,
    .push = push,
};

/* Steps */

static ffx_status reserve_surface(ffx_cloth_set *cloth_set)
{
    ffx_boundary *boundary = &cloth_set->boundary;
    size_t vertices = 0, triangles = 0;
    for (size_t k = 0; k < cloth_set->piece_count; k++) {
        cloth_set->pieces[k].first_vertex = vertices;
        vertices += cloth_set->pieces[k].cloth->vertex_count;
        triangles += cloth_set->pieces[k].cloth->topology.triangle_count;
    }
    FFX_TRY(FFX_RESERVE(cloth_set->context, boundary->force, vertices));
    FFX_TRY(FFX_RESERVE(cloth_set->context, boundary->position, vertices));
    FFX_TRY(FFX_RESERVE(cloth_set->context, boundary->marked_position, vertices));
    FFX_TRY(FFX_RESERVE(cloth_set->context, boundary->velocity, vertices));
    FFX_TRY(FFX_RESERVE(cloth_set->context, boundary->inverse_mass, vertices));
    FFX_TRY(FFX_RESERVE(cloth_set->context, boundary->triangles, triangles));
    boundary->vertex_count = vertices;
    return FFX_OK;
}

static void list_triangles(ffx_boundary *boundary, const ffx_cloth_set_piece *piece)
{
    const ffx_cloth *cloth = piece->cloth;
    const uint32_t first = (uint32_t)piece->first_vertex;
    for (size_t t = 0; t < cloth->topology.triangle_count; t++) {
        const ffx_triangle face = cloth->topology.triangles[t];
        boundary->triangles[boundary->triangle_count++] =
            (ffx_triangle){first + face.a, first + face.b, first + face.c};
    }
}

static ffx_status build_tree(ffx_cloth_set *cloth_set)
{
    ffx_boundary *boundary = &cloth_set->boundary;
    boundary->triangle_count = 0;
    for (size_t k = 0; k < cloth_set->piece_count; k++)
        list_triangles(boundary, &cloth_set->pieces[k]);
    FFX_TRY(FFX_RESERVE(cloth_set->context, cloth_set->group.run.start, boundary->vertex_count));
    ffx_vec4 *rest = cloth_set->group.run.start; /* It is scratch between runs. */
    FFX_TRY(FFX_RESERVE(cloth_set->context, boundary->sweeps, boundary->triangle_count));
    ffx_cloth_group_spread_out(&cloth_set->group, rest);
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        const ffx_triangle face = boundary->triangles[t];
        const ffx_facet facet = {{rest[face.a].xyz, rest[face.b].xyz, rest[face.c].xyz}};
        boundary->sweeps[t] = ffx_facet_bounds(&facet);
    }
    return ffx_bvh_build(cloth_set->context, &boundary->tree, boundary->sweeps,
                         boundary->triangle_count);
}

static void copy_surface(ffx_boundary *boundary, const ffx_cloth_set_piece *piece)
{
    const ffx_cloth *cloth = piece->cloth;
    for (size_t a = 0; a < cloth->vertex_count; a++)
        boundary->inverse_mass[piece->first_vertex + a] = cloth->position[a].w;
    copy_vertices(boundary, piece);
}

bool ffx_cloth_set_is_outdated(const ffx_cloth_set *cloth_set)
{
    for (size_t k = 0; k < cloth_set->piece_count; k++)
        if (cloth_set->pieces[k].revision != cloth_set->pieces[k].cloth->revision)
            return true;
    return false;
}

static void forget_old_tables(ffx_cloth_set *cloth_set)
{
    forget_members(cloth_set);
    for (size_t k = 0; k < cloth_set->piece_count; k++) {
        cloth_set->pieces[k].samples.spacing = 0;
        cloth_set->pieces[k].revision = cloth_set->pieces[k].cloth->revision;
    }
}

ffx_status ffx_cloth_set_open_step(ffx_cloth_set *cloth_set, float sample_spacing, float friction)
{
    ffx_boundary *boundary = &cloth_set->boundary;
    cloth_set->sample_spacing = sample_spacing;
    cloth_set->seconds = 0;
    boundary->friction = friction;
    boundary->sampled = sample_spacing > 0;
    boundary->sample_count = 0;
    boundary->counts = (ffx_boundary_counts){0};
    boundary->stable_substep = INFINITY;
    /* First for all cloths, so that no old stats stay after a failure. */
    for (size_t k = 0; k < cloth_set->piece_count; k++)
        ffx_cloth_reset_stats(cloth_set->pieces[k].cloth);
    if (ffx_cloth_set_is_outdated(cloth_set))
        forget_old_tables(cloth_set);
    ffx_cloth_group_clear(&cloth_set->group, cloth_set->context);
    for (size_t k = 0; k < cloth_set->piece_count; k++) {
        ffx_cloth *cloth = cloth_set->pieces[k].cloth;
        FFX_TRY(ffx_cloth_group_add(&cloth_set->group, cloth));
        boundary->stable_substep = fmin(boundary->stable_substep, cloth->stable_substep);
    }
    return FFX_OK;
}

void ffx_cloth_set_wake(ffx_cloth_set *cloth_set)
{
    for (size_t k = 0; k < cloth_set->piece_count; k++)
        ffx_cloth_wake(cloth_set->pieces[k].cloth);
}

ffx_status ffx_cloth_set_begin_step(ffx_cloth_set *cloth_set, double dt)
{
    ffx_boundary *boundary = &cloth_set->boundary;
    FFX_TRY(reserve_surface(cloth_set));
    if (boundary->tree.node_count == 0)
        FFX_TRY(build_tree(cloth_set));
    ffx_cloth_set_wake(cloth_set);
    FFX_TRY(ffx_cloth_group_begin_step(&cloth_set->group, dt));
    boundary->operations = &operations;
    boundary->colliders = NULL;
    boundary->domain = (ffx_box){v3_all(-INFINITY), v3_all(INFINITY)};
    for (size_t k = 0; k < cloth_set->piece_count; k++)
        copy_surface(boundary, &cloth_set->pieces[k]);
    return FFX_OK;
}

ffx_status ffx_cloth_set_end_step(ffx_cloth_set *cloth_set)
{
    return ffx_cloth_group_end_step(&cloth_set->group);
}
