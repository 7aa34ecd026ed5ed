/* What the moves share, and those of the context. */
#include "properties/moves.h"

#include <stdio.h>

move moves[MAX_MOVES];
size_t move_count;

const void *pass_config(const void *config, size_t size)
{
    if (cheat())
        return NULL;
    const uint32_t claimed = (uint32_t)struct_size(size);
    const bool older = claimed < size && claimed >= 4 && claimed % 4 == 0;
    if (older && dice.doomed)
        return NULL; /* The wrong field might be cut off. */
    const size_t bytes = older ? claimed : size;
    return memcpy(memcpy(block_of(bytes), config, bytes), &claimed, sizeof claimed);
}

void try_stage_name(const char *(*name_of)(size_t))
{
    const size_t index = amount(0, 24);
    require(name_of(0) && (name_of(index) || !name_of(index | 1)));
}

const char *any_stage(const char *(*name_of)(size_t))
{
    if (cheat())
        return chance(0.5f) ? NULL : "no such stage";
    size_t index = roll(24);
    while (!name_of(index))
        index /= 2;
    return name_of(index);
}

bool was_refused(void)
{
    return world.status == FFX_ERROR_ARGUMENT || world.status == FFX_ERROR_UNSUPPORTED ||
           world.status == FFX_ERROR_CAPACITY;
}

void require_advance(double dt, double advanced)
{
    if (world.status == FFX_OK ? fabs(advanced - dt) > 1e-9 * dt
                               : !(advanced >= 0 && advanced < dt + (dt == 0)))
        broken("it advanced by %.17g of %.17g s", advanced, dt);
}

MOVE(ffx_version, 1)
{
    char expected[32];
    snprintf(expected, sizeof expected, "%d.%d.%d", FFX_VERSION_MAJOR, FFX_VERSION_MINOR,
             FFX_VERSION_PATCH);
    require(strcmp(ffx_version(), expected) == 0);
}

MOVE(ffx_last_error, 1)
{
    require(strlen(ffx_last_error()) < 1024);
}

MOVE(ffx_device_count, 1)
{
    require((ffx_device_count() > 0) == on_device());
}

FILLS(ffx_device_get_info, ffx_device_info, BYTES, amount(0, 1), );
FILLS(ffx_context_defaults, ffx_context_config, BYTES, );
FILLS(ffx_context_get_stats, ffx_context_stats, VARYING, reading(CONTEXT), );
FILLS(ffx_context_get_config, ffx_context_config, VARYING, reading(CONTEXT), );
DESTROYS(ffx_context_destroy, CONTEXT);

MOVE(ffx_context_create, 2)
{
    ffx_context_config config = test_context_config();
    watch_context(&config);
    if (chance(0.3f))
        config.device = enumerator(2);
    if (cheat())
        config.simd = chance(0.5f) ? -1 : 4;
    if (cheat())
        config.threads = chance(0.5f) ? -1 : 1025;
    if (cheat())
        config.device_index = chance(0.5f) ? -2 : INT64_MAX;
    if (cheat())
        config.deallocate = NULL;
    if (cheat()) /* It ends within a pointer. */
        config.size = (uint32_t)offsetof(ffx_context_config, deallocate) + 4 + 8 * roll(4);
    CALL(ffx_context_create, cheat() ? NULL : &config, new_handle(CONTEXT));
}
