//! Pixels into files. No picture here is larger than [`PICTURE_PIXELS`](crate::PICTURE_PIXELS), which every format holds.

use image::{ImageResult, RgbImage, RgbaImage, codecs::png::PngEncoder};
use jpeg_encoder::{ColorType, SamplingFactor};

const WEBP_QUALITY: f32 = 76.0;

#[derive(Clone, Copy)]
pub enum Purpose {
    /// It is enlarged and printed, and every other size is made from it.
    Stored,
    Shown,
}

pub fn jpeg(pixels: &RgbImage, profile: Option<&[u8]>, purpose: Purpose) -> Vec<u8> {
    let (quality, sampling) = match purpose {
        Purpose::Stored => (88, SamplingFactor::R_4_4_4),
        Purpose::Shown => (78, SamplingFactor::R_4_2_0),
    };
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, quality);
    encoder.set_sampling_factor(sampling);
    if let Some(profile) = profile {
        encoder.add_icc_profile(profile).expect("only a small profile is kept");
    }
    let encoded = encoder.encode(pixels, pixels.width() as u16, pixels.height() as u16, ColorType::Rgb);
    encoded.expect("a vector takes any bytes");
    file
}

pub fn webp(pixels: &RgbImage) -> Vec<u8> {
    webp::Encoder::from_rgb(pixels, pixels.width(), pixels.height()).encode(WEBP_QUALITY).to_vec()
}

/// Without loss, which keeps a logo's edges sharp.
pub fn transparent_webp(pixels: &RgbaImage) -> Vec<u8> {
    webp::Encoder::from_rgba(pixels, pixels.width(), pixels.height()).encode_lossless().to_vec()
}

pub fn png(pixels: &RgbaImage) -> ImageResult<Vec<u8>> {
    let mut file = Vec::new();
    pixels.write_with_encoder(PngEncoder::new(&mut file))?;
    Ok(file)
}
