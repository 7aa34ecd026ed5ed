/* Any bytes, read as an OBJ file, give a clear refusal or a valid mesh, which does not depend
 * on where the reader's chunks end, and survives being written out. No memory is left. */
#include "fuzz/fuzz.h"
#include "geometry/mesh.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The path of a file in memory that now holds `data`. */
static const char *as_file(const uint8_t *data, size_t size)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    expect(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    return path;
}

static void expect_clear_refusal(ffx_status status, const char *path)
{
    expect(status == FFX_ERROR_FORMAT || status == FFX_ERROR_LIMIT);
    expect(status == FFX_ERROR_LIMIT || strstr(ffx_last_error(), path));
    for (const char *c = ffx_last_error(); *c; c++)
        expect(*c >= ' ' && *c <= '~');
}

static void expect_valid(ffx_context *context, const ffx_mesh *mesh)
{
    ffx_mesh *copy;
    expect(mesh->triangle_count > 0);
    expect(ffx_mesh_create(context, mesh->vertices, mesh->vertex_count, mesh->triangles,
                           mesh->triangle_count, &copy) == FFX_OK);
    ffx_mesh_destroy(copy);
}

static bool same_vertices(const ffx_mesh *a, const ffx_mesh *b)
{
    return a->vertex_count == b->vertex_count &&
           memcmp(a->vertices, b->vertices, a->vertex_count * sizeof *a->vertices) == 0;
}

/* Reads `text`, frees it, and expects `mesh`, or a refusal if that is NULL. */
static void expect_same(ffx_context *context, char *text, size_t size, const ffx_mesh *mesh)
{
    ffx_mesh *again = NULL;
    const ffx_status status = ffx_mesh_read(context, as_file((uint8_t *)text, size), &again);
    expect((status == FFX_OK) == (mesh != NULL));
    if (mesh) {
        expect(same_vertices(mesh, again) && again->triangle_count == mesh->triangle_count);
        expect(memcmp(again->triangles, mesh->triangles,
                      mesh->triangle_count * sizeof *mesh->triangles) == 0);
    }
    ffx_mesh_destroy(again);
    free(text);
}

/* A blank line in front makes the first piece, of 4096 bytes, end within the data. */
static void expect_same_in_two_pieces(ffx_context *context, const uint8_t *data, size_t size,
                                      const ffx_mesh *mesh)
{
    const size_t blank = 4096 - size / 2 % 4096;
    char *text = malloc(blank + size);
    expect(text);
    memset(text, ' ', blank);
    text[blank - 1] = '\n';
    memcpy(text + blank, data, size);
    expect_same(context, text, blank + size, mesh);
}

static void expect_round_trip(ffx_context *context, const ffx_mesh *mesh)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    expect(stream);
    for (const ffx_vec3 *v = mesh->vertices; v < mesh->vertices + mesh->vertex_count; v++)
        fprintf(stream, "v %.9g %.9g %.9g\n", v->x, v->y, v->z);
    for (const ffx_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++)
        fprintf(stream, "f %u %u %u\n", t->a + 1, t->b + 1, t->c + 1);
    fclose(stream);
    expect_same(context, text, size, mesh);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static ffx_context *context;
    if (!context) {
        ffx_context_config config;
        expect(ffx_context_defaults(&config, sizeof config) == FFX_OK);
        expect(ffx_context_create(&config, &context) == FFX_OK);
    }
    const char *path = as_file(data, size);
    ffx_mesh *cloud = NULL, *mesh = NULL;
    const ffx_status cloud_status = ffx_mesh_read_vertices(context, path, &cloud);
    if (cloud_status != FFX_OK)
        expect_clear_refusal(cloud_status, path);
    const ffx_status status = ffx_mesh_read(context, path, &mesh);
    if (status == FFX_OK) {
        expect(cloud && same_vertices(mesh, cloud));
        expect_valid(context, mesh);
        expect_round_trip(context, mesh);
    } else {
        expect_clear_refusal(status, path);
        expect(!mesh);
    }
    expect_same_in_two_pieces(context, data, size, mesh);
    ffx_mesh_destroy(cloud);
    ffx_mesh_destroy(mesh);
    expect(context->memory_used == 0);
    return 0;
}
