"""Figures as PNG bytes."""

import io
from collections.abc import Iterable

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

_DPI = 170
_FRAME_DPI, _FRAME_COLOURS = 130, 64  # a dozen frames then stay under 500 kB


def png(figure: Figure) -> bytes:
    """The picture. Its layout is then frozen, so that saving it again costs one drawing."""
    return _encoded(_drawn(figure, _DPI))


def aligned_pngs(frames: Iterable[Figure], model: Figure) -> list[bytes]:
    """Small pictures whose axes all lie where those of `model` do, so that nothing jumps."""
    _drawn(model, _FRAME_DPI)
    pictures = []
    for frame in frames:
        frame.set_layout_engine("none")
        for axes, placed in zip(frame.axes, model.axes, strict=True):
            axes.set_position(placed.get_position(original=True))
        picture = _drawn(frame, _FRAME_DPI).quantize(_FRAME_COLOURS, Image.Quantize.MAXCOVERAGE)
        pictures.append(_encoded(picture))
    return pictures


def _drawn(figure: Figure, dpi: int) -> Image.Image:
    figure.set_dpi(dpi)
    canvas = FigureCanvasAgg(figure)
    pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    figure.set_layout_engine(None)  # with "none", savefig would still draw twice
    return Image.frombytes("RGBA", size, pixels).convert("RGB")


def _encoded(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, format="png")
    return file.getvalue()
