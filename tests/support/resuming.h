/* The assertion that the CPU's and the device's tests of checkpoints share. */
#ifndef TESTS_SUPPORT_RESUMING_H
#define TESTS_SUPPORT_RESUMING_H

#include "scenes/shots.h"
#include "support/testing.h"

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

#endif
