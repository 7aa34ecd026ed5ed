/* malloc as an allocator, and the memory of the machine or the container. */
#include "platform/heap.h"

#include "platform/process.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    RESERVE_DIVISOR =
        32 /* One part in this many of the total is left to small blocks and the host. */
};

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

static uint64_t read_kilobytes(const char *path, const char *key)
{
    return 1024 * ffx_read_system_number(path, key, 0);
}

static uint64_t read_with_swap(const char *memory, const char *swap)
{
    return read_kilobytes("/proc/meminfo", memory) + read_kilobytes("/proc/meminfo", swap);
}

/* Of cgroup v2 or else v1. 0 if there is none. */
static uint64_t read_container_limit(void)
{
    const uint64_t limit = ffx_read_system_number("/sys/fs/cgroup/memory.max", "", 0);
    return limit > 0 ? limit
                     : ffx_read_system_number("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", 0);
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t minus(uint64_t bytes, uint64_t taken)
{
    return bytes - smaller(bytes, taken);
}

ffx_heap_room ffx_heap_measure(void)
{
    ffx_heap_room room = {read_with_swap("MemTotal:", "SwapTotal:"),
                          read_with_swap("MemAvailable:", "SwapFree:")};
    if (room.total == 0)
        return (ffx_heap_room){UINT64_MAX, UINT64_MAX};
    const uint64_t limit = read_container_limit();
    if (limit > 0 && limit < room.total) {
        /* The cgroup's own count includes cached files, which it would give up. */
        const uint64_t used = read_kilobytes("/proc/self/status", "RssAnon:");
        room = (ffx_heap_room){limit, smaller(minus(limit, used), room.free)};
    }
    room.free = minus(room.free, room.total / RESERVE_DIVISOR);
    return room;
}

/* From the last measurement. They are facts about the process, so all contexts share them. */
static _Atomic uint64_t known_total, allowance;

ffx_heap_room ffx_heap_room_for(uint64_t wanted)
{
    for (uint64_t left = allowance; wanted < left;)
        if (atomic_compare_exchange_weak(&allowance, &left, left - wanted))
            return (ffx_heap_room){known_total, left};
    const ffx_heap_room room = ffx_heap_measure();
    known_total = room.total;
    allowance = smaller(minus(room.free, wanted), room.total / RESERVE_DIVISOR / 2);
    return room;
}
