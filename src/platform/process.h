/* What the operating system says about the host's process. */
#ifndef FFX_PLATFORM_PROCESS_H
#define FFX_PLATFORM_PROCESS_H

#include <stdint.h>

/* Never 0. A forked child has another than its parent. */
int64_t ffx_process_id(void);

/* NULL if it is not set, or if the process has more privileges than the user who set it. */
const char *ffx_environment_variable(const char *name);

/* Reads a count from a file of Linux's /proc or /sys: word number `index`, from 0, after `key` on
 * the first line that starts with `key`. It is 0 if the file, the line or the word is missing, and
 * for "max" and -1, which mean no limit. */
uint64_t ffx_read_system_number(const char *path, const char *key, int index);

#endif
