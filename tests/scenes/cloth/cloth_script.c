/* Draws sheets, tubes and bags, with their solids and pins. */
#include "scenes/cloth/cloth_script.h"

#include "scenes/families/families.h"
#include "scenes/families/lathe.h"

#include <stdio.h>
#include <stdlib.h>

#define TURN (2 * (float)FFX_PI)

static const ffx_vec3 up = {0, 1, 0};

static ffx_vec3 draw_heading(uint64_t *state, float least, float most)
{
    const float angle = draw_uniform(state, 0, TURN);
    return v3_scale(v3(cosf(angle), 0, sinf(angle)), draw_uniform(state, least, most));
}

/* The cloth */

/* Adds a panel of a wall, whose first row is part of the rim, and marks where pins could go. */
static void add_wall(cloth_script *s, ffx_vec3 origin, ffx_vec3 u, ffx_vec3 v, bool is_last)
{
    for (uint32_t i = 0; i < s->columns; i++)
        if (s->whole_rim || i == 0 || (is_last && i + 1 == s->columns))
            s->pins[s->pin_count++] = (uint32_t)s->given.vertex_count + i;
    plain_mesh panel = plain_panel(s->style, origin, u, v, s->columns, s->rows);
    plain_append(&s->given, &panel);
    plain_free(&panel);
}

/* A rectangle that hangs from the x axis, in panels side by side. */
static void add_strip(cloth_script *s, int cells, uint32_t panels, float width, float length)
{
    s->columns = 1 + (uint32_t)lroundf((float)cells * width / (float)panels);
    s->rows = 1 + (uint32_t)lroundf((float)cells * length);
    for (uint32_t k = 0; k < panels; k++)
        add_wall(s, v3(width * ((float)k / (float)panels - 0.5f), 0, 0),
                 v3(width / (float)panels, 0, 0), v3(0, -length, 0), k + 1 == panels);
}

static void add_tube(uint64_t *state, cloth_script *s, int cells)
{
    const float girth = draw_uniform(state, 0.9f, 1.3f), bulge = draw_uniform(state, 0, 0.3f);
    const float length = 0.9f;
    add_strip(s, cells, 2, girth, length);
    for (size_t i = 0; i < s->given.vertex_count; i++) {
        ffx_vec3 *p = &s->given.vertices[i];
        const float radius = girth / TURN * (1 - bulge * sinf(TURN / 2 * p->y / length));
        *p = v3(radius * cosf(TURN * p->x / girth), p->y, radius * sinf(TURN * p->x / girth));
    }
}

/* A cube without its lid, partly rounded. */
static void add_bag(uint64_t *state, cloth_script *s, int cells)
{
    const float side = 0.5f, roundness = draw_uniform(state, 0, 0.7f);
    s->columns = s->rows = 1 + (uint32_t)cells / 2;
    ffx_vec3 corner = {-side / 2, side / 2, side / 2}, along = {side, 0, 0};
    for (int wall = 0; wall < 4; wall++) {
        add_wall(s, corner, along, v3(0, -side, 0), wall == 3);
        corner = v3_add(corner, along);
        along = v3(along.z, 0, -along.x);
    }
    plain_mesh bottom = plain_panel(s->style, v3(-side / 2, -side / 2, side / 2), v3(side, 0, 0),
                                    v3(0, 0, -side), s->columns, s->rows);
    plain_append(&s->given, &bottom);
    plain_free(&bottom);
    for (size_t i = 0; i < s->given.vertex_count; i++) {
        ffx_vec3 *p = &s->given.vertices[i];
        *p = v3_lerp(*p, v3_scale(v3_unit(*p), 0.65f * side), roundness);
    }
}

/* In units of the size, about the origin. */
static void draw_cloth(uint64_t *state, cloth_script *s)
{
    const int cells = draw_integer(state, 9, 16);
    s->style =
        draw_integer(state, s->form == FORM_SHEET ? PANEL_GRID : PANEL_QUADS, PANEL_IRREGULAR);
    s->split_seams = draw_chance(state, 0.5f) && s->style != PANEL_GRID;
    s->whole_rim = draw_chance(state, 0.5f);
    s->pins = calloc(4 * (size_t)cells + 8, sizeof *s->pins);
    if (s->form == FORM_SHEET)
        add_strip(s, cells, s->split_seams ? 2 : 1, draw_uniform(state, 0.6f, 1), 1);
    else if (s->form == FORM_TUBE)
        add_tube(state, s, cells);
    else
        add_bag(state, s, cells);
    if (s->pinning == PINS_NONE)
        s->pin_count = 0;
}

static ffx_box bounds_of(const plain_mesh *mesh)
{
    ffx_box bounds = box_empty();
    for (size_t i = 0; i < mesh->vertex_count; i++)
        bounds = box_include(bounds, mesh->vertices[i]);
    return bounds;
}

static ffx_box pin_bounds(const cloth_script *s)
{
    ffx_box bounds = box_empty();
    for (size_t i = 0; i < s->pin_count; i++)
        bounds = box_include(bounds, s->given.vertices[s->pins[i]]);
    return bounds;
}

/* Scales and tilts the cloth, and puts it or its pins above `spot`. */
static void place_cloth(uint64_t *state, cloth_script *s, ffx_vec3 spot)
{
    const bool between_jaws = s->motion == SOLIDS_PINCHING && s->pin_count > 0;
    const float most_tilt = between_jaws ? 15 : s->pin_count > 0 ? 90 : 180;
    const float tilt = s->form == FORM_SHEET && s->pin_count == 0
                           ? draw_uniform(state, 30, 90)
                           : draw_uniform(state, 0, most_tilt);
    const float yaw = between_jaws ? 0 : draw_uniform(state, 0, TURN);
    const ffx_quat turn = quat_product(quat_about(up, yaw), quat_about(v3(1, 0, 0), tilt * DEGREE));
    for (size_t i = 0; i < s->given.vertex_count; i++)
        s->given.vertices[i] = v3_scale(quat_rotate(turn, s->given.vertices[i]), s->size);

    const ffx_box all = bounds_of(&s->given), held = s->pin_count ? pin_bounds(s) : all;
    const ffx_vec3 middle = v3_lerp(held.lower, held.upper, 0.5f);
    const ffx_vec3 shift = v3_sub(spot, v3(middle.x, all.lower.y, middle.z));
    for (size_t i = 0; i < s->given.vertex_count; i++)
        s->given.vertices[i] = v3_add(s->given.vertices[i], shift);
    s->pin_centre = v3_add(middle, shift);
    s->pin_drop = held.lower.y - all.lower.y;
}

/* Finds the fabric. Split seams then repeat its vertices to the bit, and others are joined. */
static void join_seams(cloth_script *s)
{
    s->merged = calloc(s->given.vertex_count, sizeof *s->merged);
    s->fabric = plain_weld(&s->given, 1e-3f * s->size, s->merged);
    if (s->split_seams) {
        for (size_t i = 0; i < s->given.vertex_count; i++)
            s->given.vertices[i] = s->fabric.vertices[s->merged[i]];
        return;
    }
    for (size_t i = 0; i < s->pin_count; i++)
        s->pins[i] = s->merged[s->pins[i]];
    plain_free(&s->given);
    plain_append(&s->given, &s->fabric);
    for (uint32_t i = 0; i < s->given.vertex_count; i++)
        s->merged[i] = i;
}

/* The solids */

/* The point of a solid's surface at `latitude`, from -1 to 1, and `angle` about y. */
static ffx_vec3 surface_point(const drawn_solid *solid, float latitude, float angle)
{
    const ffx_vec3 e = solid->extent;
    if (solid->kind == SOLID_BOX) {
        const float out = fabsf(latitude) < 1 ? sqrtf(2) : 0;
        return v3(e.x * out * cosf(angle + TURN / 8), copysignf(e.y, latitude),
                  e.z * out * sinf(angle + TURN / 8));
    }
    const float across = cosf(TURN / 4 * latitude), along = sinf(TURN / 4 * latitude);
    if (solid->kind == SOLID_MESH) {
        const float lobes = across * (0.85f + 0.15f * across * cosf(3 * angle));
        return v3(e.x * lobes * cosf(angle), e.y * along, e.z * lobes * sinf(angle));
    }
    return v3(e.x * across * cosf(angle), e.x * along + copysignf(e.y - e.x, latitude),
              e.x * across * sinf(angle));
}

static plain_mesh solid_surface(const drawn_solid *solid)
{
    static const uint32_t rings_and_sides[SOLID_KINDS][2] = {{14, 24}, {14, 24}, {2, 4}, {8, 12}};
    const uint32_t rings = rings_and_sides[solid->kind][0], sides = rings_and_sides[solid->kind][1];
    plain_mesh mesh = {.sides = 3};
    for (uint32_t ring = 0; ring < rings; ring++)
        for (uint32_t k = 0; k < sides; k++)
            plain_add_vertex(&mesh,
                             surface_point(solid, 2 * (float)(ring + 1) / (float)(rings + 1) - 1,
                                           TURN * (float)k / (float)sides));
    const uint32_t bottom = plain_add_vertex(&mesh, surface_point(solid, -1, 0));
    const uint32_t top = plain_add_vertex(&mesh, surface_point(solid, 1, 0));
    for (uint32_t at = 0; at < rings * sides; at++) {
        const uint32_t next = at - at % sides + (at + 1) % sides;
        const bool is_highest = at + sides >= rings * sides;
        plain_add_face(&mesh, (uint32_t[]){at, is_highest ? top : at + sides, next, 0});
        if (!is_highest)
            plain_add_face(&mesh, (uint32_t[]){next, at + sides, next + sides, 0});
        if (at < sides)
            plain_add_face(&mesh, (uint32_t[]){at, next, bottom, 0});
    }
    return mesh;
}

/* Returns its bounds, as it is turned, about its own centre. */
static ffx_box draw_solid(uint64_t *state, const cloth_script *s, drawn_solid *solid)
{
    solid->kind = draw_integer(state, 0, SOLID_KINDS - 1);
    if (s->motion == SOLIDS_DEFORMING)
        solid->kind = SOLID_MESH;
    const float width = s->size * draw_uniform(state, 0.08f, 0.2f);
    const float height = s->size * draw_uniform(state, 0.2f, 0.28f);
    const float depth = s->size * draw_uniform(state, 0.08f, 0.2f);
    solid->extent = solid->kind == SOLID_SPHERE    ? v3_all(width + 0.04f * s->size)
                    : solid->kind == SOLID_CAPSULE ? v3(0.7f * width, height, 0.7f * width)
                    : solid->kind == SOLID_BOX     ? v3(width, 0.6f * height, depth)
                                                   : v3(1.3f * width, height, 1.3f * depth);
    solid->surface = solid_surface(solid);
    const ffx_vec3 axis = draw_direction(state, 3);
    const bool upright = draw_chance(state, 0.3f) || s->motion == SOLIDS_DEFORMING;
    solid->start.rotation = quat_about(axis, upright ? 0 : draw_uniform(state, 0, TURN / 2));
    ffx_box bounds = box_empty();
    for (size_t i = 0; i < solid->surface.vertex_count; i++)
        bounds =
            box_include(bounds, quat_rotate(solid->start.rotation, solid->surface.vertices[i]));
    return bounds;
}

/* Stands the solids about `origin`, and returns the height that they stay under. Those that move
 * keep clear of the floor, so that only pinching traps cloth. */
static float draw_solids(uint64_t *state, cloth_script *s, ffx_vec3 origin)
{
    s->solid_count = s->motion == SOLIDS_STILL      ? draw_integer(state, 0, 2)
                     : s->motion != SOLIDS_PINCHING ? 1
                     : s->pinning == PINS_NONE      ? draw_integer(state, 1, 2)
                                                    : 2;
    /* Jaws that stayed behind would close on nothing. */
    s->worn = (draw_chance(state, 0.5f) || s->motion == SOLIDS_PINCHING) && script_has_jump(s) &&
              s->solid_count > 0;
    const bool has_press = s->motion == SOLIDS_PINCHING && s->pinning == PINS_NONE;
    const bool stands = has_press || (s->motion == SOLIDS_STILL && !s->worn);
    float top = origin.y + 0.3f * s->size;
    for (size_t i = 0; i < s->solid_count; i++) {
        drawn_solid *solid = &s->solids[i];
        const ffx_box bounds = draw_solid(state, s, solid);
        const ffx_vec3 aside =
            draw_heading(state, 0, (i > 0 && !has_press ? 0.4f : 0.05f) * s->size);
        const float height = (stands ? 0 : 0.1f * s->size) - bounds.lower.y;
        solid->start.position = v3_add(v3_add(origin, aside), v3(0, height, 0));
        top = max_f(top, solid->start.position.y + bounds.upper.y);
        if (s->motion == SOLIDS_MOVING || s->motion == SOLIDS_DEFORMING)
            solid->travel = draw_heading(state, 0.2f * s->size, 0.6f * s->size);
        if (s->motion == SOLIDS_MOVING)
            solid->spin = draw_uniform(state, -TURN, TURN);
    }
    return top;
}

/* Without pins, the last solid comes down on the other or on the floor. With them, two close on the
 * hanging cloth from both sides. They go on until their centres are near. */
static void draw_pinch(uint64_t *state, cloth_script *s, ffx_vec3 origin)
{
    const float nearest = s->size * draw_uniform(state, 0.02f, 0.1f);
    if (s->pin_count == 0) {
        drawn_solid *press = &s->solids[s->solid_count - 1];
        const float anvil = s->solid_count > 1 ? s->solids[0].start.position.y : s->floor;
        press->start.position.y = bounds_of(&s->given).upper.y + 0.4f * s->size;
        press->travel = v3(0, anvil + nearest - press->start.position.y, 0);
        return;
    }
    const float height = min_f(s->solids[0].start.position.y, s->solids[1].start.position.y);
    for (size_t i = 0; i < 2; i++) {
        const float side = i ? 1 : -1, open = 0.65f * s->size;
        drawn_solid *jaw = &s->solids[i];
        jaw->start.position = v3(origin.x, jaw->start.position.y, origin.z + side * open);
        jaw->travel = v3(0, height - jaw->start.position.y, side * (nearest / 2 - open));
    }
}

cloth_script cloth_script_draw(unsigned seed)
{
    static const int frame_rates[] = {24, 30, 60, 60, 120};
    uint64_t state = hash_u64(seed) ^ 0xc107;
    cloth_script s = {
        .form = seed % CLOTH_FORMS, .motion = seed % SOLID_MOTIONS, .pinning = seed % PIN_MOTIONS};
    s.size = 0.25f * powf(8, draw_uniform(&state, 0, 1));
    s.frame_rate = frame_rates[draw_integer(&state, 0, 4)];
    s.cycles = draw_uniform(&state, 0.5f, 1.5f);
    /* Times go with the root of the size, as those of a fall do. */
    s.action_start = 0.8 * sqrtf(s.size);
    s.action_end = 1.8 * sqrtf(s.size);
    s.floor = draw_uniform(&state, -1, 1);
    const ffx_vec3 origin = v3_add(draw_heading(&state, 0, 3), v3(0, s.floor, 0));

    const float top = draw_solids(&state, &s, origin);
    draw_cloth(&state, &s);
    const ffx_vec3 spot = v3_add(origin, draw_heading(&state, 0, 0.12f * s.size));
    place_cloth(&state, &s, v3(spot.x, top + 0.12f * s.size, spot.z));
    join_seams(&s);
    if (s.motion == SOLIDS_PINCHING)
        draw_pinch(&state, &s, origin);

    const float leeway = s.motion == SOLIDS_PINCHING ? 0.2f * s.size : s.size;
    if (s.pinning == PINS_CARRIED)
        s.pin_travel = draw_heading(&state, 0.2f * leeway, 0.7f * leeway);
    if (s.pinning == PINS_JUMPING)
        s.pin_travel = draw_heading(&state, s.size, 8 * s.size);
    if (s.pinning == PINS_TURNING || (s.pinning == PINS_JUMPING && draw_chance(&state, 0.5f)))
        s.pin_turn = DEGREE * draw_uniform(&state, 90, 180);
    return s;
}

void cloth_script_free(cloth_script *script)
{
    plain_free(&script->given);
    plain_free(&script->fabric);
    free(script->merged);
    free(script->pins);
    for (size_t i = 0; i < script->solid_count; i++)
        plain_free(&script->solids[i].surface);
}

void cloth_script_describe(const cloth_script *s, char *text, size_t size)
{
    static const char *const forms[] = {"sheet", "tube", "bag"};
    static const char *const motions[] = {"still", "moving", "deforming", "pinching"};
    static const char *const pinnings[] = {"no", "held", "carried", "jumping", "turning"};
    static const char *const kinds[] = {" sphere", " capsule", " box", " mesh"};
    snprintf(text, size, "%.2f m %s of %zu, %s%s, %d fps, %s pins%s, %s%s%s%s", s->size,
             forms[s->form], s->fabric.vertex_count, panel_style_names[s->style],
             s->split_seams ? ", split seams" : "", s->frame_rate, pinnings[s->pinning],
             s->pin_count && s->whole_rim ? " on the rim" : "", s->worn ? "worn " : "",
             motions[s->motion], s->solid_count > 0 ? kinds[s->solids[0].kind] : " floor",
             s->solid_count > 1 ? kinds[s->solids[1].kind] : "");
}

/* The motions */

static float progress(double time, double start, double end)
{
    return clamp_f((float)((time - start) / (end - start)), 0, 1);
}

static float eased(float t)
{
    return t * t * (3 - 2 * t);
}

/* From 0 to 1 and back during the action. */
static float envelope(const cloth_script *s, double time)
{
    const float t = progress(time, s->action_start, s->action_end);
    return eased(2 * min_f(t, 1 - t));
}

static float sway(const cloth_script *s, double time)
{
    return envelope(s, time) *
           cosf(TURN * s->cycles * (progress(time, s->action_start, s->action_end) - 0.5f));
}

bool script_has_jump(const cloth_script *script)
{
    return script->pinning == PINS_JUMPING || script->pinning == PINS_TURNING;
}

static rigid_pose after_jump(const cloth_script *s, rigid_pose pose, double time)
{
    if (!script_has_jump(s) || time <= s->action_start)
        return pose;
    const ffx_quat turn = quat_about(up, s->pin_turn);
    const ffx_vec3 arm = quat_rotate(turn, v3_sub(pose.position, s->pin_centre));
    return (rigid_pose){v3_add(v3_add(s->pin_centre, s->pin_travel), arm),
                        quat_product(turn, pose.rotation)};
}

ffx_vec3 script_pin_position(const cloth_script *s, size_t pin, double time)
{
    rigid_pose pose = {s->given.vertices[s->pins[pin]], {0, 0, 0, 1}};
    pose.position.y -= s->pin_drop * eased(progress(time, 0, s->action_start));
    if (s->pinning == PINS_CARRIED)
        pose.position = v3_add_scaled(pose.position, s->pin_travel, sway(s, time));
    return after_jump(s, pose, time).position;
}

rigid_pose script_solid_pose(const cloth_script *s, size_t solid, double time)
{
    const drawn_solid *d = &s->solids[solid];
    const float reach = s->motion == SOLIDS_MOVING     ? sway(s, time)
                        : s->motion == SOLIDS_PINCHING ? envelope(s, time)
                                                       : 0;
    const float angle = d->spin * eased(progress(time, s->action_start, s->action_end));
    const rigid_pose pose = {v3_add_scaled(d->start.position, d->travel, reach),
                             quat_product(quat_about(up, angle), d->start.rotation)};
    return s->worn ? after_jump(s, pose, time) : pose;
}

/* It bows and crouches. Its girth stays, since a growing solid could force a strain on a tube. */
void script_solid_vertices(const cloth_script *s, size_t solid, double time, ffx_vec3 *vertices)
{
    const drawn_solid *d = &s->solids[solid];
    const bool deforms = s->motion == SOLIDS_DEFORMING;
    const ffx_vec3 at_top = v3_add_scaled(v3(0, -0.4f * d->extent.y * envelope(s, time), 0),
                                          d->travel, 0.6f * sway(s, time));
    for (size_t i = 0; i < d->surface.vertex_count; i++) {
        const ffx_vec3 rest = d->surface.vertices[i];
        const float height = 0.5f + 0.5f * rest.y / d->extent.y;
        vertices[i] = deforms ? v3_add_scaled(rest, at_top, height * height) : rest;
    }
}
