/* Turns a cloth's settings into its masses, its stiffnesses and its longest stable substep. */
#include "cloth/cloth.h"

bool ffx_cloth_same_material(const ffx_cloth_config *a, const ffx_cloth_config *b)
{
    return a->areal_density == b->areal_density && a->stretch_stiffness == b->stretch_stiffness &&
           a->shear_stiffness == b->shear_stiffness && a->bend_stiffness == b->bend_stiffness &&
           a->damping == b->damping && a->method == b->method &&
           a->target_substep == b->target_substep;
}

void ffx_cloth_apply_material(ffx_cloth *cloth)
{
    for (size_t i = 0; i < cloth->vertex_count; i++) {
        cloth->mass[i] = cloth->config.areal_density * cloth->area[i];
        cloth->position[i].w = ffx_cloth_inverse_mass(cloth, i);
    }
    /* The squares of the springs' and of bending's frequencies add, so they share the substep. */
    const double target = cloth->config.target_substep;
    const double bending = pow(ffx_bending_tune(&cloth->bending, &cloth->config, 2 * target), -2);
    const double wanted = target > 0 ? pow(pow(target, -2) - bending, -0.5) : 0;
    const double springs =
        ffx_springs_tune(&cloth->springs, &cloth->config, cloth->mass, cloth->vertex_count, wanted);
    cloth->stable_substep = fmax(pow(pow(springs, -2) + bending, -0.5), target);
    cloth->changes.material = true;
}

void ffx_cloth_use_config(ffx_cloth *cloth, const ffx_cloth_config *config)
{
    const bool unchanged = ffx_cloth_same_material(config, &cloth->config);
    cloth->config = *config;
    cloth->strain_limit = config->strain_limit;
    if (!unchanged)
        ffx_cloth_apply_material(cloth);
}
