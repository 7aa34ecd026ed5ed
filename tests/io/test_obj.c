#include "geometry/mesh.h"
#include "math/facet.h"
#include "support/testing.h"

#include <stdio.h>
#include <unistd.h>

static ffx_status read_bytes(const char *bytes, size_t size, ffx_mesh **mesh)
{
    char path[] = "/tmp/fluidfx_obj_XXXXXX";
    const int file = mkstemp(path);
    ck_assert_int_eq(write(file, bytes, size), size);
    close(file);
    const ffx_status status = ffx_mesh_read(context, path, mesh);
    unlink(path);
    return status;
}

/* The area of a mesh in the plane z = 0, none of whose triangles may be flat or flipped. */
static double area_of(const char *text)
{
    ffx_mesh *mesh;
    assert_ok(read_bytes(text, strlen(text), &mesh));
    double sum = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const ffx_triangle t = mesh->triangles[i];
        const ffx_facet facet = {{mesh->vertices[t.a], mesh->vertices[t.b], mesh->vertices[t.c]}};
        assert_between(ffx_facet_area(&facet).z, 1e-3, 99);
        sum += ffx_facet_area(&facet).z;
    }
    ffx_mesh_destroy(mesh);
    return sum;
}

#define RECTANGLE "v 0 0 0\nv 1.5 0 0\nv 1.5 2 0\nv 0 2 0\n"

static const char *const spellings[] = {
    RECTANGLE "f 1 2 3\nf 1 3 4\n",
    RECTANGLE "f -4 -3 -2 -1",
    RECTANGLE "vt 0 0\nvn 0 0 1\nf 1/1 2/1/1 3//1 4/-1/-1 # a comment\n",
    "f 1 2 3 4\n" RECTANGLE,
    "# C:\\\nmtllib a b.mtl\no W\xfcrfel\ng\nusemtl x\ns off\n" RECTANGLE "l 1 \\\n2\nf 1 2 3 4\n",
    "\xef\xbb\xbfv 0 0 0\r\n\r\n\tv\t1.5  0 0 \r\nv 1.5 2 0\r\nv 0 2 0\r\nf 1 2\\\r\n3 4\r\n",
    "v -0 0 0 1\rv +15E-1 0. .0 1 0.5 0\rv 1.5e+00 2 1e-60\rv 0 2 0 255 0 0 255\rf 1 2 3 4\r",
    "v 0 0 0\nv 1.5 0 0\nv 1.5 2 0\nf -3 -2 -1\nv 0 2 0\nf -4 -2 -1\n",
};

START_TEST(every_spelling_gives_the_same_rectangle)
{
    assert_near(area_of(spellings[_i]), 3, 1e-6);
}
END_TEST

/* The reader takes 4096 bytes at a time. */
START_TEST(a_piece_of_the_file_may_end_anywhere)
{
    char text[4400];
    for (int blank = 4096 - (int)strlen(spellings[_i]); blank < 4096; blank++) {
        snprintf(text, sizeof text, "%*s\n%s", blank, "", spellings[_i]);
        assert_near(area_of(text), 3, 1e-6);
    }
    ffx_mesh *mesh;
    snprintf(text, sizeof text, "%*s\r\nv 0 \\\r\n0 0\r\nwrong", 4096 - 2 * _i - 1, "");
    assert_fails(read_bytes(text, strlen(text), &mesh), FFX_ERROR_FORMAT, "line 4");
}
END_TEST

START_TEST(a_statement_may_span_many_pieces)
{
    char text[32768];
    snprintf(text, sizeof text, RECTANGLE "f 1%10000s \\\r\n%10000s\\\n4\n#%10000s", "2", "3", "");
    assert_near(area_of(text), 3, 1e-6);
}
END_TEST

/* A star on a slope, whose area is that of its sectors. */
START_TEST(a_polygon_of_many_corners_keeps_its_area)
{
    enum {
        COUNT = 2000
    };
    ffx_vec3 points[COUNT];
    uint32_t corners[COUNT];
    double radii[COUNT], expected = 0, area = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        radii[i] = 1 + 0.3 * sin(0.05 * i) + 1e-4 * (double)(hash_u64(i) % 1000);
        const double x = radii[i] * cos(2 * FFX_PI * i / COUNT);
        points[i] = v3(0.6 * x, radii[i] * sin(2 * FFX_PI * i / COUNT), 0.8 * x);
        corners[i] = i;
    }
    for (size_t i = 0; i < COUNT; i++)
        expected += radii[i] * radii[(i + 1) % COUNT] * sin(2 * FFX_PI / COUNT) / 2;
    ffx_mesh *mesh;
    assert_ok(ffx_mesh_create_polygons(context, points, COUNT, corners, COUNT, &(uint32_t){COUNT},
                                       1, &mesh));
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const ffx_facet facet = ffx_facet_of(mesh->vertices, mesh->triangles[i]);
        area += v3_length(ffx_facet_area(&facet));
    }
    assert_near(area, expected, 1e-5);
    ffx_mesh_destroy(mesh);
}
END_TEST

START_TEST(concave_polygons_keep_their_outline)
{
    assert_near(area_of("v 0 0 0\nv 1 1 0\nv 2 0 0\nv 1 3 0\nf 1 2 3 4\n"), 2, 1e-6);
    assert_near(area_of("v 0 0 0\nv 1 0 0\nv 3 0 0\nv 3 2 0\nv 2 2 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\n"
                        "v 0 2 0\nf 1 2 3 4 5 6 7 8 9\n"),
                5, 1e-6);
    assert_near(area_of("v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv 1 1 0\nv 1 3 0\nv 3 3 0\nv 3 1 0\n"
                        "f 1 2 3 4 1 5 6 7 8 5\n"),
                12, 1e-6);
}
END_TEST

static const struct {
    const char *text, *words;
} broken[] = {
    {"", "no faces"},
    {RECTANGLE, "no faces"},
    {"v 0 0 0\r\nv 1 0\r\n", "line 2"},
    {"v 0 \\\n0 0\nv 0,5 0 0\n", "line 3"},
    {"v 0 nan 0\n", "\"nan\""},
    {"v 0 1e40 0\n", "\"1e40\""},
    {"v 0 0 0v 1 1 1\n", "\"0v\""},
    {RECTANGLE "f 1 2\n", "line 5"},
    {RECTANGLE "f 0 1 2\n", "the first is 1"},
    {RECTANGLE "f -5 1 2\n", "\"-5\""},
    {RECTANGLE "f 1 2 4294967299\n", "line 5"},
    {RECTANGLE "f 1 2 3.5\n", "\"3.5\""},
    {RECTANGLE "f 1 2 3\nf 1 2 5\nf 1 2 3\n", "line 6"},
    {"v0 0 0\n" RECTANGLE "f 1 2 3\n", "line 1"},
    {"\xff\xfev", "UTF-8"},
};

START_TEST(broken_files_are_refused_with_their_line)
{
    ffx_mesh *mesh = NULL;
    assert_fails(read_bytes(broken[_i].text, strlen(broken[_i].text), &mesh), FFX_ERROR_FORMAT,
                 broken[_i].words);
    ck_assert_ptr_null(mesh);
}
END_TEST

START_TEST(a_damaged_file_gives_an_error_or_a_valid_mesh)
{
    static const char noise[] = "\0\r\n\\/-# 9fv";
    for (size_t n = 0; n < 1000; n++) {
        char text[256];
        const char *original = spellings[n % (sizeof spellings / sizeof *spellings)];
        const size_t size = strlen(original);
        memcpy(text, original, size + 1);
        text[hash_u64(n) % size] = noise[hash_u64(~n) % sizeof noise];
        ffx_mesh *mesh = NULL, *copy = NULL;
        const ffx_status status = read_bytes(text, size - n % 3, &mesh);
        if (status == FFX_OK)
            assert_ok(ffx_mesh_create(context, mesh->vertices, mesh->vertex_count, mesh->triangles,
                                      mesh->triangle_count, &copy));
        else
            ck_assert_int_eq(status, FFX_ERROR_FORMAT);
        ffx_mesh_destroy(mesh);
        ffx_mesh_destroy(copy);
    }
}
END_TEST

START_TEST(unreadable_paths_are_named)
{
    ffx_mesh *mesh;
    assert_fails(ffx_mesh_read(NULL, "no/such.obj", &mesh), FFX_ERROR_IO, "no/such.obj");
    assert_fails(ffx_mesh_read(context, ".", &mesh), FFX_ERROR_IO, "directory");
    assert_refused(ffx_mesh_read(context, NULL, &mesh), "path");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_spelling_gives_the_same_rectangle, 0,
                        sizeof spellings / sizeof *spellings);
    tcase_add_loop_test(tests, a_piece_of_the_file_may_end_anywhere, 0,
                        sizeof spellings / sizeof *spellings);
    tcase_add_test(tests, a_statement_may_span_many_pieces);
    tcase_add_test(tests, a_polygon_of_many_corners_keeps_its_area);
    tcase_add_test(tests, concave_polygons_keep_their_outline);
    tcase_add_loop_test(tests, broken_files_are_refused_with_their_line, 0,
                        sizeof broken / sizeof *broken);
    tcase_add_test(tests, a_damaged_file_gives_an_error_or_a_valid_mesh);
    tcase_add_test(tests, unreadable_paths_are_named);
}
