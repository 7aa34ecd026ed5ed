/* Making a handle, which may need a default context. core/context.h has the rest of its life. */
#ifndef FFX_EXEC_CONTEXT_H
#define FFX_EXEC_CONTEXT_H

#include "core/context.h"

/* A zeroed handle of `size` bytes that holds `context`, or a default context of its own if that
 * is NULL. Returns NULL, with the message set, for FFX_ERROR_MEMORY. */
void *ffx_handle_create(ffx_context *context, size_t size);

#endif
