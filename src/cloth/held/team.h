/* Takes the members of a group through a run's substeps on the CPU, and holds their contacts. The
 * members that touch others are one team, whose substeps are in step. Any other is a team alone. */
#ifndef FFX_CLOTH_HELD_TEAM_H
#define FFX_CLOTH_HELD_TEAM_H

#include "cloth/held/batches.h"

/* Scratch for one team at a time. A zeroed struct is empty. */
typedef struct ffx_cloth_team {
    ffx_substep_job *jobs; /* For the team's members. */
    size_t job_count;
    ffx_held_rows *rows; /* For each member of the group. */
    size_t row_capacity;
    ffx_held_batches batches;

    uint32_t *keys;    /* Per contact. */
    ffx_sort contacts; /* By member for those in rows, and then by team for those in batches. */
} ffx_cloth_team;

ffx_status ffx_cloth_team_reserve(ffx_cloth_team *team, const ffx_cloth_run *run);
void ffx_cloth_team_free(ffx_cloth_team *team);

/* Takes all members through their plans, under gravity, the air and a steady `force` in newtons on
 * each vertex (or NULL). Colliders and pins get the contacts' impulses. If a cloth blows up, it
 * undoes that cloth's run and fails. */
ffx_status ffx_cloth_take_substeps(ffx_cloth_team *team, ffx_cloth_run *run, const ffx_vec3 *force);

#endif
