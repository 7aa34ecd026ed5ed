#!/bin/sh
# Stands in for make in test_pip.py, which has no time to compile the library once for each route.
# It starts the build with the objects in FFX_OBJECTS, less those that hold the version.
set -eu

mkdir -p build/release
cp -R "$FFX_OBJECTS/src" "$FFX_OBJECTS/kernels" build/release
find build -name '*.d' -delete
find build -type f -exec touch -r build {} +
grep -rl --include='*.c' FFX_VERSION_MAJOR src | sed 's|\(.*\)c$|build/release/\1o|' | xargs rm
exec env -u PRECOMPILE make "$@"
