/* The process's id, its environment, and Linux's files about it. */
#include "platform/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int64_t ffx_process_id(void)
{
    return getpid();
}

const char *ffx_environment_variable(const char *name)
{
#ifdef __linux__
    return secure_getenv(name);
#else
    return getenv(name);
#endif
}

#ifdef __linux__
static uint64_t parse_word(const char *text, int index)
{
    static const char blanks[] = " \t";
    text += strspn(text, blanks);
    for (; index > 0; index--) {
        text += strcspn(text, blanks);
        text += strspn(text, blanks);
    }
    return *text == '-' ? 0 : strtoull(text, NULL, 10);
}

uint64_t ffx_read_system_number(const char *path, const char *key, int index)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    uint64_t number = 0;
    for (char line[128]; fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) == 0) {
            number = parse_word(line + strlen(key), index);
            break;
        }
    }
    fclose(file);
    return number;
}
#else
uint64_t ffx_read_system_number(const char *path, const char *key, int index)
{
    (void)path, (void)key, (void)index;
    return 0;
}
#endif
