// What a photograph's file says of itself before it is sent. It keeps to the rules of the `photographs` crate.

const HEIC = /^.{4}ftyp(?:heic|heix|heim|heis|hevc|mif1|msf1)/s;
const PNG_OR_WEBP = /^(?:\x89PNG|RIFF.{4}WEBP)/s;
const JPEG = /^\xff\xd8\xff/;
const MARKER = 0xff;
const END_OF_IMAGE = 0xd9;

/** An iPhone turns its HEIC into JPEG for a field that takes only these. */
export const PHOTOGRAPH_TYPES = "image/jpeg,image/png,image/webp";

/** Why the server would refuse it, with the mend, or nothing. */
export async function faultOfPhotograph(file: File) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  if (JPEG.test(start) || PNG_OR_WEBP.test(start)) {
    return isWhole(start, bytes) ? "" : `${file.name} is cut short. Copy it again from its source.`;
  }
  return HEIC.test(start)
    ? `${file.name} is HEIC. Export it as JPEG, or on an iPhone choose Settings, Camera, Formats, Most Compatible.`
    : `${file.name} is not a JPEG, PNG or WebP picture. Export it as JPEG.`;
}

function isWhole(start: string, bytes: Uint8Array) {
  if (JPEG.test(start)) return hasItsEnd(bytes);
  if (start.startsWith("RIFF")) return bytes.length - 8 >= new DataView(bytes.buffer).getUint32(4, true);
  return new TextDecoder("latin1").decode(bytes).includes("IEND");
}

/** Segments are stepped over, since a camera's notes hold a small JPEG too. */
function hasItsEnd(jpeg: Uint8Array) {
  for (let at = jpeg.indexOf(MARKER, 2); at >= 0; at = jpeg.indexOf(MARKER, at)) {
    const kind = jpeg[at + 1];
    if (kind === END_OF_IMAGE) return true;
    const hasLength = (kind >= 0xc0 && kind <= 0xcf) || (kind >= 0xda && kind <= 0xfe);
    at += hasLength && at + 3 < jpeg.length ? 2 + jpeg[at + 2] * 256 + jpeg[at + 3] : 1;
  }
  return false;
}
