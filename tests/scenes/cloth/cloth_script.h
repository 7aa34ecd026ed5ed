/* A drawn scene for cloth, as plain data: the cloth, the solids, and how pins and solids move. */
#ifndef TESTS_SCENES_CLOTH_CLOTH_SCRIPT_H
#define TESTS_SCENES_CLOTH_CLOTH_SCRIPT_H

#include "scenes/cloth/plain_mesh.h"

typedef enum cloth_form {
    FORM_SHEET,
    FORM_TUBE,
    FORM_BAG,
    CLOTH_FORMS
} cloth_form;

typedef enum solid_motion {
    SOLIDS_STILL,
    SOLIDS_MOVING,
    SOLIDS_DEFORMING,
    SOLIDS_PINCHING, /* They pass into each other or the floor, and withdraw. */
    SOLID_MOTIONS
} solid_motion;

typedef enum pin_motion {
    PINS_NONE,
    PINS_HELD,
    PINS_CARRIED,
    PINS_JUMPING, /* Far, within one frame. */
    PINS_TURNING, /* On the spot, within one frame. */
    PIN_MOTIONS
} pin_motion;

typedef enum solid_kind {
    SOLID_SPHERE,
    SOLID_CAPSULE,
    SOLID_BOX,
    SOLID_MESH,
    SOLID_KINDS
} solid_kind;

typedef struct rigid_pose {
    ffx_vec3 position;
    ffx_quat rotation;
} rigid_pose;

typedef struct drawn_solid {
    solid_kind kind;
    ffx_vec3 extent;    /* Half of its size. A capsule lies along y. */
    plain_mesh surface; /* Triangles, which are inscribed in a sphere or a capsule. */
    rigid_pose start;
    ffx_vec3 travel; /* The amplitude of its motion or its deformation. */
    float spin;      /* Radians about the vertical, over the whole action. */
} drawn_solid;

enum {
    MAX_SOLIDS = 2
};

/* The cloth starts at rest, above the solids and a floor. Pins lower it onto them, until
 * `action_start`. Then pins and solids do what was drawn, until `action_end`. Pins move as one
 * rigid body, stay clear of the solids, and hold one end only, so they never force a strain. Units
 * are metres and seconds. */
typedef struct cloth_script {
    cloth_form form;
    panel_style style;
    solid_motion motion;
    pin_motion pinning;
    bool split_seams, whole_rim, worn; /* Worn solids jump with the pins. */
    float size, floor, cycles;
    int frame_rate;
    double action_start, action_end;

    plain_mesh given;       /* What the library gets. */
    plain_mesh fabric;      /* The same without repeated vertices. */
    uint32_t *merged;       /* For each given vertex, the fabric's. */
    uint32_t columns, rows; /* Of a panel. */

    uint32_t *pins; /* Given vertices. */
    size_t pin_count;
    ffx_vec3 pin_centre, pin_travel;
    float pin_drop, pin_turn;

    drawn_solid solids[MAX_SOLIDS];
    size_t solid_count;
} cloth_script;

/* Any 60 seeds in a row have each form with each motion of the solids and of the pins. */
cloth_script cloth_script_draw(unsigned seed);
void cloth_script_free(cloth_script *script);
void cloth_script_describe(const cloth_script *script, char *text, size_t size);

/* Whether the pins jump or turn, which they do as `action_start` passes. */
bool script_has_jump(const cloth_script *script);
ffx_vec3 script_pin_position(const cloth_script *script, size_t pin, double time);
rigid_pose script_solid_pose(const cloth_script *script, size_t solid, double time);
/* The vertices of a solid's surface, without its pose. */
void script_solid_vertices(const cloth_script *script, size_t solid, double time,
                           ffx_vec3 *vertices);

#endif
