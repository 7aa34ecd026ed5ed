/* Hands a team's seats to the host's job system, one task for each. */
#include "exec/job_system.h"

typedef struct hosted_team {
    ffx_team team; /* First, so that `enqueue` can find the rest. */
    const ffx_context_config *config;
    void *allocation;
    void **tickets;   /* For each seat: its last task, until the host has finished that. */
    ffx_seat seats[]; /* The tickets lie behind these. */
} hosted_team;

static size_t allocation_size(const ffx_context_config *config)
{
    return FFX_CACHE_LINE + sizeof(hosted_team) +
           (size_t)config->threads * (sizeof(ffx_seat) + sizeof(void *));
}

static void finish(hosted_team *hosted, size_t seat)
{
    FFX_AS_HOST();
    if (hosted->tickets[seat])
        hosted->config->finish_task(hosted->config->task_user, hosted->tickets[seat]);
}

static bool enqueue(ffx_team *team, size_t seat)
{
    FFX_AS_HOST();
    hosted_team *hosted = (hosted_team *)team;
    finish(hosted, seat); /* That task has left its seat, so the host has nothing to wait for. */
    const ffx_context_config *config = hosted->config;
    hosted->tickets[seat] =
        config->enqueue_task(config->task_user, ffx_team_serve, &hosted->seats[seat]);
    return hosted->tickets[seat] != NULL;
}

ffx_status ffx_hosted_team_create(ffx_context *context)
{
    const ffx_context_config *config = &context->config;
    char *allocation = ffx_host_allocate(config, allocation_size(config));
    if (!allocation)
        return ffx_fail(FFX_ERROR_MEMORY, "the allocator refused %zu bytes",
                        allocation_size(config));
    hosted_team *hosted = (void *)(allocation + -(uintptr_t)allocation % FFX_CACHE_LINE);
    *hosted = (hosted_team){.config = config,
                            .allocation = allocation,
                            .tickets = (void *)(hosted->seats + config->threads)};
    ffx_team_init(&hosted->team, hosted->seats, enqueue);
    for (size_t seat = 0; seat < (size_t)config->threads; seat++) {
        ffx_team_init_seat(&hosted->team, seat);
        hosted->tickets[seat] = NULL;
    }
    context->hosted_team = &hosted->team;
    return FFX_OK;
}

void ffx_hosted_team_destroy(ffx_team *team)
{
    if (!team)
        return;
    hosted_team *hosted = (hosted_team *)team;
    team->dismissed = true;
    for (size_t seat = 1; seat < (size_t)hosted->config->threads; seat++)
        finish(hosted, seat);
    ffx_team_free(team);
    ffx_host_deallocate(hosted->config, hosted->allocation, allocation_size(hosted->config));
}
