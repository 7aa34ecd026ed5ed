/* Water and colliders in a tank, whichever solver moves the water. */
#ifndef TESTS_SCENES_LIQUID_TANK_H
#define TESTS_SCENES_LIQUID_TANK_H

#include "scenes/scene.h"

#define TANK_FRAME (1.0f / 60)
#define UPRIGHT ((ffx_quat){0, 0, 0, 1})

typedef enum tank_solver {
    TANK_DFSPH,
    TANK_WCSPH,
    TANK_FLIP,
    TANK_MULLER
} tank_solver;

/* What a shared scene leaves to its caller. The solver has its default settings. */
typedef struct tank_setup {
    ffx_context *context;
    tank_solver solver;
    float spacing;
    int dimensions;
    bool weightless;
} tank_setup;

typedef struct liquid_tank {
    ffx_context *context;
    ffx_particles *water;
    ffx_flip *flip; /* One of these two is NULL. */
    ffx_sph *sph;
    ffx_coupling *coupling; /* Steps go through it, unless it is NULL. */
} liquid_tank;

static inline tank_setup tank_setup_of(ffx_context *owner, tank_solver solver, int dimensions)
{
    return (tank_setup){owner, solver, .spacing = 0.02f, .dimensions = dimensions};
}

/* An empty tank. */
liquid_tank tank_create(tank_setup setup, ffx_box domain);
void tank_destroy(liquid_tank *tank);

/* Each adds a collider that the solver alone holds. A shape or mesh that it is given is used up. */
ffx_shape *tank_adopt(liquid_tank *tank, ffx_shape *shape);
ffx_shape *tank_add_box(liquid_tank *tank, ffx_vec3 lower, ffx_vec3 upper);
ffx_shape *tank_add_sphere(liquid_tank *tank, ffx_vec3 centre, float radius);
ffx_shape *tank_add_cylinder(liquid_tank *tank, ffx_vec3 end, float radius); /* From -end. */
ffx_shape *tank_add_half_space(liquid_tank *tank, ffx_vec3 point, ffx_vec3 normal);
ffx_shape *tank_add_mesh(liquid_tank *tank, ffx_mesh *mesh, bool shell);

/* A box without a lid around `inside`: a shell, or a solid with walls of that thickness. */
ffx_shape *tank_add_cup(liquid_tank *tank, ffx_box inside, float thickness);

/* Means over the last step. Either output may be NULL. */
void tank_load(const liquid_tank *tank, const ffx_shape *collider, ffx_vec3 *force,
               ffx_vec3 *torque);
ffx_vec3 tank_force(const liquid_tank *tank, const ffx_shape *collider);

void tank_step(liquid_tank *tank, double dt);
/* Steps at 60 Hz. */
void tank_run(liquid_tank *tank, double seconds);

/* liquid_settled_depth of the tank's water. */
double tank_settled_depth(liquid_tank *tank);
/* Of the water, in m^3. In 2D it is one spacing thick. */
double tank_volume(const liquid_tank *tank);

#endif
