#include "support/job_system.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_WORKERS = 8
};

typedef enum job_state {
    QUEUED,
    RUNNING,
    ENDED
} job_state;

typedef struct job {
    ffx_task_fn run;
    void *task;
    job_state state;
    struct job *next, **queue;
} job;

typedef struct job_worker {
    job_system *jobs;
    pthread_t thread;
    bool started;
    job *queue;
} job_worker;

struct job_system {
    job_behaviour behaviour;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool closing;
    size_t worker_count;
    job_worker workers[MAX_WORKERS];
    job_counts counts;
};

static void *work(void *own)
{
    job_worker *worker = own;
    job_system *jobs = worker->jobs;
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->closing) {
        job *taken = worker->queue;
        if (!taken) {
            pthread_cond_wait(&jobs->changed, &jobs->lock);
            continue;
        }
        worker->queue = taken->next;
        taken->state = RUNNING;
        pthread_mutex_unlock(&jobs->lock);
        if (jobs->behaviour == JOBS_LATE)
            usleep(1000);
        taken->run(taken->task);
        pthread_mutex_lock(&jobs->lock);
        taken->state = ENDED;
        jobs->counts.ran++;
        pthread_cond_broadcast(&jobs->changed);
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}

static void *enqueue(void *user, ffx_task_fn run, void *task)
{
    job_system *jobs = user;
    if (jobs->behaviour == JOBS_INLINE)
        run(task);
    pthread_mutex_lock(&jobs->lock);
    job **queue = &jobs->workers[jobs->counts.enqueued++ % jobs->worker_count].queue;
    job *added = NULL;
    if (jobs->behaviour != JOBS_INLINE && jobs->behaviour != JOBS_REFUSED) {
        added = malloc(sizeof *added);
        *added = (job){run, task, QUEUED, *queue, queue};
        *queue = added;
        if (++jobs->counts.tickets > jobs->counts.most_tickets)
            jobs->counts.most_tickets = jobs->counts.tickets;
        pthread_cond_broadcast(&jobs->changed);
    }
    pthread_mutex_unlock(&jobs->lock);
    return added;
}

static void finish(void *user, void *ticket)
{
    job_system *jobs = user;
    job *own = ticket;
    pthread_mutex_lock(&jobs->lock);
    while (own->state == RUNNING)
        pthread_cond_wait(&jobs->changed, &jobs->lock);
    if (own->state == QUEUED) {
        job **link = own->queue;
        while (*link != own)
            link = &(*link)->next;
        *link = own->next;
        jobs->counts.dropped++;
    }
    jobs->counts.tickets--;
    pthread_mutex_unlock(&jobs->lock);
    free(own);
}

job_system *job_system_create(int workers, job_behaviour behaviour, ffx_context_config *config)
{
    job_system *jobs = calloc(1, sizeof *jobs);
    jobs->behaviour = behaviour;
    jobs->worker_count = (size_t)workers;
    pthread_mutex_init(&jobs->lock, NULL);
    pthread_cond_init(&jobs->changed, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
#ifndef __SANITIZE_ADDRESS__ /* Its guard zones make frames several times as large. */
    pthread_attr_setstacksize(&attributes, 128 << 10); /* What the header says is enough. */
#endif
    for (int k = 0; k < workers; k++) {
        job_worker *worker = &jobs->workers[k];
        worker->jobs = jobs;
        worker->started = behaviour != JOBS_NONE_RUN && (behaviour != JOBS_ONE_NEVER_RUNS || k > 0);
        if (worker->started && pthread_create(&worker->thread, &attributes, work, worker) != 0)
            abort();
    }
    pthread_attr_destroy(&attributes);
    config->threads = workers + 1;
    config->enqueue_task = enqueue;
    config->finish_task = finish;
    config->task_user = jobs;
    return jobs;
}

job_counts job_system_destroy(job_system *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    jobs->closing = true;
    pthread_cond_broadcast(&jobs->changed);
    pthread_mutex_unlock(&jobs->lock);
    for (size_t k = 0; k < jobs->worker_count; k++)
        if (jobs->workers[k].started)
            pthread_join(jobs->workers[k].thread, NULL);
    const job_counts counts = jobs->counts;
    pthread_cond_destroy(&jobs->changed);
    pthread_mutex_destroy(&jobs->lock);
    free(jobs);
    return counts;
}
