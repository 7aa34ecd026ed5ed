/* How a handle saves itself and is restored. The format is in
 * docs/contributing/checkpoint-format.md.
 *
 * Values are written as the host has them, so the host must be little-endian. Nothing is aligned.
 */
#ifndef FFX_STORAGE_STREAM_H
#define FFX_STORAGE_STREAM_H

#include "platform/compiler.h"
#include "storage/attributes.h"
#include "storage/checksum.h"

/* Steps can carry a value beyond FFX_MAX_MAGNITUDE. Up to this, squared lengths stay finite. */
#define FFX_MAX_SAVED 1e18f

typedef struct ffx_saver ffx_saver;

typedef struct ffx_named_handle {
    char name[FFX_MAX_NAME];
    const ffx_saver *saver;
    void *handle;
} ffx_named_handle;

/* The handles of a checkpoint, by name. They refer to each other by their indices in this list. */
typedef struct ffx_handle_list {
    ffx_named_handle *items;
    size_t count;
} ffx_handle_list;

/* Writing. A sink without a `block` only counts the bytes. */

typedef struct ffx_sink {
    const ffx_handle_list *handle_list;
    uint8_t *block; /* Where the current FFX_CHECKSUM_BLOCK begins. */
    /* Takes each full block, whose memory is then reused. If NULL, the blocks follow each other. */
    void (*flush)(void *user, const void *bytes, size_t size);
    void *user;
    size_t size;
    uint64_t checksum;
} ffx_sink;

void ffx_put(ffx_sink *sink, const void *bytes, size_t size);
void ffx_put_u32(ffx_sink *sink, uint32_t value);
void ffx_put_u64(ffx_sink *sink, uint64_t value);
void ffx_put_f32(ffx_sink *sink, float value);
void ffx_put_f64(ffx_sink *sink, double value);
void ffx_put_vec3(ffx_sink *sink, ffx_vec3 value);
void ffx_put_name(ffx_sink *sink, const char *name);
/* Writes a config or stats struct of the public header, whose layout never changes. */
void ffx_put_sized(ffx_sink *sink, const void *sized, size_t size);
/* Writes a reference to another handle, and fails unless that is listed. `role`, such as
 * "collider", is for the message. */
ffx_status ffx_put_handle(ffx_sink *sink, const void *handle, const char *role);

/* Writes rows first .. first + count - 1 into `rows`, which is aligned. */
typedef void ffx_row_packer(void *rows, const void *items, size_t first, size_t count);
/* Writes an array whose layout in memory differs from that in the file. */
void ffx_put_rows(ffx_sink *sink, ffx_row_packer *pack, const void *items, size_t count,
                  size_t row_size);

/* Ends the stream with its checksum. */
void ffx_sink_close(ffx_sink *sink);

/* Reading. After the first problem a source gives only zeros and NULL, so a reader need ask for its
 * status only before it uses an array. `what` names a value for the message. */

typedef struct ffx_source {
    const ffx_handle_list *handle_list;
    const uint8_t *next, *end;
    ffx_status status;
    char problem[256];
} ffx_source;

/* Records the first problem, and returns the status. FFX_ERROR_FORMAT is for broken
 * content, and FFX_ERROR_ARGUMENT for a valid record that does not match its handle. */
ffx_status ffx_source_fail(ffx_source *source, ffx_status status, const char *format, ...)
    FFX_PRINTF_LIKE(3, 4);

/* Skips over `count` elements, and returns their address in the source. */
const uint8_t *ffx_get(ffx_source *source, const char *what, uint64_t count, size_t size);
/* ffx_get for floats, none of which may exceed `most` in magnitude or be NaN. */
const uint8_t *ffx_get_floats(ffx_source *source, const char *what, uint64_t count, float most);
void ffx_get_unchecked(ffx_source *source, const char *what, void *value, size_t size);
uint32_t ffx_get_u32(ffx_source *source, const char *what, uint32_t most);
uint64_t ffx_get_u64(ffx_source *source, const char *what, uint64_t most);
float ffx_get_f32(ffx_source *source, const char *what, float least, float most);
double ffx_get_f64(ffx_source *source, const char *what, double least, double most);
ffx_vec3 ffx_get_vec3(ffx_source *source, const char *what, float most);
void ffx_get_name(ffx_source *source, char name[FFX_MAX_NAME]);
/* Reads what ffx_put_sized wrote. Fields that an earlier release lacked become zeros, and the
 * struct's `size` is set to the saved size. */
void ffx_get_sized(ffx_source *source, const char *what, void *sized, size_t size);
/* Reads a reference to a listed handle, which must be of the saver's kind. */
void *ffx_get_handle(ffx_source *source, const ffx_saver *saver);

/* Saves and restores one kind of handle. A restore is all or nothing: every record is read into a
 * draft before any draft is applied. */
struct ffx_saver {
    uint32_t kind; /* The number that stands for this kind of handle in the file. */
    const char *noun;
    void (*release)(void *handle);
    /* Writes the record. Saving must not change the result of any later step. */
    ffx_status (*save)(const void *handle, ffx_sink *sink);
    size_t draft_size;
    /* Checks the record, and allocates what `apply` needs. The draft starts as zeros, and may point
     * into the source. The handle may gain capacity, but is otherwise unchanged. FFX_ERROR_ARGUMENT
     * from a check, such as that of a config, counts as broken content. */
    ffx_status (*read)(void *handle, ffx_source *source, void *draft);
    void (*apply)(void *handle, void *draft);
    /* Frees the draft after every `read`, applied or not. May be NULL. */
    void (*discard)(void *draft);
};

extern const ffx_saver ffx_particles_saver, ffx_emitter_saver, ffx_shape_saver, ffx_flip_saver,
    ffx_sph_saver, ffx_cloth_saver, ffx_coupling_saver, ffx_turbulence_saver, ffx_mesher_saver;

#endif
