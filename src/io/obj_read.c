/* Reads the vertices and faces of Wavefront OBJ, and skips the format's other statements. */
#include "core/memory.h"
#include "exec/context.h"
#include "geometry/mesh.h"
#include "math/vec.h"
#include "platform/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 4096 /* A chunk grows beyond this only for a longer statement. */
};

typedef struct word {
    const char *start;
    size_t length; /* 0 at the end of a statement. */
} word;

typedef struct reader {
    ffx_context *context;
    const char *path;
    char *text;             /* A chunk of the file, with a zero after it. */
    const char *next, *end; /* The chunk's whole statements that are not parsed yet. */
    size_t line;
    bool wants_faces;
    ffx_vec3 *vertices;
    uint32_t *corners, *face_sizes;
    size_t *face_lines;
    size_t vertex_count, corner_count, face_count;
} reader;

static ffx_status fail_to_read(const reader *r, int error)
{
    return ffx_fail(FFX_ERROR_IO, "cannot read \"%s\": %s", ffx_show_path(r->path).text,
                    ffx_file_error_text(error));
}

static ffx_status refuse(const reader *r, word found, const char *reason)
{
    /* The message has to be valid text even if the file is not. */
    char shown[33] = {0};
    for (size_t i = 0; i < min_z(found.length, sizeof shown - 1); i++)
        shown[i] = (char)(found.start[i] >= ' ' && found.start[i] <= '~' ? found.start[i] : '?');
    return ffx_fail(FFX_ERROR_FORMAT, "line %zu of \"%s\": \"%s\" %s", r->line,
                    ffx_show_path(r->path).text, shown, reason);
}

/* Words */

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* The length of the line break at `at`, or 0. */
static size_t break_length(const char *at)
{
    return at[0] == '\r' ? 1 + (at[1] == '\n') : at[0] == '\n';
}

/* A backslash joins the next line to this one. */
static bool is_continuation(const char *at)
{
    return at[0] == '\\' && break_length(at + 1) > 0;
}

static word next_word(reader *r)
{
    for (; is_blank(*r->next) || is_continuation(r->next); r->next++) {
        if (*r->next == '\\') {
            r->next += break_length(r->next + 1);
            r->line++;
        }
    }
    const char *start = r->next;
    while (r->next < r->end && !is_blank(*r->next) && *r->next != '#' && !break_length(r->next) &&
           !is_continuation(r->next))
        r->next++;
    return (word){start, (size_t)(r->next - start)};
}

static void skip_to_next_line(reader *r)
{
    while (r->next < r->end && !break_length(r->next))
        r->next++;
    r->next += break_length(r->next);
    r->line++;
}

static bool word_is(word found, const char *text)
{
    return strlen(text) == found.length && memcmp(found.start, text, found.length) == 0;
}

/* Statements */

/* A weight or a colour may follow the three coordinates. */
static ffx_status read_vertex(reader *r, word keyword)
{
    float coordinates[3];
    size_t count = 0;
    for (word found; (found = next_word(r)).length > 0; count++) {
        char *end;
        const float value = strtof(found.start, &end);
        if (end != found.start + found.length)
            return refuse(r, found, "is not a number; write numbers like -0.5 or 1e-3");
        if (count >= 3)
            continue;
        if (!(fabsf(value) <= FFX_MAX_MAGNITUDE))
            return refuse(r, found, "is not a coordinate between -1e12 and 1e12");
        coordinates[count] = value;
    }
    if (count < 3)
        return refuse(r, keyword, "needs three coordinates");
    FFX_TRY(FFX_GROW(r->context, r->vertices, r->vertex_count + 1));
    r->vertices[r->vertex_count++] = v3(coordinates[0], coordinates[1], coordinates[2]);
    return FFX_OK;
}

/* Reads one corner of a face: v, v/vt, v//vn or v/vt/vn. Only v is kept. */
static ffx_status read_corner(reader *r, word found)
{
    char *end;
    const long long number = strtoll(found.start, &end, 10);
    const char *rest = *end == '/' ? end + strspn(end, "/+-0123456789") : end;
    if (end == found.start || rest != found.start + found.length)
        return refuse(r, found, "is not a corner of a face; write v, v/vt, v//vn or v/vt/vn");
    const long long index = number < 0 ? (long long)r->vertex_count + number : number - 1;
    if (index < 0 || index >= (long long)FFX_MAX_MESH_ELEMENTS)
        return refuse(r, found, "names no vertex; the first is 1, and the latest is -1");
    FFX_TRY(FFX_GROW(r->context, r->corners, r->corner_count + 1));
    r->corners[r->corner_count++] = (uint32_t)index;
    return FFX_OK;
}

static ffx_status read_face(reader *r, word keyword)
{
    const size_t line = r->line;
    uint32_t size = 0;
    for (word found; (found = next_word(r)).length > 0; size++)
        FFX_TRY(read_corner(r, found));
    if (size < 3)
        return refuse(r, keyword, "needs at least three corners");
    FFX_TRY(FFX_GROW(r->context, r->face_sizes, r->face_count + 1));
    FFX_TRY(FFX_GROW(r->context, r->face_lines, r->face_count + 1));
    r->face_sizes[r->face_count] = size;
    r->face_lines[r->face_count++] = line;
    return FFX_OK;
}

/* Skips a known statement. An unknown keyword is refused: it may be a damaged vertex, and skipping
 * that would shift every later index. */
static ffx_status skip_statement(reader *r, word keyword)
{
    static const char *const known[] = {
        "vn",     "vt",     "vp",       "vc",       "o",          "g",        "s",     "l",
        "p",      "usemtl", "mtllib",   "usemap",   "maplib",     "mg",       "lod",   "bevel",
        "cstype", "deg",    "bmat",     "step",     "curv",       "curv2",    "surf",  "parm",
        "trim",   "hole",   "scrv",     "sp",       "end",        "con",      "ctech", "stech",
        "call",   "csh",    "c_interp", "d_interp", "shadow_obj", "trace_obj"};
    for (size_t i = 0; i < FFX_COUNT_OF(known); i++) {
        if (word_is(keyword, known[i])) {
            while (next_word(r).length > 0)
                continue;
            return FFX_OK;
        }
    }
    return refuse(r, keyword, "is not an OBJ statement; the file must be ASCII or UTF-8 OBJ text");
}

static ffx_status read_statements(reader *r)
{
    for (; r->next < r->end; skip_to_next_line(r)) {
        if (strncmp(r->next, "\xef\xbb\xbf", 3) == 0) /* A byte-order mark. */
            r->next += 3;
        const word keyword = next_word(r);
        if (word_is(keyword, "v"))
            FFX_TRY(read_vertex(r, keyword));
        else if (word_is(keyword, "f"))
            FFX_TRY(read_face(r, keyword));
        else if (keyword.length > 0)
            FFX_TRY(skip_statement(r, keyword));
    }
    return FFX_OK;
}

/* The file */

/* The length of `text` up to the last line break that surely ends a statement. */
static size_t whole_statements(const char *text, size_t size)
{
    for (size_t end = size; end > 0; end--) {
        const char last = text[end - 1];
        if (last != '\n' && (last != '\r' || end == size || text[end] == '\n'))
            continue;
        const size_t start = end - 1 - (last == '\n' && end > 1 && text[end - 2] == '\r');
        if (start == 0 || text[start - 1] != '\\')
            return end;
    }
    return 0;
}

static ffx_status check_size(const reader *r, uint64_t size)
{
    if (size <= FFX_MAX_OBJ_FILE)
        return FFX_OK;
    return ffx_fail(FFX_ERROR_LIMIT,
                    "\"%s\" has %" PRIu64 " bytes or more, but an OBJ file may have %" PRIu64
                    "; export fewer polygons",
                    ffx_show_path(r->path).text, size, FFX_MAX_OBJ_FILE);
}

/* Parses the file chunk by chunk, so that a huge file of another kind is refused at its start. */
static ffx_status read_chunks(reader *r, const ffx_file *file)
{
    FFX_TRY(check_size(r, file->size));
    uint64_t total = 0; /* A pipe has no size, and may have no end. */
    r->line = 1;
    size_t held = 0; /* Bytes in r->text that are not parsed yet. */
    for (bool at_end = false; !at_end;) {
        if (held >= FFX_MAX_OBJ_STATEMENT)
            return ffx_fail(FFX_ERROR_LIMIT,
                            "line %zu of \"%s\" has not ended after %zu bytes, the most that a "
                            "statement may have; the file must be OBJ text",
                            r->line, ffx_show_path(r->path).text, held);
        const size_t wanted = min_z(max_z(held, CHUNK_BYTES), FFX_MAX_OBJ_STATEMENT - held);
        FFX_TRY(FFX_GROW(r->context, r->text, held + wanted + 1));
        size_t got;
        const int error = ffx_file_read(file, r->text + held, wanted, &got);
        if (error)
            return fail_to_read(r, error);
        at_end = got < wanted;
        FFX_TRY(check_size(r, total += got));
        held += got;
        r->text[held] = 0;
        const size_t whole = at_end ? held : whole_statements(r->text, held);
        r->next = r->text;
        r->end = r->text + whole;
        FFX_TRY(read_statements(r));
        held -= whole;
        memmove(r->text, r->end, held);
    }
    return FFX_OK;
}

/* Indices are checked only at the end, because some tools write faces before their vertices. */
static ffx_status check_faces(const reader *r)
{
    if (r->wants_faces && r->face_count == 0)
        return ffx_fail(FFX_ERROR_FORMAT, "\"%s\" has %zu vertices and no faces; export polygons",
                        ffx_show_path(r->path).text, r->vertex_count);
    const uint32_t *corner = r->corners;
    for (size_t f = 0; f < r->face_count; f++)
        for (size_t i = 0; i < r->face_sizes[f]; i++, corner++)
            if (*corner >= r->vertex_count)
                return ffx_fail(
                    FFX_ERROR_FORMAT,
                    "line %zu of \"%s\": the face names vertex %u, but the file has %zu",
                    r->face_lines[f], ffx_show_path(r->path).text, *corner + 1, r->vertex_count);
    return FFX_OK;
}

static ffx_status read_file(reader *r, ffx_mesh **mesh)
{
    ffx_file file;
    const int error = ffx_file_open(r->path, FFX_PIPES_TOO, &file);
    if (error)
        return fail_to_read(r, error);
    const ffx_status status = read_chunks(r, &file);
    ffx_file_close(&file);
    FFX_TRY(status);
    FFX_TRY(check_faces(r));
    if (!r->wants_faces)
        return ffx_mesh_create(r->context, r->vertices, r->vertex_count, NULL, 0, mesh);
    return ffx_mesh_create_polygons(r->context, r->vertices, r->vertex_count, r->corners,
                                    r->corner_count, r->face_sizes, r->face_count, mesh);
}

static ffx_status read_obj(ffx_context *context, const char *path, bool wants_faces,
                           ffx_mesh **mesh)
{
    FFX_REQUIRE(path);
    ffx_handle *owner = ffx_handle_create(context, sizeof *owner); /* Resolves a NULL context. */
    if (!owner)
        return FFX_ERROR_MEMORY;
    reader r = {.context = owner->context, .path = path, .wants_faces = wants_faces};
    const ffx_status status = read_file(&r, mesh);
    ffx_free(r.text);
    ffx_free(r.vertices);
    ffx_free(r.corners);
    ffx_free(r.face_sizes);
    ffx_free(r.face_lines);
    ffx_handle_free(owner);
    return status;
}

ffx_status ffx_mesh_read(ffx_context *context, const char *path, ffx_mesh **mesh)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(mesh);
    return read_obj(context, path, true, mesh);
}

ffx_status ffx_mesh_read_vertices(ffx_context *context, const char *path, ffx_mesh **mesh)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(mesh);
    return read_obj(context, path, false, mesh);
}
