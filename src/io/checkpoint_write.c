/* Saves the listed handles to memory or to a file. */
#include "io/checkpoint.h"

#include "core/memory.h"
#include "io/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static ffx_status put_record(ffx_sink *sink, const ffx_named_handle *item)
{
    ffx_sink counter = {.handle_list = sink->handle_list};
    FFX_TRY(item->saver->save(item->handle, &counter));
    ffx_put_u32(sink, item->saver->kind);
    ffx_put_name(sink, item->name);
    ffx_put_u64(sink, counter.size);
    if (sink->block)
        return item->saver->save(item->handle, sink);
    sink->size += counter.size;
    return FFX_OK;
}

/* `size` is the whole checkpoint's size in bytes. It is unused while the sink only counts. */
static ffx_status put_all(const ffx_checkpoint *checkpoint, ffx_sink *sink, size_t size)
{
    const ffx_handle_list *handle_list = sink->handle_list = &checkpoint->handle_list;
    ffx_put(sink, FFX_CHECKPOINT_MAGIC, FFX_MAGIC_SIZE);
    ffx_put_u32(sink, FFX_CHECKPOINT_FORMAT);
    ffx_put_u32(sink, (uint32_t)handle_list->count);
    ffx_put_u64(sink, size);
    ffx_put_u64(sink, checkpoint->note_size);
    ffx_put(sink, checkpoint->note, checkpoint->note_size);
    for (size_t k = 0; k < handle_list->count; k++) {
        const ffx_status status = put_record(sink, &handle_list->items[k]);
        if (status == FFX_ERROR_ARGUMENT)
            return ffx_checkpoint_fail(status, handle_list->items[k].name, "cannot be saved", NULL);
        FFX_TRY(status);
    }
    ffx_sink_close(sink);
    return FFX_OK;
}

ffx_status ffx_checkpoint_get_size(const ffx_checkpoint *checkpoint, size_t *size)
{
    FFX_ENTER();
    FFX_REQUIRE(checkpoint);
    FFX_REQUIRE(size);
    ffx_sink counter = {0};
    FFX_TRY(put_all(checkpoint, &counter, 0));
    *size = counter.size;
    return FFX_OK;
}

ffx_status ffx_checkpoint_save_bytes(const ffx_checkpoint *checkpoint, void *bytes, size_t capacity,
                                     size_t *size)
{
    FFX_ENTER();
    size_t needed;
    FFX_TRY(ffx_checkpoint_get_size(checkpoint, &needed));
    FFX_TRY(ffx_check_capacity("bytes", bytes, capacity, needed));
    FFX_TRY(put_all(checkpoint, &(ffx_sink){.block = bytes}, needed));
    if (size)
        *size = needed;
    return FFX_OK;
}

/* Why a handle could not be saved. It is kept here, as ffx_write_file sets its own message. */
typedef struct failure {
    ffx_status status;
    char reason[768];
} failure;

typedef struct file_content {
    const ffx_checkpoint *checkpoint;
    size_t size;
    uint8_t *block;
    failure *failure;
} file_content;

static void flush_block(void *output, const void *bytes, size_t size)
{
    ffx_output_bytes(output, bytes, size);
}

static void write_content(ffx_output *output, const void *opaque)
{
    const file_content *content = opaque;
    failure *failed = content->failure;
    ffx_sink sink = {.block = content->block, .flush = flush_block, .user = output};
    failed->status = put_all(content->checkpoint, &sink, content->size);
    if (failed->status != FFX_OK) {
        snprintf(failed->reason, sizeof failed->reason, "%s", strchr(ffx_last_error(), ' ') + 1);
        output->error = ECANCELED;
    }
}

ffx_status ffx_checkpoint_save(const ffx_checkpoint *checkpoint, const char *path)
{
    FFX_ENTER();
    FFX_REQUIRE(checkpoint);
    FFX_REQUIRE(path);
    ffx_context *context = checkpoint->handle.context;
    failure failed = {FFX_OK, ""};
    file_content content = {.checkpoint = checkpoint, .failure = &failed};
    FFX_TRY(ffx_checkpoint_get_size(checkpoint, &content.size));
    FFX_TRY(FFX_RESERVE(context, content.block, FFX_CHECKSUM_BLOCK));
    const ffx_status status = ffx_write_file(context, path, write_content, &content);
    ffx_free(content.block);
    return failed.status == FFX_OK ? status : ffx_fail(failed.status, "%s", failed.reason);
}
