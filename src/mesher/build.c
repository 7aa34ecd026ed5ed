/* The stages of a build, from particles to a mesh. `extract_surface` lists them. */
#include "mesher/mesher.h"

#include "exec/parallel.h"

/* The farthest that dilation_of moves the surface, in or out, in spacings. */
#define MAX_DILATION 0.35f

typedef struct tile_loop {
    const ffx_tile_job *shared;
    void (*kernel)(const ffx_tile_job *);
    ffx_blocks blocks;
} tile_loop;

static void run_on_tiles(const void *data, size_t block, size_t worker)
{
    const tile_loop *loop = data;
    const ffx_range range = ffx_block(loop->blocks, block);
    ffx_tile_job job = *loop->shared;
    job.scratch = job.mesher->scratch + worker * job.mesher->scratch_length;
    for (job.number = range.begin; job.number < range.end; job.number++) {
        job.tile = &job.mesher->tiles[job.number];
        loop->kernel(&job);
    }
}

static void for_each_tile(const ffx_tile_job *shared, void (*kernel)(const ffx_tile_job *))
{
    const ffx_mesher *mesher = shared->mesher;
    const tile_loop loop = {shared, kernel, ffx_blocks_of(mesher->tile_count, 2)};
    ffx_parallel_tasks(mesher->handle.context, loop.blocks.count, 64 * mesher->tile_count,
                       run_on_tiles, &loop);
}

#define FOR_EACH_TILE(job, kernel)                                                                 \
    for_each_tile(job, FFX_DISPATCH((job)->mesher->handle.context, kernel))

/* Rounds the cell size down, so that a whole number of cells spans a tile. */
static ffx_status choose_cells(ffx_mesher *mesher, float spacing, const ffx_turbulence *waves)
{
    float largest = INFINITY;
    if (waves)
        FFX_TRY(ffx_ripples_cell_size(waves, spacing, &largest));
    const float asked =
        min_f(mesher->config.cell_size > 0 ? mesher->config.cell_size : spacing / 2, largest);
    const float cells = ceilf(FFX_BRICK * spacing / asked - 1e-3f);
    if (cells > FFX_MAX_CELLS)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "cell_size is %g m but must be at least %g m, an eighth of the particle "
                        "spacing; the particles hold no finer detail",
                        asked, spacing * FFX_BRICK / FFX_MAX_CELLS);
    mesher->spacing = spacing;
    mesher->cells = max_i((int)cells, FFX_MIN_CELLS);
    mesher->cell_size = FFX_BRICK * spacing / (float)mesher->cells;
    return FFX_OK;
}

static void pose_all(ffx_colliders *colliders)
{
    for (size_t i = 0; i < colliders->count; i++)
        colliders->items[i].posed = ffx_posed_shape_of(colliders->items[i].shape, 3);
}

static void pose_walls(ffx_mesher *mesher)
{
    ffx_mesher_walls *walls = &mesher->walls;
    walls->box = ffx_mesher_has_domain(&mesher->config)
                     ? mesher->config.domain
                     : (ffx_box){v3_all(-INFINITY), v3_all(INFINITY)};
    pose_all(&walls->colliders);
    pose_all(&walls->shells);
}

/* How far to move the surface outwards, in spacings. FLIP compresses its particles by several
 * percent in an impact. The surface gives that volume back, but only as far as it stays on the
 * particles. */
static float dilation_of(const ffx_mesher *mesher)
{
    double interior_excess = 0, area = 1;
    for (size_t number = 0; number < mesher->tile_count; number++) {
        interior_excess += mesher->tiles[number].interior_excess;
        area += mesher->tiles[number].area;
    }
    return clamp_f((float)(interior_excess / area), -MAX_DILATION, MAX_DILATION);
}

/* Allocates the mesh, and gives each tile its range of vertices and triangles. */
static ffx_status allocate_mesh(ffx_mesher *mesher, ffx_mesh **mesh)
{
    size_t vertices = 0, triangles = 0;
    for (size_t number = 0; number < mesher->tile_count; number++) {
        ffx_mesher_tile *tile = &mesher->tiles[number];
        tile->first_vertex = (uint32_t)vertices;
        tile->first_triangle = (uint32_t)triangles;
        vertices += tile->vertex_count;
        triangles += tile->triangle_count;
    }
    FFX_TRY(ffx_mesh_allocate(mesher->handle.context, vertices, triangles, mesh));
    return ffx_mesh_allocate_motion(*mesh);
}

/* Interpolates the particles' velocities at the vertices. `splats` must still hold the velocities,
 * and not an attribute. */
static void interpolate_velocities(ffx_tile_job job)
{
    for (int axis = 0; axis < 3; axis++)
        job.outputs[axis] = (float *)job.mesh->velocities + axis;
    job.stride = 3;
    FOR_EACH_TILE(&job, ffx_mesher_interpolate);
}

static ffx_status interpolate_attributes(ffx_tile_job job)
{
    const ffx_attributes *table = job.particles->attributes;
    const char *name;
    job.stride = 1;
    for (size_t i = 0; (name = ffx_attributes_name(table, i)); i++) {
        const ffx_attribute *from = ffx_attributes_find(table, name);
        ffx_attribute *to;
        FFX_TRY(ffx_mesh_ensure_attribute(job.mesh, name, from->components, &to));
        for (int first = 0; first < from->components; first += 3) {
            for (int k = 0; k < 3; k++) {
                const int component = min_i(first + k, from->components - 1);
                job.columns[k] = from->columns[component];
                job.outputs[k] = to->columns[component];
            }
            FOR_EACH_TILE(&job, ffx_mesher_splat);
            FOR_EACH_TILE(&job, ffx_mesher_interpolate);
        }
    }
    return FFX_OK;
}

/* The flux of the field (x, 0, 0) through some of a mesh's triangles. */
static double sum_flux(const void *job, ffx_range range)
{
    const ffx_mesh *mesh = job;
    double sum = 0;
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_triangle corners = mesh->triangles[i];
        const ffx_vec3 a = mesh->vertices[corners.a], b = mesh->vertices[corners.b],
                       c = mesh->vertices[corners.c];
        sum += ((double)a.x + b.x + c.x) * (((double)b.y - a.y) * ((double)c.z - a.z) -
                                            ((double)b.z - a.z) * ((double)c.y - a.y));
    }
    return sum / 6;
}

/* The mesh's volume in m^3, by the divergence theorem. */
static double enclosed_volume(const ffx_context *context, const ffx_mesh *mesh)
{
    return ffx_parallel_sum(context, ffx_blocks_of(mesh->triangle_count, 4096),
                            mesh->triangle_count / 4, sum_flux, mesh);
}

static ffx_status end_stage(ffx_mesher *mesher, int stage)
{
    ffx_stages_lap(&mesher->stages, stage);
    return ffx_report_progress(mesher->handle.context, (stage + 1.0) / (FFX_MESHER_RIPPLES + 1));
}

/* On failure, `*mesh` may be an unfinished mesh, which the caller destroys. */
static ffx_status extract_surface(ffx_mesher *mesher, const ffx_particle_view *particles,
                                  const ffx_turbulence *waves, ffx_mesh **mesh)
{
    ffx_tile_job job = {
        .mesher = mesher,
        .particles = particles,
        .columns = {particles->velocity[0], particles->velocity[1], particles->velocity[2]},
    };
    FFX_TRY(ffx_mesher_find_tiles(mesher, particles));
    FFX_TRY(end_stage(mesher, FFX_MESHER_TILES));

    /* The implicit function: a smoothed volume fraction for the bulk, and metaballs for the rest.
     */
    FOR_EACH_TILE(&job, ffx_mesher_splat);
    FOR_EACH_TILE(&job, ffx_mesher_find_fractions);
    FFX_TRY(end_stage(mesher, FFX_MESHER_SPLAT));

    FOR_EACH_TILE(&job, ffx_mesher_blur);
    mesher->dilation = dilation_of(mesher);
    FOR_EACH_TILE(&job, ffx_mesher_denoise);
    FFX_TRY(end_stage(mesher, FFX_MESHER_LEVEL));

    FOR_EACH_TILE(&job, ffx_mesher_make_metaballs);
    FFX_TRY(end_stage(mesher, FFX_MESHER_THIN));

    /* Marching cubes, in two passes: count, then write. */
    FOR_EACH_TILE(&job, ffx_mesher_classify);
    FOR_EACH_TILE(&job, ffx_mesher_count_cuts);
    FFX_TRY(end_stage(mesher, FFX_MESHER_CLASSIFY));

    FFX_TRY(allocate_mesh(mesher, mesh));
    job.mesh = *mesh;
    FOR_EACH_TILE(&job, ffx_mesher_triangulate);
    FOR_EACH_TILE(&job, ffx_mesher_place_vertices);
    FFX_TRY(end_stage(mesher, FFX_MESHER_CONTOUR));

    interpolate_velocities(job);
    if (mesher->config.attributes)
        FFX_TRY(interpolate_attributes(job));
    FFX_TRY(end_stage(mesher, FFX_MESHER_CARRY));

    if (waves)
        FFX_TRY(ffx_ripples_displace(mesher->handle.context, &mesher->ripples, waves,
                                     &mesher->walls, *mesh));
    ffx_stages_lap(&mesher->stages, FFX_MESHER_RIPPLES);
    return FFX_OK;
}

ffx_status ffx_mesher_build(ffx_mesher *mesher, const ffx_particles *particles,
                            const ffx_turbulence *turbulence, ffx_mesh **mesh)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(mesh);
    FFX_REQUIRE(mesher);
    FFX_REQUIRE(particles);
    ffx_particle_view liquid;
    FFX_TRY(ffx_particles_read_access(particles, FFX_ALL_PARTS, &liquid));
    if (liquid.config.dimensions != 3)
        return ffx_fail(FFX_ERROR_UNSUPPORTED, "the particles are 2D, but a surface needs 3D");
    FFX_TRY(choose_cells(mesher, liquid.config.spacing, turbulence));

    mesher->stats = (ffx_mesher_stats){0};
    ffx_stages_start(&mesher->stages);
    pose_walls(mesher);
    ffx_mesh *made = NULL;
    const ffx_status status = extract_surface(mesher, &liquid, turbulence, &made);
    if (status != FFX_OK) {
        ffx_mesh_destroy(made);
        return status;
    }
    mesher->stats = (ffx_mesher_stats){
        .cell_size = mesher->cell_size,
        .vertices = made->vertex_count,
        .triangles = made->triangle_count,
        .volume = enclosed_volume(mesher->handle.context, made),
    };
    ffx_stages_lap(&mesher->stages, FFX_MESHER_CONTOUR);
    *mesh = made;
    return FFX_OK;
}
