/* The host's hold on a body: the solver's copy yields and accelerates as the host's body is
 * expected to. Velocities and accelerations here are those of the centre of mass, and about it. */
#ifndef FFX_BODIES_HOST_HOLD_H
#define FFX_BODIES_HOST_HOLD_H

#include "bodies/colliders.h"
#include "bodies/host/observer.h"

enum {
    FFX_MOST_LAGGING_STEPS = 15
};

/* One step of a body. */
typedef struct ffx_body_step {
    double seconds; /* The time advanced, or 0 if there has been no step. */
    int dimensions;
    ffx_spatial velocity; /* As the host gave it, and what was withheld from the host. */
    ffx_spatial free;     /* The mean acceleration from gravity, the solver and the given load. */
    ffx_spatial end;      /* The velocity with which the copy ended. */
    ffx_spatial missed;   /* The displacement that late impulses did not give the copy. */
    /* If `moved`: the velocity that the shape got, about its position, and the part of the
     * step's result that was withheld from it, which the next step's copy gets. */
    ffx_spatial shown, withheld;
    ffx_vec3 gravity;
    uint64_t loads;         /* The shape's count of loads, as far as they are used up. */
    bool has_load;          /* The host gave a load for this step. */
    bool held_by_load;      /* It followed another, and outweighs the load that is inferred. */
    bool untouched;         /* The solver reported neither force nor torque. */
    bool on_wall;           /* ffx_colliders_move_bodies has since left it touching the domain. */
    bool moved;             /* ffx_colliders_move_bodies has since moved it. */
    bool left_alone;        /* The host kept the velocity that the step before had set. */
    bool has_withheld;      /* Part of `velocity` was withheld: the body has left a wall. */
    unsigned lagging_steps; /* The steps after this in which a freed copy catches up. */
    ffx_observer observer;  /* Has seen the steps before this one. */
} ffx_body_step;

/* M^(-1/2) and M^(1/2) for the mass matrix M of one kilogram of the body. They take accelerations
 * from and to the observer's coordinates. In 2D both are 0 out of the plane. */
typedef struct ffx_mass_scaling {
    ffx_matrix6 to_world, to_observer;
} ffx_mass_scaling;

typedef struct ffx_hold {
    ffx_body_step last; /* Checkpoints keep this. */
    /* The rest is for the step under way, which replaces `last` only if it advances. */
    ffx_body_step now;
    ffx_host_model model;
    ffx_mass_properties start; /* At the given pose. */
    ffx_mass_scaling scale;    /* Of `start`. */
    ffx_spatial given;         /* The acceleration from the given load. */
    ffx_spatial withheld;      /* The part of now.velocity that the shape lacks. */
    bool continues;            /* The last step says how the host will treat the body. */
    bool animated;             /* The host moves it by poses alone, so it acts as if massless. */
} ffx_hold;

/* Gives the collider a hold if its shape has mass, and models the host for the coming step. Without
 * memory the body is left free. */
ffx_status ffx_hold_begin_step(ffx_context *context, ffx_collider *collider, int dimensions);
/* Restricts a body's free `mass_properties` to what the host leaves free. */
void ffx_hold_restrict(const ffx_hold *hold, ffx_mass_properties *mass_properties);

/* How a held copy returns to the host's pose. Both parts are about the shape's position. */
typedef struct ffx_recovery {
    ffx_spatial lag;      /* A displacement: the part of the gap that the sweep does not correct. */
    ffx_spatial velocity; /* What the copy gains instead, and the velocity that was withheld. */
} ffx_recovery;

/* Whether the body is held, or has lately been let go. */
bool ffx_hold_may_lag(const ffx_hold *hold);
/* `gap` leads from where the copy was left to the given pose. */
ffx_recovery ffx_hold_recovery(ffx_hold *hold, ffx_spatial gap, double dt);

/* A body's acceleration without the solver's impulses. */
ffx_spatial ffx_hold_acceleration(ffx_hold *hold, ffx_vec3 gravity);
/* Records the step, once the collider has its mean force. */
void ffx_hold_end_step(ffx_collider *collider, double advanced);

#endif
