/* Builds a cloth's arrays and tables from its mesh and its welds. */
#include "cloth/mesh/tables.h"

#include "cloth/cloth_device.h"
#include "core/memory.h"
#include "exec/context.h"

/* A vertex that has only degenerate triangles still needs a mass: this fraction of the mean. */
#define LEAST_AREA_SHARE 1e-3
/* Bounds on the mean area of a vertex, in m^2. Beyond them, masses and their inverses leave a
 * float's range. */
#define LEAST_MEAN_AREA 1e-16
#define GREATEST_MEAN_AREA 1e16

static ffx_status allocate_packed(ffx_cloth *cloth)
{
    ffx_context *context = cloth->handle.context;
    const size_t packed_count = cloth->springs.block_count * FFX_GROUP;
    FFX_TRY(
        ffx_packed_vertices_build(context, &cloth->packed, &cloth->springs, cloth->vertex_count));
    FFX_TRY(FFX_RESERVE(context, cloth->tethers.pin, packed_count));
    return FFX_RESERVE(context, cloth->tethers.length, packed_count);
}

static ffx_status allocate_arrays(ffx_cloth *cloth, size_t triangle_count)
{
    ffx_context *context = cloth->handle.context;
    const size_t count = cloth->vertex_count, records = count + 1;
    FFX_TRY(FFX_RESERVE(context, cloth->position, records));
    FFX_TRY(FFX_RESERVE(context, cloth->velocity, records));
    FFX_TRY(FFX_RESERVE(context, cloth->load, records));
    FFX_TRY(FFX_RESERVE(context, cloth->applied_force, count));
    FFX_TRY(FFX_RESERVE(context, cloth->given_force, count));
    FFX_TRY(FFX_RESERVE(context, cloth->pin_targets, count));
    FFX_TRY(FFX_RESERVE(context, cloth->residual, records));
    FFX_TRY(FFX_RESERVE(context, cloth->reaction, count));
    FFX_TRY(FFX_RESERVE(context, cloth->saved_position, count));
    FFX_TRY(FFX_RESERVE(context, cloth->saved_velocity, count));
    FFX_TRY(FFX_RESERVE(context, cloth->mass, count));
    FFX_TRY(FFX_RESERVE(context, cloth->area, count));
    FFX_TRY(FFX_RESERVE(context, cloth->pinned, count));
    FFX_TRY(FFX_RESERVE(context, cloth->tethers.of_vertex, count));
    FFX_TRY(FFX_RESERVE(context, cloth->tethers.queue, count));
    FFX_TRY(FFX_RESERVE(context, cloth->tethers.queued, count));
    return FFX_RESERVE(context, cloth->air_force, triangle_count + FFX_GROUP);
}

/* Gives each vertex a third of the area of its triangles. */
static ffx_status lump_areas(ffx_cloth *cloth)
{
    const ffx_cloth_topology *topology = &cloth->topology;
    const uint32_t *start = topology->corners.start;
    double total = 0;
    for (size_t t = 0; t < topology->triangle_count; t++)
        total += topology->rest_area[t];
    const double mean = total / (double)(cloth->vertex_count - cloth->welds.copy_count);
    if (!(mean >= LEAST_MEAN_AREA && mean <= GREATEST_MEAN_AREA))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "mesh has an area of %g m^2 a vertex, but cloth needs between %g and %g; "
                        "give it triangles that are not all degenerate, in metres",
                        mean, LEAST_MEAN_AREA, GREATEST_MEAN_AREA);

    for (size_t i = 0; i < cloth->vertex_count; i++) {
        double area = 0;
        for (uint32_t k = start[i]; k < start[i + 1]; k++)
            area += topology->rest_area[topology->corners.order[k] / 3];
        if (start[i] < start[i + 1])
            cloth->area[i] = (float)fmax(area / 3, LEAST_AREA_SHARE * mean);
    }
    return FFX_OK;
}

/* The source as the cloth has it: without the repeated faces, and with the faces' corners at their
 * representatives. `rest_triangles` gets the same faces before any sewing. */
static ffx_status weld_mesh(const ffx_cloth *cloth, ffx_mesh **welded,
                            ffx_triangle **rest_triangles)
{
    ffx_context *context = cloth->handle.context;
    const ffx_mesh *source = cloth->source;
    const ffx_cloth_welds *welds = &cloth->welds;
    const size_t count = source->triangle_count - welds->repeat_count;
    FFX_TRY(ffx_mesh_allocate(context, source->vertex_count, count, welded));
    FFX_TRY(FFX_RESERVE(context, *rest_triangles, count));
    ffx_mesh *mesh = *welded;
    if (source->opens_quad)
        FFX_TRY(FFX_RESERVE(context, mesh->opens_quad, count));
    if (welds->copy_count == 0 && welds->repeat_count == 0)
        mesh->grid_columns = source->grid_columns;
    for (size_t i = 0; i < source->vertex_count; i++)
        mesh->vertices[i] = welds->sewn_shape ? welds->sewn_shape[i] : source->vertices[i];
    for (size_t t = 0, kept = 0; t < source->triangle_count; t++) {
        if (welds->is_repeat[t])
            continue;
        if (source->opens_quad)
            mesh->opens_quad[kept] = source->opens_quad[t] && !welds->is_repeat[t + 1];
        (*rest_triangles)[kept] = ffx_triangle_mapped(source->triangles[t], welds->original);
        mesh->triangles[kept++] = ffx_triangle_mapped(source->triangles[t], welds->representative);
    }
    return FFX_OK;
}

static ffx_status build_on(ffx_cloth *cloth, const ffx_mesh *mesh)
{
    ffx_context *context = cloth->handle.context;
    FFX_TRY(allocate_arrays(cloth, mesh->triangle_count));
    FFX_TRY(ffx_cloth_topology_build(context, &cloth->topology, mesh, cloth->source->vertices));
    FFX_TRY(lump_areas(cloth));
    FFX_TRY(ffx_cloth_patches_build(context, &cloth->patches, &cloth->topology, mesh));
    FFX_TRY(ffx_springs_build(context, &cloth->springs, mesh, &cloth->topology));
    FFX_TRY(ffx_bending_build(context, &cloth->bending, mesh, &cloth->topology, &cloth->springs,
                              cloth->area));
    FFX_TRY(allocate_packed(cloth));
    cloth->tethers.stale = true;
    for (size_t i = 0; i < cloth->vertex_count; i++)
        cloth->position[i].xyz = mesh->vertices[i];
    ffx_cloth_apply_material(cloth);
    return FFX_IF_DEVICE(context->gpu, ffx_gpu_cloth_create(cloth), FFX_OK);
}

ffx_status ffx_cloth_check_budget(const ffx_context *context, size_t vertices, size_t triangles)
{
    return ffx_check_budget(context, UINT64_C(320) * vertices + UINT64_C(190) * triangles);
}

ffx_status ffx_cloth_build(ffx_cloth *cloth)
{
    cloth->vertex_count = cloth->source->vertex_count;
    FFX_TRY(ffx_cloth_check_budget(cloth->handle.context, cloth->vertex_count,
                                   cloth->source->triangle_count - cloth->welds.repeat_count));
    ffx_mesh *welded = NULL;
    ffx_status status = weld_mesh(cloth, &welded, &cloth->topology.rest_triangles);
    if (status == FFX_OK)
        status = build_on(cloth, welded);
    ffx_mesh_destroy(welded);
    return status;
}

ffx_status ffx_cloth_build_variant(const ffx_cloth *cloth, ffx_cloth_welds *welds,
                                   ffx_cloth **variant)
{
    ffx_cloth *made = *variant = ffx_handle_create(cloth->handle.context, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    made->config = cloth->config;
    made->revision = cloth->revision + 1;
    made->source = cloth->source;
    ffx_handle_retain(&made->source->handle);
    FFX_SWAP(made->welds, *welds);
    return ffx_cloth_build(made);
}

void ffx_cloth_adopt_tables(ffx_cloth *cloth, ffx_cloth *variant)
{
    FFX_SWAP(cloth->revision, variant->revision);
    FFX_SWAP(cloth->welds, variant->welds);
    FFX_SWAP(cloth->topology, variant->topology);
    FFX_SWAP(cloth->area, variant->area);
    FFX_SWAP(cloth->patches, variant->patches);
    FFX_SWAP(cloth->springs, variant->springs);
    FFX_SWAP(cloth->bending, variant->bending);
    FFX_SWAP(cloth->tethers, variant->tethers);
    FFX_SWAP(cloth->packed, variant->packed);
    FFX_SWAP(cloth->air_force, variant->air_force);
    FFX_SWAP(cloth->mirror, variant->mirror);
    if (cloth->mirror) {
        cloth->mirror->cloth = cloth;
        variant->mirror->cloth = variant;
    }
    ffx_cloth_apply_material(cloth);
    cloth->last_substep = 0;
    cloth->changes = (ffx_cloth_changes){true, true, true};
}
