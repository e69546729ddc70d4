"""Rewrite formulas as TeX, and superscripts and subscripts so that they stay apart from the baseline."""

import re

from scenthound.core.dom import VERBATIM, Element, Text

MAX_SCRIPT_CHARS = 40  # a longer `sup` or `sub` is small print
MAX_MATH_DEPTH = 50  # deeper MathML is read as plain text

_RAISED = dict(zip("0123456789+-−=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ", strict=True))
_LOWERED = dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
# The endings of ordinals and abbreviations, as in 1st, 2e and Mme, belong to their word.
_ENDING = re.compile(r"st|nd|rd|th|e|[eè]re?s?|[eè]?mes?|lles?|nde|de|ste|[oaºª]s?|TM|SM")
# What MathJax, KaTeX and MediaWiki put around a formula, with a second copy of it for the eye.
_RENDERINGS = "mjx-container, .katex, .mwe-math-element, .MathJax, .MathJax_CHTML, .MathJax_SVG"
_DISPLAY_STYLE = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL)
_TEMPLATES = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
}
_TEX_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "{}%#&$_"} | dict.fromkeys("\u2061\u2062\u2063\u2064", "")
)
_WRITTEN_TEX = re.compile(
    r"(\$\$[^$]{1,4000}\$\$|\\\((?:[^\\]|\\[^()]){1,4000}+\\\)|\\\[(?:[^\\]|\\[^][]){1,4000}+\\\]"
    r"|\\begin\{(?:[^\\]|\\(?!begin|end)){1,4000}+\\end\{[a-z*]{1,20}\}"
    r"|(?<![\w$])\$(?=[^$]{0,200}[\\^_])[^\s$][^$]{0,200}(?<!\s)\$(?![\w$]))"
)
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\](?=[(:])")


def rewrite_script(element: Element) -> None:
    """Rewrite a `sup` or `sub`, so that 2<sup>31</sup> reads 2³¹ and x<sub>i</sub> reads x_i."""
    text = element.text.strip()
    is_raised = element.tag == "sup"
    if not 0 < len(text) <= MAX_SCRIPT_CHARS or (is_raised and _ENDING.fullmatch(text)):
        return
    forms = _RAISED if is_raised else _LOWERED
    strings = [node for node in element.descendants if isinstance(node, Text)]
    if forms.keys() >= set(text):
        for string in strings:
            string.data = string.data.translate(str.maketrans(forms))
    elif (text[0].isalnum() or text[0] in "+-−(") and _follows_a_word(element):
        sign = "^" if is_raised else "_"
        is_one_term = text.isalnum() or (text[0] == "(" and text[-1] == ")")
        element.insert(0, Text(sign if is_one_term else f"{sign}("))
        element.append(Text("" if is_one_term else ")"))


def _follows_a_word(element: Element) -> bool:
    before = element.previous_sibling
    return before is not None and bool(before.text[-1:].strip())


def rewrite_math(math: Element) -> None:
    """Replace a `math` element, and any rendering around it, with its TeX."""
    annotation = math.select_one('annotation[encoding*="tex" i]')
    tex = annotation.text if annotation else math.attr("alttext") or _tex_of(math, 0)
    _replace(math.closest(_RENDERINGS) or math, tex, is_display=math.attr("display") == "block")


def rewrite_tex_script(script: Element) -> None:
    """Replace a script of type math/tex, and the renderings that MathJax 2 puts before it, with its TeX."""
    while isinstance(before := script.previous_sibling, Element) and "MathJax" in (
        before.attr("class") or ""
    ):
        before.extract()
    _replace(script, script.text, is_display="display" in (script.attr("type") or ""))


def rewrite_tex_image(image: Element) -> None:
    """Replace a picture of a formula with the TeX in its alt text."""
    _replace(image, image.attr("alt") or "", is_display=False)


def protect_written_tex(content: Element) -> None:
    """Mark the TeX that a page leaves for a script to typeset, so that Markdown does not escape it."""
    if not _WRITTEN_TEX.search(content.text):
        return
    for node in list(content.descendants):
        if not isinstance(node, Text) or len(parts := _WRITTEN_TEX.split(node.data)) == 1:
            continue
        if isinstance(node.parent, Element) and not node.parent.closest(f"pre, code, kbd, samp, {VERBATIM}"):
            node.replace_with(*(_verbatim(part) if at % 2 else Text(part) for at, part in enumerate(parts)))


def _replace(element: Element, tex: str, *, is_display: bool) -> None:
    if element.parent is None:
        return
    tex = tex.strip()
    if styled := _DISPLAY_STYLE.fullmatch(tex):
        tex = styled[1].strip()
    fence = "$$" if is_display else "$"
    element.replace_with(_verbatim(f"{fence}{tex}{fence}") if tex else Text(""))


def _verbatim(tex: str) -> Element:
    # TeX ignores the added space, and with it no Markdown reader sees a tag or a link.
    return Element(VERBATIM, children=[Text(_MARKUP.sub(r"\g<0> ", " ".join(tex.split())))])


def _tex_of(element: Element, depth: int) -> str:
    """Translate presentation MathML."""
    tag = element.tag
    children = [child for child in element.children if isinstance(child, Element)]
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not children or depth > MAX_MATH_DEPTH:
        text = element.text.strip().translate(_TEX_ESCAPES)
        is_word = tag == "mtext" or (tag == "mi" and len(text) > 1)
        return rf"\text{{{text}}}" if is_word and text else text
    parts = [_tex_of(child, depth + 1) for child in children]
    if tag in _TEMPLATES and len(parts) == (3 if tag in ("msubsup", "munderover") else 2):
        return _TEMPLATES[tag].format(*parts)
    match tag:
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr":
            return " & ".join(parts)
        case "mfenced":
            return f"{element.attr('open', '(')}{','.join(parts)}{element.attr('close', ')')}"
    return "".join(parts)
