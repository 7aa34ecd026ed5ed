"""Reads checkpoints by docs/contributing/checkpoint-format.md, without the library."""

import numpy as np
import xxhash

BLOCK = 65536


def checksum(data):
    blocks = range(0, len(data), BLOCK)
    hashes = (xxhash.xxh64_intdigest(data[at : at + BLOCK], at // BLOCK) for at in blocks)
    return sum(hashes) % 2**64


def sealed(body):
    """Give all that comes before the checksum its right size and checksum."""
    body = bytes(body[:16]) + (len(body) + 8).to_bytes(8, "little") + bytes(body[24:])
    return body + checksum(body).to_bytes(8, "little")


class File:
    """`fields["record.field"]` is a writable view of the bytes, which `sealed()` returns."""

    def __init__(self, data, edges_and_triangles):
        assert sealed(data[:-8]) == data
        self.data, self.at, self.record = bytearray(data[:-8]), 0, "file"
        self.fields, self.offsets, self.names = {}, {}, []
        self.cloth_sizes = edges_and_triangles
        assert self.take("magic", "u1", 8).tobytes() == b"\x89FFX\r\n\x1a\n"
        assert self.number("format", "u4") == 1
        count = self.number("count", "u4")
        self.take("size", "u8")
        self.take("note", "u1", self.number("note length", "u8"))
        for _ in range(count):
            start, self.record = self.at, "file"
            self.at += 4
            self.record = self.name("name")
            self.names.append(self.record)
            self.at = start
            kind = self.number("kind", "u4")
            self.name("name")
            self.end = self.number("length", "u8") + self.at
            self.BODIES[kind](self)
            assert self.at == self.end, self.record
        assert self.at == len(self.data)
        assert self.names == sorted(self.names, key=str.encode)

    def sealed(self):
        return sealed(self.data)

    def take(self, field, dtype, count=1):
        view = np.frombuffer(self.data, "<" + dtype, count, self.at)
        self.fields[f"{self.record}.{field}"] = view
        self.offsets[f"{self.record}.{field}"] = self.at
        self.at += view.nbytes
        return view

    def number(self, field, dtype):
        return self.take(field, dtype).item()

    def name(self, field):
        return self.take(field, "u1", self.number(f"{field} length", "u4")).tobytes().decode()

    def struct(self, *fields):
        for field in fields:
            self.take(field, "f4", self.number(f"{field} size", "u4") // 4 - 1)

    def mesh_mark(self):
        vertices = self.number("vertex count", "u8")
        self.take("fingerprint", "u8")
        return vertices

    def colliders(self, field="collider"):
        for k in range(self.number(f"{field} count", "u4")):
            shape = self.number(f"{field} {k}", "u4")
            self.take(f"{field} {k} load", "f4", 6)
            flags = self.number(f"{field} {k} flags", "u4")
            if flags & 1:
                self.take(f"{field} {k} poses", "f8", 14)
                self.take(f"{field} {k} counts", "u8", 2)
            if flags & 16:
                self.take(f"{field} {k} behind", "f8")
            if flags & 8:
                self.body_step(f"{field} {k}")
            if flags & 4:  # Here such shapes come before those that refer to them.
                vertices = self.fields[f"{self.names[shape]}.vertex count"].item()
                self.take(f"{field} {k} vertices", "f4", 3 * vertices)

    def body_step(self, field):
        self.take(f"{field} seconds", "f8")
        flags = self.number(f"{field} body flags", "u4")
        self.take(f"{field} loads", "u8")
        self.take(f"{field} gravity", "f4", 3)
        self.take(f"{field} motion", "f8", 24)
        self.take(f"{field} observer", "f8", 120)
        if flags & 512:
            self.take(f"{field} move", "f8", 12)

    def particles(self):
        self.struct("config")
        count = self.number("count", "u8")
        for field in ("admitted", "on device", "next id"):
            self.take(field, "u8")
        self.take("ids", "u8", count)
        self.take("positions", "f4", 3 * count)
        self.take("velocities", "f4", 3 * count)
        for k in range(self.number("attribute count", "u4")):
            name = self.name(f"attribute {k}")
            self.take(name, "f4", self.number(f"{name} components", "u4") * count)

    def emitter(self):
        self.struct("config", "stats")
        self.take("progress", "f8")

    def shape(self):
        if self.number("form", "u4") < 4:
            self.take("measures", "f4", 11)
        else:
            vertices = self.mesh_mark()
            self.take("resolution", "u4")
        self.take("pose", "f8", 7)
        self.take("last teleport", "f8", 7)
        self.take("counts", "u8", 2)
        self.take("velocity", "f4", 6)
        self.take("friction", "f4")
        self.take("mass", "f4")
        self.take("centre", "f4", 3)
        self.take("inertia", "f4", 9)
        if self.number("deformed", "u4"):
            self.take("vertices", "f4", 3 * vertices)
        if self.at < self.end:
            self.take("loads", "u8")
            self.take("load", "f4", 6)

    def solver(self):
        self.struct("config", "stats")
        self.colliders()

    def mesher(self):
        self.solver()
        self.colliders("shell")

    def cloth(self):
        floats = 3 * self.mesh_mark()
        self.take("woven", "u4")
        springs = self.number("springs", "u4")
        self.struct("config")
        self.colliders()
        self.take("substeps", "u4")
        self.take("advanced", "f8")
        self.take("pin impulse", "f8", 3)
        self.take("last substep", "f4")
        flags = self.number("flags", "u4")
        if flags & 8:
            self.welds(floats)
        for k in range(self.number("pin count", "u4")):
            self.take(f"pin {k}", "u4")
            self.take(f"pin {k} fresh", "u4")
            self.take(f"pin {k} target", "f4", 3)
            self.take(f"pin {k} time", "f8")
        for field in ("positions", "velocities", "carries"):
            self.take(field, "f4", floats)
        self.take("warm start", "f4", springs)
        self.take(*(("extremes", "f4", 2) if flags & 4 else ("reactions", "f4", floats)))
        if flags & 2:
            self.take("forces", "f4", floats)
        if flags & 16:
            self.ties(floats // 3)
        if flags & 32:
            self.take("overstrain", "f4")
            self.take("knee shift", "f4")
        if flags & 64:
            self.history(floats)
        if flags & 128:
            self.take("tie tracks", "u4", 10 * self.number("tie track count", "u4"))

    def welds(self, floats):
        self.take("copies", "u4", 3 * self.number("copy count", "u4"))
        self.take("repeats", "u4", self.number("repeat count", "u4"))
        if self.number("sewn", "u4"):
            self.take("sewn shape", "f4", floats)

    def ties(self, vertices):
        if self.number("skinned", "u4"):
            self.take("skin", "f4", 7 * vertices)
        for k in range(self.number("attachment count", "u4")):
            for field in ("vertex", "collider", "facet"):
                self.take(f"attachment {k} {field}", "u4")
            self.take(f"attachment {k} place", "f4", 9)
        self.take("stitches", "u4", 2 * self.number("stitch count", "u4"))
        if self.number("teleported", "u4"):
            self.take("teleport", "f8", 7)

    def history(self, floats):
        self.take("extra strain and turning time", "f4", 2)
        self.take("tracks", "u4", 10 * self.number("track count", "u4"))
        state = self.number("sleep", "u4")
        if state == 2:
            self.take("surroundings", "u8")
            self.take("pin force and travel", "f4", 4)
        else:
            self.take("since sample", "f8")
        if state == 1:
            self.take("at rest", "f8")
            self.take("early speed and sample", "f4", 1 + floats)

    def coupling(self):
        self.struct("config", "stats")
        edges, triangles = self.cloth_sizes
        for k, _ in enumerate(self.take("cloths", "u4", self.number("cloth count", "u4"))):
            if self.number(f"spacing {k}", "f4"):
                self.take(f"parts {k}", "u4", edges)
                self.take(f"shapes {k}", "f4", 4 * triangles)

    def turbulence(self):
        self.solver()
        self.struct("liquid")
        self.take("point spacing", "f4")
        self.take("phase", "f8")
        count = self.number("count", "u8")
        self.take("next id", "u8")
        self.take("ids", "u8", count)
        self.take("points", "f4", 15 * count)
        count = self.number("particle count", "u8")
        self.take("origin", "f4", 3)
        self.take("particle ids", "u8", count)
        self.take("particle positions", "f4", 3 * count)

    BODIES = (None, particles, emitter, shape, solver, solver, cloth, coupling, turbulence, mesher)
