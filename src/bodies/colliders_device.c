/* Copies the host's colliders and their geometry into one device buffer, and turns their pointers
 * into the relative ones of math/portable.h. */
#include "bodies/colliders_device.h"

#include "bodies/deforming_mesh.h"
#include "core/memory.h"
#include "geometry/sdf/field.h"

#include <string.h>

#define COLLIDER_BYTES offsetof(ffx_collider, last_sweep.start)

/* Where a collider's geometry lies in the buffer, in bytes. 0 stands for none. */
typedef struct ffx_geometry_offsets {
    size_t geometry, mesh_query;
    bool deformed; /* Its mesh query has room for the arrays of a deforming mesh. */
    const ffx_mesh_query *sent_query;  /* The mesh query that was last sent. */
    uint64_t deformations, placements; /* The shape's and the deforming mesh's counters then. */
} ffx_geometry_offsets;

/* Goes through the geometry twice: without a buffer to measure it, and then to write it. */
typedef struct packer {
    const ffx_buffer *buffer;
    size_t end;
} packer;

/* A copy of a struct on the host, whose pointers are being replaced, and its offset in the
 * buffer. */
typedef struct staging_copy {
    void *copy;
    size_t offset;
} staging_copy;

static size_t reserve_bytes(packer *to, size_t bytes)
{
    const size_t offset = to->end;
    to->end += (bytes + sizeof(ffx_vec4) - 1) / sizeof(ffx_vec4) * sizeof(ffx_vec4);
    return offset;
}

static void put(const packer *to, size_t offset, size_t bytes, const void *from)
{
    if (to->buffer)
        ffx_buffer_write(*to->buffer, offset, bytes, from);
}

static void set_pointer(staging_copy owner, void *member, size_t target)
{
    const size_t staged = owner.offset + (size_t)((char *)member - (char *)owner.copy);
    const int64_t relative = target ? (int64_t)target - (int64_t)staged : 0;
    memcpy(member, &relative, sizeof(void *));
}

/* Sends the array that a member of `owner` points at, and makes the member a relative pointer to
 * it. */
static void pack_array(packer *to, staging_copy owner, void *member, size_t bytes)
{
    const void *array;
    memcpy(&array, member, sizeof array);
    const size_t offset = reserve_bytes(to, bytes);
    if (array)
        put(to, offset, bytes, array);
    set_pointer(owner, member, array ? offset : 0);
}

#define PACK(to, owner, member, count) pack_array(to, owner, &(member), (count) * sizeof *(member))

static void pack_oriented_mesh(packer *to, staging_copy owner, ffx_oriented_mesh *oriented)
{
    PACK(to, owner, oriented->facets, oriented->count);
    PACK(to, owner, oriented->bvh.nodes, oriented->bvh.node_count);
    oriented->triangles = NULL;
    oriented->bvh.order = NULL;
    oriented->bvh.nodes4 = NULL;
}

static size_t pack_field(packer *to, ffx_field field)
{
    const staging_copy staged = {&field, reserve_bytes(to, sizeof field)};
    const size_t x = field.size[0], y = field.size[1], z = field.size[2];
    size_t bricks = 0;
    for (size_t k = 0; k < x * y * z; k++)
        bricks += field.slots[k] < FFX_FIELD_CURVED;
    PACK(to, staged, field.corners, (x + 1) * (y + 1) * (z + 1));
    PACK(to, staged, field.slots, x * y * z);
    PACK(to, staged, field.bricks, bricks);
    pack_oriented_mesh(to, staged, &field.oriented);
    pack_oriented_mesh(to, staged, &field.exposed);
    put(to, staged.offset, sizeof field, &field);
    return staged.offset;
}

static size_t pack_mesh_query(packer *to, ffx_mesh_query mesh_query, bool deformed)
{
    const staging_copy staged = {&mesh_query, reserve_bytes(to, sizeof mesh_query)};
    const int *size = mesh_query.grid.size;
    pack_oriented_mesh(to, staged, &mesh_query.oriented);
    mesh_query.bvh8 = NULL;
    PACK(to, staged, mesh_query.grid.cells, deformed ? 0 : (size_t)size[0] * size[1] * size[2]);
    PACK(to, staged, mesh_query.previous_facets, deformed ? mesh_query.oriented.count : 0);
    PACK(to, staged, mesh_query.velocities, deformed ? mesh_query.oriented.count : 0);
    put(to, staged.offset, sizeof mesh_query, &mesh_query);
    return staged.offset;
}

static bool is_deformed(const ffx_collider *collider)
{
    return collider->shape->mesh.vertices != NULL;
}

static ffx_geometry_offsets pack_geometry(packer *to, const ffx_collider *collider)
{
    const ffx_mesh_query *mesh_query = collider->posed.mesh_query;
    ffx_shape_geometry geometry = *collider->posed.geometry;
    const staging_copy staged = {&geometry, reserve_bytes(to, sizeof geometry)};
    set_pointer(staged, &geometry.field,
                geometry.field && !mesh_query ? pack_field(to, *geometry.field) : 0);
    put(to, staged.offset, sizeof geometry, &geometry);
    return (ffx_geometry_offsets){
        .geometry = staged.offset,
        .mesh_query = mesh_query ? pack_mesh_query(to, *mesh_query, is_deformed(collider)) : 0,
        .deformed = is_deformed(collider),
        .sent_query = mesh_query,
        .deformations = collider->shape->deformations,
        .placements = collider->deforming_mesh ? collider->deforming_mesh->placements : 0};
}

static size_t pack_all_geometry(ffx_colliders *colliders, const ffx_buffer *buffer)
{
    packer to = {buffer, 0};
    reserve_bytes(&to, colliders->count * COLLIDER_BYTES);
    for (size_t i = 0; i < colliders->count; i++)
        colliders->mirror->offsets[i] = pack_geometry(&to, &colliders->items[i]);
    return to.end;
}

static ffx_status create_mirror(ffx_gpu *gpu, ffx_colliders *colliders)
{
    if (sizeof(void *) != sizeof(int64_t))
        return ffx_fail(FFX_ERROR_UNSUPPORTED,
                        "colliders on the device need a 64-bit build of the library");
    ffx_context *context = ffx_gpu_context(gpu);
    ffx_gpu_colliders *mirror = colliders->mirror = ffx_allocate(context, 1, sizeof *mirror);
    if (!mirror)
        return FFX_ERROR_MEMORY;
    mirror->count = (uint32_t)colliders->count;
    FFX_TRY(FFX_RESERVE(context, mirror->offsets, mirror->count));
    FFX_TRY(FFX_RESERVE(context, mirror->sent, mirror->count * COLLIDER_BYTES));
    FFX_TRY(FFX_RESERVE(context, mirror->received, mirror->count));
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->loads, mirror->count * sizeof(ffx_collider_load)));
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->items, pack_all_geometry(colliders, NULL)));
    pack_all_geometry(colliders, &mirror->items);
    return FFX_OK;
}

void ffx_gpu_colliders_destroy(ffx_gpu_colliders *mirror)
{
    if (!mirror)
        return;
    FFX_FREE_BUFFERS(&mirror->items, &mirror->loads);
    ffx_free(mirror->offsets);
    ffx_free(mirror->sent);
    ffx_free(mirror->received);
    ffx_free(mirror);
}

/* A shape that is deformed for the first time needs other arrays. */
static bool mirror_fits(const ffx_gpu *gpu, const ffx_colliders *colliders)
{
    bool fits = colliders->mirror && colliders->mirror->items.gpu == gpu;
    for (size_t i = 0; fits && i < colliders->count; i++)
        fits = colliders->mirror->offsets[i].deformed == is_deformed(&colliders->items[i]);
    return fits;
}

static void send_mesh_query(const ffx_gpu_colliders *mirror, const ffx_collider *collider,
                            ffx_geometry_offsets *offsets)
{
    const uint64_t placements = collider->deforming_mesh ? collider->deforming_mesh->placements : 0;
    if (offsets->sent_query == collider->posed.mesh_query && offsets->placements == placements &&
        offsets->deformations == collider->shape->deformations)
        return;
    pack_mesh_query(&(packer){&mirror->items, offsets->mesh_query}, *collider->posed.mesh_query,
                    true);
    offsets->sent_query = collider->posed.mesh_query;
    offsets->placements = placements;
    offsets->deformations = collider->shape->deformations;
}

/* Writes the collider into mirror->sent as the device needs it. True if that changed anything. */
static bool stage_collider(const ffx_gpu_colliders *mirror, ffx_collider collider, size_t index)
{
    const staging_copy staged = {&collider, index * COLLIDER_BYTES};
    set_pointer(staged, &collider.posed.geometry, mirror->offsets[index].geometry);
    set_pointer(staged, &collider.posed.mesh_query, mirror->offsets[index].mesh_query);
    collider.last_sweep.before.geometry = NULL;
    collider.last_sweep.before.mesh_query = NULL;
    if (!collider.last_sweep.moved) /* So that a collider at rest is never sent again. */
        collider.last_sweep.seconds = 0;
    const bool differs = memcmp(mirror->sent + staged.offset, staged.copy, COLLIDER_BYTES) != 0;
    memcpy(mirror->sent + staged.offset, staged.copy, COLLIDER_BYTES);
    return differs;
}

static ffx_status send(ffx_gpu *gpu, ffx_colliders *colliders)
{
    if (!mirror_fits(gpu, colliders)) {
        ffx_gpu_colliders_destroy(colliders->mirror);
        colliders->mirror = NULL;
        FFX_TRY(create_mirror(gpu, colliders));
    }
    ffx_gpu_colliders *mirror = colliders->mirror;
    bool differs = false;
    for (size_t i = 0; i < colliders->count; i++) {
        if (mirror->offsets[i].deformed)
            send_mesh_query(mirror, &colliders->items[i], &mirror->offsets[i]);
        differs |= stage_collider(mirror, colliders->items[i], i);
    }
    if (differs)
        ffx_buffer_write(mirror->items, 0, colliders->count * COLLIDER_BYTES, mirror->sent);
    return ffx_gpu_status(gpu);
}

ffx_status ffx_gpu_colliders_send(ffx_gpu *gpu, ffx_colliders *colliders)
{
    const ffx_status status = send(gpu, colliders);
    if (status != FFX_OK) { /* The mirror may be partly written, so drop it. */
        ffx_gpu_colliders_destroy(colliders->mirror);
        colliders->mirror = NULL;
    }
    return status;
}

ffx_status ffx_gpu_colliders_collect(ffx_colliders *colliders)
{
    const ffx_gpu_colliders *mirror = colliders->mirror;
    if (!mirror)
        return FFX_OK;
    const size_t bytes = mirror->count * sizeof *mirror->received;
    FFX_TRY(ffx_buffer_read(mirror->loads, 0, bytes, mirror->received));
    ffx_buffer_zero(mirror->loads, 0, bytes);
    for (size_t i = 0; i < mirror->count; i++) {
        const ffx_exact_sum *parts = mirror->received[i].parts;
        ffx_spatial impulse;
        for (int axis = 0; axis < 3; axis++) {
            impulse.linear[axis] = ffx_exact_sum_total(parts + axis);
            impulse.angular[axis] = ffx_exact_sum_total(parts + 3 + axis);
        }
        ffx_collider_apply_impact(&colliders->items[i], &impulse,
                                  ffx_exact_sum_total(parts + FFX_LOAD_MASS));
    }
    return FFX_OK;
}

ffx_status ffx_gpu_colliders_update_bodies(ffx_colliders *colliders)
{
    if (!colliders->mirror || colliders->body_count == 0)
        return FFX_OK;
    FFX_TRY(ffx_gpu_colliders_collect(colliders));
    return ffx_gpu_colliders_send(colliders->mirror->items.gpu, colliders);
}
