/* What the tests of sleep, jumps and stretched sheets share. */
#ifndef TESTS_SUPPORT_CLOTH_REPLAY_H
#define TESTS_SUPPORT_CLOTH_REPLAY_H

#include "scenes/cloth/cloth_drapes.h"
#include "scenes/cloth/cloth_sheets.h"
#include "support/testing.h"

#define FRAME (1.0 / 60)

enum {
    MOST_VERTICES = 512,
    MOST_FRAMES = 400
};

typedef struct vectors {
    ffx_vec3 of[MOST_VERTICES];
    size_t count;
} vectors;

static inline vectors positions_of(const ffx_cloth *cloth)
{
    vectors positions = {.count = ffx_cloth_vertex_count(cloth)};
    assert_ok(ffx_cloth_get_positions(cloth, positions.of, MOST_VERTICES));
    return positions;
}

static inline float farthest_apart(const vectors *a, const vectors *b)
{
    float most = 0;
    for (size_t i = 0; i < a->count; i++)
        most = max_f(v3_distance(a->of[i], b->of[i]), most);
    return most;
}

static inline float drawn(uint64_t seed, int which, float least, float most)
{
    return least + (most - least) * hash_unit(64 * seed + (uint64_t)which);
}

static inline uint64_t hash_of_cloth(const ffx_cloth *cloth)
{
    const vectors positions = positions_of(cloth);
    ffx_vec3 force;
    assert_ok(ffx_cloth_get_pin_force(cloth, &force));
    const uint64_t hash = scene_hash(sheet_stats(cloth).sleeping, &force, sizeof force);
    return scene_hash(hash, positions.of, positions.count * sizeof *positions.of);
}

/* Plays the frames once. Then plays them again, and before each goes back to a checkpoint of the
 * first run, from a later state. `shape` may be NULL. */
static inline void assert_replays(ffx_cloth *cloth, ffx_shape *shape, int frames,
                                  void (*play)(ffx_cloth *, ffx_shape *, int frame))
{
    ffx_checkpoint *checkpoint;
    assert_ok(ffx_checkpoint_create(context, &checkpoint));
    assert_ok(ffx_checkpoint_add_cloth(checkpoint, "cloth", cloth));
    if (shape)
        assert_ok(ffx_checkpoint_add_shape(checkpoint, "shape", shape));
    void *saves[MOST_FRAMES];
    size_t sizes[MOST_FRAMES];
    uint64_t hashes[MOST_FRAMES];
    for (int frame = 0; frame < frames; frame++) {
        assert_ok(ffx_checkpoint_get_size(checkpoint, &sizes[frame]));
        saves[frame] = malloc(sizes[frame]);
        assert_ok(ffx_checkpoint_save_bytes(checkpoint, saves[frame], sizes[frame], &sizes[frame]));
        play(cloth, shape, frame);
        hashes[frame] = hash_of_cloth(cloth);
    }
    for (int first = frames - 1; first >= 0; first--) {
        assert_ok(ffx_checkpoint_restore_bytes(checkpoint, saves[first], sizes[first]));
        for (int frame = first; frame < min_i(first + 2, frames); frame++) {
            play(cloth, shape, frame);
            ck_assert_msg(hash_of_cloth(cloth) == hashes[frame], "frame %d after a restore at %d",
                          frame, first);
        }
        free(saves[first]);
    }
    ffx_checkpoint_destroy(checkpoint);
}

#endif
