/* Walls and colliders. Each acts on a particle as a plane mirror would: it adds density, returns
 * the particle's own pressure, and drags it by friction. */
#ifndef FFX_SPH_SOLIDS_H
#define FFX_SPH_SOLIDS_H

#include "contact/boundary.h"
#include "exec/parallel.h"
#include "sph/contact.h"
#include "sph/liquid.h"

/* What one block of particles gives one collider. */
typedef struct ffx_sph_gift {
    ffx_impulse impulse;
    double mass; /* Of the particles that struck it. */
} ffx_sph_gift;

/* Zeroed, it is ready for use. */
typedef struct ffx_sph_solids {
    ffx_colliders colliders;
    ffx_sph_shore *shore; /* In the particles' order. */
    size_t shore_count;
    /* Per particle, if there are colliders: it is at least this far from all of them. */
    float *freedom;
    /* Per collider: the liquid that touches it over its own mass, or 0 if it has none. */
    float *mass_ratio;
    ffx_sph_gift *gifts; /* By block, then by collider. All are zero between loops. */
    uint64_t *receivers; /* A bit for each collider that has a gift. */
} ffx_sph_solids;

/* Makes room for a step, and moves particles that begin it in a solid or a wall out of that. */
ffx_status ffx_sph_solids_begin_step(ffx_context *context, const ffx_sph_model *model,
                                     ffx_sph_solids *solids, ffx_sph_liquid *liquid, size_t room);

/* Takes in a particle that was put just behind `nozzle`, and keeps it on the nozzle's side. */
void ffx_sph_solids_admit(const ffx_sph_model *model, ffx_sph_solids *solids, ffx_particles *set,
                          size_t particle, ffx_vec3 nozzle);

/* Follows a reordering of the particles. */
void ffx_sph_solids_reorder(const ffx_context *context, ffx_sph_solids *solids,
                            ffx_sph_liquid *liquid, const uint32_t *order);

/* Lists the contacts, and sets solid_cover, solid_slope and mass_ratio. */
ffx_status ffx_sph_solids_measure(ffx_context *context, const ffx_sph_model *model,
                                  ffx_sph_solids *solids, ffx_sph_liquid *liquid);

/* Lists the contacts within `reach` metres of a point, without their slopes. */
void ffx_sph_solids_look(const ffx_sph_model *model, const ffx_sph_solids *solids, ffx_vec3 point,
                         float reach, ffx_sph_shore *shore);

/* Strikes from the neighbour lists the pairs that a thin collider separates. It overwrites
 * `motions` and next_position. */
void ffx_sph_solids_screen(const ffx_context *context, const ffx_sph_model *model,
                           const ffx_sph_solids *solids, ffx_sph_liquid *liquid);

/* A particle's screen is the plane of its nearest thin wall. The first call clears them all, and
 * any thread may add one. The last strikes the pairs that they part. In doubt a ray decides,
 * against `colliders` or `boundary`, whichever is not NULL. */
void ffx_sph_screens_clear(ffx_sph_liquid *liquid);
void ffx_sph_screens_add(ffx_sph_liquid *liquid, size_t i, ffx_vec3 normal, float distance);
FFX_DECLARE_KERNEL(void, ffx_sph_screen,
                   (const ffx_context *context, const ffx_colliders *colliders,
                    const ffx_boundary *boundary, ffx_sph_liquid *liquid));

/* Adds friction and damping to next_velocity. Gives the colliders the reaction to these and to the
 * pressure that is the scalar of `records`. */
void ffx_sph_solids_rub(const ffx_context *context, const ffx_sph_model *model,
                        ffx_sph_solids *solids, ffx_sph_liquid *liquid, const float *records,
                        float dt);

/* Gives the colliders the reaction to the scalars of `places`, as pressure times seconds. */
void ffx_sph_solids_press(const ffx_context *context, const ffx_sph_model *model,
                          ffx_sph_solids *solids, const ffx_sph_liquid *liquid);

/* The speed at which the colliders use up the freedom of particles that stay within `wet`. */
float ffx_sph_solids_speed(const ffx_sph_model *model, const ffx_sph_solids *solids, ffx_box wet);

/* Corrects next_position and next_velocity, after the colliders have moved by up to `move` metres.
 * Returns the longest correction. */
float ffx_sph_solids_confine(const ffx_context *context, const ffx_sph_model *model,
                             ffx_sph_solids *solids, ffx_sph_liquid *liquid, float move);

void ffx_sph_solids_free(ffx_sph_solids *solids);

ffx_vec3 ffx_sph_contact_velocity(const ffx_sph_solids *solids, const ffx_sph_contact *contact,
                                  ffx_vec3 point);

/* The share of its slip along the solid that friction takes from the particle in a second.
 * `slip` is its speed along the solid. */
float ffx_sph_contact_grip(const ffx_sph_model *model, const ffx_sph_solids *solids,
                           const ffx_sph_contact *contact, float slip);

/* Loops that give impulses to colliders run over these blocks, so that sums are repeatable. */
ffx_blocks ffx_sph_gift_blocks(size_t count);

/* Books the reaction to a `change` in the velocity of a particle at `point`. */
void ffx_sph_give(const ffx_sph_model *model, const ffx_sph_solids *solids, size_t block,
                  uint32_t collider, ffx_vec3 point, ffx_vec3 change);

/* Pushes the colliders with what was booked. */
void ffx_sph_gifts_settle(ffx_sph_solids *solids, ffx_blocks blocks);

#endif
