/* The constants of surface tension, and how it acts between a particle and solids. The device
 * compiles this too. */
#ifndef FFX_SPH_TENSION_TENSION_MATH_H
#define FFX_SPH_TENSION_TENSION_MATH_H

#include "sph/model_math.h"
#include "sph/solids/contact.h"

/* The radius of tension's kernel, in spacings. At 3 a small drop's pressure is a seventh higher. At
 * 3.8 the neighbours no longer fit their lists. */
#define TENSION_RANGE 3.5f

/* A particle whose kernel is filled to this share has no exposure. Resting liquid is up to 2%
 * loose, and without the margin it would pull itself together, and read a false pressure. */
#define FFX_SPH_FULL 0.98f

enum {
    TENSION_LAYERS = 3 /* Lattice layers within TENSION_RANGE, on each side of a particle. */
};

typedef struct ffx_tension_constants {
    float range;        /* The kernel's radius, in metres. */
    float dent_range;   /* The dent's radius: the same kernel, narrower, that cohesion subtracts. */
    float colour_scale; /* Makes the kernel sum to 1 in full liquid. */
    float dented_scale; /* Makes the kernel less the dent sum to 1 in full liquid. */
    float layer_scale;  /* Makes layer_at sum to 1 over the layers of full liquid. */
    float least_slope;  /* The least colour gradient that counts as a surface, in 1/m. */
    float stress_scale; /* A particle's strength, over the slope of its colour; in m^3/s. */
    float cohesion_scale; /* Change of velocity, over the exposure times its gradient; in m^2/s. */
} ffx_tension_constants;

/* A particle's surface stress, exposure and colour. Its stress times a vector v is strength v -
 * skew (normal . v), as a change of velocity times metres. */
typedef struct ffx_tension_stress {
    ffx_vec3 normal, skew;
    float strength, exposure, colour;
} ffx_tension_stress;

/* A share of the kernel, and how fast that falls with the distance, per spacing. */
typedef struct kernel_share {
    float value, slope;
} kernel_share;

/* The integral of the kernel over a layer `distance` spacings away, without its constant factor. */
static inline kernel_share layer_at(int dimensions, float distance)
{
    const float nearness2 = max_f(1 - distance * distance / (TENSION_RANGE * TENSION_RANGE), 0);
    const float power = nearness2 * (dimensions == 3 ? nearness2 : sqrtf(nearness2));
    return (kernel_share){power * nearness2, power * (float)(dimensions + 3) * distance /
                                                 (TENSION_RANGE * TENSION_RANGE)};
}

/* The share of the kernel that layers of liquid would fill beyond a plane `distance` spacings
 * away. */
static inline kernel_share share_beyond_plane(const ffx_tension_constants *constants,
                                              int dimensions, float distance)
{
    kernel_share sum = {0};
    for (int k = 0; k < TENSION_LAYERS; k++) {
        const kernel_share layer = layer_at(dimensions, max_f(distance, 0) + 0.5f + k);
        sum.value += constants->layer_scale * layer.value;
        sum.slope += constants->layer_scale * layer.slope;
    }
    return sum;
}

/* Solids further off than this many metres fill none of the kernel. */
static inline float tension_solid_range(const ffx_sph_model *model,
                                        const ffx_tension_constants *constants)
{
    return constants->range - model->spacing / 2;
}

/* Returns the share of the kernel that solids fill, and sets the contacts' slopes. For cohesion a
 * solid counts as liquid, and for the stress as a mirror. Either way wetting it costs no energy,
 * which by Young's law makes the contact angle 90 degrees. */
static inline float tension_solid_fraction(const ffx_sph_model *model,
                                           const ffx_tension_constants *constants,
                                           ffx_sph_contact_list *list)
{
    const float spacing = model->spacing;
    float open_fraction = 1;
    for (ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++) {
        const kernel_share solid =
            share_beyond_plane(constants, model->dimensions, c->distance / spacing);
        open_fraction *= 1 - solid.value;
        c->slope = solid.slope / (spacing * (1 - solid.value));
    }
    for (ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++)
        c->slope *= open_fraction;
    return 1 - open_fraction;
}

/* How fast the solid fraction falls, per metre, after tension_solid_fraction. */
static inline ffx_vec3 tension_solid_slope(const ffx_sph_contact_list *list)
{
    ffx_vec3 slope = v3_all(0);
    for (const ffx_sph_contact *c = list->contacts; c < list->contacts + list->count; c++)
        slope = v3_add_scaled(slope, c->normal, c->slope);
    return slope;
}

/* The change of a particle's velocity from one solid. The liquid's mirror image has the same colour
 * and the same stress as the liquid. */
static inline ffx_vec3 tension_from_solid(const ffx_tension_constants *constants,
                                          const ffx_tension_stress *own,
                                          const ffx_sph_contact *contact)
{
    const ffx_vec3 normal = contact->normal;
    const float stress = own->strength - v3_dot(own->normal, normal) * v3_dot(own->skew, normal);
    const float pull = constants->cohesion_scale * own->exposure + 2 * own->colour * stress;
    return v3_scale(normal, -pull * contact->slope);
}

#endif
