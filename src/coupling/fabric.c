#include "coupling/fabric.h"

#include "cloth/solver.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "geometry/facet.h"

#include <string.h>

/* The list */

static size_t index_of(const ffx_fabric *fabric, const ffx_cloth *cloth)
{
    size_t index = 0;
    while (index < fabric->piece_count && fabric->pieces[index].cloth != cloth)
        index++;
    return index;
}

ffx_status ffx_fabric_check_context(const ffx_fabric *fabric, const char *name,
                                    const ffx_context *theirs)
{
    if (theirs == fabric->context || !(theirs->gpu || fabric->context->gpu))
        return FFX_OK;
    return ffx_fail(FFX_ERROR_ARGUMENT,
                    "%s is in another context than the coupling, and one of the two has an "
                    "OpenCL device; create both in the same context",
                    name);
}

/* A device forgets the cuts of all cloths, and so must those that wait to be sent to it. */
static void forget_members(ffx_fabric *fabric)
{
    fabric->boundary.tree.node_count = 0;
    ffx_fabric_forget_device_cuts(fabric);
    for (size_t k = 0; fabric->context->gpu && k < fabric->piece_count; k++)
        fabric->pieces[k].samples.spacing = 0;
}

ffx_status ffx_fabric_add(ffx_fabric *fabric, ffx_cloth *cloth)
{
    if (index_of(fabric, cloth) < fabric->piece_count)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "cloth is already in this coupling; make another cloth for a second one");
    FFX_TRY(ffx_fabric_check_context(fabric, "cloth", cloth->handle.context));
    FFX_TRY(FFX_GROW(fabric->context, fabric->pieces, fabric->piece_count + 1));
    ffx_handle_retain(&cloth->handle);
    forget_members(fabric);
    fabric->pieces[fabric->piece_count++] = (ffx_fabric_piece){.cloth = cloth};
    return FFX_OK;
}

static void free_piece(ffx_fabric_piece *piece)
{
    ffx_cloth_samples_free(&piece->samples);
    ffx_cloth_destroy(piece->cloth);
}

ffx_status ffx_fabric_remove(ffx_fabric *fabric, const ffx_cloth *cloth)
{
    const size_t index = index_of(fabric, cloth);
    if (index == fabric->piece_count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "cloth is not in this coupling; add it first");
    ffx_fabric_piece *piece = &fabric->pieces[index];
    free_piece(piece);
    forget_members(fabric);
    memmove(piece, piece + 1, (--fabric->piece_count - index) * sizeof *piece);
    return FFX_OK;
}

void ffx_fabric_free(ffx_fabric *fabric)
{
    ffx_boundary *boundary = &fabric->boundary;
    for (size_t k = 0; k < fabric->piece_count; k++)
        free_piece(&fabric->pieces[k]);
    ffx_free(fabric->pieces);
    ffx_gpu_coupling_free(boundary->device);
    ffx_cloth_group_free(&fabric->group);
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

static void show_vertices(ffx_boundary *boundary, const ffx_fabric_piece *piece)
{
    const ffx_cloth *cloth = piece->cloth;
    ffx_vec3 *position = boundary->position + piece->first_vertex;
    ffx_vec3 *velocity = boundary->velocity + piece->first_vertex;
    for (size_t a = 0; a < cloth->vertex_count; a++) {
        position[a] = cloth->position[a].xyz;
        velocity[a] = cloth->velocity[a].xyz;
    }
}

static void append_samples(ffx_boundary *boundary, const ffx_fabric_piece *piece)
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
    ffx_fabric *fabric = (ffx_fabric *)boundary;
    size_t count = 0;
    for (size_t k = 0; k < fabric->piece_count; k++) {
        ffx_fabric_piece *piece = &fabric->pieces[k];
        FFX_TRY(ffx_cloth_samples_update(&piece->samples, piece->cloth, fabric->sample_spacing));
        count += piece->samples.count;
    }
    if (count > FFX_MAX_CLOTH_SAMPLES)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the cloths need %zu samples together, but at most %d are allowed; use "
                        "coarser particles or less cloth",
                        count, FFX_MAX_CLOTH_SAMPLES);
    FFX_TRY(FFX_RESERVE(fabric->context, boundary->sample_area, count));
    for (int axis = 0; axis < 3; axis++)
        FFX_TRY(FFX_RESERVE(fabric->context, boundary->sample_position[axis], count));
    boundary->sample_count = 0;
    for (size_t k = 0; k < fabric->piece_count; k++)
        append_samples(boundary, &fabric->pieces[k]);
    return FFX_OK;
}

static void mark(ffx_boundary *boundary)
{
    ffx_cloth_group_mark(&((ffx_fabric *)boundary)->group);
    memcpy(boundary->marked_position, boundary->position,
           boundary->vertex_count * sizeof(ffx_vec3));
}

static void rewind_to_mark(ffx_boundary *boundary)
{
    ffx_cloth_group_return_to_mark(&((ffx_fabric *)boundary)->group);
}

static ffx_status advance(ffx_boundary *boundary, double dt)
{
    ffx_fabric *fabric = (ffx_fabric *)boundary;
    const double start = ffx_clock();
    const ffx_surroundings around = {boundary->domain, boundary->colliders,
                                     fabric->group.time - fabric->group.marked_time};
    FFX_TRY(ffx_cloth_group_advance(&fabric->group, dt, boundary->force, &around));
    for (size_t k = 0; k < fabric->piece_count; k++)
        show_vertices(boundary, &fabric->pieces[k]);
    fabric->seconds += ffx_clock() - start;
    return FFX_OK;
}

static void push(ffx_boundary *boundary, uint32_t vertex, ffx_vec3 impulse)
{
    const ffx_fabric *fabric = (ffx_fabric *)boundary;
    const ffx_fabric_piece *piece = &fabric->pieces[fabric->piece_count - 1];
    while (piece->first_vertex > vertex)
        piece--;
    ffx_cloth_push(piece->cloth, vertex - piece->first_vertex, impulse);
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

static ffx_status reserve_surface(ffx_fabric *fabric)
{
    ffx_boundary *boundary = &fabric->boundary;
    size_t vertices = 0, triangles = 0;
    for (size_t k = 0; k < fabric->piece_count; k++) {
        fabric->pieces[k].first_vertex = vertices;
        vertices += fabric->pieces[k].cloth->vertex_count;
        triangles += fabric->pieces[k].cloth->topology.triangle_count;
    }
    FFX_TRY(FFX_RESERVE(fabric->context, boundary->force, vertices));
    FFX_TRY(FFX_RESERVE(fabric->context, boundary->position, vertices));
    FFX_TRY(FFX_RESERVE(fabric->context, boundary->marked_position, vertices));
    FFX_TRY(FFX_RESERVE(fabric->context, boundary->velocity, vertices));
    FFX_TRY(FFX_RESERVE(fabric->context, boundary->inverse_mass, vertices));
    FFX_TRY(FFX_RESERVE(fabric->context, boundary->triangles, triangles));
    boundary->vertex_count = vertices;
    return FFX_OK;
}

static void list_triangles(ffx_boundary *boundary, const ffx_fabric_piece *piece)
{
    const ffx_cloth *cloth = piece->cloth;
    const uint32_t first = (uint32_t)piece->first_vertex;
    for (size_t t = 0; t < cloth->topology.triangle_count; t++) {
        const ffx_triangle face = cloth->topology.triangles[t];
        boundary->triangles[boundary->triangle_count++] =
            (ffx_triangle){first + face.a, first + face.b, first + face.c};
    }
}

static ffx_status shape_tree(ffx_fabric *fabric)
{
    ffx_boundary *boundary = &fabric->boundary;
    boundary->triangle_count = 0;
    for (size_t k = 0; k < fabric->piece_count; k++)
        list_triangles(boundary, &fabric->pieces[k]);
    FFX_TRY(FFX_RESERVE(fabric->context, fabric->group.run.start, boundary->vertex_count));
    ffx_cloth_vector *rest = fabric->group.run.start; /* It is scratch between runs. */
    FFX_TRY(FFX_RESERVE(fabric->context, boundary->sweeps, boundary->triangle_count));
    ffx_cloth_group_spread_out(&fabric->group, rest);
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        const ffx_triangle face = boundary->triangles[t];
        const ffx_facet facet = {{rest[face.a].xyz, rest[face.b].xyz, rest[face.c].xyz}};
        boundary->sweeps[t] = ffx_facet_bounds(&facet);
    }
    return ffx_bvh_build(fabric->context, &boundary->tree, boundary->sweeps,
                         boundary->triangle_count);
}

static void show_surface(ffx_boundary *boundary, const ffx_fabric_piece *piece)
{
    const ffx_cloth *cloth = piece->cloth;
    for (size_t a = 0; a < cloth->vertex_count; a++)
        boundary->inverse_mass[piece->first_vertex + a] = cloth->position[a].w;
    show_vertices(boundary, piece);
}

ffx_status ffx_fabric_open_step(ffx_fabric *fabric, float sample_spacing, float friction)
{
    ffx_boundary *boundary = &fabric->boundary;
    fabric->sample_spacing = sample_spacing;
    fabric->seconds = 0;
    boundary->friction = friction;
    boundary->sampled = sample_spacing > 0;
    boundary->sample_count = 0;
    boundary->tally = (ffx_boundary_tally){0};
    boundary->stable_substep = INFINITY;
    for (size_t k = 0; k < fabric->piece_count; k++)
        ffx_cloth_open_step(fabric->pieces[k].cloth); /* Whatever fails, no old stats may stay. */
    ffx_cloth_group_clear(&fabric->group, fabric->context);
    for (size_t k = 0; k < fabric->piece_count; k++) {
        ffx_cloth *cloth = fabric->pieces[k].cloth;
        FFX_TRY(ffx_cloth_group_add(&fabric->group, cloth));
        boundary->stable_substep = fmin(boundary->stable_substep, cloth->stable_substep);
    }
    return FFX_OK;
}

ffx_status ffx_fabric_begin_step(ffx_fabric *fabric, double dt)
{
    ffx_boundary *boundary = &fabric->boundary;
    FFX_TRY(reserve_surface(fabric));
    if (boundary->tree.node_count == 0)
        FFX_TRY(shape_tree(fabric));
    FFX_TRY(ffx_cloth_group_begin_step(&fabric->group, dt));
    boundary->operations = &operations;
    boundary->colliders = NULL;
    boundary->domain = (ffx_box){v3_all(-INFINITY), v3_all(INFINITY)};
    for (size_t k = 0; k < fabric->piece_count; k++) {
        ffx_cloth_begin_step(fabric->pieces[k].cloth);
        show_surface(boundary, &fabric->pieces[k]);
    }
    return FFX_OK;
}

void ffx_fabric_end_step(ffx_fabric *fabric)
{
    ffx_cloth_group_end_step(&fabric->group);
    for (size_t k = 0; k < fabric->piece_count; k++)
        ffx_cloth_end_step(fabric->pieces[k].cloth);
}
