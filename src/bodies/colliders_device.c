/* Copies the host's structs into one buffer, and turns their pointers into links. */
#include "bodies/colliders_device.h"

#include "bodies/morph.h"
#include "core/memory.h"
#include "geometry/sdf/field.h"

#include <string.h>

#define COLLIDER_BYTES offsetof(ffx_collider, last_sweep.start)

/* Places are in bytes, and 0 stands for none. */
typedef struct ffx_lodging {
    size_t geometry, mesh_query;
    bool deformed;               /* Its skin has room for a morph's. */
    const ffx_mesh_query *shown; /* The one that lies there. */
    uint64_t deformations, placements;
} ffx_lodging;

/* Goes through the geometry twice: without a buffer to measure it, and then to write it. */
typedef struct packer {
    const ffx_buffer *buffer;
    size_t end;
} packer;

/* A struct that is being copied: where it is on the host, and where it will be. */
typedef struct parcel {
    void *copy;
    size_t place;
} parcel;

static size_t claim(packer *to, size_t bytes)
{
    const size_t place = to->end;
    to->end += (bytes + sizeof(ffx_vec4) - 1) / sizeof(ffx_vec4) * sizeof(ffx_vec4);
    return place;
}

static void put(const packer *to, size_t place, size_t bytes, const void *from)
{
    if (to->buffer)
        ffx_buffer_write(*to->buffer, place, bytes, from);
}

static void set_link(parcel owner, void *member, size_t target)
{
    const size_t own = owner.place + (size_t)((char *)member - (char *)owner.copy);
    const int64_t link = target ? (int64_t)target - (int64_t)own : 0;
    memcpy(member, &link, sizeof(void *));
}

/* Sends the array that a member of the parcel points at, and leaves a link there. */
static void pack_array(packer *to, parcel owner, void *member, size_t bytes)
{
    const void *array;
    memcpy(&array, member, sizeof array);
    const size_t place = claim(to, bytes);
    if (array)
        put(to, place, bytes, array);
    set_link(owner, member, array ? place : 0);
}

#define PACK(to, owner, member, count) pack_array(to, owner, &(member), (count) * sizeof *(member))

static void pack_hull(packer *to, parcel owner, ffx_oriented_mesh *oriented)
{
    PACK(to, owner, oriented->facets, oriented->count);
    PACK(to, owner, oriented->bvh.nodes, oriented->bvh.node_count);
    oriented->triangles = NULL;
    oriented->bvh.order = NULL;
    oriented->bvh.nodes4 = NULL;
}

static size_t pack_field(packer *to, ffx_field field)
{
    const parcel own = {&field, claim(to, sizeof field)};
    const size_t x = field.size[0], y = field.size[1], z = field.size[2];
    size_t bricks = 0;
    for (size_t k = 0; k < x * y * z; k++)
        bricks += field.slots[k] < FFX_FIELD_CURVED;
    PACK(to, own, field.corners, (x + 1) * (y + 1) * (z + 1));
    PACK(to, own, field.slots, x * y * z);
    PACK(to, own, field.bricks, bricks);
    pack_hull(to, own, &field.oriented);
    pack_hull(to, own, &field.exposed);
    put(to, own.place, sizeof field, &field);
    return own.place;
}

static size_t pack_skin(packer *to, ffx_mesh_query mesh_query, bool deformed)
{
    const parcel own = {&mesh_query, claim(to, sizeof mesh_query)};
    const int *size = mesh_query.survey.size;
    pack_hull(to, own, &mesh_query.oriented);
    PACK(to, own, mesh_query.survey.cells, deformed ? 0 : (size_t)size[0] * size[1] * size[2]);
    PACK(to, own, mesh_query.earlier, deformed ? mesh_query.oriented.count : 0);
    PACK(to, own, mesh_query.velocities, deformed ? mesh_query.oriented.count : 0);
    put(to, own.place, sizeof mesh_query, &mesh_query);
    return own.place;
}

static bool is_deformed(const ffx_collider *collider)
{
    return collider->shape->model.vertices != NULL;
}

static ffx_lodging lodge(packer *to, const ffx_collider *collider)
{
    const ffx_mesh_query *mesh_query = collider->posed.mesh_query;
    ffx_shape_geometry geometry = *collider->posed.geometry;
    const parcel own = {&geometry, claim(to, sizeof geometry)};
    set_link(own, &geometry.field,
             geometry.field && !mesh_query ? pack_field(to, *geometry.field) : 0);
    put(to, own.place, sizeof geometry, &geometry);
    return (ffx_lodging){.geometry = own.place,
                         .mesh_query =
                             mesh_query ? pack_skin(to, *mesh_query, is_deformed(collider)) : 0,
                         .deformed = is_deformed(collider),
                         .shown = mesh_query,
                         .deformations = collider->shape->deformations,
                         .placements = collider->morph ? collider->morph->placements : 0};
}

static size_t lodge_all(ffx_colliders *colliders, const ffx_buffer *buffer)
{
    packer to = {buffer, 0};
    claim(&to, colliders->count * COLLIDER_BYTES);
    for (size_t i = 0; i < colliders->count; i++)
        colliders->mirror->lodgings[i] = lodge(&to, &colliders->items[i]);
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
    FFX_TRY(FFX_RESERVE(context, mirror->lodgings, mirror->count));
    FFX_TRY(FFX_RESERVE(context, mirror->sent, mirror->count * COLLIDER_BYTES));
    FFX_TRY(FFX_RESERVE(context, mirror->received, mirror->count));
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->loads, mirror->count * sizeof(ffx_collider_load)));
    FFX_TRY(ffx_buffer_reserve(gpu, &mirror->items, lodge_all(colliders, NULL)));
    lodge_all(colliders, &mirror->items);
    return FFX_OK;
}

void ffx_gpu_colliders_destroy(ffx_gpu_colliders *mirror)
{
    if (!mirror)
        return;
    FFX_FREE_BUFFERS(&mirror->items, &mirror->loads);
    ffx_free(mirror->lodgings);
    ffx_free(mirror->sent);
    ffx_free(mirror->received);
    ffx_free(mirror);
}

/* A shape that is deformed for the first time needs other arrays. */
static bool mirror_fits(const ffx_gpu *gpu, const ffx_colliders *colliders)
{
    bool fits = colliders->mirror && colliders->mirror->items.gpu == gpu;
    for (size_t i = 0; fits && i < colliders->count; i++)
        fits = colliders->mirror->lodgings[i].deformed == is_deformed(&colliders->items[i]);
    return fits;
}

static void send_skin(const ffx_gpu_colliders *mirror, const ffx_collider *collider,
                      ffx_lodging *lodging)
{
    const uint64_t placements = collider->morph ? collider->morph->placements : 0;
    if (lodging->shown == collider->posed.mesh_query && lodging->placements == placements &&
        lodging->deformations == collider->shape->deformations)
        return;
    pack_skin(&(packer){&mirror->items, lodging->mesh_query}, *collider->posed.mesh_query, true);
    lodging->shown = collider->posed.mesh_query;
    lodging->placements = placements;
    lodging->deformations = collider->shape->deformations;
}

/* True if it differs from what was last sent. */
static bool restate(const ffx_gpu_colliders *mirror, ffx_collider collider, size_t index)
{
    const parcel own = {&collider, index * COLLIDER_BYTES};
    set_link(own, &collider.posed.geometry, mirror->lodgings[index].geometry);
    set_link(own, &collider.posed.mesh_query, mirror->lodgings[index].mesh_query);
    collider.last_sweep.before.geometry = NULL;
    collider.last_sweep.before.mesh_query = NULL;
    if (!collider.last_sweep.moved) /* So that one at rest is never sent again. */
        collider.last_sweep.seconds = 0;
    const bool differs = memcmp(mirror->sent + own.place, own.copy, COLLIDER_BYTES) != 0;
    memcpy(mirror->sent + own.place, own.copy, COLLIDER_BYTES);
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
        if (mirror->lodgings[i].deformed)
            send_skin(mirror, &colliders->items[i], &mirror->lodgings[i]);
        differs |= restate(mirror, colliders->items[i], i);
    }
    if (differs)
        ffx_buffer_write(mirror->items, 0, colliders->count * COLLIDER_BYTES, mirror->sent);
    return ffx_gpu_status(gpu);
}

ffx_status ffx_gpu_colliders_send(ffx_gpu *gpu, ffx_colliders *colliders)
{
    const ffx_status status = send(gpu, colliders);
    if (status != FFX_OK) { /* Nobody knows how much has arrived. */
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
        ffx_impulse impulse;
        for (int axis = 0; axis < 3; axis++) {
            impulse.linear[axis] = ffx_exact_sum_total(parts + axis);
            impulse.angular[axis] = ffx_exact_sum_total(parts + 3 + axis);
        }
        ffx_collider_apply_impact(&colliders->items[i], &impulse,
                                  ffx_exact_sum_total(parts + FFX_LOAD_MASS));
    }
    return FFX_OK;
}

ffx_status ffx_gpu_colliders_settle(ffx_colliders *colliders)
{
    if (!colliders->mirror || colliders->body_count == 0)
        return FFX_OK;
    FFX_TRY(ffx_gpu_colliders_collect(colliders));
    return ffx_gpu_colliders_send(colliders->mirror->items.gpu, colliders);
}
