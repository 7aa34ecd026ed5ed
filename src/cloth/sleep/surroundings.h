/* The colliders round a cloth that is at rest: whether they disturb it, and their step without it.
 * The calls need cloth->sleep.bounds. */
#ifndef FFX_CLOTH_SLEEP_SURROUNDINGS_H
#define FFX_CLOTH_SLEEP_SURROUNDINGS_H

#include "cloth/group.h"

/* After a step that the member took awake: whether all colliders within its reach were at rest. */
bool ffx_colliders_rested(const ffx_cloth_member *member);

/* Changes with the group's members, and with the masses and loads of the bodies on this one. */
uint64_t ffx_surroundings_hash(const ffx_cloth_group *group, const ffx_cloth_member *member);

/* Takes the member's colliders, which have begun a step, through its `dt` seconds while the cloth
 * stands still and bears on them as before. False if one disturbs it, and the step must be begun
 * again. Adds to `*body_travel` how far the bodies on it have crept since the last step. */
bool ffx_colliders_pass_by(const ffx_cloth_member *member, double dt, float *body_travel);

#endif
