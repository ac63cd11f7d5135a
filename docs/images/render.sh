#!/bin/sh
# Renders the manual's pictures again. Needs `git` and `chromium`.
set -eu
cd "$(dirname "$0")"
images=$PWD
spriteanim=${SPRITEANIM:-spriteanim}

render() {
    scene=$1
    shift
    "$spriteanim" render "../../scenes/$scene.toml" -o "$scene.gif" "$@"
}

# The cookbook. All but the first two are kept small, to keep the repository small.
render trailer
render quest
for scene in birds fountain layers; do render "$scene" --zoom 2; done
for scene in chase city city-trails edges walk; do render "$scene" --zoom 1; done
render rain --zoom 1 --range 0-19

# The gallery and the review show a small project, made of the examples' art.
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
mkdir "$project/art"
for name in bird coin hero slime; do
    cp "../../scenes/art/$name.png" "../../scenes/art/$name.sheet.toml" "$project/art"
done
cd "$project"
git init --quiet
git add art
git -c user.name=example -c user.email=example@example.com commit --quiet --message "Add the art"

"$spriteanim" render . --recursive --report gallery.html
chromium --headless --no-sandbox --hide-scrollbars --window-size=1160,654 --screenshot="$images/gallery.png" gallery.html

# The change to review: the hero's blue becomes green.
printf 'file = "%s"\ncolors = { "#3470c8" = "#5cb450" }\n' "$images/../../scenes/art/hero.png" >green.sheet.toml
"$spriteanim" render green.sheet.toml --grid 1x1 -o art/hero.png
"$spriteanim" diff --git HEAD art --markdown review/summary.md || [ $? = 1 ]
cp review/summary-2.png "$images/review.png"
