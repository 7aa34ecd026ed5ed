/* Decides whether a group of cloths takes a step, or sleeps through it. */
#include "cloth/group.h"

void ffx_cloth_wake(ffx_cloth *cloth)
{
    cloth->sleep.asleep = false;
}

void ffx_cloth_sleep_free(ffx_cloth_sleep *sleep)
{
    (void)sleep;
}

ffx_status ffx_cloth_group_step(ffx_cloth_group *group, double dt)
{
    return ffx_cloth_group_step_awake(group, dt);
}
