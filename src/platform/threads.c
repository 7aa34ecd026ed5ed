/* The threads of platform/threads.h. */
#include "platform/threads.h"

#include "platform/clock.h"

#include <string.h>

enum {
    STACK_BYTES = 8 << 20 /* Linux's default. Other systems give a thread far less. */
};

#define HOLDS(ours, theirs) _Static_assert(sizeof(ours) >= sizeof(theirs), "too small")

#ifdef _WIN32

#include <windows.h>

HOLDS(ffx_mutex, CRITICAL_SECTION);

void ffx_mutex_init(ffx_mutex *mutex)
{
    InitializeCriticalSection((void *)mutex);
}

void ffx_mutex_destroy(ffx_mutex *mutex)
{
    DeleteCriticalSection((void *)mutex);
}

void ffx_mutex_lock(ffx_mutex *mutex)
{
    EnterCriticalSection((void *)mutex);
}

void ffx_mutex_unlock(ffx_mutex *mutex)
{
    LeaveCriticalSection((void *)mutex);
}

static HANDLE handle_in(const uint64_t *opaque)
{
    return (HANDLE)(uintptr_t)*opaque;
}

void ffx_semaphore_init(ffx_semaphore *semaphore)
{
    semaphore->opaque[0] = (uintptr_t)CreateSemaphoreW(NULL, 0, MAXLONG, NULL);
}

void ffx_semaphore_destroy(ffx_semaphore *semaphore)
{
    CloseHandle(handle_in(semaphore->opaque));
}

void ffx_semaphore_post(ffx_semaphore *semaphore)
{
    ReleaseSemaphore(handle_in(semaphore->opaque), 1, NULL);
}

void ffx_semaphore_wait(ffx_semaphore *semaphore)
{
    WaitForSingleObject(handle_in(semaphore->opaque), INFINITE);
}

static DWORD WINAPI run_thread(void *started)
{
    const ffx_thread *thread = started;
    thread->function(thread->argument);
    return 0;
}

bool ffx_thread_start(ffx_thread *thread, void (*function)(void *), void *argument)
{
    *thread = (ffx_thread){.function = function, .argument = argument};
    thread->opaque = (uintptr_t)CreateThread(NULL, STACK_BYTES, run_thread, thread,
                                             STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->opaque != 0;
}

void ffx_thread_join(ffx_thread *thread)
{
    WaitForSingleObject(handle_in(&thread->opaque), INFINITE);
    CloseHandle(handle_in(&thread->opaque));
}

void ffx_thread_yield(void)
{
    SwitchToThread();
}

double ffx_thread_time_off_core(void)
{
    return 0;
}

void ffx_after_fork(void (*function)(void))
{
    (void)function; /* Windows has no fork. */
}

#else

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <time.h>

HOLDS(ffx_mutex, pthread_mutex_t);
HOLDS(ffx_semaphore, sem_t);
HOLDS(uint64_t, pthread_t);

void ffx_mutex_init(ffx_mutex *mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init((void *)mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

void ffx_mutex_destroy(ffx_mutex *mutex)
{
    pthread_mutex_destroy((void *)mutex);
}

void ffx_mutex_lock(ffx_mutex *mutex)
{
    pthread_mutex_lock((void *)mutex);
}

void ffx_mutex_unlock(ffx_mutex *mutex)
{
    pthread_mutex_unlock((void *)mutex);
}

void ffx_semaphore_init(ffx_semaphore *semaphore)
{
    sem_init((void *)semaphore, 0, 0);
}

void ffx_semaphore_destroy(ffx_semaphore *semaphore)
{
    sem_destroy((void *)semaphore);
}

void ffx_semaphore_post(ffx_semaphore *semaphore)
{
    sem_post((void *)semaphore);
}

void ffx_semaphore_wait(ffx_semaphore *semaphore)
{
    while (sem_wait((void *)semaphore) != 0 && errno == EINTR)
        continue;
}

static void *run_thread(void *started)
{
    const ffx_thread *thread = started;
    thread->function(thread->argument);
    return NULL;
}

bool ffx_thread_start(ffx_thread *thread, void (*function)(void *), void *argument)
{
    *thread = (ffx_thread){.function = function, .argument = argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t id;
    const bool started = pthread_create(&id, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    if (started)
        memcpy(&thread->opaque, &id, sizeof id);
    return started;
}

void ffx_thread_join(ffx_thread *thread)
{
    pthread_t id;
    memcpy(&id, &thread->opaque, sizeof id);
    pthread_join(id, NULL);
}

void ffx_thread_yield(void)
{
    sched_yield();
}

double ffx_thread_time_off_core(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return ffx_clock() - ((double)used.tv_sec + 1e-9 * (double)used.tv_nsec);
}

void ffx_after_fork(void (*function)(void))
{
    pthread_atfork(NULL, NULL, function);
}

#endif

void ffx_call_once(ffx_once *once, void (*function)(void))
{
    enum {
        NOT_RUN,
        RUNNING,
        DONE
    };
    int state = NOT_RUN;
    if (*once != DONE && atomic_compare_exchange_strong(once, &state, RUNNING)) {
        function();
        *once = DONE;
    }
    while (*once != DONE)
        ffx_thread_yield();
}
