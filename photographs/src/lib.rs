//! Turns an upload into the two JPEG files that pages show. Far too slow for a loop.

use std::io::Cursor;

use image::{
    DynamicImage, ImageDecoder, ImageEncoder, ImageReader, ImageResult, Limits, Rgba, RgbaImage,
    codecs::jpeg::JpegEncoder, imageops,
};

const UNPACKED_BYTES: u64 = 400_000_000;
const PICTURE_PIXELS: u32 = 2_400;
const THUMBNAIL_PIXELS: u32 = 480;
const QUALITY: u8 = 88;

/// JPEG files, both upright, with their colour profile, and without the camera's notes of time and place.
pub struct Photograph {
    pub picture: Vec<u8>,
    pub thumbnail: Vec<u8>,
}

pub fn process(upload: &[u8]) -> ImageResult<Photograph> {
    let mut decoder = ImageReader::new(Cursor::new(upload)).with_guessed_format()?.into_decoder()?;
    let mut bounds = Limits::default();
    bounds.max_alloc = Some(UNPACKED_BYTES);
    bounds.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    // A grey or CMYK profile would be wrong for the RGB that is written.
    let profile = decoder.icc_profile()?.filter(|profile| profile.get(16..20) == Some(b"RGB "));
    let mut picture = within(DynamicImage::from_decoder(decoder)?, PICTURE_PIXELS);
    picture.apply_orientation(orientation);
    if picture.color().has_alpha() {
        let mut paper = RgbaImage::from_pixel(picture.width(), picture.height(), Rgba([u8::MAX; 4]));
        imageops::overlay(&mut paper, &picture.into_rgba8(), 0, 0);
        picture = paper.into();
    }
    let encode = |picture: &DynamicImage| {
        let mut bytes = Vec::new();
        let mut encoder = JpegEncoder::new_with_quality(&mut bytes, QUALITY);
        profile
            .iter()
            .try_for_each(|profile| encoder.set_icc_profile(profile.clone()))
            .map_err(image::ImageError::Unsupported)?;
        picture.to_rgb8().write_with_encoder(encoder).map(|()| bytes)
    };
    Ok(Photograph { picture: encode(&picture)?, thumbnail: encode(&within(picture, THUMBNAIL_PIXELS))? })
}

fn within(picture: DynamicImage, pixels: u32) -> DynamicImage {
    if picture.width().max(picture.height()) > pixels { picture.thumbnail(pixels, pixels) } else { picture }
}
