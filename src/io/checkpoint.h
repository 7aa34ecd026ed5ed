/* A list of named handles, and what its files begin with. docs/contributing/checkpoint-format.md
 * gives the format. */
#ifndef FFX_IO_CHECKPOINT_H
#define FFX_IO_CHECKPOINT_H

#include "storage/stream.h"

/* As in PNG's signature, the line breaks reveal a file that was copied in text mode. */
#define FFX_CHECKPOINT_MAGIC "\211FFX\r\n\032\n"

enum {
    FFX_CHECKPOINT_FORMAT = 1,
    FFX_MAGIC_SIZE = sizeof FFX_CHECKPOINT_MAGIC - 1,
};

struct ffx_checkpoint {
    ffx_handle handle;
    ffx_handle_list handle_list; /* Sorted by name, with strcmp. */
    uint8_t *note;
    size_t note_size;
};

/* The handle that is listed under `name`, or NULL. */
const ffx_named_handle *ffx_checkpoint_find(const ffx_checkpoint *checkpoint, const char *name);

/* Fails with `"name" problem: reason`. A NULL `reason` takes the last error's message. */
ffx_status ffx_checkpoint_fail(ffx_status status, const char *name, const char *problem,
                               const char *reason);

#endif
