import io
import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageFile, ImageOps

from flawline.vision.images import ImageError, decode, probe
from tests.vision.support import encoded, photo, turned

RGB = np.random.default_rng(1).integers(0, 256, (20, 30, 3), np.uint8)
DEEP = np.random.default_rng(2).integers(0, 2**16, (20, 30, 3), np.uint16)


def tiff(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(width, height, depth, colour_type, rows):
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0))
    body = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + head + body + chunk(b"IEND", b"")


def deep_png(pixels, colour_type):
    return png(30, 20, 16, colour_type, [row.astype(">u2").tobytes() for row in pixels])


PALETTE = Image.fromarray(RGB).quantize(16)
EXACT = {
    "colour BMP": (encoded(RGB, "BMP"), RGB),
    "lossless WebP": (encoded(RGB, "WEBP", lossless=True), RGB),
    "clear alpha": (encoded(np.dstack((RGB, RGB[..., 0] * 0))), RGB),
    "grey with alpha": (encoded(RGB[..., :2]), RGB[..., 0]),
    "palette": (encoded(PALETTE, transparency=bytes(range(16))), np.asarray(PALETTE.convert("RGB"))),
    "one bit": (encoded(RGB[..., 0] > 99), (RGB[..., 0] > 99) * np.uint8(255)),
    "CMYK": (encoded(Image.fromarray(RGB).convert("CMYK"), "TIFF"), RGB),
    "12 bits in 16": (encoded(DEEP[..., 0] >> 4, "TIFF"), DEEP[..., 0] >> 4),
    "16-bit grey PNG": (deep_png(DEEP[..., 0], 0), DEEP[..., 0]),
    "16-bit grey with alpha": (deep_png(DEEP[..., :2], 4), DEEP[..., 0]),
    "16-bit colour PNG": (deep_png(DEEP, 2), DEEP),
    "16-bit colour with alpha": (deep_png(np.dstack((DEEP, DEEP[..., 0])), 6), DEEP),
    "16-bit colour LZW": (cv2.imencode(".tif", DEEP[..., ::-1])[1].tobytes(), DEEP),
    "16-bit colour planes": (tiff(DEEP.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"), DEEP),
    "big-endian grey": (tiff(DEEP[..., 0], byteorder=">"), DEEP[..., 0]),
    "big-endian colour": (tiff(DEEP, byteorder=">", photometric="rgb"), DEEP),
    "big-endian deflated": (tiff(DEEP[..., 0], byteorder=">", compression="zlib"), DEEP[..., 0]),
    "tiled BigTIFF": (tiff(DEEP[..., 0], bigtiff=True, tile=(16, 16)), DEEP[..., 0]),
    "signed": (tiff((DEEP[..., 0].astype(int) - 2**15).astype(np.int16)), DEEP[..., 0]),
    "32-bit counts": (tiff(DEEP[..., 0].astype(np.uint32)), DEEP[..., 0]),
    "float from 0 to 1": (tiff((DEEP[..., 0] / 65535).astype(np.float32)), DEEP[..., 0]),
    "float counts": (tiff(DEEP[..., 0].astype(np.float32), byteorder=">"), DEEP[..., 0]),
    "heights": (tiff(np.float32([[-1, 0, 4, np.nan]])), np.uint16([[0, 13107, 65535, 0]])),
}


@pytest.mark.parametrize("kind", EXACT)
def test_pixels_come_out_exactly_as_described(kind):
    data, expected = EXACT[kind]
    pixels, info = decode(data), probe(data, whole=True)
    np.testing.assert_array_equal(pixels, expected, strict=True)
    assert info.size == expected.shape[1::-1]
    assert (info.channels, info.depth) == (1 if expected.ndim == 2 else 3, 8 * expected.itemsize)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_format_comes_out_upright(orientation):
    def expected(pixels):
        planes = (Image.open(io.BytesIO(encoded(pixels[..., n], exif=turned(orientation)))) for n in range(3))
        return np.dstack([np.asarray(ImageOps.exif_transpose(plane)) for plane in planes])

    files = [(encoded(RGB, format, exif=turned(orientation), lossless=True), RGB) for format in ("PNG", "WEBP", "TIFF")]
    files.append((tiff(DEEP, photometric="rgb", extratags=[(274, "H", 1, orientation, True)]), DEEP))
    for data, stored in files:
        np.testing.assert_array_equal(decode(data), expected(stored))
        assert probe(data).size == expected(stored).shape[1::-1]
    jpeg = photo(exif=turned(orientation))
    np.testing.assert_array_equal(decode(jpeg), ImageOps.exif_transpose(Image.open(io.BytesIO(jpeg))))


def test_a_nonsensical_orientation_is_ignored():
    assert probe(photo(exif=turned(9))) == probe(photo(exif=b"Exif\0\0junk")) == probe(photo())


def test_a_phones_jpeg_with_two_pictures_is_a_jpeg():
    data = encoded(RGB, "MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))])
    assert (probe(data, whole=True).format, decode(data).shape) == ("jpeg", RGB.shape)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "BMP", "TIFF", "WEBP"])
def test_a_file_cut_short_is_refused_and_a_whole_one_is_not_decoded(format, monkeypatch):
    data = photo(format)
    for length in (0, 10, 30, len(data) // 2, len(data) - 50):
        with pytest.raises(ImageError):
            probe(data[:length], whole=True)
    monkeypatch.delattr(ImageFile.ImageFile, "load_prepare")
    assert probe(data + b"\0" * 9, whole=True).size == (120, 80)


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_an_interrupted_copy_is_refused_but_padding_is_not(format):
    data = photo(format)
    assert probe(data + bytes(500), whole=True) == probe(data)
    with pytest.raises(ImageError, match="ends in zeros"):
        probe(data[:-500] + bytes(500), whole=True)


def test_the_limit_is_200_megapixels():
    assert probe(png(20_000, 10_000, 8, 0, [])).size == (20_000, 10_000)
    for read in (probe, decode):
        with pytest.raises(ImageError, match=r"20001 x 10000 pixels .* 200 megapixels"):
            read(png(20_001, 10_000, 8, 0, []))


@pytest.mark.parametrize(("mode", "format"), [("RGB", "JPEG"), ("L", "PNG"), ("P", "PNG"), ("RGBA", "TIFF")])
def test_a_large_image_is_read_in_strips_to_the_same_pixels(monkeypatch, mode, format):
    noise = np.random.default_rng(0).integers(0, 256, (1200, 1000, 3), np.uint8)
    data = encoded(Image.fromarray(noise).convert(mode), format, exif=turned(6))
    whole = decode(data)
    monkeypatch.setattr("flawline.vision.images.LARGE_PIXELS", 0)
    assert np.array_equal(decode(data), whole)


def test_a_jpeg_decoded_without_colour_is_its_grey():
    data = encoded(RGB // 4 + 96, "JPEG")
    assert abs(decode(data, grey=True) - cv2.cvtColor(decode(data), cv2.COLOR_RGB2GRAY).astype(int)).max() <= 1
    assert (decode(encoded(RGB), grey=True) == RGB).all()
