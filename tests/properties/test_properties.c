/* Calls the whole interface in random order with random arguments; properties/world.c has the
 * rules.
 *
 * FFX_TEST_SEEDS=17 plays one seed, and FFX_TEST_SEEDS=1000-1999 a range. Check names a seed that
 * crashes after the test's name. FFX_TEST_TRACE=1 prints every call. */
#include "core/memory.h"
#include "properties/moves.h"

#include <glob.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SEEDS = 14,
    MOVES = 300,
    AUDIT_INTERVAL = 32
};

/* Sensible calls that set a scene, and others of which each seed makes about half. */
static const char *const opening[] = {
    "ffx_particles_create",    "ffx_shape_create_box",   "ffx_particles_fill",
    "ffx_shape_create_sphere", "ffx_emitter_create",     "ffx_flip_create",
    "ffx_sph_create",          "ffx_mesh_create_grid",   "ffx_cloth_create",
    "ffx_coupling_create",     "ffx_coupling_add_cloth", "ffx_turbulence_create",
    "ffx_mesher_create",       "ffx_preview_create",     "ffx_checkpoint_create"};
static const char *const extras[] = {
    "ffx_mesh_create",        "ffx_shape_create_mesh",        "ffx_shape_create_mesh",
    "ffx_shape_set_mass",     "ffx_flip_add_collider",        "ffx_sph_add_collider",
    "ffx_cloth_add_collider", "ffx_turbulence_add_collider",  "ffx_mesher_add_collider",
    "ffx_cloth_pin",          "ffx_mesh_set_attribute",       "ffx_particles_set_attribute",
    "ffx_mesh_write",         "ffx_checkpoint_add_particles", "ffx_checkpoint_save"};

static char folder[] = "/tmp/fluidfx_properties_XXXXXX";

/* For each move, a bit for each status that it has seen. The tests' processes share it. */
static uint32_t *outcomes;

/* Moves that the seeds have left without a success or a failure. */
static bool wanted[MAX_MOVES];

static const move *move_named(const char *name)
{
    for (size_t m = 0; m < move_count; m++)
        if (strcmp(moves[m].name, name) == 0)
            return &moves[m];
    ck_abort_msg("%s has no move in tests/properties", name);
    return NULL;
}

/* Each seed favours some modules, and so reaches states that an even mix would not. */
static void weigh_moves(uint32_t *running_total)
{
    for (size_t m = 0; m < move_count; m++) {
        const char *module = moves[m].name + strlen("ffx_");
        const bool favoured = scene_hash(world.seed, module, strcspn(module, "_")) % 3 == 0;
        running_total[m] = (m ? running_total[m - 1] : 0) + (wanted[m]  ? 20
                                                             : favoured ? 4
                                                                        : 1) *
                                                                moves[m].weight;
    }
}

static const move *next_move(const uint32_t *running_total)
{
    const size_t at = (size_t)world.move, set = FFX_COUNT_OF(opening);
    if (at < set || (at < set + FFX_COUNT_OF(extras) && chance(0.6f))) {
        dice.wrong = dice.extreme = 0;
        return move_named(at < set ? opening[at] : extras[at - set]);
    }
    const uint32_t drawn = roll(running_total[move_count - 1]);
    size_t m = 0;
    while (running_total[m] <= drawn)
        m++;
    if (wanted[m] && chance(0.5f))
        dice.wrong = 0.5f;
    return &moves[m];
}

static void begin_world(uint64_t seed, int threads)
{
    dice = (struct dice){.state = seed, .unit = 0.02f, .verbose = getenv("FFX_TEST_TRACE")};
    world = (struct world){.seed = seed, .threads = threads};
    const bool wild = seed % 4 != 0;
    dice.wrong = chance(0.5f) ? 0.01f : 0.04f;
    dice.extreme = (float[]){0, 0.02f, 0.07f, 0.2f}[seed % 4];
    if (wild && chance(0.25f))
        dice.unit = powf(10, uniform(-4, 3));
    if (wild && chance(0.15f))
        dice.origin = v3_all(dice.unit * powf(10, uniform(0, 8)));
    else
        dice.origin = v3(0, 0, -5 * dice.unit); /* About the plane of 2D sets. */
    world.by_default = !wild && chance(0.5f);
    world.needy = chance(0.3f);
    world.crowded = !world.needy && chance(0.1f);
    if (dice.verbose)
        printf("Seed %ju, %d threads, a unit of %g m from x = %g m\n", (uintmax_t)seed, threads,
               dice.unit, dice.origin.x);
}

static void remove_files(void)
{
    glob_t found;
    if (glob("a.*", 0, NULL, &found) == 0)
        for (size_t k = 0; k < found.gl_pathc; k++)
            remove(found.gl_pathv[k]);
    globfree(&found);
}

typedef struct record {
    ffx_status status;
    bool refused;
    uint64_t result;
} record;

/* A replay has more threads, leaves out the calls that were refused, and takes some steps twice,
 * with a rollback in between. None of that may show. */
static void play(uint64_t seed, int threads, record *records, bool replay)
{
    remove_files();
    begin_world(seed, threads);
    uint32_t running_total[MAX_MOVES] = {0};
    weigh_moves(running_total);
    const struct dice odds = dice;
    for (world.move = 0; world.move < MOVES; world.move++) {
        record *first = &records[world.move];
        if (replay && first->refused)
            continue;
        dice = odds;
        dice.state = hash_u64(seed) + (uint64_t)world.move;
        const move *chosen = next_move(running_total);
        if (replay && world.move % 2 && strstr(chosen->name, "_step") && !make_and_undo(chosen))
            break;
        world_begin_move(chosen->name);
        chosen->make();
        world_end_move();
        outcomes[chosen - moves] |= 1u << world.status;
        if (!replay)
            *first = (record){world.status, was_refused(), world.result};
        else if (world.status == FFX_ERROR_MEMORY || first->status == FFX_ERROR_MEMORY)
            break; /* Threads need scratch of their own, so the limit comes elsewhere. */
        else if (world.status != first->status || world.result != first->result)
            broken("the replay differs; the first run gave %d", first->status);
        if (!replay && (dice.verbose || world.move % AUDIT_INTERVAL == 0))
            world_audit();
    }
    world_end();
}

START_TEST(random_calls_keep_the_rules)
{
    ck_assert_int_eq(chdir(folder), 0);
    static record records[MOVES];
    play((uint64_t)_i, 1, records, false);
    if (!world.needy)
        play((uint64_t)_i, 2 + _i % 2, records, true);
}
END_TEST

static FILE *header;

/* Sets `wanted` from the header, and returns one of those moves or NULL. */
static const move *find_wanted(void)
{
    const move *found = NULL;
    rewind(header);
    size_t functions = 0;
    for (char line[256]; fgets(line, sizeof line, header);) {
        char *name = strchr(line, '(');
        if (strncmp(line, "FFX_API ", 8) != 0 || !name)
            continue;
        for (*name = 0; name[-1] != ' ' && name[-1] != '*';)
            name--;
        const size_t m = (size_t)(move_named(name) - moves);
        const bool can_succeed = on_device() || strcmp(name, "ffx_device_get_info") != 0;
        wanted[m] = (can_succeed && !(outcomes[m] & 1u << FFX_OK)) ||
                    (strstr(line, " ffx_status ") && outcomes[m] <= 1u << FFX_OK);
        found = wanted[m] ? &moves[m] : found;
        functions++;
    }
    ck_assert_uint_eq(functions, move_count);
    return found;
}

START_TEST(every_function_has_succeeded_and_failed)
{
    ck_assert_int_eq(chdir(folder), 0);
    static record records[MOVES];
    const move *lacking;
    for (uint64_t round = 0; (lacking = find_wanted()); round++) {
        ck_assert_msg(round < 50, "%s has never succeeded, or never failed", lacking->name);
        play(4 * (SEEDS + round), 1, records, false);
    }
}
END_TEST

static void remove_folder(void)
{
    if (chdir(folder) == 0)
        remove_files();
    ck_assert_msg(rmdir(folder) == 0, "a stray file is left in %s", folder);
}

void add_tests(TCase *tests)
{
    if (!on_device())
        setenv("FFX_OPENCL_LOADER", "no-such-loader.so", 1); /* A driver takes long to load. */
    header = fopen("include/libfluidfx.h", "r");
    outcomes = mmap(NULL, MAX_MOVES * sizeof *outcomes, PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!header || outcomes == MAP_FAILED || !mkdtemp(folder)) {
        perror("test_properties, which runs in the top folder");
        exit(EXIT_FAILURE);
    }
    tcase_add_unchecked_fixture(tests, NULL, remove_folder);

    char *seeds = getenv("FFX_TEST_SEEDS");
    const int first = seeds ? (int)strtol(seeds, &seeds, 10) : 0;
    const int last = !seeds ? SEEDS - 1 : *seeds ? (int)strtol(seeds + 1, NULL, 10) : first;
    tcase_add_loop_test(tests, random_calls_keep_the_rules, first, last + 1);
    if (!seeds)
        tcase_add_test(tests, every_function_has_succeeded_and_failed);
}
