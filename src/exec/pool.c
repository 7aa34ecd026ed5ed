/* Starts, wakes and ends the default workers. */
#include "exec/pool.h"

#include "exec/openmp.h"

enum {
    POOLS = 16 /* With more callers at once than this, the cores have enough to do. */
};

typedef struct pool pool;

/* A parallel region ends in a barrier, where its first thread waits for all the others, begun or
 * not. So no caller opens one. A thread of the pool does, and sleeps in it while OpenMP's threads
 * serve the seats from `first` on. Without OpenMP, it starts those threads itself. */
typedef struct region {
    pool *pool;
    size_t first, count;
    ffx_thread thread;
    ffx_semaphore close;
} region;

typedef struct worker {
    pool *pool;
    ffx_semaphore wake;
    ffx_thread thread; /* Only without OpenMP. */
    region region;     /* If this is the first worker of one. */
} worker;

struct pool {
    ffx_team team; /* First, so that `wake` can find the pool. */
    size_t size;   /* Seats, or 0 before the team is set up. */
    ffx_seat seats[FFX_MAX_THREADS];
    worker workers[FFX_MAX_THREADS];
};

/* The system gives memory only to the pages that are used. */
static pool pools[POOLS];
static atomic_size_t holds;

static bool wake(ffx_team *team, size_t seat)
{
    ffx_semaphore_post(&((pool *)team)->workers[seat].wake);
    return true;
}

static void work(void *argument)
{
    worker *self = argument;
    pool *home = self->pool;
    for (;;) {
        ffx_semaphore_wait(&self->wake);
        if (home->team.dismissed)
            return;
        ffx_team_serve(&home->seats[self - home->workers]);
    }
}

static void work_in_region(void *argument, size_t number)
{
    region *self = argument;
    if (number == 0)
        ffx_semaphore_wait(&self->close);
    else
        work(&self->pool->workers[self->first + number - 1]);
}

static void open_region(void *argument)
{
    region *self = argument;
    if (ffx_openmp_run_region(1 + self->count, work_in_region, self))
        return;
    worker *workers = self->pool->workers + self->first;
    size_t started = 0;
    while (started < self->count &&
           ffx_thread_start(&workers[started].thread, work, &workers[started]))
        started++;
    for (size_t k = 0; k < started; k++)
        ffx_thread_join(&workers[k].thread);
}

/* The child of a fork has none of the threads, and starts its own. */
static void forget_threads(void)
{
    for (pool *each = pools; each < pools + POOLS; each++) {
        each->size = 0;
        ffx_team_release(&each->team);
    }
}

static void watch_for_forks(void)
{
    ffx_after_fork(forget_threads);
}

static void destroy_semaphores(region *closed)
{
    for (size_t k = 0; k < closed->count; k++)
        ffx_semaphore_destroy(&closed->pool->workers[closed->first + k].wake);
    ffx_semaphore_destroy(&closed->close);
}

static bool grow(pool *self, size_t size)
{
    static ffx_once watching;
    ffx_call_once(&watching, watch_for_forks);
    if (self->size == 0) {
        ffx_team_init(&self->team, self->seats, wake);
        ffx_team_init_seat(&self->team, self->size++);
    }
    for (size_t seat = self->size; seat < size; seat++) {
        ffx_team_init_seat(&self->team, seat);
        self->workers[seat].pool = self;
        ffx_semaphore_init(&self->workers[seat].wake);
    }
    region *added = &self->workers[self->size].region;
    *added = (region){.pool = self, .first = self->size, .count = size - self->size};
    ffx_semaphore_init(&added->close);
    if (!ffx_thread_start(&added->thread, open_region, added)) {
        destroy_semaphores(added);
        return false;
    }
    self->size = size;
    return true;
}

static void end_threads(pool *self)
{
    self->team.dismissed = true;
    for (size_t seat = 1; seat < self->size; seat++)
        wake(&self->team, seat);
    for (size_t seat = 1; seat < self->size; seat += self->workers[seat].region.count) {
        region *open = &self->workers[seat].region;
        ffx_semaphore_post(&open->close);
        ffx_thread_join(&open->thread);
        destroy_semaphores(open);
    }
    ffx_team_free(&self->team);
    self->size = 0;
}

void ffx_pools_hold(void)
{
    holds++;
}

void ffx_pools_drop(void)
{
    if (--holds > 0)
        return;
    /* A pool that is in use serves a newer context, whose own drop will end it. */
    for (pool *each = pools; each < pools + POOLS; each++) {
        if (!ffx_team_acquire(&each->team))
            continue;
        if (each->size > 0)
            end_threads(each);
        ffx_team_release(&each->team);
    }
}

ffx_team *ffx_pools_acquire(size_t threads)
{
    static _Thread_local size_t last; /* Its workers have this caller's data in their caches. */
    if (!ffx_openmp_may_add_threads())
        return NULL;
    for (size_t k = 0; k < POOLS; k++) {
        pool *self = &pools[(last + k) % POOLS];
        if (!ffx_team_acquire(&self->team))
            continue;
        last = (size_t)(self - pools);
        if (self->size >= threads || grow(self, threads))
            return &self->team;
        ffx_team_release(&self->team);
        break;
    }
    return NULL;
}
