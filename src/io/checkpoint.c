/* A checkpoint's list of named handles, and the user's note that is saved with them. */
#include "io/checkpoint.h"

#include "core/memory.h"
#include "exec/context.h"
#include "platform/compiler.h"

#include <stdio.h>
#include <string.h>

ffx_status ffx_checkpoint_create(ffx_context *context, ffx_checkpoint **checkpoint)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(checkpoint);
    if (!FFX_IS_LITTLE_ENDIAN)
        return ffx_fail(FFX_ERROR_UNSUPPORTED, "checkpoints need a little-endian processor");
    ffx_checkpoint *made = ffx_handle_create(context, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    *checkpoint = made;
    return FFX_OK;
}

void ffx_checkpoint_destroy(ffx_checkpoint *checkpoint)
{
    if (!checkpoint || !ffx_handle_release(&checkpoint->handle))
        return;
    for (size_t k = 0; k < checkpoint->handle_list.count; k++)
        checkpoint->handle_list.items[k].saver->release(checkpoint->handle_list.items[k].handle);
    ffx_free(checkpoint->handle_list.items);
    ffx_free(checkpoint->note);
    ffx_handle_free(&checkpoint->handle);
}

const ffx_named_handle *ffx_checkpoint_find(const ffx_checkpoint *checkpoint, const char *name)
{
    for (size_t k = 0; k < checkpoint->handle_list.count; k++)
        if (strcmp(checkpoint->handle_list.items[k].name, name) == 0)
            return &checkpoint->handle_list.items[k];
    return NULL;
}

/* Inserts the handle in order of name, and retains it. */
static ffx_status add(ffx_checkpoint *checkpoint, const char *name, const ffx_saver *saver,
                      void *handle)
{
    FFX_REQUIRE(checkpoint);
    FFX_REQUIRE(name);
    const size_t length = strnlen(name, FFX_MAX_NAME);
    if (length == 0 || length == FFX_MAX_NAME)
        return ffx_fail(FFX_ERROR_ARGUMENT, "name is \"%.64s\" but must have 1 to %d bytes", name,
                        FFX_MAX_NAME - 1);
    if (ffx_checkpoint_find(checkpoint, name))
        return ffx_fail(FFX_ERROR_ARGUMENT, "name is \"%s\", which is listed already", name);
    ffx_handle_list *handle_list = &checkpoint->handle_list;
    for (size_t k = 0; k < handle_list->count; k++)
        if (handle_list->items[k].handle == handle)
            return ffx_fail(FFX_ERROR_ARGUMENT, "\"%s\" is listed already, as \"%s\"", name,
                            handle_list->items[k].name);
    FFX_TRY(FFX_GROW(checkpoint->handle.context, handle_list->items, handle_list->count + 1));
    size_t index = handle_list->count++;
    for (; index > 0 && strcmp(handle_list->items[index - 1].name, name) > 0; index--)
        handle_list->items[index] = handle_list->items[index - 1];
    handle_list->items[index] = (ffx_named_handle){.saver = saver, .handle = handle};
    memcpy(handle_list->items[index].name, name, length);
    ffx_handle_retain(handle);
    return FFX_OK;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is part of a declaration. */
#define DEFINE_ADD(kind)                                                                           \
    ffx_status ffx_checkpoint_add_##kind(ffx_checkpoint *checkpoint, const char *name,             \
                                         ffx_##kind *kind)                                         \
    {                                                                                              \
        FFX_ENTER();                                                                               \
        FFX_REQUIRE(kind);                                                                         \
        return add(checkpoint, name, &ffx_##kind##_saver, kind);                                   \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_ADD(particles)
DEFINE_ADD(emitter)
DEFINE_ADD(shape)
DEFINE_ADD(flip)
DEFINE_ADD(sph)
DEFINE_ADD(cloth)
DEFINE_ADD(coupling)
DEFINE_ADD(turbulence)
DEFINE_ADD(mesher)

ffx_status ffx_checkpoint_set_note(ffx_checkpoint *checkpoint, const void *note, size_t size)
{
    FFX_ENTER();
    FFX_REQUIRE(checkpoint);
    if (size > 0) {
        FFX_REQUIRE(note);
        FFX_TRY(FFX_GROW(checkpoint->handle.context, checkpoint->note, size));
        memcpy(checkpoint->note, note, size);
    }
    checkpoint->note_size = size;
    return FFX_OK;
}

size_t ffx_checkpoint_note_size(const ffx_checkpoint *checkpoint)
{
    return checkpoint ? checkpoint->note_size : 0;
}

ffx_status ffx_checkpoint_get_note(const ffx_checkpoint *checkpoint, void *note, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(checkpoint);
    FFX_TRY(ffx_check_capacity("note", note, capacity, checkpoint->note_size));
    if (checkpoint->note_size > 0)
        memcpy(note, checkpoint->note, checkpoint->note_size);
    return FFX_OK;
}

ffx_status ffx_checkpoint_fail(ffx_status status, const char *name, const char *problem,
                               const char *reason)
{
    char kept[512]; /* The reason may lie in the message that is about to be replaced. */
    snprintf(kept, sizeof kept, "%s", reason ? reason : strchr(ffx_last_error(), ' ') + 1);
    return ffx_fail(status, "\"%s\" %s: %s", name, problem, kept);
}
