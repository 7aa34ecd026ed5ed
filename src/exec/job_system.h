/* A team whose workers are tasks on the host's job system. */
#ifndef FFX_EXEC_JOB_SYSTEM_H
#define FFX_EXEC_JOB_SYSTEM_H

#include "core/context.h"
#include "exec/team.h"

/* Sets context->hosted_team, for the callbacks and the threads of the context's config. */
ffx_status ffx_hosted_team_create(ffx_context *context);

/* Has the host finish the tasks that are still out. `team` may be NULL. */
void ffx_hosted_team_destroy(ffx_team *team);

#endif
