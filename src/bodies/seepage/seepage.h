/* The pressure on the part of a body that lies against another solid.
 *
 * No real contact is sealed, but a solver cannot resolve the film of liquid in it. So the film
 * takes its pressure from the liquid round its rim. docs/methods/colliders.md has the method. */
#ifndef FFX_BODIES_SEEPAGE_SEEPAGE_H
#define FFX_BODIES_SEEPAGE_SEEPAGE_H

#include "bodies/colliders.h"

typedef enum ffx_wetness {
    FFX_UNRESOLVED,
    FFX_DRY,
    FFX_WET
} ffx_wetness;

/* What a solver has at a point. If it is wet, `source` is the node or particle whose pressure
 * applies, and `point` is where that lies. */
typedef struct ffx_liquid_probe {
    ffx_wetness wetness;
    uint32_t source;
    ffx_vec3 point;
    bool is_slack; /* It is wet, but the liquid in reach has next to no pressure. */
} ffx_liquid_probe;

/* The solver's liquid. Areas are vectors that point into the solid, in m^2, or in 2D in m. */
typedef struct ffx_seepage_scene {
    const ffx_colliders *colliders;
    ffx_box domain;
    ffx_vec3 gravity;
    float resolution; /* Metres: a gap this wide is surely resolved. */
    const void *solver;
    /* Liquid within `reach` metres may count. */
    ffx_liquid_probe (*probe)(const void *solver, ffx_vec3 point, float reach);
    /* The sum of the areas on which the solver presses a body, and of their moments about its
     * position. `source` is liquid at the rim. What is sealed within the body does not count.
     * It is NULL if the solver closes that sum itself. */
    ffx_spatial (*wetted_area)(const void *solver, uint32_t body, uint32_t source);
    /* Metres: in a narrower level gap, the solver's liquid presses on no body that is under water.
     */
    float film_gap;
} ffx_seepage_scene;

/* At `point`, the collider feels `area` times the pressure of `source`, and `lift` times the
 * liquid's density. */
typedef struct ffx_seepage_load {
    uint32_t collider, source;
    ffx_vec3 point, area, lift;
    ffx_vec3 source_point; /* Where the pressure of `source` lies. */
} ffx_seepage_load;

#define FFX_DOMAIN_WALL UINT32_MAX

/* The part of a film that lies on one side of a body, against one other solid. */
typedef struct ffx_seepage_patch {
    uint32_t body, other; /* Colliders. `other` may be FFX_DOMAIN_WALL. */
    ffx_vec3 centre, area;
    float gap; /* The mean, in metres. */
    size_t first_load, end_load;
} ffx_seepage_patch;

/* Zeroed, it is ready for use. */
typedef struct ffx_seepage {
    ffx_seepage_load *loads;
    ffx_seepage_patch *patches;
    size_t load_count, patch_count;
    /* Scratch, for one body. */
    struct ffx_film_sample *samples;
    struct ffx_rim_point *rim;
    size_t sample_count, rim_count;
    bool is_wide; /* The body is under water, so its film took in the gaps below film_gap. */
} ffx_seepage;

/* Whether a collider has films. One without mass is scenery, whose joints are sealed. */
bool ffx_seepage_is_body(const ffx_collider *collider);
/* Whether a collider is a body that may lie against a wall or another collider. It does not ask the
 * solver. */
bool ffx_seepage_may_apply(const ffx_seepage_scene *scene, uint32_t body);
/* Drops the loads and the patches. */
void ffx_seepage_clear(ffx_seepage *seepage);
/* Appends the patches of a body, its loads, and their reactions on colliders without mass. */
ffx_status ffx_seepage_add_loads(ffx_seepage *seepage, const ffx_seepage_scene *scene,
                                 uint32_t body);
void ffx_seepage_free(ffx_seepage *seepage);

#endif
