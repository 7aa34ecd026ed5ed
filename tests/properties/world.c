#include "properties/world.h"

#include "core/context.h"
#include "properties/observe.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_CONTEXTS = 64,
    MEMORY_LIMIT = 12 << 20, /* Keeps extreme arguments cheap. */
    PATIENCE = 8,            /* Progress reports in one call; likewise. */
    UNWRITTEN = 0xff         /* As a float, NaN. */
};

struct world world;

typedef struct slot {
    void *handle;
    uint64_t hash;
    bool given, may_change; /* In this move. */
} slot;

static slot slots[KINDS][SLOTS];

/* A context outlives the caller's hold. It is alive while its allocator has bytes out. */
static struct watched {
    test_allocator allocator;
    ffx_context *context;
    uint64_t limit;
} watched[MAX_CONTEXTS];
static size_t watched_count;

static struct call {
    struct {
        uint8_t *bytes;
        size_t size;
        unsigned kind;
    } outputs[4];
    size_t output_count;
    void *made;
    handle_kind made_kind;
    bool makes;
    int patience;
    double fraction;
    bool cancelled;
    char earlier_message[64];
} call;

void broken(const char *format, ...)
{
    char text[1200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ck_abort_msg("FFX_TEST_SEEDS=%ju, %d threads, move %d, %s gave %d: %s", (uintmax_t)world.seed,
                 world.threads, world.move, world.call, world.status, text);
    abort();
}

/* Handles */

static void destroy(handle_kind kind, void *handle)
{
    switch (kind) {
    case CONTEXT:
        ffx_context_destroy(handle);
        break;
    case MESH:
        ffx_mesh_destroy(handle);
        break;
    case SHAPE:
        ffx_shape_destroy(handle);
        break;
    case PARTICLES:
        ffx_particles_destroy(handle);
        break;
    case EMITTER:
        ffx_emitter_destroy(handle);
        break;
    case FLIP:
        ffx_flip_destroy(handle);
        break;
    case SPH:
        ffx_sph_destroy(handle);
        break;
    case CLOTH:
        ffx_cloth_destroy(handle);
        break;
    case COUPLING:
        ffx_coupling_destroy(handle);
        break;
    case TURBULENCE:
        ffx_turbulence_destroy(handle);
        break;
    case MESHER:
        ffx_mesher_destroy(handle);
        break;
    case PREVIEW:
        ffx_preview_destroy(handle);
        break;
    case CHECKPOINT:
        ffx_checkpoint_destroy(handle);
        break;
    default:
        break;
    }
}

static void vacate(handle_kind kind, slot *place)
{
    destroy(kind, place->handle);
    *place = (slot){0};
}

void destroy_any(handle_kind kind)
{
    vacate(kind, &slots[kind][roll(SLOTS)]);
}

void *handle_at(handle_kind kind, int index)
{
    return slots[kind][index].handle;
}

/* Mostly the same one, so that calls build on each other. The first shape is where the liquid
 * starts, so it makes a poor obstacle. */
static void *take(handle_kind kind, bool may_change)
{
    const uint32_t first = chance(0.4f) ? roll(SLOTS) : kind == SHAPE ? 1 + roll(2) : 0;
    for (uint32_t k = 0; k < SLOTS; k++) {
        slot *place = &slots[kind][(first + k) % SLOTS];
        if (place->handle) {
            place->given = true;
            place->may_change |= may_change;
            if (dice.verbose)
                printf("    handle %d of kind %d\n", (first + k) % SLOTS, kind);
            return place->handle;
        }
    }
    return NULL;
}

static void *required(void *handle)
{
    dice.doomed |= !handle;
    return cheat() ? NULL : handle;
}

void *reading(handle_kind kind)
{
    return required(take(kind, false));
}

void *changing(handle_kind kind)
{
    return required(take(kind, true));
}

void may_change_all(handle_kind kind)
{
    for (int k = 0; k < SLOTS; k++)
        slots[kind][k].given = slots[kind][k].may_change = true;
}

void *optionally_reading(handle_kind kind)
{
    return chance(0.5f) ? take(kind, false) : NULL;
}

ffx_context *any_context(void)
{
    return world.by_default && chance(0.2f) ? NULL : take(CONTEXT, false);
}

void *new_handle(handle_kind kind)
{
    call.makes = true;
    call.made_kind = kind;
    return cheat() ? NULL : &call.made;
}

void *newest_handle(void)
{
    return call.made;
}

static void adopt(handle_kind kind, void *handle)
{
    slot *place = slots[kind];
    while (place->handle && place < slots[kind] + SLOTS - 1)
        place++;
    if (place->handle)
        place = &slots[kind][roll(SLOTS)];
    vacate(kind, place);
    *place = (slot){.handle = handle, .given = true, .may_change = true};
    if (kind == CONTEXT)
        watched[watched_count++].context = handle;
    if (dice.verbose)
        printf("    made handle %td of kind %d\n", place - slots[kind], kind);
}

static uint32_t substeps_of(const ffx_cloth *cloth)
{
    ffx_cloth_stats stats;
    must(ffx_cloth_get_stats(cloth, &stats, sizeof stats));
    return stats.substeps;
}

/* Later calls would take too long with it. */
static bool is_unwieldy(handle_kind kind, const void *handle)
{
    return (kind == PARTICLES && ffx_particles_count(handle) > (world.crowded ? 6000 : 800)) ||
           (kind == MESH && ffx_mesh_triangle_count(handle) > 600) ||
           (kind == CLOTH && (ffx_cloth_vertex_count(handle) > 50 || substeps_of(handle) > 2000));
}

static void discard(handle_kind kind, slot *place)
{
    for (int k = 0; kind == CLOTH && k < SLOTS; k++)
        ffx_coupling_remove_cloth(slots[COUPLING][k].handle, place->handle);
    vacate(kind, place);
}

/* Contexts */

static int32_t report(void *user, double fraction)
{
    require(user == &call && !call.cancelled);
    require(fraction >= call.fraction && fraction <= 1);
    call.fraction = fraction;
    return call.cancelled = call.patience-- <= 0;
}

void watch_context(ffx_context_config *config)
{
    require(watched_count < MAX_CONTEXTS);
    struct watched *next = &watched[watched_count];
    *next = (struct watched){.limit = MEMORY_LIMIT};
    if (world.needy && chance(0.4f))
        next->limit = (uint64_t)powf(10, uniform(4, 6.5f));
    test_allocator_install(&next->allocator, config);
    config->memory_limit = next->limit;
    config->threads = world.threads;
    config->progress = report;
    config->progress_user = &call;
}

static void keep_a_context(void)
{
    for (int k = 0; k < SLOTS; k++)
        if (slots[CONTEXT][k].handle)
            return;
    ffx_context_config config = test_context_config();
    watch_context(&config);
    must(ffx_context_create(&config, &watched[watched_count].context));
    slots[CONTEXT][0].handle = watched[watched_count++].context;
}

/* Looking at the handles takes memory too. */
static void lift_limits(bool lifted)
{
    for (size_t c = 0; c < watched_count; c++)
        if (watched[c].allocator.bytes > 0)
            watched[c].context->config.memory_limit = lifted ? 0 : watched[c].limit;
}

/* Returns the allocations that were refused in this call. */
static size_t settle_books(void)
{
    size_t refusals = 0;
    for (struct watched *w = watched; w <= watched + watched_count && w < watched + MAX_CONTEXTS;
         w++) {
        refusals += w->allocator.refusals;
        w->allocator.refusals = w->allocator.refusing = 0;
        if (!w->context || w->allocator.bytes == 0)
            continue;
        const uint64_t used = w->context->memory_used;
        require(used <= w->limit);
        require(w->context->gpu || used + sizeof *w->context == w->allocator.bytes);
    }
    return refusals;
}

/* Calls */

void *output(size_t bytes, unsigned kind)
{
    if (kind & OPTIONAL ? chance(0.2f) : bytes > 0 && cheat())
        return NULL;
    call.outputs[call.output_count].size = bytes;
    call.outputs[call.output_count].kind = kind;
    return call.outputs[call.output_count++].bytes = memset(block_of(bytes), UNWRITTEN, bytes);
}

void prepare_call(void)
{
    /* A solver reports each substep, and the others each of their stages. */
    const bool solver = strstr(world.call, "_step") && !strstr(world.call, "turbulence");
    call.patience = chance(0.1f) ? (int)roll(1u << roll(6)) : solver ? PATIENCE : 10 * PATIENCE;
    const size_t refused = world.needy && chance(0.3f) ? 1 + roll(1u << roll(8)) : 0;
    for (size_t c = 0; refused && c < watched_count; c++)
        watched[c].allocator.refusing = watched[c].allocator.requests + refused;
    ffx_context_defaults(NULL, 0); /* Leaves a message of which no move's call is the author. */
    snprintf(call.earlier_message, sizeof call.earlier_message, "%s", ffx_last_error());
}

static void judge_outputs(bool succeeded)
{
    if (on_device() && world.status == FFX_ERROR_MEMORY)
        return; /* A save fetches each handle as it comes to it. */
    for (size_t k = 0; k < call.output_count; k++) {
        const uint8_t *bytes = call.outputs[k].bytes;
        const size_t size = call.outputs[k].size;
        for (size_t i = 0; !succeeded && i < size; i++)
            if (bytes[i] != UNWRITTEN)
                broken("it failed, but wrote byte %zu of an output", i);
        if (succeeded && call.outputs[k].kind & FLOATS)
            require_finite("an output", bytes, size);
        if (!(call.outputs[k].kind & VARYING))
            world.result = fold(world.result, bytes, size);
    }
}

bool judge(ffx_status status)
{
    world.status = status;
    if (dice.verbose && status != FFX_OK)
        printf("    %s\n", ffx_last_error());
    require(status <= FFX_ERROR_DEVICE);
    if (status == FFX_OK && dice.doomed)
        broken("it accepts an argument that the header forbids");
    if (status == FFX_OK ? strcmp(ffx_last_error(), call.earlier_message) != 0
                         : !last_error_names(world.call))
        broken("the message is \"%s\"", ffx_last_error());
    require(call.cancelled == (status == FFX_ERROR_CANCELLED));
    if (settle_books() > 0 && status != FFX_ERROR_MEMORY)
        broken("an allocation was refused");
    judge_outputs(status == FFX_OK);
    require(!call.makes || (status == FFX_OK) == (call.made != NULL));
    if (call.made)
        adopt(call.made_kind, call.made);
    return status == FFX_OK;
}

static void inspect(bool all, bool changes_allowed)
{
    lift_limits(true);
    for (handle_kind kind = 0; kind < KINDS; kind++)
        for (slot *place = slots[kind]; place < slots[kind] + SLOTS; place++) {
            if (place->handle && (all || place->given)) {
                const uint64_t hash = observe(kind, place->handle);
                if (hash != place->hash && !(changes_allowed && place->may_change))
                    broken("handle %td of kind %d has changed", place - slots[kind], kind);
                place->hash = hash;
                world.result = fold(world.result, &hash, sizeof hash);
                if (is_unwieldy(kind, place->handle))
                    discard(kind, place);
            }
            place->given = place->may_change = false;
        }
    lift_limits(false);
}

void world_begin_move(const char *name)
{
    keep_a_context();
    call = (struct call){0};
    dice.doomed = false;
    world.call = name;
    world.status = FFX_OK;
    world.result = 0;
    if (dice.verbose)
        printf("%d %s\n", world.move, name);
}

void world_end_move(void)
{
    /* Only a step may fail and have come part of the way. A drawing may be left half done. */
    const bool partial = strstr(world.call, "_step") || strstr(world.call, "_draw");
    const bool refused =
        world.status == FFX_ERROR_ARGUMENT || world.status == FFX_ERROR_UNSUPPORTED;
    inspect(false, world.status == FFX_OK || (partial && !refused));
    free_blocks();
}

void world_audit(void)
{
    inspect(true, false);
}

void world_end(void)
{
    world.call = "the end";
    world_audit();
    /* A stride that shares no factor with their number visits every slot. */
    const uint32_t count = KINDS * SLOTS, stride = 41 + 2 * roll(2), first = roll(count);
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t at = (first + k * stride) % count;
        vacate(at / SLOTS, &slots[at / SLOTS][at % SLOTS]);
    }
    for (size_t c = 0; c < MAX_CONTEXTS; c++)
        if (watched[c].allocator.bytes > 0)
            broken("%zu bytes have leaked", watched[c].allocator.bytes);
    memset(watched, 0, sizeof watched);
    watched_count = 0;
}
