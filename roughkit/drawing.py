"""The colours and text settings that all figures share, which keep users' names readable."""

import textwrap
from functools import cache
from typing import Any

from matplotlib import font_manager

# Okabe and Ito's colour-blind-safe palette.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#555555", "#B8A400"]
# Fonts with Chinese, Japanese and Korean characters, in order of preference.
CJK_FONTS = [
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
    "Microsoft YaHei",
    "SimHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Arial Unicode MS",
]
# Matplotlib's settings for TrueType fonts in saved files. Publishers refuse its default, Type 3.
TRUE_TYPE: dict[Any, int] = {"pdf.fonttype": 42, "ps.fonttype": 42}


@cache
def font_family() -> list[str]:
    """Matplotlib's own font; and for the characters that it lacks, a CJK font if there is one."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fallbacks = [name for name in CJK_FONTS if name in installed]
    return ["DejaVu Sans", *fallbacks[:1]]


def shorten(text: object, width: int = 24, lines: int = 2) -> str:
    """Wrap a name. If it is too long, cut out its middle: long names usually differ at an end."""
    name = str(text)
    room = width * lines
    if len(name) >= room:
        kept = room // 2 - 1  # at each end, which leaves a place for the dots
        name = f"{name[:kept]}…{name[-kept:]}"
    return "\n".join(textwrap.wrap(name, width, break_on_hyphens=False))
