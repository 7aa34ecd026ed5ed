/* A small rigid-body engine, which stands for a program that embeds the library. */
#ifndef TESTS_SCENES_FAMILIES_BODY_HOST_H
#define TESTS_SCENES_FAMILIES_BODY_HOST_H

#include "scenes/liquid/tank.h"

typedef enum host_joint {
    JOINT_NONE,
    JOINT_CLAMP, /* The body stays as it is, or as the caller sets it. */
    JOINT_TABLE, /* Its centre stays above the anchor, and it cannot turn. */
    JOINT_ROPE,  /* Its centre stays within `length` of the anchor. */
    JOINT_HINGE, /* It turns about the z axis through the anchor. */
} host_joint;

/* A body about its centre of mass, with one moment of inertia for every axis. */
typedef struct host_body {
    ffx_shape *shape;
    float mass, moment;
    ffx_vec3 position, linear, angular;
    ffx_quat rotation;
    host_joint joint;
    ffx_vec3 anchor;
    float length;
    ffx_box room;  /* Its centre stays in this box, as if it were a ball between walls. */
    int substeps;  /* Of symplectic Euler, in a frame. */
    float damping; /* Of its velocities, per second. */
} host_body;

/* Gives the shape its mass, and makes a free body of it that takes one substep. */
host_body host_body_of(ffx_shape *shape, float mass, float moment, ffx_vec3 position);

/* Gives the shape the body's pose and velocity. */
void host_write(const host_body *body);
/* Takes them from the shape. */
void host_read(host_body *body);
/* Moves the body through a frame under gravity and this load. */
void host_integrate(host_body *body, ffx_vec3 force, ffx_vec3 torque, double dt);
/* A frame of the tank and the body. Returns the liquid's force. */
ffx_vec3 host_step(host_body *body, liquid_tank *tank, double dt);

/* Kinetic and potential, in J. */
double host_energy(const host_body *body);

#endif
