/* What lets configs and stats grow: every call serves a program whose header is older than the
 * library, and refuses one whose header is newer. */
#include "support/testing.h"

enum {
    GROWTH = 8,    /* The bytes that one header has and the other lacks. */
    FOREIGN = 0xEE /* What follows an older struct. No field has it as its default. */
};

#define older_size(type) max_z(sizeof(type) - GROWTH, sizeof(void *) + 4)

/* As macros, these would make the file slow to compile. */
static void served(ffx_status status)
{
    assert_ok(status);
}

static void refused(ffx_status status)
{
    assert_refused(status, "newer header");
}

static void mistaken(ffx_status status)
{
    assert_refused(status, "sizeof");
}

static void assert_same(const void *got, const void *expected, size_t size)
{
    ck_assert_mem_eq(got, expected, size);
}

static void assert_ends_at(const void *structure, size_t size)
{
    ck_assert_uint_eq(*(const uint32_t *)structure, size);
    for (size_t i = size; i < size + GROWTH; i++)
        ck_assert_uint_eq(((const uint8_t *)structure)[i], FOREIGN);
}

/* `call` fills `out` with `size` bytes. */
#define check_writer(type, call)                                                                   \
    do {                                                                                           \
        type room[3], whole, *out = &whole;                                                        \
        size_t size = sizeof whole;                                                                \
        served(call);                                                                              \
        memset(out = room, FOREIGN, sizeof room);                                                  \
        size = sizeof whole + GROWTH;                                                              \
        refused(call);                                                                             \
        size = sizeof(void *);                                                                     \
        mistaken(call);                                                                            \
        ck_assert_uint_eq(out->size, FOREIGN * 0x01010101u);                                       \
        whole.size = size = older_size(type);                                                      \
        served(call);                                                                              \
        assert_ends_at(out, size);                                                                 \
        assert_same(out, &whole, size);                                                            \
    } while (0)

/* `call` reads `in`, which holds as much of `settings` as its header knows. */
#define check_reader(type, settings, call)                                                         \
    do {                                                                                           \
        type room[3] = {settings}, *in = room;                                                     \
        in->size = sizeof(type) + GROWTH;                                                          \
        refused(call);                                                                             \
        in->size = older_size(type);                                                               \
        memset((char *)in + in->size, FOREIGN, GROWTH);                                            \
        served(call);                                                                              \
        assert_ends_at(in, older_size(type));                                                      \
    } while (0)

#define assert_config(kind)                                                                        \
    do {                                                                                           \
        ffx_##kind##_config got;                                                                   \
        served(ffx_##kind##_get_config(handle, &got, sizeof got));                                 \
        assert_same(&got, &settings, sizeof got);                                                  \
    } while (0)

/* Declares `settings` and `handle`. `change` alters a field that the older header has, and the
 * rest are the arguments of the create call. */
#define check_creation(kind, change, ...)                                                          \
    ffx_##kind##_config settings;                                                                  \
    ffx_##kind *handle;                                                                            \
    check_writer(ffx_##kind##_config, ffx_##kind##_defaults(out, size));                           \
    served(ffx_##kind##_defaults(&settings, sizeof settings));                                     \
    change;                                                                                        \
    check_reader(ffx_##kind##_config, settings, ffx_##kind##_create(__VA_ARGS__, &handle));        \
    assert_config(kind);                                                                           \
    check_writer(ffx_##kind##_config, ffx_##kind##_get_config(handle, out, size))

#define check_setter(kind)                                                                         \
    check_reader(ffx_##kind##_config, settings, ffx_##kind##_set_config(handle, in));              \
    assert_config(kind)

#define check_stats(kind)                                                                          \
    check_writer(ffx_##kind##_stats, ffx_##kind##_get_stats(handle, out, size))

#define check_operator(kind, ...)                                                                  \
    do {                                                                                           \
        check_creation(kind, __VA_ARGS__);                                                         \
        check_setter(kind);                                                                        \
        check_stats(kind);                                                                         \
        ffx_##kind##_destroy(handle);                                                              \
    } while (0)

static const ffx_box tank = {{0, 0, 0}, {1, 2, 3}};

START_TEST(contexts_serve_older_headers)
{
    /* A context reports what it chose, so nothing is left to choose. */
    check_creation(context, served(ffx_context_get_config(context, &settings, sizeof settings)),
                   in);
    check_stats(context);
    ffx_context_destroy(handle);
}
END_TEST

START_TEST(sets_serve_older_headers)
{
    check_creation(particles, settings.spacing = 0.5f, context, in);
    check_stats(particles);
    ffx_particles_destroy(handle);
}
END_TEST

START_TEST(operators_serve_older_headers)
{
    check_operator(emitter, settings.position.x = 1, context, in);
    check_operator(flip, settings.domain = tank, context, in);
    check_operator(sph, settings.domain = tank, context, in);
    check_operator(coupling, settings.method = FFX_COUPLING_CCD, context, in);
    check_operator(turbulence, settings.domain = tank, context, in);
    check_operator(mesher, settings.domain = tank, context, in);
}
END_TEST

START_TEST(cloth_and_shapes_serve_older_headers)
{
    const ffx_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const ffx_triangle faces[] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
    ffx_mesh *mesh;
    served(ffx_mesh_create(context, corners, 4, faces, 4, &mesh));
    check_operator(cloth, settings.areal_density = 3, context, mesh, in);

    ffx_shape_mesh_config config;
    ffx_shape *shape;
    check_writer(ffx_shape_mesh_config, ffx_shape_mesh_defaults(out, size));
    served(ffx_shape_mesh_defaults(&config, sizeof config));
    check_reader(ffx_shape_mesh_config, config, ffx_shape_create_mesh(context, mesh, in, &shape));
    ffx_shape_destroy(shape);
    ffx_mesh_destroy(mesh);
}
END_TEST

START_TEST(previews_serve_older_headers)
{
    check_creation(preview, settings.width = settings.height = 8, context, in);
    check_setter(preview);
    check_reader(ffx_preview_config, settings, ffx_preview_frame_box(in, tank, tank.upper));

    ffx_particles_config config;
    ffx_particles *water;
    ffx_preview_style style;
    served(ffx_particles_defaults(&config, sizeof config));
    served(ffx_particles_create(context, &config, &water));
    check_writer(ffx_preview_style, ffx_preview_style_defaults(out, size));
    served(ffx_preview_style_defaults(&style, sizeof style));
    check_reader(ffx_preview_style, style, ffx_preview_draw_particles(handle, water, in));
    ffx_particles_destroy(water);
    ffx_preview_destroy(handle);
}
END_TEST

START_TEST(devices_serve_older_headers)
{
    check_writer(ffx_device_info, ffx_device_get_info(0, out, size));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, contexts_serve_older_headers);
    tcase_add_test(tests, sets_serve_older_headers);
    tcase_add_test(tests, operators_serve_older_headers);
    tcase_add_test(tests, cloth_and_shapes_serve_older_headers);
    tcase_add_test(tests, previews_serve_older_headers);
    if (on_device())
        tcase_add_test(tests, devices_serve_older_headers);
}
