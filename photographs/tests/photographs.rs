//! Which lot a file is named for, and the colours that it is stored in.

use gavel_photographs::{names::Lots, process, process_logo, sizes::Size};
use image::{
    GrayImage, ImageEncoder, ImageFormat, Luma, Rgb, RgbImage, Rgba, RgbaImage,
    codecs::{jpeg::JpegEncoder, png::PngEncoder},
};
use serde_json::{Value, json};

/// The office's page is tested by the same file.
const VECTORS: &str = include_str!("../../tests/vectors/lot-numbers.json");

#[test]
fn a_place_may_be_written_in_any_usual_way_unless_a_lot_has_that_name() {
    let vectors: Value = serde_json::from_str(VECTORS).unwrap();
    let lots = Lots::new(vectors["lots"].as_array().unwrap().iter().map(|lot| lot.as_str().unwrap()));
    for (name, expected) in vectors["photographs"].as_object().unwrap() {
        assert_eq!(json!(lots.of_file(name)), *expected, "{name}");
    }
}

#[test]
fn inks_get_the_colours_that_their_profile_gives_them() {
    let profile = press_whose_cyan_is_red();
    // Adobe's marker says whether the inks are stored as they are, or as YCCK.
    for (transform, samples, expected) in [
        (0, [0, 255, 255, 255], [255, 0, 0]),
        (0, [255, 255, 255, 255], [255, 255, 255]),
        (0, [255, 255, 255, 0], [0, 0, 0]),
        (2, [76, 85, 255, 255], [255, 0, 0]),
        (2, [0, 128, 128, 255], [255, 255, 255]),
    ] {
        assert_stored_as(&flat_jpeg_of_inks(transform, samples, &profile), expected);
    }
}

#[test]
fn inks_whose_profile_cannot_be_read_get_their_usual_colours() {
    let cut_short = &press_whose_cyan_is_red()[..40];
    assert_stored_as(&flat_jpeg_of_inks(0, [0, 255, 255, 255], cut_short), [0, 255, 255]);
}

#[test]
fn a_grey_profile_is_applied() {
    let linear = b"curv\0\0\0\0\0\0\0\x01\x01\0\0\0";
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new(&mut jpeg);
    encoder.set_icc_profile(profile_of_one_tag(b"mntrGRAYXYZ ", b"kTRC", linear)).unwrap();
    GrayImage::from_pixel(8, 8, Luma([128])).write_with_encoder(encoder).unwrap();
    // Half the light is 188 in sRGB.
    assert_stored_as(&jpeg, [188; 3]);
}

#[test]
fn each_size_keeps_the_shape_and_none_is_enlarged() {
    let stored = process(&jpeg_of(RgbImage::new(750, 1_000), None)).unwrap().picture;
    for (name, format, expected) in [
        ("160.webp", ImageFormat::WebP, (120, 160)),
        ("800.jpg", ImageFormat::Jpeg, (600, 800)),
        ("1600.webp", ImageFormat::WebP, (750, 1_000)),
    ] {
        let file = in_size(name, &stored);
        assert_eq!(image::load_from_memory_with_format(&file, format).unwrap().into_rgb8().dimensions(), expected);
    }
    let ribbon = process(&jpeg_of(RgbImage::new(5_000, 1), None)).unwrap().thumbnail;
    assert_eq!(image::load_from_memory(&ribbon).unwrap().into_rgb8().dimensions(), (480, 1));
}

#[test]
fn a_size_has_no_profile_and_so_has_its_colours_in_srgb() {
    let wide = moxcms::ColorProfile::new_display_p3().encode().unwrap();
    // CSS Color 4 gives sRGB's red as 0.9175, 0.2003 and 0.1386 in Display P3.
    let stored = process(&jpeg_of(RgbImage::from_pixel(16, 16, Rgb([234, 51, 35])), Some(wide))).unwrap().thumbnail;
    for name in ["160.webp", "160.jpg"] {
        let file = in_size(name, &stored);
        let [red, green, blue] = image::load_from_memory(&file).unwrap().into_rgb8()[(8, 8)].0;
        assert!(red > 248 && green < 20 && blue < 20, "{name} has {red}, {green}, {blue}");
    }
}

#[test]
fn a_preview_is_under_600_kb_however_noisy_and_a_plain_one_is_not_shrunk() {
    let mut seed = 1_u64;
    let mut noise = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        if seed >> 63 == 0 { 0 } else { u8::MAX }
    };
    let noisy = RgbImage::from_fn(1_200, 1_200, |_, _| Rgb([noise(), noise(), noise()]));
    let stored = process(&jpeg_of(noisy, None)).unwrap().picture;
    assert!(in_size("1200.jpg", &stored).len() > 600_000, "the picture is not noisy enough to test the limit");
    let preview = in_size("preview.jpg", &stored);
    assert!(preview.len() < 600_000, "{} bytes", preview.len());
    assert!(image::load_from_memory_with_format(&preview, ImageFormat::Jpeg).unwrap().width() >= 800);

    let plain = process(&jpeg_of(RgbImage::new(2_000, 1_000), None)).unwrap().picture;
    assert_eq!(image::load_from_memory(&in_size("preview.jpg", &plain)).unwrap().width(), 1_200);
}

#[test]
fn a_logo_stays_transparent_as_webp_with_no_fringe_and_lies_on_white_as_jpeg() {
    let gold = [200, 160, 40];
    let half_clear = RgbaImage::from_fn(1_000, 500, |x, _| Rgba(if x < 501 { [0; 4] } else { [200, 160, 40, 255] }));
    let stored = process_logo(&png_of(half_clear)).unwrap();
    assert!(!Size::THUMBNAIL.is_met_by(&stored));

    let shown = image::load_from_memory(&in_size("480.webp", &stored)).unwrap().into_rgba8();
    assert_eq!((shown.dimensions(), shown[(10, 10)][3]), ((480, 240), 0));
    for pixel in shown.pixels().filter(|pixel| pixel[3] > 64) {
        assert!(pixel.0.iter().zip(gold).all(|(found, expected)| found.abs_diff(expected) < 24), "{pixel:?}");
    }
    let jpeg = image::load_from_memory_with_format(&in_size("480.jpg", &stored), ImageFormat::Jpeg).unwrap();
    assert_eq!(jpeg.into_rgb8()[(10, 10)].0, [255; 3]);
}

#[test]
fn a_logo_with_nothing_transparent_is_stored_as_any_thumbnail_is() {
    let upload = png_of(RgbaImage::from_pixel(600, 300, Rgba([20, 40, 60, 255])));
    let stored = process_logo(&upload).unwrap();
    assert_eq!(stored, process(&upload).unwrap().thumbnail);
    assert!(Size::THUMBNAIL.is_met_by(&stored));
}

fn in_size(name: &str, stored: &[u8]) -> Vec<u8> {
    name.parse::<Size>().unwrap().make_from(stored).unwrap()
}

fn png_of(pixels: RgbaImage) -> Vec<u8> {
    let mut png = Vec::new();
    pixels.write_with_encoder(PngEncoder::new(&mut png)).unwrap();
    png
}

fn jpeg_of(pixels: RgbImage, profile: Option<Vec<u8>>) -> Vec<u8> {
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 95);
    if let Some(profile) = profile {
        encoder.set_icc_profile(profile).unwrap();
    }
    pixels.write_with_encoder(encoder).unwrap();
    jpeg
}

#[track_caller]
fn assert_stored_as(upload: &[u8], expected: [u8; 3]) {
    let photograph = process(upload).unwrap();
    for jpeg in [photograph.picture, photograph.thumbnail] {
        let colour = image::load_from_memory(&jpeg).unwrap().into_rgb8()[(4, 4)].0;
        let is_close = colour.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) < 24);
        assert!(is_close, "{colour:?} is not {expected:?}");
    }
}

/// Its cyan prints as red, its black as black, and its other inks not at all.
fn press_whose_cyan_is_red() -> Vec<u8> {
    let identity = [1, 0, 0, 0, 1, 0, 0, 0, 1].into_iter().flat_map(|one: u32| (one << 16).to_be_bytes());
    let straight_curves = |count| (0..count).flat_map(|_| 0..=u8::MAX);
    let corners_in_lab = (0..16).flat_map(|inks: u8| match (inks & 0b1000, inks & 1) {
        (_, 1) => [0, 128, 128],
        (0, _) => [255, 128, 128],
        _ => [138, 209, 198],
    });
    let mut table = b"mft1\0\0\0\0\x04\x03\x02\0".to_vec();
    table.extend(identity.chain(straight_curves(4)).chain(corners_in_lab).chain(straight_curves(3)));
    profile_of_one_tag(b"prtrCMYKLab ", b"A2B0", &table)
}

fn profile_of_one_tag(class_and_spaces: &[u8; 12], tag: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let number = |value: usize| (value as u32).to_be_bytes();
    let mut header = [0; 128];
    header[..4].copy_from_slice(&number(144 + data.len()));
    header[8..10].copy_from_slice(&[2, 0x10]);
    header[12..24].copy_from_slice(class_and_spaces);
    header[36..40].copy_from_slice(b"acsp");
    [&header[..], &number(1), tag, &number(144), &number(data.len()), data].concat()
}

/// One block of 8 by 8 pixels. The `image` crate cannot write four channels.
fn flat_jpeg_of_inks(transform: u8, samples: [u8; 4], profile: &[u8]) -> Vec<u8> {
    let mut jpeg = vec![0xFF, 0xD8];
    let mut segment = |marker: u8, parts: &[&[u8]]| {
        let body = parts.concat();
        jpeg.extend([0xFF, marker].into_iter().chain((body.len() as u16 + 2).to_be_bytes()).chain(body));
    };
    segment(0xE2, &[b"ICC_PROFILE\0\x01\x01", profile]);
    segment(0xEE, &[b"Adobe\0\x64\0\0\0\0", &[transform]]);
    segment(0xDB, &[&[0], &[8; 64]]);
    segment(0xC0, &[&[8, 0, 8, 0, 8, 4], &[1, 0x11, 0, 2, 0x11, 0, 3, 0x11, 0, 4, 0x11, 0]]);
    // A mean's size is coded as itself in four bits, and the end of a block as one zero.
    segment(0xC4, &[&[0x00, 0, 0, 0, 9], &[0; 12], &[0, 1, 2, 3, 4, 5, 6, 7, 8]]);
    segment(0xC4, &[&[0x10, 1], &[0; 15], &[0]]);
    segment(0xDA, &[&[4, 1, 0, 2, 0, 3, 0, 4, 0, 0, 63, 0]]);
    let mut bits = String::new();
    for sample in samples {
        let mean = i32::from(sample) - 128;
        let size = (i32::BITS - mean.abs().leading_zeros()) as usize;
        let value = format!("{:08b}", if mean < 0 { mean + (1 << size) - 1 } else { mean });
        bits += &format!("{size:04b}{}0", &value[8 - size..]);
    }
    bits += &"1".repeat(bits.len().next_multiple_of(8) - bits.len());
    for start in (0..bits.len()).step_by(8) {
        match u8::from_str_radix(&bits[start..start + 8], 2).unwrap() {
            0xFF => jpeg.extend([0xFF, 0]),
            byte => jpeg.push(byte),
        }
    }
    jpeg.extend([0xFF, 0xD9]);
    jpeg
}
