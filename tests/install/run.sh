#!/bin/sh
# Installs into a temporary folder, and uses the library from there as a stranger would.
# shellcheck disable=SC2046,SC2086  # Compiler flags are lists of words.
set -eu
export LC_ALL=C
unset MAKEFLAGS

checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
cd "$work"

fail() {
    echo "install test: $*" >&2
    exit 1
}

# run_make TARGET PREFIX DESTDIR [LIBDIR]. It names every path, so that none is inherited.
run_make() {
    "${MAKE:-make}" -s -C "$checkout" "$1" PREFIX="$2" LIBDIR="${4:-$2/lib}" DESTDIR="$3"
}

files_in() {
    (cd "$1" && find . ! -type d | sort)
}

# Only the fresh copy is visible to pkg-config.
prefix=$work/prefix
unset PKG_CONFIG_PATH PKG_CONFIG_SYSROOT_DIR
export PKG_CONFIG_LIBDIR="$prefix/lib/pkgconfig"
(umask 077 && run_make install "$prefix" '')
[ -z "$(find "$prefix" ! -perm -o=r)" ] || fail "the umask hides files from other users"
version=$(pkg-config --modversion libfluidfx)
soname=libfluidfx.so.${version%%.*}

# Programs

cp "$checkout/tests/install/consumer.c" main.c
cp main.c main.cpp
strict='-Wall -Wextra -pedantic -Werror'
for compile in "${CC:-cc} -std=c99 main.c" "${CXX:-c++} -std=c++11 main.cpp"; do
    $compile $strict $(pkg-config --cflags --libs libfluidfx) -o shared
    readelf -d shared | grep NEEDED | grep -qF "[$soname]" || fail "$compile does not need $soname"
    [ "$(LD_LIBRARY_PATH="$prefix/lib" ./shared)" = "$version" ] ||
        fail "$compile, shared, failed or did not print $version"
done

# Unlike -static, naming the archive needs no static C library, which some systems lack.
for compile in "${CC:-cc} -std=c99 main.c" "${CXX:-c++} -std=c++11 main.cpp"; do
    $compile $strict -l:libfluidfx.a -Wl,--as-needed \
        $(pkg-config --static --cflags --libs libfluidfx) -o static
    ! readelf -d static | grep -q libfluidfx || fail "$compile, static, needs the shared library"
    [ "$(./static)" = "$version" ] || fail "$compile, static, failed or did not print $version"
done

# A tree with spaces in its path, before and after it is moved

# links_from PREFIX OPTION... The flags have escapes, which make would read as eval does.
links_from() {
    folder=$1/lib/pkgconfig
    shift
    eval "${CC:-cc} main.c $(PKG_CONFIG_LIBDIR=$folder pkg-config "$@" --cflags --libs libfluidfx)"
}

run_make install "$work/first place" ''
links_from "$work/first place" || fail "pkg-config's flags do not survive a space"
moved="$work/second place"
mv "$work/first place" "$moved"
links_from "$moved" --define-prefix || fail "pkg-config --define-prefix does not follow a move"

# CMake, on a moved tree whose libraries lie deeper, as they do on Debian

run_make install "$work/built" '' "$work/built/x/lib"
mv "$work/built" "$moved/deep"
cp "$checkout/tests/install/CMakeLists.txt" .
{ cmake -B cmake -DVERSION="$version" -DTREE="$moved/deep/x" && cmake --build cmake; } \
    >cmake.log 2>&1 || fail "CMake failed: $(cat cmake.log)"
readelf -d cmake/shared | grep NEEDED | grep -qF "[$soname]" || fail "CMake, shared, lacks $soname"
! readelf -d cmake/static | grep -q libfluidfx || fail "CMake, static, needs the shared library"
for program in cmake/shared cmake/static; do
    [ "$($program)" = "$version" ] || fail "$program failed or did not print $version"
done

# Symbols

library=$prefix/lib/libfluidfx.so
readelf -d "$library" | grep SONAME | grep -qF "[$soname]" || fail "the soname is not $soname"

echo '#include <libfluidfx.h>' | ${CC:-cc} -E -P $(pkg-config --cflags libfluidfx) -x c - |
    grep -oE '\bffx_[a-z0-9_]+\(' | tr -d '(' | sort -u >declared
nm -D --defined-only "$library" | awk '{ print $3 }' | sort -u >exported
grep -qx ffx_version declared || fail "found no functions in the header"
diff declared exported >&2 || fail "the header's functions (<) and the exports (>) differ"

strays=$(nm -g --defined-only "$prefix/lib/libfluidfx.a" |
    awk 'NF == 3 && $3 !~ /^(ffx_|__)/ { print $3 }')
[ -z "$strays" ] || fail "the static library has global symbols without ffx_:" $strays

# Staging and removal

stage="$work/a stage"
run_make install "$work/final" "$stage"
[ ! -e "$work/final" ] || fail "install wrote outside DESTDIR"
[ "$(files_in "$stage$work/final")" = "$(files_in "$prefix")" ] || fail "DESTDIR changes the files"
! grep -qF "$stage" "$stage$work/final/lib/pkgconfig/libfluidfx.pc" || fail "the .pc names DESTDIR"
[ -z "$(find "$stage" -type l -lname '/*')" ] || fail "a link is absolute"

! run_make install relative "$stage" 2>refusal || fail "a relative PREFIX is accepted"
grep -q absolute refusal || fail "a relative PREFIX is not named as the cause"

run_make uninstall "$prefix" ''
run_make uninstall "$work/final" "$stage"
left=$(find "$prefix" "$stage" ! -type d -o -name '*fluidfx*')
[ -z "$left" ] || fail "uninstall left" $left

echo "install: pkg-config and CMake, shared and static, $(wc -l <exported) exports, DESTDIR: ok"
