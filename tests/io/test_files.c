/* How files come into being. What they hold is checked against meshio, in test_files.py. */
#include "geometry/mesh.h"
#include "particles/particles.h"
#include "support/testing.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[32];
static ffx_mesh *small, *large;

static ffx_mesh *sheet(ffx_context *owner, size_t side)
{
    ffx_mesh *mesh;
    assert_ok(ffx_mesh_create_grid(owner, (ffx_vec3){0.1f, 0, 0}, (ffx_vec3){1, 0, 0},
                                   (ffx_vec3){0, 0, 1}, side, side, &mesh));
    return mesh;
}

static void begin(void)
{
    snprintf(folder, sizeof folder, "/tmp/fluidfx_files_XXXXXX");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    small = sheet(context, 2);
    large = sheet(context, 100);
}

/* The folder must hold just so many entries, hidden ones included. */
static void end(int entries)
{
    DIR *listing = opendir(".");
    ck_assert_ptr_nonnull(listing);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        entries -= remove(entry->d_name) == 0;
    if (listing)
        closedir(listing);
    ck_assert(chdir("/") == 0 && rmdir(folder) == 0);
    ck_assert_int_eq(entries, 0);
    ffx_mesh_destroy(small);
    ffx_mesh_destroy(large);
}

static struct stat status_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status;
}

static const char *const names[] = {"a.vtk", "a.PLY", "a.Obj"};

START_TEST(a_full_disk_leaves_the_earlier_file)
{
    begin();
    assert_ok(ffx_mesh_write(small, names[_i]));
    const struct stat before = status_of(names[_i]);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, limit.rlim_max});
    const ffx_status status = ffx_mesh_write(large, names[_i]);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_fails(status, FFX_ERROR_IO, "too large");
    ck_assert(status_of(names[_i]).st_ino == before.st_ino);
    ck_assert(status_of(names[_i]).st_size == before.st_size);
    end(1);
}
END_TEST

START_TEST(a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode)
{
    begin();
    const mode_t mask = umask(027);
    assert_ok(ffx_mesh_write(small, "a.ply"));
    ck_assert_int_eq(status_of("a.ply").st_mode & 0777, 0640);
    chmod("a.ply", 0606);
    assert_ok(ffx_mesh_write(large, "a.ply"));
    ck_assert_int_eq(status_of("a.ply").st_mode & 0777, 0606);
    umask(mask);
    chmod("a.ply", 0444);
    if (access("a.ply", W_OK) != 0) /* Nothing stops root. */
        assert_fails(ffx_mesh_write(small, "a.ply"), FFX_ERROR_IO, "denied");
    end(1);
}
END_TEST

START_TEST(links_are_followed_and_kept)
{
    begin();
    char absolute[64];
    snprintf(absolute, sizeof absolute, "%s/real", folder);
    ck_assert(symlink("b", "a.ply") == 0 && symlink(absolute, "b") == 0);
    assert_ok(ffx_mesh_write(small, "./a.ply"));
    assert_ok(ffx_mesh_write(large, "./a.ply"));
    ck_assert(S_ISLNK(status_of("a.ply").st_mode) && status_of("real").st_size > 100000);
    ck_assert(symlink("loop.ply", "loop.ply") == 0);
    assert_fails(ffx_mesh_write(small, "loop.ply"), FFX_ERROR_IO, "symbolic links");
    end(4);
}
END_TEST

START_TEST(bad_paths_are_named_and_leave_nothing)
{
    begin();
    ck_assert(mkdir("folder.ply", 0700) == 0 && mkfifo("pipe.ply", 0600) == 0);
    assert_fails(ffx_mesh_write(small, "folder.ply"), FFX_ERROR_IO, "directory");
    assert_fails(ffx_mesh_write(small, "pipe.ply"), FFX_ERROR_IO, "regular file");
    assert_fails(ffx_mesh_write(small, "no/such.ply"), FFX_ERROR_IO, "no/such.ply");
    assert_refused(ffx_mesh_write(small, "a.plyx"), ".vtk, .ply or .obj");
    assert_refused(ffx_mesh_write(small, "folder.ply/a"), ".vtk, .ply or .obj");
    assert_refused(ffx_mesh_write(small, ""), "path");
    assert_refused(ffx_mesh_write(small, NULL), "path");
    assert_refused(ffx_mesh_write(NULL, "a.ply"), "mesh");
    assert_refused(ffx_particles_write(NULL, "a.ply"), "particles");

    char name[5000];
    memset(name, 'a', sizeof name);
    memcpy(name + sizeof name - sizeof ".ply", ".ply", sizeof ".ply");
    assert_fails(ffx_mesh_write(small, name), FFX_ERROR_IO, "too long");
    assert_ok(
        ffx_mesh_write(small, name + sizeof name - 256)); /* The longest that a name can be. */
    end(3);
}
END_TEST

/* The path is of letters of two bytes, which the message must not split. */
START_TEST(a_long_path_leaves_room_for_the_cause)
{
    begin();
    char path[8000] = "xx";
    char *rest = path + 1 + _i;
    for (int letter = 0; letter < 3900; letter++)
        rest = stpcpy(rest, "\xc3\xa9");
    stpcpy(rest, _i ? "x.obj" : ".obj");
    ffx_mesh *mesh;
    ffx_checkpoint *list;
    assert_ok(ffx_checkpoint_create(context, &list));
    assert_fails(ffx_mesh_write(small, path), FFX_ERROR_IO, ".obj\": File name too long");
    assert_fails(ffx_mesh_read(context, path, &mesh), FFX_ERROR_IO, ".obj\": File name too long");
    assert_fails(ffx_checkpoint_restore(list, path), FFX_ERROR_IO, ".obj\": File name too long");
    ck_assert_ptr_nonnull(strstr(ffx_last_error(), "\xc3\xa9...\xc3\xa9"));
    ck_assert_uint_lt(strlen(ffx_last_error()), 1024);
    *rest = 0;
    assert_refused(ffx_mesh_write(small, path), ".vtk, .ply or .obj");
    ffx_checkpoint_destroy(list);
    end(0);
}
END_TEST

START_TEST(threads_that_write_one_path_never_show_a_mixture)
{
    begin();
    ffx_mesh *other = sheet(context, 30);
    int failures = 0;
#pragma omp parallel for num_threads(3) schedule(static, 1) reduction(+ : failures)
    for (int turn = 0; turn < 24; turn++) {
        ffx_mesh *read = NULL;
        failures +=
            ffx_mesh_write(turn % 2 ? small : other, "a.obj") != FFX_OK ||
            ffx_mesh_read(context, "a.obj", &read) != FFX_OK ||
            read->triangle_count != (read->vertex_count == 4 ? small : other)->triangle_count;
        ffx_mesh_destroy(read);
    }
    ck_assert_int_eq(failures, 0);
    ffx_mesh_destroy(other);
    end(1);
}
END_TEST

START_TEST(the_librarys_own_attributes_are_not_written)
{
    begin();
    ffx_particles_config config;
    assert_ok(ffx_particles_defaults(&config, sizeof config));
    ffx_particles *set;
    assert_ok(ffx_particles_create(context, &config, &set));
    assert_ok(ffx_particles_add(set, small->vertices, NULL, NULL, 4));
    assert_ok(ffx_particles_write(set, "a.vtk"));
    ffx_attribute *attribute;
    assert_ok(ffx_particles_ensure_attribute(set, "ffx.memory", 9, &attribute));
    assert_ok(ffx_particles_write(set, "b.vtk"));
    ck_assert(status_of("a.vtk").st_size == status_of("b.vtk").st_size);
    ffx_particles_destroy(set);
    end(2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_full_disk_leaves_the_earlier_file, 0, 3);
    tcase_add_test(tests, a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode);
    tcase_add_test(tests, links_are_followed_and_kept);
    tcase_add_test(tests, bad_paths_are_named_and_leave_nothing);
    tcase_add_loop_test(tests, a_long_path_leaves_room_for_the_cause, 0, 2);
    tcase_add_test(tests, threads_that_write_one_path_never_show_a_mixture);
    tcase_add_test(tests, the_librarys_own_attributes_are_not_written);
}
