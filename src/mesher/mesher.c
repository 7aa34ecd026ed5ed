/* The mesher's public calls, except for the build. */
#include "mesher/mesher.h"

#include "core/accessors.h"
#include "exec/context.h"

static const char *const stage_names[] = {
    [FFX_MESHER_TILES] = "tiles",
    [FFX_MESHER_SPLAT] = "splat",
    [FFX_MESHER_LEVEL] = "level",
    [FFX_MESHER_THIN] = "thin",
    [FFX_MESHER_CLASSIFY] = "classify",
    [FFX_MESHER_CONTOUR] = "contour",
    [FFX_MESHER_CARRY] = "carry",
    [FFX_MESHER_RIPPLES] = "ripples",
    NULL,
};

static const ffx_mesher_config default_config = {
    .size = sizeof(ffx_mesher_config),
    .smoothing = 1,
};

ffx_status ffx_mesher_read_config(ffx_mesher_config *ours, const ffx_mesher_config *theirs)
{
    *ours = default_config;
    FFX_TRY(ffx_struct_read("config", ours, sizeof *ours, theirs));
    if (ffx_mesher_has_domain(ours))
        FFX_TRY(ffx_check_box("domain", ours->domain, 3));
    FFX_TRY(ffx_check_not_negative("cell_size", ours->cell_size));
    FFX_TRY(ffx_check_enum("attributes", ours->attributes, 2, "0 or 1"));
    return ffx_check_range("smoothing", ours->smoothing, 0, 4);
}

FFX_DEFINE_CONFIG_CALLS(mesher, default_config)

ffx_status ffx_mesher_create(ffx_context *context, const ffx_mesher_config *config,
                             ffx_mesher **mesher)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(mesher);
    ffx_mesher_config checked;
    FFX_TRY(ffx_mesher_read_config(&checked, config));
    ffx_mesher *made = ffx_handle_create(context, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    made->config = checked;
    ffx_cubes_derive(made->cubes);
    *mesher = made;
    return FFX_OK;
}

void ffx_mesher_destroy(ffx_mesher *mesher)
{
    if (!mesher || !ffx_handle_release(&mesher->handle))
        return;
    ffx_colliders_free(&mesher->walls.colliders);
    ffx_colliders_free(&mesher->walls.shells);
    ffx_mesher_free_tiles(mesher);
    ffx_ripples_free(&mesher->ripples);
    ffx_handle_free(&mesher->handle);
}

FFX_DEFINE_SET_CONFIG_CALL(mesher)

static ffx_colliders *list_for(ffx_mesher *mesher, const ffx_shape *shape)
{
    const ffx_posed_shape posed = ffx_posed_shape_of(shape, 3);
    return ffx_posed_is_shell(&posed) ? &mesher->walls.shells : &mesher->walls.colliders;
}

ffx_status ffx_mesher_add_collider(ffx_mesher *mesher, ffx_shape *shape)
{
    FFX_ENTER();
    FFX_REQUIRE(mesher);
    FFX_REQUIRE(shape);
    return ffx_colliders_add(mesher->handle.context, list_for(mesher, shape), shape);
}

ffx_status ffx_mesher_remove_collider(ffx_mesher *mesher, const ffx_shape *shape)
{
    FFX_ENTER();
    FFX_REQUIRE(mesher);
    FFX_REQUIRE(shape);
    return ffx_colliders_remove(list_for(mesher, shape), shape);
}

FFX_DEFINE_STATS_CALL(mesher)
FFX_DEFINE_STAGE_CALLS(mesher, stage_names)
