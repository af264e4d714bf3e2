"""Windows as pixels. A palette image without smoothing is several times quicker to encode than a JPEG."""

from collections.abc import Mapping, Sequence
from math import ceil

from PIL import Image, ImageColor, ImageDraw

from pytest_vrski.virtual.display import Display
from pytest_vrski.virtual.render import icons
from pytest_vrski.virtual.render.drawing import draw_shapes
from pytest_vrski.virtual.render.lettering import lettering
from pytest_vrski.virtual.render.scenery import INK, scenery
from pytest_vrski.virtual.render.text import LINE_HEIGHT, width_of
from pytest_vrski.virtual.render.window import PlacedView, PlacedWindow, Rectangle

_PALETTE_SIZE = 256
_DIMMED = 0.5


def paint(windows: Sequence[PlacedWindow], display: Display, theme: Mapping[str, str]) -> Image.Image:
    """A picture of the windows, which are given from back to front."""
    canvas = _Canvas(display, theme)
    for position, window in enumerate(windows):
        canvas.light = _DIMMED if any(front.dims for front in windows[position + 1 :]) else 1
        if position == 0:
            canvas.ink("background")  # A new image is filled with the palette's first colour.
        for node in window.nodes:
            view = node.view
            if view.fill or view.border or view.icon or view.shapes or node.box.lines:
                canvas.draw(node)
    canvas.image.putpalette([channel for color in canvas.palette for channel in color])
    return canvas.image


class _Canvas:
    def __init__(self, display: Display, theme: Mapping[str, str]) -> None:
        self.image = Image.new("P", display.pixels)
        self.palette: dict[tuple[int, ...], int] = {}
        self.light = 1.0
        self._scale = display.scale
        self._theme = theme

    def ink(self, name: str) -> int:
        """The palette index of a colour, or of the nearest one if the palette is full."""
        color = tuple(int(part * self.light) for part in ImageColor.getrgb(self._theme.get(name, name))[:3])
        if color not in self.palette and len(self.palette) == _PALETTE_SIZE:
            color = min(self.palette, key=lambda known: sum(map(lambda a, b: abs(a - b), known, color)))
        return self.palette.setdefault(color, len(self.palette))

    def draw(self, node: PlacedView) -> None:
        view = node.view
        if view.fill and not (view.radius or view.border or view.icon or view.shapes or view.scenery or node.box.lines):
            self.image.paste(self.ink(view.fill), node.shown)
            return
        # Drawing on a cut-out of the part in sight is what clips a view at the edge of its list.
        tile = self.image.crop(node.shown)
        pen = ImageDraw.Draw(tile)
        x, y = node.frame[0] - node.shown[0], node.frame[1] - node.shown[1]
        width, height = node.frame[2] - node.frame[0], node.frame[3] - node.frame[1]
        outline = (x, y, x + width - 1, y + height - 1)
        radius = max(min(int(view.radius * self._scale), min(width, height) // 2 - 2), 0)
        if view.scenery:
            self._draw_scenery(tile, view.scenery, outline, radius)
        elif view.fill or view.border:
            pen.rounded_rectangle(
                outline,
                radius,
                fill=self.ink(view.fill if view.enabled else "line") if view.fill else None,
                outline=self.ink(view.border) if view.border else None,
                width=round(self._scale),
            )
        ink = self.ink(INK if view.scenery else view.color if view.enabled else "faint")
        left, top, right, bottom = (side * self._scale for side in view.pad)
        room = (x + left, y + top, width - left - right, height - top - bottom)
        if view.shapes:
            draw_shapes(tile, view.shapes, (x, y), self._scale, self.ink)
        if view.icon:
            self._draw_icon(pen, view.icon, ink, *room)
        if node.box.lines:
            self._draw_text(tile, node, ink, *room)
        self.image.paste(tile, node.shown)

    def _draw_scenery(self, tile: Image.Image, name: str, outline: Rectangle, radius: int) -> None:
        left, top, right, bottom = outline
        shapes = scenery(name, ceil((right - left) / self._scale), ceil((bottom - top) / self._scale))
        picture, mask = tile.copy(), Image.new("1", tile.size)
        draw_shapes(picture, shapes, (left, top), self._scale, self.ink)
        ImageDraw.Draw(mask).rounded_rectangle(outline, radius, fill=1)
        tile.paste(picture, mask=mask)

    def _draw_icon(self, pen: ImageDraw.ImageDraw, name: str, ink: int, x: float, y: float, w: float, h: float) -> None:
        side = max(min(w, h), 1)
        unit, x, y = side / icons.GRID, x + (w - side) / 2, y + (h - side) / 2
        thickness = max(round(unit * 1.8), 1)
        for stroke in icons.strokes(name):
            points = [(x + a * unit, y + b * unit) for a, b in zip(stroke[::2], stroke[1::2], strict=False)]
            if len(stroke) == 3:
                pen.circle(points[0], stroke[2] * unit + thickness / 2, outline=ink, width=thickness)
            else:
                pen.line(points, ink, thickness)

    def _draw_text(self, tile: Image.Image, node: PlacedView, ink: int, x: float, y: float, w: float, h: float) -> None:
        size, (across, down) = node.box.size * self._scale, node.view.align
        pitch = size * LINE_HEIGHT
        y += max(h - pitch * len(node.box.lines), 0) * down
        for line in node.box.lines:
            if line and -pitch < y < tile.height:
                start = x + max(w - width_of(line, size), 0) * across
                tile.paste(ink, (int(start), int(y)), lettering(line, size))
            y += pitch
