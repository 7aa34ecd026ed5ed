/* Threads, locks and semaphores, on POSIX and on Windows. */
#ifndef FFX_PLATFORM_THREADS_H
#define FFX_PLATFORM_THREADS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The structs below only hold room for the system's own types, whose headers stay out of sight. */

/* A recursive lock. */
typedef struct ffx_mutex {
    uint64_t opaque[8];
} ffx_mutex;

void ffx_mutex_init(ffx_mutex *mutex);
void ffx_mutex_destroy(ffx_mutex *mutex);
void ffx_mutex_lock(ffx_mutex *mutex);
void ffx_mutex_unlock(ffx_mutex *mutex);

/* Zeroed, its function has yet to run. */
typedef atomic_int ffx_once;

/* Runs `function` unless some thread already has, and returns when it has ended. */
void ffx_call_once(ffx_once *once, void (*function)(void));

/* Unlike signalling a condition variable, posting never waits for another thread. */
typedef struct ffx_semaphore {
    uint64_t opaque[4];
} ffx_semaphore;

void ffx_semaphore_init(ffx_semaphore *semaphore);
void ffx_semaphore_destroy(ffx_semaphore *semaphore);
void ffx_semaphore_post(ffx_semaphore *semaphore);
void ffx_semaphore_wait(ffx_semaphore *semaphore);

/* It must stay where it is until it has been joined. */
typedef struct ffx_thread {
    void (*function)(void *);
    void *argument;
    uint64_t opaque;
} ffx_thread;

/* Returns false if the system has no thread to give. */
bool ffx_thread_start(ffx_thread *thread, void (*function)(void *), void *argument);
void ffx_thread_join(ffx_thread *thread);

/* Offers this thread's processor to any other thread that is ready. */
void ffx_thread_yield(void);

/* A clock, in seconds, that stands still while this thread runs, and keeps time while it does not.
 * On Windows, which counts a thread's time only in ticks of 16 ms, it is always 0. */
double ffx_thread_time_off_core(void);

/* Has `function` called in the child of every later fork, which inherits no other thread. */
void ffx_after_fork(void (*function)(void));

/* Belongs in a loop that spins: it leaves the core to its other hardware thread. */
static inline void ffx_spin_pause(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
