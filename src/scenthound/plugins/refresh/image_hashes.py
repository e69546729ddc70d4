"""Whether two image files show the same picture, whatever their size and compression."""

import warnings
from io import BytesIO

from xxhash import xxh3_128_hexdigest

from scenthound.errors import require_extra

MAX_PIXELS = 50_000_000
MAX_FLIPPED_SHARE = 0.25  # of the bits set in either hash: a plain drawing has few waves, and so few bits
MAX_TINT_SHIFT = 16  # of 255, in the mean of any colour channel

_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP")  # Pillow hands some others to outside programs
_SIDE = 64
_FREQUENCIES = 16
_FAINT = 0.25  # grey levels; a weaker wave is rounding, and its sign is chance
_EXACT = "bytes:"


def picture_hash(data: bytes) -> str:
    """Return the signs of the picture's 256 coarsest cosine waves, and its mean colour.

    What cannot be decoded within the pixel limit, such as SVG, gets a hash of its bytes.
    """
    require_extra("images", "PIL", needed_for="Comparing images")
    import numpy as np

    thumbnail = _thumbnail(data)
    if thumbnail is None:
        return exact_hash(data)
    pixels = np.frombuffer(thumbnail, np.uint8).reshape(_SIDE, _SIDE, 3)
    waves = np.cos(np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5) * np.pi / _SIDE) / _SIDE
    spectrum = waves @ pixels.mean(axis=2) @ waves.T
    tint = pixels.mean(axis=(0, 1)).astype(np.uint8)
    signs = np.packbits([spectrum > _FAINT, spectrum < -_FAINT])
    return f"{signs.tobytes().hex()}:{tint.tobytes().hex()}"


def exact_hash(data: bytes) -> str:
    """Return a hash that `same_picture` matches only with the same bytes. It needs no extra."""
    return _EXACT + xxh3_128_hexdigest(data)


def same_picture(one: str, other: str) -> bool:
    """Compare two results of `picture_hash`."""
    if one.startswith(_EXACT) or other.startswith(_EXACT):
        return one == other
    (shape, tint), (other_shape, other_tint) = one.split(":"), other.split(":")
    signs, other_signs = int(shape, 16), int(other_shape, 16)
    flipped = (signs ^ other_signs).bit_count() / ((signs | other_signs).bit_count() or 1)
    shift = max(abs(a - b) for a, b in zip(bytes.fromhex(tint), bytes.fromhex(other_tint), strict=True))
    return flipped <= MAX_FLIPPED_SHARE and shift <= MAX_TINT_SHIFT


def _thumbnail(data: bytes) -> bytes | None:
    """Return the picture as a browser shows it on white, as a small square of RGB values."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                return None
            ImageOps.exif_transpose(image, in_place=True)
            small = image.convert("RGBA").resize((_SIDE, _SIDE), Image.Resampling.BOX)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB").tobytes()
