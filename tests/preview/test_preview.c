/* The preview against pictures that can be worked out. The camera stands at (0, 0, 4) and sees 2 m
 * from top to bottom in the plane z = 0. The background is black. */
#include "support/testing.h"

enum {
    WIDTH = 131,
    HEIGHT = 100,
    PIXELS_PER_METRE = 50
};
enum {
    RED,
    GREEN,
    BLUE
};

static const ffx_vec3 red = {1, 0, 0}, green = {0, 1, 0};
static uint8_t image[HEIGHT][WIDTH][4];

static ffx_preview_config camera(int projection)
{
    ffx_preview_config config;
    assert_ok(ffx_preview_defaults(&config, sizeof config));
    config.width = WIDTH;
    config.height = HEIGHT;
    config.projection = projection;
    config.eye = v3(0, 0, 4);
    config.field_of_view = 2 * atanf(0.25f);
    config.background = v3_all(0);
    return config;
}

static ffx_preview *open_preview(ffx_preview_config config)
{
    ffx_preview *preview;
    assert_ok(ffx_preview_create(context, &config, &preview));
    return preview;
}

/* Puts the picture into `image`, clears the preview, and returns the picture's hash. */
static uint64_t finish_picture(ffx_preview *preview)
{
    assert_ok(ffx_preview_get_pixels(preview, (uint8_t *)image, sizeof image));
    assert_ok(ffx_preview_clear(preview));
    return scene_hash(0, image, sizeof image);
}

typedef struct patch {
    double area, x, y; /* Pixels, and their centroid. */
    ffx_box bounds;
} patch;

static patch find_above(int channel, int level)
{
    patch found = {.bounds = box_empty()};
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            if (image[y][x][channel] > level) {
                found.area++;
                found.x += x + 0.5;
                found.y += y + 0.5;
                found.bounds = box_union(found.bounds, (ffx_box){v3(x, y, 0), v3(x + 1, y + 1, 0)});
            }
    found.x /= found.area;
    found.y /= found.area;
    return found;
}

/* The pixels that are about half covered, or more, by something with this colour in it. */
static patch find(int channel)
{
    return find_above(channel, 60);
}

static ffx_preview_style style_of(int look, ffx_vec3 color, float radius)
{
    ffx_preview_style style;
    assert_ok(ffx_preview_style_defaults(&style, sizeof style));
    style.look = look;
    style.color = color;
    style.radius = radius;
    return style;
}

static void draw_shape(ffx_preview *preview, ffx_shape *shape, ffx_vec3 color)
{
    assert_ok(ffx_preview_draw_shape(preview, shape, color));
    ffx_shape_destroy(shape);
}

static void draw_sphere(ffx_preview *preview, ffx_vec3 center, float radius, ffx_vec3 color)
{
    ffx_shape *sphere;
    assert_ok(ffx_shape_create_sphere(context, center, radius, &sphere));
    draw_shape(preview, sphere, color);
}

static void draw_sheet(ffx_preview *preview, ffx_vec3 origin, ffx_vec3 u, ffx_vec3 v,
                       ffx_vec3 color)
{
    ffx_mesh *mesh;
    assert_ok(ffx_mesh_create_grid(context, origin, u, v, 11, 6, &mesh));
    assert_ok(ffx_preview_draw_mesh(preview, mesh, color));
    ffx_mesh_destroy(mesh);
}

/* A particle that moves at 1 m/s. */
static void draw_one(ffx_preview *preview, ffx_vec3 point, ffx_vec3 normal, ffx_preview_style style)
{
    ffx_particles *set = scene_water(context, 0.1f, 3);
    assert_ok(ffx_particles_add(set, &point, &(ffx_vec3){0, 1, 0}, NULL, 1));
    assert_ok(
        ffx_particles_set_attribute(set, "normal", 3, (float[]){normal.x, normal.y, normal.z}, 3));
    assert_ok(ffx_preview_draw_particles(preview, set, &style));
    ffx_particles_destroy(set);
}

static void draw_water(ffx_preview *preview, ffx_vec3 lower, ffx_vec3 upper, int dimensions)
{
    ffx_particles *water = scene_water(context, 0.05f, dimensions);
    scene_fill_box(context, water, lower, upper);
    assert_ok(ffx_preview_draw_particles(preview, water, NULL));
    ffx_particles_destroy(water);
}

START_TEST(a_particle_has_its_projected_size_and_place)
{
    ffx_preview *preview = open_preview(camera(_i));
    const double scale = PIXELS_PER_METRE * (_i == FFX_PROJECTION_PERSPECTIVE ? 4.0 / 3 : 1);
    draw_one(preview, v3(0.4f, 0.3f, 1), v3_all(0), style_of(FFX_LOOK_SPHERES, red, 0.3f));
    finish_picture(preview);
    const patch ball = find(RED);
    assert_near(ball.x, WIDTH / 2.0 + 0.4 * scale, 0.3);
    assert_near(ball.y, HEIGHT / 2.0 - 0.3 * scale, 0.3);
    assert_near(sqrt(ball.area / FFX_PI), 0.3 * scale, 0.3);
    ffx_preview_destroy(preview);
}
END_TEST

START_TEST(a_traced_sphere_fills_its_tangent_cone)
{
    ffx_preview *preview = open_preview(camera(FFX_PROJECTION_PERSPECTIVE));
    draw_sphere(preview, v3(0, 0, 2), 0.45f, red);
    finish_picture(preview);
    assert_near(sqrt(find(RED).area / FFX_PI), 4 * PIXELS_PER_METRE * tan(asin(0.45 / 2)), 0.3);
    ffx_preview_destroy(preview);
}
END_TEST

START_TEST(a_mesh_has_no_gaps_and_two_like_sides)
{
    ffx_preview_config config = camera(FFX_PROJECTION_PERSPECTIVE);
    config.supersampling = _i;
    ffx_preview *preview = open_preview(config);
    draw_sheet(preview, v3(-0.49f, 0, 0), v3(1, 0, 0), v3(0, 0.6f, 0), red);
    const uint64_t front = finish_picture(preview);
    assert_near(find(RED).area, 50 * 30, 0);
    for (int y = 20; y < 50; y++)
        for (int x = 41; x < 91; x++)
            assert_near(image[y][x][RED], image[30][60][RED], 0);
    draw_sheet(preview, v3(-0.49f, 0, 0), v3(0, 0.6f, 0), v3(1, 0, 0), red);
    ck_assert(finish_picture(preview) == front);
    ffx_preview_destroy(preview);
}
END_TEST

START_TEST(a_half_covered_pixel_has_half_the_colour)
{
    ffx_preview *preview = open_preview(camera(FFX_PROJECTION_ORTHOGRAPHIC));
    draw_sheet(preview, v3(0, -1, 0), v3(1, 0, 0), v3(0, 2, 0), red);
    finish_picture(preview);
    assert_near(image[50][65][RED], image[50][66][RED] / 2.0, 0.5);
    ck_assert(image[50][64][RED] == 0 && image[50][66][RED] > 100 && image[50][64][3] == 255);
    ffx_preview_destroy(preview);
}
END_TEST

/* A wall 0.3 m before the centre of a ball of radius 0.5 m leaves a cap of radius 0.4 m. */
START_TEST(the_nearer_thing_shows_in_any_order)
{
    ffx_preview *preview = open_preview(camera(FFX_PROJECTION_ORTHOGRAPHIC));
    for (int turn = 0; turn < 2; turn++)
        if (turn == _i % 2)
            draw_sheet(preview, v3(-2, -2, 0.3f), v3(4, 0, 0), v3(0, 4, 0), green);
        else if (_i / 2)
            draw_sphere(preview, v3_all(0), 0.5f, red);
        else
            draw_one(preview, v3_all(0), v3_all(0), style_of(FFX_LOOK_SPHERES, red, 0.5f));
    finish_picture(preview);
    assert_near(sqrt(find(RED).area / FFX_PI), 0.4 * PIXELS_PER_METRE, 0.3);
    ffx_preview_destroy(preview);
}
END_TEST

/* A floor 0.2 m below the eye, which runs from behind it to 8 m ahead, and is cut at 1 m. */
START_TEST(the_near_plane_cuts_a_floor)
{
    ffx_preview_config config = camera(FFX_PROJECTION_PERSPECTIVE);
    config.near_distance = 1;
    ffx_preview *preview = open_preview(config);
    if (_i)
        draw_sheet(preview, v3(-9, -0.2f, 9), v3(18, 0, 0), v3(0, 0, -13), red);
    else
        assert_ok(ffx_preview_draw_tank(preview, (ffx_box){{-9, -0.2f, -4}, {9, 9, 9}}));
    finish_picture(preview);
    const patch floor = find(RED);
    assert_near(floor.bounds.lower.y, 50 + 200 * 0.2 / 8, 1);
    assert_near(floor.bounds.upper.y, 50 + 200 * 0.2 / 1, 0);
    assert_near(floor.area, WIDTH * 35, WIDTH);
    ffx_preview_destroy(preview);
}
END_TEST

START_TEST(the_near_plane_cuts_shapes_and_drops_particles)
{
    ffx_preview_config config = camera(FFX_PROJECTION_ORTHOGRAPHIC);
    config.near_distance = 1;
    ffx_preview *preview = open_preview(config);
    draw_sphere(preview, v3(0, 0, 3.3f), 0.5f, red);
    for (int look = FFX_LOOK_SPHERES; look <= FFX_LOOK_SPLATS; look++)
        for (int z = 3; z <= 5; z++)
            draw_one(preview, v3(0.8f, 0, z), v3(0, 0, 1), style_of(look, green, 0.2f));
    finish_picture(preview);
    assert_near(sqrt(find(RED).area / FFX_PI), 0.4 * PIXELS_PER_METRE, 0.3);
    assert_near(find(GREEN).area, 0, 0);
    ffx_preview_destroy(preview);
}
END_TEST

START_TEST(a_half_space_reaches_the_horizon)
{
    ffx_preview *preview = open_preview(camera(FFX_PROJECTION_PERSPECTIVE));
    ffx_shape *ground;
    assert_ok(ffx_shape_create_half_space(context, v3(0, -1, 0), v3(0, 1, 0), &ground));
    draw_shape(preview, ground, red);
    finish_picture(preview);
    assert_near(find(RED).area, WIDTH * HEIGHT / 2.0, 0);
    assert_near(find(RED).y, 0.75 * HEIGHT, 1e-6);
    ffx_preview_destroy(preview);
}
END_TEST

static ffx_vec3 turned(ffx_vec3 v, int turns)
{
    return turns == 0 ? v : turns == 1 ? v3(v.z, v.x, v.y) : v3(v.y, v.z, v.x);
}

START_TEST(any_axis_may_be_up)
{
    static uint8_t first[HEIGHT][WIDTH][4];
    for (int turns = 0; turns < 3; turns++) {
        const ffx_box tank = {{0, 0, 0}, turned(v3(2, 1, 1.5f), turns)};
        ffx_preview_config config = camera(_i);
        config.up = turned(v3(0, 3, 0), turns);
        assert_ok(ffx_preview_frame_box(&config, tank, turned(v3(-0.3f, -0.5f, -1), turns)));
        ffx_preview *preview = open_preview(config);
        assert_ok(ffx_preview_draw_tank(preview, tank));
        draw_water(preview, tank.lower, turned(v3(1, 0.4f, 1), turns), 3);
        finish_picture(preview);
        ffx_preview_destroy(preview);
        if (turns == 0)
            memcpy(first, image, sizeof image);
        double difference = 0;
        for (size_t i = 0; i < sizeof image; i++)
            difference += abs(((uint8_t *)image)[i] - ((uint8_t *)first)[i]);
        assert_between(difference / sizeof image, 0, 0.05);
        assert_between(find(BLUE).area, 2000, 8000);
    }
}
END_TEST

START_TEST(a_framed_box_just_fits)
{
    const ffx_box boxes[] = {
        {{5, 6, 7}, {9, 7, 8}}, {{0, 0, 0}, {0.01f, 0.05f, 0}}, {{0, 0, -900}, {50, 50, 0}}};
    const ffx_vec3 directions[] = {{1, -2, -3}, {0, 0, -1}, {0, 0, -1}};
    const ffx_box box = boxes[_i / 2];
    ffx_preview_config config = camera(_i % 2);
    assert_ok(ffx_preview_frame_box(&config, box, directions[_i / 2]));
    ffx_preview *preview = open_preview(config);
    assert_ok(ffx_preview_draw_tank(preview, box));
    finish_picture(preview);
    const ffx_box seen = find(BLUE).bounds;
    const ffx_vec3 size = v3_sub(seen.upper, seen.lower);
    assert_between(max_f(size.x / WIDTH, size.y / HEIGHT), 0.93, 0.98);
    ck_assert(seen.lower.x > 0 && seen.lower.y > 0);
    ck_assert(seen.upper.x < WIDTH && seen.upper.y < HEIGHT);
    ffx_preview_destroy(preview);
}
END_TEST

START_TEST(a_block_of_water_has_its_outline_and_a_flat_face)
{
    ffx_preview_config config = camera(FFX_PROJECTION_ORTHOGRAPHIC);
    config.supersampling = 1; /* Each pixel is then water or background, however it is lit. */
    ffx_preview *preview = open_preview(config);
    draw_water(preview, v3(-1, -0.6f, -0.3f), v3(1, 0.6f, 0.3f), _i);
    finish_picture(preview);
    const patch water = find_above(BLUE, 0);
    assert_near(water.area, 100 * 60, 0.06 * 100 * 60);
    assert_near(water.x, WIDTH / 2.0, 0.3);
    assert_near(water.y, HEIGHT / 2.0, 0.3);
    for (int y = 35; y < 65; y++)
        for (int x = 30; x < 100; x++)
            assert_near(image[y][x][BLUE], image[50][65][BLUE], 2);
    ffx_preview_destroy(preview);
}
END_TEST

START_TEST(a_lone_drop_has_its_volume_and_is_pale)
{
    ffx_preview *preview = open_preview(camera(FFX_PROJECTION_ORTHOGRAPHIC));
    ffx_particles *water = scene_water(context, 0.2f, 3);
    scene_fill_box(context, water, v3(-1.2f, -1.2f, -3), v3(0.4f, 1.2f, -2));
    const ffx_vec3 drops[] = {{-0.4f, 0, 0}, {1, 0, 0}};
    assert_ok(ffx_particles_add(water, drops, NULL, NULL, 2));
    assert_ok(ffx_preview_draw_particles(preview, water, NULL));
    finish_picture(preview);
    ck_assert(image[50][45][RED] > image[70][45][RED] + 60);
    int width = 0;
    for (int x = 100; x < WIDTH; x++)
        width += image[50][x][BLUE] > 0;
    const double diameter = 0.2 * cbrt(6 / FFX_PI) * PIXELS_PER_METRE;
    assert_near(width, diameter, 0.2 * diameter);
    ffx_particles_destroy(water);
    ffx_preview_destroy(preview);
}
END_TEST

/* The red that reaches the eye from a red wall at `z`, with water from z = 0 back to `-depth`. */
static int red_through_water(float z, float depth, float clarity)
{
    ffx_preview_config config = camera(FFX_PROJECTION_ORTHOGRAPHIC);
    config.clarity = clarity;
    ffx_preview *preview = open_preview(config);
    if (depth > 0)
        draw_water(preview, v3(-0.5f, -0.5f, -depth), v3(0.5f, 0.5f, 0), 3);
    draw_sheet(preview, v3(-2, -2, z), v3(4, 0, 0), v3(0, 4, 0), red);
    finish_picture(preview);
    ffx_preview_destroy(preview);
    return image[50][65][RED];
}

START_TEST(only_the_water_before_a_thing_dims_it)
{
    const int bare = red_through_water(-2, 0, 1), shallow = red_through_water(-2, 0.2f, 1);
    const int deep = red_through_water(-2, 1, 1);
    ck_assert(bare > shallow + 20 && shallow > deep + 20);
    assert_near(red_through_water(0.02f, 1, 1), bare, 0);
    assert_near(red_through_water(-0.2f, 1, 1), shallow, 3);
    assert_near(red_through_water(-2, 0.2f, 0.2f), deep, 2);
}
END_TEST

START_TEST(a_splat_is_a_one_sided_disc)
{
    ffx_preview *preview = open_preview(camera(FFX_PROJECTION_ORTHOGRAPHIC));
    const double tilt = _i * FFX_PI / 3;
    draw_one(preview, v3_all(0), v3(7 * sin(tilt), 0, 7 * cos(tilt)),
             style_of(FFX_LOOK_WATER, green, 0.6f));
    finish_picture(preview);
    assert_near(find(GREEN).area, FFX_PI * 30 * 30 * fmax(cos(tilt), 0), 60);
    ffx_preview_destroy(preview);
}
END_TEST

START_TEST(splats_show_through_two_spacings_of_a_body)
{
    ffx_preview *preview = open_preview(camera(FFX_PROJECTION_ORTHOGRAPHIC));
    const ffx_preview_style style = style_of(FFX_LOOK_SPLATS, red, 0.1f);
    draw_one(preview, v3(-0.3f, 0, -0.08f), v3(0, 0, 1), style);
    draw_water(preview, v3(-0.6f, -0.6f, -0.5f), v3(0.6f, 0.6f, 0), 3);
    draw_one(preview, v3(0.3f, 0, -0.12f), v3(0, 0, 1), style);
    finish_picture(preview);
    ck_assert(image[50][50][RED] > image[50][50][BLUE]);
    ck_assert(image[50][80][RED] < image[50][80][BLUE]);
    ffx_preview_destroy(preview);
}
END_TEST

START_TEST(speed_fades_the_colour_to_white)
{
    ffx_preview *preview = open_preview(camera(FFX_PROJECTION_ORTHOGRAPHIC));
    ffx_preview_style style = style_of(_i, red, 0.2f);
    style.white_speed = 0.9f;
    draw_one(preview, v3(-0.5f, 0, 0), v3(0, 0, 1), style);
    style.white_speed = 100;
    draw_one(preview, v3(0.5f, 0, 0), v3(0, 0, 1), style);
    finish_picture(preview);
    assert_near(image[50][40][GREEN], image[50][40][RED], 4);
    ck_assert(image[50][40][GREEN] > image[50][90][GREEN] + 25);
    ffx_preview_destroy(preview);
}
END_TEST

/* Random particles all around the camera, with every look and every other kind of thing. */
static void draw_everything(ffx_preview *preview)
{
    enum {
        COUNT = 3000
    };
    static ffx_vec3 points[COUNT];
    for (int i = 0; i < COUNT; i++)
        points[i] = v3(4 * hash_unit(3 * i) - 2, 3 * hash_unit(3 * i + 1) - 1.5f,
                       9 * hash_unit(3 * i + 2) - 4);
    points[0] = v3_all(1e12f);
    ffx_particles *set = scene_water(context, 0.04f, 3);
    assert_ok(ffx_particles_add(set, points, points, NULL, COUNT));
    assert_ok(ffx_particles_set_attribute(set, "normal", 3, (float *)points, 3 * (size_t)COUNT));
    for (int look = FFX_LOOK_SPHERES; look <= FFX_LOOK_SPLATS; look++) {
        ffx_preview_style style = style_of(look, green, 0);
        style.white_speed = 5;
        assert_ok(ffx_preview_draw_particles(preview, set, &style));
    }
    ffx_particles_destroy(set);
    assert_ok(ffx_preview_draw_tank(preview, (ffx_box){{-1, -1, -1}, {1, 1, 5}}));
    draw_sphere(preview, v3(0.5f, 0, 0), 0.4f, red);
    draw_sheet(preview, v3(-1, 0, 0), v3(1, 0, 1), v3(0, 1, -1), red);
}

static uint64_t picture_hash(ffx_context *own)
{
    const ffx_preview_config config = camera(FFX_PROJECTION_PERSPECTIVE);
    ffx_preview *preview;
    assert_ok(ffx_preview_create(own, &config, &preview));
    draw_everything(preview);
    const uint64_t hash = finish_picture(preview);

    ffx_context_stats before, after;
    assert_ok(ffx_context_get_stats(own, &before, sizeof before));
    draw_everything(preview);
    ck_assert(finish_picture(preview) == hash);
    assert_ok(ffx_context_get_stats(own, &after, sizeof after));
    ck_assert(after.allocations == before.allocations);
    ffx_preview_destroy(preview);
    return hash;
}

START_TEST(frames_repeat_at_any_thread_count_without_allocating)
{
    assert_same_bits_at_any_thread_count(picture_hash);
}
END_TEST

START_TEST(other_settings_leave_no_trace)
{
    const ffx_preview_config config = camera(FFX_PROJECTION_PERSPECTIVE);
    ffx_preview *preview = open_preview(config);
    draw_everything(preview);
    const uint64_t expected = finish_picture(preview);

    ffx_preview_config other = config;
    other.width = _i % 2 ? 1 : 150;
    other.height = _i % 2 ? 7 : 40;
    other.supersampling = 3;
    other.field_of_view = _i / 2 ? 0.001f : 3;
    assert_ok(ffx_preview_set_config(preview, &other));
    draw_everything(preview);
    draw_one(preview, v3(0, 0, -1e12f), v3_all(1), style_of(FFX_LOOK_SURFACE, red, 1e11f));
    draw_one(preview, v3_all(0), v3_all(1), style_of(FFX_LOOK_SURFACE, red, 1e-30f));
    assert_ok(ffx_preview_get_pixels(preview, (uint8_t *)image, sizeof image));
    assert_ok(ffx_preview_set_config(preview, &config));
    draw_everything(preview);
    ck_assert(finish_picture(preview) == expected);
    ffx_preview_destroy(preview);
}
END_TEST

START_TEST(bad_input_is_named_and_changes_nothing)
{
    const ffx_preview_config good = camera(FFX_PROJECTION_PERSPECTIVE);
    ffx_preview *preview = open_preview(good), *unmade = NULL;
    draw_sphere(preview, v3_all(0), 0.5f, red);
    const uint64_t expected = finish_picture(preview);
    draw_sphere(preview, v3_all(0), 0.5f, red);

#define REFUSE_SETTING(field, value)                                                               \
    do {                                                                                           \
        ffx_preview_config bad = good;                                                             \
        bad.field = value;                                                                         \
        assert_refused(ffx_preview_set_config(preview, &bad), #field);                             \
        assert_refused(ffx_preview_create(context, &bad, &unmade), #field);                        \
    } while (0)
    REFUSE_SETTING(size, 0);
    REFUSE_SETTING(width, -1);
    REFUSE_SETTING(height, 8193);
    REFUSE_SETTING(supersampling, 0);
    REFUSE_SETTING(projection, 2);
    REFUSE_SETTING(eye, v3(NAN, 0, 0));
    REFUSE_SETTING(target, good.eye);
    REFUSE_SETTING(up, v3(0, 0, 1));
    REFUSE_SETTING(up, v3_all(0));
    REFUSE_SETTING(field_of_view, 45);
    REFUSE_SETTING(near_distance, -1);
    REFUSE_SETTING(clarity, INFINITY);
    REFUSE_SETTING(background, v3(0, 255, 0));
    ck_assert_ptr_null(unmade);

    ffx_particles *set = scene_water(context, 0.1f, 3);
    const ffx_preview_style styles[] = {style_of(4, red, 0), style_of(FFX_LOOK_SPLATS, red, 0),
                                        style_of(0, v3_all(NAN), 0), style_of(0, red, -1)};
    const char *const causes[] = {"look", "normal", "color", "radius"};
    for (int i = 0; i < 4; i++)
        assert_refused(ffx_preview_draw_particles(preview, set, &styles[i]), causes[i]);
    assert_ok(ffx_preview_draw_particles(preview, set, NULL));
    ffx_particles_destroy(set);

    const ffx_box box = {{0, 0, 0}, {1, 1, 1}};
    ffx_preview_config framed = good;
    assert_refused(ffx_preview_frame_box(&framed, box, v3_all(0)), "direction");
    assert_refused(ffx_preview_frame_box(&framed, box, good.up), "up");
    assert_refused(ffx_preview_frame_box(NULL, box, red), "config");
    ck_assert(scene_hash(0, &framed, sizeof framed) == scene_hash(0, &good, sizeof good));
    assert_refused(ffx_preview_draw_tank(preview, (ffx_box){box.upper, box.lower}), "box");
    assert_refused(ffx_preview_draw_particles(preview, NULL, NULL), "particles");
    assert_refused(ffx_preview_draw_mesh(preview, NULL, red), "mesh");
    assert_refused(ffx_preview_draw_shape(preview, NULL, red), "shape");
    assert_refused(ffx_preview_clear(NULL), "preview");
    assert_refused(ffx_preview_get_pixels(preview, NULL, sizeof image), "rgba");
    assert_fails(ffx_preview_get_pixels(preview, (uint8_t *)image, sizeof image - 1),
                 FFX_ERROR_CAPACITY, "rgba");
    ck_assert(finish_picture(preview) == expected);
    ffx_preview_destroy(preview);
}
END_TEST

START_TEST(an_image_beyond_the_memory_limit_keeps_the_old_one)
{
    ffx_context_config limits = test_context_config();
    limits.memory_limit = 16 << 20;
    ffx_context *small;
    assert_ok(ffx_context_create(&limits, &small));
    ffx_preview_config config = camera(FFX_PROJECTION_ORTHOGRAPHIC);
    ffx_preview *preview;
    assert_ok(ffx_preview_create(small, &config, &preview));
    draw_sphere(preview, v3_all(0), 0.5f, red);
    config.width = 8192;
    assert_fails(ffx_preview_set_config(preview, &config), FFX_ERROR_MEMORY, "memory_limit");
    finish_picture(preview);
    assert_near(sqrt(find(RED).area / FFX_PI), 0.5 * PIXELS_PER_METRE, 0.3);
    ffx_preview_destroy(preview);
    ffx_context_destroy(small);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_particle_has_its_projected_size_and_place, 0, 2);
    tcase_add_test(tests, a_traced_sphere_fills_its_tangent_cone);
    tcase_add_loop_test(tests, a_mesh_has_no_gaps_and_two_like_sides, 1, 5);
    tcase_add_test(tests, a_half_covered_pixel_has_half_the_colour);
    tcase_add_loop_test(tests, the_nearer_thing_shows_in_any_order, 0, 4);
    tcase_add_loop_test(tests, the_near_plane_cuts_a_floor, 0, 2);
    tcase_add_test(tests, the_near_plane_cuts_shapes_and_drops_particles);
    tcase_add_test(tests, a_half_space_reaches_the_horizon);
    tcase_add_loop_test(tests, any_axis_may_be_up, 0, 2);
    tcase_add_loop_test(tests, a_framed_box_just_fits, 0, 6);
    tcase_add_loop_test(tests, a_block_of_water_has_its_outline_and_a_flat_face, 2, 4);
    tcase_add_test(tests, a_lone_drop_has_its_volume_and_is_pale);
    tcase_add_test(tests, only_the_water_before_a_thing_dims_it);
    tcase_add_loop_test(tests, a_splat_is_a_one_sided_disc, 0, 3);
    tcase_add_test(tests, splats_show_through_two_spacings_of_a_body);
    tcase_add_loop_test(tests, speed_fades_the_colour_to_white, FFX_LOOK_SPHERES, 4);
    tcase_add_test(tests, frames_repeat_at_any_thread_count_without_allocating);
    tcase_add_loop_test(tests, other_settings_leave_no_trace, 0, 4);
    tcase_add_test(tests, bad_input_is_named_and_changes_nothing);
    tcase_add_test(tests, an_image_beyond_the_memory_limit_keeps_the_old_one);
}
