/* The list, the file, and all that a restore must refuse or survive. */
#include "support/resuming.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const shot_plan everything = {"everything",   SHOT_SPH,      FFX_SPH_DFSPH, .puddle = true,
                                     .solids = true, .waves = true, .cloths = 2};

static shot played(ffx_context *in, shot_plan plan, int beats)
{
    shot scene = shot_begin(in, plan);
    for (int beat = 0; beat < beats; beat++)
        shot_play(&scene, beat);
    return scene;
}

static ffx_status restore(const shot *scene, shot_save save)
{
    return ffx_checkpoint_restore_bytes(scene->checkpoint, save.bytes, save.size);
}

static void assert_saves_as(const shot *scene, shot_save wanted)
{
    const shot_save save = shot_saved(scene);
    if (!saves_equal(save, wanted))
        ck_abort_msg("the shot has changed");
    free(save.bytes);
}

static ffx_checkpoint *empty_list(void)
{
    ffx_checkpoint *list;
    assert_ok(ffx_checkpoint_create(context, &list));
    return list;
}

/* Files */

static char folder[32], path[64];

static void make_folder(void)
{
    snprintf(folder, sizeof folder, "/tmp/ffx-test-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/shot.ffx", folder);
}

/* Returns how many files it held. */
static int remove_folder(void)
{
    DIR *listing = opendir(folder);
    int count = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        count += unlinkat(dirfd(listing), entry->d_name, 0) == 0;
    if (listing)
        closedir(listing);
    ck_assert_int_eq(rmdir(folder), 0);
    return count;
}

static void assert_file_holds(shot_save wanted)
{
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    shot_save found = {malloc(wanted.size + 1), 0};
    found.size = fread(found.bytes, 1, wanted.size + 1, file);
    fclose(file);
    ck_assert(saves_equal(found, wanted));
    free(found.bytes);
}

/* The values are those of the reference implementation. */
START_TEST(the_checksum_is_xxh64)
{
    uint8_t bytes[111];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(i * 7);
    ck_assert_uint_eq(ffx_xxh64(bytes, 0, 0), 0xEF46DB3751D8E999);
    ck_assert_uint_eq(ffx_xxh64(bytes, 31, 5), 0xEF72447778BE814F);
    ck_assert_uint_eq(ffx_xxh64(bytes, 32, 0), 0x91B0CB0931A8C629);
    ck_assert_uint_eq(ffx_xxh64(bytes + 1, 110, UINT64_MAX), 0x752C86DAE230787E);
}
END_TEST

/* The notes put the end before, on and after the border of a block, and of the file's buffer. */
START_TEST(a_file_holds_the_bytes_of_a_save_to_memory)
{
    make_folder();
    shot scene = played(context, everything, 3), other = shot_blank(context, everything);
    size_t size;
    assert_ok(ffx_checkpoint_get_size(scene.checkpoint, &size));
    const size_t border = 4 * FFX_CHECKSUM_BLOCK + sizeof(uint64_t) - size;
    uint8_t *note = malloc(2 * (border + 1)), *read = note + border + 1;
    for (size_t i = 0; i <= border; i++)
        note[i] = (uint8_t)hash_u64(i);
    for (size_t length = border - 1; length <= border + 1; length++) {
        assert_ok(ffx_checkpoint_set_note(scene.checkpoint, note, length));
        const shot_save save = shot_saved(&scene);
        assert_ok(ffx_checkpoint_save(scene.checkpoint, path));
        assert_file_holds(save);
        assert_ok(ffx_checkpoint_restore(other.checkpoint, path));
        ck_assert_uint_eq(shot_hash(&other), shot_hash(&scene));
        ck_assert_uint_eq(ffx_checkpoint_note_size(other.checkpoint), length);
        assert_fails(ffx_checkpoint_get_note(other.checkpoint, read, length - 1),
                     FFX_ERROR_CAPACITY, "note");
        assert_ok(ffx_checkpoint_get_note(other.checkpoint, read, length));
        ck_assert(memcmp(read, note, length) == 0);
        free(save.bytes);
    }
    ck_assert_int_eq(remove_folder(), 1);
    free(note);
    shot_free(&scene);
    shot_free(&other);
}
END_TEST

/* The system ends the child at the write that passes its limit on a file's size, or with `_i` of 1
 * only fails that write, as a full disk would. */
START_TEST(a_save_that_is_cut_short_leaves_the_earlier_file_whole)
{
    make_folder();
    shot scene = played(context, everything, 1);
    const shot_save earlier = shot_saved(&scene);
    assert_ok(ffx_checkpoint_save(scene.checkpoint, path));
    shot_play(&scene, 1);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, _i ? SIG_IGN : SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
        _exit(ffx_checkpoint_save(scene.checkpoint, path));
    }
    int end;
    ck_assert_int_eq(waitpid(child, &end, 0), child);
    ck_assert(_i ? WIFEXITED(end) && WEXITSTATUS(end) == FFX_ERROR_IO
                 : WIFSIGNALED(end) && WTERMSIG(end) == SIGXFSZ);
    assert_file_holds(earlier);
    assert_ok(ffx_checkpoint_restore(scene.checkpoint, path));
    ck_assert_int_eq(remove_folder(), _i ? 1 : 2);
    free(earlier.bytes);
    shot_free(&scene);
}
END_TEST

START_TEST(files_that_are_no_checkpoints_are_refused)
{
    make_folder();
    ffx_checkpoint *list = empty_list();
    assert_fails(ffx_checkpoint_restore(list, path), FFX_ERROR_IO, "shot.ffx\": No such file");
    assert_fails(ffx_checkpoint_restore(list, folder), FFX_ERROR_IO, "Not a regular file");
    assert_fails(ffx_checkpoint_save(list, folder), FFX_ERROR_IO, "cannot write");
    assert_fails(ffx_checkpoint_restore(list, __FILE__), FFX_ERROR_FORMAT, "not a checkpoint");
    assert_ok(ffx_checkpoint_save(list, path));
    assert_ok(ffx_checkpoint_restore(list, path));
    ck_assert_int_eq(truncate(path, (off_t)1 << 30), 0);
    assert_fails(ffx_checkpoint_restore(list, path), FFX_ERROR_FORMAT, "altered");
    for (off_t size = 39; size >= 0; size--) {
        ck_assert_int_eq(truncate(path, size), 0);
        assert_fails(ffx_checkpoint_restore(list, path), FFX_ERROR_FORMAT, "truncated");
    }
    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(context, &stats, sizeof stats));
    ck_assert_uint_lt(stats.memory_peak, 1 << 20);
    remove_folder();
    ffx_checkpoint_destroy(list);
}
END_TEST

/* Release 1.0 wrote these. They are never to be written again. */
START_TEST(files_of_format_1_restore_and_go_on)
{
    static const struct {
        const char *path;
        shot_plan plan;
    } samples[] = {
        {"tests/fuzz/checkpoint/format1_sph.ffx",
         {"", SHOT_SPH, .solids = true, .waves = true, .cloths = 2}},
        {"tests/fuzz/checkpoint/format1_flip_2d.ffx",
         {"", SHOT_FLIP, .flat = true, .solids = true}},
        {"tests/fuzz/checkpoint/format1_device.ffx", {"", SHOT_SPH, .cloths = 1}},
    };
    shot scene = shot_blank(context, samples[_i].plan);
    assert_ok(ffx_checkpoint_restore(scene.checkpoint, samples[_i].path));
    char note[8] = "";
    assert_ok(ffx_checkpoint_get_note(scene.checkpoint, note, sizeof note));
    ck_assert_str_eq(note, "frame 2");
    for (int beat = 5; beat < 10; beat++)
        shot_play(&scene, beat);
    ffx_particles_stats stats;
    assert_ok(ffx_particles_get_stats(scene.water, &stats, sizeof stats));
    assert_between(stats.count, 5, 20);
    assert_between(stats.max_speed, 0.1, 5);
    shot_free(&scene);
}
END_TEST

/* The list */

START_TEST(bad_arguments_are_refused)
{
    ffx_checkpoint *list = empty_list();
    ffx_particles *water = scene_water(context, 0.1f, 3), *oil = scene_water(context, 0.1f, 3);
    char name[65] = "";
    assert_refused(ffx_checkpoint_add_particles(list, name, water), "1 to 63 bytes");
    assert_refused(ffx_checkpoint_add_particles(list, memset(name, 'a', 64), water), "1 to 63");
    assert_ok(ffx_checkpoint_add_particles(list, name + 1, water));
    assert_refused(ffx_checkpoint_add_particles(list, name + 1, oil), "listed already");
    assert_refused(ffx_checkpoint_add_particles(list, "again", water), "listed already, as \"aaa");
    assert_refused(ffx_checkpoint_add_particles(list, NULL, oil), "name is NULL");
    assert_refused(ffx_checkpoint_add_particles(NULL, "oil", oil), "checkpoint is NULL");
    assert_refused(ffx_checkpoint_add_cloth(list, "sheet", NULL), "add_cloth: cloth is NULL");
    assert_refused(ffx_checkpoint_set_note(list, NULL, 1), "note is NULL");
    assert_refused(ffx_checkpoint_save(list, NULL), "path is NULL");
    assert_refused(ffx_checkpoint_restore(list, NULL), "path is NULL");
    assert_refused(ffx_checkpoint_restore_bytes(list, NULL, 100), "bytes is NULL");
    assert_refused(ffx_checkpoint_save_bytes(list, NULL, 1000, NULL), "bytes is NULL");
    assert_refused(ffx_checkpoint_get_size(NULL, &(size_t){0}), "checkpoint is NULL");
    ck_assert_uint_eq(ffx_checkpoint_note_size(NULL), 0);

    ffx_particles_destroy(water); /* The list keeps it alive. */
    ffx_particles_destroy(oil);
    size_t size, written = 0;
    uint8_t bytes[512] = {0};
    assert_ok(ffx_checkpoint_get_size(list, &size));
    assert_fails(ffx_checkpoint_save_bytes(list, bytes, size - 1, &written), FFX_ERROR_CAPACITY,
                 "bytes has a capacity");
    ck_assert(bytes[0] == 0 && written == 0);
    assert_ok(ffx_checkpoint_save_bytes(list, bytes + 1, sizeof bytes - 1, &written));
    ck_assert_uint_eq(written, size);
    assert_ok(ffx_checkpoint_restore_bytes(list, bytes + 1, size));
    ffx_checkpoint_destroy(list);
    ffx_checkpoint_destroy(NULL);
}
END_TEST

START_TEST(a_handle_is_not_saved_without_those_it_refers_to)
{
    make_folder();
    shot scene = played(context, everything, 0);
    ffx_checkpoint *list = empty_list();
    assert_ok(ffx_checkpoint_add_coupling(list, "bag", scene.coupling));
    assert_refused(ffx_checkpoint_save(list, path), "\"bag\" cannot be saved: it has a cloth that");
    assert_ok(ffx_checkpoint_add_cloth(list, "sheet", scene.cloths[0]));
    assert_ok(ffx_checkpoint_get_size(list, &(size_t){0}));
    assert_ok(ffx_checkpoint_add_mesher(list, "skin", scene.mesher));
    assert_refused(ffx_checkpoint_save(list, path), "\"skin\" cannot be saved: it has a collider");
    ck_assert_int_eq(remove_folder(), 0);
    ffx_checkpoint_destroy(list);
    shot_free(&scene);
}
END_TEST

START_TEST(solvers_that_are_not_listed_bear_a_rollback_of_their_colliders)
{
    shot scene = played(context, everything, 0);
    ffx_checkpoint *list = empty_list();
    for (int k = 0; k < SHOT_DRAIN; k++)
        assert_ok(ffx_checkpoint_add_shape(list, (char[]){'a' + k, 0}, scene.shapes[k]));
    uint8_t bytes[2048];
    size_t size;
    assert_ok(ffx_checkpoint_save_bytes(list, bytes, sizeof bytes, &size));
    for (int beat = 0; beat < 8; beat++) /* They deform, and one is teleported. */
        shot_play(&scene, beat);
    assert_ok(ffx_checkpoint_restore_bytes(list, bytes, size));
    shot_play(&scene, 9);
    ffx_particles_stats stats;
    assert_ok(ffx_particles_get_stats(scene.water, &stats, sizeof stats));
    assert_between(stats.max_speed, 0.1, 10);
    ffx_checkpoint_destroy(list);
    shot_free(&scene);
}
END_TEST

/* Refusals */

START_TEST(every_truncation_and_altered_byte_is_refused)
{
    shot scene = played(context, everything, 3);
    const shot_save save = shot_saved(&scene);
    shot_play(&scene, 3);
    const shot_save before = shot_saved(&scene);
    size_t refused = 0;
    for (size_t at = 0; at < save.size; at++) {
        refused += restore(&scene, (shot_save){save.bytes, at}) == FFX_ERROR_FORMAT &&
                   strstr(ffx_last_error(), "truncated");
        save.bytes[at] ^= 1 << at % 8;
        refused += restore(&scene, save) == FFX_ERROR_FORMAT;
        save.bytes[at] ^= 1 << at % 8;
    }
    ck_assert_uint_eq(refused, 2 * save.size);
    assert_saves_as(&scene, before);
    assert_ok(restore(&scene, save));
    free(save.bytes);
    free(before.bytes);
    shot_free(&scene);
}
END_TEST

/* Four bytes of ones are a NaN, a huge count or a bad index, wherever they land. */
START_TEST(hostile_content_under_a_right_checksum_is_refused_or_harmless)
{
    shot scene = played(context, everything, 5);
    const shot_save save = shot_saved(&scene), altered = shot_saved(&scene);
    size_t refused = 0, accepted = 0;
    for (size_t at = 24; at + 12 < save.size; at += 11) {
        memcpy(altered.bytes, save.bytes, save.size);
        memset(altered.bytes + at, 0xff, 4);
        shot_seal(context, altered);
        const ffx_status status = restore(&scene, altered);
        if (status != FFX_OK) {
            refused += status == FFX_ERROR_FORMAT || status == FFX_ERROR_ARGUMENT ? 1 : save.size;
            assert_saves_as(&scene, save);
            continue;
        }
        accepted++;
        ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, 1e-4); /* It may fail. */
        ffx_particles_stats stats;
        must(ffx_particles_get_stats(scene.water, &stats, sizeof stats));
        assert_between(stats.bounds.upper.y - stats.bounds.lower.y, 0, 1e19);
        must(restore(&scene, save));
    }
    assert_between(refused, save.size / 22.0, save.size / 11.0);
    assert_between(accepted, 1, refused);
    free(save.bytes);
    free(altered.bytes);
    shot_free(&scene);
}
END_TEST

/* Into blank handles, and then back to before the shapes were deformed. */
static uint64_t restore_short_of_memory(ffx_context *in)
{
    static shot_save saves[2];
    for (int k = 0; k < 2 && !saves[k].bytes; k++) {
        shot source = played(context, everything, k == 0 ? 5 : 2);
        assert_ok(ffx_checkpoint_set_note(source.checkpoint, "note", 4));
        saves[k] = shot_saved(&source);
        shot_free(&source);
    }
    shot scene = shot_blank(in, everything);
    uint64_t hash = 0;
    for (int k = 0; k < 2; k++) {
        assert_restore_recovers(&scene, saves[k]);
        shot_play(&scene, 5);
        hash = hash_u64(hash) ^ shot_hash(&scene);
    }
    shot_free(&scene);
    return hash;
}

START_TEST(a_restore_that_runs_out_of_memory_changes_nothing)
{
    assert_survives_each_failed_allocation(restore_short_of_memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_checksum_is_xxh64);
    tcase_add_test(tests, a_file_holds_the_bytes_of_a_save_to_memory);
    tcase_add_loop_test(tests, a_save_that_is_cut_short_leaves_the_earlier_file_whole, 0, 2);
    tcase_add_test(tests, files_that_are_no_checkpoints_are_refused);
    tcase_add_loop_test(tests, files_of_format_1_restore_and_go_on, 0, 3);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_test(tests, a_handle_is_not_saved_without_those_it_refers_to);
    tcase_add_test(tests, solvers_that_are_not_listed_bear_a_rollback_of_their_colliders);
    tcase_add_test(tests, every_truncation_and_altered_byte_is_refused);
    tcase_add_test(tests, hostile_content_under_a_right_checksum_is_refused_or_harmless);
    tcase_add_test(tests, a_restore_that_runs_out_of_memory_changes_nothing);
}
