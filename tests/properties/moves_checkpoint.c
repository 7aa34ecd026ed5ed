/* Checkpoints. */
#include "properties/moves.h"

PLAIN(ffx_checkpoint_create, 2, any_context(), new_handle(CHECKPOINT));
DESTROYS(ffx_checkpoint_destroy, CHECKPOINT);

/* Mostly the name of the kind, so that a save fits other lists too. */
#define LISTS(kind, KIND)                                                                          \
    PLAIN(ffx_checkpoint_add_##kind, 2, changing(CHECKPOINT), chance(0.7f) ? #kind : any_name(),   \
          reading(KIND))

LISTS(particles, PARTICLES);
LISTS(emitter, EMITTER);
LISTS(shape, SHAPE);
LISTS(flip, FLIP);
LISTS(sph, SPH);
LISTS(cloth, CLOTH);
LISTS(coupling, COUPLING);
LISTS(turbulence, TURBULENCE);
LISTS(mesher, MESHER);

MOVE(ffx_checkpoint_set_note, 1)
{
    const size_t size = roll(40);
    const bool missing = size == 0 ? chance(0.5f) : cheat();
    CALL(ffx_checkpoint_set_note, changing(CHECKPOINT),
         missing ? NULL : memset(block_of(size), (int)size, size), size);
}

COUNTS(ffx_checkpoint_note_size, CHECKPOINT);
GETS_ARRAY(ffx_checkpoint_get_note, CHECKPOINT, ffx_checkpoint_note_size, uint8_t, BYTES);
PLAIN(ffx_checkpoint_save, 3, reading(CHECKPOINT), path_ending("ffx"));
PLAIN(ffx_checkpoint_get_size, 1, reading(CHECKPOINT), output(sizeof(size_t), BYTES));

static void may_change_everything(void)
{
    for (handle_kind kind = SHAPE; kind < PREVIEW; kind++)
        may_change_all(kind);
}

MOVE(ffx_checkpoint_restore, 3)
{
    ffx_checkpoint *list = changing(CHECKPOINT);
    const bool fresh = chance(0.3f) && ffx_checkpoint_save(list, "a.new") == FFX_OK;
    may_change_everything();
    CALL(ffx_checkpoint_restore, list, path_ending(fresh ? "new" : chance(0.9f) ? "ffx" : "ply"));
}

/* 0 if it cannot be saved. */
static size_t size_of_save(const ffx_checkpoint *list)
{
    size_t size;
    return ffx_checkpoint_get_size(list, &size) == FFX_OK ? size : 0;
}

MOVE(ffx_checkpoint_save_bytes, 2)
{
    const ffx_checkpoint *list = reading(CHECKPOINT);
    const size_t size = size_of_save(list);
    size_t *written = output(sizeof *written, OPTIONAL);
    if (CALL(ffx_checkpoint_save_bytes, list, output(size, BYTES), room_for(size), written) &&
        written)
        require(*written == size);
}

MOVE(ffx_checkpoint_restore_bytes, 3)
{
    ffx_checkpoint *list = changing(CHECKPOINT);
    const size_t size = size_of_save(list);
    uint8_t *bytes = block_of(size);
    if (ffx_checkpoint_save_bytes(list, bytes, size, NULL) != FFX_OK)
        return;
    if (cheat())
        bytes[roll(size)] ^= 1u << roll(8);
    /* No handle may change, since they are restored to what they are. */
    if (!CALL(ffx_checkpoint_restore_bytes, list, cheat() ? NULL : bytes,
              cheat() ? roll(size) : size))
        require(dice.doomed || world.status == FFX_ERROR_MEMORY);
    world_audit();
}

/* Rollback */

#define LIST(kind, KIND)                                                                           \
    if (handle_at(KIND, k))                                                                        \
    must(ffx_checkpoint_add_##kind(all, (char[]){'a' + (KIND), (char)('0' + k), 0},                \
                                   handle_at(KIND, k)))

bool make_and_undo(const move *chosen)
{
    ffx_checkpoint *all;
    must(ffx_checkpoint_create(NULL, &all));
    for (int k = 0; k < SLOTS; k++) {
        LIST(particles, PARTICLES);
        LIST(emitter, EMITTER);
        LIST(shape, SHAPE);
        LIST(flip, FLIP);
        LIST(sph, SPH);
        LIST(cloth, CLOTH);
        LIST(coupling, COUPLING);
        LIST(turbulence, TURBULENCE);
        LIST(mesher, MESHER);
    }
    const size_t size = size_of_save(all); /* None if a collider has been given up. */
    ffx_status status = FFX_OK;
    if (size > 0) {
        void *bytes = malloc(size);
        must(ffx_checkpoint_save_bytes(all, bytes, size, NULL));
        const struct dice before = dice;
        world_begin_move(chosen->name);
        chosen->make();
        free_blocks();
        dice = before;
        status = ffx_checkpoint_restore_bytes(all, bytes, size);
        if (status != FFX_OK && status != FFX_ERROR_MEMORY)
            broken("%s", ffx_last_error());
        free(bytes);
    }
    ffx_checkpoint_destroy(all);
    return status == FFX_OK;
}
