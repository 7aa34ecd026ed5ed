#!/bin/sh
# Runs the examples, and writes FOLDER/index.html, which plays their frames.
set -eu

if [ $# -lt 2 ] || [ $# -gt 3 ]; then
    echo "usage: $0 PROGRAMS FOLDER [OBSTACLE.obj]" >&2
    exit 2
fi
programs=$1 folder=$2 page=$(dirname "$0")/demo.html
shift 2
if [ $# -eq 1 ] && [ ! -r "$1" ]; then
    echo "$0: cannot read the obstacle $1" >&2
    exit 1
fi

films=
# film PROGRAM TITLE [ARGUMENT]
film() {
    name=$1 title=$2
    shift 2
    rm -f "$folder/$name"/[0-9][0-9][0-9][0-9].png
    "$programs/$name" "$folder/$name" "$@"
    set -- "$folder/$name"/[0-9][0-9][0-9][0-9].png
    films="$films{name: '$name', title: '$title', frames: $#}, "
}

mkdir -p "$folder"
rm -f "$folder/index.html"
film stirred_tank 'A tank stirred by a disc: FLIP in 2D'
film dam_break 'A dam break round an obstacle: FLIP in 3D' "$@"
film dam_break_waves 'The dam break without and with wave turbulence' "$@"
film floating_box 'A box that floats, moved by the caller'
film flag 'A flag in a gusty wind'
film hammock 'Water poured into a hammock: SPH coupled to cloth'
film water_bag 'A bag of water, whole and cut open'
film coupling_methods 'Coupling by samples, and by contact alone'

sed "s|/\* FILMS \*/|$films|" "$page" >"$folder/index.html"
echo "Open $folder/index.html in a browser."
