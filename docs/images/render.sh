#!/bin/sh
# Renders the cookbook's pictures again. All but the first two are kept small, to keep the repository small.
set -eu
cd "$(dirname "$0")"

render() {
    scene=$1
    shift
    "${SPRITEANIM:-spriteanim}" render "../../scenes/$scene.toml" -o "$scene.gif" "$@"
}

render trailer
render quest
for scene in birds fountain layers; do render "$scene" --zoom 2; done
for scene in chase city city-trails edges walk; do render "$scene" --zoom 1; done
render rain --zoom 1 --range 0-19
