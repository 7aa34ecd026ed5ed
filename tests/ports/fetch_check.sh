#!/bin/sh
# Unpacks the distribution's Check for arm64 into the folder $1. It needs no root, and leaves the
# system's architectures and package lists alone.
set -eu

if ! command -v apt-get >/dev/null; then
    echo "Only apt can fetch Check for AArch64. Cross-build it, and set AARCH64_CHECK." >&2
    exit 1
fi
target=$(realpath -m "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir -p lists/partial

apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$scratch" \
        -o Dir::State::Lists="$scratch/lists" -o Dir::State::Status=/dev/null \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

echo "Fetching Check for arm64"
apt update || true # Some of the system's sources may lack the architecture.
apt download check libsubunit-dev || {
    echo "apt's sources have no Check for arm64. Add one that has, or set AARCH64_CHECK." >&2
    exit 1
}
for package in *.deb; do
    dpkg-deb --extract "$package" root
done
find root -name '*.so' -delete # Link statically.
mkdir -p "$target"
mv root/usr "$target"
