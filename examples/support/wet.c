#include "wet.h"

#include "example.h"

wet wet_create(ffx_box room, float spacing, ffx_cloth *cloth, ffx_coupling_method method)
{
    wet scene = {.room = room, .cloth = cloth};
    ffx_particles_config water;
    check(ffx_particles_defaults(&water, sizeof water));
    water.spacing = spacing;
    check(ffx_particles_create(NULL, &water, &scene.water));

    ffx_sph_config sph;
    check(ffx_sph_defaults(&sph, sizeof sph));
    sph.domain = room;
    check(ffx_sph_create(NULL, &sph, &scene.sph));

    ffx_coupling_config coupling;
    check(ffx_coupling_defaults(&coupling, sizeof coupling));
    coupling.method = method;
    check(ffx_coupling_create(NULL, &coupling, &scene.coupling));
    check(ffx_coupling_add_cloth(scene.coupling, cloth));
    return scene;
}

void wet_destroy(wet *scene)
{
    ffx_coupling_destroy(scene->coupling);
    ffx_cloth_destroy(scene->cloth);
    ffx_sph_destroy(scene->sph);
    ffx_particles_destroy(scene->water);
}

void wet_step(wet *scene)
{
    check(ffx_coupling_step_sph(scene->coupling, scene->sph, scene->water, FRAME_SECONDS));
}

void wet_draw(const wet *scene, ffx_preview *preview, const ffx_preview_style *style)
{
    ffx_mesh *sheet;
    check(ffx_cloth_get_mesh(scene->cloth, &sheet));
    check(ffx_preview_clear(preview));
    check(ffx_preview_draw_tank(preview, scene->room));
    check(ffx_preview_draw_mesh(preview, sheet, (ffx_vec3){0.93f, 0.62f, 0.38f}));
    check(ffx_preview_draw_particles(preview, scene->water, style));
    ffx_mesh_destroy(sheet);
}
