#include "platform/heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *ffx_heap_allocate(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

void ffx_heap_deallocate(void *user, void *block, size_t size)
{
    (void)user;
    (void)size;
    free(block);
}

/* The number after `key` on the first line that starts with it. 0 if there is none. */
static uint64_t read_number(const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    uint64_t number = 0;
    for (char line[128]; fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) == 0) {
            number = strtoull(line + strlen(key), NULL, 10);
            break;
        }
    }
    fclose(file);
    return number;
}

static uint64_t with_swap(const char *memory, const char *swap)
{
    return 1024 * (read_number("/proc/meminfo", memory) + read_number("/proc/meminfo", swap));
}

static uint64_t less(uint64_t bytes, uint64_t taken)
{
    return bytes > taken ? bytes - taken : 0;
}

ffx_heap_room ffx_heap_measure(void)
{
    ffx_heap_room room = {with_swap("MemTotal:", "SwapTotal:"),
                          with_swap("MemAvailable:", "SwapFree:")};
    if (room.total == 0)
        return (ffx_heap_room){UINT64_MAX, UINT64_MAX};
    uint64_t limit = read_number("/sys/fs/cgroup/memory.max", "");
    if (limit == 0)
        limit = read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes", "");
    if (limit > 0 && limit < room.total) {
        /* The cgroup's own count includes cached files, which it would give up. */
        const uint64_t left = less(limit, 1024 * read_number("/proc/self/status", "RssAnon:"));
        room = (ffx_heap_room){limit, left < room.free ? left : room.free};
    }
    room.free = less(room.free, room.total / 32);
    return room;
}
