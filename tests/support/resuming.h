/* The assertions that the CPU's and the device's tests of checkpoints share. */
#ifndef TESTS_SUPPORT_RESUMING_H
#define TESTS_SUPPORT_RESUMING_H

#include "scenes/shots.h"
#include "storage/checksum.h"
#include "support/shortage.h"

enum {
    BEATS = 12
};

static inline bool saves_equal(shot_save a, shot_save b)
{
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

/* `hashes` and `saves` are from before each beat, and from the end. */
static inline void assert_resumes(shot *scene, const char *how, int first, int end,
                                  const uint64_t *hashes, const shot_save *saves)
{
    assert_ok(
        ffx_checkpoint_restore_bytes(scene->checkpoint, saves[first].bytes, saves[first].size));
    for (int beat = first; beat <= end; beat++) {
        if (beat > first)
            shot_play(scene, beat - 1);
        const shot_save again = shot_saved(scene);
        const bool looks_same = shot_hash(scene) == hashes[beat];
        if (!looks_same || !saves_equal(again, saves[beat]))
            ck_abort_msg("%s, %s before beat %d, %s otherwise before beat %d", scene->plan.name,
                         how, first, looks_same ? "saves" : "looks", beat);
        free(again.bytes);
    }
}

/* The reference is a run that is never saved. */
static inline void assert_resumes_to_the_bit(shot_plan plan)
{
    uint64_t hashes[BEATS + 1];
    shot_save saves[BEATS + 1];
    shot unsaved = shot_begin(context, plan), scene = shot_begin(context, plan);
    for (int beat = 0; beat <= BEATS; beat++) {
        hashes[beat] = shot_hash(&unsaved);
        saves[beat] = shot_saved(&scene);
        ck_assert(beat == 0 || hashes[beat] != hashes[beat - 1]);
        if (beat < BEATS) {
            shot_play(&unsaved, beat);
            shot_play(&scene, beat);
        }
    }
    ck_assert_msg(shot_hash(&scene) == hashes[BEATS], "%s is disturbed by saving", plan.name);
    shot_free(&unsaved);

    /* Far back and forth, and by a single frame as a game would. */
    static const int spans[][2] = {{1, 4}, {7, 10}, {4, 6}, {4, 8}, {10, BEATS}};
    for (size_t k = 0; k < sizeof spans / sizeof *spans; k++)
        assert_resumes(&scene, "rolled back", spans[k][0], spans[k][1], hashes, saves);
    shot_free(&scene);
    for (int first = 3; first < BEATS - 1; first += 3) {
        scene = shot_blank(context, plan);
        assert_resumes(&scene, "made anew", first, first + 3, hashes, saves);
        shot_free(&scene);
    }
    for (int beat = 0; beat <= BEATS; beat++)
        free(saves[beat].bytes);
}

static inline void shot_copy(const shot *to, const shot *from)
{
    const shot_save save = shot_saved(from);
    assert_ok(ffx_checkpoint_restore_bytes(to->checkpoint, save.bytes, save.size));
    free(save.bytes);
}

/* In millimetres. The liquid may be in another order, so its centre stands for it. */
static inline float shots_apart(const shot *a, const shot *b)
{
    const shot *const scenes[] = {a, b};
    ffx_vec3 marks[2][1 + SHOT_VERTICES] = {0};
    for (int k = 0; k < 2; k++) {
        const size_t count = ffx_particles_count(scenes[k]->water);
        ffx_vec3 *positions = scene_positions(scenes[k]->water);
        for (size_t i = 0; i < count; i++)
            marks[k][0] = v3_add_scaled(marks[k][0], positions[i], 1 / (float)count);
        free(positions);
        assert_ok(ffx_cloth_get_positions(scenes[k]->cloths[0], marks[k] + 1, SHOT_VERTICES));
    }
    float most = 0;
    for (int i = 0; i <= SHOT_VERTICES; i++)
        most = max_f(v3_distance(marks[0][i], marks[1][i]), most);
    return 1000 * most;
}

/* There and back again. Each time the two go on alike, in a frame that moves a pin by 3 mm. */
static inline void assert_opens_elsewhere(const ffx_context_config *config)
{
    ffx_context *elsewhere;
    assert_ok(ffx_context_create(config, &elsewhere));
    const shot_plan plan = {"", SHOT_SPH, FFX_SPH_DFSPH, .cloths = 1};
    shot scenes[] = {shot_begin(context, plan), shot_blank(elsewhere, plan)};
    for (int beat = 0; beat < 3; beat++)
        shot_play(&scenes[0], beat);
    for (int from = 0; from < 2; from++) {
        shot_copy(&scenes[1 - from], &scenes[from]);
        ck_assert_uint_eq(scene_hash_particles(scenes[0].water),
                          scene_hash_particles(scenes[1].water));
        assert_between(shots_apart(&scenes[0], &scenes[1]), 0, 0);
        for (int k = 0; k < 4; k++)
            shot_play(&scenes[k % 2], 3 + 2 * from + k / 2);
        assert_between(shots_apart(&scenes[0], &scenes[1]), 0, 0.1);
    }
    shot_free(&scenes[0]);
    shot_free(&scenes[1]);
    ffx_context_destroy(elsewhere);
}

static const shot *watched;

static inline uint64_t hash_of_watched(void)
{
    const shot_save save = shot_saved(watched);
    const uint64_t hash = ffx_xxh64(save.bytes, save.size, 0);
    free(save.bytes);
    return hash;
}

/* Within a shortage_scene. Saving the shot as it stands must need no memory. */
static inline void assert_restore_recovers(const shot *scene, shot_save save)
{
    watched = scene;
    shortage_watch(hash_of_watched);
    assert_recovers(ffx_checkpoint_restore_bytes(scene->checkpoint, save.bytes, save.size));
    shortage_watch(NULL);
    watched = NULL;
}

#endif
