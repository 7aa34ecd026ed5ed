/* Restores the listed handles from memory or from a file: all of them, or none. */
#include "io/checkpoint.h"

#include "core/memory.h"
#include "platform/file.h"

#include <inttypes.h>
#include <string.h>

/* Records are read in this order. A record's length can depend on the mesh of a handle that it
 * refers to, so such handles are compared with their records first. */
static const ffx_saver *const savers[] = {
    &ffx_particles_saver, &ffx_emitter_saver,
    &ffx_shape_saver,     &ffx_flip_saver,
    &ffx_sph_saver,       &ffx_cloth_saver,
    &ffx_coupling_saver,  &ffx_turbulence_saver,
    &ffx_mesher_saver,    NULL,
};

/* The first bytes of a file. */
typedef struct header {
    char magic[FFX_MAGIC_SIZE];
    uint32_t format, record_count;
    uint64_t size;
} header;

/* One handle's part of the file, and the state that is read from it before any is applied. */
typedef struct record {
    const uint8_t *body;
    size_t size;
    void *draft;
} record;

/* `head` is the start of a checkpoint of `size` bytes, padded with zeros if that is shorter. */
static ffx_status check_header(const header *head, uint64_t size)
{
    const size_t known = size < FFX_MAGIC_SIZE ? size : FFX_MAGIC_SIZE;
    if (memcmp(head->magic, FFX_CHECKPOINT_MAGIC, known) != 0)
        return ffx_fail(FFX_ERROR_FORMAT, "this is not a checkpoint: it begins with other bytes");
    if (size < sizeof *head + 2 * sizeof(uint64_t))
        return ffx_fail(FFX_ERROR_FORMAT,
                        "the checkpoint is truncated: it has only %" PRIu64 " bytes", size);
    if (head->format != FFX_CHECKPOINT_FORMAT)
        return ffx_fail(FFX_ERROR_FORMAT,
                        "the checkpoint has format %u, but release %s reads format %d; if a later "
                        "release wrote it, use that",
                        head->format, ffx_version(), FFX_CHECKPOINT_FORMAT);
    if (head->size != size)
        return ffx_fail(FFX_ERROR_FORMAT,
                        "the checkpoint is %s: it has %" PRIu64 " bytes, but says %" PRIu64,
                        size < head->size ? "truncated" : "altered", size, head->size);
    return FFX_OK;
}

static ffx_status fail_as_broken(const ffx_source *source)
{
    return ffx_fail(FFX_ERROR_FORMAT, "the checkpoint is broken: %s", source->problem);
}

static const ffx_saver *saver_of(uint32_t kind)
{
    for (size_t k = 0; savers[k]; k++)
        if (savers[k]->kind == kind)
            return savers[k];
    return NULL;
}

/* Pairs a record with the handle of its name. On entry `name` is the previous record's name, and
 * on return this record's. */
static ffx_status find_record(const ffx_checkpoint *checkpoint, ffx_source *source,
                              char name[FFX_MAX_NAME], record *records)
{
    char earlier[FFX_MAX_NAME];
    memcpy(earlier, name, sizeof earlier);
    const uint32_t kind = ffx_get_u32(source, "a record", UINT32_MAX);
    ffx_get_name(source, name);
    const uint64_t size = ffx_get_u64(source, "a record", UINT64_MAX);
    const uint8_t *body = ffx_get(source, "a record", size, 1);
    if (strcmp(earlier, name) >= 0)
        ffx_source_fail(source, FFX_ERROR_FORMAT, "\"%s\" comes after \"%s\"", name, earlier);
    if (source->status != FFX_OK)
        return fail_as_broken(source);
    const ffx_saver *saver = saver_of(kind);
    if (!saver)
        return ffx_fail(FFX_ERROR_FORMAT,
                        "\"%s\" is of kind %u, which this release does not know; if a later one "
                        "wrote it, use that",
                        name, kind);
    const ffx_named_handle *item = ffx_checkpoint_find(checkpoint, name);
    if (!item)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "the checkpoint holds %s \"%s\", but nothing is listed under that name",
                        saver->noun, name);
    if (item->saver != saver)
        return ffx_fail(FFX_ERROR_ARGUMENT, "\"%s\" is %s, but was saved as %s", name,
                        item->saver->noun, saver->noun);
    records[item - checkpoint->handle_list.items] = (record){body, size, NULL};
    return FFX_OK;
}

static ffx_status find_records(const ffx_checkpoint *checkpoint, ffx_source *source, uint32_t count,
                               record *records)
{
    char name[FFX_MAX_NAME] = "";
    for (uint32_t k = 0; k < count; k++)
        FFX_TRY(find_record(checkpoint, source, name, records));
    if (source->next != source->end)
        ffx_source_fail(source, FFX_ERROR_FORMAT, "there is more after its last record");
    if (source->status != FFX_OK)
        return fail_as_broken(source);
    for (size_t k = 0; k < checkpoint->handle_list.count; k++)
        if (!records[k].body)
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "\"%s\" is listed, but the checkpoint holds nothing of that name",
                            checkpoint->handle_list.items[k].name);
    return FFX_OK;
}

static ffx_status read_record(const ffx_checkpoint *checkpoint, const ffx_named_handle *item,
                              record *found)
{
    found->draft = ffx_allocate(checkpoint->handle.context, 1, item->saver->draft_size);
    if (!found->draft)
        return FFX_ERROR_MEMORY;
    ffx_source source = {.handle_list = &checkpoint->handle_list,
                         .next = found->body,
                         .end = found->body + found->size};
    const ffx_status status = item->saver->read(item->handle, &source, found->draft);
    if (status == FFX_OK && source.next != source.end)
        ffx_source_fail(&source, FFX_ERROR_FORMAT,
                        "its record is longer than this release knows; if a later one wrote it, "
                        "use that");
    if (source.status == FFX_ERROR_ARGUMENT)
        return ffx_checkpoint_fail(source.status, item->name, "is unlike the one that was saved",
                                   source.problem);
    if (source.status != FFX_OK || status == FFX_ERROR_ARGUMENT)
        return ffx_checkpoint_fail(FFX_ERROR_FORMAT, item->name, "is broken in the checkpoint",
                                   source.status != FFX_OK ? source.problem : NULL);
    return status;
}

static ffx_status restore_records(ffx_checkpoint *checkpoint, ffx_source *source, uint32_t count,
                                  record *records)
{
    const ffx_handle_list *handle_list = &checkpoint->handle_list;
    const uint64_t note_size = ffx_get_u64(source, "the note", UINT64_MAX);
    const uint8_t *note = ffx_get(source, "the note", note_size, 1);
    FFX_TRY(find_records(checkpoint, source, count, records));
    for (size_t kind = 0; savers[kind]; kind++)
        for (size_t k = 0; k < handle_list->count; k++)
            if (handle_list->items[k].saver == savers[kind])
                FFX_TRY(read_record(checkpoint, &handle_list->items[k], &records[k]));
    FFX_TRY(ffx_checkpoint_set_note(checkpoint, note, note_size)); /* Nothing later can fail. */
    for (size_t k = 0; k < handle_list->count; k++)
        handle_list->items[k].saver->apply(handle_list->items[k].handle, records[k].draft);
    return FFX_OK;
}

ffx_status ffx_checkpoint_restore_bytes(ffx_checkpoint *checkpoint, const void *bytes, size_t size)
{
    FFX_ENTER();
    FFX_REQUIRE(checkpoint);
    FFX_REQUIRE(bytes);
    ffx_context *context = checkpoint->handle.context;
    header head = {0};
    memcpy(&head, bytes, size < sizeof head ? size : sizeof head);
    FFX_TRY(check_header(&head, size));
    uint64_t checksum;
    ffx_source source = {.next = (const uint8_t *)bytes + sizeof head,
                         .end = (const uint8_t *)bytes + size - sizeof checksum};
    memcpy(&checksum, source.end, sizeof checksum);
    if (checksum != ffx_checksum(context, bytes, size - sizeof checksum))
        return ffx_fail(FFX_ERROR_FORMAT, "the checkpoint is altered: its checksum is wrong");

    const ffx_handle_list *handle_list = &checkpoint->handle_list;
    record *records = ffx_allocate(context, handle_list->count, sizeof *records);
    if (!records)
        return FFX_ERROR_MEMORY;
    const ffx_status status = restore_records(checkpoint, &source, head.record_count, records);
    for (size_t k = 0; k < handle_list->count; k++) {
        if (records[k].draft && handle_list->items[k].saver->discard)
            handle_list->items[k].saver->discard(records[k].draft);
        ffx_free(records[k].draft);
    }
    ffx_free(records);
    return status;
}

static ffx_status cannot_read(const char *path, const char *reason)
{
    return ffx_fail(FFX_ERROR_IO, "cannot read \"%s\": %s", ffx_show_path(path).text, reason);
}

static ffx_status read_exactly(const ffx_file *file, const char *path, void *bytes, size_t size)
{
    size_t got;
    const int error = ffx_file_read(file, bytes, size, &got);
    if (error || got < size)
        return cannot_read(path, error ? ffx_file_error_text(error) : "It shrank meanwhile");
    return FFX_OK;
}

/* The header is checked first, so that some other large file is refused before it is read. */
static ffx_status restore_file(ffx_checkpoint *checkpoint, const ffx_file *file, const char *path)
{
    const size_t size = (size_t)file->size;
    header head = {0};
    FFX_TRY(read_exactly(file, path, &head, size < sizeof head ? size : sizeof head));
    FFX_TRY(check_header(&head, size));
    uint8_t *bytes = ffx_allocate(checkpoint->handle.context, size, 1);
    if (!bytes)
        return FFX_ERROR_MEMORY;
    memcpy(bytes, &head, sizeof head);
    ffx_status status = read_exactly(file, path, bytes + sizeof head, size - sizeof head);
    if (status == FFX_OK)
        status = ffx_checkpoint_restore_bytes(checkpoint, bytes, size);
    ffx_free(bytes);
    return status;
}

ffx_status ffx_checkpoint_restore(ffx_checkpoint *checkpoint, const char *path)
{
    FFX_ENTER();
    FFX_REQUIRE(checkpoint);
    FFX_REQUIRE(path);
    ffx_file file;
    const int error = ffx_file_open(path, FFX_REGULAR_FILES_ONLY, &file);
    if (error)
        return cannot_read(path, ffx_file_error_text(error));
    const ffx_status status = restore_file(checkpoint, &file, path);
    ffx_file_close(&file);
    return status;
}
