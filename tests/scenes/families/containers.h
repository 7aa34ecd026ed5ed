/* Random containers, generated from a seed. Lengths are in spacings; a default cell is two. In a
 * container's own frame its inner floor is at y = 0, and it opens towards +y. */
#ifndef TESTS_SCENES_FAMILIES_CONTAINERS_H
#define TESTS_SCENES_FAMILIES_CONTAINERS_H

#include "scenes/families/families.h"
#include "scenes/families/lathe.h"

typedef enum container_kind {
    CONTAINER_LATHED_SOLID,
    CONTAINER_LATHED_SHELL,
    CONTAINER_TOUCHING_BOXES,
    CONTAINER_OVERLAPPING_BOXES,
    CONTAINER_BOX_SHELL,
    CONTAINER_HALF_SPACES,
    /* The rest meet the domain's walls, so they can be neither turned nor moved. */
    CONTAINER_FLUSH_BOXES,    /* Their outer faces lie in the domain's. */
    CONTAINER_STANDING_BOXES, /* Four walls on the domain's floor. */
    CONTAINER_SLAB,           /* A floor across the domain. */
    CONTAINER_DOMAIN
} container_kind;

typedef enum container_profile {
    PROFILE_STRAIGHT,
    PROFILE_TAPERED,
    PROFILE_BOWL,
    PROFILE_BELLIED
} container_profile;

typedef enum obstacle_kind {
    OBSTACLE_NONE,
    OBSTACLE_SPHERE,
    OBSTACLE_CAPSULE,
    OBSTACLE_CYLINDER,
    OBSTACLE_BOX
} obstacle_kind;

#define MAX_RINGS 10

typedef struct container {
    scene_scale scale;
    container_kind kind;
    float wall;        /* Its thickness. */
    float depth, rim;  /* Heights on the axis: of the water, and of the walls. */
    ffx_quat rotation; /* From its own frame to the world's. */
    ffx_vec3 up;       /* Against gravity, in the world. */

    container_profile profile; /* Lathed kinds only. Every profile is convex. */
    lathe_ring rings[MAX_RINGS];
    int ring_count, sides;

    float half_x, half_z; /* The other kinds: of the inner floor. */
    float flare;          /* Radians by which half-spaces lean outwards. */
    float overhang;       /* Of a slab, beyond the domain. */

    obstacle_kind obstacle; /* Upright, with its lowest point at `obstacle_base`. */
    ffx_vec3 obstacle_base;
    float obstacle_radius, obstacle_height;
} container;

typedef enum container_use {
    CONTAINER_ANY,
    CONTAINER_UNOBSTRUCTED,
    CONTAINER_MOVABLE /* And unobstructed. */
} container_use;

/* Any 16 seeds in a row take every kind that suits the use. */
container container_draw(unsigned seed, container_use use);
void container_describe(const container *c, scene_metrics *result);

static inline bool container_is_lathed(const container *c)
{
    return c->kind == CONTAINER_LATHED_SOLID || c->kind == CONTAINER_LATHED_SHELL;
}

static inline bool container_is_movable(const container *c)
{
    return c->kind < CONTAINER_FLUSH_BOXES;
}

/* Whether the domain's walls bear none of the water's weight. */
bool container_bears_all_weight(const container *c);

/* How far a point of its own frame is from the walls and the obstacle: negative in or behind them.
 * The walls count as if they went on above the rim. */
float container_clearance(const container *c, ffx_vec3 point);

/* No point of the inside, up to the rim, is farther from the axis along x or z. */
float container_half_width(const container *c);

typedef struct container_tank {
    liquid_tank tank;
    ffx_shape *colliders[6];
    int collider_count;
} container_tank;

/* Without water. A movable container has room to travel 100 spacings. */
container_tank container_build(ffx_context *context, tank_solver solver, const container *c);

#endif
