/* A job system such as an engine has: worker threads, each with a queue of its own. */
#ifndef TESTS_SUPPORT_JOB_SYSTEM_H
#define TESTS_SUPPORT_JOB_SYSTEM_H

#include <libfluidfx.h>

typedef enum job_behaviour {
    JOBS_PROMPT,         /* Every worker runs its tasks at once. */
    JOBS_ONE_NEVER_RUNS, /* The first worker never starts, and its tasks are dropped at the end. */
    JOBS_NONE_RUN,
    JOBS_LATE,    /* A task waits a millisecond before it runs, and so often outlives its call. */
    JOBS_INLINE,  /* A task runs within the call that enqueues it. */
    JOBS_REFUSED, /* The queue is always full. */
    JOB_BEHAVIOURS
} job_behaviour;

typedef struct job_system job_system;

typedef struct job_counts {
    size_t enqueued, ran, dropped;
    size_t most_tickets; /* That were out at once. */
    size_t tickets;      /* That were never finished. */
} job_counts;

/* Also points `config` at it, with threads for its workers and the caller. */
job_system *job_system_create(int workers, job_behaviour behaviour, ffx_context_config *config);
job_counts job_system_destroy(job_system *jobs);

#endif
