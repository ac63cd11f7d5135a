// The onion skin: the frames before and after, tinted and faint, where they differ from the one that is shown.

const RED = [255, 60, 70];
const BLUE = [40, 140, 255];
/** Where the frames before and after both show. */
const PURPLE = [190, 70, 230];
/** How much of a pixel's colour is the tint. The rest is its own, so that the art can be made out. */
const TINT_SHARE = 0.6;
const OPACITY_OVER_BACKGROUND = 0.55;
const OPACITY_OVER_ART = 0.35;
const TRANSPARENT = 0;

/**
 * @param {ImageData} image @param {ImageData} before @param {ImageData} after
 * @param {boolean} keepArtClear Whether to show only on the background, where that is transparent or flat.
 */
export function onionSkin(image, before, after, keepArtClear) {
  if (keepArtClear) {
    const behind = drawSkin(image, before, after, false);
    // With a painted background, or an outline that does not move, nothing shows from behind.
    if (wordsOf(behind).some(Boolean)) return behind;
  }
  return drawSkin(image, before, after, true);
}

/** @param {ImageData} image @param {ImageData} before @param {ImageData} after @param {boolean} overArt */
function drawSkin(image, before, after, overArt) {
  const skin = new ImageData(image.width, image.height);
  const own = wordsOf(image);
  const earlier = wordsOf(before);
  const later = wordsOf(after);
  const background = backgroundOf(image);
  const isBackground = (/** @type {number} */ color) => color === TRANSPARENT || color === background;
  for (let pixel = 0; pixel < own.length; pixel++) {
    const showsBefore = earlier[pixel] !== own[pixel] && !isBackground(earlier[pixel]);
    const showsAfter = later[pixel] !== own[pixel] && !isBackground(later[pixel]);
    if (!showsBefore && !showsAfter) continue;
    const isOnArt = !isBackground(own[pixel]);
    if (isOnArt && !overArt) continue;

    let tint = showsBefore ? RED : BLUE;
    if (showsBefore && showsAfter) tint = PURPLE;
    const source = showsBefore ? before.data : after.data;
    const at = 4 * pixel;
    for (let channel = 0; channel < 3; channel++) {
      skin.data[at + channel] = (1 - TINT_SHARE) * source[at + channel] + TINT_SHARE * tint[channel];
    }
    skin.data[at + 3] = source[at + 3] * (isOnArt ? OPACITY_OVER_ART : OPACITY_OVER_BACKGROUND);
  }
  return skin;
}

/** The colour that all four corners have, which is taken to be a flat background. @param {ImageData} image */
function backgroundOf(image) {
  const words = wordsOf(image);
  const corners = [0, image.width - 1, words.length - image.width, words.length - 1];
  return corners.every((corner) => words[corner] === words[0]) ? words[0] : TRANSPARENT;
}

/** A number for each pixel. @param {ImageData} image */
const wordsOf = (image) => new Uint32Array(image.data.buffer);
