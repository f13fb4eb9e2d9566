//! Turns an upload into the two JPEG files that are stored, and those into the sizes that pages show. Far too slow for a loop.

mod cmyk;
mod encoding;
pub mod names;
mod profile;
mod scaling;
pub mod sizes;
mod transparency;

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult, Limits};

use crate::{encoding::Purpose, scaling::within};

/// The most that one upload may unpack to.
pub const UNPACKED_BYTES: u64 = 400_000_000;
/// For what a decoder unpacks besides the pixels, such as a PNG's colour profile.
const SIDE_BYTES: u64 = 32 << 20;
const PICTURE_PIXELS: u32 = 2_400;
const THUMBNAIL_PIXELS: u32 = 480;

/// JPEG files, both upright, with their colour profile, and without the camera's notes of time and place.
pub struct Photograph {
    pub picture: Vec<u8>,
    pub thumbnail: Vec<u8>,
}

/// Finds what can be found without decoding. The error says what to do.
pub fn check(upload: &[u8]) -> Result<(), &'static str> {
    let brand = upload.get(4..12).and_then(|start| start.strip_prefix(b"ftyp"));
    match (image::guess_format(upload), brand) {
        (Ok(format), _) if is_cut_short(format, upload) => Err("it is cut short; copy it again from its source"),
        (Ok(ImageFormat::Jpeg | ImageFormat::Png | ImageFormat::WebP), _) => Ok(()),
        (_, Some(b"heic" | b"heix" | b"heim" | b"heis" | b"hevc" | b"mif1" | b"msf1")) => {
            Err("it is HEIC; export it as JPEG, or on an iPhone choose Settings, Camera, Formats, Most Compatible")
        }
        _ => Err("it is not a JPEG, PNG or WebP picture; export it as JPEG"),
    }
}

pub fn process(upload: &[u8]) -> Result<Photograph, String> {
    check(upload)?;
    resize(upload).map_err(with_advice)
}

/// One small file, since every invoice carries it: a PNG if any of it is transparent, and otherwise a JPEG.
pub fn process_logo(upload: &[u8]) -> Result<Vec<u8>, String> {
    check(upload)?;
    resize_logo(upload).map_err(with_advice)
}

fn with_advice(error: ImageError) -> String {
    format!("{error}; send a whole JPEG, PNG or WebP of up to 100 megapixels")
}

/// About how much memory [`process`] will take for the pixels. It reads only the file's head.
pub fn unpacked_bytes(upload: &[u8]) -> u64 {
    decoder(upload).map_or(0, |decoder| decoder.total_bytes().min(UNPACKED_BYTES))
}

fn is_cut_short(format: ImageFormat, upload: &[u8]) -> bool {
    match (format, upload) {
        (ImageFormat::Jpeg, _) => !has_its_end(upload),
        (ImageFormat::Png, _) => !upload.windows(4).rev().any(|bytes| bytes == b"IEND"),
        (ImageFormat::WebP, &[_, _, _, _, a, b, c, d, ref rest @ ..]) => {
            rest.len() < u32::from_le_bytes([a, b, c, d]) as usize
        }
        _ => false,
    }
}

/// The decoder paints what is missing grey. Segments are stepped over, since a camera's notes hold a small JPEG too.
fn has_its_end(jpeg: &[u8]) -> bool {
    let mut at = 2;
    loop {
        at += match jpeg.get(at..).unwrap_or_default() {
            [] => return false,
            [0xFF, 0xD9, ..] => return true,
            [0xFF, 0xC0..=0xCF | 0xDA..=0xFE, high, low, ..] => 2 + usize::from(u16::from_be_bytes([*high, *low])),
            _ => 1,
        };
    }
}

fn decoder(upload: &[u8]) -> ImageResult<impl ImageDecoder> {
    let mut reader = ImageReader::new(Cursor::new(upload)).with_guessed_format()?;
    if reader.format() == Some(ImageFormat::Png) {
        reader.limits(at_most(SIDE_BYTES));
    }
    let decoder = reader.into_decoder()?;
    at_most(UNPACKED_BYTES).reserve(decoder.total_bytes())?;
    Ok(decoder)
}

fn at_most(bytes: u64) -> Limits {
    let mut limits = Limits::default();
    limits.max_alloc = Some(bytes);
    limits
}

fn resize(upload: &[u8]) -> ImageResult<Photograph> {
    let (picture, profile) = upright(upload)?;
    Ok(as_jpeg_files(picture, profile))
}

fn resize_logo(upload: &[u8]) -> ImageResult<Vec<u8>> {
    let (picture, profile) = upright(upload)?;
    if !transparency::is_in(&picture) {
        return Ok(as_jpeg_files(picture, profile).thumbnail);
    }
    encoding::png(&transparency::scaled(picture, THUMBNAIL_PIXELS, profile.as_deref()))
}

/// No larger than a picture, and with its colour profile.
fn upright(upload: &[u8]) -> ImageResult<(DynamicImage, Option<Vec<u8>>)> {
    let mut decoder = decoder(upload)?;
    let orientation = decoder.orientation()?;
    let profile = decoder.icc_profile()?;
    let cmyk_profile = profile.as_deref().filter(|profile| profile::is_cmyk(profile));
    let mut picture = match cmyk_profile.and_then(|profile| cmyk::decode(upload, profile)) {
        Some(pixels) => pixels.into(),
        None => within(DynamicImage::from_decoder(decoder)?, PICTURE_PIXELS),
    };
    picture.apply_orientation(orientation);
    Ok((picture, profile))
}

fn as_jpeg_files(picture: DynamicImage, profile: Option<Vec<u8>>) -> Photograph {
    let mut pixels = transparency::on_white(picture);
    let profile = profile.and_then(|profile| profile::keep_or_apply(profile, &mut pixels));
    let picture = encoding::jpeg(&pixels, profile.as_deref(), Purpose::Stored);
    let small = within(pixels.into(), THUMBNAIL_PIXELS).into_rgb8();
    Photograph { picture, thumbnail: encoding::jpeg(&small, profile.as_deref(), Purpose::Stored) }
}
