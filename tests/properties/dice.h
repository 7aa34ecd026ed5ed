/* Random arguments: mostly sensible, at times extreme, and at times plainly wrong. */
#ifndef TESTS_PROPERTIES_DICE_H
#define TESTS_PROPERTIES_DICE_H

#include "support/shortage.h"

extern struct dice {
    uint64_t state;
    float wrong;     /* The chance that an argument is one that the header forbids. */
    float extreme;   /* The chance that it is huge, tiny or degenerate, and may well be accepted. */
    float unit;      /* Metres; about a particle spacing. */
    ffx_vec3 origin; /* The scene lies in a cube of 10 units from here. */
    bool doomed;     /* Something forbidden has been drawn, so the call must fail. */
    bool verbose;
} dice;

uint32_t roll(size_t sides);
bool chance(float probability);
float uniform(float least, float most);
#define ONE_OF(array) (array)[roll(sizeof(array) / sizeof *(array))]

/* Whether to make the next argument wrong. If so, the call is doomed. */
bool cheat(void);
bool go_to_extremes(void);

/* The bounds are those of the sensible values. */
float real(float least, float most);
float metres(float least_units, float most_units);
double seconds(void);
int32_t integer(int32_t least, int32_t most);
int32_t enumerator(int32_t count);
size_t amount(size_t least, size_t most);
ffx_vec3 vector(float most);
ffx_vec3 velocity(void);
ffx_vec3 point(void);
ffx_vec3 color(void);
ffx_quat rotation(void);
ffx_box region(void);
ffx_box tank(void);
const char *any_name(void);
const char *path_ending(const char *extension);

/* For a count that must be exactly this, and for a capacity that must be at least this. */
size_t exactly(size_t count);
size_t room_for(size_t count);
/* For the sizeof of a struct. It may be that of an older, shorter one. */
size_t struct_size(size_t size);

/* Blocks have just the size that is asked for, so that the sanitizer sees any access beyond them.
 * They last until free_blocks. */
void *block_of(size_t bytes);
void free_blocks(void);

/* Arrays, which may be NULL. */
const ffx_vec3 *vectors(size_t count, ffx_vec3 (*draw)(void));
const float *reals(size_t count, float most);
const uint32_t *indices(size_t count, size_t end);

#endif
