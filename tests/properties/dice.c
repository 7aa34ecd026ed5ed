#include "properties/dice.h"

#include <float.h>
#include <stdio.h>

struct dice dice;

uint32_t roll(size_t sides)
{
    dice.state = hash_u64(dice.state);
    return sides ? (uint32_t)(dice.state % sides) : 0;
}

float uniform(float least, float most)
{
    return least + (most - least) * (float)roll(1 << 24) * 0x1p-24f;
}

bool chance(float probability)
{
    return uniform(0, 1) < probability;
}

bool cheat(void)
{
    const bool cheats = chance(dice.wrong);
    dice.doomed |= cheats;
    return cheats;
}

bool go_to_extremes(void)
{
    return chance(dice.extreme);
}

static double shown(double value)
{
    if (dice.verbose)
        printf("    drew %g\n", value);
    return value;
}

static float not_finite(void)
{
    static const float values[] = {NAN, -NAN, INFINITY, -INFINITY};
    return (float)shown(ONE_OF(values));
}

static float extreme(void)
{
    static const float edges[] = {0,       FLT_TRUE_MIN, 1e-40f, FLT_MIN, 1e-30f, 1e-20f,
                                  1e-9f,   1e-6f,        1,      2,       1e4f,   1e6f,
                                  0x1p31f, 1e12f,        1e12f,  FLT_MAX};
    const float size = chance(0.5f) ? ONE_OF(edges) : powf(10, uniform(-12, 12));
    return (float)shown(chance(0.15f) ? -size : size);
}

float real(float least, float most)
{
    return cheat() ? not_finite() : go_to_extremes() ? extreme() : uniform(least, most);
}

float metres(float least_units, float most_units)
{
    return real(least_units * dice.unit, most_units * dice.unit);
}

double seconds(void)
{
    static const double wrong[] = {NAN, INFINITY, -1, -DBL_TRUE_MIN};
    static const double edges[] = {0, DBL_TRUE_MIN, 1e-300, 1e-46, 1e300};
    if (cheat())
        return shown(ONE_OF(wrong));
    if (go_to_extremes())
        return chance(0.3f) ? shown(ONE_OF(edges)) : extreme();
    return chance(0.03f) ? 0 : uniform(0.003f, 0.05f) * sqrtf(dice.unit);
}

int32_t integer(int32_t least, int32_t most)
{
    static const int32_t wrong[] = {INT32_MIN, -2, INT32_MAX};
    static const int32_t edges[] = {0, 1, 2, 4, 9, 32, 100, 1024, 8192};
    if (cheat())
        return (int32_t)shown(ONE_OF(wrong));
    if (go_to_extremes())
        return (int32_t)shown(ONE_OF(edges));
    return least + (int32_t)roll((size_t)most - (size_t)least + 1);
}

int32_t enumerator(int32_t count)
{
    const int32_t wrong[] = {INT32_MIN, -1, count, 256, INT32_MAX};
    return cheat() ? (int32_t)shown(ONE_OF(wrong)) : (int32_t)roll((size_t)count);
}

size_t amount(size_t least, size_t most)
{
    static const size_t edges[] = {0, 1, 2, 200, 1 << 16, 1 << 30, 1ul << 32, 1ul << 63, SIZE_MAX};
    return go_to_extremes() ? ONE_OF(edges) : least + roll(most - least + 1);
}

static ffx_vec3 spoil(ffx_vec3 v)
{
    float *const axes[] = {&v.x, &v.y, &v.z};
    float *axis = ONE_OF(axes);
    if (cheat())
        *axis = not_finite();
    else if (go_to_extremes() && chance(0.5f))
        *axis = extreme();
    else if (go_to_extremes())
        v = v3_scale(v3_unit(v), extreme());
    return v;
}

/* Often on a lattice, so that things coincide, touch and line up. */
static ffx_vec3 within(float least, float most)
{
    const bool snaps = chance(0.3f);
    float v[3];
    for (int axis = 0; axis < 3; axis++)
        v[axis] = snaps ? least + (most - least) * (float)roll(5) / 4 : uniform(least, most);
    return v3(v[0], v[1], v[2]);
}

ffx_vec3 vector(float most)
{
    return spoil(within(-most, most));
}

ffx_vec3 velocity(void)
{
    return vector(8 * sqrtf(dice.unit));
}

ffx_vec3 point(void)
{
    return spoil(v3_add(dice.origin, within(0, 10 * dice.unit)));
}

ffx_vec3 color(void)
{
    return spoil(within(0, 1));
}

ffx_quat rotation(void)
{
    const ffx_vec3 axis = vector(0.1f);
    return (ffx_quat){axis.x, axis.y, axis.z, real(0.5f, 2)};
}

ffx_box region(void)
{
    const ffx_vec3 lower = v3_add(dice.origin, within(0, 4 * dice.unit));
    const ffx_vec3 upper = v3_add(lower, within(2 * dice.unit, 6 * dice.unit));
    return (ffx_box){spoil(lower), spoil(upper)};
}

ffx_box tank(void)
{
    if (chance(0.1f))
        return region();
    return (ffx_box){spoil(dice.origin), spoil(v3_add(dice.origin, v3_all(10 * dice.unit)))};
}

static const char *repeated(char letter, size_t length)
{
    char *text = memset(block_of(length + 1), letter, length);
    text[length] = 0;
    return text;
}

const char *any_name(void)
{
    static const char *const usual[] = {"dye",    "dye",      "dye",    "normal",
                                        "height", "pressure", "density"};
    static const char *const odd[] = {"x", "id", "two words\n", "%s%n", "\xff\xc3", "ffx.delay"};
    if (cheat())
        return chance(0.5f) ? NULL : repeated('n', chance(0.5f) ? 0 : 64 + roll(2) * 2000);
    if (go_to_extremes())
        return chance(0.5f) ? ONE_OF(odd) : repeated('n', 63 - roll(40));
    return ONE_OF(usual);
}

const char *path_ending(const char *extension)
{
    static const char *const wrong[] = {NULL, "", ".", "missing/a.obj", "missing/%n.ply"};
    if (cheat())
        return chance(0.8f) ? ONE_OF(wrong) : repeated('p', 5000);
    char *path = block_of(6);
    snprintf(path, 6, "a.%s", extension);
    return path;
}

size_t exactly(size_t count)
{
    const size_t wrong[] = {count + 1, count > 1 ? count - 1 : 2, count + (1ul << 32), SIZE_MAX};
    return cheat() ? ONE_OF(wrong) : count;
}

size_t room_for(size_t count)
{
    if (count > 0 && cheat())
        return chance(0.5f) ? count - 1 : 0;
    return chance(0.1f) ? SIZE_MAX : count;
}

size_t struct_size(size_t size)
{
    const size_t wrong[] = {0, 3, size - 1, size + 4, 1 << 20, SIZE_MAX};
    if (cheat())
        return ONE_OF(wrong);
    return go_to_extremes() ? 4 + 4 * roll(size / 4) : size;
}

static void *blocks[16];
static size_t block_count;

void *block_of(size_t bytes)
{
    if (block_count == sizeof blocks / sizeof *blocks)
        ck_abort_msg("too many blocks for one call");
    return blocks[block_count++] = malloc(bytes); /* NOLINT: 0 bytes are meant. */
}

void free_blocks(void)
{
    while (block_count > 0)
        free(blocks[--block_count]);
}

const ffx_vec3 *vectors(size_t count, ffx_vec3 (*draw)(void))
{
    if (count == 0 ? chance(0.5f) : cheat())
        return NULL;
    ffx_vec3 *array = block_of(count * sizeof *array);
    const struct dice odds = dice;
    const bool alike = go_to_extremes();
    dice.wrong = dice.extreme = 0; /* Or no long array would ever be accepted. */
    for (size_t i = 0; i < count; i++)
        array[i] = alike && i > 0 ? array[0] : draw();
    dice.wrong = odds.wrong;
    dice.extreme = odds.extreme;
    const float scale = go_to_extremes() ? extreme() : 1;
    for (size_t i = 0; i < count; i++)
        array[i] = v3_scale(array[i], scale);
    if (count > 0) {
        ffx_vec3 *one = &array[roll(count)];
        *one = spoil(*one);
    }
    return array;
}

const float *reals(size_t count, float most)
{
    if (count == 0 ? chance(0.5f) : cheat())
        return NULL;
    float *array = block_of(count * sizeof *array);
    const float scale = go_to_extremes() ? extreme() : most;
    for (size_t i = 0; i < count; i++)
        array[i] = scale * uniform(-1, 1);
    if (count > 0) {
        float *one = &array[roll(count)];
        *one = real(-most, most);
    }
    return array;
}

const uint32_t *indices(size_t count, size_t end)
{
    if (count == 0 ? chance(0.5f) : cheat())
        return NULL;
    uint32_t *array = block_of(count * sizeof *array);
    for (size_t i = 0; i < count; i++)
        array[i] = roll(end);
    if (count > 0 && cheat())
        array[count - 1] = chance(0.5f) ? (uint32_t)end : UINT32_MAX;
    return array;
}
