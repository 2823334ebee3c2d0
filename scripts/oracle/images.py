"""Has Pillow write images to raster/testdata, and beside each the array that it reads."""

from pathlib import Path

import numpy as np
from PIL import Image


def main() -> None:
    folder = Path(__file__).resolve().parents[2] / "raster" / "testdata"
    noise = np.random.default_rng(1).integers(0, 256, (13, 19, 4), np.uint8)
    rgba = Image.fromarray(noise)
    rgb = rgba.convert("RGB")
    palette = rgb.quantize(16)
    rgba.save(folder / "rgba.png")
    rgb.save(folder / "rgb.png")
    rgb.save(folder / "rgb-keyed.png", transparency=tuple(noise[0, 0, :3].tolist()))
    rgb.convert("L").save(folder / "grey.png")
    rgba.convert("LA").save(folder / "grey-alpha.png")
    rgb.convert("1").save(folder / "one-bit.png")
    Image.fromarray(noise.view(np.uint16)[..., 0]).save(folder / "grey16.png")
    palette.save(folder / "palette.png")
    palette.save(folder / "palette-alpha.png", transparency=bytes(range(0, 256, 16)))
    rgb.convert("L").save(folder / "grey.jpg")
    rgb.save(folder / "444.jpg", subsampling=0)
    rgb.save(folder / "422.jpg", subsampling=1)
    rgb.save(folder / "420.jpg", subsampling=2, progressive=True)
    rgb.save(folder / "rgb.jpg", keep_rgb=True)
    rgb.convert("CMYK").save(folder / "cmyk.jpg")

    arrays = {}
    for path in sorted(folder.glob("*.[pj][np]g")):
        image: Image.Image = Image.open(path)
        if image.mode in ("P", "CMYK"):
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        arrays[path.name] = np.asarray(image)
    np.savez_compressed(folder / "pillow.npz", allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
