#include "scenes/tour.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DT 0.002
#define SUBNORMAL 1e-40f

enum {
    PIXELS = 40
};

static const ffx_box tank = {{0, 0, 0}, {0.31f, 0.4f, 0.27f}};

ffx_mesh *tour_rock(ffx_context *context)
{
    static const ffx_vec3 corners[] = {{0.27f, 0.1f, 0.1f}, {0.2f, 0.17f, 0.1f},
                                       {0.2f, 0.1f, 0.17f}, {0.13f, 0.1f, 0.1f},
                                       {0.2f, 0.03f, 0.1f}, {0.2f, 0.1f, 0.03f}};
    static const ffx_triangle faces[] = {{0, 1, 2}, {1, 3, 2}, {3, 4, 2}, {4, 0, 2},
                                         {1, 0, 5}, {3, 1, 5}, {4, 3, 5}, {0, 4, 5}};
    ffx_mesh *mesh;
    must(ffx_mesh_create(context, corners, 6, faces, 8, &mesh));
    return mesh;
}

static ffx_shape *make_rock(ffx_context *context)
{
    ffx_shape *rock = scene_mesh_shape(context, tour_rock(context), false, 8);
    must(ffx_shape_set_pose(rock, (ffx_vec3){0.01f, 0, 0}, (ffx_quat){SUBNORMAL, 0.02f, 0.03f, 1}));
    must(ffx_shape_set_velocity(rock, (ffx_vec3){-0.3f, 0, 0}, (ffx_vec3){0, 0.7f, 0}));
    must(ffx_shape_set_mass(rock, 0.3f, (ffx_vec3){0.2f, 0.1f, 0.1f}, NULL));
    return rock;
}

static ffx_cloth *make_sheet(ffx_context *context, size_t side, int32_t self_collision)
{
    ffx_cloth_config config;
    must(ffx_cloth_defaults(&config, sizeof config));
    config.self_collision = self_collision;
    config.target_substep = 0.001;
    ffx_mesh *mesh;
    must(ffx_mesh_create_grid(context, (ffx_vec3){0.02f, 0.205f, 0.02f}, (ffx_vec3){0.2f, 0, 0},
                              (ffx_vec3){0, 0.01f, 0.2f}, side, side, &mesh));
    ffx_cloth *sheet;
    must(ffx_cloth_create(context, mesh, &config, &sheet));
    ffx_mesh_destroy(mesh);
    must(ffx_cloth_pin(sheet, &(uint32_t){0}, 1));
    must(ffx_cloth_move_pins(sheet, &(uint32_t){0}, &(ffx_vec3){0.01f, 0.19f, 0.01f}, 1, 0.03));
    return sheet;
}

tour tour_create(ffx_context *context)
{
    tour t = {.context = context,
              .water = scene_water(context, 0.02f, 3),
              .rock = make_rock(context),
              .sheet = make_sheet(context, 6, 1)};
    scene_fill_box(context, t.water, tank.lower, (ffx_vec3){0.24f, 0.2f, 0.22f});
    CREATE(emitter, t.tap, config.position = (ffx_vec3){0.1f, 0.3f, 0.1f}, config.radius = 0.03f,
           config.velocity = (ffx_vec3){0.3f, -6, 0});
    CREATE(flip, t.flip, config.domain = tank);
    CREATE(sph, t.sph, config.domain = tank);
    CREATE(coupling, t.coupling, config.friction = 0.3f);
    CREATE(turbulence, t.waves, config.domain = tank, config.detail = 1, config.rounds = 1);
    CREATE(mesher, t.mesher, config.domain = tank, config.attributes = 1);
    CREATE(preview, t.preview, config.width = config.height = PIXELS,
           must(ffx_preview_frame_box(&config, tank, (ffx_vec3){-1, -0.7f, -2})));
    must(ffx_flip_add_collider(t.flip, t.rock));
    must(ffx_sph_add_collider(t.sph, t.rock));
    must(ffx_turbulence_add_collider(t.waves, t.rock));
    must(ffx_mesher_add_collider(t.mesher, t.rock));
    must(ffx_coupling_add_cloth(t.coupling, t.sheet));
    return t;
}

void tour_destroy(const tour *t)
{
    ffx_particles_destroy(t->water);
    ffx_emitter_destroy(t->tap);
    ffx_shape_destroy(t->rock);
    ffx_flip_destroy(t->flip);
    ffx_sph_destroy(t->sph);
    ffx_cloth_destroy(t->sheet);
    ffx_coupling_destroy(t->coupling);
    ffx_turbulence_destroy(t->waves);
    ffx_mesher_destroy(t->mesher);
    ffx_preview_destroy(t->preview);
}

uint64_t tour_hash_mesh(uint64_t hash, const ffx_mesh *mesh)
{
    const size_t count = ffx_mesh_vertex_count(mesh);
    ffx_vec3 *arrays = calloc(3 * count + 1, sizeof *arrays);
    must(ffx_mesh_get_vertices(mesh, arrays, count));
    must(ffx_mesh_get_normals(mesh, arrays + count, count));
    must(ffx_mesh_get_velocities(mesh, arrays + 2 * count, count));
    hash = scene_hash(hash, arrays, 3 * count * sizeof *arrays);
    free(arrays);
    return hash;
}

static uint64_t hash_cloth(uint64_t hash, const ffx_cloth *cloth)
{
    ffx_mesh *mesh;
    must(ffx_cloth_get_mesh(cloth, &mesh));
    hash = tour_hash_mesh(hash, mesh);
    ffx_mesh_destroy(mesh);
    ffx_cloth_stats stats;
    must(ffx_cloth_get_stats(cloth, &stats, sizeof stats));
    return scene_hash(hash, &stats, sizeof stats);
}

static uint64_t hash_and_destroy(uint64_t hash, ffx_particles *set)
{
    hash = hash_u64(hash) ^ scene_hash_particles(set);
    ffx_particles_destroy(set);
    return hash;
}

static uint64_t step(const tour *t)
{
    ffx_vec3 loads[5];
    must(ffx_emitter_step(t->tap, t->water, DT));
    must(ffx_coupling_step_flip(t->coupling, t->flip, t->water, DT));
    must(ffx_coupling_step_sph(t->coupling, t->sph, t->water, DT));
    must(ffx_flip_get_collider_force(t->flip, t->rock, &loads[0], &loads[1]));
    must(ffx_sph_get_collider_force(t->sph, t->rock, &loads[2], &loads[3]));
    must(ffx_cloth_get_pin_force(t->sheet, &loads[4]));
    must(ffx_turbulence_step(t->waves, t->water, DT));
    uint64_t hash = scene_hash(scene_hash_particles(t->water), loads, sizeof loads);
    ffx_particles *points;
    must(ffx_turbulence_get_points(t->waves, &points));
    hash = hash_and_destroy(hash, points);
    must(ffx_cloth_sample(t->sheet, 0.013f, &points));
    hash = hash_cloth(hash_and_destroy(hash, points), t->sheet);

    ffx_cloth *fine = make_sheet(t->context, 64, 0); /* The least that two threads share. */
    must(ffx_cloth_step(fine, DT));
    hash = hash_cloth(hash, fine);
    ffx_cloth_destroy(fine);
    return hash;
}

static uint64_t measure(uint64_t hash, const tour *t)
{
    float values[14];
    ffx_vec3 centroid;
    must(ffx_shape_get_moments(t->rock, &values[0], &centroid, &values[1]));
    ffx_vec3 *positions = scene_positions(t->water);
    must(ffx_shape_get_distances(t->rock, positions, 4, &values[10], NULL));
    free(positions);
    ffx_particles_stats stats;
    must(ffx_particles_get_stats(t->water, &stats, sizeof stats));
    ffx_quat rotation;
    must(ffx_shape_get_pose(t->rock, NULL, &rotation));
    hash = scene_hash(hash, &rotation, sizeof rotation);
    hash = scene_hash(hash, values, sizeof values);
    hash = scene_hash(hash, &centroid, sizeof centroid);
    return scene_hash(hash, &stats, sizeof stats);
}

static uint64_t draw(uint64_t hash, const tour *t, const ffx_mesh *mesh)
{
    const ffx_vec3 grey = {0.3f, 0.3f, 0.3f};
    uint8_t pixels[4 * PIXELS * PIXELS];
    must(ffx_preview_clear(t->preview));
    must(ffx_preview_draw_tank(t->preview, tank));
    must(ffx_preview_draw_shape(t->preview, t->rock, grey));
    must(ffx_preview_draw_mesh(t->preview, mesh, grey));
    must(ffx_preview_draw_particles(t->preview, t->water, NULL));
    must(ffx_preview_get_pixels(t->preview, pixels, sizeof pixels));
    return scene_hash(hash, pixels, sizeof pixels);
}

static uint64_t hash_and_remove(uint64_t hash, const char *path)
{
    FILE *file = fopen(path, "rb");
    char bytes[4096];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, file)) > 0;)
        hash = scene_hash(hash, bytes, size);
    fclose(file);
    unlink(path);
    return hash;
}

static uint64_t write_and_read(uint64_t hash, const tour *t, const ffx_mesh *mesh)
{
    char path[64];
    snprintf(path, sizeof path, P_tmpdir "/ffx-tour-%d.vtk", gettid());
    must(ffx_particles_write(t->water, path));
    hash = hash_and_remove(hash, path);
    snprintf(path, sizeof path, P_tmpdir "/ffx-tour-%d.ply", gettid());
    must(ffx_mesh_write(mesh, path));
    hash = hash_and_remove(hash, path);
    snprintf(path, sizeof path, P_tmpdir "/ffx-tour-%d.obj", gettid());
    must(ffx_mesh_write(mesh, path));
    ffx_mesh *read;
    must(ffx_mesh_read(t->context, path, &read));
    hash = tour_hash_mesh(hash, read);
    ffx_mesh_destroy(read);
    return hash_and_remove(hash, path);
}

static uint64_t save_and_restore(uint64_t hash, const tour *t)
{
    ffx_checkpoint *all;
    must(ffx_checkpoint_create(t->context, &all));
    must(ffx_checkpoint_add_particles(all, "water", t->water));
    must(ffx_checkpoint_add_emitter(all, "tap", t->tap));
    must(ffx_checkpoint_add_shape(all, "rock", t->rock));
    must(ffx_checkpoint_add_flip(all, "flip", t->flip));
    must(ffx_checkpoint_add_sph(all, "sph", t->sph));
    must(ffx_checkpoint_add_cloth(all, "sheet", t->sheet));
    must(ffx_checkpoint_add_coupling(all, "coupling", t->coupling));
    must(ffx_checkpoint_add_turbulence(all, "waves", t->waves));
    must(ffx_checkpoint_add_mesher(all, "mesher", t->mesher));
    char path[64];
    snprintf(path, sizeof path, P_tmpdir "/ffx-tour-%d.ffx", gettid());
    must(ffx_checkpoint_save(all, path));
    must(ffx_checkpoint_restore(all, path));
    ffx_checkpoint_destroy(all);
    return hash_and_remove(hash, path);
}

static void dye(ffx_particles *water)
{
    const size_t count = ffx_particles_count(water);
    float *traces = calloc(count + 1, sizeof *traces);
    for (size_t i = 0; i < count; i++)
        traces[i] = SUBNORMAL;
    must(ffx_particles_set_attribute(water, "dye", 1, traces, count));
    free(traces);
}

uint64_t tour_go(const tour *t)
{
    uint64_t hash = measure(step(t), t);
    dye(t->water);
    hash = save_and_restore(hash, t);
    ffx_mesh *mesh;
    must(ffx_mesher_build(t->mesher, t->water, t->waves, &mesh));
    hash = write_and_read(draw(tour_hash_mesh(hash, mesh), t, mesh), t, mesh);
    ffx_mesh_destroy(mesh);
    return hash;
}

uint64_t tour_run(ffx_context *context)
{
    const tour t = tour_create(context);
    const uint64_t hash = tour_go(&t);
    tour_destroy(&t);
    return hash;
}
