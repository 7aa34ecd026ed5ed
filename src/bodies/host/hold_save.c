/* Saves and restores what a solver has learnt of the host's hold on a body. */
#include "bodies/host/hold_save.h"

#include <string.h>

enum {
    HAS_LOAD = 1,
    ON_WALL = 2,
    IS_2D = 4,
    LAGGING_STEP = 8, /* The four bits from here hold a count. */
    HELD_BY_LOAD = LAGGING_STEP * (FFX_MOST_LAGGING_STEPS + 1),
    UNTOUCHED = 2 * HELD_BY_LOAD,
    MOVED = 2 * UNTOUCHED, /* Two more velocities follow. */
    LEFT_ALONE = 2 * MOVED,
    HAS_WITHHELD = 2 * LEFT_ALONE,
    MOST_FLAGS = 2 * HAS_WITHHELD - 1
};

/* The observer sums squares of accelerations up to 2 FFX_MAX_MAGNITUDE. */
#define MOST_OBSERVED 1e30

void ffx_put_body_step(ffx_sink *sink, const ffx_body_step *step)
{
    ffx_put_f64(sink, step->seconds);
    ffx_put_u32(sink, (step->has_load ? HAS_LOAD : 0) | (step->on_wall ? ON_WALL : 0) |
                          (step->dimensions == 2 ? IS_2D : 0) | step->lagging_steps * LAGGING_STEP |
                          (step->held_by_load ? HELD_BY_LOAD : 0) |
                          (step->untouched ? UNTOUCHED : 0) | (step->moved ? MOVED : 0) |
                          (step->left_alone ? LEFT_ALONE : 0) |
                          (step->has_withheld ? HAS_WITHHELD : 0));
    ffx_put_u64(sink, step->loads);
    ffx_put_vec3(sink, step->gravity);
    ffx_put(sink, &step->velocity, sizeof step->velocity);
    ffx_put(sink, &step->free, sizeof step->free);
    ffx_put(sink, &step->end, sizeof step->end);
    ffx_put(sink, &step->missed, sizeof step->missed);
    ffx_put(sink, &step->observer, sizeof step->observer);
    if (!step->moved)
        return;
    ffx_put(sink, &step->shown, sizeof step->shown);
    ffx_put(sink, &step->withheld, sizeof step->withheld);
}

/* Reads a struct that holds only doubles. */
static void get_doubles(ffx_source *source, const char *what, void *values, size_t size,
                        double most)
{
    for (size_t offset = 0; offset < size; offset += sizeof(double)) {
        const double value = ffx_get_f64(source, what, -most, most);
        memcpy((char *)values + offset, &value, sizeof value);
    }
}

void ffx_get_body_step(ffx_source *source, ffx_body_step *step)
{
    step->seconds = ffx_get_f64(source, "a body's last step", 0, FFX_MAX_SAVED);
    const uint32_t flags = ffx_get_u32(source, "a body's flags", MOST_FLAGS);
    step->lagging_steps = flags % HELD_BY_LOAD / LAGGING_STEP;
    step->held_by_load = flags & HELD_BY_LOAD;
    step->untouched = flags & UNTOUCHED;
    step->moved = flags & MOVED;
    step->left_alone = flags & LEFT_ALONE;
    step->has_withheld = flags & HAS_WITHHELD;
    step->has_load = flags & HAS_LOAD;
    step->on_wall = flags & ON_WALL;
    step->dimensions = flags & IS_2D ? 2 : 3;
    step->loads = ffx_get_u64(source, "the count of loads", UINT64_MAX);
    step->gravity = ffx_get_vec3(source, "a body's gravity", FFX_MAX_MAGNITUDE);
    const size_t size = sizeof(ffx_spatial);
    get_doubles(source, "a body's velocity", &step->velocity, size, FFX_MAX_SAVED);
    get_doubles(source, "a body's acceleration", &step->free, size, FFX_MAX_SAVED);
    get_doubles(source, "a body's velocity", &step->end, size, FFX_MAX_SAVED);
    get_doubles(source, "a body's displacement", &step->missed, size, FFX_MAX_SAVED);
    get_doubles(source, "the host's hold", &step->observer, sizeof step->observer, MOST_OBSERVED);
    if (!step->moved)
        return;
    get_doubles(source, "a body's velocity", &step->shown, size, FFX_MAX_SAVED);
    get_doubles(source, "a body's velocity", &step->withheld, size, FFX_MAX_MAGNITUDE);
}
