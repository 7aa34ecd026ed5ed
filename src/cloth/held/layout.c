/* Lays a run's contacts out in rows and batches. */
#include "cloth/held/batches.h"

#include "cloth/held/kind_math.h"
#include "core/memory.h"

#include <string.h>

static void set_lane(float columns[3][FFX_GROUP], size_t lane, ffx_vec3 vector)
{
    columns[0][lane] = vector.x;
    columns[1][lane] = vector.y;
    columns[2][lane] = vector.z;
}

static void fill_lane(ffx_held_lanes *lanes, size_t lane, const ffx_cloth_run *run, uint32_t index)
{
    const ffx_cloth_contact *contact = &run->contacts[index];
    set_lane(lanes->normal, lane, contact->normal);
    set_lane(lanes->velocity, lane, contact->velocity);
    lanes->separation[lane] =
        ffx_held_separation(contact->kind, ffx_contact_is_two_way(contact), contact->separation);
    lanes->friction[lane] = contact->friction;
    lanes->share[lane] = ffx_held_share(contact->kind);
    lanes->push[lane] =
        ffx_push_speed(contact->kind, ffx_contact_is_two_way(contact), run->thickness);
    lanes->contact[lane] = index + 1;
}

/* Rows */

ffx_status ffx_held_rows_lay_out(ffx_held_rows *rows, const ffx_cloth_run *run,
                                 const ffx_cloth_member *member, const uint32_t *contacts,
                                 size_t count)
{
    rows->count = 0;
    if (count == 0)
        return FFX_OK;
    const size_t blocks = member->cloth->springs.block_count;
    const uint32_t *index_of = member->cloth->packed.index_of;
    FFX_TRY(FFX_RESERVE(run->context, rows->start, blocks + 1));
    FFX_TRY(FFX_RESERVE(run->context, rows->filled, blocks * FFX_GROUP));
    memset(rows->start, 0, (blocks + 1) * sizeof *rows->start);
    memset(rows->filled, 0, blocks * FFX_GROUP * sizeof *rows->filled);
    for (size_t k = 0; k < count; k++) {
        const uint32_t p = index_of[run->contacts[contacts[k]].vertex[0] - member->first];
        uint32_t *needed = &rows->start[p / FFX_GROUP];
        *needed = (uint32_t)max_z(++rows->filled[p], *needed);
    }
    const size_t total = ffx_prefix_sum(run->context, rows->start, blocks + 1);
    FFX_TRY(FFX_RESERVE(run->context, rows->items, total));
    memset(rows->items, 0, total * sizeof *rows->items);
    for (size_t k = 0; k < count; k++) {
        const uint32_t p = index_of[run->contacts[contacts[k]].vertex[0] - member->first];
        const size_t row = rows->start[p / FFX_GROUP] + --rows->filled[p];
        fill_lane(&rows->items[row], p % FFX_GROUP, run, contacts[k]);
    }
    rows->count = total;
    return FFX_OK;
}

void ffx_held_rows_free(ffx_held_rows *rows)
{
    ffx_free(rows->items);
    ffx_free(rows->start);
    ffx_free(rows->filled);
}

/* Batches */

enum {
    MOST_OPEN = 32 /* Batches that are being filled at once. */
};

typedef struct layout {
    ffx_held_batches *batches;
    const ffx_cloth_run *run;
    uint32_t open;             /* A bit for each slot that has a batch. */
    uint32_t slots[MOST_OPEN]; /* Indices of batches. */
    uint32_t body;             /* That of all open batches. */
} layout;

static uint32_t node_of(const layout *now, uint32_t vertex)
{
    ffx_held_batches *batches = now->batches;
    if (batches->node_of[vertex])
        return batches->node_of[vertex];
    const ffx_cloth_member *member = &now->run->members[now->run->member_of[vertex]];
    const ffx_packed_vertices *packed = &member->cloth->packed;
    const size_t p = packed->index_of[vertex - member->first], node = batches->node_count++;
    const bool interleaved = member->cloth->springs.blocks_per_row > 0;
    const size_t x = interleaved ? p / FFX_GROUP * FFX_BLOCK_FLOATS + p % FFX_GROUP : 4 * p;
    batches->nodes[node] = (ffx_held_node){packed->velocity + x, packed->displacement + x,
                                           interleaved ? FFX_GROUP : 1, vertex};
    batches->velocity[node].w = now->run->start[vertex].w;
    batches->taken[node] = 0;
    return batches->node_of[vertex] = (uint32_t)node;
}

static void close_slot(layout *now, int slot)
{
    ffx_held_batch *batch = &now->batches->items[now->slots[slot]];
    for (size_t k = 0; k < batch->corners; k++)
        for (size_t lane = 0; lane < FFX_GROUP; lane++)
            now->batches->taken[batch->node[k][lane]] &= ~(1u << slot);
    now->open &= ~(1u << slot);
}

static void close_all(layout *now)
{
    while (now->open)
        close_slot(now, __builtin_ctz(now->open));
}

/* Makes the open batches those of a collider with mass, or of none for NULL. */
static ffx_status turn_to_body(layout *now, ffx_collider *collider)
{
    ffx_held_batches *batches = now->batches;
    if (collider == (now->body ? batches->bodies[now->body - 1].collider : NULL))
        return FFX_OK;
    close_all(now);
    now->body = 0;
    if (!collider)
        return FFX_OK;
    while (now->body < batches->body_count && batches->bodies[now->body].collider != collider)
        now->body++;
    if (now->body++ < batches->body_count)
        return FFX_OK;
    FFX_TRY(FFX_GROW(now->run->context, batches->bodies, batches->body_count + 1));
    batches->bodies[batches->body_count++] =
        (ffx_held_body){.collider = collider,
                        .response = ffx_held_response_of(collider),
                        .velocity = ffx_collider_velocity_gain(collider)};
    return FFX_OK;
}

/* Finds an open batch that is not among those `taken`, or opens one. */
static ffx_status find_slot(layout *now, uint32_t taken, int *slot)
{
    ffx_held_batches *batches = now->batches;
    if (now->open & ~taken) {
        *slot = __builtin_ctz(now->open & ~taken);
        return FFX_OK;
    }
    if (now->open == UINT32_MAX)
        close_slot(now, (int)(batches->count % MOST_OPEN));
    *slot = __builtin_ctz(~now->open);
    FFX_TRY(FFX_GROW(now->run->context, batches->items, batches->count + 1));
    batches->items[batches->count] = (ffx_held_batch){.body = now->body};
    now->slots[*slot] = (uint32_t)batches->count++;
    now->open |= 1u << *slot;
    return FFX_OK;
}

static ffx_status place_contact(layout *now, uint32_t index)
{
    ffx_held_batches *batches = now->batches;
    const ffx_cloth_contact *contact = &now->run->contacts[index];
    FFX_TRY(turn_to_body(now, ffx_contact_is_two_way(contact) ? contact->collider : NULL));
    uint32_t nodes[4], taken = 0, corners = 0;
    float weights[4];
    for (uint32_t k = 0; k < contact->count; k++)
        if (contact->weight[k] != 0) {
            weights[corners] = contact->weight[k];
            nodes[corners] = node_of(now, contact->vertex[k]);
            taken |= batches->taken[nodes[corners++]];
        }
    int slot;
    FFX_TRY(find_slot(now, taken, &slot));

    ffx_held_batch *batch = &batches->items[now->slots[slot]];
    const size_t lane = batch->count++;
    fill_lane(&batch->lanes, lane, now->run, index);
    for (uint32_t k = 0; k < corners; k++) {
        batch->node[k][lane] = nodes[k];
        batch->weight[k][lane] = weights[k];
        batches->taken[nodes[k]] |= 1u << slot;
    }
    batch->corners = (uint32_t)max_z(corners, batch->corners);
    batch->mass[lane] = contact->mass;
    if (now->body) {
        set_lane(batch->arm, lane, v3_sub(contact->point, contact->collider->posed.position));
        batches->bodies[now->body - 1].contact_count++;
    }
    if (batch->count == FFX_GROUP)
        close_slot(now, slot);
    return FFX_OK;
}

/* Each contact gets its share of a body's mass (Tonge et al. 2012). Otherwise the first would take
 * all the momentum of a light body. */
static void split_body_masses(const ffx_held_batches *batches)
{
    for (ffx_held_batch *batch = batches->items; batch < batches->items + batches->count; batch++)
        for (size_t lane = 0; batch->body && lane < batch->count; lane++) {
            const ffx_held_body *body = &batches->bodies[batch->body - 1];
            const ffx_vec3 arm = v3(batch->arm[0][lane], batch->arm[1][lane], batch->arm[2][lane]);
            const float share =
                (float)body->contact_count * ffx_inverse_mass_at(&body->response, arm);
            batch->mass[lane] = 1 / (1 / batch->mass[lane] + share);
        }
}

ffx_status ffx_held_batches_lay_out(ffx_held_batches *batches, const ffx_cloth_run *run,
                                    const uint32_t *contacts, size_t count)
{
    batches->count = batches->body_count = 0;
    if (count == 0)
        return FFX_OK;
    const size_t most_nodes = run->vertex_count + 1;
    FFX_TRY(FFX_RESERVE(run->context, batches->nodes, most_nodes));
    FFX_TRY(FFX_RESERVE(run->context, batches->velocity, most_nodes));
    FFX_TRY(FFX_RESERVE(run->context, batches->displacement, most_nodes));
    FFX_TRY(FFX_RESERVE(run->context, batches->taken, most_nodes));
    FFX_TRY(FFX_RESERVE(run->context, batches->node_of, run->vertex_count));
    batches->node_count = 1;
    batches->velocity[0] = (ffx_vec4){0};

    layout now = {.batches = batches, .run = run};
    ffx_status status = FFX_OK;
    for (size_t k = count; k-- > 0 && status == FFX_OK;)
        if (run->contacts[contacts[k]].mass > 0)
            status = place_contact(&now, contacts[k]);
    split_body_masses(batches);
    for (size_t node = 1; node < batches->node_count; node++)
        batches->node_of[batches->nodes[node].vertex] = 0;
    return status;
}

void ffx_held_batches_free(ffx_held_batches *batches)
{
    void *const arrays[] = {batches->items,       batches->nodes,   batches->bodies,
                            batches->velocity,    batches->node_of, batches->taken,
                            batches->displacement};
    for (size_t k = 0; k < FFX_COUNT_OF(arrays); k++)
        ffx_free(arrays[k]);
}
